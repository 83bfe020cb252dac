"""The `Constraints` of a file, as conditions on which actions a product reaches."""

from lark import Token

from ...errors import InputError, did_you_mean
from ...language.encoding.terms import count
from ...language.parsing import Syntax
from ...model.expressions import FALSE, Expr, active, conjoin, constant, disjoin, equal, iff, implies, negate
from .syntax import Definitions


class Constraints:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._nodes = {action: node for node, action in enumerate(definitions.arities)}
        self.strays: list[InputError] = []
        self.live = any(one.data == "live" for one in definitions.constraints)
        self.conditions = tuple(self._condition(one) for one in definitions.constraints if one.data != "live")

    def _condition(self, syntax: Syntax | Token) -> Expr:
        if isinstance(syntax, Token):
            if syntax in self._nodes:
                return active(self._nodes[syntax])
            advice = None if self.strays else did_you_mean(syntax, self._nodes)
            self.strays.append(
                self._definitions.error("unknown-name", f"there is no action '{syntax}'", syntax, advice)
            )
            return FALSE
        if syntax.data in ("pair", "nested"):
            left, right = map(self._condition, syntax.children[::2])
            if syntax.children[1] == "IFF":
                return iff(left, right)
            return implies(left, right) if syntax.children[1] == "REQ" else negate(conjoin([left, right]))
        parts = [self._condition(part) for part in syntax.children]
        if syntax.data == "alternative":
            return equal(count(parts), constant(1))
        return negate(parts[0]) if syntax.data == "absent" else disjoin(parts)
