"""Doubts about a column of dates or clock times that is being analysed."""

import numpy as np

from kde_core.notes import Note, Question
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.times import CLOCKS, DAY
from kde_core.vocabulary import mentions

# Times that spread widely, reach the evening and never pass 24:00 are those of a day. Minutes seldom stop just there.
WIDE_SPAN, EVENING = 6 * 3600, 18 * 3600


def time_notes(column: Column) -> list[Note]:
    """Questions on how the column's times are written, and a note if they run past midnight."""
    times = column.times
    if not times:
        return []
    notes: list[Note] = []
    if times.open_date:
        answers = {f"The {order.removesuffix('-first')}": {"dates": order} for order in times.orders}
        notes.append(Question("axis", f"What comes first in dates such as {times.open_date}?", answers))
    known = column.values[np.isfinite(column.values)]
    if times.open_clock and not _is_time_of_day(column):
        order = ["minutes", "hours"] if times.stopwatch else ["hours", "minutes"]
        answers = {CLOCKS[clock]: {"clock": clock} for clock in order}
        notes.append(Question("axis", f"Is {times.open_clock} hours and minutes, or minutes and seconds?", answers))
    steps = np.diff(known)
    if not times.dated and len(steps) > 2 and (steps < 0).any() and (steps[steps < 0] < -DAY / 2).all():
        text = "The clock times start again after midnight and were read as times of one day."
        notes.append(Note("axis", f"{text} Add dates to part the days."))
    return notes


def _is_time_of_day(column: Column) -> bool:
    if column.origin != "midnight" or mentions(column.name, "duration") > mentions(column.name, "time of day"):
        return False
    first, last = np.nanmin(column.values), np.nanmax(column.values)
    return mentions(column.name, "time of day") or bool(last - first > WIDE_SPAN and last >= EVENING)
