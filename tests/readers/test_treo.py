"""Treo, compared with RSL twins and with a direct reading of its rules."""

import re
from itertools import product as cartesian
from math import fmod
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_ect import BITS, behaviour, labels, visible

from locations import ROOT
from reoverify.errors import InputError, LimitError, ReoverifyError, Source
from reoverify.interpreter.graph import explore
from reoverify.interpreter.product_state import ProductState
from reoverify.language.checker import as_condition
from reoverify.language.parsing import MODELS
from reoverify.language.rules import new_scope
from reoverify.model.evaluation import Fault
from reoverify.readers import read_file, read_text
from reoverify.readers.options import ReadOptions

ALTERNATOR = ROOT / "examples" / "alternator.treo"
LIBRARY = (
    "sync lossy syncdrain asyncdrain fifo1 fifofull fifo lossyfifo1 syncfifo1 syncfifo1full"
    " merger xrouter barrier alternator sequencer shiftlossyfifo1"
)
IMPORTS = "".join(f"import reo.{name};" for name in LIBRARY.split())


def read(text, **options):
    return read_text(Source("main.treo", f"{IMPORTS}\n{text}"), ".treo", ReadOptions(**options))


def wiring(network):
    return [" ".join(network.nodes[node].name for node in instance.nodes) for instance in network.instances]


def unnamed_states(network):
    """The behaviour of a deterministic network, with states numbered as a search by label meets them."""
    [initial], transitions = behaviour(network)
    numbers, found = {initial: 0}, set()
    for state in (pending := [initial]):
        for label, target in sorted(
            (sorted(label), target) for source, label, target in transitions if source == state
        ):
            if target not in numbers:
                numbers[target] = len(numbers)
                pending.append(target)
            found.add((numbers[state], tuple(label), numbers[target]))
    return found


REFILLING = """MODULE main {{ in: a; out: b; var: bool full := {}; var: Data x := {};
  !full -[ {{a}} ]-> full := true & x := #a;  full -[ {{b}} & #b == x ]-> full := false & x := 0;
  full -[ {{a, b}} & #b == x ]-> x := #a; }}"""


@pytest.mark.parametrize(
    ("treo", "rsl"),
    [
        ("sync(a, b)", "new SYNC(a; b);"),
        ("lossy(a, b)", "new LOSSY_SYNC_ND(a; b);"),
        ("syncdrain(a, b)", "new SYNC_DRAIN(a, b;);"),
        ("asyncdrain(a, b)", "new ASYNC_DRAIN(a, b;);"),
        ("fifo<1>(a, b)", "new FIFO1(a; b);"),
        ("fifo<2>(a, b)", "new FIFO<2>(a; b);"),
        ("fifo<4>(a, b)", "new FIFO<4>(a; b);"),
        ('fifofull<"1">(a, b)', "new FIFO1_FULL<1>(a; b);"),
        ('fifofull<"token">(a, b)', "new FIFO1_FULL<0>(a; b);"),
        ("lossyfifo1(a, b)", "new LOSSY_SYNC_ND(a; m); new FIFO1(m; b); m = NULL;"),
        ("syncfifo1(a, b)", REFILLING.format("false", 0)),
        ("syncfifo1full<1>(a, b)", REFILLING.format("true", 1)),
        ("merger(a, b, c)", "new SYNC(a; c); new SYNC(b; c);"),
        ("xrouter(a, b, c)", "a = ROUTE_NODE; new SYNC(a; b); new SYNC(a; c);"),
        ("barrier(a, b, c, d)", "MODULE main { in: a, b; out: c, d; -[ {a,b,c,d} & #c == #a & #d == #b ]-> ; }"),
        ("alternator(a, b, c)", "new SYNC_DRAIN(a, b;); new SYNC(a; c); new FIFO1(b; c);"),
        ("sequencer(a, b, c)", "new SEQUENCING_READER<3>(a, b, c;);"),
    ],
)
def test_the_library_behaves_as_its_rsl_twins(treo, rsl):
    text = rsl if rsl.startswith("MODULE") else f"CIRCUIT main {{ {rsl} }}"
    twin = read_text(Source("twin.rsl", text), ".rsl", ReadOptions())
    network = read(f"main{treo[treo.index('(') :]} {{ {treo} }}", data_domain=BITS)
    compared = behaviour if treo.startswith("fifo") else unnamed_states
    assert compared(network) == compared(twin)


