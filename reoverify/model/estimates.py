"""Interval arithmetic: bounds on the value of an expression, and whether it may be a run-time error."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any, Literal, NamedTuple, assert_never

from .expressions import Expr
from .types import ArrayType, EnumType, IntType, StructType, Type, UnionType, Value, size


class Interval(NamedTuple):
    """Inclusive. A Boolean is 0 or 1, and an enum's name is its position."""

    low: int
    high: int


def computed(op: Literal["add", "neg", "mul", "div", "mod"], operands: Sequence[Interval]) -> Interval:
    """Bounds on the result of an operator. A divisor is taken not to be 0."""
    left, right = operands[0], operands[-1]
    match op:
        case "add":
            return Interval(*map(sum, zip(*operands)))
        case "neg":
            return Interval(-left.high, -left.low)
        case "mul":
            return _around([one * other for one in left for other in right])
        case "div":
            divisors = [one for one in (right.low, -1, 1, right.high) if one and right.low <= one <= right.high]
            return _around([one // other for one in left for other in divisors or [1]])
        case "mod":
            if right.low == right.high != 0 and left.low // right.low == left.high // right.low:
                return Interval(left.low % right.low, left.high % right.low)
            return remainders(right)
    assert_never(op)


def remainders(divisor: Interval) -> Interval:
    return Interval(min(0, divisor.low + 1), max(0, divisor.high - 1))


def below(left: Interval, right: Interval, or_equal: bool) -> Interval:
    """The truth of `left < right`, or of `left <= right`."""
    return Interval(int(left.high < right.low + or_equal), int(left.low < right.high + or_equal))


def _around(numbers: list[int]) -> Interval:
    return Interval(min(numbers), max(numbers))


Box = Any
"""An `Interval`, or a list of boxes: one for each part of an array or struct, and for a union its tag's before them."""


class Estimate(NamedTuple):
    box: Box
    faults: bool = False
    undefined: bool = False


@lru_cache(1024)
def whole(type: Type) -> Box:
    if isinstance(type, ArrayType | StructType | UnionType):
        tag = [Interval(0, len(type.parts) - 1)] if isinstance(type, UnionType) else []
        return [*tag, *map(whole, type.parts)]
    return Interval(type.low, type.high) if isinstance(type, IntType) else Interval(0, size(type) - 1)


def point(value: Value, type: Type) -> Box:
    if isinstance(type, UnionType):
        position = type.names.index(value[0])
        return _tagged(type, position, point(value[1], type.parts[position]))
    if isinstance(type, ArrayType | StructType):
        return list(map(point, value, type.parts))
    number = type.positions[value] if isinstance(type, EnumType) else int(value)
    return Interval(number, number)


def hull(one: Box, other: Box) -> Box:
    if one is other:
        return one
    if isinstance(one, Interval):
        return Interval(min(one.low, other.low), max(one.high, other.high))
    return list(map(hull, one, other))


def inside(box: Box, outer: Box) -> bool:
    if isinstance(box, Interval):
        return bool(outer.low <= box.low and box.high <= outer.high)
    return box is outer or all(map(inside, box, outer))


class Estimator:
    """Each variable lies in the box that `variables` gives for its position, or else anywhere in its type."""

    def __init__(self, variables: Sequence[Box] | None = None) -> None:
        self._variables, self._known = variables, dict[Expr, Estimate]()

    def __call__(self, expr: Expr) -> Estimate:
        if (found := self._known.get(expr)) is None:
            found = self._known[expr] = self._estimate(expr)
        return found

    def fits(self, expr: Expr, type: Type) -> bool:
        """Whether it surely lies within the bounds of a compatible type."""
        return inside(self(expr).box, whole(type))

    def _estimate(self, expr: Expr) -> Estimate:
        match expr.op:
            case "const":
                return Estimate(point(expr.value, expr.type))
            case "var" if self._variables:
                return Estimate(self._variables[expr.value])
            case "at":
                return self(expr.args[0])
            case "and" | "or":
                return self._connected(expr.args, decisive=int(expr.op == "or"))
            case "ite":
                test = self(expr.args[0])
                taken = [self(expr.args[2 - truth]) for truth in set(test.box)]
                valued = [self(expr.args[2 - truth]) for truth in set(test.box) if expr.args[2 - truth].op != "fault"]
                return _together(reduce(hull, (one.box for one in valued or taken)), [test, *taken])
        parts = [self(argument) for argument in expr.args]
        own = _applied(expr, [part.box for part in parts])
        found = _together(own.box, [own, *parts])
        if expr.op in ("eq", "ne", "lt", "le") and found.undefined:
            return Estimate(Interval(0, found.box.high), found.faults)
        return found

    def _connected(self, operands: tuple[Expr, ...], decisive: int) -> Estimate:
        read: list[Estimate] = []
        for operand in operands:
            read.append(self(operand))
            if read[-1].box == (decisive, decisive):
                break
        pick: Callable[..., int] = max if decisive else min
        return _together(Interval(*map(pick, zip(*(one.box for one in read)))), read)


def _together(box: Box, parts: list[Estimate]) -> Estimate:
    return Estimate(box, any(part.faults for part in parts), any(part.undefined for part in parts))


def _applied(expr: Expr, boxes: list[Box]) -> Estimate:
    """What the operator itself adds to its operands."""
    op = expr.op
    match op:
        case "const" | "var" | "next" | "feature" | "active" | "only" | "at" | "enabled" | "stopped":
            return Estimate(whole(expr.type))
        case "datum" | "fault" | "and" | "or" | "ite":
            return Estimate(whole(expr.type), op == "fault", op == "datum")
        case "not":
            return Estimate(_negated(boxes[0]))
        case "eq" | "ne" | "xor":
            same = _equal(boxes[0], boxes[1], expr.args[0].type)
            return Estimate(same if op == "eq" else _negated(same))
        case "lt" | "le":
            return Estimate(below(boxes[0], boxes[1], or_equal=op == "le"))
        case "add" | "neg" | "mul" | "div" | "mod":
            return Estimate(computed(op, boxes), op in ("div", "mod") and inside(Interval(0, 0), boxes[1]))
        case "member":
            if isinstance(expr.args[0].type, UnionType):
                return Estimate(boxes[0][1 + expr.value], undefined=boxes[0][0] != (expr.value, expr.value))
            return Estimate(boxes[0][expr.value])
        case "tag":
            return Estimate(boxes[0][0])
        case "index" | "store":
            array, index = boxes[:2]
            reached = range(max(index.low, 0), min(index.high + 1, len(array)))
            faults = not inside(index, Interval(0, len(array) - 1))
            if op == "index":
                return Estimate(reduce(hull, array[reached.start : max(reached.stop, 0)] or array), faults)
            stored = list(array)
            for position in reached:
                stored[position] = boxes[2] if len(reached) == 1 else hull(stored[position], boxes[2])
            return Estimate(stored, faults)
        case "tuple":
            return Estimate(boxes)
        case "tagged":
            assert isinstance(expr.type, UnionType)
            return Estimate(_tagged(expr.type, expr.value, boxes[0]))
    assert_never(op)


def _tagged(type: UnionType, position: int, content: Box) -> Box:
    parts = [content if own == position else whole(part) for own, part in enumerate(type.parts)]
    return [Interval(position, position), *parts]


def _negated(truth: Interval) -> Interval:
    return Interval(1 - truth.high, 1 - truth.low)


def _equal(one: Box, other: Box, type: Type) -> Interval:
    if isinstance(one, Interval):
        overlap = one.low <= other.high and other.low <= one.high
        return Interval(int(one.low == one.high and one == other), int(overlap))
    if isinstance(type, UnionType):
        tags, held = _equal(one[0], other[0], type), 1 + one[0].low
        return _equal(one[held], other[held], type.parts[held - 1]) if tags.low else tags
    assert isinstance(type, ArrayType | StructType)
    return Interval(*map(min, zip(*map(_equal, one, other, type.parts))))
