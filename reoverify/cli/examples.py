"""`reoverify examples`."""

import re
from importlib.resources import files
from pathlib import Path

import click

from ..api.files import write_whole
from ..errors import InputError, did_you_mean
from ..readers import READERS
from . import console


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--copy", "folder", metavar="DIR", help="Copy the named examples, or all, into this folder.")
def examples(names: tuple[str, ...], folder: str | None) -> None:
    """List the example models that come with reoverify, or copy them. Naming one copies it here.

    \b
    Example:
      reoverify examples discriminator.rsl
    """
    found = {
        one.name: one.read_text("utf-8")
        for one in files("reoverify.examples").iterdir()
        if Path(one.name).suffix in READERS
    }
    if not names and folder is None:
        for name, content in sorted(found.items()):
            summary = re.match(r"(?://|--|#) *(.*?)(?:\. |\.?\n)", content)
            console.echo(f"{name:<24}{summary[1] if summary else ''}".rstrip())
        return
    _copy({name: found[name] for name in _with_their_parts(names or tuple(found), found)}, Path(folder or "."))


def _with_their_parts(names: tuple[str, ...], found: dict[str, str]) -> list[str]:
    chosen = []
    for name in names:
        if not (matching := [known for known in found if name in (known, Path(known).stem)]):
            raise InputError("unknown-name", f"there is no example '{name}'", None, did_you_mean(name, found))
        chosen += matching
    return sorted({*chosen, *(part for name in chosen for part in found if f'"{part}"' in found[name])})


def _copy(contents: dict[str, str], folder: Path) -> None:
    try:
        for name, content in contents.items():
            if (target := folder / name).exists() and (not target.is_file() or target.read_bytes() != content.encode()):
                message = f"{target} exists and differs, so nothing was copied"
                raise InputError("output", message, None, "use --copy DIR")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError("output", f"cannot copy to {folder}: {error.strerror}") from None
    for name, content in contents.items():
        write_whole(folder / name, content)
        console.echo(f"Wrote {folder / name}.")
