"""The Model: everything that can be asked of a loaded network."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, wraps
from os import PathLike
from typing import TYPE_CHECKING, Concatenate, Literal, ParamSpec, TypeVar

from ..engines.features.products import Products
from ..engines.protocol import Count
from ..errors import InputError, Location, Source, did_you_mean
from ..model.families.modal import ModalNetwork
from ..model.network import Network, Property
from ..supervision import checkpoint, supervised
from ..writers import json
from .asking.questions import Settings, answer
from .asking.subject import Subject
from .files import refuse_unwritable, write_whole
from .reports import Info, Result, Results, Run, run_of

if TYPE_CHECKING:
    from networkx import MultiDiGraph

    from .lint import Lint
    from .minimizing import Minimized
    from .simulation import Simulation

P = ParamSpec("P")
T = TypeVar("T")
Formulas = str | Iterable[str]


def bounded(method: Callable[Concatenate["Model", P], T]) -> Callable[Concatenate["Model", P], T]:
    """Runs a method under the model's limits on time and memory."""

    @wraps(method)
    def run(self: "Model", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.within_limits(lambda: method(self, *args, **kwargs))

    return run


def as_property(logic: str, text: str | Source) -> Property:
    if not isinstance(text, str | Source):
        raise TypeError(f"{logic} takes one formula as a string, not {type(text).__name__}")
    source = text if isinstance(text, Source) else Source(f"--{logic.replace('_', '-')}", text)
    return Property(logic, Location(source, 0), len(source.text))


def _network_of(other: "Model") -> Network:
    if not isinstance(other, Model):
        raise TypeError(f"expected a Model, as reoverify.load gives, not {type(other).__name__}")
    return other.network


class Model(Subject):
    """A constraint automaton, or a family of them. Whatever one question computes, the next one reuses."""

    def __repr__(self) -> str:
        network = self.network
        return f"<Model {network.name}: {len(network.instances)} instances, nodes {', '.join(self.nodes[:9])}>"

    def _repr_html_(self) -> str:
        from ..writers.notebook import network_html

        return supervised(lambda: network_html(self.network))

    @cached_property
    def lenient(self) -> "Model":
        """The same model, whose constraints may name actions that it lacks."""
        network = self.network
        return self._like(replace(network, strays=())) if isinstance(network, ModalNetwork) and network.strays else self

    @property
    def nodes(self) -> list[str]:
        """The names of the visible nodes."""
        return [self.network.nodes[node].name for node in self.network.visible]

    @property
    def properties(self) -> list[str]:
        """The names of the file's PROPERTYs."""
        return [str(one.name) for one in self.network.properties]

    def check(
        self,
        *,
        ltl: str | None = None,
        ctl: str | None = None,
        mu: str | None = None,
        actl: str | None = None,
        team: str | None = None,
        property: str | None = None,
        deadlock: bool = False,
        fair: Formulas = (),
        weak_fair: Formulas = (),
        strong_fair: Formulas = (),
        witness: bool = False,
        allow_unknown_actions: bool = False,
        engine: str | None = None,
    ) -> Result:
        """Check one formula, team property or named PROPERTY, or freedom from `deadlock`.

        With none of these, check all of the file's PROPERTYs or, if it has none, freedom from deadlock.
        """
        given = {"ltl": ltl, "ctl": ctl, "mu": mu, "actl": actl, "team": team}
        asked = [as_property(logic, text) for logic, text in given.items() if text is not None]
        asked += [as_property("deadlock", "")] * deadlock
        if len(asked) + (property is not None) > 1:
            raise TypeError("check() takes one property at a time")
        assumptions = {"fair": fair, "weak_fair": weak_fair, "strong_fair": strong_fair}
        fairness = [as_property(k, one) for k, v in assumptions.items() for one in ([v] if isinstance(v, str) else v)]
        settings = Settings(tuple(fairness), witness, allow_unknown_actions, engine)
        if asked:
            return self.prepare(asked[0], settings)()
        several = self.usual_properties() if property is None else self.named(property)
        runs = [self.prepare(one, settings) for one in several]
        return runs[0]() if property in self.properties else Results.of([run() for run in runs])

    def usual_properties(self) -> list[Property]:
        """What is checked when nothing is asked for."""
        return list(self.network.properties) or [as_property("deadlock", "")]

    def named(self, name: str) -> list[Property]:
        """The name of a property in a `for` stands for all of its copies."""
        declared = self.network.properties
        found = [one for one in declared if one.name == name]
        if found := found or [one for one in declared if str(one.name).startswith(f"{name}[")]:
            return found
        advice = did_you_mean(name, self.properties) or f"it has: {', '.join(self.properties) or 'none'}"
        raise InputError("unknown-name", f"the model has no PROPERTY '{name}'", None, advice)

    @bounded
    def prepare(self, asked: Property, settings: Settings) -> Callable[[], Result]:
        """Read a property now, so that an error in the last one does not show only after the first is checked."""
        model = self.lenient if settings.allow_unknown_actions else self
        run = answer(model.network, asked, settings)
        if isinstance(model.network, ModalNetwork) and model.network.strays:
            raise model.network.strays[0]
        return lambda: model.within_limits(lambda: Result(**vars(run(model.inquiry(settings.engine)))))

    @bounded
    def info(self, transitions: bool = False, engine: str | None = None) -> Info:
        """Counts states, deadlocks and products, and on request transitions."""
        inquiry = self.inquiry(engine)
        products = inquiry.products().count if inquiry.network.is_family else 1
        sides = json.interface(self.network, inquiry.in_some_product)
        return Info(self.network, products=products, interface=sides, **inquiry.solve(Count(transitions))._asdict())

    @bounded
    def interface(self) -> json.Interface:
        """The visible nodes, as `inputs` and `outputs` of the environment, and `inner` ones."""
        return json.interface(self.network, self.inquiry().in_some_product)

    @bounded
    def products(self) -> Products:
        """Those of the family. Unlike other questions, this one takes a feature model that allows none."""
        return self.inquiry().all_products

    @bounded
    def lint(self, ignore: Iterable[str] = ()) -> "Lint":
        """Finds dead and false optional features and transitions, hidden deadlocks, and dead and starving nodes."""
        from .lint import lint

        return lint(self, ignore)

    @bounded
    def to_networkx(self) -> "MultiDiGraph[int]":
        """The reachable states, numbered from 0, with their `values`; and the steps, with their `flow`."""
        from ..engines.graph_queries import ListStates
        from ..writers.state_graph import state_graph

        inquiry = self.inquiry()
        listing = inquiry.solve(ListStates())
        return state_graph(self.network, listing, inquiry.products() if self.network.is_family else None)

    @bounded
    def compare(self, other: "Model", equivalence: str = "strong", keep: Iterable[str] | None = None) -> Result:
        """Whether two models are equivalent, on their visible nodes or just those in `keep`."""
        from .comparing import compare

        return compare(self.network, _network_of(other), equivalence, keep, self.engine)

    @bounded
    def minimize(self, equivalence: str = "strong", keep: Iterable[str] | None = None) -> "Minimized":
        from .minimizing import minimize

        return minimize(self, equivalence, keep)

    @bounded
    def export(
        self, path: str | PathLike[str], io: bool = False, traversal: Literal["depth", "breadth"] = "depth"
    ) -> None:
        """Write the model as .aut, .dot (an FTS), .mcrl2, .rsl, .smv or .vmc."""
        from .exporting import exported

        refuse_unwritable(path, self.network.files)
        checkpoint("exporting")
        write_whole(path, exported(self.inquiry(), path, io, traversal), self.network.files)

    @bounded
    def simulation(self, seed: int | None = None) -> "Simulation":
        """A run to be made step by step. Of a family it takes the first product."""
        from .simulation import Simulation

        return Simulation(self, self._some_product(), seed)

    @bounded
    def simulate(self, steps: int = 20, seed: int | None = None) -> Run:
        """A random run, which ends early only in a deadlock."""
        from ..interpreter.simulation import random_run

        checkpoint("simulating")
        return run_of(self.network, random_run(self.network, self._some_product(), steps, seed))

    def _some_product(self) -> frozenset[str]:
        return next(iter(self.inquiry().products())) if self.network.features.names else frozenset()

    @bounded
    def draw(
        self,
        path: str | PathLike[str],
        view: Literal["circuit", "automaton", "features"] | None = None,
        format: str | None = None,
    ) -> None:
        """Write a picture as .dot, .svg or .png. Without a view, it is the one that suits the model."""
        from ..writers.pictures.views import draw

        checkpoint("drawing")
        write_whole(path, draw(self.network, view, f".{format}" if format else path), self.network.files)

    def _like(self, network: Network) -> "Model":
        return Model(network, self.timeout, self.memory, self.engine)

    def hide(self, *nodes: str) -> "Model":
        """The same automaton, with these nodes no longer visible."""
        from ..model.algebra import hide

        return self._like(hide(self.network, nodes))

    def rename(self, names: dict[str, str]) -> "Model":
        """The same automaton, with visible nodes renamed from the keys to the values."""
        from ..model.algebra import rename

        return self._like(rename(self.network, names))

    @bounded
    def join(self, other: "Model", names: tuple[str, str] = ("left", "right")) -> "Model":
        """The product automaton: nodes of the same name fire together, with the same datum.

        The state of the two parts is then found under `names`, as in `left.buffer`.
        """
        from ..model.algebra import join

        return self._like(join(self.network, _network_of(other), names))
