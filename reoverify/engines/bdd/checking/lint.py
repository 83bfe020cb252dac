"""Static analysis: dead and false optional transitions, hidden deadlocks, and dead and starving nodes.

ter Beek, Damiani, Lienhardt, Mazzanti and Paolini, Efficient Static Analysis and Verification of Featured Transition
Systems, 2022.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cache, cached_property, partial

from ....errors import LimitError
from ....model.automata import Transition
from ....model.expressions import mentioned
from ....model.graphs.edge_table import drawn_edges
from ...queries import Ambiguities, Place, Stuck
from ..core.diagrams import Bdd
from ..transition.enabledness import Enabledness, offered
from .checker import Checker
from .idle_nodes import idle_nodes

_MOST_LISTED_STATES = 100_000


def analyse(checker: Checker) -> Ambiguities:
    network, reached, edges = checker.network, checker.reachable & checker.family, drawn_edges(checker.network)
    members = [
        _Member(checker, reached, position, alone=edges is not None)
        for position, instance in enumerate(network.instances)
        if not instance.automaton.builtin
    ]
    dead, false_optional = [], []
    for copies in _as_written(members):
        place = Place(copies[0][0].position, copies[0][1])
        if not any(member.takes(index) for member, index in copies):
            dead.append(place)
        elif any(member.is_optional(index) for member, index in copies) and not any(
            member.may_lack(index) for member, index in copies
        ):
            false_optional.append(place)
    stuck = [found for member in members if checker.network.is_family for found in member.hidden_deadlocks()]
    is_circuit = edges is None and not network.actions
    idle = idle_nodes(checker.system, reached) if is_circuit else ([], [])
    never, starving = ([network.nodes[node].name for node in nodes] for nodes in idle)
    return Ambiguities(dead, false_optional, stuck, never, starving)


class _Member:
    """One instance. If it is `alone`, nothing but its guards can keep it from a transition."""

    def __init__(self, checker: Checker, reached: Bdd, position: int, alone: bool) -> None:
        self._system, self._all_reached = checker.system, reached
        self.position, self._alone, self._instance = position, alone, checker.network.instances[position]
        self.automaton = self._instance.automaton
        self._offered = cache(partial(offered, self._system.encoding, position))
        self._own = self._system.layout.instances[position].state

    @cached_property
    def _present(self) -> Bdd:
        return self._all_reached & self._system.encoding.condition(self._instance.presence)

    @cached_property
    def _enabledness(self) -> Enabledness:
        return Enabledness(self._system, self.position)

    def takes(self, index: int) -> bool:
        self._system.manager.safepoint()
        transition = self.automaton.transitions[index]
        ready = self._present & self._offered(transition)
        return bool(ready) and (self._alone or self._enabledness.is_taken(transition, ready))

    def is_optional(self, index: int) -> bool:
        transition = self.automaton.transitions[index]
        return bool(transition.feature or mentioned(transition.guard, "feature"))

    def may_lack(self, index: int) -> bool:
        """Whether some product reaches the source of the transition and does not have it."""
        transition = self.automaton.transitions[index]
        return bool(self._present & (self._sources(transition) - self._offered(transition)))

    def _sources(self, transition: Transition) -> Bdd:
        return self._offered(transition._replace(feature=None)).exists(self._system.features)

    def hidden_deadlocks(self) -> Iterator[Stuck]:
        system, manager, transitions = self._system, self._system.manager, self.automaton.transitions
        if not any(map(self.is_optional, range(len(transitions)))):
            return
        bare = manager.any(map(self._sources, transitions)) - manager.any(map(self._offered, transitions))
        stuck = self._present.and_exists(bare, system.bits.current - manager.cube(self._own))
        if system.manager.count(states := stuck.exists(system.features), len(self._own)) > _MOST_LISTED_STATES:
            message = f"{self.automaton.title} has more than {_MOST_LISTED_STATES:,} hidden deadlocks, too many to list"
            raise LimitError("listing", message, None, "use smaller parameters or a smaller data domain")
        for bits in manager.members(states, self._own):
            values = system.encoding.state_of(defaultdict(bool, bits))[self.position]
            yield Stuck(self.position, values, system.encoding.feature_expression(manager.given(stuck, bits)))


def _as_written(members: list[_Member]) -> list[list[tuple[_Member, int]]]:
    """For each transition in the text, its copies in all instances of the module, whatever their parameters."""
    copies: dict[Hashable, list[tuple[_Member, int]]] = defaultdict(list)
    for member in members:
        seen = Counter[Hashable]()
        for index, transition in enumerate(member.automaton.transitions):
            place = member.automaton.kind, transition.where
            seen[place] += 1
            copies[place, seen[place]].append((member, index))
    return list(copies.values())
