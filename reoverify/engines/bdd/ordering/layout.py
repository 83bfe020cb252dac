"""Which level of the diagrams holds which bit of a Network."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ....lowering.scalars import Scalar, part_slices, scalars
from ....lowering.system import TransitionSystem
from ....model.automata import Automaton
from ....model.expressions import FALSE, TRUE
from ....model.network import End, Network, allows
from ....model.types import ArrayType, Type
from ..core.fields import Digits, Field, levels_of
from .hubs import shares
from .interleaving import WIDE_BITS, Group, Key, bit_order, interleaved_groups
from .order import static_order
from .variables import Slot, scalar_order

STOPPED = 0
"""The level that marks the loop which LTL adds to a deadlock."""
SPARE = range(2, 514, 2)
"""Levels, each with a primed copy, for the automaton of a formula."""


class InstanceBits(NamedTuple):
    moves: int
    mark: int
    """In no ordinary relation, so a question can use it: for who faults, or who is in a group."""
    falls_back: int
    ports: list[int]
    """A port that is active whenever its node fires has the node's bit."""
    variables: list[Field]
    state: list[int]


class NodeBits(NamedTuple):
    fires: int
    datum: Field
    data: list[int]


class Layout:
    """Each state bit has a primed copy one level down, for its next value. Under a context rule, so has every label."""

    def __init__(
        self,
        network: Network,
        order: Sequence[int | str] | None = None,
        lowered: TransitionSystem | None = None,
    ) -> None:
        self._network = network
        self.lowered = lowered or TransitionSystem(network)
        self.order = static_order(network) if order is None else order
        self.levels = SPARE.stop
        self._label_stride = 2 if network.has_fallback else 1
        self.features: dict[str, int] = {}
        self.nodes: dict[int, NodeBits] = {}
        self._interleaved, self._shares = interleaved_groups(network, self._scalars), shares(network)
        self._shared = {(hub, *one) for own in self._shares.values() for hub, _, all in own for one in all}
        self._fields: dict[Key, Field] = {}
        self._scalar_orders: dict[Automaton, list[Slot]] = {}
        self._moves: dict[int, int] = {}
        self._ports: dict[tuple[int, int], int] = {}
        for item in self.order:
            if isinstance(item, str):
                self.features[item] = self._take(1)
            else:
                self._place(item)
        for node in range(len(network.nodes)):
            self._place_node(node)
        self.instances = {position: self._bits(position) for position in self._moves}
        self.state = [level for bits in self.instances.values() for level in bits.state]

    @cached_property
    def wide_state(self) -> int:
        """How many state bits belong to wide values."""
        widths = (len(levels_of(field)) for bits in self.instances.values() for field in bits.variables)
        return sum(bits for bits in widths if bits >= WIDE_BITS)

    def ports(self, ends: Iterable[End]) -> list[int]:
        return [self.instances[instance].ports[port] for instance, port in ends]

    def primed(self, instances: Iterable[int]) -> list[int]:
        """The levels of their next state."""
        return [level + 1 for instance in instances for level in self.instances[instance].state]

    def _take(self, count: int) -> int:
        self.levels += count
        return self.levels - count

    def _bits(self, position: int) -> InstanceBits:
        automaton, nodes = self._network.instances[position][1:3]
        moves, stride = self._moves[position], self._label_stride
        ports = [self._ports.get((position, k)) or self.nodes[node].fires for k, node in enumerate(nodes)]
        variables = [self._fields[position, k] for k in range(len(automaton.variables))]
        state = [level for field in variables for level in levels_of(field)]
        return InstanceBits(moves, moves + stride, moves + 2 * stride, ports, variables, state)

    def _place(self, position: int) -> None:
        automaton, nodes = self._network.instances[position][1:3]
        away = {one.port for node in nodes for one in self._shares.get(node, ()) if one.instance == position}
        ports = [port for port in range(len(nodes)) if port not in away]
        for port in ports:
            if not automaton.ports[port].writes:
                self._place_node(nodes[port])
        self._moves[position] = self._take(3 * self._label_stride)
        for port in ports:
            self._place_port(position, port)
        if automaton not in self._scalar_orders:
            self._scalar_orders[automaton] = scalar_order(self.lowered, position)
        for index, scalar, element in self._scalar_orders[automaton]:
            if (position, index, element) not in self._shared:
                self._place_scalars((position, index), automaton.variables[index].type, 2, [scalar])
        for port in ports:
            self._place_node(nodes[port])

    def _place_port(self, position: int, port: int) -> None:
        if not self._fires_with(position, port, self._network.instances[position].nodes[port]):
            self._ports[position, port] = self._take(self._label_stride)

    def _place_node(self, node: int) -> None:
        if node not in self.nodes:
            fires = self._take(self._label_stride)
            type = self._network.nodes[node].type
            datum = self._place_scalars((-1, node), type, self._label_stride, range(len(scalars(type))))
            self.nodes[node] = NodeBits(fires, datum, levels_of(datum))
            for hub, port, elements in self._shares.get(node, ()):
                self._place_port(hub, port)
                for variable, index in elements:
                    array = self._network.instances[hub].automaton.variables[variable].type
                    assert isinstance(array, ArrayType)
                    self._place_scalars(
                        (hub, variable), array, 2, range(len(scalars(array)))[part_slices(array)[index]]
                    )

    def _fires_with(self, position: int, port: int, node: int) -> bool:
        instance, rules, ends = self._network.instances[position], self._network.nodes[node], self._network.ends[node]
        side = not instance.automaton.ports[port].writes
        alone = len(ends[side]) == 1
        if alone and not ends[not side]:
            return True
        for rule in rules.rules:
            counts = rule.readers if side else rule.writers
            if counts is None:
                if instance.presence is not TRUE:
                    return False
            elif not alone or (rules.drained if side else rules.supplied) is not FALSE or allows(counts, 0, 1):
                return False
        return True

    def _place_scalars(self, key: Key, type: Type, stride: int, positions: Iterable[int]) -> Field:
        if key in self._interleaved:
            if key not in self._fields:
                self._interleave(self._interleaved[key])
            return self._fields[key]
        if (field := self._fields.get(key)) is None:
            field = self._fields[key] = [Digits(scalar, []) for scalar in self._scalars(key, type)]
        for scalar, levels in map(field.__getitem__, positions):
            levels += range(self._take(stride * scalar.width), self.levels, stride)
        return field

    def _scalars(self, key: Key, type: Type) -> tuple[Scalar, ...]:
        owner, index = key
        holder = index if owner < 0 else (self._network.instances[owner].automaton, index)
        if samples := self._network.samples.get(holder):
            return tuple(scalar._replace(samples=own) for scalar, own in zip(scalars(type), samples))
        return scalars(type)

    def _interleave(self, group: Group) -> None:
        self._fields |= {key: [Digits(scalar, []) for scalar in value.scalars] for key, value in group.items()}
        for key, position in bit_order(group):
            self._fields[key][position].levels.append(self._take(2))
