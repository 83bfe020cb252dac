"""The moves of the lowering, tried value by value, against the interpreter."""

from itertools import product
from random import Random

import pytest

import reoverify
from circuits import KINDS, random_circuit, read_rsl
from locations import ROOT
from modules import random_module
from reoverify.interpreter.graph import explore, products
from reoverify.interpreter.product_state import initial_states
from reoverify.interpreter.replay import fault_in
from reoverify.interpreter.steps import Interpreter
from reoverify.lowering.builder import Terms
from reoverify.lowering.moves import Input, Move, solved
from reoverify.lowering.scalars import flatten
from reoverify.lowering.system import TransitionSystem
from reoverify.lowering.terms import Kind, Symbol, conjuncts, evaluator, symbols


def solutions(inputs, guard, known):
    """Backtracking: each conjunct is tested as soon as its last input has a value."""
    depth = {one.symbol: k + 1 for k, one in enumerate(inputs)}
    tests = [[] for _ in range(len(inputs) + 1)]
    for part in conjuncts(guard):
        tests[max((depth.get(one, 0) for one in symbols([part])), default=0)].append(part)

    def extend(k, known):
        value = evaluator(known)
        if all(map(value, tests[k])):
            if k == len(inputs):
                yield known
                return
            symbol, matters = inputs[k]
            for number in range(symbol.low, (symbol.high if value(matters) else symbol.low) + 1):
                yield from extend(k + 1, known | {symbol: number})

    return extend(0, known)


def cells_of(system, chosen, state):
    found = {system.terms.feature(name): int(name in chosen) for name in system.network.features.names}
    for position, (instance, values) in enumerate(zip(system.network.instances, state)):
        for words, variable, value in zip(system.terms.variables(position), instance.automaton.variables, values):
            found.update(zip(words, flatten(value, variable.type)))
    return found


def steps_of(system, moves, chosen, state):
    for move in moves:
        for known in solutions(move.inputs, move.guard, cells_of(system, chosen, state)):
            if all(next(solutions(*rival, known), None) is None for rival in move.rivals):
                yield system.step_of(move, state, known)


def frozen(steps):
    return {(frozenset(step.movers.items()), frozenset(step.data.items()), step.target) for step in steps}


def assert_same_steps(network, most=6):
    system, random = TransitionSystem(network), Random(0)
    starts = [
        {cell: evaluator(known)(term) for cell, term in system.start.updates.items()}
        for known in solutions(system.start.inputs, system.start.guard, {})
    ]
    expected = set(product(products(network), initial_states(network)))
    assert {(system.product_of(one), system.state_of(one)) for one in starts} == expected
    for chosen in list(products(network))[-2:]:
        graph = explore(network, chosen)
        for state in random.sample(list(graph.steps), min(most, len(graph.steps))):
            steps, moves = frozen(graph.steps[state]), frozen(steps_of(system, system.moves, chosen, state))
            assert frozen(steps_of(system, system.steps, chosen, state)) == steps
            assert frozen(Interpreter(network, chosen, state).steps(coinciding=False)) <= moves <= steps


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", KINDS)
def test_circuits(kind, seed):
    assert_same_steps(
        read_rsl(random_circuit(seed, **KINDS[kind]), defines={"top": "0"} if kind == "everything" else {}), 3
    )


@pytest.mark.parametrize("name", ["auth.feta", "coffee.vmc", "vending.dot", "alternator.treo", "auction.rsl"])
def test_other_formats(name):
    assert_same_steps(reoverify.load(ROOT / "examples" / name).network)


def test_modules_and_their_faults():
    faulty = sound = 0
    for seed in range(200):
        network, random = read_rsl(random_module(seed)), Random(seed)
        system, state = TransitionSystem(network), next(initial_states(network))
        for _ in range(5):
            attempts = list(steps_of(system, system.faults, (), state))
            try:
                steps = list(Interpreter(network, frozenset(), state).steps())
            except reoverify.Fault:
                faulty += 1
                assert attempts and all(fault_in(network, frozenset(), state, step, True) for step in attempts), seed
                break
            sound += 1
            assert not attempts and frozen(steps_of(system, system.moves, (), state)) == frozen(steps), seed
            state = random.choice(steps).target if steps else state
    assert min(faulty, sound) > 40


