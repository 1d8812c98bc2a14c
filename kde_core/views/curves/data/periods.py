"""Whether values go round a circle: where the data say so it is taken for granted, and where they hint, offered."""

import math
import re
from collections.abc import Collection

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import DAY, DataAxis
from kde_core.axis.circles import Circle, Compass, DayDial, Seasons, YearDial
from kde_core.axis.times import Durations
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.wording import number

_DIRECTION = re.compile(r"\b(?:directions?|dir|wdir|wd|headings?|bearings?|azimuths?)\b")
_DURATION = re.compile(r"\b(?:duration|elapsed|lap|pace|split|finish|length|delay|wait\w*|latency|rt|chip|net|gun)\b")
_ANGLE = re.compile(r"\b(?:angles?|phases?|orientations?|aspect|theta|hue|deg(?:rees?)?|rad(?:ians?)?)\b|°(?![cf])")
# What a name must say for values that fill so long a turn to be offered it. Degrees need no name.
_HINTS = {
    360.0: re.compile(""),
    180.0: re.compile(r"\b(?:orientations?|strike|axis)\b"),
    math.tau: _ANGLE,
    24.0: re.compile(r"\b(?:hours?|time|h)\b"),
    365.25: re.compile(r"\b(?:day|doy|yday|julian)\b"),
    12.0: re.compile(r"\bmonth\b"),
    1.0: re.compile(r"\b(?:time|phase)\b"),
}
_REACH = 0.1  # Of a turn: how near both ends the values must come for an offer.
_SLACK = 0.0025  # Of a turn: day 366, or pi to three digits.


def turn_of(
    line: DataAxis, groups: Collection[Floats], period: float | None, *, guess: bool
) -> tuple[DataAxis, list[Note]]:
    """The circle of the given period or, with ``guess``, of one that the data state; and else the line as it is.

    The notes say what was guessed, or offer a period.
    """
    if isinstance(line, Durations) and period:
        raise InputError("Durations do not go round a circle. Leave out the period.")
    if isinstance(line, Durations) or not (period or guess):
        return line, []
    if line.origin and period:
        return _turn_of_times(line, period)
    if line.dated:
        return line, _offers_for_dates(line, np.concatenate(list(groups)))
    low = min(values.min(initial=math.inf) for values in groups)
    high = max(values.max(initial=-math.inf) for values in groups)
    if period:
        return dial_for(line, period, _start(period, low, high) or 0.0), []
    return _guessed(line, low, high)


def _guessed(line: DataAxis, low: float, high: float) -> tuple[DataAxis, list[Note]]:
    """The circle that the name states, if the values fit it; or the line, with any circle that they hint at."""
    stated = _stated(line, high - low)
    if stated and (start := _start(stated, low, high)) is not None:
        text = f"{'Clock times' if line.origin else 'Directions'} go round a circle, so the curve joins up at its ends."
        note = Note("period", text, action="Treat as a line", remedy={"periodic": False})
        return dial_for(line, stated, start), [note]
    if line.origin:
        return line, []
    if stated:
        text = (
            f"Directions go round a circle of {stated:.4g}, yet these run from {number(low)} to {number(high)}, so "
            "they were taken as a line. If some are a code for no value, remove those."
        )
        return line, [Note("period", text, weight="caution", action="Wrap them around", remedy={"period": stated})]
    for length, hint in _HINTS.items():
        if hint.search(_words(line)) and _start(length, low, high) is not None and high - low > (1 - _REACH) * length:
            text = f"The values run from {number(low)} to {number(high)}. Do they go round a circle?"
            return line, [Note("period-offer", text, action=f"Use a period of {length:.5g}", remedy={"period": length})]
    return line, []


def _start(period: float, low: float, high: float) -> float | None:
    """Where a usual turn begins that holds the values from low to high; None if none does."""
    starts = [0.0, -period / 2]
    if period == 12 and low >= 1:
        starts.insert(0, 0.5)  # Or December would be month 0.
    slack = _SLACK * period
    return next((start for start in starts if start - slack <= low and high <= start + period + slack), None)


def _offers_for_dates(line: DataAxis, values: Floats) -> list[Note]:
    day = _day_on(line)
    turns = {"Time of day": (24.0, (values % day).any()), "Time of year": (365.25, np.ptp(values) > 365 * day)}
    answers = {words: {"period": length} for words, (length, suits) in turns.items() if suits}
    return [Note("period-offer", "Dates can also go round a circle.", answers=answers)] if answers else []


def _turn_of_times(line: DataAxis, period: float) -> tuple[Circle, list[Note]]:
    """Dates and clock times count days or seconds, which nobody typed: 24 is a day, and a year begins in January."""
    hours = period == 24 or (line.unit == "s" and period < 24)
    circle = dial_for(line, period / 24 * _day_on(line) if hours else period)
    if isinstance(circle, Seasons):
        origin = np.datetime64(line.origin, "D")
        circle = Seasons.like(line, period, float((origin.astype("datetime64[Y]") - origin).astype(np.int64)))
    return circle, [Note("period", f"The period was taken as {period:g} hours.")] if hours and period != 24 else []


def _day_on(line: DataAxis) -> float:
    return DAY if line.unit == "s" else 1.0


def _stated(line: DataAxis, span: float) -> float | None:
    name = _words(line)
    if line.origin == "midnight":
        return None if _DURATION.search(name) else float(DAY)
    if not _DIRECTION.search(name):
        return None
    # Without a unit, small numbers may as well be codes for left and right, or for the points of the compass.
    return math.tau if re.search(r"\brad", name) else 360.0 if re.search(r"\bdeg|°", name) or span > 90 else None


def _words(line: DataAxis) -> str:
    return re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", " ", line.name).casefold()


def dial_for(line: DataAxis, period: float, start: float = 0.0) -> Circle:
    """The circle for these values, with the dial that their name and their period suggest."""
    return _kind_of_dial(line, period).like(line, period, start)


def _kind_of_dial(line: DataAxis, period: float) -> type[Circle]:
    name, year = _words(line), 365 <= period <= 366
    if line.origin and period == _day_on(line):
        return DayDial
    if line.origin:
        return Seasons if year and line.unit == "days" else Circle
    if _DIRECTION.search(name):
        return Compass
    if period == 24 or (period == 1 and re.search(r"\btime\b", name)):
        return DayDial
    return YearDial if year or (period == 12 and _HINTS[12].search(name)) else Circle
