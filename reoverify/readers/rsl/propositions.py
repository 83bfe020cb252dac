"""Propositions, which may use names that are declared further down."""

from collections.abc import Callable, Mapping
from functools import partial

from ...errors import InputError
from ...language.checker import as_condition
from ...language.collecting import Errors, mentions
from ...language.parsing import MODELS, Syntax, inside
from ...language.rules.keys import as_constant_key
from ...language.rules.selection import ATOM_WORDS
from ...language.scopes import Scope
from ...model.expressions import Expr, active, conjoin, negate, rewrite
from ...model.network import Names, NodeName
from .variables import Place, Variables, spell
from .wiring import Wiring


def with_words(scope: Scope, words: Mapping[str, Expr]) -> Scope:
    """Words such as `step` give way to the user's own names."""
    return scope.with_names({word: meaning for word, meaning in words.items() if scope.get(word) is None})


def in_any_order(definitions: list[tuple[str, Callable[[], None]]]) -> None:
    """Each defines a name. Tries again those that fail, backwards and forwards, until none more succeeds."""
    failed: dict[int, InputError] = {}
    pending = list(range(len(definitions)))
    while pending:
        failed.clear()
        for position in pending:
            try:
                definitions[position][1]()
            except InputError as error:
                failed[position] = error
        if len(failed) == len(pending):
            errors, lost = Errors(), {definitions[position][0] for position in failed}
            causes = [one for one in failed.values() if one.code != "unknown-name" or not mentions(one, lost)]
            for cause in causes or [failed[min(failed)]]:
                errors.add(cause)
            errors.raise_any()
        pending = list(reversed(failed))


class Propositions:
    """Those of one circuit. Each means what it does where it stands or, failing that, at the end of the script."""

    def __init__(self, variables: Variables, wiring: Wiring, nested: bool) -> None:
        self._variables, self._wiring, self._nested = variables, wiring, nested
        self._postponed: list[tuple[str, Callable[[], None]]] = []
        self._defined: list[tuple[Place, Syntax]] = []

    def add(self, statement: Syntax) -> None:
        try:
            self._define(statement, self._variables.scope)
        except InputError:
            values = self._variables.values
            parts = (*statement.iter_subtrees(), *self._parsed(statement)[1].iter_subtrees())
            used = [part.children[0] for part in parts if part.data == "name"]
            numbers: Names = {name: values[name] for name in used if _is_constant(values.get(name))}
            self._postponed.append((self._parsed(statement)[0], partial(self._define_late, statement, numbers)))

    def finish(self) -> None:
        in_any_order(self._postponed)
        for place, statement in self._defined if self._nested else ():
            if isinstance(found := self._variables.get(place), Expr):
                self._variables.set(place, rewrite(found, self._among_own_nodes), statement)

    def _among_own_nodes(self, expr: Expr) -> Expr | None:
        """`{a, b}` in a nested circuit speaks of the nodes that this circuit names."""
        if expr.op != "only":
            return expr if expr.op == "at" else None
        root = self._wiring.root
        listed = set(map(root, expr.value))
        named = {root(node.position) for _, node, _ in self._variables.current() if isinstance(node, NodeName)}
        return conjoin(active(node) if node in listed else negate(active(node)) for node in sorted(listed | named))

    def _parsed(self, statement: Syntax) -> tuple[str, Syntax]:
        word, *_, definition = statement.children
        if statement.data == "named_proposition":
            return word[1:-1], MODELS.parse(self._variables.scope.source, "atom", inside(definition))
        return str(word), definition

    def _define_late(self, statement: Syntax, numbers: Names) -> None:
        self._define(statement, with_words(self._variables.scope, ATOM_WORDS).with_names(numbers).for_formula())

    def _define(self, statement: Syntax, scope: Scope) -> None:
        name, definition = self._parsed(statement)
        subscripts = statement.children[1].children if statement.data == "proposition" else []
        place = (name, *(as_constant_key(index, scope, {}) for index in subscripts))
        if self._variables.get(place) is not None:
            raise scope.error("duplicate", f"'{spell(place)}' is already in use in this circuit", statement)
        self._variables.set(place, as_condition(definition, scope), statement)
        self._defined.append((place, statement))


def _is_constant(value: object) -> bool:
    return isinstance(value, int) or (isinstance(value, Expr) and value.op == "const")
