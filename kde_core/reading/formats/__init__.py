"""The file formats. Each is told by its content, and gives one of its named tables with typed cells."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.content import Content, damage_named, loaded, start_of
from kde_core.reading.formats.arrays import Variables, from_variables, read_npy, read_npz
from kde_core.reading.formats.mat4 import is_mat4, read_mat4
from kde_core.reading.formats.matlab import read_mat
from kde_core.reading.formats.records import read_json
from kde_core.reading.formats.refused import OLE, ZIP, check_is_text, check_signature
from kde_core.reading.formats.workbook import read_ods, read_xls, read_xlsx
from kde_core.reading.limits import check_bytes
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.delimited import read_text


@dataclass(frozen=True)
class Format:
    """A kind of file: its name in messages, its signature and its reader."""

    name: str
    matches: Callable[[bytes], bool]
    read: Callable[[bytes, ReadOptions], RawTable]


GZIP = b"\x1f\x8b"
XLS_STREAMS = [f"{name}\0".encode("utf-16-le") for name in ("Workbook", "WORKBOOK", "Book")]
ODS_TYPE = re.compile(rb"(?s)(?!.{0,200}opendocument\.[^s]).*?content\.xml")
FORMATS = (
    Format(".xlsx", lambda data: data.startswith(ZIP) and b"xl/workbook.xml" in data, read_xlsx),
    Format(".xls", lambda data: data.startswith(OLE) and any(name in data for name in XLS_STREAMS), read_xls),
    Format(".ods", lambda data: data.startswith(ZIP) and bool(ODS_TYPE.match(data)), read_ods),
)
ARRAY_FORMATS: tuple[tuple[str, Callable[[bytes], bool], Callable[[bytes], Variables]], ...] = (
    (".mat", lambda data: data[124:128] in (b"\0\1IM", b"\1\0MI"), read_mat),
    (".mat", is_mat4, read_mat4),
    (".npz", lambda data: data.startswith(ZIP) and b".npy" in data[:400], read_npz),
    (".npy", lambda data: data.startswith(b"\x93NUMPY"), read_npy),
)
"""The formats that hold named arrays: the name, the signature and the reader of each."""
MAT73 = re.compile(rb"(?s)MATLAB 7\.3|.{124}\0\x02IM")


def unpacked(content: Content) -> bytes | str | Variables:
    """The variables of a file of arrays; of any other, the whole content, out of its gzip if it has one."""
    if MAT73.match(start_of(content, 128)):
        from kde_core.reading.formats.mat73 import read_mat73

        return read_mat73(content)
    data = loaded(content)
    if isinstance(data, str):
        return data
    if data.startswith(GZIP) and MAT73.match(data := _gunzipped(data)):
        return unpacked(data)
    for name, matches, read in ARRAY_FORMATS:
        if matches(data):
            with damage_named(name):
                _check_zip(data)
                return read(data)
    return data


def read_raw(data: bytes | str | Variables, options: ReadOptions) -> RawTable:
    """The cells of what `unpacked` gave."""
    if isinstance(data, str):
        return read_json(data, options) or read_text(data, options)
    if not isinstance(data, bytes):
        with damage_named("MATLAB or NumPy"):
            return from_variables(data, options.sheet)
    for each in FORMATS:
        if each.matches(data):
            with damage_named(each.name):
                _check_zip(data)
                return each.read(data, options)
    check_signature(data)
    text, encoding = _decoded(data, options.encoding)
    check_is_text(text)
    raw = read_json(text, options) or read_text(text, options)
    return raw if encoding.startswith("utf") else replace(raw, account=(*raw.account, f"as {encoding} text"))


def _gunzipped(data: bytes) -> bytes:
    """The content of a .gz file. Unpacking stops at the limit."""
    content = io.BytesIO()
    with damage_named(".gz"), gzip.open(io.BytesIO(data)) as stream:
        while content.write(stream.read(1 << 20)):
            check_bytes(content.tell(), "Unpacked, the file is")
    return content.getvalue()


def _check_zip(data: bytes) -> None:
    if data.startswith(ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file is")


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if not data:
        return "", "utf-8"
    if not encoding:
        from bs4.dammit import UnicodeDammit

        # Latin-1 fits any bytes, so no statistical guesser that happens to be installed is ever asked.
        found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
        return found.unicode_markup or "", found.original_encoding or "utf-8"
    try:
        return data.decode(encoding), encoding
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not {encoding} text. Name another encoding, or none.") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{quoted(encoding)} is not a text encoding. Try utf-8, utf-16 or cp1252.") from error
