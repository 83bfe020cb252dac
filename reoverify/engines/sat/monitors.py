"""A system in step with the automaton of a path formula, as one machine with a target."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple, assert_never

from ...checking.observers import AllOf, AnyOf, Bit, Gate, Holds, Inverse, Within
from ...checking.tableau import tableau
from ...logic.formulas import Path
from ...lowering.moves import Input, Move
from ...lowering.terms import FALSE, TRUE, Kind, Symbol, Term
from .conditions import ConditionTerms
from .machine import Machine

_LOOP_STARTS = Symbol(Kind.STATE, "the loop starts")


class Monitored(NamedTuple):
    machine: Machine
    target: Term
    loop_starts: Term | None = None
    """For a lasso, the input that first holds in the first step of its loop."""


def monitored(conditions: ConditionTerms, path: Path) -> Monitored:
    """A move without labels is the loop of a deadlock."""
    product = _Product(conditions, path)
    return product.finite() if path.finite else product.lasso()


class _Product:
    def __init__(self, conditions: ConditionTerms, path: Path) -> None:
        self._conditions, self._terms = conditions, conditions.terms
        self._observer = observer = tableau(path, lambda formula: None)
        self._open, self._later = (self._flags(name, observer.variables) for name in ("open", "open later"))
        self._term, self._surely = cache(self._gate), cache(self._settled)
        self._transition = self._term(observer.transition)

    def _flags(self, name: str, count: int) -> list[Term]:
        return [self._terms.symbol(Symbol(Kind.STATE, name, k)) for k in range(count)]

    def _gate(self, gate: Gate) -> Term:
        match gate:
            case Holds(atom):
                return self._conditions.holds(atom)
            case Bit(index, primed):
                return (self._later if primed else self._open)[index]
            case Inverse(operand):
                return self._terms.not_(self._term(operand))
            case AllOf(parts):
                return self._terms.all(map(self._term, parts))
            case AnyOf(parts):
                return self._terms.any(map(self._term, parts))
            case Within():
                raise AssertionError("only paths without state formulas are monitored")
        assert_never(gate)

    def _settled(self, gate: Gate, value: bool) -> Term:
        """Where a gate has this value whatever the step, if no obligation is left for later."""
        terms = self._terms
        match gate:
            case Holds(atom):
                return self._conditions.surely(atom, value)
            case Inverse(operand):
                return self._surely(operand, not value)
            case AllOf(parts) | AnyOf(parts):
                connect = terms.all if isinstance(gate, AllOf) == value else terms.any
                return connect(self._surely(part, value) for part in parts)
        now = FALSE if isinstance(gate, Bit) and gate.primed else self._term(gate)
        return now if value else terms.not_(now)

    def _machine(self, moves: list[Move], more: Mapping[Term, Term]) -> Machine:
        """`more` are further cells, with their first values."""
        system = self._conditions.system
        own = {flag: TRUE if k in self._observer.start else FALSE for k, flag in enumerate(self._open)} | dict(more)
        start = Move(system.start.inputs, system.start.guard, {**system.start.updates, **own})
        return Machine(self._terms, [*system.cells, *own], start, moves)

    def _watched(self, move: Move, read: Callable[[Term], Term]) -> Move:
        guard = self._terms.all([move.guard, read(self._transition)])
        updates = {**move.updates, **dict(zip(self._open, self._later))}
        return Move((*move.inputs, *map(Input, self._later)), guard, updates, move.labels)

    def _readers(self) -> list[tuple[Move, Callable[[Term], Term]]]:
        return [(move, partial(self._conditions.on_move, move)) for move in self._conditions.steps]

    def finite(self) -> Monitored:
        terms, conditions = self._terms, self._conditions
        target = terms.any(
            [self._surely(self._observer.accepting, True), conditions.at_deadlock(self._met_by_looping())]
        )
        return Monitored(self._machine([self._watched(*pair) for pair in self._readers()], {}), target)

    def _met_by_looping(self) -> Term:
        """The loops of a deadlock are no real steps, so all of them are taken at once, as a least fixpoint."""
        terms, loop = self._terms, self._conditions.on_loop(self._transition)
        clear = dict.fromkeys(self._open, FALSE)
        each = [terms.substitution(clear | {flag: TRUE})(loop) for flag in self._open]
        met = [FALSE] * len(each)
        for _ in each:
            if met == (met := [*map(terms.substitution(dict(zip(self._later, met))), each)]):
                break
        return terms.all(map(terms.implies, self._open, met))

    def lasso(self) -> Monitored:
        """Liveness to safety (Biere, Artho and Schuppan): guess a state, keep a copy, and return to it fairly."""
        terms, conditions, justice = self._terms, self._conditions, [TRUE, *map(self._term, self._observer.justice)]
        cells = [cell for cell in (*conditions.system.cells, *self._open) if cell.kinds != Kind.FEATURE]
        copies = [terms.symbol(Symbol(Kind.STATE, "copy", k), cell.low, cell.high) for k, cell in enumerate(cells)]
        starts, seen = terms.symbol(_LOOP_STARTS), self._flags("seen", len(justice))
        looping, is_first = terms.any([seen[0], starts]), terms.all([terms.not_(seen[0]), starts])
        saved = {copy: terms.ite(is_first, cell, copy) for cell, copy in zip(cells, copies)}
        moves = []
        for plain, read in [*self._readers(), (Move((), conditions.at_deadlock(TRUE), {}), conditions.on_loop)]:
            move = self._watched(plain, read)
            met = {flag: terms.any([flag, terms.all([looping, read(one)])]) for flag, one in zip(seen, justice)}
            moves.append(Move((*move.inputs, Input(starts)), move.guard, {**move.updates, **saved, **met}, move.labels))
        machine = self._machine(moves, {cell: terms.const(cell.low) for cell in (*copies, *seen)})
        return Monitored(machine, terms.all([*seen, *map(terms.eq, cells, copies)]), starts)
