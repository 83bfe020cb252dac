"""Sends each kind of query to what answers it with diagrams."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...passes.local_features import localised
from ..graph_queries import Compare, DroppedSteps, ListStates, Minimize
from ..protocol import Check, Count, Query, Unknown, Verdict
from ..queries import Lint, ModalCheck, ModalProducts, OccurringData, TeamCheck, TeamRequirements
from .checking.checker import Checker
from .local_copies import LocalCopies

if TYPE_CHECKING:
    from .equivalence.quotient import Quotient


class BddEngine:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._quotients: dict[str, Quotient] = {}

    @cached_property
    def _check(self) -> Callable[[Check], Verdict]:
        checker = self._checker
        if checker.network.features.names and (larger := localised(checker.network, checker.system.layout.order)):
            return LocalCopies(checker, larger).check
        return checker.check

    def solve(self, query: Query[Any]) -> Any:
        checker = self._checker
        match query:
            case Check():
                return self._check(query)
            case Count(transitions):
                return checker.counts(transitions)
            case OccurringData(node):
                return checker.occurring(node)
            case ModalProducts():
                return checker.system.encoding.feature_expression(checker.family)
            case ModalCheck():
                return checker.decider.holds_modally(query)
            case TeamCheck():
                from .checking.teams import check_team

                return check_team(checker, query)
            case TeamRequirements():
                from .checking.requirements import requirements_in

                return requirements_in(checker, query)
            case Lint():
                from .checking.lint import analyse

                return analyse(checker)
            case ListStates():
                from .listing import list_states

                return list_states(checker, query)
            case Minimize(equivalence, listed):
                from .equivalence.quotient import Quotient

                if equivalence not in self._quotients:
                    self._quotients[equivalence] = Quotient(checker, equivalence)
                return self._quotients[equivalence].reduction(listed)
            case Compare():
                from .equivalence.comparison import compare

                return compare(checker, query)
            case DroppedSteps():
                from .transition.dropped import dropped_steps

                return dropped_steps(checker.system)
        raise Unknown(f"decision diagrams do not answer {type(query).__name__}")
