"""The feature expressions of FeTA, and questions about the products that they allow."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ..language.parsing import Syntax
from ..language.scopes import Scope
from ..model.expressions import FALSE, TRUE, Expr, conjoin, constant, feature, mentioned, negate
from ..supervision import checkpoint
from .connectives import CONNECTIVES, condition

_OPERATORS = {"&": "conjunction", "|": "disjunction", "->": "implies", "<->": "iff", "xor": "xor"}
_HARMLESS_MIXES = {("xor", "<->"), ("<->", "xor"), ("->", "|")}
"""Neighbours that mean the same whichever binds tighter."""
_CONSTANTS = {"true": TRUE, "false": FALSE}


class Features:
    """Reads expressions, and collects the features that they name."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.named: dict[str, Expr] = {}

    def expression(self, syntax: Syntax) -> Expr:
        return condition(syntax, self._chain_or_name)

    def _chain_or_name(self, syntax: Syntax) -> Expr:
        if syntax.data == "name":
            name = str(syntax.children[0])
            return _CONSTANTS.get(name) or self.named.setdefault(name, feature(name))
        operands, operators = list(map(self.expression, syntax.children[::2])), syntax.children[1::2]
        for left, right in pairwise(operators):
            if left != right and (left.value, right.value) not in _HARMLESS_MIXES:
                message = f"mixing {left} and {right} needs parentheses: FeTA has no precedence and groups to the right"
                advice = f"write (a {left} b) {right} c, or a {left} (b {right} c)"
                raise self._scope.error("precedence", message, right, advice)
        if set(operators) in ({"&"}, {"|"}):
            return CONNECTIVES[_OPERATORS[operators[0]]](operands)
        grouped = operands.pop()
        for operand, operator in zip(reversed(operands), reversed(operators)):
            grouped = CONNECTIVES[_OPERATORS[operator]]([operand, grouped])
        return grouped


def exactly(product: frozenset[str], features: Mapping[str, Expr]) -> Expr:
    return conjoin(selected if name in product else negate(selected) for name, selected in features.items())


def solutions(expr: Expr, chosen: Sequence[str] = ()) -> Iterator[Sequence[str]]:
    """Sets of features that satisfy `expr`; none only if no set does."""
    checkpoint()
    if not (names := mentioned(expr, "feature")):
        yield from [chosen] if given(expr, {}) is TRUE else ()
        return
    yield from solutions(given(expr, {names[0]: False}), chosen)
    yield from solutions(given(expr, {names[0]: True}), [*chosen, names[0]])


def given(expr: Expr, known: Mapping[str, bool]) -> Expr:
    """`expr` with the known features replaced by their values, and simplified."""
    operands = [given(operand, known) for operand in expr.args]
    match expr.op:
        case "feature" if expr.value in known:
            return constant(known[expr.value])
        case "and":
            return FALSE if FALSE in operands else conjoin(operands)
        case "or":
            return TRUE if TRUE in operands else CONNECTIVES["disjunction"](operands)
        case "not":
            return negate(*operands)
        case "xor" if all(operand.op == "const" for operand in operands):
            return constant(operands[0] is not operands[1])
        case "xor":
            return CONNECTIVES["xor"](operands)
    return expr
