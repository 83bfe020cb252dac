"""From files to text."""

import re
from importlib.resources import files
from pathlib import Path

from .. import limits
from ..errors import InputError, LimitError, Location, Source

UNDECODED = "[\0\ud800-\udfff]"
"""A pattern for what bytes that are not UTF-8 text have become."""
FILES_READ: list[Path] = []
"""The files that this process has read as input, in order."""


def read_source(path: Path, where: Location | None = None) -> Source:
    """The text of a file. Bytes that are not UTF-8 are kept, so that a comment may hold them."""
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise LimitError("file-size", f"{path} is larger than the limit of {limits.FILE_BYTES:,} bytes", where)
        FILES_READ.append(path.absolute())
        return Source(str(path), path.read_text("utf-8-sig", "surrogateescape"))
    except (OSError, ValueError) as error:
        raise InputError("unreadable", f"cannot read {path}: {getattr(error, 'strerror', error)}", where) from None


def packaged(resource: str) -> str:
    """The text of a file that ships with reoverify, such as `rsl/rsl.lark`."""
    package, name = resource.rsplit("/", 1)
    return files(f"reoverify.{package.replace('/', '.')}").joinpath(name).read_text("utf-8")


def decoded(text: str, where: Location | None) -> str:
    """Bytes that are not UTF-8 may stand in comments, but not in names, which are printed again."""
    if re.search(UNDECODED, text):
        raise not_utf8(where)
    return text


def not_utf8(where: Location | None) -> InputError:
    return InputError("encoding", "this is not UTF-8 text", where, "save the file as UTF-8")
