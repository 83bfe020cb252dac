"""The questions about modal systems, teams and static analysis, and their answers."""

from dataclasses import dataclass
from typing import NamedTuple

from ..logic.formulas import Equations, Formula
from ..model.expressions import Expr
from ..model.traces import State, Trace
from ..model.types import Value
from .protocol import Query


class ModalProducts(Query[Expr]):
    """Which valuations of a modal system's features are products. That depends on what each of them reaches."""


@dataclass(eq=False, repr=False)
class ModalCheck(Query[bool]):
    """Whether a formula holds on the modal system itself, with all of its optional steps."""

    formula: Formula
    live: Equations | None = None
    """Its variable, free in the formula, stands for the states that are a deadlock of no product."""


@dataclass(eq=False, repr=False)
class OccurringData(Query[list[Value]]):
    """The data with which a node fires in some reachable step."""

    node: int


class UnmetRequirement(NamedTuple):
    """After the trace, these members are ready for the action, and too few others are."""

    trace: Trace
    group: list[str]
    action: str


class TeamVerdict(NamedTuple):
    failing: Expr
    vacuous: bool
    """No group ever has a requirement."""
    unmet: UnmetRequirement | None
    states: int


@dataclass(eq=False, repr=False)
class TeamCheck(Query[TeamVerdict]):
    """Receptiveness if `sending`, and else responsiveness (ter Beek et al., Compositionality of Safe Communication)."""

    sending: bool
    weak: bool
    """The partners may get ready first, by steps in which the group takes no part."""


class Requirement(NamedTuple):
    """In some state, a group is ready to send or to receive an action."""

    sending: bool
    group: list[str]
    action: str
    met: bool
    products: Expr
    reaching: Expr
    """The products that reach the state."""


@dataclass(eq=False, repr=False)
class TeamRequirements(Query[list[list[Requirement]]]):
    """Up to `most` requirements of each state."""

    states: tuple[State, ...]
    most: int


class Place(NamedTuple):
    """A transition as it is written, found by the first instance that has it."""

    instance: int
    transition: int


class Stuck(NamedTuple):
    """These products reach a state of an instance, and have no transition out of it."""

    instance: int
    values: tuple[Value, ...]
    products: Expr


class Ambiguities(NamedTuple):
    dead: list[Place]
    false_optional: list[Place]
    hidden_deadlocks: list[Stuck]
    dead_nodes: list[str]
    starving_nodes: list[str]


class Lint(Query[Ambiguities]):
    """What is never used, what is optional in name only, and where something stops."""
