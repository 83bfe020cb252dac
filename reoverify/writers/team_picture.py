"""The component automata of a team, and its synchronisation types."""

from collections import defaultdict

from ..model.automata import Automaton
from ..model.expressions import TRUE
from ..model.network import NONE, ONE, Counts, Instance, Network, Node, Rule
from ..model.spelling import listing, spell
from ..model.teams import Team
from ..model.traces import Step
from .automaton_picture import AutomatonPicture
from .captions import clipped
from .dot import Diagram
from .feature_picture import written_constraints
from .reachable import by_guard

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
        _component(team, instances[0]).add_to(diagram, (automaton.kind,))
    return diagram


def _component(team: Team, member: Instance) -> AutomatonPicture:
    ports = member.automaton.ports
    nodes = tuple(Node(port.name, port.type, True, supplied=TRUE, drained=TRUE) for port in ports)
    alone = Network(member.name, (member._replace(nodes=tuple(range(len(ports)))),), nodes, {})

    def action(step: Step) -> str:
        (port,) = step.data
        node = member.nodes[port]
        internal = team.nodes[node].rules == _INTERNAL and node not in team.communicating
        return ports[port].name + ("" if internal else "!" if ports[port].writes else "?")

    picture = AutomatonPicture(alone, action)
    picture.explore(by_guard(alone))
    return picture


def _counts(counts: Counts) -> str:
    ranges = (str(low) if low == high else f"{low}..{'*' if high is None else high}" for low, high in counts or ())
    return "all" if counts is None else " U ".join(ranges)
