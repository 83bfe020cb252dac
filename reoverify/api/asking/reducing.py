"""Checks that are made on a network without the data that they cannot see, and answered of the user's own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...engines.protocol import Assumptions
from ...engines.results import Result
from ...logic.formulas import Or, Question, atoms, has_game
from ...model.families.modal import ModalNetwork
from ...model.network import Network
from ...passes.cone_of_influence import Cone, cone_worth_taking
from .faults import lifting_faults


def cone_of(network: Network, question: Question, assumptions: Assumptions) -> Cone | None:
    """None for a game, whose strategies can tell any two data apart."""
    asked = Or([question.formula, *question.premises])
    if isinstance(network, ModalNetwork) or has_game(asked):
        return None
    return cone_worth_taking(network, [*atoms(asked), *(atom for _, atom in assumptions)])


def lifted_result(network: Network, smaller: Network, check: Callable[[], Result]) -> Result:
    """`check` is about the smaller network."""
    from ...interpreter.lifting import lifted
    from ...interpreter.replay import replay

    lift = partial(lifted, network, smaller)
    with lifting_faults(network, lift):
        result = check()
    if evidence := result.evidence:
        replay(network, trace := lift(evidence.trace))
        notes, loop = evidence.notes, evidence.trace.loop
        if loop is not None and trace.loop is None:
            notes += (
                f"The steps from {loop + 1} on repeat for ever, while data that have no say in them go on changing.",
            )
        evidence = evidence._replace(trace=trace, notes=notes)
    return replace(result, network=network, evidence=evidence, states=None)
