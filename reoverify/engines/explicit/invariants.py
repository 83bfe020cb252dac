"""Decides that nothing bad is reachable, layer by layer, and weighs violations against run-time errors."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from ...checking.faults import atom_error, risky_atoms
from ...logic.formulas import atoms
from ...lowering.packing import packed
from ...lowering.terms import Term
from ...model.expressions import Expr
from ...model.traces import Evidence, Trace
from ..protocol import Check, Unknown, Verdict
from .conditions import ConditionMoves, Scan
from .native.expansion import Expansion, Program
from .products import StoredProducts
from .search import Search, address_of, records_of
from .traces import fault_at, step_of, trace_to

_MOST_INSTANCES = 100
_MOST_EFFORT = 20_000_000
"""Past either of these, a run in concurrent steps is not worth looking for."""


class Violation(NamedTuple):
    length: int
    """Of a shortest run that shows it."""
    state: int
    needs_step: bool
    which: int = 0
    """Of the state's steps that meet the condition."""


class _Error(NamedTuple):
    depth: int
    state: int
    atom: Expr | None = None
    """The one that faults, unless a step of the model does."""


class _Violations:
    """Those among the states of one search."""

    def __init__(self, search: Search, bad: Term) -> None:
        self._search, self._conditions = search, ConditionMoves(search.system)
        self._steps = self._conditions.with_a_step(bad)
        self._scans = Scan(search, self._conditions.without_a_step(bad)), Scan(search, self._steps)

    def among(self, states: range, chosen: Callable[[Iterator[int]], Iterable[int]]) -> Iterator[Violation]:
        """First those without a step, and then the others. `chosen` picks from the ascending states of each kind."""
        for needs_step, scan in zip((False, True), self._scans):
            for state in chosen(scan.among(states)):
                yield Violation(self._search.store.depth_of(state) + needs_step, state, needs_step)

    @cached_property
    def _last_steps(self) -> Expansion:
        return self._search.compiled(self._conditions.program(Program(self._steps, tagged=True)))

    def before(self, violation: Violation, horizon: int) -> Violation | None:
        """The same with a last step, if there is one, such that all states of its run come before `horizon`."""
        if violation.state >= horizon or not violation.needs_step:
            return violation if violation.state < horizon else None
        store = self._search.store
        records = records_of(self._last_steps, store[violation.state])
        targets = enumerate(store.look_up(address_of(records), len(records), self._last_steps.stride))
        return next((violation._replace(which=which) for which, target in targets if 0 <= target < horizon), None)

    def trace(self, violation: Violation, pack: bool = False) -> Trace:
        search, (_, state, needs_step, which) = self._search, violation
        trace = packed(search.system.network, trace_to(search, state)) if pack else trace_to(search, state)
        last = search.store[state]
        if needs_step:
            record = records_of(self._last_steps, last)[which * self._last_steps.stride :]
            step = step_of(search, self._last_steps, state, record, trace.states[-1])
            trace, last = trace._replace(steps=(*trace.steps, step)), record[: search.layout.size]
        return trace._replace(deadlock=search.is_deadlock(last))


class InvariantCheck:
    """By the rule in the description of `Check`."""

    def __init__(self, search: Search, products: StoredProducts, query: Check, bad: Expr) -> None:
        self._search, self._products, self._query = search, products, query
        system, conditions = search.system, ConditionMoves(search.system)
        self._bad = system.atoms.holds(bad)
        self._violations = _Violations(search, self._bad)
        faults = {atom: system.atoms.meaning(atom).fault for atom in risky_atoms(atoms(query.formula))}
        faulting = {atom: conditions.without_a_step(one) + conditions.with_a_step(one) for atom, one in faults.items()}
        self._faulty_atoms = {atom: Scan(search, moves) for atom, moves in faulting.items() if moves}
        self._may_err = bool(system.faults or self._faulty_atoms)
        self._shortest: dict[int, Violation] = {}
        """By product, for those that are known to fail."""
        self._waiting: list[Violation] = []
        """An error may yet turn out to be as near as the targets of their last steps."""

    def verdict(self) -> Verdict:
        for states in self._search.stretches():
            self._weigh(states)
            if len(self._shortest) == len(self._products.all):
                break
            if self._shortest and self._query.anywhere and not self._may_err:
                break
        failing = self._products.expression(set(self._shortest))
        if not self._shortest or self._query.anywhere:
            return Verdict(failing)
        trace, sequential = self._counterexample(min(self._shortest.values()))
        return Verdict(failing, Evidence("counterexample", trace), sequential=sequential)

    def _weigh(self, states: range) -> None:
        product_of, shortest, errors = self._products.of, self._shortest, self._nearest_errors(states)
        horizons = {product: self._search.store.layer_start(error.depth) for product, error in errors.items()}

        def limit(product: int) -> int:
            return shortest[product].state if product in shortest else horizons.get(product, states.stop)

        waiting, self._waiting = self._waiting, []
        for group in (self._violations.among(states, partial(self._products.before, limit=limit)), waiting):
            for violation in group:
                horizon = horizons.get(product := product_of(violation.state), states.stop)
                if found := self._violations.before(violation, horizon) if self._may_err else violation:
                    shortest[product] = min(found, shortest.get(product, found))
                else:
                    self._waiting.append(violation)
        if unanswered := [error for product, error in errors.items() if product not in shortest]:
            _, state, atom = min(unanswered, key=attrgetter("depth"))
            raise atom_error(atom) if atom else fault_at(self._search, state)

    def _nearest_errors(self, states: range) -> dict[int, _Error]:
        """By product. Within a layer, those of the model come before those of atoms."""
        store, found = self._search.store, dict[int, _Error]()

        def limit(product: int) -> int:
            return store.layer_start(found[product].depth) if product in found else states.stop

        of_atoms = [(atom, scan.among(states)) for atom, scan in self._faulty_atoms.items()]
        for atom, faulty in [(None, self._search.faulty(states)), *of_atoms]:
            for state in self._products.before(faulty, limit):
                found[self._products.of(state)] = _Error(store.depth_of(state), state, atom)
        return found

    def _counterexample(self, violation: Violation) -> tuple[Trace, bool]:
        """Also says whether concurrent steps may give a shorter one."""
        if not self._search.system.moves_coincide or violation.length - violation.needs_step == 0:
            return self._violations.trace(violation), False
        try:
            return self._concurrent_trace(self._products.of(violation.state)), False
        except Unknown:
            return self._violations.trace(violation, pack=True), True

    def _concurrent_trace(self, product: int) -> Trace:
        system, store = self._search.system, self._search.store
        if len(system.network.instances) > _MOST_INSTANCES:
            raise Unknown("too many instances may move at once")
        initial = b"".join(store[k] for k in range(self._search.initial) if self._products.of(k) == product)
        search = Search(system, system.steps, system.faults, initial, _MOST_EFFORT)
        violations = _Violations(search, self._bad)
        for states in search.stretches():
            found = min(violations.among(states, lambda bad: islice(bad, 1)), default=None)
            if search.has_fault(range(states.start, found.state + 1 if found else states.stop)):
                break
            if found:
                return violations.trace(found)
        raise Unknown("concurrent steps meet a run-time error first")
