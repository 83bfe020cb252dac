"""`compare` and `minimize` against the definitions of the equivalences, and against mCRL2."""

import shutil
import subprocess
from contextlib import suppress
from functools import partial
from itertools import combinations, cycle
from random import Random

import pytest

import reoverify
from circuits import random_circuit
from naive_equivalence import bisimilar_pairs, equivalent, graph, reduced_size
from partisan import partisan
from reoverify.engines import bdd, explicit
from reoverify.engines.portfolio import Portfolio
from reoverify.engines.protocol import Unknown
from reoverify.interpreter.graph import products
from reoverify.supervision import wall_clock

EQUIVALENCES = ["strong", "branching", "divergence", "weak", "trace"]
REDUCTIONS = EQUIVALENCES[:3]
GUARDS = ["True", "True", "True", "f", "not f", "g", "f and not g"]
MOST_STATES = 14


@pytest.fixture
def engine():
    return "bdd"


@pytest.fixture(autouse=True)
def in_process(engine, monkeypatch):
    """In this process, where small models can be made to meet each order of the diagrams' bits.

    What the engine on graphs does not answer, the diagrams answer.
    """
    skips, engines = cycle(range(3)), {}

    def solve(portfolio, query, _lemmas=None):
        for package in [explicit] * (engine == "explicit") + [bdd]:
            if package.supports(portfolio.network, query):
                if (package, portfolio) not in engines:
                    start = partisan(next(skips)) if package is bdd else partial(explicit.start, clock=wall_clock)
                    engines[package, portfolio] = start(portfolio.network)
                with suppress(Unknown):
                    return engines[package, portfolio].solve(query), None
        raise AssertionError("no engine answers")

    monkeypatch.setattr(Portfolio, "solve_with_stats", solve)


def random_edges(random, guards):
    states = range(random.randint(2, 6))

    def edge(source, target):
        return source, random.choice(["a", "b", "tau", "tau"]), random.choice(guards), target

    spine = [edge(random.randrange(state), state) for state in states[1:]]
    return spine + [edge(random.choice(states), random.choice(states)) for _ in range(random.randint(1, 5))]


def varied(random, edges, guards):
    """A change that some of the equivalences overlook."""
    (source, label, guard, target), new = random.choice(edges), 10 + len(edges)
    copy = [(new, *edge[1:]) for edge in edges if edge[0] == target]
    shortcuts = [(a[0], b[1] if a[1] == "tau" else a[1], *b[2:]) for a in edges for b in edges if a[3] == b[0]]
    return edges + random.choice(
        [
            [(source, label, guard, new), *copy],
            [(source, label, guard, new), *copy[1:]],
            [(source, label, guard, new), (new, "tau", "True", target)],
            [(source, "tau", random.choice(guards), source)],
            random.sample(shortcuts, min(1, len(shortcuts))),
        ]
    )


def fts(edges, family):
    lines = "".join(f'{source} -> {target} [label="{label} | {guard}"]; ' for source, label, guard, target in edges)
    return reoverify.loads(f"""digraph M {{ {'FM="f or g or not f";' * family} 0 [initial=True]; {lines} }}""", "dot")


def similar_systems(seed, family):
    random, guards = Random(seed), GUARDS if family else ["True"]
    edges = other = random_edges(random, guards)
    for _ in range(random.randint(1, 2)):
        other = varied(random, other, guards)
    return fts(edges, family), fts(other, family)


def small_circuits(count, **options):
    """Pairs of circuits that differ in one channel, with the nodes to keep."""
    for seed in range(1000, 2000):
        text, random = random_circuit(seed, **options), Random(seed)
        changes = [("FIFO1(", "FIFO<2>("), ("new SYNC(", "new LOSSY_SYNC_ND("), ("FIFO<1>", "Counter"), ("!keen", "?")]
        other = text.replace(*random.choice([one for one in changes if one[0] in text]), 1)
        models = [reoverify.loads(text), reoverify.loads(other)]
        if all(1 < model.info().states <= MOST_STATES for model in models):
            yield *models, random.sample("abc", random.randint(1, 3))
            if not (count := count - 1):
                return


