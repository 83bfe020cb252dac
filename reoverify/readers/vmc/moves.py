"""What a process can do from one place in the text."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from lark import Token

from ... import limits
from ...language.parsing import Syntax
from ...language.vmc_values import number
from ...model.expressions import FALSE, TRUE, Expr, conjoin, disjoin, negate
from ...supervision import checkpoint
from .syntax import Call, Definitions, Guard, Place, Prefix, Sum, Term
from .values import MIRRORED, Known, calculated, literal, relate

Variables = Mapping[str, Known]
"""In the order of their declaration."""

Inputs = Callable[[str, int], Known]
"""What a partner may give at one position of an action."""


class Arrival(NamedTuple):
    condition: Expr
    place: Place
    values: list[Known]


class Move(NamedTuple):
    guard: Expr
    prefix: Prefix
    values: list[Known]
    sound: Expr
    """Faults where the values cannot be computed."""
    arrival: Arrival


class Semantics:
    """A run-time error is a condition that faults, and it comes before the values that rely on it."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions, self.symbols = definitions, definitions.symbol_type
        self.hazards: list[Expr] = []
        """The conditions met so far that may fault before any step is chosen."""
        self.multiplications: list[tuple[Token, Known, Known]] = []
        """The multiplications and divisions met so far."""
        self.outputs: list[tuple[str, int, Known]] = []
        """The values met so far that an action gives, with their positions."""
        self._effort = 0

    def moves(self, place: Place, variables: Variables, inputs: Inputs) -> Iterator[Move]:
        self._effort = 0
        for guard, prefix, inner in self._offers(place, variables, TRUE):
            checks, values, known = list[Expr](), [], dict(inner)
            for position, argument in enumerate(prefix.arguments):
                if argument.data == "input":
                    values.append(inputs(prefix.action.value, position))
                    known[argument.children[0].value] = values[-1]
                else:
                    values.append(self._value(argument, known, checks))
                    self.outputs.append((prefix.action.value, position, values[-1]))
                    if len(known) == len(inner):
                        self._checked(guard, checks)
            if not any(value.domain.is_empty for value in values):
                for arrival in self.arrivals(prefix.then, known):
                    yield Move(guard, prefix, values, conjoin(checks), arrival)

    def _offers(self, term: Term, variables: Variables, guard: Expr) -> Iterator[tuple[Expr, Prefix, Variables]]:
        self._spend()
        checks: list[Expr] = []
        if isinstance(term, Prefix):
            yield guard, term, variables
        elif isinstance(term, Sum):
            for summand in term.summands:
                yield from self._offers(summand, variables, guard)
        elif isinstance(term, Call):
            body, inner = self._entered(term, variables, checks)
            yield from self._offers(body, inner, self._checked(guard, checks))
        elif isinstance(term, Guard):
            test, inner = self._tested(term, variables, checks)
            guard = self._checked(guard, checks)
            if test is not FALSE:
                yield from self._offers(term.then, inner, conjoin([guard, test]))

    def _checked(self, guard: Expr, checks: list[Expr]) -> Expr:
        if checks:
            self.hazards.append(guard := conjoin([guard, *checks]))
        return guard

    def arrivals(self, term: Term, variables: Variables) -> Iterator[Arrival]:
        """Enters calls and decides guards until a place is in front."""
        checks: list[Expr] = []
        while not isinstance(term, Place):
            self._spend()
            if isinstance(term, Call):
                term, variables = self._entered(term, variables, checks)
                continue
            test, inner = self._tested(term, variables, checks)
            if test is not TRUE:
                yield Arrival(conjoin([*checks, negate(test)]), term.otherwise, list(variables.values()))
            if test is FALSE:
                return
            term, variables = term.then, inner
            checks.append(test)
        yield Arrival(conjoin(checks), term, list(variables.values()))

    def _spend(self) -> None:
        checkpoint()
        self._effort += 1
        if self._effort > limits.EXPANSION:
            raise limits.too_many("choices in one state")

    def _entered(self, call: Call, variables: Variables, checks: list[Expr]) -> tuple[Term, Variables]:
        values = [self._value(argument, variables, checks) for argument in call.arguments]
        return self._definitions.bodies[call.name], dict(zip(self._definitions.parameters[call.name], values))

    def _tested(self, guard: Guard, variables: Variables, checks: list[Expr]) -> tuple[Expr, Variables]:
        """The guard's condition, and what is known of the variables behind it."""
        relation = guard.relation.replace("!", "/")
        left, right = (self._value(side, variables, checks) for side in (guard.left, guard.right))
        inner = dict(variables)
        for side, how, other in ((guard.left, relation, right), (guard.right, MIRRORED[relation], left)):
            if side.data == "name" and (name := side.children[0].value) in inner:
                if (domain := inner[name].domain.related(how, other.domain)).is_empty:
                    return FALSE, variables
                inner[name] = inner[name].within(domain, self.symbols)
        return relate(relation, left, right), inner

    def _value(self, syntax: Syntax, variables: Variables, checks: list[Expr]) -> Known:
        if syntax.data == "number":
            return literal(number(syntax), self.symbols)
        if syntax.data == "name":
            return variables.get(name := syntax.children[0].value) or literal(name, self.symbols)
        *operands, right = (self._value(operand, variables, checks) for operand in syntax.children[::2])
        for left, sign in reversed(list(zip(operands, syntax.children[1::2]))):
            where = self._definitions.locate(sign)
            demands = {f"'{sign}' is applied to a symbol": conjoin([left.is_number, right.is_number])}
            if sign == "/":
                demands["division by zero"] = relate("/=", right, literal(0, self.symbols))
            for fault, demand in demands.items():
                if demand is not TRUE:
                    checks.append(disjoin([demand, Expr("fault", value=fault, where=where)]))
            if sign in "*/":
                self.multiplications.append((sign, left, right))
            right = calculated(sign, left, right, self.symbols)
            if max(-right.domain.low, right.domain.high).bit_length() > limits.DATA_BITS:
                raise limits.too_many_bits(where)
        return right
