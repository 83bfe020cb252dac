"""Decides whether one machine reaches a target, by methods that take turns. Each keeps its work for the next target."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import count
from typing import Any

from ...lowering.terms import FALSE, Kind, Term, subterms
from ...supervision import checkpoint
from ..protocol import Unknown
from ..turns import RoundRobin, Strategy, Timer
from .bits.ic3 import Ic3
from .bits.unrolling import BitUnrolling
from .candidates import candidates
from .induction import certify, induction
from .machine import Beyond, Machine, Outcome, Proof, Run, Work, finish
from .unrolling import Unrolling

_FIRST_ROUND_SECONDS = 0.02
_Z3_START_SECONDS = 0.25
# Shares of the time, where IC3 has 1.
_SHARE_OF_SCOUTING = 0.25
_SHARE_ON_CONCURRENT_STEPS = 8
_SHARE_OF_ARITHMETIC = 6
_SHARE_OF_NEEDLESS_ARITHMETIC = 0.1
_RUNS_KEPT = 32
_WIDE = 64
"""With more values than this in a cell or a datum, arithmetic comes before bits."""

_Method = Work[Outcome]
Hints = Callable[[], Iterable[Term]]
"""Gives terms that may be invariants."""


class Prover:
    """A machine of `concurrent` steps suits the bounded search, and one of single moves suits IC3."""

    def __init__(self, machine: Machine, timer: Timer, concurrent: bool = False) -> None:
        self.machine, self._timer, self._concurrent = machine, timer, concurrent
        self._clear: dict[Term, int] = {}
        """For each target, the least depth at which it may yet be met."""
        self._unreachable: set[Term] = set()
        self._runs = deque[Run](maxlen=_RUNS_KEPT)
        self._invariants: list[Term] = []
        """What earlier proofs showed, to try again in later ones."""

    @cached_property
    def _ic3(self) -> Ic3:
        return Ic3(self.machine)

    @cached_property
    def _bits(self) -> BitUnrolling:
        return BitUnrolling(self.machine, anchored=True)

    @cached_property
    def _integers(self) -> Unrolling[Any]:
        return _on_integers(self.machine, anchored=True)

    @cached_property
    def _is_wide(self) -> bool:
        data = [one for move in self.machine.moves for one, _ in move.inputs if one.kinds != Kind.COMMAND]
        return any(symbol.high - symbol.low >= _WIDE for symbol in (*self.machine.cells, *data))

    def reach(self, target: Term, hints: Hints = tuple, scout: "Prover | None" = None) -> Run | None:
        """Some run, or None after a certified proof. A `scout` gets to the same states in fewer steps."""
        terms = self.machine.terms
        parts = [part for part in (target.args if target.op == "or" else [target]) if part not in self._unreachable]
        if terms.any(parts) is FALSE:
            return None
        if run := next(filter(None, (one.up_to(target) for one in reversed(self._runs))), None):
            return run
        methods = self._pdr(target, None), (scout or self)._bounded(target, None), self._induction(target, hints)
        found = self._take_turns(target, _SHARE_OF_SCOUTING, *methods)
        if isinstance(found, Proof):
            self._certify(found, target)
            self._unreachable.update(parts)
            self._invariants += [terms.not_(part) for part in parts if not self.machine.inputs_of(part)]
            self._invariants += found.facts if found.on_integers else ()
        elif isinstance(found, Run):
            self._runs.append(found)
        return found if isinstance(found, Run) else None

    def nearest(self, target: Term, within: int) -> Run | None:
        """A shortest run, if there is one of so many steps or fewer."""
        if target is FALSE or self._clear.get(target, 0) > within:
            return None
        on_integers = self._deepening(target, within, lambda: self._integers)
        share = _SHARE_ON_CONCURRENT_STEPS if self._concurrent else 1
        found = self._take_turns(target, share, self._pdr(target, within), self._bounded(target, within), on_integers)
        return found if isinstance(found, Run) else None

    def _take_turns(self, target: Term, share: float, pdr: _Method, bounded: _Method, arithmetic: _Method) -> Outcome:
        """`share` is that of the bounded search."""
        timer = self._timer

        def strategy(share: float, work: _Method, start_up: float = 0) -> Strategy[Outcome]:
            def turn() -> Outcome | None:
                timer.poll(start_up)
                try:
                    return finish(work, timer.poll)
                except Unknown:
                    return None

            return Strategy(share, turn)

        strategies = [strategy(1, pdr), strategy(share, bounded)]
        if self._is_wide or _has_sums(target):
            strategies.insert(0, strategy(_SHARE_OF_ARITHMETIC, arithmetic))
        else:
            strategies.append(strategy(_SHARE_OF_NEEDLESS_ARITHMETIC, arithmetic, _Z3_START_SECONDS))
        return RoundRobin(timer, strategies, _FIRST_ROUND_SECONDS).finish()

    def _cleared(self, target: Term, within: int | None, depth: int) -> bool:
        """Notes that no run of up to `depth` steps meets the target, and says whether that is far enough."""
        if depth >= self._clear.get(target, 0):
            self._clear[target] = depth + 1
            checkpoint(f"no violation within {depth} step{'s' * (depth != 1)}")
        return within is not None and self._clear[target] > within

    def _pdr(self, target: Term, within: int | None) -> _Method:
        cleared = partial(self._cleared, target, within)
        return (yield from self._ic3.search(target, cleared, shortest=within is not None))

    def _bounded(self, target: Term, within: int | None) -> _Method:
        return self._deepening(target, within, lambda: self._bits)

    def _deepening(self, target: Term, within: int | None, path: Callable[[], Unrolling[Any]]) -> _Method:
        for depth in count():
            if run := (yield from self._at_depth(target, path(), depth)):
                return run
            if self._cleared(target, within, depth):
                break
        return Beyond()

    def _at_depth(self, target: Term, path: Unrolling[Any], depth: int) -> Work[Run | None]:
        """For when all smaller depths are clear."""
        yield
        path.steps(depth)
        if depth >= self._clear.get(target, 0) and (run := (yield from path.reaches(target, depth))):
            return run
        self._cleared(target, None, depth)
        return None

    def _induction(self, target: Term, hints: Hints) -> _Method:
        base, free = self._integers, _on_integers(self.machine, anchored=False)
        guesses = [*self._invariants, *hints(), *candidates(self.machine, target)]
        return (yield from induction(base, free, target, guesses, partial(self._at_depth, target, base)))

    def _certify(self, proof: Proof, target: Term) -> None:
        """A proof on bits is checked in binary, which is not how it was found."""
        checkpoint("checking the proof")
        finish(certify(proof, target, _on_integers if proof.on_integers else partial(BitUnrolling, few=0)))


def _has_sums(target: Term) -> bool:
    """Of several numbers: clauses can say little about those."""
    sums = (term.args for term in subterms([target]) if term.op == "add")
    return any(sum(part.high - part.low > 1 for part in parts) > 2 for parts in sums)


def _on_integers(machine: Machine, anchored: bool) -> Unrolling[Any]:
    from .integers import IntegerUnrolling

    return IntegerUnrolling(machine, anchored)
