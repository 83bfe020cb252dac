"""Boolean functions as decision diagrams: OxiDD behind operators that mean what they say."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import BooleanOperator

from ....memory import reservable
from ....supervision import checkpoint
from ...turns import Timer

T = TypeVar("T")

_AND = BooleanOperator.AND
# Capacity is address space, not memory, until it is used.
NODE_CAPACITY = 1 << 27
_BYTES_PER_NODE = 16
_FIRST_COLLECTION = 6_000_000


@dataclass(frozen=True, slots=True)
class Cube:
    """A set of levels, in the form that quantifiers take. `a | b` is union, and `a - b` difference."""

    raw: BCDDFunction

    def __or__(self, other: "Cube") -> "Cube":
        return Cube(self.raw & other.raw)

    def __sub__(self, other: "Cube") -> "Cube":
        return Cube(self.raw.exists(other.raw))


class Bdd:
    """A set of valuations. `a - b` is difference, `a <= b` inclusion, and a set is true unless it is empty."""

    __slots__ = ("raw",)

    def __init__(self, raw: BCDDFunction) -> None:
        self.raw = raw

    def __and__(self, other: "Bdd") -> "Bdd":
        return Bdd(self.raw & other.raw)

    def __or__(self, other: "Bdd") -> "Bdd":
        return Bdd(self.raw | other.raw)

    def __xor__(self, other: "Bdd") -> "Bdd":
        return Bdd(self.raw ^ other.raw)

    def __sub__(self, other: "Bdd") -> "Bdd":
        return Bdd(other.raw.imp_strict(self.raw))

    def __invert__(self) -> "Bdd":
        return Bdd(~self.raw)

    def __bool__(self) -> bool:
        return self.raw.satisfiable()

    def __le__(self, other: "Bdd") -> bool:
        return self.raw.imp(other.raw).valid()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bdd) and self.raw == other.raw

    def __hash__(self) -> int:
        return hash(self.raw)

    def iff(self, other: "Bdd") -> "Bdd":
        return Bdd(self.raw.equiv(other.raw))

    def implies(self, other: "Bdd") -> "Bdd":
        return Bdd(self.raw.imp(other.raw))

    def ite(self, then: "Bdd", otherwise: "Bdd") -> "Bdd":
        return Bdd(self.raw.ite(then.raw, otherwise.raw))

    def exists(self, cube: "Cube") -> "Bdd":
        return Bdd(self.raw.exists(cube.raw))

    def forall(self, cube: "Cube") -> "Bdd":
        return Bdd(self.raw.forall(cube.raw))

    def and_exists(self, other: "Bdd", cube: "Cube") -> "Bdd":
        return Bdd(self.raw.apply_exists(_AND, other.raw, cube.raw))

    def size(self) -> int:
        return self.raw.node_count()

    def top(self) -> int | None:
        """The first level that this depends on."""
        return self.raw.node_level()

    def branches(self) -> tuple["Bdd", "Bdd"]:
        """What remains when the bit at `top` is set, and when it is clear."""
        children = self.raw.cofactors()
        assert children
        return Bdd(children[0]), Bdd(children[1])

    def support(self) -> set[int]:
        return {level for _, level, _, _ in inner_nodes(self.raw)}

    def least(self) -> Sequence[bool | None]:
        """The member that clears the earliest bits, by level; None where the bit is free."""
        bits = self.raw.pick_cube()
        assert bits is not None
        return bits


def inner_nodes(root: BCDDFunction) -> list[tuple[BCDDFunction, int, BCDDFunction, BCDDFunction]]:
    """Each inner node with its level and children, in no particular order."""
    found, seen, pending = [], {root}, [root]
    for node in pending:
        if children := node.cofactors():
            found.append((node, node.node_level() or 0, *children))
            for child in children:
                if child not in seen:
                    seen.add(child)
                    pending.append(child)
    return found


def balanced(combine: Callable[[T, T], T], items: Sequence[T]) -> T:
    """Combine neighbours pairwise, so that no operand is traversed more than log n times."""
    while len(items) > 1:
        checkpoint()
        items = [*map(combine, items[::2], items[1::2]), *items[len(items) & ~1 :]]
    return items[0]


class Manager:
    """The owner of all diagrams of one system. A bit is known by its level; the order never changes."""

    def __init__(
        self, levels: int, cache_entries: int, timer: Timer | None = None, capacity: int = NODE_CAPACITY
    ) -> None:
        # With one thread, operations run on the caller's stack, and that of OxiDD's own worker would be a wasted GB.
        os.environ.setdefault("OXIDD_STACK_SIZE", str(16 << 20))
        self._capacity = reservable(capacity * _BYTES_PER_NODE) // _BYTES_PER_NODE
        self._oxidd = BCDDManager(self._capacity, cache_entries, 1)
        self._oxidd.add_vars(levels)
        self.raw_bit = cache(self._oxidd.var)
        self.true, self.false = Bdd(self._oxidd.true()), Bdd(self._oxidd.false())
        self._plan_collection(0)
        self.timer = timer or Timer()

    @property
    def levels(self) -> int:
        return self._oxidd.num_vars()

    def extend(self, count: int) -> range:
        """More levels, below all others."""
        return self._oxidd.add_vars(count)

    def bit(self, level: int) -> Bdd:
        return Bdd(self.raw_bit(level))

    def cube(self, levels: Iterable[int]) -> Cube:
        raw, bit = self.true.raw, self.raw_bit
        for level in sorted(levels, reverse=True):
            raw = bit(level) & raw
        return Cube(raw)

    def point(self, bits: Mapping[int, bool | None]) -> Bdd:
        raw, bit = self.true.raw, self.raw_bit
        for level in sorted(bits, reverse=True):
            raw = bit(level) & raw if bits[level] else bit(level).imp_strict(raw)
        return Bdd(raw)

    def given(self, function: Bdd, bits: Mapping[int, bool | None]) -> Bdd:
        """The function with some bits fixed."""
        return function.and_exists(self.point(bits), self.cube(bits)) if bits else function

    def unchanged(self, levels: Iterable[int]) -> Bdd:
        """Each of these bits equals its primed copy, one level down."""
        raw, bit = self.true.raw, self.raw_bit
        for level in sorted(levels, reverse=True):
            raw = bit(level).equiv(bit(level + 1)) & raw
        return Bdd(raw)

    def all(self, functions: Iterable[Bdd]) -> Bdd:
        return balanced(Bdd.__and__, list(functions) or [self.true])

    def any(self, functions: Iterable[Bdd]) -> Bdd:
        return balanced(Bdd.__or__, list(functions) or [self.false])

    def at_least(self, functions: Sequence[Bdd], most: int) -> list[Bdd]:
        """For each k up to `most`: at least k of the functions hold."""
        found = [self.true] + [self.false] * most
        for function in sorted(functions, key=lambda one: -(one.top() or 0)):
            found[1:] = [function.ite(fewer, same) for fewer, same in zip(found, found[1:])]
        return found

    def renaming(self, levels: Mapping[int, int]) -> Callable[[Bdd], Bdd]:
        if not levels:
            return lambda function: function
        substitution = BCDDFunction.make_substitution((old, self.raw_bit(new)) for old, new in levels.items())
        return lambda function: Bdd(function.raw.substitute(substitution))

    def count(self, function: Bdd, bits: int) -> int:
        """The number of members of a set that depends on no more than `bits` bits."""
        return function.raw.sat_count(self.levels) >> (self.levels - bits)

    def members(self, function: Bdd, levels: Iterable[int]) -> Iterator[dict[int, bool]]:
        """Each valuation of `levels` in a set that depends on no others, least first."""
        order, chosen = sorted(levels), dict[int, bool]()
        pending = [(function.raw, 0, False)] if function else []
        while pending:
            node, depth, value = pending.pop()
            if depth:
                chosen[order[depth - 1]] = value
            if depth == len(order):
                yield dict(chosen)
                continue
            children = node.cofactors() if node.node_level() == order[depth] else None
            for child, bit in zip(children or (node, node), (True, False)):
                if child.satisfiable():
                    pending.append((child, depth + 1, bit))

    def safepoint(self, expected: float = 0) -> None:
        """Called between operations, with the seconds that the next is `expected` to take if that is long.

        OxiDD itself collects garbage only when its capacity is nearly used up.
        """
        checkpoint()
        self.timer.poll(expected)
        if self._oxidd.approx_num_inner_nodes() > self._next_collection:
            self._oxidd.gc()
            self._plan_collection(self._oxidd.num_inner_nodes())

    def _plan_collection(self, live: int) -> None:
        self._next_collection = min(max(_FIRST_COLLECTION, 2 * live), (live + self._capacity) // 2)
