"""The rules of the type checker for names, and for what is selected from them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from lark import Token, Tree

from ...errors import InputError, did_you_mean
from ...model.evaluation import fold
from ...model.expressions import DEADLOCK, FALSE, STOPPED, TRUE, Expr, conjoin, constant, is_enabled, negate, only
from ...model.network import InstanceName, NodeName, Unusable, is_index
from ...model.network import selector as written_key
from ...model.types import (
    BOOL,
    NUMBER,
    SIGNAL,
    ArrayType,
    EnumType,
    KeyedType,
    QueueType,
    SetType,
    StructType,
    Type,
    UnionType,
    default,
)
from ...supervision import checkpoint
from ..checker import as_condition, as_expr, meaning, never_undefined, typed
from ..encoding.containers import item_position, items
from ..encoding.terms import element, fault, key_position
from ..parsing import MODELS, Syntax, inside, present
from ..printing import unparse
from ..scopes import Cases, Let, Missing, Scope, Selectable, Untyped, members
from .datatypes import array_type, member_position
from .keys import as_key, in_order, key_cases

ALWAYS_KNOWN = {"true": TRUE, "false": FALSE, "bool": BOOL}
STEP_WORDS = {"dataflow": negate(only([])), "epsilon": only([]), "step": TRUE}
"""What an I/O guard can say of all of its module's ports."""
ATOM_WORDS = STEP_WORDS | {
    "epsilon": conjoin([only([]), negate(STOPPED)]),
    "step": negate(STOPPED),
    "stopped": STOPPED,
    "deadlock": DEADLOCK,
}
"""The same, and more, in a formula."""


class _Data:
    """`#A` while its port is still being selected, as in `#A[2]` or `#u1.a`."""

    def __init__(self, ports: Any) -> None:
        self.ports = ports


def name(syntax: Syntax, scope: Scope) -> Any:
    word = syntax.children[0].value
    if (found := scope.get(word)) is not None:
        return expanded(found, [], syntax, scope) if isinstance(found, Let) else found
    return ALWAYS_KNOWN.get(word) or Untyped(lambda type: _unbound(syntax.children[0], type, scope), word)


def expanded(let: Let, arguments: list[Any], use: Syntax, scope: Scope) -> Any:
    if len(arguments) != len(let.parameters):
        message = f"'{let.name}' takes {len(let.parameters)} argument(s), not {len(arguments)}"
        raise scope.error("arguments", message, use)
    key = (scope.context._replace(copies=1), *(one if isinstance(one, int) else (id(one),) for one in arguments))
    if key not in let.known:
        if let.in_use:
            raise scope.error("recursion", f"'{let.name}' is defined in terms of itself", use)
        checkpoint()
        inner = let.scope.with_names(dict(zip(let.parameters, map(_named_by_let, arguments))))
        inner.context, let.in_use = scope.context, True
        try:
            let.known[key] = arguments, _named_by_let(meaning(let.body, inner))
        finally:
            let.in_use = False
    return let.known[key][1]


def _named_by_let(found: Any) -> Any:
    return found._replace(by_let=True) if isinstance(found, Untyped) else found


def _unbound(word: Token, type: Type | None, scope: Scope) -> Expr:
    choices = type.names if isinstance(type, EnumType) else ()
    if word == "default" and type not in (None, NUMBER):
        assert type
        return constant(default(type), type)
    if word == "default":
        raise scope.error("type", "nothing here tells the type of 'default'", word)
    if type and word in choices:
        return constant(str(word), type)
    suggestion = did_you_mean(word, choices or scope.names())
    suggestion = f"expected {type}" if choices and not suggestion else suggestion
    raise scope.error("unknown-name", f"unknown name '{word}'", word, suggestion or _how_to_reach(word, scope))


def _how_to_reach(word: str, scope: Scope) -> str | None:
    """A formula reaches state only through the instance that has it."""
    for owner in scope.names() if scope.model else ():
        # A faulty declaration raises its own error again, which would hide this one.
        with suppress(InputError):
            if path := _path_to(word, scope.get(owner)):
                return f"did you mean '{owner}{path}'?"
    return None


def _path_to(word: str, whole: Any) -> str | None:
    """Within an instance, or the first of an array of them."""
    parts = members(whole)
    if word in parts:
        return f".{word}"
    first = next(filter(is_index, parts), None)
    return None if first is None or not (rest := _path_to(word, parts[first])) else written_key(first) + rest


