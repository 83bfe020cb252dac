"""Commands for equivalence: `compare` and `minimize`."""

from typing import Any

import click

from ..api.equivalence import REDUCTIONS, refuse_format
from ..api.model import Model
from ..checking.comparison import EQUIVALENCES
from ..errors import InputError
from .common import Invocation, model_command


def _node_names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    names = [name.strip() for item in given for name in item.split(",") if name.strip()]
    if given and not names:
        raise click.BadParameter("name one node or more, such as A,B")
    return names or None


_keep = click.option("--keep", metavar="A,B", multiple=True, callback=_node_names, help="Hide all other nodes.")


@click.command()
@model_command
@click.argument("other", metavar="[OTHER]", required=False, type=click.Path(readable=False))
@click.option("--with", "other_system", metavar="NAME", help="The module or circuit within OTHER, or else MODEL.")
@click.option("--equivalence", type=click.Choice(list(EQUIVALENCES)), default="strong", show_default=True)
@_keep
def compare(
    invocation: Invocation, other: str | None, other_system: str | None, equivalence: str, keep: list[str] | None
) -> int:
    """Decide whether two models behave alike; if not, give a formula that tells them apart.

    -D, --data-domain and --product apply to whichever side knows them.

    \b
    Example:
      reoverify compare circuit.rsl stub.carml --equivalence branching
    """
    if other is None and other_system is None:
        raise InputError("usage", "there is nothing to compare with", None, "name a second file, or a system by --with")
    second = Invocation(other or invocation.path, invocation.options | {"system": other_system}, invocation.as_json)
    (left, refused), (right, refused_too) = _load_leniently(invocation), _load_leniently(second)
    for option in refused:
        if option in refused_too:
            raise min(refused[option], refused_too[option], key=lambda error: error.code == "usage")
    result = left.compare(right, equivalence, keep)
    invocation.give(result)
    return int(not result)


def _load_leniently(invocation: Invocation) -> tuple[Model, dict[str, InputError]]:
    """The model, without the options that it refuses; and for each of those, why."""
    options: Any = dict(invocation.options)
    refused: dict[str, InputError] = {}
    while True:
        try:
            return Invocation(invocation.path, options, invocation.as_json).load(), refused
        except InputError as error:
            if not (option := _refused_option(error, options)):
                raise
            refused[option] = error
            options["defines"] = {name: text for name, text in options["defines"].items() if f"-D {name}" != option}
            options |= {option: None} if option in options else {}


def _refused_option(error: InputError, options: Any) -> str | None:
    """Not one that has a slip in it, which would be wrong for either side."""
    for name in options["defines"]:
        if error.message.startswith("-D does not") or (
            error.code == "unknown-name" and error.message.startswith(f"-D {name}:")
        ):
            return f"-D {name}"
    for option in ("data_domain", "product"):
        flag = f"--{option.replace('_', '-')}"
        unknown = (
            option == "product" and error.code == "unknown-name" and error.where and error.where.source.name == flag
        )
        if options[option] and (unknown or error.message.startswith(f"{flag} does not")):
            return option
    return None


@click.command()
@click.option("--equivalence", type=click.Choice(REDUCTIONS), default="strong", show_default=True)
@_keep
@click.option("-o", "--output", metavar="FILE", help="Write the result as a .carml stub, an FTS in .dot, or .aut.")
@model_command
def minimize(invocation: Invocation, equivalence: str, keep: list[str] | None, output: str | None) -> None:
    """Merge the states that behave alike.

    \b
    Example:
      reoverify minimize circuit.rsl --keep A,B --equivalence branching -o stub.carml
    """
    model = invocation.load()
    if output is not None:
        invocation.output(output)
        refuse_format(output)
    reduced = model.minimize(equivalence, keep)
    invocation.report = reduced.to_json()
    invocation.say(str(reduced))
    if output is not None:
        reduced.save(output)
        invocation.wrote(output)
