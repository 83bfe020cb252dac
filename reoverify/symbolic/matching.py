"""When the labels of two systems are the same: nodes match by name, and data by their spelling."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .. import limits
from ..errors import LimitError
from ..model.types import ArrayType, EnumType, IntType, StructType, Type, show, size, values
from .diagrams import Bdd, Space
from .encoding import value_bits
from .scalars import Digits, Field, levels_of, part_slices
from .words import Arithmetic


class Carrier(NamedTuple):
    """A visible node. While it is silent, all of its bits are zero."""

    type: Type
    fires: int
    datum: Field

    @property
    def levels(self) -> list[int]:
        return [self.fires, *levels_of(self.datum)]

    def moved(self, levels: Mapping[int, int]) -> "Carrier":
        datum = [Digits(scalar, [levels[level] for level in own]) for scalar, own in self.datum]
        return Carrier(self.type, levels[self.fires], datum)


def translation(space: Space, own: Mapping[str, Carrier], other: Mapping[str, Carrier]) -> Bdd:
    """For each label of `own` the bits of `other`, whose nodes are silent where they cannot carry the datum."""
    parts = []
    for name, target in other.items():
        if (source := own.get(name)) != target:
            same = _same_flow(space, source, target) if source else space.false
            silent = space.point(dict.fromkeys(target.levels, False))
            parts.append(same.exists(space.cube(target.levels)).ite(same, silent))
    return space.all(parts)


def _same_flow(space: Space, one: Carrier, other: Carrier) -> Bdd:
    fire = space.bit(one.fires) & space.bit(other.fires)
    # The datum of a type with one value is not part of the label.
    bare = [size(node.type) == 1 for node in (one, other)]
    if any(bare):
        blanks = [_spellings(space, node.datum, node.type) for node in (one, other) if _may_be_blank(node.type)]
        return fire if all(bare) else fire & space.any(bits for found in blanks for text, bits in found if not text)
    return fire & _same_datum(space, one.datum, one.type, other.datum, other.type)


def _may_be_blank(type: Type) -> bool:
    """An action of a transition system may occur with data and without."""
    return isinstance(type, EnumType) and "" in type.names


def _same_datum(space: Space, field: Field, type: Type, other_field: Field, other: Type) -> Bdd:
    if isinstance(type, IntType) and isinstance(other, IntType):
        math = Arithmetic(space)
        words = math.unsigned(field[0].levels, type.low), math.unsigned(other_field[0].levels, other.low)
        low, high = max(type.low, other.low), min(type.high, other.high)
        return math.equal(*words) & math.within(words[0], low, high) if low <= high else space.false
    if isinstance(type, ArrayType | StructType) and isinstance(other, ArrayType | StructType):
        if _shape(type) != _shape(other):
            return space.false
        parts = zip(part_slices(type), type.parts, part_slices(other), other.parts)
        return space.all(_same_datum(space, field[a], s, other_field[b], t) for a, s, b, t in parts)
    known = dict(_spellings(space, field, type))
    return space.any(known[text] & bits for text, bits in _spellings(space, other_field, other) if text in known)


def _shape(type: ArrayType | StructType) -> object:
    return type.length if isinstance(type, ArrayType) else type.names


def _spellings(space: Space, field: Field, type: Type) -> Iterator[tuple[str, Bdd]]:
    if size(type) > limits.EXPANSION:
        message = f"{type} has too many values to match them with those of another type"
        raise LimitError("expansion", message, None, "give the node the same type on both sides")
    for value in values(type):
        space.tidy()
        yield show(value, type), space.point(dict(value_bits(field, type, value)))
