"""Measures as Batchmill's side does: in the CPU time of the whole process."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

NODES = 1 << 20
PAIRS = 1 << 23
WINDOWS = 100
BATCH = 1024
FANOUTS = [10, 10]

Ids = NDArray[np.int64]

Round = Callable[[str], None]
"""Measures once, and reports under the given name."""


def read_pairs(file: str) -> tuple[Ids, Ids]:
    """The graph's pairs, followed by those of its updates."""
    packed = np.fromfile(Path(file), dtype=">i8").astype(np.int64)
    return packed >> 32, packed & 0xFFFFFFFF


def both_ways(src: Ids, dst: Ids) -> tuple[Ids, Ids]:
    return np.concatenate([src, dst]), np.concatenate([dst, src])


def report(name: str, samples: list[float]) -> None:
    print(json.dumps({"name": name, "samples": samples}), flush=True)


def rate(seconds: float, work: Callable[[], int]) -> Round:
    """Makes a round that repeats the work, which returns how much it did."""

    def run(name: str) -> None:
        start, done, calls = time.process_time(), 0, 0
        while (spent := time.process_time() - start) < seconds:
            done += work()
            calls += 1
        report(name, [done / spent])
        report(name + "-size", [done / calls])

    return run


def batch_rate(count: int, sizes: Iterator[int]) -> Round:
    """Makes a round that takes so many batches, given as their sizes, and reports their rate."""

    def run(name: str) -> None:
        start = time.process_time()
        done = sum(next(sizes) for _ in range(count))
        report(name, [count / (time.process_time() - start)])
        report(name + "-size", [done / count])
        report(name + "-calls", [count])

    return run


def take_turns(works: dict[str, Callable[[], Round]]) -> None:
    """Runs a round of each work that is named on the input. A work is set up when first named."""
    rounds: dict[str, Round] = {}
    for name in map(str.strip, sys.stdin):
        if name not in rounds:
            rounds[name] = works[name]()
        rounds[name](name)
        print("pass", flush=True)
