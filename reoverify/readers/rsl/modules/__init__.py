"""Compiles a CARML module to an Automaton."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lark import Token

from ....errors import Location
from ....language.checker import as_condition, as_type, check_unused, meaning
from ....language.collecting import Errors
from ....language.parsing import Syntax, present
from ....language.rules.datatypes import as_value, indices, key_type
from ....language.rules.keys import as_constant_key, key_of
from ....language.rules.ranges import constant_turns
from ....language.rules.selection import STEP_WORDS
from ....language.scopes import Let, Scope
from ....model.automata import Automaton, Port, Variable
from ....model.expressions import Expr, active, conjoin, negate, rewrite
from ....model.network import Names, NodeName, selector
from ....model.types import SIGNAL, Type, default
from ..propositions import in_any_order, with_words
from .free_values import with_canonical_values
from .initial import with_initial_condition
from .items import Placed, lets, placed
from .transitions import read_transitions


class Use(NamedTuple):
    """What a module is compiled for."""

    data: Type
    arguments: tuple[str, ...]
    builtin: bool
    where: Location
    port_types: Sequence[Type] = ()
    """For a built-in, those of its nodes."""
    outline: bool = False
    """Only its ports and names are wanted, since its types are not known yet."""


def compile_module(syntax: Syntax, outer: Scope, use: Use) -> Automaton:
    name, _, *items = syntax.children
    module, errors = _Module(name, outer, use), Errors()
    module.declare_all(items, errors)
    ports, variables = tuple(module.ports), tuple(module.variables)
    found = Automaton(str(name), ports, variables, (), module.propositions, use.arguments, use.builtin)
    if use.outline:
        errors.raise_any()
        return found
    # A fault in a built-in is the user's, who gave its arguments.
    blame = use.where if use.builtin else None
    found = replace(found, transitions=tuple(read_transitions(items, module.scope, ports, blame, errors)))
    with errors.collecting():
        found = with_initial_condition(found, [item for item in items if item.data == "initial"], module.scope)
    errors.raise_any()
    return with_canonical_values(found)


def has_typed_ports(syntax: Syntax) -> bool:
    return syntax.data == "module" and any(item.data == "port" and item.children[2] for item in syntax.children[2:])


class _Module:
    def __init__(self, name: Token, outer: Scope, use: Use) -> None:
        self._name, self._use = name, use
        self._own: dict[str, Any] = {}
        self._lets: dict[str, Let] = {}
        self.scope = with_words(outer, STEP_WORDS).with_names(self._own)
        self.ports: list[Port] = []
        self.variables: list[Variable] = []
        self.propositions: dict[str, Expr] = {}

    def declare_all(self, items: list[Syntax], errors: Errors) -> None:
        self._lets = lets(items, self.scope)
        self._own |= self._lets
        for item in items:
            if item.data == "port":
                with errors.collecting(*(part.children[0] for part in item.iter_subtrees() if "name" in part.data)):
                    self._ports(item)
            elif item.data == "variable":
                with errors.collecting(item.children[1]):
                    self._variable(item)
        holders = (item for item in items if item.data != "transition")
        names = [part.children[0] for item in holders for part in item.iter_subtrees() if part.data == "proposition"]
        with errors.collecting(*names):
            by_name: dict[str, list[Placed]] = {}
            for one in placed(items, self.scope, "proposition"):
                by_name.setdefault(one.syntax.children[0], []).append(one)
            in_any_order([(name, partial(self._proposition, elements)) for name, elements in by_name.items()])
        for let in self._lets.values():
            if not let.parameters:
                with errors.collecting():
                    check_unused(meaning, let.body, self.scope)

    def _declare(self, word: Token, found: object) -> None:
        if word in self._own:
            raise self.scope.error("duplicate", f"'{word}' is declared twice in {self._name}", word)
        self._own[str(word)] = found

    def _ports(self, item: Syntax) -> None:
        side, first, typed, *others = item.children
        type = as_type(first, self.scope) if typed else self._use.data
        for word, length in [typed.children if typed else self._as_port_name(first), *(one.children for one in others)]:
            if length is None:
                self._declare(word, self._port(str(word), side == "out", type))
            else:
                keys = self._port_keys(length)
                self._declare(word, {key: self._port(word + selector(key), side == "out", type) for key in keys})

    def _as_port_name(self, syntax: Syntax) -> tuple[Token, Syntax | None]:
        named, length = syntax.children if syntax.data == "index" else (syntax, None)
        if named.data != "name":
            advice = "write in: T A; for a port of a type, or in: A[n]; for an array of ports"
            raise self.scope.error("syntax", "this is no name of a port", syntax, advice)
        return named.children[0], length

    def _port_keys(self, length: Syntax) -> Sequence[int | str]:
        if key_type(length, self.scope):
            return [key_of(turn.value, turn.type) for turn in constant_turns("", length, self.scope)]
        return indices(length, "ports", self.scope)

    def _port(self, name: str, writes: bool, declared: Type) -> NodeName:
        position = len(self.ports)
        type = self._use.port_types[position] if self._use.port_types else declared
        self.ports.append(Port(name, writes, type))
        # A built-in passes a signal on as it would a datum.
        return NodeName(position, type, bare=type == SIGNAL and not self._use.builtin)

    def _variable(self, item: Syntax) -> None:
        type, (word, given) = as_type(item.children[0], self.scope), item.children[1:]
        initial = default(type)
        if given is not None and not self._use.outline:
            initial = None if isinstance(given, Token) else as_value(given, self.scope, type)
        self._declare(word, Expr("var", type, value=len(self.variables)))
        self.variables.append(Variable(str(word), type, initial))

    def _proposition(self, elements: list[Placed]) -> None:
        """All of one name at once, so that nothing else sees half of an array."""
        word, so_far, defined = elements[0].syntax.children[0], Names(), dict[str, Expr]()
        for syntax, scope, conditions, _ in elements:
            if conditions:
                raise scope.error("not-constant", "the `for` or `if` around a proposition must be constant", syntax)
            keys = [as_constant_key(index, scope, {}) for index in present(syntax.children[1].children)]
            condition = as_condition(syntax.children[2], scope.with_names(so_far))
            if not _enter(so_far, [str(word), *keys], condition):
                advice = f"give it an index, as in {word}[i]" if syntax is elements[0].syntax and not keys else None
                raise scope.error("duplicate", f"'{word}' is declared twice in {self._name}", syntax, advice)
            defined[word + "".join(map(selector, keys))] = rewrite(condition, self._port_by_port)
        self._declare(word, so_far[word])
        for let in self._lets.values():
            # It may have been read while this name was still unknown, or meant something of the file.
            let.known.clear()
        self.propositions |= defined

    def _port_by_port(self, expr: Expr) -> Expr | None:
        """`{A, B}` without `only`, so that it stays true of the module's own ports if a pass adds others."""
        if expr.op != "only":
            return None
        return conjoin(active(port) if port in expr.value else negate(active(port)) for port in range(len(self.ports)))


def _enter(names: Names, keys: list[Any], condition: Expr) -> bool:
    """False if the place is taken."""
    for key in keys[:-1]:
        if not isinstance(names := names.setdefault(key, {}), dict):
            return False
    if keys[-1] in names:
        return False
    names[keys[-1]] = condition
    return True
