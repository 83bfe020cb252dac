"""The graph of a finished search: its states, with all concurrent steps between them."""

from functools import cached_property

import numpy as np

from ...lowering.moves import Move
from ...lowering.terms import Term
from ...model.traces import Step
from ...supervision import checkpoint
from ..protocol import Unknown
from .graph.arrays import Graph, Mask, Numbers, StateSpace
from .graph.columns import Column, classes, evaluate, number_type
from .native.expansion import Program
from .native.layout import WORD_BYTES, Layout
from .search import Search
from .traces import faulty_step

_MOST_EDGES = 1 << 28
_FEW_EDGES, _EDGES_PER_STATE = 1 << 23, 200
"""Past the first, a graph may have only the second for each state."""


class CompiledGraph:
    """Meets `graph.protocol.StateGraph`. An edge keeps its move and the values of that move's inputs."""

    def __init__(self, search: Search) -> None:
        self.system, self.initial, self._search = search.system, search.initial, search
        self._steps, store, words = self.system.steps, search.store, search.layout.words
        for _ in search.stretches():
            pass
        tagged = search.compiled(Program(self._steps, tagged=True)) if self.system.moves_coincide else search.tagged
        self._layouts, stride, batch = tagged.inputs, tagged.stride, tagged.batch
        self._states = np.frombuffer(store.states.data, np.uint64, len(store) * words).reshape(-1, words)
        input_words = slice(words + 1, None if any(step.inputs for step in self._steps) else 0)
        offsets, ends, edges = np.zeros(len(store) + 1, np.int64), np.ctypeslib.as_array(batch.ends), 0
        targets, moves, inputs = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], []
        for run in tagged.runs(store.states.address, 0, len(store)):
            size = batch.totals.size
            offsets[run.start + 1 : run.stop + 1] = ends[: len(run)] // stride + edges
            if (edges := edges + size // stride) > min(_MOST_EDGES, _FEW_EDGES + _EDGES_PER_STATE * run.stop):
                raise Unknown("there are too many concurrent steps to list them")
            records = np.frombuffer(batch.records.data, np.uint64, size // WORD_BYTES).reshape(-1, stride // WORD_BYTES)
            targets.append(np.array(store.look_up(batch.records.address, size, stride), np.int32))
            moves.append(records[:, words].astype(np.int32))
            inputs.append(records[:, input_words].copy())
            checkpoint(f"{len(store):,} states, {edges:,} steps")
        self.offsets, self.targets = offsets, np.concatenate(targets)
        self._moves, self._inputs = np.concatenate(moves), np.concatenate(inputs or [np.zeros((0, 0), np.uint64)])

    @cached_property
    def faulty(self) -> Mask:
        return np.frombuffer(self._search.store.marks.data, bool, len(self._states))

    @cached_property
    def distances(self) -> Numbers:
        store = self._search.store
        return np.repeat(np.arange(store.depth), np.diff([store.layer_start(k) for k in range(store.depth + 1)]))

    @cached_property
    def _sources(self) -> Numbers:
        return np.repeat(np.arange(len(self._states), dtype=np.int32), np.diff(self.offsets))

    @cached_property
    def _edges_of_moves(self) -> list[Numbers]:
        sizes = np.bincount(self._moves, minlength=len(self._steps))
        return np.split(np.argsort(self._moves, kind="stable"), np.cumsum(sizes)[:-1])

    def cell(self, symbol: Term) -> Numbers:
        return _column(self._states, slice(None), self._search.layout, symbol)

    def label(self, symbol: Term) -> Numbers:
        terms = [step.labels.get(symbol) for step in self._steps]
        # A move that sends a datum outside its type has no edge.
        constants = [term.value if term and term.op == "const" and term.fits(symbol) else symbol.low for term in terms]
        found: Numbers = np.array(constants, number_type(symbol))[self._moves]
        for move, term in enumerate(terms):
            if term and term.op != "const" and len(edges := self._edges_of_moves[move]):
                found[edges] = self._on_edges(move, term)
        return found

    def _on_edges(self, move: int, term: Term) -> Column:
        edges, own = self._edges_of_moves[move], self._layouts[move]

        def leaf(symbol: Term) -> Column:
            if symbol in own.places:
                return _column(self._inputs, edges, own, symbol)
            return _column(self._states, self._sources[edges], self._search.layout, symbol)

        return np.broadcast_to(evaluate(term, leaf), len(edges))

    def step(self, edge: int) -> Step:
        search, move = self._search, int(self._moves[edge])
        cells = search.layout.unpack(search.store[int(np.searchsorted(self.offsets, edge, "right")) - 1])
        inputs = self._layouts[move].unpack(self._inputs[edge].tobytes())
        return self.system.step_of(self._steps[move], self.system.state_of(cells), cells | inputs)

    def fault(self, vertex: int) -> Step:
        return faulty_step(self._search, vertex)

    def state_space(self) -> StateSpace:
        """For a network without features. Two edges have one label if the same instances move with the same flow."""
        labels, numbers, steps = np.zeros(len(self.targets), np.int32), dict[object, int](), list[Step]()
        for move, (step, edges) in enumerate(zip(self._steps, self._edges_of_moves)):
            kinds, examples = classes((self._on_edges(move, term) for term in _varying(step) if len(edges)), len(edges))
            own = []
            for example in map(self.step, edges[examples].tolist()):
                key = frozenset(example.movers.items()), frozenset(example.data.items())
                own.append(numbers.setdefault(key, len(numbers)))
                steps += [example._replace(target=())] * (len(steps) < len(numbers))
            labels[edges] = np.array(own, np.int32)[kinds]
        graph = Graph(len(self._states), np.arange(self.initial), self._sources, labels, self.targets)
        return StateSpace(graph, steps, self._search.state)


def _varying(step: Move) -> list[Term]:
    return [term for term in dict.fromkeys(step.labels.values()) if term.op != "const"]


def _column(records: Numbers, rows: Numbers | slice, layout: Layout, symbol: Term) -> Numbers:
    word, shift, width = layout.places[symbol]
    distances = records[rows, word] >> np.uint64(shift) & np.uint64((1 << width) - 1)
    return (distances.view(np.int64) + symbol.low).astype(number_type(symbol))
