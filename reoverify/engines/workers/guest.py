"""A small object that lodges with another one's worker, to spare this process the import of a library."""

from collections.abc import Callable
from functools import cached_property
from threading import Event
from typing import Any

from ...supervision import checkpoint
from .pool import POOL
from .process import Process
from .worker import POLL_SECONDS


class Guest:
    """Its methods must be quick. An idle process that was prepared for `kind` runs them, or else this one.

    So like the object of a `Worker`, it can cache, but not remember.
    """

    def __init__(self, make: Callable[[], Any], kind: str) -> None:
        self._make, self._kind = make, kind
        self._host: Process | None = None

    def call(self, method: str, *arguments: object) -> Any:
        if host := POOL.borrow(self._kind):
            make = None if host is self._host else self._make
            try:
                host.request("visit", (id(self), make, method, arguments), bell := Event())
                while not bell.wait(POLL_SECONDS):
                    checkpoint()
            except BaseException:
                host.kill()
                raise
            if host.reply:
                self._host = host
                return host.outcome()
        return getattr(self._at_home, method)(*arguments)

    @cached_property
    def _at_home(self) -> Any:
        return self._make()
