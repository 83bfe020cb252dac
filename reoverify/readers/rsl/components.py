"""Finds the module or circuit behind a name, binds its parameters, and compiles each module once per argument list."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...errors import InputError, Source, did_you_mean
from ...language.checker import meaning, typed
from ...language.parsing import MODELS, Syntax, present
from ...language.rules import new_scope
from ...language.rules.datatypes import distinct
from ...language.scopes import Function, Scope, Untyped
from ...language.sources import packaged, packaged_folder
from ...model.automata import Automaton
from ...model.evaluation import fold
from ...model.expressions import STEP_OPS, Expr, subexpressions
from ...model.network import Names
from ...model.types import ArrayType, IntType, Type, show
from .declarations import Declarations
from .modules import Use, compile_module, has_typed_ports
from .node_types import ANY

_LIBRARY = "<builtin>/"
RUN_TIME_OPS = STEP_OPS | {"at", "enabled", "fault"}
_Argument = tuple[Any, Hashable]
"""The meaning of an argument, and what identifies it."""


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    title: str
    body: Syntax
    scope: Scope
    """The file's names, and the arguments."""


class Components:
    def __init__(self, declarations: Declarations) -> None:
        self._declarations = declarations
        self._compiled: dict[Hashable, Automaton | Circuit] = {}
        self.arguments: dict[Automaton | Circuit, Names] = {}
        self.met: set[str] = set()
        """The names of those that were asked for."""
        self.broken: dict[Circuit, InputError] = {}
        """Reading goes on after an error, but does not run the same script again."""
        self.are_typed = any(has_typed_ports(syntax) for syntax, _ in declarations.components.values())
        """Then `resolve` gives only the outline of a built-in module, and `for_nodes` the module itself."""
        self._outlined: dict[Automaton, Callable[[tuple[Type, ...]], Automaton]] = {}

    def for_nodes(self, automaton: Automaton, types: Sequence[Type]) -> Automaton:
        return self._outlined[automaton](tuple(types)) if automaton in self._outlined else automaton

    def functions(self, automaton: Automaton) -> list[Function]:
        """Those that a built-in was given."""
        return [one for one in self.arguments[automaton].values() if automaton.builtin and isinstance(one, Function)]

    def resolve(self, use: Syntax, scope: Scope) -> Automaton | Circuit:
        arguments = [_argument(meaning(part, scope), part, scope) for part in use.children[1:]]
        return self._component(use, scope, arguments, set())

    def _component(
        self, use: Syntax, scope: Scope, arguments: list[_Argument], aliases: set[str]
    ) -> Automaton | Circuit:
        self.met.add(name := use.children[0])
        in_library = scope.source.name.startswith(_LIBRARY)
        key = (name.value, in_library, *(identity for _, identity in arguments))
        if key not in self._compiled:
            definition, home = self._definition(use, scope, in_library)
            if definition.data != "alias":
                self._compiled[key] = self._instantiate(definition, home, [found for found, _ in arguments], use, scope)
                return self._compiled[key]
            target = definition.children[1]
            own = [_argument(meaning(part, home), part, home) for part in target.children[1:]]
            if name in aliases:
                raise scope.error("recursion", f"the alias '{name}' stands for itself", name)
            if own and arguments:
                raise scope.error("arguments", f"the alias '{name}' has its arguments already", name)
            aliases.add(name)
            self._compiled[key] = self._component(target, home, own or arguments, aliases)
        return self._compiled[key]

    def _definition(self, use: Syntax, scope: Scope, in_library: bool) -> tuple[Syntax, Scope]:
        name, own = use.children[0], self._declarations.components
        if name in own and not in_library:
            return own[name]
        if name not in _library_index():
            suggestion = did_you_mean(name, [*own, *_library_index()])
            raise scope.error("unknown-name", f"there is no module or circuit '{name}'", name, suggestion)
        source, definitions = _library_file(_library_index()[name])
        return definitions[name], new_scope(source, dict.fromkeys(("Data", "Any"), self._declarations.data))

    def _instantiate(
        self, definition: Syntax, home: Scope, arguments: list[Any], use: Syntax, scope: Scope
    ) -> Automaton | Circuit:
        name, declared = definition.children[:2]
        parameters = declared.children if declared else []
        names = distinct((parameter.children[0] for parameter in parameters), home)
        bound = dict(zip(names, arguments))
        inner = home.with_names(bound)
        missing = parameters[len(arguments) :]
        if len(arguments) > len(names) or any(len(present(parameter.children)) == 1 for parameter in missing):
            message = f"{name} takes {len(names)} argument(s) in <…>, not {len(arguments)}"
            raise scope.error("arguments", message, use, f"write {name}<{', '.join(names)}>" if names else None)
        for word, fallback in (parameter.children for parameter in missing):
            bound[word.value] = _argument(meaning(fallback, inner), fallback, inner)[0]
        component = self._compile(definition, inner, tuple(map(_spelling, bound.values())), use, scope)
        self.arguments[component] = dict(bound.items())
        return component

    def _compile(
        self, definition: Syntax, inner: Scope, shown: tuple[str, ...], use: Syntax, scope: Scope
    ) -> Automaton | Circuit:
        name = definition.children[0]
        title = f"{name}<{', '.join(shown)}>" if shown else str(name)
        if definition.data == "circuit":
            return Circuit(title, definition.children[2], inner)
        builtin = inner.source.name.startswith(_LIBRARY)
        plain = Use(self._declarations.data, shown, builtin, scope.locate(use))

        def compiled(how: Use, types: dict[str, Type]) -> Automaton:
            try:
                return compile_module(definition, inner.with_names(types), how)
            except InputError as error:
                if error.where and error.where.source.name.startswith(_LIBRARY):
                    raise scope.error(error.code, f"in {title}: {error.message}", use) from None
                raise

        if not (builtin and self.are_typed):
            return compiled(plain, {})
        outline = compiled(plain._replace(outline=True), {"Any": ANY})

        @cache
        def for_nodes(types: tuple[Type, ...]) -> Automaton:
            data = next((type for type, port in zip(types, outline.ports) if port.type is not ANY), plain.data)
            return compiled(plain._replace(data=data, port_types=types), {"Data": data})

        self._outlined[outline] = for_nodes
        return outline


