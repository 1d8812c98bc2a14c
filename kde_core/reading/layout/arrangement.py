"""A sheet's cells arranged as columns, in the layout that is given or guessed."""

from dataclasses import dataclass, field

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Omission, distinct_names, line_list, omitted, quoted, told
from kde_core.reading.cells.columns import MANY, Column, make_column, on_one_clock, readable_cells, vector_column
from kde_core.reading.cells.missing_codes import missing_codes
from kde_core.reading.cells.patterns import are_counts, is_whole, rises
from kde_core.reading.cells.raw_table import EMPTY, Cells, Codes, RawTable
from kde_core.reading.layout.cleanups import text_habits
from kde_core.reading.layout.guess import bin_times, column_layout, is_numbered, leading_columns, zero_padding
from kde_core.reading.limits import MAX_COLUMNS
from kde_core.reading.options import ReadOptions
from kde_core.reading.roles.kinds import NAMING_GROUPS, with_kinds
from kde_core.units import split_unit
from kde_core.vocabulary import is_called

SPARSE = 0.6  # The share of bins with at most one spike in a matrix with few; set by judgement.
MOST_KEYS = 500  # Texts in an instrument's report on one measurement; set by judgement.
REPORT = (
    "This is a report of keys and values, with one number for each of several quantities. "
    "A distribution needs many of one quantity: gather them from your reports into a column."
)


@dataclass(frozen=True, eq=False)
class Arrangement:
    """One file's cells as columns, with the line of each row.

    With a trial per line, the one column holds all events; `trial_lines` and `trial_sizes` say which belong together,
    and `beside` may hold the lines' labels. With a spike matrix, `matrix` has a row for each trial, and `beside`
    has the vectors that describe its rows or columns. `left_out` and `notes` start with those of `raw`.
    """

    raw: RawTable
    layout: str
    columns: tuple[Column, ...]
    lines: Indices
    left_out: tuple[Omission, ...] = ()
    notes: tuple[Note, ...] = ()
    trial_lines: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    trial_sizes: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    matrix: Floats = field(default_factory=lambda: np.empty((0, 0)))
    beside: tuple[Column, ...] = ()
    name: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def all_notes(self) -> list[Note]:
        """The notes that hold whichever columns are used."""
        return [*self.notes, *told(self.left_out)]

    def variables(self, length: int | None = None) -> list[Column]:
        """The file's other vectors, or those of one length."""
        return [vector_column(name, each) for name, each in self.raw.vectors.items() if length in (None, len(each))]


def is_report(raw: RawTable) -> bool:
    """Whether each line is a key with its value, and the keys state different units, as in “Viability (%), 92.8”."""
    cells = raw.cells
    if not 2 < len(cells.words) < MOST_KEYS or cells.widths.max() != 2:
        return False
    keys = [cells.words[code] for code in cells.codes[cells.starts[cells.widths == 2][:MOST_KEYS]]]
    units = {split_unit(key.removesuffix(":"))[1] for key in keys}
    has_numbers = readable_cells(cells.numbers, cells.codes, cells.words, raw.decimal)[0].any()
    return bool(has_numbers) and len(set(keys)) == len(keys) and len(units - {""}) > 1


def no_numbers(raw: RawTable) -> str:
    """Why there is nothing to analyse."""
    if is_report(raw):
        return REPORT
    words = [word for word in [*raw.cells.words[:20], *raw.header] if word]
    words.sort(key=lambda word: len(raw.cells.lengths) > 1 and not any(map(str.isdigit, word)))
    if not words:
        return "There are no numbers in the input. Give values separated by spaces, commas, semicolons or line breaks."
    if len(raw.cells.lengths) == 1:
        return f"There is only a line of text, {quoted(words[0])}, and no rows of numbers below it. Add the data."
    return f"No numbers were found, only text such as {quoted(words[0])}. Check the separator and the decimal mark."


def _column(name: str, numbers: Floats, codes: Codes, raw: RawTable, options: ReadOptions) -> Column:
    return make_column(name, numbers, codes, raw.cells.words, raw.decimal, options)


def _decoded(column: Column, options: ReadOptions) -> Column:
    """The column without codes such as -999."""
    codes = missing_codes(column.values) if column.kind == "number" and "missing-codes" not in options.keep else []
    return column.without(codes, options.keeping("missing-codes")) if codes else column


