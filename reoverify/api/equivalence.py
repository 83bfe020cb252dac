"""Comparing two models, and reducing one."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from ..checking.comparison import EQUIVALENCES, Comparison
from ..checking.questions import checker_for
from ..checking.quotient import Quotient
from ..errors import InputError, did_you_mean
from ..model import algebra
from ..model.network import Network
from ..supervision import supervised
from ..writers import json, text
from ..writers.identifiers import unicode_word
from .files import write_whole
from .reports import Result

REDUCTIONS = ("strong", "branching", "divergence")
_SUFFIXES = (".carml", ".dot", ".aut")


def compare(left: Network, right: Network, equivalence: str = "strong", keep: Iterable[str] | None = None) -> Result:
    _refuse_unknown(equivalence, EQUIVALENCES, "compare")
    wanted = None if keep is None else _names(keep)
    sides = [left, right] if wanted is None else _kept_in_both(left, right, wanted)
    hiding = any(len(kept.visible) < len(whole.visible) for kept, whole in zip(sides, (left, right)))
    nodes = _respelt(*([one.nodes[node].name for node in one.visible] for one in sides))
    features = _respelt(left.features.names, right.features.names)
    checkers = [checker_for(sides[0]), checker_for(algebra.rename(sides[1], nodes))]
    found = Comparison(checkers, equivalence, features, hiding).result()
    notes = [f"{theirs} is taken to be {ours}." for theirs, ours in (nodes | features).items()]
    return Result(**vars(replace(found, notes=(*found.notes, *notes[:3], *["And so on."] * (len(notes) > 3)))))


def _respelt(first: Collection[str], second: Collection[str]) -> dict[str, str]:
    """Names of `second` for those of `first`, where one side has `link[3]` and the other, a written file, `link_3`."""
    ours, theirs = (
        {unicode_word(name): name for name in set(a).difference(b)} for a, b in ((first, second), (second, first))
    )
    return {theirs[word]: ours[word] for word in sorted(ours) if word in theirs and word in (theirs[word], ours[word])}


def _kept_in_both(left: Network, right: Network, names: list[str]) -> list[Network]:
    known = [algebra.node_names(network) for network in (left, right)]
    spellings = [{name: word for name in names for word in (unicode_word(name), name) if word in own} for own in known]
    for name in names:
        if not any(name in own for own in spellings):
            advice = did_you_mean(name, {**known[0], **known[1]})
            raise InputError("unknown-name", f"neither model has a visible node '{name}'", None, advice)
    return [algebra.keep(network, own.values()) for network, own in zip((left, right), spellings)]


def _names(keep: Iterable[str]) -> list[str]:
    return [name.strip() for name in keep.split(",") if name.strip()] if isinstance(keep, str) else list(keep)


def _refuse_unknown(equivalence: str, known: Collection[str], command: str) -> None:
    if equivalence not in known:
        raise InputError("usage", f"{command} has no equivalence '{equivalence}'", None, f"choose {', '.join(known)}")


def refuse_format(path: str | PathLike[str]) -> None:
    if Path(path).suffix.lower() not in _SUFFIXES:
        message = f"cannot write a reduced model to {path}: its extension names no such format"
        raise InputError("format", message, None, f"the formats are {' '.join(_SUFFIXES)}")


class Minimized:
    """A model in which bisimilar states are merged. For a family, the counts are of the union over its products."""

    def __init__(self, network: Network, equivalence: str) -> None:
        self._checker, self.equivalence = checker_for(network), equivalence
        self._quotient = Quotient(self._checker, equivalence)
        self.original_states = self._checker.system.count_states(self._checker.reachable & self._checker.family)
        self.states, self.transitions = self._quotient.states, self._quotient.transitions
        is_family = self._checker.products().count > 1
        if equivalence == "divergence" and is_family and self._quotient.listing.initial == 1:
            # Without the inert steps, no product may reach some of the classes.
            reached = checker_for(self.network).info(transitions=True)
            self.states, self.transitions = reached.states, reached.transitions or 0

    @cached_property
    def network(self) -> Network:
        from ..checking.drawn import propositional_features
        from ..checking.stubs import stub

        original = self._checker.network
        name = unicode_word(original.name.partition("<")[0]) + "Stub"
        return stub(original, self._quotient.listing, propositional_features(self._checker), name)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as a .carml module that can stand in for the model, as an FTS in .dot, or as .aut."""
        refuse_format(path)
        write_whole(path, supervised(lambda: self._written(Path(path).suffix.lower())), self._checker.network.files)

    def _written(self, suffix: str) -> str:
        from ..writers.carml import write_module
        from .exporting import exported

        if suffix == ".carml":
            return write_module(self.network.instances[0].automaton)
        return exported(checker_for(self.network), suffix)

    def to_json(self) -> dict[str, Any]:
        counts = {name: json.digits(getattr(self, name)) for name in ("states", "transitions", "original_states")}
        return counts | {"equivalence": self.equivalence}

    def __str__(self) -> str:
        size = f"{text.counted(self.states, 'state')} and {text.counted(self.transitions, 'transition')}"
        before = text.counted(self.original_states, "state")
        return f"{self._checker.network.name}: {before}, reduced to {size} ({self.equivalence})"

    def __repr__(self) -> str:
        return f"<Minimized {self}>"


def minimize(network: Network, equivalence: str = "strong", keep: Iterable[str] | None = None) -> Minimized:
    _refuse_unknown(equivalence, REDUCTIONS, "minimize")
    return Minimized(network if keep is None else algebra.keep(network, _names(keep)), equivalence)
