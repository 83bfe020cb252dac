"""The atoms of formulas as terms over a state, and the moves of a system without their rivals."""

from collections.abc import Sequence
from functools import cache, cached_property

from ...logic.refutations import whatever_the_step
from ...lowering.moves import Input, Move, on_stop
from ...lowering.quantifiers import Elimination, TooManyCases
from ...lowering.system import TransitionSystem
from ...lowering.terms import FALSE, OF_STEP, TRUE, Kind, Term, symbols
from ...model.expressions import Expr
from ..protocol import Unknown

_OF_NODES = Kind.FIRES | Kind.DATUM
_MOST_EFFORT = 1_000_000


class ConditionTerms:
    """A `condition` is a term over the cells, the labels of a step, and whether that is the loop of a deadlock."""

    def __init__(self, system: TransitionSystem) -> None:
        self.system, self.terms = system, system.terms
        self._enabled = cache(self._some_step)

    @cached_property
    def moves(self) -> list[Move]:
        return self._unrivalled(self.system.moves)

    @cached_property
    def steps(self) -> list[Move]:
        return self.moves if self.system.steps is self.system.moves else self._unrivalled(self.system.steps)

    @cached_property
    def faults(self) -> list[Move]:
        return self._unrivalled(self.system.faults)

    def _unrivalled(self, moves: Sequence[Move]) -> list[Move]:
        terms, found = self.terms, []
        for move in moves:
            rivals = (self._exists(*rival) for rival in move.rivals)
            found.append(
                Move(move.inputs, terms.all([move.guard, *map(terms.not_, rivals)]), move.updates, move.labels)
            )
        return found

    def _exists(self, inputs: Sequence[Input], term: Term) -> Term:
        try:
            return Elimination(self.terms, [one.symbol for one in inputs], _MOST_EFFORT).exists(term)
        except TooManyCases:
            raise Unknown("the SAT engine cannot list the cases in which a step is possible") from None

    def holds(self, atom: Expr) -> Term:
        return self._without_enabled(self.system.atoms.holds(atom))

    def fault(self, atom: Expr) -> Term:
        return self._without_enabled(self.system.atoms.meaning(atom).fault)

    def _without_enabled(self, term: Term) -> Term:
        asked = {symbol: self._enabled(self.holds(symbol.value.owner)) for symbol in symbols([term], Kind.ENABLED)}
        return self.terms.substitution(asked)(term)

    def _some_step(self, condition: Term) -> Term:
        cases = self.ways(condition)
        return self.terms.any(self._exists(move.inputs, term) for move, term in cases)

    def ways(self, condition: Term) -> list[tuple[Move, Term]]:
        """Moves of which one has a step that meets the condition if any step does; each with the inputs that do."""
        terms, real = self.terms, self._on_real_step(condition)
        if real is FALSE:
            return []
        labels = symbols([real], OF_STEP)
        # Where one node must fire and nothing else is asked of a step, the single move that fires it will do.
        is_local = not labels or (
            all(label.kinds & _OF_NODES and label.value.owner == labels[0].value.owner for label in labels)
            and terms.substitution({terms.fires(labels[0].value.owner): FALSE})(real) is FALSE
        )
        moves = self.moves if is_local else self.steps
        return [(move, terms.all([move.guard, move.on_inputs(terms, real)])) for move in moves]

    def on_move(self, move: Move, condition: Term) -> Term:
        return move.on_inputs(self.terms, self._on_real_step(condition))

    def on_loop(self, condition: Term) -> Term:
        return on_stop(self.terms, condition)

    def _on_real_step(self, condition: Term) -> Term:
        return self.terms.substitution({self.terms.stopped: FALSE})(condition)

    def at_deadlock(self, term: Term) -> Term:
        return FALSE if term is FALSE else self.terms.all([self.terms.not_(self._enabled(TRUE)), term])

    def surely(self, atom: Expr, value: bool = True) -> Term:
        """The states that give an atom this value, whatever the step."""
        return self.holds(whatever_the_step(atom, value))

    def ends(self, condition: Term, surely: Term = FALSE) -> tuple[Term, list[tuple[Move, Term]]]:
        """The states that meet a condition without a further step, and the moves that meet it otherwise."""
        if not condition.kinds & (OF_STEP | Kind.STOPPED):
            return condition, []
        return self.terms.any([surely, self.at_deadlock(self.on_loop(condition))]), self.ways(condition)
