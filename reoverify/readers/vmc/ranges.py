"""Bounds the values of each variable and action, looking at one process at a time and never at a state of the net.

This is abstract interpretation over intervals, with widening (Cousot and Cousot, 1977).
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence

from ...model.expressions import TRUE
from .domains import Domain, all_ones
from .moves import Arrival, Move, Semantics
from .syntax import Definitions, Place
from .values import Known, loaded

Slot = tuple[int, str] | tuple[str, int]
"""A process and one of its variables, or an action and one of its positions."""

_EXACT_ROUNDS = 4
_CAREFUL_ROUNDS = 24
"""So long, a range that keeps growing stops at each number in the text, where a guard may end it."""
_ENDLESS_BITS = 128


class Ranges:
    """The slots in `limited` are cut off at `bound`. A domain holds every value up to the first that is cut off."""

    def __init__(
        self, definitions: Definitions, starts: Sequence[Arrival], limited: Collection[Slot] = (), bound: int = 0
    ) -> None:
        self._semantics, self._limited, self._bound = Semantics(definitions), limited, bound
        self._endless = all_ones(max(1, *definitions.numbers) << _ENDLESS_BITS)
        self._stops = sorted({number + offset for number in definitions.numbers for offset in (-1, 0, 1)})
        self.places: list[dict[Place, list[Domain]]] = [{} for _ in starts]
        """For each process, the places that it may reach and its variables there."""
        self.actions = {action: [Domain()] * arity for action, arity in definitions.arities.items()}
        self.cut: set[Slot] = set()
        self._rounds = Counter[Hashable]()
        self._listeners = defaultdict[str, dict[tuple[int, Place], None]](dict)
        self._pending, self._queued = deque[tuple[int, Place]](), set[tuple[int, Place]]()
        for process, start in enumerate(starts):
            self._arrive(process, start)
        while self._pending:
            self._queued.remove(current := self._pending.popleft())
            self._leave(*current)

    def moves(self, process: int, place: Place) -> Iterator[Move]:
        """Their expressions mean nothing, since no type is known yet."""

        def unplaced(domain: Domain) -> Known:
            return loaded(TRUE, domain, self._semantics.symbols)

        def given(action: str, position: int) -> Known:
            self._listeners[action][process, place] = None
            return unplaced(self.actions[action][position])

        variables = dict(zip(place.scope, map(unplaced, self.places[process][place])))
        return self._semantics.moves(place, variables, given)

    def _leave(self, process: int, place: Place) -> None:
        for move in self.moves(process, place):
            self._arrive(process, move.arrival)
        # A move that still waits for an input gives its other values all the same: its partner may wait for those.
        while self._semantics.outputs:
            action, position, value = self._semantics.outputs.pop()
            domains = self.actions[action]
            if (grown := self._grown(domains[position], value, (action, position), None)) != domains[position]:
                domains[position] = grown
                self._revisit(self._listeners[action])

    def _arrive(self, process: int, arrival: Arrival) -> None:
        place = arrival.place
        before = self.places[process].get(place)
        known = zip(before or [Domain()] * len(place.scope), arrival.values, place.scope)
        if (after := [self._grown(domain, value, (process, name), place) for domain, value, name in known]) != before:
            self.places[process][place] = after
            self._revisit([(process, place)])

    def _revisit(self, places: Iterable[tuple[int, Place]]) -> None:
        for one in places:
            if one not in self._queued:
                self._queued.add(one)
                self._pending.append(one)

    def _grown(self, before: Domain, value: Known, slot: Slot, place: Place | None) -> Domain:
        after, bound = before.joined(value.domain), self._bound if slot in self._limited else self._endless
        if max(-after.low, after.high) > bound:
            self.cut.add(slot)
        if after[:2] != before[:2]:
            self._rounds[slot, place] += 1
            if (rounds := self._rounds[slot, place]) > _EXACT_ROUNDS:
                after = after.widened(before, self._stops if rounds <= _CAREFUL_ROUNDS else ())
        return after.clamped(bound)
