"""The rules of the type checker for operators and quantifiers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from lark import Tree

from .. import limits
from ..model.evaluation import ARITHMETIC, COMPARISONS, fold
from ..model.expressions import ARITHMETIC_OPS, RELATION_OPS, Expr, Op, conjoin, constant, disjoin, negate
from ..model.network import NodeName
from ..model.types import BOOL, NUMBER, ArrayType, EnumType, Type
from ..supervision import checkpoint
from .checker import as_condition, as_expr, as_number, check_unused, connected, limit_terms, meaning, rule, typed
from .parsing import Syntax
from .printing import unparse
from .scopes import Scope, Untyped

_ARITHMETIC_OPS: dict[str, Op] = {**ARITHMETIC_OPS, "div": "div", "mod": "mod"}
_RELATIONS: dict[str, Op] = {**RELATION_OPS, "≠": "ne", "≤": "le", "≥": "le"}
_MIRRORED = (">", ">=", "≥")


@rule
def number(syntax: Syntax, scope: Scope) -> int:
    return int(syntax.children[0])


@rule
def negative(syntax: Syntax, scope: Scope) -> int | Expr:
    operand = meaning(syntax.children[0], scope)
    if isinstance(operand, int):
        return -operand
    return fold(Expr("neg", NUMBER, (typed(operand, syntax.children[0], scope, NUMBER),)))


@rule
def arithmetic(syntax: Syntax, scope: Scope) -> int | Expr:
    left, sign, right = syntax.children
    first, second = meaning(left, scope), meaning(right, scope)
    if (
        isinstance(first, int)
        and isinstance(second, int)
        and (second > 0 or sign in "+-*")
        and sign.value in ARITHMETIC
    ):
        return _bounded(ARITHMETIC[sign.value](first, second), sign, scope)
    first, second = typed(first, left, scope, NUMBER), typed(second, right, scope, NUMBER)
    if sign == "-":
        second = fold(Expr("neg", NUMBER, (second,)))
    result = fold(Expr(_ARITHMETIC_OPS[sign], NUMBER, (first, second), where=scope.locate(sign)))
    return _bounded(result.value, sign, scope) if result.op == "const" else result


def _bounded(result: int, sign: Syntax, scope: Scope) -> int:
    if result.bit_length() > limits.DATA_BITS:
        raise limits.too_many_bits(scope.locate(sign))
    return result


@rule
def compare(syntax: Syntax, scope: Scope) -> Expr:
    left, sign, right = syntax.children
    if sign in _MIRRORED:
        left, right = right, left
    op, first, second = _RELATIONS[sign.value], meaning(left, scope), meaning(right, scope)
    if isinstance(first, int) and isinstance(second, int):
        return constant(COMPARISONS[op](first, second))
    operands = _alike(first, left, second, right, scope)
    if op in ("lt", "le"):
        typed(operands[0], left, scope, NUMBER)
    return fold(Expr(op, BOOL, operands, where=scope.locate(left)))


def _alike(first: Any, left: Syntax, second: Any, right: Syntax, scope: Scope) -> tuple[Expr, Expr]:
    """Two operands of one type, which the one that is surer of it gives."""
    if _sureness(first) < _sureness(second):
        return _alike(second, right, first, left, scope)[::-1]
    sure = typed(first, left, scope, NUMBER if isinstance(first, NodeName) and isinstance(second, int) else None)
    return sure, typed(second, right, scope, sure.type)


def _sureness(found: Any) -> int:
    if isinstance(found, Untyped):
        return 1 if found.text.isidentifier() and found.text != "default" else 0
    if isinstance(found, Expr) and found.op != "const":
        return 5 if isinstance(found.type, EnumType) else 4
    return 3 if isinstance(found, NodeName) else 2


@rule
def negation(syntax: Syntax, scope: Scope) -> Expr:
    return negate(as_condition(syntax.children[-1], scope))


@rule
def conjunction(syntax: Syntax, scope: Scope) -> Expr:
    return connected(conjoin, as_condition, syntax.children, scope)


@rule
def disjunction(syntax: Syntax, scope: Scope) -> Expr:
    return connected(disjoin, as_condition, syntax.children, scope)


@rule
def implies(syntax: Syntax, scope: Scope) -> Expr:
    premise, conclusion = syntax.children
    return connected(disjoin, as_condition, [Tree("negation", [None, premise]), conclusion], scope)


@rule
def xor(syntax: Syntax, scope: Scope) -> Expr:
    return fold(Expr("xor", BOOL, tuple(as_condition(part, scope) for part in syntax.children)))


@rule
def iff(syntax: Syntax, scope: Scope) -> Expr:
    return negate(xor(syntax, scope))


@rule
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

    return Untyped(choice, "…") if max(map(_sureness, (first, second))) < 4 else choice(None)


def _any_value(syntax: Syntax, scope: Scope, like: Type) -> None:
    if not (isinstance(found := meaning(syntax, scope), Untyped) and found.text == "default"):
        typed(found, syntax, scope, like)


@rule
def array(syntax: Syntax, scope: Scope) -> Untyped:
    found = [meaning(item, scope) for item in syntax.children]

    def literal(type: Type | None) -> Expr:
        element = type.element if isinstance(type, ArrayType) else typed(found[0], syntax.children[0], scope).type
        items = tuple(typed(one, item, scope, element) for one, item in zip(found, syntax.children))
        return fold(Expr("tuple", ArrayType(element, len(items)), items))

    return Untyped(literal, unparse(syntax))


def each_value(variable: str, low: Syntax, high: Syntax, scope: Scope) -> Iterator[Scope]:
    """A scope for each value of a variable that ranges from `low` to `high` inclusive."""
    first, last = as_number(low, scope), as_number(high, scope)
    if last - first >= limits.EXPANSION:
        raise limits.too_many("values", scope.locate(low))
    checkpoint()
    inner = repeated_scope(last - first + 1, low, scope)
    return (
        inner.with_names({variable: value}) for value in range(first, last + 1)[: 1 if scope.context.unused else None]
    )


def repeated_scope(count: int, syntax: Syntax, scope: Scope) -> Scope:
    """Ranges multiply, so that nested ones are refused before they are expanded."""
    if scope.context.unused:
        return scope
    limit_terms(count * scope.context.copies, syntax, scope)
    return scope.within(copies=count * scope.context.copies)


@rule
def ranged(syntax: Syntax, scope: Scope) -> Expr:
    kind, variable, low, high, body = syntax.children
    scopes = each_value(variable.value, low, high, scope)
    if kind == "SUM":
        return fold(Expr("add", NUMBER, (constant(0), *(as_expr(body, inner, NUMBER) for inner in scopes))))
    return (conjoin if kind == "AND" else disjoin)([as_condition(body, inner) for inner in scopes])
