"""The constructs for protocols, one by one."""

import re

import pytest

from commands import EXAMPLES, run, run_json
from family_samples import fuzz
from reoverify import Fault, InputError, LimitError, load, loads
from reoverify.interpreter.graph import explore

COLOUR = "TYPE Colour = enum{RED, GREEN, BLUE};"
PAIR = "TYPE Q = queue<bool, 2>;"
ADDRESS = "TYPE U = tagged union { signal none; Data to; };"
ENDS = "MODULE P { out: bool A; -[ {A} ]-> ; } MODULE C { in: int(0,2) B; -[ {B} ]-> ; }"


def module(items, before=""):
    return f"{before} MODULE M {{ {items} }}"


def main(script, before=""):
    return f"{before} CIRCUIT main {{ {script} }}"


@pytest.mark.parametrize(
    ("text", "states", "transitions"),
    [
        # There are 7 queues of up to two Booleans, whoever picks them.
        (module("var: Q q := ?;", PAIR), 7, 0),
        (module("var: Q q; -[ ]-> q := ?;", PAIR), 7, 49),
        (module("var: Q[2] q; -[ ]-> { q[1] := ?; }", PAIR), 7, 49),
        (module("in: Q A; out: Q B; -[ A ^ B ]-> ;", PAIR), 1, 14),
        (main("new FIFO1(A; B);", "TYPE Data = tagged union { signal none; queue<bool, 2> some; };"), 9, 16),
        (main("new C(A; B);", "TYPE Data = queue<bool, 2>; CIRCUIT C { source[0] = n; sink[0] = n; }"), 1, 7),
        (module("var: set<Q> s; len(s) < 1 -[ ]-> { choose (q in Q); s := s + set{q}; }", PAIR), 8, 7),
        (module("var: Q q := queue{true, false}; -[ ]-> q := tail(append(q, q[0]));", PAIR), 2, 2),
        (module("var: Q q := queue{false}; -[ ]-> q[0] := !head(q);", PAIR), 2, 2),
        (module("var: set<int(0,1)> s := ?; var: set<int(1,5)> t; -[ ]-> t := s - set{0} + set{5};"), 8, 8),
        (module("var: int(0,1000000) x := ?; var: int(0,9) y := ?; init: x + y == 500000; init: y > 6;"), 3, 0),
        (module("var: bool[40] b := ?; init: COUNT(i in 0..39; b[i]) == 39;"), 40, 0),
        (module("in: int(0,2) A; out: int(0,2) B[2]; -[ {A, B[#A]} & #B[#A] == #A & #A < 2 ]-> ;"), 1, 2),
        (module("in: Colour A; out: signal B[Colour]; -[ {A, B[#A]} ]-> ;", COLOUR), 1, 3),
        (module("out: B; out: signal D[3]; -[ {B, D[#B]} ]-> ;"), 1, 2),
        # An index without a value is harmless where the flow does not read it.
        (module("in: A, C; out: signal B[2]; -[ {A} | {C, B[#C]} ]-> ;"), 1, 4),
        (module("in: A; out: signal B[bool]; var: Q q := ?; -[ {A} | len(q) > 0 & {B[head(q)]} ]-> ;", PAIR), 7, 20),
        (module("out: signal B[bool]; var: Q q := ?; -[ AND(i in 0..len(q) - 1; B[q[i]]) ]-> ;", PAIR), 7, 14),
        (module("in: A, B[2]; var: U u := ?; -[ u.tag == to ? {B[u.to]} : {A} ]-> ;", ADDRESS), 3, 6),
        (module("in: C[bool], B[2]; var: Q q := queue{true}; -[ {C[head(q)], B[#C[head(q)]]} ]-> ;", PAIR), 1, 4),
        (module("var: set<Colour> s := set{RED, BLUE}; for (c in s) { -[ ]-> s := s - set{c}; }", COLOUR), 4, 4),
        (module("var: int(0,3) x; let a = b + 1; let b = x; a < 4 -[ ]-> x := a;"), 4, 3),
        (module("in: int, tagged[2], struct; -[ {int, tagged} ]-> ;"), 1, 8),
        (module("var: bool assert; var: bool[1] choose; -[ ]-> { assert := true; choose[0] := assert; }"), 2, 2),
        # A built-in takes its type from a statement that comes later, and through a nested circuit.
        (main("f = new FIFO<2>(x; y); new C(y;);", ENDS), 16, 36),
        (main("new P(; x); new P(; y); new SYNC_DRAIN(x, z;); new SYNC_SPOUT(; z, w); new C(w;);", ENDS), 1, 38),
        (main("new P(; x); new TRANSFORMER<f>(x; y);", f"{ENDS} {COLOUR} FUNCTION Colour f(bool b) = RED;"), 1, 2),
        (main("new M(a;); new READER(a[1];);", "TYPE One = int(1,1); MODULE M { in: A[One]; -[ {A} ]-> ; }"), 2, 2),
        (main("new WRITER<2>(; x); new FILTER_LESS<3>(x; y); new C(y;);", ENDS), 2, 1),
        (main("new GENERIC_ASYNC<2, 3>(a; b); new READER(b[2];);", "TYPE Data = signal;"), 2, 9),
    ],
)
def test_sizes(text, states, transitions):
    network = loads(text).network
    graph = explore(network)
    assert (len(graph.steps), len(graph.transitions(network))) == (states, transitions)
    assert loads(text).info().states == states


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("var: Q q; -[ ]-> q := ^append(q, true);", "more than 2 item"),
        ("out: Q B; var: Q q := queue{true, true}; -[ {B} & #B == ^append(q, true) ]-> ;", "more than 2 item"),
        ("out: Data[bool] B; var: int(0,3)[2] m := [2, 3]; -[ {B} & ^m == #B ]-> ;", "would be sent"),
        ("out: B[bool]; var: Q q := queue{true}; -[ {B[head(q)]} & ^#B[head(q)] == 2 ]-> ;", "would be sent"),
        ("out: B[bool]; var: Q q; -[ {B[^head(q)]} ]-> ;", "head of an empty queue"),
        ("out: B[2]; var: Data x; -[ {B} & AND(i in 1 - x..0; ^#B[i] == x + 1) ]-> x := 1;", "value for B[0]"),
        ("var: Q q; len(^tail(q)) == 0 -[ ]-> ;", "tail of an empty queue"),
        ("var: Q q := queue{true}; q[^1] -[ ]-> ;", "past the length"),
        ("var: Q q; -[ ]-> { let unused = ^head(q); }", "head of an empty queue"),
        ("var: int(0,1) x; -[ ]-> { ^x := 2; x := 0; }", "outside int(0,1)"),
        ("var: int(0,1) x; -[ ]-> { ^x := x + 1; }", "2 would be stored in x"),
        ("in: A; var: Data x; -[ ]-> { ^x := #A; x := 0; }", "silent port"),
        ("var: int(0,3) x; var: set<int(0,1)> s; -[ ]-> s := s + ^set{x} & x := 2;", "outside int(0,1)"),
        ("var: int(0,3) x := 3; out: B[2]; -[ {B[^x]} ]-> ;", "outside the array of ports"),
        ("var: bool[3][2] a; var: int(0,2) x := 2; a[^x][0] -[ ]-> ;", "T[a][b] is b arrays of a"),
        ("var: int(0,9) x; -[ ]-> { x := ?; ^assert x != 7; }", "assertion x != 7"),
        ("var: Q q := ?; init: ^head(q);", "head of an empty queue"),
    ],
)
def test_run_time_errors(items, message):
    text = module(items, PAIR)
    with pytest.raises(Fault, match=re.escape(message)) as caught:
        loads(text.replace("^", "")).info()
    assert caught.value.where.offset == text.index("^")


