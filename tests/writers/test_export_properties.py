"""NuSMV gives the PROPERTYs of an export the verdicts that reoverify gives them."""

import re
from itertools import product
from random import Random

import pytest
from test_export_peers import needs_nusmv

from peers import nusmv
from reoverify import loads
from reoverify.lowering.system import TransitionSystem
from reoverify.lowering.terms import TRUE, evaluator, symbols
from reoverify.writers.exports.smv import write_smv
from reoverify.writers.exports.smv.enabledness import Enabledness

# It can stop for good, from `n == 2`, unless it is `endless`.
MODEL = """
    CONST endless = false;
    MODULE Gate { in: A; out: B; var: int(0,3) n; var: bool open;
      up: n < 2 -[ {A} ]-> n := n + 1 & open := #A == 1;
      n > 0 & n < 3 & open -[ {B} ]-> n := n - 1;
      n == 2 -[ {} ]-> n := (endless ? 0 : 3);
      n == 0 -[ {} ]-> open := !open; }
    CIRCUIT main { g = new Gate(a; m); f = new FIFO1(m; b); }
"""
STATE = ["g.n == 0", "g.n == 3", "g.open", "f.full", "deadlock", "enabled(b)", "enabled(a & b)", "enabled(#a == 1)"]
STEP = ["a", "b", "#a == 1", "{a, b}", "epsilon", "stopped", "g.up", "next(g.n) > g.n"]
SHAPES = {
    "LTL": ["G @", "F @", "X @", "(@ U @)", "(@ W @)", "(@ R @)", "[a ; b] @", "<(!b)* ; a> @", "once g.open"],
    "CTL": ["AG @", "EF @", "AF @", "EG @", "EX @", "AX @", "A[@ U @]", "E[@ U @]", "A[@ W @]"],
    "MU": ["[true*] @", "[a . (!b)*] @", "[true* . b] @", "[tau . a(1)] @", "(<b> true && @)", "<true> @"],
}
FAIRNESS = ["", "FAIR b;", "WEAK_FAIR a;", "STRONG_FAIR a;"]


def formula(random, logic, depth):
    if logic == "MU":
        inner = formula(random, logic, depth - 1) if depth else random.choice(["false", '"g.open"', "<a> true"])
        return random.choice(SHAPES[logic]).replace("@", inner)
    if not depth:
        return f"({random.choice(STATE + STEP * (logic == 'LTL'))})"
    shape = random.choice([*SHAPES[logic], "!@", "(@ & @)", "(@ -> @)"])
    return "(" + re.sub("@", lambda _: formula(random, logic, random.randrange(depth)), shape) + ")"


@needs_nusmv
@pytest.mark.parametrize("seed", range(8))
def test_random_properties(seed, tmp_path):
    random, logics = Random(seed), ["LTL", "CTL"] * 6 + ["MU"] * 6
    claims = "".join(
        f"PROPERTY p{k}: {logic} {formula(random, logic, 3 if k < 12 else k % 3)};\n" for k, logic in enumerate(logics)
    )
    model = loads(MODEL + FAIRNESS[seed % 4] + claims, defines={"endless": seed >= 4}, engine="bdd")
    verdicts = nusmv(tmp_path, write_smv(model.network))[1]
    assert (verdicts.pop("deadlock_free"), verdicts.pop("no_run_time_error", True)) == (seed >= 4, True)
    assert verdicts == {name: model.check(property=name).holds for name in verdicts}
    assert len(verdicts) >= (6 if seed % 4 else 15)


@pytest.mark.parametrize(
    ("claim", "line"),
    [
        ("INVARIANT p: g.n < 3;", "INVARSPEC NAME p := g_n < 3;"),
        ("PROPERTY p: MU [true*] <true> true;", "INVARSPEC NAME p := !deadlock;"),
        ("PROPERTY p: LTL G F b;", "LTLSPEC NAME p := G (F b);"),
        ("PROPERTY p: CTL AG EF g.open;", "CTLSPEC NAME p := AG (EF g_open);"),
        ('PROPERTY p: MU ["a" . "b"] false;', "LTLSPEC NAME p := (!(a & !stopped)) | (X (!(b & !stopped)));"),
        ("PROPERTY p: MU nu X. <a> X;", "-- PROPERTY p is left out: it is beyond CTL."),
        ("PROPERTY p: LTL [(a ; b)*] g.open;", "-- PROPERTY p is left out: it repeats a sequence of steps."),
    ],
)
def test_how_a_property_is_written(claim, line):
    assert line in write_smv(loads(MODEL + claim).network).splitlines()


@pytest.mark.parametrize("guard", ["x < #A and #A < #B and #B < y", "#A * #B == x + y + 2", "#A == x + 3 and #B < y"])
def test_the_condition_for_having_a_step_is_exact(guard):
    text = "TYPE Data = int(0,9); MODULE M { in: A, B; var: Data x := ?; var: Data y := ?; -[ {A, B} & @ ]-> ; }"
    condition = Enabledness(TransitionSystem(loads(text.replace("@", guard.replace("and", "&"))).network)).of(TRUE)
    cells, code = sorted(symbols([condition]), key=lambda one: one.value), compile(guard.replace("#", ""), "", "eval")
    pairs = list(product(range(10), repeat=2))
    for x, y in pairs:
        expected = any(eval(code, {"x": x, "y": y, "A": a, "B": b}) for a, b in pairs)
        assert evaluator(dict(zip(cells, (x, y), strict=True)))(condition) == expected


def test_without_a_condition_for_deadlocks_only_invariants_are_written():
    text = "TYPE Data = int(0,999999); MODULE M { in: A; var: Data x; -[ {A} & #A % 1000 > x ]-> x := #A; }"
    written = write_smv(loads(text + "INVARIANT p: x < 5; PROPERTY q: LTL F x == 3;").network)
    assert "INVARSPEC NAME p" in written and "PROPERTY q is left out" in written and "check_fsm" in written
