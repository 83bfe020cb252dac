"""Instances of automata around nodes, with the features and names that questions may use."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import Location
from .automata import Automaton
from .expressions import FALSE, TRUE, Expr, feature
from .types import Type

Counts = tuple[tuple[int, int | None], ...] | None
"""How many ends on one side of a node take part: inclusive ranges, or None for all that are present (one or more)."""

ALL: Counts = None
ONE: Counts = ((1, 1),)
NONE: Counts = ((0, 0),)


class Rule(NamedTuple):
    """A way in which a node may fire, in the products that satisfy `when`."""

    writers: Counts
    readers: Counts
    when: Expr = TRUE


STANDARD = (Rule(ONE, ALL),)
ROUTE = (Rule(ONE, ONE),)


class Node(NamedTuple):
    """Fires with one datum when a port on it is active, and then by one of its rules."""

    name: str
    type: Type
    visible: bool
    rules: tuple[Rule, ...] = STANDARD
    supplied: Expr = FALSE
    """The products and topologies in which the environment is one more writer, always ready."""
    drained: Expr = FALSE
    """Likewise, one more reader."""
    marker: bool = False
    """It only reports what its one writer does, so the context rule does not count it as flow."""
    bare: bool = False
    """Its labels have no datum, not even the one value of its type: it is a plain action."""


class Instance(NamedTuple):
    name: str
    """A path such as `upper.cell[0]`, or `SYNC#2` for an anonymous one. A system that is one module has none."""
    automaton: Automaton
    nodes: tuple[int, ...]
    """The node of each port."""
    presence: Expr = TRUE
    """Over features and other instances' state. While it is false the instance is frozen and its ports detached."""


class End(NamedTuple):
    instance: int
    port: int


class Ends(NamedTuple):
    writers: list[End]
    readers: list[End]


class FeatureModel(NamedTuple):
    names: tuple[str, ...] = ()
    constraints: tuple[Expr, ...] = ()
    where: Location | None = None
    tree: Any = None
    """The root of the feature diagram, where the input has one."""
    places: tuple[Location | None, ...] = ()
    """Where each constraint stands; None for those that the tree implies. Without any, all stand at `where`."""

    def located(self) -> list[tuple[Expr, Location | None]]:
        return list(zip(self.constraints, self.places or [self.where] * len(self.constraints), strict=True))

    def joined(self, other: "FeatureModel") -> "FeatureModel":
        """The features and constraints of both. Errors point at the later one, and two trees make none."""
        return FeatureModel(
            tuple(dict.fromkeys(self.names + other.names)),
            self.constraints + other.constraints,
            other.where or self.where,
            None if self.tree and other.tree else self.tree or other.tree,
            tuple(where for model in (self, other) for _, where in model.located()),
        )


class Property(NamedTuple):
    """A formula, or a fairness assumption, that is still text: from `where` up to the offset `end`."""

    logic: str
    where: Location
    end: int
    name: str | None = None
    bound: tuple[tuple[str, Any], ...] = ()
    """The values of the counters of the `for`s around it."""
    fails: bool = False
    """It is expected to fail."""
    invariant: bool = False
    """The text is what follows `AG`."""

    @property
    def text(self) -> str:
        return self.where.source.text[self.where.offset : self.end].strip()


class NodeName(NamedTuple):
    position: int
    type: Type
    bare: bool = False
    """An action that never has a datum, so that a formula may give it none."""


class InstanceName(NamedTuple):
    position: int
    automaton: Automaton


class Unusable(NamedTuple):
    """A name that exists but that formulas may not use, and why."""

    reason: str


Names = dict[str | int, Any]
"""What a formula can name: NodeName, InstanceName, Expr, a constant, type or function, or Names again.

Arrays have numbers as keys, or texts such as "[RED]". Under the key "" stands what a name means when nothing is
selected from it, and under "#" the path of a nested circuit, with which the names of its instances start.
"""


