"""The transitions of an automaton that is given as a graph, kept as columns of numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, overload

from ...errors import Location
from ..automata import Assignment, Edges, Port, Transition, Variable
from ..expressions import TRUE, Expr, constant, equal, only
from ..network import Network
from ..traces import Label
from ..types import EnumType, Type, Value, size


class StateVariable:
    """The one variable of an automaton that is drawn as a graph. Its edges share their guards and updates."""

    def __init__(self, type: Type, initial: Value) -> None:
        self.variable = Variable("state", type, initial)
        current = Expr("var", type, value=0)
        self.leaving = cache(lambda state: equal(current, constant(state, type)))
        self.entering = cache(lambda state: (Assignment(0, constant(state, type)),))

    @staticmethod
    def ends(transition: Transition) -> tuple[Value, Value]:
        """The source and target of such an edge."""
        return transition.guard.args[1].value, transition.updates[0].value.value


@dataclass(frozen=True, eq=False, repr=False)
class EdgeTable(Edges):
    """A million `Transition`s take seconds to make, so that waits until one is asked for."""

    states: EnumType
    ports: tuple[Port, ...]
    alphabet: Sequence[Label]
    """The ports and data that each label stands for."""
    sources: Sequence[int]
    labels: Sequence[int]
    targets: Sequence[int]
    features: Mapping[int, Expr]
    places: Sequence[Location | None]

    def __len__(self) -> int:
        return len(self.sources)

    @overload
    def __getitem__(self, index: int) -> Transition: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Transition]: ...
    def __getitem__(self, index: int | slice) -> Transition | Sequence[Transition]:
        return self._transitions[index]

    def __iter__(self) -> Iterator[Transition]:
        return iter(self._transitions)

    def __reduce__(self) -> tuple[type["EdgeTable"], tuple[Any, ...]]:
        return EdgeTable, tuple(getattr(self, field.name) for field in fields(self))

    def leaving(self, state: Value) -> list[Transition]:
        edges, source, key = self._by_source, self.states.positions[state], self.sources.__getitem__
        return list(map(self._made, edges[bisect_left(edges, source, key=key) : bisect_right(edges, source, key=key)]))

    @cached_property
    def _by_source(self) -> list[int]:
        return sorted(range(len(self)), key=self.sources.__getitem__)

    @cached_property
    def _transitions(self) -> list[Transition]:
        return list(map(self._made, range(len(self))))

    def _made(self, edge: int) -> Transition:
        """Its parts are shared, so that it equals the one made before."""
        (activity, sends), state, names = self._flows[self.labels[edge]], self._state, self.states.names
        guard, updates = state.leaving(names[self.sources[edge]]), state.entering(names[self.targets[edge]])
        return Transition(activity, self.features.get(edge), guard, TRUE, sends, updates, where=self.places[edge])

    @cached_property
    def _state(self) -> StateVariable:
        return StateVariable(self.states, None)

    @cached_property
    def _flows(self) -> list[tuple[Expr, tuple[Assignment, ...]]]:
        """For each label."""
        activity = cache(only)

        @cache
        def send(port: int, value: Value) -> Assignment:
            return Assignment(port, constant(value, self.ports[port].type))

        return [
            (
                activity(frozenset(port for port, _ in label)),
                tuple(send(port, value) for port, value in label if size(self.ports[port].type) > 1),
            )
            for label in self.alphabet
        ]


def drawn_edges(network: Network) -> EdgeTable | None:
    """Those of a network that is one graph, with or without features. Their ports are the nodes."""
    transitions = network.instances[0].automaton.transitions if len(network.instances) == 1 else ()
    return transitions if isinstance(transitions, EdgeTable) else None


def as_table(network: Network) -> EdgeTable | None:
    """The edges of a network that is one graph and no family, so that each is a step."""
    return None if network.features.names else drawn_edges(network)
