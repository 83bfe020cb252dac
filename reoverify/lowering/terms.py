"""Terms over bounded whole numbers: the one language that engines compile. Every operator is total, and exact."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from math import prod
from typing import Any, Literal, NamedTuple, assert_never

# fmt: off
Op = Literal[
    "const",     # `value`
    "symbol",    # `value` is a Symbol
    "not", "and", "or",  # on truth values, which are 0 and 1; `and` and `or` take two or more
    "at_least",  # `value` or more of the arguments are true
    "ite",       # args[1] if args[0] else args[2]
    "select",    # args[1 + args[0]]; the last of them if there is no such one
    "eq", "lt",
    "add",       # two or more; a constant comes last
    "neg", "mul",
    "div", "mod",  # they round down; the divisor is never 0, even if its bounds span 0
]
# fmt: on


class Kind(IntEnum):
    """Of a symbol. The values are bits, so that a term can say at once which kinds it reads."""

    STATE = 1
    """Scalar `position` of the variables of instance `owner`."""
    FEATURE = 2
    """The feature named `owner`."""
    NEXT = 4
    """The value that a scalar of the state is free to take."""
    COMMAND = 8
    """Which of its commands instance `owner` takes."""
    MOVES = 16
    FALLS_BACK = 32
    ACTIVE = 64
    """Port `position` of instance `owner` takes part."""
    FIRES = 128
    DATUM = 256
    """Scalar `position` of what flows at node `owner`. It means nothing while the node is silent."""
    OFFER = 512
    """The same scalar, where no sender fixes it."""
    STOPPED = 1024
    """This is the loop that LTL adds to a deadlock."""
    ENABLED = 2048
    """Some step from here satisfies the atom `owner`."""


OF_STATE = Kind.STATE | Kind.FEATURE
OF_STEP = Kind.STOPPED - 1 - OF_STATE
ANY_KIND = -1


class Symbol(NamedTuple):
    kind: Kind
    owner: Any = None
    position: int = 0
    rival: bool = False
    """It belongs to the second step that the context rule asks about."""


class Term:
    """Made by `Terms` alone, so that equal terms are one object. Its value lies in `low..high`."""

    __slots__ = ("args", "high", "kinds", "low", "op", "value")

    def __init__(self, op: Op, args: tuple["Term", ...], value: Any, low: int, high: int, kinds: int = 0) -> None:
        self.op, self.args, self.value, self.low, self.high = op, args, value, low, high
        for argument in args:
            kinds |= argument.kinds
        self.kinds: int = kinds

    @property
    def is_boolean(self) -> bool:
        return self.low >= 0 and self.high <= 1

    def fits(self, other: "Term") -> bool:
        """Whether its bounds lie within the other's."""
        return other.low <= self.low and self.high <= other.high

    def __repr__(self) -> str:
        if self.op == "symbol":
            kind, owner, position, rival = self.value
            prime = "'" if rival else ""
            return f"{kind.name.lower()}{prime}[{owner},{position}]"
        return f"{self.op}({', '.join(map(repr, self.args if self.value is None else (self.value, *self.args)))})"


FALSE, TRUE = Term("const", (), 0, 0, 0), Term("const", (), 1, 1, 1)


def conjuncts(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "and" else () if term is TRUE else (term,)


def subterms(roots: Iterable[Term], kinds: int = ANY_KIND) -> Iterator[Term]:
    """Each term in `roots` that reads a symbol of these kinds, once, and after its arguments."""
    seen, pending = set[Term](), [(root, False) for root in reversed(list(roots))]
    while pending:
        term, visited = pending.pop()
        if visited:
            yield term
        elif term.kinds & kinds and term not in seen:
            seen.add(term)
            pending.append((term, True))
            pending += [(argument, False) for argument in reversed(term.args)]


def symbols(roots: Iterable[Term], kinds: int = ANY_KIND) -> list[Term]:
    return [term for term in subterms(roots, kinds) if term.op == "symbol"]


def evaluator(valuation: Mapping[Term, int]) -> Callable[[Term], int]:
    """Gives the values of terms. A symbol that `valuation` lacks has its lowest value."""
    known = dict(valuation)

    def value(term: Term) -> int:
        if (found := known.get(term)) is None:
            found = known[term] = _computed(term, value) if term.args else term.low
        return found

    return value


def _computed(term: Term, value: Callable[[Term], int]) -> int:
    args: Sequence[Term] = term.args
    match term.op:
        case "const" | "symbol":
            return term.low
        case "not":
            return 1 - value(args[0])
        case "and":
            return int(all(map(value, args)))
        case "or":
            return int(any(map(value, args)))
        case "at_least":
            return int(sum(map(value, args)) >= term.value)
        case "ite":
            return value(args[1] if value(args[0]) else args[2])
        case "select":
            return value(args[1 + index] if 0 <= (index := value(args[0])) < len(args) - 1 else args[-1])
        case "eq":
            return int(value(args[0]) == value(args[1]))
        case "lt":
            return int(value(args[0]) < value(args[1]))
        case "add":
            return sum(map(value, args))
        case "neg":
            return -value(args[0])
        case "mul":
            return prod(map(value, args))
        case "div":
            return value(args[0]) // value(args[1])
        case "mod":
            return value(args[0]) % value(args[1])
    assert_never(term.op)
