"""Asks engines directly, in this process."""

from itertools import product

from reoverify.engines import bdd, explicit
from reoverify.engines.protocol import Check, Counts, Verdict
from reoverify.errors import InputError, Location, Source
from reoverify.interpreter.replay import replay
from reoverify.logic.formulas import TRUE
from reoverify.logic.questions import read_question
from reoverify.model.evaluation import Fault
from reoverify.model.families.products import given
from reoverify.model.network import Property
from reoverify.supervision import wall_clock


def engines_for(network):
    return explicit.start(network, wall_clock), bdd.start(network, wall_clock)


def check_of(network, text, logic="ctl", **options):
    asked = Property(logic, Location(Source("formula", text), 0), len(text))
    return Check(read_question(network, asked, TRUE).formula, **options)


def outcome(network, engine, query):
    """What must be the same whichever engine answers."""
    try:
        answer = engine.solve(query)
    except (Fault, InputError):
        return "error"
    if isinstance(answer, Counts):
        return answer[:3]
    if isinstance(answer, Verdict):
        if answer.evidence:
            replay(network, answer.evidence.trace)
        answer = answer.failing
    names = network.features.names
    return [given(answer, dict(zip(names, values))).value for values in product([False, True], repeat=len(names))]
