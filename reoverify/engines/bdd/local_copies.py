"""Checks a family whose features each guard many instances, on the larger one of `passes.local_features`.

Each product is one of the larger family too, so its verdict is read off where the copies of a feature agree.
"""

from dataclasses import replace
from functools import cached_property, partial

from ...errors import InputError
from ...model.expressions import Expr, feature, rewrite
from ...model.network import Network
from ...passes.feature_projection import alike, lifted
from ...passes.local_features import Localised
from ..protocol import Check, Verdict
from ..turns import RoundRobin, Strategy
from .checking.checker import Checker
from .system import System

_FIRST_TURN_SECONDS = 0.3


class LocalCopies:
    def __init__(self, checker: Checker, larger: Localised) -> None:
        self._checker, self._larger, self._timer = checker, larger, checker.system.manager.timer

    def check(self, query: Check) -> Verdict:
        """Copies that disagree may also make a circuit harder, so the two families take turns."""
        strategies: list[Strategy[Verdict]] = [
            Strategy(1, partial(run, query)) for run in (self._checker.check, self.by_copies)
        ]
        return RoundRobin(self._timer, strategies, _FIRST_TURN_SECONDS).finish()

    def by_copies(self, query: Check) -> Verdict | None:
        """None after an error, which may be one of a product that does not exist."""
        real, system, originals = self._checker, self._checker.system, self._larger.originals

        def original(part: Expr) -> Expr | None:
            return feature(originals[part.value]) if part.op == "feature" else None

        try:
            found = self._all.check(replace(query, anywhere=False, witness=False))
        except InputError:
            return None
        failing = real.family & system.encoding.condition(rewrite(found.failing, original))
        verdict = Verdict(system.encoding.feature_expression(failing))
        if not query.anywhere and (failing or query.witness):
            product = system.encoding.product_of((failing or real.family).least())
            copies = frozenset(copy for copy, name in originals.items() if name in product)
            shown = self._for(self._larger.network.narrowed(alike(originals, copies))).check(query)
            assert shown.evidence
            evidence = shown.evidence._replace(trace=lifted(shown.evidence.trace, product))
            verdict = shown._replace(failing=verdict.failing, evidence=evidence)
        return verdict._replace(states=found.states and system.count_states(system.reachable))

    @cached_property
    def _all(self) -> Checker:
        return self._for(self._larger.network)

    def _for(self, network: Network) -> Checker:
        return Checker(network, System(network, self._larger.order, self._timer))
