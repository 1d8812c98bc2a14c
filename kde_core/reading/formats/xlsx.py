"""An .xlsx workbook, through openpyxl."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.formats.workbook import Row, Worksheet, read_workbook
from kde_core.reading.options import ReadOptions

# When openpyxl streams values, it tells neither of hidden rows nor of formulas. These find them in a sheet's XML.
HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^>]* hidden="[1t])[^>]* r="(\d+)"')
FORMULA = re.compile(
    rb'<(?:\w+:)?c(?=[^>]* r="(?P<column>[A-Z]+)(?P<row>\d+)")(?P<attributes>[^>]*)>\s*'
    rb"<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v\b[^>]*>(?P<value>[^<\s]*))?"
)


def read_xlsx(data: bytes, options: ReadOptions) -> RawTable:
    import openpyxl

    with (
        warnings.catch_warnings(action="ignore"),  # About styles and extensions, which do not touch the values.
        closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        visible = {sheet.title: sheet.sheet_state == "visible" for sheet in book.worksheets}
        return read_workbook(visible, lambda name: _rows(book[name]), lambda name: _load(book[name], archive), options)


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # The size that a file claims for a sheet may be far off.
    yield from sheet.iter_rows(values_only=True)


def _load(sheet: Any, archive: zipfile.ZipFile) -> Worksheet:
    from openpyxl.utils import column_index_from_string

    xml = archive.read(sheet._worksheet_path)
    hidden = [int(row) for row in HIDDEN_ROW.findall(xml)] if b' hidden="' in xml else []
    formulas = list(FORMULA.finditer(xml)) if b"f>" in xml else []
    # Programs that cannot calculate save either nothing, or 0 for every formula with a request to recalculate.
    stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml") and all(f["value"] == b"0" for f in formulas)
    unsaved = [f for f in formulas if stale or not (f["value"] or b't="str"' in f["attributes"])]
    cells = {(int(f["row"]), column_index_from_string(f["column"].decode())) for f in unsaved}
    rows = _without(_rows(sheet), cells) if cells else _rows(sheet)
    return Worksheet(rows, hidden, [row for row, _ in cells])


def _without(rows: Iterable[Row], cells: set[tuple[int, int]]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        yield [None if (number, column) in cells else value for column, value in enumerate(row, 1)]
