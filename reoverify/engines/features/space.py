"""The one way to a feature model's solvers."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ...model.expressions import Expr
from ...model.network import Network
from ...supervision import checkpoint, supervised
from ..workers.guest import Guest
from ..workers.worker import Worker
from . import FEW_FEATURES

if TYPE_CHECKING:
    from .solver import FeatureSolver

T = TypeVar("T")

_ACTIVITIES = {"count": "counting products", "listed": "listing products", "sample": "sampling products"}


class FeatureSpace:
    """The products that a network's feature model allows. Keep one for each model: its solver remembers its work.

    The limits hold for questions that are asked later, outside of any supervised task.
    """

    def __init__(self, network: Network, timeout: float | None = None, memory: int | None = None) -> None:
        self.network, self.features, self._limits = network, network.features, (timeout, memory)
        self.totals: dict[Expr, int] = {}
        """The counts of whole families, which many sets of products share, by the condition that picks them."""

    def __reduce__(self) -> tuple[Any, ...]:
        return FeatureSpace, (self.network, *self._limits)

    def ask(self, question: Callable[["FeatureSolver"], T]) -> T:
        return supervised(lambda: question(self._solver), *self._limits)

    @cached_property
    def _solver(self) -> "FeatureSolver":
        """A SAT solver or counter cannot be interrupted. So where it may take long, it is in a process of its own."""
        make = partial(_started, self.network)
        if len(self.features.names) <= FEW_FEATURES:
            return cast("FeatureSolver", _Proxy(Guest(make, "bdd").call))
        return cast("FeatureSolver", _Proxy(partial(_announced, Worker(make)))) if self.features.constraints else make()


def _started(network: Network) -> "FeatureSolver":
    from .solver import FeatureSolver

    return FeatureSolver(network)


def _announced(worker: Worker, method: str, *arguments: object) -> Any:
    checkpoint(_ACTIVITIES.get(method, "analysing the feature model"))
    return worker.call(method, *arguments)


class _Proxy:
    """Has the methods of an object that may be in another process."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)
