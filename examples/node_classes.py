"""Classifies papers with a GCN. The input is a folder from export_cora.py."""

from pathlib import Path

import job
import torch
from torch.nn.functional import cross_entropy, normalize
from torch_geometric.nn import GCN

from batchmill import BatchStream
from batchmill.pyg import ToData
from batchmill.torch import BatchDataset

CLASSES = 7


class Classifier(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gcn = GCN(-1, 64, num_layers=2, out_channels=CLASSES, dropout=0.5)

    def forward(self, data) -> torch.Tensor:
        """The scores of the targets, which are the first nodes."""
        return self.gcn(normalize(data.x, p=1), data.edge_index)[: data.batch_size]


def train(batches, seed: int = 0) -> Classifier:
    torch.manual_seed(seed)
    model = Classifier()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    for data in batches:
        optimizer.zero_grad()
        cross_entropy(model(data), data.y[: data.batch_size]).backward()
        optimizer.step()
    return model.eval()


@torch.no_grad()
def accuracy(model: Classifier, batches) -> float:
    right = [model(data).argmax(dim=1) == data.y[: data.batch_size] for data in batches]
    return torch.cat(right).double().mean().item()


def report(output: Path) -> float:
    model = train(BatchDataset(BatchStream(output, "train"), ToData()))
    for split in ["val", "test"]:
        result = accuracy(model, BatchDataset(BatchStream(output, split), ToData()))
        print(f"{split} accuracy: {result:.1%}")
    return result


if __name__ == "__main__":
    torch.set_num_threads(1)
    with job.output_of(__file__, __doc__) as output:
        report(output)
