"""A network for NuSMV: its variables are the state, and the flow through ports and nodes is the input."""

from collections.abc import Iterator
from functools import cache

from ..errors import InputError
from ..model.automata import Automaton
from ..model.expressions import FALSE, TRUE, Expr, constant, negate, subexpressions
from ..model.network import Instance, Network
from ..model.types import BOOL, ArrayType, BoolType, EnumType, IntType, Type, UnionType, default, size
from .identifiers import Identifiers, one_line, renamings
from .lowering import prepared, refuse_fallbacks
from .terms import (
    at_most,
    bounds,
    choice,
    enabling,
    every,
    exactly,
    how_many,
    make,
    may_fire,
    part,
    part_types,
    simplify,
    some,
    tag,
    total,
)

_KEYWORDS = [
    "A",
    "ABF",
    "ABG",
    "AF",
    "AG",
    "ASSIGN",
    "AX",
    "BU",
    "COMPASSION",
    "COMPID",
    "COMPUTE",
    "COMPWFF",
    "CONSTANTS",
    "CONSTARRAY",
    "CONSTRAINT",
    "CTLSPEC",
    "CTLWFF",
    "DEFINE",
    "E",
    "EBF",
    "EBG",
    "EF",
    "EG",
    "EX",
    "F",
    "FAIRNESS",
    "FALSE",
    "FROZENVAR",
    "FUN",
    "G",
    "H",
    "IN",
    "INIT",
    "INVAR",
    "INVARSPEC",
    "ISA",
    "ITYPE",
    "IVAR",
    "Integer",
    "JUSTICE",
    "LTLSPEC",
    "LTLWFF",
    "MAX",
    "MDEFINE",
    "MIN",
    "MIRROR",
    "MODULE",
    "NAME",
    "NEXTWFF",
    "O",
    "PRED",
    "PREDICATES",
    "PSLSPEC",
    "READ",
    "Real",
    "S",
    "SIMPWFF",
    "SPEC",
    "T",
    "TRANS",
    "TRUE",
    "U",
    "V",
    "VAR",
    "WRITE",
    "Word",
    "X",
    "Y",
    "Z",
    "abs",
    "array",
    "bool",
    "boolean",
    "case",
    "count",
    "esac",
    "extend",
    "floor",
    "in",
    "init",
    "integer",
    "main",
    "max",
    "min",
    "mod",
    "next",
    "of",
    "process",
    "real",
    "resize",
    "self",
    "signed",
    "sizeof",
    "swconst",
    "toint",
    "typeof",
    "union",
    "unsigned",
    "uwconst",
    "word",
    "word1",
    "xnor",
    "xor",
]
_INFIX = {"and": "&", "or": "|", "xor": "xor", "eq": "=", "ne": "!=", "lt": "<", "le": "<=", "add": "+", "mul": "*"}
_LARGEST = 2**31 - 1


def write_smv(network: Network, product: frozenset[str] | None = None) -> str:
    network = prepared(network, product)
    refuse_fallbacks(network, "SMV cannot ask which other steps are possible")
    return "\n".join(_Model(network).lines()) + "\n"


def _symbol(text: str, type: Type = BOOL) -> Expr:
    """A scalar of the SMV file."""
    return Expr("var", type, value=text)


