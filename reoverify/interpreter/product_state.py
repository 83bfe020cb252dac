"""One state of one product: the values of expressions there, and what single transitions do."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product as cartesian

from ..errors import InternalError
from ..model.automata import Assignment, Transition, free_variables
from ..model.evaluation import Fault, Undefined, evaluate
from ..model.expressions import TRUE, Expr
from ..model.initial import Values, initial_values
from ..model.network import Network
from ..model.traces import State, Step
from ..model.types import Type, Value, fits, show

REMEMBERED = 1 << 16
"""How many facts about transitions a cache holds. It outlives their model, so it needs a bound."""


def initial_states(network: Network) -> Iterator[State]:
    return cartesian(*(initial_values(instance.automaton) for instance in network.instances))


class ProductState:
    def __init__(self, network: Network, product: frozenset[str], state: State) -> None:
        self.network, self.product, self.state = network, product, state
        self._ready: dict[int, list[Transition]] = {}

    def holds(self, atom: Expr, step: Step | None = None, enabled: Callable[[Expr], bool] | None = None) -> bool:
        """An atom of a formula. No `step` is the `stopped` loop, which state atoms do not notice."""
        data = step.data if step else {}

        def leaves(leaf: Expr) -> Value:
            match leaf.op:
                case "at":
                    ports = step.movers.get(leaf.value, frozenset()) if step else frozenset()
                    return evaluate(leaf.args[0], self.leaves(leaf.value, ports, data))
                case "active":
                    return leaf.value in data
                case "datum" if leaf.value in data:
                    return data[leaf.value]
                case "datum":
                    raise Undefined
                case "only":
                    return {node for node in data if self.network.nodes[node].visible} == leaf.value
                case "enabled":
                    assert enabled
                    return enabled(leaf.args[0])
                case "stopped":
                    return step is None
                case "feature":
                    return leaf.value in self.product
            raise InternalError(f"'{leaf.op}' means nothing outside an automaton")

        return atom is TRUE or bool(evaluate(atom, leaves))

    def leaves(
        self, instance: int, ports: frozenset[int], data: Mapping[int, Value], after: Values = ()
    ) -> Callable[[Expr], Value]:
        def leaf_value(leaf: Expr) -> Value:
            match leaf.op:
                case "var":
                    return self.state[instance][leaf.value]
                case "next":
                    return after[leaf.value]
                case "active":
                    return leaf.value in ports
                case "only":
                    return leaf.value == ports
                case "datum" if leaf.value in ports:
                    return data[self.network.instances[instance].nodes[leaf.value]]
                case "datum":
                    raise Undefined
                case "feature":
                    return leaf.value in self.product
            raise InternalError(f"'{leaf.op}' means nothing inside an automaton")

        return leaf_value

    def present(self, instance: int) -> bool:
        return self.holds(self.network.instances[instance].presence)

    def ready(self, instance: int) -> list[Transition]:
        """The transitions whose state guard holds, or faults."""
        if instance not in self._ready:
            leaves = self.leaves(instance, frozenset(), {})
            automaton = self.network.instances[instance].automaton
            transitions = automaton.candidates(self.state[instance]) if self.present(instance) else ()
            self._ready[instance] = [transition for transition in transitions if _may_start(transition, leaves)]
        return self._ready[instance]

    def outcome(
        self, instance: int, transition: Transition, ports: frozenset[int], data: Mapping[int, Value], guess: Values
    ) -> Values | Fault | None:
        """Where a ready transition leads with this flow, if its free variables take their values from `guess`."""
        owner = self.network.instances[instance]
        leaves = self.leaves(instance, ports, data, guess)
        try:
            for part in (transition.activity, transition.guard, transition.constraint):
                if part is not TRUE and not evaluate(part, leaves):
                    return None
            faults = []
            for send in transition.sends:
                if send.target not in ports:
                    return None
                port = owner.automaton.ports[send.target]
                try:
                    if _within(send, port.type, f"sent at {port.name}", leaves) != data[owner.nodes[send.target]]:
                        return None
                except Undefined:
                    return None
                except Fault as fault:
                    faults.append(fault)
            return faults[0] if faults else self._updated(instance, transition, leaves, guess)
        except Fault as fault:
            return fault

    def _updated(
        self, instance: int, transition: Transition, leaves: Callable[[Expr], Value], guess: Values
    ) -> Values | None:
        after = list(self.state[instance])
        for update in transition.updates:
            name = self.network.variable_name(instance, update.target)
            type = self.network.instances[instance].automaton.variables[update.target].type
            try:
                after[update.target] = _within(update, type, f"stored in {name}", leaves)
            except Undefined:
                message = f"the value for {name} comes from a silent port or the wrong member of a union"
                raise Fault("undefined", message, update.where) from None
        return tuple(after) if all(after[free] == guess[free] for free in free_variables(transition)) else None


def _may_start(transition: Transition, leaves: Callable[[Expr], Value]) -> bool:
    try:
        return bool(evaluate(transition.feature or TRUE, leaves) and evaluate(transition.guard, leaves))
    except Fault:
        return True


def _within(assignment: Assignment, type: Type, use: str, leaves: Callable[[Expr], Value]) -> Value:
    value = evaluate(assignment.value, leaves)
    if not fits(value, type):
        raise Fault("overflow", f"{show(value, type)} would be {use}, which is {type}", assignment.where)
    return value
