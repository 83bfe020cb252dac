"""A trace as a graph: its states with what changed, its loop, who waits at its deadlock, and its branches."""

from itertools import chain

from ...model.network import Network
from ...model.traces import Evidence, State, Trace, valuation
from ...model.types import show
from ..captions import packed, product_caption, step_caption, wrapped
from ..pictures.dot import BLUE, GREY, PALE_BLUE, PALE_RED, RED, Diagram

_WAITS_SHOWN = 12


def trace_diagram(network: Network, evidence: Evidence, title: str, hidden: bool = False) -> Diagram:
    heading = [title, product_caption(network, evidence.trace), *evidence.notes]
    diagram = Diagram(
        title, labelloc="t", ranksep="0.3", label="\n".join(wrapped(line, 80) for line in heading if line)
    )
    drawing = _Drawing(network, diagram, hidden)
    last = drawing.path(evidence.trace, drawing.state(0, evidence.trace.initial, None, evidence.trace.loop == 0))
    if evidence.waits:
        reasons = [f"• {wait.reason}" for wait in evidence.waits[:_WAITS_SHOWN]]
        more = [f"… and {len(evidence.waits) - _WAITS_SHOWN} more"] if len(evidence.waits) > _WAITS_SHOWN else []
        text = "\n".join(wrapped(line, 90) for line in chain(reasons, more))
        diagram.arrow(last, diagram.vertex("waits", shape="note", label=text, color=RED), style="dotted", dir="none")
    return diagram


class _Drawing:
    def __init__(self, network: Network, diagram: Diagram, hidden: bool) -> None:
        self._network, self._diagram, self._hidden = network, diagram, hidden

    def state(self, position: int, state: State, before: State | None, looping: bool) -> str:
        values = (f"{name} = {show(value, type)}" for name, value, type in valuation(self._network, state, before))
        label = f"({position})\n{packed(values, 60)}".strip()
        looks = {"shape": "box", "style": "rounded,filled", "fillcolor": PALE_BLUE if looping else "white"}
        return self._diagram.vertex(f"s{len(self._diagram.vertices)}", label=label, height="0.3", **looks)

    def path(self, trace: Trace, first: str, offset: int = 0) -> str:
        """Draws what follows the vertex `first`, and gives the vertex at which it ends."""
        ids, states, diagram = [first], trace.states, self._diagram
        for position, step in enumerate(trace.steps):
            looping = trace.loop is not None and position >= trace.loop
            if trace.loop is not None and position == len(trace.steps) - 1 and looping:
                ids.append(ids[trace.loop])
            else:
                ids.append(
                    self.state(
                        offset + position + 1, step.target, states[position], looping or position + 1 == trace.loop
                    )
                )
            label = packed(step_caption(self._network, step, self._hidden), 40)
            looks = {"color": BLUE, "fontcolor": BLUE, "penwidth": "1.6"} if looping else {}
            diagram.arrow(ids[-2], ids[-1], label=f"  {label}  ", **looks)
        if trace.deadlock:
            end = diagram.vertex(
                f"s{len(diagram.vertices)}",
                label="deadlock",
                shape="octagon",
                style="filled",
                color=RED,
                fillcolor=PALE_RED,
            )
            diagram.arrow(ids[-1], end, style="dotted", dir="none")
            ids.append(end)
        for position, claim, branch in trace.branches:
            start = diagram.vertex(f"s{len(diagram.vertices)}", label=wrapped(claim), shape="note", color=GREY)
            diagram.arrow(ids[position], start, style="dashed", color=GREY)
            self.path(branch, start, offset + position)
        return ids[-1]
