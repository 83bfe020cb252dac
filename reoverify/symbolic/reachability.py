"""Closure under steps. Saturation and breadth-first search race, because neither always wins."""

from collections.abc import Callable
from time import monotonic

from .diagrams import Bdd, Space
from .relations import Relation
from .saturation import Saturation

_FIRST_TURN = 0.6
_FAVOURITE_SHARE = 8


class Race:
    """Both get turns that double in length. Saturation usually wins, so its turns are the longer ones."""

    def __init__(self, space: Space, saturation: Saturation, steps: Callable[[], Relation], start: Bdd, within: Bdd):
        self._space, self._saturation, self._steps, self._start, self._within = space, saturation, steps, start, within
        self._seconds, self._overdrawn = _FIRST_TURN, 0.0
        self.reached = start
        """Part of the closure, and all of it once `advance` says so."""

    def advance(self) -> bool:
        """Gives each a turn, and says whether one finished."""
        with self._space.turn(self._seconds):
            self.reached = self._saturation.close(self._start, self._within)
            return True
        # A single image cannot be interrupted, so a turn that overruns is paid back from the next ones.
        due = monotonic() + self._seconds / _FAVOURITE_SHARE - self._overdrawn
        self._seconds *= 2
        with self._space.turn(due - monotonic()):
            for reached in self._steps().waves(self.reached, self._within, self._saturation.forward):
                self.reached = reached
            return True
        self._overdrawn = monotonic() - due
        return False

    def finish(self) -> Bdd:
        while not self.advance():
            pass
        return self.reached
