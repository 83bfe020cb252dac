"""The Boolean operators of feature expressions, which several formats spell in their own ways."""

from collections.abc import Callable, Sequence

from ..language.parsing import Syntax
from ..model.expressions import Expr, conjoin, disjoin, iff, implies, negate, xor

CONNECTIVES: dict[str, Callable[[Sequence[Expr]], Expr]] = {
    "negation": lambda operands: negate(*operands),
    "conjunction": conjoin,
    "disjunction": disjoin,
    "implies": lambda operands: implies(*operands),
    "xor": lambda operands: xor(*operands),
    "iff": lambda operands: iff(*operands),
}


def condition(syntax: Syntax, atom: Callable[[Syntax], Expr]) -> Expr:
    """The meaning of a tree whose rules are named as in CONNECTIVES. `atom` gives that of any other rule."""
    if connect := CONNECTIVES.get(syntax.data):
        return connect([condition(operand, atom) for operand in syntax.children])
    return atom(syntax)


def is_literally(syntax: Syntax, word: str) -> bool:
    return syntax.data == "name" and syntax.children == [word]
