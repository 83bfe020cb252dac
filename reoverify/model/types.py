"""Finite data types and their values.

A value is a `bool`, an `int`, an enum's name, a tuple (array or struct) or a (member name, value) pair (union).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

Value = Any


@dataclass(frozen=True)
class BoolType:
    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True)
class IntType:
    low: int
    high: int

    def __str__(self) -> str:
        return "a number" if self is NUMBER else f"int({self.low},{self.high})"


@dataclass(frozen=True)
class EnumType:
    names: tuple[str, ...]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def __hash__(self) -> int:
        # The states of a large transition system are one enum; hashing them all for each look-up would be quadratic.
        return hash((len(self.names), self.names[:4]))

    def __str__(self) -> str:
        return f"enum{{{', '.join(self.names)}}}"


@dataclass(frozen=True)
class ArrayType:
    element: "Type"
    length: int

    @property
    def parts(self) -> tuple["Type", ...]:
        return (self.element,) * self.length

    def __str__(self) -> str:
        return f"{self.element}[{self.length}]"


@dataclass(frozen=True)
class StructType:
    names: tuple[str, ...]
    parts: tuple["Type", ...]

    def __str__(self) -> str:
        return f"struct {_members(self)}"


@dataclass(frozen=True)
class UnionType:
    names: tuple[str, ...]
    parts: tuple["Type", ...]

    def __str__(self) -> str:
        return f"tagged union {_members(self)}"


Type = BoolType | IntType | EnumType | ArrayType | StructType | UnionType

BOOL = BoolType()
UNIT = IntType(0, 0)
NUMBER = IntType(-(1 << 64), 1 << 64)
"""The type of computed numbers. Arithmetic is exact, so its bounds mean nothing."""


def _members(type: StructType | UnionType) -> str:
    return "{ " + "".join(f"{part} {name}; " for name, part in zip(type.names, type.parts)) + "}"


def size(type: Type) -> int:
    match type:
        case BoolType():
            return 2
        case IntType(low, high):
            return high - low + 1
        case EnumType(names):
            return len(names)
        case ArrayType(element, length):
            return int(size(element) ** length)
        case StructType():
            return prod(map(size, type.parts))
        case UnionType():
            return sum(map(size, type.parts))


def nth_value(type: Type, position: int) -> Value:
    match type:
        case BoolType():
            return bool(position)
        case IntType(low, _):
            return low + position
        case EnumType(names):
            return names[position]
        case UnionType():
            for name, part in zip(type.names, type.parts):
                if position < size(part):
                    return name, nth_value(part, position)
                position -= size(part)
            raise IndexError(position)
    backwards = []
    for part in reversed(type.parts):
        position, digit = divmod(position, size(part))
        backwards.append(nth_value(part, digit))
    return tuple(reversed(backwards))


def default(type: Type) -> Value:
    return nth_value(type, 0)


def values(type: Type) -> Iterator[Value]:
    return (nth_value(type, position) for position in range(size(type)))


def fits(value: Value, type: Type) -> bool:
    """Whether a value of a compatible type lies within the bounds of `type`."""
    match type:
        case IntType(low, high):
            return bool(low <= value <= high)
        case ArrayType() | StructType():
            return all(map(fits, value, type.parts))
        case UnionType():
            return fits(value[1], type.parts[type.names.index(value[0])])
    return True


def compatible(one: Type, other: Type) -> bool:
    """Whether values of the two types can be compared: they are alike but for the bounds of numbers."""
    match one, other:
        case IntType(), IntType():
            return True
        case ArrayType(), ArrayType():
            return one.length == other.length and compatible(one.element, other.element)
        case StructType(), StructType():
            return one.names == other.names and all(map(compatible, one.parts, other.parts))
    return one == other


def to_json(value: Value, type: Type) -> Any:
    match type:
        case ArrayType():
            return [to_json(item, type.element) for item in value]
        case StructType():
            return {name: to_json(item, part) for name, item, part in zip(type.names, value, type.parts)}
        case UnionType():
            return {value[0]: to_json(value[1], type.parts[type.names.index(value[0])])}
    return value


def show(value: Value, type: Type) -> str:
    """The value as a model would spell it, less the name of a struct's type."""
    return _show_json(to_json(value, type))


def show_datum(value: Value, type: Type) -> str:
    """Empty where the type leaves no choice, since such a datum is no part of a label."""
    return show(value, type) if size(type) > 1 else ""


def show_flow(node: str, value: Value, type: Type) -> str:
    """`A = 1`, or only `A` where the type leaves no choice."""
    return f"{node} = {show(value, type)}" if size(type) > 1 else node


def _show_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_show_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_show_json(item)}" for name, item in value.items()) + "}"
    return str(value).lower() if isinstance(value, bool) else str(value)
