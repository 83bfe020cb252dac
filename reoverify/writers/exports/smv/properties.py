"""The file's PROPERTYs and fairness assumptions as NuSMV's specifications, as far as it can say them."""

from collections.abc import Callable, Iterator

from ....errors import InputError
from ....logic.formulas import TRUE, Formula, Question, Reach, neg, subformulas
from ....logic.questions import read_assumption, read_question
from ....lowering.builder import Terms
from ....lowering.terms import OF_STATE, Kind, Term
from ....model.expressions import STOPPED, Expr, disjoin, implies, is_enabled
from ....model.network import Network, Property
from ....passes.markers import Markers
from ..identifiers import Identifiers, one_line
from .enabledness import Unsayable
from .temporal import Operator, SpeaksOfSteps, Spec, Translation, spec_text

_LOGICS = ("ltl", "ctl", "mu")


class Properties:
    """Those of a network, read. They may need markers, which `network` then has."""

    def __init__(self, network: Network) -> None:
        markers = Markers(network)
        self.assumptions = [
            (one.logic, atom) for one in network.fairness for atom in read_assumption(network, one, markers)
        ]
        self.questions: list[tuple[Property, Question | str]] = []
        """Each with its question, or with why it has none."""
        for one in network.properties:
            if one.logic not in _LOGICS:
                self.questions.append((one, "NuSMV has no such logic"))
                continue
            try:
                self.questions.append((one, read_question(network, one, TRUE, markers)))
            except InputError as error:
                self.questions.append((one, error.message))
        self.network = markers.network() if markers.key else network


class Specifications:
    """`lowered` may find an atom `Unsayable`, and `text` spells what it gives."""

    def __init__(
        self, properties: Properties, terms: Terms, lowered: Callable[[Expr], Term], text: Callable[[Term], str]
    ) -> None:
        self._properties, self._terms, self._lowered, self._text = properties, terms, lowered, text
        self._translation = Translation(terms, lowered)
        self._justice: dict[str, None] = {}

    def lines(self, names: Identifiers) -> Iterator[str]:
        for one, question in self._properties.questions:
            name = str(one.name)
            if isinstance(question, str):
                yield one_line(f"-- PROPERTY {name} is left out: {question}.")
                continue
            try:
                section, spec = self._specification(question)
                text = spec_text(spec, self._text)
                yield f"{section} NAME {names.fresh(name)} := {text};" + " -- expected to fail" * one.fails
            except Unsayable as reason:
                yield one_line(f"-- PROPERTY {name} is left out: it {reason}.")
        yield from (f"JUSTICE {text};" for text in self._justice)

    def _specification(self, question: Question) -> tuple[str, Spec]:
        translation, assumes = self._translation, bool(self._properties.assumptions)
        spec, is_linear = self._translated(question)
        is_fair = assumes and question.takes_fairness
        if not is_fair and (invariant := self._invariant(spec)):
            return "INVARSPEC", invariant
        if assumes and not is_fair:
            raise Unsayable("is not restricted by fairness, and all of NuSMV's LTL and CTL is")
        # NuSMV sees only infinite paths, so it needs the loop at each deadlock.
        self._lowered(STOPPED)
        compassion = self._assume()
        if is_linear:
            return "LTLSPEC", translation.any([*map(translation.negation, compassion), spec])
        if compassion:
            raise Unsayable("needs strong fairness, which NuSMV's CTL lacks")
        if is_fair and _asks_for_a_step(question.formula):
            raise Unsayable("asks for a fair step")
        return "CTLSPEC", spec

    def _translated(self, question: Question) -> tuple[Spec, bool]:
        """Also whether it is LTL."""
        translation = self._translation
        if question.violation:
            return translation.negation(translation.of_path(question.violation)), True
        try:
            return translation.of_formula(question.formula), False
        except SpeaksOfSteps:
            if self._properties.assumptions:
                raise
            return translation.negation(translation.of_some_run(neg(question.formula))), True

    def _invariant(self, spec: Spec) -> Term | None:
        if isinstance(spec, Term):
            return None
        if spec.op == "&":
            found = [one for part in spec.parts if (one := self._invariant(part))]
            return self._terms.all(found) if len(found) == len(spec.parts) else None
        always = spec.parts[0] if spec.op in ("G", "AG") else None
        return always if isinstance(always, Term) and not always.kinds & ~(OF_STATE | Kind.ENABLED) else None

    def _assume(self) -> list[Spec]:
        """Notes the justice constraints, and gives the strong ones as formulas. A run that stops is fair."""
        justice, compassion = [], list[Spec]()
        for kind, atom in self._properties.assumptions:
            taken = disjoin([atom, STOPPED])
            if kind == "strong_fair":
                offered, met = (Operator("G", (Operator("F", (self._lowered(e),)),)) for e in (is_enabled(atom), taken))
                compassion.append(self._translation.any([self._translation.negation(offered), met]))
            else:
                justice.append(self._lowered(taken if kind == "fair" else implies(is_enabled(atom), taken)))
        self._justice = dict.fromkeys(map(self._text, justice))
        return compassion


def _asks_for_a_step(formula: Formula) -> bool:
    """`EX true` and the like become conditions on the state, which know nothing of the run after the step."""
    return any(isinstance(part, Reach) and part.goal is TRUE for part in subformulas(formula))
