"""The steps that the context rule drops, as a short list of conjunctions."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from .covers import without_needless_bits
from .diagrams import Bdd, Space
from .regions import Region
from .system import System


def dropped_steps(system: System, region: Region) -> Iterator[dict[int, bool]]:
    """Valuations of state bits, features, ports, data and `falls_back`, in which a silent node's datum is zero.

    Of the steps that the region would have without the rule, exactly the dropped ones match one of them.
    """
    space, layout, composer = system.space, system.layout, system.composer
    own, nodes = [layout.instances[i] for i in region.instances], [layout.nodes[node] for node in region.nodes]
    falling = [bits.falls_back for bits in own]
    data = [level for node in nodes for level in node.data]
    ports = [level for bits in own for level in bits.ports]
    keep = {*falling, *data, *ports, *(node.fires for node in nodes)}
    blank = composer.blank_when_silent(keep)
    hidden = space.cube([*keep.difference(falling, data, ports), *layout.following(region.instances)])

    def attempts(contextual: bool) -> Bdd:
        # A step that would fault is no fault where the rule drops it, so it has to stay dropped.
        steps = (composer.steps(region._replace(contextual=contextual), keep, faults) for faults in (False, True))
        return space.any(steps).and_exists(blank & system.encoding.feature_model, hidden)

    kept = attempts(True) | space.point(dict.fromkeys(falling, False))
    dropped = attempts(False) - kept
    return _separating(space, dropped, kept, [*data, *ports, *layout.state, *layout.features.values(), *falling])


def _separating(space: Space, inside: Bdd, outside: Bdd, levels: Sequence[int]) -> Iterator[dict[int, bool]]:
    """Conjunctions that cover one set and miss the other. Where there is a choice, they avoid the earlier levels."""

    def used(*sets: Bdd) -> list[int]:
        support = set[int]().union(*(one.support() for one in sets))
        return [level for level in dict.fromkeys(levels) if level in support]

    inside, outside = without_needless_bits(space, inside, outside, used(inside, outside))
    needed = used(inside, outside)
    while inside:
        space.tidy()
        member, bits, rivals = inside.least(), {}, outside
        literals = [space.point({level: member[level]}) for level in needed]
        later = list(accumulate(reversed(literals), Bdd.__and__, initial=space.true))[-2::-1]
        for level, literal, rest in zip(needed, literals, later):
            if rivals & rest:
                bits[level], rivals = bool(member[level]), rivals & literal
        yield bits
        inside -= space.point(bits)
