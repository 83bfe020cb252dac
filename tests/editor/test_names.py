"""Which declaration a name refers to."""

import pytest

from reoverify.editor.names import Names
from reoverify.errors import Source
from reoverify.readers.options import ReadOptions

TEXT = """\
TYPE Id = int(1, 2);
MODULE Server {
  out: signal grant[Id];
  var: enum{Idle, Busy} mode;
  let twice(b) = b + b;
  for (i in Id) {
    ap: free[i] <=> mode == Idle;
    grant: -[ {grant[i]} ]-> { choose (v in Id); mode := (v == 1 ? Idle : Busy); }
  }
  free[1] -[ ]-> ;
}
CIRCUIT main {
  server = new Server(; granted);
  for (k in Id) { near[k] = new FIFO1(granted[k]; link[k]); }
  for (k in 1..2) { far[k] = new FIFO1(link[k]; get[k]); }
  ap: ready <=> near[1].empty;
}
INVARIANT calm: server.mode != Busy | far[1].state == FULL;
PROPERTY served: LTL F server.grant;
"""


def offset(marked):
    return TEXT.index(marked.replace("^", "")) + marked.index("^")


def definition(marked):
    return Names(Source("model.rsl", TEXT), ReadOptions()).definition(offset(marked))


@pytest.mark.parametrize(
    "use, declaration",
    [
        ("far[^k]", "(^k in 1..2"),
        ("near[^k]", "(^k in Id"),
        ("^near[1]", "^near[k]"),
        ("{^grant[i]}", "signal ^grant"),
        ("^free[1]", "ap: ^free"),
        ("b + ^b", "twice(^b)"),
        ("(^v == 1", "(^v in"),
        ("!= ^Busy", "Idle, ^Busy"),
        ("^grant:", "^grant:"),
    ],
)
def test_a_use_finds_its_declaration(use, declaration):
    assert definition(use).offset == offset(declaration)


def test_an_enum_of_a_builtin_is_known_in_a_formula():
    assert definition("^FULL").kind == "value"


def test_a_counter_is_not_proposed_after_its_loop():
    found = Names(Source("model.rsl", TEXT), ReadOptions()).candidates(offset("^near[1]"))
    assert {"k", "far"} & {one.name for one in found} == {"far"}
