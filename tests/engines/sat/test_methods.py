"""Each method on its own, against a breadth-first search of random machines."""

from functools import cache, partial
from itertools import combinations, pairwise, product
from random import Random

import pytest

from comparing import seeds
from machines import distance_to, distances, random_machine, random_protocol, successors
from reoverify.engines.sat.bits.domains import small_domains
from reoverify.engines.sat.bits.ic3 import Ic3
from reoverify.engines.sat.bits.symmetry import find_symmetries
from reoverify.engines.sat.bits.unrolling import BitUnrolling
from reoverify.engines.sat.candidates import candidates
from reoverify.engines.sat.induction import certify, induction
from reoverify.engines.sat.integers import IntegerUnrolling
from reoverify.engines.sat.machine import Machine, Proof, Run, finish
from reoverify.engines.sat.prover import Prover
from reoverify.engines.turns import Timer
from reoverify.errors import InternalError
from reoverify.lowering.builder import Terms
from reoverify.lowering.moves import Move
from reoverify.lowering.terms import FALSE, TRUE, Kind, Symbol, evaluator

MACHINES = {
    "arithmetic": random_machine,
    "symmetric": random_protocol,
    "nearly": partial(random_protocol, odd_one=True),
}
every_kind = pytest.mark.parametrize("kind", MACHINES)


