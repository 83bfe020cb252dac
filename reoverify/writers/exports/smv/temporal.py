"""Our formulas as those of NuSMV's LTL and CTL, on a model in which each deadlock has a loop."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import assert_never

from ....logic.formulas import Atom, FairGlobally, Formula, Not, Or, Path, Reach, neg
from ....logic.streams import Nfa
from ....lowering.builder import Terms
from ....lowering.terms import FALSE, OF_STEP, TRUE, Kind, Term
from ....model import expressions
from ....model.expressions import Expr, is_enabled
from .enabledness import Unsayable

_DUALS = {"&": "|", "X": "X", "G": "F", "U": "V", "AX": "EX", "AG": "EF", "AF": "EG"}
_DUALS |= {dual: op for op, dual in _DUALS.items()}
_LONGEST_TEXT = 100_000


@dataclass(frozen=True, eq=False)
class Operator:
    """`op` is as NuSMV spells it, or `EU`."""

    op: str
    parts: tuple["Spec", ...]


Spec = Term | Operator


class Translation:
    def __init__(self, terms: Terms, lowered: Callable[[Expr], Term]) -> None:
        self._terms, self._lowered = terms, lowered
        self.of_path: Callable[[Path], Spec] = cache(self._path)
        self.of_formula: Callable[[Formula], Spec] = cache(self._formula)
        self.negation: Callable[[Spec], Spec] = cache(self._negation)

    def _negation(self, spec: Spec) -> Spec:
        if isinstance(spec, Term):
            return self._terms.not_(spec)
        if spec.op in _DUALS:
            return Operator(_DUALS[spec.op], tuple(map(self.negation, spec.parts)))
        return spec.parts[0] if spec.op == "!" else Operator("!", (spec,))

    def any(self, specs: Iterable[Spec]) -> Spec:
        parts = list(specs)
        plain = self._terms.any(part for part in parts if isinstance(part, Term))
        kept: list[Spec] = [] if plain is FALSE else [plain]
        kept += (part for part in parts if isinstance(part, Operator))
        return plain if plain is TRUE or not kept else kept[0] if len(kept) == 1 else Operator("|", tuple(kept))

    def all(self, specs: Iterable[Spec]) -> Spec:
        return self.negation(self.any(map(self.negation, specs)))

    def _path(self, path: Path) -> Spec:
        parts = [self.of_path(part) for part in path.parts]
        match path.op:
            case "atom":
                return self._lowered(path.atom)
            case "and":
                return self.all(parts)
            case "or":
                return self.any(parts)
            case "next":
                return Operator("X", (parts[0],))
            case "until":
                return self._until(*parts)
            case "release":
                return self.negation(self._until(*map(self.negation, parts)))
            case "some":
                return self._after(path.steps, parts[0])
            case "every":
                return self.negation(self._after(path.steps, self.negation(parts[0])))
            case "state":
                raise Unsayable("mixes LTL with CTL")
        assert_never(path.op)

    def _until(self, hold: Spec, goal: Spec) -> Spec:
        return Operator("F", (goal,)) if hold is TRUE else Operator("U", (hold, goal))

    def _after(self, steps: Nfa | None, goal: Spec, real: Expr = expressions.TRUE) -> Spec:
        """Each of the steps also satisfies `real`."""

        def lowered(letter: Expr) -> Term:
            return self._lowered(expressions.conjoin([letter, real]))

        def step(letter: Expr, then: Spec) -> Spec:
            return self.all([lowered(letter), then if then in (TRUE, FALSE) else Operator("X", (then,))])

        assert steps
        return self._along(steps, goal, step, lambda letter, then: self._until(lowered(letter), then))

    def of_some_run(self, formula: Formula) -> Spec:
        """The LTL formula that some run satisfies exactly where this one holds, as for `<true* . a . b> true`."""
        match formula:
            case Reach(steps, goal, Atom(expressions.TRUE)):
                return self._after(steps, self.of_some_run(goal), expressions.negate(expressions.STOPPED))
            case Or(parts):
                return self.any(map(self.of_some_run, parts))
            case Not(Or(parts)):
                specs = [self.of_some_run(neg(part)) for part in parts]
                _refuse_steps(
                    sum(isinstance(one, Operator) or bool(one.kinds & (OF_STEP | Kind.STOPPED)) for one in specs) > 1
                )
                return self.all(specs)
        _refuse_steps(isinstance(spec := self.of_formula(formula), Operator))
        return spec

    def _along(
        self, steps: Nfa, goal: Spec, step: Callable[[Expr, Spec], Spec], loop: Callable[[Expr, Spec], Spec]
    ) -> Spec:
        """For an automaton whose only cycles are loops."""
        known: dict[int, Spec | None] = {0: goal}

        def at(state: int) -> Spec:
            if state not in known:
                known[state], edges = None, steps.edges[state]
                ways = (step(letter, at(to)) if letter else at(to) for letter, to in edges if to != state)
                found, loops = self.any(ways), [letter for letter, to in edges if to == state and letter]
                known[state] = loop(expressions.disjoin(loops), found) if loops else found
            if (spec := known[state]) is None:
                raise Unsayable("repeats a sequence of steps")
            return spec

        return at(steps.start)

    def _formula(self, formula: Formula) -> Spec:
        match formula:
            case Atom(condition, at_stop=False):
                return self._lowered(condition)
            case Not(operand):
                return self.negation(self.of_formula(operand))
            case Or(parts):
                return self.any(map(self.of_formula, parts))
            case Reach(steps, goal, hold):
                return self._reach(steps, self.of_formula(goal), self.of_formula(hold))
            case FairGlobally(hold, expressions.TRUE, end):
                may_stay = self.any([self._lowered(is_enabled(expressions.TRUE)), self.of_formula(end)])
                return Operator("EG", (self.all([self.of_formula(hold), may_stay]),))
        raise Unsayable("is beyond CTL")

    def _reach(self, steps: Nfa, goal: Spec, hold: Spec) -> Spec:
        """NuSMV's CTL cannot read the inputs, so a step is either any step, or the last."""

        def step(letter: Expr, then: Spec) -> Spec:
            _refuse_steps(letter is not expressions.TRUE and then is not TRUE)
            later = TRUE if then is TRUE else Operator("EX", (then,))
            return self.all([hold, self._lowered(is_enabled(letter)), later])

        def loop(letter: Expr, then: Spec) -> Spec:
            _refuse_steps(letter is not expressions.TRUE)
            return Operator("EF", (then,)) if hold is TRUE else Operator("EU", (hold, then))

        return self._along(steps, goal, step, loop)


class SpeaksOfSteps(Unsayable):
    """NuSMV's CTL cannot read the inputs."""


def _refuse_steps(reads_them: bool) -> None:
    if reads_them:
        raise SpeaksOfSteps("speaks both of steps and of several runs")


def spec_text(spec: Spec, atom: Callable[[Term], str]) -> str:
    def operand(part: Spec) -> str:
        return text if (text := spec_text(part, atom)).lstrip("!").isidentifier() else f"({text})"

    if isinstance(spec, Term):
        return atom(spec)
    parts = list(map(operand, spec.parts))
    if sum(map(len, parts)) > _LONGEST_TEXT:
        raise Unsayable("is too long")
    if spec.op == "EU":
        return "E [ {} U {} ]".format(*parts)
    return f"{spec.op} {parts[0]}" if len(parts) == 1 else f" {spec.op} ".join(parts)
