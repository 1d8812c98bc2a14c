"""What all workbooks share: the choice of a sheet, and notes on what the sheet does not show."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, line_list, listed, quoted
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.cells.words import kind_of
from kde_core.reading.limits import check_cells
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.console import cell_text
from kde_core.reading.text.delimited import read_rows
from kde_core.wording import count_of

LAST_ROW = 1_048_576
ENOUGH_NUMBERS = 5
PROBED_ROWS = 500
Row = Sequence[object]


@dataclass(frozen=True)
class Worksheet:
    """A sheet's rows from the first, with None for an empty cell; and row numbers, which count from 1.

    `unsaved` has an entry for each formula without a saved value.
    """

    rows: Iterable[Row]
    hidden: Sequence[int] = ()
    unsaved: Sequence[int] = ()


def read_workbook(
    visible: Mapping[str, bool],
    top: Callable[[str], Iterable[Row]],
    load: Callable[[str], Worksheet],
    options: ReadOptions,
) -> RawTable:
    """The wanted sheet, or else the first visible one with numbers. Line numbers are the sheet's row numbers.

    `visible` has every sheet by name. `top` gives at least the first `PROBED_ROWS` rows of one, and `load` all of it.
    """
    names = list(visible)
    counts = {} if options.sheet or len(names) == 1 else {name: _count_numbers(top(name)) for name in names}
    ranks = {name: (visible[name] and count > 0, count, visible[name]) for name, count in counts.items()}
    name = options.sheet or max(names, key=lambda name: ranks.get(name, ()))
    if name not in names:
        raise InputError(f"The workbook has no sheet {quoted(str(name))}. Choose one of {listed(names)}.")
    sheet = load(name)
    skipped = options.skip or 0
    rows = list(islice(_trimmed(sheet.rows), skipped, None))
    filled = [number for number in sheet.hidden if 0 < number - skipped <= len(rows) and rows[number - skipped - 1]]
    notes = _unseen(filled, sheet.unsaved)
    if sheet.unsaved and not _count_numbers(rows):
        raise InputError(notes[-1])
    if not (options.sheet or visible[name]):
        notes.append(Note("sheets", f"The sheet {quoted(name)} is hidden in the workbook.", weight="caution"))
    others = sorted((other for other in counts if counts[other] and other != name), key=ranks.__getitem__, reverse=True)
    hidden = [other for other in others if not visible[other]]
    return picked(read_rows(rows, options), "sheet", name, names, [*notes, *others_note("sheet", name, others, hidden)])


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
    return [Note("sheets", text, action=f"Read {quoted(others[0])}", remedy={"sheet": others[0]})]


def _unseen(hidden: Sequence[int], unsaved: Sequence[int]) -> list[Note]:
    """Where the data that are read differ from those that a spreadsheet shows."""
    notes = []
    if hidden:
        text = (
            f"The data include {count_of(len(hidden), 'row')} that the sheet hides or filters out: "
            f"{line_list(np.array(hidden))}. To use only the visible rows, copy and paste them."
        )
        notes.append(Note("hidden-rows", text, weight="caution"))
    if unsaved:
        what = f"{count_of(len(unsaved), 'formula')} with no saved value"
        text = (
            f"Left out {what}: {line_list(np.array(sorted(set(unsaved))))}. "
            "Open the workbook in a spreadsheet, have it recalculate, and save it."
        )
        notes.append(Note("formulas", text, weight="caution", paper=f"The analysis left out {what}."))
    return notes


def _trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    """Rows only as long as their own cells, while they stay within the limits."""
    cells = 0
    for number, row in enumerate(rows, 1):
        cells += len(row)
        check_cells(cells)
        if number > LAST_ROW:
            raise InputError(f"The sheet has a row past {LAST_ROW:,}, so the workbook is damaged. Save it again.")
        if row and row[-1] is None:
            row = row[: next((place for place in range(len(row), 0, -1) if row[place - 1] is not None), 0)]
        yield row


def _count_numbers(rows: Iterable[Row]) -> int:
    """Up to `ENOUGH_NUMBERS`, so that a date or a version number on a sheet of notes does not count as data."""
    texts = (cell_text(value) for row in _trimmed(islice(rows, PROBED_ROWS)) for value in row if value is not None)
    numbers = (text for text in texts if {"number", "time"} & {kind_of(text, "point"), kind_of(text, "comma")})
    return len(list(islice(numbers, ENOUGH_NUMBERS)))
