"""The stated limits on input, and the errors for what is past them."""

from .errors import LimitError, Location

FILE_BYTES = 50_000_000
NESTING = 2_000
SCRIPT_STEPS = 1_000_000
INSTANCES = 200_000
DATA_BITS = 4_096
NUMBER_DIGITS = 1_000
EXPANSION = 200_000
"""How many terms one quantifier, repetition or parameterised fixpoint may expand to."""


TERMS = 1_000_000
"""How large one expression may be, with its ranges and functions expanded."""


def too_deep(where: Location | None) -> LimitError:
    return LimitError("nesting", f"nested more than {NESTING:,} deep", where)


def too_many_instances(where: Location | None) -> LimitError:
    return LimitError("instances", f"the system has more than {INSTANCES:,} instances", where)


def too_many_digits(where: Location) -> LimitError:
    return LimitError("number-size", f"this number has more than {NUMBER_DIGITS:,} digits", where)


def too_many_bits(where: Location) -> LimitError:
    return LimitError("number-size", f"this number needs more than {DATA_BITS:,} bits", where)


def too_many(what: str, where: Location | None = None) -> LimitError:
    return LimitError("expansion", f"this expands to more than {EXPANSION:,} {what}", where)


def too_many_terms(where: Location | None) -> LimitError:
    return LimitError("expansion", f"this expands to more than {TERMS:,} terms", where)


def too_many_steps(limit: int, where: Location) -> LimitError:
    advice = "if that is meant, raise --script-limit"
    return LimitError("script-limit", f"the script is still running after {limit:,} steps", where, advice)
