"""From files to text."""

import os
import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Protocol

from .. import limits
from ..errors import InputError, LimitError, Location, Source

UNDECODED = "[\0\ud800-\udfff]"
"""A pattern for what bytes that are not UTF-8 text have become."""


class Sources(Protocol):
    """Where readers get files from. They never open one themselves."""

    def exists(self, path: Path) -> bool: ...

    def read(self, path: Path, where: Location | None = None) -> Source:
        """`where` is the place that names the file."""


class Disk:
    def exists(self, path: Path) -> bool:
        return os.path.isfile(path)

    def read(self, path: Path, where: Location | None = None) -> Source:
        """Bytes that are not UTF-8 are kept, so that a comment may hold them."""
        try:
            if path.stat().st_size > limits.FILE_BYTES:
                message = f"{path} is larger than the limit of {limits.FILE_BYTES:,} bytes"
                raise LimitError("file-size", message, where)
            return Source(str(path), path.read_text("utf-8-sig", "surrogateescape"))
        except (OSError, ValueError) as error:
            raise InputError("unreadable", f"cannot read {path}: {getattr(error, 'strerror', error)}", where) from None


DISK = Disk()


class Texts:
    """Files that are given as text, such as an editor's unsaved ones. They hide those of `behind`."""

    def __init__(self, texts: Mapping[Path, str], behind: Sources | None = None) -> None:
        self._texts, self._behind = {os.path.normpath(path): text for path, text in texts.items()}, behind

    def exists(self, path: Path) -> bool:
        return os.path.normpath(path) in self._texts or (self._behind is not None and self._behind.exists(path))

    def read(self, path: Path, where: Location | None = None) -> Source:
        if (text := self._texts.get(os.path.normpath(path))) is not None:
            return Source(str(path), text)
        if self._behind is None:
            raise InputError("unreadable", f"cannot read {path}: it is not among the files given", where)
        return self._behind.read(path, where)


class Recording:
    """Remembers the texts that are read through it."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.texts: dict[Path, str] = {}

    def exists(self, path: Path) -> bool:
        return self._sources.exists(path)

    def read(self, path: Path, where: Location | None = None) -> Source:
        source = self._sources.read(path, where)
        self.texts[path] = source.text
        return source


def packaged(resource: str) -> str:
    """The text of a file that ships with reoverify, such as `rsl/rsl.lark`."""
    package, name = resource.rsplit("/", 1)
    return (packaged_folder(package) / name).read_text("utf-8")


def packaged_folder(package: str) -> Path:
    """`importlib.resources` would add a twentieth to the time of a small check."""
    return Path(import_module(f"reoverify.{package.replace('/', '.')}").__path__[0])


def decoded(text: str, where: Location | None) -> str:
    """Bytes that are not UTF-8 may stand in comments, but not in names, which are printed again."""
    if re.search(UNDECODED, text):
        raise not_utf8(where)
    return text


def not_utf8(where: Location | None) -> InputError:
    return InputError("encoding", "this is not UTF-8 text", where, "save the file as UTF-8")
