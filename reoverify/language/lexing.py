"""Cuts text into the same tokens as Lark's contextual lexer, without lines and columns.

Lark's compiles one large pattern for each state of the parser, which takes a sixth of a small check's time. Here each
pattern is compiled once, and literals need none.
"""

import re
from collections.abc import Callable, Container, Iterator
from typing import Any, NamedTuple

from lark import Token
from lark.common import LexerConf
from lark.exceptions import UnexpectedCharacters, UnexpectedToken
from lark.lexer import Lexer, LexerState


class _Terminal(NamedTuple):
    name: str
    text: str
    """The literal, or the pattern."""
    is_literal: bool
    keywords: dict[str, str]
    """Of a pattern: the literals that it matches too, with their names. They are told from it once it has matched."""


_Choice = tuple[str, str, Callable[[str, int, int], re.Match[str] | None] | None, dict[str, str]]


class _Scanner:
    """Finds the first terminal that matches, among those that one state of the parser accepts."""

    def __init__(self, terminals: list[_Terminal]) -> None:
        names = {one.name for one in terminals}
        keywords = {name for one in terminals for name in one.keywords.values()}
        self._choices: list[_Choice] = [
            (name, text, None if is_literal else re.compile(text).match, {k: v for k, v in own.items() if v in names})
            for name, text, is_literal, own in terminals
            if name not in keywords
        ]
        self._by_initial: dict[str, list[_Choice]] = {}

    def match(self, text: str, start: int, end: int) -> tuple[str, str] | None:
        """The name of the terminal, and what it matched."""
        if (choices := self._by_initial.get(initial := text[start])) is None:
            choices = self._by_initial[initial] = [one for one in self._choices if one[2] or one[1][0] == initial]
        for name, literal, match, keywords in choices:
            if match is None:
                if text.startswith(literal, start, end):
                    return name, literal
            elif found := match(text, start, end):
                return keywords.get(found[0], name), found[0]
        return None


class ContextualLexer(Lexer):
    __future_interface__ = 2

    def __init__(self, grammar: LexerConf) -> None:
        self._ignored = frozenset(grammar.ignore)
        self._always = {*self._ignored, *(grammar.postlex.always_accept if grammar.postlex else ())}
        ordered = sorted(
            grammar.terminals,
            key=lambda one: (-one.priority, -one.pattern.max_width, -len(one.pattern.value), one.name),
        )
        literals = {one: one.pattern.value for one in ordered if one.pattern.type == "str" and not one.pattern.flags}
        self._terminals = []
        for one in ordered:
            text = literals.get(one) or one.pattern.to_regexp()
            rivals = () if one in literals else (other for other in literals if other.priority == one.priority)
            keywords = {literals[other]: other.name for other in rivals if _takes_whole(text, literals[other])}
            self._terminals.append(_Terminal(one.name, text, one in literals, keywords))
        self._by_state: dict[int, _Scanner] = {}
        self._by_terminals: dict[tuple[str, ...], _Scanner] = {}

    def lex(self, lexer_state: LexerState, parser_state: Any) -> Iterator[Token]:
        text, end, place = lexer_state.text.text, lexer_state.text.end, lexer_state.line_ctr
        while (start := place.char_pos) < end:
            if not (scanner := self._by_state.get(state := parser_state.position)):
                scanner = self._by_state[state] = self._scanner(parser_state.parse_conf.states[state])
            if not (found := scanner.match(text, start, end)):
                raise self._unexpected(text, start, end)
            name, value = found
            place.char_pos += len(value)
            if name not in self._ignored:
                lexer_state.last_token = Token(name, value, start, None, None, None, None, place.char_pos)
                yield lexer_state.last_token

    def _scanner(self, accepted: Container[str]) -> _Scanner:
        terminals = [one for one in self._terminals if one.name in accepted or one.name in self._always]
        if (key := tuple(one.name for one in terminals)) not in self._by_terminals:
            self._by_terminals[key] = _Scanner(terminals)
        return self._by_terminals[key]

    def _unexpected(self, text: str, start: int, end: int) -> UnexpectedToken | UnexpectedCharacters:
        """A token that would fit elsewhere makes a better message than its first character."""
        if not (found := _Scanner(self._terminals).match(text, start, end)):
            return UnexpectedCharacters(text, start, 0, 0)  # type: ignore[no-untyped-call]
        token = Token(*found, start, None, None, None, None, start + len(found[1]))
        return UnexpectedToken(token, set())  # type: ignore[no-untyped-call]


def _takes_whole(pattern: str, text: str) -> bool:
    return (found := re.match(pattern, text)) is not None and found.end() == len(text)
