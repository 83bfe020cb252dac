"""Shortcuts that only slow models reach, because time decides when they start. Here they are forced on small ones."""

from functools import partial
from itertools import count

import pytest

import naive
import reoverify
from comparing import Circuit, answered_by, circuit, seeds
from fake_engines import JumpingClock
from partisan import partisan
from random_formulas import spell_mu
from reoverify.engines import bdd
from reoverify.engines.bdd.checking.checker import Checker
from reoverify.engines.bdd.engine import BddEngine
from reoverify.engines.bdd.system import System

pytestmark = pytest.mark.usefixtures("diagrams_in_process")

QUESTIONS = [
    ("ctl", "AG !(f0.full & f1.full)"),
    ("ctl", "AG EF f0.empty"),
    ("ctl", "AG (f1.full -> EF (f0.full & f1.empty))"),
    ("ctl", "AG AF f0.empty"),
    ("ctl", "AG EX f1.empty"),
    ("ctl", "EF (f0.full & f1.full)"),
    ("ctl", "EG f1.empty"),
    ("ctl", "E[f0.empty U f1.full]"),
    ("ctl", "A<step* ; a> true"),
    ("ltl", "G !stopped"),
    ("ltl", "G (a -> X !b)"),
    ("ltl", "G (f0.full -> F c)"),
    ("ltl", "G F a -> G F f1.full"),
    ("mu", "[true*] <true> true"),
    ("mu", "[true* . a] <true* . b> true"),
]


def hurried(network):
    """Its clock leaps whenever it is read, so that all patience is at an end at once."""
    return bdd.start(network, count(0, 10).__next__)


class LayerByLayer(System):
    """It shows each layer of a breadth-first search before it has all states."""

    def explore(self):
        if not self.explored:
            yield from self.relation(self.manager.true).layers(self.initial, self.manager.true, forward=True)
        yield from super().explore()


def answers(text, start=None):
    """Each question on a fresh model, so that none profits from what another has explored."""
    models = (answered_by(start, reoverify.loads(text)) if start else reoverify.loads(text) for _ in QUESTIONS)
    results = [model.check(**{logic: formula}) for model, (logic, formula) in zip(models, QUESTIONS)]
    return [(result.holds, set(result.failing or ())) for result in results]


@seeds(15)
def test_a_search_among_some_states_gives_the_same_verdicts(seed):
    text = circuit(seed).text
    assert answers(text, lambda network: BddEngine(Checker(network, LayerByLayer(network)))) == answers(text)


@seeds(10)
def test_the_clock_does_not_change_the_verdicts(seed):
    text = circuit(seed).text
    assert answers(text, hurried) == answers(text, partial(bdd.start, clock=JumpingClock(seed))) == answers(text)


TWO_BUFFERS = "CIRCUIT main { f = new FIFO1(A; B); g = new FIFO1(C; D); }"


def test_a_violation_that_needs_moves_to_coincide_is_still_found():
    assert len(answered_by(hurried, reoverify.loads(TWO_BUFFERS)).check(ltl="G !(A & C)").run.steps) == 1
    apart = answered_by(hurried, reoverify.loads(TWO_BUFFERS)).check(ltl="G !(f.full & g.full)")
    assert len(apart.run.steps) == 2 and "one at a time" in apart.notes[0]


@pytest.mark.parametrize("skipped", [0, 1, 2])
def test_single_moves_never_borrow_a_concurrent_step(skipped):
    model = answered_by(partisan(skipped, count(0, 10).__next__), reoverify.loads(TWO_BUFFERS))
    assert len(model.check(ctl="!E[(f.empty & g.empty) U (f.full & g.full)]").run.steps) == 1


@seeds(10)
@pytest.mark.parametrize("skipped", [1, 2])
def test_whichever_strategy_finishes_gives_the_same_verdicts(seed, skipped):
    text = circuit(seed).text
    assert answers(text, partisan(skipped)) == answers(text)


@seeds(25)
def test_solving_from_both_sides_gives_the_same_fixpoints(seed):
    subject = Circuit(circuit(seed).text, hurried)
    formulas = subject.formulas(seed)
    for kind in ("mu", "nu") * 4:
        body = formulas.mu(3, ("some", "every", "and", "or"), {"X": (0, True)})
        formula = kind, "X", ("unused", 0, None), body
        subject.check("mu", spell_mu(formula), lambda model, formula=formula: model.initial <= naive.mu(model, formula))


def test_a_cycle_keeps_the_least_solution_apart_from_the_greatest():
    model = answered_by(hurried, reoverify.loads("CIRCUIT main { q = new FIFO<4>(A; B); new SYNC(C; D); }"))
    assert not model.check(mu='mu X. ("q.cell[3].full" || (<true> true && [true] X))')
    assert not model.check(mu="mu X. ([true] X || !<true> true || <B> true)")
    assert model.check(mu='mu X. (<B> true || [!"C"] X)')


def test_until_may_need_independent_moves_to_coincide():
    model = reoverify.loads(TWO_BUFFERS)
    assert model.check(ctl="E[(f.empty & g.empty) U (f.full & g.full)]")


def test_ef_must_hold_in_every_initial_state():
    model = reoverify.loads("MODULE M { var: int(0,2) x := ?; x == 0 -[ ]-> x := 1; }")
    assert not model.check(ctl="EF x == 1") and model.check(ctl="EF x >= 1")


def test_an_item_can_be_lost_only_while_its_taker_moves_elsewhere():
    """Neither half of this step can happen alone, nor after the other."""
    model = reoverify.loads("""TYPE Data = int(0,0);
        MODULE Taker { in: take; out: other; var: bool moved;
          -[ {take} ]-> ;
          !moved -[ {other} ]-> moved := true; }
        CIRCUIT main {
          w = new WRITER<0>(; A); new LOSSY_SYNC(A; m); t = new Taker(m; B); r = new READER(B;); seen = new FIFO1(m; x);
          new READER<0>(x;);
        }""")
    assert model.check(ctl="EF (w.left == 0 & seen.empty)") and model.info().states == 5