def quoted(syntax: Syntax, scope: Scope) -> Any:
    token = syntax.children[0]
    if (found := scope.get(token[1:-1])) is not None:
        return found

    def content(type: Type | None) -> Expr:
        return as_expr(MODELS.parse(scope.source, "atom", inside(token)), scope, type)

    return Untyped(content, str(token))


def datum(syntax: Syntax, scope: Scope) -> Any:
    return _datum_of(name(Tree("name", syntax.children[1:]), scope), syntax, scope)


def _datum_of(found: Any, syntax: Syntax, scope: Scope) -> Any:
    if isinstance(found, dict) and "" not in found:
        return _Data(found)
    if isinstance(found, Cases):
        return _each_case(found, lambda one: _datum_of(one, syntax, scope), syntax, scope)
    if isinstance(found, Missing):
        return fault(found.message, found.type, found.where)
    port = as_port(found, syntax, scope)
    if port.bare and port.type == SIGNAL:
        word = unparse(syntax).lstrip("#")
        raise scope.error("type", f"'{word}' is a signal, so it has no datum", syntax, f"write {word} alone")
    return Expr("datum", port.type, value=port.position)


def as_port(found: Any, syntax: Syntax, scope: Scope) -> NodeName:
    found = found.get("", found) if isinstance(found, dict) else found
    if isinstance(found, Untyped) and syntax.data == "quoted":
        content = MODELS.parse(scope.source, "atom", inside(syntax.children[0]))
        return as_port(meaning(content, scope), content, scope)
    if isinstance(found, Untyped | Unusable):
        typed(found, syntax, scope)
    if not isinstance(found, NodeName):
        raise scope.error("type", f"'{unparse(syntax).lstrip('#')}' is not a port or a visible node", syntax)
    return found


def as_ports(found: Any, syntax: Syntax, scope: Scope) -> list[int]:
    """One port, or a whole array of them."""
    several = found.values() if isinstance(found, dict) and "" not in found else [found]
    return [as_port(one, syntax, scope).position for one in several]


def exactly(syntax: Syntax, scope: Scope) -> Expr:
    return _exactly([(part, meaning(part, scope)) for part in present(syntax.children[1:])], [], scope)


def _exactly(listed: list[tuple[Syntax, Any]], ports: list[int], scope: Scope) -> Expr:
    for position, (part, found) in enumerate(listed, 1):
        if isinstance(found, Cases):
            options = [(case, _exactly([(part, one), *listed[position:]], ports, scope)) for case, one in found.options]
            return never_undefined(typed(found._replace(options=options), part, scope, BOOL))
        if isinstance(found, Missing):
            return conjoin([_exactly(listed[position:], ports, scope), fault(found.message, BOOL, found.where)])
        ports = [*ports, *as_ports(found, part, scope)]
    return ATOM_WORDS["epsilon"] if scope.model and not ports else only(ports)


def _select(whole: Any, key: str | int, syntax: Syntax, scope: Scope) -> Any:
    if isinstance(whole, _Data):
        return _datum_of(_select(whole.ports, key, syntax, scope), syntax, scope)
    choices = members(whole)
    if (found := choices.get(key)) is not None:
        return found
    owner, selector = syntax.children
    if scope.context.unused and (found := _stand_in(choices, key, syntax, scope)) is not None:
        return found
    if is_index(key):
        indices = [str(index).strip("[]") for index in in_order(choices)]
        known = f"its indices run from {indices[0]} to {indices[-1]}" if indices else None
        raise scope.error("unknown-name", f"'{unparse(owner)}' has no element {str(key).strip('[]')}", selector, known)
    assert isinstance(key, str)
    names = [choice for choice in choices if not is_index(choice) and choice not in ("", "#")]
    suggestion = did_you_mean(key, names) or (f"it has {', '.join(names[:12])}" if names else None)
    if not suggestion and (path := _path_to(key, whole)):
        suggestion = f"did you mean '{unparse(owner)}{path}'?"
    raise scope.error("unknown-name", f"'{unparse(owner)}' has no '{key}'", selector, suggestion)


