"""What the tree and the constraints of a UVL model demand of a product."""

from collections.abc import Iterator
from fractions import Fraction

from lark import Token

from ... import limits
from ...errors import Source, did_you_mean
from ...language.parsing import Origin, Syntax, locate
from ...language.sources import decoded
from ...model.expressions import Expr, disjoin, feature, implies
from ...model.feature_tree import Feature, Group
from ..connectives import condition
from .terms import Term, Weights, average, compare, count, negative, number, times, total

_REFUSED_FUNCTIONS = ("len", "floor", "ceil")


def name_of(token: Token, source: Source) -> str:
    return decoded(token.strip('"'), locate(token, source))


def number_of(token: Token, source: Source) -> Fraction:
    if len(token) > limits.NUMBER_DIGITS:
        raise limits.too_many_digits(locate(token, source))
    return Fraction(str(token))


class Constraints(Origin):
    def __init__(self, root: Feature, source: Source) -> None:
        super().__init__(source)
        self._root = root
        self._features = {one.name: one for one in root.descendants()}
        self._attributes = {attribute.name for one in self._features.values() for attribute in one.attributes}
        self.selected = {name: feature(name) for name in self._features}

    def of_tree(self) -> Iterator[Expr]:
        """Many small constraints, so that the features that belong together can be told from them."""
        yield self.selected[self._root.name]
        for parent in self._features.values():
            for group in parent.groups:
                yield from self._of_group(self.selected[parent.name], group)

    def _of_group(self, parent: Expr, group: Group) -> Iterator[Expr]:
        members = [self.selected[member.name] for member in group.members]
        yield from (implies(member, parent) for member in members)
        if group.low == len(members):
            yield from (implies(parent, member) for member in members)
        elif group.low == 1:
            yield implies(parent, disjoin(members))
        elif group.low:
            yield implies(parent, compare(count(members), ">=", number(group.low)))
        if group.high is not None and group.high < len(members):
            yield compare(count(members), "<=", number(group.high))

    def written(self, syntax: Syntax) -> Expr:
        return condition(syntax, self._atom)

    def _atom(self, syntax: Syntax) -> Expr:
        if syntax.data == "comparison":
            left, relation, right = syntax.children
            return compare(self._term(left), str(relation), self._term(right))
        if syntax.data == "reference" and len(syntax.children) == 1:
            return self.selected[self._feature(syntax.children[0]).name]
        self._term(syntax)
        raise self.error("type", "this is a number, where a condition is needed", syntax, "compare it, as in … > 0")

    def _term(self, syntax: Syntax) -> Term:
        match syntax.data, syntax.children:
            case "number", [token]:
                return number(number_of(token, self.source))
            case "negative", [operand]:
                return negative(self._term(operand))
            case "sum", [first, *rest]:
                signed = zip(["+", *rest[::2]], map(self._term, [first, *rest[1::2]]))
                return self._bounded(total(negative(term) if sign == "-" else term for sign, term in signed), syntax)
            case "product", [first, *rest]:
                product = self._term(first)
                for sign, factor in zip(rest[::2], rest[1::2]):
                    product = times(product, self._term(factor) if sign == "*" else self._reciprocal(factor))
                    self._bounded(product, factor)
                return product
            case "call", [function, *arguments]:
                return self._aggregate(function, arguments)
            case "reference", [owner, *path] if path:
                return self._attribute(self._feature(owner), path)
            case "reference", [owner]:
                name = self._feature(owner).name
                message = f"'{name}' is a feature, where a number is needed"
                raise self.error("type", message, owner, f"name one of its attributes, as in {owner}.cost")
            case "string", _:
                raise self.error("unsupported", "strings in constraints are not supported", syntax)
        raise self.error("type", "this is a condition, where a number is needed", syntax)

    def _bounded(self, term: Term, syntax: Syntax) -> Term:
        if any(max(abs(w.numerator), w.denominator).bit_length() > limits.DATA_BITS for w in term.weights.values()):
            raise limits.too_many_bits(self.locate(syntax))
        return term

    def _reciprocal(self, divisor: Syntax) -> Term:
        if not (value := self._term(divisor).constant):
            cause = "this divisor is not a constant" if value is None else "division by zero"
            raise self.error("divisor", f"{cause}; a divisor must be a constant other than 0", divisor)
        return number(1 / value)

    def _aggregate(self, function: Token, arguments: list[Syntax]) -> Term:
        if function in _REFUSED_FUNCTIONS:
            raise self.error("unsupported", f"the function {function} is not supported", function)
        if function not in ("sum", "avg"):
            raise self.error("unknown-name", f"unknown function '{function}'", function, "there are sum and avg")
        if len(arguments) > 2 or any(one.data != "reference" or len(one.children) > 1 for one in arguments):
            raise self.error("syntax", f"expected {function}(attribute) or {function}(Feature, attribute)", function)
        *top, token = (argument.children[0] for argument in arguments)
        root, name = self._feature(top[0]) if top else self._root, name_of(token, self.source)
        if name not in self._attributes:
            suggestion = did_you_mean(name, sorted(self._attributes))
            raise self.error("unknown-name", f"unknown attribute '{name}': no feature has it", token, suggestion)
        weights = self._weights(list(root.descendants()), name, token)
        return Term(weights) if function == "sum" else average(weights)

    def _attribute(self, owner: Feature, path: list[Token]) -> Term:
        name = ".".join(name_of(token, self.source) for token in path)
        if not (weights := self._weights([owner], name, path[0])):
            suggestion = did_you_mean(name, (attribute.name for attribute in owner.attributes))
            raise self.error("unknown-name", f"unknown attribute '{name}' of '{owner.name}'", path[0], suggestion)
        return Term(weights)

    def _weights(self, owners: list[Feature], name: str, token: Token) -> Weights:
        weights = {}
        for owner, attribute in ((one, found) for one in owners for found in one.attributes if found.name == name):
            if attribute.number is None:
                message = f"the attribute '{name}' of '{owner.name}' is not a number"
                raise self.error("unsupported", f"{message}; strings and other values are only for display", token)
            weights[self.selected[owner.name]] = attribute.number
        return weights

    def _feature(self, token: Token) -> Feature:
        if (name := name_of(token, self.source)) not in self._features:
            raise self.error("unknown-name", f"unknown feature '{name}'", token, did_you_mean(name, self._features))
        return self._features[name]
