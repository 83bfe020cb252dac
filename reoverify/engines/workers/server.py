"""What runs in a worker process: makes the object, and calls its methods until the parent is gone."""

import gc
import os
import signal
import traceback
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any, NoReturn

from ...errors import InternalError, ReoverifyError
from ...supervision import UNLIMITED, Conditions, Task, checkpoint
from ..protocol import Unknown
from .channel import Channel, Message


class _Server:
    def __init__(self, channel: Channel, make: Callable[[], Any] | None) -> None:
        self._channel, self._make, self._hosted, self._begun = channel, make, None, 0.0
        self._guests: dict[int, Any] = {}

    def serve(self) -> None:
        # The parent shares out the memory. Progress goes out even if there is none, because failing
        # to send it shows that nobody waits any more.
        conditions = Conditions(memory=UNLIMITED, progress=self._report)
        while True:
            task = Task(partial(self._handle, self._channel.receive()), conditions)
            self._begun = process_time()
            try:
                if answer := task.supervise():
                    self._channel.post(answer)
            except (ReoverifyError, Unknown) as error:
                Task(partial(self._channel.send, "error", error), Conditions()).supervise()
            except Exception as error:
                (slip := InternalError(repr(error))).add_note(traceback.format_exc())
                self._channel.send("error", slip)
            if task.is_alive():
                return

    def _report(self, activity: str, _: float) -> None:
        self._channel.send("progress", (activity, process_time() - self._begun))

    def _handle(self, request: Message) -> Message | None:
        checkpoint("starting")
        if request.kind == "start":
            if self._hosted is not None:
                self._hosted = None
                gc.collect()
            # What is left are modules, which later collections need not walk through again.
            gc.freeze()
            self._make = lambda: request.content()
            return None
        if request.kind == "visit":
            key, make, method, arguments = request.content
            if make:
                self._guests[key] = make()
            return Message.of("result", getattr(self._guests[key], method)(*arguments))
        if self._hosted is None:
            assert self._make
            self._hosted = self._make()
        method, arguments = request.content
        return Message.of("result", getattr(self._hosted, method)(*arguments))


def serve(channel: Channel, make: Callable[[], Any] | None = None, warm_up: bool = False) -> NoReturn:
    try:
        # Ctrl-C is for the parent to act on. Whoever reads its output must not be kept waiting for this process.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in range(3):
            os.dup2(nowhere, standard)
        if make and warm_up:
            make()
        _Server(channel, make).serve()
    finally:
        os._exit(0)


def main() -> None:
    gc.set_threshold(500_000, 50, 50)
    serve(Channel(os.dup(0), os.dup(1)))
