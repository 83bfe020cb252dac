"""The text of an SMV module, whose expressions are over scalars."""

from functools import cache
from typing import assert_never

from ....errors import InputError, InternalError
from ....model.expressions import TRUE, Expr
from ....model.types import BOOL, BoolType, EnumType, IntType, Type
from ....passes.restating.total import bounds
from ..identifiers import Identifiers

KEYWORDS = """
    A ABF ABG AF AG ASSIGN AX BU COMPASSION COMPID COMPUTE COMPWFF CONSTANTS CONSTARRAY CONSTRAINT CTLSPEC CTLWFF DEFINE
    E EBF EBG EF EG EX F FAIRNESS FALSE FROZENVAR FUN G H IN INIT INVAR INVARSPEC ISA ITYPE IVAR Integer JUSTICE LTLSPEC
    LTLWFF MAX MDEFINE MIN MIRROR MODULE NAME NEXTWFF O PRED PREDICATES PSLSPEC READ Real S SIMPWFF SPEC T TRANS TRUE U
    V VAR WRITE Word X Y Z abs array bool boolean case count esac extend floor in init integer main max min mod next of
    process real resize self signed sizeof swconst toint typeof union unsigned uwconst word word1 xnor xor
"""
_INFIX = {"and": "&", "or": "|", "eq": "=", "ne": "!=", "lt": "<", "le": "<=", "add": "+", "mul": "*"}
_LARGEST = 2**31 - 1
_LONGEST_OPERAND = 300
"""A longer one gets a DEFINE, so that a part which many terms share is written once."""


def symbol(text: str, type: Type = BOOL) -> Expr:
    """A scalar of the SMV file."""
    return Expr("var", type, value=text)


class Module:
    def __init__(self) -> None:
        self.names = Identifiers(KEYWORDS.split())
        self.declarations: list[str] = []
        self.constraints: list[str] = []
        self._constant, self._part = cache(self.names.fresh), cache(self._short)

    def declare(self, section: str, name: str, type: Type) -> Expr:
        if isinstance(type, IntType):
            _refuse_large(type.low, type.high)
            values = f"{type.low}..{type.high}"
        else:
            values = f"{{{', '.join(map(self._constant, type.names))}}}" if isinstance(type, EnumType) else "boolean"
        self.declarations.append(f"{section} {name} : {values};")
        return symbol(name, type)

    def define(self, name: str, meaning: Expr) -> Expr:
        self.constraints.append(f"DEFINE {name} := {self.text(meaning)};")
        return symbol(name)

    def require(self, section: str, *conditions: Expr) -> None:
        for condition in (one for one in conditions if one is not TRUE):
            self.constraints.append(f"{section} {self.text(condition)};")

    def text(self, expr: Expr) -> str:
        if isinstance(expr.type, IntType) and expr.op not in ("var", "ite"):
            _refuse_large(*bounds(expr))
        op = expr.op
        if op == "ite":
            return self._cases(expr)
        operands = [self._operand(argument, expr) for argument in expr.args]
        match op:
            case "const" if isinstance(expr.type, BoolType):
                return "TRUE" if expr.value else "FALSE"
            case "const" if isinstance(expr.type, EnumType):
                return self._constant(expr.value)
            case "const" | "var":
                return str(expr.value)
            case "not" | "neg":
                return ("!" if op == "not" else "-") + operands[0]
            case "div" | "mod":
                return _rounding_down(expr, *operands)
            case "and" | "or" | "eq" | "ne" | "lt" | "le" | "add" | "mul":
                return f" {_INFIX[op]} ".join(operands)
            case (
                "next" | "feature" | "active" | "datum" | "only" | "at" | "enabled" | "stopped" | "xor"
                | "member" | "tag" | "index" | "store" | "tuple" | "tagged" | "fault"
            ):  # fmt: skip
                raise InternalError(f"'{op}' is not among the operators that terms are raised to")
        assert_never(op)

    def _cases(self, expr: Expr) -> str:
        if expr.args[2].op != "ite":
            return "{} ? {} : {}".format(*(self._operand(argument, expr) for argument in expr.args))
        lines = []
        while expr.op == "ite":
            lines.append(f"{self._operand(expr.args[0], expr)} : {self._operand(expr.args[1], expr)};")
            last, expr = expr, expr.args[2]
        return f"case {' '.join(lines)} TRUE : {self._operand(expr, last)}; esac"

    def _short(self, expr: Expr) -> tuple[str, bool]:
        """Its text, and whether that is one word."""
        if len(text := self.text(expr)) <= _LONGEST_OPERAND:
            return text, not expr.args and not text.startswith("-")
        self.constraints.append(f"DEFINE {(name := self.names.fresh('part'))} := {text};")
        return name, True

    def _operand(self, expr: Expr, parent: Expr) -> str:
        text, is_word = self._part(expr)
        tight = expr.op in ("eq", "ne", "lt", "le", "not") and parent.op in ("and", "or")
        return text if tight or is_word else f"({text})"


def _rounding_down(expr: Expr, dividend: str, divisor: str) -> str:
    """NuSMV rounds towards zero."""
    (low, high), (least, most) = map(bounds, expr.args)
    if low >= 0 and least >= 0:
        return f"{dividend} {'/' if expr.op == 'div' else 'mod'} {divisor}"
    _refuse_large(max(-low, high) + 2 * max(-least, most))
    remainder = f"({dividend} mod {divisor} + {divisor}) mod {divisor}"
    return f"({dividend} - {remainder}) / {divisor}" if expr.op == "div" else remainder


def _refuse_large(*numbers: int) -> None:
    if (largest := max(map(abs, numbers))) > _LARGEST:
        message = f"cannot export to SMV: numbers may reach {largest:,}, and NuSMV's integers wrap at {_LARGEST:,}"
        raise InputError("export", message, None, "use smaller ranges, or a smaller --data-domain")
