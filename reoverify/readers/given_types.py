"""`--type`: types that formulas name and the model lacks, such as the sorts of an mCRL2 specification."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..errors import InputError, Source
from ..language.checker import as_type
from ..language.parsing import MODELS
from ..language.rules import new_scope
from ..language.rules.datatypes import enum_constants
from ..model.network import Network


def with_types(network: Network, given: Mapping[str, str]) -> Network:
    """Each type may use the model's definitions, and the types before it."""
    definitions: dict[str, Any] = dict(network.definitions)
    for name, text in given.items():
        if not name.replace("'", "").isidentifier():
            raise InputError("usage", f"--type needs a name before the =, and '{name}' is none")
        if name in definitions:
            advice = "use --data-domain to change Data" if name == "Data" else "choose another name"
            raise InputError("usage", f"--type {name}: the model defines '{name}' already", None, advice)
        source = Source(f"--type {name}", text)
        definitions[name] = as_type(MODELS.parse(source, "type"), new_scope(source, definitions))
    # A value that no label has must still be known. One that two enums share takes its type from its place.
    constants = [item for name in given for item in enum_constants(definitions[name]).items()]
    owners = Counter(name for name, _ in constants)
    return replace(network, definitions={name: value for name, value in constants if owners[name] == 1} | definitions)
