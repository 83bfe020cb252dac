"""What all commands share: the options that pick a model, limits and output."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, TypeVar

import click

from .. import limits
from ..api.files import refuse_unwritable
from ..api.loading import Options, load_from
from ..api.model import Model
from ..api.reports import Result
from ..engines.features.products import Products
from ..engines.portfolio import warm_up
from ..engines.schedule import ENGINES
from ..errors import InputError, LimitError
from ..language.sources import DISK, Recording
from ..memory import size_in_bytes
from ..supervision import Conditions, Task, current_conditions
from ..writers import json, text
from . import console

T = TypeVar("T")
_PATIENCE_FOR_COUNTS = 30.0
_MOMENT = 0.01


def _size(_: click.Context, __: click.Parameter, given: str | None) -> int | None:
    return None if given is None else size_in_bytes(given)


def _seconds(_: click.Context, __: click.Parameter, given: float | None) -> float | None:
    if given is not None and not given > 0:
        raise click.BadParameter("write a number of seconds above 0")
    return given


def _pairs(_: click.Context, __: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    pairs = [item.partition("=") for item in given]
    if not all(name.strip() and value.strip() for name, ___, value in pairs):
        raise click.BadParameter("write name=value")
    return {name.strip(): value for name, ___, value in pairs}


def _definitions(context: click.Context, parameter: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    pairs = _pairs(context, parameter, given)
    if context.command.name != "sweep" and any(re.match(r"\s*-?\d+\s*\.\.", value) for value in pairs.values()):
        raise click.BadParameter("write one value, or use 'reoverify sweep' for a range")
    return pairs


_MODEL_OPTIONS = [
    click.option("--system", metavar="NAME", help="The module or circuit; without MODEL, a built-in one."),
    click.option("-D", "defines", metavar="NAME=VALUE", multiple=True, callback=_definitions, help="Override a CONST."),
    click.option("-I", "includes", metavar="DIR", multiple=True, help="Look for included files here too."),
    click.option("--data-domain", metavar="TYPE", help="Override the type Data, e.g. 'int(0,3)'."),
    click.option(
        "--type",
        "types",
        metavar="NAME=TYPE",
        multiple=True,
        callback=_pairs,
        help="A type for formulas to use.",
    ),
    click.option("--feature-model", metavar="FILE", help="Give the family this feature model: .uvl, .xml or .dimacs."),
    click.option("--product", metavar="EXPR", help="Only the products that match, e.g. 'Fast & !Log'."),
    click.option(
        "--script-limit",
        metavar="N",
        type=click.IntRange(1),
        default=limits.SCRIPT_STEPS,
        help="Steps that circuit scripts may take.",
    ),
    click.option("--timeout", metavar="SECONDS", type=float, callback=_seconds, help="Give up after this time."),
    click.option("--memory", metavar="SIZE", callback=_size, help="Give up above this much memory, e.g. 4G."),
    click.option("--engine", type=click.Choice(ENGINES), help="Use only this engine; by default the first to answer."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
]


class Invocation:
    """One run of a command: the model that it names, and what it has to report."""

    def __init__(self, path: str | None, options: Options, as_json: bool) -> None:
        self.path, self.options, self.as_json = path, options, as_json
        self.sources = Recording(DISK)
        self.report: dict[str, Any] = {}
        self._uncounted: list[tuple[str, Products, dict[str, Any]]] = []
        """The properties that were answered without a slow count, each with its failing products and its JSON."""

    def run(self, work: Callable[[], T], quietly: bool = False, may_fork: bool = True) -> T:
        """Runs work within the limits that the options set, and shows its progress."""
        progress = console.PROGRESS.show if console.is_terminal(sys.stderr) and not quietly else None
        options: Any = self.options
        try:
            conditions = Conditions(options["timeout"], options["memory"], progress, may_fork=may_fork)
            started, outcome = conditions.clock(), Task(work, conditions).supervise()
            left = (conditions.timeout or float("inf")) - (conditions.clock() - started)
            if self._uncounted:
                self._count_products(conditions._replace(timeout=min(max(left, _MOMENT), _PATIENCE_FOR_COUNTS)))
            return outcome
        except KeyboardInterrupt:
            # Click would print an empty line, under the progress.
            raise click.Abort from None

    def _count_products(self, conditions: Conditions) -> None:
        """All verdicts have been given, so a count that does not end in time changes nothing about them."""

        def count() -> None:
            for subject, failing, entry in self._uncounted:
                self.say(f"'{subject}' holds in {text.share(failing)}.")
                entry["products"] = json.products(failing)

        try:
            Task(count, conditions).supervise()
        except LimitError:
            self.say("The products were not counted in time. 'reoverify products' waits for as long as it takes.")

    def load(self, likely_engines: Sequence[str] = ()) -> Model:
        pinned = self.options.get("engine")
        warm_up([pinned] if pinned and likely_engines else likely_engines, current_conditions())
        if self.path is None and not self.options.get("system"):
            raise InputError("usage", "no model is given", None, "name a file, or a built-in with --system")
        return load_from(self.sources, self.path, self.options)

    def output(self, path: str | None) -> None:
        """Refuse an output file before the work for it is done."""
        if path is not None:
            refuse_unwritable(path, self.sources.texts)

    def say(self, message: str) -> None:
        """Prints, unless JSON is asked for."""
        if not self.as_json:
            console.echo(message)

    def wrote(self, path: str) -> None:
        self.report["wrote"] = path
        self.say(f"Wrote {path}.")

    def give(self, result: Result, hidden: bool = False, stats: bool = False) -> None:
        figures = result.stats if stats else None
        entry = json.result(result, hidden) if self.as_json else {}
        if result.failing is not None and not result.failing.is_counted:
            self._uncounted.append((result.name or result.text, result.failing, entry))
        if self.as_json:
            entry |= {"stats": figures._asdict()} if figures else {}
            self.report.setdefault("results", []).append(entry)
        else:
            console.echo(text.result(result, hidden), colour="green" if result else "red")
            if figures:
                console.echo(text.stats(figures))


def model_command(function: Callable[..., int | None]) -> Callable[..., int | None]:
    """Adds the options that pick a model, and runs the command within its limits. It gives the exit status."""

    @wraps(function)
    def command(path: str | None, as_json: bool, **given: Any) -> int | None:
        invocation = Invocation(path, _popped_options(given), as_json)
        try:
            return invocation.run(lambda: function(invocation, **given), quietly=given.get("interactive", False))
        finally:
            click.get_current_context().obj.update(invocation.report)

    model = click.argument("path", metavar="[MODEL]", required=False, type=click.Path(readable=False))
    return with_options([model, *_MODEL_OPTIONS], command)


def models_command(function: Callable[..., int]) -> Callable[..., int]:
    """The same for a command that takes several models, and that runs the invocation of each itself."""

    @wraps(function)
    def command(paths: tuple[str, ...], as_json: bool, **given: Any) -> int:
        options, report = _popped_options(given), click.get_current_context().obj
        invocations = [Invocation(path, options, as_json) for path in dict.fromkeys(paths) or [None]]
        try:
            return function(invocations, **given)
        finally:
            each = [{"file": one.path} | one.report for one in invocations]
            report.update({"models": each} if len(each) > 1 else invocations[0].report)

    models = click.argument("paths", metavar="[MODEL]...", nargs=-1, type=click.Path(readable=False))
    return with_options([models, *_MODEL_OPTIONS], command)


def _popped_options(given: dict[str, Any]) -> Any:
    return {name: given.pop(name) for name in Options.__annotations__}


def with_options(options: Sequence[Callable[..., Any]], command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(options):
        command = option(command)
    return command
