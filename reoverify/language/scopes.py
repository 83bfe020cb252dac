"""What names mean at one place in a text."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ..errors import Source
from ..model.expressions import Expr
from ..model.types import Type
from .parsing import Origin, Syntax


class Context(NamedTuple):
    """How a piece of text is being read."""

    copies: int = 1
    """How many times the ranges around it repeat it."""
    unused: bool = False
    """Only its names and types matter, so nothing is expanded, and an index may be out of range."""
    lazy: bool = False
    """What a constant cuts off is not even checked, as in a script, whose variables may be unset there."""


_PLAIN = Context()


class Scope(Origin):
    """Bindings, and the scope to ask when they lack a name.

    A meaning is an `int`, an `Expr`, a type, a `Function`, something `Untyped`, or a name of a network or script.
    """

    __slots__ = ("bindings", "context", "outer")

    def __init__(self, source: Source, bindings: Mapping[Any, Any], outer: "Scope | None" = None) -> None:
        self.source, self.bindings, self.outer = source, bindings, outer
        self.context: Context = outer.context if outer else _PLAIN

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
        return Scope(self.source, bindings, self)

    def within(self, **changes: Any) -> "Scope":
        changed = Scope(self.source, self.bindings, self.outer)
        changed.context = self.context._replace(**changes)
        return changed


class Untyped(NamedTuple):
    """An enum name, `default` or a literal made of them: it becomes an expression once its context gives a type."""

    typed: Callable[[Type | None], Expr]
    text: str


class Function(NamedTuple):
    name: str
    parameters: tuple[tuple[str, Type], ...]
    result: Type
    body: Syntax
    scope: Scope
    calls: int
    """How many calls one call of it expands to, itself included."""
    uses_default: bool


class Selectable:
    """Something of a script that `.name` can select from."""

    def members(self) -> Mapping[Any, Any]:
        raise NotImplementedError
