"""Data independence (Wolper, 1986): wide data that is only passed on and tested needs few of its values.

Scalars that are copied to each other form a class. Values that no constant of their class tells apart behave alike, so
one sample stands for them all: the system over the samples is part of the real one, and bisimilar to it on the atoms
that were looked at. A class that is tested for equality needs as many of each kind as can be in play at once.

Preserves every formula over those atoms but ASL's, run-time errors and their distances, and not the number of states.
A trace needs no lifting.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice, pairwise
from typing import assert_never

from ..lowering.scalars import Scalar, flatten, part_slices, scalars
from ..model.automata import Automaton, Transition
from ..model.expressions import TRUE, Expr
from ..model.network import ONE, Holder, Network
from ..model.types import ArrayType, StructType, Type, UnionType
from ..model.union_find import UnionFind
from ..supervision import checkpoint

_MOST_SAMPLES = 1_024
_IN_PLAY = 3
"""Values for each place: in a state, after a step, and in a second step that the context rule asks about."""


@dataclass(eq=False)
class _Cell:
    """One scalar of a holder, a port or a choice."""

    range: Scalar | None = None
    places: int = 0
    given: set[int] = field(default_factory=set)
    tested: set[int] = field(default_factory=set)
    compared: bool = False


_Origin = _Cell | int
"""Where one scalar of an expression comes from."""


def sampled(network: Network, atoms: Iterable[Expr]) -> Network:
    """With samples for each holder that has a scalar which needs fewer bits than its type has."""
    copies = _Copies(network)
    for atom in atoms:
        copies.read(atom, None)
    return replace(network, samples=copies.samples())


class _Copies:
    def __init__(self, network: Network) -> None:
        self._network, self._classes, self._exact = network, UnionFind[_Cell](), _Cell()
        self._all = [self._exact]
        self._holders: dict[Holder, list[_Cell]] = {}
        self._ports: dict[Automaton, list[list[_Cell]]] = {}
        self._known: dict[Hashable, list[_Origin]] = {}
        for automaton, instances in Counter(instance.automaton for instance in network.instances).items():
            self._ports[automaton] = [self._cells(port.type, 0) for port in automaton.ports]
            for index, (_, type, initial) in enumerate(automaton.variables):
                cells = self._holders[automaton, index] = self._cells(type, instances)
                self._copy(cells, [] if initial is None else flatten(initial, type))
            self.read(automaton.initially, automaton)
            for transition in automaton.transitions:
                self._transition(transition, automaton)
        # Several writers must agree, and the context rule asks whether two steps have the same datum.
        for position, node in enumerate(network.nodes):
            self._holders[position] = self._cells(node.type, 1)
            for cell in self._holders[position]:
                cell.compared = network.has_fallback or any(rule.writers != ONE for rule in node.rules)
        for condition in {one for node in network.nodes for one in (node.supplied, node.drained)}:
            self.read(condition, None)
        for instance in network.instances:
            self.read(instance.presence, None)
            for cells, position in zip(self._ports[instance.automaton], instance.nodes):
                self._copy(cells, self._holders[position])

    def _cells(self, type: Type, places: int) -> list[_Cell]:
        checkpoint()
        self._all += (cells := [_Cell(scalar, places) for scalar in scalars(type)])
        self._classes.unite([self._exact, *(cells[position] for position in _tags(type))])
        return cells

    def _transition(self, transition: Transition, automaton: Automaton) -> None:
        for condition in (transition.guard, transition.constraint):
            self.read(condition, automaton)
        for target, value, _ in transition.updates:
            self._copy(self._holders[automaton, target], self._origins(value, automaton))
        sends = Counter(send.target for send in transition.sends)
        for target, value, _ in transition.sends:
            self._copy(self._ports[automaton][target], self._origins(value, automaton))
            for cell in self._ports[automaton][target]:
                cell.compared |= sends[target] > 1

    def read(self, expr: Expr, within: Automaton | None) -> None:
        """Every value of `expr` matters."""
        origins = () if expr is TRUE else self._origins(expr, within)
        self._classes.unite([self._exact, *(origin for origin in origins if isinstance(origin, _Cell))])

    def _copy(self, one: Iterable[_Origin], other: Iterable[_Origin]) -> list[_Origin]:
        """Each pair becomes one class."""
        found: list[_Origin] = []
        for pair in zip(one, other):
            if not (cells := [origin for origin in pair if isinstance(origin, _Cell)]):
                self._all += (cells := [_Cell()])
            cells[0].given.update(origin for origin in pair if isinstance(origin, int))
            self._classes.unite(cells)
            found.append(cells[0])
        return found

    def _origins(self, expr: Expr, within: Automaton | None) -> list[_Origin]:
        if (expr, within) not in self._known:
            self._known[expr, within] = self._traced(expr, within)
        return self._known[expr, within]

    def _traced(self, expr: Expr, within: Automaton | None) -> list[_Origin]:
        op = expr.op
        if op == "at":
            return self._origins(expr.args[0], self._network.instances[expr.value].automaton)
        args, operands = expr.args, [self._origins(argument, within) for argument in expr.args]
        whole = args[0].type if args else None
        match op:
            case "const":
                return list(flatten(expr.value, expr.type))
            case "fault":
                # It has no value, so it must not make exact what it stands in for, such as the head of a queue.
                return [scalar.low for scalar in scalars(expr.type)]
            case "var" | "next" if within:
                return list(self._holders[within, expr.value])
            case "datum":
                return list(self._ports[within][expr.value] if within else self._holders[expr.value])
            case "tuple":
                return [origin for operand in operands for origin in operand]
            case "member" if isinstance(whole, StructType | UnionType):
                return operands[0][part_slices(whole)[int(expr.value)]]
            case "tagged":
                assert isinstance(expr.type, UnionType)
                found: list[_Origin] = [expr.value, *(scalar.low for scalar in scalars(expr.type)[1:])]
                found[part_slices(expr.type)[expr.value]] = operands[0]
                return found
            case "ite":
                self.read(args[0], within)
                return self._copy(*operands[1:])
            case "index" | "store":
                assert isinstance(whole, ArrayType)
                self.read(args[1], within)
                return self._element(whole, args[1], operands[0], operands[2] if op == "store" else None)
            case "eq" | "ne" | "lt" | "le":
                for one, other in zip(*operands):
                    self._test(one, other, ordered=op in ("lt", "le"))
            case (
                "var" | "next" | "feature" | "active" | "only" | "enabled" | "stopped" | "member" | "tag"
                | "not" | "and" | "or" | "xor" | "add" | "neg" | "mul" | "div" | "mod"
            ):  # fmt: skip
                for argument in args:
                    self.read(argument, within)
            case _:
                assert_never(op)
        return [self._exact] * len(scalars(expr.type))

    def _element(
        self, type: ArrayType, index: Expr, array: list[_Origin], stored: list[_Origin] | None
    ) -> list[_Origin]:
        places = part_slices(type)
        if index.op == "const" and 0 <= index.value < type.length:
            place = places[index.value]
            return array[place] if stored is None else [*array[: place.start], *stored, *array[place.stop :]]
        any_element = array[places[0]] if stored is None else stored
        for place in places:
            any_element = self._copy(any_element, array[place])
        return any_element * (1 if stored is None else type.length)

    def _test(self, one: _Origin, other: _Origin, ordered: bool) -> None:
        if isinstance(one, _Cell) and isinstance(other, _Cell):
            self._classes.unite([one, other, *[self._exact] * ordered])
            one.compared = True
        elif isinstance(one, _Cell) and isinstance(other, int):
            one.tested.add(other)
        elif isinstance(other, _Cell):
            self._test(other, one, ordered)

    def samples(self) -> dict[Holder, tuple[tuple[int, ...], ...]]:
        classes = (cells for cells in self._classes.groups(self._all) if cells[0] is not self._exact)
        narrowed = {cell: values for cells in classes if (values := _narrowed(cells)) for cell in cells}
        return {
            holder: tuple(narrowed.get(cell, ()) for cell in cells)
            for holder, cells in self._holders.items()
            if any(cell in narrowed for cell in cells)
        }


def _tags(type: Type, start: int = 0) -> Iterator[int]:
    """Where the tags of its unions lie. A tag decides which of the other scalars count, so it stays whole."""
    if isinstance(type, UnionType):
        yield start
    if isinstance(type, ArrayType | StructType | UnionType):
        for part, place in zip(type.parts, part_slices(type)):
            yield from _tags(part, start + place.start)


def _narrowed(cells: list[_Cell]) -> tuple[int, ...] | None:
    """None if that saves no bit, or if ranges differ, so that a copy may overflow."""
    if len(ranges := {cell.range for cell in cells if cell.range}) != 1:
        return None
    whole = ranges.pop()
    constants = {one for cell in cells for one in (*cell.given, *cell.tested) if whole.low <= one <= whole.high}
    if any(cell.compared for cell in cells):
        each = _IN_PLAY * sum(cell.places for cell in cells)
    else:
        each = int(any(cell.tested for cell in cells))
    chosen: set[int] = set()
    for constant, following in pairwise([*sorted({whole.low, *constants}), whole.high + 1]):
        chosen.update(range(constant, min(constant + 1 + each, following)))
        if len(chosen) > _MOST_SAMPLES:
            return None
    if (width := (len(chosen) - 1).bit_length()) >= whole.width:
        return None
    # With a value for every code, no code needs ruling out.
    padding = islice((value for value in count(whole.low) if value not in chosen), (1 << width) - len(chosen))
    return tuple(sorted([*chosen, *padding]))
