"""Expressions for languages that have no undefined values, no run-time errors and no arrays.

A part that would fault takes some value; `explicit_errors` says where that is.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import assert_never

from ...errors import InternalError
from ...model.automata import Transition
from ...model.estimates import Interval, below, computed, hull
from ...model.evaluation import COMPARISONS
from ...model.expressions import FALSE, TRUE, Expr, Op, active, conjoin, conjuncts, constant, equal, negate
from ...model.spelling import writable
from ...model.substitution import Replacement, folded, substitute
from ...model.types import BOOL, NUMBER, ArrayType, EnumType, IntType, StructType, Type, UnionType, default

_REMEMBERED = 4_096
"""Shared parts would otherwise be visited exponentially often."""


def simplify(expr: Expr, replacement: Replacement = lambda _: None) -> Expr:
    """Afterwards only variables and data are selected from, and only at fixed positions.

    It takes every part for defined, so an expression that may compare an undefined one needs `total` first.
    """
    return substitute(expr, replacement, _simplified)


def make(op: Op, type: Type, *args: Expr) -> Expr:
    return _simplified(Expr(op, type, args))


def every(parts: Iterable[Expr]) -> Expr:
    return make("and", BOOL, *parts)


def some(parts: Iterable[Expr]) -> Expr:
    return make("or", BOOL, *parts)


def choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    return make("ite", then.type, condition, then, otherwise)


def _simplified(expr: Expr) -> Expr:
    args = expr.args
    match expr.op:
        case "fault":
            return constant(default(expr.type) if expr.type != NUMBER else 0, expr.type)
        case "and":
            return FALSE if FALSE in args else conjoin(dict.fromkeys(conjuncts(conjoin(args))))
        case "or" if TRUE in args:
            return TRUE
        case "eq" if args[1] is TRUE or args[0] is TRUE:
            return args[0] if args[1] is TRUE else args[1]
        case "xor" if constants := [argument for argument in args if argument.op == "const"]:
            other = args[0] if constants[0] is args[1] else args[1]
            return negate(other) if constants[0].value else other
        case "ite" if args[1] is args[2] or (args[1].op == args[2].op == "const" and args[1].value == args[2].value):
            return args[1]
        case "le":
            surely, possibly = below(bounds(args[0]), bounds(args[1]), or_equal=True)
            return TRUE if surely else expr if possibly else FALSE
        case "add" if len(kept := [part for part in args if part.op != "const" or part.value]) < len(args):
            return make("add", NUMBER, *kept) if len(kept) > 1 else kept[0] if kept else constant(0)
        case "member":
            return part(args[0], expr.value)
        case "tag":
            return tag(args[0])
        case "index":
            return _indexed(args[0], args[1])
        case "store":
            places = [make("eq", BOOL, args[1], constant(position)) for position in range(len(part_types(expr.type)))]
            return make("tuple", expr.type, *(choice(p, args[2], part(args[0], at)) for at, p in enumerate(places)))
    return _simplified(found) if (found := folded(expr)).op == "fault" else found


def _indexed(array: Expr, index: Expr) -> Expr:
    last = len(part_types(array.type)) - 1
    low, high = (min(max(bound, 0), last) for bound in bounds(index))
    found = part(array, high)
    for position in reversed(range(low, high)):
        found = choice(equal(index, constant(position)), part(array, position), found)
    return found


def part_types(type: Type) -> tuple[Type, ...]:
    return type.parts if isinstance(type, ArrayType | StructType | UnionType) else ()


@lru_cache(_REMEMBERED)
def part(whole: Expr, position: int) -> Expr:
    """An element or member. That of a union which holds another is arbitrary."""
    type = whole.type.element if isinstance(whole.type, ArrayType) else part_types(whole.type)[position]
    match whole.op, whole.type:
        case "ite", _:
            return choice(whole.args[0], part(whole.args[1], position), part(whole.args[2], position))
        case "tuple", _:
            return whole.args[position]
        case "tagged", _:
            return whole.args[0] if whole.value == position else constant(default(type), type)
        case "const", UnionType(names):
            return constant(whole.value[1] if whole.value[0] == names[position] else default(type), type)
        case "const", _:
            return constant(whole.value[position], type)
        case _, ArrayType():
            return Expr("index", type, (whole, constant(position)))
    return Expr("member", type, (whole,), position)


@lru_cache(_REMEMBERED)
def tag(union: Expr) -> Expr:
    """A `tuple` may lay out a union: all of its members, and then its tag."""
    assert isinstance(union.type, UnionType)
    tags = EnumType(union.type.names)
    if union.op == "tuple":
        return union.args[-1]
    if union.op == "ite":
        return choice(union.args[0], tag(union.args[1]), tag(union.args[2]))
    return constant(tags.names[union.value], tags) if union.op == "tagged" else folded(Expr("tag", tags, (union,)))


def holds_member(union: Expr, position: int) -> Expr:
    held = tag(union)
    assert isinstance(held.type, EnumType)
    return make("eq", BOOL, held, constant(held.type.names[position], held.type))


@lru_cache(_REMEMBERED)
def bounds(number: Expr) -> Interval:
    """Limits on a simplified number. Unlike an `Estimator` it reads no test, which may hold a union as a tuple."""
    op = number.op
    match op:
        case "const":
            return Interval(number.value, number.value)
        case "add" | "neg" | "mul" | "div" | "mod":
            return computed(op, [*map(bounds, number.args)])
        case "ite":
            return Interval(*hull(*map(bounds, number.args[1:])))
        case "var" | "next" | "datum" | "at" | "member" | "index" | "fault":
            assert isinstance(number.type, IntType)
            return Interval(number.type.low, number.type.high)
        case (
            "feature" | "active" | "only" | "enabled" | "stopped" | "not" | "and" | "or" | "xor"
            | "eq" | "ne" | "lt" | "le" | "tag" | "store" | "tuple" | "tagged"
        ):  # fmt: skip
            raise InternalError(f"'{op}' is no number")
    assert_never(op)


def in_range(value: Expr, type: Type) -> Expr:
    """That the numbers in a value lie within the bounds of `type`."""
    if isinstance(type, IntType):
        return every(Expr("le", BOOL, pair) for pair in [(constant(type.low), value), (value, constant(type.high))])
    parts = [in_range(part(value, position), its) for position, its in enumerate(part_types(type))]
    if isinstance(type, UnionType):
        parts = [some([negate(holds_member(value, position)), its]) for position, its in enumerate(parts)]
    return every(parts)


def total(expr: Expr) -> Expr:
    """The same, with each comparison asking first whether its ports are active and its unions hold their members."""
    done: dict[Expr, tuple[Expr, Expr]] = {}

    def visit(old: Expr) -> tuple[Expr, Expr]:
        """The value, and when it is defined."""
        if old not in done:
            args, needs = zip(*map(visit, old.args)) if old.args else ((), ())
            match old.op:
                case "datum":
                    needs = (active(old.value),)
                case "member" if isinstance(args[0].type, UnionType):
                    needs = (*needs, holds_member(args[0], old.value))
                case "ite":
                    needs = (needs[0], choice(args[0], needs[1], needs[2]))
                case "at":
                    needs = tuple(folded(one if one is TRUE else Expr("at", BOOL, (one,), old.value)) for one in needs)
                case (
                    "const" | "var" | "next" | "feature" | "active" | "only" | "enabled" | "stopped" | "fault"
                    | "not" | "and" | "or" | "xor" | "eq" | "ne" | "lt" | "le" | "add" | "neg" | "mul" | "div" | "mod"
                    | "member" | "tag" | "index" | "store" | "tuple" | "tagged"
                ):  # fmt: skip
                    pass
                case _:
                    assert_never(old.op)
            new = _simplified(Expr(old.op, old.type, args, old.value, old.where) if args else old)
            done[old] = (every([*needs, new]), TRUE) if old.op in COMPARISONS else (new, every(needs))
        return done[old]

    return writable(visit(expr)[0])


def enabling(transition: Transition, port_types: Sequence[Type]) -> Expr:
    """All that a transition asks of the state, its ports and their data."""
    sends = [equal(Expr("datum", port_types[send.target], value=send.target), send.value) for send in transition.sends]
    parts = [transition.feature or TRUE, transition.guard, transition.activity, transition.constraint, *sends]
    return every(map(total, parts))


def exactly(ports: frozenset[int], count: int) -> Expr:
    """`only`, spelt out for the first `count` ports."""
    return every(active(port) if port in ports else negate(active(port)) for port in range(count))
