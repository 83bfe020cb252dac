"""From text to syntax trees, for every grammar, with located errors."""

import sys
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Protocol

import lark
from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedInput
from lark.utils import TextSlice

from .. import limits
from ..errors import InputError, Location, Source
from .caching import cached
from .lexing import ContextualLexer
from .recovery import Gap, parse_leniently
from .sources import packaged
from .syntax_errors import explained


class Syntax(Protocol):
    """A Lark tree. Its rule fixes which children are tokens, trees or None, which a type cannot say."""

    data: str
    children: list[Any]

    def iter_subtrees(self) -> Iterator["Syntax"]: ...


class Grammar:
    """An LALR parser for the packaged grammars `parts` taken together, built on first use and cached on disk."""

    def __init__(self, *parts: str, start: tuple[str, ...] = ("start",), **options: Any) -> None:
        self._parts, self._start, self._options = parts, start, options

    def extended(self, part: str, start: tuple[str, ...]) -> "Grammar":
        return Grammar(*self._parts, part, start=start, **self._options)

    def with_positions(self) -> "Grammar":
        """Its trees know their extent, keywords and brackets included. That makes parsing slower."""
        return Grammar(*self._parts, start=self._start, **self._options, propagate_positions=True)

    @cached_property
    def _parser(self) -> Lark:
        text = "\n".join(map(packaged, self._parts))
        options = {"parser": "lalr", "lexer": ContextualLexer, "start": list(self._start), **self._options}
        # Installed versions with different grammars or lexers must not rebuild each other's parsers.
        made_of = text, packaged("language/lexing.py"), list(options), self._start, lark.__version__, sys.version
        key = sha256(str(made_of).encode()).hexdigest()[:16]
        return cached(f"{Path(self._parts[-1]).stem}-{key}.parser", lambda: Lark(text, **options))

    def parse(self, source: Source, start: str | None = None, span: tuple[int, int] | None = None) -> Syntax:
        """The tree of the source, or of a span of it; the tokens keep their offsets in the whole."""
        begin, end = span or (0, len(source.text))
        try:
            tree = self._parser.parse(TextSlice(source.text, begin, end), start or self._start[0])
        except UnexpectedInput as error:
            raise explained(self._parser, error, source, begin, end) from None
        _refuse_extremes(tree, source)
        return tree

    def parse_leniently(self, source: Source) -> tuple[Syntax, list[Gap]]:
        """For a model: the tree of the statements that can be parsed, and the errors in the others."""
        tree, gaps = parse_leniently(self._parser, source, self._start[0])
        _refuse_extremes(tree, source)
        return tree, gaps


def _refuse_extremes(tree: Syntax, source: Source) -> None:
    layer = [tree]
    for _ in range(limits.NESTING):
        children = [child for parent in layer for child in getattr(parent, "children", ())]
        for child in children:
            if isinstance(child, Token) and len(child) > limits.NUMBER_DIGITS and child.lstrip("-").isdigit():
                raise limits.too_many_digits(locate(child, source))
        if not (layer := [child for child in children if isinstance(child, Tree)]):
            return
    raise limits.too_deep(locate(layer[0], source))


def locate(syntax: Syntax | Token, source: Source) -> Location:
    """Where the first token of a tree stands."""
    return Location(source, (first.start_pos if (first := _outermost(syntax, 1)) else 0) or 0)


def _outermost(syntax: Syntax | Token, direction: int) -> Token | None:
    """The first token of a tree for 1, and the last for -1."""
    pending: list[Any] = [syntax]
    while pending:
        if isinstance(current := pending.pop(), Token):
            return current
        pending.extend(getattr(current, "children", ())[::-direction])
    return None


class Origin:
    """Whatever reads the syntax of one source, and points at it in errors."""

    __slots__ = ("source",)

    def __init__(self, source: Source) -> None:
        self.source = source

    def locate(self, syntax: Syntax | Token) -> Location:
        return locate(syntax, self.source)

    def error(self, code: str, message: str, syntax: Syntax | Token, suggestion: str | None = None) -> InputError:
        error = InputError(code, message, self.locate(syntax), suggestion)
        error.last = last.end_pos if (last := _outermost(syntax, -1)) else None
        return error


def present(children: list[Any]) -> list[Any]:
    """The children of a tree, without the placeholders for optional parts."""
    return [child for child in children if child is not None]


def inside(token: Token) -> tuple[int, int]:
    """The span of a quoted token, without its quotes."""
    start = token.start_pos or 0
    return start + 1, start + len(token) - 1


MODELS = Grammar(
    "rsl/expression.lark",
    "rsl/types.lark",
    "carml/carml.lark",
    "rsl/rsl.lark",
    start=("file", "atom", "type", "component", "binders"),
)
