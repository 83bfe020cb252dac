"""The name of an output file picks its format."""

from os import PathLike, fspath

from ..errors import InputError


def ending(path: str | PathLike[str], known: tuple[str, ...], what: str) -> str:
    """Which of the `known` endings the name has, in any letter case."""
    for candidate in known:
        if fspath(path).lower().endswith(candidate):
            return candidate
    message = f"cannot write {what} to {fspath(path)}: its ending names no such format"
    raise InputError(
        "format", message, None, f"end it in {', '.join(known[:-1])}{' or ' * (len(known) > 1)}{known[-1]}"
    )
