"""Dates and clock times on an axis whose numbers count seconds or days."""

import math
import re
from dataclasses import astuple, dataclass, replace

import numpy as np

from kde_core.figure.model import Axis

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_MONTH = 30.44 * _DAY
_STEPS = (
    *(factor * 10.0**power for power in (-3, -2, -1, 0) for factor in (1, 2, 5)),
    *(10, 15, 30),
    *(_MINUTE * minutes for minutes in (1, 2, 5, 10, 15, 30)),
    *(_HOUR * hours for hours in (1, 2, 3, 6, 12)),
    *(_DAY * days for days in (1, 2, 7, 14)),
    *(_MONTH * months for months in (1, 2, 3, 6)),
    *(_MONTH * 12 * factor * 10**power for power in range(4) for factor in (1, 2, 5)),
)
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MOST_TICKS = 6
_FARTHEST = 3e11  # Seconds: some 10,000 years.
_YEARS = range(1000, 3000)
_MOMENT = re.compile(r"(\d{4}(?:-\d\d){0,2}(?![\d:]))?[ T]*(?:(-?)(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d*)?))?)?")


@dataclass(frozen=True)
class Calendar:
    """Position 0 lies ``start`` seconds after 1970 began if ``dated``, else after midnight; 1 lies ``unit`` further.

    >>> Calendar.of("2024-01-31", "days").text(11.26, 0.5), Calendar.of("midnight", "s").text(46830, 20)
    ('2024-02-11 06:14', '13:00:30')
    """

    start: float
    unit: float
    dated: bool

    @staticmethod
    def of(origin: str, unit: str) -> "Calendar | None":
        """From a date or "midnight", and "s" or "days"; None for plain numbers."""
        if not origin or unit not in ("s", "days"):
            return None
        start = 0 if origin == "midnight" else np.datetime64(origin, "s").astype(np.int64)
        return Calendar(float(start), _DAY if unit == "days" else 1, origin != "midnight")

    def text(self, position: float, resolution: float) -> str:
        """A position, to the parts that tell it from one a ``resolution`` away."""
        seconds, step = float(np.clip(self.start + position * self.unit, -_FARTHEST, _FARTHEST)), resolution * self.unit
        digits = 0 if step >= 0.999 else min(math.ceil(-math.log10(step or 1e-3) - 1e-9), 3)
        grain = _MINUTE if step >= 0.999 * _MINUTE else 10.0**-digits
        seconds = round(seconds / grain) * grain
        days, rest = divmod(seconds, _DAY) if self.dated else (0, abs(seconds))
        clock = f"{rest // _HOUR:02.0f}:{rest % _HOUR // _MINUTE:02.0f}"
        if grain < _MINUTE:
            clock += f":{rest % _MINUTE:0{2 + digits + bool(digits)}.{digits}f}"
        if not self.dated:
            return "-" * (seconds < 0) + clock
        date = str(np.datetime64(int(days), "D"))
        return date if step >= 0.999 * _DAY else f"{date} {clock}"

    def position(self, written: float | str, near: float) -> float | None:
        """Where a year, month, date or time lies, if it is one; a time alone is on the day of the position ``near``.

        >>> days = Calendar.of("2024-01-31", "days")
        >>> [days.position(each, 3.5) for each in ("2024-02-11 06:00", "2024-02", 2024, "18:00", 7, "2024-13")]
        [11.25, 1.0, -30.0, 3.75, 7, None]
        """
        if not isinstance(written, str):
            return self.position(f"{written:.0f}", near) if self.dated and written in _YEARS else written
        if not (parts := _MOMENT.fullmatch(written)) or (parts[1] and not self.dated):
            return None
        date, sign, hours, minutes, seconds = parts.groups("")
        day = (self.start + near * self.unit) // _DAY * _DAY if self.dated else 0
        try:
            day = float(np.datetime64(date, "s").astype(np.int64)) if date else day
        except ValueError:
            return None
        clock = int(hours or 0) * _HOUR + int(minutes or 0) * _MINUTE + float(seconds or 0)
        return (day + (-clock if sign else clock) - self.start) / self.unit

    def ticks(self, low: float, high: float) -> tuple[tuple[float, str], ...] | None:
        """Round times between two positions. Within days, only the first tick and each midnight give the date."""
        first, last = (self.start + position * self.unit for position in (low, high))
        steps = [step for step in _STEPS if last - first < _MOST_TICKS * step and (self.dated or step <= _DAY)]
        if not steps or last - first < 2 * _STEPS[0] or max(-first, last) > _FARTHEST:
            return None
        if (step := steps[0]) >= _MONTH:
            apart, months = round(step / _MONTH), np.arange(int(first / _MONTH) - 14, int(last / _MONTH) + 14)
            moments = months[(months + 1970 * 12) % apart == 0].astype("datetime64[M]")
            seconds = moments.astype("datetime64[s]").astype(np.float64)
            texts = np.datetime_as_string(moments, "M" if apart < 12 else "Y").tolist()
            marks = list(zip(((seconds - self.start) / self.unit).tolist(), texts, strict=True))
            return tuple((position, text) for position, text in marks if low <= position <= high)
        marks = []
        for count in range(math.ceil(first / step), math.floor(last / step) + 1):
            position = (count * step - self.start) / self.unit
            date, _, clock = self.text(position, step / self.unit).rpartition(" ")
            midnight = date and not count * step % _DAY
            marks.append((position, date if midnight else clock if marks else f"{date} {clock}".strip()))
        return tuple(marks)


class Season(Calendar):
    """The dates of any year.

    >>> Season(0, 86400, True).text(360.2, 1)
    '27 Dec'
    """

    def text(self, position: float, resolution: float) -> str:
        """The day and the month."""
        month, day = super().text(position, _DAY / self.unit).split("-")[-2:]
        return f"{int(day)} {MONTHS[int(month) - 1]}"


def on_calendar(axis: Axis, calendar: Calendar | None) -> Axis:
    """The axis with dates or clock times for ticks, and for the values under the pointer."""
    if calendar is None or axis.log:
        return axis
    return replace(axis, ticks=calendar.ticks(axis.low, axis.high), calendar=astuple(calendar))
