"""Ranks each later rating's movie among 100 others. A row is user::movie::rating::seconds."""

from pathlib import Path

import job
import numpy as np
import torch
from torch.nn import Embedding, Linear, ReLU, Sequential
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.utils import scatter

from batchmill import BatchStream
from batchmill.metrics import ranking_metrics
from batchmill.pyg import ToHeteroData

HOUR = 3_600_000
WEEK = 168 * HOUR


class Recommender(torch.nn.Module):
    """Scores a movie by how recent its last ratings are, and by its likeness to the user's last."""

    def __init__(self, movies: int, width: int = 16) -> None:
        super().__init__()
        self.movies = Embedding(movies, width)
        torch.nn.init.normal_(self.movies.weight, std=0.05)
        self.age = Sequential(Linear(1, width), ReLU())
        self.score = Sequential(Linear(2 * width, width), ReLU(), Linear(width, 1))

    def forward(self, data) -> torch.Tensor:
        pairs = data["rates"]
        users, movies = pairs.edge_label_index
        embedded = self.movies(data["movie"].n_id)
        watched, user = data["rated-by"].edge_index
        taste = scatter(embedded[watched], user, dim_size=data["user"].num_nodes, reduce="mean")
        fit = (taste[users] * embedded[movies]).sum(dim=1)
        activity = [self.activity(data, "rated-by", "user")[users]]
        activity += [self.activity(data, "rates", "movie")[movies]]
        return fit + self.score(torch.cat(activity, dim=1)).squeeze(1)

    def activity(self, data, relation: str, node_type: str) -> torch.Tensor:
        """Sums up, for each node, how long before its subgraph's moment its edges came."""
        nodes, edges = data[node_type], data[relation]
        node = edges.edge_index[1]
        hours = (data["rates"].edge_label_time[nodes.batch[node]] - edges.edge_time) / HOUR
        return scatter(self.age(hours.log1p()[:, None] - 4), node, dim_size=nodes.num_nodes) / 10


class Popularity:
    """Counts a movie's ratings before each pair's time. It gets all of them, and not just ten."""

    def __init__(self, output: Path) -> None:
        self.ratings = np.sort(
            np.concatenate(
                [
                    self.keys(batch)[batch["edge_label"] == 1]
                    for split in ["train", "val", "test"]
                    for batch in BatchStream(output, split)
                    if batch.epoch == 0
                ]
            )
        )

    @staticmethod
    def keys(batch) -> np.ndarray:
        """They sort by movie, then by time."""
        movies = batch["n_id"][batch["edge_label_index"][1]].astype(np.int64)
        return (movies << 42) + batch["edge_label_time"]

    def ever(self, batch) -> np.ndarray:
        return self.within(batch, batch["edge_label_time"])

    def last_week(self, batch) -> np.ndarray:
        # Older ratings break the many ties.
        return self.within(batch, WEEK) + self.ever(batch) / len(self.ratings)

    def within(self, batch, span) -> np.ndarray:
        keys = self.keys(batch)
        return np.searchsorted(self.ratings, keys) - np.searchsorted(self.ratings, keys - span)


def report(output: Path, seed: int = 0) -> dict[str, float]:
    torch.manual_seed(seed)
    train, to_data = BatchStream(output, "train"), ToHeteroData()
    model = Recommender(train.dictionary().size("node:movie"))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for data in map(to_data, train):
        optimizer.zero_grad()
        binary_cross_entropy_with_logits(model(data), data["rates"].edge_label).backward()
        optimizer.step()

    popularity = Popularity(output)
    scorers = {
        "model": torch.no_grad()(lambda batch: model(to_data(batch))),
        "popularity": popularity.ever,
        "last week's popularity": popularity.last_week,
    }
    results = {}
    for split in ["val", "test"]:
        for name, score in scorers.items():
            found = ranking_metrics(BatchStream(output, split), score, hits=[10])
            results[name] = found["mrr"]
            print(
                f"{split}, {name}: MRR {found['mrr']:.3f}, hits@10 {found['hits@10']:.3f} "
                f"over {found['targets']:,} ratings"
            )
    return results


if __name__ == "__main__":
    torch.set_num_threads(1)
    with job.output_of(__file__, __doc__) as output:
        report(output)
