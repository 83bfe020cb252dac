"""Syntax trees back to text, with the parentheses that show their grouping."""

import re
from collections.abc import Callable
from typing import Any

from lark import Tree

from .parsing import present

_INFIX = {"iff": "<->", "implies": "->", "disjunction": "|", "conjunction": "&", "xor": "^"}
_MU_INFIX = {"implies": "=>", "disjunction": "||", "conjunction": "&&", "choice": "+", "then": "."}
_SPELLED_INFIX = ("compare", "arithmetic", "binary", "membership")
_TEMPLATES = {
    "conditional": "{} ? {} : {}",
    "negative": "-{}",
    "interval": "{}..{}",
    "comprehension": "[{} for {} {} {}]",
    "member": "{}.{}",
    "field": "{}: {}",
    "prefix": "{} {}",
    "matched": "{}{} {}",
    "strategic": "{} {}",
    "repeat": "{}{}",
}
_LOOSE = {*_INFIX, *_MU_INFIX, *_SPELLED_INFIX, "conditional", "fixpoint", "quantifier"}
_ENCLOSED = ("parenthesised", "bracketed", "angled", "coalition")
_PREFIXED = ("prefix", "matched", "strategic", "modal")
_ON_VALUES = ("compare", "membership", "arithmetic", "negative", "member", "index", "repeat")


class Printer:
    """Spells each subtree once, for a reader that captions every level of a formula. The trees must not change."""

    def __init__(self, mu: bool = False) -> None:
        self._mu = mu
        self._known: dict[int, tuple[Any, str]] = {}
        """By id, with the tree, so that no other takes its id."""

    def __call__(self, syntax: Any) -> str:
        if not isinstance(syntax, Tree):
            return " ".join(str(syntax).split())
        if id(syntax) not in self._known:
            self._known[id(syntax)] = syntax, _spelled(syntax, self._mu, self.__call__)
        return self._known[id(syntax)][1]


def unparse(syntax: Any) -> str:
    return Printer()(syntax)


def unparse_mu(syntax: Any) -> str:
    """The mu-calculus spells its connectives as mCRL2 does."""
    return Printer(mu=True)(syntax)


def _spelled(syntax: Any, mu: bool, text: Callable[[Any], str]) -> str:
    """A rule that is not known here prints as its tokens."""
    rule, children, infix = str(syntax.data), present(syntax.children), _MU_INFIX if mu else _INFIX

    if mu and rule in infix and rule != "implies":
        children = _chain(syntax)

    def operand(child: Any) -> str:
        loose = isinstance(child, Tree) and (child.data in _LOOSE or _is_unclear(child, rule, child is children[-1]))
        return f"({text(child)})" if loose else text(child)

    if rule in _ENCLOSED:
        return " ".join(_written([syntax]).split())
    if rule in ("prefix", "matched") and getattr(stream := children[-2], "data", None) in _ENCLOSED:
        return f"{''.join(children[:-2])}{_stream(stream)} {operand(children[-1])}"
    if rule in infix or rule in _SPELLED_INFIX:
        return (f" {infix[rule]} " if rule in infix else " ").join(map(operand, children))
    if rule in _TEMPLATES:
        return _TEMPLATES[rule].format(*map(unparse if rule in ("interval", "comprehension") else operand, children))
    if rule == "index":
        return f"{operand(children[0])}[{unparse(children[1])}]"
    if rule == "negation":
        return f"!{operand(children[-1])}"
    if rule in ("modal", "fixpoint", "quantifier"):
        inner = [text(child) for child in children[:-1]]
        head = "".join(inner) if rule == "modal" else f"{inner[0]} {''.join(inner[1:])}."
        return f"{head} {operand(children[-1])}"
    first, *rest = [text(child) for child in children] or [""]
    match rule:
        case "call" | "int_type":
            return f"{first}({', '.join(rest)})"
        case "record" | "exactly":
            return f"{first.rstrip('{')}{{{', '.join(rest)}}}"
        case "array":
            return f"[{', '.join([first, *rest])}]"
        case "ranged":
            return "{}({} {} {}; {})".format(first, *rest)
        case "container_type":
            return f"{first}<{', '.join(rest)}>"
        case "quantified":
            return f"{first}[{rest[0]}]"
    return ("|" if rule == "multi_action" else "").join([first, *rest])


def _chain(syntax: Any) -> list[Any]:
    """The operands of one associative operator, however they are grouped."""
    return [one for part in syntax.children for one in (_chain(part) if part.data == syntax.data else [part])]


def _is_unclear(child: Any, parent: str, is_last: bool) -> bool:
    """A prefix operator is put in parentheses where it might seem to reach further, as in `(G a) -> b`."""
    if parent in _ON_VALUES:
        return child.data in ("negation", *_PREFIXED) or (child.data == "array" and parent == "index")
    while child.data == "negation":
        child = child.children[-1]
    return child.data in _PREFIXED and parent in _LOOSE and not is_last


def _written(pieces: list[Any]) -> str:
    return "".join(_written(piece.children) if isinstance(piece, Tree) else piece for piece in pieces)


def _stream(enclosed: Any) -> str:
    """A stream expression, which is parsed only as far as its brackets and `; + *`."""
    opening, *pieces, closing = enclosed.children
    options = [[_repetition(part) for part in _split(option, ";")] for option in _split(pieces, "+")]
    texts = (f"({' ; '.join(parts)})" if len(options) > 1 < len(parts) else " ; ".join(parts) for parts in options)
    return f"{opening}{' + '.join(texts)}{closing}"


def _split(pieces: list[Any], separator: str) -> list[list[Any]]:
    cuts = [k for k, piece in enumerate(pieces) if piece == separator]
    return [pieces[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(pieces)])]


def _repetition(pieces: list[Any]) -> str:
    """`outline` is the text so far, without what brackets and quotes hold."""
    text = outline = ""
    for piece in pieces:
        nested, written = isinstance(piece, Tree), _written([piece])
        counts = re.fullmatch(r"\{[^:]*", written) and re.search(r"[\w)]\s*$", outline)
        # `Name{ping}` and `set{2}` are literals. A count that is taken for one still reads back the same.
        literal = re.search(r"(\bset|\bqueue|[=<]\s*[A-Z]\w*)\s*$", outline)
        if (piece == "*" or (counts and not literal)) and re.search("[!¬&∧|∨^=<→]", outline):
            text, outline = f"({text.strip()})", "()"
        is_stream = nested and piece.children[0] == "(" and ";" in piece.children and not re.search(r"\w\s*$", text)
        text += _stream(piece) if is_stream else written
        outline += "()" if nested else re.sub('"[^"]*"', "()", written)
    return " ".join(text.split())
