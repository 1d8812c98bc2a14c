"""Axes of dates, clock times and durations, and the choice among these and a plain line."""

import math
import re
from typing import Any, ClassVar

import numpy as np

from kde_core.axis import DAY, HOUR, MINUTE, SECONDS_IN, DataAxis, Ticks, axis_title, kind_of_time
from kde_core.objects import ordinary, unit_of
from kde_core.units import split_unit
from kde_core.wording import number

_MONTH = 30.44 * DAY  # The mean of the Gregorian calendar.
_NEARLY = 0.999  # A step this close to a second, a minute or a day is one, but for the rounding of floats.
_FARTHEST = 3e11  # Seconds: some 10,000 years.
_YEARS = range(1000, 3000)  # Typed on an axis of dates, such a number is a year.
_MOMENT = re.compile(r"(?P<day>\d{4}(?:-\d\d?){0,2}(?![\d:]))?[ T]?(?P<clock>-?\d{1,9}(?::\d\d){1,2}(?:\.\d{0,9})?)?")
_ROUND_TIMES = (
    *(factor * 10.0**power for power in (-3, -2, -1, 0) for factor in (1, 2, 5)),
    *(10, 15, 30),
    *(MINUTE * minutes for minutes in (1, 2, 5, 10, 15, 30)),
    *(HOUR * hours for hours in (1, 2, 3, 6, 12)),
    *(DAY * days for days in (1, 2, 7, 14)),
    *(_MONTH * months for months in (1, 2, 3, 6)),
    *(_MONTH * 12 * factor * 10**power for power in range(4) for factor in (1, 2, 5)),
)
"""The seconds that may lie between two ticks."""
_ROUND_WIDTHS = (
    *(unit * count for unit in (1, MINUTE) for count in (1, 2, 5, 10, 30)),
    *(HOUR * hours for hours in (1, 2, 6, 12, 24)),
)
"""The seconds that are marked on a log axis of bandwidths."""
_MOST_TICKS = 6  # So many dates fit side by side in a narrow figure.


class ClockTimes(DataAxis):
    """Times since midnight, along a line. The other kinds of time differ in how they write and read seconds.

    >>> clock = ClockTimes("bedtime", "s", "midnight")
    >>> clock.text(46830, 3, step=20), clock.parse("13:00", 0)
    ('13:00:30', 46800.0)
    """

    written_as = "time"
    _longest_tick: ClassVar[float] = DAY

    @property
    def calendar(self) -> tuple[float, float, bool] | None:
        return self._zero, self._unit, self.written_as == "date"

    def parse(self, typed: float | str, near: float) -> float | None:
        if not isinstance(typed, str):
            return typed
        parts = _MOMENT.fullmatch(typed)
        try:
            return parts and self._position(self._read(parts["day"], parts["clock"], self._seconds(near)))
        except ValueError:
            return None

    def text(self, position: float, digits: int, span: float = 0, step: float = 0) -> str:
        seconds = float(np.clip(self._seconds(position), -_FARTHEST, _FARTHEST))
        # A 200th of the span is about what the three digits of a number tell apart.
        return self._write(seconds, max(span / 200, step) * self._unit)

    def ticks(self, low: float, high: float) -> Ticks | None:
        first, last = self._seconds(low), self._seconds(high)
        step = next((step for step in _ROUND_TIMES if last - first < _MOST_TICKS * step), math.inf)
        if step > self._longest_tick or last - first < 2 * _ROUND_TIMES[0] or max(-first, last) > _FARTHEST:
            return None
        return tuple((self._position(seconds), text) for seconds, text in self._round_times(first, last, step))

    def width_text(self, width: float, digits: int = 4) -> str:
        return lapse_text(width, digits) if self.counts_seconds else super().width_text(width, digits)

    def length_text(self, length: float) -> str:
        return lapse_text(length) if self.counts_seconds else super().length_text(length)

    def width_ticks(self, low: float, high: float) -> Ticks | None:
        widths = [width for width in _ROUND_WIDTHS if low <= width <= high]
        if not self.counts_seconds or high < MINUTE or len(widths) < 2:
            return None
        stride = math.ceil(len(widths) / _MOST_TICKS)
        return tuple((width, lapse_text(width)) for width in widths[::stride])

    @property
    def _zero(self) -> float:
        return 0.0

    @property
    def _unit(self) -> float:
        return SECONDS_IN[self.unit]

    def _seconds(self, position: float) -> float:
        return self._zero + position * self._unit

    def _position(self, seconds: float) -> float:
        return (seconds - self._zero) / self._unit

    def _read(self, day: str | None, clock: str | None, near: float) -> float:
        """The seconds of what was typed, or a ValueError."""
        if day or not clock:
            raise ValueError("Only a time suits this axis.")
        return _read_clock(clock)

    def _write(self, seconds: float, step: float) -> str:
        """Seconds, to the parts that tell them from others a ``step`` away."""
        seconds = _rounded(seconds, step)
        return "-" * (seconds < 0) + _write_clock(abs(seconds), step)

    def _round_times(self, first: float, last: float, step: float) -> list[tuple[float, str]]:
        counts = range(math.ceil(first / step), math.floor(last / step) + 1)
        return [(count * step, self._write(count * step, step)) for count in counts]


