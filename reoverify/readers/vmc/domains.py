"""What a value may be: some symbols, and a range of integers."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ...language.labels import KINDS
from ...language.vmc_values import Plain, calculate
from ...model.types import UNIT, EnumType, IntType, Type, UnionType


class Domain(NamedTuple):
    low: int = 1
    high: int = 0
    symbols: frozenset[str] = frozenset()

    @property
    def has_numbers(self) -> bool:
        return self.low <= self.high

    @property
    def is_empty(self) -> bool:
        return not (self.has_numbers or self.symbols)

    @property
    def sole(self) -> Plain | None:
        """Its value, if it has exactly one."""
        if self.has_numbers:
            return self.low if self.low == self.high and not self.symbols else None
        return min(self.symbols) if len(self.symbols) == 1 else None

    def joined(self, other: "Domain") -> "Domain":
        ends = [end for one in (self, other) if one.has_numbers for end in one[:2]]
        return Domain(min(ends, default=1), max(ends, default=0), self.symbols | other.symbols)

    def clamped(self, bound: int) -> "Domain":
        return Domain(max(-bound, min(self.low, bound)), max(-bound, min(self.high, bound)), self.symbols)

    def widened(self, before: "Domain", stops: Sequence[int]) -> "Domain":
        """With thresholds: an end that has moved goes on to the next of the sorted `stops`, or fills its bits."""

        def onward(end: int) -> int:
            position = bisect_left(stops, end)
            return min([all_ones(max(0, end)), *stops[position : position + 1]])

        if not before.has_numbers:
            return self
        low = self.low if self.low == before.low else -onward(-self.low)
        return Domain(low, self.high if self.high == before.high else onward(self.high), self.symbols)

    def related(self, relation: str, other: "Domain") -> "Domain":
        """Leaves out values that stand in this relation to none of `other`."""
        low, high, symbols = self
        if relation == "/=":
            return Domain(low + (low == other.sole), high - (high == other.sole), symbols - {other.sole})
        symbols = symbols & other.symbols if relation == "=" else frozenset()
        if not (self.has_numbers and other.has_numbers):
            return Domain(symbols=symbols)
        if relation[0] in "=<":
            high = min(high, other.high - (relation == "<"))
        if relation[0] in "=>":
            low = max(low, other.low + (relation == ">"))
        return Domain(low, high, symbols)

    def calculated(self, sign: str, other: "Domain") -> "Domain":
        """The results lie between those of the extreme operands. VMC divides towards zero, unlike `model.estimates`."""
        rights = {other.low, other.high}
        if sign == "/":
            rights = {one for one in rights | {-1, 1} if one and other.low <= one <= other.high}
        results = [calculate(sign, left, right) for left in self[:2] for right in rights]
        return Domain(min(results, default=0), max(results, default=0))

    def type(self, symbols: EnumType) -> Type:
        numbers = IntType(self.low, self.high) if self.has_numbers else UNIT
        return numbers if not self.symbols else UnionType(KINDS, (numbers, symbols)) if self.has_numbers else symbols


def just(value: Plain) -> Domain:
    return Domain(value, value) if isinstance(value, int) else Domain(symbols=frozenset([value]))


def all_ones(number: int) -> int:
    return (1 << number.bit_length()) - 1
