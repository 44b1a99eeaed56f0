import json
import time
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

from batchmill._errors import SourceError
from batchmill._source import POLL_SECONDS, Deadline, gap

_LISTING_SECONDS = 5


class Folder:
    """One split of a feed's `output.dir`."""

    def __init__(self, path: Path, split: str | None) -> None:
        path = path.expanduser().resolve()
        if not path.is_dir():
            raise SourceError(f"there is no folder {path}")
        if split is None and not _is_output(path) and _is_output(path.parent):
            path, split = path.parent, path.name
        if not _is_output(path):
            raise SourceError(f"{path} is not a feed's output.dir: it has no dictionary.jsonl")
        self._root = path
        self._batches = path / (split or "train")
        if not self._batches.is_dir():
            splits = sorted(each.name for each in _splits(path))
            raise SourceError(f"{path} has no split {self._batches.name!r}; it has {splits}")

    def __str__(self) -> str:
        return f"folder {self._batches}"

    def open(self, first: int, stride: int, max_wait: float | None) -> "_FolderReader":
        return _FolderReader(self, stride, max_wait)

    def open_features(self) -> "_FeatureFile":
        return _FeatureFile(self, self._root / "features.jsonl")

    def file(self, step: int) -> Path:
        return self._batches / f"{step:09d}.safetensors"

    def has_ended(self) -> bool:
        return (self._root / "summary.json").exists()

    def steps(self) -> list[int]:
        if not self._batches.is_dir():
            raise SourceError(f"{self} has been deleted")
        return _steps(self._batches)

    def steps_at_end(self) -> int:
        """The number of steps by the summary, or 0 if that does not tell."""
        try:
            total = int(json.loads((self._root / "summary.json").read_bytes())["batches"])
        except (FileNotFoundError, ValueError, KeyError):
            return 0
        others = [split for split in _splits(self._root) if split != self._batches]
        # It counts all splits together, so a split that has files left may well be whole.
        if others and self.steps():
            return 0
        return total - sum(max(_steps(split), default=-1) + 1 for split in others)

    def oldest_step(self, max_wait: float | None) -> int:
        return min(self.steps() or [self.steps_at_end()])

    def newest_step(self, max_wait: float | None) -> int:
        return max(self.steps(), default=0)

    def step_count(self) -> int:
        return max(self.steps(), default=-1) + 1

    def dictionary_lines(self, position: int) -> tuple[list[bytes], int]:
        return _lines(self._root / "dictionary.jsonl", position)


def _lines(path: Path, position: int, size: int = -1) -> tuple[list[bytes], int]:
    with path.open("rb") as file:
        file.seek(position)
        # The job may be in the middle of the last line.
        lines = list(takewhile(lambda line: line.endswith(b"\n"), file.readlines(size)))
    return lines, position + sum(map(len, lines))


def _splits(output: Path) -> list[Path]:
    return [p for p in output.iterdir() if p.is_dir() and p.name[0] != "."]


def _steps(split: Path) -> list[int]:
    return [int(p.stem) for p in split.glob("*.safetensors") if p.stem.isdecimal()]


def _is_output(path: Path) -> bool:
    return (path / "dictionary.jsonl").exists() or (path / ".staging").exists()


class _FeatureFile:
    def __init__(self, folder: Folder, path: Path) -> None:
        self._folder = folder
        self._path = path
        self._position = 0

    def __str__(self) -> str:
        return str(self._path)

    def read(self, size: int) -> list[bytes]:
        # The job makes the file with the first change.
        if not self._path.exists():
            return []
        lines, self._position = _lines(self._path, self._position, size)
        return lines

    def is_complete(self) -> bool:
        return self._folder.has_ended()

    def close(self) -> None:
        """The file is open only while it is read."""


class _FolderReader:
    def __init__(self, folder: Folder, stride: int, max_wait: float | None) -> None:
        self._folder = folder
        self._stride = stride
        self._max_wait = max_wait
        self._prefetcher = ThreadPoolExecutor(1, "batchmill-prefetch")
        self._next: Future[bytes] | None = None

    def read(self, step: int) -> bytes | None:
        if self._next is not None and self._next.exception() is None:
            document = self._next.result()
        elif self.reaches(step):
            document = self._folder.file(step).read_bytes()
        else:
            return None
        self._next = self._prefetcher.submit(self._folder.file(step + self._stride).read_bytes)
        return document

    def reaches(self, step: int) -> bool:
        file = self._folder.file(step)
        deadline = Deadline(self._max_wait, f"step {step} of {self._folder}")
        next_listing = 0.0
        while not file.exists():
            ended = self._folder.has_ended()
            if ended or time.monotonic() >= next_listing:
                next_listing = time.monotonic() + _LISTING_SECONDS
                steps = self._folder.steps()
                # Files come in order and the summary last, so only a look after both is final.
                if file.exists():
                    break
                has_earlier = any(other < step for other in steps)
                if later := [other for other in steps if other > step]:
                    start = min(later) if has_earlier else None
                    raise gap(self._folder, step, f"the next is {min(later)}", start)
                if ended:
                    if (count := self._folder.steps_at_end()) > step:
                        start = count if has_earlier else None
                        raise gap(self._folder, step, "summary.json counts more batches", start)
                    return False
            deadline.check()
            time.sleep(POLL_SECONDS)
        return True

    def delivered(self) -> None:
        """A folder keeps no record of its readers."""

    def close(self) -> None:
        self._prefetcher.shutdown()
