"""An Automaton as a CARML module."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from itertools import product as cartesian
from math import prod

from .. import limits
from ..errors import InputError, LimitError
from ..explicit.situation import free_variables
from ..model.automata import Assignment, Automaton, Transition
from ..model.expressions import (
    FALSE,
    TRUE,
    Expr,
    conjoin,
    conjuncts,
    constant,
    equal,
    feature,
    mentioned,
    rewrite,
)
from ..model.network import Node
from ..model.products import map_transition, substitute
from ..model.spelling import spell
from ..model.types import ArrayType, EnumType, IntType, StructType, Type, UnionType, fits, size, values
from .identifiers import Identifiers, renamings, unicode_word
from .one_type import common_type, retyped
from .terms import part, part_types, simplify

KEYWORDS = [
    "ALIAS",
    "AND",
    "AP",
    "CIRCUIT",
    "CONST",
    "CONSTRAINT",
    "Data",
    "FAIR",
    "FEATURE",
    "FEATURE_MODEL",
    "FUNCTION",
    "JOIN",
    "MODULE",
    "NODE",
    "NULL",
    "OR",
    "PROPERTY",
    "ROUTE_NODE",
    "STRONG_FAIR",
    "SUM",
    "TOPO",
    "TYPE",
    "WEAK_FAIR",
    "ap",
    "bool",
    "dataflow",
    "default",
    "else",
    "enabled",
    "enum",
    "epsilon",
    "fallback",
    "false",
    "for",
    "if",
    "in",
    "initial_topo",
    "int",
    "join",
    "new",
    "out",
    "sink",
    "source",
    "step",
    "stopped",
    "struct",
    "tagged",
    "true",
    "type",
    "union",
    "var",
    "with",
]
_NO_ENUM_NAMES = ("AND", "OR", "SUM", "enabled")
_ELEMENT = re.compile(r"(.+)\[(0|[1-9][0-9]{,8})\]")


def write_module(automaton: Automaton, declare_data: bool = True) -> str:
    """A file with one module, named after the automaton's `kind`, and the types and features that it needs.

    Without `declare_data`, the file is for including in one that declares `Data` and the features.
    """
    parts = (e for t in automaton.transitions for e in (t.feature or TRUE, t.guard, t.constraint))
    features = list(dict.fromkeys(name for expr in parts for name in mentioned(expr, "feature")))
    data = common_type(Node(port.name, port.type, True) for port in automaton.ports)
    file = File(data, features, f"{automaton.kind}_")
    file.module(automaton)
    return "\n".join([*(file.head if declare_data else ()), *file.declarations]) + "\n"


def declared(names: Sequence[str], taken: Identifiers) -> tuple[list[str], list[tuple[int, str]]]:
    """How to write each name, and the declarations with where each starts: `a[0]`, `a[1]` are declared `a[2]`."""
    runs: list[tuple[int, str, int]] = []
    for base, group in groupby(enumerate(names), lambda e: (found := _ELEMENT.fullmatch(e[1])) and found[1]):
        run = list(group)
        if base and [name for _, name in run] == [f"{base}[{index}]" for index in range(len(run))]:
            runs.append((run[0][0], base, len(run)))
        else:
            runs += [(start, name, 0) for start, name in run]
    spelt, declarations = list[str](), []
    for (start, _, length), word in zip(runs, taken.each([name for _, name, _ in runs])):
        spelt += [f"{word}[{index}]" for index in range(length)] or [word]
        declarations.append((start, f"{word}[{length}]" if length else word))
    return spelt, declarations


def _verbatim(text: str) -> Expr:
    """An operand that `spell` copies."""
    return feature(text)


class File:
    """The declarations of one RSL file, which grow as modules are added."""

    def __init__(self, data: Type, features: Sequence[str], prefix: str = "") -> None:
        self._data, self._prefix, self._names = data, prefix, Identifiers(KEYWORDS, unicode=True)
        self._enum_names, self._spelt = Identifiers(_NO_ENUM_NAMES, unicode=True), dict[str, str]()
        self._modules: dict[str, str] = {}
        self._type, self._typing = cache(self._define_type), cache(self._define_typing)
        self.module = cache(self._define_module)
        self.declarations: list[str] = []
        spelt, declarations = declared(features, self._names)
        self.features = dict(zip(features, spelt))
        self.head = [f"TYPE Data = {self._written(data, self._inline)};", *renamings("//", self._spelt.items())]
        self.head += renamings("//", self.features.items())
        self.head += [f"FEATURE {', '.join(text for _, text in declarations)};"] if features else []

    def _inline(self, type: Type) -> str:
        return self._written(type, self._inline)

    def _written(self, type: Type, inner: Callable[[Type], str]) -> str:
        match type:
            case EnumType(names):
                new = [name for name in names if name not in self._spelt]
                self._spelt |= zip(new, self._enum_names.each(new))
                return f"enum{{{', '.join(self._spelt[name] for name in names)}}}"
            case ArrayType(element, length):
                return f"{inner(element)}[{length}]"
            case StructType(names, parts) | UnionType(names, parts):
                if odd := [name for name in names if unicode_word(name) != name]:
                    message = f"cannot export to RSL: the member '{odd[0]}' of {type} is not a name"
                    raise InputError("export", message, None, "rename it with letters, digits and _")
                members = "".join(f"{inner(its)} {name}; " for name, its in zip(names, parts))
                return f"{'struct' if isinstance(type, StructType) else 'tagged union'} {{ {members}}}"
        return f"int({type.low},{type.high})" if isinstance(type, IntType) else "bool"

    def _define_type(self, type: Type) -> str:
        """A struct or union needs a name for its literals."""
        if type == self._data:
            return "Data"
        written = self._written(type, self._type)
        if not isinstance(type, StructType | UnionType):
            return written
        self.declarations.append(f"TYPE {(name := self._names.fresh(f'{self._prefix}Record'))} = {written};")
        return name

    def _define_typing(self, type: Type) -> str:
        """A function that gives a literal its type, where no other operand does."""
        name, written = self._names.fresh(f"{self._prefix}typed"), self._type(type)
        self.declarations.append(f"FUNCTION {written} {name}({written} _value) = _value;")
        return name

    def _define_module(self, automaton: Automaton) -> str:
        """Returns its name. Automata that read the same share one module."""
        fitted = retyped(automaton, self._data)
        body = "".join(f"  {line}\n" for line in self._body(fitted))
        if body not in self._modules:
            self._modules[body] = self._names.fresh(automaton.title)
            self.declarations.append(f"\nMODULE {self._modules[body]} {{\n{body}}}")
        return self._modules[body]

    def _body(self, automaton: Automaton) -> Iterator[str]:
        types = [self._type(variable.type) for variable in automaton.variables]
        own = Identifiers([*KEYWORDS, *(name.partition("[")[0] for name in self.features.values())], unicode=True)
        ports = list(automaton.ports)
        for writes, group in groupby(list(enumerate(ports)), lambda entry: entry[1].writes):
            positions = [position for position, _ in group]
            spelt, declarations = declared([ports[position].name for position in positions], own)
            for position, name in zip(positions, spelt):
                ports[position] = ports[position]._replace(name=name)
            yield f"{'out' if writes else 'in'}: {', '.join(text for _, text in declarations)};"
        # A variable would hide an enum name of the same spelling.
        wishes = [*(variable.name for variable in automaton.variables), *automaton.propositions]
        names = own.each([f"{wish}_" if wish in self._spelt else wish for wish in wishes])
        variables = tuple(variable._replace(name=name) for variable, name in zip(automaton.variables, names))
        within = replace(automaton, ports=tuple(ports), variables=variables)
        for written, (name, type, initial) in zip(types, variables):
            yield f"var: {written} {name} := {'?' if initial is None else self.text(constant(initial, type))};"
        for name, meaning in zip(names[len(variables) :], automaton.propositions.values()):
            yield f"ap: {name} <=> {self.text(meaning, within)};"
        for transition in automaton.transitions:
            yield from (self._transition(case, within) for case in _without_equations(transition, automaton))

    def _transition(self, transition: Transition, within: Automaton) -> str:
        def datum(port: int) -> Expr:
            return Expr("datum", self._data, value=port)

        guard = conjoin([transition.feature or TRUE, transition.guard])
        filters = [_as_filter(conjunct, within) for conjunct in conjuncts(transition.constraint)]
        flow = conjoin([transition.activity, *filters, *(equal(datum(s.target), s.value) for s in transition.sends)])
        updates = []
        for target, value, _ in transition.updates:
            for place, given in _places(Expr("var", within.variables[target].type, value=target), value) or ():
                text = self.text(given, within) if given else "?"
                loose = given and given.op in ("and", "or", "xor", "ite")
                updates.append(f"{self.text(place, within)} := {f'({text})' if loose else text}")
        start = "fallback " * transition.fallback + ("" if guard is TRUE else f"{self.text(guard, within)} ")
        return f"{start}-[ {self.text(flow, within)} ]-> {' & '.join(updates)};"

    def text(self, expr: Expr, within: Automaton | None = None) -> str:
        def written(expr: Expr) -> Expr | None:
            type, args = expr.type, expr.args
            match expr.op:
                case "feature":
                    return _verbatim(self.features[expr.value])
                case "fault":
                    return written(stand_in := simplify(expr)) or stand_in
                case "store":
                    return rewrite(simplify(expr), written)
                case "const" if isinstance(type, EnumType):
                    return _verbatim(self._spelt.get(expr.value, expr.value))
                case "const" | "tagged" if isinstance(type, UnionType):
                    return record(expr, [expr.value if args else type.names.index(expr.value[0])])
                case "const" | "tuple" if isinstance(type, StructType):
                    return record(expr, range(len(type.parts)))
                case "const" if isinstance(type, ArrayType):
                    return Expr("tuple", type, tuple(rewrite(part(expr, at), written) for at in range(type.length)))
                case "eq" | "ne" | "index" if all(map(_untyped, args[: 1 if expr.op == "index" else 2])):
                    typed = _verbatim(f"{self._typing(args[0].type)}({self.text(args[0], within)})")
                    return Expr(expr.op, type, (typed, rewrite(args[1], written)))
            return None

        def record(expr: Expr, members: Iterable[int]) -> Expr:
            assert isinstance(expr.type, StructType | UnionType)
            given = ", ".join(f"{expr.type.names[at]}: {self.text(part(expr, at), within)}" for at in members)
            return _verbatim(f"{self._type(expr.type)}{{{given}}}")

        return spell(rewrite(expr, written), within)


def _untyped(expr: Expr) -> bool:
    """Whether the reader needs a context to tell its type."""
    if expr.op == "ite":
        return all(map(_untyped, expr.args[1:]))
    return expr.op in ("const", "tuple", "store", "fault") and isinstance(expr.type, EnumType | ArrayType)


def _as_filter(conjunct: Expr, automaton: Automaton) -> Expr:
    """A bare `#B == e` would read back as a send, which faults where a filter just refuses."""
    for port, value in (conjunct.args, conjunct.args[::-1]) if conjunct.op == "eq" else ():
        harmless = value.op == "datum" or (value.op == "const" and fits(value.value, port.type))
        if port.op == "datum" and automaton.ports[port.value].writes and not harmless:
            return equal(conjunct, TRUE)
    return conjunct


def _places(place: Expr, value: Expr) -> list[tuple[Expr, Expr | None]] | None:
    """An update as assignments to parts of its variable, with None for `?`; or None, if it is a true equation."""
    if repr(value) == repr(place):
        return []
    if repr(value) == repr(_after(place)):
        return [(place, None)]
    parts: list[tuple[Expr, Expr]] = []
    if value.op == "store" and repr(value.args[0]) == repr(place) and not mentioned(value.args[1], "next"):
        parts = [(Expr("index", value.args[2].type, (place, value.args[1])), value.args[2])]
    elif not mentioned(value, "next"):
        return [(place, value)]
    elif not isinstance(place.type, UnionType):
        parts = [(part(place, at), part(simplify(value), at)) for at in range(len(part_types(place.type)))]
    found = [_places(*one) for one in parts]
    return None if not found or None in found else [assignment for one in found for assignment in one or ()]


def _after(place: Expr) -> Expr:
    if place.op == "var":
        return Expr("next", place.type, value=place.value)
    return Expr(place.op, place.type, (_after(place.args[0]), *place.args[1:]), place.value)


def _without_equations(transition: Transition, automaton: Automaton) -> Iterator[Transition]:
    """CARML cannot read a next value. Where `?` does not say the same, there is a transition for each value."""
    now = {at: Expr("var", automaton.variables[at].type, value=at) for at in free_variables(transition)}
    updates = now | {update.target: update.value for update in transition.updates}
    asked = free_variables(transition._replace(updates=()))
    tangled = [
        v
        for at, e in updates.items()
        if now and (at not in now or _places(now[at], e) is None)
        for v in mentioned(e, "next")
    ]
    if not asked and not tangled:
        yield transition
        return
    if prod(size(variable.type) for variable in now.values()) > limits.EXPANSION:
        message = f"cannot export to RSL: this transition would need more than {limits.EXPANSION:,} copies"
        raise LimitError("expansion", message, transition.where, "use a smaller data domain")
    for choice in cartesian(*(values(variable.type) for variable in now.values())):
        chosen = {at: constant(value, now[at].type) for at, value in zip(now, choice)}
        agreed = conjoin([transition.constraint, *(equal(chosen[at], updates[at]) for at in now)])
        fixed = tuple(Assignment(at, chosen.get(at, value)) for at, value in updates.items())
        case = map_transition(transition._replace(constraint=agreed, updates=fixed), partial(_with_next, chosen))
        if FALSE not in conjuncts(case.constraint):
            yield case


def _with_next(chosen: dict[int, Expr], expr: Expr) -> Expr:
    return substitute(expr, lambda leaf: chosen[leaf.value] if leaf.op == "next" else None)
