"""An XMI document as a tree of located elements, with its two kinds of reference."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from ... import limits
from ...errors import InputError, Location, Source
from ...language.sources import UNDECODED, not_utf8

_PATH_STEP = re.compile(r"@(\w+)(?:\.([0-9]{1,9}))?")


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    where: Location
    children: dict[str, list["Element"]] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        """The declared type or else the tag, without a prefix."""
        return (self.get("xmi:type") or self.get("xsi:type") or self.tag).rpartition(":")[2]

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def all(self, *tags: str) -> list["Element"]:
        return in_document_order([child for tag in tags for child in self.children.get(tag, ())])

    def setting(self, key: str) -> str:
        """The value of one of the element's `properties`."""
        return next((entry.get("value") for entry in self.all("properties") if entry.get("key") == key), "")

    def error(self, code: str, message: str, suggestion: str | None = None) -> InputError:
        return InputError(code, message, self.where, suggestion)


def in_document_order(elements: list[Element]) -> list[Element]:
    return sorted(elements, key=lambda element: element.where.offset)


class Document:
    def __init__(self, source: Source) -> None:
        self._source, self._bytes = source, _encoded(source)
        self._open = [Element("", {}, Location(source, 0))]
        self._by_id: dict[str, list[Element]] = {}
        self._passed_bytes = self._passed_characters = 0
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self._open.pop()
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        try:
            parser.Parse(self._bytes, True)
        except expat.ExpatError as error:
            where = Location(source, len(self._bytes[: max(parser.ErrorByteIndex, 0)].decode(errors="ignore")))
            raise InputError("syntax", f"this is not well-formed XML: {expat.ErrorString(error.code)}", where) from None
        [[top]] = self._open[0].children.values()
        self.roots = top.all(*top.children) if top.kind == "XMI" else [top]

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
            element = _item(element.children.get(match[1], []), match[2]) if element and match else None
        return element

    def _here(self) -> Location:
        """Expat counts bytes, and a Location counts characters."""
        reached = self._parser.CurrentByteIndex
        self._passed_characters += len(self._bytes[self._passed_bytes : reached].decode())
        self._passed_bytes = reached
        return Location(self._source, self._passed_characters)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, self._here())
        if len(self._open) > limits.NESTING:
            raise limits.too_deep(element.where)
        self._open[-1].children.setdefault(tag, []).append(element)
        self._open.append(element)
        if "xmi:id" in attributes:
            self._by_id.setdefault(attributes["xmi:id"], []).append(element)

    def _refuse_doctype(self, *_: object) -> None:
        message = "a DOCTYPE is refused, because a DTD can declare entities"
        raise InputError("unsupported", message, self._here(), "remove it: ECT writes none")


def _item(elements: list[Element], index: str | None) -> Element | None:
    position = int(index or 0)
    return elements[position] if position < len(elements) else None


def _encoded(source: Source) -> bytes:
    """The text for expat. As in the other formats, only a comment may hold bytes that are not UTF-8."""
    for match in re.finditer(rf"(?s)<!--.*?(?:-->|\Z)|({UNDECODED})", source.text):
        if match[1]:
            raise not_utf8(Location(source, match.start()))
    return re.sub(UNDECODED, "?", source.text).encode()
