"""Pictures of a model."""

from typing import Literal

from ..errors import InputError
from ..model.modal import ModalNetwork
from ..model.network import Network
from ..model.teams import Team
from . import graphviz
from .automaton_picture import automaton_diagram
from .circuit_picture import circuit_diagram
from .dot import Diagram
from .feature_picture import feature_diagram
from .team_picture import team_diagram

View = Literal["circuit", "automaton", "features"]

SUFFIXES = (".dot", ".svg", ".png")


def draw(network: Network, view: View | None, suffix: str) -> bytes:
    """The content of a picture file."""
    check_picture_suffix(suffix)
    found = diagram(network, view)
    return found.dot().encode() if suffix.lower() == ".dot" else graphviz.laid_out(found, suffix.lower()[1:])


def check_picture_suffix(suffix: str) -> None:
    if suffix.lower() not in SUFFIXES:
        message = f"cannot draw a {suffix} file" if suffix else "the picture's name has no extension"
        raise InputError("format", message, None, f"pictures end in {' '.join(SUFFIXES)}")
    if suffix.lower() != ".dot":
        graphviz.require(suffix)


def diagram(network: Network, view: View | None) -> Diagram:
    """Without a view, the one that suits the model."""
    if view is None and isinstance(network, Team):
        return team_diagram(network)
    match view or _usual_view(network):
        case "circuit" if network.instances:
            return circuit_diagram(network)
        case "circuit":
            advice = "draw its --features" if network.features.names else None
            raise InputError("usage", f"{network.name} has no components, and so no circuit", None, advice)
        case "automaton":
            return automaton_diagram(network)
        case "features":
            return feature_diagram(network)
    raise InputError("usage", f"there is no view '{view}'", None, "the views are circuit, automaton and features")


def _usual_view(network: Network) -> View:
    if not network.instances and network.features.names:
        return "features"
    alone = [instance.name for instance in network.instances] == [""]
    return "automaton" if alone or isinstance(network, ModalNetwork) else "circuit"
