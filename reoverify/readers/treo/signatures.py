"""The ports of a definition, and the array bounds that its signature leaves open."""

from contextlib import suppress
from itertools import chain
from math import prod

from ... import limits
from ...errors import InputError, Location
from ...language.parsing import Syntax
from ...model.evaluation import Fault
from .files import Definition
from .terms import Bindings, Terms, length


def ports(definition: Definition, terms: Terms, bindings: Bindings) -> dict[str, Syntax]:
    """Each port's name, in order, with its declaration."""
    found: dict[str, Syntax] = {}
    for port in definition.ports:
        for name in terms.nodes(port.children[0], bindings):
            if name in found:
                raise definition.scope.error("duplicate", f"'{definition.name}' has two ports named '{name}'", port)
            found[name] = port
    return found


def wrong_arguments(definition: Definition, count: int, where: Location) -> InputError:
    name, parameters = definition.name, definition.parameters
    message = f"'{name}' takes {len(parameters)} argument(s) in <…>, not {count}"
    return InputError("arguments", message, where, f"write {name}<{', '.join(parameters)}>" if parameters else None)


def open_bounds(definition: Definition) -> list[str]:
    names = (str(leaf.children[0]) for leaf in _leaves(definition, "name"))
    return [name for name in dict.fromkeys(names) if name not in definition.parameters]


def solved(definition: Definition, terms: Terms, arguments: Bindings, count: int, where: Location) -> Bindings:
    """The arguments, and the open bound that gives the definition `count` ports."""
    unknown = open_bounds(definition)
    if not unknown:
        return arguments
    problem = f"the bound {' and '.join(unknown)} of '{definition.name}'"
    if len(unknown) > 1:
        message = f"{problem} cannot all be solved from the number of nodes"
        raise InputError("arguments", message, where, "make all but one a parameter")
    found = _fitting(definition, terms, arguments, unknown[0], count)
    if len(found) != 1:
        message = f"{'more than one' if found else 'no'} value of {problem} gives it {count} port(s)"
        raise InputError("arguments", message, where)
    return found[0]


def _fitting(definition: Definition, terms: Terms, arguments: Bindings, bound: str, count: int) -> list[Bindings]:
    """Tries each value that the count and the signature's own numbers make plausible; negative ones only if needed."""
    known = [leaf for leaf in _leaves(definition, "number", "name") if leaf.children[0] != bound]
    reach = 2 * min(count + sum(abs(terms.number(leaf, arguments)) for leaf in known) + 1, limits.EXPANSION)
    exact: list[Bindings] = []
    overshooting: list[Bindings] = []
    for value in chain(range(reach), range(-1, -reach, -1)):
        if value < 0 and exact:
            break
        bindings = {**arguments, bound: value}
        with suppress(Fault):
            spans = [[terms.span(r, bindings) for r in port.children[0].children[1:]] for port in definition.ports]
            if sum(prod(map(length, port)) for port in spans) == count:
                # `2..n` is empty for many n, and means the one that makes it just empty.
                overshoots = any(span.stop < span.start for port in spans for span in port)
                (overshooting if overshoots else exact).append(bindings)
    return exact or overshooting


def _leaves(definition: Definition, *kinds: str) -> list[Syntax]:
    return [part for port in definition.ports for part in port.children[0].iter_subtrees() if part.data in kinds]
