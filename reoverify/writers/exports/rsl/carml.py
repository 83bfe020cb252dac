"""An Automaton as a CARML module."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

from ....errors import InputError
from ....model.automata import Automaton, Transition
from ....model.expressions import TRUE, Expr, conjoin, conjuncts, constant, equal, mentioned, rewrite
from ....model.network import Network
from ....model.spelling import spell
from ....model.types import (
    BOOL,
    SIGNAL,
    UNIT,
    ArrayType,
    EnumType,
    IntType,
    KeyedType,
    QueueType,
    SetType,
    SignalType,
    StructType,
    Type,
    UnionType,
    fits,
)
from ....passes.restating.total import part, simplify, total
from ..identifiers import Identifiers, renamings, unicode_word
from .containers import container_text
from .transitions import printable, printable_condition
from .updates import places, without_equations

_OPERANDS = ("AND", "OR", "SUM", "true", "false")
# A word is reserved only where the grammar could take it, so that nodes and ports can be called `in` or `join`.
IN_CIRCUITS = """
    ALIAS AND AP CIRCUIT CONST CONSTRAINT FAIR FEATURE FEATURE_MODEL FUNCTION MODULE NODE NULL OR PROPERTY ROUTE_NODE
    STRONG_FAIR SUM TOPO TYPE WEAK_FAIR ap else false for if new sink source true
"""
_IN_MODULES = "Data ap bool dataflow enum epsilon fallback for if in init int let out step struct tagged type var"
_ELEMENT = re.compile(r"(.+)\[(0|[1-9][0-9]{,8})\]")


def write_module(automaton: Automaton, data: Type | None = None) -> str:
    """A file with one module, named after the automaton's `kind`, and the types and features that it needs."""
    defined = (name for meaning in automaton.propositions.values() for name in mentioned(meaning, "feature"))
    features = list(dict.fromkeys([*defined, *automaton.features]))
    file = File(data or _commonest(port.type for port in automaton.ports), features, f"{automaton.kind}_")
    file.module(automaton)
    return "\n".join([*file.head, *file.declarations]) + "\n"


def data_type(network: Network) -> Type:
    """The model's own `Data`, or else the type of most of its nodes."""
    if isinstance(own := network.definitions.get("Data"), Type):
        return own
    return _commonest(node.type for node in network.nodes)


def _commonest(types: Iterable[Type]) -> Type:
    counts = Counter(types)
    return max(counts, key=counts.__getitem__, default=UNIT)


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


def _verbatim(text: str, type: Type = BOOL) -> Expr:
    """An operand that `spell` copies."""
    return Expr("feature", type, value=text)