def test_a_shift_lossy_buffer_offers_the_newest_item():
    transitions = unnamed_states(read("main(a, b) { shiftlossyfifo1(a, b) }", data_domain=BITS))
    seen, sent = {(0, None)}, set()
    for state, newest in (pending := list(seen)):
        for label, target in ((dict(label), target) for source, label, target in transitions if source == state):
            sent |= {(newest, label["b"])} if "b" in label else set()
            if (following := (target, label.get("a", newest))) not in seen:
                seen.add(following)
                pending.append(following)
    assert sent == {(0, 0), (1, 1)}


@pytest.mark.parametrize("size", [1, 2, 5])
def test_the_example_takes_its_size_from_either_option(size):
    for options in (ReadOptions(f"inOrder<{size}>"), ReadOptions("inOrder", {"n": str(size)})):
        network = read_file(ALTERNATOR, options)
        assert visible(network) == [*(f"item[{k + 1}]" for k in range(size)), "out"]
        assert len(explore(network).steps) == 2 ** (size - 1)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("sync(x[1+2*3], x[-7/2])", ["x[9] x[-3]"]),
        ("sync(x[-7%3], x[7%-3]) sync(x[7/-2], x[-7/-2])", ["x[-1] x[1]", "x[-3] x[3]"]),
        ("sync(x[1..2][0], x[5..4])", ["x[1][0] x[2][0]"]),
        ("{ sync(x[i], x[j]) | i < j, i : <1..2>, j : <2, 3> }", ["x[1] x[2]", "x[1] x[3]", "x[2] x[3]"]),
        ("{ sync(x[i], x[j]) | j = i*i && i : <1..3>, !(j = 4) }", ["x[1] x[1]", "x[3] x[9]"]),
        ("{ sync(x[i], y) | i : <1, 2, 1> || i = 2 || 5 = i, true }", ["x[1] y", "x[2] y", "x[5] y"]),
        ("{ sync(x[i], y) | i : <1..3>, i : <3..5> }", ["x[3] y"]),
        ("{ sync(x, y) | false } for i = 2..1 sync(x, y)", []),
        ("for i = 1..3 if i = 1 sync(x, y) else if i : <3> sync(y, x)", ["x y", "y x"]),
        ('if ("a" != "b", (1) >= 0) sync(x, y)', ["x y"]),
        ("last(x[1..3]) last(y)", ["x[1] x[3]", "y y"]),
        ("hop(x, y) hop(x, y)", ["x hop#1.m", "hop#1.m y", "x hop#2.m", "hop#2.m y"]),
        ("down<2>(x, y)", ["x y", "x y"]),
    ],
)
def test_expansion(body, expected):
    helpers = """last(a[0..n]) sync(a[0], a[n])  hop = (a?Integer, b:) { sync(a, m) sync(m, b) }
        down<k:int>(a, b) if k > 0 { sync(a, b) down<k-1>(a, b) }"""
    assert wiring(read(f"main() {{ {body} }} {helpers}")) == expected


def test_atoms_without_rules_are_always_ready():
    atoms = 'red(a!) { #JAVA "Red.run" } blue(a?) { #C "blue" #PROMELA "blue.pml" }'
    assert labels(read(f"{atoms} main(a, b) {{ red(a) fifo1(b, a) fifo1(a, b) }}")) == {"a", "b"}
    network = read(f"{atoms} main(a) {{ red(a) blue(a) }}")
    assert labels(network) == {"a"}
    assert len(network.notes) == 2


