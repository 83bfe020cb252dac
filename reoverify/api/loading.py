"""From a file, a text or a built-in's name to a Model."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack

from .. import limits
from ..errors import InputError, Source
from ..language.checker import as_condition
from ..language.parsing import MODELS
from ..language.rules import new_scope
from ..language.sources import DISK, Sources
from ..memory import size_in_bytes
from ..model.network import Network, feature_names
from ..readers import READERS, read_file, read_text
from ..readers.options import ReadOptions, UnusedOption
from ..supervision import supervised
from .asking.widening import widened
from .model import Model


class Options(TypedDict, total=False):
    """As on the command line. `timeout` (seconds) and `memory` (bytes, or "4G") bound the loading and later calls."""

    system: str | None
    defines: Mapping[str, object]
    includes: Iterable[str | PathLike[str]]
    data_domain: str | None
    types: Mapping[str, str]
    feature_model: str | PathLike[str] | None
    product: str | None
    script_limit: int
    timeout: float | None
    memory: int | str | None
    engine: str | None


def load(path: str | PathLike[str], **options: Unpack[Options]) -> Model:
    """Read a model. The file's extension picks the language."""
    return load_from(DISK, path, options)


def load_from(sources: Sources, path: str | PathLike[str] | None, options: Options) -> Model:
    """Without a path, the built-in that the options name."""

    def read(reading: ReadOptions) -> Network:
        reading = reading._replace(sources=sources)
        return read_text(Source("<text>", ""), ".rsl", reading) if path is None else read_file(Path(path), reading)

    return _model(read, options)


def loads(text: str, format: str = "rsl", **options: Unpack[Options]) -> Model:
    """Read a model from text. `format` is what a file's extension would be."""
    if (extension := f".{format.lstrip('.').lower()}") not in READERS:
        raise InputError("format", f"there is no format '{format}'", None, f"the formats are {' '.join(READERS)}")
    return _model(lambda reading: read_text(Source("<text>", text), extension, reading), options)


def builtin(component: str, **options: Unpack[Options]) -> Model:
    """A built-in component on its own, such as `FIFO1` or `EXROUTER<3>`."""
    options["system"] = component
    return loads("", **options)


def _model(read: Callable[[ReadOptions], Network], options: Options) -> Model:
    if unknown := set(options) - set(Options.__annotations__):
        raise TypeError(f"unknown option {unknown.pop()!r}")
    defines = {
        name: str(v).lower() if isinstance(v, bool) else str(v) for name, v in options.get("defines", {}).items()
    }
    includes = options.get("includes", ())
    reading = ReadOptions(
        options.get("system"),
        defines,
        tuple(map(Path, [includes] if isinstance(includes, str | PathLike) else includes)),
        options.get("data_domain"),
        options.get("script_limit", limits.SCRIPT_STEPS),
        options.get("types", {}),
        None if (feature_model := options.get("feature_model")) is None else Path(feature_model),
    )
    timeout, size = options.get("timeout"), options.get("memory")
    memory = size_in_bytes(size) if isinstance(size, str) else size

    def loaded() -> Network:
        network = widened(lambda bound: read(reading._replace(number_bound=bound)), options.get("engine"))
        return _narrowed(network, options.get("product"))

    return Model(supervised(loaded, timeout, memory), timeout, memory, options.get("engine"))


def _narrowed(network: Network, product: str | None) -> Network:
    if product is None:
        return network
    if not network.features.names:
        raise UnusedOption("--product", "usage", f"--product does not apply to {network.name}, which has no features")
    scope = new_scope(Source("--product", product), network.definitions)
    scope = scope.with_names(feature_names(network.features.names))
    syntax = MODELS.parse(scope.source, "atom")
    try:
        return network.narrowed(as_condition(syntax, scope), scope.locate(syntax))
    except InputError as error:
        if error.code != "unknown-name":
            raise
        raise UnusedOption("--product", *error.args) from None
