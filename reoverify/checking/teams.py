"""Receptiveness and responsiveness. A group is a valuation of the members' marks, so all are tried at once."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice

from ..errors import InputError, did_you_mean
from ..model.network import Counts, End, Network, Property, allows
from ..model.spelling import listing
from ..model.teams import Team
from ..model.traces import State
from ..supervision import checkpoint
from ..symbolic.diagrams import Bdd, Space
from ..symbolic.occasions import offered
from .checker import Checker
from .reports import reviewed
from .results import Result
from .runs import Runs
from .walks import Walk

PROPERTIES = ("receptive", "responsive", "weakly-receptive", "weakly-responsive")
_MOST_NAMED = 8
_MOST_DRAWN = 6


def team_question(network: Network, asked: Property) -> Callable[[Checker], Result]:
    if asked.text not in PROPERTIES:
        advice = did_you_mean(asked.text, PROPERTIES) or f"there are {listing(PROPERTIES, len(PROPERTIES))}"
        raise InputError("unknown-name", f"there is no team property '{asked.text}'", asked.where, advice)
    if not isinstance(network, Team):
        raise InputError(
            "usage", f"--team does not apply to {network.name}, which is no team", None, "teams end in .feta"
        )
    return partial(_check, network, asked.text)


class _Requirements:
    """Those of one communicating action, for its groups of senders or else of receivers."""

    def __init__(self, checker: Checker, node: int, sending: bool) -> None:
        self._system, self._space, self.sending = checker.system, checker.system.space, sending
        network, space, layout = checker.network, checker.system.space, checker.system.layout
        self.action = network.nodes[node].name
        own, partners = network.ends[node] if sending else network.ends[node][::-1]
        self._marks = {layout.instances[end.instance].mark: network.instances[end.instance].name for end in own}
        marks, helpers = [space.bit(mark) for mark in self._marks], [self._ready(end) for end in partners]
        sized = self.met = space.false
        for writers, readers, when in network.nodes[node].rules:
            sizes, needed = (writers, readers) if sending else (readers, writers)
            if needed and not allows(needed, 0, 0):
                applies = checker.system.encoding.condition(when)
                sized |= applies & _numbering(space, marks, sizes)
                # Whether the step exists depends on how many partners are ready, and not on the group.
                self.met |= applies & _numbering(space, helpers, ((min(low for low, _ in needed), None),))
        able = space.all(map(Bdd.implies, marks, map(self._ready, own)))
        self.groups = able & sized & space.any(marks)
        """The pairs of a state and a group that has a requirement there."""
        self._hidden = space.cube(self._marks)

    def _ready(self, end: End) -> Bdd:
        transitions = self._system.network.instances[end.instance].automaton.transitions
        return self._space.any(
            offered(self._system.encoding, end.instance, one) for one in transitions if end.port in one.activity.value
        )

    @cached_property
    def _without_the_group(self) -> Bdd:
        """The steps in which no marked member takes part."""
        bit, members = self._space.bit, self._system.layout.instances.values()
        return self._space.all(~(bit(own.mark) & bit(own.moves)) for own in members if own.mark in self._marks)

    def satisfied(self, states: Bdd, weak: bool) -> Bdd:
        """The pairs whose requirement is met. A group that stands still stays ready, so the search keeps to pairs."""
        pairs = states & self.groups
        return self._system.backward(pairs & self.met, pairs, self._without_the_group) if weak else pairs & self.met

    def states_of(self, pairs: Bdd) -> Bdd:
        return pairs.exists(self._hidden)

    def listed(self, pairs: Bdd) -> Iterator[tuple[list[str], Bdd]]:
        """Each group in the pairs of one state, with the products in which it is."""
        system, here = self._system, pairs.exists(self._system.bits.current)
        for bits in self._space.members(here.exists(system.features), self._marks):
            yield [name for mark, name in self._marks.items() if bits[mark]], self._space.given(here, bits)


def _numbering(space: Space, members: list[Bdd], counts: Counts) -> Bdd:
    """The number of `members` that hold is one of `counts`."""
    assert counts
    bounds = [bound for low, high in counts for bound in (low, 0 if high is None else high + 1)]
    at_least = dict(enumerate(space.at_least(members, min(len(members), max(bounds)))))
    return space.any(
        at_least.get(low, space.false) - (space.false if high is None else at_least.get(high + 1, space.false))
        for low, high in counts
    )


def _check(team: Team, name: str, checker: Checker) -> Result:
    system, space, reached = checker.system, checker.system.space, checker.reachable & checker.family
    checkpoint("checking")
    sending, weak = name.endswith("receptive"), name.startswith("weakly")
    kinds = [_Requirements(checker, node, sending) for node in team.communicating]
    demanding = reached & space.any(kind.states_of(kind.groups) for kind in kinds)
    if sending:
        unmet = [(reached & kind.groups) - kind.satisfied(reached, weak) for kind in kinds]
        bad = space.any(map(_Requirements.states_of, kinds, unmet))
    else:
        bad = demanding - space.any(kind.states_of(kind.groups) & kind.met for kind in kinds)
        for kind in kinds:
            if weak and bad & kind.groups:
                bad -= kind.states_of(kind.satisfied(reached, weak))
        unmet = [kind.groups for kind in kinds]
    failing = checker.products(system.products_of(bad))
    result = Result(team, name, not failing, vacuous=not demanding, failing=failing if checker.is_family else None)
    if not failing:
        return result if demanding else replace(result, notes=("It holds only because no group has a requirement.",))
    walk = Walk(system, next(iter(failing)), system.initial)
    walk.follow(Runs(system, space.true, space.false), space.true, bad, reached)
    evidence = reviewed(system, "counterexample", walk.trace())
    kind, group = next(
        (kind, group) for kind, pairs in zip(kinds, unmet) for group, _ in kind.listed(walk.here & pairs)
    )
    details = {"group": group, "action": kind.action}
    return replace(result, evidence=evidence, notes=(_complaint(kind, group, weak),), details=details)


def _complaint(kind: _Requirements, group: list[str], weak: bool) -> str:
    verb, partners = ("send", "receive") if kind.sending else ("receive", "send")
    when = "now or after any steps without this group" if weak else "now"
    rest = "" if kind.sending else " No other group of receivers is served either."
    return (
        f"After the trace, {listing(group, _MOST_NAMED)} can {verb} {kind.action}, "
        f"but too few can {partners} it {when}.{rest}"
    )


def requirements(team: Team) -> Callable[[State], list[str]]:
    """For a picture: a state's requirements, as `rcp(u1 u2, join) [o]`, with `unmet` after those that are."""

    @cache
    def prepared() -> tuple[Checker, list[_Requirements]]:
        checker = Checker(team)
        return checker, [_Requirements(checker, node, side) for side in (True, False) for node in team.communicating]

    def lines(state: State) -> Iterator[str]:
        checker, kinds = prepared()
        here = checker.reachable & checker.system.encoding.state_point(state)
        reaching = checker.products(checker.system.products_of(here))
        for kind in kinds:
            for met, remark in ((kind.met, ""), (~kind.met, " unmet")):
                for group, members in kind.listed(here & kind.groups & met):
                    products = checker.products(members).among(reaching)
                    guard = f" [{products}]" if ~products else ""
                    yield f"{'rcp' if kind.sending else 'rsp'}({' '.join(group)}, {kind.action}){guard}{remark}"

    def shown(state: State) -> list[str]:
        found = list(islice(lines(state), _MOST_DRAWN + 1))
        return found if len(found) <= _MOST_DRAWN else [*found[:-1], "…"]

    return shown
