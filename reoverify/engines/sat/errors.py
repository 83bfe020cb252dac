"""The run-time errors of a check: those of the model's moves, and those of the formula's atoms."""

from collections.abc import Iterable

from ...checking.faults import atom_error, fault_after, risky_atoms
from ...errors import ReoverifyError
from ...lowering.terms import Term, evaluator
from ...model.expressions import Expr
from .conditions import ConditionTerms
from .goals import as_trace
from .machine import Run


class Errors:
    def __init__(self, conditions: ConditionTerms, atoms: Iterable[Expr]) -> None:
        self._conditions, terms = conditions, conditions.terms
        self._of_atoms: dict[Expr, Term] = {}
        for atom in risky_atoms(atoms):
            settled, last_steps = conditions.ends(conditions.fault(atom))
            self._of_atoms[atom] = terms.any([settled, *(term for _, term in last_steps)])
        self.target = terms.any([*(move.guard for move in conditions.faults), *self._of_atoms.values()])

    def at_end_of(self, run: Run) -> ReoverifyError:
        """The run meets the target."""
        system, valuation = self._conditions.system, {**run.states()[-1], **run.last}
        value = evaluator(valuation)
        for move in self._conditions.faults:
            if value(move.guard):
                trace = as_trace(self._conditions, run)
                return fault_after(system.network, trace, system.step_of(move, trace.states[-1], valuation))
        return atom_error(next(atom for atom, term in self._of_atoms.items() if value(term)))
