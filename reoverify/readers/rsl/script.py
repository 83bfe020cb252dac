"""Runs the script of a circuit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ... import limits
from ...errors import InputError, LimitError
from ...language.checker import as_condition, as_expr, as_number, meaning
from ...language.parsing import MODELS, Syntax, inside
from ...language.scopes import Untyped
from ...language.selection import as_port
from ...model.automata import Automaton
from ...model.expressions import TRUE, Expr, conjoin, constant, equal, negate, subexpressions
from ...model.network import Names, NodeName
from ...model.types import NUMBER, IntType
from .components import Circuit, Components
from .interface import SIDES, MadeCircuit, close_circuit
from .variables import Place, Variables, leaves, spell
from .wiring import ALWAYS, Made, MadeModule, Presence, Wiring, port_sides

_STEPS_PER_NESTING = 1_000
_UNFINISHED_SWITCH = Automaton("TOPO", (), (), ())


class Script:
    def __init__(self, circuit: Circuit, components: Components, wiring: Wiring, presence: Presence, depth: int):
        self._circuit, self._components, self._wiring, self._depth = circuit, components, wiring, depth
        self._base = self._presence = presence
        self._variables = Variables(circuit.scope)
        self._scope = self._variables.scope
        self._made = MadeCircuit(circuit, self._variables, wiring, presence)
        self._postponed: list[tuple[Syntax, Names]] = []

    @classmethod
    def system(cls, component: Automaton | Circuit, components: Components, wiring: Wiring) -> Made:
        if isinstance(component, Circuit):
            return cls(component, components, wiring, ALWAYS, 0).run(None)
        return wiring.add(component, [wiring.node() for _ in component.ports], ALWAYS)

    def run(self, initial_topology: int | None) -> MadeCircuit:
        self._block(self._circuit.body)
        for syntax, numbers in self._postponed:
            self._variables.values.update(numbers)
            self._define(syntax)
        close_circuit(self._made, self._wiring, self._base, initial_topology, nested=self._depth > 0)
        return self._made

    def _block(self, block: Syntax) -> None:
        for statement in block.children[1:]:
            self._execute(statement)

    def _execute(self, statement: Syntax) -> Any:
        wiring = self._wiring
        wiring.steps += 1
        if wiring.steps > wiring.step_limit or len(wiring.instances) > limits.INSTANCES:
            raise wiring.over_limit(self._scope.locate(statement))
        return getattr(self, f"_{statement.data}")(statement)

    @contextmanager
    def _within(self, presence: Presence) -> Iterator[None]:
        outer, self._presence = self._presence, presence
        yield
        self._presence = outer

    def _assign(self, statement: Syntax, counting: bool = False) -> None:
        target, right = statement.children
        place = self._variables.place(target)
        assert place
        value = self._value(right, interface=place[0] in SIDES)
        if self._presence.features is not self._base.features and not counting:
            self._check_featured_assignment(place, value, target)
        if place[0] in SIDES:
            self._made.conditions |= {end: self._presence for end, _ in leaves({place[-1]: value}, place[:-1])}
        self._variables.set(place, value, target)

    def _increment(self, statement: Syntax, counting: bool = False) -> None:
        target, sign = statement.children
        place, value = self._variables.place(target), as_number(target, self._scope) + (1 if sign == "++" else -1)
        assert place
        if self._presence.features is not self._base.features and not counting:
            self._check_featured_assignment(place, value, target)
        self._variables.set(place, value, target)

    def _check_featured_assignment(self, place: Place, value: Any, target: Syntax) -> None:
        """Both branches of a feature's `if` run, so neither may overwrite what the other would keep."""
        earlier = self._variables.get(place)
        if isinstance(value, int | Expr):
            message = f"'{spell(place)}' would depend on a feature; only a loop's counter may be assigned here"
            raise self._scope.error("feature", message, target)
        if value is not None and earlier is not None and earlier != value:
            what = "instances" if isinstance(value, Made) else "nodes"
            message = f"'{spell(place)}' would name two {what}, depending on a feature"
            raise self._scope.error("feature", message, target, "give each its own name")

    def _value(self, syntax: Syntax, interface: bool = False) -> Any:
        if syntax.data in ("new", "join"):
            return self._execute(syntax)
        if syntax.data == "name" and (word := syntax.children[0]) in ("NULL", "NODE", "ROUTE_NODE"):
            node = None if word == "NULL" else self._wiring.node()
            if node and word == "ROUTE_NODE":
                self._wiring.routes.add(node.position)
            return node
        if interface:
            return self._node_or_array(syntax)
        if isinstance(found := meaning(syntax, self._scope), Untyped):
            found = as_expr(syntax, self._scope)
        if isinstance(found, Expr) and (
            found.op == "fault" or (found.op == "const" and isinstance(found.type, IntType))
        ):
            return as_number(syntax, self._scope)
        return found

    def _node_or_array(self, syntax: Syntax) -> NodeName | Names:
        """An unset variable becomes a new node."""
        place = self._variables.place(syntax)
        if syntax.data == "join" or place in (("NULL",), ("NODE",), ("ROUTE_NODE",)):
            return self._value(syntax) or self._wiring.node()
        found = self._variables.get(place) if place else meaning(syntax, self._scope)
        if found is None and place:
            self._variables.set(place, found := self._wiring.node(), syntax)
        if isinstance(found, NodeName):
            return found
        if isinstance(found, dict) and all(isinstance(item, NodeName) for _, item in leaves(found)):
            return found
        return as_port(found, syntax, self._scope)

    def _nodes(self, ends: list[Syntax]) -> list[NodeName]:
        nodes: list[NodeName] = []
        for end in ends:
            found = self._node_or_array(end)
            nodes += [node for _, node in sorted(leaves(found))] if isinstance(found, dict) else [found]
        return nodes

    def _new(self, statement: Syntax) -> Made:
        use, wiring, topology = statement.children
        component = self._components.resolve(use, self._scope)
        sides = [self._nodes(side.children if side else []) for side in wiring.children] if wiring else None
        if isinstance(component, Circuit):
            made: Made = self._new_circuit(
                component, use, None if topology is None else as_number(topology, self._scope)
            )
            if sides:
                self._check_ends(use, sides, len(made.inputs), len(made.outputs))
                for node, port in zip([*sides[0], *sides[1]], [*made.inputs, *made.outputs]):
                    self._wiring.merge(node, port)
        elif topology:
            raise self._scope.error("topology", f"{component.kind} has no TOPO", topology)
        else:
            made = self._new_module(component, use, sides)
        self._made.children.append(made)
        return made

    def _new_circuit(self, circuit: Circuit, use: Syntax, topology: int | None) -> MadeCircuit:
        if self._depth * _STEPS_PER_NESTING > self._wiring.step_limit:
            message, advice = (
                f"{circuit.title} is nested {self._depth:,} deep",
                "if that is meant, raise --script-limit",
            )
            raise LimitError("script-limit", message, self._scope.locate(use), advice)
        limits.checkpoint()
        try:
            return Script(circuit, self._components, self._wiring, self._presence, self._depth + 1).run(topology)
        except InputError as error:
            if error.where and not error.where.source.name.startswith("<builtin>"):
                raise
            raise self._scope.error(error.code, f"in {circuit.title}: {error.message}", use, error.suggestion) from None

    def _new_module(self, automaton: Automaton, use: Syntax, sides: list[list[NodeName]] | None) -> MadeModule:
        if sides is None:
            nodes = [self._wiring.port(port.writes, self._presence) for port in automaton.ports]
        else:
            inputs, outputs = port_sides(automaton)
            self._check_ends(use, sides, len(inputs), len(outputs))
            nodes = [node for _, node in sorted(zip(inputs + outputs, sides[0] + sides[1]))]
        return self._wiring.add(automaton, nodes, self._presence)

    def _check_ends(self, use: Syntax, sides: list[list[NodeName]], inputs: int, outputs: int) -> None:
        if len(sides[0]) != inputs or len(sides[1]) != outputs:
            name = use.children[0]
            message = f"{name} has {inputs} input(s) and {outputs} output(s), not {len(sides[0])} and {len(sides[1])}"
            shape = "; ".join(", ".join([word] * min(n, 9)) for word, n in (("in", inputs), ("out", outputs)))
            raise self._scope.error("ends", message, use, f"write {name}({shape.strip()})")

    def _join(self, statement: Syntax) -> NodeName:
        wiring, nodes = self._wiring, self._nodes(statement.children[1:])
        if self._presence == self._base and nodes:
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
            writes, presence = wiring.loose_ports.get(root, (False, self._presence))
            if presence == self._presence:
                wiring.merge(joined, port)
            else:
                self._made.children.append(wiring.link(*((port, joined) if writes else (joined, port)), self._presence))
        return joined

    def _condition(self, syntax: Syntax) -> Expr:
        condition = as_condition(syntax, self._scope)
        for part in subexpressions(condition) if condition.op != "const" else ():
            if part.op in ("at", "active", "datum", "only", "fault"):
                cause = part.value if part.op == "fault" else "a script can test only constants and features"
                raise self._scope.error("not-constant", cause, syntax)
        return condition

    def _branch(self, statement: Syntax) -> None:
        _, test, then, otherwise = statement.children
        condition = self._condition(test)
        for body, when in ((then, condition), (otherwise, negate(condition))):
            if body and when is TRUE:
                self._execute(body)
            elif body and when.op != "const":
                with self._within(self._presence._replace(features=conjoin([self._presence.features, when]))):
                    self._execute(body)

    def _loop(self, statement: Syntax) -> None:
        _, first, test, advance, body = statement.children
        self._count(first)
        while (condition := self._condition(test)) is TRUE:
            limits.checkpoint()
            self._execute(body)
            self._count(advance)
        if condition.op != "const":
            raise self._scope.error("feature", "a loop's condition cannot depend on features", test)

    def _count(self, statement: Syntax | None) -> None:
        if statement and statement.data in ("assign", "increment"):
            getattr(self, f"_{statement.data}")(statement, counting=True)
        elif statement:
            self._execute(statement)

    def _topology(self, statement: Syntax) -> None:
        if self._presence.topology is not self._base.topology:
            raise self._scope.error("topology", "a TOPO cannot stand inside another", statement)
        made, number = self._made, as_number(statement.children[1], self._scope)
        if made.switch is None:
            made.switch = self._wiring.add(_UNFINISHED_SWITCH, [self._wiring.port(False, self._base)], self._base)
            self._variables.values["topo"] = Expr("at", NUMBER, (Expr("var", NUMBER, value=0),), made.switch.position)
        made.topologies.add(number)
        current = equal(self._variables.values["topo"], constant(number))
        with self._within(self._presence._replace(topology=conjoin([self._presence.topology, current]))):
            self._block(statement.children[2])

    def _proposition(self, statement: Syntax) -> None:
        try:
            self._define(statement)
        except InputError:
            # It may name an instance that is made further down; if not, the same error comes again at the end.
            numbers: Names = {name: value for name, value in self._variables.values.items() if isinstance(value, int)}
            self._postponed.append((statement, numbers))

    _named_proposition = _proposition

    def _define(self, statement: Syntax) -> None:
        word, definition = statement.children
        name = str(word)
        if statement.data == "named_proposition":
            name, definition = word[1:-1], MODELS.parse(self._scope.source, "atom", inside(definition))
        if name in self._variables.values:
            raise self._scope.error("duplicate", f"'{name}' is already in use in this circuit", word)
        self._variables.values[name] = as_condition(definition, self._scope)
