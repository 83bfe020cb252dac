"""Exact counts of the models of clauses, and the model with a given number."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from math import inf, prod

from ...model.union_find import UnionFind
from .decomposition import Decomposition, OutOfSteps
from .preprocessing import Literals, preprocessed
from .sat import Sat

_STEPS_BEFORE_GANAK = 6_000_000


def count(sat: Sat, steps: float = _STEPS_BEFORE_GANAK) -> int:
    """Most feature models fall apart at once. Ganak takes seconds to prepare, but then copes with those that do not."""
    # Ganak is not built for every Python and system.
    steps = steps if find_spec("pyganak") else inf
    return prod(_count(*part, steps) for part in _independent(sat)) if sat.solve() else 0


def _count(variables: list[int], clauses: list[Literals], steps: float) -> int:
    with suppress(OutOfSteps):
        return Decomposition(variables, clauses, steps).count
    from pyganak import Counter

    number = {sign * variable: sign * k for k, variable in enumerate(variables, 1) for sign in (1, -1)}
    counter = Counter()
    counter.new_vars(len(variables))
    counter.add_clauses([[number[literal] for literal in clause] for clause in clauses])
    return int(counter.count())


class Models:
    def __init__(self, sat: Sat) -> None:
        self._sat, self._parts = sat, list[Decomposition]()
        if is_satisfiable := sat.solve():
            self._parts = [Decomposition(*part) for part in _independent(sat)]
        self.count = prod(part.count for part in self._parts) if is_satisfiable else 0

    def numbered(self, rank: int) -> list[int]:
        """A literal for each variable. Each number below `count` gives another model."""
        chosen = []
        for part in self._parts:
            rank, own = divmod(rank, part.count)
            chosen += part.model(own)
        extends = self._sat.solve(chosen)
        assert extends
        return self._sat.model()


def _independent(sat: Sat) -> Iterator[tuple[list[int], list[Literals]]]:
    """The connected parts, because every step of a decomposition takes time in proportion to its size."""
    variables, clauses = preprocessed(sat)
    linked, own = UnionFind[int](), defaultdict[int, list[Literals]](list)
    for clause in clauses:
        linked.unite(members := [abs(literal) for literal in clause])
        own[members[0]].append(clause)
    return ((part, [one for member in part for one in own[member]]) for part in linked.groups(variables))
