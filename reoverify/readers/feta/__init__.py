"""Featured team automata in the syntax of the FeTA tool."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from lark import Token

from ...errors import InputError, Location, Source, did_you_mean
from ...language.parsing import Grammar, Syntax
from ...language.rules import new_scope
from ...language.scopes import Scope
from ...model.automata import Automaton, Port, Transition
from ...model.expressions import TRUE, Expr, active, conjoin, conjuncts, disjoin, negate, only
from ...model.families.products import satisfying
from ...model.graphs.edge_table import StateVariable
from ...model.network import NONE, ONE, Counts, FeatureModel, Instance, Names, Node, NodeName, Rule, bind, own_names
from ...model.teams import Team
from ...model.types import BOOL, UNIT, EnumType, IntType
from ..connectives import is_literally
from ..options import ReadOptions
from .features import Features
from .types import SynchronisationTypes

_GRAMMAR = Grammar("readers/feta/feta.lark")
_SOME: Counts = ((1, None),)


class _Component(NamedTuple):
    """An internal action is a writer port of the automaton, like an output."""

    automaton: Automaton
    inputs: dict[str, Token]
    outputs: dict[str, Token]
    model: Expr
    """Its own FM. As in FeTA, that adds features, but only the FM of the file selects products."""

    def is_internal(self, action: str) -> bool:
        return action not in self.inputs and action not in self.outputs


def read(source: Source, options: ReadOptions) -> Team:
    scope = new_scope(source, {})
    definitions, sections = _sort(_GRAMMAR.parse(source).children, scope)
    features = Features(scope)
    model = features.expression(sections["feature_model"].children[1]) if "feature_model" in sections else TRUE
    members = _members(sections["system"], definitions, features, scope)

    components = members.values()
    inputs = {action: token for component in components for action, token in component.inputs.items()}
    outputs = {action: token for component in components for action, token in component.outputs.items()}
    actions = dict.fromkeys(port.name for component in components for port in component.automaton.ports)
    shared = dict.fromkeys(action for action in actions if action in inputs and action in outputs)
    types = SynchronisationTypes(scope, features.named, model, actions, shared)
    for entry in sections["types"].children[1:] if "types" in sections else ():
        types.add(entry)

    rules: dict[str, tuple[Rule, ...]] = dict.fromkeys(inputs, (Rule(NONE, _SOME),))
    rules |= dict.fromkeys(outputs, (Rule(_SOME, NONE),))
    rules |= {action: types.rules(action, outputs[action]) for action in shared}
    instances, nodes = _connect(members, rules)
    where = scope.locate(sections.get("feature_model", sections["system"]))
    notes = [
        f"'{action}' is internal to {owner} but not to all components: that step is labelled {node.name}"
        for node in nodes
        for owner, _, action in [node.name.partition(".")]
        if action
    ]
    notes += [
        f"the FM inside '{kind}' does not restrict the products, as in FeTA; add it to the file's FM if it should"
        for kind, own in {component.automaton.kind: component.model for component in components}.items()
        if satisfying(conjoin([model, negate(own)])) is not None
    ]
    return Team(
        PurePath(source.name).stem,
        instances,
        nodes,
        _names(instances, nodes, features),
        FeatureModel(tuple(features.named), conjuncts(model), where),
        actions=tuple(range(len(nodes))),
        notes=(*types.notes, *notes),
        communicating=tuple(position for position, node in enumerate(nodes) if node.name in shared),
    )


def _sort(parts: list[Syntax], scope: Scope) -> tuple[dict[str, Syntax], dict[str, Syntax]]:
    """The components by name, and the other sections by kind."""
    definitions = [part for part in parts if part.data == "component"]
    sections: dict[str, Syntax] = {}
    for part in parts:
        if part.data != "component" and sections.setdefault(part.data, part) is not part:
            raise scope.error("duplicate", f"{part.children[0]} is given twice", part)
    if "system" not in sections:
        where = Location(scope.source, len(scope.source.text.rstrip()))
        raise InputError("no-system", "the file has no system", where, "list the team, as in FS = (u1:user, s:server)")
    return dict(zip(_distinct((part.children[0] for part in definitions), "component", scope), definitions)), sections


def _distinct(tokens: Iterable[Token], what: str, scope: Scope) -> dict[str, Token]:
    found: dict[str, Token] = {}
    for token in tokens:
        if found.setdefault(str(token), token) is not token:
            raise scope.error("duplicate", f"the {what} '{token}' is declared twice", token)
    return found


def _members(system: Syntax, definitions: dict[str, Syntax], features: Features, scope: Scope) -> dict[str, _Component]:
    pairs = [member.children for member in system.children[1:]]
    used: dict[str, _Component] = {}
    for _, kind in pairs:
        if kind not in definitions:
            raise scope.error("unknown-name", f"unknown component '{kind}'", kind, did_you_mean(kind, definitions))
        if kind not in used:
            used[kind] = _component(definitions[kind], features, scope)
    # A definition that the team does not use is checked, but adds no features.
    for name, definition in definitions.items():
        if name not in used:
            _component(definition, Features(scope), scope)
    return dict(zip(_distinct((name for name, _ in pairs), "member", scope), (used[kind] for _, kind in pairs)))


def _component(syntax: Syntax, features: Features, scope: Scope) -> _Component:
    name, taken, given, start, own_model, *edges = syntax.children
    inputs, outputs = ({str(token): token for token in side.children} for side in (taken, given))
    for action, token in outputs.items():
        if action in inputs:
            raise scope.error("duplicate", f"'{action}' is both an input and an output of '{name}'", token)
    actions = dict.fromkeys([*inputs, *outputs, *(str(edge.children[2]) for edge in edges)])
    activity = {action: only([port]) for port, action in enumerate(actions)}

    tokens = [start, *(state for edge in edges for state in edge.children[:2])]
    if all(token.type == "NUMBER" for token in tokens):
        values: dict[str, object] = {token: int(token) for token in tokens}
        state = StateVariable(IntType(min(map(int, tokens)), max(map(int, tokens))), values[start])
    else:
        values = {token: str(token) for token in tokens}
        state = StateVariable(EnumType(tuple(map(str, values))), values[start])

    transitions = []
    for source, target, action, written in (edge.children for edge in edges):
        present = features.expression(written) if written and not is_literally(written, "true") else None
        guard, updates = state.leaving(values[source]), state.entering(values[target])
        transitions.append(Transition(activity[action], present, guard, updates=updates, where=scope.locate(source)))
    ports = tuple(Port(action, action not in inputs, UNIT) for action in actions)
    automaton = Automaton(str(name), ports, (state.variable,), tuple(transitions))
    return _Component(automaton, inputs, outputs, features.expression(own_model.children[1]) if own_model else TRUE)


def _connect(
    members: dict[str, _Component], rules: dict[str, tuple[Rule, ...]]
) -> tuple[tuple[Instance, ...], tuple[Node, ...]]:
    """`rules` are those of the inputs and outputs. An internal action of such a name gets a node `member.action`."""
    positions: dict[str, int] = {}
    instances = []
    for member, component in members.items():
        labels = [
            f"{member}.{action}" if action in rules and component.is_internal(action) else action
            for action, _, _ in component.automaton.ports
        ]
        nodes = tuple(positions.setdefault(label, len(positions)) for label in labels)
        instances.append(Instance(member, component.automaton, nodes))
    alone = (Rule(ONE, NONE),)
    return tuple(instances), tuple(Node(name, UNIT, True, rules.get(name, alone), bare=True) for name in positions)


def _names(instances: tuple[Instance, ...], nodes: tuple[Node, ...], features: Features) -> Names:
    names: Names = {}
    for position, (member, automaton, _, _) in enumerate(instances):
        takes_part = {port.name: Expr("at", BOOL, (active(at),), position) for at, port in enumerate(automaton.ports)}
        names[member] = takes_part | own_names(position, automaton)
    for name, selected in features.named.items():
        bind(names, name, selected)
    carriers: dict[str, list[int]] = {}
    for position, node in enumerate(nodes):
        carriers.setdefault(node.name.rpartition(".")[2], []).append(position)
    for action, found in carriers.items():
        bind(names, action, disjoin(map(active, found)) if len(found) > 1 else NodeName(found[0], UNIT, bare=True))
    return names
