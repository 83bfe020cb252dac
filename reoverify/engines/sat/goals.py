"""What refutes a formula, as something for a prover to reach; and the runs that do so, as traces."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ...checking.evidence.remarks import Starvation
from ...checking.evidence.starvation import idle_nodes
from ...logic.formulas import Formula
from ...lowering.moves import Move
from ...lowering.system import Valuation
from ...lowering.terms import FALSE, TRUE, Kind, Term, evaluator, symbols
from ...model import expressions
from ...model.expressions import Expr, conjoin, disjoin, feature, negate
from ...model.traces import Trace
from .bits.unrolling import is_satisfiable
from .conditions import ConditionTerms
from .machine import Run
from .prover import Prover


@dataclass(frozen=True)
class Goal:
    prover: Prover
    concurrent: Prover
    """On whose machine runs are as short as they can be. It may be the same."""
    settled: Term
    """A run may end in these states."""
    last_steps: Sequence[tuple[Move, Term]] = ()
    """Or it may end with one of these moves, where its term holds."""
    loop_starts: Term | None = None
    """If the run is a lasso, the input that first holds where its loop starts."""

    @property
    def target(self) -> Term:
        return self.prover.machine.terms.any([self.settled, *(term for _, term in self.last_steps)])

    def completed(self, run: Run) -> tuple[Run, Term]:
        """A run to the target with its last step, if it needs one; and what it met."""
        value = evaluator({**run.states()[-1], **run.last})
        if value(self.settled):
            return run, self.settled
        move, term = next(pair for pair in self.last_steps if value(pair[1]))
        return run._replace(choices=[*run.choices, (move, run.last)]), term

    def products(self, run: Run) -> Term:
        """Over the features: where the same choices are a run to the target too."""
        terms = run.machine.terms
        if not any(cell.kinds == Kind.FEATURE for cell in run.machine.cells):
            return TRUE
        state = {cell: terms.const(value) for cell, value in run.first.items() if cell.kinds != Kind.FEATURE}
        facts = []
        last = {symbol: run.last.get(symbol, symbol.low) for symbol in run.machine.inputs_of(self.target)}
        for move, inputs in [*run.choices, (Move((), self.target, {}), last)]:
            read = terms.substitution(state | {symbol: terms.const(value) for symbol, value in inputs.items()})
            facts.append(read(move.guard))
            state = state | {cell: read(term) for cell, term in move.updates.items()}
        return terms.all(facts)

    def trace(self, conditions: ConditionTerms, run: Run) -> Trace:
        trace = as_trace(conditions, run := self.completed(run)[0])
        if self.loop_starts is None or trace.deadlock:
            return trace
        return trace._replace(loop=next(k for k, (_, inputs) in enumerate(run.choices) if inputs[self.loop_starts]))


def as_trace(conditions: ConditionTerms, run: Run) -> Trace:
    system, cells = conditions.system, run.states()
    states, steps = [system.state_of(run.first)], []
    for (move, inputs), source in zip(run.choices, cells):
        if move.labels:
            steps.append(system.step_of(move, states[-1], {**source, **inputs}))
            states.append(steps[-1].target)
    return Trace(
        system.product_of(run.first), states[0], tuple(steps), deadlock=not has_step(conditions, cells[-1], TRUE)
    )


def has_step(conditions: ConditionTerms, state: Valuation, condition: Term) -> bool:
    terms = conditions.terms
    here = terms.substitution({cell: terms.const(value) for cell, value in state.items()})
    return is_satisfiable(terms, terms.any(here(term) for _, term in conditions.ways(condition)))


def starvation(conditions: ConditionTerms, run: Run, trace: Trace, formula: Formula) -> tuple[Starvation, ...]:
    """The nodes that could fire all along the loop of a lasso, and never do."""
    idle, near = idle_nodes(conditions.system.network, trace, formula)
    loop = run.states()[trace.loop :]
    starved = tuple(n for n in idle if all(has_step(conditions, state, conditions.terms.fires(n)) for state in loop))
    return (Starvation(starved, True, near),) if starved else ()


def as_expression(conditions: ConditionTerms, products: Term) -> Expr:
    """A term over the features."""

    @cache
    def spelled(term: Term) -> Expr:
        match term.op:
            case "const":
                return expressions.constant(bool(term.value))
            case "symbol":
                return feature(term.value.owner)
            case "not":
                return negate(spelled(term.args[0]))
            case "and" | "or":
                return (conjoin if term.op == "and" else disjoin)(map(spelled, term.args))
        first = symbols([term])[0]
        on, off = (spelled(conditions.terms.substitution({first: value})(term)) for value in (TRUE, FALSE))
        return disjoin([conjoin([spelled(first), on]), conjoin([negate(spelled(first)), off])])

    return spelled(products)
