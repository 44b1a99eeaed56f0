"""Finds the `batchmill` command, and runs a job with it."""

import os
import shutil
import signal
import subprocess
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from batchmill._errors import JobError, SettingError

_WRONG_SETTING = 2
_SECONDS_TO_STOP = 30
_LINES_OF_A_CRASH = 20


def find_launcher() -> str:
    given = os.environ.get("BATCHMILL")
    path = Path(given or "batchmill").expanduser()
    if given and path.is_dir():
        path = path / "batchmill"
    # A Path drops the "./" that tells a file from a name on the PATH.
    if found := shutil.which(path.absolute() if given and path.is_file() else path):
        return found
    problem = (
        f"the environment variable BATCHMILL is {given!r}, which is no command"
        if given
        else "there is no command `batchmill` on the PATH"
    )
    raise JobError(
        f"{problem}. Sampling runs in Java, 17 or later, and is not part of this package. "
        "Clone Batchmill's repository or unpack its archive, and set BATCHMILL to the script "
        "`batchmill` at its top, or link that script into a folder on the PATH"
    )


def run(launcher: str, job: Path, on_line: Callable[[str], None]) -> None:
    """Runs a job to its end in place of any earlier run, and passes on what it prints."""
    last_lines: deque[str] = deque(maxlen=_LINES_OF_A_CRASH)
    error: list[str] = []
    try:
        # In a session of its own, the launcher can be ended together with a build that it runs.
        process = subprocess.Popen(
            [launcher, "run", "--overwrite", job],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as cause:
        raise JobError(f"cannot start {launcher}: {cause.strerror}") from None
    with process:
        try:
            for line in process.stdout or ():
                last_lines.append(line)
                if error or line.startswith("error: "):
                    error.append(line)
                else:
                    on_line(line.rstrip("\n"))
            status = process.wait()
        except BaseException:
            _stop(process)
            raise
    if status != 0:
        message = "".join(error).removeprefix("error: ").strip()
        crash = f"{launcher} ended with the status {status}, after:\n{''.join(last_lines)}"
        raise (SettingError if status == _WRONG_SETTING and error else JobError)(message or crash)


def _stop(process: "subprocess.Popen[str]") -> None:
    """Lets the job delete its working files, unless that takes long or is interrupted too."""
    try:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_SECONDS_TO_STOP)
    finally:
        # macOS denies the permission once only dead processes are left in the group.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
