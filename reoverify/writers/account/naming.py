"""The names of instances, and of the parts of their state."""

from collections.abc import Iterator, Sequence

from ...model.network import Network
from ...model.types import ArrayType, KeyedType, QueueType, SetType, StructType, Type, Value, nth_value, show
from ..captions import content, is_buffer
from .records import Fact

EMPTY = "empty"


def instance_name(network: Network, position: int) -> str:
    return network.title(position) or network.name


def facts(network: Network, position: int, now: Sequence[Value], before: Sequence[Value] | None = None) -> list[Fact]:
    """The state of an instance; only the parts that differ, if its state `before` is given."""
    automaton = network.instances[position].automaton
    if is_buffer(automaton) and network.title(position):
        return [Fact(position, network.title(position), content(automaton, now) or EMPTY)] if now != before else []
    new, old = automaton.held(now), {} if before is None else automaton.held(before)
    found: list[Fact] = []
    for index in range(len(now)):
        if index in new:
            found += variable_facts(network, position, index, new[index], old.get(index))
        elif before is None or index in old:
            found += (fact._replace(value="") for fact in variable_facts(network, position, index, now[index]))
    return found


def variable_facts(network: Network, position: int, index: int, now: Value, before: Value = None) -> Iterator[Fact]:
    variable, owner = network.instances[position].automaton.variables[index], network.title(position)
    for selection, text in _leaves(now, before, variable.type):
        yield Fact(position, f"{owner}{'.' * bool(owner)}{variable.name}{selection}", text)


def _leaves(now: Value, before: Value, type: Type) -> Iterator[tuple[str, str]]:
    """Each element and member that differs, with what selects it. A set, queue or union is read as a whole."""
    if now == before:
        return
    if not isinstance(type, ArrayType | StructType) or isinstance(type, SetType | QueueType):
        yield "", show(now, type)
        return
    for at, (new, part) in enumerate(zip(now, type.parts)):
        for selection, text in _leaves(new, None if before is None else before[at], part):
            yield _selector(type, at) + selection, text


def _selector(type: ArrayType | StructType, at: int) -> str:
    if isinstance(type, StructType):
        return f".{type.names[at]}"
    return f"[{show(nth_value(type.key, at), type.key) if isinstance(type, KeyedType) else at}]"
