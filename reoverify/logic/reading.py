"""What the readers of the logics share: scopes, atoms and Boolean structure."""

from collections.abc import Iterator
from typing import Any

from lark import Token

from ..errors import Source
from ..language.checker import as_condition, meaning
from ..language.parsing import MODELS, Syntax
from ..language.printing import unparse
from ..language.rules import new_scope
from ..language.rules.ranges import turns_of
from ..language.rules.selection import ATOM_WORDS, as_port
from ..language.scopes import Scope
from ..model.expressions import TRUE, Expr, speaks_of_step
from ..model.network import Network, NodeName
from ..model.types import UNIT

Span = tuple[int, int]
Pieces = list[Any]
"""Tokens and nested brackets, as `enclosed.lark` gives them."""

_TEMPORAL = ("prefix", "binary", "quantified", "matched", "strategic")


def formula_scope(network: Network, source: Source) -> Scope:
    return new_scope(source, ATOM_WORDS).with_names(network.definitions).with_names(network.names).for_formula()


def parse_atom(scope: Scope, span: Span) -> Syntax:
    return MODELS.parse(scope.source, "atom", span)


def span_of(pieces: Pieces) -> Span:
    first = pieces[0] if isinstance(pieces[0], Token) else pieces[0].children[0]
    last = pieces[-1] if isinstance(pieces[-1], Token) else pieces[-1].children[-1]
    return first.start_pos or 0, last.end_pos or 0


def content(enclosed: Syntax) -> Span:
    """What stands between the brackets."""
    return enclosed.children[0].end_pos, enclosed.children[-1].start_pos


def state_condition(syntax: Syntax, scope: Scope) -> Expr:
    condition = as_condition(syntax, scope)
    if speaks_of_step(condition):
        parts = [
            part for part in syntax.children if syntax.data in ("conjunction", "disjunction", "implies", "negation")
        ]
        for part in parts:
            if not isinstance(part, Token):
                state_condition(part, scope)
        text = unparse(syntax)
        advice = "write deadlock" if text.strip('"') == "stopped" else f"write enabled({text}), or use --ltl"
        raise scope.error("step-atom", f"'{text}' speaks of a step, but a state is meant here", syntax, advice)
    return condition


def nodes_named(syntax: Syntax, scope: Scope) -> list[NodeName]:
    """A visible node, or all that share a name, as an action does that is internal to some members of a team."""
    found = meaning(syntax, scope)
    if isinstance(found, Expr) and found.op == "or" and all(part.op == "active" for part in found.args):
        return [NodeName(part.value, UNIT, bare=True) for part in found.args]
    if isinstance(found, Expr) and syntax.data == "name":
        word = unparse(syntax)
        raise scope.error("type", f"'{word}' is not a visible node", syntax, f'as an atom it needs quotes: "{word}"')
    return [as_port(found, syntax, scope)]


def needs_guard(syntax: Syntax) -> bool:
    """Whether it may be meaningless where a constant before it cuts it off, as in `i > 0 -> F cell[i - 1].full`."""
    for part in syntax.iter_subtrees():
        # Streams, quoted atoms and the arguments of the mu-calculus are still text here.
        text = "".join(child for child in part.children if isinstance(child, Token) and part.data != "modal")
        if part.data in ("index", "ranged", "recursion", "quantifier") or "[" in text or "{" in text:
            return True
    return False


def temporal_parts(tree: Syntax) -> set[int]:
    """The ids of the subtrees that hold a temporal operator. All others are atoms."""
    found: set[int] = set()
    for part in tree.iter_subtrees():
        if part.data in _TEMPORAL or any(id(child) in found for child in part.children):
            found.add(id(part))
    return found


def conjuncts(syntax: Syntax, scope: Scope) -> Iterator[tuple[Syntax, Scope]]:
    """The parts of nested `&` and `AND(…)`."""
    if syntax.data == "conjunction":
        for part in syntax.children:
            yield from conjuncts(part, scope)
    elif syntax.data == "ranged" and syntax.children[0] == "AND":
        for turn in turns_of(syntax, scope):
            if turn.condition is TRUE:
                yield from conjuncts(syntax.children[-1], turn.scope)
    else:
        yield syntax, scope


def split(pieces: Pieces, separator: str) -> list[Pieces]:
    parts: list[Pieces] = [[]]
    for piece in pieces:
        if isinstance(piece, Token) and piece == separator:
            parts.append([])
        elif not (isinstance(piece, Token) and piece.isspace()):
            parts[-1].append(piece)
    return parts
