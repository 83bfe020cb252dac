"""Exact integer arithmetic on vectors of diagrams.

Diagrams are canonical, so a word can be trimmed to the bits that it needs. Gates are not, which is why the SAT engine
has arithmetic of its own, with widths from the bounds of terms and circuits that need few clauses.
"""

from collections.abc import Sequence

from .diagrams import Bdd, Manager

Word = tuple[Bdd, ...]
"""Two's complement, least significant bit first. The last bit is the sign, and repeats for ever."""


class Arithmetic:
    def __init__(self, manager: Manager) -> None:
        self._manager, self._true, self._false = manager, manager.true, manager.false

    def constant(self, value: int) -> Word:
        return tuple([self._true if value >> bit & 1 else self._false for bit in range(value.bit_length() + 1)])

    def unsigned(self, levels: Sequence[int], offset: int) -> Word:
        """The number that the bits at `levels` spell, most significant first, plus `offset`."""
        word = (*map(self._manager.bit, reversed(levels)), self._false)
        return self.add(word, self.constant(offset)) if offset else word

    def listed(self, levels: Sequence[int], numbers: Sequence[int]) -> Word:
        """The one of `numbers` whose position the bits at `levels` spell."""
        if not levels:
            return self.constant(numbers[0])
        lower, upper = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
        return self.choose(self._manager.bit(levels[0]), self.listed(levels[1:], upper), self.listed(levels[1:], lower))

    def flag(self, condition: Bdd) -> Word:
        return condition, self._false

    def equal(self, left: Word, right: Word) -> Bdd:
        same = self._true
        for one, other in _aligned(left, right):
            same = one.iff(other) & same
        return same

    def less(self, left: Word, right: Word) -> Bdd:
        *digits, (left_sign, right_sign) = _aligned(left, right)
        below = self._false
        for one, other in digits:
            below = (one ^ other).ite(other, below)
        return (left_sign ^ right_sign).ite(left_sign, below)

    def within(self, word: Word, low: int, high: int) -> Bdd:
        return ~(self.less(word, self.constant(low)) | self.less(self.constant(high), word))

    def choose(self, condition: Bdd, then: Word, otherwise: Word) -> Word:
        return _trimmed([condition.ite(one, other) for one, other in _aligned(then, otherwise)])

    def add(self, left: Word, right: Word, carry_in: bool = False) -> Word:
        carry, digits = self._true if carry_in else self._false, []
        for one, other in _aligned((*left, left[-1]), (*right, right[-1])):
            differ = one ^ other
            digits.append(differ ^ carry)
            carry = differ.ite(carry, one)
        return _trimmed(digits)

    def subtract(self, left: Word, right: Word) -> Word:
        return self.add(left, tuple(~bit for bit in right), carry_in=True)

    def negate(self, word: Word) -> Word:
        return self.subtract((self._false,), word)

    def multiply(self, left: Word, right: Word) -> Word:
        total: Word = (self._false,)
        for shift, bit in enumerate(right):
            self._manager.safepoint()
            term = (*[self._false] * shift, *(bit & digit for digit in left))
            total = self.subtract(total, term) if shift == len(right) - 1 else self.add(total, term)
        return total

    def divide(self, left: Word, right: Word) -> tuple[Word, Word]:
        """Quotient and remainder, rounding down. Anything, where the divisor is zero."""
        flip = right[-1]
        dividend, divisor = self.choose(flip, self.negate(left), left), self.choose(flip, self.negate(right), right)
        # Long division from the sign: a negative dividend starts as quotient -1, remainder divisor - 1.
        quotient = [dividend[-1]]
        remainder = self.choose(dividend[-1], self.add(divisor, self.constant(-1)), (self._false,))
        for digit in reversed(dividend[:-1]):
            self._manager.safepoint()
            remainder = (digit, *remainder)
            quotient.append(~self.less(remainder, divisor))
            remainder = self.choose(quotient[-1], self.subtract(remainder, divisor), remainder)
        return _trimmed(quotient[::-1]), self.choose(flip, self.negate(remainder), remainder)


def _aligned(left: Word, right: Word) -> list[tuple[Bdd, Bdd]]:
    gap = len(left) - len(right)
    return list(zip(left + left[-1:] * -gap, right + right[-1:] * gap))


def _trimmed(digits: list[Bdd]) -> Word:
    while len(digits) > 1 and digits[-1] == digits[-2]:
        digits.pop()
    return tuple(digits)
