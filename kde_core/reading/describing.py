"""What a table says about itself: its summary, preview, guesses and doubts."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, Omission
from kde_core.reading.cells.columns import Column, doubts
from kde_core.reading.cells.times import DATE_ORDERS
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import rate_layout
from kde_core.reading.options import LAYOUTS
from kde_core.reading.select.columns import notes_by_file, unpadded
from kde_core.wording import count_of

if TYPE_CHECKING:
    from kde_core.reading.table import Table


def view(table: "Table") -> str:
    columns, values = table.columns, roles.measured(table.columns)
    if table.layout in ("trials", "matrix", "matrix-columns") or roles.named_like(roles.ONSET, values[1:]):
        return "rate"
    if table.layout == "groups" and roles.ONE_TRIAL.fullmatch(values[0].stem if values else ""):
        return "rate"
    timed = len(values) == 1 and bool(roles.EVENT_TIME.fullmatch(values[0].stem))
    trial = roles.named_like(roles.TRIAL, columns)
    if timed and ("spike" in values[0].stem or (trial and len(trial.levels()[0]) < len(trial.values))):
        return "rate"
    label = roles.grouping(columns, 100)
    if (
        label
        and len(values) > 1
        and np.count_nonzero(label.levels()[1] < 0) > 0
        and label.stem in ("class", "label", "species")
    ):
        return "classify"
    return "joint" if [column.stem for column in values] == ["x", "y"] else "density"


def layout_for(table: "Table", view: str) -> str:
    """The layout in which a view takes lines of numbers that nothing else has settled."""
    widths = table.sheet.cells.widths
    if (view, table.layout) == ("rate", "rows"):
        return "trials"
    if table.options.layout or table.sheet.layout or table.sheet.header or widths.max() < 2:
        return table.layout
    filled = widths[widths > 0]
    if view in ("joint", "classify") and table.layout in ("sample", "trials"):
        return "columns" if len(filled) > 1 and np.mean(filled >= filled.max() - 1) > 0.8 else table.layout
    return rate_layout(table.sheet.cells, table.columns, table.layout) if view == "rate" else table.layout


def summary(table: "Table") -> str:
    if table.parts:
        return f"{len(table.parts)} files, each a group. {table.parts[0].name}: {table.parts[0].summary}"
    arranged = table.arrangement
    if arranged.matrix is not None:
        trials, bins = arranged.matrix.shape
        what = f"A spike matrix of {count_of(trials, 'trial')} by {count_of(bins, 'bin')}"
    elif table.layout in ("sample", "rows", "trials"):
        values = np.count_nonzero(np.isfinite(table.columns[0].values))
        what = f"One sample of {count_of(values, 'value')}"
        if table.layout == "rows":
            groups = np.count_nonzero(arranged.trial_sizes)
            what = f"{count_of(groups, 'group')}, one a line, with {count_of(values, 'value')}"
        if table.layout == "trials":
            what = f"{count_of(len(arranged.trial_lines), 'trial')}, one a line, with {count_of(values, 'event')}"
    else:
        what = f"{count_of(len(arranged.lines), 'row')} of {count_of(len(table.columns), 'column')}"
        what += {"groups": ", a group per column", "long": ", in long form"}.get(table.layout, "")
    lines = sum(omission.count for omission in table.left_out if not omission.column)
    cells = sum(omission.count for omission in table.left_out if omission.column)
    lost = " and ".join(count_of(count, noun) for count, noun in ((lines, "line"), (cells, "cell")) if count)
    return f"{what}; {', '.join(table.sheet.account)}{f'; {lost} left out' if lost else ''}."


def choices(table: "Table") -> tuple[Choice, ...]:
    layout = Choice("layout", "Layout", table.layout, tuple(LAYOUTS.items()))
    orders = [column.times.order for column in table.columns if column.times and column.times.order]
    dates = [Choice("dates", "Dates", order, tuple(DATE_ORDERS.items())) for order in orders[:1]]
    return (*table.sheet.choices, layout, *dates)


def notes(table: "Table") -> tuple[Note, ...]:
    if table.parts:
        return tuple(notes_by_file(table, (part.notes for part in table.parts)))
    found = [*table.sheet.notes, *table.arrangement.notes, *(note for c in table.columns for note in doubts(c))]
    return tuple(dict.fromkeys([*found, *_other_layouts(table)]))


def _other_layouts(table: "Table") -> list[Note]:
    """Without a header, the same lines can often be read in two ways."""
    widths = table.sheet.cells.widths
    filled = widths[widths > 0]
    if table.options.layout or table.sheet.layout:
        return []
    if table.layout.startswith("matrix") and not table.sheet.vectors and min(len(filled), filled.max()) > 1:
        used, other, layout = (
            ("row", "column", "matrix-columns") if table.layout == "matrix" else ("column", "row", "matrix")
        )
        text = f"Each {used} was read as a trial of spike counts; the trials could be the {other}s."
        return [Note(text, action=f"A trial per {other}", remedy={"layout": layout})]
    if table.sheet.header or len(filled) < 2 or filled.max() < 2:
        return []
    if table.layout == "sample" and (filled == filled[0]).mean() > 0.9 and filled[-1] == filled[0] <= 200:
        text = f"The {filled[0]} columns have no header and were read as one sample; they could be separate."
        return [Note(text, action="Read separate columns", remedy={"layout": "columns"})]
    if table.layout == "rows" and filled.min() == filled.max():
        text = "Each line was read as a group; the columns could be separate variables."
        return [Note(text, action="Read separate columns", remedy={"layout": "columns"})]
    if table.layout in ("columns", "groups") and all(column.kind == "number" for column in table.columns):
        text = f"The {len(table.columns)} columns have no header and were read as separate; they could be one sample."
        return [Note(text, action="Read one sample", remedy={"layout": "sample"})]
    return []


def left_out(table: "Table") -> tuple[Omission, ...]:
    if table.parts:
        return tuple(
            replace(item, reason=f"{item.reason}, in {part.name}") for part in table.parts for item in part.left_out
        )
    cells = [
        omission
        for column in table.columns
        if column.is_numeric
        for omission in column.omissions(
            table.arrangement.lines, unpadded(column) if table.layout == "groups" else None
        )
    ]
    return (*table.sheet.left_out, *table.arrangement.left_out, *cells)


def preview(arranged: Arrangement, rows: int, columns: int) -> list[list[str]]:
    if arranged.matrix is not None:
        body = [[f"{value:g}" for value in row] for row in arranged.matrix[:rows, : columns - 1]]
        heading = ["trial", *(f"bin {index + 1}" for index in range(len(body[0]) if body else 0))]
        return [heading, *([str(index + 1), *row] for index, row in enumerate(body))]
    if arranged.layout in ("rows", "trials"):
        sizes = arranged.trial_sizes[:rows].tolist()
        firsts = np.cumsum([0, *sizes]).tolist()
        times = (
            ", ".join(_shown(arranged.columns[0], first, first + min(size, 5))) + ", …" * (size > 5)
            for first, size in zip(firsts, sizes, strict=False)
        )
        body = [
            [str(line), str(size), shown] for line, size, shown in zip(arranged.trial_lines, sizes, times, strict=False)
        ]
        return [["line", "events", "times"] if arranged.layout == "trials" else ["line", "n", "values"], *body]
    shown = arranged.columns[:columns]
    return [
        [column.title for column in shown],
        *map(list, zip(*(_shown(column, 0, rows) for column in shown), strict=True)),
    ]


def _shown(column: Column, start: int, stop: int) -> list[str]:
    values = column.values[start:stop].tolist()
    return [("" if value != value else f"{value:.15g}") if column.is_numeric else value for value in values]
