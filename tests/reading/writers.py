"""Small files of each format, made in memory."""

import datetime
import gzip
import io
import json
import struct
import tempfile
import zipfile
from pathlib import Path

import mat4py
import numpy as np
import openpyxl
import xlwt

SPREADSHEET = "application/vnd.oasis.opendocument.spreadsheet"


def saved(save, *arrays, **named):
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return stream.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def xlsx(hidden=(), **sheets):
    """`hidden` holds names of sheets, and row numbers."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for number, row in enumerate(rows, 1):
            sheet.append(row)
            if number in hidden:
                sheet.row_dimensions[number].hidden = True
    return saved(book.save)


def xls(hidden=(), **sheets):
    book = xlwt.Workbook()
    formats = {datetime.datetime: "yyyy-mm-dd hh:mm", datetime.time: "hh:mm:ss", datetime.timedelta: "[h]:mm:ss"}
    styles = {kind: xlwt.easyxf(num_format_str=text) for kind, text in formats.items()}
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for number, row in enumerate(rows):
            sheet.row(number).hidden = number + 1 in hidden
            for column, value in enumerate(row):
                days = value / datetime.timedelta(days=1) if isinstance(value, datetime.timedelta) else value
                sheet.write(number, column, days, styles.get(type(value), xlwt.Style.default_style))
    return saved(book.save)


def ods_cell(value, repeats=1):
    match value:
        case None:
            kind = ""
        case str() if value.startswith("="):
            kind = f'table:formula="of:{value}"'
        case str():
            kind = f'office:value-type="string" office:string-value="{value}"'
        case datetime.datetime():
            kind = f'office:value-type="date" office:date-value="{value.isoformat()}"'
        case datetime.time():
            kind = f'office:value-type="time" office:time-value="{value:PT%HH%MM%SS}"'
        case datetime.timedelta():
            hours, seconds = divmod(int(value.total_seconds()), 3600)
            kind = f'office:value-type="time" office:time-value="PT{hours}H{seconds // 60:02}M{seconds % 60:02}S"'
        case _:
            kind = f'office:value-type="float" office:value="{value!r}"'
    count = f' table:number-columns-repeated="{repeats}"' if repeats > 1 else ""
    return f"<table:table-cell {kind}{count}/>"


def ods_row(cells, repeats=1, hidden=False):
    state = "filter" if hidden else "visible"
    return (
        f'<table:table-row table:number-rows-repeated="{repeats}" table:visibility="{state}">{cells}</table:table-row>'
    )


def ods(hidden=(), **sheets):
    """A row may also be given as its XML."""
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="{"off" if name in hidden else "on"}">'
        + "".join(
            row if isinstance(row, str) else ods_row("".join(map(ods_cell, row or [None])), hidden=number in hidden)
            for number, row in enumerate(rows, 1)
        )
        + "</table:table>"
        for name, rows in sheets.items()
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "style", "manifest")
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>"
        '<style:style style:name="off" style:family="table"><style:table-properties table:display="false"/>'
        "</style:style></office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    entry = '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
    manifest = f"<manifest:manifest {spaces}>{entry}</manifest:manifest>"
    return zipped({"mimetype": SPREADSHEET, "content.xml": content, "META-INF/manifest.xml": manifest})


def mat(**variables):
    with tempfile.TemporaryDirectory() as folder:
        mat4py.savemat(str(path := Path(folder, "data.mat")), variables)
        return path.read_bytes()


def mat4(order="<", **variables):
    return b"".join(
        struct.pack(f"{order}5I", 1000 * (order == ">"), *np.shape(rows), 0, len(name) + 1)
        + f"{name}\0".encode()
        + np.array(rows, f"{order}f8").tobytes("F")
        for name, rows in variables.items()
    )


def text(rows):
    return "".join("\t".join(map(str, row)) + "\r\n" for row in rows)


def nested_json(rows):
    return json.dumps({"about": {"version": 2}, "data": [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]})


WRITERS = {
    ".txt": lambda rows: text(rows).encode("utf-16"),
    ".csv": lambda rows: text(rows).encode("cp1252"),
    ".txt.gz": lambda rows: gzip.compress(text(rows).encode()),
    ".json": lambda rows: nested_json(rows).encode(),
    ".xlsx": lambda rows: xlsx(data=rows),
    ".xls": lambda rows: xls(data=rows),
    ".ods": lambda rows: ods(data=rows),
    ".mat": lambda rows: mat(values=rows[1:]),
    ".v4.mat": lambda rows: mat4(values=rows[1:]),
    ".npy": lambda rows: saved(np.save, rows[1:]),
    ".npz": lambda rows: saved(np.savez_compressed, values=rows[1:]),
}
"""By the ending of a file's name: its content, from a header and rows of numbers."""
