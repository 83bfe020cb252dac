"""Random modules in the language for protocols, against a direct interpretation; and random slips in them."""

import re
from random import Random

import pytest

from engine_queries import engines_for, outcome
from locations import ROOT
from protocols import DOMAINS, START, RunTimeError, as_stored, random_protocol
from reoverify import InputError, LimitError, loads
from reoverify.engines.protocol import Count
from reoverify.interpreter.steps import Interpreter
from reoverify.logic.formulas import TRUE
from reoverify.logic.questions import read_assumption, read_question
from reoverify.model.evaluation import Fault
from reoverify.passes.markers import Markers


def or_error(steps):
    try:
        return steps()
    except (Fault, RunTimeError):
        return "error"


@pytest.mark.parametrize("seeds", [range(start, start + 25) for start in range(0, 100, 25)], ids=str)
def test_a_block_does_what_its_statements_do_in_order(seeds):
    kinds = set()
    for seed in seeds:
        (text, steps), random = random_protocol(seed), Random(seed)
        network = loads(text).network
        for _ in range(6):
            state = {name: random.choice(domain) for name, domain in DOMAINS.items()}
            here = Interpreter(network, frozenset(), as_stored(state.values()))
            expected = or_error(lambda: {(datum, as_stored(target)) for datum, target in steps(state)})  # noqa: B023
            assert or_error(lambda: {(s.data[0], s.target) for s in here.steps()}) == expected, (text, state)  # noqa: B023
            kinds.add(expected if expected == "error" else min(len(expected), 3))
    assert kinds >= {"error", 0, 2, 3}


def explored(steps):
    states, transitions, deadlocks = [tuple(START.values())], 0, 0
    for state in states:
        leaving = steps(dict(zip(DOMAINS, state)))
        transitions, deadlocks = transitions + len(leaving), deadlocks + (not leaving)
        states += {target for _, target in leaving}.difference(states)
    return len(states), deadlocks, transitions


@pytest.mark.parametrize("seed", range(100, 120))
def test_the_engines_count_the_same_states(seed):
    text, steps = random_protocol(seed)
    network, expected = loads(text).network, or_error(lambda: explored(steps))
    for engine in engines_for(network):
        found = outcome(network, engine, Count(transitions=True))
        assert ("error" if isinstance(found, str) else found) == expected, text


WORDS = "set queue signal let if else for in choose assert init once since next each len x 0 ? { } ( ) [ ] < , ; : .."


@pytest.mark.parametrize("name", ["window", "commit", "cache", "raft"])
def test_a_slip_gets_a_located_error(name):
    source, random = re.sub("//.*", "", (ROOT / "examples" / f"{name}.rsl").read_text("utf-8")), Random(name)
    tokens = re.findall(r"\w+|:=|-\[|]->|\.\.|[=!<>]=|->|\S", source)
    names = [token for token in tokens if token[0].isalnum()]
    for _ in range(20):
        changed, position = list(tokens), random.randrange(len(tokens))
        others = names if changed[position] in names and random.random() < 0.7 else ["", *WORDS.split()]
        changed[position] = random.choice(others)
        try:
            network = loads(" ".join(changed)).network
            for one in network.properties:
                read_question(network, one, TRUE, Markers(network))
            for one in network.fairness:
                read_assumption(network, one, Markers(network))
        except (InputError, LimitError) as error:
            assert error.where or error.code == "system", error
