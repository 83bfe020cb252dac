"""Local copies of a feature that guards many instances.

In a diagram, such a feature ties every event to its one level, which defeats saturation.
With a copy of it every few instances, the family is larger but easy to explore. No step changes a feature, so the
states of the real family are those in which all copies agree.

Preserves, in the products in which the copies agree, all states and steps. A trace needs no lifting.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model.expressions import Expr, feature, mentioned, rewrite
from ..model.network import FeatureModel, Network


class Localised(NamedTuple):
    network: Network
    order: list[int | str]
    """The static variable order: instances by position, and features by name."""
    originals: dict[str, str]
    """The feature that each of the network's stands for."""


def localised(
    network: Network, order: Sequence[int | str], many: int = 12, instances_per_copy: int = 4
) -> Localised | None:
    """None if no feature guards more than `many` instances."""
    uses = Counter(name for one in network.instances for name in mentioned(one.presence, "feature"))
    if not (spread := {name for name, count in uses.items() if count > many}):
        return None
    positions = [item for item in order if isinstance(item, int)]
    leaders = {instance: positions[k - k % instances_per_copy] for k, instance in enumerate(positions)}
    copies: dict[int, dict[str, str]] = {}

    def near(instance: int, expr: Expr) -> Expr:
        def copy(part: Expr) -> Expr | None:
            if part.op != "feature" or part.value not in spread:
                return None
            copies.setdefault(leaders[instance], {})[name := f"{part.value}\0{leaders[instance]}"] = part.value
            return feature(name)

        return rewrite(expr, copy)

    instances = tuple(one._replace(presence=near(k, one.presence)) for k, one in enumerate(network.instances))
    nodes = tuple(
        node._replace(supplied=near(ends[0].instance, node.supplied), drained=near(ends[-1].instance, node.drained))
        if (ends := writers + readers)
        else node
        for node, (writers, readers) in zip(network.nodes, network.ends)
    )
    originals = {name: name for name in network.features.names} | {
        k: v for one in copies.values() for k, v in one.items()
    }
    longer = [one for item in order for one in (*(copies.get(item, ()) if isinstance(item, int) else ()), item)]
    larger = replace(network, instances=instances, nodes=nodes, features=FeatureModel(tuple(originals)))
    return Localised(larger, longer, originals)
