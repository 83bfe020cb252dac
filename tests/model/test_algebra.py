"""Joining, hiding and renaming, against the circuit that is wired the same way."""

from random import Random

import pytest

import reoverify
from circuits import MODULES
from reoverify import InputError

PARTS = ["FIFO1", "FIFO1_FULL<0>", "SYNC", "LOSSY_SYNC_ND", "FILTER_EQUAL<0>", "Counter", "Choosy"]
WIRINGS = {
    "in a row": ("a; m", "m; b"),
    "in a ring": ("a; m", "m; a"),
    "from one source": ("m; a", "m; b"),
    "apart": ("a; m", "b; c"),
}


def circuit(*statements):
    return reoverify.loads(f"CONST top = 1; {MODULES} CIRCUIT main {{ {' '.join(statements)} }}")


@pytest.mark.parametrize("wiring", WIRINGS)
def test_a_join_is_the_circuit_of_both(wiring):
    random = Random(wiring)
    for _ in range(4):
        left, right = (f"new {random.choice(PARTS)}({ends});" for ends in WIRINGS[wiring])
        joined = circuit(left).join(circuit(right))
        assert joined.compare(circuit(left, right)), (left, right)
        assert joined.hide("m").compare(circuit(left, right, "m = NULL;")), (left, right)


def test_joined_outputs_fire_together():
    joined = circuit("new FIFO1(a; m);").join(circuit("new FIFO1(b; m);"))
    assert joined.compare(circuit("new FIFO1(a; m); new FIFO1(b; x); new SYNC_DRAIN_EQUAL_DATA(m, x;); x = NULL;"))


def test_a_port_that_a_topology_declares_follows_its_own_switch():
    switched = circuit("new FIFO1(n; m); sink[0] = m; TOPO(1) = { } TOPO(0) = { source[0] = n; }")
    other = circuit("new FIFO1(p; q); new FIFO1_FULL<0>(r; s);")
    for model in (switched, switched.join(other), other.join(switched)):
        assert model.check(ctl="enabled(n)") and "n" in model.info().interface["inputs"]


def test_topologies_may_be_numbered_far_apart():
    model = circuit("new FIFO1(n; m); TOPO(0) = { source[0] = n; } TOPO(2000000000) = { sink[0] = m; }")
    assert model.interface() == {"inputs": ["n"], "outputs": ["m"], "inner": []}


def test_joins_nest():
    cell = reoverify.builtin("FIFO1")
    cells = [cell.rename({"A": a, "B": b}) for a, b in (("A", "x"), ("x", "y"), ("y", "B"))]
    assert cells[0].join(cells[1]).join(cells[2]).hide("x", "y").compare(reoverify.builtin("FIFO<3>"))


def test_renaming_swaps_names_and_carries_arrays():
    assert circuit("new FIFO1(a; b);").rename({"a": "b", "b": "a"}).compare(circuit("new FIFO1(b; a);"))
    assert circuit("new SYNC(x[0]; x[1]);").rename({"x": "y"}).nodes == ["y[0]", "y[1]"]


def test_slips_are_refused():
    cell = reoverify.builtin("FIFO1")
    with pytest.raises(InputError, match="no visible node 'C'"):
        cell.hide("C")
    with pytest.raises(InputError, match="one name"):
        cell.rename({"A": "B"})
    with pytest.raises(InputError, match="hidden"):
        cell.hide("A").check(ltl="F A")
    with pytest.raises(InputError, match="carries"):
        cell.join(reoverify.builtin("FIFO1", data_domain="bool"))
