"""The diagrams' engine with a timer that decides which of its strategies gets to finish."""

from itertools import cycle
from math import inf

from reoverify.engines.bdd.checking.checker import Checker
from reoverify.engines.bdd.engine import BddEngine
from reoverify.engines.bdd.system import System
from reoverify.engines.turns import Timer


class Partisan(Timer):
    """Cuts off `skipped` short turns at once, and gives the next all the time it needs. The clock ends long turns."""

    def __init__(self, clock, skipped):
        super().__init__(clock)
        self._lengths = cycle([-1] * skipped + [inf])

    def turn(self, seconds):
        return super().turn(seconds if seconds > 1.5 else next(self._lengths))


def partisan(skipped, clock=lambda: 0.0):
    return lambda network: BddEngine(Checker(network, System(network, timer=Partisan(clock, skipped))))
