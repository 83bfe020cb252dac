"""What random models seldom reach: long runs, large tables, the order of errors and violations, and refusals."""

from itertools import accumulate
from math import comb

import llvmlite.binding
import pytest

from circuits import read_rsl
from engine_queries import check_of, engines_for, outcome
from fake_engines import JumpingClock
from reoverify.engines.explicit.search import Search
from reoverify.engines.protocol import Count, Unknown
from reoverify.interpreter.graph import explore
from reoverify.interpreter.replay import replay
from reoverify.lowering.system import TransitionSystem
from reoverify.model.evaluation import Fault


def search_of(text):
    network = read_rsl(text)
    return network, engines_for(network)[0]


def test_the_table_grows_and_the_code_is_optimised_on_the_way():
    _, search = search_of("""MODULE M { var: int(0,1499) x; var: int(-700,799) y := -700;
        x < 1499 -[ ]-> x := x + 1;  y < 799 -[ ]-> y := y + 1; }""")
    assert search.solve(Count())[:2] == (1500 * 1500, 1)


def test_states_get_the_same_numbers_on_one_core_or_two():
    """The middle layers are wide enough for a second thread, and the clock decides when it is used."""
    flips = "var: bool[20] a; for (i in 0..19) { !a[i] -[ ]-> a[i] := true; }"
    system, orders = TransitionSystem(read_rsl(f"MODULE M {{ {flips} }}")), set()
    for seed in range(2):
        search = Search(system, system.moves, clock=JumpingClock(seed))
        assert sum(map(len, search.stretches())) == 2**20 and search.store.deadlocks == 1
        assert [search.store.layer_start(k + 1) for k in range(21)] == [*accumulate(comb(20, k) for k in range(21))]
        orders.add(search.store.states.data[: 8 << 20])
    assert len(orders) == 1


def test_a_long_run():
    network, search = search_of("MODULE M { var: int(0,9000) x; x < 9000 -[ ]-> x := x + 1; }")
    trace = search.solve(check_of(network, "AG x < 5000")).evidence.trace
    assert trace.states == [((x,),) for x in range(5001)] and not trace.deadlock
    assert search.solve(check_of(network, "AG !deadlock")).evidence.trace.deadlock


@pytest.mark.parametrize("item", ["bool", "int(-1,1)", "int(-5,4000000)", "struct { bool b; int(0,100000) n; }"])
def test_arrays_with_computed_indices(item):
    """Their elements lie in one word or in several, side by side or apart."""
    values = {"b": ("true", "false"), "i": ("1", "-1"), "s": ("Item{b: true, n: 77777}", "Item{b: false, n: 0}")}
    one, other = values[item[0]]
    network, search = search_of(f"""TYPE Item = {item};
        MODULE M {{ var: Item[7] a; var: int(-2,4) i := -2;
          -[ ]-> i := (i + 3) % 7 - 2;
          a[i + 2] != {one} & i < 2 -[ ]-> a[i + 2] := {one};
          i > 1 & a[4 - i] == {one} -[ ]-> a[i + 2] := a[4 - i] & a[4 - i] := {other}; }}""")
    graph, _, state = search.side.space
    found = {(state(source), state(target)) for source, target in zip(graph.sources, graph.targets)}
    assert found == {(source, step.target) for source, steps in explore(network).steps.items() for step in steps}


@pytest.mark.parametrize(
    "element",
    [
        "i == k ? 0 : a[k] + 1",
        "i == k ? 1 : (a[k] + 1) % 4 - (a[k] == 3 ? 9 : 0)",
        "i == k ? 0 : (j == k ? (i == j ? 7 : 1) : a[k])",
        "i == k ? 0 : (k == 0 ? 7 : a[k])",
    ],
)
def test_a_value_that_is_not_chosen_need_not_fit_its_element(element):
    network, search = search_of(f"""MODULE M {{ var: int(0,3)[4] a := ?; var: int(0,3) i := ?; var: int(0,3) j := ?;
        let after = [({element}) for k in 0..3];
        AND(k in 0..3; after[k] in 0..3) -[ ]-> a := after; }}""")
    graph, _, state = search.side.space
    found = {(state(source), state(target)) for source, target in zip(graph.sources, graph.targets)}
    assert found == {(source, step.target) for source, steps in explore(network).steps.items() for step in steps}


