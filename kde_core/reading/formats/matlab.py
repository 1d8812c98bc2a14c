"""The variables of a MATLAB .mat file (versions 5 to 7), through mat4py."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading import limits
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.formats.arrays import Array, Variable, from_variables
from kde_core.reading.options import ReadOptions

HEADER_BYTES = 128
COMPRESSED = 15
CELL_ARRAY = 1


def read_mat(data: bytes, options: ReadOptions) -> RawTable:
    """Each variable is loaded by itself, so that one of an unsupported type does not hide the others."""
    import mat4py

    order = "<" if data[126:128] == b"IM" else ">"
    variables: dict[str, Variable] = {}
    notes = []
    for element in list(_elements(data, order)):
        try:
            loaded = mat4py.loadmat(io.BytesIO(data[:HEADER_BYTES] + element))
        except Exception as error:  # mat4py signals unsupported content with many kinds of exception.
            reason = " ".join(str(error).split()).rstrip(".")
            text = f"The variable {quoted(_name(element, order))} cannot be read ({reason})."
            notes.append(Note("unreadable", f"{text} To use it, save it as a full vector or matrix."))
            continue
        for name, value in loaded.items():
            variables |= _flattened(name, value, is_cell=_class_and_size(element, order)[0] == CELL_ARRAY)
    return from_variables(variables, options.sheet, notes)


def _elements(data: bytes, order: str) -> Iterator[bytes]:
    """The file's variables, unpacked, while they stay within the limits."""
    position, unpacked, cells = HEADER_BYTES, 0, 0.0
    while position + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, position)
        element = data[position : position + 8 + size]
        position += 8 + size
        if position > len(data):
            raise InputError("The .mat file is cut short. Save or copy it again.")
        start = zlib.decompressobj().decompress(element[8:], 256) if kind == COMPRESSED else element
        length = 8 + struct.unpack_from(f"{order}I", start, 4)[0]
        unpacked, cells = unpacked + length, cells + _class_and_size(start, order)[1]
        limits.check_bytes(unpacked, "Unpacked, the .mat file is")
        limits.check_cells(cells)
        yield zlib.decompressobj().decompress(element[8:], length) if kind == COMPRESSED else element


def _class_and_size(element: bytes, order: str) -> tuple[int, float]:
    """From a variable's header: its class, and the number of values (at least one for eight bytes, if nested)."""
    if len(element) < 40:
        return 0, 0
    _, length, _, _, flags, _, _, _, rows, columns = struct.unpack_from(f"{order}10I", element)
    return flags & 0xFF, max(rows * columns if 6 <= flags & 0xFF <= 15 else 0, length / 8 - 20)


def _name(element: bytes, order: str) -> str:
    """A variable's name, which follows its dimensions."""
    (size,) = struct.unpack_from(f"{order}I", element, 28)
    match = re.search(rb"[A-Za-z]\w*", element[36 + size + -size % 8 :][:72])
    return match[0].decode() if match else "?"


def _flattened(name: str, value: Any, *, is_cell: bool) -> dict[str, Variable]:
    """Fields of structures become `name.field`; cells of vectors become lists of trials."""
    if isinstance(value, dict):
        found = (_flattened(f"{name}.{key}", item, is_cell=False) for key, item in value.items())
        return {key: item for variables in found for key, item in variables.items()}
    try:
        array = np.array(value)
        if array.dtype.kind != "O" and (not is_cell or array.dtype.kind == "U" or array.ndim == 1):
            return {name: array}
    except ValueError:  # Vectors of unequal lengths.
        pass
    try:
        return {name: [_vector(item) for item in value]}
    except (ValueError, TypeError):
        return {name: np.empty((0, 0, 0))}


def _vector(item: Any) -> Array:
    array = np.array(item, dtype=np.float64)
    if array.size and array.size != max(array.shape, default=1):
        raise ValueError("a matrix inside a cell")
    return array.ravel()
