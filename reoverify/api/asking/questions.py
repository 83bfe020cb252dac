"""Sends each kind of property to what answers it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...engines.protocol import Assumptions
from ...engines.results import Result
from ...errors import InputError
from ...logic.formulas import FAIR, TRUE, Question, speaks_of_infinite_runs
from ...logic.paths import deadlock_freedom
from ...logic.questions import read_assumption, read_question
from ...model.expressions import Expr
from ...model.network import Network, Property
from ...model.spelling import listing
from ...passes.markers import Markers
from .inquiry import Inquiry
from .marked import check_marked


class Settings(NamedTuple):
    fairness: tuple[Property, ...] = ()
    witness: bool = False
    allow_unknown_actions: bool = False
    engine: str | None = None
    is_slice: bool = False
    """The products are only some of those that the user asks about."""


def answer(network: Network, asked: Property, settings: Settings) -> Callable[[Inquiry], Result]:
    """Reads the property at once, and checks it when called."""
    run = _reader(network, asked, settings)
    return lambda inquiry: replace(
        run(inquiry), logic=asked.logic, name=asked.name, expected="fails" if asked.fails else None
    )


def _reader(network: Network, asked: Property, settings: Settings) -> Callable[[Inquiry], Result]:
    markers, fairness = Markers(network), (*network.fairness, *settings.fairness)
    assumed = [(one, atom) for one in fairness for atom in read_assumption(network, one, markers)]
    assumptions = tuple((one.logic, atom) for one, atom in assumed)
    if asked.logic == "deadlock":
        # A run that ends in a deadlock is fair, so fairness hides none.
        return lambda inquiry: inquiry.check(deadlock_freedom(), asked, (), False)
    if asked.logic == "team":
        from .teams import team_question

        refuse_fairness(settings, f"--team {asked.text}")
        return team_question(network, asked)
    notes: tuple[str, ...] = ("The file's fairness assumptions do not apply to this logic.",) if assumptions else ()
    if asked.logic == "actl":
        from ...logic.actl.syntax import Actl
        from .actl import check_actl

        actl = Actl(network, asked, settings.allow_unknown_actions)
        refuse_fairness(settings, f"'{actl.text}'")
        return lambda inquiry: _noted(check_actl(inquiry, actl, asked, settings.witness), notes)
    plain = read_question(network, asked, TRUE, own := Markers(network))

    def without_fairness(inquiry: Inquiry) -> Result:
        return check_marked(inquiry, own, plain, asked, (), settings.witness)

    if not plain.takes_fairness:
        refuse_fairness(settings, f"'{plain.text}'")
        return lambda inquiry: _noted(without_fairness(inquiry), notes)
    if not _may_matter(assumptions, plain, settings.witness):
        return without_fairness
    question = read_question(network, asked, FAIR, markers)
    notes = tuple(dict.fromkeys(f"Assuming {_assumption(one)}." for one in network.fairness))

    def under_fairness(inquiry: Inquiry) -> Result:
        result = check_marked(inquiry, markers, question, asked, assumptions, settings.witness)
        # A lasso is fair, so it has met every atom.
        if not (result.evidence and result.evidence.trace.loop is not None):
            idle = dict(_idle(inquiry.variant(markers.key, markers.network) if markers.key else inquiry, assumed))
            if idle and not settings.is_slice:
                raise idle[min(idle)]
            result = replace(result, idle_fairness=idle)
        return _noted(result, notes)

    return under_fairness


def _may_matter(assumptions: Assumptions, question: Question, witness: bool) -> bool:
    """Weak and strong fairness are machine closed (Abadi and Lamport 1991): every finite run goes on as a fair one.

    Leaving them out of a safety property spares the search for fair cycles, and lets every engine answer.
    Its witness, though, is an infinite run.
    """
    kinds, formulas = {kind for kind, _ in assumptions}, (question.formula, *question.premises)
    return "fair" in kinds or (bool(kinds) and (witness or any(map(speaks_of_infinite_runs, formulas))))


def _idle(inquiry: Inquiry, assumed: list[tuple[Property, Expr]]) -> Iterator[tuple[int, InputError]]:
    for position, (one, atom) in enumerate(assumed):
        if one.logic == "fair" and not inquiry.ever(atom):
            message = f"'{one.text}' is never true, so the only fair runs would be those that end in a deadlock"
            yield position, InputError("unfair", message, one.where, "correct it, or leave it out")


def _assumption(assumed: Property) -> str:
    counters = listing(name for name, _ in assumed.bound) if assumed.bound else ""
    return f"{assumed.logic.upper()} {assumed.text}{counters and f' for each {counters}'}"


def refuse_fairness(settings: Settings, subject: str) -> None:
    for one in settings.fairness:
        message = f"fairness restricts only LTL, CTL and BTSL, so it cannot apply to {subject}"
        raise InputError("fairness", message, one.where, "check that property in a run of its own")


def _noted(result: Result, notes: tuple[str, ...]) -> Result:
    return replace(result, notes=notes + result.notes)
