"""Keeps the results of build steps, safely for builds that run at once.

build.py loads this file before any dependency is installed, so it imports only the standard library.
"""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

KEPT_RESULTS = 6


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for sole use of the lock file `path`. The system frees it when its holder ends, however it ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                    break
                except PermissionError:
                    time.sleep(0.2)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def digest(parts: Iterable[str | bytes]) -> str:
    """A short name that changes when any of `parts` does."""
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:12]


def cached(step: Path, inputs: Iterable[str | bytes], make: Callable[[Path], object]) -> Path:
    """The folder under `step` that `make` filled for these inputs, on this call or an earlier one."""
    folder = step / digest(inputs)
    finished = folder.with_suffix(".finished")
    with locked(step / "lock"):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
        finished.write_text(time.ctime())
        for stale in sorted(step.glob("*.finished"), key=os.path.getmtime)[:-KEPT_RESULTS]:
            stale.unlink()
            shutil.rmtree(stale.with_suffix(""), ignore_errors=True)
    return folder
