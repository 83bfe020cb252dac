"""The reachable states and edges of a model, listed from the diagrams for all products at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from ..errors import LimitError
from ..explicit.graph import Label
from ..model.traces import State
from ..supervision import checkpoint
from ..symbolic.diagrams import Bdd
from .checker import Checker
from .products import Products

T = TypeVar("T")

MOST_EDGES = 1_000_000
_MOST_BITS = 100_000_000
"""Of all edges together, because listing one takes time for each of its bits."""


class ListedEdge(NamedTuple):
    source: int
    label: Label
    target: int
    products: Products
    """Those that reach the source and have the edge."""


class Graph(NamedTuple):
    """A state is known by its position in `states`."""

    states: list[State]
    initial: range
    """The initial states come first."""
    reaching: list[Products]
    """For each state, the products that reach it."""
    edges: list[ListedEdge]
    """Ordered by source."""


def edges(checker: Checker, most: int = MOST_EDGES) -> Graph:
    """Refuses, before it lists any, a model with more than `most` states or edges."""
    system, visible = checker.system, checker.network.visible
    space, encoding, current = system.space, system.encoding, system.layout.state
    labels, following = sorted(system.node_labels(visible)), [level + 1 for level in current]
    levels = [*current, *labels, *following]
    most = min(most, _MOST_BITS // max(1, len(levels)))
    for part in system.explore():
        _refuse_many(system.count_states(part & checker.family), most, "states")
    reached = checker.reachable & checker.family
    _refuse_many(system.count_states(reached), most, "states")
    _refuse_many(system.count_transitions(reached), most, "transitions")
    checkpoint("listing transitions")
    products = cache(checker.products)

    def having(function: Bdd, bits: Mapping[int, bool]) -> Products:
        checkpoint()
        return products(space.given(function, bits) if checker.is_family else space.true)

    states, reaching, numbers = list[State](), list[Products](), dict[tuple[bool, ...], int]()
    initial = system.initial.exists(system.features)
    for part in (initial, reached.exists(system.features) - initial):
        for bits in space.members(part, current):
            numbers[values_at(bits, current)] = len(states)
            states.append(encoding.state_of(bits))
            reaching.append(having(reached, bits))

    label_of = _remembered(labels, lambda bits: tuple(encoding.data_of(bits, visible).items()))
    steps, found = reached & system.labelled(frozenset(labels)), []
    for bits in space.members(steps.exists(system.features), levels):
        source, target = (numbers[values_at(bits, side)] for side in (current, following))
        found.append(ListedEdge(source, label_of(bits), target, having(steps, bits)))
    found.sort(key=lambda edge: edge.source)
    return Graph(states, range(system.count_states(initial)), reaching, found)


def values_at(bits: Mapping[int, bool], levels: Sequence[int]) -> tuple[bool, ...]:
    return tuple([bits[level] for level in levels])


def _remembered(levels: Sequence[int], decode: Callable[[Mapping[int, bool]], T]) -> Callable[[Mapping[int, bool]], T]:
    """Decodes each valuation of `levels` once."""
    once = cache(lambda values: decode(dict(zip(levels, values))))
    return lambda bits: once(values_at(bits, levels))


def _refuse_many(count: int, most: int, what: str) -> None:
    if count > most:
        advice = (
            "use smaller parameters, --data-domain 'int(0,0)', --system or --product; "
            "or export .mcrl2, .smv or .rsl, which list no states"
        )
        raise LimitError("listing", f"the model has more than {most:,} {what}, too many to list", None, advice)
