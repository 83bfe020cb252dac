"""An automaton's index of its transitions, against trying them all."""

from itertools import product
from random import Random

import pytest

import reoverify
from reoverify.interpreter.product_state import ProductState
from reoverify.model.evaluation import Fault, evaluate
from reoverify.model.graphs.edge_table import StateVariable

GUARDS = [
    "x == 1",
    "x == 2 & on",
    "on & x == 0",
    "!on",
    "true",
    "x == y",
    "2 / y == 1 & x == 2",
    "x == 1 | on",
    "y == 0",
]


def starts(transition, leaves):
    try:
        return evaluate(transition.guard, leaves)
    except Fault:
        return True


@pytest.mark.parametrize("values", list(product(range(3), range(3), (False, True))))
def test_no_transition_that_holds_or_faults_is_left_out(values):
    transitions = "".join(f"{guard} -[ ]-> x := 0;" for guard in GUARDS)
    network = reoverify.loads(f"MODULE M {{ var: int(0,2) x; var: int(0,2) y; var: bool on; {transitions} }}").network
    here = ProductState(network, frozenset(), (values,))
    leaves = here.leaves(0, frozenset(), {})
    assert here.ready(0) == [one for one in network.instances[0].automaton.transitions if starts(one, leaves)]


def test_only_the_transitions_that_ask_for_the_value_are_candidates():
    transitions = "".join(f"t{k}: x == {k % 5} -[ ]-> x := 0;" for k in range(10))
    automaton = reoverify.loads(f"MODULE M {{ var: int(0,4) x; {transitions} }}").network.instances[0].automaton
    assert [one.name for one in automaton.candidates([3])] == ["t3", "t8"]


def test_the_edges_that_leave_a_state_equal_those_of_the_whole_list():
    random = Random(1)
    edges = "".join(f'({random.randrange(9)}, "a({random.randrange(3)})", {random.randrange(12)})\n' for _ in range(40))
    automaton = reoverify.loads(f"des (0, 40, 12)\n{edges}", "aut").network.instances[0].automaton
    for state in automaton.variables[0].type.names:
        found = automaton.candidates([state])
        assert found == [one for one in automaton.transitions if StateVariable.ends(one)[0] == state]
