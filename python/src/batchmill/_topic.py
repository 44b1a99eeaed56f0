import difflib
import math
import threading
import time
import warnings
from collections.abc import Container
from contextlib import closing

from confluent_kafka import OFFSET_BEGINNING

from batchmill._errors import GapError, SourceError
from batchmill._kafka import Client, KafkaSettings
from batchmill._partition import Cursor, Record, find, last_record, record_at
from batchmill._source import POLL_SECONDS, Deadline, gap

_PREFETCH_KIB = 64 * 1024
_MIN_PARTITION_KIB = 2 * 1024
_FEATURES_PREFETCH_KIB = 16 * 1024
_HIDDEN = "Kafka also hides a topic from a user who lacks the right Read on it"


class Topic:
    """One split of a feed's `output.topic`."""

    def __init__(self, name: str, split: str | None, kafka: KafkaSettings, timeout: float) -> None:
        self._kafka = {"group.id": f"batchmill-{name}", **kafka}
        self.group = self._kafka["group.id"]
        self._timeout = timeout
        with closing(self._probe()) as probe:
            counts = probe.partition_counts()
        candidates = {None: [name, f"{name}-train"], "train": [f"{name}-train", name]}.get(
            split, [f"{name}-{split}"]
        )
        found = [candidate for candidate in candidates if candidate in counts]
        if not found:
            near = difflib.get_close_matches(candidates[0], counts)
            hint = f"similar topics are {near}" if near else "the job creates it when it starts"
            hint += f". {_HIDDEN}"
            if "/" in name:
                hint = "to read a folder, pass a pathlib.Path"
            raise SourceError(f"there is no topic {candidates[0]!r}; {hint}")
        self.name = found[0]
        self._partitions = counts[self.name]
        # The name may be that of one split's topic.
        self._outputs = [name] if self.name != name else [name, name.rpartition("-")[0]]
        self._dictionary = self._beside("dictionary", counts)

    def _beside(self, kind: str, topics: Container[str]) -> str | None:
        """The feed's topic of this kind."""
        return next((name for each in self._outputs if (name := f"{each}-{kind}") in topics), None)

    def __str__(self) -> str:
        return f"topic {self.name!r}"

    def _probe(self) -> Client:
        """A client for single records, which fetches as little as it can and commits nothing."""
        small = {"queued.min.messages": 1, "max.partition.fetch.bytes": 65536}
        quick = {"fetch.wait.max.ms": 10, "fetch.queue.backoff.ms": 100}
        return Client({**self._kafka, **small, **quick, "enable.auto.commit": False}, self._timeout)

    def _first_record(self, probe: Client, step: int) -> Record | None:
        """That of the step's partition, or else of another. None if there is none."""
        for turn in range(self._partitions):
            partition = (step + turn) % self._partitions
            low, high = probe.offsets(self.name, partition)
            if low < high and (record := record_at(probe, self.name, partition, low)):
                return record
        return None

    def _shortened(self, probe: Client) -> dict[int, int]:
        """The partitions from which records were deleted, with their first offsets."""
        lows = {each: probe.offsets(self.name, each)[0] for each in range(self._partitions)}
        return {partition: low for partition, low in lows.items() if low > 0}

    def _await_after_expiry(self, probe: Client, max_wait: float | None) -> Record:
        """An idle job and a finished one leave the same empty topic, so the wait has an end."""
        seconds = self._timeout if max_wait is None else max_wait
        deadline = Deadline(seconds, str(self))
        while (record := self._first_record(probe, 0)) is None:
            if deadline.has_passed():
                raise self._expired()
            time.sleep(POLL_SECONDS)
        return record

    def _expired(self) -> GapError:
        return GapError(
            f"all records of {self} have expired or been deleted. If the job has finished, run it "
            "anew with another output.topic that has a longer retention.ms. If it still runs, "
            'make a new BatchStream with start="oldest" and a max_wait that lasts until its '
            "next batch"
        )

    def _spread(self, probe: Client, step: int, max_wait: float | None) -> int:
        """How many partitions the job uses; more may have been added since."""
        deadline = Deadline(max_wait, f"step {step} of {self}")
        while (record := self._first_record(probe, step)) is None:
            if shortened := self._shortened(probe):
                if step == 0 and 0 in shortened:
                    raise self._expired()
                return self._await_after_expiry(probe, max_wait).partitions
            deadline.check()
            time.sleep(POLL_SECONDS)
        return record.partitions

    def open(self, first: int, stride: int, max_wait: float | None) -> "_TopicReader":
        with closing(self._probe()) as probe:
            spread = self._spread(probe, first, max_wait)
            shared = math.gcd(stride, spread)
            starts = {
                partition: find(probe, self.name, partition, first)
                if first >= max(stride, spread)
                else 0
                for partition in range(first % shared, spread, shared)
            }
        queue = max(_PREFETCH_KIB // len(starts), _MIN_PARTITION_KIB)
        settings = {
            "queued.max.messages.kbytes": queue,
            "max.partition.fetch.bytes": min(queue, 4096) * 1024,
            **self._kafka,
        }
        cursors = {
            partition: Cursor(Client(settings, self._timeout), self.name, partition, offset)
            for partition, offset in starts.items()
        }
        return _TopicReader(self, cursors, spread, stride, max_wait)

    def open_features(self) -> "_FeatureTopic":
        with closing(self._probe()) as probe:
            name = self._beside("features", probe.partition_counts())
        if name is None:
            raise SourceError(
                f"the batches of {self} need the feed's topic that ends in -features, and there is "
                f"none. {_HIDDEN}"
            )
        settings = {
            "queued.max.messages.kbytes": _FEATURES_PREFETCH_KIB,
            **self._kafka,
            "enable.auto.commit": False,
        }
        return _FeatureTopic(Client(settings, self._timeout), name)

    def _last(self, probe: Client, *, or_end: bool) -> Record | None:
        partitions = range(self._partitions)
        lasts = [last_record(probe, self.name, each, or_end=or_end) for each in partitions]
        return max(filter(None, lasts), key=lambda record: record.step, default=None)

    def oldest_step(self, max_wait: float | None) -> int:
        oldest = 0
        with closing(self._probe()) as probe:
            if self._shortened(probe):
                self._await_after_expiry(probe, max_wait)
            for partition, low in self._shortened(probe).items():
                record = record_at(probe, self.name, partition, low)
                if record is not None and not record.is_end:
                    deleted = record.step if record.part > 0 else record.step - record.partitions
                elif last := record or self._last(probe, or_end=True):
                    deleted = _last_step_of(partition, last)
                else:
                    raise self._expired()
                oldest = max(oldest, deleted + 1)
        return oldest

    def newest_step(self, max_wait: float | None) -> int:
        with closing(self._probe()) as probe:
            if self._shortened(probe):
                self._await_after_expiry(probe, max_wait)
            last = self._last(probe, or_end=False)
        return 0 if last is None else last.step

    def step_count(self) -> int:
        with closing(self._probe()) as probe:
            last = self._last(probe, or_end=True)
        return 0 if last is None else last.step if last.is_end else last.step + 1

    def gap(self, step: int, evidence: str, later: Record) -> GapError:
        """For a step that is missing although a later record exists."""
        start = max(step, _last_step_of(step % later.partitions, later)) + 1
        return gap(self, step, evidence, None if self.oldest_step(0) >= start else start)

    def after_deletion(self, step: int, max_wait: float | None) -> Record | None:
        """Judges a step whose partition was emptied, by the last record of the others.

        It raises if the step is lost. It gives the end marker if the feed ended before the step.
        """
        with closing(self._probe()) as probe:
            self._await_after_expiry(probe, max_wait)
            last = self._last(probe, or_end=True)
            if last is None:
                raise self._expired()
            if last.is_end and last.step <= step:
                return last
            # Partitions show a checkpoint's records at slightly different times.
            seconds = self._timeout if max_wait is None else min(self._timeout, max_wait)
            deadline, partition = Deadline(seconds, str(self)), step % last.partitions
            while last.step > step and not record_at(probe, self.name, partition, OFFSET_BEGINNING):
                if deadline.has_passed():
                    raise self.gap(step, "its partition has been emptied", last)
                time.sleep(POLL_SECONDS)
        return None

    def dictionary_lines(self, position: int) -> tuple[list[bytes], int]:
        if self._dictionary is None:
            raise SourceError(f"{self} has no dictionary topic. {_HIDDEN}")
        lines = []
        settings = {**self._kafka, "fetch.wait.max.ms": 10, "enable.auto.commit": False}
        with closing(Client(settings, self._timeout)) as client:
            client.seek(self._dictionary, 0, position or OFFSET_BEGINNING)
            while (message := client.next_or_end()) is not None:
                lines.append(message.value() or b"")
                position = (message.offset() or 0) + 1
        return lines, position


def _last_step_of(partition: int, later: Record) -> int:
    """The partition's highest step that does not begin with or after a record."""
    step = later.step if later.part > 0 else later.step - 1
    return step - (step - partition) % later.partitions


class _FeatureTopic:
    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self._name = name
        client.seek(name, 0, OFFSET_BEGINNING)

    def __str__(self) -> str:
        return f"topic {self._name!r}"

    def read(self, size: int) -> list[bytes]:
        lines = []
        while size > 0 and (message := self._client.next_or_end()) is not None:
            if line := message.value():
                lines.append(line)
                size -= len(line)
        return lines

    def is_complete(self) -> bool:
        return False

    def close(self) -> None:
        self._client.close()


class _TopicReader:
    def __init__(
        self,
        topic: Topic,
        cursors: dict[int, Cursor],
        spread: int,
        stride: int,
        max_wait: float | None,
    ) -> None:
        self._topic = topic
        self._cursors = cursors
        self._spread = spread
        self._stride = stride
        self._max_wait = max_wait
        self._step = 0
        self._offset = 0
        self._warned = False

    def _cursor(self, step: int) -> Cursor:
        return self._cursors[step % self._spread]

    def _await(self, due: int, step: int) -> Record:
        """Waits in the partition of the step `due` for the end, or a record of `step` or later."""
        cursor, deadline = (
            self._cursor(due),
            Deadline(self._max_wait, f"step {step} of {self._topic}"),
        )
        while (record := cursor.skip_to(step)) is None:
            self._warn_if_group_denied()
            if cursor.client.after_deleted:
                cursor.client.after_deleted = False
                if end := self._topic.after_deletion(due, self._max_wait):
                    return end
            else:
                deadline.check()
        return record

    def read(self, step: int) -> bytes | None:
        parts: list[bytes] = []
        while True:
            record = self._await(step, step)
            if record.is_end:
                if record.step > step:
                    raise self._topic.gap(
                        step, f"the end marker counts {record.step} steps", record
                    )
                self._finish()
                return None
            if record.step != step or record.part != len(parts):
                which = f"part {record.part} of step" if record.parts > 1 else "step"
                raise self._topic.gap(
                    step, f"its partition goes on with {which} {record.step}", record
                )
            parts.append(record.value)
            self._cursor(step).advance()
            if len(parts) == record.parts:
                self._step, self._offset = step, record.offset
                return b"".join(parts)

    def reaches(self, step: int) -> bool:
        # Steps have no gaps, so a later one in a partition that is read anyway is proof.
        record = self._await(self._step + self._stride, step)
        if record.is_end and record.step <= step:
            self._finish()
            return False
        return True

    def delivered(self) -> None:
        self._cursor(self._step).client.mark(self._offset + 1)
        self._warn_if_group_denied()

    def _warn_if_group_denied(self) -> None:
        if not self._warned and any(each.client.group_denied for each in self._cursors.values()):
            self._warned = True
            warnings.warn(
                f"the reader of {self._topic} reports no lag, because it lacks the right Read on "
                f"the group {self._topic.group!r}; grant that, or set another group.id in `kafka`",
                stacklevel=1,
            )

    def _finish(self) -> None:
        for cursor in self._cursors.values():
            cursor.mark_finished()

    def close(self) -> None:
        # Each waits for its last commit, which takes seconds if the broker is gone.
        closers = []
        for cursor in self._cursors.values():
            # A stream left open is closed at exit, when no thread can start.
            if threading.main_thread().is_alive():
                closers.append(threading.Thread(target=cursor.client.close))
                closers[-1].start()
            else:
                cursor.client.close()
        for closer in closers:
            closer.join()
        self._warn_if_group_denied()
