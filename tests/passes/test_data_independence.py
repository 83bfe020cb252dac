"""Checks on samples of the data against checks on all of them."""

from random import Random

import pytest

import reoverify
from comparing import answered_by, seeds
from reoverify.engines.bdd.checking.checker import Checker, ReductionThresholds
from reoverify.engines.bdd.engine import BddEngine
from reoverify.passes.data_independence import sampled as with_samples


def outcomes(text, questions, sampling):
    """For each question its verdict, failing products and length of a shortest run; and whether any was sampled."""

    def start(network):
        return BddEngine(Checker(network, thresholds=ReductionThresholds(wide_bits=0, share=float(sampling))))

    model, found, sampled = answered_by(start, reoverify.loads(text)), [], False
    for question in questions:
        try:
            result = model.check(**question)
        except reoverify.InputError as error:
            found.append(isinstance(error, reoverify.Fault) or error.code)
        else:
            # Samples do not tell how many states there are.
            sampled |= result.states is None
            shortest = result.run and question.get("ctl", "").startswith("AG !") and not result.failing
            found.append(
                (result.verdict, result.vacuous, set(result.failing or ()), shortest and len(result.run.steps))
            )
    return found, sampled


class Writer:
    """Mostly copies and tests of wide values, with now and then something that must keep them whole."""

    def __init__(self, seed, top):
        self.random, self.top = Random(seed), top
        self.pick, self.constants = self.random.choice, self.random.sample([0, 1, 2, 5, 6, top - 1, top], 3)

    def test(self, places):
        one, other = self.pick(places), self.pick(places)
        common = f"{one} {self.pick(['==', '!=', '<', '>='])} {self.pick(self.constants)}"
        rare = [f"{one} == {other}", f"{one} != {other}", f"{one} != {other}", f"{one} < {other}", f"{one} % 4 == 3"]
        return self.pick([common] * 12 + rare)

    def value(self, places):
        one, constant = self.pick(places), self.pick([3, *self.constants])
        chosen = f"({self.test(places)} ? {self.pick([one, 4])} : {constant})"
        return self.pick([one] * 12 + [constant, chosen] * 3 + [f"({one} + 1) % 8"])

    def questions(self, state, flow):
        def atom():
            return self.pick([self.test(state), self.test(state), f"enabled({self.test(flow)})"])

        def step():
            return self.test(flow)

        return [
            {},
            *({"ctl": f"AG !({atom()} & {atom()})"} for _ in range(3)),
            {"ctl": f"AG ({atom()} -> {self.pick(['EX', 'AX', 'EF', 'AF', 'EG'])} {atom()})"},
            {"ctl": f"E<step* ; ({step()}) ; ({step()})> {atom()}"},
            {"ltl": f"G ({step()} -> {self.pick(['F', 'X', 'G'])} {step()})"},
            {"ltl": f"F G {atom()}", self.pick(["fair", "weak_fair", "strong_fair"]): step()},
            {"mu": f'nu X. <"{step()}"> X'},
        ]


def random_circuit(seed):
    writer = Writer(seed, 127)
    pick, test, value = writer.pick, writer.test, writer.value
    channels = ["SYNC({}; {})", "LOSSY_SYNC_ND({}; {})", "Cell({}; {})", "Cell({}; {})", "SYNC_NONDET_DATA({}; {})"]
    channels += [
        "LOSSY_SYNC({}; {})",
        "SYNC_DRAIN_EQUAL_DATA({}, {};)",
        "FILTER_GREATER<5>({}; {})",
        "SYNC_DRAIN({}, {};)",
    ]
    parts = [
        f"f = new {pick(['FIFO1', 'FIFO1_FULL<6>', 'FIFO1_FULL_NONDET_VALUE'])}({{}}; {{}});",
        "g = new Cell({}; {});",
    ]
    parts += [f"new {pick(channels)};", f"if (P) {{{{ new {pick(channels[:2] + channels[4:])}; }}}}"]
    text = f"""FEATURE P; TYPE Data = int(0,127);
    MODULE Cell {{ in: A; out: B; var: {pick(["Data"] * 9 + ["int(0,100)"])} x := {pick(["?", 0, 5])};
      -[ {{A}} & {pick(["true", test(["#A", "x"])])} ]-> x := {value(["#A"])};
      {pick(["", test(["x"])])} -[ {{B}} & #B == {value(["x"])} ]-> {pick(["", "x := ?", "x := 2"])}; }}
    CIRCUIT main {{ a = NODE; b = NODE; c = NODE;
      {" ".join(part.format(*writer.random.sample("abcd", 2)) for part in parts)} }}"""
    return text, writer.questions(["f.buffer", "g.x"], ["#a", "#b", "#c"])


