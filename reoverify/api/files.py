"""Output files: written whole or not at all, and never over an input."""

import atexit
import os
import stat
from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from ..errors import InputError
from ..supervision import checkpoint


def refuse_unwritable(path: str | PathLike[str], inputs: Iterable[Path] = ()) -> None:
    """Finds out what it can without writing, so that no work is done in vain."""
    if not os.fspath(path):
        raise InputError("output", "the name of the output file is empty")
    try:
        target = Path(os.path.realpath(path))
        if os.path.exists(path) and any(other.exists() and other.samefile(path) for other in inputs):
            raise InputError("output", f"{path} is an input, and will not be overwritten", None, "choose another name")
        if target.is_dir() or os.fspath(path).endswith(os.sep):
            raise _refusal(path, "it is a folder")
        if not target.parent.is_dir():
            raise _refusal(path, "its folder does not exist")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise _refusal(path, "it is read-only")
        if not _is_stream(path) and not os.access(target.parent, os.W_OK):
            raise _refusal(path, "its folder is read-only")
    except (OSError, ValueError) as error:
        raise _refusal(path, getattr(error, "strerror", error)) from None


def write_whole(path: str | PathLike[str], content: bytes | str, inputs: Iterable[Path] = ()) -> None:
    refuse_unwritable(path, inputs)
    checkpoint("writing")
    data = content if isinstance(content, bytes) else content.encode(errors="replace")
    try:
        if _is_stream(path):
            Path(path).write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise _refusal(path, error.strerror) from None


def _is_stream(path: str | PathLike[str]) -> bool:
    """A device or a named pipe, which must not be replaced by a file."""
    return os.path.exists(path) and not os.path.isfile(path)


def _replace(target: Path, data: bytes) -> None:
    unfinished = target.with_name(f".reoverify-{os.urandom(6).hex()}.part")
    # A limit or Ctrl-C ends the process without waiting for this thread.
    atexit.register(remove := partial(unfinished.unlink, missing_ok=True))
    try:
        unfinished.write_bytes(data)
        if target.exists():
            unfinished.chmod(stat.S_IMODE(target.stat().st_mode))
        unfinished.replace(target)
    finally:
        remove()
        atexit.unregister(remove)


def _refusal(path: str | PathLike[str], cause: object) -> InputError:
    return InputError("output", f"cannot write {path}: {cause}")
