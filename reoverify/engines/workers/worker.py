"""A handle on an object in another process."""

import sys
from collections.abc import Callable
from threading import Event, Lock
from typing import Any

from ...errors import LimitError
from ...memory import check_memory
from ...supervision import checkpoint, current_conditions
from .pool import POOL
from .process import Process

POLL_SECONDS = 0.02


class Worker:
    """Hosts what `make` makes; that, and all arguments and results, must be picklable.

    The object may be lost between two calls, and is then made again. So it can cache, but not remember.
    """

    def __init__(self, make: Callable[[], Any], kind: str = "") -> None:
        self._make, self._kind, self._token, self._lock = make, kind, object(), Lock()
        self._process: Process | None = None

    def call(self, method: str, *arguments: object) -> Any:
        """Waits for the result, within the limits of the current task."""
        with self._lock:
            try:
                self.begin(method, arguments, bell := Event())
                while not bell.wait(POLL_SECONDS):
                    checkpoint()
                    if limit := current_conditions().memory:
                        check_memory(limit, self.memory)
                return self.result()
            finally:
                self.interrupt()

    def begin(self, method: str, arguments: tuple[object, ...], bell: Event) -> None:
        """The bell rings when the call has `ended`."""
        may_fork = current_conditions().forks
        self._process = POOL.lease(self._token, self._process) or POOL.acquire(
            self._token, self._make, self._kind, may_fork
        )
        self._process.request("call", (method, arguments), bell)

    @property
    def process(self) -> Process:
        assert self._process
        return self._process

    @property
    def ended(self) -> bool:
        return self.process.reply is not None or not self.process.alive

    @property
    def memory(self) -> int:
        return self._process.memory if self._process and self._process.user is self._token else 0

    def result(self) -> Any:
        """Of a call that has ended. Raises what that raised."""
        if not self.process.reply:
            self.process.kill()
            advice = "try smaller parameters or a smaller data domain, or raise ulimit -v if that is set"
            raise LimitError("memory", "a worker process was ended, most likely as it was out of memory", None, advice)
        return self.process.outcome()

    def interrupt(self) -> None:
        """Ends the call that is under way, if there is one."""
        if self._process and self._process.user is self._token and self._process.busy:
            self._process.kill()

    def release(self) -> None:
        """Gives up the object. Its process serves another, or ends."""
        self.interrupt()
        process, self._process = self._process, None
        if process and process.user is self._token:
            if process.reusable:
                process.user = None
            else:
                process.kill()

    def __del__(self) -> None:
        if not sys.is_finalizing():
            self.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return Worker, (self._make, self._kind)
