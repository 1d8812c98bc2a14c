"""Axes that go round: plain angles, and the dials of a compass, a day and a year."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import DAY, DataAxis, Ticks
from kde_core.axis.times import ClockTimes, Dates
from kde_core.numerics.boundary import Boundary
from kde_core.wording import number, typeset

_LEAST_MARKS = 3  # Fewer marks of a dial do not tell the scale.
# These say when and where the view of a circle is turned. They are set by judgement, not fitted.
_SECTORS = 48  # In which values are counted: six to each eighth of the turn.
_CUT_SHARE = 0.05  # Of the values. If fewer lie within an eighth of the turn's ends, those cut nothing that matters.
_NEARNESS = 2.0  # The concentration of the von Mises weights that say how crowded a place is: half at about 50 degrees.
_EMPTIER = 1.5  # So many times as crowded as another place, the turn's ends give way to it.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH_STARTS = (1, 32, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335)  # Days of a year that is no leap year.
_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_RADIANS = {-4: "-π", -2: "-π/2", 0: "0", 2: "π/2", 4: "π", 6: "3π/2", 8: "2π"}  # By eighths of a turn.


@dataclass(frozen=True)
class Circle(DataAxis):
    """Values that come round again after a ``period``, shown in the turn that begins at ``start``.

    Its subclasses are dials, which run clockwise from the top. Plain angles run as in geometry.

    >>> angles = Circle("phase", period=360, start=-180)
    >>> angles.wrap(np.array([350.0])).tolist(), angles.ticks(0, 90)
    ([-10.0], ((0.0, '0°'), (45.0, '45°'), (90.0, '90°')))
    """

    period: float = math.tau
    start: float = 0.0

    clockwise: ClassVar[bool] = False

    @property
    def turn(self) -> Boundary:
        """The two ends of the turn, which are one place."""
        return Boundary(self.start, self.start + self.period, periodic=True)

    def wrap(self, values: Floats) -> Floats:
        return self.turn.fold(values)

    def ticks(self, low: float, high: float) -> Ticks | None:
        own, end = self.marks(), self.start + self.period
        if low < self.start:
            before = [(at - self.period, text) for at, text in own if not math.isclose(at, end)]
            own = [*before, *own]
        if high > end:
            own += [(at + self.period, text) for at, text in self.marks() if not math.isclose(at, self.start)]
        marks = tuple(mark for mark in own if low <= mark[0] <= high)
        return marks if len(marks) >= _LEAST_MARKS else super().ticks(low, high)

    def centred_start(self, groups: Iterable[tuple[Floats, Floats | None]]) -> float:
        """Where a view of one turn should begin, so that its ends cut through few of these values with their weights.

        It is ``start``, or whole eighths of a turn before that.

        >>> [Circle("phase", period=360).centred_start([(np.array(x), None)]) for x in ([350.0, 20], [160.0, 200])]
        [-180.0, 0.0]
        """
        counts = np.zeros(_SECTORS)
        for values, weights in groups:
            sectors = np.floor((values - self.start) / self.period % 1 * _SECTORS).astype(np.intp)
            counts += np.bincount(sectors % _SECTORS, weights, _SECTORS)
        eighth = _SECTORS // 8
        if counts[:eighth].sum() + counts[-eighth:].sum() <= _CUT_SHARE * counts.sum():
            return self.start
        middles = (np.arange(_SECTORS) + 0.5) / _SECTORS
        cuts = np.arange(8)[:, None] / 8
        crowding = np.exp(_NEARNESS * np.cos(math.tau * (middles - cuts))) @ counts
        emptiest = int(crowding.argmin())
        if crowding[0] < _EMPTIER * crowding[emptiest]:
            return self.start
        return self.start + (emptiest / 8 - 1) * self.period

    def marks(self) -> list[tuple[float, str]]:
        """The dial's marks over one turn, with both its ends."""
        first = 8 * self.start / self.period
        eighths = range(math.ceil(first - 1e-6), math.floor(first + 8 + 1e-6) + 1)
        return [(eighth * self.period / 8, typeset(text)) for eighth in eighths if (text := self._mark(eighth))]

    def directions(self, positions: Floats) -> tuple[Floats, Floats]:
        """How far to the right and how far up each position lies on a dial of radius 1."""
        zero = self.start if self.origin else 0.0  # A turn of times has its beginning on top.
        angles = (positions - zero) * (math.tau / self.period)
        return (np.sin(angles), np.cos(angles)) if self.clockwise else (np.cos(angles), np.sin(angles))

    def _mark(self, eighth: int) -> str:
        """The label at so many eighths of a turn; empty where there is no mark."""
        if math.isclose(self.period, math.tau, rel_tol=1e-3):
            return _RADIANS.get(eighth, "")
        text = number(eighth * self.period / 8)
        if self.period == 360:
            return f"{text}°"
        return "" if eighth % 2 else text


class Compass(Circle):
    """Directions from north."""

    clockwise = True

    def _mark(self, eighth: int) -> str:
        return _COMPASS[eighth % 8]


class DayDial(Circle, ClockTimes):
    """Times of day, in whatever unit makes the period one day."""

    clockwise = True

    @property
    def _unit(self) -> float:
        return DAY / self.period

    def _mark(self, eighth: int) -> str:
        return "24:00" if eighth == 8 else f"{3 * eighth % 24:02}:00"

    def _write(self, seconds: float, step: float) -> str:
        return super()._write(seconds if 0 <= seconds <= DAY else seconds % DAY, step)


class YearDial(Circle):
    """The days or the months of a year, numbered from 1."""

    clockwise = True

    def marks(self) -> list[tuple[float, str]]:
        shift = self.start - 1 if self.origin else 0.0  # A turn of dates begins on 1 January, which is day 1.
        starts = range(1, 13) if self.period == 12 else _MONTH_STARTS
        return [(start + shift, month) for start, month in zip(starts, _MONTHS, strict=True)]


class Seasons(YearDial, Dates):
    """Dates without their year.

    >>> Seasons("seen", "days", "1970-01-01", 365.25).text(360.2, 3)
    '27 Dec'
    """

    def _write(self, seconds: float, step: float) -> str:
        month, day = super()._write(seconds, DAY).split("-")[-2:]
        return f"{int(day)} {_MONTHS[int(month) - 1]}"
