"""The rules of the type checker that make types, and literals of them."""

from collections.abc import Iterable

from lark import Token

from .. import limits
from ..errors import LimitError, did_you_mean
from ..model import types
from ..model.evaluation import fold
from ..model.expressions import Expr, constant
from ..model.types import ArrayType, EnumType, IntType, StructType, Type, UnionType
from .checker import as_expr, as_number, as_type, meaning, rule, typed
from .parsing import Syntax
from .scopes import Scope


@rule
def int_type(syntax: Syntax, scope: Scope) -> Type:
    low, high = (as_number(bound, scope) for bound in syntax.children[1:])
    if low > high:
        raise scope.error("type", f"int({low},{high}) has no values", syntax)
    return within_limit(IntType(low, high), syntax, scope)


@rule
def enum_type(syntax: Syntax, scope: Scope) -> Type:
    return EnumType(distinct(syntax.children, scope))


@rule
def struct_type(syntax: Syntax, scope: Scope) -> Type:
    return within_limit(StructType(*_members(syntax, scope)), syntax, scope)


@rule
def union_type(syntax: Syntax, scope: Scope) -> Type:
    return within_limit(UnionType(*_members(syntax, scope)), syntax, scope)


def array_type(element: Type, length: Syntax, scope: Scope) -> Type:
    if (count := as_number(length, scope)) < 1:
        raise scope.error("type", f"an array needs at least one element, not {count}", length)
    return within_limit(ArrayType(element, count), length, scope)


def indices(length: Syntax, what: str, scope: Scope) -> range:
    """Of an array of ports or features, which may be empty."""
    if (count := as_number(length, scope)) > limits.EXPANSION:
        raise limits.too_many(what, scope.locate(length))
    if count < 0:
        raise scope.error("range", f"an array cannot have {count} {what}", length)
    return range(count)


@rule
def record(syntax: Syntax, scope: Scope) -> Expr:
    name, *fields = syntax.children
    type = scope.get(name)
    if not isinstance(type, StructType | UnionType):
        raise scope.error("type", f"'{name}' is not a struct or union type", name, did_you_mean(name, scope.names()))
    distinct((field.children[0] for field in fields), scope)
    given = {}
    for member, value in (field.children for field in fields):
        position = member_position(type, member, scope)
        given[position] = as_expr(value, scope, type.parts[position])
    if isinstance(type, UnionType):
        if len(given) > 1:
            raise scope.error("type", "a union holds one member at a time", fields[1])
        return fold(Expr("tagged", type, (given[position],), position))
    if missing := [member for position, member in enumerate(type.names) if position not in given]:
        raise scope.error("type", f"this {name} lacks its member '{missing[0]}'", name, f"add {missing[0]}: default")
    return fold(Expr("tuple", type, tuple(given[position] for position in sorted(given))))


def as_value(syntax: Syntax, scope: Scope, type: Type) -> types.Value:
    """A constant that lies within `type`."""
    expr = typed(meaning(syntax, scope), syntax, scope, type)
    if expr.op != "const":
        raise scope.error("not-constant", expr.value if expr.op == "fault" else "a constant is needed here", syntax)
    if not types.fits(expr.value, type):
        raise scope.error("range", f"{types.show(expr.value, type)} is outside {type}", syntax)
    return expr.value


def enum_constants(type: Type) -> dict[str, Expr]:
    """The names of the enums anywhere in a type."""
    if isinstance(type, EnumType):
        return {name: constant(name, type) for name in type.names}
    parts = dict.fromkeys(getattr(type, "parts", ()))
    return {name: value for part in parts for name, value in enum_constants(part).items()}


def member_position(type: StructType | UnionType, name: Token, scope: Scope) -> int:
    if name not in type.names:
        raise scope.error("unknown-name", f"{type} has no member '{name}'", name, did_you_mean(name, type.names))
    return type.names.index(name)


def distinct(names: Iterable[Token], scope: Scope) -> tuple[str, ...]:
    seen: dict[str, None] = {}
    for name in names:
        if name in seen:
            raise scope.error("duplicate", f"'{name}' is given twice", name)
        seen[str(name)] = None
    return tuple(seen)


def within_limit(type: Type, syntax: Syntax, scope: Scope) -> Type:
    if _width(type) > limits.DATA_BITS:
        raise LimitError("data-width", f"this type needs more than {limits.DATA_BITS:,} bits", scope.locate(syntax))
    return type


def _members(syntax: Syntax, scope: Scope) -> tuple[tuple[str, ...], tuple[Type, ...]]:
    names = distinct((member.children[1] for member in syntax.children), scope)
    return names, tuple(as_type(member.children[0], scope) for member in syntax.children)


def _width(type: Type) -> int:
    if isinstance(type, ArrayType):
        return type.length * _width(type.element)
    if isinstance(type, StructType | UnionType):
        return sum(map(_width, type.parts))
    return max(1, (types.size(type) - 1).bit_length())
