"""A list of edges as a Network: one automaton with the variable `state`, and a visible node for each action."""

import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..errors import Location
from ..language.labels import datum_text
from ..language.spelled_data import NO_DATUM
from ..model.automata import Automaton, Port, Variable
from ..model.expressions import TRUE, Expr
from ..model.graphs.edge_table import EdgeTable, drawn_edges
from ..model.network import FeatureModel, Instance, Network, Node, bind, node_name, plain_names
from ..model.traces import Label
from ..model.types import UNIT, EnumType, Value, size
from .labels import SpelledLabel, typed_data

_PATH = re.compile(r"\w+(\.\w+|\[(0|-?[1-9][0-9]{,17})\])+")
_NO_FEATURES = FeatureModel()


class Edge(NamedTuple):
    source: str
    label: SpelledLabel
    target: str
    feature: Expr | None = None
    """None where the edge is literally true."""
    where: Location | None = None


def transition_system(
    name: str,
    initial: str,
    edges: Sequence[Edge],
    features: FeatureModel = _NO_FEATURES,
    states: Iterable[str] = (),
    notes: Iterable[str] = (),
) -> Network:
    """`states` come first, in their order; those that only the edges name follow."""
    control = EnumType(
        tuple(dict.fromkeys([*states, initial, *(state for edge in edges for state in (edge.source, edge.target))]))
    )
    labels = {label: number for number, label in enumerate(dict.fromkeys(edge.label for edge in edges))}
    table = edge_table(
        control,
        list(labels),
        (control.positions[edge.source] for edge in edges),
        (labels[edge.label] for edge in edges),
        (control.positions[edge.target] for edge in edges),
        {number: edge.feature for number, edge in enumerate(edges) if edge.feature},
        [edge.where for edge in edges],
    )
    return table_network(name, initial, table, features, notes)


def edge_table(
    states: EnumType,
    alphabet: Sequence[SpelledLabel],
    sources: Iterable[int],
    labels: Iterable[int],
    targets: Iterable[int],
    features: Mapping[int, Expr],
    places: Sequence[Location | None],
) -> EdgeTable:
    """Gives each action a port, whose type has all of its data."""
    spellings: dict[str, list[str]] = {}
    for label in alphabet:
        for action, datum in label:
            spellings.setdefault(action, []).append(datum)
    typed = {action: (port, *typed_data(data)) for port, (action, data) in enumerate(spellings.items())}
    ports = tuple(Port(action, True, type) for action, (_, type, _) in typed.items())
    flows: list[Label] = [
        tuple([(typed[action][0], typed[action][2][datum]) for action, datum in label]) for label in alphabet
    ]
    columns = array("i", sources), array("i", labels), array("i", targets)
    return EdgeTable(states, ports, flows, *columns, features, places)


def table_network(
    name: str, initial: str, table: EdgeTable, features: FeatureModel = _NO_FEATURES, notes: Iterable[str] = ()
) -> Network:
    automaton = Automaton("FTS", table.ports, (Variable("state", table.states, initial),), table)
    instance = Instance("", automaton, tuple(range(len(table.ports))))
    nodes = tuple(Node(port.name, port.type, True, drained=TRUE, bare=port.type is UNIT) for port in table.ports)
    names = plain_names([instance], (), features.names)
    for position, node in enumerate(nodes):
        if _PATH.fullmatch(node.name) or node.name in names:
            bind(names, node.name, node_name(position, node))
        else:
            # A formula gives a name that is no path whole, in quotes.
            names[node.name] = node_name(position, node)
    return Network(name, (instance,), nodes, names, features, notes=tuple(notes))


def edge_list(network: Network) -> list[Edge] | None:
    """The edges of a model that was read as a transition system, one for each transition; None for other models."""
    if (table := drawn_edges(network)) is None:
        return None
    names, labels = table.states.names, [spelled_label(network, sorted(flow)) for flow in table.alphabet]
    return [
        Edge(names[source], labels[label], names[target], table.features.get(edge), where)
        for edge, (source, label, target, where) in enumerate(
            zip(table.sources, table.labels, table.targets, table.places)
        )
    ]


def spelled_label(network: Network, flow: Iterable[tuple[int, Value]]) -> SpelledLabel:
    """The datum of a type with one value is left out. The types that a reader infers have more."""
    nodes = ((network.nodes[node], value) for node, value in flow)
    return tuple((node.name, datum_text(node, value) if size(node.type) > 1 else NO_DATUM) for node, value in nodes)
