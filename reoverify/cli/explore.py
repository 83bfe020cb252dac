"""Commands for looking at a model: `info`, `draw` and `simulate`."""

import sys
from typing import Any

import click

from ..api.model import Model
from ..api.reports import Run
from ..errors import InputError
from . import console
from .common import Invocation, model_command

_MOST_CHOICES = 20


@click.command()
@click.option("--transitions", is_flag=True, help="Count the transitions too.")
@model_command
def info(invocation: Invocation, transitions: bool) -> None:
    """Show a model's interface and variables, and count its states.

    \b
    Example:
      reoverify info --system FIFO1 --transitions
    """
    found = invocation.load(["bdd", "explicit"]).info(transitions)
    invocation.report = found.to_json()
    invocation.say(str(found))


@click.command()
@click.option("--circuit", is_flag=True, help="The circuit, in Reo's notation.")
@click.option("--automaton", is_flag=True, help="The reachable states and their steps.")
@click.option("--features", is_flag=True, help="The feature diagram.")
@click.option("-o", "--output", metavar="FILE", required=True, help="A .dot, .svg or .png file.")
@model_command
def draw(invocation: Invocation, output: str, **views: bool) -> None:
    """Draw a model. Without a view, the one that suits it.

    \b
    Example:
      reoverify draw circuit.rsl --circuit -o circuit.svg
    """
    from ..writers.pictures.views import picture_ending

    chosen: list[Any] = [view for view, given in views.items() if given]
    if len(chosen) > 1:
        raise InputError("usage", f"--{chosen[0]} and --{chosen[1]} exclude each other", None, "draw one at a time")
    picture_ending(output)
    model = invocation.load()
    invocation.output(output)
    model.draw(output, *chosen)
    invocation.wrote(output)


@click.command()
@click.option("--steps", type=click.IntRange(0), default=20, show_default=True, help="The length of a random run.")
@click.option("--seed", type=int, help="Makes the run repeatable.")
@click.option("--interactive", is_flag=True, help="List the possible steps, and let you choose or undo.")
@click.option("--show-hidden", is_flag=True, help="Show the flow at hidden nodes.")
@click.option("-o", "--output", metavar="FILE", help="Write it as .html, .svg, .sequence.svg, .png, .dot or .itf.json.")
@model_command
def simulate(
    invocation: Invocation, steps: int, seed: int | None, interactive: bool, show_hidden: bool, output: str | None
) -> None:
    """Run a model, at random or step by step.

    \b
    Example:
      reoverify simulate circuit.rsl --steps 10 --seed 1
    """
    from ..writers.evidence.text import evidence_text

    if output is not None:
        from ..writers.evidence.files import evidence_ending

        evidence_ending(output)
    model = invocation.load()
    invocation.output(output)
    run = _converse(model, seed, show_hidden, invocation.as_json) if interactive else model.simulate(steps, seed)
    invocation.report = run.to_json(show_hidden) if invocation.as_json else {}
    invocation.say(evidence_text(model.network, run.evidence, show_hidden))
    if output:
        run.save(output, show_hidden)
        invocation.wrote(output)


def _converse(model: Model, seed: int | None, hidden: bool, aside: bool) -> Run:
    simulation = model.simulation(seed)
    while True:
        steps = simulation.choices(_MOST_CHOICES)
        for number, choice in enumerate(steps, 1):
            console.echo(f"{number:>3}  {choice.text(hidden)}", aside)
        if not steps or not steps.complete:
            console.echo("     … and more" if steps else "Deadlock: no step is possible here.", aside)
        console.echo("number, r(andom), u(ndo) or q(uit): ", aside, end="")
        if not (line := sys.stdin.readline()):
            console.echo(line := "q", aside)
        reply = line.strip().lower()
        if reply in ("q", "quit"):
            return simulation.run()
        if reply in ("u", "undo"):
            simulation.undo()
        elif reply in ("r", "random") and (chosen := simulation.random_choice()):
            simulation.choose(chosen)
        elif reply in map(str, range(1, len(steps) + 1)):
            simulation.choose(steps[int(reply) - 1])
        else:
            console.echo("That is none of the choices.", aside)
