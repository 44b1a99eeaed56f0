"""Saves the standard graph as Parquet with pyarrow's defaults, over 100 windows of a second."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

pairs = np.fromfile(sys.argv[1], ">i8").astype(np.int64)
# The second half is for the benchmarks of updates.
pairs = pairs[: len(pairs) // 2]
window = np.arange(len(pairs)) * 100 // len(pairs)
time = pa.array(1_700_000_000_000 + 1000 * window, pa.timestamp("ms"))
pq.write_table(pa.table({"src": pairs >> 32, "dst": pairs & 0xFFFFFFFF, "time": time}), sys.argv[2])
