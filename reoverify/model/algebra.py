"""Operations on constraint automata: renaming, hiding and the product."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..errors import InputError, did_you_mean
from .automata import Automaton, Port, Transition, wire
from .expressions import FALSE, TRUE, Expr, equal, only, rewrite
from .network import (
    ROUTE,
    STANDARD,
    Instance,
    InstanceName,
    Network,
    Node,
    NodeName,
    Unusable,
    bind,
    node_name,
    selector,
)


def node_names(network: Network) -> dict[str, list[int]]:
    """The visible nodes by name. A node may have several, and an array's name stands for all of it."""
    known: dict[str, list[int]] = {network.nodes[node].name: [node] for node in network.visible}

    def collect(path: str, meaning: Any) -> list[int]:
        if isinstance(meaning, dict):
            inner = {(path + selector(key)).strip("."): item for key, item in meaning.items()}
            found = [node for entry in inner.items() for node in collect(*entry)]
        else:
            found = [meaning.position] if isinstance(meaning, NodeName) else []
        return known.setdefault(path, found) if found and path else found

    collect("", network.names)
    return known


def visible_positions(network: Network, names: Iterable[str]) -> list[int]:
    return [node for found in _looked_up(network, names).values() for node in found]


def _looked_up(network: Network, names: Iterable[str]) -> dict[str, list[int]]:
    known = node_names(network)
    for name in (names := list(names)):
        if name not in known:
            raise InputError(
                "unknown-name", f"{network.name} has no visible node '{name}'", None, did_you_mean(name, known)
            )
    return {name: known[name] for name in names}


def hide(network: Network, names: Iterable[str]) -> Network:
    return hide_nodes(network, set(visible_positions(network, names)))


def keep(network: Network, names: Iterable[str]) -> Network:
    """Hides all other nodes. A node that is kept goes by the name given for it."""
    chosen = _looked_up(network, names)
    kept = hide_nodes(network, set(network.visible).difference(*chosen.values()))
    aliases = {
        name: found[0] for name, found in chosen.items() if len(found) == 1 and not _is_element(network, found[0], name)
    }
    return rename(kept, {network.nodes[node].name: name for name, node in aliases.items()})


def hide_nodes(network: Network, hidden: set[int]) -> Network:
    nodes = tuple(node._replace(visible=False) if k in hidden else node for k, node in enumerate(network.nodes))
    return replace(network, nodes=nodes, names=_without(network.names, hidden, Unusable("has been hidden")))


def rename(network: Network, names: Mapping[str, str]) -> Network:
    """A renamed node loses its other names, but not its place in `source` or `sink`."""
    new = {
        node: names[old] + (network.nodes[node].name.removeprefix(old) if _is_element(network, node, old) else "")
        for old, found in _looked_up(network, names).items()
        for node in found
        if names[old] != old
    }
    if not new:
        return network
    nodes = tuple(node._replace(name=new.get(k, node.name)) for k, node in enumerate(network.nodes))
    if len({node.name for node in nodes if node.visible}) < len(network.visible):
        raise InputError("duplicate", "after this renaming, two visible nodes would have one name")
    table = _without(network.names, set(new), None)
    for side in ("source", "sink"):
        if isinstance(network.names.get(side), dict):
            table[side] = dict(network.names[side])
    for node, name in new.items():
        bind(table, name, node_name(node, nodes[node]))
    return replace(network, nodes=nodes, names=table)


def _is_element(network: Network, node: int, array: str) -> bool:
    return network.nodes[node].name.startswith(f"{array}[")


def _without(meaning: Any, nodes: set[int], instead: Unusable | None) -> Any:
    if isinstance(meaning, dict):
        return {key: found for key, item in meaning.items() if (found := _without(item, nodes, instead)) is not None}
    return instead if isinstance(meaning, NodeName) and meaning.position in nodes else meaning


