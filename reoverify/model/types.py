"""Finite data types and their values.

A value is a `bool`, an `int`, an enum's name, a tuple (array or struct) or a (member name, value) pair (union).
Signals, sets, queues and arrays with keys are numbers, arrays and structs that are only checked and shown otherwise.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod
from random import Random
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

    def __reduce_ex__(self, protocol: Any) -> Any:
        return "NUMBER" if self is NUMBER else super().__reduce_ex__(protocol)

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


class SignalType(IntType):
    """What a port without a datum carries."""

    def __str__(self) -> str:
        return "signal"


@dataclass(frozen=True)
class KeyedType(ArrayType):
    """An element for each value of `key`, in their order."""

    key: "Type"

    def __str__(self) -> str:
        return f"{self.element}[{self.key}]"


class SetType(KeyedType):
    """For each value of `key`, whether the set holds it."""

    def __str__(self) -> str:
        return f"set<{self.key}>"


@dataclass(frozen=True)
class QueueType(StructType):
    """A length and an array, head first. The places past the length hold their default, so equal queues are equal."""

    item: "Type"
    capacity: int

    def __str__(self) -> str:
        return f"queue<{self.item}, {self.capacity}>"


Type = BoolType | IntType | EnumType | ArrayType | StructType | UnionType

BOOL = BoolType()
UNIT = IntType(0, 0)
SIGNAL = SignalType(0, 0)
NUMBER = IntType(-(1 << 64), 1 << 64)
"""The type of computed numbers. Arithmetic is exact, so its bounds mean nothing."""


def set_of(member: Type) -> SetType:
    return SetType(BOOL, size(member), member)


def queue_of(item: Type, capacity: int) -> QueueType:
    return QueueType(("length", "items"), (IntType(0, capacity), ArrayType(item, capacity)), item, capacity)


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
        case QueueType():
            return sum(size(type.item) ** length for length in range(type.capacity + 1))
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
        case QueueType():
            length = 0
            while position >= (shorter := size(type.item) ** length):
                position, length = position - shorter, length + 1
            unused = (default(type.item),) * (type.capacity - length)
            return length, nth_value(ArrayType(type.item, length), position) + unused
    backwards = []
    for part in reversed(type.parts):
        position, digit = divmod(position, size(part))
        backwards.append(nth_value(part, digit))
    return tuple(reversed(backwards))


def default(type: Type) -> Value:
    return nth_value(type, 0)


def random_value(type: Type, random: Random) -> Value:
    return nth_value(type, random.randrange(size(type)))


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


def is_canonical(value: Value, type: Type) -> bool:
    """Whether it is one of the type's `values`: within its bounds, and with nothing past the end of a queue."""
    match type:
        case QueueType() if any(item != default(type.item) for item in value[1][value[0] :]):
            return False
        case ArrayType() | StructType():
            return all(map(is_canonical, value, type.parts))
        case UnionType():
            return is_canonical(value[1], type.parts[type.names.index(value[0])])
    return fits(value, type)


def compatible(one: Type, other: Type) -> bool:
    """Whether values of the two types can be compared: they are alike but for the bounds of numbers."""
    match one, other:
        case IntType(), IntType():
            return True
        case (SetType(), _) | (_, SetType()):
            return one == other
        case KeyedType(), KeyedType() if one.key != other.key:
            return False
        case ArrayType(), ArrayType():
            return one.length == other.length and compatible(one.element, other.element)
        case StructType(), StructType() if isinstance(one, QueueType) == isinstance(other, QueueType):
            return one.names == other.names and all(map(compatible, one.parts, other.parts))
    return one == other


def to_json(value: Value, type: Type) -> Any:
    match type:
        case SignalType():
            return None
        case SetType():
            return [to_json(member, type.key) for member, held in zip(values(type.key), value) if held]
        case QueueType():
            return [to_json(item, type.item) for item in value[1][: value[0]]]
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
        members = (name if item is None else f"{name}: {_show_json(item)}" for name, item in value.items())
        return "{" + ", ".join(members) + "}"
    if value is None:
        return "default"
    return str(value).lower() if isinstance(value, bool) else str(value)
