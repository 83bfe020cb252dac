"""The assignments of a transition, which may be to parts of variables."""

from lark import Token

from ...language.checker import as_expr
from ...language.parsing import Syntax
from ...language.printing import unparse
from ...language.scopes import Scope
from ...model.automata import Assignment
from ...model.expressions import TRUE, Expr, conjoin, constant, equal
from ...model.types import BOOL, EnumType, StructType, UnionType, default


def read_updates(updates: list[Syntax], scope: Scope) -> list[Assignment]:
    """One assignment per variable, which all the updates of its parts make together."""
    assigned: dict[int, Assignment] = {}
    earlier: dict[int, list[tuple[list[Expr], Expr]]] = {}
    for place, right in (update.children for update in updates):
        path = [as_expr(place, scope)]
        while path[0].op in ("member", "index"):
            path.insert(0, path[0].args[0])
        if path[0].op != "var":
            raise scope.error("type", f"'{unparse(place)}' is not a variable, so it cannot be assigned", place)
        variable, where = path[0].value, scope.locate(place)
        value = _next_at(path) if isinstance(right, Token) else as_expr(right, scope, path[-1].type)
        stored = value
        for other_path, other_value in earlier.setdefault(variable, []):
            clash = _overlap(path, other_path)
            if clash is TRUE:
                raise scope.error("duplicate", f"'{unparse(place)}' is assigned twice in one transition", place)
            if clash:
                differ = Expr("ne", BOOL, (value, other_value)) if len(path) == len(other_path) else TRUE
                fault = Expr("fault", value.type, value=f"'{unparse(place)}' is given two values at once", where=where)
                stored = Expr("ite", value.type, (conjoin([clash, differ]), fault, stored))
        earlier[variable].append((path, value))
        so_far = assigned[variable].value if variable in assigned else path[0]
        assigned[variable] = Assignment(variable, _replaced(so_far, path[1:], stored), where)
    return list(assigned.values())


def _next_at(path: list[Expr]) -> Expr:
    """`x[i] := ?` is the equation that `x[i]` becomes what it becomes."""
    free = Expr("next", path[0].type, value=path[0].value)
    for step in path[1:]:
        free = _part(free, step)
    return free


def _part(whole: Expr, step: Expr) -> Expr:
    """What `step` selects, from `whole`; the default, if that is a member which the union does not hold."""
    if whole.op == "tuple" and step.op == "member":
        return whole.args[int(step.value)]
    part = Expr(step.op, step.type, (whole, *step.args[1:]), step.value, step.where)
    if not isinstance(whole.type, UnionType):
        return part
    tags = EnumType(whole.type.names)
    holds = equal(Expr("tag", tags, (whole,)), constant(tags.names[step.value], tags))
    return Expr("ite", step.type, (holds, part, constant(default(step.type), step.type)))


def _replaced(whole: Expr, steps: list[Expr], value: Expr) -> Expr:
    if not steps:
        return value
    step, type = steps[0], steps[0].args[0].type
    part = _replaced(_part(whole, step), steps[1:], value)
    if step.op == "index":
        return Expr("store", type, (whole, step.args[1], part), where=step.where)
    if isinstance(type, StructType):
        kept = [_part(whole, Expr("member", member, value=position)) for position, member in enumerate(type.parts)]
        return Expr("tuple", type, (*kept[: step.value], part, *kept[step.value + 1 :]))
    return Expr("tagged", type, (part,), step.value)


def _overlap(one: list[Expr], other: list[Expr]) -> Expr | None:
    """When two places in one variable are the same, or one holds the other; None if never."""
    same_indices = []
    for mine, theirs in zip(one[1:], other[1:]):
        if mine.op == "index":
            first, second = mine.args[1], theirs.args[1]
            if first.op != "const" or second.op != "const":
                same_indices.append(equal(first, second))
            elif first.value != second.value:
                return None
        elif mine.value != theirs.value:
            return conjoin(same_indices) if isinstance(mine.args[0].type, UnionType) else None
    return conjoin(same_indices)
