"""What an ECT module holds, and which of its connectors make up the system."""

from typing import NamedTuple

from ...errors import InputError, Location, Source, did_you_mean
from ...model.union_find import UnionFind
from ..xml import Element
from .xmi import Document, in_document_order, kind_of, name_of, setting

_COMPONENTS = ("Component", "components")
"""EMF leaves out the type of a plain component, so its tag is all there is."""


class End(NamedTuple):
    writes: bool
    node: Element | None


class Part(NamedTuple):
    """A primitive or a component. Its source ends come before its sink ends."""

    element: Element
    ends: list[End]
    connector: Element | None

    @property
    def is_component(self) -> bool:
        return kind_of(self.element) in _COMPONENTS

    @property
    def copied(self) -> str | None:
        """The name of the connector that a `#Name` component stands for."""
        type = setting(self.element, "type") if self.is_component else ""
        return type[1:].strip() if type.startswith("#") else None

    @property
    def always_ready(self) -> bool:
        return kind_of(self.element) in ("Writer", "Reader") or (self.is_component and self.copied is None)


class Module:
    def __init__(self, source: Source) -> None:
        self._document = Document(source)
        modules = [root for root in self._document.roots if kind_of(root) == "Module"]
        if len(modules) != 1:
            where = modules[1].where if modules else Location(source, 0)
            raise InputError("syntax", f"an ECT file holds one Module element, and this has {len(modules)}", where)
        self._element = modules[0]
        self.connectors = self._element.all("connectors")
        self._by_name: dict[str, list[Element]] = {}
        for connector in self.connectors:
            self._by_name.setdefault(name_of(connector).strip(), []).append(connector)
        self.owner = {node: connector for connector in self.connectors for node in _content(connector, "nodes")}
        self.primitives = {
            connector: [self._part(element, connector) for element in _content(connector, "primitives")]
            for connector in self.connectors
        }
        self._parts = [part for parts in self.primitives.values() for part in parts]
        self._parts += [self._part(element, None) for element in self._element.all("components")]
        self._parts.sort(key=lambda part: part.element.where.offset)

    def system(self, choice: str | None) -> tuple[Element, list[Part]]:
        """The connector that `--system` picks, and the parts of its network."""
        networks = self._networks()
        if choice is None:
            connector = self._only_candidate(networks)
        elif choice not in self._by_name and choice in (str(k + 1) for k in range(len(self.connectors))):
            connector = self.connectors[int(choice) - 1]
        else:
            connector = self.named(choice, None)
        chosen, parts = networks[connector], []
        for part in self._parts:
            if part.always_ready:
                ends = [end for end in part.ends if end.node and networks[self.owner[end.node]] is chosen]
                parts += [part._replace(ends=ends)] if ends else []
            elif any(networks[touched] is chosen for touched in self._touched(part)):
                parts.append(part)
        return connector, parts

    def named(self, name: str, where: Location | None) -> Element:
        found = self._by_name.get(name.strip(), [])
        if len(found) > 1:
            message = f"the name '{name}' is ambiguous: {len(found)} connectors have it"
            advice = "rename one" if where else "give --system a position"
            raise self._error(message, where or found[1].where, advice)
        if not found:
            raise self._error(f"there is no connector '{name}'", where, did_you_mean(name, self._by_name))
        return found[0]

    def _only_candidate(self, networks: dict[Element, list[Element]]) -> Element:
        types = {part.copied for part in self._parts}
        distinct = [connector for connector in self.connectors if networks[connector][0] is connector]
        left = [first for first in distinct if not any(name_of(member).strip() in types for member in networks[first])]
        if len(left) == 1:
            return left[0]
        if not self.connectors:
            raise self._element.error("system", "this module has no connector")
        cause = "every network serves as a component's type, perhaps inside itself"
        message = f"this file has {len(left)} separate networks" if left else cause
        raise self._error(message, None, "pick one with --system, by name or position")

    def _error(self, message: str, where: Location | None, suggestion: str | None) -> InputError:
        listed = ", ".join(f"{k} '{name_of(connector)}'" for k, connector in enumerate(self.connectors, 1))
        return InputError("system", f"{message}; the connectors are {listed}", where or self._element.where, suggestion)

    def _networks(self) -> dict[Element, list[Element]]:
        """For each connector, one shared list of all that are tied to it, led by the first in the file."""
        ties = UnionFind[Element]()
        for part in self._parts:
            ties.unite([] if part.always_ready else self._touched(part))
        return {connector: members for members in ties.groups(self.connectors) for connector in members}

    def _touched(self, part: Part) -> list[Element]:
        return [self.owner[end.node] for end in part.ends if end.node] + ([part.connector] if part.connector else [])

    def _part(self, element: Element, connector: Element | None) -> Part:
        ends = [
            End(tag == "sinkEnds", self._node(end)) for tag in ("sourceEnds", "sinkEnds") for end in element.all(tag)
        ]
        return Part(element, ends, connector)

    def _node(self, end: Element) -> Element | None:
        # A node of another file is written as a child element, and must not pass for an open end.
        reference = end.get("node") or next((link.get("href") for link in end.all("node")), "")
        node = self._document.resolve(reference)
        if reference and node not in self.owner:
            raise end.error("unknown-name", f"the reference '{reference}' does not lead to one node of this module")
        return node if reference else None


def _content(connector: Element, tag: str) -> list[Element]:
    """The nodes or primitives of a connector and of its sub-connectors."""
    nested = [connector]
    for current in nested:
        nested += current.all("subConnectors")
    return in_document_order([element for current in nested for element in current.all(tag)])
