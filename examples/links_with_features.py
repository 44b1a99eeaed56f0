"""Predicts citations from the papers' words. The input is a folder from export_cora.py."""

from pathlib import Path

import job
import torch
from link_prediction import auc
from torch.nn.functional import binary_cross_entropy_with_logits, normalize
from torch_geometric.nn import GCN

from batchmill import BatchStream
from batchmill.pyg import ToData
from batchmill.torch import BatchDataset


class AutoEncoder(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gcn = GCN(-1, 64, num_layers=2, out_channels=32)

    def forward(self, data) -> torch.Tensor:
        src, dst = self.gcn(normalize(data.x), data.edge_index)[data.edge_label_index]
        return (src * dst).sum(dim=1)


def report(output: Path, seed: int = 0) -> float:
    torch.manual_seed(seed)
    model = AutoEncoder()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for data in BatchDataset(BatchStream(output, "train"), ToData()):
        optimizer.zero_grad()
        binary_cross_entropy_with_logits(model(data), data.edge_label).backward()
        optimizer.step()
    for split in ["val", "test"]:
        with torch.no_grad():
            batches = BatchDataset(BatchStream(output, split), ToData())
            scores, labels = zip(*((model(data), data.edge_label) for data in batches), strict=True)
        result = auc(torch.cat(scores), torch.cat(labels))
        print(f"{split} AUC: {result:.3f}")
    return result


if __name__ == "__main__":
    torch.set_num_threads(1)
    with job.output_of(__file__, __doc__) as output:
        report(output)
