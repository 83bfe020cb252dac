"""The past operators of LTL, and their translation to future ones.

Each past operator remembers one bit, which some positions of a run set and others reset. Given the bit's value at the
start, a formula can follow it forwards: it cuts the run into stretches in which the bit stays the same. This is
Gabbay's separation (1987), done for one set-reset cell of a cascade at a time, outermost first.
"""

import re
from dataclasses import dataclass
from functools import cache

from ... import limits
from ...errors import InputError, Location, Source
from ...language.scopes import Function, Scope
from ...model.expressions import conjoin, negate
from ...model.network import NodeName
from ...model.types import Type
from ...supervision import checkpoint
from ..formulas import Path
from ..streams import Nfa
from .shared_paths import ALWAYS, NEVER, SharedPaths

SIGNS = {"previously": "●", "once": "⧫", "historically": "■"}

_WORD = re.compile(
    r"""("[^"\n]*"|[“„][^“”\n]*[”“]|[.#]\s*\w+)|\b(previously|once|historically)\b"""
    r"""(?=\s*(!(?!=)|<\s*>|\[\s*\]|[¬#"“„□◻◇◊⋄⟨●⧫■({\[<]|(?!(?:[UWR]|since|in|div|mod|for)\b)\w))"""
)


def with_signs(scope: Scope, start: int, end: int) -> Source:
    """The source, with a sign for each word that is a past operator, as it is before an operand. All offsets stay."""

    def sign(found: re.Match[str]) -> str:
        _, word, following = found.groups()
        if not word:
            return found[0]
        own = scope.get(word)
        takes_arguments = isinstance(own, Function) or (isinstance(own, NodeName) and not own.bare)
        continues_name = {"(": takes_arguments, "{": isinstance(own, Type)}
        is_name = own is not None and continues_name.get(following, following in ("[", "<"))
        return word if is_name else SIGNS[word].ljust(len(word))

    text = scope.source.text
    return scope.source._replace(text=text[:start] + _WORD.sub(sign, text[start:end]) + text[end:])


@dataclass(eq=False)
class _Bit:
    """False at the start. After a position that satisfies `becomes[v]` it is v, and else as it was."""

    becomes: dict[bool, Path]
    lasts: bool
    """Whether some positions satisfy neither."""
    where: Location


@dataclass(eq=False, kw_only=True)
class _Recall(Path):
    bit: _Bit
    value: bool


