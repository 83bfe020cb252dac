"""Synchronous regions: the parts of a network that can take a step on their own."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from ..model.expressions import mentioned
from ..model.network import Network
from ..model.union_find import UnionFind
from .modes import Modes


class Region(NamedTuple):
    nodes: list[int]
    """The nodes that may fire; the instances' other ports are silent."""
    instances: list[int]
    contextual: bool = False
    """It holds a `fallback`, so its steps cannot be taken apart."""


def whole_network(network: Network) -> Region:
    """All regions as one, whose steps are the concurrent steps."""
    return Region(list(range(len(network.nodes))), list(range(len(network.instances))))


def find_regions(network: Network, all_modes: Sequence[Modes]) -> list[Region]:
    """Cuts only between ports that no transition fires together."""
    parts, internal = UnionFind[int](), len(network.nodes)
    # An instance's steps without flow count as a node of its own, numbered after the real ones.
    slots: list[list[int]] = []
    for position, (instance, own_modes) in enumerate(zip(network.instances, all_modes)):
        modes, nodes = own_modes.all, instance.nodes
        for mode in [range(len(nodes))] if modes is None else modes:
            if len(mode) > 1:
                parts.unite([nodes[port] for port in mode])
        slots.append([*nodes, internal + position] if modes is None or () in modes else list(nodes))
    lossy = [position for position, instance in enumerate(network.instances) if instance.automaton.has_fallback]
    if lossy:
        # Whether a fallback is allowed depends on what its neighbours do meanwhile, anywhere on their ports.
        roots = {parts.root(slot) for position in lossy for slot in slots[position]}
        for own in [own for own in slots if network.exclusions or not roots.isdisjoint(map(parts.root, own))]:
            parts.unite(own)
        for group in network.exclusions:
            parts.unite(slot for members in group for position in members for slot in slots[position])
    # A move that watches a topology goes before its switch. Switches that watch each other have no such order.
    for pair in _on_cycles(_watched(network, slots, parts)):
        parts.unite(pair)
    contextual = {parts.root(slot) for position in lossy for slot in slots[position]}
    regions: dict[int, tuple[dict[int, None], dict[int, None]]] = {}
    for position, own in enumerate(slots):
        for slot in own:
            nodes_found, members = regions.setdefault(parts.root(slot), ({}, {}))
            members[position] = None
            if slot < internal:
                nodes_found[slot] = None
    return [Region(list(nodes), list(members), root in contextual) for root, (nodes, members) in regions.items()]


def _watched(network: Network, slots: Sequence[list[int]], parts: UnionFind[int]) -> dict[int, set[int]]:
    """By the roots of regions: those that can change which of its ports are attached."""
    conditions = [(own, instance.presence) for own, instance in zip(slots, network.instances)]
    conditions += (([k], side) for k, node in enumerate(network.nodes) for side in (node.supplied, node.drained))
    found: dict[int, set[int]] = {}
    for own, condition in conditions:
        for owner in mentioned(condition, "at") if condition.op != "const" else ():
            for slot in own:
                found.setdefault(parts.root(slot), set()).update(map(parts.root, slots[owner]))
    return found


def _on_cycles(edges: Mapping[int, Set[int]]) -> Iterator[tuple[int, int]]:
    """The edges that lie on a cycle."""
    for start in edges.keys() & set[int]().union(*edges.values()):
        seen = set(reached := [start])
        for vertex in reached:
            reached += (fresh := edges.get(vertex, set()) - seen)
            seen |= fresh
        yield from ((vertex, start) for vertex in reached if start in edges.get(vertex, ()))
