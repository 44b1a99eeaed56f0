"""Predicts at the time of a trade whether it will be rated badly, through a Kafka broker.

A row is src,dst,rating,seconds. The example takes that for the time of the trade, and lets the
rating become known a week later, which is when it changes both members' reputations.
"""

import csv
import json
import random
from collections import defaultdict
from pathlib import Path

import job
import torch
from confluent_kafka import Producer
from link_prediction import auc
from torch.nn import Linear, ReLU, Sequential
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.nn import SAGEConv

from batchmill import BatchStream
from batchmill.pyg import ToData

DELAY = 7 * 24 * 3600
EPOCHS = 5


def records(file: Path):
    """Each topic's records, in order of time."""
    with file.open(newline="") as lines:
        rows = [
            (float(time), int(a), int(b), float(mark)) for a, b, mark, time in csv.reader(lines)
        ]
    # How many good and bad ratings a member has received, and how many it has given.
    counts = defaultdict(lambda: [0, 0, 0, 0])
    for time, src, dst, rating in sorted(rows):
        is_bad, known = int(rating < 0), time + DELAY
        yield "trades", {"src": src, "dst": dst, "time": time}
        yield (
            "trade-ratings",
            {"src": src, "dst": dst, "label": is_bad, "as_of": time, "time": known},
        )
        for node, place in [(dst, is_bad), (src, 2 + is_bad)]:
            counts[node][place] += 1
            yield "reputations", {"node": node, "features": list(counts[node]), "time": known}
    start = min(rows)[0] - 1
    for node, features in counts.items():
        yield "last-reputations", {"node": node, "features": features, "time": start}


def publish(file: Path, kafka: dict) -> None:
    producer = Producer({**kafka, "enable.idempotence": True, "queue.buffering.max.messages": 0})
    failures = []
    for topic, record in records(file):
        producer.produce(
            topic, json.dumps(record), partition=0, on_delivery=lambda e, _: failures.append(e)
        )
    producer.flush()
    if failure := next(filter(None, failures), None):
        raise SystemExit(f"the broker did not take the input: {failure}")


class TrustModel(torch.nn.Module):
    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.conv = SAGEConv(4, width)
        self.score = Sequential(ReLU(), Linear(2 * width, width), ReLU(), Linear(width, 1))

    def forward(self, data) -> torch.Tensor:
        src, dst = self.conv(data.x.log1p(), data.edge_index)[data.edge_label_index]
        return self.score(torch.cat([src, dst], dim=1)).squeeze(1)


def train(batches: list, seed: int) -> TrustModel:
    torch.manual_seed(seed)
    model, draw = TrustModel(), random.Random(seed)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005)
    for _ in range(EPOCHS):
        for data in draw.sample(batches, len(batches)):
            optimizer.zero_grad()
            binary_cross_entropy_with_logits(model(data), data.edge_label.float()).backward()
            optimizer.step()
    return model


@torch.no_grad()
def auc_of(model: TrustModel, batches: list) -> float:
    scores, labels = zip(*((model(data), data.edge_label) for data in batches), strict=True)
    return auc(torch.cat(scores), torch.cat(labels))


def report(kafka: dict, seed: int = 0) -> dict[str, float]:
    def read(topic: str, split: str) -> list:
        return list(map(ToData(), BatchStream(topic, split, kafka=kafka)))

    honest, naive = train(read("trust", "train"), seed), train(read("naive", "train"), seed)
    test = read("trust", "test")
    results = {
        "features as of each trade": auc_of(honest, test),
        "the naive join claims": auc_of(naive, read("naive", "test")),
        "the naive join's model achieves": auc_of(naive, test),
    }
    for name, result in results.items():
        print(f"{name}: AUC {result:.3f}")
    return results


if __name__ == "__main__":
    torch.set_num_threads(1)
    parser = job.parser_of(__doc__)
    parser.add_argument("input", type=Path)
    arguments = parser.parse_args()
    with job.broker() as address:
        kafka = {"bootstrap.servers": address}
        publish(arguments.input, kafka)
        job.run(__file__, arguments.D, BROKER=address)
        report(kafka)