@pytest.mark.parametrize(
    "text",
    [
        module("out: B; -[ {B} & #B == 1 ]-> { assert #B == 1; }"),
        module("out: B[2], C; var: Data x := ?; -[ {B, C} & AND(i in 0..x; #B[i] == #C + 1) & #C == 0 ]-> ;"),
        module("out: B[2]; var: Data x := ?; -[ AND(i in 0..x; AND(j in x..0; #B[i] == x + 1)) ]-> ;"),
        main(
            "new M(; x); new R(x;);",
            "MODULE M { out: B; -[ {B} & #B == 1 ]-> { assert false; } } MODULE R { in: A; -[ {A} & #A == 0 ]-> ; }",
        ),
        module("var: int(0,2) x; var: int(0,2) y; -[ ]-> { x := ?; y := x; }"),
        module("var: int(0,2) x := 2; var: bool[2] a; -[ ]-> { if (x < 2) { a[x] := true; } }"),
    ],
)
def test_what_cannot_happen_is_no_error(text):
    assert loads(text).info().states


@pytest.mark.parametrize("shape", ["{}", "{}[2]", "struct {{ {} inner; }}", "queue<{}, 1>"])
def test_a_queue_keeps_its_contents_in_a_type_with_other_bounds(shape):
    narrow, wide = (shape.format(f"queue<int({low},1), 2>") for low in (1, 0))
    model = loads(module("var: Narrow a := ?; var: Wide b; -[ ]-> b := a; -[ ]-> a := same(a);", f"""
        TYPE Narrow = {narrow}; TYPE Wide = {wide}; FUNCTION Wide same(Wide w) = w;"""))  # fmt: skip
    assert model.check(ctl="AG OR(w in Wide; w == b) & EX (a == b & b == a) & (a == default <-> a == b)")


