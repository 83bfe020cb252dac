"""Evidence as a file, of the kind that its name asks for."""

from os import PathLike, fspath

from ..errors import InputError
from ..model.network import Network
from ..model.traces import Evidence
from .explorer import explorer_page
from .itf import itf
from .timing import timing_diagram
from .trace_picture import trace_diagram

ENDINGS = (".html", ".svg", ".png", ".dot", ".itf.json")


def check_evidence_name(name: str | PathLike[str]) -> str:
    """Gives the ending, if it is a known one."""
    for ending in ENDINGS:
        if fspath(name).lower().endswith(ending):
            return ending
    message = f"cannot write evidence to {fspath(name)}: its ending names no format"
    raise InputError("format", message, None, f"end it in one of {' '.join(ENDINGS)}")


def render_evidence(
    network: Network, evidence: Evidence, title: str, name: str | PathLike[str], hidden: bool = False
) -> bytes:
    """With `hidden`, steps also list the nodes that are not visible."""
    match ending := check_evidence_name(name):
        case ".html":
            return explorer_page(network, evidence, title, hidden).encode()
        case ".dot":
            return trace_diagram(network, evidence, title, hidden).dot().encode()
        case ".itf.json":
            return itf(network, evidence, title, hidden).encode()
    return timing_diagram(network, evidence, title, ending[1:], hidden)
