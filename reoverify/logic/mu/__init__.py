"""The mu-calculus with data and regular formulas."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lark import Token

from ... import limits
from ...errors import InputError
from ...language.checker import check_unused
from ...language.parsing import Grammar, Syntax
from ...language.printing import Printer
from ...language.rules.datatypes import as_value
from ...language.rules.ranges import bound_meaning
from ...language.scopes import Scope
from ...model import expressions
from ...model.types import BOOL, Type, Value
from ...supervision import checkpoint
from ..formulas import (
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
)
from ..mcrl2.files import formula_span, is_mcf, unsupported
from ..mcrl2.precedence import refuse_other_scopes, ungrouped
from ..mcrl2.sorts import proposal
from ..reading import Span, content, needs_guard, span_of, split, state_condition
from ..streams import sequence
from ..vacuity import united
from .data import MissingSort, parse_data, parse_primed, read_binders, valuations
from .steps import regular_formula

_GRAMMAR = Grammar("logic/enclosed.lark", "logic/mu/mu.lark")


class _Recursion(NamedTuple):
    """A fixpoint variable. Each list of arguments that it is used with becomes one equation."""

    equations: Equations
    types: list[Type]
    positive: bool
    arguments: list[tuple[Value, ...]]
    variables: dict[tuple[Value, ...], Variable]


def read(scope: Scope, span: Span, fair: Formula) -> Question:
    try:
        return _question(_GRAMMAR.parse(scope.source, span=formula_span(scope.source, span)), scope)
    except InputError as error:
        raise unsupported(error, scope.source, span) or error from None


def _question(tree: Syntax, scope: Scope) -> Question:
    if is_mcf(scope.source):
        refuse_other_scopes(tree, scope)
    tree = ungrouped(tree)
    scope = scope.for_formula().with_names({"Bool": scope.get("Bool") or BOOL})
    formulas = _Formulas()
    try:
        formula = formulas.of(tree, scope, True)
    except MissingSort as error:
        advice = error.suggestion or proposal(error.sort, tree, scope)
        raise InputError(error.code, error.message, error.where, advice) from None
    return Question(formulas.text(tree), formula, united(formulas.premises(tree, scope), either), takes_fairness=False)


class _Formulas:
    def __init__(self) -> None:
        self.text = Printer(mu=True)

    def of(self, syntax: Syntax, scope: Scope, positive: bool) -> Formula:
        checkpoint()
        match syntax.data, syntax.children:
            case "negation", [_, operand]:
                return neg(self.of(operand, scope, not positive))
            case "conjunction" | "disjunction" | "implies", parts:
                # `val(k < 3) && X(k + 1)` must not ask for X(4), so a constant `val` decides alone.
                decisive = FALSE if syntax.data == "conjunction" else TRUE
                found: dict[int, Formula] = {}
                cut_off = False
                for k in sorted(range(len(parts)), key=lambda k: parts[k].data != "value"):
                    negated = syntax.data == "implies" and k == 0
                    if cut_off and needs_guard(parts[k]):
                        check_unused(partial(self.of, positive=positive != negated), parts[k], scope)
                    else:
                        found[k] = self.of(parts[k], scope, positive != negated)
                        found[k] = neg(found[k]) if negated else found[k]
                        cut_off |= found[k] is decisive and any(one.data == "value" for one in parts[k].iter_subtrees())
                return (both if decisive is FALSE else either)(found[k] for k in sorted(found))
            case "modal", [bracket, regular, _, operand]:
                if (steps := regular_formula(regular, scope)) is expressions.FALSE and needs_guard(operand):
                    check_unused(partial(self.of, positive=positive), operand, scope)
                    return TRUE if bracket == "[" else FALSE
                modality = box if bracket == "[" else diamond
                return claimed(modality(steps, self.of(operand, scope, positive)), self.text(syntax))
            case "quantifier", [kind, binders, body]:
                cases = [self.of(body, inner, positive) for inner in valuations(binders, scope)]
                return both(cases) if kind.type == "FORALL" else either(cases)
            case "fixpoint", _:
                return claimed(self._fixpoint(syntax, scope, positive), self.text(syntax))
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
                syntax = parse_primed(scope, span_of(syntax.children))
        return atom(state_condition(syntax, scope))

    def _fixpoint(self, syntax: Syntax, scope: Scope, positive: bool) -> Formula:
        kind, name, enclosed, body = syntax.children
        parameters = list(read_binders(content(enclosed), scope)) if enclosed else []
        for parameter, _, initial in parameters:
            if initial is None:
                raise scope.error(
                    "syntax", f"'{parameter}' needs a first value", parameter, f"write {parameter}: … = value"
                )
        bound = _Recursion(Equations(kind.type == "MU"), [type for _, type, _ in parameters], positive, [], {})
        _variable(bound, [initial for _, _, initial in parameters], name, scope)
        for arguments in bound.arguments:
            names = {word.value: bound_meaning(value, type) for (word, type, _), value in zip(parameters, arguments)}
            bound.equations.bodies.append(self.of(body, scope.with_names({**names, _key(name): bound}), positive))
        return Solution(bound.equations)

    def premises(self, syntax: Syntax, scope: Scope) -> Iterator[tuple[Syntax, str, Formula]]:
        """`[r] f` is vacuous if r never happens, unless that is its point; so is `[r] (f => g)` if f never follows."""
        if syntax.data == "conjunction" and all(part.data != "value" for part in syntax.children):
            for part in syntax.children:
                yield from self.premises(part, scope)
        if syntax.data == "quantifier" and syntax.children[0].type == "FORALL":
            for inner in valuations(syntax.children[1], scope):
                yield from self.premises(syntax.children[2], inner)
        boxes, streams = [], []
        while syntax.data == "modal" and syntax.children[0] == "[" and expressions.FALSE not in streams:
            boxes.append(syntax.children[1])
            streams.append(regular_formula(boxes[-1], scope))
            syntax = syntax.children[-1]
        if boxes and self.text(syntax) != "false":
            yield boxes[0], " . ".join(map(self.text, boxes)), diamond(sequence(streams), TRUE)
            if syntax.data == "implies" and expressions.FALSE not in streams:
                first = syntax.children[0]
                yield first, self.text(first), diamond(sequence(streams), self.of(first, scope, False))


def _key(variable: Token) -> str:
    """A fixpoint variable X does not hide the node X."""
    return f"{variable}()"


def _variable(bound: _Recursion, arguments: list[Syntax], name: Token, scope: Scope) -> Variable:
    if len(arguments) != len(bound.types):
        raise scope.error("arguments", f"'{name}' takes {len(bound.types)} argument(s), not {len(arguments)}", name)
    given = tuple(as_value(argument, scope, type) for argument, type in zip(arguments, bound.types))
    if given not in bound.variables:
        if len(bound.arguments) > limits.EXPANSION:
            raise limits.too_many("values", scope.locate(name))
        bound.variables[given] = Variable(bound.equations, len(bound.arguments))
        bound.arguments.append(given)
    return bound.variables[given]
