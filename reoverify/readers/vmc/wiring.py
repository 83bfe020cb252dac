"""The nodes of one action: who takes part in it together, whether that is optional, and who gives its values."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from ...model.network import ALL, NONE, ONE, ROUTE, STANDARD, Node, Rule
from ...model.types import UNIT
from ...model.union_find import UnionFind
from ...supervision import checkpoint
from .domains import Domain
from .syntax import Prefix


class Net(NamedTuple):
    shared: frozenset[str]
    parts: list["Net | int"]
    """A number is a process."""


class Party(NamedTuple):
    together: bool
    """All of its parts take part, and otherwise exactly one."""
    parts: list["Party | int"]


Given = tuple[Domain | None, ...]
"""The values of an action, with None for an input."""


class Offer(NamedTuple):
    prefix: Prefix
    given: Given


Connection = tuple[int, bool]
"""A node, and whether the port on it writes."""


def party(net: Net | int, action: str, users: Mapping[int, object]) -> Party | int | None:
    """Who can do an action, of the processes that have it; None if nobody ever can."""
    if isinstance(net, int):
        return net if net in users else None
    together, parts = action in net.shared, list[Party | int]()
    for part in net.parts:
        if (found := party(part, action, users)) is not None:
            parts += found.parts if isinstance(found, Party) and found.together == together else [found]
        elif together:
            return None
    return Party(together, parts) if len(parts) > 1 else parts[0] if parts else None


class Wiring:
    """Every process that takes part has a port on the action's own node, which makes their values agree.

    Hidden nodes without data do the rest. They are appended to `nodes`, in which the action's node gets its rules.
    """

    def __init__(self, nodes: list[Node], node: int, who: Party | int, offers: Mapping[int, Collection[Offer]]) -> None:
        self._nodes, self._name, self._who, self._offers = nodes, nodes[node].name, who, offers
        self.node = node
        self._fixed: dict[int, list[Connection]] = {process: [(node, True)] for process in _members(who)}
        self._meetings = defaultdict[tuple[int, Prefix], list[Connection]](list)
        nodes[node] = nodes[node]._replace(rules=self._rules())
        used = [offer.prefix for process in self._fixed for offer in offers[process]]
        most = _size(who, max)
        self.marker = node if any(prefix.optional for prefix in used) else None
        """The node that fires in the optional steps."""
        if self.marker is not None and not self._always(who, lambda prefix: prefix.optional):
            self.marker = self._hidden("may", (Rule(((1, most),), NONE),))
        # An input reads at a node that only a value can write to. Positions that are inputs together share one.
        patterns = {tuple(_gives(prefix, k) for prefix in used): k for k in range(len(used[0].arguments))}
        self._open = {
            position: self._hidden(f"value{position + 1}", (Rule(((1, most),), ((0, most - 1),)),))
            for position in patterns.values()
            if not self._always(who, partial(_gives, position=position))
        }

    def involves(self, process: int) -> bool:
        return process in self._fixed

    def connections(self, process: int, prefix: Prefix) -> list[Connection]:
        """The ports of a transition, first the one with the data."""
        marked = [(self.marker, True)] if self.marker and self.marker != self.node and prefix.optional else []
        valued = [(node, _gives(prefix, position)) for position, node in self._open.items()]
        return self._fixed[process] + self._meetings[process, prefix] + marked + valued

    def _rules(self) -> tuple[Rule, ...]:
        who = self._who
        if isinstance(who, int) or all(isinstance(part, int) for part in who.parts):
            return (Rule(ALL, ALL),) if isinstance(who, Party) and who.together else STANDARD
        deputies = self._deputies(who)
        if not who.together:
            node = self._hidden("choice", (Rule(ONE, NONE),))
            for process in deputies:
                self._fixed[process].append((node, True))
        return (Rule(((_size(who, min), _size(who, max)),), ALL),)

    def _deputies(self, who: Party | int) -> list[int]:
        """Processes of which exactly one takes part when the party does. Ties the parts that go together."""
        if isinstance(who, int):
            return [who]
        groups = [self._deputies(part) for part in who.parts]
        if not who.together:
            return [process for group in groups for process in group]
        for left, right in pairwise(groups):
            self._meet(left, right)
        return groups[0]

    def _meet(self, left: list[int], right: list[int]) -> None:
        """One from each side. A node for each circle of prefixes whose values can agree shows who are neighbours."""
        circles = UnionFind[tuple[int, Any]]()
        sides = [{(p, *offer) for p in side for offer in self._offers[p]} for side in (left, right)]
        for side, offers in enumerate(sides):
            for process, prefix, given in offers:
                circles.unite([(process, prefix), (side, given)])
        lefts, rights = ({given for _, _, given in offers} for offers in sides)
        for mine in lefts:
            checkpoint()
            circles.unite([(0, mine), *((1, theirs) for theirs in rights if _may_agree(mine, theirs))])
        writing = set(left)
        for circle in circles.groups(
            dict.fromkeys((p, prefix) for p in (*left, *right) for prefix, _ in self._offers[p])
        ):
            node = self._hidden(f"meeting{len(self._nodes)}", ROUTE)
            for process, prefix in circle:
                self._meetings[process, prefix].append((node, process in writing))

    def _hidden(self, role: str, rules: tuple[Rule, ...]) -> int:
        self._nodes.append(Node(f"{self._name}#{role}", UNIT, False, rules))
        return len(self._nodes) - 1

    def _always(self, who: Party | int, test: Callable[[Prefix], bool]) -> bool:
        """In every step, some prefix that takes part passes the test."""
        if isinstance(who, int):
            return all(test(offer.prefix) for offer in self._offers[who])
        return (any if who.together else all)(self._always(part, test) for part in who.parts)


def _may_agree(mine: Given, theirs: Given) -> bool:
    return not any(one and other and one.related("=", other).is_empty for one, other in zip(mine, theirs))


def _gives(prefix: Prefix, position: int) -> bool:
    return prefix.arguments[position].data != "input"


def _members(who: Party | int) -> Iterator[int]:
    if isinstance(who, int):
        yield who
    else:
        for part in who.parts:
            yield from _members(part)


def _size(who: Party | int, extreme: Callable[[list[int]], int]) -> int:
    if isinstance(who, int):
        return 1
    sizes = [_size(part, extreme) for part in who.parts]
    return sum(sizes) if who.together else extreme(sizes)
