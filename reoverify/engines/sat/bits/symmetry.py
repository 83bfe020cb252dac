"""Symmetries of a machine: permutations of its cells, and of their values, that keep its start and its moves.

The machine becomes a labelled graph. Colour refinement suggests permutations, as in nauty (McKay) and saucy (Darga
and others), and each is kept only if it maps the graph onto itself. Some symmetries may be missed.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ....lowering.terms import Term, subterms
from ....model.union_find import UnionFind
from ..machine import Machine, Work
from .domains import Domains

_MOST_EDGE_VISITS = 5_000_000
_MOST_NAMES = 64
_UNORDERED = ("and", "or", "at_least", "eq", "add", "mul")

Edges = tuple[tuple[int, int], ...]
"""Each is a role and a child."""


class Symmetry(NamedTuple):
    cells: dict[Term, Term]
    values: dict[Term, dict[int, int]]
    """For the cells whose values may be renamed."""


def find_symmetries(machine: Machine, domains: Domains) -> Work[list[Symmetry]]:
    """Generators of a group. Only cells that have one of the `domains` may have their values renamed."""
    graph, orbits, found = _Graph(machine, domains), UnionFind[int](), []
    refiner = _Refiner(graph.nodes)
    base = yield from refiner.refined([hash(label) for label, _ in graph.nodes])
    alike = _grouped(graph.leaves, base).values()
    for members in sorted(alike, key=len):
        views: dict[int, list[int]] = {}
        for pair in pairwise(members):
            if orbits.root(pair[0]) == orbits.root(pair[1]) or refiner.visits > _MOST_EDGE_VISITS:
                continue
            for leaf in set(pair) - views.keys():
                views[leaf] = yield from refiner.refined([*base[:leaf], 0, *base[leaf + 1 :]])
            candidates = _candidates(graph.leaves, views[pair[0]], views[pair[1]])
            if (image := next(filter(graph.is_kept_by, candidates), None)) is None:
                break
            for moved in image.items():
                orbits.unite(moved)
            found.append(graph.symmetry(image))
    return found


def _grouped(leaves: Iterable[int], colours: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    found: dict[Hashable, list[int]] = {}
    for leaf in leaves:
        found.setdefault(colours[leaf], []).append(leaf)
    return found


def _candidates(leaves: Sequence[int], one: list[int], other: list[int]) -> Iterator[dict[int, int]]:
    """From the colours as seen from two leaves: a swap of the two, and else any map from the first to the second."""
    for source, target in ([*zip(one, other)], [*zip(other, one)]), (one, other):
        before, after = _grouped(leaves, source), _grouped(leaves, target)
        if all(len(own) == len(after.get(colour, ())) for colour, own in before.items()):
            yield {leaf: image for colour, own in before.items() for leaf, image in zip(own, after[colour])}


class _Refiner:
    def __init__(self, nodes: Sequence[tuple[Hashable, Edges]]) -> None:
        self._children = [edges for _, edges in nodes]
        self._parents: list[list[tuple[int, int]]] = [[] for _ in nodes]
        for parent, edges in enumerate(self._children):
            for role, child in edges:
                self._parents[child].append((role, parent))
        self._size, self.visits = sum(map(len, self._children)), 0

    def refined(self, colours: list[int]) -> Work[list[int]]:
        """Sweeps from the leaves to the root and back, until no colour splits."""
        count, upwards = 0, range(len(colours))
        while count < (count := len(set(colours))):
            for order, neighbours in (upwards, self._children), (upwards[::-1], self._parents):
                for node in order:
                    colours[node] = hash((colours[node], *sorted([role + colours[n] for role, n in neighbours[node]])))
            self.visits += 2 * self._size
            yield
        return colours


class _Graph:
    """Hash-consed, with children before their parents. Its leaves are the symbols, and the values that are names."""

    def __init__(self, machine: Machine, domains: Domains) -> None:
        self.nodes, self._numbers = list[tuple[Hashable, Edges]](), dict[tuple[Hashable, Edges], int]()
        self._leaves, self._known = dict[Hashable, int](), dict[Term, int]()
        self._machine, self._domains, self._classes = machine, domains, UnionFind[Term | None]()
        moves = [machine.start, *machine.moves]
        parts = [*subterms([*machine.cells, *(t for move in moves for t in (move.guard, *move.updates.values()))])]
        self._classify(parts)
        top = [(0, self._domain(symbol)) for symbol in parts if symbol.op == "symbol"]
        for move in moves:
            updates = [self._link("update", cell, value) for cell, value in move.updates.items()]
            own = self._node("move", [(0, self._term(move.guard)), *((1, update) for update in updates)])
            top.append((1 + (move is machine.start), own))
        self._node("machine", top)
        self.leaves = list(self._leaves.values())

    def _classify(self, parts: Sequence[Term]) -> None:
        """Terms that pass a value on, or are tested for equality, share a class. That of None is computed with."""
        moves = [self._machine.start, *self._machine.moves]
        groups: list[Sequence[Term | None]] = [pair for move in moves for pair in move.updates.items()]
        for term in parts:
            is_listed = term in self._domains if term in self._machine.cell_set else term.high - term.low < _MOST_NAMES
            if term.is_boolean or not is_listed or term.op not in ("symbol", "ite", "select"):
                groups.append([term, None])
            if term.op in ("ite", "select"):
                groups.append([term, *term.args[1:]])
            elif not _is_bound(term):
                groups.append(term.args if term.op == "eq" else [*term.args, None])
        for group in groups:
            self._classes.unite(term for term in group if term is None or term.op != "const")

    def _possible(self, term: Term) -> Sequence[int]:
        return self._domains.get(term) or range(term.low, term.high + 1)

    def _has_names(self, term: Term) -> bool:
        return term.op != "const" and self._classes.root(term) is not self._classes.root(None)

    def _node(self, label: Hashable, edges: Iterable[tuple[int, int]] = ()) -> int:
        if (key := (label, tuple(sorted(edges)))) not in self._numbers:
            self._numbers[key] = len(self.nodes)
            self.nodes.append(key)
        return self._numbers[key]

    def _leaf(self, key: Hashable, label: Hashable) -> int:
        if key not in self._leaves:
            self._leaves[key] = len(self.nodes)
            self.nodes.append((label, ()))
        return self._leaves[key]

    def _value(self, of: Term, value: int) -> int:
        if self._has_names(of):
            return self._leaf((self._classes.root(of), value), "name")
        return self._node(("number", str(value)))

    def _beside(self, other: Term, term: Term) -> int:
        return self._value(other, term.value) if term.op == "const" else self._term(term)

    def _link(self, label: str, term: Term, other: Term) -> int:
        return self._node(label, [(0, self._term(term)), (int(label != "eq"), self._beside(term, other))])

    def _among(self, term: Term, values: Iterable[int]) -> int:
        return self._node("among", [(0, self._term(term)), *((1, self._value(term, value)) for value in values)])

    def _domain(self, symbol: Term) -> int:
        if self._has_names(symbol):
            return self._among(symbol, self._possible(symbol))
        # A domain may have values from options that no index selects, and which the graph therefore lacks.
        label = "range", str(symbol.low), str(symbol.high), str(self._domains.get(symbol))
        return self._node(label, [(0, self._term(symbol))])

    def _term(self, term: Term) -> int:
        if term not in self._known:
            self._known[term] = self._translated(term)
        return self._known[term]

    def _translated(self, term: Term) -> int:
        args = term.args
        if term.op == "const":
            return self._value(term, term.value)
        if term.op == "symbol":
            return self._leaf(term, "cell" if term in self._machine.cell_set else "input")
        if term.op == "eq":
            return self._link("eq", *args)
        if _is_bound(term) and self._has_names(tested := args[args[0].op == "const"]):
            values = self._possible(tested)
            return self._among(
                tested, [v for v in values if (v < args[1].low if tested is args[0] else args[0].low < v)]
            )
        if term.op == "select" and self._has_names(index := args[0]):
            options = {k: args[1 + k] if 0 <= k < len(args) - 1 else args[-1] for k in self._possible(index)}
            cases = [[(0, self._value(index, k)), (1, self._beside(term, option))] for k, option in options.items()]
            return self._node("cases", [(0, self._term(index)), *((1, self._node("case", case)) for case in cases)])
        roles = [0] * len(args) if term.op in _UNORDERED else range(len(args))
        return self._node((term.op, term.value), zip(roles, [self._beside(term, argument) for argument in args]))

    def is_kept_by(self, leaves: dict[int, int]) -> bool:
        images: list[int] = []
        for node, (label, edges) in enumerate(self.nodes):
            key = label, tuple(sorted([(role, images[child]) for role, child in edges]))
            if (image := leaves[node] if node in leaves else self._numbers.get(key)) is None:
                return False
            if self.nodes[image][0] != label:
                return False
            images.append(image)
        return True

    def symmetry(self, images: dict[int, int]) -> Symmetry:
        keys: dict[int, Any] = {leaf: key for key, leaf in self._leaves.items()}
        cells = self._machine.cells
        return Symmetry(
            {cell: keys[images[self._leaves[cell]]] for cell in cells},
            {
                cell: {value: keys[images[self._value(cell, value)]][1] for value in self._possible(cell)}
                for cell in filter(self._has_names, cells)
            },
        )


def _is_bound(term: Term) -> bool:
    return term.op == "lt" and any(side.op == "const" for side in term.args)
