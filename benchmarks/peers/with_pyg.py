"""PyG's loaders with pyg-lib, on one thread. They cannot exclude the targets."""

import sys
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from meter import (
    BATCH,
    FANOUTS,
    NODES,
    PAIRS,
    WINDOWS,
    Ids,
    Round,
    batch_rate,
    both_ways,
    rate,
    read_pairs,
    take_turns,
)
from torch_geometric.data import Data
from torch_geometric.loader import LinkNeighborLoader, NeighborLoader


def graph(src: Ids, dst: Ids) -> Data:
    return Data(edge_index=torch.from_numpy(np.stack(both_ways(src, dst))), num_nodes=NODES)


def epochs(loader: Iterable[Data]) -> Iterator[Data]:
    while True:
        yield from loader


def edge_rate(loader: Iterable[Data]) -> Round:
    return rate(1.5, (batch.edge_index.shape[1] for batch in epochs(loader)).__next__)


def links(src: Ids, dst: Ids) -> LinkNeighborLoader:
    data = graph(src, dst)
    targets = data.edge_index[:, :PAIRS]
    return LinkNeighborLoader(
        data, FANOUTS, edge_label_index=targets, neg_sampling_ratio=1.0, batch_size=BATCH
    )


def latest_links(src: Ids, dst: Ids) -> LinkNeighborLoader:
    """Each window's edges are spread over its second, and the last window's are the targets."""
    starts = PAIRS * np.arange(WINDOWS + 1) // WINDOWS
    times = np.concatenate(
        [1000 * window + np.arange(n) * 1000 // n for window, n in enumerate(np.diff(starts))]
    )
    data = graph(src, dst)
    data.edge_time = torch.from_numpy(np.tile(times, 2))
    # A row is a batch. Its negatives are drawn beforehand, because PyG's own would often be nodes
    # without edges, or share their target's subgraph.
    last = np.arange(starts[-2], PAIRS)
    targets = last[: len(last) // BATCH * BATCH].reshape(-1, BATCH)
    negatives = np.random.default_rng(1).choice(np.union1d(src, dst), targets.shape)
    pairs = np.tile(src[targets], 2).ravel(), np.hstack([dst[targets], negatives]).ravel()
    return LinkNeighborLoader(
        data,
        FANOUTS,
        edge_label_index=torch.from_numpy(np.stack(pairs)),
        # PyG would show the edges at the target's own time.
        edge_label_time=torch.from_numpy(np.tile(times[targets], 2).ravel() - 1),
        time_attr="edge_time",
        temporal_strategy="last",
        batch_size=2 * BATCH,
    )


def nodes(src: Ids, dst: Ids) -> NeighborLoader:
    """Every node has 128 features and a label, and those with edges are the targets."""
    data = graph(src, dst)
    data.x, data.y = torch.rand(NODES, 128), torch.arange(NODES) % 10
    targets = torch.from_numpy(np.union1d(src, dst))
    return NeighborLoader(data, FANOUTS, input_nodes=targets, batch_size=BATCH, shuffle=True)


def main() -> None:
    torch.set_num_threads(1)
    src, dst = (ends[:PAIRS] for ends in read_pairs(sys.argv[1]))
    take_turns(
        {
            "PyG": lambda: edge_rate(links(src, dst)),
            "last": lambda: edge_rate(latest_links(src, dst)),
            "nodes": lambda: batch_rate(128, (len(each.x) for each in epochs(nodes(src, dst)))),
        }
    )


if __name__ == "__main__":
    main()
