"""Puts one question to reoverify and to the naive evaluators, on a random circuit or family."""

import os
from functools import cache

import pytest

import naive
import reoverify
from circuits import random_circuit
from random_formulas import Formulas
from reoverify.errors import InputError
from reoverify.interpreter.graph import products

KINDS = [{}, {}, {"context": True}, {"topologies": True}, {"features": True}]
_MOST_EDGES = 250


def seeds(count):
    """Set REOVERIFY_SEEDS=1000..2000 for a longer run."""
    first, _, last = os.environ.get("REOVERIFY_SEEDS", f"0..{count}").partition("..")
    return pytest.mark.parametrize("seed", range(int(first), int(last)))


def answered_by(start, model):
    """The model, whose queries now go to `start(network)` in this process."""
    engine, inquiry = start(model.network), model.inquiry()
    inquiry.solve, inquiry.solve_with_stats = engine.solve, lambda query, *_: (engine.solve(query), None)
    return model


class Circuit:
    def __init__(self, text, start=None):
        self.text, self.model = text, answered_by(start, reoverify.loads(text)) if start else reoverify.loads(text)
        self.references = {one: naive.Model(self.model.network, one) for one in products(self.model.network)}

    def formulas(self, seed):
        return Formulas(seed, features=bool(self.model.network.features.names))

    def _occurs(self, atom):
        for reference in self.references.values():
            reference.fairness = ()
        return any(naive.some_run(one, ("F", atom), one.initial) for one in self.references.values())

    def check(self, logic, text, holds, fairness=()):
        """Compares verdicts with `holds(reference)`. Gives the result, and the reference for its evidence."""
        options = {kind: [atom[1] for own, atom in fairness if own == kind] for kind, _ in fairness}
        print(f"{self.text}\n--{logic} '{text}' {options}")
        is_idle = not all(self._occurs(atom) for kind, atom in fairness if kind == "fair")
        for reference in self.references.values():
            reference.fairness = fairness
        if fairness and not all(one.initial <= naive.always(one, one.states) for one in self.references.values()):
            with pytest.raises(InputError, match="no fair run"):
                self.model.check(**{logic: text}, **options)
            return None, None
        if is_idle:
            with pytest.raises(InputError, match="never true"):
                self.model.check(**{logic: text}, **options)
            return None, None
        result = self.model.check(**{logic: text}, **options, witness=True)
        failing = {product for product, reference in self.references.items() if not holds(reference)}
        assert result.holds == (not failing)
        assert result.failing is None or set(result.failing) == failing
        assert result.evidence.kind == ("counterexample" if failing else "witness")
        assert result.holds or result.evidence.trace.product in failing
        again = self.model.check(**{logic: result.text}, **options)
        assert (again.text, again.holds) == (result.text, result.holds)
        assert result.verdict in str(result)
        return result, self.references[result.evidence.trace.product]


@cache
def circuit(seed):
    """The first one for this seed that is neither trivial nor too large to search state by state."""
    for attempt in range(1000):
        text = random_circuit(1000 * seed + attempt, **KINDS[seed % len(KINDS)])
        size = reoverify.loads(text).info(transitions=True)
        if size.states >= 3 and size.transitions <= _MOST_EDGES:
            return Circuit(text)
    raise AssertionError("no circuit fits")


def shown_edges(reference, trace):
    """The steps of some evidence and of its branches, as `edges` for the naive evaluators."""
    edges, pending = [set() for _ in reference.states], [trace]
    for one in pending:
        pending += [branch.trace for branch in one.branches]
        for state, label, target in reference.path(one):
            edges[state].add((label, target))
    return edges


def is_cut_short(evidence):
    return any("first" in note for note in evidence.notes)
