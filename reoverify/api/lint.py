"""The outcome of static analysis, as users get it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from ..engines import queries
from ..engines.findings import Findings, HiddenDeadlock
from ..engines.graph_queries import ListStates
from ..errors import InputError, printable
from ..model.families.feature_findings import FeatureFindings
from ..readers.transition_systems import edge_list, transition_system
from ..supervision import supervised
from ..writers import findings
from ..writers.endings import ending
from .asking.inquiry import Inquiry
from .asking.subject import Subject
from .files import write_whole

_KINDS = (*findings.HEADINGS, "dead_features", "false_optional_features")


@dataclass(frozen=True)
class Lint(Findings):
    """What static analysis found. It is `clean` if that is nothing, and `live` without hidden deadlocks."""

    subject: Subject = field(repr=False)
    features: FeatureFindings = field(repr=False)
    ignored: tuple[str, ...]
    """The kinds whose lists are left empty."""
    unfiltered: Findings = field(repr=False)

    @property
    def live(self) -> bool:
        return self.unfiltered.live

    @property
    def clean(self) -> bool:
        return super().clean and self.features.clean

    @property
    def dead_features(self) -> list[str]:
        return [one.feature for one in self.features.dead]

    @property
    def false_optional_features(self) -> list[str]:
        return [one.feature for one in self.features.false_optional]

    @property
    def core_features(self) -> list[str]:
        return list(self.features.core)

    def to_json(self) -> dict[str, Any]:
        return supervised(lambda: findings.as_json(self, self.features) | {"ignored": list(self.ignored)})

    def __str__(self) -> str:
        return printable(supervised(lambda: findings.as_text(self, self.features, self.ignored)))

    def fix(self, path: str | PathLike[str]) -> None:
        """Write the model as an FTS in which there is nothing left to find."""
        fixed_ending(path)
        write_whole(path, self.subject.within_limits(self._fixed), self.network.files)

    def _fixed(self) -> str:
        from ..writers.exports.graphs.fts import write_fts
        from ..writers.exports.graphs.fts_conversion import propositional_features, unfolded
        from ..writers.exports.graphs.repair import unambiguous, without_features

        inquiry = self.subject.inquiry()
        found = self.unfiltered
        if found.edges is None:
            fts = unfolded(self.network, inquiry.solve(ListStates()), inquiry.products())
            found = _findings(inquiry := Inquiry(transition_system(*fts), self.subject.engine))
        fixed = unambiguous(found, propositional_features(found.network, inquiry.products()))
        return write_fts(*without_features(fixed, self.dead_features) if self.dead_features else fixed)


def _findings(inquiry: Inquiry) -> Findings:
    found = inquiry.solve(queries.Lint())
    stuck = [HiddenDeadlock(*one[:2], inquiry.products(one.products)) for one in found.hidden_deadlocks]
    return Findings(inquiry.network, edge_list(inquiry.network), *found[:2], stuck, *found[3:])


def lint(subject: Subject, ignore: Iterable[str]) -> Lint:
    ignored = tuple(dict.fromkeys(kind.replace("-", "_") for kind in ([ignore] if isinstance(ignore, str) else ignore)))
    for kind in ignored:
        if kind not in _KINDS:
            raise InputError(
                "usage", f"lint has no kind of finding '{kind}'", None, f"the kinds are {', '.join(_KINDS)}"
            )
    network, space = subject.network, subject.inquiry().space
    features = space.ask(lambda solver: solver.findings()) if network.features.constraints else FeatureFindings()
    behaves = network.instances and features.conflict is None
    found = _findings(subject.inquiry()) if behaves else Findings(network, None, [], [], [], [], [])
    kept: Any = {key: [] if key in ignored else value for key, value in vars(found).items()}
    features = features._replace(
        dead=() if "dead_features" in ignored else features.dead,
        false_optional=() if "false_optional_features" in ignored else features.false_optional,
    )
    return Lint(**kept, subject=subject, features=features, ignored=ignored, unfiltered=found)


def fixed_ending(path: str | PathLike[str]) -> str:
    return ending(path, (".dot",), "the fixed FTS")