@pytest.mark.parametrize(
    "claim",
    [
        "q == tail(queue{1, 2})",
        "q != queue{2, 2, 2} & queue{2} != queue{2, 2}",
        "AX q == queue{1}",
        "first(m) == 2",
        "first([[2, 3]]) == 2",
    ],
)
def test_a_value_takes_the_encoding_of_its_context(claim):
    items = "var: queue<int(0,3), 2> q := queue{2}; var: int(0,3)[2][1] m := [[2, 3]];"
    before = "TYPE Id = int(1,2); FUNCTION Data first(int(0,3)[Id][1] table) = table[0][1];"
    assert loads(module(items + "-[ ]-> { let t = queue{1}; q := t; }", before)).check(ctl=claim)


@pytest.mark.parametrize(
    "atom",
    ["len(#A) == 0", "#A <= set{RED}", "#A - set{RED} == set{}", "m[#B] == 0", "min(#C, 0) == 0", "0 in set{0, #C}"],
)
def test_a_comparison_that_reads_a_silent_port_is_false(atom):
    model = loads(module("in: set<Colour> A; in: Colour B; in: C; var: Data[Colour] m; -[ ]-> ;", COLOUR))
    assert model.check(ltl=f"G !({atom})")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            main("new P(; x); f = new FIFO1; JOIN(x, f.A); new C(y;); ^JOIN(y, f.B);", ENDS),
            "carries int(0,2) and P.A carries bool",
        ),
        (module("out: signal A; -[ {A} & ^#A == 0 ]-> ;"), "is a signal"),
        (module("var: int(0,3) x; ^init: x > 0;"), "declare it with := ?"),
        (module("var: Data[Colour] m; m[^0] == 0 -[ ]-> ;", COLOUR), "expected enum"),
        (module("var: set<Data> s; -[ ]-> s := s + ^1;"), "set{1}"),
        (module("let a = ^b; let b = a;"), "in terms of itself"),
        (module("var: Data x; -[ ]-> { let t = x; ^t := 1; }"), "not a variable"),
        (module("var: Data x; -[ ]-> { if (false) { x := ^y; } }"), "unknown name"),
        (module("var: Data x; -[ ]-> x^' = 1;"), "x := …"),
        (module("var: Data[2] a; -[ ]-> a := [a ^EXCEPT ![0] = 1];"), "a[i] := …"),
        (module("chan ^c = [2] of {int};"), "queue<T, n> c"),
        (module("var: bool a^, b;"), "a var: of its own"),
        (module("var: set<Data> s := set{0^..1};"), "lists its items"),
        (module("var: Data[2] a := ^0;"), "[0 for i in …]"),
        (module("byte ^y = 0;"), "var: int(0,3) y"),
        (module("for (i ^= 0; i < 3; i++) { }"), "for (i in 0..n - 1)"),
        (module("") + "for (i in bool) { INVARIANT a: true; INVARIANT ^a: true; }", "already a property 'a[false]'"),
    ],
)
def test_slips(text, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        loads(text.replace("^", ""))
    assert caught.value.where.offset == text.index("^")


@pytest.mark.parametrize(
    "formula, advice",
    [
        ("A ~> B", "G (p -> F q)"),
        ("A V B", "write R"),
        ("always A", "write G"),
        ("A until B", "U for 'until'"),
        ("G full", "'cell[0].full'"),
        ("G cell.full", "'cell[0].full'"),
    ],
)
def test_slips_in_formulas(formula, advice):
    with pytest.raises(InputError) as caught:
        loads("CIRCUIT main { cell[0] = new FIFO1(A; B); }").check(ltl=formula)
    assert advice in caught.value.suggestion


def test_looking_for_a_hint_hides_no_error():
    with pytest.raises(InputError) as caught:
        loads("FUNCTION bool f() = one; CIRCUIT main { new FIFO1(A; B); ap: p <=> other; }")
    assert [error.message for error in caught.value.all] == ["unknown name 'one'", "unknown name 'other'"]


@pytest.mark.parametrize("items", ["var: set<int(0,4096)> s;", "-[ ]-> { choose (i in 0..1000000); }"])
def test_limits(items):
    with pytest.raises(LimitError):
        loads(module(items))


def test_values_are_shown_as_their_items():
    text = "TYPE U = tagged union { signal ping; bool put; }; " + COLOUR
    items = (
        "out: signal go; var: set<Colour> s; var: queue<U, 2> q; -[ {go} ]-> s := set{BLUE, RED} & q := queue{U{ping}};"
    )
    result = loads(module(items, text)).check(ltl="G len(s) == 0")
    assert result.run.steps[0]["changes"] == {"s": ["RED", "BLUE"], "q": [{"ping": None}]}
    assert "s = [RED, BLUE], q = [{ping}]" in str(result)


def test_arrays_of_names_take_keys_and_variables():
    script = "for (c in Colour) { cell[c] = new FIFO1(put[c]; get[c]); ap: held[c] <=> cell[c].full; } "
    script += "new SEQUENCER<1>(; one);"
    model = loads(main(script, COLOUR) + "for (c in Colour) { PROPERTY fills: LTL G (put[c] -> X held[c]); }")
    assert model.properties == ["fills[RED]", "fills[GREEN]", "fills[BLUE]"] and model.check(property="fills[BLUE]")
    assert model.check(ltl="G (one <-> one[0])") and model.check(
        ctl="AG (cell[cell[RED].full ? RED : BLUE].full | !held[RED])"
    )


@pytest.mark.parametrize("type", ["int(-1,0)", "bool", "struct { Data a; }", "set<Data>", "bool[1][2]", "Q"])
def test_a_name_stands_for_all_of_its_transitions(type):
    items = "in: A; var: T x; go: -[ {A} ]-> ; for (i in T) { go: -[ ]-> x := i; }"
    model = loads(module(items, f"{PAIR} TYPE T = {type};"))
    assert model.check(ltl="G (go & AND(i in T; go[i] -> !A & X x == i))")
    assert model.check(ltl="G F A & AND(i in T; G F x == i)", weak_fair=["each go"])


@pytest.mark.parametrize(
    "items",
    [
        "let set_to(on) = y == on; set_to(off) -[ ]-> y := on;",
        "let off = x ? on : on; -[ ]-> y := off;",
        "-[ ]-> { let off = x ? off : on; x := true; y := off; }",
        "-[ ]-> { let before = p; x := true; y := before[false] ? on : off; }",
        "-[ ]-> { let row = table[x]; x := true; y := row[0] ? on : off; }",
        "let early = late; ap: first <=> early; ap: late <=> !x; first -[ ]-> y := on;",
    ],
)
def test_a_let_means_what_it_did_where_it_stands(items):
    state = "var: bool x; var: enum{off, on} y; for (b in bool) { ap: p[b] <=> x == b; ap: table[b][0] <=> !b; }"
    assert loads(module(state + items)).check(ctl="EX y == on")


def test_queues_that_are_sent_in_a_circle_have_one_state_for_their_contents():
    model = loads("""MODULE M { out: queue<bool, 1> B, C; var: queue<bool, 1> x;
        -[ {B, C} & #B == #C & #C == #B ]-> x := #B; }""")
    assert model.info().states == 3 and model.check(ctl="AG (len(x) == 0 -> x == queue{})")


def test_a_variable_index_selects_among_queues_of_any_capacity():
    model = loads(main("c[0] = new M<1>; c[1] = new M<2>;", "MODULE M<n> { var: queue<bool, n> q := ?; }"))
    assert model.check(ctl="len(c[0].q) == 1 -> c[len(c[0].q)].q == c[1].q")


def test_a_range_over_a_set_may_hold_a_temporal_formula():
    model = loads(module("var: set<Data> s := ?; for (i in s) { -[ ]-> s := s - set{i}; }"))
    assert model.check(ltl="G AND(i in s; F !(i in s))") and model.check(ctl="AG AND(i in s; EX !(i in s))")
    assert not model.check(ltl="OR(i in s; F !(i in s))") and not model.check(ctl="OR(i in s; EX true)")


@pytest.mark.parametrize(("claim", "status"), [("false", 0), ("true", 1)])
def test_an_expected_failure_decides_the_exit_status(claim, status, tmp_path):
    (path := tmp_path / "m.rsl").write_text(module("-[ ]-> ;") + f"INVARIANT odd fails: {claim};")
    assert run("check", path).returncode == status


def test_a_loop_of_properties_is_asked_for_by_its_name():
    found = run_json("check", EXAMPLES / "commit.rsl", "-D", "n=2", "--property", "consent")
    assert [result["name"] for result in found["results"]] == ["consent[1]", "consent[2]"]
    in_python = load(EXAMPLES / "commit.rsl", defines={"n": 2}).check(property="consent")
    assert [result.name for result in in_python.results] == ["consent[1]", "consent[2]"]


def test_fuzz():
    sample = """TYPE C = enum{R, G}; TYPE M = tagged union { signal ping; C put; };
    MODULE main { in: M a[C]; out: signal d; var: set<C> s := ?; var: queue<C, 2> q; var: int(0,3)[C] m;
      let big(b) = m[R] > b; init: len(s) < 2;
      for (c in C) { take: !big(2) -[ {a[c]} ]-> { choose (v in s; v != c); let u = v;
        if (#a[c].tag == ping) { q := tail(append(q, u)); } else { s := s - set{u}; } assert c in s; } }
      -[ {d} ]-> m := [COUNT(k in s; k == c) for c in C]; }"""
    fuzz(sample, ".rsl", lambda text, _: loads(text, system="main"))
