"""The operations of sets and queues, in terms of the arrays and structs that they are."""

from ...errors import Location
from ...model.estimates import Estimator
from ...model.evaluation import fold
from ...model.expressions import FALSE, TRUE, Expr, conjoin, constant, disjoin, implies, negate
from ...model.types import (
    NUMBER,
    ArrayType,
    IntType,
    KeyedType,
    QueueType,
    SetType,
    StructType,
    Type,
    compatible,
    default,
    queue_of,
    set_of,
    values,
)
from .terms import (
    choice,
    count,
    element,
    fault,
    has_queue,
    key_position,
    less,
    ordinal,
    outside,
    part,
    same,
    strict,
    total,
)


def wider(one: Type, other: Type) -> Type:
    """A type for the values of two sets or two queues; the first, if there is none."""
    match one, other:
        case QueueType(), QueueType() if other.capacity > one.capacity:
            return queue_of(one.item, other.capacity)
        case SetType(key=IntType() as mine), SetType(key=IntType() as theirs) if mine != theirs:
            return set_of(IntType(min(mine.low, theirs.low), max(mine.high, theirs.high)))
    return one


def converted(expr: Expr, type: Type, where: Location) -> Expr:
    """The same contents in another type, and a run-time error where they do not fit. Itself, if the two are unlike."""
    match expr.type, type:
        case QueueType() as own, QueueType() if compatible(own.item, type.item) and not _is_encoded_as(own, type):
            too_long = fault(f"this would put more than {type.capacity} item(s) in a {type}", NUMBER, where)
            number, room = length(expr), type.capacity
            places = [converted(place, type.item, where) for place in _places(expr)[:room]]
            if default(own.item) != default(type.item):
                places = [choice(less(constant(k), number), one, _blank(type.item)) for k, one in enumerate(places)]
            fitting = choice(less(constant(room), number), too_long, number) if room < own.capacity else number
            return queue(type, fitting, places)
        case SetType(key=IntType() as mine), SetType(key=IntType() as theirs) if mine != theirs:
            held = dict(zip(values(mine), membership(expr)))
            kept = _set(type, [held.pop(value, FALSE) for value in values(theirs)])
            lost = fault(f"this set has a member outside {theirs}", type, where)
            return strict(expr, choice(disjoin(held.values()), lost, kept))
        case own, ArrayType() | StructType() if compatible(own, type) and not _is_encoded_as(own, type):
            if not has_queue(type):
                return fold(Expr("ite", type, (TRUE, expr, expr)))
            parts = (converted(part(expr, position), inner, where) for position, inner in enumerate(type.parts))
            return fold(Expr("tuple", type, tuple(parts)))
    return expr


def _is_encoded_as(own: Type, type: Type) -> bool:
    """Types that can be compared may still differ, at any depth, in their keys or in a queue's unused places."""
    if own == type or not (isinstance(own, ArrayType | StructType) and isinstance(type, ArrayType | StructType)):
        return True
    if isinstance(own, KeyedType) != isinstance(type, KeyedType):
        return False
    if isinstance(own, QueueType) and default(own) != default(type):
        return False
    return all(_is_encoded_as(*pair) for pair in set(zip(own.parts, type.parts)))


def length(container: Expr) -> Expr:
    if isinstance(container.type, SetType):
        return strict(container, count(membership(container)))
    return container.args[0] if _is_plain_tuple(container) else part(container, 0)


def _is_plain_tuple(expr: Expr) -> bool:
    """Its parts may be taken on their own, since none is an error."""
    return expr.op == "tuple" and not any(Estimator()(expr)[1:])


def membership(members: Expr) -> list[Expr]:
    """For each value of a set's type, the condition that the set holds it."""
    assert isinstance(members.type, SetType)
    if members.op == "const":
        return list(map(constant, members.value))
    return [same(part(members, position), TRUE) for position in range(members.type.length)]


def contains(container: Expr, value: Expr) -> Expr:
    if isinstance(container.type, QueueType):
        number, places = length(container), enumerate(_places(container))
        return disjoin(conjoin([less(constant(k), number), same(place, value)]) for k, place in places)
    assert isinstance(container.type, SetType)
    key = container.type.key
    return conjoin([negate(outside(value, key)), same(element(container, ordinal(value, key)), TRUE)])


def with_members(members: Expr, changed: list[Expr], held: bool, where: Location) -> Expr:
    """To add a value outside the set's type is a run-time error; to remove one changes nothing."""
    assert isinstance(type := members.type, SetType)
    for value in changed:
        position = key_position(value, type.key, where) if held else ordinal(value, type.key)
        stored = fold(Expr("store", type, (members, position, constant(held)), where=where))
        members = stored if held else choice(outside(value, type.key), members, stored)
    return members


def combined(sign: str, left: Expr, right: Expr) -> Expr:
    """The union, difference or intersection of two sets of one type."""
    pairs = zip(membership(left), map(negate, membership(right)) if sign == "-" else membership(right))
    return strict(left, strict(right, _set(left.type, list(map(disjoin if sign == "+" else conjoin, pairs)))))


def subset(left: Expr, right: Expr) -> Expr:
    included = conjoin(map(implies, membership(left), membership(right)))
    return included if (both := strict(left, strict(right, included))) is included else same(both, TRUE)


def _set(type: Type, held: list[Expr]) -> Expr:
    return fold(Expr("tuple", type, tuple(held)))


def queue(type: QueueType, number: Expr, places: list[Expr]) -> Expr:
    padded = (*places, *[_blank(type.item)] * (type.capacity - len(places)))
    return fold(Expr("tuple", type, (number, fold(Expr("tuple", type.parts[1], padded)))))


def items(queued: Expr) -> Expr:
    return queued.args[1] if queued.op == "tuple" else part(queued, 1)


def _places(queued: Expr) -> list[Expr]:
    """Whoever reads these reads the `length` too, which passes on any error of the whole."""
    array = items(queued)
    assert isinstance(array.type, ArrayType)
    return list(array.args) if array.op == "tuple" else [part(array, k) for k in range(array.type.length)]


def _blank(type: Type) -> Expr:
    return constant(default(type), type)


def item_position(queued: Expr, position: Expr, where: Location) -> Expr:
    beyond = fold(Expr("le", args=(length(queued), position)))
    absent = disjoin([outside(position, IntType(0, NUMBER.high)), beyond])
    return choice(absent, fault("this index is past the length of the queue", NUMBER, where), position)


def head(queued: Expr, where: Location) -> Expr:
    first = _places(queued)[0]
    return strict(queued, choice(_is_empty(queued), fault("head of an empty queue", first.type, where), first))


def tail(queued: Expr, where: Location) -> Expr:
    assert isinstance(queued.type, QueueType)
    shorter = total([length(queued), constant(-1)])
    number = choice(_is_empty(queued), fault("tail of an empty queue", NUMBER, where), shorter)
    return queue(queued.type, number, _places(queued)[1:])


def append(queued: Expr, item: Expr) -> Expr:
    """It has room for one more, as arithmetic is exact: too many items are an error only where they are stored."""
    assert isinstance(type := queued.type, QueueType)
    number, before = length(queued), [*_places(queued), _blank(type.item)]
    places = [choice(same(number, constant(k)), item, place) for k, place in enumerate(before)]
    return queue(queue_of(type.item, type.capacity + 1), total([number, constant(1)]), places)


def _is_empty(queued: Expr) -> Expr:
    return same(length(queued), constant(0))
