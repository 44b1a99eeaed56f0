"""Whole processes, against those of the first release."""

from statistics import median

from comparisons.environments import BENCHMARKS
from comparisons.sides import Figures, ours
from comparisons.table import row, spread

_LAUNCHERS = str(BENCHMARKS.parent / "batchmill"), str(BENCHMARKS / "target/released/batchmill")


def _share(work: str, figures: Figures, name: str, unit: str, aim: float) -> None:
    mine, theirs = figures[f"{name}-0"], figures[f"{name}-1"]
    both = spread(mine, 1, unit), "The first release " + spread(theirs, 1, unit)
    row(work, *both, f"{median(mine) / median(theirs):.3f}", f"{aim} at most")


def start() -> None:
    work = "A file of 60,000 edges, from command to exit"
    _share(work, ours("start", *_LAUNCHERS), "start-seconds", "s", 0.5)


def idle() -> None:
    figures = ours("idle", *_LAUNCHERS)
    _share("Ten nearly idle feeds, CPU", figures, "idle-cores", "cores", 0.25)
    _share("Ten nearly idle feeds, threads", figures, "idle-threads", "threads", 0.25)
