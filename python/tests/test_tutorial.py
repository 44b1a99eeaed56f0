"""Follows docs/tutorial.md: saves its files, runs its commands, and compares what they print."""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from broker import LAUNCHER, ROOT

pytestmark = pytest.mark.integration

PAGE = ROOT / "docs" / "tutorial.md"
BROKER_PORT, SERVER_PORT = "9092", "8090"
PATIENCE_SECONDS = 300
TRAINER_LINE = re.compile(r"step (\d+): (\d+) edges from members (\d+) to (\d+), AUC (\d\.\d\d)\n")


@dataclass
class Step:
    """A block of commands, with the files to save before it and the output shown after it."""

    files: dict[str, str]
    commands: str
    shown: list[str] = field(default_factory=list)


def steps_of(page: str) -> list[Step]:
    steps, files = [], {}
    for prose, language, block in re.findall(r"(.*?)^```(\w*)\n(.*?)^```$", page, re.M | re.S):
        if language == "sh":
            steps.append(Step(files, block))
            files = {}
        elif language == "text":
            steps[-1].shown.append(block)
        else:
            name = re.search(r"Save this as `(\S+)`:$", " ".join(prose.split()))
            assert name, f"the page does not say where to save this block:\n{block}"
            files[name[1]] = block
    assert not files, "no command follows the last file"
    return steps


def assert_shows(printed: str, shown: str, any_numbers: bool = False) -> None:
    """The page's lines were printed in that order. Three dots stand for any text."""
    lines = iter(printed.splitlines())
    for line in shown.splitlines():
        if line.strip() == "...":
            continue
        pattern = ".*".join(map(re.escape, line.split("...")))
        if any_numbers:
            pattern = re.sub(r"\d+", r"\\d+", pattern)
        assert any(re.fullmatch(pattern, each) for each in lines), (
            f"the page shows\n{line}\nbut the command printed\n{printed}"
        )


class Terminal:
    """Commands that run in the background, with their output in a file."""

    def __init__(self, commands: str, folder: Path, log: Path) -> None:
        self.log = log
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                ["bash", "-ec", commands],
                cwd=folder,
                env={**os.environ, "PATH": path},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )

    def wait_until(self, is_ready) -> str:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_ready(printed := self.log.read_text()):
            assert self.process.poll() is None, f"it ended early:\n{self.log.read_text()}"
            assert time.monotonic() < deadline, f"it got no further than:\n{printed}"
            time.sleep(0.1)
        return printed

    def finish(self) -> str:
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.log.read_text()
        return self.log.read_text()

    def stop(self) -> str:
        # Batchmill takes this like Ctrl-C, which the children of a background shell would ignore.
        self.process.terminate()
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
        return self.log.read_text()


class Reader:
    """Does what the page says, except that the broker and the server are on free ports."""

    def __init__(self, root: Path, cleanup: ExitStack) -> None:
        (root / "batchmill").symlink_to(LAUNCHER)
        self.folder = root / "tutorial"
        self.folder.mkdir()
        self.ports = {BROKER_PORT: "0", SERVER_PORT: "0"}
        self._cleanup = cleanup
        self._logs = (root / f"terminal-{number}.log" for number in range(100))

    def _with_ports(self, text: str) -> str:
        return re.sub("|".join(self.ports), lambda port: self.ports[port[0]], text)

    def start(self, step: Step) -> Terminal:
        for name, content in step.files.items():
            (self.folder / name).write_text(self._with_ports(content))
        *first, last = self._with_ports(step.commands).splitlines()
        if "--bootstrap-server" in last:
            # On a busy test machine, the broker can take longer than the default of 5 s.
            last += " -X request.timeout.ms=60000"
        # With exec, a signal reaches the command and not only its shell.
        terminal = Terminal("\n".join([*first, f"exec {last}"]), self.folder, next(self._logs))
        self._cleanup.callback(terminal.stop)
        return terminal

    def listen(self, step: Step, port_in_page: str, last_words: str) -> None:
        ready = self.start(step).wait_until(lambda printed: last_words in printed)
        port = self.ports[port_in_page] = re.search(r"127\.0\.0\.1:(\d+)", ready)[1]
        assert_shows(ready.replace(port, port_in_page), step.shown[0])

    def run(self, step: Step, any_numbers: bool = False) -> str:
        printed = self.start(step).finish()
        # Flink's UI takes the first free port.
        assert_shows(
            re.sub(r"(http://127.0.0.1):\d+", r"\1:8081", printed), step.shown[0], any_numbers
        )
        return printed


@pytest.fixture
def reader(tmp_path):
    with ExitStack() as cleanup:
        yield Reader(tmp_path, cleanup)


def trained_edges(printed: str) -> int:
    return sum(int(line[2]) for line in TRAINER_LINE.finditer(printed))


def test_the_tutorial_goes_from_a_data_frame_to_recommendations(reader):
    *training, server, newest, recommend = steps_of(PAGE.read_text())
    install, *on_files, train, broker, history, job, trainer, newcomers = training
    # Installing needs a network, so the environment of the tests stands in for this step.
    assert "pip install '../python[pyg]'" in install.commands

    for step in on_files:
        reader.run(step)
    drawn = (reader.folder / "pair.svg").read_text()
    assert drawn == PAGE.with_name("tutorial-pair.svg").read_text(), f"copy it from {reader.folder}"
    before, after = map(float, re.findall(r"training: (.*)", reader.run(train, any_numbers=True)))
    shown_before, shown_after = map(float, re.findall(r"training: (.*)", train.shown[0]))
    assert before == pytest.approx(shown_before, abs=0.1)
    assert after == pytest.approx(shown_after, abs=0.03)

    reader.listen(broker, BROKER_PORT, "topics.\n")
    reader.run(history)
    running_job = reader.start(job)
    running_job.wait_until(lambda printed: "Running." in printed)
    running_trainer = reader.start(trainer)
    caught_up = running_trainer.wait_until(lambda printed: trained_edges(printed) >= 4000)
    reader.run(newcomers)
    running_trainer.wait_until(lambda printed: trained_edges(printed) >= 5000)
    learned, counts = running_trainer.stop(), running_job.stop()

    # Windows follow the clock, so the live batches are cut differently in every run.
    _, shown_later, shown_counts = newcomers.shown
    assert_shows(learned, trainer.shown[0] + shown_later, any_numbers=True)
    assert_shows(counts, job.shown[0] + shown_counts, any_numbers=True)
    batches = TRAINER_LINE.findall(learned)
    assert [int(batch[0]) for batch in batches] == list(range(len(batches)))
    assert (trained_edges(caught_up), trained_edges(learned)) == (4000, 5000)
    assert f"accepted 5,000, skipped 2, rejected 0, late 0, batches {len(batches)}," in counts
    later = TRAINER_LINE.findall(learned[len(caught_up) :])
    assert all(int(lowest) >= 600 for _, _, lowest, _, _ in later)
    assert sum(int(edges) * float(auc) for _, edges, _, _, auc in later) / 1000 > 0.8

    reader.listen(server, SERVER_PORT, "Ready.\n")
    reader.run(newest)
    recommended = reader.run(recommend, any_numbers=True)
    assert_shows(recommended, recommend.shown[0].splitlines()[0])
    # The weights depend on how the windows fell. By chance, one in 20 would be of the circle.
    assert re.findall(r"\d+", recommended.partition("circles:")[2]).count("3") >= 4
