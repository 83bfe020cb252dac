"""LTL with past operators, against its definition on single runs."""

from functools import cache
from random import Random

import pytest

from engine_queries import check_of
from reoverify import InputError, loads
from reoverify.engines import bdd
from reoverify.model.expressions import FALSE
from reoverify.supervision import wall_clock

UNARY = ["!", "X", "F", "G", "<true ; p>", *["previously", "once", "historically"] * 2]
BINARY = ["&", "|", "<->", "U", "W", "since", "since"]


def random_formula(random, depth, past=True):
    if depth == 0:
        return random.choice("pq")
    op = random.choice([one for one in UNARY + BINARY if past or not one.islower() or one[0] == "<"])
    if op == "<true ; p>" and past:
        # There, a past operator takes only atoms.
        return random.choice([op, "[(p | q)* ; q]"]), random.choice(
            [("once", "p"), ("since", "p", "q"), ("previously", "q")]
        )
    return op, *(random_formula(random, random.randint(depth // 2, depth - 1), past) for _ in range(1 + (op in BINARY)))


def text_of(formula):
    if isinstance(formula, str):
        return formula
    op, *parts = formula[0], *(f"({text_of(part)})" for part in formula[1:])
    return f" {op} ".join(parts) if len(parts) == 2 else f"{op} {parts[0]}"


def truth(formula, word, loop):
    """At the start of the run that repeats `word` from `loop` on. After a few rounds, nothing new happens."""
    period = len(word) - loop
    # A past operator sees one more round of the loop, and the formulas nest at most four.
    word = word + word[loop:] * 5
    end = len(word)

    def after(at):
        return at + 1 if at + 1 < end else end - period

    def future(at):
        return [*range(at, end), *range(end - period, end)]

    @cache
    def holds(formula, at):
        match formula:
            case str():
                return formula in word[at]
            case "!", f:
                return not holds(f, at)
            case ("&" | "|" | "<->") as op, f, g:
                one, other = holds(f, at), holds(g, at)
                return {"&": one and other, "|": one or other, "<->": one == other}[op]
            case "X", f:
                return holds(f, after(at))
            case "previously", f:
                return at > 0 and holds(f, at - 1)
            case ("F" | "G" | "once" | "historically") as op, f:
                return (any if op in ("F", "once") else all)(
                    holds(f, k) for k in (future(at) if op in "FG" else range(at + 1))
                )
            case ("U" | "W" | "since") as op, f, g:
                decided = (
                    k for k in (range(at, -1, -1) if op == "since" else future(at)) if holds(g, k) or not holds(f, k)
                )
                return next((holds(g, k) for k in decided), op == "W")
            case "<true ; p>", f:
                return holds("p", after(at)) and holds(f, after(after(at)))
            case _, f:
                run = future(at)
                run = run[: next((n for n, k in enumerate(run) if not word[k]), len(run))]
                return all(holds(f, after(k)) for k in run if "q" in word[k])

    return holds(formula, 0)


@pytest.mark.parametrize("seed", range(8))
def test_formulas_mean_what_their_definition_says(seed):
    random = Random(seed)
    word = [random.choice(["", "p", "q", "pq"]) for _ in range(5)]
    # Every other run ends in a deadlock, where the past goes on growing.
    last, loop = len(word) - 1, random.randrange(3) if seed % 2 else len(word) - 1
    steps = f"at < {last} -[ ]-> at := at + 1;" + f"at == {last} -[ ]-> at := {loop};" * (loop < last)
    atoms = (
        f"ap: {name} <=> at in set{{{', '.join(str(k) for k, one in enumerate(word) if name in one)}}};"
        for name in "pq"
    )
    network = loads(f"MODULE M {{ var: int(0, {last}) at; {' '.join(atoms)} {steps} }}").network
    engine = bdd.start(network, wall_clock)
    for _ in range(12):
        formula = random_formula(random, 3)
        try:
            query = check_of(network, text_of(formula), "ltl", anywhere=True)
        except InputError as error:
            assert "after a stream expression" in error.message
            continue
        assert (engine.solve(query).failing is FALSE) == truth(formula, word, loop), (text_of(formula), word, loop)


@pytest.mark.parametrize(
    "formula",
    [
        "F (x == 2 & !previously false)",
        "X F (x == 3 & previously true)",
        "x < 2 U (x == 2 & !previously (x == 1 & !(x == 1)))",
        "!AND(i in 0..0; G (x == 2 -> previously (i > 0 & x == 1)))",
    ],
)
def test_previously_of_a_constant_lets_time_pass(formula):
    assert loads("MODULE M { var: int(0,3) x; x < 3 -[ ]-> x := x + 1; }").check(ltl=formula)


MODEL = "MODULE M { in: signal A, once; var: bool[2] previously; var: bool since; -[ {A} ]-> since := true; }"


@pytest.mark.parametrize(
    ("formula", "understood", "holds"),
    [
        ("G (since -> once A)", "G (since -> once A)", True),
        ("G !once & G(since->once(A))", "(G !once) & G (since -> once A)", True),
        ("!once U since", "!once U since", True),
        ("G !previously[0]", "G !previously[0]", True),
        ("G (since -> since since since)", "G (since -> (since since since))", True),
        ("F once once", "F once once", False),
        ("G (since -> ⧫ A)", "G (since -> once A)", True),
    ],
)
def test_a_word_is_an_operator_only_where_no_name_could_stand(formula, understood, holds):
    result = loads(MODEL).check(ltl=formula)
    assert (result.text, result.holds) == (understood, holds)


def test_many_past_operators_side_by_side_stay_small():
    model = loads("MODULE M { in: signal A[12]; var: int(0,12) n; n < 12 -[ {A[n]} ]-> n := n + 1; }")
    assert model.check(ltl="G (n == 12 -> AND(i in 0..11; once A[i]))")
    assert len(model.check(ltl="G (n == 11 -> AND(i in 0..11; previously once A[i]))").run.steps) == 11
