"""The variables of a version 4 .mat file, which instruments still write: each a header, a name and the values."""

import re
import struct

import numpy as np

from kde_core.reading.formats.arrays import Unreadable, Variable, Variables

# A type, the rows, the columns, a flag for complex values and the length of the name; in either byte order.
START = re.compile(
    rb"(?s)(?:[\0-\x34]\0{3}.{8}[\0\x01]\0{3}.\0{3}|\0\0[\x03\x04].{9}\0{3}[\0\x01]\0{3}.)[A-Za-z][ -~]*\0"
)
TYPES = ("f8", "f4", "i4", "i2", "u2", "u1")
TEXT, SPARSE = 1, 2


def is_mat4(data: bytes) -> bool:
    return bool(START.match(data))


def read_mat4(data: bytes) -> Variables:
    """The tens of a variable's type code give the type of its values, and the units its kind."""
    order = ">" if data[2] else "<"
    variables: dict[str, Variable] = {}
    position = 0
    while position < len(data):
        code, rows, columns, imaginary, length = struct.unpack_from(f"{order}5I", data, position)
        name = data[position + 20 : position + 20 + length].rstrip(b"\0").decode("latin-1")
        position += 20 + length
        values = np.frombuffer(data, order + TYPES[code // 10 % 10], rows * columns, position)
        position += values.nbytes * (2 if imaginary else 1)
        if imaginary or code % 10 == SPARSE:
            variables[name] = Unreadable("complex numbers" if imaginary else "a sparse matrix")
        elif code % 10 != TEXT:
            variables[name] = values.reshape((rows, columns), order="F")
    return variables