class Durations(ClockTimes):
    """Seconds that were typed as minutes:seconds, and are written so.

    >>> race = Durations("800 m", "s", "start")
    >>> race.text(171, 3, step=1), race.parse("2:51", 0), race.title
    ('2:51', 171.0, '800 m (s)')
    """

    calendar = None  # The page would write hours:minutes, which this axis reads as minutes:seconds.

    def _read(self, day: str | None, clock: str | None, near: float) -> float:
        seconds = super()._read(day, clock, near)
        return seconds / MINUTE if clock and clock.count(":") == 1 else seconds

    def _write(self, seconds: float, step: float) -> str:
        step = min(step, 1)
        seconds = _rounded(seconds, step)
        return "-" * (seconds < 0) + _write_clock(abs(seconds), step).removeprefix("00:").removeprefix("0")


class Dates(ClockTimes):
    """Days or seconds since a date.

    >>> days = Dates("seen", "days", "2024-01-31")
    >>> days.text(11.26, 3, step=0.5)
    '2024-02-11 06:14'
    >>> [days.parse(typed, near=3.5) for typed in ("2024-02-11 06:00", "2024-02", 2024, "18:00", 7, "2024-13")]
    [11.25, 1.0, -30.0, 3.75, 7, None]
    """

    written_as = "date"
    _longest_tick = _ROUND_TIMES[-1]

    def parse(self, typed: float | str, near: float) -> float | None:
        return super().parse(f"{typed:.0f}" if typed in _YEARS else typed, near)

    @property
    def _zero(self) -> float:
        return _since_1970(self.origin)

    def _read(self, day: str | None, clock: str | None, near: float) -> float:
        midnight = _since_1970(day) if day else near // DAY * DAY
        return midnight + (_read_clock(clock) if clock else 0)

    def _write(self, seconds: float, step: float) -> str:
        days, rest = divmod(_rounded(seconds, step), DAY)
        day = str(np.datetime64(int(days), "D"))
        return day if step >= _NEARLY * DAY else f"{day} {_write_clock(rest, step)}"

    def _round_times(self, first: float, last: float, step: float) -> list[tuple[float, str]]:
        """Within days, only the first tick and each midnight give the date."""
        if step >= _MONTH:
            return _round_months(first, last, round(step / _MONTH))
        ticks: list[tuple[float, str]] = []
        for seconds, text in super()._round_times(first, last, step):
            since_midnight = _rounded(seconds, step) % DAY
            if not since_midnight:
                text = self._write(seconds, DAY)
            elif ticks:
                text = _write_clock(since_midnight, step)
            ticks.append((seconds, text))
        return ticks


def axis_of_column(title: str, unit: str, origin: str) -> DataAxis:
    """The line for numbers that were read from a table. The title may end in their unit and origin.

    >>> axis_of_column("seen (days since 2024-01-31)", "days", "2024-01-31")
    Dates(name='seen', unit='days', origin='2024-01-31')
    """
    if not origin:
        return DataAxis(title, unit)
    name = title.removesuffix(f" ({unit} since {origin})").removesuffix(f" ({unit})")
    kind = {"midnight": ClockTimes, "start": Durations}.get(origin, Dates) if unit in SECONDS_IN else DataAxis
    return kind(name, unit, origin)


