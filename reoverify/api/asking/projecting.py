"""Keeps the features that cannot matter away from the engines, and puts them back into the runs that they find."""

from functools import partial
from typing import cast

from ...engines.features.products import Products
from ...engines.features.space import FeatureSpace
from ...engines.graph_queries import DroppedSteps, ListStates, Minimize
from ...engines.portfolio import Lemmas, Portfolio, Stats
from ...engines.protocol import A, Check, Count, Query, Verdict
from ...engines.queries import Lint, OccurringData, TeamCheck, TeamRequirements, TeamVerdict
from ...logic.formulas import Formula, atoms
from ...model.families.modal import ModalNetwork
from ...model.network import Network
from ...model.traces import Trace
from ...passes.feature_projection import alike, behaviour_features, features_in, lifted, projected
from .faults import lifting_faults


def projection(space: FeatureSpace, asked: set[str]) -> Network:
    """The family over the features `asked` and those of its behaviour."""
    network = space.network
    kept = asked | behaviour_features(network)
    # Which products a modal system has depends on its behaviour, not on its constraints.
    if kept.issuperset(network.features.names) or isinstance(network, ModalNetwork):
        return network
    return projected(network, kept, space.ask(lambda solver: solver.projection(kept)))


class ProjectingPortfolio:
    """Answers as a `Portfolio` for the whole family would. Its engines are kept while they have the features needed."""

    def __init__(self, space: FeatureSpace, engine: str | None) -> None:
        self._space, self._engine = space, engine
        self._portfolio: Portfolio | None = None

    def solve(self, query: Query[A]) -> A:
        return self.solve_with_stats(query)[0]

    def solve_with_stats(self, query: Query[A], lemmas: Lemmas = tuple) -> tuple[A, Stats]:
        whole = self._space.network
        asked = self._asked(query) if whole.features.names else set()
        if not (self._portfolio and asked.issubset(self._portfolio.network.features.names)):
            self._portfolio = Portfolio(projection(self._space, asked) if whole.features.names else whole, self._engine)
        if (seen := self._portfolio.network) is whole:
            return self._portfolio.solve_with_stats(query, lemmas)

        def readable() -> tuple[Formula, ...]:
            return tuple(one for one in lemmas() if features_in(atoms(one)).issubset(seen.features.names))

        with lifting_faults(whole, partial(self._lifted, seen)):
            answer, stats = self._portfolio.solve_with_stats(query, readable)
        return cast(A, self._with_whole_products(seen, answer)), stats

    def _asked(self, query: Query[A]) -> set[str]:
        """The features that a query reads. One of a kind that is not listed here gets them all, which is safe."""
        match query:
            case Check():
                return features_in([*atoms(query.formula), *(atom for _, atom in query.assumptions)])
            case Count() | TeamCheck() | TeamRequirements() | OccurringData() | Lint():
                return set()
            case ListStates() | Minimize() | DroppedSteps():
                return set()
        return set(self._space.features.names)

    def _with_whole_products(self, seen: Network, answer: object) -> object:
        match answer:
            case Verdict(evidence=evidence) if evidence:
                return answer._replace(evidence=evidence._replace(trace=self._lifted(seen, evidence.trace)))
            case TeamVerdict(unmet=unmet) if unmet:
                return answer._replace(unmet=unmet._replace(trace=self._lifted(seen, unmet.trace)))
        return answer

    def _lifted(self, seen: Network, trace: Trace) -> Trace:
        return lifted(trace, next(iter(Products(self._space, alike(seen.features.names, trace.product)))))
