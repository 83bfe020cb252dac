"""Answers as users get them: they print, convert to JSON, save and display themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from textwrap import shorten
from typing import Any

from ..engines import results
from ..engines.features.products import Products
from ..errors import printable
from ..model.expressions import FALSE
from ..model.network import Network
from ..model.traces import Evidence, Trace, valuation
from ..supervision import supervised
from ..writers import json, text
from .files import write_whole

_LONGEST_REPR = 200


@dataclass(frozen=True)
class Run:
    """A run of a model: a counterexample, a witness or a simulation."""

    network: Network = field(repr=False)
    evidence: Evidence = field(repr=False)
    title: str
    reasons: tuple[str, ...] = field(default=(), repr=False)
    """The notes of its result, without which a file would not say what the run shows."""

    @property
    def steps(self) -> list[dict[str, Any]]:
        """For each step, the `flow` at the visible nodes and the `changes` of variables, by name."""
        return list(self.to_json()["steps"])

    @property
    def states(self) -> list[dict[str, Any]]:
        """All variables by name: at the start, and after each step."""
        from ..writers.evidence.json import named_values

        return [named_values(valuation(self.network, state)) for state in self.evidence.trace.states]

    @property
    def loop(self) -> int | None:
        """The steps from this index on repeat for ever."""
        return self.evidence.trace.loop

    def to_json(self, hidden: bool = False) -> dict[str, Any]:
        from ..writers.evidence.json import evidence_json

        return supervised(lambda: evidence_json(self.network, self.evidence, hidden))

    def save(self, path: str | PathLike[str], hidden: bool = False, format: str | None = None) -> None:
        """Write it as .dot, .svg, .sequence.svg, .png, .html or .itf.json."""
        from ..writers.evidence.files import render_evidence

        name = f"run.{format}" if format else str(path)
        content = supervised(lambda: render_evidence(self.network, self._with_reasons(), self.title, name, hidden))
        write_whole(path, content, self.network.files)

    def _with_reasons(self) -> Evidence:
        return self.evidence._replace(notes=(*self.reasons, *self.evidence.notes))

    def __str__(self) -> str:
        from ..writers.evidence.text import evidence_text

        return printable(supervised(lambda: evidence_text(self.network, self.evidence)))

    def _repr_html_(self) -> str:
        from ..writers.notebook import evidence_html

        return supervised(lambda: evidence_html(self.network, self._with_reasons(), self.title))


def run_of(network: Network, trace: Trace) -> Run:
    return Run(network, Evidence("run", trace), f"a run of {network.name}")


class Result(results.Result):
    """The answer to one property. It is true when the property holds."""

    @property
    def run(self) -> Run | None:
        """The counterexample or witness."""
        return self.evidence and Run(self.network, self.evidence, f"{self.text} {self.verdict}", self.notes)

    def to_json(self, hidden: bool = False) -> dict[str, Any]:
        """Unlike `str`, this waits for the counts of products."""
        if self.failing is not None:
            _ = self.failing.count, self.failing.total
        return supervised(lambda: json.result(self, hidden))

    def __str__(self) -> str:
        return printable(supervised(lambda: text.result(self)))

    def __repr__(self) -> str:
        return f"<Result {shorten(str(self), _LONGEST_REPR, placeholder=' …')}>"

    def _repr_html_(self) -> str:
        from html import escape

        head = supervised(lambda: text.result(self, with_evidence=False))
        return f"<pre>{escape(head)}</pre>" + (self.run._repr_html_() if self.run else "")


@dataclass(frozen=True, repr=False)
class Results(Result):
    """The answers to several properties. It is true when each is as expected, and shows the first that is not."""

    results: tuple[Result, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, results: Sequence[Result]) -> Result:
        if len(results) == 1 and not results[0].expected:
            return results[0]
        if (wrong := next((one for one in results if not one.as_expected), None)) is not None:
            return replace(cls(**vars(wrong)), holds=False, expected=None, results=tuple(results))
        first, vacuous = results[0], any(one.vacuous for one in results)
        failing = None if first.failing is None else Products(first.failing.space, FALSE, first.failing.among)
        return cls(
            first.network, "the file's properties", True, vacuous=vacuous, failing=failing, results=tuple(results)
        )

    def to_json(self, hidden: bool = False) -> dict[str, Any]:
        return super().to_json(hidden) | {"results": [one.to_json(hidden) for one in self.results]}

    def __str__(self) -> str:
        return "\n".join(map(str, self.results))

    def _repr_html_(self) -> str:
        return "".join(one._repr_html_() for one in self.results)


@dataclass(frozen=True, repr=False)
class Info(results.Info):
    """The size and interface of a model."""

    interface: json.Interface = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return json.info(self, self.interface)

    def __str__(self) -> str:
        return printable(text.info(self, self.interface))

    def __repr__(self) -> str:
        counts = {one.name: getattr(self, one.name) for one in fields(self) if one.repr}
        return f"Info({', '.join(f'{name}={count and json.digits(count)}' for name, count in counts.items())})"
