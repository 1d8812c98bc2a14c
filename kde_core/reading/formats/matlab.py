"""The variables of a MATLAB .mat file, versions 5 to 7, as MathWorks' "MAT-File Format" describes them.

A file is a row of elements, each a type, a size and a content. An array's content is again a row of elements: flags,
dimensions, a name, and then values or further arrays. SciPy's reader does not run in the page.
"""

import math
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from kde_core.errors import InputError
from kde_core.reading.formats.arrays import Array, Unreadable, Variable, Variables
from kde_core.reading.limits import check_bytes, check_cells, check_trials

HEADER_BYTES = 128
COMPRESSED = 15
NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
CHARACTERS = {1: "latin-1", 2: "latin-1", 4: "utf-16", 16: "utf-8", 17: "utf-16", 18: "utf-32"}
CELL, STRUCT, CHAR, OPAQUE = 1, 2, 4, 17
NOT_READ = {3: "a MATLAB object", 5: "a sparse matrix", 16: "a function handle", 18: "a MATLAB object"}
COMPLEX = 0x800
FROM_OBJECT = "In MATLAB, save it with writetable, or as a plain vector or matrix."
IN_A_GRID = Unreadable("cells or structures in both rows and columns", "Save one row or column of them.")

Fields = dict[str, Variable]
"""What an array holds, by the ending that each part adds to the array's name: "", ".field" or "{2}"."""


def read_mat(data: bytes) -> Variables:
    """A variable or field that cannot be read is named, and hides no other."""
    order = "<" if data[126:128] == b"IM" else ">"
    variables: Fields = {}
    unpacked = 0
    for kind, content in _elements(memoryview(data)[HEADER_BYTES:], order):
        if kind == COMPRESSED:
            (size,) = struct.unpack_from(f"{order}I", zlib.decompressobj().decompress(content[:4096], 8), 4)
            unpacked += size
            check_bytes(unpacked, "Unpacked, the .mat file is")
            # One byte more than there should be, so that zlib reaches the checksum.
            content = memoryview(zlib.decompressobj().decompress(content, size + 9))[8:]
        name, fields = _array(content, order)
        if name:  # The unnamed array holds the inner state of objects, which is not data.
            variables |= {name + ending: value for ending, value in fields.items()}
    return variables


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, position)
        if kind >> 16:  # A small element: type and size share four bytes, and the content fills the other four.
            yield kind & 0xFFFF, data[position + 4 : position + 8][: kind >> 16]
            position += 8
            continue
        if position + 8 + size > len(data):
            raise InputError("The .mat file is cut short. Save or copy it again.")
        yield kind, data[position + 8 : position + 8 + size]
        position += 8 + size + (0 if kind == COMPRESSED else -size % 8)


def _array(data: memoryview, order: str) -> tuple[str, Fields]:
    """An array's name, and what it holds."""
    if not data:
        return "", {"": np.empty(0)}
    parts = _elements(data, order)
    (flags,) = struct.unpack_from(f"{order}I", next(parts)[1])
    kind = flags & 0xFF
    if kind == OPAQUE:  # A table, string, datetime or the like has no dimensions here, but the name of its class.
        name, _, what = (_name(next(parts)[1]) for _ in range(3))
        return name, {"": Unreadable(f"a MATLAB {what}", FROM_OBJECT)}
    dimensions = next(parts)[1]
    shape, name = struct.unpack(f"{order}{len(dimensions) // 4}I", dimensions), _name(next(parts)[1])
    if kind in NOT_READ or flags & COMPLEX:
        return name, {"": Unreadable(NOT_READ.get(kind, "complex numbers"))}
    if kind in (CELL, STRUCT):
        return name, _container(parts, shape, order, is_struct=kind == STRUCT)
    stored, content = next(parts)
    if kind == CHAR:
        return name, {"": texts(content, CHARACTERS[stored], shape[0], order)}
    return name, {"": np.frombuffer(content, order + NUMBERS[stored]).reshape(shape, order="F")}


def _name(content: memoryview) -> str:
    return bytes(content).partition(b"\0")[0].decode(errors="replace")


def texts(content: memoryview, encoding: str, rows: int, order: str) -> Array:
    """A text for each row of a matrix of characters."""
    ending = {"<": "-le", ">": "-be"}[order] if encoding in ("utf-16", "utf-32") else ""
    text = str(content, encoding + ending, "replace")
    check_cells(len(text))
    return np.array([text[row::rows].rstrip() for row in range(min(rows, len(text)))] or [""])


def _container(parts: Iterator[tuple[int, memoryview]], shape: Sequence[int], order: str, *, is_struct: bool) -> Fields:
    """A structure or a cell array. A cell array is like a structure with one field that has no name."""
    count, names = math.prod(shape), [""]
    if is_grid(shape):
        return {"": IN_A_GRID}
    if is_struct:
        (width,), packed = struct.unpack(f"{order}I", next(parts)[1]), next(parts)[1]
        names = [f".{_name(packed[start : start + width])}" for start in range(0, len(packed), width or 1)]
    check_trials(count)
    check_cells(count * len(names))
    items = [_array(next(parts)[1], order)[1] for _ in range(count * len(names))]
    return gathered({name: items[place :: len(names)] for place, name in enumerate(names)})


def is_grid(shape: Sequence[int]) -> bool:
    return sum(length > 1 for length in shape) > 1


def gathered(items: Mapping[str, Sequence[Fields]]) -> Fields:
    """The items of each field, joined where they go together and numbered where they do not."""
    fields: Fields = {}
    for name, own in items.items():
        is_struct = bool(name)
        alike = all(item.keys() == own[0].keys() for item in own)
        for ending in dict.fromkeys(ending for item in own for ending in item):
            if alike and (joined := _joined([item[ending] for item in own], is_struct=is_struct)) is not None:
                fields[name + ending] = joined
            else:
                mark = "({})" if is_struct else "{{{}}}"
                fields |= {mark.format(n) + name + ending: one[ending] for n, one in enumerate(own, 1) if ending in one}
    return fields


def _joined(values: list[Variable], *, is_struct: bool) -> Variable | None:
    """The items of a cell array, or of one field, as one variable: single values as a vector, vectors as trials.

    A field whose vectors have one length is a matrix. None if the items do not go together.
    """
    if len(values) == 1 or all(isinstance(value, Unreadable) for value in values):
        return values[0]
    vectors = [v.ravel() for v in values if isinstance(v, np.ndarray) and v.size in (0, max(v.shape))]
    if len(vectors) < len(values):
        return None
    lengths, kinds = set(map(len, vectors)), {vector.dtype.kind for vector in vectors if len(vector)}
    if "U" in kinds:
        return np.array([str(vector[0]) if len(vector) else "" for vector in vectors]) if max(lengths) == 1 else None
    return np.array(vectors) if lengths == {1} or (is_struct and len(lengths) == 1) else list(vectors)
