"""A model modulo bisimilarity: its size, and on request the model itself."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

from .. import limits
from ..errors import LimitError
from ..model.expressions import Expr
from ..model.traces import Label
from ..supervision import checkpoint
from ..symbolic.diagrams import Bdd
from ..symbolic.overlay import Order, Side
from ..symbolic.partitions import grouped, least
from ..symbolic.relations import Relation
from .bisimulation import refined
from .checker import Checker
from .drawn import edge_guard
from .enumeration import values_at

_ADVICE = "hide nodes with --keep, use --equivalence branching, or choose smaller parameters or data"


class Move(NamedTuple):
    source: int
    label: Label
    target: int
    feature: Expr | None


class Listing(NamedTuple):
    """States are numbered breadth first, so the initial ones come first."""

    states: int
    initial: int
    moves: list[Move]


class _Classes(NamedTuple):
    names: Bdd
    """Relates each state to the name of its class, in all products alike."""
    levels: Sequence[int]
    leaders: Bdd
    """One state of each class."""
    moves: Bdd
    """For each leader, the labels and target names of its class, with the products that have them."""
    products: Bdd
    """For each leader, the products that reach its class."""


class Quotient:
    def __init__(self, checker: Checker, equivalence: str) -> None:
        self._checker = checker
        self._refinement = refined([Side(checker.system, checker.reachable, checker.family)], equivalence)
        self._overlay = overlay = self._refinement.overlay
        self._features = overlay.all_features
        self._classes = classes = self._blocks() if checker.products().count == 1 else self._coherent()
        self.states = overlay.space.count(classes.leaders, len(overlay.state_levels))
        self._levels = [*overlay.state_levels, *overlay.label_levels, *classes.levels]
        self.transitions = overlay.space.count(classes.moves.exists(self._features), len(self._levels))

    def _blocks(self) -> _Classes:
        refinement, overlay = self._refinement, self._overlay
        leaders = least(overlay.space, refinement.partition, overlay.state_levels).exists(overlay.blocks)
        moves = leaders & refinement.signatures(refinement.partition)
        names = refinement.partition.exists(self._features)
        return _Classes(names, overlay.block_levels, leaders.exists(self._features), moves, leaders)

    def _coherent(self) -> _Classes:
        """Two states may share a class if they are bisimilar in each product that reaches both."""
        checkpoint("merging states")
        refinement, overlay, space = self._refinement, self._overlay, self._overlay.space
        levels = space.extend(len(overlay.state_levels)) if overlay.order is Order.NUMBERED else overlay.block_levels
        pairs = overlay.states & overlay.bits.to_next(overlay.states)
        conflicts = pairs.and_exists(~refinement.together(refinement.partition, pairs), self._features)
        states, covered = overlay.states.exists(self._features), ~overlay.states.and_exists(~pairs, self._features)
        names = grouped(overlay, states, conflicts, covered, levels)
        as_next = space.renaming({name: level + 1 for name, level in zip(levels, overlay.state_levels)})
        gather = Relation(as_next(names), overlay.bits).post
        return _Classes(names, levels, gather(states), gather(self._moves_to(names)), gather(overlay.states))

    def _moves_to(self, names: Bdd) -> Bdd:
        refinement, overlay = self._refinement, self._overlay
        if refinement.equivalence != "divergence":
            return overlay.moves.pre(names) if refinement.equivalence == "strong" else refinement.leaving(names)
        # Inert steps between classes could close a cycle that the model lacks, so they are skipped.
        inert = refinement.inert(refinement.partition)
        leaving = Relation(overlay.steps - (overlay.tau & inert.pairs), overlay.bits).pre(names)
        loops = overlay.tau & names & inert.endless(overlay.states)
        return inert.closure(leaving, overlay.space.true, forward=False) | loops

    @cached_property
    def listing(self) -> Listing:
        if max(self.states, self.transitions) > limits.EXPANSION:
            message = f"the reduced model has more than {limits.EXPANSION:,} transitions, too many to write"
            raise LimitError("listing", message, None, _ADVICE)
        checkpoint("listing transitions")
        overlay, space, classes = self._overlay, self._overlay.space, self._classes
        named = space.members(classes.leaders & classes.names, [*overlay.state_levels, *classes.levels])
        name_of = {values_at(bits, overlay.state_levels): values_at(bits, classes.levels) for bits in named}
        leaving: dict[tuple[bool, ...], list[tuple[Label, tuple[bool, ...], Expr | None]]] = {}
        label, guard = cache(self._label), cache(self._guard)
        for bits in space.members(classes.moves.exists(self._features), self._levels):
            checkpoint()
            source = {level: bits[level] for level in overlay.state_levels}
            having = overlay.features and guard(space.given(classes.moves, bits), space.given(classes.products, source))
            move = label(values_at(bits, overlay.label_levels)), values_at(bits, classes.levels), having or None
            leaving.setdefault(name_of[values_at(bits, overlay.state_levels)], []).append(move)
        first = classes.names.and_exists(overlay.initial, overlay.bits.current & self._features)
        order = [values_at(bits, classes.levels) for bits in space.members(first, classes.levels)]
        numbers, initial, moves = {name: number for number, name in enumerate(order)}, len(order), []
        for number, name in enumerate(order):
            for flow, target, feature in leaving.get(name, ()):
                if target not in numbers:
                    numbers[target] = len(order)
                    order.append(target)
                moves.append(Move(number, flow, numbers[target], feature))
        return Listing(len(order), initial, moves)

    def _label(self, bits: tuple[bool, ...]) -> Label:
        overlay = self._overlay
        return tuple(overlay.data_of(overlay.space.point(dict(zip(overlay.label_levels, bits))), 0).items())

    def _guard(self, having: Bdd, reaching: Bdd) -> Expr | None:
        return edge_guard(self._checker, *(self._overlay.exported(one, 0) for one in (having, reaching)))
