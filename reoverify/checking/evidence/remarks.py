"""What a reader of the evidence should know besides its steps. `writers.evidence` puts these into words."""

from dataclasses import dataclass

from ...model.traces import Label, State


@dataclass(frozen=True, repr=False)
class Universal:
    """The evidence stops at a claim about all paths."""

    claim: str
    holds: bool


@dataclass(frozen=True, repr=False)
class BranchesOmitted:
    shown: int


@dataclass(frozen=True, repr=False)
class StepsOmitted:
    shown: int


@dataclass(frozen=True, repr=False)
class FairContinuation:
    """A fair run goes on from the last state."""


@dataclass(frozen=True, repr=False)
class AuditGaveUp:
    """The interpreter ran out of its budget while it read the formula on the run."""


@dataclass(frozen=True, repr=False)
class ReplayGaveUp:
    """The interpreter ran out of its budget while it confirmed that some step does not exist."""


@dataclass(frozen=True, repr=False)
class Strategy:
    nodes: tuple[int, ...]
    offers: tuple[tuple[State, Label | None], ...]
    """In the states where it has a choice. None withholds everything."""


@dataclass(frozen=True, repr=False)
class CounterStrategy:
    nodes: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Starvation:
    """These nodes never fire on the loop, though they could: `always`, or else again and again."""

    nodes: tuple[int, ...]
    always: bool
    relevant: frozenset[int]
    """The nodes that the formula has to do with."""


Remark = (
    Universal
    | BranchesOmitted
    | StepsOmitted
    | FairContinuation
    | AuditGaveUp
    | ReplayGaveUp
    | Strategy
    | CounterStrategy
    | Starvation
)
