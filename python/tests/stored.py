"""Stores what a release writes and reads, for later releases to be tested against.

`python stored.py FOLDER` runs the job.yaml of a new folder, and writes there:

out/            the job's output folders
records.json    the records of its topics
values.json     what the package read from both
positions.json  states of streams, datasets and loaders, with the step that each would yield next
"""

import base64
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from broker import LAUNCHER, running_broker
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from torchdata.stateful_dataloader import StatefulDataLoader

from batchmill import BatchStream
from batchmill.pyg import ToData, ToHeteroData
from batchmill.torch import BatchDataset, to_causal_lm, to_tensors, to_xy

TOPIC = "format-1-plain"
PARTITIONS = {TOPIC: 2, f"{TOPIC}-dictionary": 1}
SPLITS = [
    *["plain/train", "before-target/train", "hetero/train", "padded/train", "packed/train"],
    *["labelled/train", "labelled/test", TOPIC],
]
TRAINERS = [
    {"reader": "stream", "rank": 0, "world_size": 1},
    {"reader": "dataset", "rank": 1, "world_size": 2},
    {"reader": "loader", "rank": 0, "world_size": 2, "num_workers": 0},
    {"reader": "loader", "rank": 1, "world_size": 2, "num_workers": 2},
    {"reader": "loader", "rank": 0, "world_size": 1, "num_workers": 2, "snapshot_every_n_steps": 2},
]
TAKEN = 3


def source(folder: Path, name: str) -> str | Path:
    return name if name == TOPIC else folder / "out" / name


def as_json(value):
    if isinstance(value, np.ndarray | torch.Tensor):
        return f"{value.dtype} {list(value.shape)} {value.tolist()}"
    if isinstance(value, Mapping):
        return {str(name): as_json(each) for name, each in value.items()}
    return [as_json(each) for each in value] if isinstance(value, list | tuple) else value


def values(stream: BatchStream) -> dict:
    """All that the package tells of a split."""
    names = stream.dictionary()
    found = {"dictionary": {space: names.entries(space) for space in names.spaces()}, "batches": []}
    for batch in stream:
        seen = {"arrays": batch, "tensors": to_tensors(batch)}
        attributes = ["metadata", "step", "epoch", "window", "dictionary_sizes"]
        match batch.metadata["kind"]:
            case "graph":
                seen["ToData"] = ToData()(batch).to_dict()
                seen["ToHeteroData"] = ToHeteroData(dictionary=names)(batch).to_dict()
            case "text":
                seen["to_causal_lm"] = to_causal_lm(batch)
            case "labelled":
                seen["to_xy"] = to_xy(batch)
                attributes += ["ids", "payloads"]
        found["batches"].append(seen | {name: getattr(batch, name) for name in attributes})
    return as_json(found)


def trainer(source, kafka, reader, rank, world_size, **options):
    stream = BatchStream(source, kafka=kafka, rank=rank, world_size=world_size, max_wait=30)
    if reader == "loader":
        return StatefulDataLoader(BatchDataset(stream), batch_size=None, **options)
    return stream if reader == "stream" else BatchDataset(stream)


def _positions(folder: Path, kafka: dict):
    for name in ["plain/train", TOPIC]:
        for setup in TRAINERS:
            stopped = trainer(source(folder, name), kafka, **setup)
            batches = iter(stopped)
            list(islice(batches, TAKEN))
            state = stopped.state_dict()
            yield {"source": name, "trainer": setup, "state": state, "next": next(batches).step}


def _records(kafka: dict):
    consumer = Consumer({**kafka, "group.id": "stored", "enable.partition.eof": True})
    for topic, partitions in PARTITIONS.items():
        for partition in range(partitions):
            consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING)])
            while not (record := consumer.poll()).error():
                yield {
                    "topic": topic,
                    "partition": partition,
                    "key": record.key() and record.key().decode(),
                    "headers": {name: value.decode() for name, value in record.headers() or []},
                    "value": base64.b64encode(record.value()).decode(),
                }
    consumer.close()


def _store(folder: Path) -> None:
    if (folder / "out").exists():
        raise SystemExit(f"{folder} holds what a release stored; use a new folder")
    with running_broker() as (address, _):
        job = [LAUNCHER, "run", folder / "job.yaml"]
        subprocess.run(job, env={**os.environ, "BROKER": address}, check=True)
        kafka = {"bootstrap.servers": address}
        streams = {name: BatchStream(source(folder, name), kafka=kafka) for name in SPLITS}
        files = {
            "records.json": list(_records(kafka)),
            "values.json": {name: values(stream) for name, stream in streams.items()},
            "positions.json": list(_positions(folder, kafka)),
        }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    _store(Path(sys.argv[1]).resolve())
