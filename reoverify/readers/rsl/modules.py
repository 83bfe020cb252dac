"""Compiles a CARML module to an Automaton."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from lark import Token

from ...errors import InputError, Location
from ...language.checker import as_condition, as_type, check_unused, connected
from ...language.datatypes import as_value, indices
from ...language.operators import each_value
from ...language.parsing import Syntax, present
from ...language.scopes import Scope
from ...language.selection import STEP_WORDS
from ...model.automata import Assignment, Automaton, Port, Transition, Variable, guarded_transition
from ...model.expressions import FALSE, TRUE, Expr, conjoin, conjuncts, only, speaks_of_step
from ...model.network import NodeName
from ...model.types import BOOL, Type, default
from ...supervision import checkpoint
from .propositions import in_any_order, with_words
from .updates import read_updates


def compile_module(
    syntax: Syntax, outer: Scope, data: Type, arguments: tuple[str, ...], builtin: bool, use: Location
) -> Automaton:
    name, _, *items = syntax.children
    own: dict[str, Any] = {}
    scope = with_words(outer, STEP_WORDS).with_names(own)
    ports: list[Port] = []
    variables: list[Variable] = []
    propositions: dict[str, Expr] = {}

    def declare(word: Token, meaning: object) -> None:
        if word in own:
            raise scope.error("duplicate", f"'{word}' is declared twice in {name}", word)
        own[str(word)] = meaning

    def define(word: Token, definition: Syntax) -> None:
        declare(word, condition := as_condition(definition, scope))
        propositions[str(word)] = condition

    for item in items:
        if item.data == "port":
            for port in item.children[1:]:
                declare(port.children[0], _add_ports(ports, port, item.children[0] == "out", data, scope))
        elif item.data == "variable":
            variables.append(_variable(item, scope))
            declare(item.children[1], Expr("var", variables[-1].type, value=len(variables) - 1))
    in_any_order([partial(define, *item.children) for item in items if item.data == "proposition"])
    # A fault in a built-in is the user's, who gave its arguments.
    transitions = tuple(_transitions(items, scope, ports, use if builtin else None))
    return Automaton(str(name), tuple(ports), tuple(variables), transitions, propositions, arguments, builtin)


def _add_ports(ports: list[Port], syntax: Syntax, writes: bool, data: Type, scope: Scope) -> object:
    word, length = syntax.children
    first = len(ports)
    if length is None:
        ports.append(Port(str(word), writes, data))
        return NodeName(first, data)
    ports += (Port(f"{word}[{index}]", writes, data) for index in indices(length, "ports", scope))
    return {index: NodeName(first + index, data) for index in range(len(ports) - first)}


def _variable(syntax: Syntax, scope: Scope) -> Variable:
    type = as_type(syntax.children[0], scope)
    word, initial = syntax.children[1:]
    if isinstance(initial, Token):
        return Variable(str(word), type, None)
    return Variable(str(word), type, default(type) if initial is None else as_value(initial, scope, type))


def _transitions(items: list[Syntax], scope: Scope, ports: list[Port], blame: Location | None) -> Iterator[Transition]:
    for item in items:
        if item.data == "repeat":
            word, low, high, *body = item.children
            for inner in each_value(word.value, low, high, scope):
                yield from _transitions(body, inner, ports, blame)
        elif item.data == "transition":
            checkpoint()
            fallback, state = item.children[:2]
            guard = TRUE if state is None else as_condition(state, scope)
            if speaks_of_step(guard):
                raise scope.error("type", "a state guard cannot read ports", state, "move that part inside -[ … ]->")
            try:
                flow, updates = _effect(item, scope, ports)
            except InputError:
                # `i + 1 < n -[ {B[i + 1]} ]->` is dead for the last i, and needs no such port.
                if FALSE not in conjuncts(guard):
                    raise
                check_unused(partial(_effect, ports=ports), item, scope)
                flow, updates = only([]), []
            where = blame or scope.locate(item)
            found = guarded_transition(ports, guard, flow, updates, bool(fallback), where)
            yield found._replace(sends=tuple(send._replace(where=blame) for send in found.sends)) if blame else found


def _effect(transition: Syntax, scope: Scope, ports: list[Port]) -> tuple[Expr, list[Assignment]]:
    io, *updates = transition.children[3:]
    return only([]) if io is None else _flow(io, scope, ports), read_updates(present(updates), scope)


def _flow(syntax: Syntax, scope: Scope, ports: list[Port]) -> Expr:
    """Only an equation that is written as a conjunct sends. One that is left of a call or a folded operator filters."""
    if syntax.data == "conjunction":
        return connected(conjoin, partial(_flow, ports=ports), syntax.children, scope)
    if syntax.data == "ranged" and syntax.children[0] == "AND":
        _, word, low, high, body = syntax.children
        return conjoin([_flow(body, inner, ports) for inner in each_value(word.value, low, high, scope)])
    condition = as_condition(syntax, scope)
    if syntax.data == "compare":
        return condition
    return conjoin(
        Expr("or", BOOL, (part, FALSE)) if _would_send(part, ports) else part for part in conjuncts(condition)
    )


def _would_send(condition: Expr, ports: list[Port]) -> bool:
    return bool(guarded_transition(ports, TRUE, condition).sends)
