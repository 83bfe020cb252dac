"""A modal transition system: processes around one node for each action, and a feature for each optional action."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...errors import InputError, Location
from ..expressions import TRUE, Expr, active, conjoin, disjoin
from ..network import Network
from ..traces import Step
from ..types import StructType, Type, UnionType, Value


class Cutoff(NamedTuple):
    """The types reach a little past `bound`, so that a run mostly passes it before a step overflows."""

    bound: int
    variables: tuple[tuple[int, int], ...]
    """Each is an instance, and a position among its variables."""
    passed: Expr
    """The atom that one of them is past the bound."""
    where: Location | None


@dataclass(frozen=True, eq=False, repr=False)
class ModalNetwork(Network):
    """With all features on, this is the modal system itself.

    Which valuations are products depends on what they reach, so `features.constraints` says nothing about it.
    An action's datum is its one value, or a struct of several. A union holds what may be a number or a symbol.
    """

    arities: Mapping[int, int] = field(default_factory=dict)
    """How many values each action has."""
    markers: Mapping[int, int] = field(default_factory=dict)
    """For the action of each feature, in order, the node that fires exactly in its optional steps."""
    constraints: tuple[Expr, ...] = ()
    """What a product meets. Here `active` says that it reaches a step with that action."""
    constrained: Location | None = None
    live: bool = False
    """No product reaches a state that has lost all of its steps."""
    wanted: Expr = TRUE
    """Over the features: the products that answers speak of."""
    strays: tuple[InputError, ...] = ()
    """The names in constraints that no action has. They are errors unless a question allows them."""
    hazards: tuple[Expr, ...] = ()
    """State atoms that fault where a process cannot even tell what it offers."""
    cutoff: Cutoff | None = None
    """Some numbers have no bound in the text, so their types are a guess that exploring must confirm."""

    @property
    def is_family(self) -> bool:
        """Even without an optional action, since its constraints may allow no product."""
        return True

    @property
    def may(self) -> Expr:
        """The atom of the optional steps."""
        return disjoin(map(active, self.markers.values()))

    def optional(self, step: Step) -> bool:
        return any(self.markers.get(node) in step.data for node in step.data)

    def spell(self, step: Step) -> str:
        """A step's label, such as `redistribute(s1,s2,1)`."""
        return next(self.label(node, datum) for node, datum in step.data.items() if node in self.arities)

    def label(self, node: int, datum: Value) -> str:
        name, type = self.nodes[node][:2]
        return f"{name}({','.join(map(str, plain_values(datum, type)))})" if self.arities[node] else name

    def narrowed(self, products: Expr, where: Location | None = None) -> "ModalNetwork":
        return replace(self, wanted=conjoin([self.wanted, products]), features=self.features._replace(where=where))


def plain_values(datum: Value, type: Type) -> list[Value]:
    """The numbers and symbols in an action's datum."""
    parts = zip(datum, type.parts) if isinstance(type, StructType) else [(datum, type)]
    return [value[1] if isinstance(part, UnionType) else value for value, part in parts]


def arguments(datum: Expr) -> list[Expr]:
    """The same, as expressions."""
    if not isinstance(datum.type, StructType):
        return [datum]
    return [Expr("member", part, (datum,), position) for position, part in enumerate(datum.type.parts)]
