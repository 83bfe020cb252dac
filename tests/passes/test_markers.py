"""Transitions, instances and `next` as step atoms."""

from random import Random

import pytest

from reoverify import InputError, loads
from reoverify.engines import bdd
from reoverify.engines.protocol import Count
from reoverify.interpreter.graph import explore
from reoverify.interpreter.product_state import ProductState
from reoverify.model.expressions import Expr
from reoverify.model.traces import Trace
from reoverify.passes.markers import Markers
from reoverify.supervision import wall_clock

PARTS = ["LOSSY_SYNC", "LOSSY_SYNC", "FIFO1", "SYNC", "Tap"]
TAP = """MODULE Tap { in: A; out: B; var: bool on;
  -[ A & !on ]-> on := ?;  fallback -[ {A} ]-> ;  on -[ ]-> on := false; }"""


def steps_of(graph):
    return {
        (state, frozenset(step.movers.items()), frozenset(step.data.items()), step.target)
        for state, steps in graph.items()
        for step in steps
    }


@pytest.mark.parametrize("seed", range(12))
def test_a_marked_network_has_the_same_steps_and_tells_the_truth(seed):
    random = Random(seed)
    script = " ".join(
        "new {}({}; {});".format(random.choice(PARTS), "abc"[k], random.choice("bcd"[k:])) for k in range(3)
    )
    network = loads(f"{TAP} CIRCUIT main {{ {script} }}").network
    markers, moving, stored = Markers(network), {}, {}
    for position, instance in enumerate(network.instances):
        moving[position] = markers.takes(position, None)
        markers.takes(position, frozenset([1]))
        for index, (_, type, _) in enumerate(instance.automaton.variables):
            stored[position, index] = markers.after(Expr("at", type, (Expr("var", type, value=index),), position))
    marked, lifted = markers.network(), {}
    for state, steps in explore(marked).steps.items():
        here = ProductState(marked, frozenset(), state)
        lifted[state] = [markers.lifted(Trace(frozenset(), state, (step,)), marked).steps[0] for step in steps]
        for step in steps:
            assert {position for position, atom in moving.items() if here.holds(atom, step)} == set(step.movers)
            for (position, index), value in stored.items():
                expected = Expr("const", value.type, value=step.target[position][index])
                assert here.holds(Expr("eq", args=(value, expected)), step)
    assert steps_of(lifted) == steps_of(explore(network).steps)
    counts = [bdd.start(one, wall_clock).solve(Count(transitions=True))[:3] for one in (network, marked)]
    assert counts[0] == counts[1]


WORKERS = """MODULE Worker { var: int(0,2) n;  this: -[ ]-> ;  that: -[ ]-> ;  work: n < 2 -[ ]-> n := n + 1; }
CIRCUIT Pair { new Worker; named = new Worker; }
CIRCUIT main { for (i in 0..1) { worker[i] = new Worker; } pair = new Pair; }"""


def test_a_trace_names_the_transition_that_the_formula_tells_from_its_twin():
    result = loads(WORKERS).check(ltl="G !worker[1].that")
    assert {"instance": "worker[1]", "transition": "that", "line": 1} in result.run.steps[0]["moves"]


@pytest.mark.parametrize(
    ("formula", "fairness", "holds"),
    [
        ("G (worker[0] | worker[1] | pair)", [], True),
        ("G (worker[0] | worker[1] | pair.named)", [], False),
        ("G F worker[1]", [], False),
        ("G F worker[1]", ["each worker"], True),
        ("F worker[1].n == 2", ["each worker"], False),
        ("F worker[1].n == 2", ["each worker.work"], True),
        ("G (next(worker[0].n + worker[1].n) <= worker[0].n + worker[1].n + 1)", [], False),
        ("G (worker[0].work <-> next(worker[0].n) > worker[0].n)", [], True),
    ],
)
def test_atoms(formula, fairness, holds):
    assert loads(WORKERS).check(ltl=formula, weak_fair=fairness).holds == holds


def test_an_error_is_still_that_of_the_model():
    with pytest.raises(InputError, match="2 would be stored in x") as caught:
        loads("MODULE M { var: int(0,1) x; -[ ]-> x := x + 1; }").check(ltl="G F next(x) == 1")
    assert not any(node.marker for node in caught.value.network.nodes)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"ctl": "AG worker[0].work"}, "speaks of a step"),
        ({"ltl": "G next(pair) "}, "speaks of steps"),
        ({"ltl": "G worker[0].wrok"}, "did you mean 'work'"),
        ({"ltl": "F true", "weak_fair": ["each pair"]}, "is no array"),
        ({"ltl": "F true", "weak_fair": ["worker"]}, "write 'each worker'"),
    ],
)
def test_slips(question, message):
    with pytest.raises(InputError, match=message):
        loads(WORKERS).check(**question)