def by_line(raw: RawTable, options: ReadOptions, layout: str) -> Arrangement:
    """All cells in reading order as one column."""
    cells, left_out = _without_spacing(raw, options) if layout == "trials" else (raw.cells, [])
    kept = cells.codes != EMPTY
    beside: tuple[Column, ...] = ()
    if cells.widths.max() > 1 and text_habits(raw)[0]:
        firsts = np.minimum(cells.starts, len(kept) - 1)
        is_label = (cells.widths > 0) & (cells.codes[firsts] > EMPTY)
        kept[firsts[is_label]] = False
        codes = np.where(is_label, cells.codes[firsts], EMPTY).astype(np.int32)
        beside = (_column("label", np.full(len(codes), np.nan), codes, raw, options),)
        if layout == "sample":
            left_out += omitted("labels, not values", cells.lines[is_label], "label")
    elif layout == "trials" and "line-numbers" not in options.keep and is_numbered(cells):
        kept[cells.starts[cells.widths > 0]] = False
        lines, remedy = cells.lines[cells.widths > 0], options.keeping("line-numbers")
        left_out += omitted("the number that starts each line", lines, "trial", remedy=remedy)
    if layout == "trials" and "zero-padding" not in options.keep and (padding := zero_padding(cells)).any():
        kept &= ~padding
        lines, remedy = cells.lines[cells.rows[padding]], options.keeping("zero-padding")
        left_out += omitted("zeros that fill up a line", lines, "time", remedy=remedy)
    events = cells.take_cells(kept)
    name = raw.header[0] if len(raw.header) == 1 else raw.title or ("time" if layout == "trials" else "value")
    columns = on_one_clock([_decoded(_column(name, events.numbers, events.codes, raw, options), options)])
    one_each = len(events.lines) == len(events.codes) and events.lengths.all()
    lines = events.lines if one_each else np.repeat(events.lines, events.lengths)
    return Arrangement(
        raw, layout, tuple(columns), lines, tuple(left_out), (), events.lines, events.lengths, beside=beside
    )


def _without_spacing(raw: RawTable, options: ReadOptions) -> tuple[Cells, list[Omission]]:
    """Blank lines are trials, but for one below a title, and for every second line of double-spaced text."""
    cells = raw.cells
    blank = cells.widths == 0
    if "blank-lines" in options.keep or not blank.any() or blank.all():
        return cells, []
    spacing = np.zeros(len(blank), np.bool_)
    spacing[0] = start = int(blank[0] and bool(raw.captions))
    if blank[start + 1 :: 2].all() and np.count_nonzero(~blank) > 2:
        spacing[start + 1 :: 2] = True
    reason = "blank, taken as spacing and not as trials without events"
    lost = omitted(reason, cells.lines[spacing], remedy=options.keeping("blank-lines"), caution=True)
    return cells.take_rows(~spacing), lost


def by_column(raw: RawTable, options: ReadOptions, layout: str | None) -> Arrangement:
    """A column for each place in a row. Without a `layout`, the columns' roles settle it."""
    cells, header = raw.cells.filled, list(raw.header)
    left_out: list[Omission] = []
    notes: list[Note] = []
    if header and _has_row_names(cells, len(header)):
        header.insert(0, "")
    long = cells.widths > len(header)
    if header and long.mean() < 0.3 and "long-rows" not in options.keep:
        reason, remedy = "more cells than the header has names", options.keeping("long-rows")
        left_out += omitted(reason, cells.lines[long], remedy=remedy, caution=bool(long.mean() >= MANY))
        cells = cells.take_rows(~long)
    width = max(int(cells.widths.max()), len(header))
    if width > MAX_COLUMNS:
        raise InputError(
            f"There are more than {MAX_COLUMNS:,} columns, which is the limit. Use the layout sample or trials."
        )
    if header and width > len(header):
        notes.append(
            Note(
                "layout",
                "Many lines have more cells than the header has names. Check the separator and the decimal mark.",
                weight="caution",
            )
        )
    if raw.spaced and len(short := distinct_values(cells.lines[cells.widths < width])):
        text = "Spaces do not show which cell is missing, so short rows were filled from the left"
        notes.append(Note("layout", f"{text}: {line_list(short)}.", weight="caution"))
    numbers, codes = cells.grid(width)
    header += [""] * (width - len(header))
    used = [
        index for index in range(width) if header[index] or codes[0, index] != EMPTY or (codes[:, index] != EMPTY).any()
    ]
    row_names = not header[0] and used[0] == 0 and any(header) and all(header[index] for index in used[1:])
    unnamed = "row" if row_names else raw.title
    names = distinct_names(header[index] or unnamed or f"column {place}" for place, index in enumerate(used, 1))
    columns = [
        _decoded(_column(name, numbers[:, index], np.ascontiguousarray(codes[:, index]), raw, options), options)
        for name, index in zip(names, used, strict=True)
    ]
    marked = with_kinds(on_one_clock(columns), named=any(header), row_names=row_names)
    if raw.first_is_chosen and marked[0].is_numeric and marked[0].kind != "time":
        marked[0] = columns[0]
    layout = layout or column_layout(marked)
    if raw.first_is_chosen and layout == "groups" and not options.layout:
        layout = "columns"
    return Arrangement(raw, layout, tuple(marked), cells.lines, tuple(left_out), tuple(notes))


