"""A network for NuSMV: its variables are the state, and the flow through ports and nodes is the input."""

from collections.abc import Iterator
from functools import cache

from ...model.automata import Automaton
from ...model.expressions import FALSE, TRUE, Expr, constant, equal, negate, subexpressions
from ...model.network import Instance, Network
from ...model.types import BOOL
from .context import without_fallbacks
from .firing import at_most, how_many, may_fire
from .identifiers import one_line, renamings
from .lowering import prepared
from .smv_text import Module, following, is_default, same, symbol
from .terms import choice, enabling, every, exactly, simplify, some, total

_FEW_PORTS = 8
"""With more, a transition counts the active ports rather than list the silent ones."""


def write_smv(network: Network, product: frozenset[str] | None = None) -> str:
    return "\n".join(_Model(without_fallbacks(prepared(network, product))).lines()) + "\n"


class _Model:
    def __init__(self, network: Network) -> None:
        self._network, self._smv = network, Module()
        self._conditions = cache(_conditions)
        self._public = [*network.features.names, *(network.nodes[node].name for node in network.visible)]
        self._spelt = self._smv.names.each(self._public)
        self._features = dict(zip(network.features.names, self._spelt))
        self._fires = dict(zip(network.visible, self._spelt[len(self._features) :]))
        self._step = self._smv.names.fresh("step")
        self._data: dict[int, Expr] = {}
        self._counts: dict[int, Expr] = {}
        self._moves: list[Expr] = []
        self._ports: list[list[Expr]] = []
        self._variables: list[list[Expr]] = []

    def lines(self) -> Iterator[str]:
        network = self._network
        self._smv.declarations += [f"FROZENVAR {name} : boolean;" for name in self._features.values()]
        for position, instance in enumerate(network.instances):
            self._declare_instance(position, instance)
        self._propositions()
        self._smv.require("INIT", *map(self._global, network.features.constraints))
        for position, instance in enumerate(network.instances):
            self._behave(position, instance)
        for position in range(len(network.nodes)):
            self._fire(position)
        self._limit_concurrency()
        self._smv.require("TRANS", self._smv.define(self._step, some(self._moves)))
        yield f"-- {one_line(network.name)}, exported by reoverify. Find its deadlocks with check_fsm."
        yield from renamings("--", zip(self._public, self._spelt))
        yield from ("MODULE main", *self._smv.declarations, *self._smv.constraints)

    def _declare_instance(self, position: int, instance: Instance) -> None:
        network, automaton = self._network, instance.automaton
        for node in instance.nodes:
            if node not in self._data:
                stem = self._fires.get(node, network.nodes[node].name).rstrip("_")
                self._data[node] = self._smv.declare("IVAR", f"{stem}_data", network.nodes[node].type)
        owner = instance.name or network.name
        self._moves.append(self._smv.declare("IVAR", f"{owner}_moves", BOOL))
        self._ports.append([self._smv.declare("IVAR", f"{owner}_{port.name}", BOOL) for port in automaton.ports])
        if len(automaton.ports) > _FEW_PORTS:
            counted = self._smv.names.fresh(f"{owner}_ports")
            self._counts[position] = self._smv.define(counted, how_many(self._ports[-1]))
        self._variables.append([])
        for index, (_, type, initial) in enumerate(automaton.variables):
            self._variables[-1].append(
                variable := self._smv.declare("VAR", network.variable_name(position, index), type)
            )
            self._smv.require("INIT", TRUE if initial is None else same(variable, constant(initial, type)))

    def _propositions(self) -> None:
        network = self._network
        meanings = [(str(name), meaning) for name, meaning in network.names.items() if isinstance(meaning, Expr)]
        for position, instance in enumerate(network.instances):
            own = instance.automaton.propositions.items() if instance.name and "#" not in instance.name else ()
            meanings += [(f"{instance.name}.{name}", Expr("at", e.type, (e,), position)) for name, e in own]
        for name, meaning in meanings:
            ops = {inner.op for inner in subexpressions(meaning)}
            plain = meaning.op == "feature" or (meaning.op == "at" and meaning.args[0].op == "var")
            if meaning.type == BOOL and not plain and ops.isdisjoint(("active", "datum", "only", "enabled", "stopped")):
                self._smv.define(self._smv.names.fresh(name), self._global(meaning))

    def _global(self, expr: Expr) -> Expr:
        return self._resolved(total(expr), -1)

    def _resolved(self, expr: Expr, instance: int) -> Expr:
        """A total expression of an instance, over the file's symbols."""

        def leaf(old: Expr) -> Expr | None:
            match old.op:
                case "feature":
                    return symbol(self._features[old.value])
                case "at":
                    return self._resolved(old.args[0], old.value)
                case "var":
                    return self._variables[instance][int(old.value)]
                case "next":
                    return following(self._variables[instance][old.value])
                case "active":
                    return self._ports[instance][int(old.value)]
                case "datum":
                    return self._data[self._network.instances[instance].nodes[old.value]]
                case "only" if instance in self._counts:
                    listed = [self._ports[instance][port] for port in sorted(old.value)]
                    return every([*listed, equal(self._counts[instance], constant(len(listed)))])
                case "only":
                    return self._resolved(exactly(old.value, len(self._ports[instance])), instance)
            return None

        return simplify(expr, leaf)

    def _behave(self, position: int, instance: Instance) -> None:
        variables, moves, presence = self._variables[position], self._moves[position], self._global(instance.presence)
        still = [same(following(variable), variable) for variable in variables]
        ways = [every([negate(moves), *map(negate, self._ports[position]), *still])]
        for condition, updates in self._conditions(instance.automaton):
            after = list(still)
            for target, value in updates.items():
                after[target] = same(following(variables[target]), self._resolved(value, position))
            ways.append(every([moves, presence, self._resolved(condition, position), *after]))
        texts = [f"({self._smv.text(way)})" for way in ways if way is not FALSE]
        self._smv.constraints.append(f"-- {one_line(instance.name)}: {one_line(instance.automaton.title)}")
        self._smv.constraints.append("TRANS " + "\n    | ".join(texts) + ";")

    def _fire(self, position: int) -> None:
        node, instances = self._network.nodes[position], self._network.instances
        writers, readers = (
            [(self._ports[instance][port], self._global(instances[instance].presence)) for instance, port in side]
            for side in self._network.ends[position]
        )
        name = self._fires[position] = self._fires.get(position) or self._smv.names.fresh(node.name)
        fires = self._smv.define(name, some(on for on, _ in (*writers, *readers)))
        if writers or readers:
            rules = tuple(rule._replace(when=self._global(rule.when)) for rule in node.rules)
            node = node._replace(rules=rules, supplied=self._global(node.supplied), drained=self._global(node.drained))
            self._smv.require(
                "TRANS", choice(fires, may_fire(node, writers, readers), is_default(self._data[position]))
            )

    def _limit_concurrency(self) -> None:
        for group in self._network.exclusions:
            self._smv.require("TRANS", at_most(how_many(some(self._moves[i] for i in sorted(set)) for set in group), 1))
        if self._network.actions:
            self._smv.require(
                "TRANS", at_most(how_many(symbol(self._fires[node]) for node in self._network.actions), 1)
            )


def _conditions(automaton: Automaton) -> list[tuple[Expr, dict[int, Expr]]]:
    types = [port.type for port in automaton.ports]
    return [(enabling(t, types), {u.target: total(u.value) for u in t.updates}) for t in automaton.transitions]
