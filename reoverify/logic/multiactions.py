"""Multi-actions and data expressions, as mCRL2 writes them."""

from itertools import product

from lark import Tree

from ..language.calls import carries
from ..language.parsing import Syntax, present
from ..language.printing import unparse
from ..language.scopes import Scope
from ..model.expressions import Expr, conjoin, disjoin, only
from .reading import Span, nodes_named, parse_atom, span_of, split

_CASTS = ("Int2Nat", "Int2Pos", "Nat2Pos", "Nat2Int", "Pos2Nat", "Pos2Int")


def parse_data(scope: Scope, span: Span) -> Syntax:
    """An expression in which mCRL2's `if`, `min`, `max`, `abs` and casts work, unless the model defines these names."""
    tree = parse_atom(scope, span)
    for part in list(tree.iter_subtrees()):
        if part.data == "call" and scope.get(word := part.children[0]) is None:
            match word, present(part.children[1:]):
                case "if", [_, _, _] as operands:
                    part.data, part.children = "conditional", operands
                case "min" | "max", [one, other]:
                    test = Tree("compare", [one, word.update(value="<" if word == "min" else ">"), other])
                    part.data, part.children = "conditional", [test, one, other]
                case "abs", [one]:
                    test = Tree("compare", [one, word.update(value="<"), Tree("number", [word.update(value="0")])])
                    part.data, part.children = "conditional", [test, Tree("negative", [one]), one]
                case _, [one] if word in _CASTS:
                    part.data, part.children = one.data, one.children
    return tree


def multi_action(flows: list[Syntax], scope: Scope, model: Scope) -> Expr:
    """Exactly these visible nodes, with these data. `model` has the names that no bound variable hides."""
    options, data = [], []
    for first, *indices, datum in (flow.children for flow in flows if unparse(flow) != "tau"):
        named = parse_atom(scope, span_of([first, *indices]))
        # In `forall d: Data. <d(d)> true`, the first d is the node.
        own = scope.with_names({first.value: model.get(first)})
        nodes = nodes_named(named, own)
        options.append([node.position for node in nodes])
        if datum:
            arguments = [parse_data(scope, span_of(part)) for part in split(datum.children[1:-1], ",") if part]
            data += [disjoin(carries(node, arguments, scope) for node in nodes)] if arguments else []
    return conjoin([disjoin(only(chosen) for chosen in product(*options) if len(set(chosen)) == len(chosen)), *data])
