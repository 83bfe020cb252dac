"""Events: small relations, each over the state of a few instances, whose sequences reach all that steps reach."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from ....lowering.regions import Region
from ....lowering.vectors import Vector
from ..core.copies import Template
from ..core.diagrams import Bdd, Cube, Manager
from .composition import Composer
from .joining import Factor, join

_MOST_COMBINATIONS = 64

_Local = tuple[Bdd, list[int]]
"""A relation, and the state bits that it may change."""


class Event(NamedTuple):
    relation: Bdd
    state: list[int]
    """The state bits that it may change."""
    touched: list[int]
    """Those, and all others that it may read. It may read features too."""
    current: Cube
    primed: Cube
    unchanged: Bdd
    guard: Bdd
    region: Region
    """Where it happens."""
    fired: frozenset[int] = frozenset()
    """Nodes that are sure to fire in it."""
    members: Sequence[list[int]] = ()
    """For a whole region, in which not all instances need move: the state bits of each."""


def make_event(
    manager: Manager,
    relation: Bdd,
    state: list[int],
    touched: list[int],
    region: Region,
    fired: frozenset[int],
    members: Sequence[list[int]],
) -> Event:
    current, primed = manager.cube(state), manager.cube([level + 1 for level in state])
    guard = relation.exists(primed)
    return Event(relation, state, touched, current, primed, manager.unchanged(state), guard, region, fired, members)


def any_guard(manager: Manager, events: Sequence[Event]) -> Bdd:
    return manager.any(sorted((event.guard for event in events), key=lambda guard: guard.top() or 0))


def find_events(composer: Composer) -> list[Event]:
    """One for each way to pick a part of each mover's behaviour, so that a module has locality too (as in LTSmin)."""
    network, layout, manager = composer.encoding.network, composer.encoding.layout, composer.encoding.manager
    behaviours, all_state, events = composer.behaviours, set(layout.state), []
    templates: dict[Hashable, list[tuple[Template, list[int], list[int]]]] = {}

    def touching(relation: Bdd, changed: list[int]) -> list[int]:
        return list((relation.support() & all_state).union(changed))

    for region, vector in composer.lowered.groups:
        manager.safepoint()
        if vector is None:
            members = sorted(filter(None, (layout.instances[instance].state for instance in region.instances)))
            state = [level for own in members for level in own]
            relation = composer.steps(region)
            events.append(make_event(manager, relation, state, touching(relation, state), region, frozenset(), members))
            continue
        state = [level for instance in vector for level in layout.instances[instance].state]
        levels = state + [level + 1 for level in state]
        nodes: dict[int, int] = {}
        wiring = [nodes.setdefault(network.instances[i].nodes[p], len(nodes)) for i, on in vector.items() for p in on]
        if (key := (*[behaviours.of[instance] for instance in vector], *vector.values(), *wiring)) not in templates:
            position, templates[key] = {level: k for k, level in enumerate(state)}, []
            for relation, changed in _relations(composer, vector):
                touched = state if len(changed) == len(state) else touching(relation, changed)
                written, read = ([position[level] for level in own] for own in (changed, touched))
                templates[key].append((Template(manager, relation, levels), written, read))
        place = Region(list(nodes), list(vector))
        for template, *places in templates[key]:
            written, read = ([state[k] for k in own] for own in places)
            events.append(make_event(manager, template.at(levels), written, read, place, frozenset(nodes), ()))
    return [event for event in events if event.relation]


def _relations(composer: Composer, vector: Vector) -> Iterator[_Local]:
    manager, behaviours, layout = composer.encoding.manager, composer.behaviours, composer.encoding.layout
    options = [
        [
            (part.relation.at(behaviours.levels(instance)), [layout.instances[instance].state[k] for k in part.changed])
            for part in behaviours.of[instance].parts(mode)
        ]
        for instance, mode in vector.items()
    ]
    if prod(map(len, options)) > max(_MOST_COMBINATIONS, *map(len, options)):
        options = [[_united(manager, own)] for own in options]
    for chosen in product(*options):
        yield _joined(composer, vector, (one for one, _ in chosen)), [k for _, changed in chosen for k in changed]


def _united(manager: Manager, parts: list[_Local]) -> _Local:
    every = {level for _, changed in parts for level in changed}
    return manager.any(one & manager.unchanged(every.difference(changed)) for one, changed in parts), sorted(every)


def _joined(composer: Composer, vector: Vector, functions: Iterable[Bdd]) -> Bdd:
    """The conjunction of one function for each mover, with the data between them hidden."""
    bits, data = composer.encoding.layout.instances, composer.behaviours.data
    factors = [Factor(bits[i].moves, function, data(i, mode)) for (i, mode), function in zip(vector.items(), functions)]
    return join(composer.encoding.manager, factors, ())


def find_faults(composer: Composer) -> Iterator[tuple[Region, Bdd]]:
    """The places that have a single move that faults, each with the states where."""
    manager, behaviours, layout = composer.encoding.manager, composer.behaviours, composer.encoding.layout
    for region, vector in composer.lowered.groups if any(one.may_fault for one in set(behaviours.of)) else ():
        if not (risky := [instance for instance in vector or region.instances if behaviours.of[instance].may_fault]):
            continue
        if vector is None:
            yield region, composer.steps(region, faults=True).exists(manager.cube(layout.primed(region.instances)))
            continue
        outcomes = {i: behaviours.of[i].outcomes(mode) for i, mode in vector.items()}
        nodes = {
            composer.encoding.network.instances[i].nodes[port]: None for i, mode in vector.items() for port in mode
        }
        yield (
            Region(list(nodes), list(vector)),
            manager.any(
                _joined(composer, vector, (own[i == culprit].at(behaviours.levels(i)) for i, own in outcomes.items()))
                for culprit in risky
            ),
        )
