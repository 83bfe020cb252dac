"""A block of statements as simultaneous updates, by symbolic execution.

The branches of an `if` are merged again. Each value of a `choose` makes a transition of its own, as a `for` would.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from lark import Token

from .... import limits
from ....errors import InputError
from ....language.checker import as_condition, as_expr, check_unused, meaning, typed
from ....language.encoding.probes import Probes
from ....language.encoding.terms import fault, outside
from ....language.parsing import Syntax
from ....language.printing import unparse
from ....language.rules.ranges import turns
from ....language.scopes import Cases, Scope, Untyped
from ....model.automata import Assignment
from ....model.expressions import FALSE, TRUE, Expr, conjoin, constant, disjoin, implies, mentioned, negate
from ....model.substitution import substitute
from ....model.types import BOOL, size, values
from ....supervision import checkpoint
from .items import define_let
from .updates import Place, free_value, overlap, read_place, replaced


class _Before(Expr):
    """A variable before the step. As the type checker gives it, it stands for the value at that statement."""

    __slots__ = ()


class _Write(NamedTuple):
    place: Place
    value: Expr
    condition: Expr = TRUE


class _Condition(NamedTuple):
    """Where it is false, the transition is not enabled. It may also be a run-time error."""

    expr: Expr
    stored: int | None = None
    """The variable, if this only checks an assignment to it."""


class _Run(NamedTuple):
    """One way through the statements so far. All that it holds is over the state before the step."""

    values: Mapping[int, Expr]
    """Of the variables that were assigned."""
    writes: tuple[_Write, ...] = ()
    conditions: tuple[_Condition, ...] = ()
    free: tuple[Place, ...] = ()
    """The places that hold their own next value, from a `:= ?`."""

    @property
    def is_blocked(self) -> bool:
        """It goes no further, but what it did so far may be a run-time error."""
        return bool(self.conditions) and self.conditions[-1].expr is FALSE

    def value(self, variable: Expr) -> Expr:
        return self.values.get(variable.value) or _Before("var", variable.type, value=variable.value)

    def writing(self, write: _Write) -> "_Run":
        variable = write.place.variable
        before = self.value(variable)
        changed = {**self.values, variable.value: replaced(before, write.place.steps, write.value, write.condition)}
        return self._replace(values=changed, writes=(*self.writes, write))

    def requiring(self, expr: Expr, stored: int | None = None) -> "_Run":
        return self if expr is TRUE else self._replace(conditions=(*self.conditions, _Condition(expr, stored)))


class _NotFree(Exception):
    """The `:= ?` of this variable is not simply its next value: it is overwritten, or decides what the block does."""


def run_block(
    block: Syntax, scope: Scope, active_ports: frozenset[int]
) -> list[tuple[list[Expr], tuple[Assignment, ...]]]:
    """For each transition that the block makes: its conditions in order, and its updates."""
    listed: set[int] = set()
    while True:
        try:
            runs = _Block(Probes(active_ports), listed).actions(block, _Run({}), scope)
            if tested := mentioned(Expr("and", args=tuple(one.expr for run in runs for one in run.conditions)), "next"):
                raise _NotFree(tested[0])
            return list(map(_finished, runs))
        except _NotFree as error:
            listed.add(error.args[0])


def _finished(run: _Run) -> tuple[list[Expr], tuple[Assignment, ...]]:
    conditions, writes = list(run.conditions), Counter(write.place.variable.value for write in run.writes)
    # The update checks a variable's only assignment itself, and can name the value that does not fit.
    while conditions and writes[conditions[-1].stored] == 1:
        conditions.pop()
    places = {write.place.variable.value: write.place.where for write in run.writes}
    updates = tuple(Assignment(variable, value, places[variable]) for variable, value in run.values.items())
    return [condition.expr for condition in conditions], updates


_Branch = Callable[[_Run], list[_Run]]


class _Block:
    def __init__(self, probes: Probes, listed: set[int]) -> None:
        self._probes, self._listed = probes, listed
        self._settled: set[Expr] = set()
        """What is over the state before the step already, such as the value of a `let`."""

    def actions(self, block: Syntax | None, run: _Run, scope: Scope) -> list[_Run]:
        ways = [(run, scope)]
        for statement in [] if block is None else block.children if block.data == "actions" else [block]:
            execute = getattr(self, f"_{statement.data}")
            ways = _at_most(
                (way for one in ways for way in ([one] if one[0].is_blocked else execute(statement, *one))),
                statement,
                scope,
            )
        return [run for run, _ in ways]

    def _now(self, expr: Expr, run: _Run) -> Expr:
        def current(part: Expr) -> Expr | None:
            if part in self._settled or isinstance(part, _Before):
                return part
            return run.value(part) if part.op == "var" else None

        self._settled.add(found := substitute(expr, current))
        return found

    def _evaluating(self, expr: Expr, run: _Run) -> tuple[Expr, _Run]:
        return self._now(expr, run), run.requiring(self._now(self._probes.evaluates(expr), run))

    def _store(self, statement: Syntax, run: _Run, scope: Scope) -> Iterable[tuple[_Run, Scope]]:
        target, right = statement.children
        written = read_place(target, scope)
        if isinstance(written.variable, _Before):
            raise scope.error("type", f"'{unparse(target)}' is not a variable, so it cannot be assigned", target)
        steps = (
            Expr(
                step.op,
                step.type,
                (step.args[0], *(self._now(one, run) for one in step.args[1:])),
                step.value,
                step.where,
            )
            for step in written.steps
        )
        place, variable = written._replace(steps=tuple(steps)), written.variable.value
        if any(other.variable.value == variable and overlap(place, other) for other in run.free):
            raise _NotFree(variable)
        value = None if isinstance(right, Token) else as_expr(right, scope, place.type)
        run = run.requiring(self._now(self._storable(written, value, unparse(target)), run), variable)
        if value:
            return [(run.writing(_Write(place, self._now(value, run))), scope)]
        if variable not in self._listed:
            return [(run.writing(_Write(place, free_value(place)))._replace(free=(*run.free, place)), scope)]
        if size(place.type) > limits.EXPANSION:
            raise limits.too_many("transitions", place.where)
        return ((run.writing(_Write(place, constant(one, place.type))), scope) for one in values(place.type))

    def _storable(self, place: Place, value: Expr | None, text: str) -> Expr:
        probes = self._probes
        defined = [probes.evaluates(step) for step in place.steps if step.op == "index"]
        defined += [probes.defined(one) for step in place.steps for one in step.args[1:]]
        if value:
            beyond = fault(f"the value for {text} would be outside {place.type}", BOOL, place.where)
            defined += [probes.defined(value), disjoin([negate(outside(value, place.type, probes.estimate)), beyond])]
        silent = f"the value for {text} comes from a silent port or the wrong member of a union"
        return disjoin([conjoin(defined), fault(silent, BOOL, place.where)])

    def _let(self, statement: Syntax, run: _Run, scope: Scope) -> Iterable[tuple[_Run, Scope]]:
        _, word, parameters, body = statement.children
        found: Any = define_let(statement, scope) if parameters else meaning(body, scope)
        if isinstance(found, Untyped | Cases):
            with suppress(InputError):
                found = typed(found, body, scope)
        checked = self._evaluating(found, run)[1] if isinstance(found, Expr) else run
        return [(checked, scope.with_names({str(word): self._present(found, run)}))]

    def _present(self, found: Any, run: _Run) -> Any:
        """A meaning, such that later statements do not change it."""
        match found:
            case Expr():
                return self._now(found, run)
            case Untyped():
                return found._replace(typed=lambda type: self._now(found.typed(type), run), members=None, by_let=True)
            case Cases(selector, options, where):
                settled = [(self._now(case, run), self._present(one, run)) for case, one in options]
                return Cases(self._now(selector, run), settled, where)
            case dict():
                return {key: self._present(one, run) for key, one in found.items()}
        return found

    def _assertion(self, statement: Syntax, run: _Run, scope: Scope) -> Iterable[tuple[_Run, Scope]]:
        claim = statement.children[1]
        failure = fault(f"the assertion {unparse(claim)} fails", BOOL, scope.locate(statement))
        return [(run.requiring(disjoin([self._now(as_condition(claim, scope), run), failure])), scope)]

    def _choose(self, statement: Syntax, run: _Run, scope: Scope) -> Iterable[tuple[_Run, Scope]]:
        _, word, _, over, wish = statement.children
        possible = False
        for turn in turns(word, over, scope):
            condition = conjoin([turn.condition, as_condition(wish, turn.scope) if wish else TRUE])
            if (condition := self._now(condition, run)) is not FALSE:
                possible = True
                yield run.requiring(condition), turn.scope
        if not possible:
            yield run.requiring(FALSE), scope

    def _guarded(self, statement: Syntax, run: _Run, scope: Scope) -> Iterable[tuple[_Run, Scope]]:
        _, test, then, otherwise = statement.children
        condition, run = self._evaluating(as_condition(test, scope), run)
        if condition.op == "const" and (skipped := otherwise if condition.value else then):
            check_unused(lambda block, unused: self.actions(block, _Run(run.values), unused), skipped, scope)
        branches = (partial(self.actions, block, scope=scope) for block in (then, otherwise))
        return ((one, scope) for one in _branching(run, condition, *branches))

    def _iterate(self, statement: Syntax, run: _Run, scope: Scope) -> Iterable[tuple[_Run, Scope]]:
        _, word, _, over, body = statement.children
        # The range is that at the start of the loop, whatever the body assigns.
        runs = [run]
        for turn in turns(word, over, scope):
            condition, repeat = self._now(turn.condition, run), partial(self.actions, body, scope=turn.scope)
            evaluated = self._now(self._probes.evaluates(turn.condition), run)
            longer = (
                after
                for one in runs
                for after in _branching(one.requiring(evaluated), condition, repeat, lambda same: [same])
            )
            runs = _at_most(longer, statement, scope)
        return ((one, scope) for one in runs)


def _branching(run: _Run, condition: Expr, then: _Branch, otherwise: _Branch) -> list[_Run]:
    if condition.op == "const":
        return (then if condition.value else otherwise)(run)
    start = _Run(run.values, free=run.free)
    sides = [(condition, then(start)), (negate(condition), otherwise(start))]
    if any(len(ends) != 1 for _, ends in sides):
        return [_followed(run.requiring(when), end, TRUE) for when, ends in sides for end in ends]
    for when, (end,) in sides:
        run = _followed(run, end, when)
    return [run]


def _followed(run: _Run, branch: _Run, when: Expr) -> _Run:
    """`run`, and then what the branch did, if `when` holds."""
    for expr, stored in branch.conditions:
        run = run.requiring(implies(when, expr), stored)
    for write in branch.writes:
        run = run.writing(write._replace(condition=conjoin([when, write.condition])))
    return run._replace(free=tuple(dict.fromkeys((*run.free, *branch.free))))


def _at_most(ways: Iterable[Any], statement: Syntax, scope: Scope) -> list[Any]:
    found = []
    for way in ways:
        checkpoint()
        found.append(way)
        if len(found) > limits.EXPANSION:
            raise limits.too_many("transitions", scope.locate(statement))
    return found
