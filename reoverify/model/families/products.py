"""Single products of a family: finding one without diagrams, and making it a network of its own."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from ...supervision import checkpoint
from ..automata import Automaton
from ..expressions import FALSE, TRUE, Expr, constant, disjoin, mentioned
from ..network import FeatureModel, InstanceName, Network
from ..substitution import folded, map_transition, substitute
from ..types import fits, values
from .modal import ModalNetwork


def given(expr: Expr, known: Mapping[str, bool]) -> Expr:
    """A feature expression with the known features replaced by their values, and simplified."""

    def value(part: Expr) -> Expr | None:
        return constant(known[part.value]) if part.op == "feature" and part.value in known else None

    def decided(part: Expr) -> Expr:
        decisive = {"and": FALSE, "or": TRUE}.get(part.op)
        return decisive if decisive and decisive in part.args else folded(part)

    return substitute(expr, value, decided)


def satisfying(expr: Expr) -> list[str] | None:
    """The features of some product that satisfies an expression; None if none does."""
    checkpoint()
    if not (names := mentioned(expr, "feature")):
        return None if given(expr, {}) is FALSE else []
    for chosen in (False, True):
        if (others := satisfying(given(expr, {names[0]: chosen}))) is not None:
            return [names[0], *others] if chosen else others
    return None


def in_any_topology(network: Network, condition: Expr) -> Expr:
    """The products in which a condition on features and on the topologies of switches can hold."""

    def within(switch: int, topology: Expr) -> Expr:
        return substitute(condition, lambda part: topology if part.op == "at" and part.value == switch else None)

    named = mentioned(condition, "const")
    for switch in mentioned(condition, "at"):
        (current,) = network.instances[switch].automaton.variables
        # Topologies may be numbered far apart, so one stands for all that the condition does not name.
        other = islice((number for number in values(current.type) if number not in named), 1)
        numbers = [*(number for number in named if fits(number, current.type)), *other]
        condition = disjoin([within(switch, constant(number)) for number in numbers])
    return condition


def specialise(network: Network, product: frozenset[str]) -> Network:
    """The network without features. Instances and nodes keep their positions: an absent instance is never present.

    A FUNCTION is still text, so a formula that is read afterwards must not call one that names a feature.
    """

    def fixed(expr: Expr) -> Expr:
        return substitute(expr, lambda part: constant(part.value in product) if part.op == "feature" else None)

    @cache
    def automaton(old: Automaton) -> Automaton:
        kept = [transition for transition in old.transitions if fixed(transition.feature or TRUE) is not FALSE]
        return replace(
            old,
            transitions=tuple(map_transition(transition._replace(feature=None), fixed) for transition in kept),
            propositions={name: fixed(meaning) for name, meaning in old.propositions.items()},
        )

    def named(meaning: Any) -> Any:
        if isinstance(meaning, InstanceName):
            return meaning._replace(automaton=automaton(meaning.automaton))
        if isinstance(meaning, dict):
            return {key: named(inner) for key, inner in meaning.items()}
        return fixed(meaning) if isinstance(meaning, Expr) else meaning

    instances = [i._replace(automaton=automaton(i.automaton), presence=fixed(i.presence)) for i in network.instances]
    nodes = [
        node._replace(
            rules=tuple(rule._replace(when=TRUE) for rule in node.rules if fixed(rule.when) is TRUE),
            supplied=fixed(node.supplied),
            drained=fixed(node.drained),
        )
        for node in network.nodes
    ]
    if isinstance(network, ModalNetwork):
        # Whether this is a product has been decided.
        hazards = tuple(map(fixed, network.hazards))
        network = replace(network, markers={}, constraints=(), live=False, wanted=TRUE, hazards=hazards)
    return replace(
        network,
        instances=tuple(instances),
        nodes=tuple(nodes),
        names=named(network.names),
        features=FeatureModel(),
        definitions={name: named(meaning) for name, meaning in network.definitions.items()},
    )
