"""Sets of products: counted, listed and described without ever walking through them."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from ..model.expressions import Expr, conjoin, constant, disjoin, feature, negate
from ..supervision import supervised
from ..symbolic.diagrams import Bdd
from ..symbolic.encoding import Encoding

Cubes = list[tuple[tuple[int, bool], ...]]
"""A disjunction of conjunctions of features, by level, that are on or off."""

_MOST_CUBES = 20_000


class _TooLong(Exception):
    pass


class Products:
    """Some of the products of a family. Each is the frozenset of its features' names."""

    def __init__(self, encoding: Encoding, members: Bdd, family: Bdd) -> None:
        self._encoding, self._space, self._family = encoding, encoding.space, family
        self.members = members & family
        self._names = {level: name for name, level in encoding.layout.features.items()}

    @cached_property
    def count(self) -> int:
        return self._space.count(self.members, len(self._names))

    def __bool__(self) -> bool:
        return bool(self.members)

    def __iter__(self) -> Iterator[frozenset[str]]:
        return map(self._encoding.product_of, self._space.members(self.members, self._names))

    def __contains__(self, product: frozenset[str]) -> bool:
        return self._encoding.product_point(product) <= self.members

    def __invert__(self) -> "Products":
        return Products(self._encoding, ~self.members, self._family)

    def among(self, others: "Products") -> "Products":
        """Those that are in `others`, described as if there were no further products."""
        return Products(self._encoding, self.members, others.members)

    def __repr__(self) -> str:
        return f"<Products: {self}>"

    def __str__(self) -> str:
        """A short feature expression that, within the feature model, describes exactly these products."""
        if (found := self.normal_form) is None:
            return f"(a condition on {len(self.members.support())} features, too long to print)"
        disjunctive, cubes = found
        inner, outer = (" & ", " | ") if disjunctive else (" | ", " & ")
        groups = [[("" if on else "!") + self._spelling(level) for level, on in cube] for cube in cubes]
        if not groups or not groups[0]:
            return "true" if bool(groups) == disjunctive else "false"
        return outer.join(f"({inner.join(g)})" if len(g) > 1 and len(groups) > 1 else inner.join(g) for g in groups)

    def _spelling(self, level: int) -> str:
        name = self._names[level]
        return name if name.partition("[")[0].isidentifier() else f'"{name}"'

    @cached_property
    def expression(self) -> Expr:
        """What `str` spells. Where that is too long, an expression whose shared parts follow the diagram."""
        if self.normal_form is None:

            @cache
            def convert(function: Bdd) -> Expr:
                if (level := function.top()) is None:
                    return constant(bool(function))
                selected, (on, off) = feature(self._names[level]), map(convert, function.branches())
                return disjoin([conjoin([on, selected]), conjoin([off, negate(selected)])])

            return convert(self.members)
        disjunctive, cubes = self.normal_form
        inner, outer = (conjoin, disjoin) if disjunctive else (disjoin, conjoin)
        literals = ([(feature(self._names[level]), on) for level, on in cube] for cube in cubes)
        return outer(inner(one if on else negate(one) for one, on in cube) for cube in literals)

    def to_sympy(self) -> Any:
        """The same expression in SymPy, with a symbol for each feature."""
        from sympy import And, Not, Or, Symbol, sympify

        @cache
        def convert(expr: Expr) -> Any:
            if not expr.args:
                return Symbol(expr.value) if expr.op == "feature" else sympify(expr.value)
            return {"and": And, "or": Or, "not": Not}[expr.op](*map(convert, expr.args))

        return supervised(lambda: convert(self.expression))

    @cached_property
    def normal_form(self) -> tuple[bool, Cubes] | None:
        """The shorter of a disjunctive (True) and a conjunctive (False) form; None if both are very long."""
        inside, outside = self._without_needless_features()
        forms: list[tuple[bool, Cubes]] = []
        most = _MOST_CUBES
        for disjunctive, (lower, upper) in ((True, (inside, ~outside)), (False, (outside, ~inside))):
            try:
                cubes = self._cover(lower, upper, {}, most)[0]
            except _TooLong:
                continue
            forms.append((disjunctive, cubes if disjunctive else [tuple((k, not on) for k, on in c) for c in cubes]))
            most = min(most, sum(map(len, cubes)) + 1)
        if not forms:
            return None
        disjunctive, cubes = min(forms, key=lambda form: sum(map(len, form[1])))
        rank = {self._encoding.layout.features[name]: k for k, name in enumerate(self._encoding.network.features.names)}
        cubes = [tuple(sorted(cube, key=lambda literal: rank[literal[0]])) for cube in cubes]
        return disjunctive, sorted(cubes, key=lambda cube: [rank[level] for level, _ in cube])

    def _without_needless_features(self) -> tuple[Bdd, Bdd]:
        """These products and the others, over as few features as still tell them apart."""
        inside, outside = self.members, self._family - self.members
        features = self._encoding.layout.features
        # Only where the feature model ties features together is there any choice.
        tied = self._family.support()
        pending = [[features[name] for name in self._encoding.network.features.names if features[name] in tied]]
        while pending:
            self._space.tidy()
            cube = self._space.cube(levels := pending.pop())
            if not inside.exists(cube) & outside.exists(cube):
                inside, outside = inside.exists(cube), outside.exists(cube)
            elif len(levels) > 1:
                pending += [levels[: len(levels) // 2], levels[len(levels) // 2 :]]
        return inside, outside

    def _cover(
        self, lower: Bdd, upper: Bdd, known: dict[tuple[Bdd, Bdd], tuple[Cubes, Bdd]], most: int
    ) -> tuple[Cubes, Bdd]:
        """An irredundant sum of products between two bounds, and its function (Minato and Morreale)."""
        if not lower or upper == self._space.true:
            return ([()], upper) if lower else ([], lower)
        if (lower, upper) not in known:
            self._space.tidy()
            level = min(lower.top() or self._space.levels, upper.top() or self._space.levels)
            (on_low, off_low), (on_up, off_up) = (f.branches() if f.top() == level else (f, f) for f in (lower, upper))
            on, on_function = self._cover(on_low - off_up, on_up, known, most)
            off, off_function = self._cover(off_low - on_up, off_up, known, most)
            rest, rest_function = self._cover(
                (on_low - on_function) | (off_low - off_function), on_up & off_up, known, most
            )
            cubes = [((level, value), *cube) for value, found in ((True, on), (False, off)) for cube in found] + rest
            if len(cubes) > most:
                raise _TooLong
            known[lower, upper] = cubes, self._space.bit(level).ite(on_function, off_function) | rest_function
        return known[lower, upper]
