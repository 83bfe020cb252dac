"""Counts states and decides invariants as it searches. For any other question it builds the graph."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...logic.safety import bad_condition
from ...model.expressions import FALSE, conjoin
from ...model.families.modal import ModalNetwork
from ...model.families.products import satisfying
from ...model.graphs.edge_table import as_table
from ...model.network import Network
from ..graph_queries import Compare, ListStates, Minimize
from ..protocol import Check, Clock, Count, Counts, Query, Verdict
from ..queries import ModalProducts
from .products import StoredProducts
from .search import Search, lowered

if TYPE_CHECKING:
    from .edges import CompiledGraph
    from .equivalence.labelled import Side
    from .equivalence.reduction import Reduced
    from .graph.given_lts import GivenLts
    from .graph.solver import GraphSolver


class ExplicitEngine:
    """What only some questions need is imported late, as numpy takes longer to load than many searches do."""

    def __init__(self, network: Network, clock: Clock) -> None:
        self._network, self._clock, self._table = network, clock, as_table(network)
        if self._table is not None and satisfying(conjoin(network.features.constraints)) is None:
            # The table has an initial state, which a system without a product lacks.
            self._table = None
        self._reduced: dict[str, Reduced] = {}

    def solve(self, query: Query[Any]) -> Any:
        if isinstance(query, Compare | Minimize | ListStates):
            return self._on_labels(query)
        # Which valuations of a modal system are products follows from its graph.
        if self._table is None and not isinstance(self._network, ModalNetwork) and self._search.initial:
            match query:
                case Count(transitions=False):
                    self._explore()
                    return Counts(self._products.states, self._products.deadlocks)
                case Check(assumptions=()) if verdict := self._as_invariant(query):
                    return verdict
        return self._on_graph.solve(query)

    def _on_labels(self, query: Compare | Minimize | ListStates) -> Any:
        from .equivalence.comparison import compare
        from .equivalence.reduction import Reduced, list_states

        match query:
            case Compare(other, equivalence):
                return compare([self.side, ExplicitEngine(other, self._clock).side], equivalence)
            case Minimize(equivalence, listed):
                if equivalence not in self._reduced:
                    self._reduced[equivalence] = Reduced(self.side, equivalence, self._on_graph.variants())
                return self._reduced[equivalence].reduction(listed)
        return list_states(self.side, query)

    @cached_property
    def side(self) -> "Side":
        """Raises a run-time error, and refuses a system that has no product."""
        from .equivalence.labelled import Side

        if isinstance(self._network, ModalNetwork) or (self._table is None and not self._search.initial):
            self.solve(ModalProducts())
        elif self._table is None:
            self._explore()
        return Side(self._network, self._graph.state_space())

    @cached_property
    def _search(self) -> Search:
        system = lowered(self._network)
        return Search(system, system.moves, system.faults, clock=self._clock)

    @cached_property
    def _products(self) -> StoredProducts:
        return StoredProducts(self._search)

    @cached_property
    def _graph(self) -> "CompiledGraph | GivenLts":
        if self._table is not None:
            from .graph.given_lts import GivenLts

            return GivenLts(self._network, self._table)
        from .edges import CompiledGraph

        return CompiledGraph(self._search)

    @cached_property
    def _on_graph(self) -> "GraphSolver":
        from .graph.solver import GraphSolver

        return GraphSolver(self._graph, self._clock)

    def _explore(self) -> None:
        """Raises the nearest run-time error."""
        for states in self._search.stretches():
            for state in self._search.faulty(states):
                from .traces import fault_at

                raise fault_at(self._search, state)

    def _as_invariant(self, query: Check) -> Verdict | None:
        from .invariants import InvariantCheck

        if (bad := bad_condition(query.formula)) is None:
            return None
        search = self._search
        verdict = InvariantCheck(search, self._products, query, bad).verdict()
        if query.witness and verdict.failing is FALSE:
            return None
        is_sound = search.store.is_complete and not search.has_fault(range(len(search.store)))
        return verdict._replace(states=self._products.states) if is_sound else verdict