TERMS = ["a", "b", "$m", "$n", "$m'", "$n'", "$m'", "null", "*", "0", "1", "$m+1%2", "1-a"]


def random_test(random, depth=2):
    if depth and random.random() < 0.6:
        parts = [random_test(random, depth - 1) for _ in range(2)]
        return ("!" if random.random() < 0.2 else ",", *parts)
    return random.choice(["=", "=", "!="]), *random.choices(TERMS, k=2)


def spell(test):
    op, left, right = test
    return f"{left} {op} {right}" if "=" in op else f"{op.strip(',')}({spell(left)}, {spell(right)})"


def is_true(test, meanings):
    op, left, right = test
    if "=" in op:
        return left in meanings and right in meanings and (meanings[left] == meanings[right]) == (op == "=")
    return (is_true(left, meanings) and is_true(right, meanings)) == (op == ",")


def by_trial(test, firing):
    """The steps of one rule from every content of its cells, by trying all data and all contents after it."""
    contents = [None, 0, 1]
    for m, n, m2, n2, a, b in cartesian(*[contents] * 4, *([0, 1] if port in firing else [None] for port in "ab")):
        meanings = {"a": a, "b": b, "$m": m, "$n": n, "$m'": m2, "$n'": n2, "null": None, "*": None, "0": 0, "1": 1}
        meanings |= ({} if m is None else {"$m+1%2": (m + 1) % 2}) | ({} if a is None else {"1-a": 1 - a})
        kept = ("$m'" in spell(test) or m == m2) and ("$n'" in spell(test) or n == n2)
        if kept and is_true(test, meanings):
            yield (m, n), frozenset(pair for pair in (("a", a), ("b", b)) if pair[1] is not None), (m2, n2)


@pytest.mark.parametrize("seed", range(150))
def test_random_rules_mean_what_they_say(seed):
    random = Random(seed)
    test, firing = random_test(random), random.choice(["", "a", "b", "ab", "ab"])
    listed = ", ".join(port if port in firing else f"~{port}" for port in "ab")
    rules = f"$m = null; $n = 1; {{any}} $m' = $m', $n' = $n' {{{listed}}} {spell(test)}"
    network = read(f"main(a?, b!, any?) {{ #RBA {rules} }}", data_domain=BITS)

    def contents(state):
        return tuple(datum if tag == "datum" else None for tag, datum in state[0])

    found = {(contents(s), label, contents(t)) for s, label, t in behaviour(network)[1] if "any" not in dict(label)}
    assert found == set(by_trial(test, firing))


@pytest.mark.parametrize("test", ["b = a + 1", "$m' = a + 1", "$m' = $n', a + 1 = $n'", "b = $m', $m' = 1 / a"])
def test_a_computed_value_outside_data_is_a_fault(test):
    with pytest.raises(Fault):
        explore(read(f"main(a?, b!) {{ #RBA {{a, b}} {test} }}", data_domain=BITS))


@pytest.mark.parametrize("test", ["$m' = a + 1, a != 1", "$m' = a + 1, $m' != 2", "a != 0, b = 1 / a"])
def test_a_value_that_the_test_rules_out_is_harmless(test):
    assert labels(read(f"main(a?, b!) {{ #RBA {{a, b}} {test} }}", data_domain=BITS)) == {"ab"}


