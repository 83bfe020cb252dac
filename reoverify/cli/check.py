"""`reoverify check`."""

import re
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from ..api.model import Model, as_property
from ..api.reports import Result
from ..checking.questions import Settings
from ..errors import InputError, Location, Source
from ..language.sources import read_source
from ..model.network import Property
from ..model.teams import TEAM_PROPERTIES
from ..writers import json, text
from .common import Invocation, model_command

if TYPE_CHECKING:
    from ..api.jobs import Job

_LOGICS = ("ltl", "ctl", "mu", "actl", "team")
_FAIRNESS = ("fair", "weak_fair", "strong_fair")
_VEREOFY_LOGICS = {"LTL": "ltl", "CTL": "ctl", "BTSL": "ctl", "ASL": "ctl", "BISIM": "bisim"}

_PROPERTY_OPTIONS = [
    click.option("--deadlock", is_flag=True, help="No reachable state is without a step."),
    click.option("--ltl", metavar="F", multiple=True, help="An LTL formula. @FILE reads any formula from a file."),
    click.option("--ctl", metavar="F", multiple=True, help="A CTL, BTSL or ASL formula."),
    click.option("--mu", metavar="F", multiple=True, help="A mu-calculus formula, in mCRL2's syntax."),
    click.option("--actl", metavar="F", multiple=True, help="A v-ACTL formula, in VMC's syntax."),
    click.option("--team", type=click.Choice(TEAM_PROPERTIES), multiple=True, help="A property of a team."),
    click.option("--property", metavar="NAME", multiple=True, help="One of the file's PROPERTYs."),
    click.option("--formula", metavar="F", multiple=True, help="Vereofy's LTL<< … >>, or CTL, BTSL, ASL, BISIM."),
    click.option("--fair", metavar="P", multiple=True, help="Only runs on which P holds infinitely often."),
    click.option("--weak-fair", metavar="P", multiple=True, help="A step P that stays enabled is taken."),
    click.option(
        "--strong-fair", metavar="P", multiple=True, help="A step P that is enabled again and again is taken."
    ),
    click.option("--allow-unknown-actions", is_flag=True, help="Let --actl name actions that the model lacks."),
]


def property_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_PROPERTY_OPTIONS):
        command = option(command)
    return command


