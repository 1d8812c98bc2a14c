"""The layouts. Each arranges a raw table, and describes the result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import omitted
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.cells.times import written_time
from kde_core.reading.layout.arrangement import (
    REPORT,
    Arrangement,
    as_matrix,
    by_column,
    by_line,
    is_report,
    no_numbers,
)
from kde_core.reading.layout.guess import first_guess, guess_for_view, rival_layouts
from kde_core.reading.options import ReadOptions
from kde_core.wording import count_of


@dataclass(frozen=True)
class Layout:
    """One way in which people lay out their numbers. With `has_columns`, there are columns to choose between."""

    label: str
    arrange: Callable[[RawTable, ReadOptions, str], Arrangement]
    describe: Callable[[Arrangement], str]
    preview: Callable[[Arrangement, int, int], list[list[str]]]
    has_columns: bool = False


def _values(part: Arrangement, noun: str = "value") -> str:
    column = part.columns[0].with_limits()[0] if part.columns[0].limits else part.columns[0]
    return count_of(np.count_nonzero(np.isfinite(column.values)), noun)


def _cells(column: Column, start: int, stop: int) -> list[str]:
    values = column.values[start:stop].tolist()
    if column.times:
        return [written_time(seconds, dated=column.times.dated) for seconds in column.times.seconds[start:stop]]
    return [("" if value != value else f"{value:.15g}") if column.is_numeric else value for value in values]


def _column_preview(part: Arrangement, rows: int, columns: int) -> list[list[str]]:
    shown = part.columns[:columns]
    return [
        [column.name if column.times else column.title for column in shown],
        *map(list, zip(*(_cells(column, 0, rows) for column in shown), strict=True)),
    ]


def _line_preview(headings: list[str], part: Arrangement, rows: int, columns: int) -> list[list[str]]:
    body, first = [], 0
    for line, size in zip(part.trial_lines, part.trial_sizes[:rows].tolist(), strict=False):
        shown = _cells(part.columns[0], first, first + min(size, 5)) + (["…"] if size > 5 else [])
        body.append([str(line), str(size), ", ".join(shown)])
        first += size
    return [["line", *headings], *body]


def _matrix_preview(part: Arrangement, rows: int, columns: int) -> list[list[str]]:
    shown = part.matrix[:rows, : columns - 1]
    body = (
        [str(trial), *("" if value != value else f"{value:g}" for value in row)] for trial, row in enumerate(shown, 1)
    )
    return [["trial", *(f"bin {index + 1}" for index in range(shown.shape[1]))], *body]


def _of_columns(label: str, remark: str) -> Layout:
    def describe(part: Arrangement) -> str:
        return f"{count_of(len(part.lines), 'row')} of {count_of(len(part.columns), 'column')}{remark}"

    return Layout(label, by_column, describe, _column_preview, has_columns=True)


def _of_counts(label: str) -> Layout:
    def describe(part: Arrangement) -> str:
        return f"A spike matrix of {count_of(len(part.matrix), 'trial')} by {count_of(part.matrix.shape[1], 'bin')}"

    return Layout(label, as_matrix, describe, _matrix_preview)


LAYOUTS = {
    "sample": Layout(
        "All numbers are one sample", by_line, lambda part: f"One sample of {_values(part)}", _column_preview
    ),
    "columns": _of_columns("A variable per column", ""),
    "groups": _of_columns("A group per column", ", a group per column"),
    "rows": Layout(
        "A group per line, after its name",
        by_line,
        lambda part: f"{count_of(np.count_nonzero(part.trial_sizes), 'group')}, one a line, with {_values(part)}",
        partial(_line_preview, ["n", "values"]),
    ),
    "long": _of_columns("Values with a group or trial column", ", in long form"),
    "trials": Layout(
        "A trial per line",
        by_line,
        lambda part: f"{count_of(len(part.trial_lines), 'trial')}, one a line, with {_values(part, 'event')}",
        partial(_line_preview, ["events", "times"]),
    ),
    "matrix": _of_counts("0/1 spike matrix, a trial per row"),
    "matrix-columns": _of_counts("0/1 spike matrix, a trial per column"),
}
LAYOUT_LABELS = tuple((name, layout.label) for name, layout in LAYOUTS.items())


def arrange(name: str, raw: RawTable, options: ReadOptions) -> Arrangement:
    """A clean table in the layout that the options or the format give, or else in the likeliest."""
    cells = raw.cells
    if not cells.widths.any():
        raise InputError(no_numbers(raw))
    given = options.layout or raw.layout
    if not given and raw.header and raw.header[0].endswith(":") and is_report(raw):  # Its header is one more key.
        raise InputError(REPORT)
    layout = given or first_guess(raw)
    part = LAYOUTS[layout].arrange(raw, options, layout) if layout else by_column(raw, options, None)
    if not part.matrix.size and not any(
        column.is_numeric and not np.isnan(column.values).all() for column in part.columns
    ):
        raise InputError(no_numbers(raw))
    left_out = list(raw.left_out)
    if part.layout != "trials" and not cells.widths.all() and cells.widths.max() == 1:
        blank, lines = cells.lines[cells.widths == 0], cells.filled.lines
        left_out += omitted("blank", blank[(blank > (0 if raw.header else lines[0])) & (blank < lines[-1])])
    notes = [*raw.notes, *part.notes]
    notes += [] if given else rival_layouts(raw, part.columns, part.layout)
    left_out = sorted([*left_out, *part.left_out], key=lambda omission: omission.lines[0])
    return replace(part, name=name, options=options, left_out=tuple(left_out), notes=tuple(dict.fromkeys(notes)))


def silent_trials(name: str, raw: RawTable, options: ReadOptions) -> Arrangement:
    """A file of blank lines, beside other files: trials without events."""
    lines = raw.cells.lines
    column, sizes = vector_column("time", np.empty(0)), np.zeros_like(lines)
    raw = replace(raw, layout="trials")
    return Arrangement(raw, "trials", (column,), lines[:0], (), (), lines, sizes, name=name, options=options)


def rearrange(part: Arrangement, view: str) -> Arrangement:
    """A file as one view takes it: bare lines of numbers are trials for a rate, and columns in two dimensions."""
    layout, options = part.layout, part.options
    if (view, layout) == ("rate", "rows"):
        layout = "trials"
    elif not options.layout and not part.raw.layout:
        layout = guess_for_view(part.raw, part.columns, layout, view)
    if layout == part.layout:
        return part
    other = arrange(part.name, part.raw, replace(options, layout=layout))
    doubted = [] if options.layout or part.raw.layout else rival_layouts(part.raw, other.columns, layout)
    return replace(other, options=options, notes=(*other.notes, *doubted))