def _stand_in(choices: Mapping[Any, Any], key: str | int, syntax: Syntax, scope: Scope) -> Any:
    """Where an index is cut off, any element of the array will do for checking what follows."""
    owner, selector = syntax.children
    if is_index(key):
        if not choices:
            raise scope.error("index", f"'{unparse(owner)}' has no elements", selector)
        return next((element for index, element in choices.items() if is_index(index)), None)
    elements = members(meaning(owner.children[0], scope)).values() if owner.data == "index" else ()
    return next((members(element)[key] for element in elements if key in members(element)), None)


def member(syntax: Syntax, scope: Scope) -> Any:
    return member_of(meaning(syntax.children[0], scope), syntax, scope)


def member_of(whole: Any, syntax: Syntax, scope: Scope) -> Any:
    owner, word = syntax.children
    if isinstance(whole, Cases):
        return _each_case(whole, lambda one: member_of(one, syntax, scope), syntax, scope)
    if isinstance(whole, dict | InstanceName | Selectable | _Data):
        return _select(whole, word.value, syntax, scope)
    expr = typed(whole, owner, scope)
    if not isinstance(type := expr.type, StructType | UnionType) or isinstance(type, QueueType):
        advice = f"write len({unparse(owner)}), head(…), …" if isinstance(type, QueueType | SetType) else None
        raise scope.error("type", f"'{unparse(owner)}' is {type}, which has no members", word, advice)
    if isinstance(type, UnionType) and word == "tag" and word not in type.names:
        return fold(Expr("tag", EnumType(type.names), (expr,)))
    position = member_position(type, word, scope)
    return fold(Expr("member", type.parts[position], (expr,), position))


def index(syntax: Syntax, scope: Scope) -> Any:
    return _element(meaning(syntax.children[0], scope), syntax, scope)


def _element(whole: Any, syntax: Syntax, scope: Scope) -> Any:
    owner, selector = syntax.children
    if isinstance(whole, _Data):
        return _datum_of(_element(whole.ports, syntax, scope), syntax, scope)
    if isinstance(whole, Cases):
        return _each_case(whole, lambda one: _element(one, syntax, scope), syntax, scope)
    if isinstance(whole, dict):
        key = as_key(selector, scope, whole)
        return _by_variable(whole, key, syntax, scope) if isinstance(key, Expr) else _select(whole, key, syntax, scope)
    if isinstance(whole, Type):
        return array_type(whole, selector, scope)
    array = typed(whole, owner, scope)
    position = element_position(array, syntax, scope)
    return element(items(array) if isinstance(array.type, QueueType) else array, position, scope.locate(selector))


def element_position(whole: Expr, syntax: Syntax, scope: Scope) -> Expr:
    """The number in the underlying array of what `whole[…]` selects."""
    owner, selector = syntax.children
    if isinstance(whole.type, QueueType):
        return item_position(whole, as_expr(selector, scope, NUMBER), scope.locate(selector))
    if not isinstance(whole.type, ArrayType) or isinstance(whole.type, SetType):
        advice = f"write {unparse(selector)} in {unparse(owner)}" if isinstance(whole.type, SetType) else None
        raise scope.error("type", f"'{unparse(owner)}' is {whole.type}, not an array", owner, advice)
    if isinstance(whole.type, KeyedType):
        return key_position(as_expr(selector, scope, whole.type.key), whole.type.key, scope.locate(selector))
    return as_expr(selector, scope, NUMBER)


def _by_variable(array: dict[Any, Any], position: Expr, syntax: Syntax, scope: Scope) -> Any:
    where, choose = scope.locate(syntax.children[1]), scope.context.choose_port
    if choose and isinstance(next(iter(array.values()), None), NodeName) and (port := choose(position, array, where)):
        return port
    if not (options := [(case, array[key]) for key, case in key_cases(position, array).items()]):
        raise scope.error("index", f"'{unparse(syntax.children[0])}' has no such element", syntax.children[1])
    return _settled(Cases(position, options, where), syntax, scope)


def _each_case(cases: Cases, select: Callable[[Any], Any], syntax: Syntax, scope: Scope) -> Any:
    return _settled(cases._replace(options=[(case, select(one)) for case, one in cases.options]), syntax, scope)


def _settled(cases: Cases, syntax: Syntax, scope: Scope) -> Cases | Expr:
    return typed(cases, syntax, scope) if isinstance(cases.options[0][1], Expr) else cases


def enabled(syntax: Syntax, scope: Scope) -> Expr:
    if not scope.model:
        raise scope.error("type", "enabled(…) belongs in formulas; a model cannot look ahead", syntax)
    return is_enabled(as_condition(syntax, scope))
