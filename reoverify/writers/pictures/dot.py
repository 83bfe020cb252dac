"""A graph with its looks, and its text in Graphviz's language."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from ...errors import printable

Looks = dict[str, str]
"""Graphviz attributes, as plain text: a line end in a label breaks the line, and nothing else is special."""

Path = tuple[str, ...]
"""A cluster, after those that hold it."""

GREY, RED, BLUE = "#667085", "#c62828", "#1d5fbf"
PALE, PALE_RED, PALE_BLUE = "#f2f4f7", "#fde7e7", "#e6effc"

_FONT = {"fontname": "Helvetica", "fontsize": "11"}
_LONGEST_TEXT = 3_000
"""Older versions of Graphviz refuse a string of over 16 kB."""


class Vertex(NamedTuple):
    id: str
    looks: Looks
    cluster: Path


class Arrow(NamedTuple):
    tail: str
    head: str
    looks: Looks


class Diagram:
    """Ids are the writer's own, never the model's names, so no name can collide with one or with a keyword."""

    def __init__(self, title: str, **looks: str) -> None:
        self.title, self.looks = title, looks
        self.vertices: list[Vertex] = []
        self.arrows: list[Arrow] = []
        self.clusters: dict[Path, str] = {}
        """Their labels."""

    def vertex(self, id: str, cluster: Path = (), /, **looks: str) -> str:
        self.vertices.append(Vertex(id, {"id": id, "label": ""} | looks, cluster))
        return id

    def arrow(self, tail: str, head: str, **looks: str) -> None:
        self.arrows.append(Arrow(tail, head, looks))

    def dot(self) -> str:
        members, inner = defaultdict[Path, list[Vertex]](list), defaultdict[Path, list[tuple[int, Path]]](list)
        for vertex in self.vertices:
            members[vertex.cluster].append(vertex)
        for number, path in enumerate(self.clusters):
            inner[path[:-1]].append((number, path))

        def body(path: Path) -> Iterator[str]:
            yield from (f"{vertex.id} {_listed(vertex.looks)};" for vertex in members[path])
            for number, child in inner[path]:
                yield f"subgraph cluster{number} {{"
                looks = {"label": self.clusters[child], "labelloc": "t", "style": "rounded", "color": GREY}
                yield f"graph {_listed(looks)};"
                yield from body(child)
                yield "}"

        lines = [
            f"graph {_listed(_FONT | {'pad': '0.2'} | self.looks)};",
            f"node {_listed(_FONT)};",
            f"edge {_listed(_FONT | {'fontsize': '10', 'arrowsize': '0.7'})};",
            *body(()),
            *(f"{tail} -> {head} {_listed(looks)};" for tail, head, looks in self.arrows),
        ]
        return f"digraph {quoted(self.title)} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def html_text(text: str) -> str:
    return escape(printable(text))


def quoted(text: str) -> str:
    # An empty first line can crash Graphviz 14.
    text = re.sub(r"(?m)^\n", " \n", text[:_LONGEST_TEXT])
    escaped = printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    # Graphviz reads HTML entities even in plain strings.
    return '"' + re.sub(r"&(?=#?\w*;)", "&amp;", escaped) + '"'


def _listed(looks: Looks) -> str:
    return f"[{', '.join(f'{name}={quoted(value)}' for name, value in looks.items())}]"
