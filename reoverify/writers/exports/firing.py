"""When a node may fire, as a condition on its ports."""

from collections.abc import Iterable, Sequence

from ...model.expressions import TRUE, Expr, constant, negate
from ...model.network import Counts, Node
from ...model.types import BOOL, NUMBER
from .terms import choice, every, make, some


def how_many(conditions: Iterable[Expr]) -> Expr:
    return make("add", NUMBER, constant(0), *(choice(one, constant(1), constant(0)) for one in conditions))


def at_most(number: Expr | int, limit: Expr | int) -> Expr:
    return make("le", BOOL, *(constant(side) if isinstance(side, int) else side for side in (number, limit)))


Side = Sequence[tuple[Expr, Expr]]
"""For each end on one side of a node: whether it takes part, and whether it is present."""


def may_fire(node: Node, writers: Side, readers: Side) -> Expr:
    return some(
        every([rule.when, _allows(rule.writers, writers, node.supplied), _allows(rule.readers, readers, node.drained)])
        for rule in node.rules
    )


def _allows(counts: Counts, ends: Side, environment: Expr) -> Expr:
    taking_part = [taking for taking, _ in ends]
    anyone = some([*taking_part, environment])
    if counts is None:
        return every([*(some([negate(present), taking]) for taking, present in ends), *([anyone] * _doubt(ends))])
    number, with_environment = how_many(taking_part), how_many([*taking_part, environment])
    return some(
        every([anyone if low == 1 else at_most(low, with_environment), TRUE if high is None else at_most(number, high)])
        for low, high in counts
    )


def _doubt(ends: Side) -> bool:
    """Whether all the ends might be absent."""
    return all(present is not TRUE for _, present in ends)