@pytest.mark.parametrize(("domain", "value"), [(BITS, "0"), ("enum{RED, BLUE}", "RED"), ("bool", "false")])
def test_formulas_can_name_cells_and_buffers(domain, value):
    cell = f'cell(a?) {{ #RBA $x = {value}; $y = "other"; {{a}} $z\' = a }}'
    network = read(f"main(a) {{ cell(a) fifo1(a, b) cell(a) }} {cell}", data_domain=domain)
    here = ProductState(network, frozenset(), explore(network).initial[0])

    def holds(text):
        scope = new_scope(Source("atom", text), {**network.definitions, **network.names})
        return here.holds(as_condition(MODELS.parse(scope.source, "atom"), scope))

    assert holds(f"cell[1].x == {value} & cell[0].y == {value} & cell[0].z == null & cell[0].z != {value}")
    assert holds("cell[0].x != null & cell[0].x.full & cell[1].z.empty & fifo1[0].empty")
    for text, cause in [("fifo1[0].buffer == null", "memory cell"), ("b", "hidden")]:
        with pytest.raises(InputError, match=cause):
            holds(text)


def test_imports(tmp_path):
    files = {
        "top/my/app/main.treo": "section my.app; import near; import my.far; import lib.x.given;"
        " main(a, b) { near(a, b) far(a, b) given(a, b) }",
        "top/my/app/near.rba.treo": "import reo.sync; near(a, b) helper(a, b) helper(a, b) sync(a, b)",
        "top/my/app/near.treo": "not read",
        "top/my/far.treo": "import reo.lossy; far(a, b) lossy(a, b)",
        "other/lib/x/given.treo": "\ufeffimport reo.fifo1;\r\n/* é */ given(ä, b)\u00a0fifo1(ä, b) // end",
        "top/my/app/private.treo": "import near; private(a, b) helper(a, b)",
        "top/my/app/one.treo": "import two; one() {}",
        "top/my/app/two.treo": "import one; two() {}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    folder = tmp_path / "top/my/app"
    network = read_file(folder / "main.treo", ReadOptions(includes=(tmp_path / "other",)))
    assert [instance.name for instance in network.instances] == ["sync[0]", "lossy[0]", "fifo1[0]"]
    for name, cause in [("main", "cannot find lib/x/given"), ("private", "no definition 'helper'"), ("one", "cycle")]:
        with pytest.raises(InputError, match=cause):
            read_file(folder / f"{name}.treo", ReadOptions())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("main(a?) { @#PR Fifo[1](a) }", "#PR"),
        ('main(a?) { #JAVA "x" @#WA q0 }', "#WA"),
        ("main(a?, b!) { #RBA {a, b} b = f@(a) }", "function"),
        ("main(a?) { #RBA {a} even@(a) }", "relation"),
        ("main(b!) { #RBA {b} b = @[1 : 0] }", "distribution"),
        *((f"main(a, b) {{ sync(a, b) @{sign} sync(a, b) }}", "composition") for sign in "*+;"),
        *((f"main(a, b) {{ sync(a, @{mark}b) }}", "priority") for mark in "+&"),
        ("main<f@(a?, b!)>(a) {}", "component as a parameter"),
        ("main(a, b) { fifo<@sync>(a, b) }", "as a parameter"),
        ("main() { | struct @S { a:int } }", "struct"),
        ("main() { | forall @i : <1> i = 1 }", "quantifier"),
        ("import @reo.filter; main() {}", "reo.filter"),
        ("main(a, b) { @snyc(a, b) }", "no definition"),
        ("main(a) { @sync(a) }", "2 port"),
        ("main(a, b) { @fifo(a, b) }", "1 argument"),
        ("main(a, b) { @fifo<0>(a, b) }", "size"),
        ("main(a) { @barrier(a, b, c) }", "no value of the bound n"),
        ("main(a) { @f(a, b, c) } f(a[1..n], b[1..m]) {}", "n and m"),
        ("main(a, b) { @fifofull<1>(a, b) }", "not a value of Data"),
        ("main(a) { if true || @k = 1 {} }", "'k' has no value"),
        ("main(a) { sync(a[1@/0], a) }", "division by zero"),
        ("main(a) { @main(a) }", "inside itself"),
        ("main(a, @a) {}", "two ports"),
        ("main() {} @main() {}", "already defined"),
        ("main(@a) { #RBA {a} true }", "direction"),
        ("main(a?) { #RBA {@b} true }", "no port 'b'"),
        ("main(a?) { #RBA {a, ~@a} true }", "both"),
        ('main(a?) { #RBA {a} a = @"text" }', "not a value of Data"),
        ("main(a?) { #RBA {a} $m' = @m }", "no port or parameter"),
        ("@main<n:int>(a[1..k]) {}", "value for n, k"),
    ],
)
def test_refusals_are_located_and_name_the_construct(text, cause):
    """@ marks the place of the error."""
    with pytest.raises(InputError, match=cause) as caught:
        read(text.replace("@", ""))
    assert (caught.value.where.line, caught.value.where.column) == (2, text.index("@") + 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "defines f"),
        ({"system": "f<1, 2>"}, "1 argument"),
        ({"system": "f<1>", "defines": {"n": "2"}}, "already gives"),
        ({"system": "f<1>", "defines": {"m": "2"}}, "no parameter m"),
    ],
)
def test_wrong_options(options, cause):
    with pytest.raises(InputError, match=cause):
        read("f<n:int>() {}", **options)