@cache
def subject(kind, seed):
    machine, targets = MACHINES[kind](seed)
    reached, terms = distances(machine), machine.terms
    for state in [*reached][len(reached) // 3], [*reached][-1]:
        targets.append(terms.all(map(terms.eq, machine.cells[1:], map(terms.const, state[1:]))))
    return machine, reached, {target: distance_to(machine, reached, target) for target in targets}


def assert_right(found, machine, reached, target, distance, shortest=True):
    if distance is None:
        assert isinstance(found, Proof)
        assert all(evaluator(dict(zip(machine.cells, state)))(fact) for state in reached for fact in found.facts)
        finish(certify(found, target, partial(BitUnrolling, few=0)))
        return
    assert isinstance(found, Run) and found.meets(target)
    states = [tuple(state[cell] for cell in machine.cells) for state in found.states()]
    assert reached[states[0]] == 0
    assert all(after in successors(machine, machine.moves, before) for before, after in pairwise(states))
    assert len(found.choices) == distance or not shortest


@every_kind
@seeds(10)
def test_ic3(kind, seed):
    machine, reached, targets = subject(kind, seed)
    ic3 = Ic3(machine, most_images=2) if seed % 5 == 4 else Ic3(machine)
    for target, distance in targets.items():
        for shortest in (seed % 2 == 0, True):
            cleared = [-1]
            found = finish(ic3.search(target, cleared.append, shortest))
            assert_right(found, machine, reached, target, distance, shortest)
            assert distance is None or max(cleared) < distance


@every_kind
@seeds(4)
def test_bounded_search(kind, seed):
    machine, reached, targets = subject(kind, seed)
    path = BitUnrolling(machine, anchored=True)
    for target, distance in targets.items():
        runs = [finish(path.reaches(target, depth)) for depth in range(5 if distance is None else distance + 1)]
        assert not any(runs[:-1]) and bool(runs[-1]) == (distance is not None)
        if runs[-1]:
            assert_right(runs[-1], machine, reached, target, distance)


class TooDeep(Exception):
    pass


def test_induction():
    outcomes = []
    for seed in range(4):
        machine, reached, targets = subject("arithmetic", seed)
        base = IntegerUnrolling(machine, anchored=True)
        for target, distance in list(targets.items())[1:]:

            def bounded(depth, target=target, base=base):
                if depth > 3:
                    raise TooDeep
                return base.reaches(target, depth)

            try:
                found = finish(
                    induction(base, IntegerUnrolling(machine, False), target, candidates(machine, target), bounded)
                )
            except TooDeep:
                assert distance is None or distance > 3
                continue
            assert_right(found, machine, reached, target, distance)
            outcomes.append(type(found))
    assert min(outcomes.count(Proof), outcomes.count(Run)) >= 3


@seeds(8)
@pytest.mark.parametrize("odd_one", [False, True])
def test_symmetries_map_steps_to_steps(seed, odd_one):
    machine, _ = random_protocol(seed, odd_one)
    found = finish(find_symmetries(machine, domains := small_domains(machine, 16)))
    assert found
    for cells, values in found:

        def image(state, cells=cells, values=values):
            moved = {cells[cell]: values.get(cell, {}).get(one, one) for cell, one in zip(machine.cells, state)}
            return tuple(moved[cell] for cell in machine.cells)

        for state in [*product(*domains.values())][seed::5]:
            assert {*map(image, successors(machine, machine.moves, state))} == {
                *successors(machine, machine.moves, image(state))
            }


def test_a_rotation_is_a_symmetry_unless_the_start_breaks_it():
    terms = Terms()
    cells = [terms.symbol(Symbol(Kind.STATE, 0, k)) for k in range(5)]
    moves = [Move((), terms.not_(left), {own: terms.not_(own)}) for left, own in pairwise([*cells, cells[0]])]
    even = dict.fromkeys(cells, FALSE)
    (rotation,) = finish(find_symmetries(Machine(terms, cells, Move((), TRUE, even), moves), {}))
    assert rotation.cells == dict(pairwise([*cells, cells[0]]))
    assert not finish(find_symmetries(Machine(terms, cells, Move((), TRUE, even | {cells[0]: TRUE}), moves), {}))


@pytest.mark.parametrize("unread", [(3, 5), (2, 5), (5, 2), (3, 3)])
def test_cells_are_symmetric_only_if_their_domains_are(unread):
    """No index selects the last entry of a table, so that tells two processes apart only by their domains."""
    terms, moves, cells = Terms(), [], []
    for owner, last in enumerate(unread):
        cells += (own := [terms.symbol(Symbol(Kind.STATE, owner, k), 0, high) for k, high in enumerate((2, 7, 1))])
        index, x, done = own
        entry = terms.select(index, [*map(terms.const, (1, 2, last))])
        moves += (Move((), terms.not_(done), update) for update in ({index: TRUE}, {index: FALSE}, {x: entry}))
        moves.append(Move((), terms.mod(x, terms.const(2)), {done: TRUE}))
    machine = Machine(terms, cells, Move((), TRUE, dict.fromkeys(cells, FALSE)), moves)
    assert bool(finish(find_symmetries(machine, small_domains(machine, 16)))) == (unread[0] == unread[1])
    target = terms.all([cells[2], terms.eq(cells[1], terms.const(2))])
    assert_right(finish(Ic3(machine).search(target, lambda _: False)), machine, distances(machine), target, None)


def test_what_colours_cannot_tell_apart_need_not_be_a_symmetry():
    """The Petersen graph is strongly regular, so colour refinement suggests wrong permutations."""
    terms, pairs = Terms(), Random(0).sample([*combinations(range(5), 2)], 10)
    cells = {pair: terms.symbol(Symbol(Kind.STATE, 0, k)) for k, pair in enumerate(pairs)}
    edges = {(cells[one], cells[other]) for one, other in product(pairs, pairs) if not {*one} & {*other}}
    moves = [Move((), terms.not_(one), {other: TRUE}) for one, other in edges]
    machine = Machine(terms, [*cells.values()], Move((), TRUE, dict.fromkeys(cells.values(), FALSE)), moves)
    for image, _ in finish(find_symmetries(machine, {})):
        assert {(image[one], image[other]) for one, other in edges} == edges


def counter():
    """Counts 0, 2, 4, 6, 0."""
    terms = Terms()
    x = terms.symbol(Symbol(Kind.STATE), 0, 7)
    step = Move((), TRUE, {x: terms.mod(terms.add([x, terms.const(2)]), terms.const(8))})
    return Machine(terms, [x], Move((), TRUE, {x: FALSE}), [step]), lambda *ks: terms.any(
        terms.eq(x, terms.const(k)) for k in ks
    )


@pytest.mark.parametrize("unroll", [BitUnrolling, IntegerUnrolling])
@pytest.mark.parametrize(
    ("allowed", "target", "depth", "is_proof"),
    [
        ((0, 2, 4, 6), 3, 1, True),
        ((1, 3, 5, 7), 4, 1, False),
        ((0, 2, 4), 3, 1, False),
        ((0, 2, 4, 6), 4, 1, False),
        (range(8), 3, 3, False),
        (range(8), 3, 4, True),
        (range(8), 6, 4, False),
    ],
)
def test_only_a_proof_is_certified(unroll, allowed, target, depth, is_proof):
    machine, among = counter()
    work = certify(Proof(machine, [among(*allowed)], depth, False), among(target), unroll)
    if is_proof:
        finish(work)
    else:
        with pytest.raises(InternalError):
            finish(work)


def test_a_false_proof_never_leaves_the_prover(monkeypatch):
    machine, among = counter()

    def hasty(*_, **__):
        return Proof(machine, [], 1, False)
        yield

    monkeypatch.setattr(Ic3, "search", hasty)
    with pytest.raises(InternalError):
        Prover(machine, Timer(lambda: 0.0)).reach(among(6))
