"""The corners of each logic's meaning, and what is said beside a verdict."""

import pytest

import reoverify
from commands import EXAMPLES
from reoverify.api.model import as_property
from reoverify.checking.evidence.audit import Audit
from reoverify.engines.bdd.checking.checker import Checker
from reoverify.errors import InputError, InternalError, Location, Source
from reoverify.logic.formulas import TRUE
from reoverify.logic.questions import read_question
from reoverify.model.network import Property

STUCK = "MODULE M { in: A; var: bool done := false; done -[ {A} ]-> ; }"
TWO = "TYPE Data = int(0,0); CIRCUIT main { f = new FIFO1(A; B); g = new FIFO1(C; D); }"
DOOR = """
TYPE Data = int(0,0);
MODULE Door { in: swing, enter; var: bool open := false; -[ {swing} ]-> open := !open; open -[ {enter} ]-> ; }"""
TEAM = """
CA talker ()(say) = { start 0  0 --> 1 by say  1 --> 0 by rest }
CA hearer (say)() = { start 0  0 --> 1 by say  1 --> 0 by rest }
CA mumbler ()() = { start 0  0 --> 1 by say }
S = (t:talker, u:talker, h:hearer, m:mumbler)
STS = { default = 1 to 1 }"""


def verdicts(model, logic, *texts, **options):
    return [model.check(**{logic: text}, **options).holds for text in texts]


def test_at_a_deadlock():
    model = reoverify.loads(STUCK)
    assert all(verdicts(model, "ltl", "G stopped", "G !A", "X !done", "<true ; !A ; stopped> deadlock"))
    assert not any(verdicts(model, "ltl", "F done", "epsilon", "{}", "step", "dataflow", "#A == 0", "#A != 0"))
    assert all(verdicts(model, "ctl", "AX false", "EG !done", "A[!done W false]", "<<>> G !done", "E[true] false"))
    assert not any(verdicts(model, "ctl", "EX true", "EG done", "AF done", "<<A>> X true", "E<stopped> true"))
    assert verdicts(model, "mu", "[true] false", "nu X. <true> X", '<"stopped"> true') == [True, False, False]


def test_a_property_must_hold_in_every_initial_state():
    model = reoverify.builtin("FIFO1_FULL_NONDET_VALUE")
    assert verdicts(model, "ctl", "buffer == 0", "buffer != 0", "full") == [False, False, True]


def test_an_action_is_exactly_its_nodes_and_a_quoted_atom_is_not():
    model = reoverify.builtin("SYNC")
    assert all(verdicts(model, "mu", "<A|B> true", "<A(1)|B> true", '<"A"> true', "[A + tau + A(0)|B(1)] false"))


def test_actions_with_several_arguments():
    edges = ['(0,"a(1,2)",1)', '(1,"a(2, red)",2)', '(2,"a(f(1))",3)', '(3,"a",4)']
    model = reoverify.loads("\n".join(["des (0,4,5)", *edges]), "aut")
    assert all(verdicts(model, "mu", "<a(1,2) . a(1 + 1, red) . a(f(1)) . a> true", "[a(2,1)] false"))
    assert all(verdicts(model, "mu", "forall x: int(0,3). val(x == 1) || [a(x, 2)] false", "[a(f(2))] false"))
    with pytest.raises(InputError, match="did you mean 'red'"):
        model.check(mu="<a(2, rad)> true")


def test_data_may_be_written_with_constructors():
    model = reoverify.loads("""
        TYPE Person = struct { enum{Alice, Bob} name; int(21,23) age; };
        TYPE Data = tagged union { Person : d1; bool : d2; };
        MODULE M { in: A; -[ {A} & #A.d1.name == Alice & #A.d1.age == 22 ]-> ; }""")
    texts = ["<A(d1(Person(Alice,22)))> true", "<A(d1(Person(Bob,22)))> true", "<A(d2(true))> true"]
    assert verdicts(model, "mu", *texts) == [True, False, False]


def test_an_action_that_is_internal_to_one_member_of_a_team():
    model = reoverify.loads(TEAM, "feta")
    assert all(verdicts(model, "mu", '<say> "m.state == 1"', '<say> "h.state == 1"', "[!say] false"))
    assert verdicts(model, "ctl", "<<say>> G (h.state == 0 & m.state == 0)", "<<rest>> G m.state == 0") == [True, False]


def test_a_strategy_cannot_choose_who_takes_part():
    model = reoverify.loads(TEAM, "feta")
    texts = ["<<say>> <t.say> true", "<<say>> <t.say | u.say> true", "<<say>> <t.say + u.say ; rest> true"]
    assert verdicts(model, "ctl", *texts, witness=True) == [False, True, True]


