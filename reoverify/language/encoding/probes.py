"""Conditions that keep the run-time errors of computing a value, such as one that a block overwrites or never uses."""

from typing import assert_never

from ...model.estimates import Estimator
from ...model.expressions import TRUE, Expr, active, conjoin, constant, disjoin, negate
from ...model.types import BOOL, ArrayType, IntType, UnionType
from .terms import choice, fault, holds_member, outside, same


class Probes:
    """They compare no data, so that what is only stored and passed on stays independent."""

    def __init__(self, active_ports: frozenset[int]) -> None:
        self.estimate, self._active, self._known = Estimator(), active_ports, dict[Expr, Expr]()

    def evaluates(self, expr: Expr) -> Expr:
        """True, unless it is the error that `expr` is."""
        return disjoin([self.defined(expr), TRUE]) if self.estimate(expr).faults else TRUE

    def defined(self, expr: Expr) -> Expr:
        """The same, but false where `expr` is undefined."""
        if expr not in self._known:
            self._known[expr] = self._probe(expr) if any(self.estimate(expr)[1:]) else TRUE
        return self._known[expr]

    def _probe(self, expr: Expr) -> Expr:
        op, args, own = expr.op, expr.args, TRUE
        match op:
            case "datum":
                return TRUE if expr.value in self._active else active(expr.value)
            case "fault":
                return fault(expr.value, BOOL, expr.where)
            case "and" | "or" | "eq" | "ne" | "lt" | "le":
                return disjoin([expr, TRUE])
            case "ite":
                then, otherwise = self.defined(args[1]), self.defined(args[2])
                return conjoin([self.defined(args[0]), then if then is otherwise else choice(args[0], then, otherwise)])
            case "member":
                own = holds_member(args[0], expr.value) if isinstance(args[0].type, UnionType) else TRUE
            case "index" | "store":
                assert isinstance(args[0].type, ArrayType)
                length = args[0].type.length
                beyond = outside(args[1], IntType(0, length - 1), self.estimate)
                own = disjoin([negate(beyond), fault(f"this index is outside an array of {length}", BOOL, expr.where)])
            case "div" | "mod":
                own = disjoin([negate(same(args[1], constant(0))), fault("division by zero", BOOL, expr.where)])
            case (
                "const" | "var" | "next" | "feature" | "active" | "only" | "at" | "enabled" | "stopped"
                | "not" | "xor" | "add" | "neg" | "mul" | "tag" | "tuple" | "tagged"
            ):  # fmt: skip
                pass
            case _:
                assert_never(op)
        return conjoin([*map(self.defined, args), own])