def random_module(seed):
    writer = Writer(seed, 15)
    pick, test, value = writer.pick, writer.test, writer.value
    state, flow = ["s.m", "s.n", "v[0]", "v[1]", "v[k]"], ["#A.m", "#A.n", "#B.m"]
    lines = []
    for _ in range(3):
        readable = [*state, *flow[:2]]
        updates = [f"s.m := {value(readable)}", f"{pick(state[2:])} := {pick(['?', value(readable)])}", "k := 1 - k"]
        updates += [pick([f"u.n := {value(readable)}", "u := ?", "u.b := true", "u := Either{n: 3}"])]
        updates[0] = pick([updates[0], "s := #A", "s := ?"])
        sends = ["true", "#B == s", "#B == #A", f"#B == Data{{m: {value(readable)}, n: {value(readable)}}}"]
        guard = pick(["true", test([*readable, "u.n"]), test(readable), "u.tag == n", "s != default", "#B == s"])
        chosen = " & ".join(writer.random.sample(updates, 2))
        lines.append(f"-[ {{A, B}} & ({guard}) & {pick(sends)} ]-> {chosen};")
    text = f"""TYPE N = int(0,15); TYPE Data = struct {{ N m; N n; }}; TYPE Either = tagged union {{ bool b; N n; }};
    MODULE M {{ in: A; out: B; var: Data s; var: N[2] v := [0, 6]; var: int(0,1) k; var: Either u;
      {" ".join(lines)} }}"""
    return text, writer.questions([*state, "u.n"], flow)


@pytest.mark.parametrize("model", [random_circuit, random_module])
@seeds(4)
def test_samples_give_the_same_answers(model, seed):
    sampled = 0
    for case in range(10 * seed, 10 * seed + 10):
        text, questions = model(case)
        (found, narrowed), (expected, _) = (outcomes(text, questions, on) for on in (True, False))
        assert found == expected, (case, text, questions)
        sampled += narrowed
    assert sampled


@pytest.mark.parametrize(
    ("module", "question", "holds"),
    [
        ("-[ {A} & #A != x & #A != y & #A != 0 ]-> x := #A & y := x;", "AG !deadlock", True),
        ("-[ {A} ]-> x := #A;", "AG !(x > 7 & x < 9)", False),
        ("-[ {A} ]-> x := #A & y := x;", "AG !(y < x & x - y == 77)", False),
        ("-[ {A} & #A > x ]-> x := #A;", "E<A{100}> true", True),
        ("-[ {A} ]-> x := #A;  x == 9 -[ ]-> lost := true;", "EF lost", True),
        ("var: bool b := ?;  -[ {A} ]-> x := (b ? 4 : 0);", "AG x != 4", False),
        ("var: Data[2] v := [0, 8];  var: int(0,1) k := ?;  -[ {A} ]-> x := v[k];", "AG enabled(A)", True),
        ("var: Data[2] v;  var: int(0,1) k := 1;  -[ {A} ]-> v[k] := #A;", "EF v[1] == 8", True),
        ("-[ {A} ]-> x := #A & y := x;  -[ {B} & #B == x & #B == y ]-> ;", "AG enabled(B)", False),
        ("-[ {A} ]-> x := #A;  -[ {B} & #B == x ]-> y := ?;  -[ {B} & #B == y ]-> ;", "AG enabled(#B == 5)", False),
        (
            "-[ {A} ]-> x := #A;  -[ {B} & #B == y ]-> ;  fallback -[ {B} & #B == x ]-> lost := true;",
            "EF lost",
            True,
        ),
        ("-[ {B} & #B == x ]-> lost := true;  -[ {B} & #B == y ]-> ;  -[ {A} ]-> x := #A;", "<<A, B>> F lost", True),
    ],
)
def test_what_needs_more_than_one_sample(module, question, holds):
    text = f"TYPE Data = int(0,1000); MODULE M {{ in: A; out: B; var: Data x; var: Data y; var: bool lost; {module} }}"
    assert outcomes(text, [{"ctl": question}], True)[0][0][0] == ("holds" if holds else "fails")


def test_a_copy_that_may_overflow_is_not_sampled():
    text = "TYPE Data = int(0,1000); MODULE M { in: A; var: int(0,999) x; -[ {A} ]-> x := #A; }"
    assert not with_samples(reoverify.loads(text).network, []).samples


def test_wide_data_in_many_buffers_is_checked_with_real_values():
    model = reoverify.builtin(
        "FIFO<40>", data_domain="struct { int(0,65535) id; int(-5,1000000) load; bool[8] flags; }"
    )
    assert model.check() and model.check(ltl="G (#A.id == 4711 -> F #B.id == 4711)")
    run = model.check(ltl="G !(#B.load > 123456)").run
    assert len(run.steps) == 41 and run.steps[0]["flow"]["A"]["load"] == run.steps[-1]["flow"]["B"]["load"] == 123457


def test_what_a_queue_only_stores_and_passes_on_is_independent():
    text = """TYPE Data = int(0,15);
    MODULE Q { in: A; out: B; var: queue<Data, 2> q; var: Data last;
      len(q) < 2 -[ {A} ]-> { let item = #A; q := append(q, item); last := item; }
      len(q) > 0 -[ {B} & #B == head(q) ]-> { last := q[0]; q := tail(q); } }"""
    questions = [{"ltl": "G (#A == 5 -> F #B == 5)"}, {"ltl": "G (last == 5 -> once #A == 5)"}, {"ltl": "G #B != 5"}]
    for question in questions:
        found, sampled = outcomes(text, [question], sampling=True)
        assert sampled and found == outcomes(text, [question], sampling=False)[0]
