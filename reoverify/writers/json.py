"""Answers as JSON values. Counts are decimal strings, because they outgrow doubles."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from ..engines.features.products import Products
from ..engines.results import Info, Result
from ..model.expressions import Expr
from ..model.network import Network


def digits(count: int) -> str:
    """`str` refuses integers of more than 4,300 digits."""
    return f"{Decimal(count):f}"


def products(failing: Products) -> dict[str, str | None]:
    """It does not wait for a slow count."""
    total, holding = (
        (digits(failing.total), digits(failing.total - failing.count)) if failing.is_counted else (None, None)
    )
    return {"total": total, "holding": holding, "failing": str(failing)}


def result(found: Result, hidden: bool = False) -> dict[str, Any]:
    answer: dict[str, Any] = {
        "property": found.text,
        "logic": found.logic,
        "verdict": found.verdict,
        "vacuous": found.vacuous,
    }
    if found.name:
        answer["name"] = found.name
    if found.expected:
        answer["expected"] = found.expected
    if (failing := found.failing) is not None:
        answer["products"] = products(failing)
    if found.notes:
        answer["notes"] = list(found.notes)
    answer |= found.details
    if found.evidence:
        from .evidence.json import evidence_json

        answer["evidence"] = evidence_json(found.network, found.evidence, hidden)
    return answer


def chosen(network: Network, product: frozenset[str]) -> list[str]:
    return [name for name in network.features.names if name in product]


Interface = dict[str, list[str]]


def interface(network: Network, possible: Callable[[Expr], bool]) -> Interface:
    """The visible nodes: those that the environment writes to in some product, those that it reads from, the rest.

    Ports that are left open to the environment are listed too, if there are any.
    """
    nodes = [network.nodes[node] for node in network.visible]
    sides = [(node.name, possible(node.supplied), possible(node.drained)) for node in nodes]
    unseen = [network.nodes[node] for node in network.open_ports]
    left_open = [node.name for node in unseen if possible(node.supplied) or possible(node.drained)]
    return {
        "inputs": [name for name, written, _ in sides if written],
        "outputs": [name for name, _, read in sides if read],
        "inner": [name for name, written, read in sides if not written and not read],
    } | ({"open": left_open} if left_open else {})


def variables(network: Network) -> dict[str, str]:
    return {
        network.variable_name(position, index): str(variable.type)
        for position, instance in enumerate(network.instances)
        for index, variable in enumerate(instance.automaton.variables)
    }


def info(found: Info, sides: Interface) -> dict[str, Any]:
    counts = {name: getattr(found, name) for name in ("states", "transitions", "deadlocks", "products")}
    diagram = {"state_bits": found.state_bits, "nodes": found.diagram_nodes}
    return {
        "name": found.network.name,
        **{name: digits(count) for name, count in counts.items() if count is not None},
        "interface": sides,
        "features": list(found.network.features.names),
        "variables": variables(found.network),
        **({} if found.diagram_nodes is None else {"diagram": diagram}),
        "notes": list(found.network.notes),
    }
