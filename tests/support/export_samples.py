"""Models that between them use everything an export has to express."""

import re
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

from circuits import read_rsl
from locations import ROOT
from reoverify.errors import Source
from reoverify.interpreter.graph import explore
from reoverify.model.evaluation import Fault
from reoverify.readers import read_file, read_text
from reoverify.readers.options import ReadOptions

SAMPLES = {
    "arithmetic.rsl": """
        TYPE Data = int(-3, 3);
        MODULE M { in: A; out: B; var: int(-3,3) x := -3; var: int(-2,2) y := 2;
          y != 0 -[ {A} ]-> x := #A / y;
          y != 0 -[ {A, B} & #B == #A % y & #A * y < 2 - x ]-> ;
          -[ {B} & #B == x / 2 + x % 2 ]-> y := -((y + 3) % 5 - 2);
          -[ {A} & #A / -2 == 1 & (x < 0 ? -x : x) >= 2 ]-> y := #A % -3;
          x > 0 ^ y > 0 -[ {} ]-> y := (y == 2 ? 0 : y + 1);
        }""",
    "silent.rsl": """
        MODULE M { in: A, B; out: C; var: int(0,2) x := 0;
          x == 0 -[ !(#A == #B) & !C ]-> x := 1;
          x == 1 -[ #A != 1 | (C ? #C : #B) < 1 ]-> x := (A ? #A * 2 : 1);
          x == 2 -[ C & #C == #A & !{A, C} ]-> x := 0;
          x == 2 -[ {C} & (#C == x) == true ]-> ;
        }""",
    "structures.rsl": """
        TYPE Colour = enum{red, F, mod};
        TYPE Pair = struct { Colour colour; bool on; };
        TYPE Data = tagged union { Pair pair; int(1,2) number; };
        MODULE M { in: A; out: B; var: Data held := Data{number: 2}; var: bool odd := false;
          -[ {A} & (#A.pair.on | #A.number != 2) ]-> held := #A;
          held.pair.colour != red -[ {B} & #B == held ]-> held.pair.colour := red;
          !(held.number == 1) -[ {A, B} & #A.tag == #B.tag & #A != #B ]->
            odd := ((odd ? red : F) == (#A.pair.on ? F : mod));
          -[ {B} & #B == Data{pair: Pair{colour: odd ? F : mod, on: held.tag == pair}} ]-> held.number := ?;
        }""",
    "arrays.rsl": """
        MODULE M { in: A; out: B; var: Data[2][2] grid := [[0, 1], [1, 1]]; var: int(0,1) at := 0;
          -[ {A} ]-> grid[at][#A] := ? & at := 1 - at;
          grid[0] != grid[1] -[ {B} & #B == grid[at][1 - at] ]-> grid[at][0] := 0 & grid[1 - at][1] := [1, 0][at];
          grid[1] == [at, 1] -[ {A, B} & #A == #B ]-> grid[0][0] := ? & grid[1] := grid[0];
        }""",
    "names.rsl": """
        FEATURE X, Größe[2];  CONSTRAINT X | Größe[1];
        MODULE init { in: next; out: case[2]; var: enum{sum, TRUE, été} count := été;
          X & count != sum -[ {next, case[0]} ]-> count := sum;
          count == sum -[ {case[1]} ]-> count := (Größe[1] ? TRUE : sum);
        }
        CIRCUIT main { proc = new init(tau; a[0], a_0); if (Größe[0]) { MODULE_ = new FIFO1(a_0; 数据); }
          new SYNC(source[1]; tau); source[1] = source[1]; sink[0] = a[0]; sink[1] = 数据; }""",
    "interface.rsl": """
        CIRCUIT main { r = ROUTE_NODE; new FIFO1(a; r); new SYNC(r; b); new FIFO1(r; a);
          source[0] = a; sink[0] = r; sink[1] = b; }""",
    "topologies.rsl": """
        TYPE Data = int(0,0);
        MODULE Tick { in: A; var: bool on := false; -[ {} ]-> on := !on; on -[ {A} ]-> ; }
        CIRCUIT Switch { source[0] = A; sink[0] = B; new SYNC(A; B); TOPO(0) = { new Tick(A;); } TOPO(2) = { } }
        CIRCUIT main { s = new Switch(a; b) with initial_topo = 2; pick = NODE; join(pick, s.RECONF_PORT); }""",
    "switched_ports.rsl": """
        CIRCUIT main { new FIFO1(n; m); new FIFO1(o; p); source[1] = o; sink[1] = p;
          TOPO(0) = { source[0] = n; } TOPO(1) = { sink[0] = m; } }""",
    "stateless.rsl": """
        TYPE Data = int(5,5);
        CIRCUIT main { new SYNC(in; out); new GENERIC_ASYNC<9, 0>(a, b, c, d, e, f, g, h, i;); }""",
    "containers.rsl": """
        TYPE Who = enum{ann, bob};  TYPE Note = tagged union { signal ping; Who from; };
        MODULE M { in: Note A; out: set<Who> B; out: queue<Who, 2> C; out: signal done;
          var: set<Who> seen; var: queue<Who, 2> line; var: bool[Who] served := ?;
          init: served[ann] != served[bob] & served[ann];
          len(line) < 2 -[ {A} & #A.tag == from ]-> { seen := seen + set{#A.from}; line := append(line, #A.from); }
          len(line) > 0 -[ {A, done} & #A == Note{ping} ]-> { served[head(line)] := true; line := tail(line); }
          served[bob] -[ {B, C} & #B == seen - set{ann} & #C == line ]-> ;
        }""",
    "signals.rsl": """
        MODULE Tick { out: signal B; -[ {B} ]-> ; }
        CIRCUIT main { new Tick(; m); new FIFO1(m; done); }""",
    "unread.rsl": "MODULE M { in: A; var: Data last := 0; -[ {A} ]-> last := #A; }",
    "cells.treo": """
        cells(a?, b!) { #RBA $m = 0; {a} $m' != a  {b} b = $m, $m' != null  {a, b} $m != $m', a = b }""",
    "nets.vmc": """
        P = a(1).b.P + c.P   Q = a(?X).[X = 1] c.Q   R = a(2).R + b.nil
        net Both = P /a/ Q   net SYS = Both /b/ R""",
    "labels.aut": 'des (0, 4, 3)\n(0, "A(1)|B(7)", 1)\n(1, "tau", 2)\n(2, "A(0)", 0)\n(1, "ping", 1)\n',
    "machine.dot": """digraph { FM = "tea or milk"; 0 [initial=True];
        0 -> 1 [label="pay(Euro) | True"]; 0 -> 1 [label="pay(Cent) | milk"]; 1 -> tea [label="tea(Cup) | tea"];
        tea -> "all done" [label="give(Cup) | True"]; "all done" -> 0 [label="- | not milk"]; }""",
}
EXAMPLES = ROOT / "examples"
SMALL_EXAMPLES = ["discriminator.rsl", "auth.feta", "race.feta", "alternator.treo", "vending.dot"]


