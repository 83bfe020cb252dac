"""The static variable order: a linear arrangement of instances and features, with few wires across any point."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import accumulate, count

from ....model.network import Network
from .topology import HUB_DEGREE, Topology

_NARROW = 4
"""A line that no more wires cross than this is as good as any."""
_CLEARLY_BETTER = 1.5
_FEW_FEATURES = 2


def static_order(network: Network) -> list[int | str]:
    """Positions of instances, and names of features."""
    graph = Topology(network)
    # Saturation works from the bottom up, so that is where sources belong. The state of a component with very many
    # ports usually says which of them is meant, and a diagram must know that before it meets their partners.
    hubs = {vertex for vertex in graph.hubs if vertex < len(network.instances)}
    line = _arranged(graph)[::-1]
    line.sort(key=lambda vertex: vertex not in hubs)
    if len(network.instances) == 1:
        # In each state of a lone automaton few features matter, so there the state comes first.
        return [graph.items[vertex] for vertex in sorted(line, key=bool)]
    # A feature stands before all that it guards, and right before it unless constraints hold it far away.
    place = {vertex: position for position, vertex in enumerate(line)}
    guards = {vertex: users for vertex, users in graph.users.items() if users and vertex >= len(network.instances)}
    first = {feature: min(map(place.__getitem__, users)) for feature, users in guards.items()}
    moved = {feature: at for feature, at in first.items() if place[feature] >= at - HUB_DEGREE}
    # Below all that they guard, features tie no event to the top; but k of them can make 2^2^k nodes there.
    spread = [feature for feature, users in guards.items() if len(users) > HUB_DEGREE]
    moved |= dict.fromkeys(spread if len(spread) <= _FEW_FEATURES else (), len(line))
    line.sort(key=lambda vertex: (moved[vertex], 0) if vertex in moved else (place[vertex], 1))
    return [graph.items[vertex] for vertex in line]


def _arranged(graph: Topology) -> list[int]:
    """Part by part, where only hubs connect the parts; each part stays close to the hub that was met last."""
    line: dict[int, None] = {}
    followed: set[int] = set()
    pending = sorted(range(len(graph.items)), key=lambda vertex: (vertex in graph.hubs, -graph.rank[vertex]))
    while pending:
        if (start := pending.pop()) not in line:
            part = [start] if start in graph.hubs else _best_line(graph, _breadth_first([start], graph.near))
            line |= dict.fromkeys(part)
            for edge in (edge for vertex in part for edge in graph.incident[vertex] if edge not in followed):
                followed.add(edge)
                pending += [vertex for vertex in reversed(graph.edges[edge]) if vertex not in line]
    return list(line)


def _best_line(graph: Topology, part: list[int]) -> list[int]:
    best, best_cost = part, float("inf")
    for line in _candidates(graph, part) if len(part) > 1 else ():
        if len(line) == len(part):
            widths = _widths(graph, line)
            if (cost := sum(width * width for width in widths)) * _CLEARLY_BETTER < best_cost:
                best, best_cost = line, cost
            if max(widths) <= _NARROW:
                break
    return best


def _candidates(graph: Topology, part: list[int]) -> Iterator[list[int]]:
    """The earlier ones keep more of the direction of flow."""
    wired = [vertex for vertex in part if isinstance(graph.items[vertex], int)]
    feeders = Counter(other for vertex in wired for other in graph.feeds[vertex])
    # A ring starts at its odd one out, which is where its token usually is.
    sources = [vertex for vertex in wired if not feeders[vertex]] or sorted(wired, key=graph.rank.__getitem__)[:1]
    # Side by side suits branches that carry the same items; one after the other suits a tree.
    yield _with_features(graph, _breadth_first(list(sources), graph.feeds))
    yield _with_features(graph, _branch_by_branch(graph, sources, feeders))
    far_end = _breadth_first([part[-1]], graph.near)[-1]
    yield _with_the_flow(graph, _breadth_first([far_end], graph.near))
    yield _with_the_flow(graph, _greedy(graph, far_end))


def _breadth_first(line: list[int], neighbours: Sequence[list[int]]) -> list[int]:
    seen = set(line)
    for vertex in line:
        for other in neighbours[vertex]:
            if other not in seen:
                seen.add(other)
                line.append(other)
    return line


def _branch_by_branch(graph: Topology, sources: list[int], feeders: Counter[int]) -> list[int]:
    """Depth first along the flow; where branches meet, only after all of them."""
    line: dict[int, None] = {}
    ready, waiting = sources[::-1], list[int]()
    while ready or waiting:
        if (vertex := (ready or waiting).pop()) not in line:
            line[vertex] = None
            feeders.subtract(graph.feeds[vertex])
            for other in reversed(graph.feeds[vertex]):
                (waiting if feeders[other] else ready).append(other)
    return list(line)


def _with_features(graph: Topology, line: list[int]) -> list[int]:
    """Each feature follows the first instance that it guards."""
    if not graph.users:
        return line
    guards = [[other for other in graph.near[vertex] if isinstance(graph.items[other], str)] for vertex in line]
    return list(dict.fromkeys(one for vertex, own in zip(line, guards) for one in (vertex, *own)))


def _with_the_flow(graph: Topology, line: list[int]) -> list[int]:
    place = {vertex: position for position, vertex in enumerate(line)}
    forwards = sum(1 if place[other] >= place[vertex] else -1 for vertex in line for other in graph.feeds[vertex])
    return line if forwards >= 0 else line[::-1]


def _greedy(graph: Topology, start: int) -> list[int]:
    """Always add the vertex that leaves the fewest edges open; of equals, the one met last."""
    line: dict[int, None] = {}
    placed, clock = Counter[int](), count(0, -1)

    def growth(vertex: int) -> int:
        return sum((not placed[edge]) - (placed[edge] == len(graph.edges[edge]) - 1) for edge in graph.local[vertex])

    heap = [(0, 0, start)]
    while heap:
        if (vertex := heappop(heap)[2]) not in line:
            line[vertex] = None
            placed.update(graph.local[vertex])
            for other in graph.near[vertex]:
                if other not in line:
                    heappush(heap, (growth(other), next(clock), other))
    return list(line)


def _widths(graph: Topology, line: Iterable[int]) -> list[int]:
    """How many edges cross each gap of a line."""
    last: dict[int, int] = {}
    changes = []
    for position, vertex in enumerate(line):
        known = len(last)
        for edge in graph.local[vertex]:
            last[edge] = position
        changes.append(len(last) - known)
    for position in last.values():
        changes[position] -= 1
    return list(accumulate(changes))
