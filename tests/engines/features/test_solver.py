"""Diagrams and clauses both answer as trying every valuation does."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

import reoverify
from family_samples import load, subsets
from feature_samples import RandomModel
from reoverify.engines.features.clauses import Clauses
from reoverify.engines.features.counting import Models, count
from reoverify.engines.features.diagrams import Diagrams
from reoverify.engines.features.projection import projected
from reoverify.engines.features.sat import Sat
from reoverify.engines.features.solver import FeatureSolver
from reoverify.interpreter.graph import products
from reoverify.model.evaluation import evaluate
from reoverify.model.expressions import TRUE, conjoin, feature, negate, xor


def holds(expr, product):
    return evaluate(expr, lambda leaf: leaf.value in product)


def random_network(seed):
    """Every third has arithmetic, and a group with bounds."""
    random = Random(seed)
    text = RandomModel(random, 8, random.randint(0, 4)).uvl()
    if seed % 3 == 0:
        text = text.replace(" or\n", " [2..3]\n", 1).replace("\nconstraints", "\nconstraints\nsum(w) <= 4 <=> !F3")
        for name in ("F2", "F4", "F5", "F7"):
            text = text.replace(f"  {name}\n", f"  {name} {{w {name[1]}}}\n")
    return load(text, ".uvl")


def satisfier(network, *more):
    diagrams = Diagrams(network.features.names)
    encoding = Clauses(lambda expr: diagrams.expression(diagrams.of(expr)), network.features.names)
    for constraint in (*network.features.constraints, *more):
        encoding.require(constraint)
    return diagrams, Sat(encoding)


@pytest.mark.parametrize("seed", range(45))
def test_clauses_have_one_model_for_each_product(seed):
    network, condition = random_network(seed), [TRUE, xor(feature("F5"), negate(feature("F6")))][seed % 2]
    names, expected = network.features.names, {one for one in products(network) if holds(condition, one)}

    def product(literals):
        return frozenset(names[k - 1] for k in literals if 0 < k <= len(names))

    listed = list(map(product, satisfier(network, condition)[1].models(len(names))))
    models = Models(satisfier(network, condition)[1])
    ranked = [product(models.numbered(rank)) for rank in range(models.count)]
    sampled = FeatureSolver(network).sample(condition, 999, seed)
    assert Counter(listed) == Counter(ranked) == Counter(sampled) == Counter(expected)


def random_clauses(random, size):
    """Some are gates, which define a variable by others."""
    for _ in range(random.randint(1, 2 * size)):
        first, *rest = (random.choice([1, -1]) * random.randint(1, size) for _ in range(random.randint(2, 5)))
        yield [first, *rest]
        if random.random() < 0.3:
            yield from ([-first, -literal] for literal in rest)


@pytest.mark.parametrize("seed", range(60))
def test_any_clauses_have_each_model_once(seed):
    encoding = Clauses(None, "ABCDEFGHI")
    encoding.clauses += random_clauses(Random(seed), 9)
    valuations = ([k if k in on else -k for k in range(1, 10)] for on in subsets(range(1, 10)))
    expected = [one for one in valuations if all(set(one) & set(clause) for clause in encoding.clauses)]
    models = Models(Sat(encoding))
    assert sorted(map(models.numbered, range(models.count))) == sorted(expected)
    assert count(Sat(encoding)) == count(Sat(encoding), steps=0) == len(expected)


@pytest.mark.parametrize("seed", range(45))
def test_projections(seed):
    network = random_network(seed)
    kept = set(Random(seed).sample(network.features.names, seed % 5))
    expected, (diagrams, sat) = {one & kept for one in products(network)}, satisfier(network)
    found = [FeatureSolver(network).projection(kept)]
    # With no room for elimination, the SAT solver does all the work.
    for room in (-999, 0, 999) if sat.solve() else ():
        parts = projected(diagrams, network.features.constraints, kept, sat, sat.backbone(8), room)
        found.append(list(map(diagrams.expression, parts)))
    for constraints in found:
        assert {one for one in subsets(kept) if holds(conjoin(constraints), one)} == expected


@pytest.mark.parametrize("seed", range(30))
def test_pairwise_covers_every_possible_pair(seed):
    def pairs(some):
        return {(a, a in one, b, b in one) for one in some for a, b in combinations(network.features.names, 2)}

    network = random_network(seed)
    chosen, allowed = FeatureSolver(network).pairwise(TRUE), set(products(network))
    assert set(chosen) <= allowed and len(set(chosen)) == len(chosen) and pairs(chosen) == pairs(allowed)


def test_pairwise_is_small():
    assert len(reoverify.loads("FEATURE F[20]; MODULE M { in: A; }").products().pairwise()) <= 14


def test_samples_are_uniform():
    solver = FeatureSolver(load("features\n R\n  optional\n   A\n    or\n     B\n     C", ".uvl"))
    drawn = Counter(solver.sample(TRUE, 1, seed)[0] for seed in range(1000))
    assert len(drawn) == 4 and all(200 < times < 300 for times in drawn.values())


@pytest.mark.parametrize("seed", range(60))
def test_anomalies_and_their_causes(seed):
    model = RandomModel(Random(seed), 6, 3 + seed % 8)
    network = load(model.uvl(), ".uvl")
    found, first = FeatureSolver(network).findings(), len(network.features.constraints) - len(model.clauses)
    by_tree = model.products([])

    def assert_minimal(causes, is_wanted):
        def allows(positions):
            clauses = [model.clauses[position - first] for position in positions]
            return any(is_wanted(p) and all(any((n in p) == on for n, on in c) for c in clauses) for p in by_tree)

        assert not allows(causes) and all(allows(set(causes) - {one}) for one in causes)

    if not (allowed := model.products()):
        assert_minimal(found.conflict, lambda _: True)
        return
    alive = frozenset().union(*allowed)
    assert found.conflict is None and set(found.core) == frozenset.intersection(*allowed)
    assert {one.feature for one in found.dead} == set(model.names) - alive
    assert {one.feature for one in found.false_optional} == {
        name
        for name, parent in model.parent.items()
        if name in alive
        and any(parent in one and name not in one for one in by_tree)
        and all(name in one for one in allowed if parent in one)
    }
    for name, causes in found.dead:
        assert_minimal(causes, lambda one, name=name: name in one)
    for name, causes in found.false_optional:
        assert_minimal(causes, lambda one, name=name: model.parent[name] in one and name not in one)


def test_a_wide_alternative():
    members = "".join(f"   F{k}\n" for k in range(150))
    network = load(f"features\n R\n  alternative\n{members}", ".uvl")
    assert Models(satisfier(network)[1]).count == 150
