"""Syntax trees back to text, with the parentheses that show their grouping."""

from typing import Any

from lark import Tree

from .parsing import present

_INFIX = {"iff": "<->", "implies": "->", "disjunction": "|", "conjunction": "&", "xor": "^"}
_SPELLED_INFIX = ("compare", "arithmetic", "binary")
_TEMPLATES = {
    "conditional": "{} ? {} : {}",
    "negative": "-{}",
    "member": "{}.{}",
    "datum": "{}{}",
    "field": "{}: {}",
    "prefix": "{} {}",
}
_LOOSE = {*_INFIX, *_SPELLED_INFIX, "conditional"}


def unparse(syntax: Any) -> str:
    """A rule of a logic that is not known here prints as its children, so its grammar keeps its tokens."""
    if not isinstance(syntax, Tree):
        return " ".join(str(syntax).split())
    rule, children = str(syntax.data), present(syntax.children)
    if rule in _INFIX:
        return f" {_INFIX[rule]} ".join(map(_operand, children))
    if rule in _SPELLED_INFIX:
        return " ".join(map(_operand, children))
    if rule in _TEMPLATES:
        return _TEMPLATES[rule].format(*map(_operand, children))
    if rule == "negation":
        return f"!{_operand(children[-1])}"
    if rule == "index":
        return f"{_operand(children[0])}[{unparse(children[1])}]"
    first, *rest = [unparse(child) for child in children] or [""]
    match rule:
        case "call":
            return f"{first}({', '.join(rest)})"
        case "record" | "exactly":
            return f"{first.rstrip('{')}{{{', '.join(rest)}}}"
        case "array":
            return f"[{', '.join([first, *rest])}]"
        case "ranged":
            return "{}({} in {}..{}; {})".format(first, *rest)
        case "int_type":
            return f"int({','.join(rest)})"
    return "".join([first, *rest])


def _operand(syntax: Any) -> str:
    return f"({unparse(syntax)})" if isinstance(syntax, Tree) and syntax.data in _LOOSE else unparse(syntax)
