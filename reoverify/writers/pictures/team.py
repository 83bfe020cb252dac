"""The component automata of a team, and its synchronisation types."""

from collections import defaultdict
from collections.abc import Iterator

from ...model.automata import Automaton
from ...model.expressions import TRUE
from ...model.network import NONE, ONE, Counts, Instance, Network, Rule
from ...model.spelling import listing, spell
from ...model.teams import Team
from ..captions import clipped
from .automaton import add_automaton
from .captioned import as_written
from .dot import Diagram
from .features import written_constraints

_INTERNAL = (Rule(ONE, NONE),)


def team_diagram(team: Team) -> Diagram:
    types = [
        f"{node.name}: {_counts(rule.writers)} to {_counts(rule.readers)}"
        + ("" if rule.when is TRUE else f" [{clipped(spell(rule.when))}]")
        for node in (team.nodes[position] for position in team.communicating)
        for rule in node.rules
    ]
    diagram = Diagram(team.name, label="\n".join([*types, written_constraints(team.features)]).strip())
    members: dict[Automaton, list[Instance]] = defaultdict(list)
    for instance in team.instances:
        members[instance.automaton].append(instance)
    for automaton, instances in members.items():
        diagram.clusters[automaton.kind,] = f"{listing(instance.name for instance in instances)} : {automaton.kind}"
        alone, captions = Network(team.name, (instances[0],), team.nodes, {}), list(_actions(team, instances[0]))
        add_automaton(diagram, alone, as_written(automaton, captions), (automaton.kind,))
    return diagram


def _actions(team: Team, member: Instance) -> Iterator[str]:
    for transition in member.automaton.transitions:
        (position,) = transition.activity.value
        port, node = member.automaton.ports[position], member.nodes[position]
        internal = team.nodes[node].rules == _INTERNAL and node not in team.communicating
        yield port.name + ("" if internal else "!" if port.writes else "?")


def _counts(counts: Counts) -> str:
    ranges = (str(low) if low == high else f"{low}..{'*' if high is None else high}" for low, high in counts or ())
    return "all" if counts is None else " U ".join(ranges)
