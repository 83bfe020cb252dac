"""Proofs and short counterexamples from SAT and SMT solvers, without visiting the states."""

from typing import Any

from ...model.families.modal import ModalNetwork
from ...model.network import Network
from ..protocol import Check, Clock, Engine, Query
from .linear import refuting_paths

TAKES_LEMMAS = True


def supports(network: Network, query: Query[Any]) -> bool:
    if not isinstance(query, Check) or query.assumptions or isinstance(network, ModalNetwork):
        return False
    return refuting_paths(query.formula) is not None


def start(network: Network, clock: Clock) -> Engine:
    from .engine import SatEngine

    return SatEngine(network, clock)
