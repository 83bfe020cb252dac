"""Partitions of an overlay's states. One is a relation between each state and the names of its block.

Within a product, two states have the same names or none in common.
"""

from functools import cache

from oxidd.bcdd import BCDDFunction

from ..errors import LimitError
from .diagrams import Bdd
from .overlay import Overlay


class NumberedBlocks:
    """Its work grows with the number of blocks, however irregular they are."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay, self._space = overlay, overlay.space
        self._number = cache(self._spell)
        self._old = overlay.block_levels[0] - 1

    def whole(self) -> Bdd:
        return self._overlay.states & Bdd(self._number(0, 0))

    def together(self, partition: Bdd, pairs: Bdd) -> Bdd:
        """Those pairs of a state and a next state that lie in one block."""
        return (pairs & partition).and_exists(self._overlay.bits.to_next(partition), self._overlay.blocks)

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

    def one_name(self, partition: Bdd, representatives: Bdd) -> Bdd:
        """The same partition, with one name for each block."""
        return partition


class PairedBlocks:
    """Each member names its block. Its work grows with the irregularity of the blocks, however many they are."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay, renaming, levels = overlay, overlay.space.renaming, overlay.state_levels
        self._as_name = renaming({level: level + 2 for level in levels})
        self._name_to_next = renaming({level + 2: level + 1 for level in levels})
        self._next_to_name = renaming({level + 1: level + 2 for level in levels})

    def whole(self) -> Bdd:
        return self._overlay.states & self._as_name(self._overlay.states)

    def together(self, partition: Bdd, pairs: Bdd) -> Bdd:
        return pairs & self._name_to_next(partition)

    def split(self, partition: Bdd, signatures: Bdd) -> Bdd:
        overlay, pairs = self._overlay, self._name_to_next(partition)
        differences = (pairs & signatures) ^ (pairs & overlay.bits.to_next(signatures))
        overlay.space.tidy()
        return self._next_to_name(pairs - differences.exists(overlay.labels & overlay.blocks))

    def one_name(self, partition: Bdd, representatives: Bdd) -> Bdd:
        return partition & self._as_name(representatives)


def representatives(overlay: Overlay, partition: Bdd) -> Bdd:
    """The least state of each block."""
    for bit in map(overlay.space.bit, overlay.state_levels):
        overlay.space.tidy()
        partition -= bit & partition.and_exists(~bit, overlay.bits.current)
    return partition.exists(overlay.blocks)
