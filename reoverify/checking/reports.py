"""Turns a trace into evidence: replayed by the interpreter first, then explained."""

from ..explicit.blocking import explain_deadlock
from ..explicit.replay import replay
from ..model.spelling import listing
from ..model.traces import Evidence, Trace
from ..symbolic.system import System
from .runs import Fairness

_MOST_CANDIDATES = 200


def reviewed(
    system: System, kind: str, trace: Trace, notes: tuple[str, ...] = (), fairness: Fairness | None = None
) -> Evidence:
    """`fairness` is what was assumed, or None if the question takes no such assumptions."""
    replay(system.network, trace)
    waits = explain_deadlock(system.network, trace.product, trace.states[-1]) if trace.deadlock else ()
    if kind == "counterexample" and fairness is not None and trace.loop is not None:
        notes += _starvation(system, trace, assumed=fairness != Fairness())
    return Evidence(kind, trace, waits, notes)


def _starvation(system: System, trace: Trace, assumed: bool) -> tuple[str, ...]:
    """Nodes that could fire all along the loop, and never do; once fairness is assumed, also at times."""
    network, space, nodes = system.network, system.space, system.layout.nodes
    fired = {node for step in trace.steps[trace.loop :] for node in step.data}
    loop = space.any(map(system.encoding.state_point, trace.states[trace.loop :]))
    loop &= system.encoding.product_point(trace.product)
    steps = loop & system.labelled(system.labels)
    others = space.cube(system.labels) & system.bits.following
    idle = [node for node in network.visible if node not in fired][:_MOST_CANDIDATES]
    enabled = {network.nodes[node].name: steps.and_exists(space.bit(nodes[node].fires), others) for node in idle}
    if starved := [name for name, states in enabled.items() if loop <= states]:
        how, option = "always enabled", "--weak-fair"
    elif assumed and (starved := [name for name, states in enabled.items() if states]):
        how, option = "enabled again and again", "--strong-fair"
    else:
        return ()
    return (f"The loop starves {listing(starved)}: {how}, never taken. To rule that out, add {option} '{starved[0]}'.",)