def check_comparison(left, right, equivalence, keep=None):
    result, failing = left.compare(right, equivalence, keep), set()
    for product in products(left.network):
        graphs = (graph(model.network, product, keep, tag) for tag, model in enumerate((left, right)))
        failing |= set() if equivalent(*graphs, equivalence) else {product}
    assert result.holds == (not failing)
    assert result.failing is None or set(result.failing) == failing
    if failing and set(keep or left.nodes + right.nodes) <= set(left.nodes) & set(right.nodes):
        product = frozenset(result.details.get("product", ()))
        for model, side in ((left, "first"), (right, "second")):
            found = model.check(mu=result.details["distinguishing"])
            holds = found.holds if found.failing is None else product not in found.failing
            assert holds == (result.details["satisfied_by"] == side)
    return result.holds


@pytest.mark.parametrize(("engine", "family"), [("bdd", False), ("bdd", True), ("explicit", False)])
def test_transition_systems_compare_as_defined(family):
    verdicts = {
        tuple(check_comparison(*pair, equivalence) for equivalence in EQUIVALENCES)
        for pair in (similar_systems(seed, family) for seed in range(10 if family else 25))
    }
    assert len(verdicts) >= (3 if family else 5)


@pytest.mark.parametrize("options", [{}, {"features": True}, {"context": True}], ids=str)
def test_circuits_compare_as_defined(options):
    for left, right, keep in small_circuits(2 if "features" in options else 3, **options):
        for equivalence in EQUIVALENCES:
            check_comparison(left, right, equivalence, keep)


@pytest.mark.parametrize("engine", ["explicit"])
def test_a_compiled_circuit_compares_as_defined():
    for left, right, keep in small_circuits(1):
        for equivalence in ("branching", "trace"):
            check_comparison(left, right, equivalence, keep)


@pytest.mark.parametrize(("engine", "equivalence"), [*(("bdd", one) for one in REDUCTIONS), ("explicit", "divergence")])
def test_a_reduced_circuit_is_least_and_equivalent(equivalence, tmp_path):
    for number, (model, _, keep) in enumerate(small_circuits(4)):
        reduced, original = model.minimize(equivalence, keep), graph(model.network, keep=keep)
        assert (reduced.states, reduced.transitions) == reduced_size(original, equivalence)
        for suffix in ["carml", "dot", "aut"][: 3 if len(original.initial) == 1 else 1]:
            reduced.save(path := tmp_path / f"{number}.{suffix}")
            assert equivalent(original, graph(reoverify.load(path).network, tag=1), equivalence)


@pytest.mark.parametrize(("engine", "equivalence"), [*(("bdd", one) for one in REDUCTIONS), ("explicit", "branching")])
def test_a_reduced_family_is_equivalent_in_each_product(equivalence, tmp_path):
    families = [(similar_systems(seed, True)[1], None, "m.dot") for seed in range(10)]
    families += [(model, keep, "m.carml") for model, _, keep in small_circuits(2, features=True)]
    for number, (model, keep, name) in enumerate(families):
        (reduced := model.minimize(equivalence, keep)).save(path := tmp_path / f"{number}{name}")
        written = reoverify.load(path)
        graphs = {product: graph(model.network, product, keep) for product in products(model.network)}
        for product, original in graphs.items():
            assert equivalent(original, graph(written.network, product, tag=1), equivalence)
        # States that the same products reach, and that are bisimilar in all of them, must be merged.
        pairs = [(one.moves, bisimilar_pairs(one.moves, equivalence)) for one in graphs.values()]
        states = sorted({state for one in graphs.values() for state in one.moves}, key=str)
        twins = {t for s, t in combinations(states, 2) if all((s, t) in p or not {s, t} & m.keys() for m, p in pairs)}
        assert reduced.states <= len(states) - len(twins)
        if name == "m.dot":
            info = written.info(transitions=True)
            assert (info.states, info.transitions) == (reduced.states, reduced.transitions)


@pytest.mark.skipif(not shutil.which("ltscompare"), reason="needs mCRL2")
@pytest.mark.parametrize("engine", ["bdd", "explicit"])
def test_mcrl2_agrees(tmp_path):
    theirs = dict(zip(EQUIVALENCES, ["bisim", "branching-bisim", "dpbranching-bisim", "weak-bisim", "weak-trace"]))
    for seed in range(100, 105):
        left, right = similar_systems(seed, False)
        left.export(tmp_path / "left.aut")
        right.export(tmp_path / "right.aut")
        for equivalence, name in theirs.items():
            command = ["ltscompare", f"--equivalence={name}", "left.aut", "right.aut"]
            said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
            assert said.split()[-1] == str(left.compare(right, equivalence).holds).lower()
