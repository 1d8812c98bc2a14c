"""A sheet's cells arranged as columns, in the layout that is given or guessed."""

from dataclasses import dataclass, field, replace

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Omission, distinct_names, distinct_values, line_list, omitted, quoted
from kde_core.reading.cells.columns import Column, make_column, on_one_clock
from kde_core.reading.cells.raw_table import EMPTY, Cells, Codes, RawTable
from kde_core.reading.cells.roles import GROUP, TRIAL, is_whole, with_roles
from kde_core.reading.formats.arrays import encoded
from kde_core.reading.layout.cleanups import without_prose
from kde_core.reading.layout.guess import bare_layout, column_layout, is_numbered, matrix_layout, zero_padding
from kde_core.reading.layout.totals import without_totals
from kde_core.reading.limits import MAX_COLUMNS
from kde_core.reading.options import ReadOptions


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Columns, with the line of each row.

    With a trial per line, the one column holds all events; `trial_lines` and `trial_sizes` say which belong together,
    and `beside` may hold the lines' labels. With a spike matrix, `matrix` has a row for each trial, and `beside`
    has the vectors that describe its rows or columns.
    """

    layout: str
    columns: tuple[Column, ...]
    lines: Indices
    left_out: tuple[Omission, ...] = ()
    notes: tuple[Note, ...] = ()
    trial_lines: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    trial_sizes: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    matrix: Floats | None = None
    beside: tuple[Column, ...] = ()


def arrange(sheet: RawTable, options: ReadOptions) -> Arrangement:
    """Raises InputError if the sheet has no values."""
    cells, left_out, notes = without_totals(sheet.cells)
    labelled = textual = False
    if not sheet.header and len(cells.words) > 2:
        cells, prose, labelled, textual = without_prose(cells, sheet)
        left_out += prose
    filled = replace(sheet, cells=cells.take_rows(cells.widths > 0))
    if not len(filled.cells.lengths):
        raise InputError(no_numbers(sheet))
    layout = options.layout or sheet.layout or matrix_layout(filled)
    if not layout and not sheet.header and not (textual and int(cells.widths.max()) > 1):
        layout = bare_layout(cells, labelled=labelled)
    if layout in ("sample", "rows", "trials"):
        arranged = _by_line(replace(sheet, cells=cells), options, layout, labelled=labelled)
    elif layout in ("matrix", "matrix-columns"):
        arranged = _as_matrix(filled, options, layout)
    else:
        arranged = _by_column(filled, options, layout)
    if arranged.layout != "trials" and cells.widths.max() == 1 and len(filled.cells.lines) < len(cells.lines):
        blank, lines = cells.lines[cells.widths == 0], filled.cells.lines
        left_out += omitted("blank", blank[(blank > (0 if sheet.header else lines[0])) & (blank < lines[-1])])
    return replace(arranged, left_out=(*left_out, *arranged.left_out), notes=(*notes, *arranged.notes))


def no_numbers(sheet: RawTable) -> str:
    """Why there is nothing to analyse."""
    words = [word for word in [*sheet.cells.words[:20], *sheet.header] if word]
    words.sort(key=lambda word: len(sheet.cells.lengths) > 1 and not any(map(str.isdigit, word)))
    if not words:
        return "There are no numbers in the input. Give values separated by spaces, commas, semicolons or line breaks."
    if len(sheet.cells.lengths) == 1:
        return f"There is only a line of text, {quoted(words[0])}, and no rows of numbers below it. Add the data."
    return f"No numbers were found, only text such as {quoted(words[0])}. Check the separator and the decimal mark."


def _column(name: str, numbers: Floats, codes: Codes, sheet: RawTable, options: ReadOptions) -> Column:
    return make_column(name, numbers, codes, sheet.cells.words, sheet.decimal, options.dates)


def _by_line(sheet: RawTable, options: ReadOptions, layout: str, *, labelled: bool) -> Arrangement:
    """All cells in reading order as one column."""
    cells, kept = sheet.cells, sheet.cells.codes != EMPTY
    beside: tuple[Column, ...] = ()
    left_out: list[Omission] = []
    if sheet.header and len(cells.words) > 2:
        labelled = without_prose(cells, sheet)[2]
    if labelled and cells.widths.max() > 1:
        firsts = np.minimum(cells.starts, len(kept) - 1)
        is_label = (cells.widths > 0) & (cells.codes[firsts] > EMPTY)
        kept[firsts[is_label]] = False
        codes = np.where(is_label, cells.codes[firsts], EMPTY).astype(np.int32)
        beside = (_column("label", np.full(len(codes), np.nan), codes, sheet, options),)
        if layout == "sample":
            left_out = omitted("labels, not values", cells.lines[is_label], "label")
    elif layout == "trials" and is_numbered(cells):
        kept[cells.starts[cells.widths > 0]] = False
        left_out = omitted("the number that starts each line", cells.lines[cells.widths > 0], "trial")
    if layout == "trials" and (padding := zero_padding(cells)).any():
        kept &= ~padding
        left_out += omitted("zeros that fill up a line", cells.lines[cells.rows[padding]], "time")
    events = cells.take_cells(kept)
    name = sheet.header[0] if len(sheet.header) == 1 else sheet.title or ("time" if layout == "trials" else "value")
    columns = on_one_clock([_column(name, events.numbers, events.codes, sheet, options)])
    one_each = len(events.lines) == len(events.codes) and events.lengths.all()
    lines = events.lines if one_each else np.repeat(events.lines, events.lengths)
    return Arrangement(layout, tuple(columns), lines, tuple(left_out), (), events.lines, events.lengths, None, beside)


def _by_column(sheet: RawTable, options: ReadOptions, layout: str | None) -> Arrangement:
    cells, header = sheet.cells, list(sheet.header)
    left_out: list[Omission] = []
    notes: list[Note] = []
    if header and _has_row_names(cells, len(header)):
        header.insert(0, "")
    if header and np.mean(cells.widths > len(header)) < 0.3 and (cells.lengths > len(header)).any():
        long = cells.widths > len(header)
        left_out += omitted("more cells than the header has names", cells.lines[long])
        cells = cells.take_rows(~long)
    width = max(int(cells.widths.max()), len(header))
    if width > MAX_COLUMNS:
        raise InputError(
            f"There are more than {MAX_COLUMNS:,} columns, which is the limit. Use the layout sample or trials."
        )
    if header and width > len(header):
        notes.append(
            Note("Many lines have more cells than the header has names. Check the separator and the decimal mark.")
        )
    if sheet.spaced and len(short := distinct_values(cells.lines[cells.widths < width])):
        text = "Spaces do not show which cell is missing, so short rows were filled from the left"
        notes.append(Note(f"{text}: {line_list(short)}."))
    numbers, codes = cells.grid(width)
    header += [""] * (width - len(header))
    used = [
        index for index in range(width) if header[index] or codes[0, index] != EMPTY or (codes[:, index] != EMPTY).any()
    ]
    row_names = not header[0] and used[0] == 0 and any(header) and all(header[index] for index in used[1:])
    unnamed = ("row" if row_names else sheet.title) or "column {}"
    names = distinct_names(header[index] or unnamed.format(place) for place, index in enumerate(used, 1))
    columns = [
        _column(name, numbers[:, index], np.ascontiguousarray(codes[:, index]), sheet, options)
        for name, index in zip(names, used, strict=True)
    ]
    marked = with_roles(on_one_clock(columns), named=any(header), row_names=row_names)
    if sheet.first_is_chosen and marked[0].is_numeric and marked[0].kind != "time":
        marked[0] = columns[0]
    layout = layout or column_layout(marked)
    if sheet.first_is_chosen and layout == "groups" and not options.layout:
        layout = "columns"
    return Arrangement(layout, tuple(marked), cells.lines, tuple(left_out), tuple(notes))


def _has_row_names(cells: Cells, names: int) -> bool:
    """R writes row names without a name above them."""
    if np.mean(cells.widths == names + 1) < 0.5 or cells.widths.max() > names + 1:
        return False
    firsts = cells.starts[:1000]
    numbers, codes = cells.numbers[firsts], cells.codes[firsts]
    distinct = len(set(zip(np.nan_to_num(numbers).tolist(), codes.tolist(), strict=True))) == len(firsts)
    return distinct and is_whole(numbers)


def _as_matrix(sheet: RawTable, options: ReadOptions, layout: str) -> Arrangement:
    """Leading columns that are not counts, a header of times and a file's other vectors describe the matrix."""
    width = int(sheet.cells.widths.max())
    numbers, codes = sheet.cells.grid(width)
    header = [""] * (width - len(sheet.header)) + list(sheet.header)
    beside: list[Column] = []
    for index in range(min(3, width - 1)):
        column = _column(
            header[index] or f"column {index + 1}", numbers[:, index], codes[:, index].copy(), sheet, options
        )
        named = bool(GROUP.fullmatch(column.stem) or TRIAL.fullmatch(column.stem))
        if column.is_numeric and np.isin(column.values, (0, 1)).mean() >= 0.6 and not named:
            break
        beside.append(column)
    matrix, bins = numbers[:, len(beside) :], header[len(beside) : width]
    wrong = ~(np.isfinite(matrix) & (matrix >= 0) & (matrix == np.rint(matrix)))
    if wrong.any():
        line = sheet.cells.lines[wrong.any(axis=1).argmax()]
        raise InputError(
            f"Line {line} has a cell that is not a count of spikes, so this is no spike matrix. Choose another layout."
        )
    vectors = dict(sheet.vectors)
    if all(bins):
        vectors["header"] = np.array(bins)
    for name, vector in vectors.items():
        if len(vector) in matrix.shape:
            cells = encoded(vector)
            beside.append(make_column(name, cells.numbers, cells.codes, cells.words, sheet.decimal, options.dates))
    matrix = matrix if layout == "matrix" else matrix.T
    return Arrangement(layout, (), sheet.cells.lines, matrix=matrix, beside=tuple(beside))
