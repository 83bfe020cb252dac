"""CTL, BTSL and ASL."""

from collections.abc import Iterator
from typing import NamedTuple

from lark import Token, Tree

from ...language.checker import check_unused, meaning
from ...language.parsing import Grammar, Syntax
from ...language.printing import Printer
from ...language.rules.ranges import turns_of
from ...language.rules.selection import as_ports
from ...language.scopes import Scope
from ...model import expressions
from ...model.expressions import STOPPED, conjoin, negate, speaks_of_step
from ..formulas import (
    DEADLOCK,
    FALSE,
    TRUE,
    Exists,
    FairGlobally,
    Formula,
    Path,
    Question,
    atom,
    both,
    claimed,
    diamond,
    either,
    neg,
    until,
)
from ..reading import (
    Span,
    conjuncts,
    content,
    needs_guard,
    nodes_named,
    parse_atom,
    span_of,
    split,
    state_condition,
    temporal_parts,
)
from ..stream_syntax import read_stream
from ..streams import Combined, Nfa, Stream
from ..vacuity import united
from . import games

_GRAMMAR = Grammar("rsl/expression.lark", "logic/enclosed.lark", "logic/ctl/ctl.lark", start=("start", "until"))
_OPERATOR_SIGNS = str.maketrans("□◻◇◊⋄", "GGFFF")


def read_invariant(scope: Scope, span: Span, fair: Formula) -> Question:
    """`INVARIANT name: e;` is `AG e`."""
    return _question(Tree("prefix", [Token("AG", "AG", span[0]), _GRAMMAR.parse(scope.source, span=span)]), scope, fair)


def read(scope: Scope, span: Span, fair: Formula) -> Question:
    return _question(_GRAMMAR.parse(scope.source, span=span), scope, fair)


def _question(tree: Syntax, scope: Scope, fair: Formula) -> Question:
    _parse_enclosed(tree, scope)
    strategic = any(part.data == "strategic" for part in tree.iter_subtrees())
    states = _States(tree, TRUE if strategic else fair)
    return Question(
        states.text(tree), states.of(tree, scope), united(states.premises(tree, scope), states.occurs), not strategic
    )


def _parse_enclosed(tree: Syntax, scope: Scope) -> None:
    """Brackets were read as plain text, since what follows them decides what they hold."""
    for part in list(tree.iter_subtrees()):
        last = part.children[-1] if part.children else None
        if part.data == "prefix" and isinstance(op := part.children[0], Token):
            part.children[0] = op.update(value=op.translate(_OPERATOR_SIGNS))
        if part.data == "enabled":
            part.data, part.children[1] = "call", parse_atom(scope, content(part.children[1]))
        elif part.data in ("quantified", "strategic") and last and last.data == "bracketed":
            part.children[-1] = _GRAMMAR.parse(scope.source, "until", content(last))
            _parse_enclosed(part.children[-1], scope)
        elif part.data == "prefix" and last and last.data == "array" and len(last.children) == 1:
            part.children[-1] = last.children[0]


def _controlled(syntax: Syntax, scope: Scope) -> list[int]:
    if isinstance(found := meaning(syntax, scope), dict):
        return as_ports(found, syntax, scope)
    return [node.position for node in nodes_named(syntax, scope)]


def _always(hold: Formula) -> Formula:
    return FairGlobally(hold, expressions.TRUE, DEADLOCK)


def _on_real_steps(stream: Stream) -> Stream:
    if isinstance(stream, Combined):
        return Combined(stream.op, tuple(map(_on_real_steps, stream.parts)))
    return conjoin([negate(STOPPED), stream])


class _Case(NamedTuple):
    """One case of a premise."""

    holds: Formula
    at_any_time: bool


