"""The rules of the type checker that make types."""

from collections.abc import Iterable

from lark import Token

from ... import limits
from ...errors import LimitError, did_you_mean
from ...model import types
from ...model.expressions import LEAF_OPS, Expr, constant, mentioned, subexpressions
from ...model.types import ArrayType, EnumType, IntType, KeyedType, SetType, StructType, Type, UnionType
from ..checker import as_number, as_type, meaning, typed
from ..parsing import Syntax
from ..printing import unparse
from ..scopes import Scope


def int_type(syntax: Syntax, scope: Scope) -> Type:
    low, high = (as_number(bound, scope) for bound in syntax.children[1:])
    if low > high:
        raise scope.error("type", f"int({low},{high}) has no values", syntax)
    return within_limit(IntType(low, high), syntax, scope)


def enum_type(syntax: Syntax, scope: Scope) -> Type:
    return EnumType(distinct(syntax.children, scope))


def struct_type(syntax: Syntax, scope: Scope) -> Type:
    return within_limit(StructType(*_members(syntax, scope)), syntax, scope)


def union_type(syntax: Syntax, scope: Scope) -> Type:
    return within_limit(UnionType(*_members(syntax, scope)), syntax, scope)


def container_type(syntax: Syntax, scope: Scope) -> Type:
    word, content, capacity = syntax.children
    if (word, capacity is None) not in (("set", True), ("queue", False)):
        raise scope.error("type", f"'{unparse(syntax)}' is not a type", word, "write set<T> or queue<T, n>")
    if word == "set":
        return set_type(as_type(content, scope), content, scope)
    if (count := as_number(capacity, scope)) < 1:
        raise scope.error("type", f"a queue needs room for at least one item, not {count}", capacity)
    return within_limit(types.queue_of(as_type(content, scope), count), syntax, scope)


def set_type(member: Type, syntax: Syntax, scope: Scope) -> SetType:
    if types.size(member) > limits.DATA_BITS:
        message = f"a set may be over at most {limits.DATA_BITS:,} values, and {member} has more"
        raise LimitError("data-width", message, scope.locate(syntax), "a queue has no such limit")
    return types.set_of(member)


def key_type(length: Syntax, scope: Scope) -> Type | None:
    """The K of `T[K]`, unless that is a number."""
    if not isinstance(found := meaning(length, scope), Type):
        return None
    if not isinstance(found, IntType | EnumType | types.BoolType):
        raise scope.error("type", f"an index is a number, an enum or bool, not {found}", length)
    return found


def array_type(element: Type, length: Syntax, scope: Scope) -> Type:
    if key := key_type(length, scope):
        return within_limit(KeyedType(element, types.size(key), key), length, scope)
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


def as_value(syntax: Syntax, scope: Scope, type: Type) -> types.Value:
    """A constant that lies within `type`."""
    expr = typed(meaning(syntax, scope), syntax, scope, type)
    if expr.op != "const":
        faults = mentioned(expr, "fault") if LEAF_OPS.isdisjoint(part.op for part in subexpressions(expr)) else []
        raise scope.error("not-constant", faults[0] if faults else "a constant is needed here", syntax)
    if not types.fits(expr.value, type):
        raise scope.error("range", f"{types.show(expr.value, type)} is outside {type}", syntax)
    return expr.value


def enum_constants(type: Type) -> dict[str, Expr]:
    """The names of the enums anywhere in a type."""
    if isinstance(type, EnumType):
        return {name: constant(name, type) for name in type.names}
    parts = dict.fromkeys([*getattr(type, "parts", ()), *([type.key] if isinstance(type, KeyedType) else [])])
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
