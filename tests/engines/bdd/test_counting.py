"""Sums of conditions against a bound, as diagrams, against the binomial coefficients."""

import operator
from math import comb

import pytest

import reoverify

RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@pytest.mark.parametrize("sign", RELATIONS)
def test_a_bound_on_a_count_allows_the_right_number_of_states(sign):
    for bound in (1, 2, 8, 9):
        total = " + ".join(f"(on[{k}] ? 1 : 0)" for k in range(11))
        text = f"MODULE M {{ var: bool[11] on := ?; !({total} {sign} {bound}) -[ ]-> ; }}"
        stuck = sum(comb(11, count) for count in range(12) if RELATIONS[sign](count, bound))
        assert reoverify.loads(text).info(engine="bdd").deadlocks == stuck


def test_an_alternative_group_has_a_product_for_each_member():
    members = "".join(f"\t\t\tf{k}\n" for k in range(2000))
    assert reoverify.loads(f"features\n\troot\n\t\talternative\n{members}", "uvl").products().count == 2000
