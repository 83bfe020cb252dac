"""The outcome of static analysis, as users get it."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from ..checking.checker import Checker
from ..checking.lint import Findings, analyse
from ..checking.repair import unambiguous
from ..errors import InputError, printable
from ..supervision import supervised
from ..writers import findings
from ..writers.fts import write_fts
from .files import write_whole


@dataclass(frozen=True)
class Lint(Findings):
    """What static analysis found. It is `clean` if that is nothing, and `live` without hidden deadlocks."""

    checker: Checker = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return supervised(lambda: findings.as_json(self))

    def __str__(self) -> str:
        return printable(supervised(lambda: findings.as_text(self)))

    def fix(self, path: str | PathLike[str]) -> None:
        """Write the model as an FTS in which there is nothing left to find."""
        refuse_other_than_fts(path)
        write_whole(path, supervised(lambda: write_fts(*unambiguous(self.checker, self))), self.network.files)


def lint(checker: Checker) -> Lint:
    return Lint(**vars(analyse(checker)), checker=checker)


def refuse_other_than_fts(path: str | PathLike[str]) -> None:
    if Path(path).suffix.lower() != ".dot":
        raise InputError("format", f"cannot write {path}: the fixed model is an FTS", None, "give it a .dot name")
