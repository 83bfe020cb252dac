"""A model in another tool's format."""

from typing import Literal

from ..checking.checker import Checker
from ..checking.drawn import unfolded
from ..errors import InputError
from ..writers.aut import write_aut
from ..writers.fts import write_fts

SUFFIXES = (".aut", ".dot", ".mcrl2", ".rsl", ".smv", ".vmc")


def refuse_misfits(suffix: str, io: bool, traversal: bool) -> None:
    """Refuses an unknown format, and an option that the format would ignore."""
    if suffix not in SUFFIXES:
        message = f"cannot export a {suffix} file" if suffix else "the output's name has no extension"
        raise InputError("format", message, None, f"exports end in {' '.join(SUFFIXES)}")
    for option, given, format in (("--io", io, ".aut"), ("--traversal", traversal, ".mcrl2")):
        if given and suffix != format:
            raise InputError("usage", f"{option} applies to {format} only, not to {suffix}")


def exported(checker: Checker, suffix: str, io: bool = False, traversal: Literal["depth", "breadth"] = "depth") -> str:
    if traversal not in ("depth", "breadth"):
        raise InputError("usage", f"there is no traversal '{traversal}'", None, "choose depth or breadth")
    refuse_misfits(suffix, io, traversal != "depth")
    if suffix == ".aut":
        return _aut(checker, io)
    if suffix == ".dot":
        return write_fts(*unfolded(checker))
    if suffix == ".vmc":
        from ..writers.vmc import write_vmc

        return write_vmc(checker)
    return _structure(checker, suffix, traversal)


def _aut(checker: Checker, io: bool) -> str:
    network, condition = checker.network, checker.system.encoding.condition
    if checker.products().count > 1:
        message = f"cannot export to .aut: {network.name} is a family, and the format holds one system"
        raise InputError("export", message, None, "pick one product with --product, or export .dot")
    inputs = {
        node.name
        for node, ends in zip(network.nodes, network.ends)
        if not ends.writers or checker.family & condition(node.supplied)
    }
    fts = unfolded(checker)
    return write_aut(fts.initial, fts.edges, inputs if io else None)


def _structure(checker: Checker, suffix: str, traversal: Literal["depth", "breadth"]) -> str:
    """These formats describe the components and list no states."""
    from ..writers.mcrl2 import write_mcrl2
    from ..writers.rsl import write_rsl
    from ..writers.smv import write_smv

    network, products = checker.network, checker.products()
    product = next(iter(products)) if checker.is_family and products.count == 1 else None
    if suffix == ".mcrl2":
        text = write_mcrl2(network, traversal, product)
    else:
        text = (write_smv if suffix == ".smv" else write_rsl)(network, product)
    if checker.system.faults:
        # Exploring raises a reachable fault, which another tool would take for a step that is merely impossible.
        _ = checker.reachable
    return text
