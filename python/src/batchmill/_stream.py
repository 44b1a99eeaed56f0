import os
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from batchmill import _ranks
from batchmill._batch import Arrays, decode
from batchmill._dictionary import Dictionary
from batchmill._errors import FormatError, GapError
from batchmill._folder import Folder
from batchmill._kafka import KafkaSettings
from batchmill._mirror import Mirror
from batchmill._source import Source
from batchmill._topic import Topic

_STEP = "batchmill_step"

# With max_lag, this keeps looking up the lag and skipping to a tenth of the trainer's time.
_PAUSE_PER_LOOK_UP = 9

# Mirrored features may be committed a moment after their batch, or only when the job has restarted.
_TIMEOUTS_FOR_FEATURES = 4


class BatchStream:
    """A split's batches in step order, as NumPy arrays, until the feed ends.

    Ranks take the steps in rounds: rank r gets the r-th of each `world_size` consecutive steps.
    A last round that is not full is left out, so that all take the same number.

    Args:
        source: The feed's `output.topic`, or its `output.dir` as a `Path`.
        split: The default is `train`.
        kafka: librdkafka settings, such as `bootstrap.servers`, `group.id` and `sasl.username`.
        start: The step at which each pass begins, or `oldest` or `newest` as of now.
        rank, world_size: The defaults come from torch.distributed or torchrun.
        timeout: Seconds for which the broker may not answer.
        max_wait: Seconds to wait for a batch that the job has yet to make. None: for ever,
            but only for `timeout` on a topic whose records have all expired.
        max_lag: Skips the batches that have more than this many newer ones behind them.

    Attributes:
        skipped: The batches that `max_lag` has left out, in all passes.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        split: str | None = None,
        *,
        kafka: KafkaSettings | None = None,
        start: int | Literal["oldest", "newest"] = 0,
        rank: int | None = None,
        world_size: int | None = None,
        timeout: float = 15,
        max_wait: float | None = None,
        max_lag: int | None = None,
    ) -> None:
        self.rank, self.world_size = _ranks.place(rank, world_size)
        if max_lag is not None and (not isinstance(max_lag, int) or max_lag < 0):
            raise ValueError(f"max_lag must be a number of batches, 0 or more, not {max_lag!r}")
        self.max_lag = max_lag
        self.skipped = 0
        self._check_readers(self.world_size)
        if isinstance(source, str):
            self._source: Source = Topic(source, split, kafka or {}, timeout)
        else:
            self._source = Folder(Path(source), split)
        if start == "oldest":
            start = _ranks.agree(lambda: self._source.oldest_step(max_wait), self.world_size)
        elif start == "newest":
            start = _ranks.agree(lambda: self._source.newest_step(max_wait), self.world_size)
        if not isinstance(start, int) or start < 0:
            raise ValueError(f'start must be a step, "oldest" or "newest", not {start!r}')
        self._start = start
        self._max_wait = max_wait
        self._timeout = timeout
        self._round = start  # The first step of the next round that this reader takes part in.
        self._loaded: dict[str, int] | None = None
        self._workers = 1

    def _check_readers(self, readers: int) -> None:
        if self.max_lag is not None and readers > 1:
            raise ValueError(
                f"max_lag is for a single reader, because {readers} would each skip other steps"
            )

    def lag(self, after: int | None = None) -> int:
        """How many committed batches follow the last one yielded, or else the step `after`.

        DataLoader workers read copies of the stream, so with those give the last batch's step.
        """
        taken = self.state_dict()[_STEP] if after is None else after + 1
        return max(0, self._source.step_count() - taken)

    def dictionary(self) -> Dictionary:
        """The feed's dictionary, as committed so far."""
        return Dictionary(self._source)

    def __iter__(self) -> Generator[Arrays, None, None]:
        return self.share(0, 1)

    def share(self, worker: int, workers: int) -> Generator[Arrays, None, None]:
        """A pass for one of a rank's workers, which take its rounds in turn."""
        self._check_readers(workers)
        loaded, self._loaded = self._loaded, None
        if loaded is None or loaded["workers"] == 1:
            self._round = (loaded[_STEP] if loaded else self._start) + worker * self.world_size
        elif (loaded["world_size"], loaded["workers"]) == (self.world_size, workers):
            self._round = loaded[_STEP]
        else:
            # A worker knows its own next round, but not which worker's turn comes first.
            raise ValueError(
                f"the state is from {loaded['world_size']} ranks with {loaded['workers']} workers "
                f"each, not {self.world_size} with {workers}; in place of loading it, pass "
                "start=batchmill.resume_step(loader_state) to BatchStream"
            )
        self._workers = workers
        batches = self._pass(self._round + self.rank, workers * self.world_size)
        return batches if loaded is None else _resumed(batches)

    def _pass(self, step: int, stride: int) -> Generator[Arrays, None, None]:
        with closing(Mirror(self._source, _TIMEOUTS_FOR_FEATURES * self._timeout)) as mirror:
            if self.max_lag is None:
                yield from self._batches(step, stride, mirror)
            else:
                yield from self._newest_batches(self.max_lag, mirror)

    def _batches(self, step: int, stride: int, mirror: Mirror) -> Generator[Arrays, None, None]:
        later_ranks = self.world_size - 1 - self.rank
        with closing(self._source.open(step, stride, self._max_wait)) as reader:
            while (document := reader.read(step)) is not None:
                origin = f"step {step} of {self._source}"
                batch = decode(document, origin)
                if batch.metadata.get("step") != str(step):
                    raise FormatError(f"{origin} says it is step {batch.metadata.get('step')}")
                if later_ranks and not reader.reaches(step + later_ranks):
                    return
                batch = mirror.fill(batch)
                reader.delivered()
                step += stride
                self._round = step - self.rank
                yield batch

    def _newest_batches(self, max_lag: int, mirror: Mirror) -> Generator[Arrays, None, None]:
        batches = self._batches(self._round, 1, mirror)
        next_look_up = 0.0
        try:
            while True:
                began = time.monotonic()
                is_due = began >= next_look_up
                excess = self.lag() - 1 - max_lag if is_due else 0
                cost = time.monotonic() - began
                if excess > 0:
                    self.skipped += excess
                    self._round += excess
                    # A new reader seeks, where the old one would download what is skipped.
                    batches.close()
                    batches = self._batches(self._round, 1, mirror)
                if (batch := next(batches, None)) is None:
                    return
                if is_due:
                    # After a skip, reading includes the seek. Otherwise it may be a wait.
                    cost = time.monotonic() - began if excess > 0 else cost
                    next_look_up = began + (1 + _PAUSE_PER_LOOK_UP) * cost
                yield batch
        finally:
            batches.close()

    def state_dict(self) -> dict[str, int]:
        """The place after the last batch yielded. Ranks that took as many have the same state."""
        if self._loaded is not None:
            return dict(self._loaded)
        return {_STEP: self._round, "world_size": self.world_size, "workers": self._workers}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next pass go on from a saved place, whatever the rank that saved it."""
        if _STEP not in state:
            raise ValueError(
                "this is not the state of a BatchStream; for a loader's, see resume_step"
            )
        self._loaded = {key: int(state[key]) for key in (_STEP, "world_size", "workers")}


def _resumed(batches: Iterator[Arrays]) -> Generator[Arrays, None, None]:
    try:
        yield from batches
    except GapError as error:
        raise GapError(
            f"{error}. Leave out load_state_dict, on a loader too: the saved place overrides start"
        ) from None


def resume_step(state: Mapping[str, Any]) -> int:
    """The first step not yet taken, by the state of a stream or of a `StatefulDataLoader`.

    As `start`, it resumes with any number of ranks and workers.
    """
    streams = list(_stream_states(state))
    if not streams:
        raise ValueError("the state holds no place of a BatchStream")
    # With snapshot_every_n_steps, the loader is ahead of its workers' states.
    rounds = state.get("_steps_since_snapshot", 0)
    return int(min(each[_STEP] for each in streams) + rounds * streams[0]["world_size"])


def _stream_states(state: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    if _STEP in state:
        yield state
    for value in state.values():
        if isinstance(value, Mapping):
            yield from _stream_states(value)
