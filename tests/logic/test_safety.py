"""Which formulas are invariants, and what must then be unreachable."""

import pytest

import reoverify
from reoverify.api.model import as_property
from reoverify.logic.formulas import TRUE
from reoverify.logic.questions import read_question
from reoverify.logic.safety import bad_condition
from reoverify.model.spelling import spell


@pytest.mark.parametrize(
    ("logic", "text", "bad"),
    [
        ("ctl", "AG buffer < 1", "!(buffer < 1)"),
        ("ctl", "AG buffer < 1 & AG EX true", "!(buffer < 1) | !enabled(true)"),
        ("ltl", "G !stopped", "stopped"),
        ("ltl", "G !(A & B)", "A & B"),
        ("mu", "[true*]<true>true", "!enabled(true)"),
        ("mu", '[true* . "A"]false', "!stopped & A"),
        ("ctl", "AG EF full", None),
        ("ctl", "AG AX full", None),
        ("ctl", "EF full", None),
        ("ltl", "G (A -> X B)", None),
        ("mu", '[true* . "A" . "B"]false', None),
    ],
)
def test_bad_conditions(logic, text, bad):
    network = reoverify.builtin("FIFO1").network
    found = bad_condition(read_question(network, as_property(logic, text), TRUE).formula)
    assert (found and spell(found, network)) == bad
