"""Evidence as a file, of the kind that its name asks for."""

from os import PathLike

from ...model.network import Network
from ...model.traces import Evidence
from ..endings import ending
from .explorer import explorer_page
from .graph import trace_diagram
from .itf import itf
from .timing import timing_diagram

ENDINGS = (".html", ".svg", ".png", ".dot", ".itf.json")


def evidence_ending(name: str | PathLike[str]) -> str:
    return ending(name, ENDINGS, "evidence")


def render_evidence(
    network: Network, evidence: Evidence, title: str, name: str | PathLike[str], hidden: bool = False
) -> bytes:
    """With `hidden`, steps also list the nodes that are not visible."""
    match suffix := evidence_ending(name):
        case ".html":
            return explorer_page(network, evidence, title, hidden).encode()
        case ".dot":
            return trace_diagram(network, evidence, title, hidden).dot().encode()
        case ".itf.json":
            return itf(network, evidence, title, hidden).encode()
    return timing_diagram(network, evidence, title, suffix[1:], hidden)
