"""VMC's values, which are integers and symbols, as models and formulas both compute with them."""

from itertools import pairwise

from lark import Token

from ..errors import InputError, Source
from ..model.evaluation import ARITHMETIC, ORDERS
from .parsing import Syntax, locate

Plain = int | str

_MAY_FOLLOW = {"+": "+-*/", "-": "*/", "*": "*", "/": ""}


def number(syntax: Syntax) -> int:
    return int("".join(syntax.children))


def regrouped(earlier: str, later: Token, source: Source) -> InputError:
    message = f"'{later}' after '{earlier}' needs parentheses, because VMC groups every operator to the right"
    return InputError("grouping", message, locate(later, source), "put parentheses around the part that goes first")


def check_arithmetic(tree: Syntax, source: Source) -> None:
    """Afterwards, grouping to the right is the usual reading."""
    for part in tree.iter_subtrees():
        for earlier, later in pairwise(part.children[1::2] if part.data == "value" else ()):
            if later not in _MAY_FOLLOW[earlier]:
                raise regrouped(earlier, later, source)


def calculate(sign: str, left: int, right: int) -> int:
    if sign != "/":
        return int(ARITHMETIC[sign](left, right))
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def compare(relation: str, left: Plain, right: Plain) -> bool:
    if relation in ORDERS:
        return isinstance(left, int) and isinstance(right, int) and bool(ORDERS[relation](left, right))
    return (left == right) == (relation == "=")
