"""Events: small relations, each over the state of a few instances, whose sequences reach all that steps reach."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from .composition import Composer, Factor, join
from .diagrams import Bdd, Space, Template
from .shapes import Shape, Shapes


class Event(NamedTuple):
    relation: Bdd
    state: list[int]
    """The state bits of the instances that take part. It may read features and topologies too."""
    current: Bdd
    following: Bdd
    unchanged: Bdd
    guard: Bdd
    fired: frozenset[int] = frozenset()
    """Nodes that are sure to fire in it."""
    members: Sequence[list[int]] = ()
    """For a whole region, in which not all instances need move: the state bits of each."""


def make_event(
    space: Space, relation: Bdd, state: list[int], fired: frozenset[int], members: Sequence[list[int]] = ()
) -> Event:
    current, following = space.cube(state), space.cube([level + 1 for level in state])
    return Event(
        relation, state, current, following, space.unchanged(state), relation.exists(following), fired, members
    )


def any_guard(space: Space, events: Sequence[Event]) -> Bdd:
    return space.any(sorted((event.guard for event in events), key=lambda guard: guard.top() or 0))


def find_events(composer: Composer) -> list[Event]:
    network, layout, space = composer.encoding.network, composer.encoding.layout, composer.encoding.space
    shapes, templates, events = Shapes(network, composer.behaviours), dict[Hashable, Template](), []

    for region in composer.regions:
        space.tidy()
        found = shapes.of(region)
        if found is None:
            members = sorted(filter(None, (layout.instances[instance].state for instance in region.instances)))
            state = [level for own in members for level in own]
            events.append(make_event(space, composer.steps(region), state, frozenset(), members))
        for shape in found or ():
            state = [level for instance in shape for level in layout.instances[instance].state]
            levels = state + [level + 1 for level in state]
            nodes: dict[int, int] = {}
            wiring = [
                nodes.setdefault(network.instances[i].nodes[p], len(nodes)) for i, on in shape.items() for p in on
            ]
            key = (*[composer.behaviours.of[instance] for instance in shape], *shape.values(), *wiring)
            if key not in templates:
                templates[key] = Template(space, _relation(composer, shape), levels)
            events.append(make_event(space, templates[key].at(levels), state, frozenset(nodes)))
    return [event for event in events if event.relation]


def _relation(composer: Composer, shape: Shape) -> Bdd:
    space, factors = composer.encoding.space, []
    for instance, mode in shape.items():
        bits = composer.encoding.layout.instances[instance]
        fixed = dict.fromkeys(bits.ports, False) | {bits.ports[port]: True for port in mode} | {bits.moves: True}
        relation = space.given(composer.behaviours.relation(instance), fixed)
        factors.append(Factor(bits.moves, relation, composer.behaviours.labels(instance)))
    return join(space, factors, ())
