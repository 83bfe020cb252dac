"""Output files: written whole or not at all, and never over an input."""

import os
from os import PathLike
from pathlib import Path

from ..errors import InputError
from ..language.parsing import FILES_READ


def refuse_input(path: str | PathLike[str]) -> None:
    if os.path.exists(path) and any(other.exists() and other.samefile(path) for other in FILES_READ):
        raise InputError("output", f"{path} is an input, and will not be overwritten", None, "choose another name")


def write_whole(path: str | PathLike[str], content: bytes | str) -> None:
    refuse_input(path)
    target = Path(os.path.realpath(path))
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        try:
            unfinished.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise InputError("output", f"cannot write {path}: {error.strerror}") from None
