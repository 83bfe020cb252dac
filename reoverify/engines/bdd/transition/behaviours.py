"""What each instance can do in a step. A module is compiled once, and copied for its other instances."""

from collections.abc import Hashable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from ....lowering.commands import Command
from ....lowering.modes import Mode
from ....lowering.terms import FALSE, Term
from ....model.expressions import TRUE
from ..core.copies import Template
from ..core.diagrams import Bdd
from .encoding import Encoding

_FEW_BITS = 12
"""An instance with no more state than this moves as a whole."""


class Part(NamedTuple):
    """Commands that change the same bits. Their relation says nothing of the next value of any other."""

    relation: Template
    changed: tuple[int, ...]
    """Positions among the bits of the instance's state."""


class Behaviour:
    """Compiled on the bits of one instance."""

    def __init__(self, encoding: Encoding, instance: int, levels: list[int]) -> None:
        self._encoding, self._manager, self._truth = encoding, encoding.manager, encoding.compiler.truth
        self._instance, self._bits, self._levels = instance, encoding.layout.instances[instance], levels
        self._terms, self.commands = encoding.lowered.terms, encoding.lowered.commands(instance)
        self._assigned, self._activity, self._frame = cache(encoding.assigned), cache(self._exactly), cache(self._kept)
        self.parts, self.outcomes = cache(self._parts), cache(self._outcomes)

    @cached_property
    def steps(self) -> Template:
        """It stands still or takes a transition."""
        return Template(self._manager, self._steps, self._levels)

    @cached_property
    def _steps(self) -> Bdd:
        manager, bits = self._manager, self._bits
        still = manager.point(dict.fromkeys([*bits.ports, bits.falls_back], False)) & self._frame(frozenset())
        return manager.bit(bits.moves).ite(manager.any(map(self.taking, self.commands)) & self._flows, still)

    @cached_property
    def faulty(self) -> Template:
        """It has its mark set, and tries a transition that faults. Only the values that it may choose change."""
        return Template(self._manager, self._faulty, self._levels)

    @cached_property
    def _faulty(self) -> Bdd:
        manager, bits = self._manager, self._bits
        tries = (
            self._labelled(one)
            & self._truth(one.faulty(self._terms))
            & self._stored(one.free)
            & self._frame(frozenset(one.free))
            for one in self.commands
            if one.may_fault
        )
        return manager.any(tries) & manager.point({bits.moves: True, bits.mark: True}) & self._flows

    @cached_property
    def may_fault(self) -> bool:
        cells = (word for words in self._terms.variables(self._instance) for word in words)
        return any(one.may_fault for one in self.commands) and bool(self._faulty & self._encoding.valid(cells))

    def taking(self, command: Command) -> Bdd:
        """The steps by one command."""
        return self._labelled(command) & self._effect(command) & self._frame(frozenset(command.updates))

    def _parts(self, mode: Mode) -> list[Part]:
        """The steps in which exactly these ports are active, without labels but the data."""
        manager, state = self._manager, self._bits.state
        position, found = {level: k for k, level in enumerate(state)}, dict[frozenset[Term] | None, list[Bdd]]()
        for command in self._encoding.lowered.commands_in(self._instance, mode):
            written, effect = frozenset(command.updates), self._effect(command)
            if len(state) <= _FEW_BITS:
                found.setdefault(None, []).append(effect & self._frame(written))
            elif effect:
                found.setdefault(written, []).append(effect)
        return [
            Part(
                Template(manager, manager.any(effects) & self._valid_data(mode), self._levels),
                tuple(range(len(state)) if cells is None else map(position.__getitem__, self._encoding.levels(cells))),
            )
            for cells, effects in found.items()
        ]

    def _outcomes(self, mode: Mode) -> tuple[Template, Template]:
        """With exactly these ports active: the states and data with a step or a fault, and those with a fault."""
        manager, terms, commands = self._manager, self._terms, self._encoding.lowered.commands_in(self._instance, mode)
        primed = manager.cube(level + 1 for level in self._bits.state)

        def some(conditions: Iterable[tuple[Command, Term]]) -> Bdd:
            own = (
                self._truth(term).and_exists(self._stored(one.free), primed)
                for one, term in conditions
                if term is not FALSE
            )
            return manager.any(own) & self._valid_data(mode)

        faulty = some((one, one.faulty(terms)) for one in commands)
        either = faulty | some((one, one.enabled(terms)) for one in commands)
        return Template(manager, either, self._levels), Template(manager, faulty, self._levels)

    def _effect(self, command: Command) -> Bdd:
        self._manager.safepoint()
        guard = self._truth(command.enabled(self._terms))
        return guard and guard & self._stored(command.updates.keys(), command)

    def _stored(self, cells: Iterable[Term], command: Command | None = None) -> Bdd:
        """The next values of these cells are the command's, or else any."""
        own = (self._assigned(cell, command.updates[cell] if command else self._terms.next(cell)) for cell in cells)
        return self._manager.all(own)

    def _labelled(self, command: Command) -> Bdd:
        marked = self._manager.bit(self._bits.falls_back)
        return (marked if command.transition.fallback else ~marked) & self._activity(command.ports)

    def _exactly(self, ports: frozenset[int] | None) -> Bdd:
        if ports is None:
            return self._manager.true
        # Two ports on one node may share a bit, so one valuation would hide that they disagree.
        silent = {level: False for port, level in enumerate(self._bits.ports) if port not in ports}
        return self._manager.point({self._bits.ports[port]: True for port in ports}) & self._manager.point(silent)

    @cached_property
    def _flows(self) -> Bdd:
        bit = self._manager.bit
        return self._manager.all(bit(on).implies(self._valid_data((k,))) for k, on in enumerate(self._bits.ports))

    def _valid_data(self, ports: Mode) -> Bdd:
        nodes = self._encoding.network.instances[self._instance].nodes
        return self._manager.all(self._encoding.valid_datum(nodes[port]) for port in ports)

    def _kept(self, written: frozenset[Term]) -> Bdd:
        return self._manager.unchanged(set(self._bits.state).difference(self._encoding.levels(written)))