def side_by_side(left: Network, right: Network, names: tuple[str, str] = ("left", "right")) -> Network:
    """Both networks, sharing only features. The right one's instances and nodes are numbered after the left one's."""
    instances, nodes = len(left.instances), len(left.nodes)

    def shifted(meaning: Any) -> Any:
        if isinstance(meaning, dict):
            return {key: shifted(item) for key, item in meaning.items()}
        if isinstance(meaning, NodeName | InstanceName):
            return meaning._replace(position=meaning.position + (nodes if isinstance(meaning, NodeName) else instances))
        return rewrite(meaning, shifted_leaf) if isinstance(meaning, Expr) else meaning

    def shifted_leaf(expr: Expr) -> Expr | None:
        if expr.op in ("at", "active", "datum"):
            return Expr(expr.op, expr.type, expr.args, expr.value + (instances if expr.op == "at" else nodes))
        return only(node + nodes for node in expr.value) if expr.op == "only" else None

    moved = [i._replace(nodes=tuple(n + nodes for n in i.nodes), presence=shifted(i.presence)) for i in right.instances]
    open_as_before = (n._replace(supplied=shifted(n.supplied), drained=shifted(n.drained)) for n in right.nodes)
    sides = zip(names, (left.instances, moved))
    return Network(
        f"{left.name} with {right.name}",
        tuple(one._replace(name=f"{name}.{one.name}".rstrip(".")) for name, side in sides for one in side),
        (*left.nodes, *open_as_before),
        {names[0]: left.names, names[1]: shifted(right.names)},
        left.features.joined(right.features)._replace(tree=None),
        exclusions=left.exclusions
        + tuple(tuple(frozenset(i + instances for i in members) for members in group) for group in right.exclusions),
        definitions={**right.definitions, **left.definitions},
        files=left.files | right.files,
    )


def join(left: Network, right: Network, names: tuple[str, str]) -> Network:
    if left.actions or right.actions:
        raise InputError("usage", "only Reo connectors and transition systems can be joined")
    both = side_by_side(left, right, names)
    instances, nodes, table = list(both.instances), list(both.nodes), dict(both.names)
    first: dict[str, int] = {}
    for position in both.visible:
        node, other = nodes[position], first.setdefault(nodes[position].name, position)
        bind(table, node.name, node_name(other, nodes[other]))
        if other != position:
            if nodes[other].type != node.type:
                raise InputError(
                    "type", f"'{node.name}' carries {nodes[other].type} on one side, {node.type} on the other"
                )
            taps = tuple(_tap(both, one, instances, nodes) for one in (other, position))
            instances.append(Instance(f"JOIN#{len(instances)}", _meeting(node), taps))
            nodes[position] = nodes[position]._replace(visible=False)
    table |= {name: Expr("feature", value=name) for name in both.features.names if name not in table}
    return replace(both, instances=tuple(instances), nodes=tuple(nodes), names=table)


def _tap(network: Network, position: int, instances: list[Instance], nodes: list[Node]) -> int:
    """A new node that fires exactly when this one does. It takes over the writers, and a wire passes their data on."""
    node, (writers, readers), tap = nodes[position], network.ends[position], len(nodes)
    if node.rules not in (STANDARD, ROUTE) or (FALSE not in (node.supplied, node.drained) and (writers or readers)):
        raise InputError("usage", f"'{node.name}' cannot be joined: the environment holds both of its sides")
    nodes.append(Node(f"{node.name}#in", node.type, False, STANDARD, node.supplied if writers or readers else FALSE))
    nodes[position] = node._replace(supplied=FALSE)
    for instance, port in writers:
        own = instances[instance].nodes
        instances[instance] = instances[instance]._replace(nodes=(*own[:port], tap, *own[port + 1 :]))
    instances.append(Instance(f"WIRE#{len(instances)}", wire(node.type), (tap, position), TRUE))
    return tap


def _meeting(node: Node) -> Automaton:
    same = equal(*(Expr("datum", node.type, value=port) for port in (0, 1)))
    ports = Port("A", False, node.type), Port("B", False, node.type)
    return Automaton("SYNC_DRAIN_EQUAL_DATA", ports, (), (Transition(only([0, 1]), constraint=same),), builtin=True)
