"""`reoverify lsp`."""

import gc
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from ..errors import InputError


@click.command()
@click.option("-I", "includes", metavar="DIR", multiple=True, help="Look for included files here too.")
@click.option("--stdio", is_flag=True, hidden=True, help="Some editors pass this; there is no other channel.")
def lsp(includes: tuple[str, ...], stdio: bool) -> None:
    """Serve an editor for RSL and CARML, over standard input and output.

    \b
    Example:
      reoverify lsp -I lib
    """
    if not find_spec("pygls"):
        raise InputError("missing-extra", "lsp needs the extra 'lsp' (pygls)", None, "pip install 'reoverify[lsp]'")
    from ..editor.analysis import warm_up
    from ..editor.requests import language_server

    warm_up()
    gc.freeze()
    # Other commands end too soon for garbage to matter.
    gc.set_threshold(50_000, 10, 10)
    # pygls closes the stream that it is given.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        language_server(tuple(Path(folder).absolute() for folder in includes)).start_io(stdout=output)
