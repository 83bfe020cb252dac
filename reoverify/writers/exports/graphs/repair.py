"""The unambiguous form of a featured transition system."""

from collections.abc import Collection

from ....engines.findings import Findings
from ....language.spelled_data import NO_DATUM
from ....model.expressions import TRUE, Expr, disjoin, negate
from ....model.families.products import given
from ....model.network import FeatureModel
from ....readers.transition_systems import Edge
from .fts_conversion import Fts

_DEAD = "DEAD"


def without_features(fts: Fts, dead: Collection[str]) -> Fts:
    """No product has the `dead` ones, so the products stay as they are."""
    known, model = dict.fromkeys(dead, False), fts.features
    constraints = tuple(left for one in model.constraints if (left := given(one, known)) is not TRUE)
    features = FeatureModel(tuple(name for name in model.names if name not in known), constraints, model.where)
    edges = [edge._replace(feature=edge.feature and given(edge.feature, known)) for edge in fts.edges]
    return fts._replace(edges=edges, features=features)


def unambiguous(found: Findings, features: FeatureModel) -> Fts:
    """Without dead edges, with false optional ones true, and with an edge to DEAD from each hidden deadlock."""
    assert found.edges is not None
    dead, certain = ({place.transition for place in places} for places in (found.dead, found.false_optional))
    edges = [
        edge._replace(feature=None) if index in certain else edge
        for index, edge in enumerate(found.edges)
        if index not in dead
    ]
    network = found.network
    taken = {*(state for edge in found.edges for state in (edge.source, edge.target)), *(n.name for n in network.nodes)}
    end = _DEAD
    while end in taken:
        end += "_"
    ways_out: dict[str, list[Expr]] = {str(stuck.values[0]): [] for stuck in found.hidden_deadlocks}
    for edge in edges:
        if edge.feature and edge.source in ways_out:
            ways_out[edge.source].append(edge.feature)
    # A state that has lost all its edges is a plain deadlock already.
    edges += [Edge(state, ((end, NO_DATUM),), end, negate(disjoin(out))) for state, out in ways_out.items() if out]
    initial = network.instances[0].automaton.variables[0].initial
    return Fts(network.name, str(initial), edges, features)