Holder = tuple[Automaton, int] | int
"""A variable, in all instances of its automaton; or a node."""


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    name: str
    instances: tuple[Instance, ...]
    nodes: tuple[Node, ...]
    names: Names
    features: FeatureModel = FeatureModel()
    actions: tuple[int, ...] = ()
    """If there are any, steps never coincide: each fires exactly one of these nodes, and all that moves hangs on it."""
    exclusions: tuple[tuple[frozenset[int], ...], ...] = ()
    """Groups of sets of instances. In a step, at most one set of each group has a mover."""
    properties: tuple[Property, ...] = ()
    fairness: tuple[Property, ...] = ()
    notes: tuple[str, ...] = ()
    """What the user should know about how the file was read."""
    definitions: Mapping[str, Any] = field(default_factory=dict)
    """The file's constants, types and functions; `names` hides them."""
    files: frozenset[Path] = frozenset()
    """What it was read from, so that no output is written over them."""
    samples: Mapping[Holder, tuple[tuple[int, ...], ...]] = field(default_factory=dict)
    """For each scalar of a holder, a few values that stand for all, or none. An engine may keep to those."""

    @cached_property
    def ends(self) -> list[Ends]:
        """The ports on each node."""
        found = [Ends([], []) for _ in self.nodes]
        for position, instance in enumerate(self.instances):
            for port, node in enumerate(instance.nodes):
                found[node][not instance.automaton.ports[port].writes].append(End(position, port))
        return found

    @cached_property
    def visible(self) -> tuple[int, ...]:
        return tuple(position for position, node in enumerate(self.nodes) if node.visible)

    @cached_property
    def open_ports(self) -> list[int]:
        """The nodes that nobody named or joined. They are hidden, and yet the environment can make them fire."""
        return [
            node
            for instance in self.instances
            for port, node in zip(instance.automaton.ports, instance.nodes)
            if not (about := self.nodes[node]).visible and not about.marker and not self.actions
            if (about.supplied, about.drained) != (FALSE, FALSE) and about.name == f"{instance.name}.{port.name}"
        ]

    @cached_property
    def has_fallback(self) -> bool:
        return any(instance.automaton.has_fallback for instance in self.instances)

    @property
    def is_family(self) -> bool:
        return bool(self.features.names)

    def narrowed(self, products: Expr, where: Location | None = None) -> "Network":
        """The same family, with only the products that satisfy a condition."""
        return replace(self, features=self.features.joined(FeatureModel((), (products,), where)))

    def title(self, position: int) -> str:
        """How to refer to an instance: by its name or, if it is anonymous, by how it was made: `FIFO1(A; m)`."""
        return self.titles[position]

    @cached_property
    def titles(self) -> list[str]:
        """Instances that were made alike go by their names, so that no two have one title."""
        made = list(map(self._as_made, range(len(self.instances))))
        counts = Counter(made)
        return [text if counts[text] == 1 else instance.name for text, instance in zip(made, self.instances)]

    def _as_made(self, position: int) -> str:
        name, automaton, nodes, _ = self.instances[position]
        path, _, own = name.rpartition(".")
        if "#" not in own:
            return name
        ends = [
            (port.writes, self.nodes[node].name.removeprefix(f"{path}.")) for port, node in zip(automaton.ports, nodes)
        ]
        sides = "; ".join(", ".join(node for writes, node in ends if writes == side) for side in (False, True))
        return f"{name.rpartition('#')[0]}({sides.strip()})" if len(sides) < 40 and "#" not in sides else name

    def variable_name(self, instance: int, variable: int) -> str:
        owner = self.instances[instance]
        name = owner.automaton.variables[variable].name
        return f"{owner.name}.{name}" if owner.name else name


def allows(counts: Counts, taking_part: int, present: int) -> bool:
    if counts is None:
        return taking_part == present > 0
    return any(low <= taking_part and (high is None or taking_part <= high) for low, high in counts)


def bind(names: Names, path: str, meaning: object) -> None:
    """Enter a name such as `upper.cell[0]`."""
    parts = re.findall(r"\[(-?\d+)\]|(\[\w+\]|[^.\[]+)", path)
    keys = [int(index) if index else name for index, name in parts] or [path]
    for key in keys[:-1]:
        if not isinstance(names.setdefault(key, {}), dict):
            names[key] = {"": names[key]}
        names = names[key]
    if isinstance(names.get(keys[-1]), dict):
        names[keys[-1]][""] = meaning
    else:
        names[keys[-1]] = meaning


def feature_names(features: Sequence[str]) -> Names:
    """Each by its whole name, as in quotes, and also by its parts where it is a path such as `d.Motor` or `F[0]`."""
    names: Names = {name: feature(name) for name in features}
    for name in features:
        if not name.isidentifier() and re.fullmatch(r"\w+(\.[^\W\d]\w*|\[[0-9]{1,9}\])+", name):
            bind(names, name, feature(name))
    return names


def is_index(key: str | int) -> bool:
    return isinstance(key, int) or key.startswith("[")


def selector(key: str | int) -> str:
    """How a key of `Names` is written after what it selects from: `[2]`, `[RED]` or `.full`."""
    return f"[{key}]" if isinstance(key, int) else key if is_index(key) else f".{key}"


def own_names(position: int, automaton: Automaton) -> Names:
    """The variables and propositions of one instance, as a formula reads them."""
    own = {v.name: automaton.reading(index) for index, v in enumerate(automaton.variables)}
    names: Names = {name: Expr("at", e.type, (e,), position) for name, e in own.items()}
    for name, condition in automaton.propositions.items():
        bind(names, name, Expr("at", condition.type, (condition,), position))
    return names


def node_name(position: int, node: Node) -> NodeName:
    return NodeName(position, node.type, node.bare)


def plain_names(instances: Iterable[Instance], nodes: Iterable[Node], features: Iterable[str] = ()) -> Names:
    """The names of a network in which everything is known by its own `name` and no other."""
    names: Names = {}
    for name in features:
        bind(names, name, feature(name))
    for position, instance in enumerate(instances):
        if not instance.name:
            names |= own_names(position, instance.automaton)
        elif "#" not in instance.name:
            bind(names, instance.name, InstanceName(position, instance.automaton))
    for position, node in enumerate(nodes):
        if node.visible:
            bind(names, node.name, node_name(position, node))
    return names
