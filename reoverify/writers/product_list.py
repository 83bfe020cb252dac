"""Products as a table for a terminal, and as CSV."""

import csv
from collections.abc import Sequence
from io import StringIO

_WIDTH = 100
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def table(features: Sequence[str], products: Sequence[frozenset[str]]) -> list[str]:
    """A column for each feature or, where those do not fit on a line, the features of each product by name."""
    width = len(str(len(products)))
    if width + sum(len(name) + 2 for name in features) > _WIDTH:
        rows = [", ".join(name for name in features if name in product) or "(no feature)" for product in products]
        return [f"  {number:>{width}}  {row}" for number, row in enumerate(rows, 1)]
    lines = [["", *features]] + [
        [str(number), *(("x" if name in product else ".").ljust(len(name)) for name in features)]
        for number, product in enumerate(products, 1)
    ]
    return [f"  {number:>{width}}  {'  '.join(cells)}".rstrip() for number, *cells in lines if features and products]


def csv_line(cells: Sequence[str]) -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    line = StringIO()
    csv.writer(line).writerow(f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_SIGNS) else cell for cell in cells)
    return line.getvalue().removesuffix("\r\n")
