"""A worker process as its parent sees it."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .channel import Channel, Kind, Message
from .server import serve

_NICENESS = 6
"""Against a process that is not nice, this leaves about a fifth of a core."""
_LIGHT_BYTES = 200 << 20
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from reoverify.engines.workers.server import main; main()"


class Process:
    """With `make`, a copy of this process that hosts what that makes. Else a fresh Python that waits to be told.

    It is in the list `running` from before the fork until it is killed.
    """

    def __init__(self, running: list["Process"], make: Callable[[], Any] | None = None, warm_up: bool = False) -> None:
        (requests, outgoing), (incoming, replies) = os.pipe(), os.pipe()
        self.channel, self.forked, self.yielding, self.alive = Channel(incoming, outgoing), bool(make), False, True
        self.progress, self.worked, self.ever_slow = "starting", 0.0, False
        """What it last said of the call under way, and the processor seconds that this has had."""
        self.reply: Message | None = None
        self.bell = threading.Event()
        """Rings when there is a reply, or the process has ended."""
        self.user: object = None
        self.busy, self.kind = False, ""
        """The kind of user that it was prepared for, if any."""
        self._running, self._pid = running, 0
        running.append(self)
        if make:
            # Python warns because a copy inherits the locks of other threads. Supervision keeps those free at a fork.
            warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning, __name__)
            self._pid = os.fork() or serve(Channel(requests, replies), make, warm_up)
            self._wait: Callable[[], object] = lambda: os.waitpid(self._pid, 0)
        else:
            import subprocess

            spawned = subprocess.Popen([sys.executable, "-c", _PROGRAM, *sys.path], stdin=requests, stdout=replies)
            self._pid, self._wait = spawned.pid, spawned.wait
        os.close(requests)
        os.close(replies)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                if (message := self.channel.receive()).kind == "progress":
                    (self.progress, self.worked), self.ever_slow = message.content, True
                else:
                    self.reply = message
                    self.bell.set()
        self.alive = False
        self.bell.set()
        with suppress(ChildProcessError):
            self._wait()
        os.close(self.channel.incoming)

    def request(self, kind: Kind, content: object, bell: threading.Event) -> None:
        self.reply, self.bell, self.progress, self.worked = None, bell, "starting", 0.0
        try:
            self.channel.send(kind, content)
        except OSError:
            self.kill()
        if not self.alive:
            bell.set()

    def outcome(self) -> Any:
        """Returns or raises what the reply holds, and frees the process for the next request."""
        assert self.reply
        failed, content, self.reply = self.reply.kind == "error", self.reply.content, None
        if failed and getattr(content, "code", "") == "memory":
            self.kill()
        self.busy = False
        if failed:
            raise content
        return content

    def kill(self) -> None:
        with suppress(ValueError):
            self._running.remove(self)
            os.close(self.channel.outgoing)
            if self.alive and self._pid:
                self.alive = False
                with suppress(OSError):
                    os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def yield_cores(self) -> None:
        """From now on it gets what other processes leave over, and little more."""
        self.yielding = True
        if sys.platform != "win32":
            with suppress(OSError):
                # On Linux each thread has a priority of its own.
                threads = os.listdir(f"/proc/{self._pid}/task") if sys.platform == "linux" else [str(self._pid)]
                for thread in map(int, threads):
                    os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)

    @property
    def memory(self) -> int:
        import psutil

        try:
            return int(psutil.Process(self._pid).memory_info().rss) if self.alive else 0
        except psutil.Error:
            return 0

    @property
    def reusable(self) -> bool:
        """A large one is not, because libraries keep the memory that they have freed."""
        return self.alive and not (self.forked or self.yielding or (self.ever_slow and self.memory > _LIGHT_BYTES))