@pytest.mark.parametrize(
    "text",
    [
        "main(a[1..99999999999999999999]) {}",
        "main() f<1>() f<n:int>() f<n+1>()",
        "main() f<2>() f<n:int>() f<n*n>()",
        "main() { | i : <1..999>, j : <1..999>, k : <1..999> }",
    ],
)
def test_expansion_without_end_meets_a_limit(text):
    with pytest.raises(LimitError):
        read(text, script_limit=10_000)


SAMPLE = re.findall(
    r'#\w+|"\w*"|\w+|\.\.|!=|\S',
    """main(a[1..2], b) { for i = 1..2 if i != 1 gate<"0">(a[i], b) else { fifo<j>(a[i], b) | j : <1..2>, j > 1 } }
    gate<v:int>(a?, b!) { #RBA $m = v; {a, ~b} $m = null, $m' = a {b} !(b != $m * 1), $m' = * }""",
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(SAMPLE) - 1), st.sampled_from(SAMPLE) | st.text(max_size=2)), max_size=2))
def test_damaged_files_are_read_or_refused(changes):
    text = " ".join(dict(changes).get(position, word) for position, word in enumerate(SAMPLE))
    try:
        assert explore(read(text)).initial
    except ReoverifyError as error:
        assert changes
        assert error.where


@pytest.mark.parametrize("sign, compute", [("/", lambda a, b: int(a / b)), ("%", lambda a, b: int(fmod(a, b)))])
def test_division_in_rules_truncates(sign, compute):
    network = read(f"main(a?, b?, c!) {{ #RBA {{a, b, c}} b != 0, c = a {sign} b }}", data_domain="int(-3,3)")
    found = {tuple(value for _, value in sorted(label)) for _, label, _ in behaviour(network)[1]}
    assert found == {(a, b, compute(a, b)) for a in range(-3, 4) for b in range(-3, 4) if b}


@pytest.mark.parametrize(
    "without, listed",
    [
        ("a != null, b = a", "{a, b} b = a"),
        ("b = a", "{a, b} b = a"),
        ("a != null, b = null  null != b", "{a} true {b} true"),
        ("!(a = null, b = null)", "{a} true {b} true {a, b} true"),
        (
            "$m = 1; $m = null, a != null, $m' = a  $m != null, b = $m, $m' = null",
            "$m = 1; {a} $m = null, $m' = a {b} $m != null, b = $m, $m' = null",
        ),
    ],
)
def test_rules_without_a_set_of_ports(without, listed):
    one, other = (read(f"main(a?, b!) {{ #RBA {rules} }}", data_domain="int(0,1)") for rules in (without, listed))
    assert behaviour(one) == behaviour(other)


def test_a_keyword_in_the_wrong_case():
    with pytest.raises(InputError, match="write #JAVA"):
        read('main(a?) { #Java "Workers.eat" }')
