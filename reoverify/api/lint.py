"""The outcome of static analysis, as users get it."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from ..checking.lint import Findings, analyse
from ..checking.repair import unambiguous
from ..errors import printable
from ..supervision import supervised
from ..writers import findings
from ..writers.endings import ending
from ..writers.exports.fts import write_fts
from .files import write_whole
from .model import Model


@dataclass(frozen=True)
class Lint(Findings):
    """What static analysis found. It is `clean` if that is nothing, and `live` without hidden deadlocks."""

    model: Model = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return supervised(lambda: findings.as_json(self))

    def __str__(self) -> str:
        return printable(supervised(lambda: findings.as_text(self)))

    def fix(self, path: str | PathLike[str]) -> None:
        """Write the model as an FTS in which there is nothing left to find."""
        fixed_ending(path)
        text = self.model.within_limits(lambda: write_fts(*unambiguous(self.model.checker, self)))
        write_whole(path, text, self.network.files)


def lint(model: Model) -> Lint:
    return Lint(**vars(analyse(model.checker)), model=model)


def fixed_ending(path: str | PathLike[str]) -> str:
    return ending(path, (".dot",), "the fixed FTS")
