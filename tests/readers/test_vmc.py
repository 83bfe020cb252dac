"""The VMC language, v-ACTL's syntax and preservation, the export, and the examples."""

from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reoverify
from commands import EXAMPLES, run, run_json
from reoverify.errors import InputError, LimitError

MIXED = "P = a.Q + b(may).R  Q = c.P + d(may).nil  R = c.R + e(1,x).Q  net SYS = P"


def load(text, **options):
    return reoverify.loads(text, "vmc", **options)


def verdicts(model, formula, **options):
    result = model.check(actl=formula, **options)
    return result.details.get("modal_verdict"), (~result.failing).count


@pytest.mark.parametrize(
    ("text", "states", "products"),
    [
        ("P = nil", 1, 1),
        ("P = a.\u200bP", 1, 1),
        ("P = a;c;P + b(must).c().P /* two\r\nlines */ -- end", 3, 1),
        ("P = a.([1=1] P)", 1, 1),
        ("P = a.([1=1] P + [1!=1] P)", 2, 1),
        ("Q(X) = c.nil  R(Y) = c.nil  P = a.Q(1) + b.R(1) + d.R(x) + e.nil", 7, 1),
        ("P = a(?X).P", 1, 1),
        ("P = a(?X,X+1).b(X).nil  Q = a(2,?Y).c(Y).nil  net S = P /a/ Q", 5, 1),
        ("P = a(?X).b.nil  Q = a(1).nil  net S = (P /a/ P) /a/ Q", 5, 1),
        ("P = a.nil  Q = b.nil  net S = P /a/ P /a/ Q", 2, 1),
        ("P(N) = [N /= 0] a(N).P(N/2)  net S = P(-7)", 4, 1),
        ("P(N) = [N /= 700] a.P(N+7)  net S = P(0)", 101, 1),
        ("P(N,F) = [N < 12] a(F).P(N+1,F*N)  net S = P(1,1)", 12, 1),
        ("P(N) = a.P(N+9)  Q(K) = [K < 9] a.Q(K+1)  net S = P(0) /a/ Q(0)", 10, 1),
        ("P = a(optional).nil + b.a.nil", 3, 1),
        ("P = a.nil + b.a(may).nil  Q = c.nil  net S = P /b/ Q", 4, 1),
        ("Größe(state) = süß(may,state).Größe(é)  net S = Größe(1)", 2, 2),
        ("P = a(may).nil + b(may).nil + c(may).nil  Constraints { a REQ (b OR ~c) ~a OR ~b }", 2, 5),
    ],
)
def test_counts(text, states, products):
    info = load(text).info()
    assert (info.states, info.products) == (states, products)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("P = a.P  P = b.P", "'P' is defined twice"),
        ("P = a.Missing", "no process 'Missing'"),
        ("P(X) = a.P", "takes 1 argument"),
        ("P(X) = a.nil", "is the system"),
        ("P = a(1).a.nil", "'a' has 0 value"),
        ("P(X) = a(?X).nil  net S = P(1)", "'X' is already declared"),
        ("P = Q + a.nil  Q = [1=1] P", "calls itself"),
        ("P = a.nil  net S = T  net T = P", "'T' is a net"),
        ("P(X) = a.P(?Y)", "only an action"),
        ("P = a(1/0).nil", "division by zero"),
        ("P = a.Q(x+1)  Q(X) = P  net S = P", "applied to a symbol"),
        ("P = a.nil + [1/0 = 1] nil", "division by zero"),
        ("P(N) = a(6/N).P(N-1)  net S = P(3)", "division by zero"),
        ("P = a(1*2+3).nil", "parentheses"),
        ("P = a(8/2*2).nil", "parentheses"),
        ("P = a.nil  net S = P /a/ P // P", "parentheses"),
        ("P = a(may).nil  Constraints { a ALT typo }", "no action 'typo'"),
        ("P = a(may).nil  Constraints { ~a ALT a }", "unexpected"),
        ("P = a.b.nil  Constraints { a EXC b }", "no product"),
        ("P = a.nil /* open", "never closed"),
    ],
)
def test_a_wrong_model_is_refused_at_its_place(text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        load(text).info()
    assert caught.value.where


def test_a_fault_that_is_out_of_reach_is_none():
    assert load("P = a.Q  Q = b(1/0).nil  R = c.R  net S = P /a/ R").info().states == 1
    assert load("P = a(1).Q(1/0)  Q(X) = nil  R = a(2).R  net S = P /a/ R").info().states == 1


@pytest.mark.parametrize("step", ["N+1", "N-2", "N*2", "N*N"])
def test_an_infinite_model_hits_a_limit(step):
    with pytest.raises(LimitError):
        load(f"P(N) = a.P({step})  net S = P(2)")


@pytest.mark.parametrize(
    ("text", "states"),
    [
        (
            "P(X) = tick.P(X+1)  T(I,J) = [J < 49] tick.T(I,J+1) + [J = 49] [I < 49] tick.T(I+1,0)"
            " net S = P(0) /tick/ T(0,0)",
            2500,
        ),
        ("P(X,Y) = [X < 9000] a(X*Y).P(X+1,Y+2)  net S = P(0,0)", 9001),
        ("P(X) = [X/20 < 20] a.P(X+1)  net S = P(0)", 401),
        ("P(X) = a.Q(X-3)  Q(Y) = a.P(Y*2)  T(I) = [I < 30] a.T(I+1)  net S = P(1) /a/ T(0)", 31),
    ],
)
def test_numbers_that_no_guard_bounds_may_still_be_finite(text, states):
    assert load(text).info().states == states


def test_a_value_that_is_sent_on_and_on_gets_a_narrow_type():
    text = "P(N) = a(?K).([K > 1] P(N+K) + [K <= 1] P(N)) + [N > 0] a(N).P(0)  net S = P(2) /a/ P(0)"
    assert load(text).network.nodes[0].type.high < 1000


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("false and true or true", "parentheses"),
        ("<a and may or b> true", "parentheses"),
        ("AG min Y: <a> Y or true", "parentheses"),
        ("[e($v,*)] %v = 1-1-1", "parentheses"),
        ("max Y: (Y implies false)", "not monotone"),
        ("<a> P", "'P' is not bound"),
        ("<e(%v,*)> true", "'%v' is not bound"),
        ("<e($v,%v)> true", "'%v' is not bound"),
        ("<e($v,$v)> true", "already bound"),
        ("<not e($v,*)> true", "under 'not' or 'or'"),
        ("<a or (b and e($v,*))> true", "under 'not' or 'or'"),
        ("AG {e($v,*)} true", "cannot bind"),
        ("E[true {e($v,*)} U true]", "cannot bind"),
        ("<typo> true", "no action 'typo'"),
        ("AG [e($v,$w)] %v = %w + 1", "applied to a symbol"),
        *((text, "unexpected") for text in ("<<a>> true", "[[a]] true", "ET true", "<*> true", "<$v> true")),
    ],
)
def test_a_wrong_formula_is_refused(formula, cause):
    with pytest.raises(InputError, match=cause):
        load(MIXED).check(actl=formula)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("¬⟨b⟩□ True ∧ ⟨a⟩□ TRUE", ("holds", 2)),
        ("μY. (⟨d⟩ true ∨ ⟨⟩ Y)", ("holds", 2)),
        ("nu Y. ([e] False & [] Y)", ("fails", 2)),
        ("final | ~<b> true", ("fails", 2)),
        ("false -> false => false", ("holds", 4)),
        ("true or false and false", ("holds", 4)),
        ("AG <a> true or <a> true", ("holds", 4)),
        ("EF {e($v,$w)} (%v >= 2/2 and %w != y)", ("holds", 2)),
        ("EF <e(1)> true or <a(*)> true", ("fails", 0)),
        ("<may> true", ("holds", 0)),
    ],
)
def test_spellings(formula, expected):
    assert verdicts(load(MIXED), formula) == expected


