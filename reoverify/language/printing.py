"""Syntax trees back to text, with the parentheses that show their grouping."""

from typing import Any

from lark import Tree

from .parsing import present

_INFIX = {"iff": "<->", "implies": "->", "disjunction": "|", "conjunction": "&", "xor": "^"}
_MU_INFIX = {"implies": "=>", "disjunction": "||", "conjunction": "&&", "choice": "+", "then": "."}
_SPELLED_INFIX = ("compare", "arithmetic", "binary")
_TEMPLATES = {
    "conditional": "{} ? {} : {}",
    "negative": "-{}",
    "member": "{}.{}",
    "field": "{}: {}",
    "prefix": "{} {}",
    "matched": "{}{} {}",
    "strategic": "{} {}",
    "repeat": "{}{}",
}
_LOOSE = {*_INFIX, *_MU_INFIX, *_SPELLED_INFIX, "conditional", "fixpoint", "quantifier"}
_ENCLOSED = ("parenthesised", "bracketed", "angled", "coalition")


def unparse(syntax: Any, mu: bool = False) -> str:
    """A rule that is not known here prints as its tokens. The mu-calculus spells its connectives as mCRL2 does."""
    if not isinstance(syntax, Tree):
        return " ".join(str(syntax).split())
    rule, children, infix = str(syntax.data), present(syntax.children), _MU_INFIX if mu else _INFIX

    def operand(child: Any) -> str:
        loose = isinstance(child, Tree) and child.data in _LOOSE and not (mu and child.data == rule != "implies")
        return f"({unparse(child, mu)})" if loose else unparse(child, mu)

    if rule in _ENCLOSED:
        return " ".join("".join(syntax.scan_values(lambda _: True)).split())
    if rule in infix or rule in _SPELLED_INFIX:
        return (f" {infix[rule]} " if rule in infix else " ").join(map(operand, children))
    if rule in _TEMPLATES:
        return _TEMPLATES[rule].format(*map(operand, children))
    if rule in ("negation", "index", "modal", "fixpoint", "quantifier"):
        inner = [unparse(child, mu) for child in children[:-1]]
        if rule == "index":
            return f"{operand(children[0])}[{unparse(children[1])}]"
        head = (
            "!"
            if rule == "negation"
            else "".join(inner) + " "
            if rule == "modal"
            else f"{inner[0]} {''.join(inner[1:])}. "
        )
        return head + operand(children[-1])
    first, *rest = [unparse(child, mu) for child in children] or [""]
    match rule:
        case "call" | "int_type":
            return f"{first}({', '.join(rest)})"
        case "record" | "exactly":
            return f"{first.rstrip('{')}{{{', '.join(rest)}}}"
        case "array":
            return f"[{', '.join([first, *rest])}]"
        case "ranged":
            return "{}({} in {}..{}; {})".format(first, *rest)
        case "quantified":
            return f"{first}[{rest[0]}]"
    return ("|" if rule == "multi_action" else "").join([first, *rest])
