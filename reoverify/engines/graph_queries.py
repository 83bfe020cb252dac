"""The questions about a model as a labelled graph: listing it, reducing it, and comparing it with another."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..errors import LimitError
from ..model.expressions import Expr
from ..model.graphs.listing import Listing
from ..model.network import Network
from .protocol import Query

if TYPE_CHECKING:
    from ..logic.modal import Difference
    from ..passes.restating.context_referees import Case  # noqa: F401

MOST_EDGES = 1_000_000


@dataclass(eq=False, repr=False)
class ListStates(Query[Listing]):
    """The reachable states and the concurrent steps. A model with too many is refused, by `refuse_many`."""

    most_states: int = MOST_EDGES
    most_edges: int = MOST_EDGES
    hidden: bool = False
    """Steps also differ in who moves, and in what flows at hidden nodes. Without it, a step has only visible data."""


def refuse_many(count: int, most: int, what: str) -> None:
    if count > most:
        advice = (
            "use smaller parameters, --data-domain 'int(0,0)', --system or --product; "
            "or export .mcrl2, .smv or .rsl, which list no states"
        )
        raise LimitError("listing", f"the model has more than {most:,} {what}, too many to list", None, advice)


class Reduction(NamedTuple):
    """For a family, each count is of the union over its products."""

    original_states: int
    states: int
    transitions: int
    listing: Listing | None
    """Numbered breadth first."""


@dataclass(eq=False, repr=False)
class Minimize(Query[Reduction]):
    """The quotient by `strong`, `branching` or `divergence`-preserving branching bisimilarity."""

    equivalence: str
    listed: bool = False
    """Give the listing too, however long it is."""


class Comparison(NamedTuple):
    """Sets of products are over the features of both sides, by the first one's names."""

    compared: Expr
    """The products that both sides have."""
    differing: Expr
    """`FALSE` if there is none."""
    difference: "Difference | None" = None
    """In one of those, unless it is too deep to spell out."""
    incomplete: tuple[bool, ...] = (False, False)
    """For each side, whether it has products that are not compared."""


@dataclass(eq=False, repr=False)
class Compare(Query[Comparison]):
    """Nodes and features match by name, and data by `language.labels.datum_text`.

    The equivalence is one of `Minimize`, `weak` or `trace`.
    """

    other: Network
    equivalence: str
    aliases: tuple[tuple[str, str], ...] = ()
    """Features of `other`, each with this side's name for it."""


class DroppedSteps(Query[list["Case"]]):
    """The steps that the context rule drops, from any state, reachable or not. Too many cases are a `LimitError`."""
