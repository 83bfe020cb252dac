"""The declarations of a file and of those that it includes. They may come in any order."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from lark import Token

from ...errors import InputError, Location, Source, did_you_mean
from ...language.checker import as_condition, as_expr, as_number, as_type, meaning
from ...language.collecting import Errors
from ...language.parsing import MODELS, Syntax
from ...language.recovery import Gap
from ...language.rules import new_scope
from ...language.rules.calls import define_function
from ...language.rules.datatypes import enum_constants, indices
from ...language.scopes import Scope, Untyped
from ...model.expressions import Expr, feature
from ...model.network import FeatureModel, Property, feature_names
from ...model.types import IntType, Type
from ..options import ReadOptions, UnusedOption
from .claims import CLAIMS, read_claims

Parse = Callable[[Source], tuple[Syntax, list[Gap]]]


class Declarations(Mapping[str, Any]):
    """Maps the names of constants, types, functions, features and enum values to their meanings."""

    def __init__(
        self, source: Source, options: ReadOptions, errors: Errors, parse: Parse = MODELS.parse_leniently
    ) -> None:
        """Adds to `errors` what is wrong with single declarations. Raises an error that leaves nothing to read."""
        self.source, self._options, self._errors, self._parse = source, options, errors, parse
        self.components: dict[str, tuple[Syntax, Scope]] = {}
        self._claims: list[Syntax] = []
        self._declared: dict[str, tuple[Syntax, Scope]] = {}
        self._restated: list[tuple[Syntax, Scope]] = []
        self._constraints: list[tuple[Syntax, Scope]] = []
        self._imported: list[FeatureModel] = []
        self._meanings: dict[str, Any] = {}
        self._resolving: dict[str, None] = {}
        self._failed: dict[str, InputError] = {}
        self._enum_names: dict[str, Expr] = {}
        self._collect(source, {Path(source.name).resolve()})
        if options.feature_model:
            self._import_features(options.feature_model, None)
        self._check_defines()
        self._resolve_all()
        self._check_restated()
        self.properties: tuple[Property, ...] = ()
        self.fairness: tuple[Property, ...] = ()
        with errors.collecting():
            self.properties, self.fairness = read_claims(self._claims, self.scope(source))

    def scope(self, source: Source) -> Scope:
        return new_scope(source, self)

    def __iter__(self) -> Iterator[str]:
        return iter({**self._enum_names, **self._declared, **self._meanings})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Any:
        if (found := self.get(name)) is None:
            raise KeyError(name)
        return found

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self._meanings:
            if name not in self._declared and name != "Data":
                return self._enum_names.get(name, default)
            if name in self._resolving:
                syntax, scope = self._declared.get(name) or self._declared[next(reversed(self._resolving))]
                raise scope.error("recursion", f"'{name}' is defined in terms of itself", syntax)
            if name in self._failed:
                raise self._failed[name]
            self._resolving[name] = None
            try:
                self._meanings[name] = self._resolve(name)
            except InputError as error:
                self._failed[name] = error
                raise
            finally:
                del self._resolving[name]
        return self._meanings[name]

    def _collect(self, source: Source, seen: set[Path]) -> None:
        scope, (tree, gaps) = self.scope(source), self._parse(source)
        for error, skipped in gaps:
            self._errors.add_gap(error, skipped)
            if re.search("include|FEATURE_MODEL", skipped):
                self._errors.raise_any()
        for declaration in tree.children:
            first = declaration.children[0]
            if declaration.data == "feature_model":
                self._import_features(self._find(first, scope), scope.locate(first))
            elif declaration.data != "include":
                with self._errors.collecting():
                    self._enter(declaration, scope)
            elif first[1:-1] != "builtin" and (path := self._find(first, scope)).resolve() not in seen:
                seen.add(path.resolve())
                self._collect(self._options.sources.read(path, scope.locate(first)), seen)

    def _enter(self, declaration: Syntax, scope: Scope) -> None:
        first = declaration.children[0]
        match declaration.data:
            case "constant":
                _declare(self._declared, first, declaration, scope)
            case "type_name":
                self._declare_or_restate(first, declaration, scope)
            case "function":
                _declare(self._declared, declaration.children[1], declaration, scope)
            case "features":
                for named in declaration.children:
                    self._declare_or_restate(named.children[0], named, scope)
            case "module" | "circuit" | "alias":
                _declare(self.components, first, declaration, scope)
            case "constraint":
                self._constraints.append((declaration, scope))
            case kind if kind in CLAIMS and scope.source is self.source:
                self._claims.append(declaration)

    def _declare_or_restate(self, name: Token, syntax: Syntax, scope: Scope) -> None:
        """Files that also stand alone, such as stubs, each declare the types and features that they need."""
        earlier = self._declared.get(name)
        if earlier and earlier[0].data == syntax.data and earlier[1].source is not scope.source:
            self._restated.append((syntax, scope))
        else:
            _declare(self._declared, name, syntax, scope)

    def _check_restated(self) -> None:
        for syntax, scope in self._restated:
            name, (first, its_scope) = syntax.children[0], self._declared[syntax.children[0]]
            if _described(syntax, scope) != _described(first, its_scope):
                raise scope.error("duplicate", f"'{name}' is declared otherwise at {its_scope.locate(first)}", name)

    def _find(self, name: Token, scope: Scope) -> Path:
        return self._options.find(name[1:-1], scope.locate(name))

    def _import_features(self, path: Path, where: Location | None) -> None:
        from ..features.attaching import read_feature_model

        self._imported.append(model := read_feature_model(path, where, self._options))
        self._meanings |= {str(name): meaning for name, meaning in feature_names(model.names).items()}

    def _check_defines(self) -> None:
        constants = [name for name, (syntax, _) in self._declared.items() if syntax.data == "constant"]
        for name in self._options.defines:
            if name not in constants:
                self._errors.raise_any()
                advice = did_you_mean(name, constants) or f"its constants are: {', '.join(constants) or 'none'}"
                raise UnusedOption(
                    f"-D {name}", "unknown-name", f"-D {name}: the model has no CONST {name}", None, advice
                )

    def _resolve_all(self) -> None:
        for name, (syntax, scope) in self._declared.items():
            if name in self._meanings and (syntax.data != "port_name" or syntax.children[1]):
                raise scope.error("duplicate", f"'{name}' is also a feature of the FEATURE_MODEL", syntax)
        self._enum_names = self._unambiguous_enum_names()
        try:
            self.data: Type = self["Data"]
        except InputError:
            self._resolve_each()
            raise
        if not isinstance(self.data, Type):
            syntax, scope = self._declared["Data"]
            raise scope.error("type", "'Data' must be a type", syntax)
        self._enum_names = enum_constants(self.data) | self._enum_names
        self._resolve_each()
        names, constraints = [], []
        for name, (syntax, _) in self._declared.items():
            if syntax.data == "port_name" and (found := self._meanings.get(name)) is not None:
                names += [one.value for one in (found.values() if isinstance(found, dict) else [found])]
        for syntax, scope in self._constraints:
            with self._errors.collecting():
                constraints.append(as_condition(syntax.children[1], scope))
        places = tuple(scope.locate(syntax) for syntax, scope in self._constraints)
        own = FeatureModel(tuple(names), tuple(constraints), next(iter(places), None), None, places)
        self.features = reduce(FeatureModel.joined, [*self._imported, own])

    def _resolve_each(self) -> None:
        for name in self._declared:
            with self._errors.collecting():
                self.get(name)

    def _unambiguous_enum_names(self) -> dict[str, Expr]:
        """Enum names that only one declared type has can stand where no other operand gives their type."""
        found: dict[str, dict[Type, Expr]] = {}
        for syntax, scope in self._declared.values():
            for enum in (part for part in syntax.iter_subtrees() if part.data == "enum_type"):
                for name, value in enum_constants(as_type(enum, scope)).items():
                    found.setdefault(name, {})[value.type] = value
        return {name: next(iter(choices.values())) for name, choices in found.items() if len(choices) == 1}

    def _can_wait(self, value: Untyped) -> bool:
        """Whether a constant may get its type where it is used: any other name is misspelt."""
        return not value.text.isidentifier() or value.text in self._words_without_type

    @cached_property
    def _words_without_type(self) -> set[str]:
        parts = (
            part
            for syntax, _ in (*self._declared.values(), *self.components.values())
            for part in syntax.iter_subtrees()
        )
        return {"default", *(name for part in parts if part.data == "enum_type" for name in part.children)}

    def _resolve(self, name: str) -> Any:
        if name == "Data" and (self._options.data_domain is not None or name not in self._declared):
            return self._options.data_type(self.scope(self.source)) or IntType(0, 1)
        syntax, scope = self._declared[name]
        match syntax.data:
            case "type_name":
                return as_type(syntax.children[1], scope)
            case "function":
                return define_function(syntax, scope)
            case "port_name":
                return _features(syntax, scope)
        value = syntax.children[1]
        if name in self._options.defines:
            scope = self.scope(Source(f"-D {name}", self._options.defines[name]))
            value = MODELS.parse(scope.source, "atom")
        if isinstance(found := meaning(value, scope), int) or (isinstance(found, Untyped) and self._can_wait(found)):
            return found
        expr = as_expr(value, scope)
        if expr.op == "fault":
            raise InputError("fault", expr.value, expr.where)
        return expr.value if expr.op == "const" and isinstance(expr.type, IntType) else expr


def _declare(table: dict[str, tuple[Syntax, Scope]], name: Token, syntax: Syntax, scope: Scope) -> None:
    if name in table:
        earlier, its_scope = table[name]
        raise scope.error("duplicate", f"'{name}' is already defined, at {its_scope.locate(earlier)}", name)
    table[str(name)] = syntax, scope


def _described(syntax: Syntax, scope: Scope) -> object:
    """A declared type, or the length of an array of features."""
    content = syntax.children[1]
    return as_type(content, scope) if syntax.data == "type_name" else content and as_number(content, scope)


def _features(syntax: Syntax, scope: Scope) -> Expr | dict[int, Expr]:
    name, length = syntax.children
    if length is None:
        return feature(str(name))
    return {index: feature(f"{name}[{index}]") for index in indices(length, "features", scope)}
