"""Ranges, and the rules of the type checker for what runs over them."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice
from typing import NamedTuple

from ... import limits
from ...model.estimates import Estimator
from ...model.evaluation import fold
from ...model.expressions import FALSE, TRUE, Expr, conjoin, constant, disjoin, implies
from ...model.types import BOOL, NUMBER, EnumType, IntType, QueueType, SetType, Type, Value, set_of, size, values
from ...supervision import checkpoint
from ..checker import as_condition, as_expr, as_number, limit_terms, meaning, never_undefined, typed
from ..encoding.containers import contains
from ..encoding.containers import membership as held_by
from ..encoding.terms import choice, count, outside, same, strict
from ..parsing import Syntax
from ..printing import unparse
from ..scopes import Scope, Untyped


class Turn(NamedTuple):
    """One value of a range."""

    value: Value
    type: Type
    condition: Expr
    """When the range holds it. That depends on the state for a set in a variable, or for `0..len(q) - 1`."""
    scope: Scope


def turns(variable: str, syntax: Syntax, scope: Scope) -> Iterator[Turn]:
    number, type, members = _range(syntax, scope)
    if number > limits.EXPANSION and not scope.context.unused:
        raise limits.too_many("values", scope.locate(syntax))
    checkpoint()
    inner = repeated_scope(number, syntax, scope)
    return (
        Turn(value, type, condition, inner.with_names({str(variable): bound_meaning(value, type)}))
        for value, condition in islice(members, 1 if scope.context.unused else None)
    )


def constant_turns(variable: str, syntax: Syntax, scope: Scope) -> Iterator[Turn]:
    for turn in turns(variable, syntax, scope):
        if turn.condition is not TRUE:
            raise scope.error("not-constant", f"'{unparse(syntax)}' must be a constant here", syntax)
        yield turn


def bound_meaning(value: Value, type: Type) -> int | Expr:
    return int(value) if isinstance(type, IntType) else constant(value, type)


def _range(syntax: Syntax, scope: Scope) -> tuple[int, Type, Iterable[tuple[Value, Expr]]]:
    if syntax.data == "interval":
        low, high = (_bound(bound, scope) for bound in syntax.children)
        first, last = Estimator()(low).box.low, Estimator()(high).box.high
        numbers = ((value, _between(low, constant(value), high)) for value in range(first, last + 1))
        return max(0, last - first + 1), NUMBER, numbers
    if isinstance(found := meaning(syntax, scope), Type):
        return size(found), found, ((value, TRUE) for value in values(found))
    if isinstance(found, Untyped) and found.text == "set{}":
        return 0, NUMBER, ()
    members = typed(found, syntax, scope)
    if not isinstance(members.type, SetType):
        advice = f"write 0..len({unparse(syntax)}) - 1" if isinstance(members.type, QueueType) else None
        raise scope.error(
            "type", f"a range is a..b, a type or a set, but '{unparse(syntax)}' is {members.type}", syntax, advice
        )
    held = [pair for pair in zip(values(members.type.key), held_by(members)) if pair[1] is not FALSE]
    return len(held), members.type.key, held


def _bound(syntax: Syntax, scope: Scope) -> Expr:
    bound = as_expr(syntax, scope, NUMBER)
    return constant(as_number(syntax, scope)) if bound.op == "fault" else bound


def _between(low: Expr, value: Expr, high: Expr) -> Expr:
    if low.op == value.op == high.op == "const":
        return constant(bool(low.value <= value.value <= high.value))
    return conjoin(fold(Expr("le", BOOL, pair)) for pair in ((low, value), (value, high)))


def repeated_scope(number: int, syntax: Syntax, scope: Scope) -> Scope:
    """Ranges multiply, so that nested ones are refused before they are expanded."""
    if scope.context.unused:
        return scope
    limit_terms(number * scope.context.copies, syntax, scope)
    return scope.within(copies=number * scope.context.copies)


def turns_of(ranged: Syntax, scope: Scope) -> Iterator[Turn]:
    """Of `AND(i in R; …)` and its like."""
    return turns(ranged.children[1], ranged.children[3], scope)


def ranged(syntax: Syntax, scope: Scope) -> Expr:
    kind, body = syntax.children[0], syntax.children[-1]
    if kind == "SUM":
        terms = [
            choice(one.condition, as_expr(body, one.scope, NUMBER), constant(0)) for one in turns_of(syntax, scope)
        ]
        return fold(Expr("add", NUMBER, (constant(0), *terms)))
    cases = [(one.condition, as_condition(body, one.scope)) for one in turns_of(syntax, scope)]
    if kind == "AND":
        return conjoin(implies(*case) for case in cases)
    return (disjoin if kind == "OR" else count)(map(conjoin, cases))


def membership(syntax: Syntax, scope: Scope) -> Expr:
    left, word, right = syntax.children
    if right.data == "exactly":
        raise scope.error("type", "braces alone list ports", word, f"a set is written set{unparse(right)}")
    if right.data == "interval":
        low, high = (_bound(bound, scope) for bound in right.children)
        return _between(low, as_expr(left, scope, NUMBER), high)
    item, found = meaning(left, scope), meaning(right, scope)
    if isinstance(found, Type):
        value = typed(item, left, scope, found)
        return same(strict(value, outside(value, found)), FALSE)
    if isinstance(found, Untyped) and not isinstance(item, Untyped):
        value = typed(item, left, scope)
        if found.members:
            listed = found.members(value.type)
            is_one = disjoin(same(value, member) for member in listed)
            return never_undefined(reduce(lambda rest, member: strict(member, rest), listed, is_one))
        if found.is_set and isinstance(value.type, EnumType):
            found = found.typed(set_of(value.type))
    container = typed(found, right, scope)
    if not isinstance(type := container.type, SetType | QueueType):
        raise scope.error("type", f"'{unparse(right)}' is {type}, not a set, a queue or a range", right)
    return contains(container, typed(item, left, scope, type.key if isinstance(type, SetType) else type.item))
