"""Reducing graphs that are large enough for every part of the refinement, against rounds of plain signatures."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest

import reoverify
from reoverify.engines import bdd, explicit
from reoverify.engines.explicit.equivalence.contraction import contracted, with_visible_loops
from reoverify.engines.explicit.equivalence.quotient import quotient
from reoverify.engines.explicit.equivalence.refinement import Refinement
from reoverify.engines.explicit.graph.arrays import ordered
from reoverify.engines.graph_queries import Compare, Minimize
from reoverify.engines.protocol import Unknown
from reoverify.supervision import wall_clock


def random_edges(random, size):
    """Several copies of each state of a smaller graph, so that there is something to merge, and a few stray edges."""
    kinds, labels = size // random.randint(2, 6), [0] * random.randint(1, 4) + [1, 2]
    small = [
        (s, random.choice(labels), min(kinds - 1, max(0, s + random.randint(-2, 6))))
        for s in range(kinds)
        for _ in range(random.choice([1, 1, 2, 3]))
    ]
    edges = [(s, label, random.randrange(t, size, kinds)) for kind, label, t in small for s in range(kind, size, kinds)]
    return edges + [(random.randrange(size), random.choice(labels), random.randrange(size)) for _ in range(3)]


def by_signatures(size, edges, equivalence):
    leaving, block = [[] for _ in range(size)], [0] * size
    for source, label, target in edges:
        leaving[source].append((label, target))

    def inert(state):
        return [t for label, t in leaving[state] if equivalence != "strong" and not label and block[t] == block[state]]

    while True:
        later = [{state} for state in range(size)]
        for state, seen in enumerate(later):
            for one in (pending := [state]):
                pending += set(inert(one)) - seen
                seen.update(inert(one))
        own = [{(label, block[t]) for label, t in leaving[s] if label or t not in inert(s)} for s in range(size)]
        for state in range(size):
            own[state] |= {"for ever" for t in inert(state) if equivalence == "divergence" and state in later[t]}
        numbers = {}
        finer = [
            numbers.setdefault((block[s], frozenset().union(*(own[t] for t in later[s]))), len(numbers))
            for s in range(size)
        ]
        if len(numbers) == len(set(block)):
            return finer
        block = finer


def in_order(blocks):
    numbers = {}
    return [numbers.setdefault(block, len(numbers)) for block in blocks.tolist()]


@pytest.mark.parametrize("equivalence", ["strong", "branching", "divergence"])
@pytest.mark.parametrize("seed", range(12))
def test_classes_are_those_of_plain_signatures(seed, equivalence):
    size = 1500 if seed < 2 else 120
    edges = random_edges(Random(seed), size)
    graph, expected = ordered(size, np.array([0]), *np.array(edges).T), by_signatures(size, edges, equivalence)
    assert in_order(quotient(graph, equivalence).classes) == expected
    if equivalence != "strong":
        graph, numbers = contracted(graph, equivalence == "divergence")
        alone = Refinement(with_visible_loops(graph), True, np.zeros(graph.size, int), [0]).run()
        assert in_order(alone[numbers]) == expected


def system(edges):
    lines = "".join(f'({source}, "{label}", {target})\n' for source, label, target in edges)
    return reoverify.loads(f"des (0, {len(edges)}, 1000000)\n{lines}", "aut", timeout=120)


N = 10_000
CHAIN = [(k, "a", k + 1) for k in range(N)]


@pytest.mark.parametrize(
    ("edges", "states"),
    [
        (CHAIN, N + 1),
        ([(k, "tau", k + 1) for k in range(N)] + [(k, f"a({k // 2})", N) for k in range(N)], N // 2 + 1),
        (
            [(0, "go", N + 1), (0, "go", N + 2), *CHAIN, *((N + hub, "set", k) for hub in (1, 2) for k in range(N))],
            N + 2,
        ),
    ],
    ids=["chain", "ladder", "hubs"],
)
def test_shapes_on_which_whole_rounds_are_quadratic(edges, states):
    assert system(edges).minimize("branching").states == states


def test_a_difference_too_deep_to_spell_is_still_found():
    assert system(CHAIN[:40]).compare(system(CHAIN[:39])).details["distinguishing"] == "<a{40}> true"
    result = system(CHAIN).compare(system(CHAIN[:-1]))
    assert not result.holds and "very many steps" in result.notes[0]


def test_parallel_internal_edges():
    assert system([(0, "tau", 1), (0, "tau", 1), (1, "tau", 0), (1, "tau", 0)]).minimize("divergence").transitions == 1


def test_both_engines_count_a_reduced_family_alike():
    answered = 0
    for random in map(Random, range(16)):
        moves = ["a", "a", "b", "b(may)", "c(may)"]
        sums = (" + ".join(f"{move}.P{random.randrange(5)}" for move in random.sample(moves, 2)) for _ in range(5))
        text = "".join(f"P{k} = {one}\n" for k, one in enumerate(sums)) + "net S = P0"
        network, query = (
            reoverify.loads(text, "vmc").hide("a").network,
            Minimize(random.choice(["strong", "branching"])),
        )
        with suppress(Unknown):
            assert explicit.start(network, wall_clock).solve(query) == bdd.start(network, wall_clock).solve(query)
            answered += 1
    assert answered >= 8


@pytest.mark.parametrize("head", ["", 'FM="Unused";'])
@pytest.mark.parametrize(("condition", "present"), [("False", False), ("True xor True", False), ("not False", True)])
def test_an_edge_that_mentions_no_feature_may_still_be_absent(head, condition, present):
    text = f'digraph {{ {head} 0 [initial=True]; 0 -> 0 [label="a | True"]; 0 -> 1 [label="b | {condition}"]; }}'
    model = reoverify.loads(text, "dot", engine="explicit")
    assert model.check(ctl="EF enabled(b)").holds == present
    assert model.minimize().states == 1 + present


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ('digraph { FM="False"; 0 [initial=True]; 0 -> 0 [label="a | True"]; }', "dot"),
        ("CONSTRAINT false;  MODULE M { out: a; -[ {a} ]-> ; }", "rsl"),
    ],
)
def test_a_system_without_features_may_have_no_product(text, format):
    network = reoverify.loads(text, format).network
    for query in (Minimize("strong", False), Compare(network, "strong")):
        with pytest.raises(reoverify.InputError, match="no product"):
            explicit.start(network, wall_clock).solve(query)
