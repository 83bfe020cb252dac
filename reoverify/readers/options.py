"""What the user may say about how to read a model."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from .. import limits
from ..errors import InputError, Location, Source
from ..language.checker import as_type
from ..language.parsing import MODELS
from ..language.rules import new_scope
from ..language.scopes import Scope
from ..language.sources import DISK, Sources
from ..model.types import Type


class UnusedOption(InputError):
    """An option that means nothing to this model, though it may to the other side of a comparison."""

    def __init__(self, option: str, code: str, message: str, where: Location | None = None, advice: str | None = None):
        super().__init__(code, message, where, advice)
        self.option = option
        """As it is typed: `--product`, or `-D n`."""


class ReadOptions(NamedTuple):
    system: str | None = None
    defines: Mapping[str, str] = MappingProxyType({})
    includes: tuple[Path, ...] = ()
    data_domain: str | None = None
    script_limit: int = limits.SCRIPT_STEPS
    types: Mapping[str, str] = MappingProxyType({})
    """Types for formulas to name, which the model lacks."""
    feature_model: Path | None = None
    sources: Sources = DISK
    number_bound: int | None = None
    """For the numbers that the text of a modal system does not bound."""

    def find(self, name: str, where: Location) -> Path:
        """The file that the text at `where` names: beside that text, or in a folder of `-I`."""
        folders = [Path(where.source.name).parent, *self.includes]
        for folder in folders:
            if self.sources.exists(path := folder / name.replace("\\", "/")):
                return path
        message = f'cannot find "{name}" in {", ".join(map(str, folders))}'
        raise InputError("include", message, where, "add its folder with -I")

    def data_type(self, outer: Scope | None = None) -> Type | None:
        """The type that `--data-domain` gives, if it does."""
        if self.data_domain is None:
            return None
        source = Source("--data-domain", self.data_domain)
        return as_type(MODELS.parse(source, "type"), new_scope(source, {}, outer))
