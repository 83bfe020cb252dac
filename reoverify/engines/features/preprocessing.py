"""Fewer and shorter clauses with as many models, so that they fall apart sooner when they are counted.

A variable whose value follows from the others can be quantified without a change of the count (Lagniez, Lonca and
Marquis 2016). That removes mandatory features, and most variables that an encoding has added.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import product
from operator import neg

from pysat.solvers import Minisat22

from ...supervision import checkpoint
from .sat import Sat

Literals = frozenset[int]

_ROUNDS = 2
_MOST_OCCURRENCES = 200
"""A variable in more clauses is seldom worth the try."""


def preprocessed(sat: Sat) -> tuple[list[int], list[Literals]]:
    """Some of the variables, and clauses over them whose models each extend to exactly one model of `sat`.

    `sat` must have a model.
    """
    true = set(sat.backbone(len(sat.encoding.variables)))
    false = {-literal for literal in true}
    variables = [one for one in range(1, sat.encoding.size + 1) if one not in true and one not in false]
    unsettled = (frozenset(clause) - false for clause in sat.encoding.clauses if true.isdisjoint(clause))
    clauses = list(filter(_is_proper, unsettled))
    for _ in range(_ROUNDS):
        formula = _Formula(clauses)
        variables = [one for one in reversed(variables) if not formula.eliminate(one)][::-1]
        clauses = _vivified(formula.clauses)
    return variables, clauses


def _is_proper(clause: Literals) -> bool:
    """It has no variable with both signs."""
    return clause.isdisjoint(map(neg, clause))


class _Formula:
    def __init__(self, clauses: Iterable[Literals]) -> None:
        self.clauses: dict[Literals, None] = {}
        self._having = defaultdict[int, dict[Literals, None]](dict)
        self._add(clauses)

    def _add(self, clauses: Iterable[Literals]) -> None:
        for clause in clauses:
            self.clauses[clause] = None
            for literal in clause:
                self._having[literal][clause] = None

    def eliminate(self, variable: int) -> bool:
        """By resolution, if some of its clauses define it and that adds no literals (Eén and Biere 2005)."""
        checkpoint()
        positive, negative = self._having[variable], self._having[-variable]
        if len(positive) + len(negative) > _MOST_OCCURRENCES:
            return False
        own = sorted([*positive, *negative], key=len)
        if not (defining := _definition(variable, own)):
            return False
        # What two of the other clauses give together follows from these.
        pairs = (pair for pair in product(positive, negative) if not defining.isdisjoint(pair))
        resolvents, room = [], sum(map(len, own))
        for resolvent in filter(_is_proper, ((one | other) - {variable, -variable} for one, other in pairs)):
            resolvents.append(resolvent)
            if (room := room - len(resolvent)) < 0:
                return False
        for clause in own:
            del self.clauses[clause]
            for literal in clause:
                del self._having[literal][clause]
        self._add(resolvents)
        return True


def _definition(variable: int, clauses: list[Literals]) -> set[Literals]:
    """Some of the variable's clauses that never allow it both values; none if even all of them do."""
    others = sorted({abs(literal) for clause in clauses for literal in clause} - {variable})
    # Small numbers keep the solver small. The first ones switch the clauses on.
    number = {sign * other: sign * k for k, other in enumerate(others, len(clauses) + 1) for sign in (1, -1)}
    with Minisat22() as solver:
        for switch, clause in enumerate(clauses, 1):
            solver.add_clause([-switch, *(number[literal] for literal in clause if literal in number)])
        if solver.solve(range(1, len(clauses) + 1)):
            return set()
        return {clauses[switch - 1] for switch in solver.get_core()}


def _vivified(clauses: Collection[Literals]) -> list[Literals]:
    """Each clause without its needless literals, unless shorter ones imply it (Piette, Hamadi and Saïs 2008)."""
    kept = []
    with Minisat22(bootstrap_with=clauses) as whole, Minisat22() as shorter:
        for clause in sorted(clauses, key=len):
            checkpoint()
            if len(clause) > 2 and not shorter.propagate([-literal for literal in clause])[0]:
                continue
            for literal in sorted(clause):
                if len(clause) > 2 and literal in clause and not whole.solve([-one for one in clause - {literal}]):
                    clause = frozenset(-one for one in whole.get_core())
            kept.append(clause)
            shorter.add_clause(clause)
    return kept
