"""Answers as text for a terminal. A trace shows only what flows and what changes."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import zip_longest
from textwrap import fill, indent

from ..checking.results import Info, Result
from ..model.network import Network
from ..model.spelling import listing
from ..model.traces import Evidence, State, Step, Trace
from ..model.types import show
from . import json

_WIDTH = 100
_MOST_LISTED = 8
_MOST_LINES = 12
_MOST_WAITS = 12
_LONGEST_COUNT = 10**21


def counted(count: int, noun: str) -> str:
    shown = f"{count:,}" if count < _LONGEST_COUNT else f"about {Decimal(count):.2e}".replace("e+", "e")
    return f"{shown} {noun}{'' if count == 1 else 's'}"


def headline(network: Network, sides: json.Interface, states: int | None, products: int | None) -> str:
    counts = [counted(count, noun) for count, noun in ((states, "state"), (products, "product")) if count is not None]
    held = [
        f"{verb} {listing(sides[side], _MOST_LISTED)}"
        for verb, side in (("writes", "inputs"), ("reads", "outputs"))
        if sides[side]
    ]
    parts = [", ".join(counts) or "not all states explored", *([f"the environment {'; '.join(held)}"] if held else [])]
    notes = list(network.notes)
    if network.features.names and not network.instances:
        notes.append("this model has features but no behaviour; 'reoverify products' lists its products")
    return "\n".join([f"{network.name}: {'; '.join(parts)}", *(f"note: {note}" for note in notes)])


def info(found: Info, sides: json.Interface) -> str:
    network = found.network
    rows = {
        name: json.digits(count)
        for name in ("states", "transitions", "deadlocks", "products")
        if (count := getattr(found, name)) is not None
    }
    lists = sides | {"features": list(network.features.names)}
    lists["variables"] = [
        f"{name}: {type[:40]}{'…' * (len(type) > 40)}" for name, type in json.variables(network).items()
    ]
    rows |= {name: "\n".join(_lines(items, _WIDTH - 14)) for name, items in lists.items() if items}
    rows["diagram"] = f"{counted(found.diagram_nodes, 'node')} over {counted(found.state_bits, 'state bit')}"
    lines = [f"  {name:<12}{indent(value, ' ' * 14).lstrip()}" for name, value in rows.items()]
    return "\n".join([network.name, *lines, *(f"note: {note}" for note in network.notes)])


def result(found: Result, hidden: bool = False, with_evidence: bool = True) -> str:
    head = f"{found.verdict}: {f'{found.name}: ' if found.name else ''}{found.text}{' (vacuous)' * found.vacuous}"
    lines = list(found.notes)
    if (failing := found.failing) is not None:
        holding = (~failing).count
        total = counted(holding + failing.count, "product")
        share = (
            f"{counted(holding, '').rstrip('s ')} of {total}, and fails where {failing}"
            if holding
            else f"none of {total}"
        )
        lines.insert(0, f"It holds in {share if failing else f'all {total}' if holding > 1 else 'the one product'}.")
    if found.evidence and with_evidence:
        lines.append(evidence(found.network, found.evidence, hidden))
    return "\n".join([head, *(indent(line, "  ") for line in lines)])


def evidence(network: Network, found: Evidence, hidden: bool = False) -> str:
    from .captions import product_caption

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
        fill(wait.reason, _WIDTH, initial_indent="  - ", subsequent_indent="    ") for wait in found.waits[:_MOST_WAITS]
    ]
    if len(found.waits) > _MOST_WAITS:
        lines.append(f"  {len(found.waits) - _MOST_WAITS:,} more wait; --json lists them all.")
    return "\n".join([*lines, *found.notes])


def _path(network: Network, trace: Trace, hidden: bool, chosen: list[str], earlier: int = 0) -> Iterator[str]:
    """A branch goes on counting from the `earlier` steps that lead to it."""
    rows = [("start", [""], chosen)] if chosen else []
    for number, (before, step) in enumerate(zip(trace.states, trace.steps), earlier + 1):
        mark = "" if trace.loop is None or number <= earlier + trace.loop else " ↻"
        rows.append((f"{number}{mark}", flow_texts(network, step, hidden), change_texts(network, before, step)))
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


def flow_texts(network: Network, step: Step, hidden: bool = False) -> list[str]:
    from .captions import step_caption

    return step_caption(network, step, hidden)


def change_texts(network: Network, before: State, step: Step) -> list[str]:
    """What each mover does that the flow does not show."""
    from .captions import TOKEN, content, is_buffer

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
    flows = [_lines(flow, _WIDTH // 3) for _, flow, _ in rows]
    numbers, widest = max(4, *(len(row[0]) for row in rows)), max(4, *(len(line) for flow in flows for line in flow))
    cells += [
        ([number], flow, _lines(changes, _WIDTH - widest - 12)) for (number, _, changes), flow in zip(rows, flows)
    ]
    for row in cells:
        for number, flow, changes in zip_longest(*row, fillvalue=""):
            yield f"  {number:<{numbers}}  {flow:<{widest}}  {changes}".rstrip()


def _lines(items: Iterable[str], width: int) -> list[str]:
    from .captions import packed

    return packed(items, width, _MOST_LINES).split("\n")
