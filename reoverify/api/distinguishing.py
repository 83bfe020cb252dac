"""The formula that tells two models apart, as a text that the ordinary checker has confirmed on both."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..engines.protocol import Check
from ..errors import InputError, InternalError, Location, Source
from ..logic.formulas import TRUE
from ..logic.modal import Action, Difference, Negation, mu_text
from ..logic.questions import read_question
from ..model.expressions import FALSE
from ..model.network import Names, Property
from ..writers.action_formulas import ActionFormulas
from .asking.inquiry import Inquiry


def confirmed(found: Difference, actions: ActionFormulas, sides: Sequence[Inquiry]) -> tuple[str, int] | None:
    """A text of the difference or its opposite, and the only side on which `check` finds it true.

    Each of the `sides` has just the product that the difference is in.
    """
    for claim, side in ((found.claim, found.side), (Negation(found.claim), 1 - found.side)):
        text, verdicts = mu_text(claim, actions.text), dict[int, bool]()
        for position, inquiry in enumerate(sides):
            with suppress(InputError):
                verdicts[position] = _holds(inquiry, text, {})
            if claim is found.claim and verdicts.get(position) != (position == side):
                _confirm_by_labels(found, actions, position, inquiry)
        if [position for position, holds in verdicts.items() if holds] == [side]:
            return text, side
    return None


def _confirm_by_labels(difference: Difference, actions: ActionFormulas, side: int, inquiry: Inquiry) -> None:
    """Where a side lacks a node or cannot spell a datum, each label gets a name of its own."""
    labels: dict[Action, str] = {}
    text = mu_text(difference.claim, lambda label: f'"{labels.setdefault(label, f"?{len(labels)}")}"')
    names: Names = {name: actions.condition(label, side) for label, name in labels.items()}
    if _holds(inquiry, text, names) != (side == difference.side):
        raise InternalError(f"the checker does not confirm that {text} tells the models apart")


def _holds(inquiry: Inquiry, formula: str, names: Names) -> bool:
    asked = Property("mu", Location(Source("compare", formula), 0), len(formula))
    question = read_question(replace(inquiry.network, names=inquiry.network.names | names), asked, TRUE)
    return inquiry.solve(Check(question.formula, anywhere=True)).failing is FALSE
