"""Trace equivalence: the subset construction on both sides at once, up to weak bisimilarity."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ..logic.modal import Negation, Possibly, Step
from ..symbolic.diagrams import Bdd
from ..symbolic.overlay import Overlay
from .bisimulation import Refinement
from .distinctions import Difference


class _Trace(NamedTuple):
    before: "_Trace | None"
    label: Bdd


class Languages:
    """`refinement` is finished, and its blocks have equal traces."""

    def __init__(self, refinement: Refinement) -> None:
        self._refinement, self._overlay = refinement, refinement.overlay
        self.differing = self._overlay.space.false
        """The products in which one side has a trace that the other lacks."""
        self.difference: Difference | None = None
        """From a shortest such trace."""
        self._search()

    def _search(self) -> None:
        refinement, overlay, seen = self._refinement, self._overlay, set[tuple[Bdd, Bdd]]()
        pending = deque[tuple[_Trace | None, Bdd]]([(None, overlay.initial)])
        while pending:
            trace, states = pending.popleft()
            states = overlay.silent.closure(states - self.differing, overlay.space.true, forward=True)
            left, right = (refinement.names(refinement.partition, states & own) for own in overlay.owners)
            undecided = (left ^ right).exists(overlay.blocks)
            if not undecided or (key := (left & undecided, right & undecided)) in seen:
                continue
            seen.add(key)
            moves = overlay.moves.post(states & undecided) - overlay.tau
            offers = [moves.and_exists(own, overlay.bits.current) for own in overlay.owners]
            self._record(trace, offers[0] ^ offers[1], offers[0])
            pending.extend((_Trace(trace, label), after) for label, after in self._outcomes(moves - self.differing))

    def _record(self, trace: _Trace | None, one_sided: Bdd, left: Bdd) -> None:
        overlay = self._overlay
        if one_sided and not self.difference:
            product = overlay.one(one_sided, overlay.features.values())
            label = overlay.one(one_sided & product, overlay.label_levels)
            wait = [Step(overlay.tau, "*")] if overlay.silent.pairs else []
            backwards = [Step(label), *wait]
            while trace:
                backwards += [Step(trace.label), *wait]
                trace = trace.before
            claim, side = Possibly(tuple(reversed(backwards))), int(not left & label & product)
            # Of several initial states, only some may have the trace.
            once = _is_single(overlay, overlay.initial & overlay.owners[side])
            self.difference = (
                Difference(product, claim, side) if once else Difference(product, Negation(claim), 1 - side)
            )
        self.differing |= one_sided.exists(overlay.labels)

    def _outcomes(self, moves: Bdd) -> Iterator[tuple[Bdd, Bdd]]:
        """Each set of states that a label leads to, with one such label."""
        overlay = self._overlay
        while moves:
            overlay.space.tidy()
            label = overlay.one(moves, overlay.label_levels)
            yield label, (after := moves.and_exists(label, overlay.labels))
            moves &= (moves ^ after).exists(overlay.bits.current & overlay.all_features)


def is_deterministic(overlay: Overlay) -> bool:
    """Then traces tell as much as bisimilarity does."""
    starts_once = all(_is_single(overlay, overlay.initial & own) for own in overlay.owners)
    return starts_once and not overlay.silent.pairs and _is_single(overlay, overlay.steps, following=True)


def _is_single(overlay: Overlay, function: Bdd, following: bool = False) -> bool:
    """Whether all of its other bits together decide the state, or the `following` one."""
    cube = overlay.bits.following if following else overlay.bits.current
    bits = (overlay.space.bit(level + following) for level in overlay.state_levels)
    return not any(function.and_exists(bit, cube) & function.and_exists(~bit, cube) for bit in bits)
