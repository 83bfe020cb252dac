"""The I/O guard of a transition."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .... import limits
from ....errors import InputError, Location
from ....language.checker import as_condition, as_expr, connected, meaning
from ....language.encoding.terms import fault, outside
from ....language.parsing import Syntax
from ....language.rules.keys import key_cases
from ....language.rules.ranges import Turn, turns_of
from ....language.scopes import Missing, Scope
from ....model.automata import Port, guarded_transition
from ....model.estimates import Estimator
from ....model.expressions import (
    FALSE,
    TRUE,
    Expr,
    active,
    conjoin,
    conjuncts,
    disjoin,
    implies,
    only,
    speaks_of_step,
    subexpressions,
)
from ....model.types import BOOL, ArrayType, IntType, StructType
from ....supervision import checkpoint


class Flow(NamedTuple):
    guard: Expr
    """The case that this is, as far as the state decides it."""
    condition: Expr
    scope: Scope
    """In which `B[x]` is the port of this case."""
    checks: Sequence[Expr] = ()
    """True, or else the run-time error of a send that only some states make."""


def read_flows(syntax: Syntax | None, scope: Scope, ports: Sequence[Port]) -> Iterator[Flow]:
    """One for each port that an index such as the `x` of `{B[x]}` can pick, so that each has fixed ports."""
    if syntax is None:
        yield Flow(TRUE, only([]), scope)
        return
    pending, tried = [_Case({}, ())], 0
    while pending:
        checkpoint()
        case, checks = pending.pop(), list[Expr]()
        try:
            parts = conjuncts(_condition(syntax, scope.within(choose_port=case.port_or_split), ports, checks))
        except _Split as split:
            covers = split.is_total or _always_reads(syntax, split.identity, case, scope, ports)
            cases = split.cases if covers else [case.leaving_open(split.identity)]
            if (tried := tried + len(cases)) > limits.EXPANSION:
                raise limits.too_many("transitions", scope.locate(syntax)) from None
            pending += reversed(cases)
            continue
        # An index that may be an error is read only once the rest holds, and likewise a port that does not exist.
        late = [one for one in case.conditions if Estimator()(one).faults]
        early = [one for one in case.conditions if one not in late]
        of_step = [one for one in early if speaks_of_step(one)]
        ordered = [
            *of_step,
            *(one for one in parts if not _faults(one)),
            *late,
            *(one for one in parts if _faults(one)),
        ]
        guard = conjoin(one for one in early if one not in of_step)
        yield Flow(guard, conjoin(ordered), scope.within(choose_port=case.port), checks)


def _faults(conjunct: Expr) -> list[str]:
    """The messages of those that it is sure to meet, such as that of a port which does not exist."""
    return [part.value for part in (conjunct.args if conjunct.op == "eq" else [conjunct]) if part.op == "fault"]


def _always_reads(syntax: Syntax, identity: object, case: "_Case", scope: Scope, ports: Sequence[Port]) -> bool:
    """If not, as in `{A} | {C, B[#C]}`, the flow may hold where the index has no value, and so in none of its cases."""

    def port(index: Expr, array: Mapping[Any, Any], where: Location) -> Any:
        is_probed = _identity(index, array) == identity
        return _missing(array, "probed", where) if is_probed else case.port(index, array, where)

    try:
        return any(
            "probed" in _faults(one) for one in conjuncts(_condition(syntax, scope.within(choose_port=port), ports, []))
        )
    except InputError:
        # The port's datum is itself an index, which can be read without a value for this one.
        return False


def _missing(array: Mapping[Any, Any], message: str, where: Location) -> Missing:
    return Missing(next(iter(array.values())).type, message, where)


class _Case:
    """A value for each of some indices. The same index may stand in several places, so its text identifies it."""

    def __init__(
        self, keys: dict[object, int | str | None], conditions: tuple[Expr, ...], left_open: tuple[object, ...] = ()
    ) -> None:
        self._keys, self.conditions, self._open = keys, conditions, left_open

    def leaving_open(self, identity: object) -> "_Case":
        return _Case(self._keys, self.conditions, (*self._open, identity))

    def port(self, index: Expr, array: Mapping[Any, Any], where: Location) -> Any:
        if (identity := _identity(index, array)) not in self._keys:
            return None
        return array.get(self._keys[identity], _missing(array, "this index is outside the array of ports", where))

    def port_or_split(self, index: Expr, array: Mapping[Any, Any], where: Location) -> Any:
        if found := self.port(index, array, where):
            return found
        cases = dict[int | str | None, Expr](key_cases(index, array).items())
        if not cases or (identity := _identity(index, array)) in self._open:
            return None
        if isinstance(index.type, IntType) and (beyond := outside(index, IntType(min(array), max(array)))) is not FALSE:
            cases[None] = beyond
        # If the index is an output's datum, its case reads as a send, and one that cannot be would be an error.
        cases = {key: case for key, case in cases.items() if Estimator()(case).box.high}
        each = [
            _Case(self._keys | {identity: key}, (*self.conditions, case), self._open) for key, case in cases.items()
        ]
        raise _Split(each, identity, is_total=not any(Estimator()(index)[1:]))


def _identity(index: Expr, array: Mapping[Any, Any]) -> object:
    numbers = {part: number for number, part in enumerate(subexpressions(index))}
    return tuple(array), tuple((part.op, part.value, *map(numbers.get, part.args)) for part in numbers)


class _Split(Exception):
    def __init__(self, cases: list[_Case], identity: object, is_total: bool) -> None:
        self.cases, self.identity, self.is_total = cases, identity, is_total


def _condition(syntax: Syntax, scope: Scope, ports: Sequence[Port], checks: list[Expr]) -> Expr:
    """Only an equation that is written as a conjunct sends. One that is left of a call or a folded operator filters."""
    if syntax.data == "conjunction":
        return connected(conjoin, partial(_condition, ports=ports, checks=checks), syntax.children, scope)
    if syntax.data == "ranged" and syntax.children[0] == "AND":
        return conjoin([_in_turn(syntax.children[-1], one, ports, checks) for one in turns_of(syntax, scope)])
    if syntax.data == "compare":
        return _container_sent(syntax, scope, ports) or as_condition(syntax, scope)
    return conjoin(
        Expr("or", BOOL, (part, FALSE)) if guarded_transition(ports, TRUE, part).sends else part
        for part in conjuncts(as_condition(syntax, scope))
    )


def _in_turn(body: Syntax, turn: Turn, ports: Sequence[Port], checks: list[Expr]) -> Expr:
    """Under a condition a send only filters, which would drop the step whose value does not fit. It adds a check."""
    if turn.condition is TRUE or turn.scope.context.unused:
        return implies(turn.condition, _condition(body, turn.scope, ports, checks))
    parts, own = list[Expr](), list[Expr]()
    for part in conjuncts(_condition(body, turn.scope, ports, own)):
        for port, value, where in guarded_transition(ports, TRUE, part).sends:
            name, _, type = ports[port]
            if (beyond := outside(value, type)) is not FALSE:
                own.append(implies(beyond, fault(f"the value for {name} would be outside {type}", BOOL, where)))
                part = disjoin([part, conjoin([active(port), beyond])])
        parts.append(part)
    checks += (implies(turn.condition, check) for check in own)
    return implies(turn.condition, conjoin(parts))


def _container_sent(compare: Syntax, scope: Scope, ports: Sequence[Port]) -> Expr | None:
    """What is sent takes the port's type, whereas a comparison might convert the datum, and so only filter."""
    left, sign, right = compare.children
    if sign == "==" and any(port.writes and isinstance(port.type, ArrayType | StructType) for port in ports):
        for port, value in ((left, right), (right, left)):
            if isinstance(datum := meaning(port, scope), Expr) and datum.op == "datum" and ports[datum.value].writes:
                return Expr("eq", BOOL, (datum, as_expr(value, scope, datum.type)), where=scope.locate(left))
    return None
