"""Rebuilds a network from plain components and nodes alone, for languages that have nothing else.

Node rules, presence that depends on state, exclusions and actions all become helper components. These talk through
hidden nodes without data, and what they store follows from the rest.

Preserves the number of states, the steps with their visible labels, and the run-time errors.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...errors import InputError
from ...interpreter.flows import port_sets
from ...lowering.system import TransitionSystem
from ...lowering.terms import Kind, Term
from ...model.automata import Assignment, Automaton, Port, Transition, Variable
from ...model.evaluation import evaluate
from ...model.expressions import FALSE, TRUE, Expr, active, conjoin, equal, feature, mentioned, negate, only, rewrite
from ...model.network import End, Instance, Network, Node
from ...model.substitution import map_transition
from ...model.types import BOOL, UNIT
from .raising import Raising, scalar_parts
from .rebuilding import WITHOUT_CONTEXT, Rebuilding, signalling
from .total import every, exactly, make, some

_EITHER = Automaton(
    "Either",
    (Port("A", False, UNIT), Port("B", False, UNIT), Port("C", True, UNIT)),
    (),
    (Transition(conjoin([active(2), some([active(0), active(1)])])),),
)


class ContextChanges(Exception):
    """The helpers would change which steps the context rule drops."""


def with_plain_components(network: Network, native: Callable[[int], bool]) -> Network:
    """Only the nodes that are `native` may stay as they are. Those that are added have one writer, or are standard."""
    return _PlainComponents(network).run(native)


class _PlainComponents(Rebuilding):
    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._rules = TransitionSystem(network).rules
        self._signals: dict[str, tuple[int, bool]] = {}

    def run(self, native: Callable[[int], bool]) -> Network:
        network = self._network
        actions = network.actions if len(network.instances) > 1 else ()
        asked = [t.constraint for automaton in {i.automaton for i in network.instances} for t in automaton.transitions]
        switched = [
            (position, side)
            for position, node in enumerate(network.nodes)
            for side in (node.supplied, node.drained)
            if mentioned(side, "at")
        ]
        asked += (*(side for _, side in switched), *(instance.presence for instance in network.instances))
        watched = {owner for condition in asked for owner in mentioned(condition, "at")}
        helped = watched.union(*(members for group in network.exclusions for members in group))
        helped |= {position for position, i in enumerate(network.instances) if mentioned(i.presence, "at")}
        arbitrated = {node for node in range(len(network.nodes)) if not native(node)} | set(actions)
        arbitrated.update(position for position, _ in switched)
        for position in sorted(helped):
            arbitrated.update(self._guard(position))
        for node in sorted(arbitrated):
            self._arbitrate(node)
        self._end(sorted(arbitrated - set(actions)))
        if actions:
            ports = tuple(Port(self._nodes[node].name, False, self._nodes[node].type) for node in actions)
            turns = tuple(Transition(only([port])) for port in range(len(ports)))
            self._add(Automaton("OneAction", ports, (), turns), actions)
        for group in network.exclusions:
            self._exclude(group)
        for position in range(len(self._instances)) if watched else ():
            self._follow(position)
        return replace(self._rebuilt(), actions=(), exclusions=())

    def _end(self, nodes: Sequence[int]) -> None:
        """Lets nodes fire without a reader. The context rule would take the environment there for a real one."""
        for node in nodes:
            if self._network.has_fallback:
                port = Port("A", False, self._nodes[node].type)
                self._add(Automaton("Discard", (port,), (), (Transition(only([0])),)), [node])
            else:
                self._nodes[node] = self._nodes[node]._replace(drained=TRUE)

    def _guard(self, position: int) -> tuple[int, ...]:
        """Makes an instance's presence a guard. Returns the nodes that no longer see whether it is present."""
        name, automaton, nodes, presence = self._instances[position]
        silence = dict.fromkeys(range(len(nodes)), False)
        if self._network.has_fallback and any(
            list(port_sets(t.activity, len(nodes), silence)) for t in automaton.transitions
        ):
            raise ContextChanges
        if presence is TRUE:
            return ()
        guarded = tuple(t._replace(guard=conjoin([presence, t.guard])) for t in automaton.transitions)
        self._instances[position] = Instance(name, replace(automaton, transitions=guarded), nodes)
        return nodes

    def _arbitrate(self, position: int) -> None:
        """Puts a component in a node's place. Each end gets a node of its own, and the old one shows the datum."""
        node, (writers, readers) = self._nodes[position], self._network.ends[position]
        ports, links, ends = [Port("datum", True, node.type)], [position], []
        for port, end in enumerate([*writers, *readers], 1):
            ports.append(
                Port(f"writer{port}" if port <= len(writers) else f"reader{port}", port > len(writers), node.type)
            )
            links.append(self._node(f"{node.name}.{port}", node))
            instance = self._instances[end.instance]
            moved = (*instance.nodes[: end.port], links[-1], *instance.nodes[end.port + 1 :])
            self._instances[end.instance] = instance._replace(nodes=moved)
            ends.append((active(port), self._network.instances[end.instance].presence))
        rule = self._rule(position, {end: port for port, end in enumerate([*writers, *readers], 1)})
        if self._network.has_fallback and rule is not FALSE and some([node.supplied, node.drained]) is not FALSE:
            raise ContextChanges
        data = [Expr("datum", node.type, value=port) for port in range(len(ports))]
        agreed = [some([negate(on), every([here, equal(datum, data[0])])]) for (on, here), datum in zip(ends, data[1:])]
        firing = Transition(conjoin([active(0), some(on for on, _ in ends)]), constraint=every([rule, *agreed]))
        self._nodes[position] = Node(node.name, node.type, node.visible, bare=node.bare)
        self._add(Automaton(f"Node_{node.name}", tuple(ports), (), (firing,)), links)

    def _rule(self, node: int, ports: Mapping[End, int]) -> Expr:
        """When the node may fire, given that one of the ports which stand for its ends is active."""

        def leaf(symbol: Term) -> Expr:
            kind, owner, position, _ = symbol.value
            if kind != Kind.STATE:
                return feature(owner) if kind == Kind.FEATURE else active(ports[End(owner, position)])
            variables = enumerate(self._network.instances[owner].automaton.variables)
            scalar = [one for k, v in variables for one in scalar_parts(Expr("var", v.type, value=k))][position]
            return Expr("at", scalar.type, (scalar,), owner)

        return Raising(leaf).truth(self._rules.may_fire(node))

    def _exclude(self, group: Sequence[frozenset[int]]) -> None:
        """Each set reports that one of it moves to a node that takes one writer at a time."""
        turn = self._node("turn")
        self._end([turn])
        for members in group:
            target = turn
            for later, member in reversed(list(enumerate(sorted(members)))):
                own = target
                if later:
                    own, rest = self._node("moves"), self._node("moves")
                    self._add(_EITHER, [own, rest, target])
                    target = rest
                self._attach(member, Port("moves", True, UNIT), own, lambda _, on: on)

    def _follow(self, position: int) -> None:
        """Replaces what an instance reads of others by copies, which it flips when their owners say so."""
        automaton = self._instances[position].automaton
        first_port, first_variable = len(automaton.ports), len(automaton.variables)
        copies: dict[tuple[int, bool], int] = {}

        def copied(expr: Expr) -> Expr | None:
            if expr.op in ("and", "or", "not") or expr.type != BOOL or not mentioned(expr, "at"):
                return None
            return Expr("var", value=first_variable + copies.setdefault(self._signal(expr), len(copies)))

        transitions = tuple(map_transition(t, lambda expr: rewrite(expr, copied)) for t in automaton.transitions)
        if not copies:
            return
        self._instances[position] = self._instances[position]._replace(
            automaton=replace(automaton, transitions=transitions)
        )
        flips, variables = [], list(automaton.variables)
        for (node, initial), copy in copies.items():
            self._attach(position, Port("flip", False, UNIT), node, lambda *_: TRUE)
            variables.append(Variable("present", BOOL, initial))
            flipped = make("xor", BOOL, Expr("var", value=first_variable + copy), active(first_port + copy))
            flips.append(Assignment(first_variable + copy, flipped))
        instance = self._instances[position]
        told = some(active(first_port + copy) for copy in copies.values())
        listening = Transition(conjoin([exactly(frozenset(), first_port), told]))
        transitions = tuple(
            t._replace(updates=(*t.updates, *flips)) for t in (*instance.automaton.transitions, listening)
        )
        following = replace(instance.automaton, variables=tuple(variables), transitions=transitions)
        self._instances[position] = instance._replace(automaton=following)

    def _signal(self, condition: Expr) -> tuple[int, bool]:
        """The node that fires when a condition on one instance's state changes, and whether it holds at first."""
        if repr(condition) not in self._signals:
            [owner] = mentioned(condition, "at")
            local = rewrite(condition, lambda part: part.args[0] if part.op == "at" else None)
            variables = self._instances[owner].automaton.variables

            read = mentioned(local, "var")
            for index in (index for index in read if variables[index].initial is None):
                name = self._network.variable_name(owner, index)
                message = f"cannot export: the context rule depends on {name}, which starts with any value"
                raise InputError("export", message, None, f"give it a first value, export .smv, or {WITHOUT_CONTEXT}")

            def changes(transition: Transition) -> Expr:
                updates = {update.target: update.value for update in transition.updates if update.target in read}
                after = rewrite(local, lambda part: updates.get(part.value) if part.op == "var" else None)
                return make("xor", BOOL, local, after) if updates else FALSE

            self._attach(owner, Port("flips", True, UNIT), node := self._node("flip"), signalling(changes))
            self._signals[repr(condition)] = node, evaluate(local, lambda leaf: variables[leaf.value].initial)
        return self._signals[repr(condition)]