@pytest.mark.parametrize(
    ("constraint", "formula", "fragment", "preserved"),
    [
        ("", "[a] [c] false", "v-ACTL□", True),
        ("", "[a] false", "v-ACTL□", False),
        ("", "<c> true", "v-ACTL⁻", True),
        ("", "EF {c} true", "v-ACTL⁻", False),
        ("", "[may] false", None, False),
        ("", "not FINAL", None, False),
        ("", "AF {c} true", "v-ACTLive□", False),
        ("", "AF {a} true", "v-ACTLive□", True),
        ("LIVE", "AF {c} true", "v-ACTLive□", True),
        ("b OR b", "AF {c} true", "v-ACTLive□", True),
    ],
)
def test_preservation(constraint, formula, fragment, preserved):
    details = load(f"P = a.b(may).c.nil  Constraints {{ {constraint} }}").check(actl=formula).details
    assert (details["fragment"], details["preserved"]) == (fragment, preserved)


def test_unknown_actions_can_be_allowed():
    model = load("P = a(may).nil  Constraints { a ALT typo }")
    assert verdicts(model, "<a> true and [other] false", allow_unknown_actions=True) == ("holds", 1)


def test_choosing_products_keeps_the_modal_system():
    model = load(MIXED, product="!b")
    assert set(model.products()) == {frozenset(), frozenset("d")}
    assert model.info().states == 4
    assert verdicts(model, "<b> true") == ("holds", 0)
    with pytest.raises(InputError, match="no product"):
        load("P = a(may).b(may).nil", product="b & !a").products()


