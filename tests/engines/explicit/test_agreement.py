"""The compiled search against the interpreter and the diagrams, on seeded random models of every kind."""

from random import Random

import pytest

import naive
import reoverify
from circuits import KINDS, random_circuit, read_rsl
from engine_queries import check_of, engines_for, outcome
from modules import random_module
from random_formulas import STATES, STOPPED, Formulas, is_state_atom
from random_teams import RandomTeam
from reoverify.engines.protocol import Count
from reoverify.engines.queries import ModalProducts, OccurringData
from reoverify.interpreter.graph import explore, products
from reoverify.interpreter.product_state import ProductState, initial_states
from reoverify.interpreter.replay import replay
from vmc_reference import small_model


def among(network, condition):
    state = next(initial_states(network))
    return {product for product in products(network) if ProductState(network, product, state).holds(condition)}


def interpreted_counts(network):
    graphs = [explore(network, product) for product in products(network)]
    return (
        len({state for graph in graphs for state in graph.steps}),
        len({state for graph in graphs for state, steps in graph.steps.items() if not steps}),
        len({edge for graph in graphs for edge in graph.transitions(network)}),
    )


def circuit(kind, seed):
    return read_rsl(random_circuit(seed, **KINDS[kind]), defines={"top": "0"} if kind == "everything" else {})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_circuits(kind, seed):
    network = circuit(kind, seed)
    search, _ = engines_for(network)
    expected = interpreted_counts(network)
    assert search.solve(Count())[:2] == expected[:2]
    assert search.solve(Count(transitions=True))[:3] == expected
    models = {product: naive.Model(network, product) for product in products(network)}
    formulas = Formulas(seed + 100 * len(kind), bool(network.features.names))
    for one, other in [formulas.random.sample(STATES, 2), (formulas.step(), formulas.pick([*STATES, STOPPED]))]:
        formula = "G", ("or", ("not", one), other if seed % 2 else ("not", other))
        verdict = search.solve(check_of(network, f"G(!({one[1]}) | {'' if seed % 2 else '!'}({other[1]}))", "ltl"))
        lengths = {
            product: naive.shortest_violation(model, formula, is_state_atom) for product, model in models.items()
        }
        assert among(network, verdict.failing) == {product for product in lengths if lengths[product] is not None}
        if verdict.evidence:
            replay(network, trace := verdict.evidence.trace)
            assert (len(trace.steps), verdict.sequential) == (lengths[trace.product], False)


@pytest.mark.parametrize("seed", [*range(30), 275, 409])
def test_modules_with_data_and_faults(seed):
    network = read_rsl(random_module(seed))
    search, diagrams = engines_for(network)
    text = Random(seed).choice(["G(x != 1)", "G(v[x] == 0)", "G(A -> #A != x)", "G(1 / (x + 1) == 1 | s.b)", "G !B"])
    for query in (check_of(network, text, "ltl"), Count()):
        assert outcome(network, search, query) == outcome(network, diagrams, query)


@pytest.mark.parametrize("seed", range(6))
def test_teams(seed):
    network = reoverify.loads(str(RandomTeam(seed)), "feta").network
    search, _ = engines_for(network)
    assert search.solve(Count())[:2] == (expected := interpreted_counts(network))[:2]
    assert search.solve(Count(transitions=True))[:3] == expected


@pytest.mark.parametrize("seed", range(6))
def test_modal_systems(seed):
    reference, graph = small_model(Random(seed))
    if graph is not None:
        network = reoverify.loads(reference.text, "vmc").network
        search, diagrams = engines_for(network)
        for query in (Count(transitions=True), ModalProducts()):
            assert outcome(network, search, query) == outcome(network, diagrams, query)


@pytest.mark.parametrize("seed", range(3))
def test_the_labelled_graph_is_the_interpreters(seed):
    network = circuit("context", seed + 5)
    graph, steps, state = engines_for(network)[0].side.space
    edges = zip(graph.sources, graph.labels, graph.targets)
    found = [(state(source), steps[label]._replace(target=state(target))) for source, label, target in edges]
    expected = [(source, step) for source, own in explore(network).steps.items() for step in own]
    assert all(edge in expected for edge in found) and all(edge in found for edge in expected)


@pytest.mark.parametrize("count", [2, 3])
def test_switches_that_block_each_other_can_still_coincide(count):
    """Each attaches a reader that never reads to the node that tells the next one to switch."""
    network = read_rsl(f"""
        CIRCUIT Blocker {{ TOPO(0) = {{ }}  TOPO(1) = {{ new READER<0>(n;); source[0] = n; }} }}
        CIRCUIT main {{ for (i in 0..{count - 1}) {{
          x[i] = new Blocker(tell[(i + 1) % {count}];);
          new WRITER<1>(; tell[i]);  JOIN(tell[i], x[i].RECONF_PORT); }} }}""")
    never_all = check_of(network, f"AG OR(i in 0..{count - 1}; x[i].topo == 0)")
    for engine in engines_for(network):
        assert outcome(network, engine, Count(transitions=True)) == interpreted_counts(network)
        assert outcome(network, engine, never_all) == [True]


def test_the_data_at_a_node_are_not_listed_past_an_error():
    network = read_rsl("MODULE M { out: int(0,3) B; var: int(0,3) x; -[ {B} & #B == x ]-> x := x + 1; }")
    for engine in engines_for(network):
        assert outcome(network, engine, OccurringData(0)) == "error"
