"""The states of a small automaton, and its edges with their captions: what there is to draw."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...engines.features.products import Products
from ...engines.features.space import FeatureSpace
from ...engines.graph_queries import ListStates
from ...engines.portfolio import Portfolio
from ...errors import LimitError
from ...model.automata import Automaton
from ...model.expressions import Expr, disjoin, feature
from ...model.families.modal import ModalNetwork
from ...model.graphs.edge_table import StateVariable
from ...model.graphs.listing import Listing
from ...model.network import Network
from ...model.spelling import spell
from ...model.teams import Team
from ...model.traces import State
from ...readers.labels import SpelledLabel
from ...readers.transition_systems import edge_list, spelled_label
from ..captions import INTERNAL, step_caption
from .data_constraints import Row, data_constraint

STATES = 250
EDGES = 500
STEPS = 20_000
"""With their data, before those that differ only there are merged."""


class Line(NamedTuple):
    source: State
    target: State
    flow: str
    guard: str
    optional: bool = False


class Captioned(NamedTuple):
    states: Sequence[State]
    initial: Sequence[State]
    lines: Sequence[Line]


def explored(network: Network) -> Captioned:
    """What the products reach. Steps that differ only in their data are one line."""
    whole = _as_a_whole(network)
    try:
        # A team's caption says who takes part, and a hidden node says whether a modal step is optional.
        listing = Portfolio(whole).solve(ListStates(STATES, STEPS, hidden=bool(network.actions)))
    except LimitError as error:
        if error.code != "listing":
            raise
        raise _too_large(f"{STATES} states or {STEPS:,} steps, counting each datum") from None
    lines = list(_lines(network, listing, FeatureSpace(whole)))
    _refuse_large(len(listing.values), len(lines))
    return Captioned(listing.values, listing.values[: listing.initial], lines)


def _as_a_whole(network: Network) -> Network:
    """A modal system is itself the valuation with every optional action, which need not be a product."""
    if not isinstance(network, ModalNetwork):
        return network
    everything = network.features._replace(constraints=tuple(map(feature, network.features.names)))
    return Network(network.name, network.instances, network.nodes, network.names, everything, network.actions)


def as_written(automaton: Automaton, captions: Sequence[str]) -> Captioned:
    """A graph with the guards that its author wrote, as far as edges lead from its start. One caption for each."""
    leaving = defaultdict[State, list[Line]](list)
    for transition, caption in zip(automaton.transitions, captions):
        source, target = (((state,),) for state in StateVariable.ends(transition))
        leaving[source].append(Line(source, target, caption, spell(transition.feature) if transition.feature else ""))
    states: list[State] = [((automaton.variables[0].initial,),)]
    lines: dict[Line, None] = {}
    for state in states:
        lines |= dict.fromkeys(leaving[state])
        states += dict.fromkeys(line.target for line in leaving[state] if line.target not in states)
        _refuse_large(len(states), len(lines))
    return Captioned(states, states[:1], list(lines))


def action_caption(label: SpelledLabel) -> str:
    return " & ".join(f"{action}({datum})" if datum else action for action, datum in label) or INTERNAL


def _lines(network: Network, listing: Listing, space: FeatureSpace) -> Iterator[Line]:
    is_lts = edge_list(network) is not None
    edges = defaultdict[tuple[int, int, str, bool, tuple[int, ...]], dict[Row, Expr]](dict)
    for source, label, target, products in listing.edges:
        step = listing.steps[label]
        caption, optional = "", isinstance(network, ModalNetwork) and network.optional(step)
        if isinstance(network, Team | ModalNetwork):
            caption = step_caption(network, step)[0]
        elif is_lts:
            caption = action_caption(spelled_label(network, step.data.items()))
        flow = {} if caption else step.data
        rows, row = edges[source, target, caption, optional, tuple(flow)], tuple(flow.values())
        rows[row] = products if rows.get(row, products) is products else disjoin([rows[row], products])
    for (source, target, caption, optional, fired), rows in edges.items():
        by_products, nodes = defaultdict[Expr, list[Row]](list), [network.nodes[node] for node in fired]
        for row, products in rows.items():
            by_products[products].append(row)
        for products, data in by_products.items():
            having = Products(space, products, listing.reaching[source])
            guard = str(having) if products is not having.among and ~having else ""
            text = caption or f"{{{','.join(node.name for node in nodes)}}} {data_constraint(nodes, data)}".strip()
            yield Line(listing.values[source], listing.values[target], text, guard, optional)


def _refuse_large(states: int, lines: int) -> None:
    if states > STATES or lines > EDGES:
        raise _too_large(f"{STATES} states" if states > STATES else f"{EDGES} edges")


def _too_large(bound: str) -> LimitError:
    advice = (
        "use smaller parameters, --data-domain 'int(0,0)', --system or --product; "
        "or draw the --circuit, or export the automaton as .aut"
    )
    return LimitError("picture", f"the automaton is too large to read: it has more than {bound}", None, advice)
