"""Searches for where data can flow in a state: which ports are active, and by which transitions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from ..model.automata import Transition
from ..model.expressions import Expr
from ..model.network import Counts, End, allows
from .situation import Situation

Arrange = Callable[[Sequence[Any]], Iterable[Any]]
"""The order in which to try choices: as they come, or at random."""


class Move(NamedTuple):
    transition: Transition
    ports: frozenset[int]


class Flow(NamedTuple):
    """A step in the making, still without data."""

    moves: Mapping[int, Move]
    fired: frozenset[int]
    ports: Mapping[End, bool]
    """The ports that are known to be active, or silent."""


NO_FLOW = Flow({}, frozenset(), {})


class Flows:
    def __init__(self, situation: Situation, arrange: Arrange, spend: Callable[[], None]) -> None:
        self._situation, self._network, self._arrange, self._spend = situation, situation.network, arrange, spend

    def starting(
        self, flow: Flow, instance: int, barred: Callable[[int], bool], also: Sequence[int] = (), fallback: bool = True
    ) -> Iterator[Flow]:
        """Each way to add a move of `instance`, moves of the instances `also`, and all that these pull in."""
        if barred(instance) or self._excluded(flow, instance):
            return
        automaton, nodes = self._network.instances[instance][1:3]
        for transition in self._arrange(self._situation.ready(instance)):
            known = {p: flow.ports[instance, p] for p in range(len(nodes)) if (instance, p) in flow.ports}  # type: ignore[index]
            for ports in (
                port_sets(transition.activity, len(nodes), known) if fallback or not transition.fallback else ()
            ):
                self._spend()
                decided = {End(instance, port): port in ports for port in range(len(automaton.ports))}
                moved = Flow({**flow.moves, instance: Move(transition, ports)}, flow.fired, {**flow.ports, **decided})
                yield from self._firing(moved, [nodes[port] for port in ports], also, barred)

    def _firing(
        self, flow: Flow, nodes: list[int], instances: Sequence[int], barred: Callable[[int], bool]
    ) -> Iterator[Flow]:
        """Fire `nodes`, then move `instances`."""
        nodes = [node for node in nodes if node not in flow.fired]
        if not nodes:
            waiting = [instance for instance in instances if instance not in flow.moves]
            yield from self.starting(flow, waiting[0], barred, waiting[1:]) if waiting else [flow]
            return
        node, actions = nodes[0], self._network.actions
        if node in actions and not flow.fired.isdisjoint(actions):
            return
        writers, readers = self._network.ends[node]
        for taking_part in self._parties(flow, node, barred):
            self._spend()
            decided = {end: end in taking_part for end in (*writers, *readers)}
            pulled_in = [*dict.fromkeys(end.instance for end in taking_part), *instances]
            yield from self._firing(
                Flow(flow.moves, flow.fired | {node}, {**flow.ports, **decided}), nodes, pulled_in, barred
            )

    def _parties(self, flow: Flow, node: int, barred: Callable[[int], bool]) -> Iterator[tuple[End, ...]]:
        """The sets of ports with which a node can fire."""
        rules, seen = self._network.nodes[node], set()
        writers, readers = self._network.ends[node]
        for rule in rules.rules:
            for sending in self._side(flow, writers, rule.writers, rules.supplied, barred):
                for taking in self._side(flow, readers, rule.readers, rules.drained, barred):
                    if (party := (*sending, *taking)) not in seen and self._situation.holds(rule.when):
                        seen.add(party)
                        yield party

    def _side(
        self, flow: Flow, ends: list[End], counts: Counts, environment: Expr, barred: Callable[[int], bool]
    ) -> Iterator[tuple[End, ...]]:
        present = [end for end in ends if self._situation.present(end.instance)]
        certain = [end for end in present if flow.ports.get(end)]
        possible = [end for end in present if end not in flow.ports and not barred(end.instance) and self._offers(end)]
        possible, open_side = list(self._arrange(possible)), self._situation.holds(environment)
        for more in self._arrange(range(len(possible) + 1)):
            if side_allows(counts, len(certain) + more, len(present), open_side):
                yield from ((*certain, *chosen) for chosen in combinations(possible, more))

    def _offers(self, end: End) -> bool:
        ready = self._situation.ready(end.instance)
        return any(_partially(transition.activity, {end.port: True}, None) is not False for transition in ready)

    def _excluded(self, flow: Flow, instance: int) -> bool:
        return any(
            sum(instance in members or not members.isdisjoint(flow.moves) for members in group) > 1
            for group in self._network.exclusions
        )


def side_allows(counts: Counts, taking_part: int, present: int, environment: bool) -> bool:
    """Whether so many ports on one side satisfy a rule, with or without the environment where it is one more."""
    return any(allows(counts, taking_part + extra, present + environment) for extra in range(1 + environment))


def port_sets(activity: Expr, count: int, known: dict[int, bool]) -> Iterator[frozenset[int]]:
    """The sets of active ports that satisfy `activity` and agree with what is `known`."""
    if activity.op == "only":
        if all(on == (port in activity.value) for port, on in known.items()):
            yield activity.value
    elif _partially(activity, known, count) is not False:
        undecided = next((port for port in range(count) if port not in known), None)
        if undecided is None:
            yield frozenset(port for port, on in known.items() if on)
        else:
            for on in (False, True):
                yield from port_sets(activity, count, {**known, undecided: on})


def _partially(activity: Expr, known: dict[int, bool], count: int | None) -> bool | None:
    """The truth of `activity`, or None while it depends on ports that are not yet known."""
    parts = [_partially(part, known, count) for part in activity.args]
    match activity.op:
        case "active":
            return known.get(activity.value)
        case "only":
            agrees = all(on == (port in activity.value) for port, on in known.items())
            return agrees and (len(known) == count or None)
        case "and" if False in parts:
            return False
        case "or" if True in parts:
            return True
        case _ if None in parts:
            return None
        case "not":
            return not parts[0]
        case "xor":
            return parts[0] != parts[1]
    return bool(activity.value) if activity.op == "const" else activity.op == "and"
