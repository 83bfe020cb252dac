"""A Network as sets of states and relations between them, each built when a question first needs it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ...lowering.regions import Region
from ...model.network import Network
from ...model.spelling import amount
from ...passes.local_features import localised
from ...supervision import checkpoint
from ..turns import RoundRobin, Strategy, Timer
from .core.copies import copied
from .core.diagrams import Bdd, Cube
from .encoded import EncodedNetwork
from .ordering.layout import Layout
from .reachability.cycles import recurrent
from .steps import StepRelations
from .transition.events import Event, find_faults

_GLANCE_SHARE = 1 / 16


class System(EncodedNetwork):
    """A set of states is a set of (state, product) pairs. A `step` is a condition on a state and the labels."""

    def __init__(
        self,
        network: Network,
        order: Sequence[int | str] | None = None,
        timer: Timer | None = None,
    ) -> None:
        checkpoint("encoding")
        super().__init__(network, Layout(network, order), lambda step: self.enabled(self.step(step)), timer)
        self._so_far = self.manager.false
        self._reached: Bdd | None = None
        self.steps = steps = StepRelations(self, lambda keep: self.composer.whole(keep), lambda: self._reached)
        self.labelled, self.relation = steps.labelled, steps.relation
        self.enabled, self.backward = steps.enabled, steps.backward

    @cached_property
    def single_moves(self) -> StepRelations:
        """Only the steps of a single event. Their relation is always small."""
        # The events of one vector share their region.
        regions = list({id(event.region): event.region for event in self.events}.values())
        return StepRelations(self, lambda keep: self.composer.one_at_a_time(regions, keep), lambda: self._reached)

    @cached_property
    def _exploration(self) -> RoundRobin[Bdd]:
        return self.steps.reachability.forwards(self.initial, Strategy(1, self._by_local_features))

    @cached_property
    def _localised(self) -> tuple["System", dict[str, str]] | None:
        larger = localised(self.network, self.layout.order) if self.layout.features else None
        return larger and (
            System(larger.network, larger.order, Timer(self.manager.timer.now)),
            larger.originals,
        )

    def _by_local_features(self) -> Bdd | None:
        if not self._localised:
            return None
        larger, originals = self._localised
        for _ in larger.explore():
            self.manager.safepoint()
        levels = {level: self.layout.features[originals[name]] for name, level in larger.layout.features.items()}
        levels |= zip(larger.layout.state, self.layout.state)
        return copied(larger.reachable, self.manager, levels) & self.encoding.feature_model

    def explore(self) -> Iterator[Bdd]:
        """Ever larger parts of the reachable states, for as long as finding them all takes."""
        if self._so_far and not self.explored:
            yield self._so_far
        while not self.explored:
            checkpoint(None if self._so_far else "exploring")
            self._reached = self._exploration.round()
            if self.explored:
                del self._exploration
            else:
                seconds = _GLANCE_SHARE * self._exploration.seconds
                self._so_far = self.steps.reachability.nearby(self._so_far or self.initial, seconds)
                checkpoint(f"at least {amount(self.count_states(self._so_far))} states")
                yield self._so_far

    @property
    def explored(self) -> bool:
        return self._reached is not None

    @property
    def reachable(self) -> Bdd:
        for _ in self.explore():
            pass
        assert self._reached is not None
        return self._reached

    def recurrent(self, zone: Bdd, step: Bdd) -> Bdd:
        """A part of `zone` that holds every cycle in it of such steps."""
        manager, events, state = self.manager, self.events, set(self.layout.state)
        if (source := self.for_some_step(step)) != step:
            needed = step.support() & self.labels
            events = [self._restricted(event, step, needed) for event in events]
            events = [event for event in events if event.relation]
        # What `step` says of the state is a far smaller diagram than `zone`, and often enough to leave nothing.
        for candidates in (source, zone) if source != manager.true else (zone,):
            zone = zone and zone & recurrent(manager, events, candidates & source, state)
        return zone

    def _restricted(self, event: Event, step: Bdd, needed: set[int]) -> Event:
        """Without the moves that are part of no such step, whatever happens elsewhere. `step` reads `needed`."""
        manager, nodes = self.manager, self.layout.nodes
        if not step & manager.point({nodes[node].fires: True for node in event.fired}):
            return event._replace(relation=manager.false)
        own = needed.intersection(nodes[node].fires for node in event.region.nodes)
        if event.fired or not own:
            return event
        allowed = step.exists(manager.cube(needed - own) | self.bits.current)
        return event._replace(relation=self.composer.steps(event.region, own).and_exists(allowed, manager.cube(own)))

    def may_cycle(self, zone: Bdd, step: Bdd) -> bool:
        return bool(self.recurrent(zone, step))

    @cached_property
    def faults(self) -> list[tuple[Region, Bdd]]:
        """The places that have a single move that faults, each with the states where."""
        return [(region, where) for region, where in find_faults(self.composer) if where]

    def faulty_steps(self, region: Region) -> Bdd:
        """With all labels."""
        return self.composer.one_at_a_time([region], self.labels, faults=True)

    def products_of(self, states: Bdd) -> Bdd:
        """The products in which the set has a state."""
        if not self.layout.features:
            return self.manager.true if states else self.manager.false
        return states.exists(self.bits.current)

    @cached_property
    def features(self) -> Cube:
        return self.manager.cube(self.layout.features.values())

    def count_states(self, states: Bdd) -> int:
        return self.manager.count(states.exists(self.features), len(self.layout.state))

    def count_transitions(self, states: Bdd, keep: frozenset[int]) -> int:
        """Steps count as different if they differ in their states or in the labels `keep`."""
        return self.manager.count(
            states.and_exists(self.labelled(keep), self.features), 2 * len(self.layout.state) + len(keep)
        )
