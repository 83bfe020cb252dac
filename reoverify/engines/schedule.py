"""Which engines try a query, when each starts, and who gets the cores. None of it bears on the answer."""

from collections.abc import Collection
from importlib import import_module
from math import inf
from typing import Any, NamedTuple

from ..logic.safety import bad_condition
from ..model.network import Network
from .explicit import has_graphs
from .graph_queries import ListStates
from .protocol import Check, Query

ENGINES = ("bdd", "explicit", "sat")
"""The packages of this folder."""

_HEAD_START = 0.03
_HEAD_START_OF_A_CHECK = 0.1
_HEAD_START_ON_A_CONNECTOR = 2.0
_GRACE = 0.1
_GRACE_OF_A_CHECK = 0.25
"""Engines differ in their evidence, and not all count states. So where diagrams are quick, their answer is taken."""
_START_OF_A_PYTHON = 0.3
_CHANCE_OF_DIAGRAMS = 0.4
_MANY_INSTANCES = 24
_FEW_TRANSITIONS = 16


class Entry(NamedTuple):
    engine: str
    delay: float = 0.0
    """Seconds until it starts, unless all before it have given up."""
    yields: float = inf
    """Seconds until it makes do with the cores that the others leave."""
    grace: float = 0.0
    """Until it has worked for so many seconds, its answer is preferred to an earlier one."""


def schedule(
    network: Network, query: Query[Any], engines: Collection[str], last_winner: str | None, forking: bool
) -> list[Entry]:
    """Empty if none of `engines` supports the query."""
    able = [name for name in engines if import_module(f"{__package__}.{name}").supports(network, query)]
    if has_graphs(network, query) or isinstance(query, ListStates):
        # What was read as a graph needs no other engine. A written file would show how an engine numbers states.
        able.sort(key=lambda name: name != ("explicit" if has_graphs(network, query) else "bdd"))
        return [Entry(name, inf) for name in able[: 1 if isinstance(query, ListStates) else None]]
    # Whoever won last has kept its work.
    able.sort(key=lambda name: name != last_winner)
    delay = (_HEAD_START_OF_A_CHECK if isinstance(query, Check) else _HEAD_START) + _START_OF_A_PYTHON * (not forking)
    grace, diagrams, others = _GRACE_OF_A_CHECK if isinstance(query, Check) else _GRACE, inf, inf
    # Diagrams mostly win where components are many and simple, and lose where a few compute with data.
    if len(network.instances) < _MANY_INSTANCES:
        diagrams = inf if _goes_beyond_invariants(query) else delay + _CHANCE_OF_DIAGRAMS
    elif all(one.automaton.builtin or len(one.automaton.transitions) <= _FEW_TRANSITIONS for one in network.instances):
        delay, others = _HEAD_START_ON_A_CONNECTOR, 0
    return [
        Entry(name, delay * bool(k), diagrams, grace * (not k))
        if name == "bdd"
        else Entry(name, delay * bool(k), others)
        for k, name in enumerate(able)
    ]


def _goes_beyond_invariants(query: Query[Any]) -> bool:
    """Then the search must list all concurrent steps, and SAT seldom has a proof, so neither is the favourite."""
    return isinstance(query, Check) and (bool(query.assumptions) or bad_condition(query.formula) is None)
