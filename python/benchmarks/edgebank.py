"""EdgeBank's average precision from Batchmill's batches, and from the file with NumPy alone.

EdgeBank (Poursafaei et al. 2022) predicts a link if the pair was linked before. As in DyGLib, the
test is the last 15% by time in batches of 200, its memory ends where each batch begins, and the
result is the mean over the batches.
"""

import statistics
import tempfile
from pathlib import Path

import harness
import numpy as np
from sklearn.metrics import average_precision_score

from batchmill import BatchStream

BATCH_SIZE = 200


def from_subgraphs(batch) -> np.ndarray:
    """Whether an edge from before the batch joins a pair's ends in the pair's own subgraph."""
    src, dst = batch["edge_label_index"].astype(int)
    neighbour, node = batch["edge_index"][:, batch["e_id"] < batch["target_id"][0]].astype(int)
    pair = batch["batch"][node].astype(int)
    joins = (node == src[pair]) & (neighbour == dst[pair])
    return np.isin(np.arange(len(src)), pair[joins])


def from_file(edges: np.ndarray, first: int, pairs: np.ndarray) -> np.ndarray:
    def keys(ends):
        return (ends.min(axis=1) << 32) + ends.max(axis=1)

    return np.isin(keys(pairs), keys(edges[:first]))


def own_negatives(edges, times, start: int, strategy: str) -> np.ndarray:
    """A row for each of three independent draws, with a node for each test edge."""
    draw, drawn, (src, dst) = np.random.default_rng(0), [], edges.T.copy()
    appeared = np.full(edges.max() + 1, np.inf)
    np.minimum.at(appeared, edges, times[:, None])
    for node, time in zip(src[start:], times[start:], strict=True):
        rows = np.flatnonzero((src == node) | (dst == node))
        taken = edges[rows[times[rows] == time]]
        past, any_node = np.zeros(len(appeared), bool), appeared <= time
        past[edges[rows[times[rows] < time]]] = strategy == "historical"
        past[taken] = any_node[taken] = False
        drawn.append(draw.choice(np.flatnonzero(past if past.any() else any_node), 3))
    return np.transpose(drawn)


def by_numpy(edges, start: int, negatives: np.ndarray) -> float:
    precisions = []
    for first in range(start, len(edges), BATCH_SIZE):
        targets = edges[first : first + BATCH_SIZE]
        others = np.column_stack([targets[:, 0], negatives[first - start :][: len(targets)]])
        scores = from_file(edges, first, np.vstack([targets, others]))
        precisions.append(average_precision_score(np.arange(len(scores)) < len(targets), scores))
    return statistics.mean(precisions)


def by_batches(edges, start: int, output: Path) -> float:
    """It also demands the file's targets in order, and the file's answer for every pair."""
    precisions = []
    for first, batch in zip(
        range(start, len(edges), BATCH_SIZE), BatchStream(output, "test"), strict=True
    ):
        pairs = batch["n_id"].astype(np.int64)[batch["edge_label_index"]].T
        labels, scores = batch["edge_label"], from_subgraphs(batch)
        if not np.array_equal(pairs[labels == 1], edges[first : first + BATCH_SIZE]):
            raise SystemExit(f"step {batch.step} has other targets than the file")
        if not np.array_equal(scores, from_file(edges, first, pairs)):
            raise SystemExit(f"step {batch.step} gives other scores than the file")
        precisions.append(average_precision_score(labels, scores))
    return statistics.mean(precisions)


if __name__ == "__main__":
    file = harness.data_file("bitcoin-otc.csv")
    table = np.loadtxt(file, delimiter=",")
    edges, times = table[:, :2].astype(np.int64), table[:, 3]
    val, test = np.quantile(times, [0.7, 0.85]).astype(int) + 1
    start = int(np.searchsorted(times, test))
    with tempfile.TemporaryDirectory() as scratch:
        harness.run_job(__file__, INPUT=file, OUTPUT=scratch, VAL=val, TEST=test)
        for strategy in ["uniform", "historical"]:
            ours = by_batches(edges, start, Path(scratch, strategy))
            draws = own_negatives(edges, times, start, strategy)
            theirs = [by_numpy(edges, start, negatives) for negatives in draws]
            print(f"{strategy}: batches {ours:.4f}; NumPy {min(theirs):.4f} to {max(theirs):.4f}")
