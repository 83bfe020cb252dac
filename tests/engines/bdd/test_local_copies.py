"""Local copies of the features give the verdicts of the family itself."""

import pytest

import reoverify
from circuits import random_circuit
from reoverify.api.model import as_property
from reoverify.engines.bdd.checking.checker import Checker
from reoverify.engines.bdd.local_copies import LocalCopies
from reoverify.engines.protocol import Check
from reoverify.interpreter.replay import replay
from reoverify.logic.formulas import TRUE
from reoverify.logic.questions import read_question
from reoverify.passes.local_features import localised


@pytest.mark.parametrize("seed", range(12))
def test_same_failing_products_and_real_evidence(seed):
    network = reoverify.loads(random_circuit(seed, features=True)).network
    checker = Checker(network)
    if not (larger := localised(network, checker.system.layout.order, many=0, instances_per_copy=1)):
        pytest.skip("no feature guards an instance")
    copies, diagram = LocalCopies(checker, larger), checker.system.encoding.condition
    for logic, text in (
        ("ltl", "G F f0.empty"),
        ("ctl", "EF f1.full"),
        ("ltl", f"{network.features.names[0]} | G !stopped"),
    ):
        query = Check(read_question(network, as_property(logic, text), TRUE).formula, witness=True)
        found, expected = copies.by_copies(query), checker.check(query)
        assert diagram(found.failing) == diagram(expected.failing) and found.states == expected.states
        assert found.evidence.kind == expected.evidence.kind and replay(network, found.evidence.trace)
