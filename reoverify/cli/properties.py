"""The options that say what to check, for `check` and `sweep`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..api.asking.questions import Settings
from ..api.model import Model, as_property
from ..errors import InputError, Location, Source
from ..language.sources import Sources
from ..model.network import Property
from ..model.teams import TEAM_PROPERTIES
from .common import with_options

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
    return with_options(_PROPERTY_OPTIONS, command)


def asked_properties(model: Model, given: dict[str, Any], sources: Sources) -> tuple[list[Property], Settings]:
    """The properties that the options name; else the file's; else freedom from deadlock."""
    asked = [as_property("deadlock", "")] if given["deadlock"] else []
    asked += [as_property(logic, _formula(one, sources)) for logic in _LOGICS for one in given[logic]]
    asked += [*(_vereofy(one, sources) for one in given["formula"])]
    asked += [one for name in given["property"] for one in model.named(name)]
    fairness = tuple(as_property(kind, _formula(one, sources)) for kind in _FAIRNESS for one in given[kind])
    settings = Settings(fairness, given.get("witness", False), given["allow_unknown_actions"])
    return asked or model.usual_properties(), settings


def title(asked: Property) -> str:
    return asked.name or " ".join(asked.text.split()) or "no deadlock"


def _formula(given: str, sources: Sources) -> str | Source:
    return sources.read(Path(given[1:])) if given.startswith("@") else given


def _vereofy(given: str, sources: Sources) -> Property:
    source = found if isinstance(found := _formula(given, sources), Source) else Source("--formula", given)
    if not (match := re.fullmatch(rf"\s*({'|'.join(_VEREOFY_LOGICS)})\s*<<(.*)>>\s*", source.text, re.S)):
        raise InputError("syntax", "expected LTL<< … >>, or CTL, BTSL, ASL or BISIM", Location(source, 0))
    return Property(_VEREOFY_LOGICS[match[1]], Location(source, match.start(2)), match.end(2))
