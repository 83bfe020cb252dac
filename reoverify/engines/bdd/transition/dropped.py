"""The steps that the context rule drops, as a short list of conjunctions."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from ....errors import LimitError
from ....lowering.regions import Region
from ....lowering.terms import Kind
from ....model.network import End
from ....passes.restating.context_referees import Bit, Case
from ....passes.restating.rebuilding import WITHOUT_CONTEXT
from ..core.covers import without_needless_bits
from ..core.diagrams import Bdd, Manager
from ..core.fields import Field
from ..system import System

_MOST_CASES = 500
"""In one region, beyond one for each instance that may fall back."""


def dropped_steps(system: System) -> list[Case]:
    network, bits, found = system.network, dict(_bits(system)), list[Case]()
    for region in (region for region in system.composer.regions if region.contextual):
        lossy = [i for i in region.instances if network.instances[i].automaton.has_fallback]
        if len(cases := list(islice(_dropped(system, region), (most := _MOST_CASES + len(lossy)) + 1))) > most:
            message = f"the context rule around {network.title(lossy[0]) or network.name} has over {most} cases"
            raise LimitError("expansion", f"cannot export: {message}", None, WITHOUT_CONTEXT)
        found += [{bits[level]: case[level] for level in sorted(case)} for case in cases]
    return found


def _bits(system: System) -> Iterator[tuple[int, Bit]]:
    """What each level stands for."""
    layout = system.layout

    def digits(field: Field, kind: Kind, owner: int, ends: tuple[End, ...] = ()) -> Iterator[tuple[int, Bit]]:
        for position, (_, levels) in enumerate(field):
            yield from ((level, Bit(kind, owner, position, k, ends)) for k, level in enumerate(reversed(levels)))

    yield from ((level, Bit(Kind.FEATURE, name)) for name, level in layout.features.items())
    for position, own in layout.instances.items():
        yield own.falls_back, Bit(Kind.FALLS_BACK, position)
        yield from ((level, Bit(Kind.ACTIVE, position, port)) for port, level in enumerate(own.ports))
        yield from digits([scalar for field in own.variables for scalar in field], Kind.STATE, position)
    for node, flow in layout.nodes.items():
        ends = [end for side in system.network.ends[node] for end in side]
        always = [end for end, level in zip(ends, layout.ports(ends)) if level == flow.fires]
        yield from digits(flow.datum, Kind.DATUM, node, tuple(always[-1:] or ends))


def _dropped(system: System, region: Region) -> Iterator[dict[int, bool]]:
    """Valuations of state bits, features, ports, data and `falls_back`, in which a silent node's datum is zero.

    Of the steps that the region would have without the rule, exactly the dropped ones match one of them.
    """
    manager, layout, composer = system.manager, system.layout, system.composer
    own, nodes = [layout.instances[i] for i in region.instances], [layout.nodes[node] for node in region.nodes]
    falling = [bits.falls_back for bits in own]
    data = [level for node in nodes for level in node.data]
    ports = [level for bits in own for level in bits.ports]
    keep = {*falling, *data, *ports, *(node.fires for node in nodes)}
    blank = composer.blank_when_silent(keep)
    hidden = manager.cube([*keep.difference(falling, data, ports), *layout.primed(region.instances)])

    def attempts(contextual: bool) -> Bdd:
        # A step that would fault is no fault where the rule drops it, so it has to stay dropped.
        steps = (composer.steps(region._replace(contextual=contextual), keep, faults) for faults in (False, True))
        return manager.any(steps).and_exists(blank & system.encoding.feature_model, hidden)

    kept = attempts(True) | manager.point(dict.fromkeys(falling, False))
    dropped = attempts(False) - kept
    return _separating(manager, dropped, kept, [*data, *ports, *layout.state, *layout.features.values(), *falling])


def _separating(manager: Manager, inside: Bdd, outside: Bdd, levels: Sequence[int]) -> Iterator[dict[int, bool]]:
    """Conjunctions that cover one set and miss the other. Where there is a choice, they avoid the earlier levels."""

    def used(*sets: Bdd) -> list[int]:
        support = set[int]().union(*(one.support() for one in sets))
        return [level for level in dict.fromkeys(levels) if level in support]

    inside, outside = without_needless_bits(manager, inside, outside, used(inside, outside))
    needed = used(inside, outside)
    up_to = cache(lambda last: manager.cube(needed[: last + 1]))

    def widened(member: dict[int, bool]) -> dict[int, bool]:
        """Drops each bit in turn, unless that lets in the other set. Few stay, so each is found by bisection."""
        whole, bits, rivals, at = manager.point(member), {}, outside, -1

        def lets_in(last: int) -> bool:
            return bool(rivals & whole.exists(up_to(last)))

        while (at := bisect_left(range(len(needed)), True, at + 1, key=lets_in)) < len(needed):
            bits[needed[at]] = member[needed[at]]
            rivals &= manager.point(bits)
        return bits

    while inside:
        manager.safepoint()
        least = inside.least()
        yield (case := widened({level: bool(least[level]) for level in needed}))
        inside -= manager.point(case)
