"""A network in which the numbers that no guard bounds are cut off."""

from dataclasses import replace

from ...language.encoding.terms import less
from ...model.expressions import Expr, conjoin, constant, disjoin
from ...model.families.modal import Cutoff, ModalNetwork
from ...model.types import BOOL, IntType, UnionType
from .assembly import Assembly
from .domains import all_ones
from .ranges import Ranges, Slot
from .syntax import Definitions

_FIRST_RANGE = 15


def cut_off(definitions: Definitions, assembly: Assembly, slots: set[Slot], bound: int | None) -> ModalNetwork:
    """Without a `bound`, it is at least the largest number in the text, and as much more as takes no further bit."""
    first = [abs(value.domain.high) for start in assembly.starts for value in start.values]
    margin = max(1, *definitions.numbers, *first)
    bound = bound or all_ones(max(_FIRST_RANGE, 2 * margin + 1)) - margin - 1
    # The values of actions follow from those of variables, unless they are received and sent on again, ever larger.
    limited = {slot for slot in slots if isinstance(slot[0], int)}
    ranges = Ranges(definitions, assembly.starts, limited, bound + margin + 1)
    if not ranges.cut <= limited:
        ranges = Ranges(definitions, assembly.starts, limited | ranges.cut, bound + margin + 1)
    network = assembly.network(ranges)
    variables, passed, places = [], [], []
    for position, instance in enumerate(network.instances):
        for index, variable in enumerate(instance.automaton.variables):
            if (position, variable.name) in ranges.cut:
                variables.append((position, index))
                passed.append(Expr("at", BOOL, (_beyond(Expr("var", variable.type, value=index), bound),), position))
                updates = (one for transition in instance.automaton.transitions for one in transition.updates)
                places += [one.where for one in updates if one.target == index and one.value.args]
    return replace(network, cutoff=Cutoff(bound, tuple(variables), disjoin(passed), next(iter(places), None)))


def _beyond(variable: Expr, bound: int) -> Expr:
    """The least value does not count, because a variable has it wherever it is not declared."""
    number = (
        Expr("member", variable.type.parts[0], (variable,), 0) if isinstance(variable.type, UnionType) else variable
    )
    assert isinstance(number.type, IntType)
    outside = disjoin([less(constant(bound), number), less(number, constant(-bound))])
    return conjoin([less(constant(number.type.low), number), outside])
