"""The reachable constraint automaton, with data and feature constraints on its edges."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..errors import InputError
from ..explicit.graph import label
from ..model.modal import ModalNetwork
from ..model.network import Network
from ..model.teams import Team
from ..model.traces import State, Step
from ..model.types import show
from .captions import INTERNAL, clipped, content, datum, is_buffer, packed, step_caption, wrapped
from .constraints import Product, Row, data_constraint, feature_constraint
from .dot import BLUE, PALE_RED, RED, Diagram, Looks, Path
from .feature_picture import written_constraints
from .reachable import PRODUCTS, Reachable, by_guard, some_products, too_large

Requirements = Callable[[State], list[str]]

EDGES = 500
_LINES_ON_AN_ARROW = 16
_WIDE_FAN = 8


class _Edge(NamedTuple):
    """Steps that differ only in their data."""

    source: State
    target: State
    nodes: tuple[int, ...]
    caption: str = ""
    """Stands for the nodes and their data, where the model has its own way to spell a step."""
    guard: str = ""
    optional: bool = False


def automaton_diagram(network: Network, requirements: Requirements | None = None) -> Diagram:
    if not network.instances:
        raise InputError("usage", f"{network.name} has no behaviour, and so no automaton", None, "draw its --features")
    diagram, automaton = Diagram(network.name), AutomatonPicture(network)
    # A modal system is itself the valuation with every optional action, which need not be a product.
    products = [frozenset(network.features.names)] if isinstance(network, ModalNetwork) else some_products(network)
    if products == []:
        raise InputError("no-product", "the feature model allows no product", network.features.where)
    if _is_transition_system(network) and (products is None or len(products) > 1):
        automaton.explore(by_guard(network))
    elif products:
        for product in products:
            automaton.explore({"": network}, product)
    else:
        raise too_large(f"it differs over more than {PRODUCTS} products", "pick a few with --product")
    legend = automaton.add_to(diagram, requirements=requirements)
    diagram.looks["label"] = f"{legend}\n{written_constraints(network.features)}".strip("\n")
    # Labels are wide, so many edges out of one state fit better above each other than side by side.
    if max(Counter(arrow.tail for arrow in diagram.arrows).values()) > _WIDE_FAN:
        diagram.looks |= {"rankdir": "LR", "ranksep": "0.8", "nodesep": "0.15"}
    return diagram


def _is_transition_system(network: Network) -> bool:
    """It is drawn with the guards that its author wrote."""
    return [instance.automaton.kind for instance in network.instances] == ["FTS"]


class AutomatonPicture:
    def __init__(self, network: Network, caption: Callable[[Step], str] | None = None) -> None:
        self._network, self._reachable, self._caption = network, Reachable(network), caption
        self._edges: dict[_Edge, dict[Row, set[Product]]] = defaultdict(lambda: defaultdict(set))

    def explore(self, parts: Mapping[str, Network], product: Product = frozenset()) -> None:
        for state, guard, step in self._reachable.explore(parts, product):
            flow = label(self._network, step)
            optional = isinstance(self._network, ModalNetwork) and self._network.optional(step)
            edge = _Edge(state, step.target, tuple(node for node, _ in flow), self._own_caption(step), guard, optional)
            self._edges[edge][tuple(value for _, value in flow)].add(product)
            if len(self._edges) > EDGES:
                raise too_large(f"it has more than {EDGES:,} edges")

    def _own_caption(self, step: Step) -> str:
        network = self._network
        if self._caption:
            return self._caption(step)
        if isinstance(network, Team | ModalNetwork):
            return step_caption(network, step)[0]
        if _is_transition_system(network):
            actions = ((network.nodes[node], value) for node, value in label(network, step))
            spelled = (
                f"{node.name}({text})" if (text := datum(value, node.type)) else node.name for node, value in actions
            )
            return " & ".join(spelled) or INTERNAL
        return ""

    def add_to(self, diagram: Diagram, cluster: Path = (), requirements: Requirements | None = None) -> str:
        """Gives the legend of the states, if they need one."""
        (texts, legend), live, ids = self._state_texts(), {edge.source for edge in self._edges}, {}
        for state, text in zip(self._reachable.states, texts):
            looks = _state_looks(text, state in live, requirements(state) if requirements else [])
            ids[state] = diagram.vertex(f"s{len(diagram.vertices)}", cluster, **looks)
        for state in self._reachable.initial:
            diagram.arrow(diagram.vertex(f"to_{ids[state]}", cluster, shape="point", style="invis"), ids[state])
        arrows: dict[tuple[State, State, bool], list[str]] = defaultdict(list)
        for edge, rows in self._edges.items():
            arrows[edge.source, edge.target, edge.optional] += self._lines(edge, rows)
        for (source, target, optional), lines in arrows.items():
            if len(lines) > _LINES_ON_AN_ARROW:
                lines[_LINES_ON_AN_ARROW - 1 :] = [f"… {len(lines) - _LINES_ON_AN_ARROW + 1} more"]
            looks = {"style": "dashed", "color": BLUE} if optional else {}
            diagram.arrow(ids[source], ids[target], label="\n".join(f" {line} " for line in lines), **looks)
        return legend

    def _lines(self, edge: _Edge, rows: dict[Row, set[Product]]) -> list[str]:
        by_products: dict[frozenset[Product], list[Row]] = defaultdict(list)
        for row, products in rows.items():
            by_products[frozenset(products)].append(row)
        nodes, lines = [self._network.nodes[node] for node in edge.nodes], []
        for having, data in by_products.items():
            lacking = self._reachable.states[edge.source] - having
            guard = edge.guard or feature_constraint(self._network.features.names, having, lacking)
            flow = edge.caption or f"{{{','.join(node.name for node in nodes)}}} {data_constraint(nodes, data)}".strip()
            lines.append(wrapped(clipped(flow, 200) + (f" [{clipped(guard, 200)}]" if guard else "")))
        return lines

    def _state_texts(self) -> tuple[list[str], str]:
        """For each state, and a legend where they are rows of values without names."""
        states, instances = self._reachable.states, self._network.instances
        if len(instances) == 1 and len(instances[0].automaton.variables) == 1:
            return [clipped(show(value, instances[0].automaton.variables[0].type)) for ((value,),) in states], ""
        is_team = isinstance(self._network, Team)
        shown = [at for at, values in enumerate(zip(*states)) if is_team or len(set(values)) > 1]
        names = [instances[at].name for at in shown]
        varying = {at: [k for k, its in enumerate(zip(*(s[at] for s in states))) if len(set(its)) > 1] for at in shown}
        rows = [[content(instances[at].automaton, state[at], varying[at]) for at in shown] for state in states]
        if is_team or (len(shown) > 1 and all(is_buffer(instances[at].automaton) for at in shown)):
            texts = [wrapped(" ".join(clipped(held.rpartition(" = ")[2]) or "○" for held in row), 30) for row in rows]
            return texts, f"each state lists {packed(names, 80)}"
        facts = ((f"{name}: {held or 'empty'}" if name else held for name, held in zip(names, row)) for row in rows)
        return [packed(row, 24) for row in facts], ""


def _state_looks(text: str, live: bool, requirements: list[str]) -> Looks:
    label = f"{text}\n{packed(requirements, 1)}" if requirements else text
    shape = {"shape": "circle", "width": "0.35", "margin": "0.02"} if len(label) <= 3 else {"shape": "box"}
    colours = {"fillcolor": "white"} if live else {"color": RED, "fillcolor": PALE_RED}
    return {"label": label, "style": "rounded,filled", "height": "0.35"} | shape | colours
