"""A condition that describes the data on an edge."""

from collections.abc import Collection, Sequence
from math import prod

from ...model.network import Node
from ...model.types import IntType, Value, show, size, values

Row = tuple[Value, ...]

_ALTERNATIVES = 4


def data_constraint(nodes: Sequence[Node], rows: Collection[Row]) -> str:
    """Which data these nodes carry together; empty if they are free."""
    columns = list(zip(*rows))
    leaders: dict[Row, int] = {}
    equations, ranges = [], []
    for position, (node, column) in enumerate(zip(nodes, columns)):
        # Equality of constants says less than the constants do.
        if len(set(column)) > 1 and (leader := leaders.setdefault(column, position)) != position:
            equations.append(f"#{node.name} == #{nodes[leader].name}")
        else:
            ranges.append(position)
    if prod(len(set(columns[position])) for position in ranges) == len(rows):
        return " & ".join([*filter(None, (_among(nodes[at], set(columns[at])) for at in ranges)), *equations])
    if len(ranges) == 2 and _all_unequal(*(nodes[at] for at in ranges), *(columns[at] for at in ranges)):
        return " & ".join([f"#{nodes[ranges[1]].name} != #{nodes[ranges[0]].name}", *equations])
    cases = [" & ".join(filter(None, (_among(nodes[at], {row[at]}) for at in ranges))) for row in sorted(rows)]
    return " & ".join([f"({_alternatives(cases)})", *equations]) if equations else _alternatives(cases)


def _all_unequal(one: Node, other: Node, first: Row, second: Row) -> bool:
    count = size(one.type)
    return one.type == other.type and len(first) == count * (count - 1) and all(a != b for a, b in zip(first, second))


def _among(node: Node, allowed: set[Value]) -> str:
    name, type, missing = f"#{node.name}", node.type, size(node.type) - len(allowed)
    if not missing:
        return ""
    if len(allowed) == 1:
        return f"{name} == {show(min(allowed), type)}"
    if isinstance(type, IntType) and max(allowed) - min(allowed) < len(allowed):
        bounds = [(">=", min(allowed), type.low), ("<=", max(allowed), type.high)]
        return " & ".join(f"{name} {sign} {bound}" for sign, bound, anyway in bounds if bound != anyway)
    if missing < min(len(allowed), _ALTERNATIVES):
        return " & ".join(f"{name} != {show(value, type)}" for value in values(type) if value not in allowed)
    return f"({_alternatives([f'{name} == {show(value, type)}' for value in sorted(allowed)])})"


def _alternatives(cases: list[str]) -> str:
    if len(cases) > _ALTERNATIVES:
        cases = [*cases[: _ALTERNATIVES - 1], f"… {len(cases) - _ALTERNATIVES + 1} more"]
    return " | ".join(cases)
