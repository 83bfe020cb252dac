"""Partitions of an overlay's states. One is a relation that gives each state, in each product, its block's name."""

from collections.abc import Iterable
from functools import cache

from oxidd.bcdd import BCDDFunction

from ..errors import LimitError
from .diagrams import Bdd, Space
from .overlay import Overlay


class NumberedBlocks:
    """Its work grows with the number of blocks, however irregular they are."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay, self._space = overlay, overlay.space
        self._number = cache(self._spell)
        self._old = overlay.block_levels[0] - 1

    def whole(self) -> Bdd:
        return self._overlay.states & Bdd(self._number(0, 0))

    def split(self, partition: Bdd, signatures: Bdd) -> Bdd:
        """Only states with equal signatures stay together. Those are the parts of the diagram below the states."""
        space, bottom = self._space, min(self._overlay.label_levels, default=self._old)
        made, count = {space.false.raw: space.false.raw}, 0

        def renumber(node: BCDDFunction) -> BCDDFunction:
            nonlocal count
            if (found := made.get(node)) is None:
                if (level := node.node_level() or 0) < bottom and (children := node.cofactors()):
                    found = space.raw_bit(level).ite(renumber(children[0]), renumber(children[1]))
                else:
                    found, count = self._number(count, 0), count + 1
                    space.tidy()
                made[node] = found
            return found

        # The numbers follow the order of the states, so a partition that does not change keeps them.
        return Bdd(renumber(space.bit(self._old).ite(partition, signatures).raw))

    def _spell(self, number: int, position: int) -> BCDDFunction:
        levels = self._overlay.block_levels
        if position == len(levels):
            if number:
                raise LimitError("expansion", "the states fall into too many classes", None, "hide nodes with --keep")
            return self._space.true.raw
        bit, rest = self._space.raw_bit(levels[position]), self._number(number >> 1, position + 1)
        return bit & rest if number & 1 else bit.imp_strict(rest)


class LedBlocks:
    """Its least member names a block. The work grows with the irregularity of the blocks, however many they are."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay, self._following = overlay, [level + 1 for level in overlay.state_levels]
        self._as_name = overlay.space.renaming(dict(zip(self._following, overlay.block_levels)))
        self._pairs: dict[Bdd, Bdd] = {}

    def _named(self, pairs: Bdd) -> Bdd:
        partition = self._as_name(least(self._overlay.space, pairs, self._following))
        self._pairs[partition] = pairs
        return partition

    def whole(self) -> Bdd:
        return self._named(self._overlay.states & self._overlay.bits.to_next(self._overlay.states))

    def split(self, partition: Bdd, signatures: Bdd) -> Bdd:
        overlay, pairs = self._overlay, self._pairs[partition]
        differences = (pairs & signatures) ^ (pairs & overlay.bits.to_next(signatures))
        overlay.space.tidy()
        return self._named(pairs - differences.exists(overlay.labels & overlay.blocks))


def least(space: Space, function: Bdd, levels: Iterable[int]) -> Bdd:
    """For each valuation of the other bits, only the least one of `levels` that the function allows."""
    cube = space.cube(levels := sorted(levels))
    for bit in map(space.bit, levels):
        space.tidy()
        function -= bit & function.and_exists(~bit, cube)
    return function


def grouped(overlay: Overlay, states: Bdd, conflicts: Bdd, covered: Bdd, names: Iterable[int]) -> Bdd:
    """Gives each state the name of a leader, so that no two in one group conflict and no two groups could be united.

    Both relations are to the next state. A state that is `covered` by its leader has no conflict that the leader lacks.
    The fewest groups are a colouring of a graph. This is the greedy one, for many states at a time.
    """
    space, bits, names = overlay.space, overlay.bits, list(names)
    as_name, cube = space.renaming({k + 1: name for k, name in zip(bits.levels, names)}), space.cube(names)
    earlier, covered = space.false, as_name(covered)
    for level in reversed(bits.levels):
        own, other = space.bit(level), space.bit(level + 1)
        earlier = own.iff(other).ite(earlier, own)

    def related(pairs: Bdd, others: Bdd) -> Bdd:
        return pairs.and_exists(bits.to_next(others), bits.following)

    groups = openings = space.false
    while states:
        space.tidy()
        if harmless := openings & covered:
            joining = least(space, harmless, names)
        elif openings:
            offers = least(space, openings, names)
            joining = offers - related(conflicts & earlier, offers)
        else:
            leaders = states - related(earlier - conflicts, states)
            joining = as_name(leaders & space.unchanged(bits.levels))
            openings = states & joining.exists(bits.current)
        groups, states = groups | joining, states - joining.exists(cube)
        openings &= states
        if not harmless:
            openings -= related(conflicts & openings.exists(cube), joining)
    return groups
