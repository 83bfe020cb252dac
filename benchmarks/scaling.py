"""Times each command, and the same in Python, on a generated input of size n and of size 10n.

    python benchmarks/scaling.py [--limit SECONDS] [ROW...]

Prints the table of docs/performance.md. The work is linear in n in every row, so a growth well above 10 is a fault.
A command is timed as a whole process. A call is timed with the loading of its model, once Python has started.
"""

import shlex
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from random import Random

from race import Measure, measure, options_for

import reoverify


def relays(n):
    """A circuit of n instances, of a module and of built-ins."""
    return f"""TYPE Data = int(0, 2);
        MODULE Relay {{ in: a; out: b; var: int(0, 3) x := 3;
          x == 3 -[ {{a}} ]-> x := #a; x < 3 -[ {{b}} & #b == (x + 1) % 3 ]-> x := 3; }}
        CIRCUIT main {{ for (i = 0; i < {n // 2}; i = i + 1) {{
          relay[i] = new Relay(link[i]; half[i]); cell[i] = new FIFO1(half[i]; link[i + 1]); }} }}"""


def counter(n):
    """One long run, which ends in a deadlock."""
    return f"CONST n = {n}; MODULE main {{ in: tick; var: int(0, n) x := 0; x < n -[ {{tick}} ]-> x := x + 1; }}"


def random_steps(n):
    """Among n states, all reachable."""
    random = Random(n)
    return [(s, f"a{random.randrange(8)}", t) for s in range(n) for t in ((s + 1) % n, random.randrange(n))]


def graph(n):
    return "\n".join([f"des (0, {2 * n}, {n})", *(f'({s}, "{a}", {t})' for s, a, t in random_steps(n))])


def path(n):
    """A graph that is one long run."""
    return "\n".join([f"des (0, {n}, {n + 1})", *(f'({s}, "a{s % 8}", {s + 1})' for s in range(n))])


def family(n):
    """A featured transition system of n states, with eight features."""
    edges = (f'{s} -> {t} [label="{a} | {f"f{s % 8}" if t != (s + 1) % n else True}"];' for s, a, t in random_steps(n))
    return "\n".join(["digraph family {", "0 [initial=True];", *edges, "}"])


def features(n):
    """A feature model of n features, in groups of ten, with a constraint from each group to the next."""
    groups = (f"\t\t\tg{k}\n\t\t\t\tor\n" + "".join(f"\t\t\t\t\tf{k}_{j}\n" for j in range(9)) for k in range(n // 10))
    constraints = (f"\tf{k}_0 => !f{k + 1}_1\n" for k in range(n // 10 - 1))
    return "".join(["features\n\troot\n\t\toptional\n", *groups, "constraints\n", *constraints])


ENDINGS = {relays: "rsl", counter: "rsl", graph: "aut", path: "aut", family: "dot", features: "uvl"}

# For each: the input, n, the command line with {file} and {n} to fill in, and the call on the model and n.
ROWS = {
    "check circuit": (relays, 100, "check {file}", lambda model, n: model.check()),
    "check graph": (graph, 3000, "check {file} --ltl 'G F a0'", lambda model, n: model.check(ltl="G F a0")),
    "check family": (family, 100, "check {file} --ltl 'G F a0'", lambda model, n: model.check(ltl="G F a0")),
    "check long run": (counter, 2000, "check {file}", lambda model, n: str(model.check())),
    "check long path": (path, 2000, "check {file}", lambda model, n: str(model.check())),
    "info": (relays, 100, "info {file}", lambda model, n: model.info()),
    "draw": (relays, 500, "draw {file} -o out.dot", lambda model, n: model.draw("out.dot")),
    "simulate": (relays, 30, "simulate {file} --steps 100 --seed 1", lambda model, n: model.simulate(100, seed=1)),
    "compare": (graph, 3000, "compare {file} {file}", lambda model, n: model.compare(model)),
    "minimize": (graph, 3000, "minimize {file}", lambda model, n: model.minimize()),
    "lint circuit": (relays, 30, "lint {file}", lambda model, n: model.lint()),
    "lint family": (family, 100, "lint {file}", lambda model, n: model.lint()),
    "products": (features, 300, "products {file}", lambda model, n: model.products().count),
    "export": (relays, 200, "export {file} -o out.smv", lambda model, n: model.export("out.smv")),
    "sweep": (counter, 3, "sweep {file} -D n=1..{n} --deadlock", None),
    "Run.states": (counter, 1000, None, lambda model, n: model.simulate(n).states),
    "Run.save": (
        counter,
        500,
        "simulate {file} --steps {n} -o out.html",
        lambda model, n: model.simulate(n).save("out.html"),
    ),
    "to_networkx": (counter, 2000, None, lambda model, n: model.to_networkx()),
}


def timed_command(line, file, n, limit):
    return measure(["reoverify", *shlex.split(line.format(file=file, n=n))], ".", limit, (0, 1))


def timed_call(call, file, n, limit):
    started = time.perf_counter()
    try:
        call(reoverify.load(file, timeout=limit), n)
    except reoverify.LimitError as error:
        if error.code != "timeout":
            raise
        return Measure(limit, False)
    return Measure(time.perf_counter() - started, True)


def cells(timed, work, files, limit):
    """The first run only fills the caches and starts the engines."""
    if work is None:
        return " | | "
    sized = list(files.items())
    _, small, large = (timed(work, file, n, limit) for n, file in [sized[0], *sized])
    return f"{small} | {large} | {'' if large.finished else 'over '}{large.seconds / small.seconds:.1f}"


def main():
    options = options_for(__doc__)
    print("| row | input | command, n | 10n | growth | Python, n | 10n | growth |\n" + "| --- " * 8 + "|")
    for name, (shape, size, line, call) in ROWS.items():
        if any(part in name for part in options.rows or [""]):
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                files = {n: f"model{n}.{ENDINGS[shape]}" for n in (size, 10 * size)}
                for n, file in files.items():
                    Path(file).write_text(shape(n))
                both = cells(timed_command, line, files, options.limit), cells(timed_call, call, files, options.limit)
            print(f"| {name} | {shape.__name__}, n = {size:,} | {' | '.join(both)} |", flush=True)


if __name__ == "__main__":
    main()
