"""Spares the page from compiling the methods that dataclasses generate, which is a tenth of its start-up.

The build imports the app once and keeps that code by its source text. Text that is not found is compiled as usual.
"""

import dataclasses
import marshal
from pathlib import Path
from types import CodeType
from typing import Any

_STORE = Path(__file__).with_name("generated.marshal")
_CODE: dict[str, CodeType] = marshal.loads(_STORE.read_bytes()) if _STORE.exists() else {}


def _execute(source: str, *scopes: Any) -> None:
    if source not in _CODE:
        _CODE[source] = compile(source, "<string>", "exec")
    exec(_CODE[source], *scopes)


def install() -> None:
    """Have the dataclasses module find this `exec` before the built-in one."""
    vars(dataclasses)["exec"] = _execute


def save() -> None:
    """Store the code of every dataclass made since `install`."""
    _STORE.write_bytes(marshal.dumps(_CODE))
