"""The command line, thin over the public API."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

import click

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
}


class _Commands(click.Group):
    """Imports only the module of the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{_COMMANDS[cmd_name]}"), cmd_name) if cmd_name in _COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reoverify")
def reoverify() -> None:
    """A model checker for Reo connectors, product families and team automata.

    \b
    Example:
      reoverify check circuit.rsl --ltl "G !stopped"

    Exit status: 0 all holds, 1 something fails, 2 bad input, 3 a limit was reached.
    """


def main() -> None:
    # Nearly all objects live until the end, so looking for garbage among them is wasted.
    gc.set_threshold(500_000, 50, 50)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    status = 0
    try:
        reoverify(prog_name="reoverify")
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else 0
    with suppress(OSError):
        sys.stdout.flush()
    # Work that ran into a limit may still be inside a diagram operation, and freeing diagrams takes time.
    os._exit(status)