def _has_row_names(cells: Cells, names: int) -> bool:
    """R writes row names without a name above them."""
    if np.mean(cells.widths == names + 1) < 0.5 or cells.widths.max() > names + 1:
        return False
    firsts = cells.starts[:1000]
    numbers, codes = cells.numbers[firsts], cells.codes[firsts]
    distinct = len(set(zip(np.nan_to_num(numbers).tolist(), codes.tolist(), strict=True))) == len(firsts)
    return distinct and is_whole(numbers)


def as_matrix(raw: RawTable, options: ReadOptions, layout: str) -> Arrangement:
    """Leading columns that are not counts, a header of times and a file's other vectors describe the matrix.

    A trial may lack cells at either end, where it was not recorded.
    """
    rows = raw.cells.filled
    width = int(rows.widths.max())
    numbers, codes = rows.grid(width)
    header = [*[""] * (width - len(raw.header)), *raw.header][:width]
    clock = bin_times(header)
    beside: list[Column] = []
    leading = width - len(clock) if clock else leading_columns(numbers, codes)
    are_few = bool(clock) or (layout == "matrix" and _is_mostly_bits(numbers[:, width // 2 :]))
    for index in range(leading if clock else max(leading, min(3, width - 1))):
        name = header[index] or f"column {index + 1}"
        column = _column(name, numbers[:, index], codes[:, index].copy(), raw, options)
        is_named = is_called(name, *NAMING_GROUPS, "trial", "setting")
        if not is_named and _holds_spikes(column, is_set_off=index < leading, are_few=are_few):
            break
        beside.append(column)
    matrix = numbers[:, len(beside) :] if layout == "matrix" else numbers[:, len(beside) :].T
    known = ~np.isnan(matrix)
    inside = np.logical_or.accumulate(known, axis=1) & np.logical_or.accumulate(known[:, ::-1], axis=1)[:, ::-1]
    wrong = inside & ~(np.isfinite(matrix) & (matrix >= 0) & (matrix == np.rint(matrix)))
    wrong |= ~known.any(axis=1, keepdims=True)
    if wrong.any():
        line = rows.lines[wrong.any(axis=int(layout == "matrix")).argmax()]
        raise InputError(
            f"Line {line} has a cell that is not a count of spikes, so this is no spike matrix. Choose another layout."
        )
    bins = clock or header[len(beside) :]
    vectors = {**raw.vectors, **({"header": np.array(bins)} if all(bins) else {})}
    beside += [vector_column(name, vector) for name, vector in vectors.items() if len(vector) in matrix.shape]
    return Arrangement(raw, layout, (), rows.lines, matrix=matrix, beside=tuple(beside))


def _holds_spikes(column: Column, *, is_set_off: bool, are_few: bool) -> bool:
    """Whether one of the first columns belongs to the matrix. Where spikes `are_few`, larger numbers label trials."""
    if not column.is_numeric:
        return False
    if are_few:
        return not is_set_off and _is_mostly_bits(column.values)
    return are_counts(column.values) and not rises(column.values)


def _is_mostly_bits(values: Floats) -> bool:
    return bool(np.mean(np.isin(values, (0, 1)) | np.isnan(values)) >= SPARSE)
