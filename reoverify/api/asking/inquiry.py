"""Puts queries about one network to the engines, and makes results of their plain answers."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from textwrap import shorten
from typing import TYPE_CHECKING

from ...engines.features.products import Products
from ...engines.features.space import FeatureSpace
from ...engines.portfolio import Lemmas
from ...engines.protocol import Assumptions, Check
from ...engines.queries import ModalProducts
from ...engines.results import Result
from ...engines.schedule import ENGINES
from ...errors import InputError, ReoverifyError, did_you_mean
from ...logic.formulas import TRUE, Formula, Path, Question, neg
from ...logic.paths import eventually, some_run
from ...logic.questions import read_question
from ...logic.safety import bad_condition
from ...model import expressions
from ...model.expressions import FALSE, Expr
from ...model.families.modal import ModalNetwork
from ...model.families.products import in_any_topology
from ...model.network import Network, Property
from ...model.traces import Evidence
from ...passes.cone_of_influence import reduced
from ...supervision import current_conditions, working_on
from .projecting import ProjectingPortfolio
from .reducing import cone_of, lifted_result

if TYPE_CHECKING:
    from ...checking.evidence.remarks import Remark

SLOW_ADVICE = "raise --timeout, try smaller constants (-D) or data (--data-domain), or give one --engine all cores"
_LONGEST_SUBJECT = 60
_ONE_AT_A_TIME = "The run shown takes independent moves one at a time, so a shorter one may exist."


class Inquiry:
    """`engine` pins one. What the engines compute for one query, they keep for the next."""

    def __init__(self, network: Network, engine: str | None = None) -> None:
        if engine is not None and engine not in ENGINES:
            advice = did_you_mean(engine, ENGINES) or f"choose {', '.join(ENGINES)}"
            raise InputError("usage", f"there is no engine '{engine}'", None, advice)
        conditions = current_conditions()
        self.network, self.space = network, FeatureSpace(network, conditions.timeout, conditions.memory)
        portfolio = ProjectingPortfolio(self.space, engine)
        self.solve, self.solve_with_stats = portfolio.solve, portfolio.solve_with_stats
        self._engine, self._variants = engine, dict[Hashable, Inquiry]()

    def variant(self, key: Hashable, network: Callable[[], Network]) -> "Inquiry":
        """About a network that a pass makes of this one. Only the latest is kept, as each has its own engines."""
        if key not in self._variants:
            self._variants = {key: Inquiry(network(), self._engine)}
        return self._variants[key]

    @cached_property
    def all_products(self) -> Products:
        """There may be none."""
        among = self.solve(ModalProducts()) if isinstance(self.network, ModalNetwork) else expressions.TRUE
        return Products(self.space, among=among)

    @cached_property
    def _family(self) -> Products:
        if not (family := self.all_products):
            where, message = self.network.features.where, "the feature model allows no product"
            message += " that satisfies this" if where and where.source.name == "--product" else ""
            raise InputError("no-product", message, where, "'reoverify lint' names the constraints that conflict")
        return family

    def products(self, members: Expr = expressions.TRUE) -> Products:
        """Those of the family that satisfy a condition."""
        return Products(self.space, members, self._family.among)

    def in_some_product(self, condition: Expr) -> bool:
        condition = in_any_topology(self.network, condition)
        return bool(condition.value) if condition.op == "const" else bool(self.products(condition))

    def failing(self, members: Expr) -> Products | None:
        return self.products(members) if self.network.is_family else None

    def check(self, question: Question, asked: Property, assumptions: Assumptions, witness: bool) -> Result:
        if not (cone := cone_of(self.network, question, assumptions)):
            return self._check(question, asked, assumptions, witness)
        smaller = self.variant(frozenset(cone.items()), lambda: reduced(self.network, cone))
        return lifted_result(
            self.network, smaller.network, lambda: smaller._check(question, asked, assumptions, witness)
        )

    def _check(self, question: Question, asked: Property, assumptions: Assumptions, witness: bool) -> Result:
        def lemmas() -> tuple[Formula, ...]:
            return tuple(formula for one, formula in self._invariants.items() if one != asked)

        query = Check(question.formula, assumptions, witness, question.takes_fairness)
        with working_on(f"'{asked.name or shorten(question.text, _LONGEST_SUBJECT)}'", SLOW_ADVICE):
            verdict, stats = self.solve_with_stats(query, lemmas)
        holds = verdict.failing is FALSE
        idle = {
            position: f"It holds only because {one.claim}."
            for position, one in enumerate(question.premises)
            if holds and self._is_idle(one, assumptions, lemmas)
        }
        notes = tuple(idle.values())[:1]
        return Result(
            self.network, question.text, holds, vacuous=bool(idle), failing=self.failing(verdict.failing),
            evidence=verdict.evidence and self.reviewed(verdict.evidence, verdict.remarks),
            notes=notes + (_ONE_AT_A_TIME,) * verdict.sequential, states=verdict.states, stats=stats,
            idle_premises=idle,
        )  # fmt: skip

    def ever(self, atom: Expr) -> bool:
        """Whether an atom is true at some point of some run, in some product."""
        return not self._never(some_run(eventually(Path("atom", atom=atom)), TRUE), (), tuple)

    def _is_idle(self, premise: Formula, assumptions: Assumptions, lemmas: Lemmas) -> bool:
        """Read on its own, the premise `a[i]` of `i < n -> (a[i] -> q)` may fault, though the property does not."""
        try:
            return self._never(premise, assumptions, lemmas)
        except InputError as error:
            if error.code != "fault":
                raise
            return False

    def _never(self, premise: Formula, assumptions: Assumptions, lemmas: Lemmas) -> bool:
        return self.solve_with_stats(Check(neg(premise), assumptions, anywhere=True), lemmas)[0].failing is FALSE

    @cached_property
    def _invariants(self) -> dict[Property, Formula]:
        found = {}
        for one in self.network.properties:
            # An error in a property is reported when that property is asked for.
            with suppress(ReoverifyError):
                if one.logic in ("ltl", "ctl") and bad_condition(f := read_question(self.network, one, TRUE).formula):
                    found[one] = f
        return found

    def reviewed(self, evidence: Evidence, remarks: tuple["Remark", ...] = ()) -> Evidence:
        """Replayed by the interpreter, before anybody sees it."""
        from ...checking.evidence.remarks import ReplayGaveUp
        from ...interpreter.replay import replay
        from ...writers.evidence.remarks import sentences

        remarks += () if replay(self.network, evidence.trace) else (ReplayGaveUp(),)
        lines = [line for remark in remarks for line in sentences(self.network, remark)]
        return evidence._replace(notes=(*evidence.notes, *(line for line in lines if line not in evidence.notes)))
