import time
from types import TracebackType
from typing import Any, Literal

import numpy as np
import safetensors.numpy
from confluent_kafka import KafkaError, KafkaException, Message, Producer
from numpy.typing import ArrayLike, NDArray

from batchmill._kafka import Connection, KafkaSettings, bad_settings
from batchmill._source import POLL_SECONDS

# Leaves room for the header under a stock broker's 1 MiB.
_RECORD_BYTES = 900_000


class EdgeProducer:
    """Sends edge arrays to the input topic of a feed with `input.format: safetensors`.

    Use it in a `with` block, or call `flush`. `timeout` is the seconds that a delivery may take.
    """

    def __init__(
        self, topic: str, *, kafka: KafkaSettings | None = None, timeout: float = 30
    ) -> None:
        self._topic = topic
        self._connection = Connection(
            {"enable.idempotence": True, "message.timeout.ms": int(timeout * 1000), **(kafka or {})}
        )
        self._error: KafkaError | None = None
        self._lost = 0
        try:
            self._producer = Producer(self._connection.settings)
        except KafkaException as error:
            raise bad_settings(error) from None

    def send(
        self,
        src: ArrayLike,
        dst: ArrayLike,
        *,
        relation: str | None = None,
        op: Literal["add", "delete"] = "add",
        weight: ArrayLike | None = None,
        time: ArrayLike | None = None,
        id: ArrayLike | None = None,
        split: str | None = None,
        key: str | None = None,
    ) -> None:
        """Queues the edges, in as many records as they need.

        `weight`, `time` and `id` have one value per edge, or one for all. A `datetime64` time goes
        as milliseconds. Calls with the same `key` share a partition, and so keep their order.
        `split` is for a feed whose `splits` is a list.
        """
        if op not in ("add", "delete"):
            raise ValueError(f'op must be "add" or "delete", not {op!r}')
        given = {"src": src, "dst": dst, "weight": weight, "time": time, "id": id}
        columns = {name: _column(name, each) for name, each in given.items() if each is not None}
        if columns["src"].ndim != 1:
            raise ValueError(f"src must have one dimension, not shape {columns['src'].shape}")
        rows = len(columns["src"])
        for name, column in columns.items():
            if column.shape not in ((), (rows,)):
                raise ValueError(f"src has {rows} edges, but {name} has shape {column.shape}")
        constants = {"op": op, "relation": relation, "split": split}
        metadata = {name: text for name, text in constants.items() if text is not None}
        per_record = _RECORD_BYTES // sum(column.itemsize for column in columns.values())
        for first in range(0, rows, per_record):
            # safetensors writes an array's memory as it lies, so a strided view needs a copy.
            tensors = {
                name: np.ascontiguousarray(
                    np.broadcast_to(column, rows)[first : first + per_record]
                )
                for name, column in columns.items()
            }
            self._produce(safetensors.numpy.save(tensors, metadata), key)

    def _produce(self, record: bytes, key: str | None) -> None:
        while True:
            self._producer.poll(0)
            self._raise_if_lost()
            try:
                self._producer.produce(self._topic, record, key, on_delivery=self._delivered)
                return
            except BufferError:
                time.sleep(POLL_SECONDS)
            except KafkaException as error:
                self._delivered(error.args[0], None)

    def _delivered(self, error: KafkaError | None, _: Message | None) -> None:
        if error is not None:
            self._error = error
            self._lost += 1

    def _raise_if_lost(self) -> None:
        self._connection.raise_if_refused()
        if self._error is not None:
            error, lost, self._error, self._lost = self._error, self._lost, None, 0
            raise self._connection.failure(
                f"did not take {lost} record(s) for topic {self._topic!r}: {error.str()}"
            )

    def flush(self) -> None:
        """Waits until the broker has everything, and raises if a record was not delivered."""
        while self._producer.flush(POLL_SECONDS):
            self._connection.raise_if_refused()
        self._raise_if_lost()

    def __enter__(self) -> "EdgeProducer":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.flush()


def _column(name: str, values: ArrayLike) -> NDArray[Any]:
    column = np.asarray(values)
    if name == "time" and column.dtype.kind == "M":
        return column.astype("datetime64[ms]").astype(np.int64)
    whole = name in ("src", "dst", "id")
    if column.size and column.dtype.kind not in ("iu" if whole else "iuf"):
        raise ValueError(
            f"{name} must hold {'integers' if whole else 'numbers'}, not {column.dtype}"
        )
    return column
