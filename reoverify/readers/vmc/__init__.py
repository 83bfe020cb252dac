"""Modal transition systems in the process algebra of VMC."""

from ...errors import Source
from ...model.modal import ModalNetwork
from ..options import ReadOptions
from .assembly import Assembly
from .ranges import Ranges
from .syntax import Definitions
from .widening import widened


def read(source: Source, options: ReadOptions) -> ModalNetwork:
    definitions = Definitions(source)
    assembly = Assembly(definitions, options.system)
    ranges = Ranges(definitions, assembly.starts)
    return widened(definitions, assembly, ranges.cut) if ranges.cut else assembly.network(ranges)
