"""Answers as text for a terminal."""

from textwrap import indent

from ..engines.features.products import Products
from ..engines.portfolio import Stats
from ..engines.results import Info, Result
from ..model.network import Network
from ..model.spelling import amount, listing
from . import json
from .columns import WIDTH, counted, filled

_MOST_LISTED = 8


def headline(network: Network, sides: json.Interface, states: int | None, products: int | None) -> str:
    counts = [counted(count, noun) for count, noun in ((states, "state"), (products, "product")) if count is not None]
    held = [
        f"{verb} {listing(sides[side], _MOST_LISTED)}"
        for verb, side in (("writes", "inputs"), ("reads", "outputs"))
        if sides[side]
    ]
    parts = [", ".join(counts) or "states not counted", *([f"the environment {'; '.join(held)}"] if held else [])]
    parts += [f"left open: {listing(sides['open'], _MOST_LISTED)}"] if "open" in sides else []
    notes = list(network.notes)
    if network.features.names and not network.instances:
        notes.append("this model has features but no behaviour; 'reoverify products' lists its products")
    return "\n".join([f"{network.name}: {'; '.join(parts)}", *(f"note: {note}" for note in notes)])


def info(found: Info, sides: json.Interface) -> str:
    network = found.network
    rows = {
        name: json.digits(count)
        for name in ("states", "transitions", "deadlocks", "products")
        if (count := getattr(found, name)) is not None
    }
    lists = sides | {"features": list(network.features.names)}
    lists["variables"] = [
        f"{name}: {type[:40]}{'…' * (len(type) > 40)}" for name, type in json.variables(network).items()
    ]
    rows |= {name: "\n".join(filled(items, WIDTH - 14)) for name, items in lists.items() if items}
    if found.diagram_nodes is not None and found.state_bits is not None:
        rows["diagram"] = f"{counted(found.diagram_nodes, 'node')} over {counted(found.state_bits, 'state bit')}"
    lines = [f"  {name:<12}{indent(value, ' ' * 14).lstrip()}" for name, value in rows.items()]
    return "\n".join([network.name, *lines, *(f"note: {note}" for note in network.notes)])


def stats(figures: Stats) -> str:
    others = (f"    {name}: {reached}" for name, reached in figures.others.items())
    return "\n".join([f"  Answered by {figures.engine} in {figures.seconds:.2f} s.", *others])


def _products(failing: Products) -> str:
    """It does not wait for a slow count."""
    where = f"fails where {failing}" if failing and ~failing else ""
    if failing.is_counted:
        return f"It holds in {share(failing)}{where and f', and {where}'}."
    return f"It {where}." if where else f"It holds in {'no product' if failing else 'all products'}."


def share(failing: Products) -> str:
    """How many products are not among these."""
    holding, total = failing.total - failing.count, counted(failing.total, "product")
    if failing.count:
        return f"{amount(holding) if holding else 'none'} of {total}"
    return f"all {total}" if holding > 1 else "the one product"


def result(found: Result, hidden: bool = False, with_evidence: bool = True) -> str:
    head = f"{found.verdict}: {f'{found.name}: ' if found.name else ''}{found.text}{' (vacuous)' * found.vacuous}"
    if found.expected:
        head += " (as expected)" if found.as_expected else " (but it is expected to fail)"
    lines = list(found.notes)
    if (failing := found.failing) is not None:
        lines.insert(0, _products(failing))
    if found.evidence and with_evidence:
        from .evidence.text import evidence_text

        lines.append(evidence_text(found.network, found.evidence, hidden))
    return "\n".join([head, *(indent(line, "  ") for line in lines)])
