"""An RSL export reads back with the same behaviour, as the interpreter sees it."""

from dataclasses import replace

import pytest

from circuits import random_circuit, read_rsl
from export_samples import SAMPLES, SMALL_EXAMPLES, bisimilar, chain, lts, random_module, sample
from reoverify.errors import Source
from reoverify.interpreter.graph import explore, products
from reoverify.model.families.products import specialise
from reoverify.readers import read_text
from reoverify.readers.options import ReadOptions
from reoverify.writers.exports.rsl import write_rsl
from reoverify.writers.exports.rsl.carml import data_type, write_module


def assert_round_trip(network):
    again = read_rsl(write_rsl(network))
    names = [sorted(one.nodes[node].name for node in one.visible) for one in (network, again)]
    assert names[0] == names[1]
    assert set(products(again)) == set(products(network))
    for product in products(network):
        ours = lts(network, product)
        theirs = lts(again, product)
        assert (len(theirs.states), len(theirs.edges)) == (len(ours.states), len(ours.edges))
        assert bisimilar(ours, theirs)


@pytest.mark.parametrize("name", [*SAMPLES, *SMALL_EXAMPLES])
def test_samples(name):
    assert_round_trip(sample(name))


def test_context_rule_beside_an_optional_circuit():
    assert_round_trip(read_rsl(random_circuit(8, features=True, context=True)))


@pytest.mark.parametrize("seed", range(18))
def test_random_circuits(seed):
    assert_round_trip(read_rsl(random_circuit(seed, features=seed % 4 == 1, context=seed % 3 == 0)))


@pytest.mark.parametrize("seed", range(8))
def test_random_modules(seed):
    assert_round_trip(random_module(seed))


@pytest.mark.parametrize("seed", range(1, 4))
def test_random_topologies(seed):
    assert_round_trip(read_rsl(random_circuit(seed, topologies=True)))


@pytest.mark.parametrize("seed", range(6))
def test_one_product(seed):
    family = read_rsl(random_circuit(seed, features=True))
    for product in list(products(family))[::3]:
        single = specialise(family, product)
        assert not single.features.names
        assert explore(single).transitions(single) == explore(family, product).transitions(family)
        assert bisimilar(lts(family, product), lts(read_rsl(write_rsl(family, product))))


def test_module_stands_alone():
    network = sample("structures.rsl")
    automaton = replace(network.instances[0].automaton, kind="Stub")
    assert bisimilar(lts(network), lts(read_rsl(write_module(automaton, data_type(network)), system="Stub")))


def test_module_declares_its_features():
    network = read_rsl("FEATURE P, Q; MODULE M { in: A; var: bool on; P -[ {A} ]-> on := Q; }")
    again = read_rsl(write_module(network.instances[0].automaton, data_type(network)))
    assert all(lts(again, product) == lts(network, product) for product in products(network))


def test_foreign_names_are_respelt():
    network = read_text(Source("m.aut", 'des (0, 2, 2)\n(0, "a b", 1)\n(1, "new", 0)'), ".aut", ReadOptions())
    text = write_rsl(network)
    assert "// a b is written a_b" in text
    assert sorted(node.name for node in read_rsl(text).nodes) == ["a_b", "new_"]


def test_context_rule_that_helpers_would_change_is_spelt_out():
    network = read_rsl(SAMPLES["topologies.rsl"].replace("pick = NODE;", "new LOSSY_SYNC(c; pick);"))
    assert "fallback" not in write_rsl(network)
    assert_round_trip(network)


def test_size_is_linear():
    assert len(write_rsl(chain(1000))) < 12 * len(write_rsl(chain(100)))


@pytest.mark.parametrize(
    "effect",
    [
        "a[i] := #A <= 1 ? 1 : 2; a[1 - i] := 0;",
        "a[i] := u.m <= 3 ? 1 : 2; a[1 - i] := 0;",
        "if (i == 0) { u := U{o: 2}; } a[i] := u.m == 0 ? 1 : 2; a[1 - i] := 0;",
        "s.f := ?; s.g := u.m >= 0 ? 1 : 2;",
    ],
)
def test_a_comparison_with_an_undefined_side_stays_false_in_an_update(effect):
    text = f"""TYPE U = tagged union {{ int(0,3) m; int(0,3) o; }}; TYPE S = struct {{ bool f; int(0,2) g; }};
    MODULE M {{ in: A; out: int(0,4) B; var: U u := U{{o: 1}}; var: int(0,2)[2] a; var: int(0,1) i; var: S s;
      -[ !B ]-> {{ {effect} }} -[ {{B}} & #B == a[0] + s.g ]-> ; -[ {{}} ]-> i := 1 - i; }}"""
    assert_round_trip(read_rsl(text))
