"""Atoms of formulas as moves that have a step exactly where the atom holds, and the stored states where they do.

Machine code tries the inputs of a move, so unlike in the SAT engine no quantifier is eliminated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...lowering.moves import Move, on_stop
from ...lowering.system import TransitionSystem
from ...lowering.terms import FALSE, OF_STEP, Kind, Symbol, Term, symbols
from ...model import expressions
from .native.expansion import Program
from .native.memory import Block
from .search import Search


class ConditionMoves:
    """As in LTL, a condition is read on a state and a step from it, and a deadlock has the silent step `stopped`."""

    def __init__(self, system: TransitionSystem) -> None:
        self._system, self._terms = system, system.terms
        self.is_deadlock = self._terms.not_(self._terms.symbol(Symbol(Kind.ENABLED, expressions.TRUE)))

    def without_a_step(self, condition: Term) -> list[Move]:
        """The state alone meets it, or is a deadlock at which it holds."""
        terms = self._terms
        alone = terms.not_(terms.relaxed(terms.not_(condition), OF_STEP | Kind.STOPPED))
        if alone is condition:
            return on_states(alone)
        return on_states(terms.any([alone, terms.all([self.is_deadlock, on_stop(terms, condition)])]))

    def with_a_step(self, condition: Term) -> list[Move]:
        """The steps that meet it, unless it does not speak of steps at all."""
        return self._steps(condition) if condition.kinds & (OF_STEP | Kind.STOPPED) else []

    def _steps(self, condition: Term) -> list[Move]:
        terms = self._terms
        if (condition := terms.substitution({terms.stopped: FALSE})(condition)) is FALSE:
            return []
        steps = self._system.steps if condition.kinds & OF_STEP else self._system.moves
        guards = (terms.all([step.on_inputs(terms, condition), step.guard]) for step in steps)
        return [replace(step, guard=guard) for step, guard in zip(steps, guards) if guard is not FALSE]

    def program(self, program: Program) -> Program:
        """With the meaning of each `enabled(…)` in its guards."""
        enabled: dict[Term, Sequence[Move]] = {}

        def define(moves: Sequence[Move]) -> None:
            for symbol in symbols([move.guard for move in moves], Kind.ENABLED):
                if symbol not in enabled:
                    define(own := self._steps(self._system.atoms.holds(symbol.value.owner)))
                    enabled[symbol] = own

        define([*program.listed, *program.marking])
        return program._replace(enabled=enabled)


def on_states(condition: Term) -> list[Move]:
    return [] if condition is FALSE else [Move((), condition, {})]


class Scan:
    """Finds the stored states in which one of some moves has a step."""

    def __init__(self, search: Search, moves: Sequence[Move]) -> None:
        self._store, self._marks = search.store, Block(1)
        self._expansion = (
            search.compiled(ConditionMoves(search.system).program(Program(marking=moves))) if moves else None
        )

    def among(self, states: range) -> Iterator[int]:
        if self._expansion:
            self._marks.grow(1 << states.stop.bit_length())
            for run in self._expansion.runs(self._store.states.address, states.start, states.stop, self._marks.address):
                yield from self._marks.marked(run.start, run.stop)
