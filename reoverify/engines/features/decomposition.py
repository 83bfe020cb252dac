"""Counts and numbers the models of some clauses, so that a random number picks a model uniformly.

The search counts independent components apart and remembers them, as sharpSAT does (Thurley 2006), and branches along
an elimination order (Korhonen and Järvisalo 2021). Unlike other counters, it keeps what it found.
A set of variables or of clauses is an integer with a bit for each.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from math import inf, prod
from typing import NamedTuple

from ...supervision import checkpoint
from .preprocessing import Literals

_MANY_NEIGHBOURS = 32


class OutOfSteps(Exception):
    pass


class _Branch(NamedTuple):
    """What is left after a choice and its consequences."""

    size: int
    on: int
    free: int
    components: list["_Component"]


class _Component(NamedTuple):
    size: int
    branches: list[_Branch]


class Decomposition:
    """No clause may have a variable with both signs. A step is a look at one variable or clause."""

    def __init__(self, variables: Sequence[int], clauses: Sequence[Literals], steps: float = inf) -> None:
        self._steps_left, self._order = steps, _branching_order(variables, clauses)
        bit = {variable: position for position, variable in enumerate(self._order)}
        self._variables = [sum(1 << bit[abs(literal)] for literal in clause) for clause in clauses]
        self._positive = [sum(1 << bit[literal] for literal in clause if literal > 0) for clause in clauses]
        # For each variable: the clauses that hold when it is off, and when it is on.
        self._satisfied = [[0, 0] for _ in self._order]
        for position, clause in enumerate(clauses):
            for literal in clause:
                self._satisfied[bit[abs(literal)]][literal > 0] |= 1 << position
        self._occurs = [off | on for off, on in self._satisfied]
        self._known: dict[tuple[int, int], _Component] = {}
        everything = (1 << len(clauses)) - 1
        self._root = self._branch((1 << len(variables)) - 1, everything, everything, 0)
        self.count = self._root.size

    def model(self, rank: int) -> list[int]:
        """The literals of the model with a number below `count`."""
        on, pending = 0, [(self._root, rank)]
        for branch, rank in pending:
            on |= branch.on
            for bit in bits(branch.free):
                rank, chosen = divmod(rank, 2)
                on |= chosen << bit
            for size, (first, second) in branch.components:
                rank, own = divmod(rank, size)
                pending.append((first, own) if own < first.size else (second, own - first.size))
        return [variable if on >> bit & 1 else -variable for bit, variable in enumerate(self._order)]

    def _component(self, variables: int, clauses: int) -> _Component:
        if (found := self._known.get((variables, clauses))) is None:
            checkpoint()
            self._steps_left -= variables.bit_count() + clauses.bit_count()
            if self._steps_left < 0:
                raise OutOfSteps
            bit = variables.bit_length() - 1
            rest, satisfied = variables ^ 1 << bit, self._satisfied[bit]
            branches = [self._branch(rest, clauses & ~satisfied[on], satisfied[1 - on], on << bit) for on in (0, 1)]
            found = self._known[variables, clauses] = _Component(sum(one.size for one in branches), branches)
        return found

    def _branch(self, variables: int, clauses: int, shortened: int, on: int) -> _Branch:
        """Unit propagation from the clauses that have lost a literal, then the components of the rest."""
        while shortened := shortened & clauses:
            position = shortened.bit_length() - 1
            shortened ^= 1 << position
            if not (left := self._variables[position] & variables):
                return _Branch(0, 0, 0, [])
            if left.bit_count() == 1:
                positive = bool(left & self._positive[position])
                satisfied = self._satisfied[left.bit_length() - 1]
                variables, on = variables ^ left, on | left * positive
                clauses &= ~satisfied[positive]
                shortened |= satisfied[not positive]
        components = []
        while clauses:
            own_variables, own_clauses = self._connected(variables, clauses)
            components.append(self._component(own_variables, own_clauses))
            if not components[-1].size:
                return _Branch(0, 0, 0, [])
            variables, clauses = variables ^ own_variables, clauses ^ own_clauses
        return _Branch(prod(one.size for one in components) << variables.bit_count(), on, variables, components)

    def _connected(self, variables: int, clauses: int) -> tuple[int, int]:
        """The variables and clauses that hang together with the last clause."""
        far_variables, far_clauses, reached = variables, clauses, 1 << clauses.bit_length() - 1
        while reached:
            far_clauses ^= reached
            met = _union(self._variables, reached) & far_variables
            far_variables ^= met
            reached = _union(self._occurs, met) & far_clauses
        return variables ^ far_variables, clauses ^ far_clauses


def _union(sets: list[int], chosen: int) -> int:
    found = 0
    for position in bits(chosen):
        found |= sets[position]
    return found


def bits(number: int) -> Iterator[int]:
    while number:
        yield (position := number.bit_length() - 1)
        number ^= 1 << position


def _branching_order(variables: Sequence[int], clauses: Sequence[Literals]) -> list[int]:
    """The minimum-fill elimination order. Its last variables separate the others, so they are decided first."""
    near: dict[int, set[int]] = {variable: set() for variable in variables}
    for clause in clauses:
        for variable in (members := set(map(abs, clause))):
            near[variable] |= members

    def fill(variable: int) -> int:
        """The links that its elimination adds, from both ends; among many neighbours, an upper bound."""
        others = near[variable]
        return len(others) ** 2 if len(others) > _MANY_NEIGHBOURS else sum(len(others - near[one]) for one in others)

    cost = {variable: (fill(variable), len(others), variable) for variable, others in near.items()}
    heap, order = sorted(cost.values()), []
    while heap:
        if (variable := (entry := heappop(heap))[-1]) in near and entry == cost[variable]:
            checkpoint()
            order.append(variable)
            others = near.pop(variable) - {variable}
            for other in others:
                near[other] |= others
                near[other].discard(variable)
            for other in others:
                cost[other] = fill(other), len(near[other]), other
                heappush(heap, cost[other])
    return order
