"""An automaton's index of its transitions, against trying them all."""

from itertools import product

import pytest

import reoverify
from reoverify.interpreter.product_state import ProductState
from reoverify.model.evaluation import Fault, evaluate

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


def test_a_state_of_a_graph_has_only_its_own_edges_as_candidates():
    edges = "".join(f'({k % 50}, "a", {k * 7 % 50})\n({k % 50}, "b", {(k + 1) % 50})\n' for k in range(50))
    automaton = reoverify.loads(f"des (0, 100, 50)\n{edges}", "aut").network.instances[0].automaton
    assert [len(automaton.candidates([state])) for state in automaton.variables[0].type.names] == [2] * 50
