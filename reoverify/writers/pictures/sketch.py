"""A diagram as SVG for a page. Without Graphviz it is a plain sketch in columns, with the same ids and classes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from itertools import accumulate
from math import hypot
from typing import NamedTuple

from ...errors import LimitError, printable
from . import graphviz
from .dot import Arrow, Diagram, Looks, Vertex

_PATIENCE_SECONDS = 10
_POINTS_PER_INCH, _CHARACTER, _LINE, _GAP = 72, 6.5, 13, 30


class _Place(NamedTuple):
    x: float
    y: float
    reach_x: float
    """From its centre to its outline."""
    reach_y: float


def inline_svg(diagram: Diagram) -> str:
    with suppress(LimitError):
        if graphviz.available():
            picture = graphviz.laid_out(diagram, "svg", _PATIENCE_SECONDS).decode()
            return picture[picture.index("<svg") :]
    return sketch(diagram)


def sketch(diagram: Diagram) -> str:
    places = _places(diagram)
    parts, drawn = [], defaultdict[frozenset[str], int](int)
    for arrow in diagram.arrows:
        pair = frozenset(arrow[:2])
        parts.append(_group("edge", arrow.looks, _arrow(arrow, places[arrow.tail], places[arrow.head], drawn[pair])))
        drawn[pair] += 1
    parts += [
        _group("node", v.looks, _vertex(v, places[v.id])) for v in diagram.vertices if v.looks.get("style") != "invis"
    ]
    width = max((place.x + place.reach_x for place in places.values()), default=0) + 3 * _GAP
    height = max((place.y + place.reach_y for place in places.values()), default=0) + 2 * _GAP
    size = f'width="{width:.0f}pt" height="{height:.0f}pt" viewBox="0 0 {width:.0f} {height:.0f}"'
    font = 'font-family="Helvetica,sans-serif" font-size="11" text-anchor="middle"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n' + "\n".join(parts) + "\n</svg>"


def _columns(diagram: Diagram) -> list[list[Vertex]]:
    """By distance from the sources, and within a column in depth-first order, which keeps paths level."""
    import networkx as nx

    vertices, start = {vertex.id: vertex for vertex in diagram.vertices}, ""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(vertices)
    graph.add_edges_from(arrow[:2] for arrow in diagram.arrows if "dir" not in arrow.looks)
    parts = nx.condensation(graph)
    roots = sorted(min(parts.nodes[part]["members"]) for part in parts if not parts.in_degree(part))
    graph.add_node(start)
    graph.add_edges_from((start, root) for root in roots)
    order = {id: position for position, id in enumerate(nx.dfs_preorder_nodes(graph, start))}
    return [
        [vertices[id] for id in sorted(layer, key=order.__getitem__)]
        for layer in nx.bfs_layers(graph, start)
        if layer != [start]
    ]


def _places(diagram: Diagram) -> dict[str, _Place]:
    columns, places, left = _columns(diagram), {}, 0.0
    heights = [[_extent(vertex.looks)[1] + _GAP for vertex in column] for column in columns]
    tallest = max(map(sum, heights), default=0)
    widest_label = max((_extent(arrow.looks)[0] for arrow in diagram.arrows), default=0)
    for column, its in zip(columns, heights):
        width = max(_extent(vertex.looks)[0] for vertex in column) + _GAP + max(widest_label, _GAP)
        for vertex, height, bottom in zip(column, its, accumulate(its)):
            y = _GAP + (bottom - height / 2) * tallest / sum(its)
            places[vertex.id] = _Place(left + width / 2, y, *_reach(vertex.looks))
        left += width
    return places


def _extent(looks: Looks) -> tuple[float, float]:
    lines = looks.get("label", "").split("\n")
    return _CHARACTER * max(map(len, lines)), _LINE * len(lines)


def _reach(looks: Looks) -> tuple[float, float]:
    if "fixedsize" in looks:
        across, down = (float(looks.get(side, looks["width"])) * _POINTS_PER_INCH for side in ("width", "height"))
        return across / 2, down / 2
    across, down = _extent(looks)
    return across / 2 + 7, down / 2 + 5


def _group(kind: str, looks: Looks, parts: Iterator[str]) -> str:
    id = f' id="{looks["id"]}"' if "id" in looks else ""
    return f'<g{id} class="{kind} {looks.get("class", "")}">{"".join(parts)}</g>'


def _vertex(vertex: Vertex, place: _Place) -> Iterator[str]:
    looks, (x, y, across, down) = vertex.looks, place
    paint = f'fill="{looks.get("fillcolor", "white")}" stroke="{looks.get("color", "black")}"'
    if looks["shape"] in ("circle", "ellipse"):
        yield f'<ellipse cx="{x:.1f}" cy="{y:.1f}" rx="{across:.1f}" ry="{down:.1f}" {paint}/>'
    else:
        corners = [(-1, -1), (1, 0), (-1, 1)] if looks["shape"] == "triangle" else [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        yield _polygon([(x + dx * across, y + dy * down) for dx, dy in corners], paint)
    # There are no frames round clusters, so names are given in full.
    label = looks["label"]
    yield from _lines(".".join((*vertex.cluster, label)) if label[:1].strip() else label, x, y, looks)


def _arrow(arrow: Arrow, tail: _Place, head: _Place, earlier: int) -> Iterator[str]:
    """Arrows bend where a straight one would hide another, or run through a column."""
    looks, colour = arrow.looks, arrow.looks.get("color", "black")
    dx, dy = head.x - tail.x, head.y - tail.y
    bend = (_GAP * (earlier + (dx <= 0))) / (hypot(dx, dy) or 1)
    via = ((tail.x + head.x) / 2 + dy * bend, (tail.y + head.y) / 2 - dx * bend)
    if tail == head:
        via = (tail.x, tail.y - tail.reach_y - 1.5 * _GAP)
        tail, head = tail._replace(x=tail.x - 6), head._replace(x=head.x + 6)
    (x1, y1), (x2, y2) = _outline(tail, via), _outline(head, via)
    dashes = ' stroke-dasharray="5,3"' if looks.get("style") == "dashed" else ""
    curve = f"M{x1:.1f},{y1:.1f} Q{via[0]:.1f},{via[1]:.1f} {x2:.1f},{y2:.1f}"
    yield f'<path d="{curve}" fill="none" stroke="{colour}"{dashes}/>'
    for shape, x, y in (looks.get("arrowtail", "none"), x1, y1), (looks.get("arrowhead", "normal"), x2, y2):
        if shape != "none":
            yield _arrowhead(shape, x, y, via, colour)
    yield from _lines(
        looks.get("label", ""), (x1 + x2 + 2 * via[0]) / 4, (y1 + y2 + 2 * via[1]) / 4 - _extent(looks)[1] / 2, looks
    )


def _outline(place: _Place, towards: tuple[float, float]) -> tuple[float, float]:
    dx, dy = towards[0] - place.x, towards[1] - place.y
    scale = max(abs(dx) / place.reach_x, abs(dy) / place.reach_y, 1)
    return place.x + dx / scale, place.y + dy / scale


def _arrowhead(shape: str, x: float, y: float, via: tuple[float, float], colour: str) -> str:
    length = hypot(via[0] - x, via[1] - y) or 1
    ux, uy = (via[0] - x) / length, (via[1] - y) / length
    corners = [(11, 0), (4, 3), (4, -3)] if "inv" in shape else [(0, 0), (7, 3), (7, -3)]
    if "dot" in shape:
        corners = [(0, 0), (4, 4), (8, 0), (4, -4)]
    paint = f'fill="{"white" if shape == "odot" else colour}" stroke="{colour}"'
    return _polygon([(x + along * ux - aside * uy, y + along * uy + aside * ux) for along, aside in corners], paint)


def _polygon(corners: list[tuple[float, float]], paint: str) -> str:
    return f'<polygon points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in corners)}" {paint}/>'


def _lines(text: str, x: float, middle: float, looks: Looks) -> Iterator[str]:
    lines = printable(text).splitlines()
    for number, line in enumerate(lines):
        y = middle + _LINE * (number - (len(lines) - 1) / 2) + 4
        yield f'<text x="{x:.1f}" y="{y:.1f}" fill="{looks.get("fontcolor", "black")}">{escape(line)}</text>'
