"""What all commands share: the options that pick a model, limits, output and exit status."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from .. import limits
from ..api.files import refuse_input
from ..api.loading import Options, builtin, load
from ..api.model import Model
from ..api.reports import Result, Run
from ..errors import InputError, InternalError, ReoverifyError
from ..language.parsing import FILES_READ
from ..model.evaluation import Fault
from ..model.traces import Evidence
from ..writers import text

_INTERRUPTED = 130
_UNITS = {"": 20, "K": 10, "M": 20, "G": 30, "T": 40}


def _size(_: click.Context, __: click.Parameter, given: str | None) -> int | None:
    if given is None:
        return None
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) *([KMGT]?)(?:I?B)?", given.strip().upper())) or not float(match[1]):
        raise click.BadParameter("write a size such as 500M or 4G")
    return int(float(match[1]) * (1 << _UNITS[match[2]]))


def _definitions(_: click.Context, __: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    pairs = [item.partition("=") for item in given]
    if not all(name.strip() and value.strip() for name, _, value in pairs):
        raise click.BadParameter("write name=value")
    return {name.strip(): value for name, _, value in pairs}


_MODEL_OPTIONS = [
    click.argument("path", metavar="[MODEL]", required=False, type=click.Path(readable=False)),
    click.option("--system", metavar="NAME", help="The module or circuit; without MODEL, a built-in one."),
    click.option("-D", "defines", metavar="NAME=VALUE", multiple=True, callback=_definitions, help="Override a CONST."),
    click.option("-I", "includes", metavar="DIR", multiple=True, help="Look for included files here too."),
    click.option("--data-domain", metavar="TYPE", help="Override the type Data, e.g. 'int(0,3)'."),
    click.option("--product", metavar="EXPR", help="Only the products that match, e.g. 'Fast & !Log'."),
    click.option(
        "--script-limit",
        metavar="N",
        type=click.IntRange(1),
        default=limits.SCRIPT_STEPS,
        help="Steps that circuit scripts may take.",
    ),
    click.option(
        "--timeout", metavar="SECONDS", type=click.FloatRange(0, min_open=True), help="Give up after this time."
    ),
    click.option("--memory", metavar="SIZE", callback=_size, help="Give up above this much memory, e.g. 4G."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
]


class Invocation:
    """One run of a command: the model that it names, and what it has to report."""

    def __init__(self, path: str | None, options: Options, as_json: bool) -> None:
        self.path, self.options, self.as_json = path, options, as_json
        self.report: dict[str, Any] = {}
        self._progress_shown = False

    def load(self) -> Model:
        if self.path is not None:
            return load(self.path, **self.options)
        if not (system := self.options.get("system")):
            raise InputError("usage", "no model is given", None, "name a file, or a built-in with --system")
        return builtin(system, **self.options)

    def output(self, path: str | None) -> None:
        """Refuse an output file before the work for it is done."""
        if path is not None:
            refuse_input(path, FILES_READ)
            if not Path(path).absolute().parent.is_dir():
                raise InputError("output", f"cannot write {path}: its folder does not exist")

    def say(self, message: str) -> None:
        """Prints, unless JSON is asked for."""
        if not self.as_json:
            self.clear_progress()
            click.echo(message)

    def wrote(self, path: str) -> None:
        self.report["wrote"] = path
        self.say(f"Wrote {path}.")

    def give(self, result: Result, hidden: bool = False) -> None:
        if self.as_json:
            self.report.setdefault("results", []).append(result.to_json(hidden))
        else:
            verdict, rest = text.result(result, hidden).split(":", 1)
            colour = {} if os.environ.get("NO_COLOR") else {"fg": "green" if result else "red", "bold": True}
            self.say(f"{click.style(verdict, **colour) if colour else verdict}:{rest}")  # type: ignore[arg-type]

    def progress(self, activity: str, seconds: float) -> None:
        if seconds >= 1:
            self._progress_shown = True
            click.echo(f"\r{activity}… {seconds:.0f} s\x1b[K", nl=False, err=True)

    def clear_progress(self) -> None:
        if self._progress_shown:
            self._progress_shown = False
            click.echo("\r\x1b[K", nl=False, err=True)

    def fail(self, error: ReoverifyError) -> int:
        self.clear_progress()
        click.echo(str(error), err=True)
        self.report["errors"] = [error.to_json()]
        if isinstance(error, Fault) and error.network and error.trace:
            run = Run(error.network, Evidence("run", error.trace, notes=("The error is in the next step.",)), "")
            click.echo(str(run), err=True)
            self.report["errors"][0]["evidence"] = run.to_json()
        return error.exit_status


def model_command(function: Callable[..., int | None]) -> Callable[..., None]:
    """Adds the options that pick a model, and turns whatever happens into a message and an exit status.

    Where the work is done by jobs (a sweep, or slices), the limits on time and memory are each job's own.
    """

    @wraps(function)
    def command(path: str | None, as_json: bool, **given: Any) -> None:
        options: Any = {name: given.pop(name) for name in Options.__annotations__}
        invocation = Invocation(path, options, as_json)
        progress = invocation.progress if sys.stderr.isatty() and not given.get("interactive") else None
        in_jobs = given.get("slices", "jobs" in given)
        timeout, memory = (None, None) if in_jobs else (options["timeout"], options["memory"])
        try:
            status = limits.supervised(lambda: function(invocation, **given), timeout, memory, progress)
        except ReoverifyError as error:
            status = invocation.fail(error)
        except KeyboardInterrupt:
            invocation.fail(ReoverifyError("interrupted", "interrupted"))
            status = _INTERRUPTED
        except (BrokenPipeError, click.ClickException, click.Abort):
            raise
        except Exception as error:
            if os.environ.get("REOVERIFY_DEBUG"):
                raise
            status = invocation.fail(InternalError(f"{error!r}"))
        invocation.clear_progress()
        if as_json:
            click.echo(json.dumps(invocation.report))
        sys.exit(status or 0)

    for option in reversed(_MODEL_OPTIONS):
        command = option(command)
    return command
