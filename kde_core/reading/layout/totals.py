"""Rows that sum up the data, such as totals and means, found by their label or by their arithmetic."""

import math
import re
from dataclasses import replace
from itertools import starmap

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.notes import Question
from kde_core.reading.cells.raw_table import EMPTY, NUMBER, Cells, Mask, RawTable
from kde_core.reading.cells.words import SUMMARY

SUMMARY_OR_NAME = re.compile(r"(?i)(?:min|max|minimum|maximum|highest|lowest|n|count|range|mode|var|se|cv)(?: ?[:=.])?")
SUBTOTAL = re.compile(r"(?i)sub-?total:?|.+ (?:total|average|ergebnis)")
LONGEST_FOOTER = 10
MOST_SUBTOTAL_WORDS = 5000
SURE_SUM = 1000  # A sum of fewer units of its last digit is met by chance, as in 1, 2, 3, 4, 10.
NEARLY = 5e-3


def without_totals(raw: RawTable) -> RawTable:
    """Drop the summary rows. A row that may or may not be a total stays, with a question."""
    cells = raw.cells
    if len(cells.numbers) == len(cells.lengths) and not cells.codes.any() and not _may_end_in_sum(cells):
        return raw
    kept = ~_subtotals(cells)
    rows = np.flatnonzero(cells.widths)
    footer = _labelled_footer(cells, rows)
    kept[rows[len(rows) - (footer or _unlabelled_footer(cells, rows)) :]] = False
    if not kept.all():
        return raw.without_rows(~kept, "a total or other summary")
    row, sure = _sum_of_the_rest(cells, rows)
    if row is None:
        return raw
    if sure:
        kept[row] = False
        return raw.without_rows(~kept, "the sum of the other rows", caution=True)
    line = int(cells.lines[row])
    text = f"Line {line} is the sum of the other rows, or nearly, and was kept as a value. It could be their total."
    note = Question("layout", text, {"It is a value": {"keep": ["totals"]}, "Leave it out": {"omit": [line]}})
    return replace(raw, notes=(*raw.notes, note))


def _may_end_in_sum(cells: Cells) -> bool:
    """A quick look at a column of plain numbers: most have no gap, and a last value like the one before."""
    last = cells.numbers[-2:].tolist()
    return not cells.lengths.all() or (len(last) == 2 and abs(last[1]) > 2 * abs(last[0]))


def _subtotals(cells: Cells) -> Mask:
    """Rows named Subtotal, “north Total” in a column with “north”, and Total or Mean if they sum up their rows."""
    words = cells.words[:MOST_SUBTOTAL_WORDS]
    found = np.zeros(len(cells.lengths), np.bool_)
    for code, word in enumerate(words):
        if SUBTOTAL.fullmatch(word) and (stem := word.rpartition(" ")[0]) in words:
            own = cells.codes == code
            if not stem or np.isin(cells.places[own], cells.places[cells.codes == words.index(stem)]).all():
                found[cells.rows[own]] = True
    for code in [code for code, word in enumerate(words) if SUMMARY.fullmatch(word)][:LONGEST_FOOTER]:
        marked = cells.count(cells.codes == code) > 0
        rows, others = np.flatnonzero(marked), np.flatnonzero(~marked & (cells.widths > 0))
        if 0 < len(rows) <= min(MOST_SUBTOTAL_WORDS, len(others) / 2):
            runs = np.split(others, np.searchsorted(others, rows))
            runs = runs[:-1] if len(runs[0]) else runs[1:]  # Totals stand below their rows, or else above them.
            found[rows] |= all(_sums_up(cells, row, run) for row, run in zip(rows.tolist(), runs, strict=True))
    return found


def _sums_up(cells: Cells, row: int, others: Indices) -> bool:
    pairs = _beside_columns(cells, row, others) if len(others) > 1 and cells.widths[row] > 1 else []
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(pairs) and all(np.isclose(value, [run.sum(), run.mean()], NEARLY, 0).any() for value, run in pairs)


def _labelled_footer(cells: Cells, rows: Indices) -> int:
    """How many last rows have labels such as Total that no row above has. Max may be a pupil, so it needs company."""
    if len(rows) > 4 and cells.widths[rows[-2]] == 1 == cells.widths[rows[-1]]:
        label, value = cells.codes[cells.starts[rows[-2:]]]
        if value == NUMBER and SUMMARY.fullmatch(cells.words[label]):
            return 2  # In a single column, the label stands above its number.
    footer = 0
    for count, row in enumerate(rows[:0:-1][:LONGEST_FOOTER] if len(cells.words) > 2 else (), 1):
        start = cells.starts[row]
        codes = cells.codes[start:][: min(cells.lengths[row], 50)]
        sure = [code for code in codes if SUMMARY.fullmatch(cells.words[code])]
        marks = sure or [code for code in codes if SUMMARY_OR_NAME.fullmatch(cells.words[code])]
        if not marks and footer == 0 and np.isnan(cells.numbers[start:][: len(codes)]).all():
            continue  # A line such as “Source: …” below the totals.
        if not marks or marks[0] in cells.codes[:start]:
            break
        if sure or cells.words[marks[0]] not in ("Max", "Min") or _is_extreme(cells, row, rows[:-count]):
            footer = count if sure or footer or count > 1 else 0
    return footer