def job_options(command: Callable[..., Any]) -> Callable[..., Any]:
    local = click.option(
        "--jobs", metavar="N", type=click.IntRange(1), help="Local processes; one per core by default."
    )
    return local(click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask cluster.")(command))


def refuse_missing_cluster(scheduler: str | None) -> None:
    if scheduler and not find_spec("distributed"):
        advice = "pip install 'reoverify[cluster]', or leave it out to use this machine"
        raise InputError("missing-extra", "--scheduler needs the extra 'cluster' (Dask)", None, advice)


def checked_job(invocation: Invocation, model: Model, asked: list[Property], settings: Settings) -> "Job":
    """Slips in the properties show here, once, and not in every job."""
    from ..api.jobs import Job

    for one in asked:
        if one.logic == "bisim":
            raise InputError("usage", "BISIM<< … >> cannot be split into jobs", one.where, "use reoverify compare")
        model.prepare(one, settings)
    return Job(invocation.path, invocation.options, asked, settings)


def asked_properties(model: Model, given: dict[str, Any]) -> tuple[list[Property], Settings]:
    """The properties that the options name; else the file's; else freedom from deadlock."""
    asked = [as_property("deadlock", "")] if given["deadlock"] else []
    asked += [as_property(logic, _formula(one)) for logic in _LOGICS for one in given[logic]]
    asked += [*map(_vereofy, given["formula"]), *map(model.named, given["property"])]
    fairness = tuple(as_property(kind, _formula(one)) for kind in _FAIRNESS for one in given[kind])
    settings = Settings(fairness, given.get("witness", False), given["allow_unknown_actions"])
    return asked or list(model.network.properties) or [as_property("deadlock", "")], settings


def _formula(given: str) -> str | Source:
    return read_source(Path(given[1:])) if given.startswith("@") else given


def _vereofy(given: str) -> Property:
    source = found if isinstance(found := _formula(given), Source) else Source("--formula", given)
    if not (match := re.fullmatch(rf"\s*({'|'.join(_VEREOFY_LOGICS)})\s*<<(.*)>>\s*", source.text, re.S)):
        raise InputError("syntax", "expected LTL<< … >>, or CTL, BTSL, ASL or BISIM", Location(source, 0))
    return Property(_VEREOFY_LOGICS[match[1]], Location(source, match.start(2)), match.end(2))


@click.command()
@property_options
@click.option("--witness", is_flag=True, help="Give evidence for properties that hold, too.")
@click.option("--show-hidden", is_flag=True, help="Show the flow at hidden nodes in traces.")
@click.option(
    "--counterexample", metavar="FILE", help="Write the first evidence as .dot, .svg, .png, .html or .itf.json."
)
@click.option("--ltl-counterexample-dot", metavar="FILE", help="Vereofy's way to write it as DOT.")
@click.option("--to-dot", metavar="FILE", help="Vereofy's way to draw the automaton.")
@click.option("--circuit-dot", metavar="FILE", help="Vereofy's way to draw the circuit.")
@click.option("--load-builtins", is_flag=True, help="For Vereofy's sake; the built-ins are always loaded.")
@click.option("--slices", metavar="K", type=click.IntRange(1, 10_000), help="Split a family into K jobs.")
@job_options
@model_command
def check(invocation: Invocation, **given: Any) -> int:
    """Check properties: those given, else the file's PROPERTYs, else --deadlock.

    \b
    Example:
      reoverify check circuit.rsl --deadlock --ltl "G (A -> F B)"
    """
    if not given["slices"] and (given["jobs"] or given["scheduler"]):
        raise InputError("usage", "--jobs and --scheduler need --slices")
    refuse_missing_cluster(given["scheduler"])
    model = invocation.load()
    asked, settings = asked_properties(model, given)
    answers = (
        _in_slices(invocation, model, asked, settings, given)
        if given["slices"]
        else _in_turn(invocation, model, asked, settings)
    )
    files = _evidence_files(invocation, given)
    views: dict[Literal["automaton", "circuit"], str] = {"automaton": given["to_dot"], "circuit": given["circuit_dot"]}
    for view, path in views.items():
        if path is not None:
            invocation.output(path)
            model.draw(path, view, "dot")
    results: list[Result] = []
    for result in answers:
        results.append(result)
        if len(results) == 1:
            _introduce(invocation, model)
        invocation.give(results[-1], given["show_hidden"])
    shown = next((result.run for result in sorted(results, key=bool) if result.run), None)
    for path, format in files:
        if shown:
            shown.save(path, given["show_hidden"], format)
            invocation.wrote(path)
        else:
            invocation.say(f"There is no evidence to write to {path}.")
    return int(not all(results))


def _in_turn(invocation: Invocation, model: Model, asked: list[Property], settings: Settings) -> Iterator[Result]:
    def prepared(one: Property) -> Callable[[], Result]:
        if one.logic != "bisim":
            return model.prepare(one, settings)
        other = Invocation(invocation.path, invocation.options | {"system": one.text}, invocation.as_json).load()
        return lambda: model.compare(other)

    return (run() for run in [prepared(one) for one in asked])


def _in_slices(
    invocation: Invocation, model: Model, asked: list[Property], settings: Settings, given: dict[str, Any]
) -> Iterator[Result]:
    from ..api.slices import check_in_slices

    job = checked_job(invocation, model, asked, settings)
    return check_in_slices(model, job, given["slices"], given["jobs"], given["scheduler"])


def _evidence_files(invocation: Invocation, given: dict[str, Any]) -> list[tuple[str, str | None]]:
    if given["counterexample"] is not None:
        from ..writers.evidence_files import check_evidence_name

        check_evidence_name(given["counterexample"])
    files = [
        (path, format)
        for path, format in ((given["counterexample"], None), (given["ltl_counterexample_dot"], "dot"))
        if path is not None
    ]
    for path, _ in files:
        invocation.output(path)
    return files


def _introduce(invocation: Invocation, model: Model) -> None:
    checker = model.checker
    states = checker.system.count_states(checker.reachable) if checker.system.explored else None
    invocation.report |= {} if states is None else {"states": json.digits(states)}
    invocation.report |= {"notes": list(model.network.notes)} if model.network.notes else {}
    products = model.products().count if checker.is_family else None
    invocation.say(text.headline(model.network, model.interface(), states, products))
