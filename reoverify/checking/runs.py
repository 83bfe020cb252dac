"""Infinite runs of a system, watched by the automaton of a formula, and which of them are fair."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..symbolic.diagrams import Bdd
from ..symbolic.layout import STOPPED
from ..symbolic.relations import Relation, StateBits
from ..symbolic.system import System


class Fairness(NamedTuple):
    justice: tuple[Bdd, ...] = ()
    """Conditions on steps, each to be met infinitely often."""
    compassion: tuple[tuple[Bdd, Bdd], ...] = ()
    """States and a step: a run that meets the states infinitely often takes the step infinitely often."""


class Runs:
    """Each step satisfies `constraint`, which may update the `memory` bits. States in `ends` loop with `stopped`."""

    def __init__(
        self, system: System, constraint: Bdd, ends: Bdd, memory: Sequence[int] = (), fairness: Fairness | None = None
    ) -> None:
        self.system, self.constraint, self.ends, self.memory = system, constraint, ends, memory
        self.fairness = fairness or Fairness()
        self.on_cycles = system.space.true
        """What is known of the real steps on fair cycles, without the memory. It only saves time."""
        self.bits = StateBits(system.space, [*memory, *system.layout.state]) if memory else system.bits
        self._relations: dict[Bdd, Relation] = {}

    @cached_property
    def relation(self) -> Relation:
        return self.taking(self.system.space.true)

    def taking(self, step: Bdd) -> Relation:
        if step not in self._relations:
            system, both = self.system, self.constraint & step
            pairs = system.relation(system.space.given(both, {STOPPED: False})).pairs
            self._relations[step] = Relation(pairs | self.stopping(both), self.bits)
        return self._relations[step]

    def stopping(self, step: Bdd) -> Bdd:
        """The loops of deadlocks that satisfy `step`."""
        system = self.system
        return self.ends and self.ends & system.at_stop(step) & system.space.unchanged(system.layout.state)

    def backward(self, goal: Bdd, within: Bdd) -> Bdd:
        if self.memory:
            return self.relation.closure(goal, within, forward=False)
        return self.system.backward(goal, within, self.system.space.given(self.constraint, {STOPPED: False}))

    def core(self, zone: Bdd) -> Bdd:
        """The part of `zone` that holds all of its fair cycles, and in which every state leads to one."""
        zone = self.system.recurrent(zone, self.on_cycles) | (zone & self.ends)
        if not zone:
            return zone
        while True:
            before = zone = self.relation.endless(zone)
            for step in self.fairness.justice:
                zone = self.backward(zone & self.taking(step).pre(zone), zone)
            for states, step in self.fairness.compassion:
                zone = (zone - states) | self.backward(zone & self.taking(step).pre(zone), zone)
            if zone == before:
                return zone

    def fair_states(self, zone: Bdd) -> Bdd:
        """Where a fair run starts that stays in `zone`."""
        core = self.core(zone)
        return core and self.backward(core, zone)

    def learn_from_memory(self, start: Bdd) -> None:
        """Finds `on_cycles` from the formula's automaton alone, as if the system could do anything."""
        system, space = self.system, self.system.space
        bits, real = StateBits(space, self.memory), space.given(self.constraint, {STOPPED: False})
        unknown = system.bits.current & system.features
        relations = [
            Relation(system.for_some_step(real & step).exists(unknown), bits)
            for step in (space.true, *(step - space.bit(STOPPED) for step in self.fairness.justice))
        ]
        before, zone = None, relations[0].closure(start, space.true, forward=True)
        while zone != before:
            before = zone
            for demand in relations:
                zone = relations[0].closure(zone & demand.pre(zone), zone, forward=False)
                zone = relations[0].closure(zone & demand.post(zone), zone, forward=True)
        self.on_cycles = real.and_exists(zone & bits.to_next(zone), bits.current & bits.following)
