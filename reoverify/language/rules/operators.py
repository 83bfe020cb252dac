"""The rules of the type checker for operators."""

from functools import partial
from typing import Any

from lark import Tree

from ... import limits
from ...model.evaluation import ARITHMETIC, COMPARISONS, fold
from ...model.expressions import ARITHMETIC_OPS, RELATION_OPS, TRUE, Expr, Op, conjoin, constant, disjoin, negate
from ...model.network import NodeName
from ...model.types import BOOL, NUMBER, EnumType, IntType, QueueType, SetType, Type
from ..checker import as_condition, check_unused, connected, meaning, typed
from ..encoding.containers import combined, converted, subset, wider, with_members
from ..encoding.terms import outside
from ..parsing import Syntax
from ..printing import unparse
from ..scopes import Cases, Scope, Untyped

_ARITHMETIC_OPS: dict[str, Op] = {**ARITHMETIC_OPS, "div": "div", "mod": "mod"}
_RELATIONS: dict[str, Op] = {**RELATION_OPS, "≠": "ne", "≤": "le", "≥": "le"}
_MIRRORED = (">", ">=", "≥")


def number(syntax: Syntax, scope: Scope) -> int:
    return int(syntax.children[0])


def negative(syntax: Syntax, scope: Scope) -> int | Expr:
    operand = meaning(syntax.children[0], scope)
    if isinstance(operand, int):
        return -operand
    return fold(Expr("neg", NUMBER, (typed(operand, syntax.children[0], scope, NUMBER),)))


def arithmetic(syntax: Syntax, scope: Scope) -> int | Expr | Untyped:
    left, sign, right = syntax.children
    first, second = meaning(left, scope), meaning(right, scope)
    if (
        isinstance(first, int)
        and isinstance(second, int)
        and (second > 0 or sign in "+-*")
        and sign.value in ARITHMETIC
    ):
        return _bounded(ARITHMETIC[sign.value](first, second), sign, scope)
    if sign in ("+", "-", "*") and (is_set(first) or is_set(second)):
        return _of_sets(first, second, syntax, scope)
    first, second = typed(first, left, scope, NUMBER), typed(second, right, scope, NUMBER)
    if sign == "-":
        second = fold(Expr("neg", NUMBER, (second,)))
    result = fold(Expr(_ARITHMETIC_OPS[sign], NUMBER, (first, second), where=scope.locate(sign)))
    return _bounded(result.value, sign, scope) if result.op == "const" else result


def is_set(found: Any) -> bool:
    if isinstance(found, Untyped):
        return found.is_set
    return isinstance(found, Expr) and isinstance(found.type, SetType)


def _of_sets(first: Any, second: Any, syntax: Syntax, scope: Scope) -> Expr | Untyped:
    left, sign, right = syntax.children
    if sign != "-" and _sureness(first) < _sureness(second):
        first, second, left, right = second, first, right, left

    def result(type: Type | None) -> Expr:
        one = typed(first, left, scope, type) if isinstance(type, SetType) else first
        if isinstance(one, Expr) and isinstance(one.type, SetType) and isinstance(second, Untyped) and second.members:
            # A few members change a few places, however large the set's type.
            changed = with_members(one, second.members(one.type.key), sign == "+", scope.locate(right))
            if not _exceeds(second, one.type) or sign != "+":
                return combined("-", one, changed) if sign == "*" else changed
        one, other = _alike(one, left, second, right, scope)
        if not isinstance(one.type, SetType):
            raise scope.error("type", f"'{sign}' needs two sets or two numbers", sign, "a set of one is set{x}")
        return combined(sign, one, other)

    waits = isinstance(first, Untyped) and isinstance(second, Untyped)
    return Untyped(result, unparse(syntax), is_set=True) if waits else result(None)


def _bounded(result: int, sign: Syntax, scope: Scope) -> int:
    if result.bit_length() > limits.DATA_BITS:
        raise limits.too_many_bits(scope.locate(sign))
    return result


