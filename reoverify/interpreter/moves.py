"""Which transitions of the user's modules a step takes."""

from typing import NamedTuple

from ..model.automata import Transition
from ..model.network import Network
from ..model.traces import State, Step
from .product_state import ProductState


class Taken(NamedTuple):
    instance: int
    transition: Transition
    """Its `name` is None if the text gives none; `where` is always there."""


def user_moves(network: Network, product: frozenset[str], state: State, step: Step) -> list[Taken]:
    """The step is sound. Of several transitions that do the same, the first; unless the step knows which it was."""
    here, known, found = ProductState(network, product, state), dict(step.taken), list[Taken]()
    for instance, ports in sorted(step.movers.items()):
        automaton, target = network.instances[instance].automaton, step.target[instance]
        if not automaton.builtin:
            ready = [automaton.transitions[known[instance]]] if instance in known else here.ready(instance)
            if len(ready) > 1:
                ready = [one for one in ready if here.outcome(instance, one, ports, step.data, target) == target]
            if ready and (transition := min(ready, key=lambda one: one.fallback)).where:
                found.append(Taken(instance, transition))
    return found