@pytest.mark.parametrize(
    ("logic", "text", "premise"),
    [
        ("ltl", "G (A & B -> F C)", "A & B"),
        ("ltl", "G (A -> F f.full)", None),
        ("ltl", "G !(A & B)", None),
        ("ltl", "f.full & G A -> F C", "f.full & G A"),
        ("ltl", "G [A ; A] g.full", "[A ; A]"),
        ("ltl", "G [A ; A] false", None),
        ("ctl", "AG (f.full & f.empty -> AF g.full)", "f.full & f.empty"),
        ("ctl", "AG A[A ; A] g.full", "[A ; A]"),
        ("ctl", "AG A[A] f.full", None),
        ("mu", '[true* . A . A] "g.full"', "true* . A . A"),
        ("mu", '[true*] (<A|B> true => "g.full")', "<A|B> true"),
        ("mu", "[true* . A . A] false", None),
        ("ltl", "G (A -> (A & B -> F C))", "A & B"),
        ("ltl", "G AND(i in 0..1; i > 0 -> (A & B -> F C))", "A & B"),
        ("ltl", "G AND(i in 0..1; i > 1 & A -> F C)", "(i > 1) & A"),
        ("ltl", "G AND(i in 0..1; i == 1 & A -> X f.full)", None),
        ("ltl", "AND(i in 0..1; G (A & (i == 0 | B) -> X f.full))", None),
        ("ctl", "AG AND(i in 0..1; i > 0 -> (f.full & f.empty -> g.full))", "f.full & f.empty"),
        ("ctl", "AG AND(i in 0..1; f.full & (i == 0 | f.empty) -> !f.empty)", None),
        ("mu", "forall b: Bool. [true* . A . A] val(b)", "true* . A . A"),
    ],
)
def test_vacuity(logic, text, premise):
    result = reoverify.loads(TWO).check(**{logic: text})
    assert result.holds and result.vacuous == (premise is not None)
    assert result.notes == ((f"It holds only because '{premise}' never occurs.",) if premise else ())


@pytest.mark.parametrize("engine", ["bdd", "explicit", "sat"])
def test_a_premise_that_faults_only_without_its_guard_is_no_error(engine):
    text = "MODULE M { in: A; var: int(0,3) i; var: bool[3] a := [true, false, true]; -[ {A} ]-> i := (i + 1) % 4; }"
    model = reoverify.loads(text, engine=engine)
    for result in (model.check(ltl="G (i < 3 -> (a[i] -> i != 1))"), model.check(ctl="AG (i < 3 -> (a[i] -> i != 1))")):
        assert result.holds and not result.vacuous


def test_starvation_is_named_with_the_option_that_ends_it():
    model = reoverify.loads(TWO)
    assert "starves C: always enabled, never taken. To rule that out, add --weak-fair 'C'" in str(
        model.check(ltl="F C")
    )
    assert model.check(ltl="G F D", weak_fair=["C", "D"])
    assert "-fair" not in str(model.check(mu='mu X. "g.full" || [true] X'))


def test_weak_fairness_is_not_enough_for_what_is_only_at_times_enabled():
    model = reoverify.loads(DOOR)
    assert "add --strong-fair 'enter'" in str(model.check(ltl="G F enter", weak_fair="enter"))
    assert model.check(ltl="G F enter", strong_fair="enter") and model.check(ltl="G F enter", fair="enter")


def test_fairness_is_refused_where_it_means_nothing():
    model = reoverify.loads(TWO)
    with pytest.raises(InputError, match="no fair run"):
        model.check(ltl="G true", fair="A & B")
    for question in ({"mu": "true"}, {"ctl": "<<A>> G true"}):
        with pytest.raises(InputError, match="cannot apply"):
            model.check(**question, weak_fair="A")
    assert not reoverify.loads(STUCK).check(ltl="F done", weak_fair="A")


@pytest.mark.parametrize("engine", ["bdd", "explicit", "sat"])
def test_weak_and_strong_fairness_keep_no_engine_from_a_safety_property(engine):
    model = reoverify.loads("""MODULE M { in: A, B; var: int(0,3) x := 0; x < 3 -[ {A} ]-> x := x + 1; -[ {B} ]-> ; }
        WEAK_FAIR A; STRONG_FAIR B;""")
    assert model.check(ltl="G next(x) >= x", engine=engine)
    assert len(model.check(ctl="AG x < 2", engine=engine).run.steps) == 2
    assert model.check(ltl="F x == 3").notes == ("Assuming WEAK_FAIR A.", "Assuming STRONG_FAIR B.")


