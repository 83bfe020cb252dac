"""What a text declares, and where. It is read off the syntax alone, so a half-written model has symbols too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from lark import Token, Tree

from ..errors import LimitError, Source
from ..language.parsing import MODELS
from ..supervision import supervised
from .pieces import MOST_PIECES, pieces

Span = tuple[int, int]

_GRAMMAR = MODELS.with_positions()
_LOOPS = ("repeat", "iterate", "ranged", "ranged_loop", "comprehension", "claims")
_KINDS = {
    **{rule: rule for rule in ("module", "circuit", "alias", "constant", "function", "variable", "proposition")},
    **{rule: rule for rule in ("property", "transition", "parameter")},
    **dict.fromkeys((*_LOOPS, "choose"), "index"),
    "invariant": "property",
    "type_name": "type",
    "typed_name": "parameter",
    "type_member": "member",
    "let": "function",
}
"""The rules whose first name is one that they declare."""
_SCOPES = {"module", "circuit", "function", "let", "actions", "repeat", "claims"}
"""What is declared in one of these is known only there. A circuit's loop keeps only its counter to itself."""
COMPONENTS = ("module", "circuit", "alias")


@dataclass(eq=False)
class Symbol:
    name: str
    kind: str
    source: Source
    offset: int
    """Of its name."""
    declaration: Span
    scope: Span | None
    """Where it is known; None for everywhere."""
    component: str | None = None
    """What an instance is made from, or an alias stands for."""
    carries_data: bool = False
    """A port with no type of its own."""
    members: list["Symbol"] = field(default_factory=list)
    """All that a module or circuit declares inside."""

    @property
    def text(self) -> str:
        """Its declaration; of a module or circuit, the head and the ports."""
        written = self.source.text[slice(*self.declaration)]
        if self.kind not in ("module", "circuit"):
            return written
        ports = dict.fromkeys(member.text for member in self.members if member.kind == "port")
        return "\n  ".join([written.partition("{")[0].strip(), *ports])

    @property
    def description(self) -> str:
        """The comment on the lines just above it."""
        text, lines = self.source.text, list[str]()
        end = text.rfind("\n", 0, self.declaration[0])
        while end > 0 and (line := text[(start := text.rfind("\n", 0, end)) + 1 : end].strip()).startswith("//"):
            lines.append(line.lstrip("/ "))
            end = start
        return " ".join(reversed(lines))


class Included(NamedTuple):
    name: str
    span: Span
    """Of the name, with its quotes."""
    is_feature_model: bool


class Outline(NamedTuple):
    symbols: list[Symbol]
    """Those outside all modules and circuits."""
    files: list[Included]


@lru_cache(maxsize=64)
def outline(source: Source) -> Outline:
    found = Outline([], [])
    for offset, piece in pieces(source.text):
        own = _outline_of_piece(piece)
        found.symbols.extend(_moved(symbol, source, offset) for symbol in own.symbols)
        found.files.extend(file._replace(span=_shifted(file.span, offset)) for file in own.files)
    return found


@lru_cache(MOST_PIECES)
def _outline_of_piece(piece: str) -> Outline:
    try:
        tree, _ = _GRAMMAR.parse_leniently(source := Source("", piece))
    except LimitError:
        return Outline([], [])
    named = ((part.children[0], part.data) for part in tree.children if part.data in ("include", "feature_model"))
    files = [Included(name[1:-1], (name.start_pos, name.end_pos), rule == "feature_model") for name, rule in named]
    return Outline(supervised(lambda: list(_symbols(tree, source, None))), files)


def _moved(symbol: Symbol, source: Source, by: int) -> Symbol:
    return replace(
        symbol,
        source=source,
        offset=symbol.offset + by,
        declaration=_shifted(symbol.declaration, by),
        scope=symbol.scope and _shifted(symbol.scope, by),
        members=[_moved(member, source, by) for member in symbol.members],
    )


def _shifted(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def _symbols(tree: Any, source: Source, scope: Span | None) -> Iterator[Symbol]:
    span = (tree.meta.start_pos, tree.meta.end_pos) if not tree.meta.empty else (0, 0)
    inner_scope = span if tree.data in _SCOPES else scope
    inner = [one for part in tree.children if isinstance(part, Tree) for one in _symbols(part, source, inner_scope)]
    own = [Symbol(str(name), kind, source, name.start_pos or 0, span, scope) for name, kind in _declared(tree)]
    if tree.data in _LOOPS:
        own[0].scope = span
    if tree.data in ("alias", "assign") and own:
        own[0].component = next((str(use.children[0]) for use in tree.find_data("component")), None)
    for port in own if tree.data == "port" else ():
        port.carries_data = tree.children[2] is None
    if tree.data == "new":
        for node in inner:
            node.declaration = span
    if tree.data in ("module", "circuit"):
        own[0].members, inner = _members(inner, span), []
    yield from (*own, *inner)


def _members(declared: list[Symbol], whole: Span) -> list[Symbol]:
    """A script declares a name by using it, so only the first use counts. Transitions have names apart."""
    first: dict[tuple[str, Span | None, bool], Symbol] = {}
    for one in declared:
        if one.kind in ("proposition", "transition"):
            one.scope = whole
        first.setdefault((one.name, one.scope, one.kind == "transition"), one)
    return list(first.values())


def _declared(tree: Any) -> list[tuple[Token, str]]:
    names = [child for child in tree.children if isinstance(child, Token) and child.type == "NAME"]
    parts: list[Any] = [child for child in tree.children if isinstance(child, Tree)]
    match tree.data:
        case "enum_type":
            return [(name, "value") for name in names]
        case "let_parameters":
            return [(name, "parameter") for name in names]
        case "features":
            return [(part.children[0], "feature") for part in parts]
        case "port":
            # The first part is a type if a name follows it.
            ports = parts[1:] if parts[0].data != "port_name" and tree.children[2] is not None else parts
            return [(name, "port") for part in ports if (name := _root(part))]
        case "assign" if name := _root(parts[0]):
            makes_node = parts[1].data == "join" or re.fullmatch("(ROUTE_)?NODE", _root(parts[1]) or "")
            return [(name, "instance" if parts[1].data == "new" else "node" if makes_node else "variable")]
        case "ends" | "join":
            return [(name, "node") for part in parts if (name := _root(part)) and name != "NULL"]
    return [(names[0], _KINDS[tree.data])] if names and tree.data in _KINDS else []


def _root(tree: Any) -> Token | None:
    """The `x` of `x[i][j]`."""
    while tree.data == "index":
        tree = tree.children[0]
    return tree.children[0] if tree.data in ("name", "port_name") else None