class _Model:
    def __init__(self, network: Network) -> None:
        self._network, self._names = network, Identifiers(_KEYWORDS)
        self._declarations: list[tuple[str, str]] = []
        self._constraints: list[str] = []
        self._constant = cache(self._names.fresh)
        self._conditions = cache(_conditions)
        self._public = [*network.features.names, *(network.nodes[node].name for node in network.visible)]
        self._spelt = self._names.each(self._public)
        self._features = dict(zip(network.features.names, self._spelt))
        self._fires = dict(zip(network.visible, self._spelt[len(self._features) :]))
        self._step = self._names.fresh("step")
        self._data: dict[int, Expr] = {}
        self._moves: list[Expr] = []
        self._ports: list[list[Expr]] = []
        self._variables: list[list[Expr]] = []

    def lines(self) -> Iterator[str]:
        network = self._network
        self._declarations += [("FROZENVAR", f"{name} : boolean") for name in self._features.values()]
        for position, instance in enumerate(network.instances):
            self._declare_instance(position, instance)
        self._propositions()
        self._require("INIT", *map(self._global, network.features.constraints))
        for position, instance in enumerate(network.instances):
            self._behave(position, instance)
        for position in range(len(network.nodes)):
            self._fire(position)
        self._limit_concurrency()
        yield f"-- {one_line(network.name)}, exported by reoverify. A deadlock is a state with no successor: see check_fsm."
        yield from renamings("--", zip(self._public, self._spelt))
        yield "MODULE main"
        yield from (f"{section} {text};" for section, text in self._declarations)
        yield from self._constraints
        yield f"DEFINE {self._step} := {self._text(some(self._moves))};"
        yield f"TRANS {self._step};"

    def _declare(self, section: str, name: str, type: Type) -> Expr:
        """Declares the scalars of a value, and returns the value that they make up."""
        if size(type) == 1:
            return constant(default(type), type)
        if types := part_types(type):
            members = range(len(types)) if isinstance(type, ArrayType) else getattr(type, "names", ())
            held = self._declare(section, f"{name}_tag", EnumType(type.names)) if isinstance(type, UnionType) else None
            parts = [self._declare(section, f"{name}_{member}", its) for member, its in zip(members, types)]
            return self._union(section, type, held, parts) if held else Expr("tuple", type, tuple(parts))
        symbol = self._names.fresh(name)
        self._declarations.append((section, f"{symbol} : {self._range(type)}"))
        return _symbol(symbol, type)

    def _union(self, section: str, type: Type, held: Expr, parts: list[Expr]) -> Expr:
        """Members that a union does not hold have their default, so that each value is one valuation."""
        assert isinstance(type, UnionType)
        for name, member in zip(type.names, parts):
            holds = make("eq", BOOL, held, constant(name, held.type))
            self._require("INVAR" if section == "VAR" else "TRANS", some([holds, _is_default(member)]))
        return Expr("tuple", type, (*parts, held))

    def _range(self, type: Type) -> str:
        if isinstance(type, IntType):
            _refuse_large(type.low, type.high)
            return f"{type.low}..{type.high}"
        return f"{{{', '.join(map(self._constant, type.names))}}}" if isinstance(type, EnumType) else "boolean"

    def _declare_instance(self, position: int, instance: Instance) -> None:
        network, automaton = self._network, instance.automaton
        for node in instance.nodes:
            if node not in self._data:
                self._data[node] = self._declare("IVAR", f"{network.nodes[node].name}_data", network.nodes[node].type)
        owner = instance.name or network.name
        self._moves.append(self._declare("IVAR", f"{owner}_moves", BOOL))
        self._ports.append([self._declare("IVAR", f"{owner}_{port.name}", BOOL) for port in automaton.ports])
        self._variables.append([])
        for index, (_, type, initial) in enumerate(automaton.variables):
            self._variables[-1].append(variable := self._declare("VAR", network.variable_name(position, index), type))
            self._require("INIT", TRUE if initial is None else _same(variable, constant(initial, type)))

    def _propositions(self) -> None:
        network = self._network
        meanings = [(str(name), meaning) for name, meaning in network.names.items() if isinstance(meaning, Expr)]
        for position, instance in enumerate(network.instances):
            own = instance.automaton.propositions.items() if instance.name and "#" not in instance.name else ()
            meanings += [(f"{instance.name}.{name}", Expr("at", e.type, (e,), position)) for name, e in own]
        for name, meaning in meanings:
            ops = {inner.op for inner in subexpressions(meaning)}
            plain = meaning.op == "feature" or (meaning.op == "at" and meaning.args[0].op == "var")
            if meaning.type == BOOL and not plain and ops.isdisjoint(("active", "datum", "only", "enabled", "stopped")):
                self._declarations.append(
                    ("DEFINE", f"{self._names.fresh(name)} := {self._text(self._global(meaning))}")
                )

    def _global(self, expr: Expr) -> Expr:
        return self._resolved(total(expr), -1)

    def _resolved(self, expr: Expr, instance: int) -> Expr:
        """A total expression of an instance, over the file's symbols."""

        def leaf(old: Expr) -> Expr | None:
            match old.op:
                case "feature":
                    return _symbol(self._features[old.value])
                case "at":
                    return self._resolved(old.args[0], old.value)
                case "var":
                    return self._variables[instance][old.value]
                case "next":
                    return _next(self._variables[instance][old.value])
                case "active":
                    return self._ports[instance][old.value]
                case "datum":
                    return self._data[self._network.instances[instance].nodes[old.value]]
                case "only":
                    return self._resolved(exactly(old.value, len(self._ports[instance])), instance)
            return None

        return simplify(expr, leaf)

    def _behave(self, position: int, instance: Instance) -> None:
        variables, moves, presence = self._variables[position], self._moves[position], self._global(instance.presence)
        still = [_same(_next(variable), variable) for variable in variables]
        ways = [every([negate(moves), *map(negate, self._ports[position]), *still])]
        for condition, updates in self._conditions(instance.automaton):
            after = list(still)
            for target, value in updates.items():
                after[target] = _same(_next(variables[target]), self._resolved(value, position))
            ways.append(every([moves, presence, self._resolved(condition, position), *after]))
        texts = [f"({self._text(way)})" for way in ways if way is not FALSE]
        self._constraints.append(f"-- {one_line(instance.name)}: {one_line(instance.automaton.title)}")
        self._constraints.append("TRANS " + "\n    | ".join(texts) + ";")

    def _fire(self, position: int) -> None:
        node, instances = self._network.nodes[position], self._network.instances
        writers, readers = (
            [(self._ports[instance][port], self._global(instances[instance].presence)) for instance, port in side]
            for side in self._network.ends[position]
        )
        name = self._fires[position] = self._fires.get(position) or self._names.fresh(node.name)
        self._constraints.append(f"DEFINE {name} := {self._text(some(on for on, _ in (*writers, *readers)))};")
        if writers or readers:
            rules = tuple(rule._replace(when=self._global(rule.when)) for rule in node.rules)
            node = node._replace(rules=rules, supplied=self._global(node.supplied), drained=self._global(node.drained))
            self._require(
                "TRANS", choice(_symbol(name), may_fire(node, writers, readers), _is_default(self._data[position]))
            )

    def _limit_concurrency(self) -> None:
        for group in self._network.exclusions:
            self._require("TRANS", at_most(how_many(some(self._moves[i] for i in sorted(set)) for set in group), 1))
        if self._network.actions:
            self._require("TRANS", at_most(how_many(_symbol(self._fires[node]) for node in self._network.actions), 1))

    def _require(self, section: str, *conditions: Expr) -> None:
        self._constraints += [f"{section} {self._text(one)};" for one in conditions if one is not TRUE]

    def _text(self, expr: Expr) -> str:
        if isinstance(expr.type, IntType) and expr.op not in ("var", "ite"):
            _refuse_large(*bounds(expr))
        if expr.op in ("eq", "ne") and part_types(expr.args[0].type):
            return self._text(_same(*expr.args) if expr.op == "eq" else negate(_same(*expr.args)))
        operands = [self._operand(argument, expr) for argument in expr.args]
        match expr.op, expr.type:
            case "const", BoolType():
                return "TRUE" if expr.value else "FALSE"
            case "const", EnumType():
                return self._constant(expr.value)
            case "const" | "var", _:
                return str(expr.value)
            case "not" | "neg", _:
                return ("!" if expr.op == "not" else "-") + operands[0]
            case "ite", _:
                return "{} ? {} : {}".format(*operands)
            case "div" | "mod", _:
                return _rounding_down(expr, *operands)
        return f" {_INFIX[expr.op]} ".join(operands)

    def _operand(self, expr: Expr, parent: Expr) -> str:
        text = self._text(expr)
        comparison = expr.op in ("eq", "ne", "lt", "le") and not part_types(expr.args[0].type)
        tight = (comparison or expr.op == "not") and parent.op in ("and", "or")
        return text if tight or (not expr.args and not text.startswith("-")) else f"({text})"


