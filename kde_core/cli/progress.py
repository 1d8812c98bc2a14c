"""Progress on standard error, for work that takes long."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PATIENCE = 1.0
PATIENCE_IN_LOGS = 5.0


@contextmanager
def progress() -> Iterator[tuple[Callable[[str], None], Callable[[float], None]]]:
    """Gives a function that names the present stage, and one for its share done. Quick work prints nothing.

    A terminal shows one line with the time so far, and is left clean. A log gets a line for each slow stage.
    """
    stages, done, start, terminal = ["Starting"], threading.Event(), time.monotonic(), sys.stderr.isatty()
    shares = [0.0]

    def announce(stage: str) -> None:
        stages.append(stage)
        shares.append(0.0)

    def watch() -> None:
        shown, pause = "", PATIENCE if terminal else PATIENCE_IN_LOGS
        while not done.wait(pause):
            line = f"{stages[-1]}..."
            if terminal:
                line += f"{f' {shares[-1]:.0%},' if shares[-1] else ''} {time.monotonic() - start:.0f} s"
            if line != shown:
                sys.stderr.write("\r" + line.ljust(len(shown)) if terminal else line + "\n")
                sys.stderr.flush()
            shown, pause = line, 0.25
        if terminal and shown:
            sys.stderr.write("\r" + " " * len(shown) + "\r")

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield announce, shares.append
    finally:
        done.set()
        watcher.join()
