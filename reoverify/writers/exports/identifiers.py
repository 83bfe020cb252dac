"""Names from a model as identifiers of another language."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence


def ascii_word(name: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return name if name.isascii() and name.isidentifier() else _word(letters, r"[^A-Za-z0-9_]+")


def unicode_word(name: str) -> str:
    return _word(name, r"[^\w\u0300-\u036f\u0900-\u0dff]+")


def _word(name: str, foreign: str) -> str:
    word = "_".join(filter(None, re.split(foreign, name)))
    return word if re.match(r"[^\W\d]", word) else f"n{word}"


def one_line(text: str) -> str:
    """Text that cannot end the comment that holds it."""
    return "".join(c if c.isprintable() else " " for c in text)


class Identifiers:
    """One namespace. A keyword gets `_` appended, and a name that is taken `_2`, `_3` and so on."""

    def __init__(self, keywords: Iterable[str], unicode: bool = False) -> None:
        self._keywords, self._word = frozenset(keywords), unicode_word if unicode else ascii_word
        self._taken = set(self._keywords)
        self._tries = Counter[str]()

    def fresh(self, wish: str) -> str:
        word = self._word(wish)
        found = stem = f"{word}_" if word in self._keywords else word
        while found in self._taken:
            self._tries[stem] += 1
            found = f"{stem.rstrip('_')}_{self._tries[stem] + 1}"
        self._taken.add(found)
        return found

    def available(self, wish: str) -> bool:
        return wish not in self._taken and self._word(wish) == wish

    def each(self, wishes: Sequence[str]) -> list[str]:
        """Names that can stay as they are come first, so that no respelt name takes their place."""
        kept = [self.fresh(wish) if self.available(wish) else None for wish in wishes]
        return [name or self.fresh(wish) for name, wish in zip(kept, wishes)]


def renamings(comment: str, names: Iterable[tuple[str, str]]) -> list[str]:
    """A comment line for each name that could not be kept."""
    return [f"{comment} {one_line(old)} is written {new}" for old, new in names if old != new]
