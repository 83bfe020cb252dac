"""The symbolic engine against the interpreter, and its two reachability algorithms against each other."""

from random import Random

import pytest

from circuits import KINDS, random_circuit, read_rsl
from reoverify.engines.bdd.reachability.reversed_order import ReversedSaturation
from reoverify.engines.bdd.reachability.saturation import Saturation
from reoverify.engines.bdd.reachability.search import Reachability
from reoverify.engines.bdd.system import System
from reoverify.engines.turns import Timer
from reoverify.interpreter.graph import explore, products
from reoverify.passes.local_features import localised

SEEDS = range(25)


def as_set(system, states, product):
    points = system.manager.any(map(system.encoding.state_point, states))
    return points & system.encoding.product_point(product)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_states_steps_and_deadlocks_match_the_interpreter(kind, seed):
    network = read_rsl(random_circuit(seed, **KINDS[kind]), defines={"top": "0"} if kind == "everything" else {})
    system = System(network)
    graphs = {product: explore(network, product) for product in products(network)}
    manager = system.manager
    assert system.reachable == manager.any(as_set(system, graph.steps, p) for p, graph in graphs.items())
    stuck = manager.any(as_set(system, [s for s in g.steps if not g.steps[s]], p) for p, g in graphs.items())
    assert system.reachable - system.enabled(manager.true) == stuck
    transitions = set().union(*(graph.transitions(network) for graph in graphs.values()))
    assert system.count_transitions(system.reachable, system.visible_labels) == len(transitions)


@pytest.mark.parametrize("seed", range(100, 140))
@pytest.mark.parametrize("kind", KINDS)
def test_saturation_matches_breadth_first_search_in_any_order(kind, seed):
    network, random = read_rsl(random_circuit(seed, **KINDS[kind])), Random(seed)
    order = [*range(len(network.instances)), *network.features.names]
    random.shuffle(order)
    system = System(network, order)
    manager, steps = system.manager, system.relation(system.manager.true)
    reachable = steps.closure(system.initial, manager.true, forward=True)
    assert Saturation(manager, system.events, forward=True).close(system.initial, manager.true) == reachable
    usual = System(network)
    assert system.count_states(reachable) == usual.count_states(usual.reachable)
    goal = reachable & manager.point({level: random.random() < 0.5 for level in system.layout.state[::2]})
    backward = Saturation(manager, system.events, forward=False).close(goal, reachable)
    assert backward == steps.closure(goal, reachable, forward=False)
    assert Saturation(manager, system.events, forward=False).close(goal, reachable, closed=True) == backward
    assert ReversedSaturation(system.encoding, system.events).search(goal, reachable, False, closed=True)() == backward
    assert ReversedSaturation(system.encoding, system.events).search(system.initial, manager.true, True)() == reachable


@pytest.mark.parametrize("kind", KINDS)
def test_an_event_depends_on_no_state_but_what_it_touches(kind):
    for seed in range(30):
        system = System(read_rsl(random_circuit(seed, **KINDS[kind])))
        for event in system.events:
            assert event.relation.support().intersection(system.layout.state).union(event.state) <= set(event.touched)


def test_the_quick_proof_of_no_cycle_is_sound_and_often_succeeds():
    proofs = 0
    for seed in range(150):
        system, random = System(read_rsl(random_circuit(seed, context=seed % 3 == 0))), Random(seed)
        manager, steps = system.manager, system.relation(system.manager.true)
        one, other = (manager.bit(level) for level in random.sample(system.layout.state, 2))
        for condition in (one, ~one, one ^ other, one.iff(other), one & other):
            zone = cyclic = system.reachable & condition
            while (smaller := cyclic & steps.pre(cyclic)) != cyclic:
                cyclic = smaller
            if zone and not system.may_cycle(zone, manager.true):
                proofs += 1
                assert not cyclic, seed
    assert proofs > 50


def test_a_component_with_many_ports_is_spread_along_its_partners():
    text = """CONST n = 7; TYPE Data = int(0,0);
        MODULE Arbiter { in: ask[n]; out: grant[n]; var: bool[n] waiting; var: int(0,n) last;
          for (i in 0..n - 1) {
            -[ {ask[i]} ]-> waiting[i] := true;
            waiting[i] -[ {grant[i]} ]-> waiting[i] := false & last := i + 1; } }
        CIRCUIT main {
          for (i = 0; i < n; i++) { new FIFO1_FULL<0>(grant[i]; ask[i]); }
          new Arbiter(ask; grant); }"""
    network = read_rsl(text)
    system, graph = System(network), explore(network)
    assert system.reachable == as_set(system, graph.steps, ())
    assert system.count_transitions(system.reachable, system.visible_labels) == len(graph.transitions(network))
    large = System(read_rsl(text, defines={"n": "40"}))
    assert large.count_states(large.reachable) == 41 * 2**40 and large.reachable.size() < 1000


@pytest.mark.parametrize("seed", range(40))
def test_copies_of_features_reach_the_same_states(seed):
    # Only a feature that guards many instances is copied.
    many = f"if ({'PQR'[seed % 3]}) {{ for (k = 0; k < 13; k++) {{ new SYNC(pad[k]; pad[k + 1]); }} }} }}"
    text = random_circuit(seed, features=True, context=seed % 2 == 0).rpartition("}")[0] + many
    system = System(read_rsl(text), timer=Timer(lambda: 0.0))
    assert localised(system.network, system.layout.order)
    expected = system.relation(system.manager.true).closure(system.initial, system.manager.true, forward=True)
    assert system.reachable == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_glance_ahead_finds_only_reachable_states(seed):
    system = System(read_rsl(random_circuit(seed, context=True, features=True)))
    near = Reachability(system.encoding, system.events).nearby(system.initial, 0.1)
    assert system.initial <= near <= system.reachable
