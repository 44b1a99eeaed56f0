import os
import shutil
import tempfile
import weakref
from pathlib import Path


class ScratchFolder:
    """A temporary folder that goes when it is closed, nothing refers to it, or Python ends.

    It is named and locked like the job's own temporary folders, so if Python is killed, the next
    job deletes it.
    """

    def __init__(self) -> None:
        import fcntl  # Not at the top, so that the package can be imported on Windows.

        root = Path(tempfile.mkdtemp(prefix="batchmill-"))
        lock = os.open(root / "batchmill-temporary.lock", os.O_WRONLY | os.O_CREAT, 0o600)
        self._delete = weakref.finalize(self, _delete, root, lock, os.getpid())
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX)
        except OSError:
            pass  # The job leaves the folder alone as long as the file is empty.
        else:
            os.write(lock, f"process {os.getpid()}".encode())
        # Reading the lock file, as a copy of its folder would, releases the lock.
        self.path = root / "job"
        self.path.mkdir()

    def close(self) -> None:
        self._delete()

    def __getstate__(self) -> dict[str, object]:
        """A copy, such as a DataLoader worker's, does not own the folder."""
        return {"path": self.path, "_delete": _do_nothing}


def _do_nothing() -> None:
    pass


def _delete(root: Path, lock: int, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(root, ignore_errors=True)
        os.close(lock)