class File:
    """The declarations of one RSL file, which grow as modules are added."""

    def __init__(self, data: Type, features: Sequence[str], prefix: str = "_") -> None:
        self._data = data
        self._prefix = prefix
        self._names = Identifiers((IN_CIRCUITS + _IN_MODULES).split(), unicode=True)
        self._enum_names, self._spelt = Identifiers(_OPERANDS, unicode=True), dict[str, str]()
        self._modules: dict[str, str] = {}
        self._type, self._typing = cache(self._define_type), cache(self._define_typing)
        self.module, self._named = cache(self._define_module), cache(self._define_name)
        self.declarations: list[str] = []
        spelt, declarations = declared(features, self._names)
        self.features = dict(zip(features, spelt))
        self._feature_words = {name.partition("[")[0] for name in spelt}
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
            case SignalType():
                return "signal"
            case SetType():
                return f"set<{inner(type.key)}>"
            case QueueType():
                return f"queue<{inner(type.item)}, {type.capacity}>"
            case KeyedType():
                return f"{inner(type.element)}[{self._named(type.key, 'Key')}]"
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
        return (
            self._named(type, "Record") if isinstance(type, StructType | UnionType) else self._written(type, self._type)
        )

    def _define_name(self, type: Type, kind: str) -> str:
        written = self._written(type, self._type)
        self.declarations.append(f"TYPE {(name := self._names.fresh(self._prefix + kind))} = {written};")
        return name

    def _define_typing(self, type: Type) -> str:
        """A function that gives a literal its type, where no other operand does."""
        name, written = self._names.fresh(f"{self._prefix}typed"), self._type(type)
        self.declarations.append(f"FUNCTION {written} {name}({written} _value) = _value;")
        return name

    def _define_module(self, automaton: Automaton) -> str:
        """Returns its name. Automata that read the same share one module."""
        body = "".join(f"  {line}\n" for line in self._body(automaton))
        if body not in self._modules:
            self._modules[body] = self._names.fresh(automaton.title)
            self.declarations.append(f"\nMODULE {self._modules[body]} {{\n{body}}}")
        return self._modules[body]

    def _body(self, automaton: Automaton) -> Iterator[str]:
        types = [self._type(UNIT if variable.type == SIGNAL else variable.type) for variable in automaton.variables]
        own = Identifiers([*_OPERANDS, "Data", "bool", *self._feature_words], unicode=True)
        ports = list(automaton.ports)
        for (writes, type), group in groupby(list(enumerate(ports)), lambda entry: entry[1][1:]):
            positions = [position for position, _ in group]
            spelt, declarations = declared([ports[position].name for position in positions], own)
            for position, name in zip(positions, spelt):
                ports[position] = ports[position]._replace(name=name)
            carried = "" if type == self._data else f"{self._type(type)} "
            yield f"{'out' if writes else 'in'}: {carried}{', '.join(text for _, text in declarations)};"
        # A variable would hide an enum name, and a guard cannot start with a keyword.
        wishes = [*(variable.name for variable in automaton.variables), *automaton.propositions]
        names = own.each(
            [f"{wish}_" if wish in self._spelt or wish in _IN_MODULES.split() else wish for wish in wishes]
        )
        variables = tuple(variable._replace(name=name) for variable, name in zip(automaton.variables, names))
        within = replace(automaton, ports=tuple(ports), variables=variables)
        for written, (name, type, initial) in zip(types, variables):
            yield f"var: {written} {name} := {'?' if initial is None else self.text(constant(initial, type))};"
        for name, meaning in zip(names[len(variables) :], automaton.propositions.values()):
            yield f"ap: {name} <=> {self.text(printable_condition(meaning), within)};"
        if automaton.initially is not TRUE:
            yield f"init: {self.text(printable_condition(automaton.initially), within)};"
        for transition, fails in printable(automaton):
            yield from (self._transition(case, within, fails) for case in without_equations(transition, automaton))

    def _transition(self, transition: Transition, within: Automaton, fails: bool) -> str:
        def datum(port: int) -> Expr:
            return Expr("datum", within.ports[port].type, value=port)

        guard = conjoin([transition.feature or TRUE, transition.guard])
        filters = [_as_filter(conjunct, within) for conjunct in conjuncts(transition.constraint)]
        flow = conjoin([transition.activity, *filters, *(equal(datum(s.target), s.value) for s in transition.sends)])
        updates = []
        for target, value, _ in transition.updates:
            for place, given in places(Expr("var", within.variables[target].type, value=target), value) or ():
                text = self.text(given, within) if given else "?"
                loose = given and given.op in ("and", "or", "xor", "ite")
                updates.append(f"{self.text(place, within)} := {f'({text})' if loose else text}")
        start = "fallback " * transition.fallback + ("" if guard is TRUE else f"{self.text(guard, within)} ")
        effect = "{ assert false; }" if fails else f"{' & '.join(updates)};"
        return f"{start}-[ {self.text(flow, within)} ]-> {effect}"

    def text(self, expr: Expr, within: Automaton | None = None) -> str:
        def written(expr: Expr) -> Expr | None:
            type, args = expr.type, expr.args
            if found := container_text(expr, lambda inner: self.text(inner, within), self._typing):
                return _verbatim(found, type)
            match expr.op:
                case _ if type == SIGNAL:
                    return constant(0)
                case "feature":
                    return _verbatim(self.features[expr.value])
                case "fault":
                    return written(stand_in := simplify(expr)) or stand_in
                case "store":
                    return rewrite(total(expr), written)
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
            parts = ((expr.type.names[at], part(expr, at)) for at in members)
            given = ", ".join(
                name if one.type == SIGNAL else f"{name}: {self.text(one, within)}" for name, one in parts
            )
            return _verbatim(f"{self._type(expr.type)}{{{given}}}", expr.type)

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
