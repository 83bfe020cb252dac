"""Multi-actions and data expressions, as mCRL2 writes them."""

import re
from itertools import product

from lark import Token, Tree

from ..errors import did_you_mean
from ..language.checker import as_expr, fold, meaning
from ..language.parsing import Syntax, present
from ..language.printing import unparse
from ..language.scopes import Scope
from ..model import expressions
from ..model.expressions import Expr, conjoin, constant, disjoin, equal, only
from ..model.network import NodeName
from ..model.types import EnumType, StructType, Type, UnionType, show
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
            data += [disjoin(_carries(node, arguments, scope) for node in nodes)] if arguments else []
    return conjoin([disjoin(only(chosen) for chosen in product(*options) if len(set(chosen)) == len(chosen)), *data])


def _carries(node: NodeName, arguments: list[Syntax], scope: Scope) -> Expr:
    carried, type = Expr("datum", node.type, value=node.position), node.type
    # Where an action of a transition system has several arguments, its data are their spellings.
    if isinstance(type, EnumType) and not all(name.isidentifier() for name in type.names if name):
        spelling = ", ".join(_spelled(argument, type, scope) for argument in arguments)
        return equal(carried, constant(spelling, type)) if spelling in type.positions else expressions.FALSE
    return equal(carried, _value(arguments, type, scope))


def _spelled(syntax: Syntax, type: EnumType, scope: Scope) -> str:
    if syntax.data == "quoted":
        return str(syntax.children[0][1:-1])
    if syntax.data == "array":
        return f"[{', '.join(_spelled(item, type, scope) for item in syntax.children)}]"
    if syntax.data == "call" and scope.get(word := syntax.children[0]) is None:
        return f"{word}({', '.join(_spelled(item, type, scope) for item in present(syntax.children[1:]))})"
    found = meaning(syntax, scope)
    if syntax.data == "name" and not (isinstance(found, int) or (isinstance(found, Expr) and found.op == "const")):
        word, words = syntax.children[0], set(re.findall(r"\w+", " ".join(type.names)))
        if word not in words:
            raise scope.error("unknown-name", f"no datum of this action has '{word}'", word, did_you_mean(word, words))
        return str(word)
    if (value := as_expr(syntax, scope)).op != "const":
        raise scope.error("not-constant", "a constant is needed here", syntax)
    return show(value.value, value.type)


def _value(arguments: list[Syntax], type: Type, scope: Scope) -> Expr:
    """A struct may be given as its members in order, `Person(Alice, 22)`, and a union as `member(value)`."""
    first = arguments[0]
    if len(arguments) > 1:
        return _struct(arguments, type, first, scope)
    if first.data == "call":
        word, *inner = present(first.children)
        if isinstance(type, UnionType) and word in type.names and inner:
            position = type.names.index(word)
            return fold(Expr("tagged", type, (_value(inner, type.parts[position], scope),), position))
        if scope.get(word) == type:
            return _struct(inner, type, word, scope)
    return as_expr(first, scope, type)


def _struct(arguments: list[Syntax], type: Type, where: Syntax | Token, scope: Scope) -> Expr:
    if not isinstance(type, StructType) or len(arguments) != len(type.parts):
        raise scope.error("arguments", f"a value of {type} is not made of {len(arguments)} parts", where)
    return fold(Expr("tuple", type, tuple(_value([one], part, scope) for one, part in zip(arguments, type.parts))))
