"""Spares the page from compiling regular expressions and the methods of dataclasses, a third of its imports' time.

The build imports the app once and keeps that code by its source text. Text that is not found is compiled as usual.
"""

import dataclasses
import marshal
import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_STORE = Path(__file__).with_name("generated.marshal")
_CODE: dict[object, Any] = marshal.loads(_STORE.read_bytes()) if _STORE.exists() else {}

_compiler = vars(re)["_compiler"]
_engine, _translate, _process_class = _compiler._sre, _compiler.compile, vars(dataclasses)["_process_class"]


def _execute(source: str, *scopes: Any) -> None:
    if source not in _CODE:
        _CODE[source] = compile(source, "<string>", "exec")
    exec(_CODE[source], *scopes)


def _pattern(source: str | bytes, flags: int = 0) -> Any:
    if (source, flags) not in _CODE:
        _, all_flags, code, *groups = _translate(source, flags)
        _CODE[source, flags] = all_flags, list(map(int, code)), *groups
    return _engine.compile(source, *_CODE[source, flags])


def _documented(cls: type, *options: Any) -> Any:
    cls.__doc__ = cls.__doc__ or cls.__name__  # or else its signature is worked out, to serve as one
    return _process_class(cls, *options)


def install() -> None:
    """Have both modules look here first. The compiler of patterns then hands back what it would give the engine."""
    vars(dataclasses).update(exec=_execute, _process_class=_documented)
    _compiler._sre = SimpleNamespace(**vars(_engine) | {"compile": lambda *parts: parts})
    _compiler.compile = _pattern


def save() -> None:
    """Store the code of every dataclass and pattern made since `install`."""
    _STORE.write_bytes(marshal.dumps(_CODE))