def axis_of_values(values: Any) -> DataAxis:
    """The line for values as they were passed. Dates count in days from 1970, as Matplotlib's do; durations in seconds.

    >>> dates = np.array(["1970-01-03T12"], "datetime64")
    >>> axis_of_values(dates).numbers(dates).tolist()
    [2.5]
    """
    values = ordinary(values)
    name, kind = getattr(values, "name", None), kind_of_time(values)
    name = name if isinstance(name, str) else ""
    if kind == "M":
        return Dates(name, "days", "1970-01-01")
    if (unit := unit_of(values)) and name and not split_unit(name)[1]:
        name = axis_title(name, unit, "")
    return DataAxis(name, "s" if kind == "m" else unit or split_unit(name)[1])


def lapse_text(seconds: float, digits: int = 4) -> str:
    """A length of time in hours, minutes and seconds, to so many digits of its seconds.

    >>> [lapse_text(seconds) for seconds in (0.25, 100.23, 1642.4, -4740, 86400)]
    ['0.25 s', '1 min 40.2 s', '27 min 22 s', '-1 h 19 min', '24 h']
    """
    if not MINUTE <= abs(seconds) < _FARTHEST:
        return f"{number(seconds, digits)} s"
    minutes, rest = divmod(float(number(abs(seconds), digits)), MINUTE)
    hours, minutes = divmod(minutes, HOUR // MINUTE)
    parts = [f"{size:.7g} {unit}" for size, unit in ((hours, "h"), (minutes, "min"), (rest, "s")) if size]
    return ("-" if seconds < 0 else "") + " ".join(parts)


def is_moment(typed: str) -> bool:
    """Whether a text has the form of a date or a time, and not of a number."""
    return bool(typed and not typed.isdigit() and _MOMENT.fullmatch(typed))


def _since_1970(day: str) -> float:
    return float(np.datetime64(day, "s").astype(np.int64))


def _decimals(step: float) -> int:
    """The decimals of a second that tell times a step apart; those of a millisecond at most."""
    return 0 if step >= _NEARLY else min(math.ceil(-math.log10(step or 1e-3) - 1e-9), 3)


def _rounded(seconds: float, step: float) -> float:
    grain = MINUTE if step >= _NEARLY * MINUTE else 10.0 ** -_decimals(step)
    return round(seconds / grain) * grain


def _write_clock(seconds: float, step: float) -> str:
    """Rounded seconds as hours:minutes, and with their seconds if the step is under a minute."""
    clock = f"{seconds // HOUR:02.0f}:{seconds % HOUR // MINUTE:02.0f}"
    if step >= _NEARLY * MINUTE:
        return clock
    decimals = _decimals(step)
    letters = 3 + decimals if decimals else 2
    return f"{clock}:{seconds % MINUTE:0{letters}.{decimals}f}"


def _read_clock(clock: str) -> float:
    """The seconds in hours:minutes or hours:minutes:seconds."""
    hours, minutes, seconds = [*map(float, clock.removeprefix("-").split(":")), 0.0][:3]
    if max(minutes, seconds) >= 60:
        raise ValueError("Minutes and seconds end at 59.")
    total = hours * HOUR + minutes * MINUTE + seconds
    return -total if clock.startswith("-") else total


def _round_months(first: float, last: float, apart: int) -> list[tuple[float, str]]:
    """The beginnings of months or years that lie so many months apart, between two times in seconds since 1970."""
    months = np.arange(math.floor(first / _MONTH) - 14, math.floor(last / _MONTH) + 14)  # The mean month drifts.
    beginnings = months[(months + 1970 * 12) % apart == 0].astype("datetime64[M]")
    seconds = beginnings.astype("datetime64[s]").astype(np.float64).tolist()
    texts = np.datetime_as_string(beginnings, "M" if apart < 12 else "Y").tolist()
    return [(time, text) for time, text in zip(seconds, texts, strict=True) if first <= time <= last]
