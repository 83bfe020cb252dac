"""Quantifier elimination on terms, for what speaks of all steps from a state: deadlock, `enabled`, the context rule."""

from collections.abc import Iterable, Iterator, Sequence

from ..model.union_find import UnionFind
from ..supervision import checkpoint
from .builder import Terms
from .moves import Input, Move, solved
from .terms import OF_STEP, TRUE, Term, conjuncts, subterms


class TooManyCases(Exception):
    """An `Elimination` has spent its effort."""


class Elimination:
    """Case splits, with independent conjuncts taken apart and equal remainders shared.

    It eliminates the symbols `bound`, which are of a step, earlier ones first. It visits at most `effort` terms in all.
    """

    def __init__(self, terms: Terms, bound: Sequence[Term], effort: int) -> None:
        self._terms, self._rank, self._effort = terms, {symbol: rank for rank, symbol in enumerate(bound)}, effort
        self._known, self._reads = dict[Term, Term](), dict[Term, list[Term]]()

    def exists(self, term: Term) -> Term:
        """That some values of the bound symbols satisfy the term."""
        if (found := self._known.get(term)) is None:
            found = self._known[term] = self._eliminated(term) if self._bound_in(term) else term
        return found

    def _is_bound(self, term: Term) -> bool:
        return term in self._rank

    def _first_to_split(self, term: Term) -> Term:
        return min(self._bound_in(term), key=self._rank.__getitem__)

    def _higher_values(self, symbol: Term, term: Term) -> Iterable[int]:
        """All but its lowest, and paid for."""
        self._spend(symbol.high - symbol.low + 1)
        return range(symbol.low + 1, symbol.high + 1)

    def _bound_in(self, term: Term) -> list[Term]:
        if term not in self._reads:
            parts = [*subterms([term], OF_STEP)]
            self._spend(len(parts))
            self._reads[term] = [*filter(self._is_bound, parts)]
        return self._reads[term]

    def _spend(self, effort: int) -> None:
        checkpoint()
        self._effort -= effort
        if self._effort < 0:
            raise TooManyCases

    def _eliminated(self, term: Term) -> Term:
        terms, linked, bound = self._terms, UnionFind[Term](), self._bound_in(term)
        if term.op == "or":
            return terms.any(map(self.exists, term.args))
        for part in conjuncts(term):
            linked.unite([part, *self._bound_in(part)])
        if len(groups := linked.groups(conjuncts(term))) > 1:
            return terms.all(self.exists(terms.all(group)) for group in groups)
        if (simpler := solved(terms, Move(tuple(map(Input, bound)), term, {})).guard) is not term:
            return self.exists(simpler)
        symbol = self._first_to_split(term)
        cases = (
            terms.all([terms.within(value, symbol.low, symbol.high), terms.substitution({symbol: value})(term)])
            for value in self._test_points(symbol, term)
        )
        return terms.any(map(self.exists, cases))

    def _test_points(self, symbol: Term, term: Term) -> Iterator[Term]:
        """Values that stand for all. Where it is only compared, those at which a comparison turns (Cooper)."""
        terms, size = self._terms, symbol.high - symbol.low + 1
        # If this one will do in every state, the others are never asked for.
        yield terms.const(symbol.low)
        if size > 2 and (points := _turning_points(terms, symbol, term)) is not None and len(points) < size:
            yield from points
        else:
            yield from map(terms.const, self._higher_values(symbol, term))


def _turning_points(terms: Terms, symbol: Term, term: Term) -> list[Term] | None:
    """The values from which on a comparison may change. None unless the symbol is read only on monotone sides."""
    reading = {symbol}
    for part in subterms([term], OF_STEP):
        if not reading.isdisjoint(part.args):
            reading.add(part)

    def threshold(side: Term, bound: Term) -> Term | None:
        """Whether `side` is at least `bound` is the same for all values below this one, and for all the others."""
        if side is symbol:
            return bound
        inner, *others = sorted(side.args, key=lambda argument: argument not in reading)
        if not reading.isdisjoint(others):
            return None
        if side.op == "add":
            return threshold(inner, terms.add([bound, *map(terms.neg, others)]))
        if side.op == "neg":
            return threshold(inner, terms.add([terms.neg(bound), TRUE]))
        if side.op == "mul" and others[0].low > 0:
            return threshold(inner, terms.neg(terms.div(terms.neg(bound), others[0])))
        if side.op == "div" and inner is side.args[0] and others[0].low > 0:
            return threshold(inner, terms.mul(bound, others[0]))
        return None

    points, seen = dict[Term | None, None](), set(pending := [term])
    for part in pending:
        if part.op in ("not", "and", "or", "at_least", "ite") or (part.op == "select" and part.args[0] not in reading):
            pending += (fresh := [one for one in part.args if one in reading and one not in seen])
            seen.update(fresh)
        elif part.op in ("eq", "lt") and not reading.issuperset(part.args):
            side, other = part.args if part.args[0] in reading else part.args[::-1]
            points.update(dict.fromkeys(threshold(side, bound) for bound in (other, terms.add([other, TRUE]))))
        else:
            return None
    return None if None in points else [*filter(None, points)]
