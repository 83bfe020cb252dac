"""Formulas: their parsers, and their translation to fixpoints. Each logic has `read(scope, span, fair)`."""

import re
from importlib import import_module

from ..errors import InputError
from ..language.checker import as_condition
from ..model.expressions import Expr
from ..model.network import Network, Property
from .formulas import Formula, Question
from .reading import formula_scope, parse_atom

_SIGNS_OF_OTHER_LOGICS = {
    "ltl": [(r"\b[AE][XFG]\b", "CTL", "--ctl"), (r"\b[mn]u \w+ *\.|true\*", "the mu-calculus", "--mu")],
    "ctl": [
        (r"\b[mn]u \w+ *\.|true\*", "the mu-calculus", "--mu"),
        (r"(?<![\w.>\]] )\b[XFG] |^\[\]|^<>", "LTL", "--ltl"),
    ],
    "mu": [(r"\b[AE][XFG]\b", "CTL", "--ctl"), (r"^[XFG] ", "LTL", "--ltl")],
}


def read_question(network: Network, asked: Property, fair: Formula) -> Question:
    """`fair` holds in the states where a fair run starts."""
    scope = formula_scope(network, asked.where.source)
    try:
        question: Question = import_module(f"{__name__}.{asked.logic}").read(
            scope, (asked.where.offset, asked.end), fair
        )
    except InputError as error:
        if error.code == "syntax" or (error.code == "unknown-name" and re.search("'[AE]?[XFG]+'", error.message)):
            error.suggestion = _other_logic(asked) or error.suggestion
        raise
    return question


def _other_logic(asked: Property) -> str | None:
    for sign, name, option in _SIGNS_OF_OTHER_LOGICS.get(asked.logic, ()):
        if re.search(sign, asked.text):
            return f"this looks like {name}; use {option}"
    joined = re.search(r"\b[XFG]{2,}\b", asked.text)
    return f"write {' '.join(joined[0])}, with spaces" if joined else None


def read_atom(network: Network, asked: Property) -> Expr:
    scope = formula_scope(network, asked.where.source)
    return as_condition(parse_atom(scope, (asked.where.offset, asked.end)), scope)
