"""The rules of the type checker for literals: arrays, structs, unions, sets and queues."""

from functools import partial
from typing import Any

from lark import Token

from ...errors import did_you_mean
from ...model.estimates import Estimator
from ...model.evaluation import fold
from ...model.expressions import Expr, constant
from ...model.types import (
    SIGNAL,
    ArrayType,
    IntType,
    KeyedType,
    QueueType,
    SetType,
    StructType,
    Type,
    UnionType,
    default,
    queue_of,
    size,
)
from ..checker import as_expr, meaning, typed
from ..encoding.containers import queue, with_members
from ..parsing import Syntax, present
from ..printing import unparse
from ..scopes import Scope, Untyped
from .datatypes import distinct, member_position, set_type
from .ranges import constant_turns

Items = list[tuple[Any, Syntax, Scope]]
"""Each with its meaning, and where it was read."""


def _read(listed: list[Syntax], scope: Scope) -> Items:
    return [(meaning(item, scope), item, scope) for item in listed]


def _typed(items: Items, type: Type | None) -> list[Expr]:
    """Without a type, the first that has one gives it."""
    if type is None and items:
        type = typed(*next((item for item in items if not isinstance(item[0], Untyped)), items[0])).type
    return [typed(*item, type) for item in items]


def array(syntax: Syntax, scope: Scope) -> Untyped:
    return Untyped(partial(_array, _read(syntax.children, scope), None), unparse(syntax))


def comprehension(syntax: Syntax, scope: Scope) -> Untyped:
    body, word, _, over = syntax.children
    # Even where only names and types matter, the length is part of the type.
    every = [
        turn.scope.within(unused=scope.context.unused)
        for turn in constant_turns(word, over, scope.within(unused=False))
    ]
    if not every:
        raise scope.error("range", "an array needs at least one element, and this range is empty", over)
    key = None if over.data == "interval" else meaning(over, scope)
    items = [(meaning(body, inner), body, inner) for inner in every]
    return Untyped(partial(_array, items, key if isinstance(key, Type) else None), unparse(syntax))


def _array(items: Items, key: Type | None, type: Type | None) -> Expr:
    elements = tuple(_typed(items, element := type.element if isinstance(type, ArrayType) else None))
    element = element or elements[0].type
    if not key and isinstance(type, KeyedType) and not isinstance(type, SetType) and size(type.key) == len(elements):
        key = type.key
    own = KeyedType(element, len(elements), key) if key else ArrayType(element, len(elements))
    return fold(Expr("tuple", own, elements))


def record(syntax: Syntax, scope: Scope) -> Expr | Untyped:
    name, *entries = present(syntax.children)
    if isinstance(type := scope.get(name), StructType | UnionType) and not isinstance(type, QueueType):
        return _record(type, name, entries, scope)
    if not isinstance(type, SetType | QueueType) and name not in ("set", "queue"):
        raise scope.error("type", f"'{name}' is not a struct or union type", name, did_you_mean(name, scope.names()))
    for entry in entries:
        if entry.data == "field":
            raise scope.error("type", f"a {name} lists its items without names", entry)
    items = _read(entries, scope)
    if isinstance(type, SetType | QueueType):
        made = (_set if isinstance(type, SetType) else _queue)(items, syntax, scope, type)
        return typed(made, syntax, scope, type)
    if name == "queue":
        return Untyped(partial(_queue, items, syntax, scope), unparse(syntax))
    return Untyped(partial(_set, items, syntax, scope), unparse(syntax), True, partial(_typed, items))


def _set(items: Items, syntax: Syntax, scope: Scope, type: Type | None) -> Expr:
    members = _typed(items, type.key if isinstance(type, SetType) else None)
    if not isinstance(type, SetType):
        type = set_type(_item_type(members, syntax, scope), syntax, scope)
    return with_members(constant(default(type), type), members, True, scope.locate(syntax))


def _queue(items: Items, syntax: Syntax, scope: Scope, type: Type | None) -> Expr:
    places = _typed(items, type.item if isinstance(type, QueueType) else None)
    if not isinstance(type, QueueType):
        type = queue_of(_item_type(places, syntax, scope), len(places))
    return queue(queue_of(type.item, max(type.capacity, len(places))), constant(len(places)), places)


def _item_type(items: list[Expr], syntax: Syntax, scope: Scope) -> Type:
    if not items:
        raise scope.error("type", f"nothing here tells the type of '{unparse(syntax)}'", syntax)
    if not isinstance(items[0].type, IntType):
        return items[0].type
    bounds = [bound for item in items for bound in Estimator()(item).box]
    return IntType(min(bounds), max(bounds))


def _record(type: StructType | UnionType, name: Token, entries: list[Syntax], scope: Scope) -> Expr:
    for entry in entries:
        if entry.data not in ("field", "name"):
            raise scope.error("type", f"a {name} names its members", entry, f"write {type.names[0]}: {unparse(entry)}")
    distinct((entry.children[0] for entry in entries), scope)
    given = {}
    for member, *value in (entry.children for entry in entries):
        part = type.parts[position := member_position(type, member, scope)]
        if not value and part != SIGNAL:
            raise scope.error("type", f"'{member}' needs a value, which is {part}", member, f"write {member}: …")
        given[position] = as_expr(value[0], scope, part) if value else constant(0, SIGNAL)
    if isinstance(type, UnionType):
        if len(given) != 1:
            raise scope.error("type", "a union holds one member at a time", entries[1] if entries else name)
        return fold(Expr("tagged", type, (given[position],), position))
    if missing := [member for position, member in enumerate(type.names) if position not in given]:
        raise scope.error("type", f"this {name} lacks its member '{missing[0]}'", name, f"add {missing[0]}: default")
    return fold(Expr("tuple", type, tuple(given[position] for position in sorted(given))))
