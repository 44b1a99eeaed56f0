"""A real broker, and a stand-in for the job's sink that writes what the job never would."""

import re
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import safetensors.numpy
from confluent_kafka import OFFSET_END, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

ROOT = Path(__file__).resolve().parents[2]
LAUNCHER = ROOT / "batchmill"


@contextmanager
def running_broker(*options: str | Path) -> Iterator[tuple[str, subprocess.Popen]]:
    command = [LAUNCHER, "broker", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            address = re.search(r"127\.0\.0\.1:\d+", line)
            assert address, f"the broker did not start: {line!r}"
            yield address.group(), process
        finally:
            process.terminate()


def document(step: int, size: int = 1, **metadata: str) -> bytes:
    metadata = {"format": "1", "step": str(step), "dictionary_sizes": "{}", **metadata}
    return safetensors.numpy.save({"filler": np.full(size, step % 256, np.uint8)}, metadata)


class FakeFeed:
    def __init__(self, kafka: dict, partitions: int = 1) -> None:
        self.topic = f"fake-{uuid.uuid4().hex[:8]}"
        self.partitions = partitions
        self.admin = AdminClient(kafka)
        topics = [NewTopic(self.topic, partitions), NewTopic(f"{self.topic}-dictionary", 1)]
        for created in self.admin.create_topics(topics).values():
            created.result()
        self.producer = Producer({**kafka, "enable.idempotence": True})

    def record(self, step: int, value: bytes, **headers: int) -> None:
        fields = {name: str(n) for name, n in {"partitions": self.partitions, **headers}.items()}
        self.producer.produce(
            self.topic, value, str(step), partition=step % self.partitions, headers=fields
        )

    def send(self, steps, size: int = 1) -> "FakeFeed":
        for step in steps:
            self.record(step, document(step, size))
        self.producer.flush()
        return self

    def end(self, steps: int) -> "FakeFeed":
        for partition in range(self.partitions):
            self.record(partition, b"", end=steps)
        self.producer.flush()
        return self

    def entry(self, line: str) -> None:
        self.producer.produce(f"{self.topic}-dictionary", line, line)
        self.producer.flush()

    def grow(self, partitions: int) -> None:
        self.admin.create_partitions([NewPartitions(self.topic, partitions)])[self.topic].result()

    def expire(self, *partitions: int) -> "FakeFeed":
        """Empties these partitions, or all, as retention does."""
        for partition in partitions or range(self.partitions):
            self.delete_before(partition, OFFSET_END)
        return self

    def delete_before(self, partition: int, offset: int) -> None:
        place = TopicPartition(self.topic, partition, offset)
        for deleted in self.admin.delete_records([place]).values():
            deleted.result()
