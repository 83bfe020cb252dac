"""Properties that the declared ranges of numbers make true, whatever the model does: `G x != 7` for an `int(0,3)`."""

from collections.abc import Iterable
from functools import cache

from ..model.estimates import Interval, below, computed, hull, remainders
from ..model.expressions import Expr
from ..model.types import IntType
from .formulas import FALSE, Atom, Exists, FairGlobally, Formula, Not, Or, Path, Reach
from .streams import Nfa

Truth = bool | None
"""None where it depends on the model."""


def truism(formula: Formula) -> Formula | None:
    """A premise that never occurs, if the ranges settle the formula. One that is true even without them is meant so."""
    ranges = _Settling(by_ranges=True)
    if not ranges.formula(formula) or _Settling(by_ranges=False).formula(formula):
        return None
    low, high = ranges.settling[0]
    return Or([FALSE], claim=f"a comparison has one outcome for every value from {low} to {high}")


def _any(truths: Iterable[Truth]) -> Truth:
    found = set(truths)
    return True if True in found else None if None in found else False


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _all(truths: Iterable[Truth]) -> Truth:
    return _not(_any(map(_not, truths)))


class _Settling:
    """Evaluation in Kleene's three-valued logic."""

    def __init__(self, by_ranges: bool) -> None:
        self._by_ranges = by_ranges
        self._known: dict[Formula | Path | Expr, Truth] = {}
        self._bounds = cache(self._bounds_of)
        self.settling: list[Interval] = []
        """The ranges that decide a comparison."""

    def formula(self, part: Formula | Path | Expr) -> Truth:
        if part not in self._known:
            self._known[part] = self._condition(part) if isinstance(part, Expr) else self._temporal(part)
        return self._known[part]

    def _temporal(self, part: Formula | Path) -> Truth:
        of = self.formula
        match part:
            case Not(operand):
                return _not(of(operand))
            case Or(parts) | Path("or", parts):
                return _any(map(of, parts))
            case Path("and", parts):
                return _all(map(of, parts))
            case Atom(condition, at_stop=False) | Path("atom", atom=condition):
                return of(condition)
            case Path("next" | "until" | "release", (*_, last)):
                return of(last)
            # That a path or a step exists is up to the model.
            case Atom(needed) | FairGlobally(hold=needed) | Exists(needed):
                return _all([of(needed), None])
            case Reach(steps, needed) | Path("some", (needed,), steps=Nfa() as steps):
                return _all([of(needed), None if self._can_accept(steps) else False])
        return None

    def _can_accept(self, steps: Nfa) -> bool:
        reached = {steps.start}
        for state in (pending := [steps.start]):
            new = {to for letter, to in steps.edges[state] if letter is None or self.formula(letter) is not False}
            pending += new - reached
            reached |= new
        return 0 in reached

    def _condition(self, expr: Expr) -> Truth:
        of = self.formula
        match expr.op:
            case "const":
                return bool(expr.value)
            case "not":
                return _not(of(expr.args[0]))
            case "and":
                return _all(map(of, expr.args))
            case "or":
                return _any(map(of, expr.args))
            case "eq" | "ne" | "lt" | "le" if self._by_ranges:
                left, right = map(self._bounds, expr.args)
                if left and right and (truth := _compared(expr.op, left, right)) is not None:
                    self.settling.append(right if left.low == left.high else left)
                    return truth
        return None

    def _bounds_of(self, expr: Expr) -> Interval | None:
        if not isinstance(expr.type, IntType):
            return None
        if expr.op == "const":
            return Interval(expr.value, expr.value)
        if _is_stored(expr):
            return Interval(expr.type.low, expr.type.high)
        operands = [self._bounds(one) for one in (expr.args[1:] if expr.op == "ite" else expr.args)]
        if not operands or None in operands:
            return None
        known = [*filter(None, operands)]
        match expr.op:
            case "ite":
                return Interval(*hull(*known))
            case "add" | "neg":
                return computed(expr.op, known)
            case "mod" if known[1].low > 0:
                return remainders(known[1])
        return None


def _is_stored(expr: Expr) -> bool:
    """Only a variable or a datum, or a part of one, is sure to lie within its type."""
    return _is_stored(expr.args[0]) if expr.op in ("at", "member", "index") else expr.op in ("var", "next", "datum")


def _compared(op: str, left: Interval, right: Interval) -> Truth:
    if op in ("eq", "ne"):
        return op == "ne" if left.high < right.low or right.high < left.low else None
    truth = below(left, right, or_equal=op == "le")
    return bool(truth.low) if truth.low == truth.high else None
