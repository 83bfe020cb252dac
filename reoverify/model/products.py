"""One product of a family, as a network of its own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from .automata import Assignment, Automaton, Transition
from .evaluation import Fault, Undefined, evaluate
from .expressions import FALSE, TRUE, Expr, conjoin, constant, disjoin, negate, rewrite
from .modal import ModalNetwork
from .network import FeatureModel, InstanceName, Network

Replacement = Callable[[Expr], Expr | None]


def folded(expr: Expr) -> Expr:
    """`expr` as far as its constant arguments decide it. What may fault stays."""
    match expr.op:
        case "and":
            return conjoin(expr.args)
        case "or":
            return disjoin(expr.args)
        case "not":
            return negate(expr.args[0])
        case "ite" if expr.args[0].op == "const":
            return expr.args[1 if expr.args[0].value else 2]
    if expr.args and expr.op not in ("at", "enabled") and all(argument.op == "const" for argument in expr.args):
        with suppress(Fault, Undefined):
            return constant(evaluate(expr, lambda _: None), expr.type)
    return expr


def substitute(expr: Expr, replacement: Replacement, fold: Callable[[Expr], Expr] = folded) -> Expr:
    """Like `rewrite`, but folds each operator that it rebuilds."""
    return rewrite(expr, replacement, fold)


def map_transition(transition: Transition, change: Callable[[Expr], Expr]) -> Transition:
    def assigned(assignments: tuple[Assignment, ...]) -> tuple[Assignment, ...]:
        return tuple(assignment._replace(value=change(assignment.value)) for assignment in assignments)

    return transition._replace(
        activity=change(transition.activity),
        feature=transition.feature and change(transition.feature),
        guard=change(transition.guard),
        constraint=change(transition.constraint),
        sends=assigned(transition.sends),
        updates=assigned(transition.updates),
    )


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
        # Whether this is a product has been decided, and the system that was explored is the whole family's.
        hazards = tuple(map(fixed, network.hazards))
        network = replace(network, markers={}, constraints=(), live=False, wanted=TRUE, hazards=hazards, explored=[])
    return replace(
        network,
        instances=tuple(instances),
        nodes=tuple(nodes),
        names=named(network.names),
        features=FeatureModel(),
        definitions={name: named(meaning) for name, meaning in network.definitions.items()},
    )
