"""One or two systems as a single labelled transition system, with room to name the block of each state."""

from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import chain, repeat
from types import MappingProxyType
from typing import NamedTuple

from ....logic.modal import Action
from ....model.types import Value
from ..core.copies import copied
from ..core.diagrams import Bdd, Manager
from ..core.relations import Relation, StateBits
from ..system import System
from .matching import VisibleNode, translation

_NUMBER_BITS = 26
_FEW_BITS = 6

_Place = tuple[float, ...]
"""Bits are sorted by their places, and those with the same place are one."""


class Order(Enum):
    """Where the bits go that name a block, and those of labels and features."""

    NUMBERED = auto()
    """Labels and then a number come below the states and features. For up to many thousands of blocks."""
    LAYERED = auto()
    """States, labels, a copy of the state, features. For transition systems with many products."""
    INTERLEAVED = auto()
    """Everything stays beside its state bit, the copy too. For circuits in which few states are alike."""


class Side(NamedTuple):
    system: System
    states: Bdd
    """Those that its products reach."""
    family: Bdd
    aliases: Mapping[str, str] = MappingProxyType({})
    """The other side's names for its features, where they differ."""

    @property
    def steps(self) -> Bdd:
        return self.states & self.system.labelled(self.system.visible_labels)


class DisjointUnion:
    """The sides share their state bits, and the first bit says whose state it is. Nodes and features match by name."""

    def __init__(self, sides: Sequence[Side], order: Order) -> None:
        self.sides, self.order = sides, order
        self._width = width = max(len(side.system.layout.state) for side in sides)
        self._named: dict[str, _Place] = {}
        self._first_nodes: dict[str, tuple[VisibleNode, dict[int, _Place]]] = {}
        self._label_places: set[_Place] = set()
        places = [self._places(side, position) for position, side in enumerate(sides)]
        slots = range(-1, width)
        state: list[_Place] = [(slot, 1, primed) for slot in slots for primed in (0, 1)]
        names: list[_Place] = [(slot, 1, 2) if order is Order.INTERLEAVED else (width + 2, slot) for slot in slots]
        names = [] if order is Order.NUMBERED else names
        in_order = sorted({*state, *names, *(place for own in places for place in own.values())})
        level = {place: position for position, place in enumerate(in_order)}
        self.levels = [{old: level[place] for old, place in own.items()} for own in places]
        """For each side, where its bits are."""
        self.features = {name: level[place] for name, place in self._named.items()}
        self.state_levels = [level[place] for place in state[::2]]
        self.label_levels = sorted(level[place] for place in self._label_places)
        self.manager = manager = Manager(len(in_order), 1 << (16 if width <= _FEW_BITS else 20))
        manager.timer = sides[0].system.manager.timer
        self.block_levels = [level[place] for place in names] or list(manager.extend(1 + _NUMBER_BITS))[1:]
        self.bits = StateBits(manager, self.state_levels)
        self.labels, self.blocks = manager.cube(self.label_levels), manager.cube(self.block_levels)
        self.all_features = manager.cube(self.features.values())
        self.tau = manager.point(dict.fromkeys(self.label_levels, False))
        self.owners = [~manager.bit(self.state_levels[0]), manager.bit(self.state_levels[0])][: len(sides)]

    def _places(self, side: Side, position: int) -> dict[int, _Place]:
        """The state bits are spread evenly over the slots. Any other bit goes before the state bit that follows it."""
        layout, state = side.system.layout, sorted(side.system.layout.state)
        slots = [k * self._width // len(state) for k in range(len(state))] + [self._width]
        places: dict[int, _Place] = {
            k + primed: (slot, 1, primed) for k, slot in zip(state, slots) for primed in (0, 1)
        }

        def own_place(level: int, sunk: int) -> _Place:
            return self._width + sunk if sunk else slots[bisect(state, level)], 0, position, level

        for name, level in layout.features.items():
            place = own_place(level, 3 if self.order is Order.LAYERED else 0)
            places[level] = self._named.setdefault(side.aliases.get(name, name), place)
        for name, node in _visible_nodes(side.system).items():
            own = {level: own_place(level, 0 if self.order is Order.INTERLEAVED else 1) for level in node.levels}
            first, theirs = self._first_nodes.setdefault(name, (node, own))
            if (first.type, first.bare) == (node.type, node.bare):
                own = dict(zip(node.levels, theirs.values()))
            else:
                beside = chain(reversed(theirs.values()), repeat(theirs[first.fires]))
                own = {level: (*place, level) for level, place in zip(reversed(node.levels), beside)}
            places |= own
            self._label_places.update(own.values())
        return places

    def imported(self, side: int, function: Bdd) -> Bdd:
        return copied(function, self.manager, self.levels[side])

    def _united(self, functions: Iterable[Bdd], copies: Sequence[int] = (0,)) -> Bdd:
        """One function from each side, with the state bits that it does not use set to zero."""
        parts = []
        for side, function in enumerate(functions):
            spare = set(self.state_levels).difference(self.levels[side].values())
            fixed = {
                level + primed: side == 1 and level == self.state_levels[0] for level in spare for primed in copies
            }
            parts.append(function & self.manager.point(fixed))
        return self.manager.any(parts) & self.family

    @cached_property
    def family(self) -> Bdd:
        """The products that all sides have."""
        return self.manager.all(self.imported(k, side.family) for k, side in enumerate(self.sides))

    @cached_property
    def states(self) -> Bdd:
        return self._united(self.imported(k, side.states) for k, side in enumerate(self.sides))

    @cached_property
    def initial(self) -> Bdd:
        return self._united(self.imported(k, side.system.initial) for k, side in enumerate(self.sides))

    @cached_property
    def _nodes(self) -> list[dict[str, VisibleNode]]:
        return [
            {name: node.moved(levels) for name, node in _visible_nodes(side.system).items()}
            for side, levels in zip(self.sides, self.levels)
        ]

    @cached_property
    def steps(self) -> Bdd:
        """A label is spelt in the bits of each side, so that equal labels have equal bits."""
        nodes = self._nodes
        return self._united(
            (
                self.imported(k, side.steps) & translation(self.manager, nodes[k], nodes[-1 - k])
                for k, side in enumerate(self.sides)
            ),
            copies=(0, 1),
        )

    @cached_property
    def silent(self) -> Relation:
        return self.relation(self.tau)

    @cached_property
    def moves(self) -> Relation:
        """Its images keep the label."""
        return Relation(self.steps, self.bits)

    def relation(self, label: Bdd) -> Relation:
        return Relation(self.steps.and_exists(label, self.labels), self.bits)

    def labels_in(self, steps: Bdd) -> Bdd:
        return steps.exists(self.bits.current | self.bits.primed | self.all_features)

    def _firing(self, name: str) -> Bdd:
        """The labels that have this node."""
        return self.manager.any(self.manager.bit(nodes[name].fires) for nodes in self._nodes if name in nodes)

    def exported(self, products: Bdd, side: int) -> Bdd:
        """A set of products in the manager of one side, without the features that it lacks."""
        system = self.sides[side].system
        back = {self.levels[side][level]: level for level in system.layout.features.values()}
        foreign = self.manager.cube(set(self.features.values()).difference(back))
        return copied(products.exists(foreign), system.manager, back)

    def one(self, function: Bdd, levels: Iterable[int]) -> Bdd:
        """The values at these levels of one member."""
        bits = function.least()
        return self.manager.point({level: bits[level] for level in levels})

    def product_of(self, point: Bdd) -> frozenset[str]:
        bits = point.least()
        return frozenset(name for name, level in self.features.items() if bits[level])

    def action(self, label: Bdd) -> Action:
        left, right = (tuple(self.data_of(label, side).items()) for side in range(2))
        firing = {name: self._firing(name) for nodes in self._nodes for name in nodes}
        alongside = self.manager.all([self._used, *(fires for fires in firing.values() if label <= fires)])
        others = (name for name, fires in firing.items() if not label <= fires and alongside & fires)
        return Action((left, right), frozenset(others))

    @cached_property
    def _used(self) -> Bdd:
        return self.labels_in(self.steps)

    def data_of(self, label: Bdd, side: int) -> dict[int, Value]:
        """What flows in one label, at those nodes of a side that can carry it."""
        bits, system = label.least(), self.sides[side].system
        own = {level: bool(bits[moved]) for level, moved in self.levels[side].items()}
        return system.encoding.data_of(own, system.network.visible)


def _visible_nodes(system: System) -> dict[str, VisibleNode]:
    nodes, bits = system.network.nodes, system.layout.nodes
    return {
        nodes[k].name: VisibleNode(nodes[k].type, nodes[k].bare, bits[k].fires, bits[k].datum)
        for k in system.network.visible
    }
