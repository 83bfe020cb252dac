"""The text of an SMV module, in which each value is laid out as scalars."""

from functools import cache

from ...errors import InputError
from ...model.expressions import TRUE, Expr, constant, negate
from ...model.types import BOOL, ArrayType, BoolType, EnumType, IntType, Type, UnionType, default, size
from .identifiers import Identifiers
from .terms import bounds, every, make, part, part_types, simplify, some, tag

_KEYWORDS = """
    A ABF ABG AF AG ASSIGN AX BU COMPASSION COMPID COMPUTE COMPWFF CONSTANTS CONSTARRAY CONSTRAINT CTLSPEC CTLWFF DEFINE
    E EBF EBG EF EG EX F FAIRNESS FALSE FROZENVAR FUN G H IN INIT INVAR INVARSPEC ISA ITYPE IVAR Integer JUSTICE LTLSPEC
    LTLWFF MAX MDEFINE MIN MIRROR MODULE NAME NEXTWFF O PRED PREDICATES PSLSPEC READ Real S SIMPWFF SPEC T TRANS TRUE U
    V VAR WRITE Word X Y Z abs array bool boolean case count esac extend floor in init integer main max min mod next of
    process real resize self signed sizeof swconst toint typeof union unsigned uwconst word word1 xnor xor
"""
_INFIX = {"and": "&", "or": "|", "xor": "xor", "eq": "=", "ne": "!=", "lt": "<", "le": "<=", "add": "+", "mul": "*"}
_LARGEST = 2**31 - 1


def symbol(text: str, type: Type = BOOL) -> Expr:
    """A scalar of the SMV file."""
    return Expr("var", type, value=text)


class Module:
    def __init__(self) -> None:
        self.names = Identifiers(_KEYWORDS.split())
        self.declarations: list[str] = []
        self.constraints: list[str] = []
        self._constant = cache(self.names.fresh)

    def define(self, name: str, meaning: Expr) -> Expr:
        self.constraints.append(f"DEFINE {name} := {self.text(meaning)};")
        return symbol(name, meaning.type)

    def declare(self, section: str, name: str, type: Type) -> Expr:
        """Declares the scalars of a value, and returns the value that they make up."""
        if size(type) == 1:
            return constant(default(type), type)
        if types := part_types(type):
            members = range(len(types)) if isinstance(type, ArrayType) else getattr(type, "names", ())
            held = self.declare(section, f"{name}_tag", EnumType(type.names)) if isinstance(type, UnionType) else None
            parts = [self.declare(section, f"{name}_{member}", its) for member, its in zip(members, types)]
            return self._union(section, type, held, parts) if held else Expr("tuple", type, tuple(parts))
        word = self.names.fresh(name)
        self.declarations.append(f"{section} {word} : {self._range(type)};")
        return symbol(word, type)

    def _union(self, section: str, type: Type, held: Expr, parts: list[Expr]) -> Expr:
        """Members that a union does not hold have their default, so that each value is one valuation."""
        assert isinstance(type, UnionType)
        for name, member in zip(type.names, parts):
            holds = make("eq", BOOL, held, constant(name, held.type))
            self.require("INVAR" if section == "VAR" else "TRANS", some([holds, is_default(member)]))
        return Expr("tuple", type, (*parts, held))

    def _range(self, type: Type) -> str:
        if isinstance(type, IntType):
            _refuse_large(type.low, type.high)
            return f"{type.low}..{type.high}"
        return f"{{{', '.join(map(self._constant, type.names))}}}" if isinstance(type, EnumType) else "boolean"

    def require(self, section: str, *conditions: Expr) -> None:
        self.constraints += [f"{section} {self.text(one)};" for one in conditions if one is not TRUE]

    def text(self, expr: Expr) -> str:
        if isinstance(expr.type, IntType) and expr.op not in ("var", "ite"):
            _refuse_large(*bounds(expr))
        if expr.op in ("eq", "ne") and part_types(expr.args[0].type):
            return self.text(same(*expr.args) if expr.op == "eq" else negate(same(*expr.args)))
        operands = [self._operand(argument, expr) for argument in expr.args]
        match expr.op, expr.type:
            case "const", BoolType():
                return "TRUE" if expr.value else "FALSE"
            case "const", EnumType():
                return self._constant(expr.value)
            case "const" | "var", _:
                return str(expr.value)
            case "not" | "neg", _:
                return ("!" if expr.op == "not" else "-") + operands[0]
            case "ite", _:
                return "{} ? {} : {}".format(*operands)
            case "div" | "mod", _:
                return _rounding_down(expr, *operands)
        return f" {_INFIX[expr.op]} ".join(operands)

    def _operand(self, expr: Expr, parent: Expr) -> str:
        text = self.text(expr)
        comparison = expr.op in ("eq", "ne", "lt", "le") and not part_types(expr.args[0].type)
        tight = (comparison or expr.op == "not") and parent.op in ("and", "or")
        return text if tight or (not expr.args and not text.startswith("-")) else f"({text})"


def following(value: Expr) -> Expr:
    return simplify(value, lambda leaf: symbol(f"next({leaf.value})", leaf.type) if leaf.op == "var" else None)


def is_default(value: Expr) -> Expr:
    return same(value, constant(default(value.type), value.type))


def same(one: Expr, other: Expr) -> Expr:
    """Equality, scalar by scalar."""
    if not (types := part_types(one.type)):
        return make("eq", BOOL, one, other)
    parts = [same(part(one, position), part(other, position)) for position in range(len(types))]
    return every([same(tag(one), tag(other)), *parts] if isinstance(one.type, UnionType) else parts)


def _rounding_down(expr: Expr, dividend: str, divisor: str) -> str:
    """NuSMV rounds towards zero, and minds a division by zero even in a state that is never reached."""
    (low, high), (least, most) = map(bounds, expr.args)
    if least <= 0 <= most:
        divisor = f"({divisor} = 0 ? 1 : {divisor})"
    if low >= 0 and least >= 0:
        return f"{dividend} {'/' if expr.op == 'div' else 'mod'} {divisor}"
    _refuse_large(max(-low, high) + 2 * max(-least, most))
    remainder = f"({dividend} mod {divisor} + {divisor}) mod {divisor}"
    return f"({dividend} - {remainder}) / {divisor}" if expr.op == "div" else remainder


def _refuse_large(*numbers: int) -> None:
    if (largest := max(map(abs, numbers))) > _LARGEST:
        message = f"cannot export to SMV: numbers may reach {largest:,}, and NuSMV's integers wrap at {_LARGEST:,}"
        raise InputError("export", message, None, "use smaller ranges, or a smaller --data-domain")
