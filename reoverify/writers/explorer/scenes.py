"""The picture on which a trace is shown: the states of a transition system, or else the circuit."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ...errors import LimitError
from ...interpreter.product_state import ProductState
from ...model.expressions import TRUE
from ...model.traces import State
from ...readers.transition_systems import edge_list
from ..account import Account, first_facts
from ..account.naming import EMPTY
from ..captions import is_buffer
from ..pictures.automaton import add_automaton
from ..pictures.captioned import STATES, action_caption, as_written
from ..pictures.circuit import circuit_diagram
from ..pictures.dot import Diagram

_MOST_LINES, _LONGEST_LINE = 5, 48


class Box(NamedTuple):
    """The lines under the name of an instance. Each is a fact: its name, and what stands before its value."""

    lines: list[tuple[str, str]]
    is_buffer: bool


class Scene(NamedTuple):
    name: str
    diagram: Diagram
    boxes: dict[int, Box]
    vertices: dict[State, str]
    """The id of each state, if the picture is of states. The arrow from `s1` to `s2` has the class `s1_s2`."""


def scene_of(account: Account) -> Scene:
    with suppress(LimitError):
        if scene := _states(account):
            return scene
    return _circuit(account)


def _states(account: Account) -> Scene | None:
    """Of a transition system that is too large to draw, only what the trace visits."""
    if (edges := edge_list(account.network)) is None:
        return None
    whole = account.network.instances[0].automaton
    visited = {str(state[0][0]) for path in account.path.with_branches() for state in path.trace.states}
    small = len(edges) <= STATES
    kept = [at for at, edge in enumerate(edges) if small or (edge.source in visited and edge.target in visited)]
    part = replace(whole, transitions=tuple(whole.transitions[at] for at in kept))
    automaton = as_written(part, [action_caption(edges[at].label) for at in kept])
    diagram = Diagram(account.network.name)
    add_automaton(diagram, account.network, automaton)
    ids = {state: vertex.id for state, vertex in zip(automaton.states, diagram.vertices)}
    here = ProductState(account.network, account.path.trace.product, account.path.trace.initial)
    had = {(edges[at].source, edges[at].target) for at in kept if here.holds(edges[at].feature or TRUE)}
    names = {id: str(state[0][0]) for state, id in ids.items()}
    for tail, head, looks in diagram.arrows:
        lacking = tail in names and (names[tail], names[head]) not in had
        looks["class"] = f"{tail}_{head}{' lacking' * lacking}"
    if not small:
        # The last state may have steps that are not drawn, and so must not look like a deadlock.
        for vertex in diagram.vertices:
            vertex.looks.update(color="black", fillcolor="white")
    return Scene("States" if small else "Visited states", diagram, {}, ids)


def _circuit(account: Account) -> Scene:
    """A box is laid out round the longest text that it will hold. A state too large for that is left to the table."""
    network, longest = account.network, defaultdict[int, dict[str, str]](dict)
    for path in account.path.with_branches():
        changed = [fact for entry in path.entries for fact in entry.facts]
        for position, name, value in [*first_facts(account, path), *changed]:
            nothing = value == EMPTY and is_buffer(network.instances[position].automaton)
            longest[position][name] = max(longest[position].get(name, "-"), "" if nothing else value, key=len)
    boxes, contents = {}, dict.fromkeys(account.lacking, "")
    for position, values in longest.items():
        owner, buffer = network.title(position), is_buffer(network.instances[position].automaton)
        lines = [(name, "" if name == owner else f"{name.removeprefix(f'{owner}.')} = ") for name in values]
        texts = [lead + values[name] for name, lead in lines]
        fits = len(lines) <= _MOST_LINES and max(map(len, texts)) <= _LONGEST_LINE and (owner or not buffer)
        boxes[position] = Box(lines if fits else [], buffer)
        contents[position] = "\n".join(texts) if fits else ""
    return Scene("Circuit", circuit_diagram(network, contents), boxes, {})
