"""DGL's DataLoader and GraphBolt, on one thread: sampling, and updating with scipy."""

import sys
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import dgl
import dgl.graphbolt as gb
import numpy as np
import scipy.sparse
import torch
from meter import (
    BATCH,
    FANOUTS,
    NODES,
    PAIRS,
    WINDOWS,
    Ids,
    both_ways,
    rate,
    read_pairs,
    report,
    take_turns,
)

PAIRS_PER_UPDATE = 50_000


def data_loader(src: Ids, dst: Ids) -> Iterator[int]:
    graph = dgl.graph(tuple(map(torch.from_numpy, both_ways(src, dst))), num_nodes=NODES)
    sampler = dgl.dataloading.as_edge_prediction_sampler(
        dgl.dataloading.NeighborSampler(FANOUTS),
        exclude="reverse_id",
        reverse_eids=torch.arange(2 * PAIRS).roll(PAIRS),
        negative_sampler=dgl.dataloading.negative_sampler.Uniform(1),
    )
    loader = dgl.dataloading.DataLoader(
        graph, torch.arange(PAIRS), sampler, batch_size=BATCH, shuffle=True
    )
    return (sum(block.num_edges() for block in blocks) for *_, blocks in loader)


def csc(src: Ids, dst: Ids) -> Any:
    ends = both_ways(src, dst)
    return scipy.sparse.csc_matrix((np.ones(len(ends[0]), bool), ends), shape=(NODES, NODES))


def graphbolt(matrix: Any, src: Ids, dst: Ids) -> Iterator[int]:
    graph = gb.fused_csc_sampling_graph(
        torch.from_numpy(matrix.indptr), torch.from_numpy(matrix.indices)
    )
    seeds = torch.from_numpy(np.stack([src, dst], axis=1).astype(matrix.indices.dtype))
    batches = (
        gb.ItemSampler(gb.ItemSet(seeds, names="seeds"), batch_size=BATCH)
        .sample_uniform_negative(graph, 1)
        .sample_neighbor(graph, FANOUTS)
        .transform(partial(gb.exclude_seed_edges, include_reverse_edges=True))
    )
    return (sum(len(hop.sampled_csc.indices) for hop in b.sampled_subgraphs) for b in batches)


def update(matrix: Any, src: Ids, dst: Ids) -> float:
    start = time.process_time()
    for first in range(0, WINDOWS * PAIRS_PER_UPDATE, PAIRS_PER_UPDATE):
        added = src[first : first + PAIRS_PER_UPDATE], dst[first : first + PAIRS_PER_UPDATE]
        matrix = matrix + csc(*added)
        next(graphbolt(matrix, *added))
    return (time.process_time() - start) / WINDOWS


def main() -> None:
    torch.set_num_threads(1)
    src, dst = read_pairs(sys.argv[1])
    graph, added = (src[:PAIRS], dst[:PAIRS]), (src[PAIRS:], dst[PAIRS:])
    take_turns(
        {
            "DGL": lambda: rate(1.5, data_loader(*graph).__next__),
            "GraphBolt": lambda: rate(1.5, graphbolt(csc(*graph), *graph).__next__),
            "update": lambda: lambda name: report(name, [update(csc(*graph), *added)]),
        }
    )


if __name__ == "__main__":
    main()
