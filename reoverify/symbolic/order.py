"""Lines up instances and features so that few wires and constraints cross any point of the line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import accumulate, count

from ..model.automata import Automaton
from ..model.expressions import TRUE, Expr, mentioned
from ..model.network import Network

_HUB_DEGREE = 12
_NARROW = 4
"""A line that no more wires cross than this is as good as any."""


def line_up(network: Network) -> list[int | str]:
    """Positions of instances, and names of features."""
    graph = _Topology(network)
    items: list[int | str] = [*range(len(network.instances)), *network.features.names]
    # Saturation works from the bottom up, so that is where sources and hubs belong.
    line = graph.arranged()[::-1]
    rank = {vertex: position for position, vertex in enumerate(line)}
    # A feature stands before all that it guards, and right before it unless constraints hold it far away.
    guards = {vertex: users for vertex, users in graph.users.items() if vertex >= len(network.instances)}
    first = {feature: min(rank[user] for user in users or [feature]) for feature, users in guards.items()}
    first |= {feature: rank[feature] for feature, at in first.items() if rank[feature] < at - _HUB_DEGREE}
    if len(network.instances) == 1:
        # In each state of a lone automaton few features matter, so there the state comes first.
        return [items[vertex] for vertex in sorted(line, key=bool)]
    line.sort(key=lambda vertex: (first[vertex], 0) if vertex in first else (rank[vertex], 1))
    return [items[vertex] for vertex in line]


@cache
def _features_of(automaton: Automaton) -> list[str]:
    parts = {
        part
        for transition in automaton.transitions
        for part in (transition.feature or TRUE, transition.guard, transition.constraint)
        + tuple(assignment.value for assignment in transition.sends + transition.updates)
    }
    return sorted({name for part in parts for name in mentioned(part, "feature")})


class _Topology:
    """A hypergraph: instances and features are its vertices; nodes, guards and constraints its edges."""

    def __init__(self, network: Network) -> None:
        self._network, instances = network, network.instances
        vertex = {name: len(instances) + position for position, name in enumerate(network.features.names)}
        self.users: dict[int, list[int]] = {feature: [] for feature in vertex.values()}

        def read_by(expr: Expr) -> list[int]:
            return [] if expr is TRUE else [vertex[name] for name in mentioned(expr, "feature")] + mentioned(expr, "at")

        edges = [[end.instance for end in (*writers, *readers)] for writers, readers in network.ends]
        for position, instance in enumerate(instances):
            used = [vertex[name] for name in _features_of(instance.automaton)] if vertex else []
            for other in used + read_by(instance.presence):
                self.users.setdefault(other, []).append(position)
        for node, ends in zip(network.nodes, edges) if vertex else ():
            for other in {other for rule in node.rules for other in read_by(rule.when)}:
                self.users[other] += ends
        edges += ([other, *users] for other, users in self.users.items())
        edges += map(read_by, network.features.constraints)
        self._edges = [edge if len(edge) == 2 and edge[0] != edge[1] else list(dict.fromkeys(edge)) for edge in edges]
        self._incident: list[list[int]] = [[] for _ in range(len(instances) + len(vertex))]
        for position, edge in enumerate(self._edges):
            for member in edge if len(edge) > 1 else ():
                self._incident[member].append(position)
        # What touches very many says nothing about which of them are neighbours, so it is followed last.
        self._hubs = {vertex for vertex, incident in enumerate(self._incident) if len(incident) > _HUB_DEGREE}
        self._local = [[e for e in incident if len(self._edges[e]) <= _HUB_DEGREE] for incident in self._incident]
        self._near = [
            [other for e in local for other in self._edges[e] if other != vertex and other not in self._hubs]
            for vertex, local in enumerate(self._local)
        ]

    def arranged(self) -> list[int]:
        line: dict[int, None] = {}
        followed: set[int] = set()
        pending = sorted(range(len(self._incident)), key=lambda vertex: (len(self._incident[vertex]), -vertex))
        while pending:
            if (start := pending.pop()) not in line:
                part = [start] if start in self._hubs else self._best_line(self._breadth_first([start]))
                line |= dict.fromkeys(part)
                for edge in {edge for vertex in part for edge in self._incident[vertex]} - followed:
                    followed.add(edge)
                    pending += [vertex for vertex in reversed(self._edges[edge]) if vertex not in line]
        return list(line)

    def _best_line(self, part: list[int]) -> list[int]:
        if len(part) == 1:
            return part
        best, best_cost = part, float("inf")
        for line in self._candidates(part):
            if len(line) == len(part):
                widths = self._widths(line)
                # An earlier candidate keeps more of the direction of flow, so a later one must be clearly better.
                if (cost := sum(width * width for width in widths)) * 1.5 < best_cost:
                    best, best_cost = line, cost
                if max(widths) <= _NARROW:
                    break
        return best

    def _candidates(self, part: list[int]) -> Iterator[list[int]]:
        yield self._downstream(part)
        far_end = self._breadth_first([part[-1]])[-1]
        yield self._breadth_first([far_end])
        yield self._greedy(far_end)

    def _breadth_first(self, line: list[int], near: dict[int, list[int]] | None = None) -> list[int]:
        seen, neighbours = set(line), near or self._near
        for vertex in line:
            for other in neighbours[vertex]:
                if other not in seen:
                    seen.add(other)
                    line.append(other)
        return line

    def _downstream(self, part: list[int]) -> list[int]:
        """Follow the data from where it enters, so that branches which carry the same items advance side by side."""
        instances, ends, members = self._network.instances, self._network.ends, set(part)
        fed: dict[int, list[int]] = {vertex: [] for vertex in part}
        for vertex in part:
            for edge in self._local[vertex]:
                if edge >= len(ends):
                    fed[vertex] += [other for other in self._edges[edge] if other in members]
                elif any(end.instance == vertex for end in ends[edge].writers):
                    fed[vertex] += [end.instance for end in ends[edge].readers if end.instance in members]
        wired = [vertex for vertex in part if vertex < len(instances)]
        downstream = {other for vertex in wired for other in fed[vertex] if not self._siblings(vertex, other)}
        kinds = Counter(instances[vertex].automaton for vertex in wired)
        # A ring starts at its odd one out, which is where its token usually is.
        odd = sorted(wired, key=lambda vertex: (kinds[instances[vertex].automaton], vertex))[:1]
        return self._breadth_first([vertex for vertex in wired if vertex not in downstream] or odd, fed)

    def _siblings(self, one: int, other: int) -> bool:
        """Tied by a guard, and by no node from the first to the second."""
        ends = self._network.ends
        return bool(self.users) and not any(
            edge < len(ends)
            and any(end.instance == other for end in ends[edge].readers)
            and any(end.instance == one for end in ends[edge].writers)
            for edge in self._local[one]
        )

    def _greedy(self, start: int) -> list[int]:
        """Always add the vertex that leaves the fewest edges open; of equals, the one met last."""
        line: dict[int, None] = {}
        placed, clock = Counter[int](), count(0, -1)

        def growth(vertex: int) -> int:
            return sum((not placed[e]) - (placed[e] == len(self._edges[e]) - 1) for e in self._local[vertex])

        heap = [(0, 0, start)]
        while heap:
            if (vertex := heappop(heap)[2]) not in line:
                line[vertex] = None
                placed.update(self._local[vertex])
                for other in self._near[vertex]:
                    if other not in line:
                        heappush(heap, (growth(other), next(clock), other))
        return list(line)

    def _widths(self, line: Iterable[int]) -> list[int]:
        """How many edges cross each gap of a line."""
        last: dict[int, int] = {}
        changes = []
        for position, vertex in enumerate(line):
            changes.append(sum(edge not in last for edge in self._local[vertex]))
            last |= dict.fromkeys(self._local[vertex], position)
        for position in last.values():
            changes[position] -= 1
        return list(accumulate(changes))
