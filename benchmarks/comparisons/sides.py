"""Runs Batchmill's side and the peers', each in a process of its own, and lets them take turns."""

import atexit
import json
import os
import signal
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from comparisons.environments import BENCHMARKS, python_of

MEASURE = str(BENCHMARKS / "measure")
DATA = os.environ.get("BATCHMILL_DATA")

Figures = dict[str, list[float]]


def measure(*command: str) -> Figures:
    """Runs a command that prints its figures as lines of JSON."""
    print("measuring:", *command[1:3], file=sys.stderr, flush=True)
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    figures: Figures = defaultdict(list)
    for line in lines.splitlines():
        _add(line, figures)
    return dict(figures)


def _add(line: str, figures: Figures) -> None:
    if line.startswith("{"):
        figure = json.loads(line)
        figures[figure["name"]] += figure["samples"]


@cache
def ours(*arguments: str) -> Figures:
    return measure(MEASURE, *arguments)


@cache
def graph_file() -> str:
    """The standard graph, for the peers."""
    file = BENCHMARKS / "target" / "graph.bin"
    file.parent.mkdir(exist_ok=True)
    ours("write-graph", str(file))
    return str(file)


def peer_command(environment: str, script: str, *arguments: str) -> tuple[str, ...]:
    return python_of(environment), str(Path(BENCHMARKS, "peers", script)), *arguments


class Side:
    """A process that ends a turn by printing "pass", and starts the next on reading a line."""

    def __init__(self, command: tuple[str, ...]) -> None:
        print("starting:", *command[1:3], file=sys.stderr, flush=True)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"BATCHMILL_TURNS": "1"},
        )
        atexit.register(self.close)

    def finish_turn(self, figures: Figures) -> bool:
        """Collects the figures of a turn. False if the process has ended with it."""
        assert self._process.stdout
        for line in self._process.stdout:
            if line == "pass\n":
                # Its other threads, such as a job's, would run on during the others' turns.
                self._process.send_signal(signal.SIGSTOP)
                return True
            _add(line, figures)
        if self._process.wait():
            raise subprocess.CalledProcessError(self._process.returncode, self._process.args)
        return False

    def start_turn(self, work: str = "") -> None:
        self._process.send_signal(signal.SIGCONT)
        print(work, file=self._process.stdin, flush=True)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._process.send_signal(signal.SIGCONT)
        self._process.communicate()


# A peer stays up for later comparisons, so that it loads its graph once.
_peer_side = cache(Side)


class Peer(NamedTuple):
    """One of the works that a script in ../peers offers."""

    command: tuple[str, ...]
    work: str

    def take_turn(self, figures: Figures) -> None:
        side = _peer_side(self.command)
        side.start_turn(self.work)
        if not side.finish_turn(figures):
            sys.exit(f"error: the peer {self.work} has ended early")

    def alone(self) -> Figures:
        figures: Figures = defaultdict(list)
        self.take_turn(figures)
        return figures

    def leave(self) -> None:
        _peer_side(self.command).close()


def graph_peer(environment: str, work: str) -> Peer:
    return Peer(peer_command(environment, f"with_{environment}.py", graph_file()), work)


@cache
def in_turns(arguments: tuple[str, ...], *peers: Peer) -> Figures:
    """Takes one of Batchmill's measurements. Each time that it passes, every peer runs a round."""
    figures: Figures = defaultdict(list)
    # Loading and warming up come first, so that the turns follow each other closely.
    for peer in peers:
        peer.alone()
    side = Side((MEASURE, *arguments))
    while side.finish_turn(figures):
        for peer in peers:
            peer.take_turn(figures)
        side.start_turn()
    return dict(figures)
