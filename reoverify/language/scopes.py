"""What names mean at one place in a text."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Protocol

from ..errors import Location, Source
from ..model.expressions import Expr
from ..model.network import InstanceName, Names, own_names
from ..model.types import Type
from .parsing import Origin, Syntax


class Reporter(Protocol):
    """Gives a formula atoms for what the nodes of a network do not show of a step."""

    def takes(self, instance: int, transitions: frozenset[int] | None) -> Expr:
        """The instance takes one of these transitions, or with None any."""

    def moves_within(self, circuit: str) -> Expr:
        """Some instance of the nested circuit moves."""

    def after(self, expr: Expr) -> Expr:
        """The value of an expression over the state, after the step."""


PortChoice = Callable[[Expr, Mapping[Any, Any], Location], Any]
"""Given an index that is no constant and an array of ports: the one port that it stands for here, if that is known."""


class Context(NamedTuple):
    """How a piece of text is being read."""

    copies: int = 1
    """How many times the ranges around it repeat it."""
    unused: bool = False
    """Only its names and types matter, so nothing is expanded, and an index may be out of range."""
    lazy: bool = False
    """What a constant cuts off is not even checked, as in a script, whose variables may be unset there."""
    reporter: Reporter | None = None
    choose_port: PortChoice | None = None


_PLAIN = Context()

Rules = Mapping[str, Callable[[Syntax, "Scope"], Any]]
"""What gives each rule of the grammar its meaning. Scopes carry them, so that the checker need not import its rules."""


class Scope(Origin):
    """Bindings, and the scope to ask when they lack a name.

    A meaning is an `int`, an `Expr`, a type, a `Function`, something `Untyped`, or a name of a network or script.
    """

    __slots__ = ("bindings", "context", "model", "outer", "rules")

    def __init__(self, source: Source, rules: Rules, bindings: Mapping[Any, Any], outer: "Scope | None") -> None:
        self.source, self.rules, self.bindings, self.outer = source, rules, bindings, outer
        self.context: Context = outer.context if outer else _PLAIN
        self.model: Scope | None = outer.model if outer else None
        """Within a formula: the names as they were before it bound any. Elsewhere None."""

    def get(self, name: str) -> Any:
        scope: Scope | None = self
        while scope:
            if (meaning := scope.bindings.get(name)) is not None:
                return meaning
            scope = scope.outer
        return None

    def names(self) -> Iterator[str]:
        yield from self.bindings
        yield from self.outer.names() if self.outer else ()

    def with_names(self, bindings: Mapping[Any, Any]) -> "Scope":
        return Scope(self.source, self.rules, bindings, self)

    def for_formula(self) -> "Scope":
        inner = self.with_names({})
        inner.model = self
        return inner

    def within(self, **changes: Any) -> "Scope":
        changed = Scope(self.source, self.rules, self.bindings, self.outer)
        changed.context, changed.model = self.context._replace(**changes), self.model
        return changed


class Untyped(NamedTuple):
    """An enum name, `default` or a literal made of them: it becomes an expression once its context gives a type."""

    typed: Callable[[Type | None], Expr]
    text: str
    is_set: bool = False
    members: Callable[[Type | None], list[Expr]] | None = None
    """Of a set literal, given their type."""
    by_let: bool = False
    """A `let` gave it its name, which so hides an enum's value of that name."""


class Function(NamedTuple):
    name: str
    parameters: tuple[tuple[str, Type], ...]
    result: Type
    body: Syntax
    scope: Scope
    calls: int
    """How many calls one call of it expands to, itself included."""
    uses_default: bool


class Let:
    """A name for an expression, which is read where the name is used, with the meanings of its arguments."""

    def __init__(self, name: str, parameters: tuple[str, ...], body: Syntax, scope: Scope) -> None:
        self.name, self.parameters, self.body, self.scope = name, parameters, body, scope
        self.known: dict[object, tuple[list[Any], Any]] = {}
        """By the context and the identities of the arguments; it keeps those alive, and what the body then means."""
        self.in_use = False


class Transitions(NamedTuple):
    """Those of an instance that bear one name."""

    instance: int
    positions: frozenset[int]


class Cases(NamedTuple):
    """What an index that is no constant selects from an array of names: the first meaning whose condition holds."""

    selector: Expr
    options: list[tuple[Expr, Any]]
    where: Location


class Missing(NamedTuple):
    """The port that an index outside its array stands for. To use it is a run-time error."""

    type: Type
    message: str
    where: Location


class Selectable:
    """Something of a script that `.name` can select from."""

    def members(self) -> Mapping[Any, Any]:
        raise NotImplementedError


def members(found: Any) -> Mapping[Any, Any]:
    """What can be selected from an instance or an array of names."""
    if isinstance(found, InstanceName):
        return transition_names(found) | own_names(*found)
    return found.members() if isinstance(found, Selectable) else found if isinstance(found, dict) else {}


def transition_names(instance: InstanceName) -> Names:
    """Each stands under the key "", since a name such as `grant` may occur both with indices and without."""
    names: Names = {}
    for name, positions in instance.automaton.named_transitions.items():
        holder = names
        for key in _keys(name):
            holder = holder.setdefault(key, {})
        holder[""] = Transitions(instance.position, positions)
    return names


def _keys(name: str) -> Iterator[int | str]:
    """A `for` runs over any type, so an index may hold brackets itself: `take[2][[RED, BLUE]]`."""
    depths = accumulate(((sign == "[") - (sign == "]") for sign in name), initial=0)
    starts = [position for position, (sign, depth) in enumerate(zip(name, depths)) if sign == "[" and not depth]
    for start, end in pairwise([0, *starts, len(name)]):
        yield int(name[start + 1 : end - 1]) if re.fullmatch(r"\[-?\d+\]", name[start:end]) else name[start:end]
