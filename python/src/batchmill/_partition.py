"""The records of one partition of a batch topic."""

from dataclasses import dataclass

from confluent_kafka import Message

from batchmill._errors import FormatError
from batchmill._kafka import Client


@dataclass(frozen=True)
class Record:
    """A batch, a part of one, or the end marker, whose `step` is the number of steps."""

    step: int
    is_end: bool
    part: int
    parts: int
    partitions: int
    offset: int
    value: bytes

    @staticmethod
    def of(message: Message) -> "Record":
        headers = {name: value or b"" for name, value in dict(message.headers() or []).items()}
        try:
            return Record(
                step=int(headers.get("end") or message.key() or b""),
                is_end="end" in headers,
                part=int(headers.get("part", 0)),
                parts=int(headers.get("parts", 1)),
                partitions=int(headers["partitions"]),
                offset=message.offset() or 0,
                value=message.value() or b"",
            )
        except (KeyError, ValueError):
            raise FormatError(
                f"the record at offset {message.offset()} of topic {message.topic()!r}, partition "
                f"{message.partition()}, is not a Batchmill batch; is that the feed's output.topic?"
            ) from None


def record_at(probe: Client, topic: str, partition: int, offset: int) -> Record | None:
    """The first committed record from an offset on."""
    probe.seek(topic, partition, offset)
    message = probe.next_or_end()
    return None if message is None else Record.of(message)


def find(probe: Client, topic: str, partition: int, step: int) -> int:
    """An offset at or shortly before a step. Steps ascend, so no earlier batches are needed.

    It is 0 if it met no earlier step, so that a client that starts there learns of deletions.
    """
    low, high = probe.offsets(topic, partition)
    found = 0
    while high - low > 4:
        middle = (low + high) // 2
        record = record_at(probe, topic, partition, middle)
        if record is None or record.is_end or record.step >= step:
            high = middle
        else:
            found = low = record.offset + 1
    return found


def last_record(probe: Client, topic: str, partition: int, *, or_end: bool) -> Record | None:
    """Offsets also count transaction markers and aborted records, so this has to search."""
    low, high = probe.offsets(topic, partition)
    last, reach = None, 2
    while low < high:
        # The record is nearly always among the last few offsets, so the search starts there.
        middle, reach = max((low + high) // 2, high - reach), 2 * reach
        record = record_at(probe, topic, partition, middle)
        if record is None or (record.is_end and not or_end):
            high = middle
        else:
            last, low = record, record.offset + 1
    return last


class Cursor:
    """Walks one partition.

    Each has a consumer of its own. A partition that runs ahead then fills only its own bounded
    queue, where a shared consumer would have to keep or refetch its records.
    """

    def __init__(self, client: Client, topic: str, partition: int, offset: int) -> None:
        self.client = client
        self._topic = topic
        self._partition = partition
        self._head: Record | None = None
        client.seek(topic, partition, offset)

    def skip_to(self, step: int) -> Record | None:
        """The end marker or a record of this step or later, left in place. None if none yet."""
        while self._head is None or not (self._head.is_end or self._head.step >= step):
            message = self.client.next_or_end()
            self._head = None if message is None else Record.of(message)
            if message is None:
                break
        return self._head

    def advance(self) -> None:
        self._head = None

    def mark_finished(self) -> None:
        """Moves the group past the end marker and the transaction's own, so that its lag is 0."""
        self.client.mark(self.client.offsets(self._topic, self._partition)[1])
