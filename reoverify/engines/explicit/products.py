"""The features of stored states. A family is searched as one system, whose features are cells that never change."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import takewhile

from ...lowering.moves import Move
from ...lowering.terms import FALSE, TRUE, Term
from ...model import expressions
from ...model.expressions import Expr, conjoin, disjoin, feature, negate
from .conditions import ConditionMoves
from .native.expansion import Program
from .native.store import Store
from .search import Search


class StoredProducts:
    """A product is a number: a packed state without all but its features."""

    def __init__(self, search: Search) -> None:
        self._search, terms = search, search.system.terms
        self._features = {name: terms.feature(name) for name in search.system.network.features.names}
        self._bits = {name: int.from_bytes(search.layout.pack({cell: 1})) for name, cell in self._features.items()}
        self._mask = sum(self._bits.values())

    def of(self, state: int) -> int:
        return self._mask and int.from_bytes(self._search.store[state]) & self._mask

    def before(self, states: Iterable[int], limit: Callable[[int], float]) -> Iterator[int]:
        """Those of some ascending states that come before the limit of their product, which may fall meanwhile."""
        return (filter if self._mask else takewhile)(lambda state: state < limit(self.of(state)), states)

    @cached_property
    def all(self) -> set[int]:
        return set(map(self.of, range(self._search.initial))) if self._mask else {0}

    def expression(self, chosen: Set[int]) -> Expr:
        """Among the products, it holds in exactly these."""
        inside, outside, needed = chosen, self.all - chosen, []
        for name, bit in self._bits.items():
            fewer, others = {one & ~bit for one in inside}, {one & ~bit for one in outside}
            if fewer.isdisjoint(others):
                inside, outside = fewer, others
            else:
                needed.append(name)
        return self._separating(needed, inside, outside)

    def _separating(self, names: Sequence[str], inside: Set[int], outside: Set[int]) -> Expr:
        if not inside or not outside:
            return expressions.TRUE if inside else expressions.FALSE
        name, bit, cases = names[0], self._bits[names[0]], []
        for literal, value in ((feature(name), bit), (negate(feature(name)), 0)):
            own = ({one for one in side if one & bit == value} for side in (inside, outside))
            cases.append(conjoin([literal, self._separating(names[1:], *own)]))
        return disjoin(cases)

    @cached_property
    def states(self) -> int:
        """Of the union over the products, once the search is complete."""
        return self._count(TRUE) if self._mask else len(self._search.store)

    @cached_property
    def deadlocks(self) -> int:
        return (
            self._count(ConditionMoves(self._search.system).is_deadlock) if self._mask else self._search.store.deadlocks
        )

    def _count(self, condition: Term) -> int:
        search, distinct = self._search, Store(self._search.layout)
        forgetting = Move((), condition, dict.fromkeys(self._features.values(), FALSE))
        expansion = search.compiled(ConditionMoves(search.system).program(Program([forgetting])))
        for _ in expansion.runs(search.store.states.address, 0, len(search.store)):
            distinct.add(expansion.batch.records.address, expansion.batch.totals.size)
        return len(distinct)
