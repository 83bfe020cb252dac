"""The definitions that each Treo file can use: its own, and those that it imports."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...errors import Location, Source, did_you_mean
from ...language.parsing import Syntax
from ...language.rules import new_scope
from ...language.rules.datatypes import distinct
from ...language.scopes import Scope
from ...language.sources import packaged
from ..options import ReadOptions
from .syntax import parse_file


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    parameters: list[str]
    ports: list[Syntax]
    body: Syntax
    scope: Scope
    """The definitions known in its file."""
    where: Location
    in_library: bool


class Files:
    def __init__(self, model: Source, options: ReadOptions) -> None:
        tree, path = parse_file(model), Path(model.name)
        self._folders = [path.parent]
        if section := tree.children[0]:
            above = [os.pardir] * len(section.children[0].children)
            self._folders.append(Path(os.path.normpath(path.parent.joinpath(*above))))
        self._folders += options.includes
        self._sources = options.sources
        self._loaded: dict[Path, dict[str, Definition]] = {}
        self._loading = [path.resolve()]
        self.scope = self._load(model, tree)[1]

    def _load(self, source: Source, tree: Syntax) -> tuple[dict[str, Definition], Scope]:
        """The file's own definitions, and all that it can name. Its own hide those that it imports."""
        known: dict[str, Definition] = {}
        scope = new_scope(source, known)
        own = _definitions(tree, scope, False)
        for dotted in tree.children[1].children:
            found = self._import(dotted, scope)
            if known.setdefault(found.name, found) is not found:
                raise scope.error("duplicate", f"another '{found.name}' is already imported", dotted)
        known |= own
        return own, scope

    def _import(self, dotted: Syntax, scope: Scope) -> Definition:
        *package, name = dotted.children
        spelling = ".".join(dotted.children)
        if package[:1] == ["reo"]:
            if len(package) > 1 or name not in _library():
                advice = did_you_mean(name, _library()) or f"the library has {', '.join(_library())}"
                raise scope.error("unsupported", f"{spelling} is not in reoverify's library", dotted, advice)
            return _library()[name]
        path = self._find(dotted, scope)
        if (key := path.resolve()) in self._loading:
            cycle = " -> ".join(file.name for file in [*self._loading[self._loading.index(key) :], key])
            raise scope.error("recursion", f"the imports form a cycle: {cycle}", dotted)
        if key not in self._loaded:
            source = self._sources.read(path, scope.locate(dotted))
            self._loading.append(key)
            self._loaded[key] = self._load(source, parse_file(source))[0]
            self._loading.pop()
        if name not in self._loaded[key]:
            message = f"{path} does not define '{name}'"
            raise scope.error("unknown-name", message, name, did_you_mean(name, self._loaded[key]))
        return self._loaded[key][name]

    def _find(self, dotted: Syntax, scope: Scope) -> Path:
        stem = "/".join(dotted.children)
        for folder in self._folders:
            for extension in (".rba.treo", ".treo"):
                if self._sources.exists(path := folder / (stem + extension)):
                    return path
        message = f"cannot find {stem}.treo, to import {'.'.join(dotted.children)}, in "
        advice = f"did you mean reo.{stem}?" if stem in _library() else "add its folder with -I"
        raise scope.error("include", message + ", ".join(map(str, self._folders)), dotted, advice)


def lookup(name: Syntax, scope: Scope) -> Definition:
    """The definition that an instance, or `--system`, starts with."""
    word = name.children[0]
    found: Definition | None = scope.get(word)
    if found is None:
        advice = f"add: import reo.{word};" if word in _library() else did_you_mean(word, scope.names())
        known = ", ".join(scope.names()) or "none"
        raise scope.error("unknown-name", f"there is no definition '{word}'", word, advice or f"known here: {known}")
    return found


def _definitions(tree: Syntax, scope: Scope, in_library: bool) -> dict[str, Definition]:
    own: dict[str, Definition] = {}
    for definition in tree.children[2:]:
        name, parameters, ports, body = definition.children
        if name in own:
            raise scope.error("duplicate", f"'{name}' is already defined", name)
        names = distinct((parameter.children[0] for parameter in parameters.children), scope)
        own[str(name)] = Definition(str(name), list(names), ports.children, body, scope, scope.locate(name), in_library)
    return own


@cache
def _library() -> dict[str, Definition]:
    source = Source("<builtin>/library.treo", packaged("readers/treo/library.treo"))
    known: dict[str, Definition] = {}
    known |= _definitions(parse_file(source), new_scope(source, known), True)
    return known