def _argument(found: Any, syntax: Syntax, scope: Scope) -> _Argument:
    if isinstance(found, dict) and found and all(index in found for index in range(len(found))):
        # An array of a script, or of features.
        items, identities = zip(*(_argument(found[index], syntax, scope) for index in range(len(found))))
        first = typed(items[0], syntax, scope)
        exprs = tuple(typed(item, syntax, scope, first.type) for item in items)
        array = fold(Expr("tuple", ArrayType(first.type, len(exprs)), exprs))
        return array if array.op == "const" else dict(enumerate(items)), ("array", identities)
    if isinstance(found, Expr) and found.op == "const":
        return (found.value, found.value) if isinstance(found.type, IntType) else (found, (found.value, found.type))
    if isinstance(found, Untyped):
        return found, found.text if found.text.isidentifier() else found
    if isinstance(found, Function):
        return found, ("function", found.name)
    ops = {part.op: part for part in subexpressions(found)} if isinstance(found, Expr) else {}
    if "fault" in ops:
        raise scope.error("fault", ops["fault"].value, syntax)
    if isinstance(found, int | Type | Expr) and RUN_TIME_OPS.isdisjoint(ops):
        return found, found
    raise scope.error("arguments", "an argument must be a constant, a type, a function or a feature", syntax)


def _spelling(argument: Any) -> str:
    if isinstance(argument, Expr):
        return show(argument.value, argument.type) if argument.op in ("const", "feature") else "…"
    return (
        "…"
        if isinstance(argument, dict)
        else str(getattr(argument, "text", None) or getattr(argument, "name", argument))
    )


@cache
def _library_index() -> dict[str, str]:
    """The file of each built-in, found without parsing, so that start-up pays only for those in use."""
    paths = [f"lib/{entry.name}" for entry in packaged_folder("lib").iterdir() if entry.name.endswith(("rsl", "carml"))]
    return {name: path for path in paths for name in re.findall(r"^(?:MODULE|CIRCUIT) (\w+)", packaged(path), re.M)}


@cache
def _library_file(path: str) -> tuple[Source, dict[str, Syntax]]:
    source = Source(_LIBRARY + path.removeprefix("lib/"), packaged(path))
    return source, {str(found.children[0]): found for found in MODELS.parse(source, "file").children}