class Behaviours:
    def __init__(self, encoding: Encoding) -> None:
        self._encoding, self.levels = encoding, cache(self._all_levels)
        compiled: dict[Hashable, Behaviour] = {}
        self.of: list[Behaviour] = []
        for position, instance in enumerate(encoding.network.instances):
            # Two ports on one node share bits, which a copy for another instance could not pull apart.
            nodes, ports = instance.nodes, encoding.layout.instances[position].ports
            apart = len(set(nodes)) == len(nodes)
            key = instance.automaton if apart else (instance.automaton, _pattern(nodes), _pattern(ports))
            if key not in compiled:
                compiled[key] = Behaviour(encoding, position, self.levels(position))
            self.of.append(compiled[key])

    def labels(self, instance: int) -> list[int]:
        bits = self._encoding.layout.instances[instance]
        return [bits.moves, bits.mark, bits.falls_back, *bits.ports, *self.data(instance, range(len(bits.ports)))]

    def data(self, instance: int, ports: Iterable[int]) -> list[int]:
        nodes = self._encoding.network.instances[instance].nodes
        return [level for port in ports for level in self._encoding.layout.nodes[nodes[port]].data]

    def _all_levels(self, instance: int) -> list[int]:
        """Where the templates of its behaviour go."""
        state = self._encoding.layout.instances[instance].state
        return [*self.labels(instance), *state, *(level + 1 for level in state)]

    def relation(self, instance: int, faults: bool = False, alone: bool = False) -> Bdd:
        """With `faults` it may also try a transition that faults; and it must, if it is `alone` in its region."""
        bit, bits = self._encoding.manager.bit, self._encoding.layout.instances[instance]
        behaviour, levels = self.of[instance], self.levels(instance)
        if not faults:
            found = behaviour.steps.at(levels)
        elif alone:
            found = behaviour.faulty.at(levels)
        else:
            found = behaviour.faulty.at(levels) | (behaviour.steps.at(levels) - bit(bits.mark))
        presence = self._encoding.network.instances[instance].presence
        return found if presence is TRUE else found & bit(bits.moves).implies(self._encoding.condition(presence))


def _pattern(items: tuple[int, ...] | list[int]) -> tuple[int, ...]:
    first: dict[int, int] = {}
    return tuple(first.setdefault(item, position) for position, item in enumerate(items))
