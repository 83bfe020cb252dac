"""Saturation in the reversed variable order.

Saturation is quick when it starts at the bottom of the diagram. The order puts sources there, which usually suits going
forwards. Going backwards along a pipeline, its sinks belong there, and that saves at least a factor of its length.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from ..core.copies import reordered
from ..core.diagrams import Bdd
from ..ordering.layout import Layout
from ..transition.encoding import Encoding
from ..transition.events import Event, make_event
from .saturation import Saturation


class ReversedSaturation:
    def __init__(self, encoding: Encoding, events: Sequence[Event]) -> None:
        self._encoding, self._manager, self._events = encoding, encoding.manager, events
        self._reversed_events: list[Event] = []

    def search(self, start: Bdd, within: Bdd, forward: bool, closed: bool = False) -> Callable[[], Bdd | None]:
        """What `Saturation.close` gives. It does nothing until called, and can be resumed.

        A lone automaton has no other way round, so there it gives up.
        """
        reversed_set = cache(lambda states: reordered(self._manager, states, self._levels))
        saturation = cache(lambda: Saturation(self._manager, self._all_events(), forward))

        def run() -> Bdd | None:
            if len(self._encoding.network.instances) < 2:
                return None
            if (found := saturation().close(reversed_set(start), reversed_set(within), closed)) == reversed_set(within):
                return within
            return reordered(self._manager, found, {new: old for old, new in self._levels.items()})

        return run

    @cached_property
    def _levels(self) -> dict[int, int]:
        """A second level for each bit of a state, in the opposite order of instances."""
        usual, groups = self._encoding.layout, [list[int | str]()]
        for item in usual.order:
            groups[-1].append(item)
            # Features stay in front of what they guard.
            groups += [] if isinstance(item, str) else [[]]
        other = Layout(self._encoding.network, [item for group in reversed(groups) for item in group], usual.lowered)
        old = {level: usual.features[name] for name, level in other.features.items()}
        for position, bits in other.instances.items():
            old |= {
                new + k: level + k for level, new in zip(usual.instances[position].state, bits.state) for k in (0, 1)
            }
        return dict(zip(map(old.__getitem__, sorted(old)), self._manager.extend(len(old))))

    def _all_events(self) -> list[Event]:
        manager, levels = self._manager, self._levels
        for event in self._events[len(self._reversed_events) :]:
            bits = event.state, event.touched, *event.members
            state, touched, *members = ([levels[level] for level in own] for own in bits)
            relation = reordered(manager, event.relation, levels)
            self._reversed_events.append(
                make_event(manager, relation, state, touched, event.region, event.fired, members)
            )
        return self._reversed_events
