"""The standard streams: whatever they are, and whatever names a model holds, writing to them is safe."""

import codecs
import os
import sys
from contextlib import nullcontext
from threading import Lock
from typing import TextIO

import click

from ..errors import InputError, printable
from ..supervision import checkpoint

_PLAIN_SIGNS = {"τ": "tau", "↻": "*", "…": "...", "→": "->", "\ufffd": "?"}
_ERASE = "\x1b[K"


class ReaderGone(BaseException):
    """Nobody reads standard output any more, as after `| head`."""


def prepare() -> None:
    codecs.register_error("plain-signs", _plain_signs)
    for name, mode, errors in (
        ("stdin", "r", "replace"),
        ("stdout", "w", "plain-signs"),
        ("stderr", "w", "plain-signs"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        getattr(sys, name).reconfigure(errors=errors)


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    """Stands in for what the locale's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN_SIGNS.get(sign) or ascii(sign)[1:-1] for sign in lacking), error.end


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def echo(message: str, aside: bool = False, colour: str | None = None, end: str = "\n") -> None:
    """To standard output, or `aside` to standard error. The `colour` is for what precedes the first colon."""
    stream, message = sys.stderr if aside else sys.stdout, printable(message)
    if colour and is_terminal(stream) and not os.environ.get("NO_COLOR"):
        head, colon, rest = message.partition(":")
        message = click.style(head, fg=colour, bold=True) + colon + rest
    # Work that was given up on must not print after the error.
    checkpoint()
    # Errors take no lock, since the work may hold it while it waits for a pager.
    with nullcontext() if aside else PROGRESS.lock:
        PROGRESS.clear()
        _write(stream, message + end)


class _ProgressLine:
    """The last line of the terminal. The supervisor writes it while the work prints its answers."""

    def __init__(self) -> None:
        self.lock, self._shown = Lock(), False

    def show(self, activity: str, seconds: float) -> None:
        if seconds >= 1 and self.lock.acquire(blocking=False):
            try:
                self._shown = True
                _write(sys.stderr, f"\r{printable(activity)}… {seconds:.0f} s{_ERASE}")
            finally:
                self.lock.release()

    def clear(self) -> None:
        if self._shown:
            self._shown = False
            _write(sys.stderr, f"\r{_ERASE}")


PROGRESS = _ProgressLine()


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        if stream is sys.stderr:
            return
        if isinstance(error, BrokenPipeError):
            raise ReaderGone from None
        raise InputError("output", f"cannot write to standard output: {error.strerror}") from None
