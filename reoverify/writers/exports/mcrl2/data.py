"""Types as mCRL2 sorts, and simplified expressions as its data terms."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple, assert_never

from ....errors import InternalError
from ....model.expressions import Expr
from ....model.types import NUMBER, ArrayType, BoolType, EnumType, IntType, StructType, Type, UnionType
from ....passes.restating.total import bounds, part, part_types
from ..identifiers import Identifiers

_INFIX = {"and": "&&", "or": "||", "xor": "!=", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "add": "+", "mul": "*"}


class _Sort(NamedTuple):
    name: str
    constructors: Mapping[str, str]
    """By enum name or union member. That of an array or struct has the key ""."""
    projections: list[str]
    recognisers: Mapping[str, str]


def _unbounded(type: Type) -> Type:
    """mCRL2 has no bounded numbers, so types that differ only in their bounds are one sort."""
    if isinstance(type, ArrayType):
        return ArrayType(_unbounded(type.element), type.length)
    if isinstance(type, StructType | UnionType):
        return replace(type, parts=tuple(map(_unbounded, type.parts)))
    return NUMBER if isinstance(type, IntType) else type


class Sorts:
    def __init__(self, names: Identifiers, wishes: Mapping[Type, str]) -> None:
        self._names, self._sorts = names, dict[Type, _Sort]()
        self._wishes = {_unbounded(type): name for type, name in wishes.items()}
        self.declarations: list[str] = []

    def name(self, type: Type) -> str:
        return "Bool" if isinstance(type, BoolType) else "Int" if isinstance(type, IntType) else self._sort(type).name

    def _sort(self, type: Type) -> _Sort:
        if (unbounded := _unbounded(type)) not in self._sorts:
            self._sorts[unbounded] = self._declare(unbounded)
        return self._sorts[unbounded]

    def _declare(self, type: Type) -> _Sort:
        names, sorts = self._names, [self.name(inner) for inner in part_types(type)]
        name = names.fresh(self._wishes.get(type) or type.__class__.__name__.removesuffix("Type"))
        members = list(getattr(type, "names", ())) or [f"at{position}" for position in range(len(sorts))]
        spelt = names.each(members)
        if isinstance(type, EnumType):
            sort, cases = _Sort(name, dict(zip(members, spelt)), [], {}), spelt
        elif isinstance(type, UnionType):
            getters, tests = ([names.fresh(f"{verb}_{member}") for member in spelt] for verb in ("get", "is"))
            sort = _Sort(name, dict(zip(members, spelt)), getters, dict(zip(members, tests)))
            cases = [f"{case}({get}: {its}) ? {test}" for case, get, its, test in zip(spelt, getters, sorts, tests)]
        else:
            sort = _Sort(name, {"": name}, spelt, {})
            cases = [f"{name}({', '.join(f'{member}: {its}' for member, its in zip(spelt, sorts))})"]
        self.declarations.append(f"sort {name} = struct {' | '.join(cases)};")
        return sort

    def term(self, expr: Expr, leaf: Callable[[Expr], str]) -> str:
        def text(expr: Expr) -> str:
            op, type, args = expr.op, expr.type, expr.args
            match op:
                case "const" if isinstance(type, BoolType | IntType):
                    return str(expr.value).lower()
                case "const" if isinstance(type, EnumType):
                    return self._sort(type).constructors[expr.value]
                case "const" | "tagged" if isinstance(type, UnionType):
                    position = expr.value if args else type.names.index(expr.value[0])
                    return f"{self._sort(type).constructors[type.names[position]]}({text(part(expr, position))})"
                case "const" | "tuple":
                    parts = (text(part(expr, position)) for position in range(len(part_types(type))))
                    return f"{self._sort(type).name}({', '.join(parts)})"
                case "member" | "index":
                    position = args[1].value if expr.op == "index" else expr.value
                    return f"{self._sort(args[0].type).projections[position]}({text(args[0])})"
                case "eq" if args[0].op == "tag" and args[1].op == "const":
                    union = args[0].args[0]
                    return f"{self._sort(union.type).recognisers[args[1].value]}({text(union)})"
                case "tag":
                    tests = self._sort(args[0].type).recognisers.values()
                    *others, last = zip(tests, self._sort(type).constructors.values())
                    chain = "".join(f"if({test}({text(args[0])}), {name}, " for test, name in others)
                    return chain + last[1] + ")" * len(others)
                case "ite":
                    return f"if({', '.join(map(text, args))})"
                case "not" | "neg":
                    return ("!" if expr.op == "not" else "-") + operand(args[0], expr)
                case "div" | "mod":
                    return _rounding_down(expr, operand(args[0], expr), operand(args[1], expr))
                case "and" | "or" | "xor" | "eq" | "ne" | "lt" | "le" | "add" | "mul":
                    return f" {_INFIX[op]} ".join(operand(one, expr) for one in args)
                case "var" | "next" | "datum":
                    return leaf(expr)
                case "feature" | "active" | "only" | "at" | "enabled" | "stopped" | "store" | "tagged" | "fault":
                    raise InternalError(f"'{op}' should have been simplified away before it is written for mCRL2")
            assert_never(op)

        def operand(expr: Expr, parent: Expr) -> str:
            tight, found = parent.op in ("and", "or") and expr.op not in ("and", "or"), text(expr)
            loose = expr.op in (*_INFIX, "div", "mod") or found.startswith(("-", "!"))
            return f"({found})" if loose and not tight else found

        return text(expr)


def _rounding_down(expr: Expr, dividend: str, divisor: str) -> str:
    """mCRL2 rounds down too, but divides only by positive numbers."""
    if expr.args[1].op == "const" and expr.args[1].value > 0:
        return f"{dividend} {expr.op} {divisor}"
    positive = f"{expr.op} max(1, abs({divisor}))"
    if bounds(expr.args[1]).low >= 0:
        return f"{dividend} {positive}"
    return f"if({divisor} < 0, {'-' * (expr.op == 'mod')}((-{dividend}) {positive}), {dividend} {positive})"
