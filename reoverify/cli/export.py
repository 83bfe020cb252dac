"""`reoverify export`."""

from typing import Literal

import click

from ..api.exporting import export_ending
from .common import Invocation, model_command


@click.command()
@click.option(
    "-o", "--output", metavar="FILE", required=True, help="A .aut, .dot (FTS), .mcrl2, .rsl, .smv or .vmc file."
)
@click.option("--io", is_flag=True, help="For .aut: write inputs as ?A and outputs as !B, for conformance testing.")
@click.option(
    "--traversal",
    type=click.Choice(["depth", "breadth"]),
    help="For .mcrl2: the order in which the nodes are joined.  [default: depth]",
)
@model_command
def export(invocation: Invocation, output: str, io: bool, traversal: Literal["depth", "breadth"] | None) -> None:
    """Write a model in another tool's format, which the extension picks.

    \b
    Example:
      reoverify export circuit.rsl -o circuit.mcrl2 --traversal breadth
    """
    export_ending(output, io, traversal is not None)
    model = invocation.load()
    invocation.output(output)
    model.export(output, io, traversal or "depth")
    invocation.wrote(output)
