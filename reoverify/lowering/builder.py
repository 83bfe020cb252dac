"""Makes terms: shared by hash-consing, with their bounds by interval arithmetic, and folded as far as those decide."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, assert_never

from ..model.estimates import Interval, computed, remainders
from .terms import FALSE, TRUE, Op, Symbol, Term


def _bounds(term: Term) -> Interval:
    return Interval(term.low, term.high)


class Terms:
    def __init__(self) -> None:
        self._made: dict[object, Term] = {0: FALSE, 1: TRUE}

    def _term(self, op: Op, args: tuple[Term, ...], low: int, high: int, value: Any = None) -> Term:
        if low == high:
            return self.const(low)
        if (found := self._made.get(key := (op, args, value))) is None:
            found = self._made[key] = Term(op, args, value, low, high)
        return found

    def const(self, value: int) -> Term:
        if (found := self._made.get(value)) is None:
            found = self._made[value] = Term("const", (), value, value, value)
        return found

    def symbol(self, symbol: Symbol, low: int = 0, high: int = 1) -> Term:
        """One with a single value is that constant."""
        if low == high:
            return self.const(low)
        if (found := self._made.get(key := (symbol, low, high, "symbol"))) is None:
            found = self._made[key] = Term("symbol", (), symbol, low, high, symbol.kind)
        return found

    def not_(self, term: Term) -> Term:
        return term.args[0] if term.op == "not" else self._term("not", (term,), 1 - term.high, 1 - term.low)

    def all(self, terms: Iterable[Term]) -> Term:
        return self._connect("and", terms, TRUE, FALSE)

    def any(self, terms: Iterable[Term]) -> Term:
        return self._connect("or", terms, FALSE, TRUE)

    def _connect(self, op: Op, terms: Iterable[Term], neutral: Term, decisive: Term) -> Term:
        kept: dict[Term, None] = {}
        for term in terms:
            if term is decisive:
                return decisive
            if term.op == op:
                kept.update(dict.fromkeys(term.args))
            elif term is not neutral:
                kept[term] = None
        if len(kept) < 2:
            return next(iter(kept), neutral)
        for term in kept:
            if term.op == "not" and term.args[0] in kept:
                return decisive
        return self._term(op, tuple(kept), 0, 1)

    def implies(self, premise: Term, conclusion: Term) -> Term:
        return self.any([self.not_(premise), conclusion])

    def at_least(self, count: int, terms: Iterable[Term]) -> Term:
        terms = list(terms)
        count, kept = count - terms.count(TRUE), tuple(term for term in terms if term.op != "const")
        if not 0 < count <= len(kept):
            return TRUE if count <= 0 else FALSE
        if count in (1, len(kept)):
            return self.any(kept) if count == 1 else self.all(kept)
        return self._term("at_least", kept, 0, 1, count)

    def ite(self, test: Term, then: Term, otherwise: Term) -> Term:
        if test.op == "const" or then is otherwise:
            return then if test is TRUE else otherwise
        if then.is_boolean and otherwise.is_boolean:
            if then.op == "const":
                return self.any([test, otherwise]) if then is TRUE else self.all([self.not_(test), otherwise])
            if otherwise.op == "const":
                return self.implies(test, then) if otherwise is TRUE else self.all([test, then])
        return self._term("ite", (test, then, otherwise), min(then.low, otherwise.low), max(then.high, otherwise.high))

    def select(self, index: Term, options: Sequence[Term]) -> Term:
        possible = [*options[max(index.low, 0) : max(index.high + 1, 0)]]
        possible += options[-1:] if index.low < 0 or index.high >= len(options) else ()
        if len(set(possible)) == 1:
            return possible[0]
        if index.is_boolean:
            return self.ite(index, options[1], options[0])
        low, high = min([one.low for one in possible]), max([one.high for one in possible])
        return self._term("select", (index, *options), low, high)

    def eq(self, left: Term, right: Term) -> Term:
        if left is right or left.high < right.low or right.high < left.low:
            return TRUE if left is right else FALSE
        if left.op == "const":
            left, right = right, left
        if right.op == "const":
            if left.is_boolean:
                return left if right is TRUE else self.not_(left)
            if left.op == "add" and left.args[-1].op == "const":
                return self.eq(self.add(left.args[:-1]), self.const(right.value - left.args[-1].value))
        return self._term("eq", (left, right), 0, 1)

    def lt(self, left: Term, right: Term) -> Term:
        if left is right:
            return FALSE
        return self._term("lt", (left, right), int(left.high < right.low), int(left.low < right.high))

    def within(self, term: Term, low: int, high: int) -> Term:
        if low <= term.low and term.high <= high:
            return TRUE
        return self.all([self.not_(self.lt(term, self.const(low))), self.not_(self.lt(self.const(high), term))])

    def add(self, terms: Iterable[Term]) -> Term:
        kept, offset = list[Term](), 0
        for term in terms:
            for part in term.args if term.op == "add" and term.args[1].op == "const" else (term,):
                if part.op == "const":
                    offset += part.value
                else:
                    kept.append(part)
        kept += [self.const(offset)] if offset or not kept else []
        if len(kept) == 1:
            return kept[0]
        return self._term("add", tuple(kept), sum([one.low for one in kept]), sum([one.high for one in kept]))

    def neg(self, term: Term) -> Term:
        return term.args[0] if term.op == "neg" else self._term("neg", (term,), -term.high, -term.low)

    def mul(self, left: Term, right: Term) -> Term:
        if TRUE in (left, right):
            return right if left is TRUE else left
        return self._term("mul", (left, right), *computed("mul", [_bounds(left), _bounds(right)]))

    def div(self, left: Term, right: Term) -> Term:
        """A divisor of 0 counts as 1, as it does for `mod`; that it is an error is for the caller to say."""
        if (right := self._nonzero(right)) is TRUE:
            return left
        return self._term("div", (left, right), *computed("div", [_bounds(left), _bounds(right)]))

    def mod(self, left: Term, right: Term) -> Term:
        right = self._nonzero(right)
        if left.low >= 0 and left.high < right.low:
            return left
        if left.op == right.op == "const":
            return self.const(left.value % right.value)
        return self._term("mod", (left, right), *remainders(_bounds(right)))

    def _nonzero(self, term: Term) -> Term:
        return self.ite(self.eq(term, FALSE), TRUE, term)

    def relaxed(self, condition: Term, kinds: int) -> Term:
        """A consequence of the condition that reads no symbol of these kinds."""
        return self.consequence(condition, lambda term: not term.kinds & kinds)

    def consequence(self, condition: Term, is_known: Callable[[Term], bool]) -> Term:
        """What the condition demands of its known parts, whatever the others turn out to be."""

        @cache
        def implied(term: Term, holds: bool) -> Term:
            if is_known(term):
                return term if holds else self.not_(term)
            if term.op == "not":
                return implied(term.args[0], not holds)
            if term.op in ("and", "or"):
                return (self.all if (term.op == "and") == holds else self.any)(implied(one, holds) for one in term.args)
            if term.op == "at_least":
                count = term.value if holds else len(term.args) - term.value + 1
                return self.at_least(count, (implied(one, holds) for one in term.args))
            if term.op in ("ite", "select") and is_known(term.args[0]):
                return self._rebuilt(term, (term.args[0], *(implied(one, holds) for one in term.args[1:])))
            return TRUE

        return implied(condition, True)

    def substitution(self, replacements: Mapping[Term, Term], again: bool = False) -> Callable[[Term], Term]:
        """Replaces symbols. With `again` also within the replacements, which then must not form a cycle.

        The result means nothing where a replacement is outside its symbol's bounds, but a truth value stays one.
        """
        kinds, known = 0, dict[Term, Term]()
        for symbol in replacements:
            kinds |= symbol.kinds

        def replaced(term: Term) -> Term:
            if not term.kinds & kinds:
                return term
            if (found := known.get(term)) is None:
                if term.op == "symbol":
                    found = replacements.get(term, term)
                    found = replaced(found) if again and found is not term else found
                else:
                    args = tuple(map(replaced, term.args))
                    found = term if args == term.args else self._rebuilt(term, args)
                if term.is_boolean and not found.is_boolean:
                    found = self.eq(found, TRUE)
                known[term] = found
            return found

        return replaced

    def _rebuilt(self, term: Term, args: tuple[Term, ...]) -> Term:
        match term.op:
            case "const" | "symbol":
                return term
            case "not":
                return self.not_(*args)
            case "and":
                return self.all(args)
            case "or":
                return self.any(args)
            case "at_least":
                return self.at_least(term.value, args)
            case "ite":
                return self.ite(*args)
            case "select":
                return self.select(args[0], args[1:])
            case "eq":
                return self.eq(*args)
            case "lt":
                return self.lt(*args)
            case "add":
                return self.add(args)
            case "neg":
                return self.neg(*args)
            case "mul":
                return self.mul(*args)
            case "div":
                return self.div(*args)
            case "mod":
                return self.mod(*args)
        assert_never(term.op)
