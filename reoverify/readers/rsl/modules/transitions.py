"""The transitions of a module. One that is written may become several, which share its name and its place."""

from collections.abc import Iterator, Sequence

from .... import limits
from ....errors import InputError, Location
from ....language.checker import as_condition, check_unused
from ....language.collecting import Errors
from ....language.parsing import Syntax, present
from ....language.scopes import Scope
from ....model.automata import Port, Transition, guarded_transition
from ....model.estimates import Estimator
from ....model.expressions import FALSE, TRUE, Expr, conjoin, conjuncts, equal, implies, only, speaks_of_step
from ....supervision import checkpoint
from .blocks import run_block
from .flows import read_flows
from .items import Placed, placed
from .updates import read_updates


def read_transitions(
    items: list[Syntax], scope: Scope, ports: Sequence[Port], blame: Location | None, errors: Errors
) -> list[Transition]:
    """Leaves out those that add to the `errors`."""
    found: list[Transition] = []
    broken: set[int] = set()
    for item in items:
        with errors.collecting():
            for copy in placed([item], scope, "transition"):
                checkpoint()
                if id(copy.syntax) not in broken:
                    try:
                        found += _named(copy, ports, blame or scope.locate(copy.syntax), blame)
                    except InputError as error:
                        errors.add(error)
                        broken.add(id(copy.syntax))
                if len(found) > limits.TERMS:
                    raise limits.too_many_terms(scope.locate(copy.syntax))
    return found


def _named(copy: Placed, ports: Sequence[Port], where: Location, blame: Location | None) -> Iterator[Transition]:
    name, fallback = copy.syntax.children[:2]
    for transition in _variants(copy, ports):
        sends = tuple(send._replace(where=blame or send.where or where) for send in transition.sends)
        yield transition._replace(sends=sends, name=name and name + copy.indices, fallback=bool(fallback), where=where)


def _variants(copy: Placed, ports: Sequence[Port]) -> list[Transition]:
    """At least one, even if it is never enabled, so that its name exists and `lint` finds it."""
    syntax, scope, conditions, _ = copy
    state = syntax.children[2]
    guard = conjoin([*conditions, TRUE if state is None else as_condition(state, scope)])
    if speaks_of_step(guard):
        raise scope.error("type", "a state guard cannot read ports", state or syntax, "move that part inside -[ … ]->")
    try:
        found = list(_effects(syntax, scope, guard, ports))
    except InputError:
        # `i + 1 < n -[ {B[i + 1]} ]->` is dead for the last i, and needs no such port.
        if FALSE not in conjuncts(guard):
            raise
        check_unused(lambda _, unused: list(_effects(syntax, unused, guard, ports)), syntax, scope)
        found = []
    return found or [guarded_transition(ports, conjoin([guard, FALSE]), only([]))]


def _effects(syntax: Syntax, scope: Scope, guard: Expr, ports: Sequence[Port]) -> Iterator[Transition]:
    io, effect = syntax.children[4:]
    for flow in read_flows(io, scope, ports):
        start = guarded_transition(ports, conjoin([guard, flow.guard]), flow.condition)
        start = _with_conditions(start, flow.checks, ports)
        if effect.data == "updates":
            yield start._replace(updates=tuple(read_updates(present(effect.children), flow.scope)))
        else:
            known = start.activity.value if start.activity.op == "only" else frozenset()
            for conditions, updates in run_block(effect, scope, known):
                yield _with_conditions(start, conditions, ports)._replace(updates=updates)


def _with_conditions(transition: Transition, conditions: Sequence[Expr], ports: Sequence[Port]) -> Transition:
    """The first conditions of a block join the guard or the constraint, up to one that may be an error."""
    estimate, guard, constraint = Estimator(), [transition.guard], [transition.constraint]
    for position, condition in enumerate(conditions):
        if estimate(condition).faults:
            # A block runs only in a step that happens, with the data that are sent; but constraints come before sends.
            sent = conjoin(
                equal(Expr("datum", ports[port].type, value=port), value) for port, value, _ in transition.sends
            )
            constraint.append(implies(sent, conjoin(conditions[position:])))
            break
        (constraint if speaks_of_step(condition) else guard).append(condition)
    return transition._replace(guard=conjoin(guard), constraint=conjoin(constraint))
