"""From the lowering's terms back to typed expressions, so that an export can say what the lowering says."""

from collections.abc import Callable
from functools import cache
from typing import assert_never

from ...lowering.terms import Term
from ...model.expressions import Expr, conjoin, constant, disjoin, equal, negate
from ...model.types import BOOL, NUMBER, BoolType, EnumType, IntType, Type, UnionType, Value, default
from .total import choice, holds_member, part, part_types, tag


def scalar_parts(value: Expr) -> list[Expr]:
    """One for each of `lowering.scalars`, of type bool, int or enum. A member that a union does not hold is blank."""
    parts = [part(value, position) for position in range(len(part_types(value.type)))]
    if not isinstance(value.type, UnionType):
        return [scalar for one in parts for scalar in scalar_parts(one)] if parts else [value]
    members = ((holds_member(value, position), scalar_parts(one)) for position, one in enumerate(parts))
    return [tag(value), *(where_defined(held, scalar) for held, own in members for scalar in own)]


def where_defined(defined: Expr, scalar: Expr) -> Expr:
    return choice(defined, scalar, constant(default(scalar.type), scalar.type))


def as_number(scalar: Expr) -> Expr:
    if isinstance(scalar.type, IntType):
        return scalar
    names = scalar.type.names if isinstance(scalar.type, EnumType) else (False, True)
    return _cases([(_is(scalar, name), constant(k)) for k, name in enumerate(names)][::-1], NUMBER)


def _is(scalar: Expr, value: Value) -> Expr:
    return scalar if value is True else equal(scalar, constant(value, scalar.type))


def _cases(cases: list[tuple[Expr, Expr]], type: Type) -> Expr:
    """The value of the first whose condition holds, or else of the last."""
    found = cases[-1][1]
    for condition, value in reversed(cases[:-1]):
        found = Expr("ite", type, (condition, value, found))
    return found


class Raising:
    """Terms have only numbers. `leaf` gives each symbol as a scalar of its real type, and types spread from it."""

    def __init__(self, leaf: Callable[[Term], Expr]) -> None:
        self._leaf, self.typed, self._natural = cache(leaf), cache(self._typed), cache(self._raised)

    def truth(self, term: Term) -> Expr:
        return self.typed(term, BOOL)

    def _number(self, term: Term) -> Expr:
        return self.typed(term, NUMBER)

    def _typed(self, term: Term, type: Type) -> Expr:
        """Where the term's value is none of an enum's or of bool, the result may be any."""
        values = type.names if isinstance(type, EnumType) else (False, True) if isinstance(type, BoolType) else None
        if term.op == "const":
            return constant(values[min(max(term.value, 0), len(values) - 1)] if values else term.value, type)
        if term.op in ("ite", "select"):
            return self._branches(term, type)
        found = self._natural(term)
        if found.type == type or not values:
            return found if values else as_number(found)
        if isinstance(found.type, EnumType) and isinstance(type, BoolType):
            return _is(found, found.type.names[1])
        tests = [found, negate(found)] if found.type == BOOL else None
        numbers = range(min(term.high, len(values) - 1), max(term.low, 0) - 1, -1) or range(1)
        cases = [(tests[1 - k] if tests else _is(as_number(found), k), constant(values[k], type)) for k in numbers]
        return cases[0][0] if type == BOOL and list(numbers) == [1, 0] else _cases(cases, type)

    def _branches(self, term: Term, type: Type) -> Expr:
        test, *options = term.args
        if term.op == "ite":
            return Expr("ite", type, (self.truth(test), *(self.typed(option, type) for option in options)))
        index = self.typed(test, self._sort(test) if isinstance(self._sort(test), EnumType) else NUMBER)
        names = index.type.names if isinstance(index.type, EnumType) else range(len(options))
        cases = [(_is(index, name), self.typed(option, type)) for name, option in zip(names, options)]
        return _cases([*cases, *[(index, self.typed(options[-1], type))] * (len(names) > len(options))], type)

    def _sort(self, term: Term) -> Type:
        """The type that suits it best."""
        match term.op:
            case "symbol":
                return NUMBER if isinstance(type := self._leaf(term).type, IntType) else type
            case "ite" | "select":
                return self._sort(next((one for one in term.args[1:] if one.op != "const"), term.args[1]))
            case "not" | "and" | "or" | "at_least" | "eq" | "lt":
                return BOOL
            case "const" | "add" | "neg" | "mul" | "div" | "mod":
                return NUMBER
        assert_never(term.op)

    def _sides(self, left: Term, right: Term) -> tuple[Expr, Expr]:
        sorts = self._sort(left), self._sort(right)
        type = next((one for one in sorts if isinstance(one, EnumType)), BOOL if BOOL in sorts else NUMBER)
        count = len(type.names) if isinstance(type, EnumType) else 2
        type = type if min(left.low, right.low) >= 0 and max(left.high, right.high) < count else NUMBER
        return self.typed(left, type), self.typed(right, type)

    def _raised(self, term: Term) -> Expr:
        args = term.args
        match term.op:
            case "symbol":
                return self._leaf(term)
            case "const" | "ite" | "select":
                return self._number(term)
            case "not":
                return self._opposite(args[0])
            case "and":
                return conjoin(map(self.truth, args))
            case "or":
                return disjoin(map(self.truth, args))
            case "at_least":
                return Expr("le", BOOL, (constant(term.value), Expr("add", NUMBER, tuple(map(self._number, args)))))
            case "eq":
                return equal(*self._sides(*args))
            case "lt":
                return Expr("lt", BOOL, tuple(map(self._number, args)))
            case "add" | "neg" | "mul" | "div" | "mod":
                return Expr(term.op, NUMBER, tuple(map(self._number, args)))
        assert_never(term.op)

    def _opposite(self, term: Term) -> Expr:
        if term.op == "symbol" and (scalar := self._leaf(term)).type != BOOL:
            return _is(scalar, default(scalar.type))
        if (found := self.truth(term)).op == "eq":
            return Expr("ne", BOOL, found.args)
        if found.op in ("lt", "le"):
            return Expr("le" if found.op == "lt" else "lt", BOOL, found.args[::-1])
        return negate(found)
