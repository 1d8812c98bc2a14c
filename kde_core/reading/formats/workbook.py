"""Workbooks of all three kinds, through python-calamine: the choice of a sheet, its cells, and notes on the rest."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, line_list, listed, quoted
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.cells.times import DAY
from kde_core.reading.cells.words import kind_of
from kde_core.reading.formats import outlines
from kde_core.reading.formats.outlines import Members, Outline
from kde_core.reading.limits import check_cells
from kde_core.reading.options import ALL, ReadOptions
from kde_core.reading.text.console import cell_text
from kde_core.reading.text.delimited import read_rows
from kde_core.wording import count_of

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

Row = Sequence[object]
ENOUGH_NUMBERS = 5  # More than the date and the version number that a sheet of notes may hold.
PROBED_ROWS = 500  # Enough to pass the settings that an instrument writes above its data.
ODS_DURATION = re.compile(r"^PT(\d+)H(\d+)M([\d.]+)S$")
PASSWORD = "The workbook has a password. Save it without one, or as CSV."
ONLY_VISIBLE = "To use only the visible rows, copy and paste them."

# Records of an .xls file, by their names in [MS-XLS].
XLS_PASSWORD = re.compile(rb"(?s)\x09\x08(?:\x10\0.{16}|\x08\0.{8})(?:\x86\0\0\0)?\x2f\0")  # BOF, then FilePass.
XLS_HIDDEN_ROW = re.compile(rb"(?s)\x08\x02\x10\0.{12}[\x20-\x3f\x60-\x7f\xa0-\xbf\xe0-\xff]\x01")  # Row, with fDyZero.
XLS_NUMBER_FORMAT = re.compile(rb"(?s)(\xe0\0[\x10\x14]\0.[\0\x01]).[\0\x01]")  # XF, up to its field ifmt.
FROM_1904 = re.compile(rb'\x22\0\x02\0\x01\0|date1904="[1t]')  # Date1904, or the same in .xlsx.


class SheetChoice(NamedTuple):
    """The sheet to read, the names of all that hold cells, and notes on the choice."""

    name: str
    names: list[str]
    notes: list[Note]


def read_xlsx(data: bytes, options: ReadOptions) -> RawTable:
    """calamine reads a sheet whole or not at all, so it gets only the first rows of those that are not picked."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {path: archive.read(path) for path in archive.namelist()}
    paths = outlines.xlsx_sheets(members)
    tops = members | {path: outlines.first_rows(members[path], PROBED_ROWS) for path in paths}
    book = _opened(_zipped(tops))
    pick = _pick(book, options)
    path = paths[book.sheet_names.index(pick.name)]
    sheet = outlines.without_stand_ins(members[path], members["xl/workbook.xml"])
    outline = outlines.xlsx_outline(sheet)
    members = tops | {path: sheet}
    rows = list(_rows(_opened(_zipped(members)), pick.name))
    if _has_clock_times(rows):
        members.pop("xl/styles.xml", None)
        _restore_early_dates(rows, _zipped(members), pick.name)
    return _table(rows, pick, outline, options)


def read_xls(data: bytes, options: ReadOptions) -> RawTable:
    """A sheet of this format has at most 65,536 rows of 256 cells, which is within the limit."""
    if XLS_PASSWORD.search(data):
        raise InputError(PASSWORD)
    book = _opened(data)
    pick = _pick(book, options)
    rows = list(_rows(book, pick.name))
    if _has_clock_times(rows):
        _restore_early_dates(rows, XLS_NUMBER_FORMAT.sub(b"\\1\0\0", data), pick.name)
    if XLS_HIDDEN_ROW.search(data):
        text = f"The workbook hides or filters out some rows. Any on this sheet were read. {ONLY_VISIBLE}"
        pick.notes.append(Note("sheets", text, weight="caution"))
    return _table(rows, pick, Outline(), options)


def read_ods(data: bytes, options: ReadOptions) -> RawTable:
    """calamine lays out every sheet on opening, so all are measured first."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise InputError(PASSWORD)
        measured = outlines.ods_outlines(archive.read("content.xml"))
    check_cells(sum(outline.height * outline.width for outline in measured))
    book = _opened(data)
    pick = _pick(book, options)
    return _table(list(_rows(book, pick.name)), pick, measured[book.sheet_names.index(pick.name)], options)


def picked(raw: RawTable, noun: str, name: str, names: Sequence[str], notes: Sequence[Note]) -> RawTable:
    """The table as one among the named ones of its file."""
    picker = Choice("sheet", noun.capitalize(), name, tuple((each, each) for each in names))
    return replace(
        raw,
        sheets=tuple(names),
        account=(f"{noun} {quoted(name)}", *raw.account),
        choices=(picker, *raw.choices),
        notes=(*raw.notes, *notes),
    )


def others_note(noun: str, name: str, others: Sequence[str], hidden: Sequence[str] = ()) -> list[Note]:
    """Names the other tables with numbers, if there are any, and offers the first."""
    if not others:
        return []
    text = f"Only the {noun} {quoted(name)} was read. There are numbers in {listed(others)} too"
    text += f" (hidden: {listed(hidden)})." if hidden else "."
    note = Note("sheets", text, answers={"Compare all as groups": {"sheet": ALL}})
    return [note.offering(f"Read {quoted(others[0])}", {"sheet": others[0]})]


def _zipped(members: Members) -> bytes:
    """A new archive. calamine refuses one whose two lists of members differ in a date, and real files do."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, content in members.items():
            archive.writestr(path, content)
    return stream.getvalue()


