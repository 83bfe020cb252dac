"""What every logic translates to: state formulas over fixpoints, and the path formulas of LTL.

Formulas are compared by identity, so a shared part is evaluated once.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..model import expressions
from ..model.expressions import Expr
from .streams import Nfa, Stream, star


@dataclass(eq=False, repr=False)
class Formula:
    claim: str = field(default="", kw_only=True)
    """Its text, to caption the evidence for it."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        """The named constants stay the same objects in another process."""
        return _CONSTANTS.get(self) or super().__reduce_ex__(protocol)


@dataclass(eq=False, repr=False)
class Atom(Formula):
    """A condition on the state; with `at_stop`, one on the loop of a deadlock, and false elsewhere."""

    condition: Expr
    at_stop: bool = False


@dataclass(eq=False, repr=False)
class Not(Formula):
    operand: Formula


@dataclass(eq=False, repr=False)
class Or(Formula):
    parts: list[Formula]


@dataclass(eq=False, repr=False)
class Reach(Formula):
    """Some path that `steps` accepts, leaving only states that `hold`, ends in `goal`. This is EX, EF, E[U] and <r>."""

    steps: Nfa
    goal: Formula
    hold: Formula


@dataclass(eq=False, repr=False)
class FairGlobally(Formula):
    """Some fair path stays in `hold` on steps that satisfy `step`: for ever, or up to a deadlock in `end`."""

    hold: Formula
    step: Expr
    end: Formula


@dataclass(eq=False, repr=False)
class ControllablePre(Formula):
    """Whoever controls `nodes` can see to it that a step which satisfies an outcome's atom leads to its formula.

    Unless it `must_move`, it may also see to it that nothing happens.
    """

    nodes: list[int]
    outcomes: list[tuple[Expr, Formula]]
    must_move: bool


@dataclass(eq=False, repr=False)
class Equations:
    """Simultaneous fixpoints: variable k equals body k. The bodies are filled in after the variables are made."""

    least: bool
    bodies: list[Formula] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Variable(Formula):
    equations: Equations
    index: int = 0


@dataclass(eq=False, repr=False)
class Solution(Formula):
    """Binds the variables of `equations`, and is the value of one."""

    equations: Equations
    index: int = 0


@dataclass(eq=False, repr=False)
class Path:
    """A claim about a run, with all negations at its atoms. `some` is <r> f, and `every` is [r] f."""

    op: Literal["atom", "state", "and", "or", "next", "until", "release", "some", "every"]
    parts: tuple["Path", ...] = ()
    atom: Expr = expressions.TRUE
    state: Formula | None = None
    steps: Nfa | None = None

    def __post_init__(self) -> None:
        unbounded = self.op == "release" or (self.op == "every" and self.steps is not None and self.steps.cyclic)
        self.finite: bool = not unbounded and all(part.finite for part in self.parts)
        """Whenever it holds, a finite part of the run shows that."""


@dataclass(eq=False, repr=False)
class Exists(Formula):
    """Some fair run satisfies `path`. `shortcut` says the same without a tableau."""

    path: Path
    shortcut: Formula | None = None


TRUE, FALSE = Atom(expressions.TRUE), Atom(expressions.FALSE)
DEADLOCK = Atom(expressions.DEADLOCK)
FAIR = FairGlobally(TRUE, expressions.TRUE, DEADLOCK)
"""A fair run starts here."""
_CONSTANTS: dict[Formula, str] = {TRUE: "TRUE", FALSE: "FALSE", DEADLOCK: "DEADLOCK", FAIR: "FAIR"}


class Question(NamedTuple):
    text: str
    """As it was understood."""
    formula: Formula
    premises: tuple[Formula, ...] = ()
    """If one of these holds in no initial state, the formula holds vacuously."""
    takes_fairness: bool = True
    violation: Path | None = None
    """For LTL, what the runs satisfy that refute it."""


def neg(operand: Formula) -> Formula:
    if operand in (TRUE, FALSE):
        return TRUE if operand is FALSE else FALSE
    return operand.operand if isinstance(operand, Not) else Not(operand)


def either(parts: Iterable[Formula]) -> Formula:
    kept = [part for part in parts if part is not FALSE]
    return TRUE if TRUE in kept else FALSE if not kept else kept[0] if len(kept) == 1 else Or(kept)


def both(parts: Iterable[Formula]) -> Formula:
    return neg(either(map(neg, parts)))


def atom(condition: Expr) -> Formula:
    return Atom(condition) if condition.op != "const" else TRUE if condition.value else FALSE


def diamond(steps: Stream, goal: Formula) -> Formula:
    return FALSE if goal is FALSE else Reach(Nfa(steps), goal, TRUE)


def box(steps: Stream, goal: Formula) -> Formula:
    return neg(diamond(steps, neg(goal)))


def until(hold: Formula, goal: Formula, step: Expr = expressions.TRUE) -> Formula:
    return goal if goal in (TRUE, FALSE) else Reach(Nfa(star(step)), goal, hold)


def claimed(formula: Formula, text: str) -> Formula:
    """Captions the outermost operator that evidence would follow."""
    inner, text = (formula.operand, f"!({text})") if isinstance(formula, Not) else (formula, text)
    if not isinstance(inner, Atom) and inner is not FAIR:
        inner.claim = inner.claim or text
    return formula


def operands(formula: Formula) -> list[Formula]:
    match formula:
        case Not(operand):
            return [operand]
        case Or(parts):
            return parts
        case Reach(_, one, other) | FairGlobally(one, _, other):
            return [one, other]
        case ControllablePre(_, outcomes):
            return [target for _, target in outcomes]
        case Solution(equations):
            return equations.bodies
    return []


def subformulas(formula: Formula, evaluated: bool = False) -> list[Formula | Path]:
    """If only those that are `evaluated` count, a shortcut stands in for its path formula."""
    found: list[Formula | Path] = [formula]
    seen = set(found)
    for part in found:
        if isinstance(part, Path):
            inner = [*part.parts, part.state]
        elif isinstance(part, Exists):
            inner = [part.shortcut or part.path] if evaluated else [part.path, part.shortcut]
        else:
            inner = [*operands(part)]
        found += (new := [one for one in dict.fromkeys(inner) if one and one not in seen])
        seen.update(new)
    return found


def has_game(formula: Formula) -> bool:
    return any(isinstance(part, ControllablePre) for part in subformulas(formula))


def speaks_of_infinite_runs(formula: Formula) -> bool:
    """Only these parts ask which runs are fair."""
    return any(
        isinstance(part, FairGlobally) or (isinstance(part, Exists) and not part.path.finite)
        for part in subformulas(formula)
    )


def atoms(formula: Formula, evaluated: bool = False) -> Iterator[Expr]:
    """All that it asks of a state or a step."""
    for part in subformulas(formula, evaluated):
        match part:
            case Atom(condition) | FairGlobally(step=condition) | Path(atom=condition):
                yield condition
            case ControllablePre(_, outcomes):
                yield from (case for case, _ in outcomes)
        if isinstance(part, Reach | Path) and part.steps:
            yield from (letter for edges in part.steps.edges for letter, _ in edges if letter)
