"""Terms of the lowering as diagrams: their values on all valuations at once."""

from collections.abc import Callable, Sequence
from typing import assert_never

from ....lowering import rules
from ....lowering.builder import Terms
from ....lowering.expressions import Scope
from ....lowering.terms import Kind, Symbol, Term
from ....lowering.vocabulary import Vocabulary
from ....model.expressions import Expr
from ....model.network import Counts, Network
from .diagrams import Bdd, Manager, balanced
from .words import Arithmetic, Word

_SMALL_COUNT = 8


class Compiler:
    """`symbol` gives the bits of a symbol, or its one bit."""

    def __init__(self, manager: Manager, symbol: Callable[[Term], Word | Bdd]) -> None:
        self._manager, self._symbol, self.math = manager, symbol, Arithmetic(manager)
        self._known: dict[Term, Word | Bdd] = {}

    def truth(self, term: Term) -> Bdd:
        if (found := self._known.get(term)) is None:
            found = self._known[term] = self._compiled(term)
        return found if isinstance(found, Bdd) else found[0]

    def word(self, term: Term) -> Word:
        if (found := self._known.get(term)) is None:
            found = self._known[term] = self._compiled(term)
        return self.math.flag(found) if isinstance(found, Bdd) else found

    def _compiled(self, term: Term) -> Word | Bdd:
        manager, math, args, truth, word = self._manager, self.math, term.args, self.truth, self.word
        match term.op:
            case "const":
                return math.constant(term.value)
            case "symbol":
                return self._symbol(term)
            case "not":
                return ~truth(args[0])
            case "and":
                return manager.all([truth(one) for one in args])
            case "or":
                return manager.any([truth(one) for one in args])
            case "at_least":
                return manager.at_least([truth(one) for one in args], term.value)[-1]
            case "ite" if term.is_boolean:
                return truth(args[0]).ite(truth(args[1]), truth(args[2]))
            case "ite":
                return math.choose(truth(args[0]), word(args[1]), word(args[2]))
            case "select":
                index, found = word(args[0]), word(args[-1])
                for position in range(max(args[0].low, 0), min(args[0].high + 1, len(args) - 2)):
                    found = math.choose(math.equal(index, math.constant(position)), word(args[1 + position]), found)
                return found
            case "eq":
                return math.equal(word(args[0]), word(args[1]))
            case "lt" if _is_small_count(*args):
                return ~manager.at_least([truth(one) for one in args[0].args], args[1].value)[-1]
            case "lt" if _is_small_count(*reversed(args)):
                return manager.at_least([truth(one) for one in args[1].args], args[0].value + 1)[-1]
            case "lt":
                return math.less(word(args[0]), word(args[1]))
            case "add":
                return balanced(math.add, [word(one) for one in args])
            case "neg":
                return math.negate(word(args[0]))
            case "mul":
                return math.multiply(word(args[0]), word(args[1]))
            case "div" | "mod":
                return math.divide(word(args[0]), word(args[1]))[term.op == "mod"]
        assert_never(term.op)


def _is_small_count(total: Term, bound: Term) -> bool:
    """Counting up to a small bound is linear in the summands, where the bits of their sum are quadratic."""
    is_small = bound.op == "const" and 0 <= bound.value <= _SMALL_COUNT
    return is_small and total.op == "add" and all(one.is_boolean for one in total.args)


def numbering(manager: Manager, members: Sequence[Bdd], counts: Counts) -> Bdd:
    """The number of `members` that hold is one of `counts`."""
    terms = Terms()
    flags = [terms.symbol(Symbol(Kind.MOVES, position)) for position in range(len(members))]
    return Compiler(manager, lambda flag: members[flag.value.owner]).truth(rules.numbering(terms, flags, counts))


def conditions(manager: Manager, flag: Callable[[Symbol], Bdd]) -> Callable[[Expr], Bdd]:
    """Compiles expressions whose only leaves are features, or nodes that fire; `flag` gives those."""
    scope, compiler = Scope(Vocabulary(Network("", (), (), {}))), Compiler(manager, lambda term: flag(term.value))
    return lambda expr: compiler.truth(scope.holds(expr))
