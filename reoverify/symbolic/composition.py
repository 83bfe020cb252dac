"""Joins instances node by node, and hides each label as soon as all that mention it are in."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ..model.expressions import Expr
from ..model.network import Counts, End, allows
from .behaviours import Behaviours
from .diagrams import Bdd, Space, balanced
from .encoding import Encoding
from .regions import Region, find_regions

_SECONDS_PER_NODE = 1e-5
"""A join of large parts is often far larger than either, and cannot be interrupted."""


class Factor(NamedTuple):
    position: float
    function: Bdd
    labels: Sequence[int]


Joined = dict[tuple[int, int], Bdd]


def join(space: Space, factors: list[Factor], keep: Collection[int], done: Joined | None = None) -> Bdd:
    """The conjunction of the factors as a balanced tree, with all labels hidden but `keep`.

    `done` holds the finished subtrees, so that a call which runs out of time can be repeated without loss.
    """
    done = {} if done is None else done
    factors.sort(key=lambda factor: factor.position)
    last = {level: position for position, factor in enumerate(factors) for level in factor.labels}
    first = {level: k for k in reversed(range(len(factors))) for level in factors[k].labels}
    # The tree splits at powers of two, so the subtree that holds two factors follows from their numbers.
    hidden_at: dict[tuple[int, int], list[int]] = {}
    for level, start in first.items():
        if level not in keep:
            height = (start ^ last[level]).bit_length()
            hidden_at.setdefault((height, start >> height), []).append(level)

    def subtree(height: int, index: int) -> Bdd:
        if index << height >= len(factors):
            return space.true
        if (height, index) not in done:
            if height:
                left, right = subtree(height - 1, 2 * index), subtree(height - 1, 2 * index + 1)
                space.tidy(_SECONDS_PER_NODE * max(left.size(), right.size()) if height > 3 else 0)
            else:
                left, right = factors[index].function, space.true
            done[height, index] = left.and_exists(right, space.cube(hidden_at.get((height, index), ())))
            for half in (0, 1):
                done.pop((height - 1, 2 * index + half), None)
        return done[height, index]

    return subtree((len(factors) - 1).bit_length(), 0)


class Composer:
    def __init__(self, encoding: Encoding) -> None:
        self.encoding, self.behaviours = encoding, Behaviours(encoding)
        self._network, self._layout, self._space = encoding.network, encoding.layout, encoding.space
        self._rank = {instance: position for position, instance in enumerate(self._layout.instances)}
        self._actions = frozenset(self._network.actions)
        self._joined: dict[frozenset[int], Joined] = {}
        self.regions = find_regions(self._network, self.behaviours)

    def whole(self, keep: Collection[int]) -> Bdd:
        """All concurrent steps, with the labels in `keep`. The datum of a silent node is zero."""
        if self._network.actions:
            return self.one_at_a_time(self.regions, keep)
        return self._canonical(
            join(self._space, self._everything, keep, self._joined.setdefault(frozenset(keep), {})), keep
        )

    def one_at_a_time(self, regions: Sequence[Region], keep: Collection[int], faults: bool = False) -> Bdd:
        """The steps of any one of the regions, while everything else stands still."""
        space, layout, state = self._space, self._layout, set(self._layout.state)

        def padded(part: tuple[Bdd, set[int]], levels: set[int]) -> Bdd:
            idle = levels - part[1]
            return part[0] & space.unchanged(idle & state) & space.point(dict.fromkeys(idle - state, False))

        def either(one: tuple[Bdd, set[int]], other: tuple[Bdd, set[int]]) -> tuple[Bdd, set[int]]:
            levels = one[1] | other[1]
            return padded(one, levels) | padded(other, levels), levels

        parts = []
        for region in sorted(regions, key=lambda region: min(map(self._rank.__getitem__, region.instances))):
            nodes = [layout.nodes[node] for node in region.nodes]
            own = {level for one in region.instances for level in self.behaviours.labels(one)} - set(
                self._outside(region)
            )
            own = {level for level in own.union(node.fires for node in nodes) if level in keep}
            own.update(level for one in region.instances for level in layout.instances[one].state)
            parts.append((self.steps(region, keep, faults), own))
        return self._canonical(padded(balanced(either, parts or [(space.false, state)]), state.union(keep)), keep)

    def _canonical(self, steps: Bdd, keep: Collection[int]) -> Bdd:
        return steps & self._space.all(
            self._space.bit(bits.fires) | self._space.point(dict.fromkeys(bits.data, False))
            for bits in self._layout.nodes.values()
            if bits.data and bits.data[0] in keep
        )

    def steps(self, region: Region, keep: Collection[int] = (), faults: bool = False) -> Bdd:
        """The steps of one region, over its own instances' state; with `faults`, those that fault."""
        context = [self._context(region)] if region.contextual else []
        return join(self._space, self._factors(region, faults) + context, keep)

    def _outside(self, region: Region) -> list[int]:
        """The activity bits of the region's instances at nodes that are not in it."""
        nodes, instances, bits = set(region.nodes), self._network.instances, self._layout.instances
        return [
            on for i in region.instances for on, node in zip(bits[i].ports, instances[i].nodes) if node not in nodes
        ]

    def _factors(self, region: Region, faults: bool = False) -> list[Factor]:
        network, space, bits = self._network, self._space, self._layout.instances
        factors, nodes = [], set(region.nodes)
        for instance in region.instances:
            ports = zip(bits[instance].ports, network.instances[instance].nodes)
            silent = {level: False for level, node in ports if node not in nodes}
            relation = space.given(self.behaviours.relation(instance, faults), silent)
            labels = [level for level in self.behaviours.labels(instance) if level not in silent]
            factors.append(Factor(self._rank[instance], relation, labels))
        inside = set(region.instances)
        factors += [factor for node in region.nodes if (factor := self._node(node, inside)).function != space.true]
        movers = [bits[instance].mark if faults else bits[instance].moves for instance in region.instances]
        factors.append(self._overall(~space.point(dict.fromkeys(movers, False)), movers))
        if network.actions:
            fires = [self._layout.nodes[node].fires for node in region.nodes if node in self._actions]
            _, one, two = space.at_least([space.bit(level) for level in fires], 2)
            factors.append(self._overall(one - two, fires))
        for group in network.exclusions:
            sets = [[bits[instance].moves for instance in members.intersection(region.instances)] for members in group]
            moving = [~space.point(dict.fromkeys(levels, False)) for levels in sets]
            factors.append(self._overall(~space.at_least(moving, 2)[2], [level for one in sets for level in one]))
        return factors

    def _overall(self, function: Bdd, labels: list[int]) -> Factor:
        return Factor(len(self._rank), function, labels)

    def _node(self, position: int, inside: set[int]) -> Factor:
        """The rule of a node, at which only the instances `inside` may be active."""
        node = self._network.nodes[position]
        writers, readers = ([end for end in side if end.instance in inside] for side in self._network.ends[position])
        fires, ports = self._layout.nodes[position].fires, self._levels(writers + readers)
        allowed = self._space.any(
            self.encoding.condition(rule.when)
            & self._side(writers, rule.writers, node.supplied)
            & self._side(readers, rule.readers, node.drained)
            for rule in node.rules
        )
        silent = self._space.point(dict.fromkeys(ports, False))
        where = max((self._rank[end.instance] for end in writers + readers), default=0) - 0.5
        return Factor(where, self._space.bit(fires).ite(allowed - silent, silent), [fires, *ports])

    def _levels(self, ends: Iterable[End]) -> list[int]:
        return [self._layout.instances[instance].ports[port] for instance, port in ends]

    def _side(self, ends: list[End], counts: Counts, environment: Expr, helped: bool = True) -> Bdd:
        """The active ports on one side of a node satisfy `counts`; unless `helped`, without the environment."""
        space, condition = self._space, self.encoding.condition
        active, open_side = [space.bit(level) for level in self._levels(ends)], condition(environment)
        if counts is None:
            present = [condition(self._network.instances[end.instance].presence) for end in ends]
            everyone = space.all(map(Bdd.implies, present, active))
            return everyone & (open_side | space.any(active) if helped else space.any(active) - open_side)
        most = min(len(ends), max((low if high is None else high + 1 for low, high in counts), default=0))
        at_least = [*space.at_least(active, most), space.false]
        exactly = [at_least[k] - at_least[k + 1] for k in range(most + 1)]
        alone, with_one_more = (space.any(e for k, e in enumerate(exactly) if allows(counts, k + x, 0)) for x in (0, 1))
        return alone | (open_side & with_one_more) if helped else alone

    @cached_property
    def _everything(self) -> list[Factor]:
        whole = Region(list(range(len(self._network.nodes))), list(range(len(self._network.instances))))
        return self._factors(whole) + [self._context(region) for region in self.regions if region.contextual]

    def _context(self, region: Region) -> Factor:
        """No instance falls back where a second step, on the twin labels, shows that it need not."""
        space, bit, bits, nodes = self._space, self._space.bit, self._layout.instances, self._layout.nodes
        lossy = [bits[i] for i in region.instances if self._network.instances[i].automaton.has_fallback]
        labels = [level for own in lossy for level in (own.moves, own.falls_back)]
        keeps_flow = []
        for position in region.nodes:
            node, (writers, readers) = self._network.nodes[position], self._network.ends[position]
            fires, ports = nodes[position].fires, self._levels(writers + readers)
            labels += [fires, *ports, *nodes[position].data]
            unaided = space.any(
                self._side(writers, rule.writers, node.supplied, False)
                & self._side(readers, rule.readers, node.drained, False)
                for rule in node.rules
            )
            kept = space.all(bit(level).implies(bit(level + 1)) for level in ports) & space.unchanged(
                nodes[position].data
            )
            keeps_flow.append((fires, kept, bit(fires).implies(unaided)))
        to_twins = space.renaming({level: level + 1 for level in labels})
        following = space.cube(level + 1 for instance in region.instances for level in bits[instance].state)
        second = to_twins(join(space, self._factors(region), set(labels)).exists(following))
        better = space.all(
            bit(fires).ite(kept, to_twins(unaided)) for fires, kept, unaided in sorted(keeps_flow, key=lambda k: k[0])
        )
        better &= space.any(bit(own.falls_back) & bit(own.moves + 1) - bit(own.falls_back + 1) for own in lossy)
        dropped = second.and_exists(better, space.cube({level + 1 for level in labels}))
        return Factor(max(self._rank[instance] for instance in region.instances) + 0.5, ~dropped, labels)
