"""Reads a model and its properties as `check` would, but explores no state."""

import re
from typing import NamedTuple

from ..api.asking.questions import Settings
from ..api.model import Model, as_property
from ..errors import InputError, ReoverifyError, Source
from ..language.collecting import Errors
from ..model.network import Network, NodeName
from ..model.types import Type
from ..readers import rsl
from ..readers.options import ReadOptions
from ..supervision import supervised
from .pieces import parse_in_pieces
from .symbols import Symbol

_SECONDS = 10
_SAMPLE = """
CONST n = 2;
TYPE Data = int(0, n - 1);
MODULE Cell {
  in: a;
  out: b;
  var: enum{idle, busy} mode := idle;
  var: Data[n] held;
  ap: free <=> mode == idle;
  free -[ {a} ]-> held[0] := #a & mode := busy;
  !free & (held[1] < 1 | true) -[ {b} & #b == held[0] ]-> mode := idle;
}
CIRCUIT main {
  for (i = 0; i < n; i = i + 1) { cell[i] = new Cell(link[i]; link[i + 1]); }
  last = new FIFO1(link[n]; get);
}
PROPERTY served: LTL G (link[0] -> F get);
PROPERTY home: CTL AG EF cell[0].free;
"""


class Analysis(NamedTuple):
    errors: tuple[ReoverifyError, ...]
    network: Network | None

    def facts(self, symbol: Symbol) -> str:
        """The value or type that reading found, where a declaration does not spell it out."""
        if self.network is None:
            return ""
        defined = self.network.definitions
        if symbol.kind == "constant" and isinstance(value := defined.get(symbol.name), int):
            return f"{symbol.name} = {value}"
        if symbol.kind == "node" and isinstance(node := self.network.names.get(symbol.name), NodeName):
            return f"{symbol.name}: {node.type}"
        if symbol.kind not in ("port", "variable", "parameter", "member"):
            return ""
        named = ["Data"] if symbol.carries_data else re.findall(r"\w+", symbol.text)
        return "\n".join(
            f"{name} = {defined[name]}" for name in dict.fromkeys(named) if isinstance(defined.get(name), Type)
        )


def warm_up() -> None:
    """Imports, parsers and lexers load on first use, which should not be the user's first file."""
    analyse(Source("sample.rsl", _SAMPLE), ReadOptions())


def analyse(source: Source, options: ReadOptions) -> Analysis:
    try:
        return supervised(lambda: _analyse(source, options), _SECONDS)
    except ReoverifyError as error:
        return Analysis(error.all, None)


def _analyse(source: Source, options: ReadOptions) -> Analysis:
    errors, network = Errors(), None
    with errors.collecting():
        network = rsl.read_all(source, options, errors, parse_in_pieces)
    if network:
        model = Model(network)
        # Reading any property reads the fairness assumptions too.
        for claim in network.properties or [as_property("deadlock", "")]:
            with errors.collecting():
                model.prepare(claim, Settings())
    try:
        errors.raise_any()
    except InputError as error:
        return Analysis(error.all, network)
    return Analysis((), network)
