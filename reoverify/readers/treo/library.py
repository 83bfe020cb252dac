"""The automata behind the empty definitions of library.treo."""

from dataclasses import replace

from ...errors import Location
from ...model.automata import Assignment, Automaton, Transition
from ...model.expressions import Expr, only
from ..building import Library
from .terms import Bindings, first_content

_CHANNELS = {"sync": "SYNC", "lossy": "LOSSY_SYNC_ND", "syncdrain": "SYNC_DRAIN", "asyncdrain": "ASYNC_DRAIN"}
_BUFFERS = ("fifo1", "fifofull", "syncfifo1", "syncfifo1full")


def primitive(name: str, bindings: Bindings, library: Library, where: Location) -> Automaton | None:
    if name in _CHANNELS:
        return library.builtin(_CHANNELS[name])
    if name == "xrouter":
        return library.builtin(f"EXROUTER<{bindings['n']}>")
    if name not in _BUFFERS:
        return None
    fifo = library.full_fifo(first_content(bindings["v"], library, where)) if bindings else library.builtin("FIFO1")
    return _refilling(fifo, name) if name.startswith("sync") else fifo


def _refilling(fifo: Automaton, kind: str) -> Automaton:
    """The buffer that, when full, may also send and refill in one step."""
    data = fifo.ports[0].type
    refill = Transition(
        only([0, 1]),
        guard=fifo.propositions["full"],
        sends=(Assignment(1, Expr("var", data, value=1)),),
        updates=(Assignment(1, Expr("datum", data, value=0)),),
    )
    return replace(fifo, kind=kind, transitions=(*fifo.transitions, refill), builtin=False)
