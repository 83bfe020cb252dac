"""Regular formulas, action formulas and multi-actions, as mCRL2 writes them."""

from itertools import product

from lark import Token, Tree

from ...language.checker import as_condition, connected
from ...language.parsing import Syntax
from ...language.printing import unparse, unparse_mu
from ...language.rules.flows import carries_exactly
from ...language.scopes import Scope
from ...language.spelled_data import NO_DATUM, spellings_of
from ...model import expressions
from ...model.expressions import Expr, conjoin, disjoin, negate, only
from ...model.network import NodeName
from ..mcrl2.files import is_mcf
from ..reading import content, nodes_named, span_of, split
from ..stream_syntax import counted
from ..streams import Stream, choice, sequence, star
from .data import parse_data, parse_primed, valuations

_ACTION_WORDS = {"true": expressions.TRUE, "false": expressions.FALSE}


def regular_formula(syntax: Syntax, scope: Scope) -> Stream:
    match syntax.data, syntax.children:
        case "choice", parts:
            return choice(regular_formula(part, scope) for part in parts)
        case "then", parts:
            return sequence(regular_formula(part, scope) for part in parts)
        case "repeat", [operand, op]:
            once = regular_formula(operand, scope)
            if op.type == "COUNT":
                return counted(once, (op.start_pos + 1, op.end_pos - 1), scope)
            return star(once) if op == "*" else sequence([once, star(once)])
    if unparse_mu(syntax) != "nil":
        return _action(syntax, scope)
    if is_mcf(scope.source) and _in_model("nil", scope) is not None:
        message = "mCRL2 reads nil as the action of that name, and reoverify as the empty sequence"
        raise scope.error("ambiguous", message, syntax, "write nil() for the action")
    return sequence([])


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
            cases = [_action(body, inner) for inner in valuations(binders, scope)]
            return conjoin(cases) if kind.type == "FORALL" else disjoin(cases)
        case "value", [_, enclosed]:
            return as_condition(parse_data(scope, content(enclosed)), scope)
        case "multi_action", [Tree(children=[Token(type="STRING") as quoted, None])]:
            return as_condition(Tree("quoted", [quoted]), scope)
        case "multi_action", flows:
            word = unparse_mu(syntax)
            return _ACTION_WORDS[word] if word in _ACTION_WORDS else _multi_action(flows, scope)
    raise scope.error("syntax", f"'{unparse_mu(syntax)}' is a sequence of steps, where one step is meant", syntax)


def _in_model(name: str, scope: Scope) -> object:
    """What the name means where no bound variable hides it."""
    assert scope.model
    return scope.model.get(name)


def _multi_action(flows: list[Syntax], scope: Scope) -> Expr:
    """Exactly these visible nodes, with these data."""
    options, uses = [], []
    for first, *indices, datum in (flow.children for flow in flows if unparse(flow) != "tau"):
        named = parse_primed(scope, span_of([first, *indices]))
        # In `forall d: Data. <d(d)> true`, the first d is the node.
        options.append(nodes_named(named, scope.with_names({first.value: _in_model(first, scope)})))
        if not datum and is_mcf(scope.source):
            _refuse_overloaded(options[-1], named, scope)
        given = split(datum.children[1:-1], ",") if datum else []
        uses.append((unparse(named), [parse_data(scope, span_of(part)) for part in given if part]))
    return disjoin(_exactly(chosen, uses, scope) for chosen in product(*options))


def _refuse_overloaded(nodes: list[NodeName], named: Syntax, scope: Scope) -> None:
    for data in (spellings_of(node.type).data for node in nodes):
        if NO_DATUM in data and len(data) > 1:
            name = unparse(named)
            message = f"mCRL2 reads this as {name} without data, and reoverify as {name} with any data or none"
            raise scope.error(
                "ambiguous", message, named, f'write {name}("") for the first, or {name}() for the second'
            )


def _exactly(nodes: tuple[NodeName, ...], uses: list[tuple[str, list[Syntax]]], scope: Scope) -> Expr:
    """`uses` has the name and the arguments that each node is written with. A node may be listed twice."""
    by_node: dict[NodeName, tuple[str, list[list[Syntax]]]] = {}
    for node, (name, arguments) in zip(nodes, uses):
        by_node.setdefault(node, (name, []))[1].append(arguments)
    data = [carries_exactly(name, node, given, scope) for node, (name, given) in by_node.items()]
    return conjoin([only(node.position for node in by_node), *data])
