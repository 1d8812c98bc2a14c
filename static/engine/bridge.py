"""The worker's side of Python: turns each message into a call of `app.handle`."""

import gc
import importlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import generated

WARMING_VALUES = 200  # Any small number serves.


class PackNeeded(BaseException):
    """A module is in a pack that is not loaded yet. Not an Exception, so that no handler on the way takes it."""


class DeferredFinder:
    """The last resort of `import`: asks the worker for the pack that holds the module."""

    def __init__(self, packs: dict[str, str]) -> None:
        self.packs = packs

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self.packs:
            raise PackNeeded(self.packs[name])


def start(deferred: str) -> None:
    """Import the app. `deferred` is JSON: for each module that loads on first use, the name of its pack."""
    sys.meta_path.append(DeferredFinder(json.loads(deferred)))
    generated.install()
    gc.disable()  # What imports make stays, so the collector need look at it neither now nor later.
    importlib.import_module("app")
    gc.freeze()
    gc.enable()


def warm_up() -> None:
    """Analyse made-up numbers, so that a snapshot also holds what a first answer imports and tabulates."""
    text = "\n".join(str(number**0.5) for number in range(WARMING_VALUES))
    request = {"action": "analyse", "view": "density", "options": {}}
    importlib.import_module("app").Session().handle(request, {"text": text})


def answer(request: str, attachments: Any, progress: Callable[[str, float | None], None]) -> str:
    """The app's answer to a request, both as JSON. `attachments` is a JavaScript Map."""
    contents = {name: _content(value) for name, value in attachments.items()}
    result = importlib.import_module("app").handle(json.loads(request), contents, progress)
    if isinstance(result, str):
        return result
    return json.dumps(result, allow_nan=False, separators=(",", ":"), default=lambda array: array.tolist())


def _content(value: Any) -> str | bytes | Path:
    return value if isinstance(value, str) else Path(value.path) if hasattr(value, "path") else value.to_bytes()
