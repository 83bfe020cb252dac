"""Constraint automata with variables: the behaviour of one component."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from ..errors import Location
from .expressions import TRUE, Expr, conjoin, conjuncts, constant, disjoin, equal, mentioned, only, subexpressions
from .types import UNIT, Type, UnionType, Value

_ACTIVITY_OPS = frozenset({"active", "only", "not", "and", "or", "xor", "const"})


class Port(NamedTuple):
    """An undirected port, which only matches values, is a writer that no transition lists in its `sends`."""

    name: str
    writes: bool
    type: Type


class Variable(NamedTuple):
    name: str
    type: Type
    initial: Value
    """None stands for any value."""


class Assignment(NamedTuple):
    """Gives port or variable `target` a value. It is a fault if that is undefined or outside the type.

    An update that mentions its own `next` is an equation, and so leaves that part free.
    """

    target: int
    value: Expr
    where: Location | None = None


class Transition(NamedTuple):
    """Its parts are evaluated in this order, each only if those before it hold."""

    activity: Expr
    """Which ports take part; only `active` and `only`, combined."""
    feature: Expr | None = None
    """The products that have this transition; None where the text gives no condition."""
    guard: Expr = TRUE
    constraint: Expr = TRUE
    """Filters the data."""
    sends: tuple[Assignment, ...] = ()
    updates: tuple[Assignment, ...] = ()
    fallback: bool = False
    """Taken only where the context offers no ordinary transition."""
    where: Location | None = None
    name: str | None = None
    """Such as `grant[2]`. Several transitions may share one."""


class Edges(Sequence[Transition]):
    """The transitions of a graph, whose state is the only variable. It answers these without making them all."""

    features: Mapping[int, Expr]
    """Of the edges that not every product has."""

    @abstractmethod
    def leaving(self, state: Value) -> list[Transition]:
        """In their order."""


@lru_cache(1 << 16)
def free_variables(transition: Transition) -> list[int]:
    """The variables whose next value the transition constrains and does not compute."""
    parts = [transition.constraint, *(assignment.value for assignment in (*transition.sends, *transition.updates))]
    return sorted({variable for part in parts for variable in mentioned(part, "next")})


@dataclass(frozen=True, eq=False)
class Automaton:
    kind: str
    """The name of its definition, such as FIFO1."""
    ports: tuple[Port, ...]
    variables: tuple[Variable, ...]
    transitions: Sequence[Transition]
    propositions: Mapping[str, Expr] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    builtin: bool = False
    initially: Expr = TRUE
    """What the variables satisfy at the start. Some valuation does, and for none is it a run-time error."""
    scopes: Mapping[int, frozenset[Value]] = field(default_factory=dict)
    """For each variable that does not exist in all states: the values of variable 0 at which it does."""

    def held(self, values: Sequence[Value], before: Sequence[Value] | None = None) -> dict[int, Value]:
        """By position, the variables that exist in a state; only those that changed, if the one `before` is given."""
        found = {at: value for at, value in enumerate(values) if at not in self.scopes or values[0] in self.scopes[at]}
        old = {} if before is None else self.held(before)
        return {at: value for at, value in found.items() if at not in old or old[at] != value}

    def reading(self, position: int) -> Expr:
        """A variable as a formula reads it: undefined where it does not exist, like the datum of a silent port."""
        variable = Expr("var", type := self.variables[position].type, value=position)
        if position not in self.scopes:
            return variable
        place, optional = Expr("var", self.variables[0].type, value=0), UnionType(("some", "none"), (type, UNIT))
        exists = disjoin(equal(place, constant(value, place.type)) for value in sorted(self.scopes[position]))
        some, none = Expr("tagged", optional, (variable,), 0), constant(("none", 0), optional)
        return Expr("member", type, (Expr("ite", optional, (exists, some, none)),), 0)

    def candidates(self, values: Sequence[Value]) -> list[Transition]:
        """In order, the transitions whose guard does not start by asking another value of a variable."""
        if isinstance(self.transitions, Edges):
            return self.transitions.leaving(values[0])
        positions: list[int] = []
        for variable, by_value in self._by_first_test.items():
            positions += by_value.get(None if variable is None else values[variable], ())
        return [self.transitions[position] for position in sorted(positions)]

    @cached_property
    def _by_first_test(self) -> dict[int | None, dict[Value, list[int]]]:
        """Only the first counts, as what stands before a later one may be a run-time error."""
        found: dict[int | None, dict[Value, list[int]]] = {}
        for position, transition in enumerate(self.transitions):
            variable, value = _first_test(transition.guard)
            found.setdefault(variable, {}).setdefault(value, []).append(position)
        return found

    @property
    def title(self) -> str:
        return f"{self.kind}<{', '.join(self.arguments)}>" if self.arguments else self.kind

    @cached_property
    def has_fallback(self) -> bool:
        return any(transition.fallback for transition in self.transitions)

    @cached_property
    def named_transitions(self) -> dict[str, frozenset[int]]:
        """Their positions."""
        found: dict[str, list[int]] = {}
        for position, transition in enumerate(self.transitions):
            if transition.name:
                found.setdefault(transition.name, []).append(position)
        return {name: frozenset(positions) for name, positions in found.items()}

    @cached_property
    def sides(self) -> tuple[list[int], list[int]]:
        """The positions of the input ports, and of the output ports."""
        ports = list(enumerate(self.ports))
        return [at for at, port in ports if not port.writes], [at for at, port in ports if port.writes]

    @cached_property
    def features(self) -> list[str]:
        """Those that its transitions read."""
        own = self.transitions
        parts = own.features.values() if isinstance(own, Edges) else chain.from_iterable(map(_expressions, own))
        return list(dict.fromkeys(name for part in dict.fromkeys(parts) for name in mentioned(part, "feature")))


def _expressions(transition: Transition) -> Iterator[Expr]:
    yield from (transition.feature or TRUE, transition.guard, transition.constraint)
    yield from (one.value for one in transition.sends + transition.updates)


def _first_test(guard: Expr) -> tuple[int | None, Value]:
    """The variable that a guard starts by comparing with a constant, and that constant; else None twice."""
    first = guard.args[0] if guard.op == "and" else guard
    match first.op, [part.op for part in first.args]:
        case "eq", ["var", "const"]:
            return first.args[0].value, first.args[1].value
        case "var", []:
            return first.value, True
    return None, None


class Carrier(NamedTuple):
    """A variable or a port, in all instances of its automaton."""

    automaton: Automaton
    is_port: bool
    position: int

    @property
    def type(self) -> Type:
        return (self.automaton.ports if self.is_port else self.automaton.variables)[self.position].type


def guarded_transition(
    ports: Sequence[Port],
    guard: Expr,
    flow: Expr,
    updates: Iterable[Assignment] = (),
    fallback: bool = False,
    where: Location | None = None,
) -> Transition:
    """Sort the conjuncts of a state guard and an I/O guard into the parts of a transition."""
    features, state, activity, constraint = (list[Expr]() for _ in range(4))
    sends = []
    for conjunct in conjuncts(guard):
        ops = {part.op for part in subexpressions(conjunct)}
        (features if "feature" in ops and ops <= _ACTIVITY_OPS | {"feature"} else state).append(conjunct)
    for conjunct in conjuncts(flow):
        if all(part.op in _ACTIVITY_OPS for part in subexpressions(conjunct)):
            activity.append(conjunct)
        elif send := _as_send(conjunct, ports, where):
            sends.append(send)
        else:
            constraint.append(conjunct)
    return Transition(
        conjoin(activity),
        conjoin(features) if features else None,
        conjoin(state),
        conjoin(constraint),
        tuple(sends),
        tuple(updates),
        fallback,
        where,
    )


def _as_send(conjunct: Expr, ports: Sequence[Port], where: Location | None) -> Assignment | None:
    if conjunct.op == "eq":
        for port, value in (conjunct.args, conjunct.args[::-1]):
            if port.op == "datum" and ports[port.value].writes:
                return Assignment(port.value, value, conjunct.where or where)
    return None


@cache
def wire(type: Type) -> Automaton:
    """The link between an outer and an inner node that stands for one port of a nested circuit."""
    passing = Transition(only([0, 1]), sends=(Assignment(1, Expr("datum", type, value=0)),))
    return Automaton("WIRE", (Port("A", False, type), Port("B", True, type)), (), (passing,), builtin=True)
