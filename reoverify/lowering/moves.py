"""Commands of several instances, composed into one move whose next state is a function of its inputs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .builder import Terms
from .terms import FALSE, OF_STATE, OF_STEP, TRUE, Term, conjuncts, symbols
from .vocabulary import Vocabulary


class Input(NamedTuple):
    """A choice that a step makes."""

    symbol: Term
    matters: Term = TRUE
    """Over the state and earlier inputs. Where it is false, the lowest value stands for all."""


class Rival(NamedTuple):
    """A second step, whose guard may also read the inputs of the first."""

    inputs: tuple[Input, ...]
    guard: Term


@dataclass(frozen=True, eq=False)
class Move:
    """A guarded transition group: one step for each valuation of `inputs` that satisfies `guard`."""

    inputs: tuple[Input, ...]
    guard: Term
    updates: Mapping[Term, Term]
    """By symbol of the state. Each is within that symbol's bounds wherever the guard holds."""
    labels: Mapping[Term, Term] = field(default_factory=dict)
    """The symbols for who moves, which ports are active, which nodes fire and their data. The rest are lowest."""
    rivals: tuple[Rival, ...] = ()
    """The context rule: there is no step where one of these has one."""

    @cached_property
    def reads(self) -> list[Term]:
        return symbols([self.guard, *self.updates.values(), *(rival.guard for rival in self.rivals)], OF_STATE)

    @property
    def writes(self) -> Iterable[Term]:
        return self.updates.keys()

    def on_inputs(self, terms: Terms, atom: Term) -> Term:
        """A term over the labels of a step, such as an atom of a formula, as one over the inputs of this move."""
        own = {one: self.labels.get(one) or terms.const(one.low) for one in symbols([atom], OF_STEP)}
        return terms.substitution(own)(atom)

    def mapped(self, change: Callable[[Term], Term], inputs: Iterable[Input]) -> "Move":
        def changed(own: Iterable[Input]) -> tuple[Input, ...]:
            return tuple(Input(symbol, change(matters)) for symbol, matters in own)

        return Move(
            changed(inputs),
            change(self.guard),
            {cell: new for cell, old in self.updates.items() if (new := change(old)) is not cell},
            {label: change(term) for label, term in self.labels.items()},
            tuple(Rival(changed(rival.inputs), change(rival.guard)) for rival in self.rivals),
        )


def on_stop(terms: Vocabulary, atom: Term) -> Term:
    """The atom on the loop that LTL adds to a deadlock, in which nothing moves or fires."""
    silent = {one: terms.const(one.low) for one in symbols([atom], OF_STEP)}
    return terms.substitution(silent | {terms.stopped: TRUE})(atom)


def solved(terms: Terms, move: Move) -> Move:
    """The same steps, without the inputs that the guard equates with something. So data flows from its sender."""
    while move.guard is not FALSE and (
        known := _definitions(conjuncts(move.guard), {one.symbol for one in move.inputs})
    ):
        bounds = [terms.within(value, symbol.low, symbol.high) for symbol, value in known.items()]
        equations = {sides for symbol, value in known.items() for sides in ((symbol, value), (value, symbol))}
        others = (fact for fact in conjuncts(move.guard) if fact.op != "eq" or fact.args not in equations)
        move = Move(move.inputs, terms.all([*others, *bounds]), move.updates, move.labels, move.rivals)
        move = move.mapped(terms.substitution(known, again=True), (i for i in move.inputs if i.symbol not in known))
    return move


def _definitions(facts: Sequence[Term], inputs: set[Term]) -> dict[Term, Term]:
    """Equations that give inputs their values, and form no cycle."""
    found: dict[Term, Term] = {}
    for fact in facts if inputs else ():
        cases = (
            [fact.args, fact.args[::-1]]
            if fact.op == "eq"
            else [(fact.args[0], FALSE) if fact.op == "not" else (fact, TRUE)]
        )
        for symbol, value in cases:
            if symbol in inputs and symbol not in found:
                found[symbol] = value
                break
    finished: dict[Term, bool] = {}

    def visit(symbol: Term) -> None:
        finished[symbol] = False
        for other in symbols([found[symbol]], OF_STEP):
            if other in found and other not in finished:
                visit(other)
            elif other in found and not finished[other]:
                del found[symbol]
                break
        finished[symbol] = True

    for symbol in list(found):
        if symbol not in finished:
            visit(symbol)
    return found
