"""The indices of arrays of names, such as ports, nodes, instances and propositions."""

from collections.abc import Mapping
from typing import Any

from ...model.expressions import Expr, constant
from ...model.network import is_index
from ...model.types import NUMBER, BoolType, EnumType, IntType, Type, Value, show, values
from ..checker import as_number, meaning, typed
from ..encoding.terms import same
from ..parsing import Syntax
from ..scopes import Scope, Untyped


class Key(str):
    """An index that is no number, such as `[RED]`. It knows its place in its type."""

    rank = 0


def key_of(value: Value, type: Type) -> int | Key:
    if isinstance(type, IntType):
        return int(value)
    key = Key(f"[{show(value, type)}]")
    key.rank = type.positions[value] if isinstance(type, EnumType) else int(value is True)
    return key


def rank(key: int | str) -> int:
    return key if isinstance(key, int) else getattr(key, "rank", 0)


def in_order(array: Mapping[Any, Any]) -> list[int | str]:
    return sorted(filter(is_index, array), key=rank)


def as_key(syntax: Syntax, scope: Scope, array: Mapping[Any, Any]) -> int | str | Expr:
    """An expression if it is no constant."""
    if isinstance(found := meaning(syntax, scope), int):
        return found
    if isinstance(found, Untyped) and f"[{found.text}]" in array:
        return f"[{found.text}]"
    expr = typed(found, syntax, scope)
    if expr.op == "const" and (key := key_of(expr.value, expr.type)) in array:
        return key
    if expr.op == "fault" or not isinstance(expr.type, IntType | EnumType | BoolType):
        return as_number(syntax, scope)
    if any(isinstance(key, int) for key in array):
        typed(expr, syntax, scope, NUMBER)
    return key_of(expr.value, expr.type) if expr.op == "const" else expr


def as_constant_key(syntax: Syntax, scope: Scope, array: Mapping[Any, Any]) -> int | str:
    key = as_key(syntax, scope, array)
    return as_number(syntax, scope) if isinstance(key, Expr) else key


def key_cases(index: Expr, array: Mapping[Any, Any]) -> dict[int | str, Expr]:
    """The keys of the array that the index can stand for, each with the condition that it does."""
    if isinstance(index.type, IntType):
        return {key: same(index, constant(key)) for key in array if isinstance(key, int)}
    cases = {key_of(value, index.type): same(index, constant(value, index.type)) for value in values(index.type)}
    return {key: case for key, case in cases.items() if key in array}
