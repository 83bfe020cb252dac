"""The rules of the type checker, one module for each kind of syntax."""

from collections.abc import Mapping
from typing import Any

from ...errors import Source
from ..scopes import Rules, Scope
from . import calls, datatypes, literals, operators, ranges, selection

_RULES: Rules = {
    "call": calls.call,
    "int_type": datatypes.int_type,
    "enum_type": datatypes.enum_type,
    "struct_type": datatypes.struct_type,
    "union_type": datatypes.union_type,
    "container_type": datatypes.container_type,
    "array": literals.array,
    "comprehension": literals.comprehension,
    "record": literals.record,
    "number": operators.number,
    "negative": operators.negative,
    "arithmetic": operators.arithmetic,
    "compare": operators.compare,
    "negation": operators.negation,
    "conjunction": operators.conjunction,
    "disjunction": operators.disjunction,
    "implies": operators.implies,
    "xor": operators.xor,
    "iff": operators.iff,
    "conditional": operators.conditional,
    "ranged": ranges.ranged,
    "membership": ranges.membership,
    "name": selection.name,
    "quoted": selection.quoted,
    "datum": selection.datum,
    "exactly": selection.exactly,
    "member": selection.member,
    "index": selection.index,
}


def new_scope(source: Source, bindings: Mapping[Any, Any], outer: Scope | None = None) -> Scope:
    """For reading the expressions of a text."""
    return Scope(source, _RULES, bindings, outer)
