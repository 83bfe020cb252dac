"""Sets of states as binary decision diagrams."""

from typing import Any

from ...model.network import Network
from ..protocol import Clock, Engine, Query


def supports(network: Network, query: Query[Any]) -> bool:
    return True


def start(network: Network, clock: Clock) -> Engine:
    from ..turns import Timer
    from .checking.checker import Checker
    from .engine import BddEngine
    from .system import System

    return BddEngine(Checker(network, System(network, timer=Timer(clock))))
