"""Runs the engines side by side on a query, and takes the first answer. All of them would give the same one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from threading import Event, Lock
from time import sleep
from typing import Any, NamedTuple

from ..errors import InputError, InternalError, LimitError, ReoverifyError
from ..logic.formulas import Formula
from ..memory import memory_budget, own_memory, too_much_memory
from ..model.network import Network
from ..supervision import Clock, Conditions, checkpoint, current_conditions, wall_clock
from .protocol import A, Check, Engine, Query, Unknown
from .schedule import ENGINES, Entry, schedule
from .workers.pool import POOL
from .workers.worker import POLL_SECONDS, Worker

_IMPORT_SECONDS = 0.03
_MEMORY_WATCH = 1.0
_LONGEST_GRACE = 3.0

Lemmas = Callable[[], tuple[Formula, ...]]


class Stats(NamedTuple):
    engine: str
    seconds: float
    others: dict[str, str]
    """What each of the other engines that could answer had reached."""


def _started(name: str, network: Network, clock: Clock) -> Engine:
    engine: Engine = import_module(f"{__package__}.{name}").start(network, clock)
    return engine


def warm_up(engines: Sequence[str], conditions: Conditions) -> None:
    """Has engines imported in their processes, one after the other, while this one is still reading the model."""
    for position, name in enumerate(engines if conditions.forks else ()):
        POOL.prepare(name, partial(_import, name, position * _IMPORT_SECONDS))


def _import(name: str, delay: float) -> None:
    sleep(delay)
    import_module(f"{__package__}.{name}.engine")


class Portfolio:
    """`pinned` names the only engine to use. The `clock` is also the engines' own."""

    def __init__(self, network: Network, pinned: str | None = None, clock: Clock = wall_clock) -> None:
        self.network, self._pinned, self._clock, self._lock = network, pinned, clock, Lock()
        self._workers = {
            name: Worker(partial(_started, name, network, clock), name) for name in ([pinned] if pinned else ENGINES)
        }
        self._last_winner: str | None = None

    def solve(self, query: Query[A]) -> A:
        return self.solve_with_stats(query)[0]

    def solve_with_stats(self, query: Query[A], lemmas: Lemmas = tuple) -> tuple[A, Stats]:
        entries = schedule(self.network, query, self._workers, self._last_winner, current_conditions().forks)
        if not entries:
            advice = "leave out --engine, and one that can is chosen"
            raise InputError("engine", f"the engine '{self._pinned}' cannot answer this question", None, advice)
        with self._lock:
            answer, stats = first_answer(entries, self._workers, partial(_put_to, query, lemmas), self._clock)
        self._last_winner = stats.engine
        return answer, stats


def _put_to(query: Query[A], lemmas: Lemmas, engine: str) -> Query[Any]:
    if isinstance(query, Check) and getattr(import_module(f"{__package__}.{engine}"), "TAKES_LEMMAS", False):
        return replace(query, lemmas=lemmas())
    return query


def first_answer(
    entries: Sequence[Entry], workers: Mapping[str, Worker], query_for: Callable[[str], Query[A]], clock: Clock
) -> tuple[A, Stats]:
    running = _Dispatcher(entries, workers, query_for, clock)
    try:
        return running.run()
    finally:
        running.stop()


class _Dispatcher:
    """Starts, watches and stops the engines that work on one query."""

    def __init__(
        self,
        entries: Sequence[Entry],
        workers: Mapping[str, Worker],
        query_for: Callable[[str], Query[Any]],
        clock: Clock,
    ) -> None:
        self._entries = {one.engine: one for one in entries}
        self._workers = workers
        self._query_for = cache(query_for)
        self._clock = clock
        self._bell, self._conditions, self._begun = Event(), current_conditions(), clock()
        self._waiting, self._running, self._evicted = list(entries), list[str](), list[str]()
        self._reached = dict.fromkeys(self._entries, "not started")
        self._errors: list[ReoverifyError] = []

    def run(self) -> tuple[Any, Stats]:
        while self._running or self._waiting or self._evicted:
            elapsed = self._clock() - self._begun
            while self._waiting and (elapsed >= self._waiting[0].delay or not self._running):
                self._start(self._waiting.pop(0).engine)
            if not self._running:
                self._start(self._evicted.pop(0))
            for one in self._waiting:
                # Making its query can take long, and until it starts, a core is free for that.
                if 2 * elapsed >= one.delay:
                    self._query_for(one.engine)
            self._bell.wait(min([POLL_SECONDS, *(self._begun + one.delay - self._clock() for one in self._waiting)]))
            self._bell.clear()
            for name in list(self._running):
                self._reached[name] = self._workers[name].process.progress
                if self._workers[name].ended and not self._must_wait(name, elapsed) and (found := self._collect(name)):
                    others = {other: said for other, said in self._reached.items() if other != name}
                    return found[0], Stats(name, self._clock() - self._begun, others)
            checkpoint("; ".join(f"{name}: {said}" for name, said in self._reached.items()))
            self._share_cores(elapsed)
            if self._conditions.memory or elapsed > _MEMORY_WATCH:
                self._share_memory()
        reasons = "; ".join(f"{name}: {said}" for name, said in self._reached.items())
        raise self._errors[0] if self._errors else LimitError("unknown", f"no engine can answer this ({reasons})")

    def stop(self) -> None:
        for name in self._running:
            self._workers[name].interrupt()

    def _start(self, name: str) -> None:
        query = self._query_for(name)
        self._running.append(name)
        self._workers[name].begin("solve", (query,), self._bell)

    def _must_wait(self, name: str, elapsed: float) -> bool:
        """Grace is counted in processor time, so that a busy machine prefers the same engine as an idle one."""
        others = (other for other in self._running if other != name and elapsed < _LONGEST_GRACE)
        return any(self._workers[other].process.worked < self._entries[other].grace for other in others)

    def _collect(self, name: str) -> tuple[Any] | None:
        """An error in the model is every engine's answer. After a limit or a bug in one, the others go on."""
        self._running.remove(name)
        try:
            return (self._workers[name].result(),)
        except Unknown as reason:
            self._reached[name] = f"gave up: {reason}"
        except (LimitError, InternalError) as error:
            self._reached[name] = f"gave up: {error.message}"
            self._errors.append(error)
        self._workers[name].release()
        return None

    def _share_cores(self, elapsed: float) -> None:
        for name in self._running if len(self._running) > 1 else ():
            if elapsed >= self._entries[name].yields and not (process := self._workers[name].process).yielding:
                process.yield_cores()

    def _share_memory(self) -> None:
        """An engine that holds most of the memory has had its chance. Otherwise a small one makes room for a while."""
        held = {name: worker.memory for name, worker in self._workers.items()}
        used = own_memory() + sum(held.values())
        if not self._running or used <= memory_budget(self._conditions.memory, used):
            return
        largest = max(self._running, key=held.__getitem__)
        idle = [name for name in held if held[name] and name not in self._running]
        for name in idle:
            self._workers[name].release()
        if idle:
            return
        if len(self._running) == 1 or held[largest] > 0.9 * sum(held.values()):
            leaving = largest
            self._errors.append(error := too_much_memory(self._conditions.memory, used))
            self._reached[leaving] += f", then {error.message}"
        else:
            leaving = min(self._running, key=held.__getitem__)
            self._evicted.append(leaving)
            self._reached[leaving] += ", then waiting for memory"
        self._running.remove(leaving)
        self._workers[leaving].release()
