"""The rules of the type checker for operators, quantifiers and calls."""

import operator
from collections.abc import Iterator
from typing import Any

from .. import limits
from ..errors import LimitError, did_you_mean
from ..model import expressions
from ..model.expressions import Expr, Op, conjoin, constant, disjoin, negate
from ..model.network import NodeName
from ..model.types import BOOL, NUMBER, ArrayType, EnumType, Type
from .checker import as_condition, as_expr, as_number, fold, meaning, rule, typed
from .parsing import Syntax, present
from .printing import unparse
from .scopes import Function, Scope, Untyped
from .selection import enabled

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod}
_ARITHMETIC_OPS: dict[str, Op] = {
    "+": "add",
    "-": "add",
    "*": "mul",
    "/": "div",
    "%": "mod",
    "div": "div",
    "mod": "mod",
}
_RELATIONS: dict[str, Op] = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "lt", ">=": "le"}
_RELATIONS |= {"≠": "ne", "≤": "le", "≥": "le"}
_MIRRORED = (">", ">=", "≥")
_NUMBER_RELATIONS = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le}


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
        and sign.value in _ARITHMETIC
    ):
        result: int = _ARITHMETIC[sign.value](first, second)
        if result.bit_length() > limits.DATA_BITS:
            raise LimitError("number-size", f"this number has more than {limits.DATA_BITS:,} bits", scope.locate(sign))
        return result
    first, second = typed(first, left, scope, NUMBER), typed(second, right, scope, NUMBER)
    if sign == "-":
        second = fold(Expr("neg", NUMBER, (second,)))
    return fold(Expr(_ARITHMETIC_OPS[sign], NUMBER, (first, second), where=scope.locate(sign)))


@rule
def compare(syntax: Syntax, scope: Scope) -> Expr:
    left, sign, right = syntax.children
    if sign in _MIRRORED:
        left, right = right, left
    op, first, second = _RELATIONS[sign.value], meaning(left, scope), meaning(right, scope)
    if isinstance(first, int) and isinstance(second, int):
        return constant(_NUMBER_RELATIONS[op](first, second))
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
    return _known(conjoin(as_condition(part, scope) for part in syntax.children), syntax, scope)


@rule
def disjunction(syntax: Syntax, scope: Scope) -> Expr:
    return _known(disjoin(as_condition(part, scope) for part in syntax.children), syntax, scope)


@rule
def implies(syntax: Syntax, scope: Scope) -> Expr:
    premise = as_condition(syntax.children[0], scope)
    if premise is expressions.FALSE:
        return _known(expressions.TRUE, syntax, scope)
    return expressions.implies(premise, as_condition(syntax.children[1], scope))


def _known(result: Expr, syntax: Syntax, scope: Scope) -> Expr:
    """What a constant cuts off is not evaluated (`i > 0 & cell[i - 1].full`), but an atom's names must exist."""
    if scope.get("{}") is not None and (result.args or (result,))[-1].op == "const":
        for part in syntax.children:
            if not any(inner.data == "index" for inner in part.iter_subtrees()):
                as_condition(part, scope)
    return result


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
        return meaning(left if condition.value else right, scope)
    first, second = meaning(left, scope), meaning(right, scope)

    def choice(type: Type | None) -> Expr:
        if type is None:
            one, other = _alike(first, left, second, right, scope)
        else:
            one, other = typed(first, left, scope, type), typed(second, right, scope, type)
        return Expr("ite", one.type, (condition, one, other))

    return Untyped(choice, unparse(syntax)) if max(map(_sureness, (first, second))) < 4 else choice(None)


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
        raise LimitError("expansion", f"this range has more than {limits.EXPANSION:,} values", scope.locate(low))
    limits.checkpoint()
    return (scope.with_names({variable: value}) for value in range(first, last + 1))


@rule
def ranged(syntax: Syntax, scope: Scope) -> Expr:
    kind, variable, low, high, body = syntax.children
    scopes = each_value(variable.value, low, high, scope)
    if kind == "SUM":
        return fold(Expr("add", NUMBER, (constant(0), *(as_expr(body, inner, NUMBER) for inner in scopes))))
    return (conjoin if kind == "AND" else disjoin)([as_condition(body, inner) for inner in scopes])


@rule
def call(syntax: Syntax, scope: Scope) -> Expr:
    word, *arguments = present(syntax.children)
    function = scope.get(word)
    if word == "enabled" and not isinstance(function, Function) and len(arguments) == 1:
        return enabled(arguments[0], scope)
    if isinstance(function, NodeName) and len(arguments) == 1:
        carried = Expr("datum", function.type, value=function.position)
        return expressions.equal(carried, as_expr(arguments[0], scope, function.type))
    if not isinstance(function, Function):
        raise scope.error("unknown-name", f"'{word}' is not a function", word, did_you_mean(word, scope.names()))
    if len(arguments) != len(function.parameters):
        message = f"'{function.name}' takes {len(function.parameters)} argument(s), not {len(arguments)}"
        raise scope.error("arguments", message, word)
    bound = {name: as_expr(argument, scope, type) for (name, type), argument in zip(function.parameters, arguments)}
    limits.checkpoint()
    return as_expr(function.body, function.scope.with_names(bound), function.result)