def _opened(data: bytes) -> "CalamineWorkbook":
    try:
        from python_calamine import load_workbook
    except ImportError as error:
        raise InputError("Reading a workbook needs a package: pip install python-calamine") from error
    return load_workbook(io.BytesIO(data))


def _pick(book: "CalamineWorkbook", options: ReadOptions) -> SheetChoice:
    """The wanted sheet, or else the first visible one with numbers."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}
    names = list(visible)
    # No sheet's name holds a colon. What follows one names a table within the sheet.
    if (wanted := str(options.sheet).partition(":")[0]) in visible and options.sheet:
        return SheetChoice(wanted, names, [])
    if options.sheet:
        raise InputError(f"The workbook has no sheet {quoted(str(options.sheet))}. Choose one of {listed(names)}.")
    counts = {name: _count_numbers(_rows(book, name)) for name in names}
    ranks = {name: (visible[name] and count > 0, count, visible[name]) for name, count in counts.items()}
    name, *rest = sorted(names, key=ranks.__getitem__, reverse=True)
    others = [other for other in rest if counts[other]]
    notes = others_note("sheet", name, others, hidden=[other for other in others if not visible[other]])
    if not visible[name]:
        notes.insert(0, Note("sheets", f"The sheet {quoted(name)} is hidden in the workbook.", weight="caution"))
    return SheetChoice(name, names, notes)


def _count_numbers(rows: Iterable[Row]) -> int:
    """How many numbers and times the first rows hold, up to `ENOUGH_NUMBERS`."""
    texts = (cell_text(value) for row in islice(rows, PROBED_ROWS) for value in row if value is not None)
    numbers = (text for text in texts if {"number", "time"} & {kind_of(text, "point"), kind_of(text, "comma")})
    return len(list(islice(numbers, ENOUGH_NUMBERS)))


def _rows(book: "CalamineWorkbook", name: str) -> Iterator[list[object]]:
    """A sheet's rows from the first, each from column A to its last filled cell."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return
    margin = [None] * sheet.start[1]
    for cells in sheet.iter_rows(preserve_errors=True):
        while cells and cells[-1] == "":
            cells.pop()
        yield [*margin, *map(_value, cells)] if cells else []


def _value(cell: object) -> object:
    """None for an empty cell, an integer for a whole number, and text for an error or a long duration in .ods."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if isinstance(cell, str):
        return ODS_DURATION.sub(r"\1:\2:\3", cell) if cell.startswith("PT") else cell or None
    return getattr(cell, "value", cell)


def _has_clock_times(rows: Iterable[Row]) -> bool:
    return time in map(type, chain.from_iterable(rows))


def _restore_early_dates(rows: list[list[object]], unformatted: bytes, name: str) -> None:
    """Excel's formats hold a date before 1900 as a negative number, of which calamine gives only the time of day.

    The same workbook without its number formats shows the number behind each clock time.
    """
    day_zero = datetime(1904, 1, 1) if FROM_1904.search(unformatted) else datetime(1899, 12, 30)
    for row, numbers in zip(rows, _rows(_opened(unformatted), name), strict=True):
        for column, (cell, days) in enumerate(zip(row, numbers, strict=True)):
            if isinstance(cell, time) and isinstance(days, int | float) and days < 0:
                row[column] = day_zero + timedelta(seconds=round(days * DAY, 3))


def _table(rows: Sequence[Row], pick: SheetChoice, outline: Outline, options: ReadOptions) -> RawTable:
    """The rows as a table whose line numbers are the sheet's row numbers."""
    skipped = options.skip or 0
    hidden = [number for number in outline.hidden if skipped < number <= len(rows) and rows[number - 1]]
    notes = _unseen(hidden, outline.unsaved)
    if outline.unsaved and not _count_numbers(rows[skipped:]):
        raise InputError(notes[-1])
    return picked(read_rows(list(rows[skipped:]), options), "sheet", pick.name, pick.names, [*notes, *pick.notes])


def _unseen(hidden: Sequence[int], unsaved: Sequence[int]) -> list[Note]:
    """Where the data that are read differ from those that a spreadsheet shows."""
    notes = []
    if hidden:
        text = (
            f"The data include {count_of(len(hidden), 'row')} that the sheet hides or filters out: "
            f"{line_list(np.array(hidden))}. {ONLY_VISIBLE}"
        )
        notes.append(Note("sheets", text, weight="caution"))
    if unsaved:
        what = f"{count_of(len(unsaved), 'formula')} with no saved value"
        text = (
            f"Left out {what}: {line_list(np.array(sorted(set(unsaved))))}. "
            "Open the workbook in a spreadsheet, have it recalculate, and save it."
        )
        notes.append(Note("sheets", text, weight="caution", paper=f"The analysis left out {what}."))
    return notes
