"""Which wide values have their bits side by side, and in what order."""

from collections.abc import Iterator
from functools import lru_cache

from ..model.network import Network
from ..model.partition import Partition
from ..model.types import ArrayType, Type
from .scalars import scalars

Key = tuple[int, int]
"""(instance, variable), or (-1, node)."""
Group = dict[Key, Type]

_WIDE = 5
_ALWAYS_INTERLEAVED = 18


@lru_cache(1024)
def _width(type: Type) -> int:
    return sum(scalar.width for scalar in scalars(type))


def _roles(type: Type, carried: set[Type]) -> Iterator[int]:
    """For each scalar, its position within the datum that it is a copy of, if it is one."""
    if type not in carried and isinstance(type, ArrayType):
        return (role for _ in range(type.length) for role in _roles(type.element, carried))
    return iter(range(len(scalars(type))))


def interleaved_groups(network: Network) -> dict[Key, Group]:
    """Wide values that meet in an instance.

    Kept apart, a copy costs 2^width nodes; interleaved, n stored values cost up to 2^n. The smaller exponent wins.
    """
    wide = {(-1, k): node.type for k, node in enumerate(network.nodes) if _width(node.type) >= _WIDE}
    meetings = Partition[Key]()
    for position, instance in enumerate(network.instances):
        own = {(position, k): v.type for k, v in enumerate(instance.automaton.variables) if _width(v.type) >= _WIDE}
        if own or wide:
            wide |= own
            meetings.unite([*own, *((-1, node) for node in instance.nodes if (-1, node) in wide)])
    found: dict[Key, Group] = {}
    for keys in meetings.groups(wide):
        group = {key: wide[key] for key in keys}
        carried = _carried(group)
        stored = sum(list(_roles(type, carried)).count(0) for (owner, _), type in group.items() if owner >= 0)
        width = max(_element_width(type, carried) for type in group.values())
        if width >= _ALWAYS_INTERLEAVED or (width >= _WIDE and width > stored and (stored > 1 or carried)):
            found |= dict.fromkeys(keys, group)
    return found


def _element_width(type: Type, carried: set[Type]) -> int:
    return (
        _element_width(type.element, carried) if type not in carried and isinstance(type, ArrayType) else _width(type)
    )


def bit_order(group: Group) -> list[tuple[Key, int]]:
    """For each bit, its value and its scalar there: narrow parts first, then the wide ones by significance."""
    carried, slots = _carried(group), []
    for key, type in group.items():
        for position, (scalar, role) in enumerate(zip(scalars(type), _roles(type, carried))):
            for significance in reversed(range(scalar.width)):
                rank = (1, -significance, role) if scalar.width >= _WIDE else (0, role, -significance)
                slots.append((rank, (key, position)))
    return [place for _, place in sorted(slots, key=lambda slot: slot[0])]


def _carried(group: Group) -> set[Type]:
    return {type for (owner, _), type in group.items() if owner < 0}
