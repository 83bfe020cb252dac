"""Hands out worker processes, and keeps a few for the next model."""

import atexit
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any

from .process import Process

_MOST_KEPT = 4


class Pool:
    def __init__(self) -> None:
        self._running: list[Process] = []
        """The least recently used comes first."""
        self._lock = Lock()
        atexit.register(self._kill_all)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._forget_all)

    def lease(self, user: object, kept: Process | None) -> Process | None:
        """Reserves `kept` for a call, unless it is gone or has been given to another user meanwhile."""
        with self._lock:
            if not (kept and kept.alive and kept.user is user):
                return None
            kept.busy = True
            self._running.remove(kept)
            self._running.append(kept)
            return kept

    def acquire(self, user: object, make: Callable[[], Any], kind: str, may_fork: bool) -> Process:
        """A process that hosts what `make` makes. A new Python takes long to start, so idle ones are used again."""
        with self._lock:
            idle = [one for one in self._running if not one.busy]
            found = next((one for one in idle if one.user is None and one.alive and one.kind in ("", kind)), None)
            if not found and not may_fork and len(idle) >= _MOST_KEPT:
                found = idle[0]
                if not found.reusable:
                    found.kill()
                    found = None
            has_object = may_fork and not found
            found = found or Process(self._running, make if may_fork else None)
            found.user, found.busy = user, True
        if not has_object:
            with suppress(OSError):
                found.channel.send("start", make)
        return self.lease(user, found) or found

    def prepare(self, kind: str, work: Callable[[], object]) -> None:
        """Forks the process for the next user of a kind now, and has it do `work`, such as imports, meanwhile."""
        with self._lock:
            if not any(one.user is None and one.kind == kind for one in self._running):
                Process(self._running, work, warm_up=True).kind = kind

    def borrow(self, kind: str) -> Process | None:
        """Reserves an idle process of a kind for one request. It stays its user's."""
        with self._lock:
            if found := next((one for one in self._running if one.kind == kind and one.alive and not one.busy), None):
                found.busy = True
            return found

    def _kill_all(self) -> None:
        for process in list(self._running):
            process.kill()

    def _forget_all(self) -> None:
        """In a copy of this process: its pipes would keep the workers from noticing that their parent is gone."""
        self._lock = Lock()
        for process in self._running:
            if process.alive:
                process.alive = False
                os.close(process.channel.incoming)
            os.close(process.channel.outgoing)
        self._running.clear()


POOL = Pool()
"""All models share it, so that a program pays for starting a Python once. It holds no answers."""