class Past(SharedPaths):
    """Makes formulas with past operators, and then rids them of those."""

    def __init__(self) -> None:
        super().__init__()
        self._made: list[_Bit] = []
        """Each after those that it reads."""
        self._bits = cache(self._bits_in)
        self._known: dict[tuple[Path, _Bit, bool], Path] = {}

    def previously(self, operand: Path, where: Location) -> Path:
        operand = self.shared(operand)
        return self._recall(_Bit({True: operand, False: self.negated(operand)}, False, where))

    def since(self, kept: Path, start: Path, where: Location) -> Path:
        kept, start = self.shared(kept), self.shared(start)
        broken = self.negated(self.any_of([kept, start]))
        return self.any_of([start, self.all_of([kept, self._recall(_Bit({True: start, False: broken}, True, where))])])

    def once(self, operand: Path, where: Location) -> Path:
        return self.since(ALWAYS, operand, where)

    def _recall(self, bit: _Bit) -> Path:
        self._made.append(bit)
        recalled = _Recall("state", bit=bit, value=True)
        self.oppose(recalled, _Recall("state", bit=bit, value=False))
        return recalled

    def removed(self, path: Path) -> Path:
        """The same claim about a whole run, with future operators only."""
        path = self.shared(path) if self._made else path
        for bit in reversed(self._made):
            path = self._given(path, bit, False)
        return path

    def _bits_in(self, path: Path) -> frozenset[_Bit]:
        return frozenset([path.bit]) if isinstance(path, _Recall) else frozenset().union(*map(self._bits, path.parts))

    def _given(self, path: Path, bit: _Bit, value: bool) -> Path:
        """What `path` says at a position at which the bit has this value."""
        if bit not in self._bits(path):
            return path
        if (path, bit, value) not in self._known:
            checkpoint()
            if len(self._known) > limits.EXPANSION:
                raise limits.too_many("terms", bit.where)
            self._known[path, bit, value] = self._translated(path, bit, value)
        return self._known[path, bit, value]

    def _translated(self, path: Path, bit: _Bit, value: bool) -> Path:
        if isinstance(path, _Recall):
            return ALWAYS if value == path.value else NEVER
        match path.op:
            case "and" | "or":
                return self.connect(path.op, [self._given(part, bit, value) for part in path.parts])
            case "next":
                flips = bit.becomes[not value]
                cases = ((flips, not value), (self.negated(flips), value))
                return self.any_of(
                    self.all_of([case, self.next(self._given(path.parts[0], bit, after))]) for case, after in cases
                )
            case "until":
                kept, goals = path.parts[0], self._alternatives(path.parts[1])
                return self.any_of(self._followed(kept, goal, bit, value) for goal in goals)
            case "some":
                return self._matched(path, bit, value)
        return self.negated(self._given(self.negated(path), bit, value))

    def _alternatives(self, goal: Path) -> list[Path]:
        """Each bit multiplies the size of an `until`, so goals with different bits are best pursued one by one."""
        if len(self._bits(goal)) > 1:
            if goal.op == "or":
                return [one for part in goal.parts for one in self._alternatives(part)]
            past = [part for part in goal.parts if self._bits(part)]
            if goal.op == "and" and len(past) == 1:
                others = [part for part in goal.parts if part is not past[0]]
                return [self.all_of([*others, one]) for one in self._alternatives(past[0])]
        return [goal]

    def _followed(self, kept: Path, goal: Path, bit: _Bit, value: bool) -> Path:
        """The goal lies in the first stretch; or all goes well up to a later one, and it lies there."""
        wins, passes = dict[bool, Path](), dict[bool, Path]()
        for during in (False, True):
            holds, ends = self._given(kept, bit, during), bit.becomes[not during] if bit.lasts else ALWAYS
            within = self.all_of([holds, self.negated(ends)])
            wins[during] = self.until(within, self._given(goal, bit, during))
            passes[during] = self.until(within, self.all_of([holds, ends]))
        later = self.any_of(self.all_of([event, self.next(wins[after])]) for after, event in bit.becomes.items())
        if bit.lasts and bit.becomes[not value] is NEVER:
            return wins[value]
        if bit.lasts and bit.becomes[value] is NEVER:
            # It changes at most once, as that of `once` does.
            holds, flips = self._given(kept, bit, value), bit.becomes[not value]
            ends = self.any_of([self._given(goal, bit, value), self.all_of([holds, later])])
            return self.until(self.all_of([holds, self.negated(flips)]), ends)
        if bit not in self._bits(kept):
            return self.any_of([wins[value], self.until(kept, self.all_of([kept, later]))])
        goes_on = self.all_of(
            self.any_of([self.negated(event), self.next(passes[after])]) for after, event in bit.becomes.items()
        )
        return self.any_of([wins[value], self.all_of([passes[value], self.until(goes_on, later)])])

    def _matched(self, path: Path, bit: _Bit, value: bool) -> Path:
        assert path.steps
        if any(event.op != "atom" for event in bit.becomes.values()):
            message = "after a stream expression, a past operator can have only atoms as its operands"
            raise InputError("formula", message, bit.where, "write the stream with X and U instead")
        ends = ((after, self._given(path.parts[0], bit, after)) for after in (False, True))
        return self.any_of(
            Path("some", (goal,), steps=_Tracking(path.steps, bit, value, after))
            for after, goal in ends
            if goal is not NEVER
        )


class _Tracking(Nfa):
    """The matches of `steps` that take the bit from one value to another."""

    def __init__(self, steps: Nfa, bit: _Bit, first: bool, last: bool) -> None:
        def state(own: int, value: bool) -> int:
            return 1 + 2 * own + value

        self.edges, self.cyclic, self.start = [[]], steps.cyclic, state(steps.start, first)
        for own, edges in enumerate(steps.edges):
            for value in (False, True):
                flips = bit.becomes[not value].atom
                self.edges.append([(None, 0)] if (own, value) == (0, last) else [])
                for letter, target in edges:
                    cases = (
                        ((conjoin([letter, flips]), not value), (conjoin([letter, negate(flips)]), value))
                        if letter
                        else ((None, value),)
                    )
                    self.edges[-1] += ((case, state(target, after)) for case, after in cases)
