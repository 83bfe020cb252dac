"""Puts ports on nodes, for the `new` and `JOIN` of one circuit's script."""

from itertools import takewhile
from typing import NamedTuple

from ...language.checker import meaning
from ...language.parsing import Syntax
from ...language.rules.keys import rank
from ...language.rules.selection import as_port
from ...model.automata import Automaton
from ...model.network import Names, NodeName, bind
from .components import Components
from .interface import SIDES, MadeCircuit
from .variables import Place, leaves
from .wiring import Made, MadeModule, Presence, Wiring

NODE_WORDS = ("NULL", "NODE", "ROUTE_NODE")


class Argument(NamedTuple):
    """What stands for one port or more in a `new`."""

    nodes: list[NodeName]
    syntax: Syntax
    unset: Place | None
    """The variable, if this gave it its first value."""


Sides = list[list[Argument]]
"""For an instance's inputs, and for its outputs."""


def add_module(
    automaton: Automaton, nodes: list[NodeName], presence: Presence, components: Components, wiring: Wiring
) -> MadeModule:
    if wiring.inference:
        wiring.inference.apply(components.functions(automaton), automaton, [node.position for node in nodes])
    else:
        automaton = components.for_nodes(automaton, [node.type for node in nodes])
    return wiring.add(automaton, nodes, presence)


