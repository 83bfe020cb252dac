"""Answers questions about one system, sharing what it has computed between them."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from ....checking.families import family_of
from ....errors import InputError
from ....logic.formulas import atoms, has_game
from ....logic.polarity import is_existential
from ....logic.safety import bad_condition
from ....model.expressions import STOPPED, speaks_of_step
from ....model.families.modal import ModalNetwork
from ....model.network import Network
from ....model.types import Value
from ....passes.data_independence import sampled
from ...deciding import Decider
from ...protocol import Check, Counts, Verdict
from ..core.diagrams import Bdd
from ..system import System
from .space import BddSpace

_PATIENCE_SECONDS = 3.0


class ReductionThresholds(NamedTuple):
    """When data independence is used, to check on a few values of the data."""

    wide_bits: int = 64
    """With so many bits of wide data it does not wait to see whether exploring is slow."""
    share: float = 0.8
    """The samples must need less than this share of the bits."""


class Checker:
    def __init__(
        self, network: Network, system: System | None = None, thresholds: ReductionThresholds | None = None
    ) -> None:
        self._thresholds = thresholds or ReductionThresholds()
        self.network, self.system = network, system or System(network)
        self.space = BddSpace(self.system, self.system.steps)
        self._family = family_of(self.space)
        self.decider = Decider(self.space, self._family, self.system.manager.timer.now)
        self._sampled: dict[Hashable, Checker | None] = {}

    @property
    def family(self) -> Bdd:
        """The products that answers speak of."""
        return self._family.products

    @property
    def reachable(self) -> Bdd:
        """Raises a run-time error, if one is among them."""
        return self._family.reachable

    def counts(self, transitions: bool) -> Counts:
        system = self.system
        deadlocks = system.count_states(self._family.deadlocks)
        counted = system.count_transitions(self.reachable, system.visible_labels) if transitions else None
        states, size = system.count_states(self.reachable), self.reachable.size()
        return Counts(states, deadlocks, counted, size, len(system.layout.state))

    def occurring(self, node: int) -> list[Value]:
        system, own = self.system, self.system.layout.nodes[node]
        steps = system.labelled(system.node_labels([node])) & system.manager.bit(own.fires)
        labels = self.reachable.and_exists(steps, system.bits.current | system.bits.primed | system.features)
        members = system.manager.members(labels, [own.fires, *own.data])
        return [system.encoding.data_of(bits, [node])[node] for bits in members]

    def check(self, query: Check) -> Verdict:
        verdict, system = self._suited_to(query)._decide(query), self.system
        is_counted = system.explored and not system.reachable & self.space.faults
        return verdict._replace(states=self._states if is_counted else None)

    @cached_property
    def _states(self) -> int:
        return self.system.count_states(self.system.reachable)

    def _suited_to(self, query: Check) -> "Checker":
        """One over samples of the data, where all of them would be slow. That one cannot count the real states."""
        layout = self.system.layout
        # A strategy picks among labels, so it can tell any two data apart. And which valuations of a modal system are
        # products is worked out on all of its states anyway.
        if isinstance(self.network, ModalNetwork) or has_game(query.formula):
            return self
        if not (layout.wide_state >= self._thresholds.wide_bits or next(self.system.explore(), None)):
            return self
        asked = [*atoms(query.formula), *(atom for _, atom in query.assumptions)]
        if (key := frozenset((smaller := sampled(self.network, asked)).samples.items())) not in self._sampled:
            system = System(smaller, layout.order, self.system.manager.timer) if key else self.system
            is_smaller = len(system.layout.state) < self._thresholds.share * len(layout.state)
            self._sampled[key] = Checker(self.network, system) if is_smaller else None
        return self._sampled[key] or self

    def _decide(self, query: Check) -> Verdict:
        if not query.assumptions and is_existential(query.formula, False, all_steps=False):
            with self.system.steps.patience(_PATIENCE_SECONDS):
                return self.decider.check(query)
            if verdict := self._by_single_moves(query):
                return verdict
        return self.decider.check(query)

    def _by_single_moves(self, query: Check) -> Verdict | None:
        """What goes wrong without moves that coincide goes wrong with them too, and may be far quicker to show."""
        decider = self._sequential
        try:
            reasons = decider.violations(query)
        except InputError:
            # Unless the states alone decide, a violation by moves that coincide may yet come before the error.
            if (bad := bad_condition(query.formula)) and (bad is STOPPED or not speaks_of_step(bad)):
                raise
            return None
        return decider.verdict(query, reasons)._replace(sequential=True) if decider.settles(query, reasons) else None

    @cached_property
    def _sequential(self) -> Decider[Bdd, Bdd]:
        space = BddSpace(self.system, self.system.single_moves)
        return Decider(space, self._family, self.system.manager.timer.now)
