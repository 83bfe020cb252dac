"""Commands for families: `lint` and `products`."""

import sys
from itertools import islice

import click

from ..errors import InputError
from ..supervision import checkpoint
from ..writers import json, product_list
from ..writers.columns import counted
from . import console
from .common import Invocation, model_command


@click.command()
@click.option("--fix", is_flag=True, help="Write an FTS without dead, false optional or hidden parts; needs -o.")
@click.option("-o", "--output", metavar="FILE", help="The .dot file for --fix.")
@model_command
def lint(invocation: Invocation, fix: bool, output: str | None) -> int:
    """Find dead and false optional transitions, hidden deadlocks, and dead and starving nodes.

    \b
    Example:
      reoverify lint vending.dot --fix -o fixed.dot
    """
    from ..api.lint import fixed_ending

    if fix != (output is not None):
        raise InputError("usage", "--fix and -o go together", None, "write --fix -o fixed.dot")
    if output is not None:
        fixed_ending(output)
    model = invocation.load()
    invocation.output(output)
    found = model.lint()
    if invocation.as_json:
        invocation.report = found.to_json()
    else:
        invocation.say(str(found))
    if output is not None:
        found.fix(output)
        invocation.wrote(output)
    return int(not found.clean)


@click.command()
@click.option("--csv", is_flag=True, help="Print CSV: a column for each feature, with 1 where a product has it.")
@click.option("--limit", type=click.IntRange(0, sys.maxsize), default=100, show_default=True, help="The most to list.")
@model_command
def products(invocation: Invocation, csv: bool, limit: int) -> None:
    """Count the products of a family, and list them.

    \b
    Example:
      reoverify products coffee.uvl --product 'Tea & !Dollar' --csv
    """
    if csv and invocation.as_json:
        raise InputError("usage", "--csv and --json exclude each other")
    model = invocation.load()
    network, found = model.network, model.products()
    features, listed = network.features.names, islice(found, limit)
    rest = f"Only the first {limit:,} are listed; raise --limit for more." if found.count > limit > 0 else ""
    checkpoint("listing products")
    if invocation.as_json:
        chosen = [json.chosen(network, product) for product in listed]
        invocation.report = {"products": json.digits(found.count), "features": list(features), "list": chosen}
    elif csv:
        invocation.say(product_list.csv_line(features))
        for product in listed:
            invocation.say(",".join("01"[name in product] for name in features))
        if rest:
            console.echo(rest, aside=True)
    else:
        head = f"{network.name}: {counted(found.count, 'product')}"
        invocation.say("\n".join(filter(None, [head, *product_list.table(features, list(listed)), rest])))
