import json
import sys
import warnings
from pathlib import Path
from typing import Any

from batchmill import _launcher
from batchmill._folder import Folder
from batchmill._job_file import JobFile
from batchmill._scratch import ScratchFolder
from batchmill._stream import BatchStream


class SampledStream(BatchStream):
    """The batches that `sample` has made.

    Attributes:
        job_file: The text of the job file that made them.
        folder: The temporary folder with that file and its tables. It lasts until `close`, or
            until no stream, pass or dictionary of this run is in use.
        counts: The feed's counts, over all splits.
    """

    def __init__(self, scratch: ScratchFolder, output: Path, split: str | None) -> None:
        super().__init__(output, split)
        # The source is what passes and dictionaries refer to, so it keeps the folder alive.
        self._source = _TemporaryOutput(output, split, scratch)
        self._scratch = scratch
        self._output = output
        self._split = split or "train"
        self.folder = scratch.path
        self.job_file = (scratch.path / "job.yaml").read_text(encoding="utf-8")
        self.counts: dict[str, Any] = json.loads((output / "summary.json").read_bytes())

    def split(self, name: str) -> "SampledStream":
        """Another split of the same run."""
        return SampledStream(self._scratch, self._output, name)

    def close(self) -> None:
        """Deletes the temporary folder, for all splits of this run."""
        self._scratch.close()

    def __enter__(self) -> "SampledStream":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if not self._output.is_dir():
            return f"<SampledStream {self._split!r}, closed>"
        return f"<SampledStream {self._split!r}, {self._source.step_count():,} batches>"


class _TemporaryOutput(Folder):
    def __init__(self, path: Path, split: str | None, scratch: ScratchFolder) -> None:
        super().__init__(path, split)
        self._scratch = scratch


def sample(
    edges: Any,
    *,
    split: str | None = None,
    name: str = "sample",
    progress: bool = True,
    **keys: Any,
) -> SampledStream:
    """Runs a graph feed on a table to its end, and returns the batches of one split.

    It runs the real job, through the command that the environment variable `BATCHMILL` names, or
    else `batchmill` on the `PATH`. The job's warnings become Python's.

    Args:
        edges: A DataFrame, an Arrow table, a dict of columns, a pair of arrays, or a file's path.
        split: The default is `train`. The result's `split` method gives the others.
        name: The feed's name. With `seed`, it is the root of all randomness.
        progress: Whether to print the job's progress to standard error.
        keys: The feed's keys with `_` for `-`, and the job's `seed`, `kernels`, `kafka` and
            `flink`. `targets` and `node_features` take tables too, and `{"table": ..., "fields":
            ...}` gives a table with an input's other keys.

    Raises:
        SettingError: The job has refused a key.
        JobError: There is no launcher, or the job has failed.
    """
    job = JobFile(name, edges, keys)
    launcher = _launcher.find_launcher()
    messages = _Messages(progress)
    scratch = ScratchFolder()
    try:
        for file, table in job.tables.items():
            messages.show(f"Writing {table.rows:,} rows to {file}")
            table.write(scratch.path / file)
        (scratch.path / "job.yaml").write_text(job.text, encoding="utf-8")
        try:
            _launcher.run(launcher, scratch.path / "job.yaml", messages.show)
        finally:
            for warning in messages.warnings:
                warnings.warn(warning, stacklevel=2)
        output = scratch.path / job.output
        stream = SampledStream(scratch, output, split)
        if stream.counts["rejected"]:
            warnings.warn(_rejections(output, stream.counts["rejected"]), stacklevel=2)
    except BaseException:
        scratch.close()
        raise
    return stream


class _Messages:
    def __init__(self, progress: bool) -> None:
        self._progress = progress
        self.warnings: list[str] = []

    def show(self, line: str) -> None:
        if line.startswith("warning: "):
            self.warnings.append(line.removeprefix("warning: "))
        elif self._progress:
            print(line, file=sys.stderr, flush=True)


def _rejections(output: Path, count: int) -> str:
    path = output / "rejected.jsonl"
    with path.open(encoding="utf-8") as file:
        first = json.loads(file.readline())
    return (
        f"the job rejected {count:,} of the rows, such as {first['position']}: "
        f"{first['reason']}. All are in {path}"
    )
