"""Stated limits, and the supervisor that enforces time and memory from outside the work."""

import re
import sys
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from .errors import InputError, LimitError

FILE_BYTES = 50_000_000
NESTING = 2_000
SCRIPT_STEPS = 1_000_000
INSTANCES = 200_000
DATA_BITS = 4_096
NUMBER_DIGITS = 1_000
EXPANSION = 200_000
"""How many terms one quantifier, repetition or parameterised fixpoint may expand to."""

# Diagram operations recurse once per level, in Rust and in Python.
_STACK_BYTES = 255 << 20
_RECURSION = 200_000
_POLL_SECONDS = 0.05
_SHARE_OF_FREE_MEMORY = 0.85
_UNITS = {"": 20, "K": 10, "M": 20, "G": 30, "T": 40}

T = TypeVar("T")


class _Worker(threading.Thread, Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        super().__init__(daemon=True)
        self.work = work
        self.abandoned = self.delegated = False
        self.activity = "reading"
        self.result: T
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            self.result = self.work()
        except RecursionError:
            self.error = LimitError("nesting", "the input is nested too deeply", None, "split it into named parts")
        except MemoryError:
            self.error = LimitError("memory", "out of memory", None, "try smaller parameters or a smaller data domain")
        except BaseException as error:
            self.error = error


def checkpoint(activity: str | None = None) -> None:
    """Called from every long loop: ends work that its supervisor gave up on, and says what is going on."""
    worker = threading.current_thread()
    if isinstance(worker, _Worker):
        if worker.abandoned:
            raise KeyboardInterrupt
        worker.activity = activity or worker.activity


def delegate(activity: str) -> None:
    """From here on the work waits for jobs, and the limits on time and memory are each job's own."""
    checkpoint(activity)
    if isinstance(worker := threading.current_thread(), _Worker):
        worker.delegated = True


def size_in_bytes(size: str) -> int:
    """`500M` or `4G`; a bare number is megabytes."""
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) *([KMGT]?)(?:I?B)?", size.strip().upper())
    if not match or not (found := int(float(match[1]) * (1 << _UNITS[match[2]]))):
        raise InputError("usage", f"'{size}' is no amount of memory", None, "write a size such as 500M or 4G")
    return found


def supervised(
    work: Callable[[], T],
    timeout: float | None = None,
    memory: int | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> T:
    """Run `work` on a deep stack. This thread stays free, so limits and Ctrl-C act even inside one long operation."""
    if isinstance(threading.current_thread(), _Worker):
        return work()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION))
    worker, started = _Worker(work), time.monotonic()
    usual_stack = threading.stack_size(_STACK_BYTES)
    worker.start()
    threading.stack_size(usual_stack)
    try:
        # Most runs end before the first look, and so never pay for measuring memory.
        worker.join(min(timeout or 1.0, _POLL_SECONDS if memory else 1.0))
        while worker.is_alive():
            elapsed = time.monotonic() - started
            if timeout and elapsed >= timeout and not worker.delegated:
                raise LimitError("timeout", f"no answer within {timeout:g} s", None, "raise --timeout")
            _check_memory(None if worker.delegated else memory)
            if progress:
                progress(worker.activity, elapsed)
            worker.join(_POLL_SECONDS)
    finally:
        worker.abandoned = True
    if worker.error:
        raise worker.error
    return worker.result


def _check_memory(limit: int | None) -> None:
    import psutil

    used = psutil.Process().memory_info().rss
    if limit and used > limit:
        raise LimitError("memory", f"more than {limit >> 20} MB of memory is needed", None, "raise --memory")
    if not limit and used > _SHARE_OF_FREE_MEMORY * (used + psutil.virtual_memory().available):
        advice = "try smaller parameters or a smaller data domain, or set --memory to use swap"
        raise LimitError("memory", f"this machine's memory is used up, at {used >> 20} MB", None, advice)
