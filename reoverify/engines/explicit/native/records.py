"""Writes the target of a move, as the state at `%state` with some bits replaced."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....lowering.builder import Terms
from ....lowering.terms import FALSE, TRUE, Term
from .assembly import Assembly
from .layout import WORD_BITS, Layout, width_of
from .values import Values

_FEW_CELLS = 2
_FEW_WORDS = 3


class _Store(NamedTuple):
    """`cells[where] := value`, or nothing if there is no such cell. All of the cells have the same bounds."""

    cells: dict[int, Term]
    where: Term
    value: Term


class Records:
    def __init__(self, code: Assembly, values: Values, terms: Terms, layout: Layout) -> None:
        self._code, self._values, self._terms, self._layout = code, values, terms, layout

    def write_target(self, record: str, updates: Mapping[Term, Term]) -> None:
        """The word after the target may be overwritten."""
        code, layout, updates = self._code, self._layout, dict(updates)
        stores = list(self._take_stores(updates))
        constants = {cell: new.value for cell, new in updates.items() if new.op == "const" and new.fits(cell)}
        fixed = layout.pattern({cell: constants.get(cell, cell.low) for cell in updates})
        words = {word: self._replaced(self._values.word(word), *pattern) for word, pattern in fixed.items()}
        for cell, new in updates.items():
            if new.op != "const":
                word, shift, _ = layout.places[cell]
                words[word] = code.value(f"or i64 {words[word]}, {self._shifted(new, cell, shift)}")
        if layout.words - len(words) > _FEW_WORDS:
            code.do(f"call void @llvm.memcpy.p0.p0.i64(ptr {record}, ptr %state, i64 {layout.size}, i1 false)")
        else:
            words = {word: words.get(word) or self._values.word(word) for word in range(layout.words)}
        for word, contents in words.items():
            code.do(f"store i64 {contents}, ptr {code.word_at(record, word)}")
        for store in reversed(stores):
            self._store(record, store)

    def write_symbols(self, record: str, layout: Layout) -> None:
        """The values that the symbols of another layout have now."""
        words = ["0"] * layout.words
        for symbol, (word, shift, _) in layout.places.items():
            words[word] = self._code.value(f"or i64 {words[word]}, {self._shifted(symbol, symbol, shift)}")
        for word, contents in enumerate(words):
            self._code.do(f"store i64 {contents}, ptr {self._code.word_at(record, word)}")

    def _replaced(self, word: str, mask: int, bits: int) -> str:
        cleared = word if bits == mask else self._code.value(f"and i64 {word}, {_signed(~mask)}")
        return self._code.value(f"or i64 {cleared}, {bits}") if bits else cleared

    def _shifted(self, value: Term, cell: Term, shift: int | str) -> str:
        distance = self._code.plus(self._values.number(value), -cell.low)
        if not value.fits(cell):
            # A value that a later store replaces need not fit, and must not spill into other cells.
            distance = self._code.value(f"and i64 {distance}, {(1 << width_of(cell)) - 1}")
        return self._code.value(f"shl i64 {distance}, {shift}") if shift else distance

    def _store(self, record: str, store: _Store) -> None:
        code, places, first = self._code, self._layout.places, min(store.cells)
        nowhere, cell = self._layout.words * WORD_BITS, store.cells[first]
        indices = range(first, max(store.cells) + 1)
        positions = [places[store.cells[k]].position if k in store.cells else nowhere for k in indices]
        position = code.look_up([*positions, nowhere], self._values.position(store.where, first, len(indices)))
        address, shift = self._values.bit_address(record, position)
        kept = code.value(f"xor i64 {code.value(f'shl i64 {(1 << places[cell].width) - 1}, {shift}')}, -1")
        cleared = code.value(f"and i64 {code.value(f'load i64, ptr {address}')}, {kept}")
        contents = code.value(f"or i64 {cleared}, {self._shifted(store.value, cell, shift)}")
        code.do(f"store i64 {contents}, ptr {address}")

    def _take_stores(self, updates: dict[Term, Term]) -> Iterator[_Store]:
        """The lowering spells `a[i] := v` as `a[k] := i == k ? v : a[k]` for each k. This undoes that, last first."""
        while len(updates) > _FEW_CELLS:
            groups: dict[tuple[Term, Term, int, int], dict[int, tuple[Term, Term]]] = {}
            for cell, new in updates.items():
                test, value, otherwise = self._as_choice(new)
                if test.op == "eq" and test.args[1].op == "const":
                    group = groups.setdefault((test.args[0], value, cell.low, cell.high), {})
                    group.setdefault(test.args[1].value, (cell, otherwise))
            dense = [(key, own) for key, own in groups.items() if _FEW_CELLS < len(own) > (max(own) - min(own)) // 4]
            if not dense:
                return
            for (index, value, *_), own in dense:
                yield _Store({k: cell for k, (cell, _) in own.items()}, index, value)
                for cell, otherwise in own.values():
                    if otherwise is cell:
                        del updates[cell]
                    else:
                        updates[cell] = otherwise

    def _as_choice(self, term: Term) -> tuple[Term, ...]:
        """A test, and the values where it holds and where it does not."""
        if term.op == "or":
            return term.args[0], TRUE, self._terms.any(term.args[1:])
        if term.op == "and" and term.args[0].op == "not":
            return term.args[0].args[0], FALSE, self._terms.all(term.args[1:])
        return term.args if term.op == "ite" else (TRUE, term, term)


def _signed(bits: int) -> int:
    return (bits + (1 << WORD_BITS - 1)) % (1 << WORD_BITS) - (1 << WORD_BITS - 1)
