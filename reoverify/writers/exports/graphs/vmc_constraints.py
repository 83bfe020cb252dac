"""Feature expressions as VMC's constraints on actions."""

from collections.abc import Callable, Mapping

from ....model.expressions import Expr, conjoin, disjoin, negate

Clause = tuple[tuple[str, bool], ...]

_MOST_CLAUSES = 32


class Constraints:
    """`features` gives each feature's action, or its value if all products agree on it.

    A part whose clauses would be too many gets an action of its own from `fresh`, which the features determine.
    """

    def __init__(self, features: Mapping[str, str | bool], fresh: Callable[[], str]) -> None:
        self._features, self._fresh = features, fresh
        self.lines: dict[str, None] = {}
        self.helpers: dict[Expr, str] = {}
        self._known: dict[tuple[Expr, bool], list[Clause]] = {}

    def require(self, expr: Expr) -> None:
        for clause in self._clauses(expr, True):
            self.add(clause)

    def tie(self, action: str, expr: Expr) -> None:
        match self._clauses(expr, True):
            case [((name, on),)]:
                self.lines[f"{action} {'IFF' if on else 'ALT'} {name}"] = None
            case _:
                for holds in (True, False):
                    for clause in self._clauses(expr, holds):
                        self.add(((action, not holds), *clause))

    def add(self, clause: Clause) -> None:
        # OR needs two operands.
        literals = [name if on else f"~{name}" for name, on in clause] * (2 if len(clause) == 1 else 1)
        self.lines[" OR ".join(literals)] = None

    def _clauses(self, expr: Expr, holds: bool) -> list[Clause]:
        if (expr, holds) not in self._known:
            self._known[expr, holds] = list(dict.fromkeys(self._expanded(expr, holds)))
        return self._known[expr, holds]

    def _expanded(self, expr: Expr, holds: bool) -> list[Clause]:
        if expr.op in ("const", "feature"):
            meaning = self._features[expr.value] if expr.op == "feature" else expr.value
            return [((meaning, holds),)] if isinstance(meaning, str) else [] if meaning == holds else [()]
        if expr.op == "not":
            return self._clauses(expr.args[0], not holds)
        if expr.op == "xor":
            one, other = expr.args
            return self._clauses(disjoin([conjoin([one, negate(other)]), conjoin([negate(one), other])]), holds)
        assert expr.op in ("and", "or"), expr.op
        if (expr.op == "and") == holds:
            return [clause for part in expr.args for clause in self._within(part, holds, _MOST_CLAUSES)]
        found: list[Clause] = [()]
        for part in expr.args:
            clauses = self._within(part, holds, _MOST_CLAUSES // max(1, len(found)))
            joined = (tuple(dict.fromkeys(left + right)) for left in found for right in clauses)
            found = [clause for clause in joined if len(dict(clause)) == len(clause)]
        return found

    def _within(self, expr: Expr, holds: bool, most: int) -> list[Clause]:
        if len(clauses := self._clauses(expr, holds)) <= most:
            return clauses
        if expr not in self.helpers:
            self.helpers[expr] = self._fresh()
            self.tie(self.helpers[expr], expr)
        return [((self.helpers[expr], holds),)]
