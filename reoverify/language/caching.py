"""Keeps parsers between runs. Lark's own cache builds them again as it loads, a tenth of a small check's time."""

import copyreg
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from lark import Token
from lark.load_grammar import Grammar
from lark.parsers.lalr_analysis import Action

T = TypeVar("T")

_REDUCERS: dict[type, Callable[[Any], Any]] = {
    ModuleType: lambda module: (import_module, (module.__name__,)),
    # The parser tells Shift from Reduce by identity.
    Action: lambda action: action.name,
    # These are the names of rules, and plain strings compare faster.
    Token: lambda name: (sys.intern, (str(name),)),
    # What the parser was made from is not needed to parse.
    Grammar: lambda _: (tuple, ()),
}


def cached(name: str, make: Callable[[], T]) -> T:
    """The file lies in the user's own folder, as a pickle must. Where that cannot be used, nothing is kept."""
    with suppress(Exception):
        found: T = pickle.loads(_path(name).read_bytes())
        return found
    made = make()
    with suppress(OSError, RuntimeError):
        _path(name).parent.mkdir(parents=True, exist_ok=True)
        with (unfinished := _path(f"{name}.{os.getpid()}")).open("wb") as file:
            pickler = pickle.Pickler(file)
            pickler.dispatch_table = copyreg.dispatch_table | _REDUCERS
            pickler.dump(made)
        unfinished.replace(_path(name))
    return made


def _path(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reoverify" / name
