"""Output files: written whole or not at all, and never over an input."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from ..errors import InputError


def refuse_input(path: str | PathLike[str], inputs: Iterable[Path]) -> None:
    if os.path.exists(path) and any(other.exists() and other.samefile(path) for other in inputs):
        raise InputError("output", f"{path} is an input, and will not be overwritten", None, "choose another name")


def write_whole(path: str | PathLike[str], content: bytes | str, inputs: Iterable[Path] = ()) -> None:
    refuse_input(path, inputs)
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
