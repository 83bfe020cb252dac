"""Computes with a whole column of values at once: one for each state, or for each step."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, assert_never

import numpy as np
from numpy.typing import NDArray

from ....lowering.terms import Term, subterms
from ....supervision import checkpoint
from .arrays import Numbers

Column = NDArray[Any]


def evaluate(term: Term, leaf: Callable[[Term], Column]) -> Column:
    """`leaf` gives the column of a symbol. A column of one value stands for a constant, in the result too."""
    uses, shared = Counter(argument for part in subterms([term]) for argument in part.args), dict[Term, Column]()

    def value(part: Term) -> Column:
        if (found := shared.get(part)) is None:
            checkpoint()
            found = np.asarray(leaf(part) if part.op == "symbol" else _computed(part, value))
            found = found.astype(bool if part.is_boolean else number_type(part), copy=False)
        # A column is kept only until its last use.
        uses[part] -= 1
        if uses[part] > 0:
            shared[part] = found
        else:
            shared.pop(part, None)
        return found

    return value(term)


def number_type(*terms: Term) -> np.dtype[Any]:
    """The narrowest that holds them all. Past 64 bits that is Python's own integers."""
    return np.min_scalar_type(-1 - max(max(abs(term.low), abs(term.high)) for term in terms))


def _computed(term: Term, value: Callable[[Term], Column]) -> Any:
    args = term.args
    numbers = (value(one).astype(number_type(term, *args), copy=False) for one in args)
    match term.op:
        case "const" | "symbol":
            return np.array([term.low], number_type(term))
        case "not":
            return ~value(args[0])
        case "and":
            return reduce(np.logical_and, map(value, args))
        case "or":
            return reduce(np.logical_or, map(value, args))
        case "at_least":
            return sum((value(one) for one in args), np.zeros(1, np.int32)) >= term.value
        case "ite":
            return np.where(*numbers)
        case "select":
            index, found = value(args[0]), value(args[-1]).astype(number_type(*args), copy=False)
            for position, option in enumerate(args[1:-1]):
                found = np.where(index == position, value(option), found)
            return found
        case "eq":
            return np.equal(*numbers)
        case "lt":
            return np.less(*numbers)
        case "add":
            return reduce(np.add, numbers)
        case "neg":
            return -next(numbers)
        case "mul":
            return reduce(np.multiply, numbers)
        case "div":
            return np.floor_divide(*numbers)
        case "mod":
            return np.remainder(*numbers)
    assert_never(term.op)


def classes(columns: Iterable[Column], rows: int) -> tuple[Numbers, Numbers]:
    """Numbers the rows from 0, alike where all the columns agree. Gives those numbers, and a row of each class."""
    codes, count = np.zeros(rows, np.int64), 1
    for column in columns:
        checkpoint()
        values, ranks = ((0, 1), column) if column.dtype == bool else np.unique(column, return_inverse=True)
        codes, count = codes * len(values) + ranks, count * len(values)
        if count > rows:
            used, codes = np.unique(codes, return_inverse=True)
            count = len(used)
    member = np.full(count, -1)
    member[codes] = np.arange(rows)
    return (np.cumsum(member >= 0) - 1)[codes], member[member >= 0]


def ranges(starts: Numbers, lengths: Numbers) -> Numbers:
    """The numbers of all these ranges, one range after the other."""
    ends = np.cumsum(lengths)
    found: Numbers = np.repeat(starts - ends + lengths, lengths)
    return found + np.arange(len(found))
