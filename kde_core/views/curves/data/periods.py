"""Whether values go round a circle: where the data say so it is taken for granted, and where they hint, offered."""

import math
import re
from dataclasses import dataclass

import numpy as np

from kde_core.notes import Note
from kde_core.reading.select.samples import Samples
from kde_core.wording import number

_DAY = 86400.0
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


@dataclass(frozen=True)
class Turn:
    """One turn of a circle. Its ``dial`` is "compass", "clock", "calendar" or "plain"."""

    period: float
    start: float
    dial: str

    @property
    def keywords(self) -> dict[str, object]:
        """The same for the library."""
        return {"period": self.period, "bounds": (self.start, self.start + self.period) if self.start else "auto"}


def turn_of(samples: Samples, period: float | None, *, guess: bool) -> tuple[Turn | None, list[Note]]:
    """The turn of the given period or, with ``guess``, of one that the data state; and a note on what was guessed."""
    if not period and not guess:
        return None, []
    name = _words(samples.label)
    if samples.origin and (period or samples.origin != "midnight"):
        return _turn_of_times(samples, period)
    filled = [values for values in samples.values.values() if len(values)]
    low, high = min(values.min() for values in filled), max(values.max() for values in filled)

    def start(length: float) -> float | None:
        slack = _SLACK * length
        months = (0.5,) * bool(length == 12 and low >= 1)  # Or December would be month 0.
        return next(
            (first for first in (*months, 0.0, -length / 2) if first - slack <= low and high <= first + length + slack),
            None,
        )

    stated = None if period else _stated(samples, name, high - low)
    if length := period or (stated if stated and start(stated) is not None else None):
        turn = Turn(length, start(length) or 0.0, dial_for(name, length, samples.unit if samples.origin else ""))
        what = "Clock times" if turn.dial == "clock" else "Directions"
        text = f"{what} go round a circle, so the curve joins up at its ends."
        return turn, [] if period else [Note("period", text, action="Treat as a line", remedy={"periodic": False})]
    if stated and not samples.origin:
        text = (
            f"Directions go round a circle of {stated:.4g}, yet these run from {number(low)} to {number(high)}, so "
            "they were taken as a line. If some are a code for no value, remove those."
        )
        return None, [Note("period", text, weight="caution", action="Wrap them around", remedy={"period": stated})]
    for length, hint in _HINTS.items() if not samples.origin else ():
        if hint.search(name) and start(length) is not None and high - low > (1 - _REACH) * length:
            text = f"The values run from {number(low)} to {number(high)}. Do they go round a circle?"
            return None, [Note("period-offer", text, action=f"Use a period of {length:.5g}", remedy={"period": length})]
    return None, []


def _turn_of_times(samples: Samples, period: float | None) -> tuple[Turn | None, list[Note]]:
    """Dates and clock times count days or seconds, which nobody typed: 24 is a day, and a year begins in January."""
    day = _DAY if samples.unit == "s" else 1.0
    if not period:
        values = np.concatenate(list(samples.values.values()))
        turns = {"Time of day": (24.0, (values % day).any()), "Time of year": (365.25, np.ptp(values) > 365 * day)}
        answers = {words: {"period": length} for words, (length, suits) in turns.items() if suits}
        return None, [Note("period-offer", "Dates can also go round a circle.", answers=answers)] if answers else []
    hours = period == 24 or (samples.unit == "s" and period < 24)
    length = period / 24 * day if hours else period
    dial, start = dial_for("", length, samples.unit), 0.0
    if dial == "calendar":
        origin = np.datetime64(samples.origin, "D")
        start = float((origin.astype("datetime64[Y]") - origin).astype(np.int64))
    notes = [Note("period", f"The period was taken as {period:g} hours.")] if hours and period != 24 else []
    return Turn(length, start, dial), notes


def _stated(samples: Samples, name: str, span: float) -> float | None:
    if samples.origin == "midnight":
        return None if _DURATION.search(name) else _DAY
    if not _DIRECTION.search(name):
        return None
    # Without a unit, small numbers may as well be codes for left and right, or for the points of the compass.
    return math.tau if re.search(r"\brad", name) else 360.0 if re.search(r"\bdeg|°", name) or span > 90 else None


def _words(label: str) -> str:
    return re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", " ", label).casefold()


def dial_for(label: str, period: float, time_unit: str) -> str:
    """How to mark a turn, from the name of the values. Dates and clock times have a ``time_unit``, "s" or "days"."""
    name = _words(label)
    if time_unit:
        days = period / _DAY if time_unit == "s" else period
        return "clock" if days == 1 else "calendar" if 365 <= days <= 366 and time_unit == "days" else "plain"
    if _DIRECTION.search(name):
        return "compass"
    if period == 24 or (period == 1 and re.search(r"\btime\b", name)):
        return "clock"
    return "calendar" if 365 <= period <= 366 or (period == 12 and _HINTS[12].search(name)) else "plain"
