"""Results as files: versioned JSON, arrays, and Python code that makes them again."""

import io
import json
import os
from collections.abc import Sequence

import numpy as np

from kde_core.arrays import Floats, chunks
from kde_core.errors import InputError
from kde_core.report.code import call, plain_values
from kde_core.report.model import Report
from kde_core.report.settings import reading_options
from kde_core.version import __version__

FORMAT_VERSION = 1
TRANSFORMED_VERSION = 4
"""In versions 1 to 3, widths, heights and areas are in the data's units, or in decades if the settings say ``log``. On
an asinh axis or a projected map they are not."""


def to_json(report: Report) -> str:
    """The results at full precision, with the settings, the notes and the library's version."""
    document = {
        "format": "kde-core-result",
        "version": FORMAT_VERSION,
        "library_version": __version__,
        "view": report.view,
        "settings": report.options,
        "automatic": {name: value for name, value in report.automatic.items() if report.options.get(name, 0) is None},
        "findings": report.findings,
        "questions": [{"text": question, "answers": question.answers} for question in report.questions],
        "notes": report.notes,
        "methods": report.methods,
        **report.results(),
    }
    # Long arrays are written apart, and a random mark, which no text of the user's holds, keeps their place.
    mark, arrays = os.urandom(16).hex(), []

    def set_aside(array: Floats) -> str:
        arrays.append(array)
        return mark

    frame = json.dumps(plain_values(document, set_aside), allow_nan=False, separators=(",", ":")).split(f'"{mark}"')
    pieces = frame[:1]
    for array, text in zip(arrays, frame[1:], strict=True):
        pieces += [*_pieces(array), text]
    return "".join(pieces)


def _pieces(array: Floats) -> list[str]:
    """An array's JSON, with null for what is not finite. msgspec writes a float ten times as quickly as json."""
    from msgspec.json import encode

    parts = [encode(part.tolist()).decode()[1:-1] for part in chunks(array)]
    return ["[", parts[0], *(piece for part in parts[1:] for piece in (",", part)), "]"]


def to_npz(report: Report) -> bytes:
    """The report's arrays as a file that ``np.load`` opens without pickles."""
    if report.arrays is None:
        raise InputError("This result has no matrix to save as .npz.")
    buffer = io.BytesIO()
    np.savez(buffer, **report.arrays())
    return buffer.getvalue()


def python_code(report: Report, files: Sequence[str] = (), *, example: str | None = None) -> str:
    """A script that reads the files and reproduces the report's numbers. Without files it reads data.txt.

    The files of a built-in ``example`` are on no disk, so it takes them from the library.
    """
    paths = [f"Path({name!a})" for name in files or ["data.txt"]]
    source = paths[0] if len(paths) == 1 else f"[{', '.join(paths)}]"
    paths_import, imports = ["from pathlib import Path", ""], ["import kde_core as kc"]
    if example and files:
        source = f"list(EXAMPLES[{example!a}].files)"
        paths_import, imports = [], [*imports, "from kde_core.examples import EXAMPLES"]
    body = report.code()
    lines = [
        f"# Written by kde_core {__version__}." + ("" if files else " Save your data as data.txt in this folder."),
        *paths_import,
        *(["import numpy as np"] if "np." in body else []),
        *imports,
        "",
        f"table = {call('kc.read_table', source, **reading_options(report.options))}",
        body.strip("\n"),
    ]
    return "\n".join(lines) + "\n"