def test_a_safety_violation_counts_only_if_a_fair_run_goes_on():
    model = reoverify.loads("""MODULE M { in: A, B; var: int(0,3) x := 0;
        x == 0 -[ {A} ]-> x := 3;  x < 2 -[ {B} ]-> x := x + 1;  x == 2 -[ {B} ]-> ;  x == 3 -[ {A} ]-> ; }""")
    assert len(model.check(ltl="G x < 2").run.steps) == 1
    result = model.check(ltl="G x < 2", fair="B")
    assert len(result.run.steps) == 2 and result.run.loop is None and "A fair run goes on" in str(result)
    assert model.check(ltl="G x < 3", fair="B")


def test_a_loop_is_spelled_once():
    run = reoverify.load(EXAMPLES / "auction.rsl", defines={"queued": "true"}).check(property="ends").run
    assert len(run.steps) - run.loop == 1 and len(run.steps) <= 9


def test_evidence_says_where_no_path_can_show_more():
    text = str(reoverify.builtin("FIFO1").check(ctl="EF AG full"))
    assert "That 'EF AG full' fails there is a fact about all paths" in text


def test_the_strategy_is_given_as_rules():
    model = reoverify.loads("""TYPE Data = int(0,1); MODULE M { in: A; var: int(0,2) x := 0;
        x < 2 -[ {A} & #A == 1 - x ]-> x := x + 1;  x < 2 -[ {A} & #A == x ]-> x := 0; }""")
    lines = [line.strip() for line in model.check(ctl="<<A>> F x == 2", witness=True).evidence.notes]
    assert lines[:3] == ["The strategy at A:", "at its first choice: offer only A = 1", "with x = 1: offer only A = 0"]


@pytest.mark.parametrize(("text", "other"), [("G !B", "A"), ("F G empty", "G (B -> X A)"), ("[A ; B] full", "[B] A")])
def test_the_audit_refuses_a_run_that_does_not_violate_the_formula(text, other):
    model = reoverify.builtin("FIFO1")
    violation = read_question(model.network, as_property("ltl", other), TRUE).formula.operand
    with pytest.raises(InternalError):
        Audit(Checker(model.network).space, model.check(ltl=text).evidence.trace).require(violation.path, 0)


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("G [A ; true{40}] !B", 42),
        ("AND(i in 1..39; G !(q.cell[i].full & q.cell[i - 1].full))", 3),
        ("AND(i in 5..39; G (q.cell[i].full -> X q.cell[i].full))", 7),
        ("G AND(i in 5..39; q.cell[i].full -> X q.cell[i].full)", 7),
    ],
)
def test_long_safety_formulas_do_not_explode(text, length):
    model = reoverify.loads("TYPE Data = int(0,0); CIRCUIT main { q = new FIFO<40>(A; B); }")
    assert len(model.check(ltl=text).run.steps) == length


RANGES = (
    """MODULE M { in: A; var: int(0,3) x; var: int(0,3)[2] y; x < 2 -[ {A} ]-> x := x + 1 & y[1] := x; -[ ]-> ; }"""
)


@pytest.mark.parametrize(
    ("logic", "text", "bounds"),
    [
        ("ltl", "G x != 7", (0, 3)),
        ("ltl", "G (A -> #A != 7)", (0, 1)),
        ("ltl", "G F x + y[0] <= 6", (0, 6)),
        ("ctl", "AG AND(i in 0..1; y[i] >= 0)", (0, 3)),
        ("ctl", "!EF x == 4", (0, 3)),
        ("mu", '[true*] "x < 4"', (0, 3)),
        ("ltl", "G x != 3", None),
        ("ltl", "G (x >= 0 & x <= 2)", None),
        ("ltl", "G x + y[0] <= 5", None),
        ("ltl", "G (x == 3 ? 7 : x) != 7", None),
        ("ctl", "AG EX x < 4", None),
        ("ltl", "G true", None),
    ],
)
def test_what_the_ranges_alone_make_true_is_vacuous(logic, text, bounds):
    result = reoverify.loads(RANGES).check(**{logic: text})
    note = bounds and "It holds only because a comparison has one outcome for every value from {} to {}.".format(
        *bounds
    )
    assert result.holds and result.vacuous == bool(bounds) and result.notes == ((note,) if bounds else ())


@pytest.mark.parametrize(("logic", "always"), [("ltl", "G"), ("ctl", "AG")])
def test_a_range_has_one_premise(logic, always):
    text = f"{always} AND(i in 0..40; x == i -> y[1] <= x)"
    asked = Property(logic, Location(Source("formula", text), 0), len(text))
    assert len(read_question(reoverify.loads(RANGES).network, asked, TRUE).premises) == 1
