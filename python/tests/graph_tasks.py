"""The inputs and feeds of the tests of features, labels and tasks."""

import json
import random
from pathlib import Path

from confluent_kafka import Producer

START = 1_700_000_000_000
WINDOWS = 30
RELATIONS = {
    "buys": {"src": "user", "dst": "item", "reverse": "bought-by"},
    "tags": {"src": "tag", "dst": "item", "targets": False},
}


def history(seed: int, rows: int = 300) -> dict[str, list[dict]]:
    """Records in order of arrival, with deletes, equal times, and some that come very late."""
    draw = random.Random(seed)

    def times(count):
        for row in range(count):
            delay = draw.randrange(12_000) if draw.random() < 0.25 else 0
            yield (START + row * WINDOWS * 1000 // count - delay) // 100 * 100

    def user():
        return draw.choice([-3, 0, 1, 2, 3, 4, 5, 2**60])

    def change(node, time, width):
        if draw.random() < 0.3:
            return {"node": node, "time": time, "op": "delete"}
        return {"node": node, "time": time, "features": [draw.random() for _ in range(width)]}

    def edge(time):
        ends = {"src": user(), "dst": draw.randrange(6), "time": time}
        op = "delete" if draw.random() < 0.15 else "add"
        return ends | {"relation": "tags" if draw.random() < 0.1 else "buys", "op": op}

    def verdict(time):
        row = {"node": user(), "label": draw.choice(["fraud", "fine"]), "time": time}
        return row | ({"as_of": time - draw.randrange(30) * 100} if draw.random() < 0.5 else {})

    last = {"src": 0, "dst": 0, "relation": "buys", "time": START + WINDOWS * 1000}
    return {
        "edges": [*map(edge, times(rows)), last],
        "users": [change(user(), time, 3) for time in times(rows // 2)],
        "items": [{"node": item, "features": [item]} for item in range(3)]
        + [change(draw.randrange(6), time, 1) for time in times(rows // 10)],
        "verdicts": [*map(verdict, times(rows))],
    }


def publish(records: dict[str, list[dict]], folder: Path, kafka: dict, prefix: str) -> dict:
    """Returns the inputs by name. That of the items is a file, and the others are topics."""
    _write(folder / f"{prefix}items.jsonl", records["items"])
    inputs = {"items": {"file": f"{prefix}items.jsonl"}}
    producer = Producer({**kafka, "enable.idempotence": True})
    for name in ["edges", "users", "verdicts"]:
        inputs[name] = {"topic": prefix + name, "until": "end"}
        for record in records[name]:
            producer.produce(prefix + name, json.dumps(record), partition=0)
    assert producer.flush(60) == 0
    return inputs


def shop(inputs: dict, *, verdicts: bool, **keys) -> dict:
    """It draws nothing at random, so feeds of different names have the same batches."""
    feed = {
        "kind": "graph",
        "input": inputs["edges"],
        "node-features": {"user": inputs["users"], "item": inputs["items"]},
        "relations": RELATIONS,
        "window": "1 s",
        "out-of-order": "0 s",
        "idle": "off",
        "retention": "2 s",
        "fanouts": [-1, -1],
        "shuffle": False,
        "batch-size": 6,
    }
    if verdicts:
        targets = inputs["verdicts"] | {"node-type": "user"}
        feed |= {"task": "node", "targets": targets, "visibility": "before-target"}
        feed |= {"history": "3 s"}
    return feed | keys


# A payment's label is its row, and its features are that row and its negation.
PAYMENTS = [
    {"src": row % 4, "dst": 4 + row % 3, "time": row, "label": row, "features": [row, -row]}
    for row in range(12)
]
# Node 6 has none.
ACCOUNTS = [{"node": node, "features": [node, 1]} for node in range(6)]

# Each source has a link to rank, with two given negatives that come in other batches.
CANDIDATES = [
    {"src": src, "dst": dst + src % 2, "label": label, "time": time}
    for time in (4, 20)
    for dst, label in [(10, 0), (12, 1), (14, 0)]
    for src in range(3)
]


def prepare(folder: Path, kafka: dict) -> list[str]:
    """Writes the inputs, and returns the arguments that add the feeds to a job."""
    inputs = publish(history(0), folder, kafka, "shop-")
    small = {"payments": PAYMENTS, "accounts": ACCOUNTS, "candidates": CANDIDATES}
    for name, rows in small.items():
        _write(folder / f"{name}.jsonl", rows)
    payments = {"kind": "graph", "input": {"file": "payments.jsonl"}, "fanouts": [-1]}
    accounts = {"node-features": {"node": {"file": "accounts.jsonl"}}}
    mirror = {"feature-delivery": "mirror"}
    feeds = {
        "verdicts": shop(inputs, verdicts=True),
        "verdicts-folder": shop(inputs, verdicts=True, **mirror),
        "verdicts-topic": shop(inputs, verdicts=True, **mirror, output={"topic": "verdicts"}),
        "buys": shop(inputs, verdicts=False),
        "buys-csc": shop(inputs, verdicts=False) | {"edge-layout": "csc"},
        "buys-topic": shop(inputs, verdicts=False, **mirror, output={"topic": "buys"}),
        "payments": payments
        | accounts
        | mirror
        | {"task": "edge", "label-type": "number", "edge-fields": ["features"]}
        | {"visibility": "before-target"},
        "inference": payments
        | accounts
        | {"task": "node", "targets": {"file": "accounts.jsonl", "fields": {"label": None}}},
        "candidates": payments
        | {"targets": {"file": "candidates.jsonl"}, "visibility": "before-target"}
        | {"split-times": {"test": 10}, "negatives": {"train": 1, "test": 100}, "batch-size": 3}
        | {"share-source": True, "exclude": "id", "shuffle": False},
    }
    return [
        word
        for name, feed in feeds.items()
        for word in ["-D", f"feeds.{name}={json.dumps({'output': {'dir': f'out/{name}'}} | feed)}"]
    ]


def _write(file: Path, rows: list[dict]) -> None:
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
