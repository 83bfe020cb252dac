"""Time and states against size, from the rows of a sweep."""

from collections.abc import Sequence
from decimal import Decimal
from io import BytesIO
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def plotted(rows: Sequence[dict[str, Any]], format: str) -> bytes:
    """The constant with the most values is the size; each choice of the others is a line."""
    counts = {name: len({row["parameters"][name] for row in rows}) for name in rows[0]["parameters"]}
    size = max(counts, key=counts.__getitem__)
    lines: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        others = (f"{name} = {value}" for name, value in row["parameters"].items() if name != size and counts[name] > 1)
        lines.setdefault(", ".join(others), []).append(row)
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    time, states = figure.subplots(1, 2)
    for label, own in lines.items():
        done, stopped = ([row for row in own if (row["status"] == "done") == wanted] for wanted in (True, False))
        (line,) = time.plot(
            [row["parameters"][size] for row in done], [row["seconds"] for row in done], "o-", label=label
        )
        colour, counted = line.get_color(), [row for row in own if "states" in row]
        time.plot([row["parameters"][size] for row in stopped], [row["seconds"] for row in stopped], "x", color=colour)
        # Counts outgrow floats, so the logarithm is taken here and not by the axis.
        logarithms = [float(Decimal(row["states"]).log10()) for row in counted]
        states.plot([row["parameters"][size] for row in counted], logarithms, "o-", color=colour)
    time.set(xlabel=size, ylabel="seconds (× did not finish)", ylim=(0, None))
    states.set(xlabel=size, ylabel="log₁₀ of the states")
    for axes in (time, states):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(lines) > 1:
        time.legend()
    figure.savefig(content := BytesIO(), format=format, dpi=130)
    return content.getvalue()
