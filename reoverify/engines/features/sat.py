"""A SAT solver that keeps up with a growing set of clauses."""

from collections.abc import Iterator, Sequence

from pysat.solvers import Minisat22

from ...supervision import checkpoint
from .clauses import Clause, Clauses


class Sat:
    def __init__(self, encoding: Clauses) -> None:
        self.encoding, self._solver, self._given = encoding, Minisat22(), 0

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        checkpoint()
        if self._given < len(clauses := self.encoding.clauses):
            self._solver.append_formula(clauses[self._given :])
            self._given = len(clauses)
        return bool(self._solver.solve(assumptions))

    def model(self) -> list[int]:
        """After a success: a literal for each variable, in order."""
        found: list[int] = self._solver.get_model() or []
        # The solver has not heard of the last variables if no clause has them.
        return found + list(range(-len(found) - 1, -self.encoding.size - 1, -1))

    def core(self) -> list[int]:
        """After a failure: assumptions that suffice for it."""
        return self._solver.get_core() or []

    def prefer(self, literals: Sequence[int]) -> None:
        self._solver.set_phases(literals)

    def implied(self, literal: int) -> list[int]:
        """What unit propagation derives from a literal, once `solve` has been called."""
        return list(self._solver.propagate([literal])[1])

    def models(self, variables: int) -> Iterator[list[int]]:
        """Each valuation of the first variables once. The solver is of no use afterwards."""
        while self.solve():
            yield (found := self.model()[:variables])
            self._solver.add_clause([-literal for literal in found])

    def backbone(self, variables: int) -> list[int]:
        """The literals of the first variables that hold in every model."""
        numbers = range(1, variables + 1)
        return [-goal[0] for sign in (1, -1) for goal in self.impossible([[sign * k] for k in numbers])]

    def impossible(self, goals: Sequence[Clause]) -> list[Clause]:
        """Those conjunctions of literals that no model satisfies.

        Each model is steered towards the goals that are still open, and settles all that it meets. This is the
        iterative backbone algorithm (Janota, Lynce and Marques-Silva 2015).
        """
        found, pending = [], [(goal, frozenset(goal)) for goal in reversed(goals)]
        self.prefer([literal for goal in goals for literal in goal])
        while pending:
            if self.solve(goal := pending.pop()[0]):
                model, unmet, met = set(self.model()), [], [goal]
                for one in pending:
                    if one[1] <= model:
                        met.append(one[0])
                    else:
                        unmet.append(one)
                pending = unmet
                # A goal that is met must make way, or it keeps the one place in its alternative group.
                self.prefer([-one[-1] for one in met] + [literal for one in pending for literal in one[0]])
            else:
                found.append(goal)
        return found
