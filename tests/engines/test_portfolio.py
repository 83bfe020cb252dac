"""The portfolio of engines, and the processes that they run in."""

import subprocess
import sys
from functools import partial
from itertools import count

import psutil
import pytest

import reoverify
from commands import EXAMPLES, run, run_json
from fake_engines import Fake
from reoverify.engines.portfolio import Portfolio, first_answer
from reoverify.engines.protocol import Check, Count
from reoverify.engines.schedule import Entry
from reoverify.engines.workers.worker import Worker
from reoverify.errors import InputError, InternalError, LimitError
from reoverify.logic.formulas import DEADLOCK, TRUE, neg, until
from reoverify.supervision import Conditions, Task

HARD = "MODULE M { in: A; var: int(0,65535) x := ?; var: int(0,65535) y := ?; -[ {A} ]-> x := x * y % 65521; }"


def answered(*behaviours, clock=None, **conditions):
    """By default the clock leaps past the head start at once."""
    workers = {f"e{k}": Worker(partial(Fake, behaviour)) for k, behaviour in enumerate(behaviours)}
    work = partial(
        first_answer,
        [Entry(name, 0.5) for name in workers],
        workers,
        lambda _: Count(),
        clock or partial(next, count()),
    )
    return Task(work, Conditions(**conditions)).supervise()[1]


def assert_ended(pid):
    assert not psutil.pid_exists(pid) or not psutil.wait_procs([psutil.Process(pid)], 30)[1]


def test_the_first_engine_has_a_head_start():
    stats = answered("dawdles", "answers", clock=lambda: 0.0)
    assert (stats.engine, stats.others) == ("e0", {"e1": "not started"})


@pytest.mark.parametrize(("engine", "readings"), [("bdd", 0), ("sat", 1)])
def test_lemmas_are_read_only_for_an_engine_that_takes_them(engine, readings):
    calls, query = [], Check(neg(until(TRUE, DEADLOCK)))
    Portfolio(reoverify.builtin("FIFO1").network, engine).solve_with_stats(query, lambda: calls.append(1) or ())
    assert len(calls) == readings


def test_within_its_grace_an_engine_is_preferred_to_a_quicker_one():
    workers = {name: Worker(partial(Fake, name)) for name in ("dawdles", "answers")}
    assert (
        first_answer([Entry("dawdles", grace=60), Entry("answers")], workers, lambda _: Count(), lambda: 0.0)[1].engine
        == "dawdles"
    )


@pytest.mark.parametrize("behaviour", ["gives up", "hits a limit", "slips", "dies"])
def test_the_others_go_on_when_one_is_out(behaviour):
    stats = answered(behaviour, "answers", clock=lambda: 0.0)
    assert stats.engine == "e1" and stats.others["e0"].startswith("gave up")


@pytest.mark.parametrize(
    ("behaviours", "error", "said"),
    [
        (["gives up", "gives up"], LimitError, "no engine can answer this .*too many choices"),
        (["gives up", "hits a limit"], LimitError, "too many to list"),
        (["slips"], InternalError, "slip"),
        (["hangs", "finds an error"], InputError, "division by zero"),
    ],
)
def test_without_an_answer_the_cause_is_raised(behaviours, error, said):
    with pytest.raises(error, match=said):
        answered(*behaviours)


def test_an_engine_that_runs_out_of_memory_leaves_it_to_the_others():
    limit = psutil.Process().memory_info().rss + (250 << 20)
    stats = answered("hoards", "answers", clock=lambda: 0.0, memory=limit)
    assert stats.engine == "e1" and "MB of memory is needed" in stats.others["e0"]


def test_a_timeout_kills_work_that_cannot_be_interrupted():
    worker = Worker(partial(Fake, "hangs"))
    with pytest.raises(LimitError, match="no answer within 0.2 s"):
        Task(partial(worker.call, "solve", None), Conditions(timeout=0.2)).supervise()
    assert not worker.process.alive


def test_a_worker_keeps_its_object_and_hands_its_process_on():
    worker = Worker(partial(Fake, "answers"))
    (pid, first), (same, second) = worker.call("solve", None), worker.call("solve", None)
    assert (same, first, second) == (pid, 1, 2)
    kept = [Worker(partial(Fake, "answers")) for _ in range(12)]
    answers = [one.call("solve", None) for one in kept]
    assert len({pid for pid, _ in answers}) <= 4 and {calls for _, calls in answers} == {1}
    assert worker.call("solve", None)[1] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only there are processes prepared")
def test_a_guest_lodges_in_a_prepared_process_while_there_is_one():
    program = f"""if True:
        import os, sys
        sys.path[:] = {sys.path!r}
        from functools import partial
        from fake_engines import Fake
        from reoverify.engines.workers.guest import Guest
        from reoverify.engines.workers.pool import POOL
        from reoverify.engines.workers.worker import Worker
        POOL.prepare("host", tuple)
        guest, owner = Guest(partial(Fake, "answers"), "host"), Worker(partial(Fake, "answers"), "host")
        host, _ = guest.call("solve", None)
        assert host != os.getpid()
        assert [one.call("solve", None) for one in (owner, guest, owner)] == [(host, 1), (host, 2), (host, 2)]
        owner.release()
        assert guest.call("solve", None) == (os.getpid(), 1)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


def test_the_host_is_left_alone():
    program = f"""if True:
        import sys, psutil, reoverify
        limit = sys.getrecursionlimit()
        assert reoverify.builtin("FIFO1").check(ltl="G (A -> F B)")
        try:
            reoverify.loads({HARD!r}, timeout=0.6).info()
        except reoverify.LimitError:
            assert reoverify.builtin("FIFO1").info().states == 3
            assert sys.getrecursionlimit() == limit
            print(*(child.pid for child in psutil.Process().children()))"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and done.stdout.split(), done.stderr
    for pid in map(int, done.stdout.split()):
        assert_ended(pid)


def test_stats_name_the_engine():
    arguments = "check", EXAMPLES / "discriminator.rsl", "-D", "repaired=true", "--deadlock", "--engine", "bdd"
    stats = run_json(*arguments, "--stats")["results"][0]["stats"]
    assert (stats["engine"], stats["others"]) == ("bdd", {}) and stats["seconds"] > 0
    assert "stats" not in run_json(*arguments)["results"][0]
    assert "Answered by bdd in" in run(*arguments, "--stats").stdout
    assert reoverify.builtin("FIFO1").check(ltl="G true", engine="bdd").stats.engine == "bdd"


def test_no_warning_comes_of_starting_an_engine(monkeypatch):
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    done = run("check", "--system", "FIFO1")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_timeout_says_what_was_asked_and_reached(tmp_path):
    (path := tmp_path / "hard.rsl").write_text(HARD + "PROPERTY back: CTL AG EF x == 1;")
    done = run("check", path, "--timeout", "1.5")
    assert done.returncode == 3 and "no answer within 1.5 s for 'back'; bdd: " in done.stderr and "-D" in done.stderr
