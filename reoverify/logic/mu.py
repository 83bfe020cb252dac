"""The mu-calculus with data and regular formulas."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

from lark import Token, Tree

from .. import limits
from ..errors import InputError, Location
from ..language import printing
from ..language.checker import as_condition, as_type, check_unused, connected
from ..language.datatypes import as_value
from ..language.operators import repeated_scope
from ..language.parsing import MODELS, Grammar, Syntax
from ..language.scopes import Scope
from ..model import expressions
from ..model.expressions import Expr, conjoin, constant, disjoin, negate
from ..model.types import BOOL, IntType, Type, Value, size, values
from ..supervision import checkpoint
from .formulas import (
    FALSE,
    TRUE,
    Equations,
    Formula,
    Question,
    Solution,
    Variable,
    atom,
    both,
    box,
    claimed,
    diamond,
    either,
    neg,
    premise,
)  # fmt: skip
from .multiactions import multi_action, parse_data
from .reading import Span, content, counted, needs_guard, parse_atom, span_of, split, state_condition
from .streams import Stream, choice, sequence, star

_GRAMMAR = Grammar("logic/enclosed.lark", "logic/mu.lark")
_INFINITE = ("Nat", "Int", "Pos", "Real")
_ACTION_WORDS = {"true": expressions.TRUE, "false": expressions.FALSE}
_MODEL = "§"
"""The key of the scope before any variable is bound."""


unparse = partial(printing.unparse, mu=True)


class _Recursion(NamedTuple):
    """A fixpoint variable. Each list of arguments that it is used with becomes one equation."""

    equations: Equations
    types: list[Type]
    positive: bool
    arguments: list[tuple[Value, ...]]
    variables: dict[tuple[Value, ...], Variable]


def read(scope: Scope, span: Span, fair: Formula) -> Question:
    try:
        tree = _GRAMMAR.parse(scope.source, span=span)
    except InputError as error:
        if error.where and scope.source.text.startswith("@", error.where.offset):
            advice = "model time with TIMER, and count its ticks with tick{n}"
            raise InputError("time", "there is no real time, so no `@`", error.where, advice) from None
        raise
    scope = scope.with_names({"Bool": scope.get("Bool") or BOOL, _MODEL: scope})
    return Question(unparse(tree), _formula(tree, scope, True), tuple(_premises(tree, scope)), takes_fairness=False)


def _formula(syntax: Syntax, scope: Scope, positive: bool) -> Formula:
    checkpoint()
    match syntax.data, syntax.children:
        case "negation", [_, operand]:
            return neg(_formula(operand, scope, not positive))
        case "conjunction" | "disjunction" | "implies", parts:
            # `val(k < 3) && X(k + 1)` must not ask for X(4), so a constant `val` decides alone.
            decisive = FALSE if syntax.data == "conjunction" else TRUE
            found: dict[int, Formula] = {}
            cut_off = False
            for k in sorted(range(len(parts)), key=lambda k: parts[k].data != "value"):
                negated = syntax.data == "implies" and k == 0
                if cut_off and needs_guard(parts[k]):
                    check_unused(partial(_formula, positive=positive != negated), parts[k], scope)
                else:
                    found[k] = _formula(parts[k], scope, positive != negated)
                    found[k] = neg(found[k]) if negated else found[k]
                    cut_off |= found[k] is decisive and any(one.data == "value" for one in parts[k].iter_subtrees())
            return (both if decisive is FALSE else either)(found[k] for k in sorted(found))
        case "modal", [bracket, regular, _, operand]:
            if (steps := _regular(regular, scope)) is expressions.FALSE and needs_guard(operand):
                check_unused(partial(_formula, positive=positive), operand, scope)
                return TRUE if bracket == "[" else FALSE
            modality = box if bracket == "[" else diamond
            return claimed(modality(steps, _formula(operand, scope, positive)), unparse(syntax))
        case "quantifier", [kind, binders, body]:
            cases = [_formula(body, inner, positive) for inner in _valuations(binders, scope)]
            return both(cases) if kind.type == "FORALL" else either(cases)
        case "fixpoint", _:
            return claimed(_fixpoint(syntax, scope, positive), unparse(syntax))
        case "name" | "recursion", [name, *arguments] if bound := scope.get(_key(name)):
            if bound.positive != positive:
                message = f"'{name}' stands under an odd number of negations, so its fixpoint is not monotone"
                raise scope.error("not-monotone", message, name)
            given = split(arguments[0].children[1:-1], ",") if arguments else []
            # A use that is cut off adds no equation.
            bound = bound._replace(arguments=[], variables={}) if scope.context.unused else bound
            return _variable(bound, [parse_data(scope, span_of(part)) for part in given if part], name, scope)
        case "value", [_, enclosed]:
            syntax = parse_data(scope, content(enclosed))
        case "recursion", _:
            syntax = parse_atom(scope, span_of(syntax.children))
    return atom(state_condition(syntax, scope))


def _key(variable: Token) -> str:
    """A fixpoint variable X does not hide the node X."""
    return f"{variable}()"


def _fixpoint(syntax: Syntax, scope: Scope, positive: bool) -> Formula:
    kind, name, enclosed, body = syntax.children
    parameters = list(_binders(content(enclosed), scope)) if enclosed else []
    for parameter, _, initial in parameters:
        if initial is None:
            raise scope.error(
                "syntax", f"'{parameter}' needs a first value", parameter, f"write {parameter}: … = value"
            )
    bound = _Recursion(Equations(kind.type == "MU"), [type for _, type, _ in parameters], positive, [], {})
    _variable(bound, [initial for _, _, initial in parameters], name, scope)
    for arguments in bound.arguments:
        names = {word.value: _meaning(value, type) for (word, type, _), value in zip(parameters, arguments)}
        bound.equations.bodies.append(_formula(body, scope.with_names({**names, _key(name): bound}), positive))
    return Solution(bound.equations)


def _variable(bound: _Recursion, arguments: list[Syntax], name: Token, scope: Scope) -> Variable:
    if len(arguments) != len(bound.types):
        raise scope.error("arguments", f"'{name}' takes {len(bound.types)} argument(s), not {len(arguments)}", name)
    given = tuple(as_value(argument, scope, type) for argument, type in zip(arguments, bound.types))
    if given not in bound.variables:
        _within_limit(len(bound.arguments), scope.locate(name))
        bound.variables[given] = Variable(bound.equations, len(bound.arguments))
        bound.arguments.append(given)
    return bound.variables[given]


def _binders(span: Span, scope: Scope) -> Iterator[tuple[Token, Type, Any]]:
    for *names, type, initial in (binder.children for binder in MODELS.parse(scope.source, "binders", span).children):
        if (word := unparse(type)) in _INFINITE and scope.get(word) is None:
            raise scope.error("type", f"{word} is infinite", type, "give a range, such as int(0,9)")
        yield from ((name, as_type(type, scope), initial) for name in names)


def _valuations(binders: Token, scope: Scope) -> Iterator[Scope]:
    bound = {name.value: type for name, type, _ in _binders(span_of([binders]), scope)}
    _within_limit(prod(map(size, bound.values())), scope.locate(binders))
    inner = repeated_scope(prod(map(size, bound.values())), Tree("binders", [binders]), scope)
    for chosen in islice(product(*map(values, bound.values())), 1 if scope.context.unused else None):
        yield inner.with_names({name: _meaning(value, type) for (name, type), value in zip(bound.items(), chosen)})


def _meaning(value: Value, type: Type) -> int | Expr:
    return int(value) if isinstance(type, IntType) else constant(value, type)


def _within_limit(count: int, where: Location) -> None:
    if count > limits.EXPANSION:
        raise limits.too_many("values", where)


def _regular(syntax: Syntax, scope: Scope) -> Stream:
    match syntax.data, syntax.children:
        case "choice", parts:
            return choice(_regular(part, scope) for part in parts)
        case "then", parts:
            return sequence(_regular(part, scope) for part in parts)
        case "repeat", [operand, op]:
            once = _regular(operand, scope)
            if op.type == "COUNT":
                return counted(once, (op.start_pos + 1, op.end_pos - 1), scope)
            return star(once) if op == "*" else sequence([once, star(once)])
    return sequence([]) if unparse(syntax) == "nil" else _action(syntax, scope)


def _action(syntax: Syntax, scope: Scope) -> Expr:
    match syntax.data, syntax.children:
        case "negation", [_, operand]:
            return negate(_action(operand, scope))
        case "conjunction" | "disjunction", parts:
            connect = conjoin if syntax.data == "conjunction" else disjoin
            return connected(connect, _action, sorted(parts, key=lambda part: part.data != "value"), scope)
        case "implies", [left, right]:
            return connected(disjoin, _action, [Tree("negation", [None, left]), right], scope)
        case "quantifier", [kind, binders, body]:
            cases = [_action(body, inner) for inner in _valuations(binders, scope)]
            return conjoin(cases) if kind.type == "FORALL" else disjoin(cases)
        case "value", [_, enclosed]:
            return as_condition(parse_data(scope, content(enclosed)), scope)
        case "multi_action", [Tree(children=[Token(type="STRING") as quoted, None])]:
            return as_condition(Tree("quoted", [quoted]), scope)
        case "multi_action", flows:
            word = unparse(syntax)
            return _ACTION_WORDS[word] if word in _ACTION_WORDS else multi_action(flows, scope, scope.get(_MODEL))
    raise scope.error("syntax", f"'{unparse(syntax)}' is a sequence of steps, where one step is meant", syntax)


def _premises(syntax: Syntax, scope: Scope) -> Iterator[Formula]:
    """`[r] f` says nothing if r never happens, unless that is its point; nor does `[r] (f => g)` if f never follows."""
    if syntax.data == "conjunction" and all(part.data != "value" for part in syntax.children):
        for part in syntax.children:
            yield from _premises(part, scope)
    boxes, streams = [], []
    while syntax.data == "modal" and syntax.children[0] == "[" and expressions.FALSE not in streams:
        boxes.append(syntax.children[1])
        streams.append(_regular(boxes[-1], scope))
        syntax = syntax.children[-1]
    if boxes and unparse(syntax) != "false":
        yield premise(diamond(sequence(streams), TRUE), " . ".join(map(unparse, boxes)))
        if syntax.data == "implies" and expressions.FALSE not in streams:
            first = syntax.children[0]
            yield premise(diamond(sequence(streams), _formula(first, scope, False)), unparse(first))
