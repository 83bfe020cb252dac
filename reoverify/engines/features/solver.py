"""Answers about the products of one feature model. All that goes in or comes out is plain data."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

from ...model.expressions import TRUE, Expr, conjoin, constant, mentioned
from ...model.families.feature_findings import FeatureFindings
from ...model.network import Network
from . import FEW_FEATURES
from .clauses import Clauses
from .description import Description

if TYPE_CHECKING:
    from ..bdd.core.diagrams import Bdd
    from .diagrams import Diagrams
    from .sat import Sat

Product = frozenset[str]


class FeatureSolver:
    """A `condition` is an expression over features, and stands for the products that satisfy it.

    A model with a small diagram is answered from that, and any other from its clauses. Each library is imported
    only when a question needs it.
    """

    def __init__(self, network: Network) -> None:
        self._network, self._features = network, network.features
        self._listing: tuple[Hashable, Iterator[Product]] = None, iter(())

    def exists(self, condition: Expr) -> bool:
        if (members := self._diagram(condition)) is not None:
            return bool(members)
        return self._sat.solve([self._sat.encoding.literal(condition)])

    def has_diagram(self) -> bool:
        """Then a count takes no time to speak of."""
        return self._allowed is not None

    def count(self, condition: Expr) -> int:
        if (members := self._diagram(condition)) is not None:
            return self._diagrams.count(members)
        from .counting import count

        return count(self._fresh_sat(condition))

    def listed(self, condition: Expr, start: int, stop: int, ticket: Hashable) -> list[Product]:
        """A stretch of the list. A call with the ticket of the last one goes on where that stopped."""
        at, products = self._listing
        self._listing = None, iter(())
        if at != (ticket, start):
            products = islice(self._all(condition), start, None)
        found = list(islice(products, stop - start))
        self._listing = (ticket, stop), products
        return found

    def sample(self, condition: Expr, size: int, seed: int | None) -> list[Product]:
        if (members := self._diagram(condition)) is not None:
            return list(self._diagrams.ranked(members, _ranks(self._diagrams.count(members), size, seed)))
        from .counting import Models

        models = Models(self._fresh_sat(condition))
        return [self._product(models.numbered(rank)) for rank in _ranks(models.count, size, seed)]

    def pairwise(self, condition: Expr) -> list[Product]:
        from .pairwise import covering

        return list(map(self._product, covering(self._fresh_sat(condition), len(self._features.names))))

    def findings(self) -> FeatureFindings:
        from .anomalies import analyse

        return analyse(self._features, self._propositional)

    def projection(self, kept: Collection[str]) -> tuple[Expr, ...]:
        """Constraints on these features that allow just the choices which some product makes.

        They are many and small where possible, because engines order their variables by what belongs together.
        """
        own, others = self._projected(kept)
        return (*own, *filter(lambda one: one is not TRUE, map(self._diagrams.expression, others)))

    def describe(self, condition: Expr, among: Expr) -> Description | Expr:
        """In a large model, only the features that the two mention are used, since that needs no whole diagram."""
        diagrams, names = self._diagrams, self._features.names
        if len(names) > FEW_FEATURES:
            used = set(mentioned(conjoin([condition, among]), "feature"))
            names = tuple(name for name in names if name in used)
        own, others = self._projected(names)
        return diagrams.describe(
            diagrams.of(condition), diagrams.manager.all([*diagrams.parts([*own, among]), *others]), names
        )

    def _projected(self, kept: Collection[str]) -> tuple[list[Expr], list["Bdd"]]:
        """The constraints that mention nothing else, and what the others demand of the features `kept`."""
        diagrams, shown, own, others = self._diagrams, set(kept), list[Expr](), list[Expr]()
        for constraint in self._features.constraints:
            (own if shown.issuperset(mentioned(constraint, "feature")) else others).append(constraint)
        if not others:
            return own, []
        if len(self._features.names) <= FEW_FEATURES:
            hidden = diagrams.manager.cube(level for level, name in diagrams.names.items() if name not in shown)
            return own, [diagrams.manager.all(diagrams.parts(others)).exists(hidden)]
        if not (kept and self._sat.solve()):
            return own, [diagrams.of(constant(self._sat.solve()))]
        from .projection import projected

        return own, projected(diagrams, others, kept, self._sat, self._backbone)

    def _all(self, condition: Expr) -> Iterator[Product]:
        if (members := self._diagram(condition)) is not None:
            return self._diagrams.members(members)
        return map(self._product, self._fresh_sat(condition).models(len(self._features.names)))

    def _product(self, literals: Iterable[int]) -> Product:
        names = self._features.names
        return frozenset(names[literal - 1] for literal in literals if 0 < literal <= len(names))

    @cached_property
    def _diagrams(self) -> "Diagrams":
        from .diagrams import Diagrams, feature_order

        return Diagrams(feature_order(self._network))

    @cached_property
    def _allowed(self) -> "Bdd | None":
        """The diagram of the whole model, if it is small."""
        from .diagrams import conjunction, fits

        constraints, diagrams = self._features.constraints, self._diagrams
        return conjunction(diagrams.parts(constraints)) if fits(list(diagrams.levels), constraints) else None

    def _diagram(self, condition: Expr) -> "Bdd | None":
        return None if self._allowed is None else self._allowed & self._diagrams.of(condition)

    def _propositional(self, comparison: Expr) -> Expr:
        return self._diagrams.expression(self._diagrams.of(comparison))

    @cached_property
    def _sat(self) -> "Sat":
        return self._fresh_sat(TRUE)

    @cached_property
    def _backbone(self) -> set[int]:
        return set(self._sat.backbone(len(self._features.names)))

    def _fresh_sat(self, condition: Expr) -> "Sat":
        from .sat import Sat

        encoding = Clauses(self._propositional, self._features.names)
        for constraint in (*self._features.constraints, condition):
            encoding.require(constraint)
        return Sat(encoding)


def _ranks(count: int, size: int, seed: int | None) -> list[int]:
    """Distinct numbers below `count`, in random order. `Random.sample` takes no range of more than 2^63."""
    random, found = Random(seed), dict[int, None]()
    if count <= 2 * size:
        return random.sample(range(count), min(size, count))
    while len(found) < size:
        found[random.randrange(count)] = None
    return list(found)
