"""What an engine is asked, and what it answers. Both are plain data, because an engine may run in another process.

An engine is a package in this folder. Its `__init__` imports no library, and has two functions:
`supports(network, query) -> bool`, and `start(network, clock) -> Engine`. With `TAKES_LEMMAS = True`, its checks
come with lemmas, which take time to read.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from ..logic.formulas import Formula
from ..model.expressions import Expr
from ..model.traces import Evidence
from ..supervision import Clock as Clock

if TYPE_CHECKING:
    from ..checking.evidence.remarks import Remark

A = TypeVar("A")

Assumptions = tuple[tuple[str, Expr], ...]
"""Each is `fair`, `weak_fair` or `strong_fair`, with its atom."""


class Query(Generic[A]):
    """A question whose answer is an `A`. Its dataclass has no further methods, as making those slows the start."""


class Unknown(Exception):
    """The engine gives up, and leaves the question to the others. The message says why, in the user's terms."""


class Engine(Protocol):
    """Made for one network. What it computes for one query, it may keep for the next."""

    def solve(self, query: Query[A]) -> A:
        """Raises `Unknown`, or the `Fault` of a run-time error. Says how far it is through `supervision.checkpoint`."""


class Counts(NamedTuple):
    """For a family, each count is of the union over its products."""

    states: int
    deadlocks: int
    transitions: int | None = None
    diagram_nodes: int | None = None
    state_bits: int | None = None
    """How many bits the diagram ranges over."""


@dataclass(eq=False, repr=False)
class Count(Query[Counts]):
    """Any reachable run-time error is raised."""

    transitions: bool = False


class Verdict(NamedTuple):
    failing: Expr
    """Over the features: among the products, exactly those in which the formula fails. `FALSE` if it holds in all."""
    evidence: Evidence | None = None
    """Not yet replayed; whoever asked does that."""
    states: int | None = None
    """How many are reachable, if the engine happens to know."""
    sequential: bool = False
    """The evidence takes independent moves one at a time, so concurrent steps may give a shorter run."""
    remarks: tuple["Remark", ...] = ()
    """On the evidence."""


@dataclass(eq=False, repr=False)
class Check(Query[Verdict]):
    """Whether a formula holds in every initial state.

    Run-time errors, of the model or of the formula's atoms, are raised. The one exception is the same in all engines:
    without assumptions, a formula fails in a product in which a finite run refutes it, if fewer single moves
    (`lowering.system.TransitionSystem.moves`) reach each state of that run than reach any state with an error.
    """

    formula: Formula
    assumptions: Assumptions = ()
    witness: bool = False
    """Give evidence also if it holds."""
    takes_fairness: bool = True
    """A lasso may suggest fairness assumptions."""
    anywhere: bool = False
    """Only whether it fails in some product matters: `failing` may be a part of them, and no evidence is due."""
    lemmas: tuple[Formula, ...] = ()
    """The file's other invariants. They may be false, so an engine uses only those that it proves."""
