"""A quick way to narrow down where cycles can be, often to nowhere.

On a cycle every bit that rises also falls. So the moves that raise a bit which nothing lowers are on no cycle, and
without them more bits go one way only. This looks at each event alone, and never at the length of a run.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from .diagrams import Bdd, Space
from .events import Event

_WIDE = 500


def recurrent(space: Space, events: Sequence[Event], zone: Bdd, state: set[int]) -> Bdd:
    """A part of `zone` that holds every cycle in it of steps made of `events`."""
    events = sorted(events, key=lambda event: min(event.state, default=0))
    moves = []
    for event, local in zip(events, _projections(space, [event.state for event in events], zone, state)):
        # In a region, an instance that stands still may move elsewhere in the same step, so only its own bits are sure.
        after = space.all(_projections(space, event.members, local, set(event.state))) if event.members else local
        moves.append(event.relation & local & after.and_exists(event.unchanged, event.current))
    rising, falling = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    stale = set(range(len(events)))
    while stale:
        space.tidy()
        touched = set()
        for position in stale:
            for level in events[position].state:
                changes = moves[position] & (space.bit(level) ^ space.bit(level + 1))
                for movers, found in ((rising, changes - space.bit(level)), (falling, changes & space.bit(level))):
                    (movers[level].add if found else movers[level].discard)(position)
                touched.add(level)
        stale = set()
        for level in touched:
            if not (rising[level] and falling[level]):
                for position in rising[level] | falling[level]:
                    moves[position] &= space.unchanged([level])
                    stale.add(position)
    return zone & space.any(move.exists(event.following) for move, event in zip(moves, events) if move)


def _projections(space: Space, parts: Sequence[list[int]], zone: Bdd, state: set[int]) -> Iterator[Bdd]:
    """What `zone`, a set over `state`, says about the bits of each part."""
    needed = {level for part in parts for level in part}
    space.tidy()
    zone = zone.exists(space.cube(state - needed))
    if len(parts) == 1:
        yield zone
    elif parts:
        # Hiding the top of a wide diagram unites all that hangs from it, which is cheap only when little does.
        cut = len(parts) - 1 if zone.size() > _WIDE * len(parts) else len(parts) // 2
        yield from _projections(space, parts[:cut], zone, needed)
        yield from _projections(space, parts[cut:], zone, needed)