def sample(name):
    if name not in SAMPLES:
        return read_file(EXAMPLES / name, ReadOptions())
    options = ReadOptions(data_domain="int(0,2)" if name.endswith(".treo") else None)
    return read_text(Source(name, SAMPLES[name]), Path(name).suffix, options)


def chain(length):
    return read_rsl(f"CIRCUIT main {{ for (i = 0; i < {length}; i++) {{ new FIFO1(link[i]; link[i + 1]); }} }}")


GRAMMAR = {
    "N": "x; -2; 3; 1; #A.n; #B.n; #A.p.k; u.n; v[I]; (N + N); (N - N); (N * N); (N / N); (N % N); (-N); (C ? N : N)",
    "I": "0; 1; (N % 2); (C ? 0 : 1)",
    "E": "e; #A.p.e; u.p.e; (C ? up : E)",
    "D": "u; #A; #B; Data{n: N % 3 - 1}; Data{p: Pair{e: E, k: I}}; (C ? D : D)",
    "V": "v; [I, I]; (C ? v : V)",
    "C": "A; B; {A}; N == N; N < N; N >= N; N != N; E == E; E != down; D == D; D != D; v == V; (D).tag == n; "
    "!(C); (C & C); (C | C); (C ^ C); (C -> C)",
    "U": "x := N % 4 - 2; e := E; u := D; v := V; v[I] := I; v[I] := ?; u.p.k := I; u.p.e := ?; u.n := N % 2; e := ?",
}


def any_module(random):
    """A module of random expressions over every type."""

    def expand(symbol, depth):
        choices = GRAMMAR[symbol].split("; ")
        simple = [choice for choice in choices if not re.search(slots, choice)]
        text = random.choice(choices if depth > 0 or not simple else simple)
        return re.sub(slots, lambda found: expand(found[0], depth - 1), text)

    slots = rf"\b[{''.join(GRAMMAR)}]\b"
    moves = [f"-[ {expand('C', 2)} & ({expand('C', 3)}) ]-> {expand('U', 2)};" for _ in range(3)]
    return read_rsl(f"""
        TYPE Way = enum{{up, down}};  TYPE Pair = struct {{ Way e; int(0,1) k; }};
        TYPE Data = tagged union {{ int(-1,1) n; Pair p; }};
        MODULE M {{ in: A; out: B; var: int(-2,1) x; var: Way e; var: Data u; var: int(0,1)[2] v;
          {" ".join(moves)} }}
    """)


def random_module(seed):
    """One that moves, and in which no fault is reachable."""
    random = Random(seed)
    while True:
        network = any_module(random)
        with suppress(Fault):
            if len(explore(network).steps) > 1:
                return network


class Lts(NamedTuple):
    initial: set
    states: set
    edges: set


def lts(network, product=frozenset()):
    """Labels hold the names and data of visible nodes."""
    graph = explore(network, product)

    def named(label):
        return frozenset((network.nodes[node].name, datum) for node, datum in label)

    edges = {(source, named(label), target) for source, label, target in graph.transitions(network)}
    return Lts(set(graph.initial), set(graph.steps), edges)


def bisimilar(one, other):
    moves = {(side, state): [] for side, graph in enumerate((one, other)) for state in graph.states}
    for side, graph in enumerate((one, other)):
        for source, label, target in graph.edges:
            moves[side, source].append((label, (side, target)))
    block, count = dict.fromkeys(moves, 0), 0
    while count < len(set(block.values())):
        count, numbers = len(set(block.values())), {}
        signatures = {s: (block[s], frozenset((label, block[t]) for label, t in out)) for s, out in moves.items()}
        block = {state: numbers.setdefault(signature, len(numbers)) for state, signature in signatures.items()}
    return {block[0, state] for state in one.initial} == {block[1, state] for state in other.initial}
