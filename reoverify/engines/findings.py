"""What static analysis gives back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.network import Network
from ..model.types import Value
from ..readers.transition_systems import Edge
from .features.products import Products
from .queries import Place


class HiddenDeadlock(NamedTuple):
    instance: int
    values: tuple[Value, ...]
    products: Products
    """Those that reach the state and have no transition out of it."""


@dataclass(frozen=True)
class Findings:
    network: Network = field(repr=False)
    edges: list[Edge] | None = field(repr=False)
    """For a transition system, the edge of each transition."""
    dead: list[Place]
    false_optional: list[Place]
    hidden_deadlocks: list[HiddenDeadlock]
    dead_nodes: list[str]
    starving_nodes: list[str]

    @property
    def live(self) -> bool:
        return not self.hidden_deadlocks

    @property
    def clean(self) -> bool:
        return not (self.dead or self.false_optional or self.hidden_deadlocks or self.dead_nodes or self.starving_nodes)
