"""The command line: exit statuses, output, files and limits."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
from random import Random

import pytest

import reoverify
from commands import EXAMPLES, run, run_json
from locations import ROOT
from reoverify.api.model import as_property
from reoverify.checking.evidence.starvation import starvation
from reoverify.engines.bdd.checking.checker import Checker
from reoverify.logic.formulas import TRUE
from reoverify.logic.questions import read_question
from reoverify.writers.evidence.remarks import sentences

MODELS = ROOT / "benchmarks" / "models"
ENDLESS = [MODELS / "mirror.rsl", "-D", "n=60", "-D", "d=16"]


def test_exit_statuses():
    statuses = [run("check", "--system", "FIFO1", "--ltl", formula).returncode for formula in ("G F A", "G A", "G (")]
    assert statuses == [0, 1, 2]


def test_results_keep_their_order_and_formulas_come_from_files(tmp_path):
    (tmp_path / "p.mcf").write_text("% no deadlock\n[true*] <true> true\n")
    asked = ["--mu", f"@{tmp_path / 'p.mcf'}", "--ltl", "G A", "--ltl", "F B", "--deadlock"]
    results = run_json("check", "--system", "FIFO1", *asked, status=1)["results"]
    assert [(one["logic"], one["verdict"]) for one in results] == [
        ("deadlock", "holds"), ("ltl", "fails"), ("ltl", "holds"), ("mu", "holds"),
    ]  # fmt: skip


def test_an_error_is_data_too():
    (error,) = run_json("check", "--system", "FIFO1", "--ctl", "AG ful", status=2)["errors"]
    assert (error["code"], error["file"], error["line"], error["column"]) == ("unknown-name", "--ctl", 1, 4)


def test_lint_names_a_dead_transition(tmp_path):
    (tmp_path / "m.rsl").write_text("MODULE M { var: bool x; for (i in 0..1) { never: x -[ ]-> ; } -[ ]-> ; }")
    found = reoverify.load(tmp_path / "m.rsl").lint()
    assert [one["transition"] for one in found.to_json()["dead"]] == ["never[0]", "never[1]"]
    assert "M.never[1]  {}" in str(found)


def test_there_is_advice_on_asking_for_an_invariant():
    (error,) = run_json("check", "--system", "FIFO1", "--invariant", "empty", status=2)["errors"]
    assert "--ctl 'AG" in error["suggestion"]


def test_a_slip_in_the_last_formula_stops_before_any_work():
    done = run("check", *ENDLESS, "--deadlock", "--ltl", "G typo")
    assert done.returncode == 2 and "typo" in done.stderr


def test_a_run_time_error_comes_with_its_run(tmp_path):
    (path := tmp_path / "m.carml").write_text("MODULE M { in: A; var: int(0,2) x; -[ {A} ]-> x := x + 1; }")
    (error,) = run_json("check", path, status=2)["errors"]
    assert [step["changes"] for step in error["evidence"]["steps"]] == [{"x": 1}, {"x": 2}]


def test_huge_counts_are_exact():
    states = run_json("info", MODELS / "buffer.rsl", "-D", "n=4400", "-D", "d=9")["states"]
    assert states == "1" + "0" * 4400


@pytest.mark.parametrize(("option", "value"), [("--timeout", "1"), ("--memory", "120M")])
def test_a_limit_stops_the_work(option, value):
    done = run("info", *ENDLESS, option, value)
    assert done.returncode == 3 and option in done.stderr


def test_a_violation_near_the_start_needs_no_full_exploration_and_outlasts_a_limit():
    asked = ["--ltl", "G upper.cell[1].empty", "--ltl", "G F put", "--memory", "220M"]
    found = run_json("check", MODELS / "mirror.rsl", "-D", "n=60", "-D", "d=4", *asked, status=3)
    assert "states" not in found and found["errors"][0]["code"] == "memory"
    assert [len(result["evidence"]["steps"]) for result in found["results"]] == [2]


def test_ctrl_c_keeps_the_verdicts_already_reached():
    asked = ["-D", "n=60", "-D", "d=4", "--ltl", "G upper.cell[0].empty", "--ltl", "G F put"]
    command = [sys.executable, "-m", "reoverify", "check", MODELS / "mirror.rsl", *asked]

    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=interruptible
    ) as process:
        process.stdout.readline()
        assert process.stdout.readline().startswith("fails")
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=60)[1]
    assert process.returncode == 130


def test_a_model_is_usable_after_a_timeout():
    model = reoverify.load(MODELS / "mirror.rsl", defines={"n": 12, "d": 4})
    outcome = {}

    def impatient():
        model.timeout = 0.01
        with pytest.raises(reoverify.LimitError):
            model.info()
        model.timeout = None
        outcome["deadlocks"] = model.info().deadlocks

    # The tests themselves run under a supervisor, which a call on another thread escapes.
    (thread := threading.Thread(target=impatient)).start()
    thread.join()
    assert outcome == {"deadlocks": 0}


def test_no_output_goes_over_an_input(tmp_path):
    (tmp_path / "part.rsl").write_text("CONST n = 1;")
    (tmp_path / "m.rsl").write_text('#include "part.rsl"\nALIAS main = FIFO<n>;')
    os.link(tmp_path / "m.rsl", tmp_path / "same.rsl")
    for name in ("m.rsl", "part.rsl", "same.rsl"):
        before = (tmp_path / name).read_text()
        assert "is an input" in run("export", "m.rsl", "-o", name, cwd=tmp_path).stderr
        assert (tmp_path / name).read_text() == before


def test_a_file_that_another_model_read_can_be_written_again(tmp_path):
    fifo, path = reoverify.builtin("FIFO1"), tmp_path / "fifo.aut"
    fifo.export(path)
    loaded = reoverify.load(path)
    fifo.export(path)
    with pytest.raises(reoverify.InputError, match="is an input"):
        loaded.export(path)


def test_a_failed_output_leaves_the_old_file_and_nothing_else(tmp_path):
    (old := tmp_path / "a.dot").write_text("old")
    assert run("draw", MODELS / "buffer.rsl", "-D", "n=30", "--automaton", "-o", old).returncode == 3
    assert ([path.name for path in tmp_path.iterdir()], old.read_text()) == (["a.dot"], "old")


def test_vereofys_options_write_their_files(tmp_path):
    files = [word for option in ("ltl-counterexample-dot", "to-dot", "circuit-dot") for word in (f"--{option}", option)]
    assert run("check", "--system=FIFO1", "--formula", "LTL<< [] empty >>", *files, cwd=tmp_path).returncode == 1
    assert [path.read_text().startswith("digraph") for path in tmp_path.iterdir()] == [True] * 3


def test_interactive_simulation_chooses_and_undoes():
    done = run("simulate", "--system", "FIFO1", "--interactive", "--json", stdin="1\nu\n2\n1\nq\n")
    first, second = json.loads(done.stdout)["steps"]
    assert first["flow"]["A"] == second["flow"]["B"]


def test_examples_are_listed_and_copied_but_never_over_other_work(tmp_path):
    assert "discriminator.rsl" in run("examples").stdout
    assert run("examples", "coffee.rsl", cwd=tmp_path).returncode == 0
    assert (tmp_path / "coffee.uvl").read_text("utf-8") == (EXAMPLES / "coffee.uvl").read_text("utf-8")
    (tmp_path / "coffee.rsl").write_text("mine")
    assert run("examples", "coffee.rsl", cwd=tmp_path).returncode == 2
    assert (tmp_path / "coffee.rsl").read_text() == "mine"


def test_version_and_completion(monkeypatch):
    assert "0.1" in run("--version").stdout
    for name, value in {
        "_REOVERIFY_COMPLETE": "bash_complete",
        "COMP_WORDS": "reoverify ch",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    assert run().stdout.split() == ["plain,check"]


def test_the_order_of_statements_does_not_change_the_diagrams():
    lines = [f"new FIFO1({q}{i}; {q}{i + 1});".replace(f"{q}0", "put") for q in "ab" for i in range(6)]
    lines.append("new SYNC_DRAIN_EQUAL_DATA(a6, b6;);")
    sizes = set()
    for seed in range(5):
        Random(seed).shuffle(lines)
        sizes.add(reoverify.loads(f"CIRCUIT main {{ {' '.join(lines)} }}").info().diagram_nodes)
    assert max(sizes) <= 1.2 * min(sizes)


def test_a_sweep_lists_names_and_says_what_is_vacuous(tmp_path):
    model = "CONST on = true; CIRCUIT main { new FIFO1(A; B); } PROPERTY p: LTL G (A & on -> B);"
    (path := tmp_path / "m.rsl").write_text(model)
    rows = run_json("sweep", path, "-D", "on=true,false", status=1)["rows"]
    found = [(row["parameters"]["on"], *map(row["results"][0].get, ("name", "verdict", "vacuous"))) for row in rows]
    assert found == [("true", "p", "fails", False), ("false", "p", "holds", True)]


def test_a_sweep_is_bounded_before_its_jobs_start(tmp_path):
    (path := tmp_path / "m.rsl").write_text("CONST n = 1; CIRCUIT main { for (i = 0; i < n; i++) { } }")
    asked = ["-D", f"n={10**12}", "--script-limit", 10**15, "--timeout", "0.5"]
    assert run_json("sweep", path, *asked, status=3)["errors"][0]["code"] == "timeout"


def test_the_environment_holds_only_nodes_that_some_product_leaves_open():
    text = "FEATURE F; CIRCUIT main { if (F) { new SYNC(A; m); } else { new FIFO1(A; m); } new FIFO1(m; B); }"
    assert reoverify.loads(text).interface() == {"inputs": ["A"], "outputs": ["B"], "inner": ["m"]}


def buffers(count):
    cells = f"for (i = 0; i < {count}; i++) {{ f[i] = new FIFO1(put[i]; get[i]); }}"
    return reoverify.loads(f"MODULE Idle {{ -[ ]-> ; }} CIRCUIT main {{ new Idle; {cells} }}")


def test_all_of_a_few_starved_nodes_are_suggested():
    assumed = re.findall(r"--weak-fair '(.*?)'", str(buffers(2).check(ltl="F put[0] & F put[1] | F get[0]")))
    assert buffers(2).check(ltl="F put[0] & F put[1]", weak_fair=assumed)


@pytest.mark.parametrize("formula", ["F put[5]", "F #put[5] == 1", "F f[5].full", "F <{put[5]}> true"])
def test_of_many_starved_nodes_those_of_the_formula_are_suggested(formula):
    model = buffers(8)
    shown = read_question(model.network, as_property("ltl", formula), TRUE).formula
    trace = model.check(ltl="F dataflow").evidence.trace
    (note,) = sentences(model.network, starvation(Checker(model.network).space, trace, shown, assumed=False))
    assert note.endswith("add --weak-fair 'put[5]'.")


def test_a_suggestion_can_be_pasted_into_a_shell():
    model = reoverify.loads('des (0,2,1)\n(0,"it\'s on",0)\n(0,"tau",0)\n', "aut")
    option, atom = shlex.split(str(model.check(ltl="F dataflow")).rpartition(" add ")[2].removesuffix("."))
    assert option == "--weak-fair" and model.check(ltl="F dataflow", weak_fair=atom)


def test_the_api_takes_options_as_people_write_them(tmp_path):
    (tmp_path / "part.rsl").write_text("ALIAS main = FIFO1;")
    model = reoverify.loads('#include "part.rsl"', includes=str(tmp_path), memory="64G")
    assert model.memory == 64 << 30
    for slip in (lambda: model.check(ltl=["G A"]), lambda: model.compare("other.rsl")):
        with pytest.raises(TypeError, match="not (list|str)"):
            slip()


def test_checking_a_feature_model_alone_says_why_nothing_moves():
    assert "no behaviour" in run("check", EXAMPLES / "coffee.uvl").stdout
