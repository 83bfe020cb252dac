"""Saturation: close the lower part of a diagram under its events before firing any event further up."""

from collections.abc import Iterator, Sequence

from oxidd.bcdd import BCDDFunction
from oxidd.util import BooleanOperator

from ..core.diagrams import Bdd, Cube, Manager
from ..transition.events import Event

_AND = BooleanOperator.AND
_BOTTOM = 1 << 32
_FIRINGS_PER_LOOK = 16

_Firing = tuple[BCDDFunction, BCDDFunction, BCDDFunction, BCDDFunction, int]
"""Two relations to apply in turn, each with the bits that it quantifies; and the lowest level that they touch."""


def _merged(manager: Manager, events: Sequence[Event]) -> Iterator[Event]:
    """Events that change the same bits, and reach equally far up, fire as one."""
    alike: dict[tuple[Cube, int | None], list[Event]] = {}
    for event in events:
        alike.setdefault((event.current, event.relation.top()), []).append(event)
    for first, *others in alike.values():
        if others:
            touched = list({level for one in (first, *others) for level in one.touched})
            first = first._replace(relation=manager.any(one.relation for one in (first, *others)), touched=touched)
        yield first


def _layers(manager: Manager, event: Event) -> Iterator[tuple[int, tuple[Bdd, Cube, Cube, Bdd]]]:
    """An event by its top level and then, for a region, ever lower parts: the steps that ignore all that is above.

    The parts share their lower nodes, so a region with quadratically many minimal steps still saturates bottom-up.
    """
    relation, current, primed, unchanged = event.relation, event.current, event.primed, event.unchanged
    starts = {min(own) for own in event.members}
    for position, level in enumerate(sorted(event.state) if event.members else [min(event.state, default=0)]):
        if not position or level in starts:
            if relation <= unchanged:
                return
            yield min(relation.top() or _BOTTOM, level), (relation, current, primed, unchanged)
        if event.members:
            stays = manager.unchanged([level])
            relation = relation.and_exists(stays, manager.cube([level + 1]))
            while (top := relation.top()) is not None and top <= level:
                relation = relation.forall(manager.cube([top]))
            current, primed = current - manager.cube([level]), primed - manager.cube([level + 1])
            unchanged = unchanged.exists(manager.cube([level, level + 1]))


class Saturation:
    """After Ciardo, Lüttgen and Siminiceanu, 2001. Works on OxiDD's own functions, as the innermost loop of all."""

    def __init__(self, manager: Manager, events: Sequence[Event], forward: bool) -> None:
        self._manager, self.forward = manager, forward
        groups: dict[int, list[_Firing]] = {}
        for event in _merged(manager, events):
            bottom = max(event.touched, default=0)
            for top, (relation, current, primed, unchanged) in _layers(manager, event):
                # Renaming is a product with the identity, since OxiDD's substitution pays for all levels.
                first, second = (relation, unchanged) if forward else (unchanged, relation)
                groups.setdefault(top, []).append((first.raw, current.raw, second.raw, primed.raw, bottom))
        self._tops = [*sorted(groups), _BOTTOM + 1]
        self._groups = [groups[top] for top in self._tops[:-1]]
        self._known: list[dict[object, BCDDFunction]] = [{} for _ in groups]

    def close(self, start: Bdd, within: Bdd, closed: bool = False) -> Bdd:
        """The states that events lead to from `start`, or backwards to it, without leaving `within`.

        That is `closed` if no event leaves it.
        What is finished is remembered, so a call that runs out of time gets further when it is repeated.
        """
        tops, groups, known = self._tops, self._groups, self._known
        bit, false, safepoint = self._manager.raw_bit, self._manager.false.raw, self._manager.safepoint
        # Events that share no bit commute, so what one adds to a saturated set is closed under those below it.
        # A limit can cut off one of the two ways round.
        commuting, firings = closed or within == self._manager.true, 0

        def saturate(states: BCDDFunction, limit: BCDDFunction | None, group: int, bottom: int) -> BCDDFunction:
            """Closed under `group` and all groups below, given that it is under those below the level `bottom`.

            No `limit` is the same as true, and quicker.
            """
            nonlocal firings
            key = states if limit is None else (states, limit)
            if (found := known[group].get(key)) is not None:
                return found
            level = own = states.node_level() or _BOTTOM
            if limit is not None:
                level = min(own, other := limit.node_level() or _BOTTOM)
            if level == _BOTTOM or states == limit:
                return states
            if level < tops[group]:
                high, low = (own == level and states.cofactors()) or (states, states)
                high_limit, low_limit = (limit is not None and other == level and limit.cofactors()) or (limit, limit)
                more_high = high if high == false else saturate(high, high_limit, group, bottom)
                more_low = low if low == false else saturate(low, low_limit, group, bottom)
                found = states if more_high == high and more_low == low else bit(level).ite(more_high, more_low)
                known[group][key] = found
                return found
            events, below = groups[group], tops[group + 1]
            found = saturate(states, limit, group + 1, bottom) if below <= bottom else states
            position = idle = 0
            while idle < len(events):
                if not (firings := firings + 1) % _FIRINGS_PER_LOOK:
                    safepoint()
                first, current, second, primed, bottom = events[position]
                image = found.apply_exists(_AND, first, current).apply_exists(_AND, second, primed)
                if (larger := found | (image if limit is None else image & limit)) == found:
                    position, idle = (position + 1) % len(events), idle + 1
                else:
                    bottom = bottom if commuting else _BOTTOM
                    found, idle = saturate(larger, limit, group + 1, bottom) if below <= bottom else larger, 0
            known[group][key] = known[group][found if limit is None else (found, limit)] = found
            return found

        limit = None if within == self._manager.true else within.raw
        return Bdd(saturate(start.raw, limit, 0, _BOTTOM)) if start and groups else start
