"""The type checker: gives each piece of syntax its meaning, and folds what is constant.

This module holds the entry points and coercions; the rules are in `rules`.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from .. import limits
from ..errors import InputError
from ..model.expressions import TRUE, Expr, active, constant, equal
from ..model.network import InstanceName, NodeName, Unusable, is_index, selector
from ..model.types import BOOL, NUMBER, SIGNAL, ArrayType, EnumType, QueueType, SetType, StructType, Type, compatible
from .encoding.containers import converted, wider
from .encoding.terms import choice, fault, strict
from .parsing import Syntax
from .printing import unparse
from .scopes import Cases, Missing, Reporter, Scope, Transitions, Untyped, members

_MAY_BE_UNDEFINED = frozenset({"datum", "member", "index", "ite"})
_DEPEND_ON_VALUES = ("index", "range", "not-constant")


def meaning(syntax: Syntax, scope: Scope) -> Any:
    try:
        meaning_of = scope.rules[syntax.data]
    except KeyError:
        raise scope.error("type", f"'{unparse(syntax)}' is a formula, where a value is needed", syntax) from None
    return meaning_of(syntax, scope)


def typed(found: Any, syntax: Syntax, scope: Scope, expected: Type | None = None) -> Expr:
    """The meaning `found` of `syntax` as an expression that is compatible with `expected`."""
    is_own = found.by_let if isinstance(found, Untyped) else isinstance(found, Expr) and found.type == expected
    if isinstance(expected, EnumType) and not is_own:
        # States of other formats may be numbers, or share their name with an action.
        spelling = str(syntax.children[0]).strip('"') if syntax.data in ("name", "number", "quoted") else None
        if spelling not in expected.positions and isinstance(found, Expr) and found.op == "const":
            # An enum name that came by way of a constant or a parameter still takes its type from here.
            spelling = found.value if isinstance(found.type, EnumType) else None
        if spelling in expected.positions:
            return constant(spelling, expected)
    if isinstance(found, dict) and "" in found and not isinstance(found[""], Transitions):
        found = found[""]
    if expected in (None, BOOL) and (reporter := scope.context.reporter):
        found = _moving(found, reporter) or found
    if isinstance(found, int):
        found = constant(found)
    elif isinstance(found, Untyped):
        found = found.typed(expected)
    elif isinstance(found, Missing):
        found = fault(found.message, BOOL, found.where)
    elif isinstance(found, Cases):
        found = _by_cases(found, syntax, scope, expected)
    elif isinstance(found, NodeName):
        if expected not in (None, BOOL):
            name = unparse(syntax)
            raise scope.error("type", f"'{name}' says whether data flows there", syntax, f"its datum is #{name}")
        found = active(found.position)
    elif isinstance(found, Unusable):
        raise scope.error("hidden-name", f"'{unparse(syntax)}' {found.reason}", syntax)
    elif not isinstance(found, Expr):
        raise scope.error("type", f"'{unparse(syntax)}' is not a value", syntax, _how_to_select(found, syntax))
    if isinstance(expected, ArrayType | StructType) and found.type != expected:
        found = converted(found, expected, scope.locate(syntax))
    if expected is not None and not compatible(found.type, expected):
        message = f"expected {expected}, but '{unparse(syntax)}' is {found.type}"
        raise scope.error("type", message, syntax, _how_to_list(syntax, found.type, expected))
    return found  # type: ignore[no-any-return]


def _moving(found: Any, reporter: Reporter) -> Expr | None:
    """An instance, or the name of some transitions, as a step atom."""
    if isinstance(found, InstanceName):
        return reporter.takes(found.position, None)
    if isinstance(found, dict) and "#" in found:
        return reporter.moves_within(found["#"])
    named = _transitions(found)
    return reporter.takes(named[0].instance, frozenset().union(*(one.positions for one in named))) if named else None


def _transitions(found: Any) -> list[Transitions]:
    if isinstance(found, dict):
        return [one for key, inner in found.items() if key == "" or is_index(key) for one in _transitions(inner)]
    return [found] if isinstance(found, Transitions) else []


def _by_cases(cases: Cases, syntax: Syntax, scope: Scope, expected: Type | None) -> Expr:
    type = reduce(wider, (typed(option, syntax, scope, expected).type for _, option in cases.options))
    found = strict(cases.selector, fault(f"there is no '{unparse(syntax)}' for this index", type, cases.where))
    for condition, option in reversed(cases.options):
        found = choice(condition, typed(option, syntax, scope, type), found)
    return found


def _how_to_list(syntax: Syntax, found: Type, expected: Type) -> str | None:
    if not isinstance(expected, SetType | QueueType):
        one_item = isinstance(expected, ArrayType) and compatible(found, expected.element)
        return f"to give each element this value, write [{unparse(syntax)} for i in …]" if one_item else None
    listed = unparse(syntax)[1:-1] if syntax.data in ("exactly", "array") else unparse(syntax)
    return f"a literal is written {'set' if isinstance(expected, SetType) else 'queue'}{{{listed}}}"


def _how_to_select(found: Any, syntax: Syntax) -> str | None:
    key = next((key for key in members(found) if key != ""), None)
    return None if key is None else f"select a part, as in {unparse(syntax)}{selector(key)}"


def as_expr(syntax: Syntax, scope: Scope, expected: Type | None = None) -> Expr:
    return typed(meaning(syntax, scope), syntax, scope, expected)


def as_condition(syntax: Syntax, scope: Scope) -> Expr:
    """A Boolean that is never undefined: reading a silent port or the wrong member makes it false."""
    return never_undefined(as_expr(syntax, scope, BOOL))


def never_undefined(expr: Expr) -> Expr:
    inner = expr.args[0] if expr.op == "at" else expr
    return equal(expr, TRUE) if inner.op in _MAY_BE_UNDEFINED else expr


def as_number(syntax: Syntax, scope: Scope) -> int:
    """A number that is known before the model runs."""
    if isinstance(found := meaning(syntax, scope), int):
        return found
    expr = typed(found, syntax, scope, NUMBER)
    if expr.op != "const":
        cause = expr.value if expr.op == "fault" else f"'{unparse(syntax)}' must be a constant here"
        raise scope.error("not-constant", cause, syntax)
    return int(expr.value)


def as_type(syntax: Syntax, scope: Scope) -> Type:
    found = meaning(syntax, scope)
    if not isinstance(found, Type) and syntax.data == "name" and syntax.children[0] == "signal":
        return SIGNAL
    if isinstance(found, Untyped):
        found.typed(None)
    if not isinstance(found, Type):
        raise scope.error("type", f"'{unparse(syntax)}' is not a type", syntax)
    return found


def check_unused(read: Callable[[Syntax, Scope], object], syntax: Syntax, scope: Scope) -> None:
    """What a constant cuts off (`i > 0 & cell[i - 1].full`) may be out of range, but not misspelt or ill-typed."""
    try:
        if not scope.context.lazy:
            read(syntax, scope.within(unused=True))
    except InputError as error:
        if error.code not in _DEPEND_ON_VALUES:
            raise


def connected(
    connect: Callable[[Iterable[Expr]], Expr], read: Callable[[Syntax, Scope], Expr], parts: list[Syntax], scope: Scope
) -> Expr:
    """The conjunction or disjunction of the parts, up to the first constant that decides it."""
    pending = iter(parts)
    result = connect(read(part, scope) for part in pending)
    for part in pending:
        check_unused(read, part, scope)
    limit_terms(len(result.args), parts[0], scope)
    return result


def limit_terms(count: int, syntax: Syntax, scope: Scope) -> None:
    if count > limits.TERMS:
        raise limits.too_many_terms(scope.locate(syntax))
