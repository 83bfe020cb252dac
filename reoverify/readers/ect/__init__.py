"""The `.reo` files of the Extensible Coordination Tools."""

from ...errors import Source
from ...model.network import Network
from ..building import Builder, Library
from ..options import ReadOptions
from .module import Module
from .translation import Translation
from .xmi import name_of


def read(source: Source, options: ReadOptions) -> Network:
    module = Module(source)
    connector, network = module.system(options.system)
    builder = Builder(Library(options))
    Translation(module, builder).add_system(network)
    return builder.network(name_of(connector) or f"connector {module.connectors.index(connector) + 1}")
