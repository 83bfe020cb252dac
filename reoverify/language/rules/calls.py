"""The rules of the type checker for `f(…)`: a function, a `let`, or a node with its datum."""

from functools import partial
from typing import Any

from ...errors import did_you_mean
from ...model.expressions import TRUE, Expr, constant
from ...model.network import NodeName
from ...model.types import NUMBER, EnumType, QueueType, SetType, StructType, Type, default
from ...supervision import checkpoint
from ..checker import as_expr, as_type, check_unused, limit_terms, meaning
from ..parsing import Syntax, present
from ..scopes import Function, Let, Scope
from .datatypes import distinct
from .flows import carries
from .functions import BUILT_IN, built_in
from .selection import enabled, expanded

_FEW_CALLS = 100
"""A call that is only being checked is still expanded if it is this small and constant: it may be a range's bound."""


def define_function(syntax: Syntax, scope: Scope) -> Function:
    result, name, *parameters, body = present(syntax.children)
    names = distinct((parameter.children[1] for parameter in parameters), scope)
    types = dict(zip(names, (as_type(parameter.children[0], scope) for parameter in parameters)))
    inner = scope.with_names({word: _unknown(type) for word, type in types.items()})
    # Checking the body once finds its errors even if it is never called, and any recursion.
    check_unused(partial(as_expr, expected=(result_type := as_type(result, scope))), body, inner)
    parts = list(body.iter_subtrees())
    called = [inner.get(part.children[0]) for part in parts if part.data == "call"]
    calls = 1 + sum(one.calls for one in called if isinstance(one, Function))
    uses_default = any(part.data == "name" and part.children[0] == "default" for part in parts)
    return Function(str(name), tuple(types.items()), result_type, body, scope, calls, uses_default)


def call(syntax: Syntax, scope: Scope) -> Any:
    word, *arguments = present(syntax.children)
    function = scope.get(word)
    function = function.get("") if isinstance(function, dict) else function
    if word == "enabled" and not isinstance(function, Function) and len(arguments) == 1:
        return enabled(arguments[0], scope)
    if isinstance(function, Let) and (function.parameters or word not in BUILT_IN):
        return expanded(function, [meaning(argument, scope) for argument in arguments], syntax, scope)
    if word in BUILT_IN and not isinstance(function, Function) and not _is_flow(function, arguments, scope):
        return built_in(word, arguments, scope)
    if isinstance(function, NodeName) and arguments:
        return carries(word, function, arguments, scope)
    if not isinstance(function, Function):
        raise scope.error(
            "unknown-name", f"'{word}' is not a function", word, did_you_mean(word, [*scope.names(), *BUILT_IN])
        )
    if len(arguments) != len(function.parameters):
        message = f"'{function.name}' takes {len(function.parameters)} argument(s), not {len(arguments)}"
        raise scope.error("arguments", message, word)
    bound = {name: as_expr(argument, scope, type) for (name, type), argument in zip(function.parameters, arguments)}
    if scope.context.unused and (function.calls > _FEW_CALLS or any(one.op != "const" for one in bound.values())):
        return _unknown(function.result)
    limit_terms(function.calls * scope.context.copies, word, scope)
    checkpoint()
    if function.uses_default:
        bound = {name: _as_declared(bound[name], type) for name, type in function.parameters}
    inner = function.scope.with_names(bound)
    inner.context = scope.context._replace(lazy=True)
    result = as_expr(function.body, inner, function.result)
    return result if result.type is NUMBER else _as_declared(result, function.result)


def _is_flow(found: Any, arguments: list[Syntax], scope: Scope) -> bool:
    """Beside a port that is called `head`, `head(1)` is that port with a datum, and `head(q)` the built-in."""
    if not isinstance(found, NodeName) or not arguments:
        return False
    first = meaning(arguments[0], scope) if arguments[0].data in ("name", "member", "index") else None
    is_container = isinstance(first, Expr) and isinstance(first.type, SetType | QueueType)
    return not is_container and (len(arguments) == 1 or isinstance(found.type, StructType | EnumType))


def _unknown(type: Type) -> Expr:
    return Expr("var", type, value=0)


def _as_declared(expr: Expr, type: Type) -> Expr:
    """The same value, such that a `default` beside it is that of the declared type."""
    if expr.type == type or default(expr.type) == default(type):
        return expr
    return constant(expr.value, type) if expr.op == "const" else Expr("ite", type, (TRUE, expr, expr))
