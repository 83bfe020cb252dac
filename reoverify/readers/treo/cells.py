"""Memory cells, which hold `null` or a datum: inside rules, and as formulas see them."""

from functools import cache
from typing import NamedTuple

from ...errors import InputError
from ...language.scopes import Untyped
from ...model.expressions import FALSE, TRUE, Expr, Op, conjoin, constant, disjoin, equal, negate
from ...model.network import Network, bind
from ...model.types import BOOL, UNIT, BoolType, EnumType, IntType, Type, UnionType, show, values

_MEMBERS = ("null", "datum")
EMPTY = ("null", 0)


@cache
def cell_type(data: Type) -> UnionType:
    return UnionType(_MEMBERS, (UNIT, data))


class Content(NamedTuple):
    """What a term of a rule stands for."""

    datum: Expr | None
    """None for `null`. For a cell, undefined while that is empty."""
    empty: Expr = FALSE
    defined: Expr = TRUE
    """False where arithmetic meets `null`. No comparison holds then."""
    cell: Expr | None = None

    def stored(self, data: Type) -> Expr:
        if self.datum is None:
            return constant(EMPTY, cell_type(data))
        return self.cell or Expr("tagged", cell_type(data), (self.datum,), 1)


NULL = Content(None, TRUE)


def cell_content(op: Op, position: int, data: Type) -> Content:
    """A cell before (`var`) or after (`next`) a step."""
    cell, tags = Expr(op, cell_type(data), value=position), EnumType(_MEMBERS)
    empty = equal(Expr("tag", tags, (cell,)), constant(EMPTY[0], tags))
    return Content(Expr("member", data, (cell,), 1), empty, cell=cell)


def same(one: Content, other: Content) -> Expr:
    if one.datum is None or other.datum is None:
        test = conjoin([one.empty, other.empty])
    elif one.cell and other.cell:
        test = equal(one.cell, other.cell)
    else:
        test = conjoin([negate(one.empty), negate(other.empty), equal(one.datum, other.datum)])
    return conjoin([one.defined, other.defined, test])


def different(one: Content, other: Content) -> Expr:
    if one.datum is None or other.datum is None or (one.cell and other.cell):
        return conjoin([one.defined, other.defined, negate(same(one, other))])
    unequal = Expr("ne", BOOL, (one.datum, other.datum))
    return conjoin([one.defined, other.defined, disjoin([one.empty, other.empty, unequal])])


def name_cells(network: Network, data: Type) -> None:
    """Let formulas write `worker[0].one == 1` and `worker[0].one == null`, as rules do."""
    for position, instance in enumerate(network.instances):
        for index, variable in enumerate(instance.automaton.variables):
            if variable.type == cell_type(data):
                for selector, view in _views(index, data).items():
                    meaning = Expr("at", view.type, (view,), position)
                    bind(network.names, f"{instance.name}.{variable.name}{selector}", meaning)


def null_in_formulas(data: Type) -> Untyped:
    """Refuses all but a cell, since `fifo1[0].buffer == null` would otherwise be false without a word."""

    def typed(expected: Type | None) -> Expr:
        if isinstance(data, IntType) and expected is _with_null(data):
            return constant(data.low - 1)
        if expected == cell_type(data):
            return constant(EMPTY, cell_type(data))
        raise InputError("type", "only a memory cell of an atom can be null", None, "a buffer has .empty and .full")

    return Untyped(typed, "null")


@cache
def _with_null(data: IntType) -> IntType:
    """To a formula, `null` is the number just below `Data`."""
    return IntType(data.low - 1, data.high)


@cache
def _views(position: int, data: Type) -> dict[str, Expr]:
    datum, empty, _, whole = cell_content("var", position, data)
    assert datum and whole
    if isinstance(data, IntType):
        whole = Expr("ite", _with_null(data), (empty, constant(data.low - 1), datum))
    elif isinstance(data, BoolType | EnumType) and "null" not in getattr(data, "names", ()):
        wider = EnumType(("null", *(show(value, data) for value in values(data))))
        whole = constant("null", wider)
        for value, name in zip(values(data), wider.names[1:]):
            whole = Expr("ite", wider, (equal(datum, constant(value, data)), constant(name, wider), whole))
    return {"": whole, ".datum": datum, ".empty": empty, ".full": negate(empty)}