class Ends:
    def __init__(self, made: MadeCircuit, components: Components, wiring: Wiring, base: Presence) -> None:
        self._made, self._components, self._wiring, self._base = made, components, wiring, base
        self._variables, self._scope = made.variables, made.variables.scope
        self._declared: dict[tuple[Place, str], NodeName] = {}

    def declared_node(self, word: str, place: Place) -> NodeName:
        """`m = NODE` in both branches of a feature's `if` is one node, as `m` would be without it."""
        earlier = self._declared.get((place, word))
        if not (earlier and earlier is self._variables.get(place) and self._variables.is_from_other_branch(place)):
            self._declared[place, word] = self._new_node(word)
        return self._declared[place, word]

    def _new_node(self, word: str) -> NodeName:
        node = self._wiring.node()
        if word == "ROUTE_NODE":
            self._wiring.routes.add(node.position)
        return node

    def node_or_array(self, syntax: Syntax, presence: Presence) -> NodeName | Names:
        """An unset variable becomes a new node."""
        return self._named(syntax, self._variables.place(syntax), presence, None)

    def _named(self, syntax: Syntax, place: Place | None, presence: Presence, writes: bool | None) -> NodeName | Names:
        """`writes` tells the port that it is for, if there is one."""
        if syntax.data == "join":
            return self.join(syntax, presence)
        if place and len(place) == 1 and place[0] in NODE_WORDS:
            is_open = place[0] == "NULL" and writes is not None
            return self._wiring.port(bool(writes), presence) if is_open else self._new_node(place[0])
        found = self._variables.get(place) if place else meaning(syntax, self._scope)
        if found is None and place:
            self._variables.set(place, found := self._wiring.node(), syntax)
        if not (isinstance(found, dict) and all(isinstance(item, NodeName) for _, item in leaves(found))):
            return found if isinstance(found, NodeName) else as_port(found, syntax, self._scope)
        return found

    def _argument(self, end: Syntax, presence: Presence, writes: bool | None = None) -> Argument:
        place = self._variables.place(end)
        unset = place if place and place[0] not in NODE_WORDS and self._variables.get(place) is None else None
        found = self._named(end, place, presence, writes)
        elements = (
            sorted(leaves(found), key=lambda leaf: [*map(rank, leaf[0])]) if isinstance(found, dict) else [((), found)]
        )
        return Argument([node for _, node in elements], end, unset)

    def sides(self, syntax: Syntax, presence: Presence) -> Sides:
        first_new = self._wiring.node_count
        sides = [
            [self._argument(end, presence, writes) for end in (ends.children if ends else ())]
            for writes, ends in zip((False, True), syntax.children)
        ]
        for argument in (*sides[0], *sides[1]) if self._wiring.loose_ports else ():
            for node in argument.nodes:
                if node.position < first_new:
                    self._wiring.loose_ports.pop(node.position, None)
        return sides

    def new_module(self, automaton: Automaton, use: Syntax, sides: Sides | None, presence: Presence) -> MadeModule:
        if sides is None:
            nodes = [self._wiring.port(port.writes, presence) for port in automaton.ports]
        else:
            inputs, outputs = automaton.sides
            given = self._nodes(
                use, sides, [[automaton.ports[port].name for port in side] for side in (inputs, outputs)]
            )
            nodes = [node for _, node in sorted(zip(inputs + outputs, given))]
        return add_module(automaton, nodes, presence, self._components, self._wiring)

    def attach(self, circuit: Made, use: Syntax, sides: Sides | None) -> None:
        if sides is not None:
            names = [
                [f"{side}[{k}]" for k in range(len(ports))]
                for side, ports in zip(SIDES, (circuit.inputs, circuit.outputs))
            ]
            for node, port in zip(self._nodes(use, sides, names), [*circuit.inputs, *circuit.outputs]):
                # A port that NULL leaves open stays as it is.
                if node.position not in self._wiring.loose_ports:
                    self._wiring.merge(node, port)

    def _nodes(self, use: Syntax, sides: Sides, ports: list[list[str]]) -> list[NodeName]:
        """One for each of the ports, which are given by their names."""
        inputs, outputs = map(self._side, sides, ports)
        if [len(inputs), len(outputs)] != [*map(len, ports)]:
            name, (wanted_in, wanted_out) = use.children[0], map(len, ports)
            given = [sum(len(argument.nodes) for argument in side) for side in sides]
            message = f"{name} has {wanted_in} input(s) and {wanted_out} output(s), not {given[0]} and {given[1]}"
            shape = "; ".join(", ".join([word] * min(len(side), 9)) for word, side in zip(("in", "out"), ports))
            raise self._scope.error("ends", message, use, f"write {name}({shape.strip()})")
        return inputs + outputs

    def _side(self, arguments: list[Argument], ports: list[str]) -> list[NodeName]:
        """Where nodes are lacking, a variable that was unset takes the whole array of ports that starts at it."""
        nodes, lacking = list[NodeName](), len(ports) - sum(len(argument.nodes) for argument in arguments)
        for own, syntax, unset in arguments:
            if unset and (keys := _array_at(ports, len(nodes))):
                if keys == [0] and ports[len(nodes)].partition("[")[0] not in SIDES:
                    self._variables.arrays_of_one.add(unset)
                elif len(keys) - 1 <= lacking:
                    own, lacking = [*own, *(self._wiring.node() for _ in keys[1:])], lacking - len(keys) + 1
                    if keys != [0]:
                        self._variables.given.pop(unset)
                        self._variables.set(unset, dict(zip(keys, own)), syntax)
            nodes += own
        return nodes

    def join(self, statement: Syntax, presence: Presence) -> NodeName:
        wiring = self._wiring
        nodes = [node for end in statement.children[1:] for node in self._argument(end, presence).nodes]
        if presence == self._base and nodes:
            for other in nodes[1:]:
                wiring.merge(nodes[0], other)
            return nodes[0]
        roots = {wiring.root(node.position): node for node in nodes}
        proper = [node for root, node in roots.items() if root not in wiring.loose_ports]
        if len(proper) > 1:
            message = "two nodes cannot be joined inside a feature's `if` or a TOPO"
            raise self._scope.error("feature", message, statement, "connect them with a SYNC")
        joined = proper[0] if proper else wiring.node()
        for root, port in roots.items():
            writes, its_presence = wiring.loose_ports.get(root, (False, presence))
            if its_presence == presence:
                wiring.merge(joined, port)
            else:
                self._made.children.append(wiring.link(*((port, joined) if writes else (joined, port)), presence))
        return joined


def _array_at(ports: list[str], position: int) -> list[int | str]:
    """The indices of the array of ports whose first is at this position, if there is one."""
    stem, bracket, _ = ports[position].partition("[") if position < len(ports) else ("", "", "")
    if not bracket or (position and ports[position - 1].startswith(stem + bracket)):
        return []
    names: Names = {}
    for port in takewhile(lambda port: port.startswith(stem + bracket), ports[position:]):
        bind(names, port, port)
    return list(names[stem])