def _conditions(automaton: Automaton) -> list[tuple[Expr, dict[int, Expr]]]:
    types = [port.type for port in automaton.ports]
    return [(enabling(t, types), {u.target: total(u.value) for u in t.updates}) for t in automaton.transitions]


def _next(value: Expr) -> Expr:
    return simplify(value, lambda leaf: _symbol(f"next({leaf.value})", leaf.type) if leaf.op == "var" else None)


def _is_default(value: Expr) -> Expr:
    return _same(value, constant(default(value.type), value.type))


def _same(one: Expr, other: Expr) -> Expr:
    """Equality, scalar by scalar."""
    if not (types := part_types(one.type)):
        return make("eq", BOOL, one, other)
    parts = [_same(part(one, position), part(other, position)) for position in range(len(types))]
    return every([_same(tag(one), tag(other)), *parts] if isinstance(one.type, UnionType) else parts)


def _rounding_down(expr: Expr, dividend: str, divisor: str) -> str:
    """NuSMV rounds towards zero, and minds a division by zero even in a state that is never reached."""
    (low, high), (least, most) = map(bounds, expr.args)
    if least <= 0 <= most:
        divisor = f"({divisor} = 0 ? 1 : {divisor})"
    if low >= 0 and least >= 0:
        return f"{dividend} {'/' if expr.op == 'div' else 'mod'} {divisor}"
    _refuse_large(max(-low, high) + 2 * max(-least, most))
    remainder = f"({dividend} mod {divisor} + {divisor}) mod {divisor}"
    return f"({dividend} - {remainder}) / {divisor}" if expr.op == "div" else remainder


def _refuse_large(*numbers: int) -> None:
    if (largest := max(map(abs, numbers))) > _LARGEST:
        message = f"cannot export to SMV: numbers may reach {largest:,}, and NuSMV's integers wrap at {_LARGEST:,}"
        raise InputError("export", message, None, "use smaller ranges, or a smaller --data-domain")
