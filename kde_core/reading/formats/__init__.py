"""Telling kinds of file by their first bytes, and handing each to its reader."""

import io
import zipfile
from importlib import import_module

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.formats.arrays import from_variables, load_npy, load_npz
from kde_core.reading.formats.matlab import load_mat
from kde_core.reading.formats.workbook import read_workbook
from kde_core.reading.limits import check_bytes
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.delimited import read_text

PACKAGES = {".xlsx": "openpyxl", ".mat": "mat4py"}
REFUSED = {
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


def required_package(data: bytes) -> str | None:
    """The optional package that reading these bytes will import, if any.

    >>> required_package(b"1 2 3") is None
    True
    """
    return PACKAGES.get(_file_type(data))


def read_sheet(data: bytes | str, options: ReadOptions) -> RawTable:
    """The cells of a file's content, or of text."""
    check_bytes(len(data))
    if isinstance(data, str):
        return read_text(data, options)
    for start, message in REFUSED.items():
        if data.startswith(start):
            raise InputError(message)
    file_type = _file_type(data)
    if not file_type:
        return read_text(_decoded(data, options.encoding), options)
    if file_type in PACKAGES:
        try:
            import_module(PACKAGES[file_type])
        except ImportError as error:
            raise InputError(f"Reading {file_type} files needs a package: pip install {PACKAGES[file_type]}") from error
    try:
        return _read_binary(data, file_type, options)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Zip, XML and binary parsers each have their own ways to fail on a damaged file.
        raise InputError(
            f"The {file_type} file is damaged ({quoted(str(error))}). Save it again, or as CSV."
        ) from error


def _file_type(data: bytes) -> str:
    if data.startswith(b"PK\x03\x04"):
        return ".xlsx" if b"xl/workbook.xml" in data else ".npz" if b".npy" in data[:400] else ".zip"
    if data.startswith(b"MATLAB 5") and data[126:128] in (b"IM", b"MI"):
        return ".mat"
    return ".npy" if data.startswith(b"\x93NUMPY") else ""


def _read_binary(data: bytes, file_type: str, options: ReadOptions) -> RawTable:
    if file_type == ".mat":
        variables, notes = load_mat(data)
        return from_variables(variables, options.sheet, notes)
    if file_type == ".npy":
        return from_variables(load_npy(io.BytesIO(data), ""), options.sheet)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file is")
    if file_type == ".zip":
        raise InputError(
            "This is a zip archive, or a spreadsheet other than .xlsx. Unpack it, or save it as .xlsx or CSV."
        )
    return read_workbook(data, options) if file_type == ".xlsx" else from_variables(load_npz(data), options.sheet)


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
