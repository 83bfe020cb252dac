"""Runs work on a thread of its own, so that time, memory and Ctrl-C are enforced from outside it."""

import sys
import threading
from collections.abc import Callable
from time import monotonic
from typing import Generic, TypeVar

from .errors import LimitError
from .memory import check_memory, out_of_memory, reservable

# Diagram operations recurse once per level, in Rust and in Python.
_STACK_BYTES = 255 << 20
_RECURSION = 200_000
_POLL_SECONDS = 0.05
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
            self.error = out_of_memory()
        except BaseException as error:
            self.error = error


def checkpoint(activity: str | None = None) -> None:
    """Called from every long loop: ends work that its supervisor gave up on, and says what is going on."""
    worker = threading.current_thread()
    if isinstance(worker, _Worker):
        worker.activity = activity or worker.activity
        if worker.abandoned:
            raise KeyboardInterrupt


def delegate(activity: str) -> None:
    """From here on the work waits for jobs, and the limits on time and memory are each job's own."""
    checkpoint(activity)
    if isinstance(worker := threading.current_thread(), _Worker):
        worker.delegated = True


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
    worker, started = _Worker(work), monotonic()
    usual_stack = threading.stack_size(reservable(_STACK_BYTES))
    worker.start()
    threading.stack_size(usual_stack)
    try:
        # Most runs end before the first look, and so never pay for measuring memory.
        worker.join(min(timeout or 1.0, _POLL_SECONDS if memory else 1.0))
        while worker.is_alive():
            elapsed = monotonic() - started
            if timeout and elapsed >= timeout and not worker.delegated:
                raise LimitError("timeout", f"no answer within {timeout:g} s", None, "raise --timeout")
            check_memory(None if worker.delegated else memory)
            if progress:
                progress(worker.activity, elapsed)
            worker.join(_POLL_SECONDS)
    finally:
        worker.abandoned = True
    if worker.error:
        raise worker.error
    return worker.result
