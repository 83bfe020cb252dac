"""From files and text to syntax trees, for every grammar, with located errors."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedCharacters, UnexpectedInput, UnexpectedToken
from lark.utils import TextSlice

from .. import limits
from ..errors import InputError, LimitError, Location, Source, did_you_mean

_MOST_EXPECTED = 6
_TERMINAL_WORDS = {
    "$end": "the end",
    "string": "text in quotes",
    "logic": "LTL, CTL or MU",
    "newline": "a new line",
    "binders": "a variable and its type",
    **dict.fromkeys(("and", "conjunction"), "'&'"),
    **dict.fromkeys(("or", "disjunction"), "'|'"),
    **dict.fromkeys(("implies", "implication"), "'->'"),
    "not": "'!'",
    "iff": "'<->'",
    "angle": "'<'",
    "arrowhead": "'>'",
    "plus": "'+'",
    "unequal": "'!='",
    **{word: f"'{word}'" for word in ("mu", "nu", "forall", "exists", "val", "join", "enabled")},
}
_CONSTRUCTS = {
    "'CIRCUIT'": "a declaration such as MODULE or CIRCUIT",
    "'TOPO'": "a statement",
    "'var'": "a port, a variable or a transition",
    "a number": "an expression",
}

FILES_READ: list[Path] = []
"""The files that this process has read as input, in order."""


class Syntax(Protocol):
    """A Lark tree. Its rule fixes which children are tokens, trees or None, which a type cannot say."""

    data: str
    children: list[Any]

    def iter_subtrees(self) -> Iterator["Syntax"]: ...


def read_source(path: Path, where: Location | None = None) -> Source:
    """The text of a file. Bytes that are not UTF-8 are kept, so that a comment may hold them."""
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise LimitError("file-size", f"{path} is larger than the limit of {limits.FILE_BYTES:,} bytes", where)
        FILES_READ.append(path.absolute())
        return Source(str(path), path.read_text("utf-8-sig", "surrogateescape"))
    except (OSError, ValueError) as error:
        raise InputError("unreadable", f"cannot read {path}: {getattr(error, 'strerror', error)}", where) from None


def packaged(resource: str) -> str:
    """The text of a file that ships with reoverify, such as `rsl/rsl.lark`."""
    package, name = resource.rsplit("/", 1)
    return files(f"reoverify.{package.replace('/', '.')}").joinpath(name).read_text("utf-8")


class Grammar:
    """An LALR parser for the packaged grammars `parts` taken together, built on first use and cached on disk."""

    def __init__(self, *parts: str, start: tuple[str, ...] = ("start",), **options: Any) -> None:
        self._parts, self._start, self._options = parts, start, options

    @cached_property
    def _parser(self) -> Lark:
        text = "\n".join(map(packaged, self._parts))
        options = {"parser": "lalr", "start": list(self._start), **self._options}
        # Lark's own cache is a pickle in the shared temporary folder; the user's folder is safer.
        with suppress(OSError, RuntimeError):
            folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reoverify"
            folder.mkdir(parents=True, exist_ok=True)
            return Lark(text, cache=str(folder / f"{Path(self._parts[-1]).stem}.parser"), **options)
        return Lark(text, **options)

    def parse(self, source: Source, start: str | None = None, span: tuple[int, int] | None = None) -> Syntax:
        """The tree of the source, or of a span of it; the tokens keep their offsets in the whole."""
        begin, end = span or (0, len(source.text))
        try:
            tree = self._parser.parse(TextSlice(source.text, begin, end), start or self._start[0])
        except UnexpectedInput as error:
            raise self._explain(error, source, begin, end) from None
        _refuse_extremes(tree, source)
        return tree

    def _explain(self, error: UnexpectedInput, source: Source, begin: int, end: int) -> InputError:
        offset = error.pos_in_stream or 0
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            offset, found = begin + len(source.text[begin:end].rstrip()), "the text ends too early"
        elif isinstance(error, UnexpectedToken):
            # The lexer takes whatever fits nowhere for the text of a PROPERTY.
            first = re.search(r'\w+|"[^"]*"|[-=<>:]+|\S' if error.token.type == "FORMULA" else r"\S.*", error.token)
            found = f"unexpected '{first[0].strip()[:20] if first else ''}'"
        else:
            found = f"unexpected {source.text[offset]!r}"
        where, rest = Location(source, offset), source.text[offset:end]
        if any("\udc80" <= c <= "\udcff" or c == "\0" for c in rest[:2]):
            return InputError("encoding", "this is not UTF-8 text", where, "save the file as UTF-8")
        if "/*" in source.text[max(offset - 1, 0) : offset + 2] and "*/" not in rest:
            return InputError("syntax", "this comment is never closed", where, "end it with */")
        assert isinstance(error, UnexpectedToken | UnexpectedCharacters)
        parser: Any = error.interactive_parser
        expected = {self._describe(name) for name in parser.accepts()}
        shown = _summary(expected)
        slip = re.match(r"\w+", rest)
        suggestion = slip and did_you_mean(slip[0], [word[1:-1] for word in expected if re.fullmatch(r"'\w+'", word)])
        return InputError("syntax", found + (f"; expected {' or '.join(shown)}" if shown else ""), where, suggestion)

    def _describe(self, terminal: str) -> str:
        with suppress(KeyError):
            if (pattern := self._parser.get_terminal(terminal).pattern).type == "str":
                return f"'{pattern.value}'"
        word = terminal.strip("_").lower().replace("_", " ")
        return _TERMINAL_WORDS.get(word) or f"{'an' if word[0] in 'aeiou' else 'a'} {word}"


def _summary(expected: set[str]) -> list[str]:
    """Many tokens as the construct that they start, beside those that would close the one in hand."""
    if len(expected) <= _MOST_EXPECTED:
        return sorted(expected)
    closing = [token for token in ("';'", "')'", "']'", "'}'", "'-['") if token in expected]
    return [construct for token, construct in _CONSTRUCTS.items() if token in expected][:1] + closing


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
    pending: list[Any] = [syntax]
    while pending:
        if isinstance(current := pending.pop(), Token):
            return Location(source, current.start_pos or 0)
        pending.extend(reversed(getattr(current, "children", ())))
    return Location(source, 0)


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