def _is_extreme(cells: Cells, row: int, above: Indices) -> bool:
    return all(value in (column.min(), column.max()) for value, column in _beside_columns(cells, row, above))


def _unlabelled_footer(cells: Cells, rows: Indices) -> int:
    """How many last rows are set apart, and start with the sums or the means of the columns above them."""
    count = _set_apart(cells, rows) if len(rows) > 3 else 0
    pairs = _beside_columns(cells, rows[-count], rows[:-count]) if count else []
    return count if pairs and any(all(starmap(test, pairs)) for test in (_is_sum, _is_mean)) else 0


def _sum_of_the_rest(cells: Cells, rows: Indices) -> tuple[int | None, bool]:
    """A row that adds up the others, and whether chance is ruled out: the last, or any that has a name of its own."""
    if len(rows) < 4:
        return None, False
    pairs = _beside_columns(cells, rows[-1], rows[:-1])
    if pairs and all(starmap(_is_sum, pairs)):
        return int(rows[-1]), math.prod(starmap(_units, pairs)) >= SURE_SUM
    if len(cells.words) == 2 or len(rows) > MOST_SUBTOTAL_WORDS or not 1 < cells.widths.max() <= 100:
        return None, False
    numbers, codes = cells.grid(int(cells.widths.max()))
    for column in np.where(np.isfinite(numbers), numbers, 0).T:
        row = int(column.argmax())
        value, rest = float(column[row]), np.delete(column, row)
        named = any(np.count_nonzero(codes == code) == 1 for code in codes[row][codes[row] > EMPTY][:3])
        if not named or value > 1e300 or rest.min() < 0 or value < 1.2 * rest.max() or np.count_nonzero(rest) < 3:
            continue
        miss, units = abs(rest.sum() / value - 1), _units(value, rest)
        if miss < NEARLY and units * NEARLY > 1:
            return row, bool(miss < 1e-9) and units >= SURE_SUM
    return None, False


def _units(value: float, column: Floats) -> float:
    """A sum in units of the last digit that its terms use."""
    terms = column[:100]
    steps = (10.0**power for power in range(math.floor(math.log10(abs(value))), -300, -1))
    return next((abs(value) / step for step in steps if np.allclose(terms / step, np.rint(terms / step), 0, 1e-3)), 0)


def _set_apart(cells: Cells, rows: Indices) -> int:
    """How many last rows follow the only blank line near the end, or lack the first cell that the others have."""
    last = rows[-LONGEST_FOOTER:]
    after_gap = np.diff(last) > 1
    headless = cells.codes[cells.starts[last]] == EMPTY
    after_gap |= headless[1:] & ~headless[:-1]
    found = np.flatnonzero(after_gap)
    return len(after_gap) - int(found[0]) if len(found) == 1 and found[0] >= 2 else 0


def _beside_columns(cells: Cells, row: int, above: Indices) -> list[tuple[float, Floats]]:
    """Each number of a short row, with the numbers above it."""
    if len(cells.numbers) == len(cells.lengths) and cells.lengths.all():
        columns = [(cells.numbers[row], cells.numbers[: above[-1] + 1])]
    else:
        places = range(cells.lengths[row] if cells.lengths[row] <= 50 else 0)
        filled = [place for place in places if np.isfinite(cells.numbers[cells.starts[row] + place])][:3]
        columns = [
            (
                cells.numbers[cells.starts[row] + place],
                cells.numbers[cells.starts[above[cells.lengths[above] > place]] + place],
            )
            for place in filled
        ]
    pairs = [
        (float(value), column if (usable := np.isfinite(column)).all() else column[usable]) for value, column in columns
    ]
    return pairs if all(len(column) for _, column in pairs) else []


def _is_sum(value: float, column: Floats) -> bool:
    """Sums that cancel, or that have few terms other than 0, are met by chance."""
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(abs(column.sum() - value) < 1e-9 * abs(value) and abs(value) > 2 * np.abs(column).max())


def _is_mean(value: float, column: Floats) -> bool:
    """A mean shows itself by having more decimals than the values."""
    if not np.abs(column).max() < 1e12:
        return False
    decimals = next((count for count in range(9) if round(value, count) == value), 9)
    finer = decimals == 9 or (decimals > 0 and (column.round(decimals - 1) == column).all())
    return bool(
        finer and abs(column.mean() - value) <= (0.501 * 10.0**-decimals if decimals < 9 else 1e-8 * abs(value))
    )
