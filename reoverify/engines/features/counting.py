"""Exact counts of the models of clauses, and the model with a given number."""

from collections import defaultdict
from math import prod

from ...model.union_find import UnionFind
from .decomposition import Decomposition
from .preprocessing import Literals, preprocessed
from .sat import Sat


class Models:
    def __init__(self, sat: Sat) -> None:
        self._sat, self._parts = sat, list[Decomposition]()
        if is_satisfiable := sat.solve():
            self._parts = _independent(*preprocessed(sat))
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


def _independent(variables: list[int], clauses: list[Literals]) -> list[Decomposition]:
    """One for each connected part, because every step of a decomposition takes time in proportion to its size."""
    linked, own = UnionFind[int](), defaultdict[int, list[Literals]](list)
    for clause in clauses:
        linked.unite(members := [abs(literal) for literal in clause])
        own[members[0]].append(clause)
    return [Decomposition(part, [one for member in part for one in own[member]]) for part in linked.groups(variables)]
