"""A trace as a table for a terminal. It shows only what flows and what changes."""

from collections.abc import Iterator
from itertools import zip_longest
from textwrap import fill

from ..model.network import Network
from ..model.traces import Evidence, State, Step, Trace
from ..model.types import show
from .captions import TOKEN, content, is_buffer, product_caption, step_caption
from .columns import WIDTH, counted, filled

_MOST_WAITS = 12


def evidence_text(network: Network, found: Evidence, hidden: bool = False) -> str:
    trace = found.trace
    head = ", ".join(
        filter(None, [found.kind.capitalize(), product_caption(network, trace), counted(len(trace.steps), "step")])
    )
    chosen = [
        f"{network.variable_name(position, index)} = {show(value, variable.type)}"
        for position, instance in enumerate(network.instances)
        for index, (variable, value) in enumerate(zip(instance.automaton.variables, trace.initial[position]))
        if variable.initial is None
    ]
    lines = [f"{head}:", *_path(network, trace, hidden, chosen)]
    if len(lines) == 1 and not found.notes:
        lines.append("  The initial state itself shows it.")
    lines += [
        fill(wait.reason, WIDTH, initial_indent="  - ", subsequent_indent="    ") for wait in found.waits[:_MOST_WAITS]
    ]
    if len(found.waits) > _MOST_WAITS:
        lines.append(f"  {len(found.waits) - _MOST_WAITS:,} more wait; --json lists them all.")
    return "\n".join([*lines, *found.notes])


def _path(network: Network, trace: Trace, hidden: bool, chosen: list[str], earlier: int = 0) -> Iterator[str]:
    """A branch goes on counting from the `earlier` steps that lead to it."""
    rows = [("start", [""], chosen)] if chosen else []
    for number, (before, step) in enumerate(zip(trace.states, trace.steps), earlier + 1):
        mark = "" if trace.loop is None or number <= earlier + trace.loop else " ↻"
        rows.append((f"{number}{mark}", step_caption(network, step, hidden), _changes(network, before, step)))
    yield from _table(rows)
    if trace.loop is not None:
        first, last = earlier + trace.loop + 1, earlier + len(trace.steps)
        yield f"Step {last} repeats for ever." if first == last else f"Steps {first} to {last} repeat for ever."
    for branch in trace.branches:
        after = earlier + branch.position
        yield f"{f'After step {after}' if after else 'At the start'}, {branch.claim or 'also'}:"
        yield from (f"  {line}" for line in _path(network, branch.trace, hidden, [], after))
    if trace.deadlock:
        yield "Deadlock: no step is possible here."


def step_text(network: Network, before: State, step: Step, hidden: bool) -> str:
    parts = step_caption(network, step, hidden), _changes(network, before, step)
    return "  →  ".join(", ".join(part) for part in parts if part)


def _changes(network: Network, before: State, step: Step) -> list[str]:
    """What each mover does that the flow does not show."""
    found = []
    for position, ports in sorted(step.movers.items()):
        automaton, name = network.instances[position].automaton, network.title(position)
        changed = [
            f"{name}.{variable.name} = {show(new, variable.type)}".lstrip(".")
            for variable, old, new in zip(automaton.variables, before[position], step.target[position])
            if old != new
        ]
        if is_buffer(automaton) and name:
            unseen = 0 in ports and not network.nodes[network.instances[position].nodes[0]].visible
            item = content(automaton, step.target[position]) if unseen else TOKEN
            found.append(f"{name} {'fills' if 0 in ports else 'empties'}{'' if item == TOKEN else f' with {item}'}")
        elif automaton.builtin and automaton.kind.startswith(("LOSSY", "FILTER")) and ports == {0}:
            found.append(f"{name or automaton.kind} drops its item")
        else:
            found += changed
    return found


def _table(rows: list[tuple[str, list[str], list[str]]]) -> Iterator[str]:
    if not rows:
        return
    cells = [(["step"], ["flow"], ["changes"])]
    flows = [filled(flow, WIDTH // 3) for _, flow, _ in rows]
    numbers, widest = max(4, *(len(row[0]) for row in rows)), max(4, *(len(line) for flow in flows for line in flow))
    cells += [([number], flow, filled(changes, WIDTH - widest - 12)) for (number, _, changes), flow in zip(rows, flows)]
    for row in cells:
        for number, flow, changes in zip_longest(*row, fillvalue=""):
            yield f"  {number:<{numbers}}  {flow:<{widest}}  {changes}".rstrip()
