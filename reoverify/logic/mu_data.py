"""Data in the mu-calculus: expressions and bound variables, as mCRL2 writes them."""

from collections.abc import Iterator
from itertools import islice, product
from math import prod
from typing import Any

from lark import Token, Tree

from .. import limits
from ..language.checker import as_type
from ..language.operators import repeated_scope
from ..language.parsing import MODELS, Syntax, present
from ..language.printing import unparse_mu
from ..language.scopes import Scope
from ..model.expressions import Expr, constant
from ..model.types import IntType, Type, Value, size, values
from .reading import Span, parse_atom, span_of

_INFINITE = ("Nat", "Int", "Pos", "Real")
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


def read_binders(span: Span, scope: Scope) -> Iterator[tuple[Token, Type, Any]]:
    for *names, type, initial in (binder.children for binder in MODELS.parse(scope.source, "binders", span).children):
        if (word := unparse_mu(type)) in _INFINITE and scope.get(word) is None:
            raise scope.error("type", f"{word} is infinite", type, "give a range, such as int(0,9)")
        yield from ((name, as_type(type, scope), initial) for name in names)


def valuations(binders: Token, scope: Scope) -> Iterator[Scope]:
    bound = {name.value: type for name, type, _ in read_binders(span_of([binders]), scope)}
    if (count := prod(map(size, bound.values()))) > limits.EXPANSION:
        raise limits.too_many("values", scope.locate(binders))
    inner = repeated_scope(count, Tree("binders", [binders]), scope)
    for chosen in islice(product(*map(values, bound.values())), 1 if scope.context.unused else None):
        yield inner.with_names({name: bound_meaning(value, type) for (name, type), value in zip(bound.items(), chosen)})


def bound_meaning(value: Value, type: Type) -> int | Expr:
    return int(value) if isinstance(type, IntType) else constant(value, type)
