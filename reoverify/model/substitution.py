"""Replaces parts of expressions and transitions, and folds what that decides."""

from collections.abc import Callable

from .automata import Assignment, Transition
from .evaluation import fold
from .expressions import LEAF_OPS, Expr, conjoin, disjoin, negate, rewrite

Replacement = Callable[[Expr], Expr | None]


def folded(expr: Expr) -> Expr:
    """`expr` as far as its constant arguments decide it. What may fault stays."""
    match expr.op:
        case "and":
            return conjoin(expr.args)
        case "or":
            return disjoin(expr.args)
        case "not":
            return negate(expr.args[0])
        case "ite" if expr.args[0].op == "const":
            return expr.args[1 if expr.args[0].value else 2]
    return fold(expr) if expr.args and expr.op not in LEAF_OPS else expr


def substitute(expr: Expr, replacement: Replacement, finish: Callable[[Expr], Expr] = folded) -> Expr:
    """Like `rewrite`, but folds each operator that it rebuilds."""
    return rewrite(expr, replacement, finish)


def map_transition(transition: Transition, change: Callable[[Expr], Expr]) -> Transition:
    def assigned(assignments: tuple[Assignment, ...]) -> tuple[Assignment, ...]:
        return tuple(assignment._replace(value=change(assignment.value)) for assignment in assignments)

    return transition._replace(
        activity=change(transition.activity),
        feature=transition.feature and change(transition.feature),
        guard=change(transition.guard),
        constraint=change(transition.constraint),
        sends=assigned(transition.sends),
        updates=assigned(transition.updates),
    )
