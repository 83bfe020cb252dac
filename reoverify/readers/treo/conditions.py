"""Conditions: the truth of one whose names are all bound, and the solutions of one that binds names."""

from collections.abc import Callable, Iterable

from ...language.parsing import Syntax
from ...model.evaluation import ORDERS
from .terms import Bindings, Constant, Terms, Unbound, plain


def holds(condition: Syntax, terms: Terms, bindings: Bindings) -> bool:
    parts = condition.children
    match condition.data:
        case "truth":
            return bool(parts[0] == "true")
        case "negation":
            return not holds(parts[0], terms, bindings)
        case "conjunction":
            return all(holds(part, terms, bindings) for part in parts)
        case "condition":
            return any(holds(part, terms, bindings) for part in parts)
        case "membership":
            value = plain(terms.named(parts[0], bindings))
            return any(_includes(item, value, terms, bindings) for item in parts[1:])
    left, relation, right = parts
    if relation in ORDERS:
        return bool(ORDERS[relation](terms.number(left, bindings), terms.number(right, bindings)))
    return (plain(terms.value(left, bindings)) == plain(terms.value(right, bindings))) == bool(relation == "=")


def _includes(item: Syntax, value: Constant, terms: Terms, bindings: Bindings) -> bool:
    low, high = item.children
    if high:
        return isinstance(value, int) and value in terms.span(item, bindings)
    return value == plain(terms.value(low, bindings))


def _members(membership: Syntax, terms: Terms, bindings: Bindings) -> Iterable[Constant]:
    for item in membership.children[1:]:
        low, high = item.children
        yield from terms.listed(item, bindings) if high else [terms.value(low, bindings)]


class Solver:
    """Finds the values for the names that a comprehension's condition adds to the `outer` ones."""

    def __init__(self, terms: Terms, outer: Bindings, spend: Callable[[], None]) -> None:
        self._terms, self._outer, self._spend = terms, outer, spend

    def solutions(self, condition: Syntax) -> list[Bindings]:
        """Each solution once. The first range of the condition changes most slowly."""
        distinct = {frozenset(own.items()): own for own in self._extend(condition, {})}
        return [{**self._outer, **own} for own in distinct.values()]

    def _extend(self, condition: Syntax, own: Bindings) -> list[Bindings]:
        parts, bindings = condition.children, {**self._outer, **own}
        match condition.data:
            case "conjunction":
                return self._all(parts, own)
            case "condition":
                return [found for part in parts for found in self._extend(part, own)]
            case "membership" if parts[0] not in own:
                return [self._bind(own, parts[0], value) for value in _members(condition, self._terms, bindings)]
            case "comparison" if parts[1] == "=":
                for side, other in (parts[::2], parts[::-2]):
                    if side.data == "name" and not self._terms.knows(side.children[0], bindings):
                        return [self._bind(own, side.children[0], self._terms.value(other, bindings))]
        return [own] if holds(condition, self._terms, bindings) else []

    def _bind(self, own: Bindings, name: str, value: Constant) -> Bindings:
        self._spend()
        return {**own, str(name): value}

    def _all(self, parts: list[Syntax], own: Bindings) -> list[Bindings]:
        """Takes the first part that has the names it needs, so their order does not matter."""
        missing = []
        for position, part in enumerate(parts):
            try:
                partial = self._extend(part, own)
            except Unbound as error:
                missing.append(error)
                continue
            rest = parts[:position] + parts[position + 1 :]
            return [found for more in partial for found in self._all(rest, more)]
        if missing:
            raise missing[0]
        return [own]
