"""What XMI adds to XML: the types of elements, and two kinds of reference."""

import re
from functools import cache

from ...errors import Source
from ..xml import Element, parse

_PATH_STEP = re.compile(r"@(\w+)(?:\.([0-9]{1,9}))?")


def kind_of(element: Element) -> str:
    """The declared type or else the tag, without a prefix."""
    return (element.get("xmi:type") or element.get("xsi:type") or element.tag).rpartition(":")[2]


def name_of(element: Element) -> str:
    return element.verbatim("name")


def setting(element: Element, key: str) -> str:
    """The value of one of the element's `properties`."""
    return next((entry.get("value") for entry in element.all("properties") if entry.get("key") == key), "")


def in_document_order(elements: list[Element]) -> list[Element]:
    return sorted(elements, key=lambda element: element.where.offset)


class Document:
    def __init__(self, source: Source) -> None:
        top = parse(source)
        self.roots = top.children if kind_of(top) == "XMI" else [top]
        self._by_id, self._children = dict[str, list[Element]](), cache(Element.all)
        for element in (pending := [top]):
            pending += element.children
            if "xmi:id" in element.attributes:
                self._by_id.setdefault(element.verbatim("xmi:id"), []).append(element)

    def resolve(self, reference: str) -> Element | None:
        """The one element that an `xmi:id`, or a path such as `/0/@connectors.0/@nodes.1`, stands for."""
        reference = reference.removeprefix("#")
        if reference in self._by_id or not reference.startswith("/"):
            found = self._by_id.get(reference, [])
            return found[0] if len(found) == 1 else None
        root, *steps = reference[1:].split("/")
        element = _item(self.roots, root) if re.fullmatch("[0-9]{0,9}", root) else None
        for step in steps:
            match = _PATH_STEP.fullmatch(step)
            element = _item(self._children(element, match[1]), match[2]) if element and match else None
        return element


def _item(elements: list[Element], index: str | None) -> Element | None:
    position = int(index or 0)
    return elements[position] if position < len(elements) else None
