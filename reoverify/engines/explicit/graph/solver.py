"""Answers queries on a graph of states, with the same evaluator that the diagrams use."""

from typing import Any

from ....checking.families import family_of
from ...deciding import Decider
from ...protocol import Check, Clock, Count, Counts, Query, Unknown
from ...queries import ModalCheck, ModalProducts, OccurringData
from .arrays import Variants, distinct
from .columns import classes
from .labelling import Labelling
from .protocol import StateGraph
from .space import GraphSpace
from .subsets import Vertices


class GraphSolver:
    """Meets `protocol.Engine`."""

    def __init__(self, graph: StateGraph, clock: Clock) -> None:
        self._labelling = Labelling(graph)
        self._space = GraphSpace(self._labelling)
        self._family = family_of(self._space)
        self._decider = Decider(self._space, self._family, clock)

    def solve(self, query: Query[Any]) -> Any:
        labelling, space, family = self._labelling, self._space, self._family
        match query:
            case Check():
                return self._decider.check(query)._replace(
                    states=None if space.faults else self._count(space.reachable)
                )
            case Count(transitions):
                counted = self._count(family.reachable), self._count(family.deadlocks)
                return Counts(*counted, self._transitions() if transitions else None)
            case ModalCheck():
                return self._decider.holds_modally(query)
            case ModalProducts():
                return space.expression(family.products)
            case OccurringData(node):
                _ = family.reachable  # It raises a run-time error.
                steps = map(labelling.step, labelling.flows([node])[1].tolist())
                return [step.data[node] for step in steps if node in step.data]
        raise Unknown(f"a graph of states does not answer {type(query).__name__}")

    def variants(self) -> Variants:
        labelling = self._labelling
        return Variants(labelling.states, labelling.product_numbers, labelling.products, self._family.products.mask)

    def _count(self, vertices: Vertices) -> int:
        if not self._space.network.features.names:
            return vertices.bits.bit_count()
        return len(distinct(self._labelling.states[vertices.mask]))

    def _transitions(self) -> int:
        graph, states = self._labelling.graph, self._labelling.states
        return len(
            classes([states[graph.sources], self._labelling.labels, states[graph.targets]], len(graph.targets))[1]
        )
