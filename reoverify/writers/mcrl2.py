"""A network for mCRL2: a process for each component and each node, joined one node at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Literal

from ..errors import InputError, LimitError
from ..explicit.situation import free_variables
from ..limits import checkpoint
from ..model.automata import Automaton, Transition
from ..model.expressions import FALSE, TRUE, Expr, constant, equal, rewrite
from ..model.network import ROUTE, STANDARD, End, Network
from ..model.types import Type, default, size
from .identifiers import Identifiers, one_line, renamings
from .lowering import lowered, prepared, refuse_fallbacks
from .mcrl2_data import Sorts
from .terms import enabling, every, exactly, in_range, simplify, total

Traversal = Literal["depth", "breadth"]

_KEYWORDS = [
    "Bag",
    "Bag2Set",
    "Bool",
    "FBag",
    "FSet",
    "Int",
    "Int2Nat",
    "Int2Pos",
    "Int2Real",
    "List",
    "Nat",
    "Nat2Int",
    "Nat2Pos",
    "Nat2Real",
    "Pos",
    "Pos2Int",
    "Pos2Nat",
    "Pos2Real",
    "Real",
    "Real2Int",
    "Real2Nat",
    "Real2Pos",
    "Set",
    "Set2Bag",
    "Terminate",
    "abs",
    "act",
    "allow",
    "block",
    "ceil",
    "comm",
    "condeq",
    "condsm",
    "cons",
    "count",
    "delay",
    "delta",
    "dist",
    "div",
    "end",
    "eqinf",
    "eqn",
    "eqninf",
    "exists",
    "exp",
    "false",
    "floor",
    "forall",
    "form",
    "glob",
    "head",
    "hide",
    "if",
    "in",
    "inf",
    "init",
    "lambda",
    "map",
    "max",
    "min",
    "mod",
    "mu",
    "nil",
    "nu",
    "pbes",
    "pick",
    "pred",
    "pres",
    "proc",
    "rename",
    "rhead",
    "round",
    "rtail",
    "sort",
    "sqrt",
    "struct",
    "succ",
    "sum",
    "sup",
    "tail",
    "tau",
    "true",
    "val",
    "var",
    "whr",
    "yaled",
]
_PORT_SETS = 4_096


def write_mcrl2(network: Network, traversal: Traversal = "depth", product: frozenset[str] | None = None) -> str:
    network = prepared(network, product)
    if network.features.names:
        message = f"cannot export to mCRL2: {network.name} is a family, and a process is one system"
        raise InputError("export", message, network.features.where, "pick one product with --product, or export .smv")
    refuse_fallbacks(network, "mCRL2 cannot ask which other steps are possible")
    for position, instance in enumerate(network.instances):
        for index, variable in enumerate(instance.automaton.variables):
            if variable.initial is None and size(variable.type) > 1:
                name = network.variable_name(position, index)
                message = f"cannot export to mCRL2: {name} starts with any value, and a process has one initial state"
                raise InputError("export", message, None, "give it a first value, or export .smv")
    plain = lowered(network, lambda node: network.nodes[node].rules in (STANDARD, ROUTE))
    return "\n".join(_Specification(plain).lines(traversal)) + "\n"


def _traverse(network: Network, traversal: Traversal) -> Iterator[int]:
    """The nodes that have ports, in the order of a search along the components."""
    seen, crossed = set[int](), set[int]()
    for root, ends in enumerate(network.ends):
        pending = deque([root] if any(ends) else [])
        while pending:
            if (node := pending.pop() if traversal == "depth" else pending.popleft()) not in seen:
                seen.add(node)
                yield node
                beyond = [
                    i for i in dict.fromkeys(i for side in network.ends[node] for i, _ in side) if i not in crossed
                ]
                crossed.update(beyond)
                neighbours = [other for instance in beyond for other in network.instances[instance].nodes]
                pending.extend(reversed(neighbours) if traversal == "depth" else neighbours)


def _with_ports(condition: Expr, ports: frozenset[int]) -> Expr:
    def decided(leaf: Expr) -> Expr | None:
        if leaf.op == "datum" and leaf.value not in ports:
            return constant(default(leaf.type), leaf.type)
        return (
            constant(leaf.value in ports)
            if leaf.op == "active"
            else constant(leaf.value == ports)
            if leaf.op == "only"
            else None
        )

    return simplify(condition, decided)


def _port_sets(condition: Expr, count: int, chosen: tuple[int, ...] = (), port: int = 0) -> Iterator[frozenset[int]]:
    """The sets of active ports that do not plainly contradict a condition."""
    checkpoint()
    if condition is not FALSE and port == count:
        yield frozenset(chosen)
    for on in (False, True) if condition is not FALSE and port < count else ():
        value = constant(on)
        rest = simplify(condition, lambda leaf: value if leaf.op == "active" and leaf.value == port else None)  # noqa: B023
        yield from _port_sets(rest, count, (*chosen, port) if on else chosen, port + 1)


def _action(name: str, type: Type, datum: str) -> str:
    return f"{name}({datum})" if size(type) > 1 else name


def _summand(sums: Iterable[str], condition: str, actions: Iterable[str], then: str) -> str:
    bound = ", ".join(sums)
    guard = "" if condition == "true" else f"({condition}) -> "
    return f"{f'sum {bound}. ' if bound else ''}{guard}{'|'.join(actions) or 'tau'} . {then}"


def _process(head: str, summands: list[str]) -> str:
    return f"proc {head} =\n    " + "\n  + ".join(summands or ["delta"]) + ";"


class _Specification:
    def __init__(self, network: Network) -> None:
        self._network, self._names = network, Identifiers(_KEYWORDS)
        self._visible = dict(zip(network.visible, self._names.each([network.nodes[n].name for n in network.visible])))
        types = {meaning: name for name, meaning in network.definitions.items() if isinstance(meaning, Type)}
        self._sorts = Sorts(self._names, types)
        self._actions: list[str] = []
        self._processes: list[str] = []
        # Parameters and bound variables are local to a process, but must differ from every global name.
        self._local = cache(lambda wish, _: self._names.fresh(wish))
        self._component = cache(self._define_component)
        self._end = cache(self._declare_end)
        for position, name in self._visible.items():
            self._declare(network.nodes[position].type, name)

    def lines(self, traversal: Traversal) -> Iterator[str]:
        network, joined, whole = self._network, set[int](), []
        for node in _traverse(network, traversal):
            ends: dict[int, list[End]] = {}
            for end in (end for side in network.ends[node] for end in side):
                ends.setdefault(end.instance, []).append(end)
            # Closing ends as early as possible keeps the intermediate linear processes small.
            term = " || ".join([self._node(node), *whole])
            term = self._closed(term, [end for instance in ends if instance in joined for end in ends[instance]])
            for instance in (instance for instance in ends if instance not in joined):
                term = self._closed(f"{self._instance(instance)} || {term}", ends[instance])
            joined.update(ends)
            whole = [self._names.fresh(f"UpTo_{network.nodes[node].name}")]
            self._processes.append(_process(whole[0], [term]))
        whole += [self._instance(position) for position, i in enumerate(network.instances) if not i.nodes]
        yield f"% {one_line(network.name)}, exported by reoverify with its nodes joined {traversal} first."
        yield from renamings("%", ((network.nodes[node].name, name) for node, name in self._visible.items()))
        for section in (self._sorts.declarations, self._actions, self._processes):
            yield from ("", *section) if section else ()
        yield f"\ninit {' || '.join(whole) or 'delta'};"

    def _declare(self, type: Type, *actions: str) -> None:
        self._actions.append(f"act {', '.join(actions)}{f': {self._sorts.name(type)}' if size(type) > 1 else ''};")

    def _declare_end(self, end: End) -> list[str]:
        """The action of the port, that of the node, and the one that they make together."""
        instance = self._network.instances[end.instance]
        stem = f"{instance.name or instance.automaton.kind}_{instance.automaton.ports[end.port].name}"
        actions = [self._names.fresh(stem + suffix) for suffix in ("", "_node", "_flow")]
        self._declare(self._network.nodes[instance.nodes[end.port]].type, *actions)
        return actions

    def _closed(self, term: str, ends: list[End]) -> str:
        if not ends:
            return term
        actions = [self._end(end) for end in ends]
        hidden = ", ".join(both for _, _, both in actions)
        blocked = ", ".join(f"{port}, {node}" for port, node, _ in actions)
        pairs = ", ".join(f"{port}|{node} -> {both}" for port, node, both in actions)
        return f"hide({{{hidden}}}, block({{{blocked}}}, comm({{{pairs}}},\n    {term})))"

    def _node(self, position: int) -> str:
        node, (writers, readers) = self._network.nodes[position], self._network.ends[position]
        name, datum = self._names.fresh(f"Node_{node.name}"), self._local("d", "datum")
        supplied, drained = ([[]] if simplify(side) is TRUE else [] for side in (node.supplied, node.drained))
        takers = [[end] for end in readers] + drained if node.rules == ROUTE else [readers] if readers else drained
        parties = [one + other for one in [[end] for end in writers] + supplied for other in takers if one or other]
        sums = [f"{datum}: {self._sorts.name(node.type)}"] if size(node.type) > 1 else []
        bounded = self._sorts.term(in_range(Expr("datum", node.type), node.type) if sums else TRUE, lambda _: datum)
        shown = [self._visible[position]] if node.visible else []
        flows = ([*(self._end(end)[1] for end in party), *shown] for party in parties)
        summands = [_summand(sums, bounded, (_action(a, node.type, datum) for a in flow), name) for flow in flows]
        self._processes.append(_process(name, summands))
        return name

    def _instance(self, position: int) -> str:
        start, actions = self._component(self._network.instances[position].automaton)
        renamed = ", ".join(f"{action} -> {self._end(End(position, port))[0]}" for port, action in enumerate(actions))
        return f"rename({{{renamed}}}, {start})" if renamed else start

    def _define_component(self, automaton: Automaton) -> tuple[str, list[str]]:
        """Returns the process in its initial state, and the action of each port."""
        name = self._names.fresh(automaton.title)
        actions = [self._names.fresh(f"{name}_{port.name}") for port in automaton.ports]
        for port, action in zip(automaton.ports, actions):
            self._declare(port.type, action)
        parameters, initial = [], []
        for index, (_, type, value) in enumerate(automaton.variables):
            parameters.append(f"{self._term(automaton, Expr('var', type, value=index))}: {self._sorts.name(type)}")
            initial.append(self._term(automaton, constant(default(type) if value is None else value, type)))
        types, summands = [port.type for port in automaton.ports], list[str]()
        for transition in automaton.transitions:
            cases = self._cases(automaton, transition, enabling(transition, types))
            summands += (self._move(automaton, transition, *case, name, actions) for case in cases)
        self._processes.append(_process(f"{name}({', '.join(parameters)})" if parameters else name, summands))
        return f"{name}({', '.join(initial)})" if initial else name, actions

    def _cases(
        self, automaton: Automaton, transition: Transition, condition: Expr
    ) -> list[tuple[frozenset[int], Expr]]:
        """A multi-action for each set of ports that a transition allows, with what else it asks."""
        count = len(automaton.ports)
        if transition.activity.op == "only":
            sets = [transition.activity.value]
        else:
            spelt = simplify(condition, lambda leaf: exactly(leaf.value, count) if leaf.op == "only" else None)
            sets = list(islice(_port_sets(spelt, count), _PORT_SETS + 1))
        if len(sets) > _PORT_SETS:
            message = f"cannot export to mCRL2: {automaton.title} would need more than {_PORT_SETS:,} multi-actions"
            raise LimitError("expansion", message, transition.where, "use fewer ports on it, or export .smv")
        return [(ports, rest) for ports in sets if (rest := _with_ports(condition, ports)) is not FALSE]

    def _move(
        self,
        automaton: Automaton,
        transition: Transition,
        ports: frozenset[int],
        condition: Expr,
        name: str,
        actions: list[str],
    ) -> str:
        data = {port: Expr("datum", automaton.ports[port].type, value=port) for port in sorted(ports)}
        updates = {update.target: _with_ports(total(update.value), ports) for update in transition.updates}
        chosen = [datum for datum in data.values() if size(datum.type) > 1]
        for index in free_variables(transition):
            old, new = (Expr(op, automaton.variables[index].type, value=index) for op in ("var", "next"))
            value = updates.get(index, old)
            unconstrained = value.op == "next" and value.value == index
            condition = every([in_range(new, new.type), condition, TRUE if unconstrained else equal(new, value)])
            chosen.append(new)
            updates[index] = new

        def term(expr: Expr) -> str:
            return self._term(automaton, simplify(expr, _sole_datum))

        assigned = [f"{self._local(automaton.variables[i].name, i)} = {term(value)}" for i, value in updates.items()]
        return _summand(
            (f"{term(variable)}: {self._sorts.name(variable.type)}" for variable in chosen),
            self._term(automaton, rewrite(condition, _sole_datum)),
            (_action(actions[port], datum.type, term(datum)) for port, datum in data.items()),
            f"{name}({', '.join(assigned)})" if automaton.variables else name,
        )

    def _term(self, automaton: Automaton, expr: Expr) -> str:
        def leaf(part: Expr) -> str:
            if part.op == "datum":
                return self._local(f"d_{automaton.ports[part.value].name}", part.value)
            return self._local(
                automaton.variables[part.value].name + "_next" * (part.op == "next"),
                part.value if part.op == "var" else -1 - part.value,
            )

        return self._sorts.term(expr, leaf)


def _sole_datum(leaf: Expr) -> Expr | None:
    return constant(default(leaf.type), leaf.type) if leaf.op == "datum" and size(leaf.type) == 1 else None
