"""Exclusion and text bucketing as they are written with numpy."""

import bisect
import sys
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from meter import Ids, rate, take_turns

BUCKETS = [4, 8, 12, 16, 32]
TEXT_BATCH = 512


def exclude(ids: Ids, hidden: Ids, kind: Literal["sort", "table"]) -> int:
    return len(np.isin(ids, hidden, invert=True, kind=kind))


def bucket_text(lines: list[str], vocabulary: dict[str, int]) -> int:
    """Splits, encodes, pads, shuffles and cuts batches, and returns the tokens in them."""
    rows: list[list[list[int]]] = [[] for _ in BUCKETS]
    for line in lines:
        ids = [vocabulary.setdefault(token, len(vocabulary) + 2) for token in line.split()]
        if ids:
            bucket = bisect.bisect_left(BUCKETS, len(ids))
            rows[bucket].append(ids + [0] * (BUCKETS[bucket] - len(ids)))
    tokens = 0
    for padded in filter(None, rows):
        matrix = np.random.default_rng(1).permutation(np.array(padded, np.int32))
        for first in range(0, len(matrix), TEXT_BATCH):
            batch = matrix[first : first + TEXT_BATCH]
            mask = batch != 0
            tokens += int(np.count_nonzero(np.where(mask, batch, -100) > 0))
    return tokens


def main() -> None:
    random = np.random.default_rng(1)
    ids = random.integers(0, 1 << 24, 1_000_000)
    hidden = random.choice(ids, 2_000)
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines() if sys.argv[1:] else []
    take_turns(
        {
            "isin-sort": lambda: rate(0.5, partial(exclude, ids, hidden, "sort")),
            "isin-table": lambda: rate(0.5, partial(exclude, ids, hidden, "table")),
            "numpy": lambda: rate(3, partial(bucket_text, lines, {})),
        }
    )


if __name__ == "__main__":
    main()
