"""Turns a trace into evidence: replayed by the interpreter first, then explained."""

from ..explicit.blocking import explain_deadlock
from ..explicit.replay import replay
from ..model.traces import Evidence, Trace
from ..symbolic.system import System
from .runs import Fairness

_MOST_CANDIDATES = 200
_MOST_NAMED = 3


def reviewed(
    system: System, kind: str, trace: Trace, notes: tuple[str, ...] = (), fairness: Fairness | None = None
) -> Evidence:
    replay(system.network, trace)
    waits = explain_deadlock(system.network, trace.product, trace.states[-1]) if trace.deadlock else ()
    if kind == "counterexample" and fairness is not None and trace.loop is not None:
        notes += _starvation(system, trace)
    return Evidence(kind, trace, waits, notes)


def _starvation(system: System, trace: Trace) -> tuple[str, ...]:
    """Nodes that could fire all along the loop, and never do."""
    network, space, nodes = system.network, system.space, system.layout.nodes
    fired = {node for step in trace.steps[trace.loop :] for node in step.data}
    loop = space.any(map(system.encoding.state_point, trace.states[trace.loop :])) & system.encoding.product_point(
        trace.product
    )
    steps = loop & system.labelled(system.labels)
    others = space.cube(system.labels) & system.bits.following
    idle = [node for node in network.visible if node not in fired][:_MOST_CANDIDATES]
    starved = [
        network.nodes[node].name for node in idle if loop <= steps.and_exists(space.bit(nodes[node].fires), others)
    ]
    if not starved:
        return ()
    names = ", ".join(starved[:_MOST_NAMED]) + (" and others" if len(starved) > _MOST_NAMED else "")
    return (
        f"The loop starves {names}: always enabled, never taken. To rule that out, add --weak-fair '{starved[0]}'.",
    )
