"""An .xls workbook, through xlrd, which also tells of hidden rows."""

import io
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from kde_core.errors import InputError
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.formats.workbook import Row, Worksheet, read_workbook
from kde_core.reading.options import ReadOptions

NUMBER, DATE, BOOLEAN, ERROR = 2, 3, 4, 5


def read_xls(data: bytes, options: ReadOptions) -> RawTable:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise InputError("The workbook has a password. Save it without one, or as CSV.") from error
        raise
    sheets = {sheet.name: sheet for sheet in book.sheets()}
    visible = {name: not sheet.visibility for name, sheet in sheets.items()}
    return read_workbook(visible, lambda name: _rows(sheets[name]), lambda name: _load(sheets[name]), options)


def _load(sheet: Any) -> Worksheet:
    return Worksheet(_rows(sheet), sorted(row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden))


def _rows(sheet: Any) -> Iterator[Row]:
    for row in range(sheet.nrows):
        cells = enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True))
        yield [
            (int(value) if value.is_integer() else value) if kind == NUMBER else _other(sheet, row, column)
            for column, (kind, value) in cells
        ]


def _other(sheet: Any, row: int, column: int) -> object:
    """The value of a cell that is no plain number, of the type that openpyxl would give."""
    import xlrd

    kind, value, book = sheet.cell_type(row, column), sheet.cell_value(row, column), sheet.book
    if kind == DATE:
        style = book.format_map[book.xf_list[sheet.cell_xf_index(row, column)].format_key].format_str
        if style.lower().startswith(("[h", "[m", "[s")):
            return timedelta(seconds=round(value * 86400, 3))
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        return moment.time() if 0 <= value < 1 else moment
    if kind == ERROR:
        return xlrd.error_text_from_code[value]
    return bool(value) if kind == BOOLEAN else value or None
