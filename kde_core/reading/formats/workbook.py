"""One sheet of an .xlsx workbook, through openpyxl."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import Choice, listed, quoted
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.cells.words import kind_of
from kde_core.reading.limits import check_cells
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.console import cell_text
from kde_core.reading.text.delimited import read_rows

LAST_ROW = 1_048_576
ENOUGH_NUMBERS = 5


def read_xlsx(data: bytes, options: ReadOptions) -> RawTable:
    """The wanted sheet, or else the first with numbers. Line numbers are the sheet's row numbers."""
    import openpyxl

    with (
        warnings.catch_warnings(action="ignore"),  # About styles and extensions, which do not touch the values.
        closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
    ):
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        name = options.sheet or _first_with_numbers(sheets)
        if name not in sheets:
            raise InputError(f"The workbook has no sheet {quoted(str(name))}. Choose one of {listed(list(sheets))}.")
        raw = read_rows(list(islice(_rows(sheets[name]), options.skip, None)), options)
    picker = Choice("sheet", "Sheet", name, tuple((title, title) for title in sheets))
    return replace(
        raw, sheets=tuple(sheets), account=(f"sheet {quoted(name)}", *raw.account), choices=(picker, *raw.choices)
    )


def _rows(sheet: Any) -> Iterator[tuple[object, ...]]:
    """Rows only as long as their own cells, whatever size the file claims for the sheet."""
    sheet.reset_dimensions()
    cells = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(row)
        check_cells(cells)
        if number > LAST_ROW:
            raise InputError(f"The sheet has a row past {LAST_ROW:,}, so the workbook is damaged. Save it again.")
        yield row[: next((place for place in range(len(row), 0, -1) if row[place - 1] is not None), 0)]


def _first_with_numbers(sheets: dict[str, Any]) -> str:
    """A date or a version number on a sheet of notes does not count as data."""
    counts = {}
    for name, sheet in sheets.items():
        texts = (cell_text(value) for row in islice(_rows(sheet), 500) for value in row if value is not None)
        numbers = (text for text in texts if {"number", "time"} & {kind_of(text, "point"), kind_of(text, "comma")})
        counts[name] = len(list(islice(numbers, ENOUGH_NUMBERS)))
        if counts[name] == ENOUGH_NUMBERS:
            break
    return max(counts, key=counts.__getitem__)