class _States:
    def __init__(self, tree: Syntax, fair: Formula) -> None:
        self._temporal, self._fair = temporal_parts(tree), fair
        self._known: dict[tuple[int, Scope], Formula] = {}
        self.text = Printer()

    def of(self, syntax: Syntax, scope: Scope) -> Formula:
        if (key := (id(syntax), scope)) not in self._known:
            found = self._translate(syntax, scope)
            self._known[key] = claimed(found, self.text(syntax)) if id(syntax) in self._temporal else found
        return self._known[key]

    def _translate(self, syntax: Syntax, scope: Scope) -> Formula:
        def of(part: Syntax) -> Formula:
            return self.of(part, scope)

        match syntax.data if id(syntax) in self._temporal else None, syntax.children:
            case "negation", [_, operand]:
                return neg(of(operand))
            case "conjunction" | "disjunction" | "implies", [first, *parts]:
                found = [neg(of(first)) if syntax.data == "implies" else of(first)]
                decisive = FALSE if syntax.data == "conjunction" else TRUE
                for part in parts:
                    if decisive in found and needs_guard(part):
                        check_unused(self.of, part, scope)
                    else:
                        found.append(of(part))
                return both(found) if decisive is FALSE else either(found)
            case "iff" | "xor", [left, right]:
                same = either([both([of(left), of(right)]), both([neg(of(left)), neg(of(right))])])
                return same if syntax.data == "iff" else neg(same)
            case "conditional", [test, left, right]:
                return either([both([of(test), of(left)]), both([neg(of(test)), of(right)])])
            case "ranged", [kind, *_, body] if kind in ("AND", "OR"):
                cases = [(one.condition, self.of(body, one.scope)) for one in turns_of(syntax, scope)]
                if any(speaks_of_step(condition) for condition, _ in cases):
                    raise scope.error("step-atom", "this range speaks of a step, but a state is meant here", syntax)
                if kind == "OR":
                    return either(both([atom(condition), claim]) for condition, claim in cases)
                return both(either([atom(negate(condition)), claim]) for condition, claim in cases)
            case "prefix", [op, operand] if op[0] == "E":
                return self._exists(op[1], of(operand))
            case "prefix", [op, operand]:
                return neg(self._exists({"X": "X", "F": "G", "G": "F"}[op[1]], neg(of(operand))))
            case "quantified", [quantifier, Tree(children=[left, op, right])]:
                if quantifier == "E":
                    return self._until(of(left), of(right), weak=op == "W")
                return neg(self._until(neg(of(right)), both([neg(of(left)), neg(of(right))]), weak=op == "U"))
            case "matched", [quantifier, enclosed, operand]:
                some, stream = (enclosed.data == "angled") == (quantifier == "E"), read_stream(enclosed, scope)
                if quantifier == "E":
                    return self._matched(stream, of(operand), some)
                return neg(self._matched(stream, neg(of(operand)), some))
            case "strategic", [coalition, objective]:
                return self._strategic(coalition, objective, scope)
        return atom(state_condition(syntax, scope))

    def _exists(self, op: str, operand: Formula) -> Formula:
        if op == "X":
            return diamond(expressions.TRUE, both([operand, self._fair]))
        return self._until(TRUE, operand, weak=False) if op == "F" else _always(operand)

    def _until(self, hold: Formula, goal: Formula, weak: bool) -> Formula:
        return either([until(hold, both([goal, self._fair])), _always(hold) if weak else FALSE])

    def _matched(self, stream: Stream, goal: Formula, some: bool) -> Formula:
        """On some path, some prefix that matches ends in `goal`, or else every one does."""
        if some:
            return diamond(stream, both([goal, self._fair]))
        return Exists(Path("every", (Path("state", state=goal),), steps=Nfa(_on_real_steps(stream))))

    def _strategic(self, coalition: Syntax, objective: Syntax, scope: Scope) -> Formula:
        named = [parse_atom(scope, span_of(part)) for part in split(coalition.children[1:-2], ",") if part]
        nodes = [node for one in named for node in _controlled(one, scope)]
        can = coalition.children[0].type == "CAN"
        *first, last = objective.children
        goal = self.of(last, scope) if can else neg(self.of(last, scope))
        if objective.data == "binary":
            hold, weak = self.of(first[0], scope), first[1] == "W"
            found = (
                games.until(nodes, hold, goal, weak)
                if can
                else games.until(nodes, goal, both([neg(hold), goal]), not weak)
            )
        elif not isinstance(first[0], Token):
            found = games.matched(nodes, Nfa(read_stream(first[0], scope)), goal, (first[0].data == "angled") == can)
        elif first[0] == "X":
            found = games.next_step(nodes, goal)
        else:
            found = (
                games.until(nodes, TRUE, goal, False)
                if (first[0] == "F") == can
                else games.until(nodes, goal, FALSE, True)
            )
        return found if can else neg(found)

    def premises(self, syntax: Syntax, scope: Scope, always: bool = False) -> Iterator[tuple[Syntax, str, _Case]]:
        """What must occur for the implications under `AG`, and `A[r] f`, to say anything."""
        for part, inner in conjuncts(syntax, scope):
            if part.data == "prefix" and part.children[0] == "AG":
                yield from self.premises(part.children[1], inner, always=True)
            elif part.data == "implies" and (always or id(part) in self._temporal):
                first = self.of(part.children[0], inner)
                if always:
                    yield part, self.text(part.children[0]), _Case(first, always)
                if first is not FALSE:
                    yield from self.premises(part.children[1], inner, always)
            elif part.data == "matched" and part.children[0] == "A":
                _, stream, goal = part.children
                if stream.data == "bracketed" and self.of(goal, inner) is not FALSE:
                    yield (
                        part,
                        self.text(stream),
                        _Case(self._matched(read_stream(stream, inner), TRUE, some=True), always),
                    )

    def occurs(self, cases: list[_Case]) -> Formula:
        some = either(case.holds for case in cases)
        return self._exists("F", some) if cases[0].at_any_time and some is not TRUE else some
