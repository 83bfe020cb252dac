"""Interval arithmetic against every pair of values."""

import operator
from itertools import combinations_with_replacement, product

import pytest

from reoverify.model.estimates import Interval, below, computed

INTERVALS = [Interval(*ends) for ends in combinations_with_replacement(range(-4, 5), 2)]
OPERATORS = {"add": operator.add, "mul": operator.mul, "div": operator.floordiv, "mod": operator.mod}


def pairs(left, right):
    return product(range(left.low, left.high + 1), range(right.low, right.high + 1))


@pytest.mark.parametrize("op", OPERATORS)
def test_the_bounds_hold_every_result_and_are_tight_but_for_remainders(op):
    for left, right in product(INTERVALS, repeat=2):
        if results := [OPERATORS[op](a, b) for a, b in pairs(left, right) if b or op in ("add", "mul")]:
            low, high = computed(op, [left, right])
            assert low <= min(results) and max(results) <= high
            assert op == "mod" or (low, high) == (min(results), max(results))


def test_an_order_is_decided_exactly_when_all_values_agree():
    for left, right, or_equal in product(INTERVALS, INTERVALS, (False, True)):
        truths = {a <= b if or_equal else a < b for a, b in pairs(left, right)}
        assert set(below(left, right, or_equal)) == truths
