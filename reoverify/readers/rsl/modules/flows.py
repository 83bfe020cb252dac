"""The I/O guard of a transition."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .... import limits
from ....errors import Location
from ....language.checker import as_condition, as_expr, connected, meaning
from ....language.encoding.terms import outside
from ....language.parsing import Syntax
from ....language.rules.keys import key_cases
from ....language.rules.ranges import turns_of
from ....language.scopes import Missing, Scope
from ....model.automata import Port, guarded_transition
from ....model.estimates import Estimator
from ....model.expressions import FALSE, TRUE, Expr, conjoin, conjuncts, implies, only, speaks_of_step, subexpressions
from ....model.types import BOOL, ArrayType, IntType, StructType
from ....supervision import checkpoint


class Flow(NamedTuple):
    guard: Expr
    """The case that this is, as far as the state decides it."""
    condition: Expr
    scope: Scope
    """In which `B[x]` is the port of this case."""


def read_flows(syntax: Syntax | None, scope: Scope, ports: Sequence[Port]) -> Iterator[Flow]:
    """One for each port that an index such as the `x` of `{B[x]}` can pick, so that each has fixed ports."""
    if syntax is None:
        yield Flow(TRUE, only([]), scope)
        return
    pending, tried = [_Case({}, ())], 0
    while pending:
        checkpoint()
        case = pending.pop()
        try:
            parts = conjuncts(_condition(syntax, scope.within(choose_port=case.port_or_split), ports))
        except _Split as split:
            if (tried := tried + len(split.cases)) > limits.EXPANSION:
                raise limits.too_many("transitions", scope.locate(syntax)) from None
            pending += reversed(split.cases)
            continue
        # An index that may be an error is read only once the rest holds, and likewise a port that does not exist.
        late = [one for one in case.conditions if Estimator()(one).faults]
        early = [one for one in case.conditions if one not in late]
        of_step = [one for one in early if speaks_of_step(one)]
        ordered = [
            *of_step,
            *(one for one in parts if not _lacks_port(one)),
            *late,
            *(one for one in parts if _lacks_port(one)),
        ]
        guard = conjoin(one for one in early if one not in of_step)
        yield Flow(guard, conjoin(ordered), scope.within(choose_port=case.port))


def _lacks_port(conjunct: Expr) -> bool:
    return any(part.op == "fault" for part in (conjunct.args if conjunct.op == "eq" else [conjunct]))


class _Case:
    """A value for each of some indices. The same index may stand in several places, so its text identifies it."""

    def __init__(self, keys: dict[object, int | str | None], conditions: tuple[Expr, ...]) -> None:
        self._keys, self.conditions = keys, conditions

    def port(self, index: Expr, array: Mapping[Any, Any], where: Location) -> Any:
        if (identity := _identity(index, array)) not in self._keys:
            return None
        missing = Missing(next(iter(array.values())).type, "this index is outside the array of ports", where)
        return array.get(self._keys[identity], missing)

    def port_or_split(self, index: Expr, array: Mapping[Any, Any], where: Location) -> Any:
        if found := self.port(index, array, where):
            return found
        cases = dict[int | str | None, Expr](key_cases(index, array).items())
        if not cases:
            return None
        if isinstance(index.type, IntType) and (beyond := outside(index, IntType(min(array), max(array)))) is not FALSE:
            cases[None] = beyond
        identity = _identity(index, array)
        raise _Split([_Case(self._keys | {identity: key}, (*self.conditions, case)) for key, case in cases.items()])


def _identity(index: Expr, array: Mapping[Any, Any]) -> object:
    numbers = {part: number for number, part in enumerate(subexpressions(index))}
    return tuple(array), tuple((part.op, part.value, *map(numbers.get, part.args)) for part in numbers)


class _Split(Exception):
    def __init__(self, cases: list[_Case]) -> None:
        self.cases = cases


def _condition(syntax: Syntax, scope: Scope, ports: Sequence[Port]) -> Expr:
    """Only an equation that is written as a conjunct sends. One that is left of a call or a folded operator filters."""
    if syntax.data == "conjunction":
        return connected(conjoin, partial(_condition, ports=ports), syntax.children, scope)
    if syntax.data == "ranged" and syntax.children[0] == "AND":
        body = syntax.children[-1]
        return conjoin([implies(one.condition, _condition(body, one.scope, ports)) for one in turns_of(syntax, scope)])
    if syntax.data == "compare":
        return _container_sent(syntax, scope, ports) or as_condition(syntax, scope)
    return conjoin(
        Expr("or", BOOL, (part, FALSE)) if guarded_transition(ports, TRUE, part).sends else part
        for part in conjuncts(as_condition(syntax, scope))
    )


def _container_sent(compare: Syntax, scope: Scope, ports: Sequence[Port]) -> Expr | None:
    """What is sent takes the port's type, whereas a comparison might convert the datum, and so only filter."""
    left, sign, right = compare.children
    if sign == "==" and any(port.writes and isinstance(port.type, ArrayType | StructType) for port in ports):
        for port, value in ((left, right), (right, left)):
            if isinstance(datum := meaning(port, scope), Expr) and datum.op == "datum" and ports[datum.value].writes:
                return Expr("eq", BOOL, (datum, as_expr(value, scope, datum.type)), where=scope.locate(left))
    return None
