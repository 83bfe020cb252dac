"""One process as an automaton: a variable for its place, and one for each name that it declares."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from ...errors import LimitError, Location
from ...language.labels import KINDS
from ...language.parsing import locate
from ...model.automata import Assignment, Automaton, Port, Transition, Variable
from ...model.expressions import TRUE, Expr, conjoin, constant, equal, feature, implies, mentioned, only
from ...model.families.modal import arguments
from ...model.network import Node
from ...model.spelling import numbered
from ...model.types import EnumType, StructType, Type, UnionType, Value, default
from .domains import Domain
from .moves import Arrival, Move, Semantics
from .ranges import Ranges
from .syntax import Definitions, Place
from .values import Known, loaded
from .wiring import Connection, Wiring

_FACTOR_BITS = 31
"""A product of wider factors fits no machine word, and its diagram is exponential in their width."""


class Process:
    """A variable that its place does not declare is at its default, so that each state has one spelling."""

    def __init__(
        self,
        definitions: Definitions,
        ranges: Ranges,
        position: int,
        nodes: Sequence[Node],
        wirings: Mapping[str, Wiring],
    ) -> None:
        self._source, self._semantics, self._ranges = definitions.source, Semantics(definitions), ranges
        self._position, self._nodes, self._wirings = position, nodes, wirings
        self._places = ranges.places[position]
        self._titles = dict(zip(self._places, numbered([place.title for place in self._places])))
        self._state = Expr("var", EnumType(tuple(self._titles.values())), value=0)
        self._domains: dict[str, Domain] = {}
        for place, domains in self._places.items():
            for name, domain in zip(place.scope, domains):
                self._domains[name] = domain.joined(self._domains.get(name, domain))
        self._variables = {
            name: Expr("var", self._type(domain), value=index)
            for index, (name, domain) in enumerate(self._domains.items(), 1)
        }
        self.ports: dict[Connection, int] = {}
        self.hazards: list[Expr] = []
        self._activity = cache(only)
        self._title = cache(lambda place: constant(self._titles[place], self._state.type))

    def automaton(self, kind: str, start: Arrival) -> Automaton:
        transitions = tuple(transition for place in self._places for transition in self._leaving(place))
        for sign, left, right in self._semantics.multiplications:
            if min(max(0, one.domain.high - one.domain.low) for one in (left, right)).bit_length() > _FACTOR_BITS:
                message = f"both sides of this '{sign}' range over more than {1 << _FACTOR_BITS:,} values"
                raise LimitError("range", message, locate(sign, self._source), "bound one of them with a guard")
        first = {name: value.domain.sole for name, value in zip(start.place.scope, start.values)}
        variables = [
            Variable(name, one.type, _typed(first.get(name), one.type)) for name, one in self._variables.items()
        ]
        state = Variable(numbered([*self._variables, "state"])[-1], self._state.type, self._titles[start.place])
        ports = [Port(self._nodes[node].name, writes, self._nodes[node].type) for node, writes in self.ports]
        names = numbered([port.name.replace("#", "_") for port in ports])
        named = tuple(port._replace(name=name) for port, name in zip(ports, names))
        scopes = {
            one.value: declaring
            for name, one in self._variables.items()
            if len(declaring := frozenset(self._titles[p] for p in self._places if name in p.scope)) < len(self._places)
        }
        return Automaton(kind, named, (state, *variables), transitions, scopes=scopes)

    def _type(self, domain: Domain) -> Type:
        """A constant takes no bits."""
        return EnumType((domain.sole,)) if isinstance(domain.sole, str) else domain.type(self._semantics.symbols)

    def _leaving(self, place: Place) -> Iterator[Transition]:
        here, symbols = equal(self._state, self._title(place)), self._semantics.symbols
        known = zip(place.scope, self._places[place])
        variables = {name: loaded(self._variables[name], domain, symbols) for name, domain in known}
        for move in self._semantics.moves(place, variables, self._input):
            wiring = self._wirings.get(move.prefix.action)
            if wiring and wiring.involves(self._position):
                ports = [self._port(connection) for connection in wiring.connections(self._position, move.prefix)]
                where = locate(move.prefix.action, self._source)
                datum = Expr("datum", self._nodes[wiring.node].type, value=ports[0])
                sends, arrives = tuple(_sends(move, ports[0], datum.type, where)), move.arrival.condition
                if sends and mentioned(arrives, "fault"):
                    # What follows an action is at fault only if the partners accept its values.
                    arrives = implies(equal(datum, sends[0].value), arrives)
                yield Transition(
                    self._activity(frozenset(ports)),
                    feature(move.prefix.action.value) if move.prefix.optional else None,
                    conjoin([here, move.guard]),
                    conjoin([move.sound, arrives]),
                    sends,
                    tuple(self._updates(place, move.arrival, where)),
                    where=where,
                )
        self.hazards += [conjoin([here, hazard]) for hazard in self._semantics.hazards]
        self._semantics.hazards.clear()

    def _port(self, connection: Connection) -> int:
        return self.ports.setdefault(connection, len(self.ports))

    def _input(self, action: str, position: int) -> Known:
        wiring = self._wirings.get(action)
        if not wiring or not wiring.involves(self._position):
            return loaded(TRUE, Domain(), self._semantics.symbols)
        datum = Expr("datum", self._nodes[wiring.node].type, value=self._port((wiring.node, True)))
        return loaded(arguments(datum)[position], self._ranges.actions[action][position], self._semantics.symbols)

    def _updates(self, source: Place, arrival: Arrival, where: Location) -> Iterator[Assignment]:
        yield Assignment(0, self._title(arrival.place))
        values = dict(zip(arrival.place.scope, arrival.values))
        for name in dict.fromkeys((*source.scope, *values)):
            variable = self._variables[name]
            if name not in values:
                yield Assignment(variable.value, constant(default(variable.type), variable.type))
                continue
            value = values[name].stored(variable.type)
            if value is not variable and not isinstance(self._domains[name].sole, str):
                yield Assignment(variable.value, value, where)


def _sends(move: Move, port: int, type: Type, where: Location) -> Iterator[Assignment]:
    """An input among other values sends what it is given."""
    if any(argument.data != "input" for argument in move.prefix.arguments):
        if isinstance(type, StructType):
            yield Assignment(port, Expr("tuple", type, tuple(map(Known.stored, move.values, type.parts))), where)
        else:
            yield Assignment(port, move.values[0].stored(type), where)


def _typed(value: Value, type: Type) -> Value:
    if value is None:
        return default(type)
    return (KINDS[isinstance(value, str)], value) if isinstance(type, UnionType) else value
