"""Results as files: versioned JSON, and Python code that makes them again."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core import __version__
from kde_core.views.registry import reading_options

if TYPE_CHECKING:
    from kde_core.report.model import Report


FORMAT_VERSION = 1


def to_json(report: "Report") -> str:
    """The results at full precision, with the settings, the notes and the library's version."""
    document = {
        "format": "kde-core-result",
        "version": FORMAT_VERSION,
        "library_version": __version__,
        "view": report.view,
        "settings": report.options,
        "automatic": {name: value for name, value in report.automatic.items() if report.options.get(name, 0) is None},
        "notes": report.notes,
        "methods": report.methods,
        **report.results(),
    }
    return json.dumps(_plain(document), allow_nan=False, separators=(",", ":"))


def python_code(report: "Report", files: Sequence[str] = ()) -> str:
    """A script that reads the files and reproduces the report's numbers. Without files it reads data.txt."""
    paths = [f"Path({name!a})" for name in files or ["data.txt"]]
    source = paths[0] if len(paths) == 1 else f"[{', '.join(paths)}]"
    body = report.code()
    lines = [
        f"# Written by kde_core {__version__}." + ("" if files else " Save your data as data.txt in this folder."),
        "from pathlib import Path",
        "",
        *(["import numpy as np"] if "np." in body else []),
        "import kde_core as kc",
        "",
        f"table = {call('kc.read_table', source, **reading_options(report.options))}",
        body.strip("\n"),
    ]
    return "\n".join(lines) + "\n"


class Code(str):
    """Python source, which ``call`` leaves unquoted."""

    def __repr__(self) -> str:
        return str(self)


def call(function: str, *arguments: str, **keywords: Any) -> str:
    r"""The source of a call. Arguments are source already; keywords are values, left out when ``None``.

    >>> print(call("table.samples", column="a'); import os\n", group=None))
    table.samples(column="a'); import os\n")
    """
    parts = [*arguments, *(f"{name}={_literal(value)}" for name, value in keywords.items() if value is not None)]
    return f"{function}({', '.join(parts)})"


def _literal(value: Any) -> str:
    plain = _plain(value)
    return ascii(value if isinstance(value, Code) else tuple(plain) if isinstance(value, tuple) else plain)


def _plain(value: Any) -> Any:
    """Lists, dicts and Python scalars, with ``None`` for numbers that are not finite."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "f" and np.isfinite(value).all():
            return value.tolist()
        return _plain(value.tolist())
    if isinstance(value, np.generic):
        return _plain(value.item())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "items"):
        return {str(name): _plain(item) for name, item in value.items()}
    return None if isinstance(value, float) and not np.isfinite(value) else value
