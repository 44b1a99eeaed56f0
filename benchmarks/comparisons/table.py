"""Prints the rows of the Markdown table."""

import statistics
import sys

from comparisons.sides import Figures


def spread(samples: list[float], scale: float, unit: str) -> str:
    low, middle, high = (f(samples) * scale for f in (min, statistics.median, max))
    digits = ",.0f" if middle >= 1000 else ".3g"
    ends = f" ({low:{digits}} to {high:{digits}})" if len(samples) > 1 else ""
    return f"{middle:{digits}} {unit}{ends}"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def rates(work: str, mine: list[float], others: Figures, target: float) -> None:
    """A row that holds a rate against the best of some others."""
    best = max(statistics.median(samples) for samples in others.values())
    against = "; ".join(f"{name} {spread(samples, 1e-6, 'M')}" for name, samples in others.items())
    ratio = statistics.median(mine) / best
    row(work, spread(mine, 1e-6, "M"), against, f"{ratio:.2f}x", f"{target}x")


def same_work(mine: list[float], theirs: list[float], items: str) -> None:
    """A rate would hide that one side makes other batches."""
    ratio = statistics.median(mine) / statistics.median(theirs)
    sizes = spread(mine, 1e-3, "k"), "PyG " + spread(theirs, 1e-3, "k")
    row(f"{items} in one of those batches", *sizes, f"{ratio:.2f}x", "")
    if not 0.85 < ratio < 1.15:
        sys.exit("error: the sides do not do the same work")