def test_folding_keeps_values_and_bounds():
    terms = Terms()
    for seed in range(300):
        random = Random(seed)
        x, y = (terms.symbol(Symbol(Kind.STATE, 0, k), low := random.randint(-3, 2), low + 3) for k in (0, 1))
        points = list(product(range(x.low, x.high + 1), range(y.low, y.high + 1)))
        pool = [(x, [a for a, _ in points]), (y, [b for _, b in points])]
        pool += [(terms.const(k), [k] * len(points)) for k in (-2, 0, 1, 3)]
        for _ in range(12):
            make, mean = random.choice(
                [
                    (lambda a, b, c: terms.add([a, b, c]), lambda a, b, c: a + b + c),
                    (lambda a, b, c: terms.mul(a, terms.neg(b)), lambda a, b, c: a * -b),
                    (lambda a, b, c: terms.div(a, b), lambda a, b, c: a // (b or 1)),
                    (lambda a, b, c: terms.mod(a, b), lambda a, b, c: a % (b or 1)),
                    (lambda a, b, c: terms.ite(terms.lt(a, b), b, c), lambda a, b, c: b if a < b else c),
                    (lambda a, b, c: terms.select(a, [b, c, a]), lambda a, b, c: {0: b, 1: c}.get(a, a)),
                    (
                        lambda a, b, c: terms.at_least(2, map(terms.eq, (a, b, c), (b, c, a))),
                        lambda a, b, c: a == b == c,
                    ),
                ]
            )
            parts, values = zip(*random.choices(pool, k=3))
            pool.append((term := make(*parts), expected := list(map(mean, *values))))
            assert [evaluator({x: a, y: b})(term) for a, b in points] == expected, seed
            assert term.low <= min(expected) and max(expected) <= term.high, seed


def test_a_consequence_holds_wherever_its_condition_does():
    terms = Terms()
    x, y, z = (terms.symbol(Symbol(kind, 0, k), 0, 2) for k, kind in enumerate([Kind.STATE, Kind.STATE, Kind.DATUM]))
    tests = [terms.eq(one, terms.const(k)) for one in (x, y, z) for k in range(3)]
    for seed in range(100):
        random, pool = Random(seed), list(tests)
        for _ in range(6):
            a, b, c = random.choices(pool, k=3)
            chosen = terms.select(random.choice([x, z]), [a, b, c])
            pool.append(random.choice([terms.all([a, b]), terms.not_(a), terms.ite(a, b, c), chosen]))
            relaxed = terms.relaxed(pool[-1], Kind.DATUM)
            assert not relaxed.kinds & Kind.DATUM
            for point in product(range(3), repeat=3):
                value = evaluator(dict(zip((x, y, z), point)))
                assert value(pool[-1]) <= value(relaxed), seed
    cases = [terms.all([test, tests[-1]]) for test in tests[3:6]]
    assert terms.relaxed(terms.select(x, cases), Kind.DATUM) is terms.select(x, tests[3:6])


@pytest.mark.parametrize("divisor", [1, 2])
def test_a_truth_value_stays_one_when_a_wider_number_replaces_a_symbol(divisor):
    terms = Terms()
    datum = terms.symbol(Symbol(Kind.DATUM, 0), 0, 2 * divisor - 1)
    cell = terms.symbol(Symbol(Kind.STATE, 0), -1, 5)
    for value in (0, 1):
        test = terms.eq(terms.div(datum, terms.const(divisor)), terms.const(value))
        replaced = terms.substitution({datum: cell})(test)
        assert replaced.is_boolean
        for number in range(datum.high + 1):
            assert evaluator({cell: number})(replaced) == evaluator({datum: number})(test)


def test_solving_for_a_bit_leaves_only_its_bounds():
    terms = Terms()
    bit, cell = terms.symbol(Symbol(Kind.DATUM, 0)), terms.symbol(Symbol(Kind.STATE, 0), 0, 5)
    assert solved(terms, Move((Input(bit),), terms.eq(bit, cell), {})).guard is terms.within(cell, 0, 1)


def test_a_switch_that_only_watches_another_stays_a_region_of_its_own():
    network = read_rsl("""
        CIRCUIT Blocker { TOPO(0) = { }  TOPO(1) = { new READER<0>(n;); source[0] = n; } }
        CIRCUIT main { x = new Blocker(a;);  y = new Blocker(b;);  JOIN(b, x.RECONF_PORT);  c = y.RECONF_PORT; }""")
    assert len(TransitionSystem(network).regions) == 3
