"""What it costs one reader to get batches with 128 features, from a mirror and inline."""

import statistics
import tempfile
import time
from pathlib import Path

import harness
import numpy as np
from broker import running_broker
from safetensors.numpy import save_file

from batchmill import BatchStream

NODES, EDGES, BATCHES = 100_000, 500_000, 40


def measure(stream: BatchStream) -> tuple[float, float, float]:
    """CPU seconds to the first batch, CPU seconds for each later one, and the nodes in one."""
    marks, nodes = [time.process_time()], []
    for batch in stream:
        nodes.append(len(batch["x"]))
        marks.append(time.process_time())
    return marks[1] - marks[0], (marks[-1] - marks[1]) / (len(nodes) - 1), statistics.mean(nodes)


if __name__ == "__main__":
    draw = np.random.default_rng(0)
    src, dst = draw.integers(0, NODES, (2, EDGES))
    is_target = (np.arange(EDGES) < BATCHES * 1024).astype(np.int64)
    features = {"node": np.arange(NODES), "features": draw.random((NODES, 128), np.float32)}
    with tempfile.TemporaryDirectory() as scratch, running_broker() as (address, _):
        save_file({"src": src, "dst": dst, "time": is_target}, Path(scratch, "edges.safetensors"))
        save_file(features, Path(scratch, "features.safetensors"))
        harness.run_job(__file__, BROKER=address, INPUT=scratch)
        for topic in ["mirror", "inline"]:
            stream = BatchStream(topic, kafka={"bootstrap.servers": address})
            first, later, nodes = np.median([measure(stream) for _ in range(3)], axis=0)
            print(
                f"{topic}: first batch {first:.2f} s, then {later * 1e3:.0f} ms; {nodes:,.0f} nodes"
            )
