"""The reachable constraint automaton, with data and feature constraints on its edges."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

from ...engines.features.products import Products
from ...engines.features.space import FeatureSpace
from ...engines.portfolio import Portfolio
from ...engines.queries import Requirement, TeamRequirements
from ...errors import InputError
from ...model.network import Network
from ...model.teams import Team
from ...model.traces import State
from ...model.types import show
from ...readers.transition_systems import edge_list
from ..captions import clipped, content, is_buffer, packed, wrapped
from .captioned import Captioned, action_caption, as_written, explored
from .dot import BLUE, PALE_RED, RED, Diagram, Looks, Path
from .features import written_constraints

_LINES_ON_AN_ARROW = 16
_WIDE_FAN = 8
_MOST_REQUIREMENTS = 6


def automaton_diagram(network: Network) -> Diagram:
    if not network.instances:
        raise InputError("usage", f"{network.name} has no behaviour, and so no automaton", None, "draw its --features")
    diagram = Diagram(network.name)
    edges = edge_list(network) if network.features.names else None
    if edges is not None and Products(FeatureSpace(network)).count > 1:
        automaton = as_written(network.instances[0].automaton, [action_caption(edge.label) for edge in edges])
    else:
        automaton = explored(network)
    remarks = requirement_lines(network, automaton.states) if isinstance(network, Team) else ()
    legend = add_automaton(diagram, network, automaton, remarks=remarks)
    diagram.looks["label"] = f"{legend}\n{written_constraints(network.features)}".strip("\n")
    # Labels are wide, so many edges out of one state fit better above each other than side by side.
    if max(Counter(arrow.tail for arrow in diagram.arrows).values()) > _WIDE_FAN:
        diagram.looks |= {"rankdir": "LR", "ranksep": "0.8", "nodesep": "0.15"}
    return diagram


def requirement_lines(team: Team, states: Sequence[State]) -> list[list[str]]:
    """Each state's requirements, as `rcp(u1 u2, join) [o]`, with `unmet` after those that are."""
    space = FeatureSpace(team)

    def line(one: Requirement) -> str:
        products = Products(space, one.products, one.reaching)
        guard = f" [{products}]" if team.features.names and ~products else ""
        return (
            f"{'rcp' if one.sending else 'rsp'}({' '.join(one.group)}, {one.action}){guard}{' unmet' * (not one.met)}"
        )

    found = Portfolio(team).solve(TeamRequirements(tuple(states), _MOST_REQUIREMENTS + 1))
    return [[*map(line, own[:_MOST_REQUIREMENTS]), *["…"] * (len(own) > _MOST_REQUIREMENTS)] for own in found]


def add_automaton(
    diagram: Diagram, network: Network, automaton: Captioned, cluster: Path = (), remarks: Iterable[list[str]] = ()
) -> str:
    """`remarks` are further lines for each state. Gives the legend of the states, if they need one."""
    (texts, legend), live, ids = _state_texts(network, automaton.states), {line.source for line in automaton.lines}, {}
    for state, text, lines in zip(automaton.states, texts, chain(remarks, repeat([]))):
        ids[state] = diagram.vertex(f"s{len(diagram.vertices)}", cluster, **_state_looks(text, state in live, lines))
    for state in automaton.initial:
        diagram.arrow(diagram.vertex(f"to_{ids[state]}", cluster, shape="point", style="invis"), ids[state])
    arrows = defaultdict[tuple[State, State, bool], list[str]](list)
    for source, target, flow, guard, optional in automaton.lines:
        arrows[source, target, optional].append(wrapped(clipped(flow, 200) + f" [{clipped(guard, 200)}]" * bool(guard)))
    for (source, target, optional), lines in arrows.items():
        if len(lines) > _LINES_ON_AN_ARROW:
            lines[_LINES_ON_AN_ARROW - 1 :] = [f"… {len(lines) - _LINES_ON_AN_ARROW + 1} more"]
        looks = {"style": "dashed", "color": BLUE} if optional else {}
        diagram.arrow(ids[source], ids[target], label="\n".join(f" {line} " for line in lines), **looks)
    return legend


def _state_texts(network: Network, states: Sequence[State]) -> tuple[list[str], str]:
    """For each state, and a legend where they are rows of values without names."""
    instances = network.instances
    if len(instances) == 1 and len(instances[0].automaton.variables) == 1:
        return [clipped(show(value, instances[0].automaton.variables[0].type)) for ((value,),) in states], ""
    is_team = isinstance(network, Team)
    shown = [at for at, values in enumerate(zip(*states)) if is_team or len(set(values)) > 1]
    names = [instances[at].name for at in shown]
    varying = {at: [k for k, its in enumerate(zip(*(s[at] for s in states))) if len(set(its)) > 1] for at in shown}
    rows = [[content(instances[at].automaton, state[at], varying[at]) for at in shown] for state in states]
    if is_team or (len(shown) > 1 and all(is_buffer(instances[at].automaton) for at in shown)):
        texts = [wrapped(" ".join(clipped(held.rpartition(" = ")[2]) or "○" for held in row), 30) for row in rows]
        return texts, f"each state lists {packed(names, 80)}"
    facts = ((f"{name}: {held or 'empty'}" if name else held for name, held in zip(names, row)) for row in rows)
    return [packed(row, 24) for row in facts], ""


def _state_looks(text: str, live: bool, remarks: list[str]) -> Looks:
    label = f"{text}\n{packed(remarks, 1)}" if remarks else text
    shape = {"shape": "circle", "width": "0.35", "margin": "0.02"} if len(label) <= 3 else {"shape": "box"}
    colours = {"fillcolor": "white"} if live else {"color": RED, "fillcolor": PALE_RED}
    return {"label": label, "style": "rounded,filled", "height": "0.35"} | shape | colours
