"""Updates in the forms that CARML has: assignments to parts of a variable, and `?`."""

from collections.abc import Iterator
from functools import partial
from itertools import product as cartesian
from math import prod

from .... import limits
from ....errors import LimitError
from ....model.automata import Assignment, Automaton, Transition, free_variables
from ....model.expressions import FALSE, Expr, conjoin, conjuncts, constant, equal, mentioned
from ....model.substitution import map_transition, substitute
from ....model.types import UnionType, size, values
from ....passes.restating.total import part, part_types, total


def places(place: Expr, value: Expr) -> list[tuple[Expr, Expr | None]] | None:
    """An update as assignments to parts of its variable, with None for `?`; or None, if it is a true equation."""
    if _alike(value, place):
        return []
    if _alike(value, _after(place)):
        return [(place, None)]
    parts: list[tuple[Expr, Expr]] = []
    if value.op == "store" and _alike(value.args[0], place) and not mentioned(value.args[1], "next"):
        parts = [(Expr("index", value.args[2].type, (place, value.args[1])), value.args[2])]
    elif not mentioned(value, "next"):
        return [(place, value)]
    elif not isinstance(place.type, UnionType):
        parts = [(part(place, at), part(total(value), at)) for at in range(len(part_types(place.type)))]
    found = [places(*one) for one in parts]
    return None if not found or None in found else [assignment for one in found for assignment in one or ()]


def _alike(one: Expr, other: Expr) -> bool:
    same_operator = (one.op, one.value, len(one.args)) == (other.op, other.value, len(other.args))
    return one is other or (same_operator and all(map(_alike, one.args, other.args)))


def _after(place: Expr) -> Expr:
    if place.op == "var":
        return Expr("next", place.type, value=place.value)
    return Expr(place.op, place.type, (_after(place.args[0]), *place.args[1:]), place.value)


def without_equations(transition: Transition, automaton: Automaton) -> Iterator[Transition]:
    """CARML cannot read a next value. Where `?` does not say the same, there is a transition for each value."""
    now = {at: Expr("var", automaton.variables[at].type, value=at) for at in free_variables(transition)}
    updates = now | {update.target: update.value for update in transition.updates}
    asked = free_variables(transition._replace(updates=()))
    tangled = [
        v
        for at, e in updates.items()
        if now and (at not in now or places(now[at], e) is None)
        for v in mentioned(e, "next")
    ]
    if not asked and not tangled:
        yield transition
        return
    if prod(size(variable.type) for variable in now.values()) > limits.EXPANSION:
        message = f"cannot export to RSL: this transition would need more than {limits.EXPANSION:,} copies"
        raise LimitError("expansion", message, transition.where, "use a smaller data domain")
    for choice in cartesian(*(values(variable.type) for variable in now.values())):
        chosen = {at: constant(value, now[at].type) for at, value in zip(now, choice)}
        agreed = conjoin([transition.constraint, *(equal(chosen[at], updates[at]) for at in now)])
        fixed = tuple(Assignment(at, chosen.get(at, value)) for at, value in updates.items())
        case = map_transition(transition._replace(constraint=agreed, updates=fixed), partial(_with_next, chosen))
        if FALSE not in conjuncts(case.constraint):
            yield case


def _with_next(chosen: dict[int, Expr], expr: Expr) -> Expr:
    return substitute(expr, lambda leaf: chosen[leaf.value] if leaf.op == "next" else None)
