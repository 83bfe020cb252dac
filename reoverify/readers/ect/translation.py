"""Gives ECT's nodes, channels and components their meaning and their names."""

import re

from ... import limits
from ...model.automata import Automaton, wire
from ...model.network import ALL, ONE, ROUTE, STANDARD, Rule
from ...model.spelling import numbered
from ...model.types import size
from ...supervision import checkpoint
from ..building import Builder
from ..xml import Element
from .module import Module, Part
from .xmi import in_document_order, kind_of, name_of, setting

_JOIN = (Rule(ALL, ONE),)
_NODE_RULES = {"": STANDARD, "replicate": STANDARD, "route": ROUTE, "join": _JOIN}
_CHANNELS = {
    "Sync": "SYNC",
    "SyncDrain": "SYNC_DRAIN",
    "AsyncDrain": "ASYNC_DRAIN",
    "SyncSpout": "SYNC_SPOUT",
    "AsyncSpout": "ASYNC_SPOUT",
    "LossySync": "LOSSY_SYNC_ND",
    "FIFO": "FIFO1",
    "Filter": "SYNC",
    "Transform": "SYNC",
}
_NOT_IN_NAMES = re.compile(r"[^\w\u0300-\u036f\u0900-\u0dff]")


class Translation:
    def __init__(self, module: Module, builder: Builder) -> None:
        self._module, self._builder, self._library = module, builder, builder.library
        self._joins: dict[int, Element] = {}
        self._copying: set[Element] = set()
        self._copies, self._sizes = 0, dict[Element, int]()

    def add_system(self, parts: list[Part]) -> None:
        builder = self._builder
        for element, node in self._add_parts(parts, "").items():
            shown = bool(name_of(element)) or any(builder.meets_environment(node, side) for side in (True, False))
            hidden = _truth(element, "hide", setting(element, "hide"), not shown)
            builder.nodes[node] = builder.nodes[node]._replace(visible=not hidden)
        for node, element in self._joins.items():
            if builder.count(node, True) > 1 and size(self._library.data) > 1:
                message = f"a join node with several writers would send a tuple of {self._library.data}"
                raise element.error("unsupported", message, "leave out --data-domain")

    def _add_parts(self, parts: list[Part], prefix: str) -> dict[Element, int]:
        """Add some parts and the nodes that they touch, all hidden."""
        touched = in_document_order(list({end.node for part in parts for end in part.ends if end.node}))
        names = _names(touched, parts)
        nodes = {element: self._add_node(element, prefix + names[element]) for element in touched}
        for part in parts:
            _refuse_expression(part.element)
            if part.always_ready:
                self._add_ready(part, nodes)
                continue
            ends = [nodes[end.node] if end.node else self._open_end() for end in part.ends]
            name = prefix + names[part.element] if part.element in names else None
            if part.copied is None:
                self._builder.add(self._channel(part), ends, part.element.where, name)
            else:
                self._add_copy(part, self._module.named(part.copied, part.element.where), ends, f"{name}.")
        return nodes

    def _add_node(self, element: Element, name: str) -> int:
        _refuse_expression(element)
        if (rules := _NODE_RULES.get(element.get("type").lower())) is None:
            message = f"a node of type '{element.get('type')}' is not supported"
            raise element.error("unsupported", message, "the types are replicate, route and join")
        node = self._builder.node(name, rules=rules)
        if rules is _JOIN:
            self._joins[node] = element
        return node

    def _open_end(self) -> int:
        return self._builder.node(self._builder.fresh_name("end"))

    def _add_ready(self, part: Part, nodes: dict[Element, int]) -> None:
        for end in part.ends:
            if end.node:
                self._builder.add_ready_end(nodes[end.node], end.writes)
        if part.is_component:
            component = f"component '{name_of(part.element)}'" if name_of(part.element) else "an unnamed component"
            self._builder.notes.append(f"the behaviour of {component} is not in the file: its ends are always ready")

    def _channel(self, part: Part) -> Automaton:
        element, kind = part.element, kind_of(part.element)
        if kind not in _CHANNELS:
            named = "a primitive without a type" if kind == element.tag else kind
            message = f"{named} is not supported: the file gives it no meaning as a constraint automaton"
            raise element.error("unsupported", message, f"the supported channels are {', '.join(_CHANNELS)}")
        automaton = self._library.builtin(_CHANNELS[kind])
        if [end.writes for end in part.ends] != (sides := [port.writes for port in automaton.ports]):
            message = f"a {kind} needs {sides.count(False)} source end(s) and {sides.count(True)} sink end(s)"
            raise element.error("ports", message)
        if kind != "FIFO" or not _truth(element, "full", element.get("full"), False):
            return automaton
        if (content := self._library.spelled(element.get("initialValue") or "default")) is None:
            message = f"the initialValue '{element.get('initialValue')}' is not a value of {self._library.data}"
            raise element.error("type", message, "give a --data-domain that holds it")
        return self._library.full_fifo(content)

    def _add_copy(self, part: Part, connector: Element, outer: list[int], prefix: str) -> None:
        component, primitives = part.element, self._module.primitives[connector]
        self._refuse_copy(component, connector)
        self._copying.add(connector)
        inner = self._add_parts(primitives, prefix).values()
        self._copying.remove(connector)
        for writes, ends, lacking in ((False, "source", "writer"), (True, "sink", "reader")):
            outside = [node for end, node in zip(part.ends, outer) if end.writes == writes]
            inside = [node for node in inner if not self._builder.count(node, not writes)]
            if len(outside) != len(inside):
                message = f"this component has {len(outside)} {ends} end(s), but the connector '{name_of(connector)}'"
                raise component.error("ports", f"{message} has {len(inside)} node(s) without a {lacking}")
            for pair in zip(inside, outside) if writes else zip(outside, inside):
                self._builder.add(wire(self._library.data), pair, component.where)

    def _size(self, connector: Element, depth: int) -> int:
        """How many copies one copy of it makes, itself included. Cycles and deep nesting are refused on the way in."""
        if connector not in self._sizes and depth < limits.NESTING:
            self._sizes[connector], module = 1, self._module
            parts = module.primitives[connector]
            inner = (module.named(part.copied, part.element.where) for part in parts if part.copied is not None)
            self._sizes[connector] = 1 + sum(self._size(one, depth + 1) for one in inner)
        return self._sizes.get(connector, 1)

    def _refuse_copy(self, component: Element, connector: Element) -> None:
        if connector in self._copying:
            raise component.error("recursion", f"the connector '{name_of(connector)}' is inside itself")
        checkpoint()
        self._copies += 0 if self._copying else self._size(connector, 0)
        if self._copies > limits.INSTANCES:
            raise limits.too_many_instances(component.where)
        if len(self._copying) >= limits.NESTING:
            raise limits.too_deep(component.where)
        for part in self._module.primitives[connector]:
            if any(end.node and self._module.owner[end.node] is not connector for end in part.ends):
                message = f"'{name_of(connector)}' cannot be copied, because this end is on a node of another connector"
                raise part.element.error("unsupported", message)


def _names(nodes: list[Element], parts: list[Part]) -> dict[Element, str]:
    """A distinct name for each node, FIFO and copy."""
    fifos = [part.element for part in parts if kind_of(part.element) == "FIFO"]
    copies = [part.element for part in parts if part.copied is not None]
    names, given = {}, {}
    for word, elements, key in (("node", nodes, "name"), ("fifo", fifos, "cellName"), ("component", copies, "name")):
        for position, element in enumerate(elements):
            if element.verbatim(key):
                given[element] = _NOT_IN_NAMES.sub("_", element.verbatim(key))
            else:
                names[element] = f"{word}[{position}]"
    in_order = in_document_order(list(given))
    return names | dict(zip(in_order, numbered(given[element] for element in in_order)))


def _truth(element: Element, key: str, text: str, absent: bool) -> bool:
    if text.lower() not in ("", "true", "false"):
        raise element.error("type", f"{key} must be true or false, not '{text}'")
    return text.lower() == "true" if text else absent


def _refuse_expression(element: Element) -> None:
    if expression := element.get("expression"):
        message = f"the expression '{expression}' of this {kind_of(element)} is in the language of an ECT back end"
        raise element.error("unsupported", message, "write the model in RSL, with FILTER or TRANSFORMER")
