"""From the text of a property to the question that it asks, in whichever logic."""

import re
from importlib import import_module

from ..errors import InputError, Source
from ..language.scopes import Reporter, Scope
from ..model.expressions import Expr
from ..model.families.modal import ModalNetwork
from ..model.network import Network, Property
from .assumptions import assumed_atoms
from .formulas import Formula, Question
from .mcrl2.files import is_mcf
from .reading import formula_scope
from .truisms import truism

_QUOTED_OR_COMMENT = r"""("[^"\n]*"|[“„][^“”\n]*[”“])|//[^\n]*|/\*(?s:.*?)\*/"""
# Where an operand is due, `%` cannot be the remainder.
_COMMENTS = {"ltl": _QUOTED_OR_COMMENT, "ctl": _QUOTED_OR_COMMENT, "mu": _QUOTED_OR_COMMENT + r"|(?<=[,(\n]) *%[^\n]*"}
_MCF_COMMENTS = _QUOTED_OR_COMMENT + r"|%[^\n]*"
_SINGLE_QUOTES = str.maketrans("‘’", "“”")


def read_question(network: Network, asked: Property, fair: Formula, reporter: Reporter | None = None) -> Question:
    """`fair` holds in the states where a fair run starts. It needs a `reporter` to name transitions or use `next`."""
    scope = _scope(network, asked, _without_comments(asked), reporter)
    logic = import_module(f"{__package__}.{asked.logic}")
    try:
        read = logic.read_invariant if asked.invariant else logic.read
        question: Question = read(scope, (asked.where.offset, asked.end), fair)
    except InputError as error:
        from .hints import hint

        error.suggestion = hint(asked.logic, asked.text, error) or error.suggestion
        if error.where and error.where.source is scope.source:
            error.where = error.where._replace(source=asked.where.source)
        raise
    # The ranges of a modal system are found from what it does, not declared.
    settled = None if isinstance(network, ModalNetwork) else truism(question.formula)
    return question._replace(premises=(settled,)) if settled else question


def _without_comments(asked: Property) -> Source:
    """Brackets are matched before what they hold is parsed, so comments go first. All offsets stay."""
    source, start = asked.where
    if asked.logic not in _COMMENTS:
        return source
    written = source.text[start : asked.end]
    comments = _MCF_COMMENTS if asked.logic == "mu" and is_mcf(source) else _COMMENTS[asked.logic]
    plain = re.sub(comments, lambda found: found[1] or re.sub(".", " ", found[0]), written.translate(_SINGLE_QUOTES))
    return source if plain == written else source._replace(text=source.text[:start] + plain + source.text[asked.end :])


def read_assumption(network: Network, asked: Property, reporter: Reporter) -> list[Expr]:
    """Its atom, or with `each` its atoms."""
    return assumed_atoms(_scope(network, asked, asked.where.source, reporter), (asked.where.offset, asked.end))


def _scope(network: Network, asked: Property, source: Source, reporter: Reporter | None) -> Scope:
    return formula_scope(network, source).with_names(dict(asked.bound)).within(reporter=reporter)
