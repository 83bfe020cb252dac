"""The reachable automaton of a system or family that is small enough to draw."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from math import prod

from ..errors import LimitError
from ..explicit.interpreter import Interpreter, SearchTooLong
from ..explicit.situation import Situation, initial_states
from ..model.automata import Transition
from ..model.expressions import Expr, conjuncts, mentioned
from ..model.network import Network
from ..model.spelling import spell
from ..model.traces import State, Step
from ..model.types import size
from .constraints import Product

STATES = 250
STEPS = 20_000
"""With their data, before those that differ only there are merged."""
PRODUCTS = 64
_TRIALS = 300_000


def too_large(cause: str, advice: str = "use smaller parameters, --data-domain 'int(0,0)' or --system") -> LimitError:
    rest = "or draw the --circuit, or export the automaton as .aut"
    return LimitError("picture", f"the automaton is too large to read: {cause}", None, f"{advice}; {rest}")


class Reachable:
    """Explores products one by one, within one budget for them all."""

    def __init__(self, network: Network) -> None:
        variables = (variable for instance in network.instances for variable in instance.automaton.variables)
        if prod(size(variable.type) for variable in variables if variable.initial is None) > STATES:
            raise too_large(f"it has more than {STATES} initial states")
        self.initial = list(initial_states(network))
        self.states: dict[State, set[Product]] = {state: set() for state in self.initial}
        """With the products that reach them."""
        self._trials, self._steps = float(_TRIALS), STEPS

    def explore(self, parts: Mapping[str, Network], product: Product) -> Iterator[tuple[State, str, Step]]:
        """The steps of any of the `parts`, which have the same variables, each with its part's key."""
        pending = list(self.initial)
        for state in pending:
            if product not in self.states[state]:
                self.states[state].add(product)
                for key, part in parts.items():
                    for step in self._steps_from(Interpreter(part, product, state, budget=self._trials)):
                        pending.append(step.target)
                        yield state, key, step

    def _steps_from(self, here: Interpreter) -> Iterator[Step]:
        try:
            for step in here.steps():
                self.states.setdefault(step.target, set())
                self._steps -= 1
                if len(self.states) > STATES:
                    raise too_large(f"it has more than {STATES} states")
                if self._steps < 0:
                    raise too_large(f"it has more than {STEPS:,} steps, counting each datum")
                yield step
        except SearchTooLong:
            raise too_large("listing its steps takes too long") from None
        self._trials = here.budget


def by_guard(network: Network) -> dict[str, Network]:
    """A lone automaton, split by the feature guards on its transitions, with those guards left out."""
    (instance,) = network.instances
    groups: dict[str, list[Transition]] = defaultdict(list)
    for transition in instance.automaton.transitions:
        groups[spell(transition.feature) if transition.feature else ""].append(transition._replace(feature=None))
    return {
        guard: replace(
            network, instances=(instance._replace(automaton=replace(instance.automaton, transitions=tuple(its))),)
        )
        for guard, its in groups.items()
    }


def some_products(network: Network) -> list[Product] | None:
    """All products, unless there are more than PRODUCTS or they are hard to find."""
    names = network.features.names
    position = {name: at + 1 for at, name in enumerate(names)}
    due: dict[int, list[Expr]] = defaultdict(list)
    for part in (part for constraint in network.features.constraints for part in conjuncts(constraint)):
        due[max((position[name] for name in mentioned(part, "feature")), default=0)].append(part)
    trials = iter(range(_TRIALS // 10))

    def extend(chosen: Product, decided: int) -> Iterator[Product]:
        if next(trials, None) is None:
            raise SearchTooLong
        if all(map(Situation(network, chosen, ()).holds, due[decided])):
            if decided == len(names):
                yield chosen
            else:
                yield from extend(chosen, decided + 1)
                yield from extend(chosen | {names[decided]}, decided + 1)

    try:
        found = list(islice(extend(frozenset(), 0), PRODUCTS + 1))
    except SearchTooLong:
        return None
    return found if len(found) <= PRODUCTS else None
