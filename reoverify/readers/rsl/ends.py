"""Puts ports on nodes, for the `new` and `JOIN` of one circuit's script."""

from ...language.checker import meaning
from ...language.parsing import Syntax
from ...language.selection import as_port
from ...model.automata import Automaton
from ...model.network import Names, NodeName
from .interface import MadeCircuit
from .variables import Place, leaves
from .wiring import Made, MadeModule, Presence, Wiring

NODE_WORDS = ("NULL", "NODE", "ROUTE_NODE")

Sides = list[list[NodeName]]
"""The nodes for an instance's inputs, and for its outputs."""


class Ends:
    def __init__(self, made: MadeCircuit, wiring: Wiring, base: Presence) -> None:
        self._made, self._wiring, self._base = made, wiring, base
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

    def node_or_array(self, syntax: Syntax, presence: Presence, writes: bool | None = None) -> NodeName | Names:
        """An unset variable becomes a new node. `writes` tells the port that it is for, if there is one."""
        if syntax.data == "join":
            return self.join(syntax, presence)
        place = self._variables.place(syntax)
        if place and len(place) == 1 and place[0] in NODE_WORDS:
            is_open = place[0] == "NULL" and writes is not None
            return self._wiring.port(bool(writes), presence) if is_open else self._new_node(place[0])
        found = self._variables.get(place) if place else meaning(syntax, self._scope)
        if found is None and place:
            self._variables.set(place, found := self._wiring.node(), syntax)
        if not (isinstance(found, dict) and all(isinstance(item, NodeName) for _, item in leaves(found))):
            return found if isinstance(found, NodeName) else as_port(found, syntax, self._scope)
        return found

    def _nodes(self, ends: list[Syntax], presence: Presence, writes: bool | None = None) -> list[NodeName]:
        nodes: list[NodeName] = []
        for end in ends:
            found = self.node_or_array(end, presence, writes)
            nodes += [node for _, node in sorted(leaves(found))] if isinstance(found, dict) else [found]
        return nodes

    def sides(self, syntax: Syntax, presence: Presence) -> Sides:
        first_new = self._wiring.node_count
        inputs, outputs = syntax.children
        sides = [
            self._nodes(inputs.children, presence, False),
            self._nodes(outputs.children, presence, True) if outputs else [],
        ]
        for node in (*sides[0], *sides[1]) if self._wiring.loose_ports else ():
            if node.position < first_new:
                self._wiring.loose_ports.pop(node.position, None)
        return sides

    def new_module(self, automaton: Automaton, use: Syntax, sides: Sides | None, presence: Presence) -> MadeModule:
        if sides is None:
            nodes = [self._wiring.port(port.writes, presence) for port in automaton.ports]
        else:
            inputs, outputs = automaton.sides
            self._check_ends(use, sides, len(inputs), len(outputs))
            nodes = [node for _, node in sorted(zip(inputs + outputs, sides[0] + sides[1]))]
        return self._wiring.add(automaton, nodes, presence)

    def attach(self, circuit: Made, use: Syntax, sides: Sides | None) -> None:
        if sides is not None:
            self._check_ends(use, sides, len(circuit.inputs), len(circuit.outputs))
            for node, port in zip([*sides[0], *sides[1]], [*circuit.inputs, *circuit.outputs]):
                # A port that NULL leaves open stays as it is.
                if node.position not in self._wiring.loose_ports:
                    self._wiring.merge(node, port)

    def _check_ends(self, use: Syntax, sides: Sides, inputs: int, outputs: int) -> None:
        if len(sides[0]) != inputs or len(sides[1]) != outputs:
            name = use.children[0]
            message = f"{name} has {inputs} input(s) and {outputs} output(s), not {len(sides[0])} and {len(sides[1])}"
            shape = "; ".join(", ".join([word] * min(n, 9)) for word, n in (("in", inputs), ("out", outputs)))
            raise self._scope.error("ends", message, use, f"write {name}({shape.strip()})")

    def join(self, statement: Syntax, presence: Presence) -> NodeName:
        wiring, nodes = self._wiring, self._nodes(statement.children[1:], presence)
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
