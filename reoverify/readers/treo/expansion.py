"""Expands a definition, and all that it instantiates, to atoms around nodes."""

from collections import Counter
from collections.abc import Hashable
from functools import cache
from typing import NamedTuple

from ... import limits
from ...errors import InputError, Location
from ...language.parsing import Syntax
from ...model.automata import Automaton
from ...supervision import checkpoint
from ..building import Builder
from . import signatures
from .atoms import Atom
from .conditions import Solver, holds
from .files import Definition, lookup
from .library import primitive
from .terms import Bindings, Terms, plain

_NODES_PER_STEP = 4
"""Long lists of nodes count towards the limit on steps."""


class Instantiation(NamedTuple):
    """A definition with values for its parameters and bounds."""

    definition: Definition
    bindings: Bindings
    ports: dict[str, Syntax]
    automaton: Automaton | None


class _Frame(NamedTuple):
    """One instance of a composite: the nodes that its names stand for."""

    terms: Terms
    nodes: dict[str, int]
    prefix: str


class Expansion:
    def __init__(self, builder: Builder, step_limit: int) -> None:
        self._builder, self._library, self._step_limit = builder, builder.library, step_limit
        self._terms = cache(lambda scope: Terms(scope, builder.library.data))
        self._instantiations: dict[Hashable, Instantiation] = {}
        self._unfinished: set[int] = set()
        self._atoms = Counter[str]()
        self._steps = 0

    def add_system(self, definition: Definition, bindings: Bindings, where: Location) -> None:
        instantiation = self._instantiate(definition, bindings, where)
        self._add(
            instantiation, [self._builder.node(name, visible=True) for name in instantiation.ports], where, top=True
        )

    def _instantiate(self, definition: Definition, bindings: Bindings, where: Location) -> Instantiation:
        terms, automaton = self._terms(definition.scope), None
        if definition.in_library:
            if isinstance(size := plain(bindings.get("n", bindings.get("k", 1))), str) or size < 1:
                raise InputError("arguments", f"reo.{definition.name} needs a size of 1 or more, not {size}", where)
            automaton = primitive(definition.name, bindings, self._library, where)
        ports = signatures.ports(definition, terms, bindings)
        if definition.body.data == "atom":
            for name, port in ports.items():
                if port.children[1] not in ("?", "!"):
                    message = f"the port '{name}' of an atom needs a direction"
                    raise definition.scope.error("ports", message, port, "mark it with ? to read, or ! to write")
            if rules := definition.body.children[-1]:
                writes = {name: _writes(port) for name, port in ports.items()}
                automaton = Atom(rules, writes, terms, bindings, self._library).automaton(definition.name)
        return Instantiation(definition, bindings, ports, automaton)

    def _add(self, instantiation: Instantiation, nodes: list[int], where: Location, top: bool = False) -> None:
        builder, definition, name = self._builder, instantiation.definition, instantiation.definition.name
        if instantiation.automaton:
            builder.add(instantiation.automaton, nodes, where, f"{name}[{self._atoms[name]}]")
            self._atoms[name] += 1
        elif definition.body.data == "atom":
            for port, node in zip(instantiation.ports.values(), nodes):
                builder.add_ready_end(node, _writes(port))
            builder.notes.append(f"the atom '{name}' has no #RBA rules: its ports are always ready")
        elif id(instantiation) in self._unfinished:
            raise InputError("recursion", f"'{name}' is inside itself, so its recursion never ends", where)
        elif len(self._unfinished) >= limits.NESTING:
            raise limits.too_deep(where)
        else:
            prefix = "" if top else f"{builder.fresh_name(name)}."
            frame = _Frame(self._terms(definition.scope), dict(zip(instantiation.ports, nodes)), prefix)
            self._unfinished.add(id(instantiation))
            self._expand(definition.body, frame, instantiation.bindings)
            self._unfinished.remove(id(instantiation))

    def _expand(self, body: Syntax, frame: _Frame, bindings: Bindings) -> None:
        terms = frame.terms
        self._spend(body, terms)
        match body.data, body.children:
            case "instance", _:
                self._instance(body, frame, bindings)
            case "comprehension", [content, condition]:
                solver = Solver(terms, bindings, lambda: self._spend(condition, terms))
                for solution in solver.solutions(condition) if condition else [bindings]:
                    for part in content.children:
                        self._expand(part, frame, solution)
            case "loop", [name, bounds, content]:
                for value in terms.listed(bounds, bindings):
                    self._expand(content, frame, {**bindings, str(name): value})
            case "choice", [condition, then, otherwise]:
                for part in condition.iter_subtrees():
                    if part.data in ("name", "membership"):
                        terms.named(part.children[0], bindings)
                if chosen := then if holds(condition, terms, bindings) else otherwise:
                    self._expand(chosen, frame, bindings)

    def _instance(self, instance: Syntax, frame: _Frame, bindings: Bindings) -> None:
        _, arguments, variables = instance.children
        terms, where = frame.terms, frame.terms.scope.locate(instance)
        definition = lookup(instance, terms.scope)
        values = [terms.value(argument, bindings) for argument in arguments.children]
        names = [name for variable in variables.children for name in terms.nodes(variable, bindings)]
        self._spend(instance, terms, len(names) // _NODES_PER_STEP)
        if (key := (definition, len(names), *values)) not in self._instantiations:
            if len(values) != len(definition.parameters):
                raise signatures.wrong_arguments(definition, len(values), where)
            given = dict(zip(definition.parameters, values))
            complete = signatures.solved(definition, self._terms(definition.scope), given, len(names), where)
            self._instantiations[key] = self._instantiate(definition, complete, where)
        instantiation = self._instantiations[key]
        if len(instantiation.ports) != len(names):
            raise InputError(
                "ports", f"'{definition.name}' has {len(instantiation.ports)} port(s), not {len(names)}", where
            )
        for name in names:
            if name not in frame.nodes:
                frame.nodes[name] = self._builder.node(frame.prefix + name)
        self._add(instantiation, [frame.nodes[name] for name in names], where)

    def _spend(self, syntax: Syntax, terms: Terms, steps: int = 1) -> None:
        checkpoint()
        self._steps += steps
        if self._steps > self._step_limit:
            raise limits.too_many_steps(self._step_limit, terms.scope.locate(syntax))


def _writes(port: Syntax) -> bool:
    return bool(port.children[1] == "!")
