"""The rules of the type checker for names, and for what is selected from them."""

from collections.abc import Mapping
from typing import Any

from lark import Token, Tree

from ..errors import did_you_mean
from ..model.evaluation import fold
from ..model.expressions import DEADLOCK, FALSE, STOPPED, TRUE, Expr, conjoin, constant, is_enabled, negate, only
from ..model.network import InstanceName, NodeName, Unusable, own_names
from ..model.types import BOOL, NUMBER, ArrayType, EnumType, StructType, Type, UnionType, default
from .checker import as_condition, as_expr, as_number, meaning, rule, typed
from .datatypes import array_type, member_position
from .parsing import MODELS, Syntax, inside, present
from .printing import unparse
from .scopes import Scope, Selectable, Untyped

ALWAYS_KNOWN = {"true": TRUE, "false": FALSE, "bool": BOOL}
STEP_WORDS = {"dataflow": negate(only([])), "epsilon": only([]), "step": TRUE}
"""What an I/O guard can say of all of its module's ports."""
ATOM_WORDS = STEP_WORDS | {
    **dict.fromkeys(("epsilon", "{}"), conjoin([only([]), negate(STOPPED)])),
    "step": negate(STOPPED),
    "stopped": STOPPED,
    "deadlock": DEADLOCK,
}
"""The same, and more, in a formula."""


class _Data:
    """`#A` while its port is still being selected, as in `#A[2]` or `#u1.a`."""

    def __init__(self, ports: Any) -> None:
        self.ports = ports


@rule
def name(syntax: Syntax, scope: Scope) -> Any:
    word = syntax.children[0].value
    if (found := scope.get(word)) is not None:
        return found
    return ALWAYS_KNOWN.get(word) or Untyped(lambda type: _unbound(syntax.children[0], type, scope), word)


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
    raise scope.error(
        "unknown-name", f"unknown name '{word}'", word, suggestion or (choices and f"expected {type}") or None
    )


@rule
def quoted(syntax: Syntax, scope: Scope) -> Any:
    token = syntax.children[0]
    if (found := scope.get(token[1:-1])) is not None:
        return found

    def content(type: Type | None) -> Expr:
        return as_expr(MODELS.parse(scope.source, "atom", inside(token)), scope, type)

    return Untyped(content, str(token))


@rule
def datum(syntax: Syntax, scope: Scope) -> Any:
    return _datum_of(name(Tree("name", syntax.children[1:]), scope), syntax, scope)


def _datum_of(found: Any, syntax: Syntax, scope: Scope) -> Any:
    if isinstance(found, dict) and "" not in found:
        return _Data(found)
    port = as_port(found, syntax, scope)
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


@rule
def exactly(syntax: Syntax, scope: Scope) -> Expr:
    ports = [port for part in present(syntax.children[1:]) for port in as_ports(meaning(part, scope), part, scope)]
    return only(ports) if ports else scope.get("{}") or only([])


def members(found: Any) -> Mapping[Any, Any]:
    """What can be selected from an instance or an array of names."""
    if isinstance(found, InstanceName):
        return own_names(*found)
    return found.members() if isinstance(found, Selectable) else found if isinstance(found, dict) else {}


def _select(whole: Any, key: str | int, syntax: Syntax, scope: Scope) -> Any:
    if isinstance(whole, _Data):
        return _datum_of(_select(whole.ports, key, syntax, scope), syntax, scope)
    choices = members(whole)
    if (found := choices.get(key)) is not None:
        return found
    owner, selector = syntax.children
    if scope.context.unused and (found := _stand_in(choices, key, syntax, scope)) is not None:
        return found
    if isinstance(key, int):
        indices = [index for index in choices if isinstance(index, int)]
        known = f"its indices run from {min(indices)} to {max(indices)}" if indices else None
        raise scope.error("unknown-name", f"'{unparse(owner)}' has no element {key}", selector, known)
    names = [choice for choice in choices if isinstance(choice, str) and choice]
    suggestion = did_you_mean(key, names) or (f"it has {', '.join(names[:12])}" if names else None)
    raise scope.error("unknown-name", f"'{unparse(owner)}' has no '{key}'", selector, suggestion)


def _stand_in(choices: Mapping[Any, Any], key: str | int, syntax: Syntax, scope: Scope) -> Any:
    """Where an index is cut off, any element of the array will do for checking what follows."""
    owner, selector = syntax.children
    if isinstance(key, int):
        if not choices:
            raise scope.error("index", f"'{unparse(owner)}' has no elements", selector)
        return next((element for index, element in choices.items() if isinstance(index, int)), None)
    elements = members(meaning(owner.children[0], scope)).values() if owner.data == "index" else ()
    return next((members(element)[key] for element in elements if key in members(element)), None)


@rule
def member(syntax: Syntax, scope: Scope) -> Any:
    owner, word = syntax.children
    whole = meaning(owner, scope)
    if isinstance(whole, dict | InstanceName | Selectable | _Data):
        return _select(whole, word.value, syntax, scope)
    expr = typed(whole, owner, scope)
    if not isinstance(type := expr.type, StructType | UnionType):
        raise scope.error("type", f"'{unparse(owner)}' is {type}, which has no members", word)
    if isinstance(type, UnionType) and word == "tag" and word not in type.names:
        return fold(Expr("tag", EnumType(type.names), (expr,)))
    position = member_position(type, word, scope)
    return fold(Expr("member", type.parts[position], (expr,), position))


@rule
def index(syntax: Syntax, scope: Scope) -> Any:
    owner, selector = syntax.children
    whole = meaning(owner, scope)
    if isinstance(whole, dict | _Data):
        return _select(whole, as_number(selector, scope), syntax, scope)
    if isinstance(whole, Type):
        return array_type(whole, selector, scope)
    array = typed(whole, owner, scope)
    if not isinstance(array.type, ArrayType):
        raise scope.error("type", f"'{unparse(owner)}' is {array.type}, not an array", owner)
    position = as_expr(selector, scope, NUMBER)
    return fold(Expr("index", array.type.element, (array, position), where=scope.locate(selector)))


def enabled(syntax: Syntax, scope: Scope) -> Expr:
    if scope.get("{}") is None:
        raise scope.error("type", "enabled(…) belongs in formulas; a model cannot look ahead", syntax)
    return is_enabled(as_condition(syntax, scope))
