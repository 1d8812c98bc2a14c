"""The file formats. Each is told by its first bytes, and gives one of its named tables with typed cells."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.formats.arrays import read_npy, read_npz
from kde_core.reading.formats.matlab import read_mat
from kde_core.reading.formats.workbook import read_xlsx
from kde_core.reading.limits import check_bytes
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.delimited import read_text


@dataclass(frozen=True)
class Format:
    """A kind of file: its name in messages, its signature, its reader, and the optional package that this imports."""

    name: str
    matches: Callable[[bytes], bool]
    read: Callable[[bytes, ReadOptions], RawTable]
    package: str = ""


_ZIP = b"PK\x03\x04"
FORMATS = (
    Format(".xlsx", lambda data: data.startswith(_ZIP) and b"xl/workbook.xml" in data, read_xlsx, "openpyxl"),
    Format(".mat", lambda data: data.startswith(b"MATLAB 5") and data[126:128] in (b"IM", b"MI"), read_mat, "mat4py"),
    Format(".npz", lambda data: data.startswith(_ZIP) and b".npy" in data[:400], read_npz),
    Format(".npy", lambda data: data.startswith(b"\x93NUMPY"), read_npy),
)
REFUSED = {
    _ZIP: "This is a zip archive, or a spreadsheet other than .xlsx. Unpack it, or save it as .xlsx or CSV.",
    b"\xd0\xcf\x11\xe0": "This is an old .xls workbook, or has a password. Save it as an unprotected .xlsx or as CSV.",
    b"MATLAB 7.3": "This is a version 7.3 .mat file (HDF5). In MATLAB, save it again with save(name, '-v7').",
    b"\x89HDF": "This is an HDF5 file, which cannot be read. Save the data as CSV, .npy or a version 7 .mat file.",
    b"\x1f\x8b": "This file is compressed with gzip. Unpack it first.",
    b"%PDF-": "This is a PDF. Copy the numbers from it and paste them.",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "This is a Python pickle, which is never loaded because it can run code. Save the data as .npy or CSV.",
    ),
}


def read_raw(data: bytes | str, options: ReadOptions) -> RawTable:
    """The cells of a file's content, or of text."""
    check_bytes(len(data))
    if isinstance(data, str):
        return read_text(data, options)
    for each in FORMATS:
        if each.matches(data):
            return _read_binary(each, data, options)
    for start, message in REFUSED.items():
        if data.startswith(start):
            raise InputError(message)
    return read_text(_decoded(data, options.encoding), options)


def _read_binary(kind: Format, data: bytes, options: ReadOptions) -> RawTable:
    if kind.package:
        try:
            import_module(kind.package)
        except ImportError as error:
            raise InputError(f"Reading {kind.name} files needs a package: pip install {kind.package}") from error
    try:
        if data.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file is")
        return kind.read(data, options)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Zip, XML and binary parsers each have their own ways to fail on a damaged file.
        raise InputError(
            f"The {kind.name} file is damaged ({quoted(str(error))}). Save it again, or as CSV."
        ) from error


def _decoded(data: bytes, encoding: str | None) -> str:
    try:
        return data.decode(encoding or "utf-8-sig")
    except LookupError as error:
        raise InputError(f"{quoted(str(encoding))} is not a text encoding. Try utf-8, utf-16 or cp1252.") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line} is not {encoding or 'UTF-8'} text. Save the file as UTF-8 (in Excel, “CSV UTF-8”), "
            "or name its encoding, such as cp1252 or utf-16."
        ) from error