def test_a_datum_that_tests_a_bit_sent_from_a_wider_variable():
    network, search = search_of("""
        MODULE Sender { out: int(0,1) B; var: int(0,2) x;
          x < 2 -[ {B} & #B == x ]-> x := x + 1;  x == 2 -[ {} ]-> x := 0; }
        MODULE Tester { in: int(0,1) B; out: bool C;  -[ {B, C} & #C == (#B == 0) ]-> ; }
        CIRCUIT main { new Sender(; b); new Tester(b; c); }""")
    assert outcome(network, search, check_of(network, "G F (#c == false)", "ltl")) == [False]
    assert outcome(network, search, check_of(network, "F G !(#c == false)", "ltl")) == [True]


def test_division_rounds_down():
    network, search = search_of("""MODULE M { var: int(-7,7) x := ?; var: int(-3,3) y := ?;
        var: int(-7,7) q := 0; var: int(-3,3) r := 0;  y != 0 -[ ]-> q := x / y & r := x % y; }""")
    graph, _, state = search.side.space
    assert {state(target) for target in graph.targets} == {
        ((x, y, x // y, x % y),) for x in range(-7, 8) for y in range(-3, 4) if y
    }


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("G x < 2", [True]),
        ("G x < 3", "error"),
        ("G !(B & x == 1)", [True]),
        ("G !(B & x == 2)", "error"),
        ("G (x < 1 & 6 / (2 - x) > 0)", [True]),
        ("G (6 / (2 - x) > 0 & x < 2)", "error"),
    ],
)
def test_a_violation_counts_only_if_it_is_nearer_than_any_error(formula, expected):
    network = read_rsl("MODULE M { out: B; var: int(0,3) x; -[ {B} ]-> x := x + 1; }")
    for engine in engines_for(network):
        assert outcome(network, engine, check_of(network, formula, "ltl")) == expected


def test_an_error_is_weighed_in_its_own_product():
    text = """FEATURE Fast;  MODULE M { var: int(0,9) x;
        x < 9 -[ ]-> x := x + (Fast ? 3 : 1);  Fast & x == %d -[ ]-> x := 10; }"""
    for place, expected in ((9, [True, True]), (3, "error")):
        network, search = search_of(text % place)
        assert outcome(network, search, check_of(network, "AG x < 6")) == expected


def test_an_error_comes_with_the_run_to_it():
    _, search = search_of("MODULE M { var: int(0,3) x; var: bool[2] a; -[ ]-> x := x + 1 & a[x] := true; }")
    with pytest.raises(Fault, match="index 2") as raised:
        search.solve(Count())
    assert len(raised.value.trace.steps) == 2


def test_moves_are_packed_where_concurrent_steps_are_too_many():
    network, search = search_of("""MODULE Cell { var: int(0,2) x; x < 2 -[ ]-> x := x + 1; }
        CIRCUIT main { for (i = 0; i < 30; i = i + 1) { cell[i] = new Cell; } }""")
    verdict = search.solve(check_of(network, "AG cell[0].x + cell[1].x < 4"))
    replay(network, trace := verdict.evidence.trace)
    assert verdict.sequential and [set(step.movers) for step in trace.steps] == [{0, 1}] * 2


def test_a_node_with_many_ends_is_not_tried_with_every_set_of_them():
    _, search = search_of("""TYPE Data = int(0,0);
        MODULE Player { in: I; out: O; var: bool has;
          has -[ {O} ]-> has := false; !has -[ {I} ]-> has := true; }
        CIRCUIT main { bus = ROUTE_NODE; new FIFO1_FULL<0>(bus; bus);
          for (i = 0; i < 30; i = i + 1) { new Player(bus; bus); } }""")
    assert search.solve(Count())[:2] == (31, 0)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("var: int(0,100000000) x; -[ ]-> x := ?;", "too many choices"),
        ("var: int(0,9999)[2] a := ?;", "too many choices"),
        ("in: A, B; var: bool b; -[ {A, B} & #A * #B == 7 ]-> b := true;", "too many choices"),
        ("var: int(0,4000000000) x; x * x * x < 9 -[ ]-> x := x + 1;", "machine word"),
        ("var: int(0,255)[400] a; var: int(0,255)[400] b; var: int(0,255)[400] c;", "9,600 bits"),
    ],
)
def test_refusals(body, reason):
    with pytest.raises(Unknown, match=reason):
        search_of(f"TYPE Data = int(0,9999); MODULE M {{ {body} }}")[1].solve(Count())


def test_where_machine_code_may_not_run(monkeypatch):
    def refuse():
        raise PermissionError

    monkeypatch.setattr(llvmlite.binding, "check_jit_execution", refuse)
    with pytest.raises(Unknown, match="machine code"):
        search_of("MODULE M { var: bool b; -[ ]-> b := true; }")[1].solve(Count())
