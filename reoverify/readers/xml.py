"""An XML document as a tree of located elements. No entity is ever expanded, since a DTD is refused."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from .. import limits
from ..errors import InputError, Location, Source
from ..language.sources import UNDECODED, decoded

# A code point that Unicode reserves for a program's own use. It takes bytes that are not UTF-8 through the parser,
# so that they are an error only in the parts that are read, and not in a description.
_NOT_TEXT = "\ufdd0"


@dataclass(eq=False, slots=True)
class Element:
    tag: str
    """Without its prefix."""
    attributes: dict[str, str]
    """Their names keep their prefixes, as in `xmi:id`."""
    where: Location
    children: list["Element"] = field(default_factory=list)
    pieces: list[tuple[str, int]] = field(default_factory=list)
    """The text directly inside it, with offsets. No piece spans two lines."""

    def get(self, attribute: str) -> str:
        return self.verbatim(attribute).strip()

    def verbatim(self, attribute: str) -> str:
        return _checked(self.attributes.get(attribute, ""), self.where)

    def required(self, attribute: str) -> str:
        if not (value := self.get(attribute)):
            raise self.error("syntax", f"<{self.tag}> needs the attribute '{attribute}'")
        return value

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def one(self, tag: str) -> "Element":
        if not (found := self.all(tag)):
            raise self.error("syntax", f"<{self.tag}> has no <{tag}>")
        if len(found) > 1:
            raise found[1].error("duplicate", f"<{self.tag}> has more than one <{tag}>")
        return found[0]

    @property
    def text(self) -> str:
        return _checked("".join(text for text, _ in self.pieces), self.where).strip()

    def lines(self) -> Iterator[tuple[str, Location]]:
        """The lines of its text that are not blank, each with the place of its first visible character."""
        line, where = "", None
        for text, offset in [*self.pieces, ("\n", 0)]:
            if text != "\n":
                line += text
                if not where and text.strip():
                    where = Location(self.where.source, offset + len(text) - len(text.lstrip()))
                continue
            if where:
                yield _checked(line, where), where
            line, where = "", None

    def error(self, code: str, message: str, suggestion: str | None = None) -> InputError:
        return InputError(code, message, self.where, suggestion)


def _checked(text: str, where: Location) -> str:
    return text if text.isascii() else decoded(text.replace(_NOT_TEXT, "\0"), where)


def parse(source: Source) -> Element:
    """The root element."""
    return _Builder(source).root()


class _Builder:
    def __init__(self, source: Source) -> None:
        # Editors and scripts leave blank lines before the XML declaration, where the standard allows none.
        text = re.sub(UNDECODED, _NOT_TEXT, source.text).lstrip()
        self._source, self._bytes = source, text.encode()
        self._passed_bytes, self._passed_characters = 0, len(source.text) - len(text)
        self._open = [Element("", {}, Location(source, 0))]
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, lambda _: self._open.pop()
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = self._text, self._refuse_doctype

    def root(self) -> Element:
        try:
            self._parser.Parse(self._bytes, True)
        except expat.ExpatError as error:
            message = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
            raise InputError("syntax", message, self._here()) from None
        return self._open[0].children[0]

    def _here(self) -> Location:
        """Expat counts bytes, and a Location counts characters."""
        reached = max(self._parser.CurrentByteIndex, self._passed_bytes)
        self._passed_characters += len(self._bytes[self._passed_bytes : reached].decode(errors="ignore"))
        self._passed_bytes = reached
        return Location(self._source, self._passed_characters)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag.rpartition(":")[2], attributes, self._here())
        if len(self._open) > limits.NESTING:
            raise limits.too_deep(element.where)
        self._open[-1].children.append(element)
        self._open.append(element)

    def _text(self, text: str) -> None:
        self._open[-1].pieces.append((text, 0 if text.isspace() else self._here().offset))

    def _refuse_doctype(self, *_: object) -> None:
        message = "a DOCTYPE is refused, because a DTD can declare entities"
        raise InputError("unsupported", message, self._here(), "remove it")
