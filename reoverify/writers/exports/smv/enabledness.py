"""The states that have a step, as a condition on the state alone. SMV has no quantifier to say that with."""

from collections import Counter
from collections.abc import Iterator

from ....lowering.quantifiers import Elimination, TooManyCases
from ....lowering.system import TransitionSystem
from ....lowering.terms import OF_STEP, Kind, Term, conjuncts, subterms, symbols

_WORK = 1_000_000
_WORK_PER_INSTANCE = 2_000
"""In terms visited, for all conditions of one `Enabledness`."""
_MOST_VALUES = 2_048
_TOO_LARGE = "needs to know which states have a step, and that condition is too large to write"


class Unsayable(Exception):
    """SMV cannot say this. The message says why, after "it"."""


class _OfAllInputs(Elimination):
    """Every symbol of a step is bound. Each case becomes text, and so costs as much as its term is large."""

    def _is_bound(self, term: Term) -> bool:
        return term.op == "symbol"

    def _first_to_split(self, term: Term) -> Term:
        """As a SAT solver would, it starts with the choice that most conjuncts read."""
        uses = Counter(one for part in conjuncts(term) for one in self._bound_in(part))
        return max(uses, key=lambda one: (one.kinds != Kind.DATUM, uses[one]))

    def _higher_values(self, symbol: Term, term: Term) -> Iterator[int]:
        """A wide datum is no obstacle if one of its first values always does."""
        size = sum(1 + len(one.args) for one in subterms([term], OF_STEP))
        for value in range(symbol.low + 1, symbol.high + 1):
            if value - symbol.low >= _MOST_VALUES:
                raise TooManyCases
            self._spend(size)
            yield value


class Enabledness:
    """Eliminates the inputs of the lowering's moves. The network has no fallback."""

    def __init__(self, system: TransitionSystem) -> None:
        self._system, self._terms = system, system.terms
        work = _WORK + _WORK_PER_INSTANCE * len(system.network.instances)
        self._elimination = _OfAllInputs(system.terms, (), work)

    def of(self, atom: Term) -> Term:
        """Some step satisfies the atom."""
        system, terms = self._system, self._terms
        if atom.op == "or":
            return terms.any(map(self.of, atom.args))
        moves = system.moves if self._asks_one_move(atom) else system.steps
        return terms.any(self._exists(terms.all([move.guard, move.on_inputs(terms, atom)])) for move in moves)

    def _asks_one_move(self, atom: Term) -> bool:
        """It asks that one node fires, perhaps with some datum, and of all others at most that they are silent."""
        asking = [part for part in conjuncts(atom) if not (part.op == "not" and _is_firing(part.args[0]))]
        read = {(one.kinds in (Kind.FIRES, Kind.DATUM), one.value.owner) for one in symbols(asking, OF_STEP)}
        return not read or any(read == {(True, part.value.owner)} for part in asking if _is_firing(part))

    def _exists(self, term: Term) -> Term:
        try:
            return self._elimination.exists(term)
        except TooManyCases:
            raise Unsayable(_TOO_LARGE) from None


def _is_firing(term: Term) -> bool:
    return term.op == "symbol" and term.kinds == Kind.FIRES
