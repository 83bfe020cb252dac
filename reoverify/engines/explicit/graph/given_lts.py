"""The graph of a network that was read as one. Nothing is compiled, and no transition is lowered."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import shortest_path

from ....errors import InternalError
from ....lowering.scalars import flatten
from ....lowering.system import TransitionSystem
from ....lowering.terms import Kind, Term
from ....model.families.products import satisfying
from ....model.graphs.edge_table import EdgeTable
from ....model.network import Network
from ....model.traces import State, Step
from ....model.types import Value
from .arrays import Mask, Numbers, StateSpace, ordered


class GivenLts:
    """Meets `protocol.StateGraph`. `table` is `edge_table.as_table(network)`."""

    def __init__(self, network: Network, table: EdgeTable) -> None:
        self._network, self._table, names = network, table, table.states.names
        start = np.array([names.index(network.instances[0].automaton.variables[0].initial)])
        # Without any features, the expression of an edge can still be false.
        absent = [edge for edge, condition in table.features.items() if satisfying(condition) is None]
        columns = (np.delete(column, absent) for column in (table.sources, table.labels, table.targets))
        self._graph, self._positions = ordered(len(names), start, *columns).reachable_part()
        self.initial, self.offsets, self.targets = 1, self._graph.starts, self._graph.targets
        self.faulty: Mask = np.zeros(self._graph.size, bool)

    def state_space(self) -> StateSpace:
        return StateSpace(self._graph, list(map(self._step, range(len(self._table.alphabet)))), self._state)

    @cached_property
    def system(self) -> TransitionSystem:
        return TransitionSystem(self._network)

    def cell(self, symbol: Term) -> Numbers:
        return self._positions

    def label(self, symbol: Term) -> Numbers:
        kind, owner, position, _ = symbol.value
        if kind not in (Kind.ACTIVE, Kind.FIRES, Kind.DATUM):
            return np.full(len(self.targets), kind == Kind.MOVES, np.int8)
        node = position if kind == Kind.ACTIVE else owner
        values = np.full(len(self._table.alphabet), symbol.low, np.min_scalar_type(-1 - max(-symbol.low, symbol.high)))
        for label, datum in self._uses[node]:
            values[label] = flatten(datum, self._network.nodes[node].type)[position] if kind == Kind.DATUM else 1
        return np.take(values, self._graph.labels)

    @cached_property
    def _uses(self) -> dict[int, list[tuple[int, Value]]]:
        """For each node, the labels that have it, with their data."""
        found = defaultdict[int, list[tuple[int, Value]]](list)
        for label, flow in enumerate(self._table.alphabet):
            for node, datum in flow:
                found[node].append((label, datum))
        return found

    def step(self, edge: int) -> Step:
        return self._step(int(self._graph.labels[edge]))._replace(target=self._state(int(self.targets[edge])))

    def _step(self, label: int) -> Step:
        data = dict(self._table.alphabet[label])
        return Step({0: frozenset(data)}, data, ())

    def _state(self, vertex: int) -> State:
        return ((self._table.states.names[self._positions[vertex]],),)

    @property
    def distances(self) -> Numbers:
        return np.asarray(shortest_path(self._graph.adjacency(), unweighted=True, indices=0), int)

    def fault(self, vertex: int) -> Step:
        raise InternalError("no step of a transition system is a run-time error")
