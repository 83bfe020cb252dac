"""A team automaton: components around one node for each action."""

from dataclasses import dataclass

from .network import Network

TEAM_PROPERTIES = ("receptive", "responsive", "weakly-receptive", "weakly-responsive")


@dataclass(frozen=True, eq=False, repr=False)
class Team(Network):
    """Senders are a node's writers and receivers its readers. Each transition has exactly one port."""

    communicating: tuple[int, ...] = ()
    """The nodes with both senders and receivers.

    Their rules are their synchronisation types, and in each product the `when` of exactly one rule holds.
    """
