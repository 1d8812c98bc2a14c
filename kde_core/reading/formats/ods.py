"""An .ods workbook, through python-calamine."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field

from kde_core.errors import InputError
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.formats.workbook import Row, Worksheet, read_workbook
from kde_core.reading.limits import check_cells
from kde_core.reading.options import ReadOptions

TABLE = re.compile(rb"<table:table\s")
ROW = re.compile(rb"<table:table-row(?![\w-])([^>]*)")
ROWS, COLUMNS = (re.compile(rb"number-%s-repeated\s*=\s*.\+?(\d+)" % what) for what in (b"rows", b"columns"))
HIDDEN = re.compile(rb"visibility=.(?:collapse|filter)")
DURATION = re.compile(r"^PT(\d+)H(\d+)M([\d.]+)S$")
UNSAVED = re.compile(rb"<table:table-cell(?![^>]*office:(?:\w+-)?value=|[^>]*value-type=.string)[^>]*table:formula")


@dataclass
class Outline:
    """How far the filled cells of a sheet reach, and the rows of `Worksheet`."""

    height: int = 0
    width: int = 0
    hidden: list[int] = field(default_factory=list)
    unsaved: list[int] = field(default_factory=list)


def read_ods(data: bytes, options: ReadOptions) -> RawTable:
    """calamine expands every sheet on opening, so all are measured first."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise InputError("The workbook has a password. Save it without one, or as CSV.")
        outlines = [_outline(table) for table in TABLE.split(archive.read("content.xml"))[1:]]
    check_cells(sum(outline.height * outline.width for outline in outlines))
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def rows(name: str) -> Iterator[Row]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is None:
            return
        blank, margin = [""] * sheet.width, [None] * sheet.start[1]
        for row in sheet.iter_rows(preserve_errors=True):
            yield () if row == blank else margin + list(map(_value, row))

    def load(name: str) -> Worksheet:
        outline = outlines[book.sheet_names.index(name)]
        return Worksheet(rows(name), outline.hidden, outline.unsaved)

    visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in book.sheets_metadata}
    return read_workbook(visible, rows, load, options)


def _value(cell: object) -> object:
    """As other workbooks give it. calamine has whole numbers as floats, and leaves times past 24 hours as written."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if isinstance(cell, str):
        return DURATION.sub(r"\1:\2:\3", cell) if cell.startswith("PT") else cell or None
    return getattr(cell, "value", cell)  # An error such as #DIV/0!.


def _outline(table: bytes) -> Outline:
    """A few bytes may repeat a row a million times. Empty rows and cells after the last filled ones cost nothing."""
    outline, passed = Outline(), 0
    parts = ROW.split(table[: table.rfind(b"</table:table>")])
    tags = {tag: (ROWS.search(tag), HIDDEN.search(tag)) for tag in set(parts[1::2])}
    has_formulas = b"table:formula" in table
    for tag, row in zip(parts[1::2], parts[2::2], strict=True):
        repeated, hidden = tags[tag]
        first, passed = passed + 1, passed + (int(repeated[1]) if repeated else 1)
        last = max(row.rfind(b"office:"), row.rfind(b"table:formula")) if has_formulas else row.rfind(b"office:")
        if last < 0:
            continue
        filled = row[: row.find(b">", last)]
        width = filled.count(b"<table:") + sum(map(int, more := COLUMNS.findall(filled))) - len(more)
        outline.height, outline.width = passed, max(outline.width, width)
        check_cells(passed * outline.width)
        if hidden:
            outline.hidden += range(first, passed + 1)
        if has_formulas:
            outline.unsaved += [*range(first, passed + 1)] * len(UNSAVED.findall(row))
    return outline
