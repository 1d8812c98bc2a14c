"""The guess of how the values are laid out."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.notes import Note
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.patterns import are_spike_counts, counts_trials, is_clock, is_whole
from kde_core.reading.cells.raw_table import EMPTY, Cells, Codes, Mask, RawTable
from kde_core.reading.layout.cleanups import text_habits
from kde_core.reading.limits import MAX_TRIALS
from kde_core.reading.roles.files import repeats_trials
from kde_core.reading.roles.kinds import (
    MOST_CODES,
    MOST_DEFAULT_GROUPS,
    NAMING_GROUPS,
    called,
    grouping,
    measured,
    parts_rows,
)
from kde_core.reading.roles.spikes import names_onsets, names_units, trial_number
from kde_core.vocabulary import ends_in, is_called, names_one, stem_of

WIDEST_BARE_TABLE = 200
RAGGED = 0.3  # The share of short lines from which they are no table with a few cells missing.
FEWEST_BINS = 20
FEWEST_BITS = 8
MOST_LEADING = 20
BIN_TIME = re.compile(r"(?i)(?:time|t)?[ ._]?(-?\d+(?:\.\d+)?)(?:(?:_| ?- ?| to )-?\d+(?:\.\d+)?)?( ?[mu]?s)?")


def first_guess(raw: RawTable) -> str | None:
    """The layout that the cells alone suggest; None if they form columns, whose roles then settle it."""
    if (layout := _matrix_layout(raw)) and not _are_variables(raw):
        return layout
    labelled, textual = (False, False) if raw.header else text_habits(raw)
    return (
        None if raw.header or (textual and raw.cells.widths.max() > 1) else _bare_layout(raw.cells, labelled=labelled)
    )


def _are_variables(raw: RawTable) -> bool:
    """Whether columns of 0 and 1 are no spikes: most have names of their own, or they follow a measured one."""
    if not raw.header or bin_times(raw.header) or not raw.header[0]:
        return False
    if 2 * len(set(map(stem_of, raw.header))) > max(len(raw.header), MOST_CODES):
        return True
    rows = raw.cells.filled
    firsts = rows.numbers[rows.starts]
    describes_trials = is_called(raw.header[0], *NAMING_GROUPS, "setting", "trial", "unit", "identifier")
    return not describes_trials and not is_clock(firsts) and len(distinct_values(firsts[firsts > 1])) > MOST_CODES


def guess_for_view(raw: RawTable, columns: Sequence[Column], layout: str, view: str) -> str:
    """What takes the place of a guessed `layout` of bare numbers, once it is known which view they are for."""
    filled = raw.cells.filled.widths
    if filled.max() < 2:
        return _rate_layout_of_column(raw.cells, columns[0], layout) if view == "rate" and columns else layout
    if raw.header:
        return (view == "rate" and not raw.vectors and _matrix_layout(raw, FEWEST_BITS)) or layout
    if view in ("joint", "classify") and layout in ("sample", "trials"):
        return "columns" if len(filled) > 1 and np.mean(filled >= filled.max() - 1) > 0.8 else layout
    return _rate_layout(raw.cells, columns, layout) if view == "rate" else layout


def rival_layouts(raw: RawTable, columns: Sequence[Column], layout: str) -> list[Note]:
    """Without a header, the same lines can often be read in two ways."""
    filled = raw.cells.filled.widths
    is_told = bool(raw.vectors) or names_units(raw.header[1:])
    if layout.startswith("matrix") and not is_told and min(len(filled), filled.max()) > 1:
        used, other, turned = ("row", "column", "matrix-columns") if layout == "matrix" else ("column", "row", "matrix")
        text = f"Each {used} was read as a trial of spike counts; the trials could be the {other}s."
        return [Note("layout", text, action=f"A trial per {other}", remedy={"layout": turned})]
    if raw.header or len(filled) < 2 or filled.max() < 2:
        return []
    if layout == "sample" and (filled == filled[0]).mean() > 0.9 and filled[-1] == filled[0] <= 200:
        text = f"The {filled[0]} columns have no header and were read as one sample; they could be separate."
        return [Note("layout", text, action="Read separate columns", remedy={"layout": "columns"})]
    if layout == "rows" and filled.min() == filled.max():
        text = "Each line was read as a group; the columns could be separate variables."
        return [Note("layout", text, action="Read separate columns", remedy={"layout": "columns"})]
    if layout in ("columns", "groups") and all(column.kind == "number" for column in columns):
        text = f"The {len(columns)} columns have no header and were read as separate; they could be one sample."
        return [Note("layout", text, action="Read one sample", remedy={"layout": "sample"})]
    return []


def _bare_layout(cells: Cells, *, labelled: bool) -> str | None:
    """The layout of numbers without a header; None if they form columns."""
    width, widths = int(cells.widths.max()), cells.widths[cells.widths > 0]
    if width == 1 or (len(widths) == 1 and not labelled):
        return "sample"
    if labelled and _names_groups(cells):
        return "rows"
    if np.isnan(cells.numbers).all():
        return None
    if layout := _layout_of_rising_lines(cells, labelled=labelled):
        return layout
    if labelled:
        return "trials" if width > 3 and (widths != width).mean() > RAGGED else None
    return None if _are_bare_columns(cells) else "sample"


def _is_wrapped(cells: Cells) -> bool:
    """Whether all lines but the last are full."""
    return bool((cells.filled.widths[:-1] == cells.widths.max()).all())


def _layout_of_rising_lines(cells: Cells, *, labelled: bool) -> str | None:
    """Lines that each rise are trials, or one sorted sample that was wrapped; None if they do not, or may by chance."""
    present = ~np.isnan(cells.numbers)
    values, rows = cells.numbers[present], cells.rows[present]
    falls = values[1:] < values[:-1]
    if (falls & (rows[1:] == rows[:-1])).any():
        return None
    width, widths = int(cells.widths.max()), cells.widths[cells.widths > 0]
    counts = cells.count(present)[cells.widths > 0]
    even = (counts == counts[0]).all()
    wrapped = _is_wrapped(cells) and (cells.widths[: len(widths)].all() or (width < 4 and even))
    if wrapped and not falls.any() and not labelled:
        return "sample"
    # Rows that rise by chance are less likely the longer they are.
    evidence = sum(math.lgamma(count + 1) for count in counts[:100].tolist())
    long_rows = width >= 5 or width > len(widths) or (width > 3 and not even)
    uneven = not wrapped and np.mean(counts > 1) >= 0.2 and (not labelled or (widths != width).mean() > RAGGED)
    return "trials" if uneven or (evidence > 5 and long_rows) else None


def _are_bare_columns(cells: Cells) -> bool:
    """Whether lines without names or labels form columns: unlike ones, or ones that end at different rows."""
    width, widths = int(cells.widths.max()), cells.widths[cells.widths > 0]
    if width > WIDEST_BARE_TABLE or len(widths) < 3:
        return False
    padded = np.count_nonzero(np.isnan(cells.numbers)) > len(widths) // 10 and (cells.lengths == cells.lengths[0]).all()
    is_even = (widths == width).mean() > 0.8 or _is_wrapped(cells)
    if not padded and not is_even:
        return False
    grid = cells.filled.grid(width)[0]
    ends_apart = padded and is_top_aligned(~np.isnan(grid)) and np.isnan(grid[-2]).any()
    return bool(ends_apart or (is_even and columns_differ(grid)))


def _names_groups(cells: Cells) -> bool:
    """Whether lines such as “Class A: 72 85 90” are few and long, or ragged, and each has its own name."""
    widths = cells.widths[cells.widths > 0]
    names = [cells.words[code] for code in cells.codes[cells.starts[cells.widths > 0][: MOST_DEFAULT_GROUPS + 1]]]
    long = widths.min() > 2 and (widths.max() - 1 > len(widths) or (widths != widths.max()).mean() > RAGGED)
    trials = any(not np.isnan(trial_number(name)) or names_one(name, "unit", "channel") for name in names)
    return bool(long and not trials and len(set(names)) == len(widths))


def is_top_aligned(filled: Mask) -> bool:
    """Whether no column has a value below a gap."""
    return not (filled[1:] & ~filled[:-1]).any()


def columns_differ(grid: Floats) -> bool:
    """Whether the columns are too unlike to be one wrapped sample: apart in range, or by Kruskal and Wallis's test."""
    grid = grid[:, np.isfinite(grid).any(axis=0)]
    grid = grid[:: len(grid) // 500 + 1]
    grid = grid[np.isfinite(grid).all(axis=1)]
    rows, width = grid.shape
    if rows < 3 or not width:
        return False
    if (np.diff(grid.ravel(order="F")) >= 0).all() and width > 3:
        return False
    counting = (np.diff(grid[:, 0]) == 1).all() and grid[0, 0] in (0, 1)
    if counting or (grid.max(axis=0).min() < grid.min(axis=0).max() and (rows > 5 or width < 4)):
        return True
    ordered = np.sort(grid, axis=None)
    ranks = (np.searchsorted(ordered, grid) + np.searchsorted(ordered, grid, side="right")) / 2
    statistic = rows * ranks.mean(axis=0).var() * width / max(ranks.var(), 1e-9)
    spread = np.abs(ranks - ranks.mean()).mean(axis=0)
    return bool(statistic > width + 5 * math.sqrt(2 * width) + 5 or (rows >= 30 and spread.max() > 2.5 * spread.min()))


def column_layout(columns: Sequence[Column]) -> str:
    """Whether columns are groups, variables, or values beside a column that groups them."""
    values = measured(columns)
    if grouping(columns) or (called(columns, "trial") and len(values) == 1) or repeats_trials(columns):
        return "long"
    is_coded = any(column.kind == "category" and parts_rows(column, MAX_TRIALS) for column in columns[:2])
    if len(columns) == 2 and len(values) == 1 and is_coded:
        return "long"
    if len(values) > 1 and all(names_one(column.name, "trial") for column in values):
        return "groups"
    if len(values) < 2 or len({column.unit for column in values}) > 1 or any(map(_qualifies_another, values)):
        return "columns"
    filled = np.column_stack([~column.blanks for column in values])
    is_ragged = np.ptp(filled.sum(axis=0)) > 1 and is_top_aligned(filled)
    are_arms = all(is_called(column.name, "arm") for column in values)
    is_timed = called(values, "time") is not None  # It says when the others were measured, whatever its range.
    return "groups" if is_ragged or are_arms or (not is_timed and _are_alike(values)) else "columns"


def _qualifies_another(column: Column) -> bool:
    """Whether a column's name says that it is no sample of its own: onsets, counts, errors or a coordinate."""
    name = column.name
    return names_onsets(name) or is_called(name, "count") or ends_in(name, "error") or name.casefold() == "x"


def _are_alike(columns: Sequence[Column]) -> bool:
    """Whether the bulk of every column overlaps that of every other, on a similar scale."""
    samples = [column.values[np.isfinite(column.values)] for column in columns]
    samples = [np.sort(sample[:: len(sample) // 1000 + 1]) for sample in samples]
    low, high = np.array([sample[[len(sample) // 20, -1 - len(sample) // 20]] for sample in samples]).T
    return bool(low.max() <= high.min() and (high - low).max() <= 3 * (high - low).min())


def _matrix_layout(raw: RawTable, fewest: int = FEWEST_BINS) -> str | None:
    """A spike matrix is mostly 0 with some small counts, apart from leading columns that describe it."""
    cells = raw.cells.filled
    rows, width = len(cells.lengths), int(cells.widths.max())
    bins = len(bin_times(raw.header))
    fewest = FEWEST_BITS if bins or (not raw.header and width > rows) else fewest
    if min(rows, width) < 2 or max(rows, width) < fewest:
        return None
    if (
        np.count_nonzero(cells.numbers[:5000] == 0) < 0.3 * len(cells.numbers[:5000])
        or 3 * len(cells.numbers) < rows * width
    ):
        return None
    grid, codes = cells.grid(width)
    leading = leading_columns(grid, codes)
    block = grid[:, width - bins if bins else max(leading, min(2, width // 2)) :]
    timed = width > 2 and is_clock(grid[:, 0])
    counts = block[~np.isnan(block)]
    is_too_narrow = (leading > 2 and block.shape[1] < fewest) or (raw.header and width < 6 and not timed)
    if is_too_narrow or np.count_nonzero(counts) > 0.5 * counts.size or not are_spike_counts(counts):
        return None
    if counts.max() > 1 and (np.count_nonzero(counts) > 0.2 * counts.size or rows < 3 or width < FEWEST_BINS):
        return None
    return "matrix" if bins or leading > 2 else _matrix_direction(raw, block, width)


def _matrix_direction(raw: RawTable, block: Floats, width: int) -> str | None:
    """Whether the trials of a matrix without labels are its rows or its columns."""
    rows, known = len(block), ~np.isnan(block)
    if not known.all():  # Trials of unequal length. Below a header, these are answers with some missing.
        return "matrix-columns" if rows > width and is_top_aligned(known) else None if raw.header else "matrix"
    clocks = [len(vector) for vector in raw.vectors.values() if is_clock(vector)]
    by_row = width in clocks or (rows not in clocks and (width >= 100 or width >= rows))
    return "matrix" if by_row else "matrix-columns"


def leading_columns(grid: Floats, codes: Codes) -> int:
    """How many columns of a spike matrix reach to the last of its first few that holds labels or other numbers."""
    first = grid[:, :MOST_LEADING]
    others = (codes[:, :MOST_LEADING] > EMPTY).all(axis=0) | (
        (first < 0) | (first > 9) | (first > np.floor(first))
    ).any(axis=0)
    return int(np.flatnonzero(np.asarray(others)[: grid.shape[1] - 1]).max(initial=-1)) + 1


def bin_times(header: Sequence[str]) -> list[str]:
    """The evenly spaced times that the last names give, such as -100, t0.5, 10ms or time.20_30; none if they do not."""
    matches = list(takewhile(bool, map(BIN_TIME.fullmatch, reversed(header))))
    starts = [match for match in reversed(matches) if match]
    even = len(starts) >= FEWEST_BITS and is_clock(np.array([float(match[1]) for match in starts]))
    return [match[1] + (match[2] or "") for match in starts] if even else []


def _rate_layout(cells: Cells, columns: Sequence[Column], layout: str) -> str:
    filled = cells.widths[cells.widths > 0]
    if layout in ("sample", "trials", "columns", "long") and filled.min() > 3 and _are_bits(cells.numbers):
        return "matrix"
    if layout in ("sample", "trials", "columns", "long") and len(filled) > 1 and (filled == filled[0]).all():
        grid = cells.filled.grid(int(filled[0]))[0]
        if is_clock(grid[:, 0]) and np.isin(grid[:, 1:], (0, 1)).all() and grid[:, 1:].mean() < 0.5:
            return "matrix-columns"
        if grid.shape[1] == 2 and counts_trials(grid[:, 1]) and not is_whole(grid[:, 0]):
            return "long"
    if layout == "columns" and all(column.kind == "number" for column in columns):
        falls = any((right.values < left.values).any() for left, right in pairwise(columns))
        return "groups" if falls and not zero_padding(cells).any() else "trials"
    if layout == "sample" and len(cells.widths) > 1:
        values = columns[0].values
        one_recording = not (values[1:] < values[:-1]).any() and cells.widths.all() and len(values) > 20
        return "sample" if one_recording and (filled[:-1] == filled[0]).all() else "trials"
    return layout


def _are_bits(numbers: Floats) -> bool:
    return all(np.isin(part[~np.isnan(part)], (0, 1)).all() for part in (numbers[:50], numbers))


def _rate_layout_of_column(cells: Cells, column: Column, layout: str) -> str:
    """One number a line may be the bins of one trial or, among blank lines, the only event of each."""
    values = column.values
    if not column.is_numeric or column.times:
        return layout
    if len(values) >= FEWEST_BINS and not np.isnan(values).any() and _are_bits(values):
        return "matrix-columns"
    if len(values) == 1 < len(cells.lines):
        return "trials"
    gaps = np.diff(cells.filled.lines)
    falls = values[1:] < values[:-1]
    if len(gaps) != len(falls) or not (gaps > 1).any() or (gaps == 2).all() or is_called(column.name, "interval"):
        return layout
    return (
        "trials"
        if (gaps > 1).all() or (falls & (gaps == 1)).any() or gaps.max() > 2 > 3 * np.mean(gaps == 1)
        else layout
    )


def starts_with_counting(firsts: Floats) -> bool:
    """Whether the first numbers of the lines are 1, 2, 3 or 0, 1, 2, and so on."""
    return bool(len(firsts) > 2 and firsts[0] in (0, 1) and (firsts[1:] == firsts[:-1] + 1).all())


def is_numbered(cells: Cells) -> bool:
    """Whether the lines start with their number, which cannot be an event because an earlier time follows it."""
    long = cells.starts[cells.widths > 1]
    falls = (cells.numbers[long + 1] < cells.numbers[long]).any()
    return bool(falls) and starts_with_counting(cells.numbers[cells.starts[cells.widths > 0]])


def zero_padding(cells: Cells) -> Mask:
    """The zeros that end rising lines of equal length, as in a matrix that was filled with zeros beforehand."""
    width = int(cells.lengths.max())
    if width < 3 or (cells.lengths != width).any():
        return np.zeros(len(cells.codes), np.bool_)
    grid = cells.numbers.reshape(-1, width)
    padding = np.logical_and.accumulate(grid[:, ::-1] == 0, axis=1)[:, ::-1]
    falls = grid[:, 1:] < grid[:, :-1]
    padded = (falls & padding[:, 1:]).any() and not (falls & ~padding[:, 1:])[:, int(is_numbered(cells)) :].any()
    return (padding & padded).ravel()
