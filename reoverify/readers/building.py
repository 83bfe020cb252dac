"""Builds a flat circuit over one type, for the formats that have no types of their own."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from .. import limits
from ..errors import InputError, Location, Source
from ..language.checker import as_expr
from ..language.encoding.terms import has_queue
from ..language.parsing import MODELS
from ..language.rules import new_scope
from ..model.automata import Automaton
from ..model.expressions import constant
from ..model.network import (
    STANDARD,
    Instance,
    InstanceName,
    Names,
    Network,
    Node,
    NodeName,
    Rule,
    Unusable,
    bind,
    own_names,
)
from ..model.types import UNIT, Value, fits, show
from . import rsl
from .options import ReadOptions

_HIDDEN = Unusable("is a hidden node")


class Library:
    """The type `Data`, its values, and the built-in automata over it, each made once."""

    def __init__(self, options: ReadOptions) -> None:
        self.data = options.data_type() or UNIT
        if has_queue(self.data):
            raise InputError("usage", "only RSL and CARML models can have queues in their --data-domain")
        self._options = options._replace(data_domain=options.data_domain or str(UNIT))
        self.builtin: Callable[[str], Automaton] = cache(self._builtin)
        self.full_fifo: Callable[[Value], Automaton] = cache(self._full_fifo)
        self.spelled: Callable[[str], Value | None] = cache(self._spelled)

    def _builtin(self, component: str) -> Automaton:
        return rsl.builtin(component, self._options).instances[0].automaton

    def _full_fifo(self, content: Value) -> Automaton:
        fifo = self.builtin("FIFO1_FULL<default>")
        state, buffer = fifo.variables
        return replace(fifo, variables=(state, buffer._replace(initial=content)), arguments=(show(content, self.data),))

    def _spelled(self, text: str) -> Value | None:
        """The value of `Data` that a text spells, if there is one."""
        source = Source("value", text)
        try:
            found = as_expr(MODELS.parse(source, "atom"), new_scope(source, {"Data": self.data}), self.data)
        except InputError:
            return None
        return found.value if found.op == "const" and fits(found.value, self.data) else None


class Builder:
    """Collects nodes, instances and always-ready ends. A side of a node that stays empty is open."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.nodes: list[Node] = []
        self.instances: list[Instance] = []
        self.notes: list[str] = []
        self._ports = Counter[tuple[int, bool]]()
        self._ready = Counter[tuple[int, bool]]()
        self._anonymous = Counter[str]()

    def node(self, name: str, visible: bool = False, rules: tuple[Rule, ...] = STANDARD) -> int:
        self.nodes.append(Node(name, self.library.data, visible, rules))
        return len(self.nodes) - 1

    def fresh_name(self, kind: str) -> str:
        """A name that formulas cannot use, such as `SYNC#2`."""
        self._anonymous[kind] += 1
        return f"{kind}#{self._anonymous[kind]}"

    def add(self, automaton: Automaton, nodes: Sequence[int], where: Location | None, name: str | None = None) -> None:
        if len(self.instances) >= limits.INSTANCES:
            raise limits.too_many_instances(where)
        self.instances.append(Instance(name or self.fresh_name(automaton.kind), automaton, tuple(nodes)))
        for port, node in zip(automaton.ports, nodes):
            self._ports[node, port.writes] += 1

    def add_ready_end(self, node: int, writes: bool) -> None:
        self._ready[node, writes] += 1

    def count(self, node: int, writes: bool) -> int:
        """How many writers, or readers, the node has so far."""
        return self._ports[node, writes] + self._ready[node, writes]

    def meets_environment(self, node: int, writes: bool) -> bool:
        return bool(self._ready[node, writes]) or not self._ports[node, writes]

    def network(self, title: str, **definitions: object) -> Network:
        self._embody_ready_ends()
        nodes = tuple(
            node._replace(
                supplied=constant(self.meets_environment(position, True)),
                drained=constant(self.meets_environment(position, False)),
            )
            for position, node in enumerate(self.nodes)
        )
        notes, definitions["Data"] = tuple(dict.fromkeys(self.notes)), self.library.data
        return Network(title, tuple(self.instances), nodes, self._names(), notes=notes, definitions=definitions)

    def _embody_ready_ends(self) -> None:
        """A step needs an instance that moves, so ends that could fire their node without one become instances."""
        for node, writes in list(self._ready):
            if self.meets_environment(node, not writes):
                automaton = self.library.builtin("WRITER_INF_NONDET_VALUE" if writes else "READER_INF")
                for _ in range(self._ready.pop((node, writes))):
                    self.add(automaton, [node], None)

    def _names(self) -> Names:
        names: Names = {}
        visible = {node.name: position for position, node in enumerate(self.nodes) if node.visible}
        for node in self.nodes:
            if not node.visible and "#" not in node.name:
                bind(names, node.name, _HIDDEN)
        for position, (name, automaton, *_) in enumerate(self.instances):
            if name in visible:
                for own, meaning in own_names(position, automaton).items():
                    bind(names, f"{name}.{own}", meaning)
            elif "#" not in name:
                bind(names, name, InstanceName(position, automaton))
        for name, position in visible.items():
            bind(names, name, NodeName(position, self.library.data))
        return names
