"""What the examples share: their command line, and running the job."""

import argparse
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

LAUNCHER = Path(__file__).resolve().parents[1] / "batchmill"


def parser_of(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "-D", action="append", default=[], metavar="KEY=VALUE", help="a setting of the job file"
    )
    return parser


def run(script: str, settings: Iterable[str], **variables: object) -> None:
    """Runs the job file beside a script, with these variables in its environment."""
    words = [word for setting in settings for word in ("-D", setting)]
    job = subprocess.run(
        [LAUNCHER, "run", Path(script).with_suffix(".yaml"), *words],
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
    )
    if job.returncode != 0:
        raise SystemExit(job.returncode)


@contextmanager
def output_of(
    script: str, description: str, made_up: Callable[[], Iterable[str]] | None = None, suffix=""
) -> Iterator[Path]:
    """Runs the job file beside a script on the command line's input, and gives its output."""
    parser = parser_of(description)
    if made_up is None:
        parser.add_argument("input", type=Path)
    else:
        parser.add_argument("input", nargs="?", type=Path, help="made-up data without it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file, output = arguments.input, Path(scratch, "batches")
        if file is None:
            file = Path(scratch, f"made-up{suffix}")
            file.write_text("".join(f"{line}\n" for line in made_up()))
        run(script, arguments.D, INPUT=file.resolve(), OUTPUT=output)
        if not any(output.glob("test/*")):
            raise SystemExit(f"{file} gave too few usable records to hold any out for testing")
        yield output


@contextmanager
def broker() -> Iterator[str]:
    """Runs the development broker, and gives its address."""
    command = [LAUNCHER, "broker", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())
            if address is None:
                raise SystemExit("the broker did not start")
            yield address.group()
        finally:
            process.terminate()
