"""Fairness assumptions: an atom, or `each` and an array of them."""

import re
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..language.checker import as_condition, meaning, never_undefined, typed
from ..language.parsing import Syntax
from ..language.printing import unparse
from ..language.rules.keys import in_order
from ..language.rules.selection import member_of
from ..language.scopes import Scope, Transitions
from ..model.expressions import Expr
from ..model.types import BOOL
from .reading import Span, parse_atom

_EACH = re.compile(r"\s*each\s+(?!(in|div|mod)\b)(?=[^\W\d])")


def assumed_atoms(scope: Scope, span: Span) -> list[Expr]:
    if not (each := _EACH.match(scope.source.text, *span)):
        return [_single(parse_atom(scope, span), scope)]
    syntax = parse_atom(scope, (each.end(), span[1]))
    found, is_array = _elements(syntax, scope)
    if not is_array:
        typed(found[0], syntax, scope)
        message = f"'{unparse(syntax)}' is no array of nodes, instances or transitions"
        raise scope.error("type", message, syntax, "leave out 'each'")
    return [never_undefined(typed(one, syntax, scope, BOOL)) for one in found]


def _single(syntax: Syntax, scope: Scope) -> Expr:
    try:
        return as_condition(syntax, scope)
    except InputError as error:
        if error.code == "type" and _is_array(meaning(syntax, scope)):
            error.suggestion = f"to assume it of every element, write 'each {unparse(syntax)}'"
        raise


def _elements(syntax: Syntax, scope: Scope) -> tuple[list[Any], bool]:
    """And whether there was an array. That may come before a member, as in `each worker.finish`."""
    if syntax.data == "member":
        owners, is_array = _elements(syntax.children[0], scope)
        wholes = [member_of(owner, syntax, scope) for owner in owners]
    else:
        wholes, is_array = [meaning(syntax, scope)], False
    return [one for whole in wholes for one in _flattened(whole)], is_array or any(map(_is_array, wholes))


def _is_array(found: Any) -> bool:
    return isinstance(found, dict) and (not found or bool(in_order(found)))


def _flattened(found: Any) -> Iterator[Any]:
    if _is_array(found):
        if isinstance(found.get(""), Transitions):
            yield found[""]
        for key in in_order(found):
            yield from _flattened(found[key])
    else:
        yield found
