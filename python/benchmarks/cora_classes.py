"""Accuracy on Cora of the example's GCN, trained from Batchmill and from PyG's NeighborLoader."""

import gzip
import json
import statistics
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

import harness
import node_classes
import numpy as np
import torch
from torch_geometric.data import Data
from torch_geometric.loader import NeighborLoader
from torch_geometric.utils import to_undirected

from batchmill import BatchStream
from batchmill.pyg import ToData

EPOCHS = 100
SEEDS = 5


def read(folder: Path) -> tuple[Data, dict[str, torch.Tensor]]:
    """The whole graph, and each split's nodes."""
    with gzip.open(folder / "cora-words.jsonl.gz") as lines:
        words = {row["node"]: row["features"] for row in map(json.loads, lines)}
    x = torch.tensor([words[node] for node in range(len(words))], dtype=torch.float)
    links = np.loadtxt(folder / "cora-links.csv", np.int64, delimiter=",", skiprows=1)
    node, label, split = np.loadtxt(folder / "cora-classes.csv", str, delimiter=",", skiprows=1).T
    nodes, y = torch.tensor(node.astype(int)), torch.full([len(x)], -1)
    y[nodes] = torch.tensor(label.astype(int))
    graph = Data(x, to_undirected(torch.tensor(links.T)), y=y)
    return graph, {name: nodes[split == name] for name in ["train", "test"]}


if __name__ == "__main__":
    torch.set_num_threads(1)
    folder = harness.data_file("planetoid")
    graph, nodes = read(folder)
    loaders = {
        split: NeighborLoader(graph, [10, 10], input_nodes=each, batch_size=1000)
        for split, each in nodes.items()
    }
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        # An epoch is one batch, so each seed gets epochs of its own from one job.
        epochs = f"feeds.classes.epochs={SEEDS * EPOCHS}"
        harness.run_job(node_classes.__file__, epochs, INPUT=folder, OUTPUT=scratch)
        ours = map(ToData(), BatchStream(Path(scratch), "train"))
        test = list(map(ToData(), BatchStream(Path(scratch), "test")))
        for seed in range(SEEDS):
            model = node_classes.train(islice(ours, EPOCHS), seed)
            results["Batchmill"].append(node_classes.accuracy(model, test))
            theirs = (data for _ in range(EPOCHS) for data in loaders["train"])
            model = node_classes.train(theirs, seed)
            results["NeighborLoader"].append(node_classes.accuracy(model, loaders["test"]))
    for name, values in results.items():
        each = " ".join(f"{value:.1%}" for value in values)
        print(f"{name:15} {statistics.mean(values):.2%} ± {statistics.stdev(values):.2%}  ({each})")