def compare(syntax: Syntax, scope: Scope) -> Expr:
    left, sign, right = syntax.children
    if sign in _MIRRORED:
        left, right = right, left
    op, first, second = _RELATIONS[sign.value], meaning(left, scope), meaning(right, scope)
    if isinstance(first, int) and isinstance(second, int):
        return constant(COMPARISONS[op](first, second))
    operands = _alike(first, left, second, right, scope)
    if op in ("lt", "le"):
        if isinstance(operands[0].type, SetType):
            return conjoin([subset(*operands), *([fold(Expr("ne", BOOL, operands))] if op == "lt" else [])])
        typed(operands[0], left, scope, NUMBER)
    return fold(Expr(op, BOOL, operands, where=scope.locate(left)))


def _alike(first: Any, left: Syntax, second: Any, right: Syntax, scope: Scope) -> tuple[Expr, Expr]:
    """Two operands of one type, which the one that is surer of it gives."""
    if _sureness(first) < _sureness(second):
        return _alike(second, right, first, left, scope)[::-1]
    sure = typed(first, left, scope, NUMBER if isinstance(first, NodeName) and isinstance(second, int) else None)
    if isinstance(sure.type, SetType | QueueType):
        has_type = isinstance(second, Expr | Cases) or (isinstance(first, Untyped) and _has_members(second))
        own = typed(second, right, scope) if has_type or _exceeds(second, sure.type) else sure
        if isinstance(second, Untyped) and isinstance(sure.type, QueueType):
            own = second.typed(sure.type)
        sure = converted(sure, wider(sure.type, own.type), scope.locate(left))
    return sure, typed(second, right, scope, sure.type)


def _exceeds(found: Any, type: Type) -> bool:
    """A literal with a number that sets of this type cannot hold needs a wider one."""
    if not (isinstance(found, Untyped) and found.members and isinstance(type, SetType)):
        return False
    return isinstance(type.key, IntType) and any(outside(one, type.key) is TRUE for one in found.members(type.key))


def _has_members(found: Any) -> bool:
    return isinstance(found, Untyped) and found.is_set and found.text != "set{}"


def _sureness(found: Any) -> int:
    if isinstance(found, Untyped):
        return int(_has_members(found) or (found.text.isidentifier() and found.text != "default"))
    if isinstance(found, Expr) and found.op != "const":
        return 5 if isinstance(found.type, EnumType) else 4
    return 4 if isinstance(found, Cases) else 3 if isinstance(found, NodeName) else 2


def negation(syntax: Syntax, scope: Scope) -> Expr:
    return negate(as_condition(syntax.children[-1], scope))


def conjunction(syntax: Syntax, scope: Scope) -> Expr:
    return connected(conjoin, as_condition, syntax.children, scope)


def disjunction(syntax: Syntax, scope: Scope) -> Expr:
    return connected(disjoin, as_condition, syntax.children, scope)


def implies(syntax: Syntax, scope: Scope) -> Expr:
    premise, conclusion = syntax.children
    return connected(disjoin, as_condition, [Tree("negation", [None, premise]), conclusion], scope)


def xor(syntax: Syntax, scope: Scope) -> Expr:
    return fold(Expr("xor", BOOL, tuple(as_condition(part, scope) for part in syntax.children)))


def iff(syntax: Syntax, scope: Scope) -> Expr:
    return negate(xor(syntax, scope))


def conditional(syntax: Syntax, scope: Scope) -> Any:
    test, left, right = syntax.children
    condition = as_condition(test, scope)
    if condition.op == "const":
        taken, other = (left, right) if condition.value else (right, left)
        found = meaning(taken, scope)
        # An enum name may still get its type from further out.
        if isinstance(found, int) or (isinstance(found, Expr) and not isinstance(found.type, EnumType)):
            check_unused(partial(_any_value, like=typed(found, taken, scope).type), other, scope)
        else:
            check_unused(meaning, other, scope)
        return found
    first, second = meaning(left, scope), meaning(right, scope)

    def choice(type: Type | None) -> Expr:
        if type is None:
            one, other = _alike(first, left, second, right, scope)
        else:
            one, other = typed(first, left, scope, type), typed(second, right, scope, type)
        return Expr("ite", one.type, (condition, one, other))

    return (
        Untyped(choice, "…", is_set(first) or is_set(second))
        if max(map(_sureness, (first, second))) < 4
        else choice(None)
    )


def _any_value(syntax: Syntax, scope: Scope, like: Type) -> None:
    if not (isinstance(found := meaning(syntax, scope), Untyped) and found.text == "default"):
        typed(found, syntax, scope, like)