def test_the_other_logics_speak_of_products():
    model = reoverify.load(EXAMPLES / "bike_sharing.vmc")
    assert model.check(ctl="AG Station[0].N + Station[1].N <= 1")
    assert set(model.check(ltl="G !redistribute").failing) == {frozenset(["redistribute"])}
    assert set(model.check(mu="[true*] <true* . bike(s1)> true").failing) == set()
    assert reoverify.load(EXAMPLES / "coffee.vmc").check()


@pytest.mark.parametrize(
    ("name", "total", "expected"),
    [
        (
            "coffee.vmc",
            13,
            {
                "AG [sugar] AF {pour_sugar} true": ("holds", 13),
                "AG ((not <sugar># true) or <no_sugar># true)": ("holds", 13),
                "[dollar] EF {cappuccino} true": ("holds", 11),
            },
        ),
        (
            "coffee_ringing.vmc",
            10,
            {
                "[dollar] EF <unsugared_cappuccino> true": ("holds", 6),
                "(EF <sugared_cappuccino> true) and EF <unsugared_cappuccino> true": ("holds", 2),
            },
        ),
        (
            "vending.vmc",
            12,
            {
                "[behaviour] not E[true {not tea} U {serveTea} true]": ("holds", 12),
                "[behaviour] [pay] AF {takePaid} true": ("fails", 9),
            },
        ),
        (
            "bike_sharing.vmc",
            2,
            {
                "AG [request($s)] EF {bike(%s) or nobike(%s)} true": ("holds", 2),
                "AG [request($s)] AF {bike(%s)} true": ("fails", 0),
                "EF {redistribute} true": ("holds", 1),
            },
        ),
        (
            "vending.dot",
            12,
            {
                "AG AF {pay or free} true": (None, 12),
                "AG [open] AF {close} true": (None, 12),
                "AG AF {cancel or serveSoda or serveTea} true": (None, 12),
                "not E[true {not tea} U {serveTea} true]": (None, 12),
                "[pay] AF {take or cancel} true": (None, 12),
                "[pay] AF {take} true": (None, 9),
            },
        ),
    ],
)
def test_examples(name, total, expected):
    model = reoverify.load(EXAMPLES / name)
    assert model.products().count == total
    assert {formula: verdicts(model, formula) for formula in expected} == expected


def test_command_line():
    arguments = "check", EXAMPLES / "bike_sharing.vmc", "--actl", "AG [redistribute] false"
    (result,) = run_json(*arguments, status=1)["results"]
    assert (result["modal_verdict"], result["products"]["failing"]) == ("fails", "redistribute")
    shown = run(*arguments).stdout
    assert "On the modal system it fails" in shown and "redistribute(s2,s1,1)" in shown


def test_actl_on_a_connector():
    fifo = reoverify.builtin("FIFO1", data_domain="int(0,2)")
    assert fifo.check(actl="AG [A($v)] AX {B(%v)} true")
    assert not fifo.check(actl="AG [A($v)] AX {B(0)} true")


def exported(model, tmp_path):
    model.export(tmp_path / "out.vmc")
    return load((tmp_path / "out.vmc").read_text("utf-8"))


