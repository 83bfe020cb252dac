"""Writes up evidence, in time that is linear in its steps."""

from collections.abc import Collection, Iterator

from ...interpreter.moves import user_moves
from ...interpreter.product_state import ProductState
from ...model.expressions import conjuncts, mentioned
from ...model.network import Network
from ...model.traces import Evidence, State, Step, Trace
from ...model.types import show_datum
from ..captions import INTERNAL, TOKEN, is_buffer, product_caption, step_caption
from .deadlocks import explanation
from .naming import facts, instance_name, variable_facts
from .records import Account, Change, Entry, Fact, Flow, Move, Path


def account_of(network: Network, evidence: Evidence, hidden: bool = False) -> Account:
    trace = evidence.trace
    start = ProductState(network, trace.product, trace.initial)
    lacking = frozenset(
        position
        for position, instance in enumerate(network.instances)
        if not all(start.holds(part) for part in conjuncts(instance.presence) if not mentioned(part, "at"))
    )
    chosen = tuple(
        fact
        for position, instance in enumerate(network.instances)
        for index, variable in enumerate(instance.automaton.variables)
        if variable.initial is None and position not in lacking
        for fact in variable_facts(network, position, index, trace.initial[position][index])
    )
    has_moves = any(_names_transitions(network, position) for position in range(len(network.instances)))
    path = _path(network, trace, _shown_nodes(network, hidden), "", 0)
    return Account(
        network,
        evidence.kind,
        product_caption(network, trace),
        lacking,
        chosen,
        path,
        evidence.notes,
        hidden,
        has_moves,
    )


def entry_of(network: Network, product: frozenset[str], before: State, step: Step, hidden: bool = False) -> Entry:
    """A step on its own."""
    return _entry(network, product, 1, before, step, _shown_nodes(network, hidden))


def first_facts(account: Account, path: Path, steps: int = 0) -> list[Fact]:
    """The whole state at the start of a path, or after so many of its steps."""
    state = path.entries[steps - 1].step.target if steps else path.trace.initial
    held = (position for position in range(len(state)) if position not in account.lacking)
    return [fact for position in held for fact in facts(account.network, position, state[position])]


def _shown_nodes(network: Network, hidden: bool) -> Collection[int]:
    return range(len(network.nodes)) if hidden else {*network.visible, *network.open_ports}


def _path(network: Network, trace: Trace, shown: Collection[int], heading: str, offset: int) -> Path:
    states = trace.states
    entries = tuple(
        _entry(network, trace.product, number, before, step, shown)
        for number, (before, step) in enumerate(zip(states, trace.steps), offset + 1)
    )
    branches = []
    for position, claim, branch in trace.branches:
        where = f"After step {offset + position}" if offset + position else "At the start"
        branches.append(_path(network, branch, shown, f"{where}, {claim or 'also'}", offset + position))
    deadlock = explanation(network, trace.product, states[-1]) if trace.deadlock else None
    return Path(trace, heading, offset, entries, deadlock, tuple(branches))


def _entry(
    network: Network, product: frozenset[str], number: int, before: State, step: Step, shown: Collection[int]
) -> Entry:
    flows = tuple(
        Flow(node, network.nodes[node].name, show_datum(step.data[node], network.nodes[node].type))
        for node in sorted(step.data)
        if node in shown
    )
    caption = step_caption(network, step) if network.actions else [flow.text for flow in flows] or [INTERNAL]
    changes, differing = list[Change](), list[Fact]()
    for position, ports in sorted(step.movers.items()):
        differing += (its := facts(network, position, step.target[position], before[position]))
        changes += _changes(network, position, ports, its, shown)
    moves = _moves(network, product, before, step)
    return Entry(number, before, step, flows, tuple(caption), moves, tuple(changes), tuple(differing))


def _names_transitions(network: Network, position: int) -> bool:
    """The steps of a team, a modal system or a transition system go by their actions instead."""
    automaton = network.instances[position].automaton
    return not (automaton.builtin or network.actions or automaton.kind == "FTS")


def _moves(network: Network, product: frozenset[str], before: State, step: Step) -> tuple[Move, ...]:
    if not any(_names_transitions(network, position) for position in step.movers):
        return ()
    found = []
    for position, transition in user_moves(network, product, before, step):
        assert transition.where
        owner, name, line = network.title(position), transition.name, transition.where.line
        parts, sign = ([owner, name], ".") if name else ([owner, f"line {line}"], ": ")
        found.append(Move(position, name, line, sign.join(filter(None, parts))))
    return tuple(found)


def _changes(
    network: Network, position: int, ports: frozenset[int], differing: list[Fact], shown: Collection[int]
) -> Iterator[Change]:
    """What a mover does that the flow does not show."""
    instance = network.instances[position]
    if instance.automaton.builtin and instance.automaton.kind.startswith(("LOSSY", "FILTER")) and ports == {0}:
        yield Change(position, f"{instance_name(network, position)} drops its item", is_drop=True)
    for fact in (fact for fact in differing if fact.value):
        if not (is_buffer(instance.automaton) and instance.name):
            yield Change(position, fact.text)
        elif 0 not in ports:
            yield Change(position, f"{fact.name} empties")
        else:
            evident = instance.nodes[0] in shown or fact.value == TOKEN
            yield Change(position, f"{fact.name} fills{'' if evident else f' with {fact.value}'}")
