"""What a stream needs of a topic or a folder."""

import time
from typing import Protocol

from batchmill._errors import GapError

POLL_SECONDS = 0.1


class Reader(Protocol):
    """Reads the steps first, first + stride, ... in that order."""

    def read(self, step: int) -> bytes | None:
        """Waits for the step's document. None if the feed ended before it."""

    def reaches(self, step: int) -> bool:
        """Waits to learn if the feed has a step from the one just read up to the next to read."""

    def delivered(self) -> None:
        """The step just read went to the trainer."""

    def close(self) -> None: ...


class FeatureLog(Protocol):
    """Reads the committed changes of node features, from the first on."""

    def read(self, size: int) -> list[bytes]:
        """The next changes, up to about this many bytes. It does not wait for the job."""

    def is_complete(self) -> bool:
        """Whether it is known that no more will be written."""

    def close(self) -> None: ...


class Source(Protocol):
    """One split of a feed. It holds no connection, so it can be forked and pickled."""

    def open(self, first: int, stride: int, max_wait: float | None) -> Reader: ...

    def open_features(self) -> FeatureLog: ...

    def oldest_step(self, max_wait: float | None) -> int:
        """The step from which none has been deleted."""

    def newest_step(self, max_wait: float | None) -> int:
        """The highest step so far, or 0."""

    def step_count(self) -> int:
        """The number of steps so far, deleted ones included. It never waits for the job."""

    def dictionary_lines(self, position: int) -> tuple[list[bytes], int]:
        """The committed entries from a position on, and the position after them."""


class Deadline:
    def __init__(self, seconds: float | None, awaited: str) -> None:
        self._seconds = seconds
        self._awaited = awaited
        self._began = time.monotonic()

    def has_passed(self) -> bool:
        return self._seconds is not None and time.monotonic() - self._began > self._seconds

    def check(self) -> None:
        if self.has_passed():
            raise TimeoutError(f"{self._awaited} did not come within {self._seconds:g} s")


def gap(source: object, step: int, evidence: str, start: int | None) -> GapError:
    """`start` is the step to go on from, or None if that is the oldest."""
    spelt = '"oldest"' if start is None else start
    return GapError(
        f"step {step} is missing from {source}: {evidence}. To go on without what is missing, "
        f"make a new BatchStream with start={spelt}"
    )
