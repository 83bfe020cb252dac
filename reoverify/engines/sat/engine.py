"""Answers a check: finds what refutes it product by product, and keeps to the rule on run-time errors."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

from ...logic.formulas import Formula, Path, atoms
from ...logic.safety import bad_condition
from ...lowering.moves import Move
from ...lowering.system import TransitionSystem
from ...lowering.terms import FALSE, TRUE, Kind, Term, conjuncts, evaluator
from ...model import expressions
from ...model.network import Network
from ...model.traces import Evidence
from ..protocol import Check, Clock, Query, Unknown, Verdict
from ..turns import Timer
from .bits.unrolling import is_satisfiable
from .conditions import ConditionTerms
from .errors import Errors
from .goals import Goal, as_expression, starvation
from .linear import refuting_paths
from .machine import Machine, Run
from .monitors import monitored
from .prover import Prover


class _Violation(NamedTuple):
    goal: Goal
    run: Run
    products: Term
    """In all of these, the run counts."""
    sequential: bool = False


class SatEngine:
    def __init__(self, network: Network, clock: Clock) -> None:
        self._system, self._timer = TransitionSystem(network), Timer(clock)
        self._conditions, self._terms = ConditionTerms(self._system), self._system.terms

    def _prover(self, moves: Sequence[Move]) -> Prover:
        return Prover(
            Machine(self._terms, self._system.cells, self._system.start, moves),
            self._timer,
            moves is not self._conditions.moves,
        )

    @cached_property
    def _sequential(self) -> Prover:
        return self._prover(self._conditions.moves)

    @cached_property
    def _concurrent(self) -> Prover:
        steps = self._conditions.steps
        return self._sequential if steps is self._conditions.moves else self._prover(steps)

    def solve(self, query: Query[Any]) -> Any:
        assert isinstance(query, Check)
        verdict, failing = Verdict(expressions.FALSE), FALSE
        for found in self._violations(query):
            if failing is FALSE and not query.anywhere:
                verdict = self._shown(query, found)
            failing = self._terms.any([failing, found.products])
            if query.anywhere or not self._has_product(self._terms.not_(failing)):
                break
        if failing is FALSE and query.witness:
            raise Unknown("the SAT engine gives no witness")
        return verdict._replace(failing=as_expression(self._conditions, failing))

    def _violations(self, query: Check) -> Iterator[_Violation]:
        """Each is in products that those before it are not. They end when the rest are proved right."""
        terms, goals, left = self._terms, self._goals(query.formula), TRUE
        errors = Errors(self._conditions, atoms(query.formula, evaluated=True))
        hints = partial(self._hints, query.lemmas)
        for goal in goals:
            # A lasso is looked for only in the products that the goals before it have shown to be free of errors.
            wanted = goal.target if goal.loop_starts else terms.any([goal.target, errors.target])
            scout = None if goal.concurrent is goal.prover else goal.concurrent
            while run := goal.prover.reach(terms.all([wanted, left]), hints, scout):
                if goal.loop_starts:
                    found = _Violation(goal, run, goal.products(run))
                else:
                    run = self._shortest(goal, run, wanted) if left is TRUE and not query.anywhere else run
                    found = self._before_errors(goal, goals, run, errors, left)
                yield found
                left = terms.all([left, terms.not_(found.products)])

    def _shown(self, query: Check, found: _Violation) -> Verdict:
        trace = found.goal.trace(self._conditions, found.run)
        is_unfair = trace.loop is not None and query.takes_fairness
        remarks = starvation(self._conditions, found.run, trace, query.formula) if is_unfair else ()
        return Verdict(expressions.TRUE, Evidence("counterexample", trace), None, found.sequential, remarks)

    def _has_product(self, products: Term) -> bool:
        return products is not FALSE and is_satisfiable(
            self._terms, self._terms.all([self._sequential.machine.initial, products])
        )

    def _goals(self, formula: Formula) -> list[Goal]:
        """For the finite runs that refute it, then for run-time errors alone, and then perhaps for infinite runs."""
        conditions = self._conditions
        if bad := bad_condition(formula):
            return [
                Goal(
                    self._sequential, self._concurrent, *conditions.ends(conditions.holds(bad), conditions.surely(bad))
                )
            ]
        goals, paths = [], refuting_paths(formula) or ()
        for is_finite in (True, False):
            if options := tuple(path for path in paths if path.finite == is_finite):
                machine, target, loop_starts = monitored(conditions, Path("or", options))
                goals.append(Goal(prover := Prover(machine, self._timer), prover, target, (), loop_starts))
            if is_finite:
                # A monitor stops the runs that can no longer refute the formula, so it misses their run-time errors.
                goals.append(Goal(self._sequential, self._concurrent, FALSE))
        return goals

    def _hints(self, lemmas: Sequence[Formula]) -> Iterator[Term]:
        for bad in filter(None, map(bad_condition, lemmas)):
            with suppress(Unknown):
                yield from conjuncts(self._conditions.surely(bad, False))

    def _shortest(self, goal: Goal, run: Run, wanted: Term) -> Run:
        run = goal.concurrent.nearest(wanted, len(run.choices) - 1) or run
        if goal.last_steps and not run.meets(goal.settled):
            return goal.concurrent.nearest(goal.settled, len(run.choices)) or run
        return run

    def _before_errors(self, goal: Goal, goals: Sequence[Goal], run: Run, errors: Errors, among: Term) -> _Violation:
        """A violation that is nearer than any error. Or else this raises the error.

        The run is one of `goal`. It leads to a violation or an error, in one of the products `among`.
        """
        terms = self._terms
        if is_violation := run.meets(goal.target):
            among = terms.all([among, goal.products(run)])
        if not is_satisfiable(terms, faulty := terms.all([errors.target, among])):
            return _Violation(goal, run, among)
        error = self._sequential.nearest(faulty, self._moves_in(goal.completed(run)[0] if is_violation else run))
        if error is None:
            assert is_violation
            return _Violation(goal, run, among)
        if distance := len(error.choices):
            features = [cell for cell in self._system.cells if cell.kinds == Kind.FEATURE]
            product = terms.all(one if error.first[one] else terms.not_(one) for one in features)
            if earlier := self._nearer_than(distance, goals, product):
                products = terms.all([among, goal.products(earlier)])
                return _Violation(goal, earlier, products, goal.concurrent is not goal.prover)
        raise errors.at_end_of(error)

    def _nearer_than(self, distance: int, goals: Sequence[Goal], product: Term) -> Run | None:
        """A violation on which each state takes fewer single moves to reach; None if there is surely none."""
        for goal in goals:
            target = self._terms.all([goal.target, product])
            if goal.prover is not self._sequential:
                run = goal.prover.reach(target)
            else:
                settled = goal.prover.nearest(self._terms.all([goal.settled, product]), distance - 1)
                run = goal.prover.nearest(target, distance - 1)
                ends = [one for one in (settled, run) if one and self._moves_in(goal.completed(one)[0]) < distance]
                if ends:
                    return min(ends, key=lambda one: len(goal.completed(one)[0].choices))
            if run:
                raise Unknown("the SAT engine cannot tell whether a violation or a run-time error comes first")
        return None

    def _moves_in(self, run: Run) -> int:
        """At least as many as the single moves that make it up."""
        single, total = set(self._conditions.moves), 0
        for (move, inputs), state in zip(run.choices, run.states()):
            value = evaluator({**state, **inputs})
            movers = (value(term) for label, term in move.labels.items() if label.kinds == Kind.MOVES)
            total += 1 if move in single else sum(movers)
        return total
