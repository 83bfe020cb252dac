"""The ways to close a set of states under steps, forwards and backwards, and how they take turns."""

from collections.abc import Sequence

from ...turns import RoundRobin, Strategy
from ..core.diagrams import Bdd
from ..transition.encoding import Encoding
from ..transition.events import Event, any_guard
from .cycles import recurrent
from .reversed_order import ReversedSaturation
from .saturation import Saturation

_FIRST_ROUND_FORWARDS = 1.0
_SHORTEST_ROUND = 0.02
_SECONDS_PER_EVENT = 5e-5
_SECONDS_PER_NODE = 1e-5
_OUTSIDER_SHARE = 1 / 8


class Reachability:
    def __init__(self, encoding: Encoding, events: Sequence[Event]) -> None:
        self._encoding, self._manager, self._events = encoding, encoding.manager, events
        self._reversed = ReversedSaturation(encoding, events)

    def forwards(self, start: Bdd, *favourites: Strategy[Bdd]) -> RoundRobin[Bdd]:
        manager, saturation = self._manager, Saturation(self._manager, self._events, forward=True)
        strategies = [
            *favourites,
            Strategy(1, lambda: saturation.close(start, manager.true)),
            Strategy(_OUTSIDER_SHARE, self._reversed.search(start, manager.true, forward=True)),
        ]
        return RoundRobin(manager.timer, strategies, _FIRST_ROUND_FORWARDS)

    def nearby(self, states: Bdd, seconds: float) -> Bdd:
        """What a few events in a row reach: a glance ahead, since saturation has nothing to show until it ends."""
        with self._manager.timer.turn(seconds):
            before = None
            while states != before:
                before = states
                for event in self._events:
                    self._manager.safepoint()
                    moved = before.and_exists(event.relation, event.current)
                    states |= moved.and_exists(event.unchanged, event.primed)
        return states

    def backwards(self, goal: Bdd, within: Bdd, closed: bool) -> Bdd:
        """At least what events reach `goal` from, inside `within`. That is `closed` if no step leaves it."""
        manager, ends = self._manager, self._encoding.network.ends
        inner = [event for event in self._events if all(ends[node].writers for node in event.fired)]
        if closed and len(inner) < len(self._events) and self._drains(inner, within - goal, manager.true):
            return within
        saturation = Saturation(manager, self._events, forward=False)
        strategies = [
            Strategy(1, lambda: saturation.close(goal, within, closed)),
            Strategy(1, self._reversed.search(goal, within, forward=False, closed=closed)),
            Strategy(1, lambda: within if closed and self._drains(inner, within - goal, within - goal) else None),
        ]
        # Setting up another way costs about this much, so the first one gets as long.
        seconds = _SECONDS_PER_EVENT * len(self._events) + _SECONDS_PER_NODE * within.size() + _SHORTEST_ROUND
        return RoundRobin(manager.timer, strategies, seconds).finish()

    def _drains(self, inner: Sequence[Event], zone: Bdd, superset: Bdd) -> bool:
        """Once the environment stops writing, every run leaves `zone`, as it neither gets stuck nor cycles there."""
        manager, state = self._manager, set(self._encoding.layout.state)
        return zone <= any_guard(manager, inner) and not recurrent(manager, inner, superset, state)