@pytest.mark.parametrize("seed", range(12))
def test_an_exported_fts_keeps_its_products_and_their_behaviour(seed, tmp_path):
    random, features = Random(seed), [f"F{k}" for k in range(7)]

    def expression(depth):
        if not depth:
            return random.choice(["", "not "]) + random.choice(features)
        return f"({expression(depth - 1)} {random.choice(['and', 'or', 'or', 'xor'])} {expression(depth - 1)})"

    lines = [f'FM="{expression(3)} or F0 and F1 and F2"', "0 [initial=True]"]
    for k in range(7):
        source, target, action = random.randrange(min(k + 1, 4)), random.randrange(4), random.choice("ab")
        lines.append(f'{source} -> {target} [label="{action} | {expression(k % 4)}"]')
    fts = reoverify.loads(f"digraph {{ {'; '.join(lines)} }}", "dot")
    mts = exported(fts, tmp_path)
    kept = frozenset(mts.network.features.names).intersection(features)
    assert mts.products().count == fts.products().count

    def renamed(letter):
        return f"({' or '.join(name for name in mts.nodes if name.partition('_')[0] == letter) or 'false'})"

    for formula in ("AG not FINAL", "EF <{a}> <{b}> true", "[{a}] AF {{{b}}} true", "<{b}> [{a}] false"):
        before = fts.check(actl=formula.format(a="a", b="b"), allow_unknown_actions=True).failing
        after = mts.check(actl="[behaviour] " + formula.format(a=renamed("a"), b=renamed("b"))).failing
        assert {one & kept for one in before} == {one & kept for one in after}


def test_export_with_values_and_of_one_product(tmp_path):
    formula = "EF {redistribute(s2,s1,1)} true"
    family = exported(reoverify.load(EXAMPLES / "bike_sharing.vmc"), tmp_path)
    assert verdicts(family, f"[behaviour] {formula}") == ("holds", 1)
    product = exported(reoverify.load(EXAMPLES / "bike_sharing.vmc", product="redistribute"), tmp_path)
    assert (product.info().states, product.products().count) == (14, 1)
    assert product.check(actl=formula.replace("EF", "EF#")).details["modal_verdict"] == "holds"


def test_export_renames_what_vmc_cannot_spell(tmp_path):
    text = 'digraph { net [initial=True]; net -> "a b" [label="nil(may) | OR"]; "a b" -> net [label="nil(x) | True"] }'
    assert exported(reoverify.loads(text, "dot"), tmp_path).products().count == 2


def mutations(text, words):
    pieces = text.split()
    changes = st.lists(st.tuples(st.integers(0, len(pieces) - 1), st.sampled_from([*pieces, *words, ""])), max_size=3)
    return changes.map(lambda chosen: " ".join(dict(chosen).get(k, piece) for k, piece in enumerate(pieces)))


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    mutations(
        "P ( X ) = a ( may , X + 1 ) . P ( 0 ) + [ X < 2 ] b ( ? Y ) . P ( Y ) Q = b ( s ) . nil "
        "net S = P ( 1 ) / b / Q Constraints { a OR ~ b LIVE }",
        ["*", "-", "//", "/*", "\0", "REQ"],
    )
)
def test_any_model_is_read_or_refused(text):
    with suppress(InputError, LimitError):
        assert load(text).info().products > 0


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    mutations(
        "max Y : ( AG [ e ( $v , * ) ] # E [ %v > 0 { not may } U { a or b } Y ] and AF < > FINAL )",
        ["EX", "W", "implies", "min", "%w", "/", '"'],
    )
)
def test_any_formula_is_answered_or_refused(formula):
    with suppress(InputError, LimitError):
        assert load(MIXED).check(actl=formula).details["modal_verdict"] in ("holds", "fails")


def test_a_variable_that_is_out_of_scope_has_no_value():
    model = load("P(X) = dec.P(X-1) + stop.Q  Q = back.P(3)  R = dec.dec.nil  net S = P(5) /dec/ R")
    assert not model.check(ctl="EF (P.state == Q & (P.X <= 5 | P.X != 4 | P.X + 1 > 0))")
    assert model.check(ctl="EF P.X == 1 & !EF P.X < 1 & AG (P.state == Q -> !(P.X == 3))")
    steps = model.check(ltl="G !back").to_json()["evidence"]["steps"]
    assert [step["changes"] for step in steps] == [{"P.state": "Q"}, {"P.state": "P", "P.X": 3}]
