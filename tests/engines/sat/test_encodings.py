"""Circuits, z3's formulas and eliminated quantifiers, against the evaluator of terms."""

from functools import partial
from random import Random

import pytest

from machines import random_condition, random_number, valuations
from reoverify.engines.sat.bits.unrolling import BitUnrolling
from reoverify.engines.sat.integers import IntegerUnrolling
from reoverify.engines.sat.machine import Machine, finish
from reoverify.lowering.builder import Terms
from reoverify.lowering.moves import Move
from reoverify.lowering.quantifiers import Elimination, TooManyCases
from reoverify.lowering.terms import TRUE, Kind, Symbol, evaluator, symbols

BOUNDS = [(0, 1), (2, 3), (-2, 2), (0, 9), (-20, 11), (5, 40), (0, 2**32 - 1), (-(2**40), 2**33)]
UNROLLINGS = {"cases": BitUnrolling, "binary": partial(BitUnrolling, few=0), "integers": IntegerUnrolling}


@pytest.mark.parametrize("kind", UNROLLINGS)
def test_a_term_has_its_value_and_no_other(kind):
    for seed in range(60):
        random, terms = Random(seed), Terms()
        bounds = random.sample(BOUNDS if seed % 6 == 0 else BOUNDS[:6], 3)
        cells = [terms.symbol(Symbol(Kind.STATE, 0, k), *own) for k, own in enumerate(bounds)]
        path = UNROLLINGS[kind](Machine(terms, cells, Move((), TRUE, {}), []), anchored=False)
        for term in (random_number(random, terms, cells, depth) for depth in (1, 1, 2)):
            point = {cell: random.choice([cell.low, cell.high, random.randint(cell.low, cell.high)]) for cell in cells}
            given = [path.truth(terms.eq(cell, terms.const(value)), 0) for cell, value in point.items()]
            right = terms.eq(term, terms.const(evaluator(point)(term)))
            assert not finish(path.satisfiable([*given, path.truth(terms.not_(right), 0)])), (seed, term, point)
            assert finish(path.satisfiable([*given, path.truth(right, 0)])), (seed, term, point)
            assert {cell: path.value(cell, 0) for cell in cells} == point


def exists(terms, bound, term):
    return Elimination(terms, bound, 1_000_000).exists(term)


def test_eliminated_quantifiers_keep_the_meaning():
    for seed in range(150):
        random, terms = Random(seed), Terms()
        free = terms.symbol(Symbol(Kind.STATE, 0), -3, 6)
        bound = [terms.symbol(Symbol(Kind.OFFER, k), *own) for k, own in enumerate([(0, 1), (-9, 12)])]
        leaves = [free, *bound, terms.add([free, terms.neg(bound[1])])]
        three = terms.const(3)
        leaves += [terms.div(leaves[-1], three), terms.mul(three, bound[1]), terms.neg(terms.div(bound[1], three))]
        term = terms.all(random_condition(random, terms, leaves, depth) for depth in (0, 0, seed % 3))
        some = exists(terms, bound, term)
        assert set(symbols([some])) <= {free}
        for point in valuations([free]):
            expected = any(evaluator(point | one)(term) for one in valuations(bound))
            assert evaluator(point)(some) == expected, seed


def test_a_wide_datum_is_eliminated_only_where_it_is_compared():
    terms = Terms()
    low, high, datum = (terms.symbol(Symbol(kind), 0, 2**32) for kind in (Kind.STATE, Kind.FEATURE, Kind.OFFER))
    between = exists(terms, [datum], terms.all([terms.lt(low, datum), terms.lt(datum, high)]))
    assert [evaluator({low: 10**9, high: 10**9 + gap})(between) for gap in range(4)] == [0, 0, 1, 1]
    with pytest.raises(TooManyCases):
        exists(terms, [datum], terms.eq(terms.mul(datum, datum), low))
