"""Counting, listing and describing sets of products."""

import csv
from random import Random

import pytest

import reoverify
from commands import EXAMPLES, run, run_json
from family_samples import subsets
from reoverify.model.evaluation import evaluate

NAMES = "abcdef"


def expression(random, depth):
    """Fully parenthesised, so that RSL, PyEDA and Python read it alike, but for the sign of negation."""
    if not depth:
        return random.choice(["", "!"]) + random.choice(NAMES)
    return f"({expression(random, depth - 1)} {random.choice('&||^')} {expression(random, depth - 1)})"


def solutions(text):
    code = text.replace("!", "~").replace("true", "1").replace("false", "0")
    return {one for one in subsets(NAMES) if eval(code, {name: int(name in one) for name in NAMES}) & 1}


def family(seed):
    random = Random(seed)
    model, claim = f"{expression(random, 3)} | (a & f)", expression(random, 3)
    text = f"FEATURE {', '.join(NAMES)}; CONSTRAINT {model}; CIRCUIT main {{ new SYNC(x; y); }}"
    return model, claim, reoverify.loads(text).check(ctl=claim).failing


@pytest.mark.parametrize("seed", range(40))
def test_descriptions_are_exact_within_the_feature_model(seed):
    model, claim, failing = family(seed)
    allowed, formula = solutions(model), failing.to_sympy()
    assert set(failing) == allowed - solutions(claim) and failing.count == len(set(failing))
    assert {one for one in allowed if formula.subs({s: s.name in one for s in formula.free_symbols})} == set(failing)
    assert solutions(str(failing)) & allowed == set(failing)


def test_a_description_without_a_short_normal_form_is_still_exact():
    names = [f"f{k}" for k in range(16)]
    text = f"FEATURE {', '.join(names)}; CONSTRAINT f0 | f1; CIRCUIT main {{ new SYNC(x; y); }}"
    failing = reoverify.loads(text).check(ctl=" ^ ".join(names)).failing
    assert "too long to print" in str(failing)
    for count in range(len(names)):
        one = {"f0", *Random(count).sample(names, count)}
        assert evaluate(failing.expression, lambda leaf, one=one: leaf.value in one) == (len(one) % 2 == 0)


@pytest.mark.parametrize("seed", range(20))
def test_counts_agree_with_pyeda(seed):
    pyeda = pytest.importorskip("pyeda.inter")
    model, claim, failing = family(seed)
    for found, text in ((failing, f"({model}) & !{claim}"), (~failing, f"({model}) & {claim}")):
        diagram = pyeda.expr2bdd(pyeda.expr(text.replace("!", "~")))
        assert found.count == sum(2 ** (len(NAMES) - len(cube)) for cube in diagram.satisfy_all())


def test_the_list_is_lazy(tmp_path):
    (tmp_path / "many.rsl").write_text("FEATURE F[200]; CIRCUIT main { new SYNC(a; b); }")
    report = run_json("products", tmp_path / "many.rsl", "--limit", 3)
    assert report["products"] == str(2**200) and len(set(map(tuple, report["list"]))) == 3


def test_the_table():
    lines = run("products", EXAMPLES / "vending.dot", "--product", "Free & Cancel").stdout.splitlines()
    assert lines[0].endswith("3 products") and len(lines) == 5


def test_csv_cells_stay_text(tmp_path):
    (tmp_path / "m.uvl").write_text('features\n  Root\n    optional\n      "=1+1"\n      "a,b"\n')
    head, *rows = csv.reader(run("products", tmp_path / "m.uvl", "--csv").stdout.splitlines())
    assert head == ["Root", "'=1+1", "a,b"]
    assert sorted(rows) == [["1", x, y] for x in "01" for y in "01"]


def test_sets_of_products_are_equal_if_their_members_are():
    sets = [
        reoverify.loads(f"FEATURE {features}; CONSTRAINT {constraint}; MODULE M {{ in: A; }}").products()
        for features in ("P, Q", "Q, P", "P, Q, R")
        for constraint in ("P", "Q", "P & Q", "P ^ Q", "true", *["P & !R", "P & Q & R"] * ("R" in features))
    ]
    for one in sets:
        assert {"P", "Typo"} not in one
        for other in sets:
            assert (one == other) == (set(one) == set(other))
