"""The command line, thin over the public API."""

import atexit
import json
import os
import sys
from contextlib import suppress
from importlib import import_module
from itertools import takewhile
from typing import Any

import click

from ..errors import InputError, InternalError, ReoverifyError, did_you_mean
from ..supervision import Conditions
from . import console
from .failing import fail

_INTERRUPTED = 130
_READER_GONE = 141

_COMMANDS = {
    "check": "check",
    "info": "explore",
    "draw": "explore",
    "simulate": "explore",
    "compare": "equivalence",
    "minimize": "equivalence",
    "lint": "families",
    "products": "families",
    "export": "export",
    "sweep": "sweep",
    "examples": "examples",
    "lsp": "lsp",
}
_WITH_ENGINES = ("check", "info", "compare", "minimize", "lint", "products")


class _Commands(click.Group):
    """Imports only the module of the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{_COMMANDS[cmd_name]}"), cmd_name) if cmd_name in _COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if (name := args[0]) not in _COMMANDS and not ctx.resilient_parsing:
            advice = f"put a command first, as in: reoverify check {name}" if "." in name else None
            advice = advice or did_you_mean(name, _COMMANDS) or f"the commands are {', '.join(_COMMANDS)}"
            raise InputError("usage", f"there is no command '{name}'", None, advice)
        if name in _WITH_ENGINES and not ctx.resilient_parsing:
            from ..engines.portfolio import warm_up

            # The other core imports the diagrams while this one imports the readers.
            warm_up(["bdd"], Conditions(may_fork=True))
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reoverify")
def reoverify() -> None:
    """A model checker for Reo connectors, protocols with data, product families and team automata.

    \b
    Example:
      reoverify check circuit.rsl --ltl "G !stopped"

    Exit status: 0 all holds, 1 something fails, 2 bad input, 3 a limit was reached.
    """


def main() -> None:
    console.prepare()
    report: dict[str, Any] = {}
    try:
        status = _run(report)
        # Looked for here, since a line that cannot be parsed has its error reported as JSON too.
        if "--json" in takewhile("--".__ne__, sys.argv[1:]) and report:
            console.echo(json.dumps(report))
    except console.ReaderGone:
        status = _READER_GONE
    except ReoverifyError as error:
        status = fail(error, report)
    except KeyboardInterrupt:
        status = _INTERRUPTED
    with suppress(OSError):
        sys.stdout.flush()
    # Work that ran into a limit may still be inside a diagram operation, and freeing diagrams takes time.
    # So only the handlers that end child processes get their turn.
    atexit._run_exitfuncs()
    os._exit(status)


def _run(report: dict[str, Any]) -> int:
    """Turns whatever happens into an exit status, and into messages that `report` repeats."""
    try:
        return reoverify.main(prog_name="reoverify", standalone_mode=False, obj=report) or 0
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else 0
    except click.exceptions.NoArgsIsHelpError as error:
        console.echo(error.format_message(), aside=True)
        return error.exit_code
    except click.UsageError as error:
        message = error.format_message()
        advice = f"see '{error.ctx.command_path if error.ctx else 'reoverify'} --help'"
        if isinstance(error, click.NoSuchOption) and error.option_name == "--invariant":
            advice = "check an invariant with --ctl 'AG (…)'"
        return fail(InputError("usage", message[:1].lower() + message[1:].removesuffix("."), None, advice), report)
    except ReoverifyError as error:
        return fail(error, report)
    except (KeyboardInterrupt, click.Abort):
        fail(ReoverifyError("interrupted", "interrupted"), report)
        return _INTERRUPTED
    except Exception as error:
        if os.environ.get("REOVERIFY_DEBUG"):
            raise
        return fail(InternalError(repr(error)), report)
    finally:
        console.PROGRESS.clear()
