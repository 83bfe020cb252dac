"""Treo, the textual Reo language, with rule-based automata for its atoms."""

from pathlib import Path

from ...errors import InputError, Location, Source, did_you_mean
from ...language.rules import new_scope
from ...language.scopes import Scope
from ...model.network import Network
from ...model.types import Type
from ..building import Builder, Library
from ..options import ReadOptions, UnusedOption
from . import signatures
from .cells import name_cells, null_in_formulas
from .expansion import Expansion
from .files import Definition, Files, lookup
from .syntax import TREO
from .terms import Bindings, Constant, Terms


def read(source: Source, options: ReadOptions) -> Network:
    known, builder = Files(source, options).scope, Builder(Library(options))
    data = builder.library.data
    choice = new_scope(Source("--system", options.system or _default_system(known)), known.bindings)
    syntax = TREO.parse(choice.source, "system")
    definition = lookup(syntax, choice)
    arguments = [Terms(choice, data).value(term, {}) for term in syntax.children[1].children]
    if len(arguments) > len(definition.parameters):
        raise signatures.wrong_arguments(definition, len(arguments), choice.locate(syntax))
    bindings = _with_defines(definition, dict(zip(definition.parameters, arguments)), options, data)
    Expansion(builder, options.script_limit).add_system(definition, bindings, definition.where)
    shown = ", ".join(str(bindings[name]) for name in definition.parameters)
    network = builder.network(f"{definition.name}<{shown}>" if shown else definition.name, null=null_in_formulas(data))
    name_cells(network, data)
    return network


def _default_system(known: Scope) -> str:
    name = Path(known.source.name).name.partition(".")[0]
    if not known.get(name):
        own = [definition.name for definition in known.bindings.values() if definition.scope is known]
        message = f"no definition is named '{name}' like the file, which defines {', '.join(own) or 'nothing'}"
        raise InputError("system", message, Location(known.source, 0), "pick one with --system" if own else None)
    return name


def _with_defines(definition: Definition, given: Bindings, options: ReadOptions, data: Type) -> Bindings:
    """A value for each parameter and open bound of the system."""
    needed = [*definition.parameters, *signatures.open_bounds(definition)]
    for name in options.defines:
        if name in given:
            raise InputError("usage", f"-D {name}: --system already gives {name} a value")
        if name not in needed:
            advice = did_you_mean(name, needed) or f"it has: {', '.join(needed) or 'none'}"
            raise UnusedOption(
                f"-D {name}", "unknown-name", f"-D {name}: '{definition.name}' has no parameter {name}", None, advice
            )
    if missing := [name for name in needed if name not in given and name not in options.defines]:
        message = f"'{definition.name}' needs a value for {', '.join(missing)}"
        raise InputError("arguments", message, definition.where, f"give it with -D {missing[0]}=…")
    return {name: given[name] if name in given else _defined(name, options.defines[name], data) for name in needed}


def _defined(name: str, text: str, data: Type) -> Constant:
    # A shell takes the quotes off a string.
    if text.isidentifier():
        return text
    source = Source(f"-D {name}", text)
    return Terms(new_scope(source, {}), data).value(TREO.parse(source, "value").children[0], {})
