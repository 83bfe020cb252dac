"""Values that may be numbers or symbols, as typed expressions together with what is known of them."""

from typing import NamedTuple

from ...language.encoding.terms import choice
from ...language.labels import KINDS
from ...language.vmc_values import Plain, compare
from ...model.expressions import FALSE, TRUE, Expr, Op, conjoin, constant, disjoin, equal, negate
from ...model.types import BOOL, NUMBER, EnumType, Type, UnionType
from ..truncation import truncated
from .domains import Domain, just

MIRRORED = {"=": "=", "/=": "/=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

_ZERO = constant(0)
_KIND = EnumType(KINDS)


class Known(NamedTuple):
    """`number` may be read only where `is_number` holds, and `symbol` only elsewhere."""

    domain: Domain
    is_number: Expr
    number: Expr
    symbol: Expr

    def within(self, domain: Domain, symbols: EnumType) -> "Known":
        if (sole := domain.sole) is not None:
            return literal(sole, symbols)
        kind = self.is_number if domain.has_numbers and domain.symbols else constant(domain.has_numbers)
        return Known(domain, kind, self.number, self.symbol)

    def stored(self, type: Type) -> Expr:
        if not isinstance(type, UnionType):
            return self.symbol if isinstance(type, EnumType) else self.number
        return choice(self.is_number, Expr("tagged", type, (self.number,), 0), Expr("tagged", type, (self.symbol,), 1))


def literal(value: Plain, symbols: EnumType) -> Known:
    if isinstance(value, int):
        return Known(just(value), TRUE, constant(value), _ZERO)
    return Known(just(value), FALSE, _ZERO, constant(value, symbols))


def loaded(holder: Expr, domain: Domain, symbols: EnumType) -> Known:
    """The content of a variable, or one value of an action."""
    if not isinstance(holder.type, UnionType):
        return Known(domain, TRUE, holder, holder).within(domain, symbols)
    number, symbol = (Expr("member", part, (holder,), k) for k, part in enumerate(holder.type.parts))
    is_number = equal(Expr("tag", _KIND, (holder,)), constant(KINDS[0], _KIND))
    return Known(domain, is_number, number, symbol).within(domain, symbols)


def relate(relation: str, left: Known, right: Known) -> Expr:
    if left.domain.sole is not None and right.domain.sole is not None:
        return constant(compare(relation, left.domain.sole, right.domain.sole))
    if relation == "/=":
        return negate(relate("=", left, right))
    if relation[0] == ">":
        return relate(MIRRORED[relation], right, left)
    if left.domain.related(relation, right.domain).is_empty:
        return FALSE
    op: Op = "eq" if relation == "=" else "lt" if relation == "<" else "le"
    cases = []
    if left.domain.has_numbers and right.domain.has_numbers:
        cases.append(conjoin([left.is_number, right.is_number, Expr(op, BOOL, (left.number, right.number))]))
    if relation == "=" and left.domain.symbols and right.domain.symbols:
        cases.append(conjoin([negate(left.is_number), negate(right.is_number), equal(left.symbol, right.symbol)]))
    return disjoin(cases)


def calculated(sign: str, left: Known, right: Known, symbols: EnumType) -> Known:
    """Means nothing unless both are numbers, and a divisor is not zero."""
    if not (left.domain.has_numbers and right.domain.has_numbers):
        return literal(0, symbols)
    one, other = left.number, right.number
    if sign == "/":
        signed = min(left.domain.low, right.domain.low) < 0
        result = truncated("div", one, other) if signed else _number("div", one, other)
    else:
        result = _number("mul" if sign == "*" else "add", one, _number("neg", other) if sign == "-" else other)
    domain = left.domain.calculated(sign, right.domain)
    return Known(domain, TRUE, result, _ZERO).within(domain, symbols)


def _number(op: Op, *operands: Expr) -> Expr:
    return Expr(op, NUMBER, operands)
