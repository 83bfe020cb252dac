"""What the name at a place in a model refers to, and which names could stand there."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

from ..errors import Location, ReoverifyError, Source
from ..language.sources import DISK
from ..readers.options import ReadOptions
from .symbols import COMPONENTS, Symbol, outline

_INDICES = r"(?:\[(?:[^][\n]|\[[^][\n]*\])*\])*"
_OWNERS = re.compile(rf"(?<![\w.])(?:[^\W\d]\w*{_INDICES}\.)+\Z")
_LONGEST_PATH = 200
_SELECTABLE = ("port", "variable", "proposition", "transition", "instance", "node")


@cache
def builtins() -> dict[str, Symbol]:
    paths = sorted(
        Path(str(entry)) for entry in files("reoverify.lib").iterdir() if entry.name.endswith((".rsl", ".carml"))
    )
    return {symbol.name: symbol for path in paths for symbol in outline(DISK.read(path)).symbols}


def word_at(text: str, offset: int) -> tuple[int, int]:
    """The span of the name that touches the offset, which is empty if none does."""
    before = re.search(r"\w*\Z", text[max(offset - _LONGEST_PATH, 0) : offset])
    after = re.compile(r"\w*").match(text, offset)
    assert before and after
    return offset - len(before[0]), after.end()


class Names:
    """The names of one file, with those of the files that it includes."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self._source, self._options = source, options

    def definition(self, offset: int) -> Symbol | None:
        start, end = word_at(self._source.text, offset)
        word = self._source.text[start:end]
        here = (one for one in self._all if one.source.name == self._source.name)
        declared = (one for one in here if one.offset == start)
        return next((one for one in (*declared, *self.candidates(start)) if one.name == word), None)

    def file(self, offset: int) -> Path | None:
        """The file whose quoted name is at the offset."""
        for name, (start, end), _ in outline(self._source).files:
            if start <= offset < end:
                with suppress(ReoverifyError):
                    return self._options.find(name, Location(self._source, offset))
        return None

    def candidates(self, start: int) -> list[Symbol]:
        """What a name that starts here could be, the nearest first."""
        before = self._source.text[max(start - _LONGEST_PATH, 0) : start]
        if owners := _OWNERS.search(before):
            return self._selected(re.findall(r"\w+", re.sub(_INDICES, "", owners[0])), start)
        if re.search(r"\b(new|ALIAS\s+\w+\s*=)\s*\Z", before):
            return list(self._components.values())
        if before.endswith("#"):
            return [one for one in self._visible(start) if one.kind in ("port", "node", "instance")]
        return self._visible(start)

    def takes_keywords(self, start: int) -> bool:
        return not re.search(r"(\bnew\s+|#|(?<!\.)\.)\Z", self._source.text[max(start - _LONGEST_PATH, 0) : start])

    def _visible(self, offset: int) -> list[Symbol]:
        own = outline(self._source).symbols
        holder = next((one for one in own if one.members and one.declaration[0] <= offset < one.declaration[1]), None)
        inner = [one for one in (*own, *(holder.members if holder else ())) if one.kind not in ("member", "transition")]
        local = [one for one in inner if one.scope and one.scope[0] <= offset <= one.scope[1]]
        local.sort(key=lambda one: -one.scope[0] if one.scope else 0)
        # A formula speaks of the system's names.
        system = [] if holder else self._inside(self._system)
        top = [one for one in self._top if one.scope is None and one.kind != "member"]
        # Outside modules, the state of any instance may be compared with a name of its enum.
        values = [] if holder and holder.kind == "module" else self._enum_values
        return [*local, *system, *top, *values]

    def _selected(self, path: list[str], offset: int) -> list[Symbol]:
        choices = self._visible(offset)
        for word in path:
            owner = next((one for one in choices if one.name == word), None)
            if owner is None or owner.component is None:
                return [one for one in self._all if one.kind == "member"] if owner else []
            choices = self._inside(owner.component)
        return choices

    def _inside(self, name: str | None) -> list[Symbol]:
        """What can be selected from an instance of this component."""
        seen = set()
        while (found := self._components.get(name or "")) and found.kind == "alias" and name not in seen:
            seen.add(name)
            name = found.component
        return [one for one in found.members if one.kind in (*_SELECTABLE, "value")] if found else []

    @cached_property
    def _system(self) -> str:
        own = [one.name for one in outline(self._source).symbols if one.kind in COMPONENTS]
        return "main" if "main" in self._components or not own else own[-1]

    @cached_property
    def _components(self) -> dict[str, Symbol]:
        return builtins() | {one.name: one for one in reversed(self._top) if one.kind in COMPONENTS}

    @cached_property
    def _enum_values(self) -> list[Symbol]:
        components = (*self._top, *builtins().values())
        return [one for component in components for one in component.members if one.kind == "value"]

    @cached_property
    def _top(self) -> list[Symbol]:
        return [one for source in self._files(self._source, set()) for one in outline(source).symbols]

    @cached_property
    def _all(self) -> list[Symbol]:
        return [one for outer in self._top for one in (outer, *outer.members)]

    def _files(self, source: Source, seen: set[Path]) -> Iterator[Source]:
        seen.add(Path(source.name).resolve())
        yield source
        for file in outline(source).files:
            with suppress(ReoverifyError):
                path = self._options.find(file.name, Location(source, 0))
                if not file.is_feature_model and path.resolve() not in seen:
                    yield from self._files(self._options.sources.read(path), seen)
