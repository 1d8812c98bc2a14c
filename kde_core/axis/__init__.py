"""The axis on which values lie: their name and unit, and all that depends on their kind.

``DataAxis`` is a plain line. Each other kind overrides what differs: the map to the axis of the analysis, the
wrapping, how positions are typed and written, and the ticks. See also ``asinh``, ``times`` and
``circles``; ``planes`` does the same for two or more columns.
"""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, ClassVar, Self

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.numerics.boundary import Boundary
from kde_core.objects import local_time, ordinary
from kde_core.units import split_unit
from kde_core.wording import count_of, number

Ticks = tuple[tuple[float, str], ...]
"""Positions with their labels."""

MINUTE, HOUR, DAY = 60, 3600, 86400  # In seconds.
SECONDS_IN = {"s": 1, "days": DAY}
"""The units in which dates and times count."""
_MOST_DECADES = 300  # A float ends at 308.
_SINGULAR = {"days": "day", "decades": "decade", "asinh units": "asinh unit"}


@dataclass(frozen=True)
class DataAxis:
    """A line of plain numbers, and the base of every other kind.

    Attributes:
        origin: What times count from: a date such as "2024-01-31", "midnight", or for durations "start".
        linear: Whether the axis of the analysis is in the data's own unit.
        log: Whether figures draw it as a logarithmic axis.
        lowest: No value lies below this.
        written_as: "date" or "time" if positions are written as such; empty if they are written as numbers.
    """

    name: str = ""
    unit: str = ""
    origin: str = ""

    linear: ClassVar[bool] = True
    log: ClassVar[bool] = False
    lowest: ClassVar[float] = -math.inf
    written_as: ClassVar[str] = ""

    @classmethod
    def like(cls, other: "DataAxis", *fields: float) -> Self:
        """An axis of this kind for the same values. ``fields`` are those that the kind adds."""
        return cls(other.name, other.unit, other.origin, *fields)

    @property
    def period(self) -> float | None:
        """The length of one turn, if the axis is a circle."""
        return None

    @property
    def asinh(self) -> float | None:
        """The cofactor, if it is an asinh axis."""
        return None

    @property
    def spacing(self) -> str:
        """What a caption calls the axis, unless it is linear. Densities can be compared only where it is the same."""
        return ""

    @property
    def paper(self) -> str:
        """What a methods paragraph says of an estimate on this axis."""
        return ""

    @property
    def dated(self) -> bool:
        """Whether the numbers stand for dates."""
        return self.origin not in ("", "midnight", "start")

    def numbers(self, values: Any) -> Any:
        """The dates and durations among users' objects as numbers. Other values stay what they are."""
        kind = kind_of_time(values := ordinary(values))
        if not kind or self.unit not in SECONDS_IN or (kind == "M" and not self.dated):
            return values
        if getattr(values, "dtype", np.dtype(object)).kind == "O":
            values = list(map(local_time, values)) if np.ndim(values) else local_time(values)
        try:
            times = np.asarray(values, dtype=f"{kind}8[us]")
        except (TypeError, ValueError) as error:
            raise InputError(f"Expected only {'dates' if kind == 'M' else 'durations'} ({error}).") from None
        lapses = times - np.datetime64(self.origin, "us") if kind == "M" else times
        return lapses / np.timedelta64(SECONDS_IN[self.unit], "s")

    def dates(self, positions: Any) -> Any:
        """Positions as NumPy's dates, if they stand for dates."""
        if not self.dated:
            return positions
        microseconds = np.asarray(positions) * (1e6 * SECONDS_IN[self.unit])
        return np.datetime64(self.origin, "us") + microseconds.round().astype("m8[us]")

    def check(self, values: Floats, least: float, most: float) -> None:
        """Refuse values that have no place on the axis."""

    def wrap(self, values: Floats) -> Floats:
        """On a circle, the same places within its turn."""
        return values

    def to_analysis(self, values: Floats) -> Floats:
        """Values in the data's unit, on the axis of the analysis, where all smoothing is done."""
        return self.wrap(values)

    def from_analysis(self, positions: Floats) -> Floats:
        """Positions on the axis of the analysis, in the data's unit."""
        return positions

    def step_at(self, value: float, step: float) -> float:
        """How long a step up from a value is on the axis of the analysis."""
        return step

    def limits(self, boundary: Boundary) -> Boundary:
        """Limits in the data's unit, on the axis of the analysis."""
        if self.linear:
            return boundary
        return Boundary(*self.to_analysis(np.array([boundary.low, boundary.high])).tolist())

    def parse(self, typed: float | str, near: float) -> float | None:
        """Where a typed number, date or time lies; None if it does not suit the axis.

        A time without a date is on the day of the position ``near``.
        """
        return None if isinstance(typed, str) else typed

    def text(self, position: float, digits: int, span: float = 0, step: float = 0) -> str:
        """A position, finely enough to place it within a ``span``. Times go no finer than the data's ``step``."""
        return number(position, digits, within=span if self.linear else None)

    def with_unit(self, text: str) -> str:
        """Written positions, followed by their unit unless they are dates or times."""
        return text if self.written_as else f"{text} {self.unit}".strip()

    def width_text(self, width: float, digits: int = 4) -> str:
        """A bandwidth, or another length on the axis of the analysis, with its unit."""
        return f"{number(width, digits)} {self.width_unit}".strip()

    def length_text(self, length: float) -> str:
        """A length in the data's unit, where that unit goes without saying."""
        return number(length)

    def width_ticks(self, low: float, high: float) -> Ticks | None:
        """The ticks of a log axis of bandwidths; None leaves round numbers to whatever draws the figure."""
        return None

    @property
    def counts_seconds(self) -> bool:
        """Whether the numbers are seconds that nobody typed, so that lengths too are written as times."""
        return bool(self.written_as) and self.unit == "s" and bool(self.origin)

    @property
    def width_unit(self) -> str:
        """The unit of bandwidths."""
        return self.unit

    @property
    def density_unit(self) -> str:
        """The unit of a density, such as "per day"; empty if the values have none."""
        singular = _SINGULAR.get(self.width_unit, self.width_unit)
        return singular and f"per {singular}"

    @property
    def title(self) -> str:
        """The heading of a column of positions as plain numbers."""
        has_unit = split_unit(self.name)[1] and not self.origin
        return self.name if has_unit else axis_title(self.name, self.unit, self.origin)

    @property
    def label(self) -> str:
        """The title in a figure, where the ticks of dates and times need no unit."""
        return self.title.removesuffix(axis_title("", self.unit, self.origin)) if self.written_as else self.title

    def ticks(self, low: float, high: float) -> Ticks | None:
        """The ticks between two positions; None leaves round numbers to whatever draws the figure."""
        return None

    @property
    def calendar(self) -> tuple[float, float, bool] | None:
        """For the page to write times: the seconds at position 0 and in one unit, and whether to give the date."""
        return None


class LogAxis(DataAxis):
    """Positive values, analysed as their base-10 logarithms.

    >>> axis = LogAxis("mass", "kg")
    >>> axis.to_analysis(np.array([0.1, 100])).tolist(), axis.width_text(0.25), axis.density_unit
    ([-1.0, 2.0], '0.25 decades', 'per decade')
    """

    linear = False
    log = True
    lowest = 0.0
    width_unit = "decades"
    spacing = "a log axis"
    paper = "The estimate was made on the base-10 logarithm of the values and is a density per decade."

    def check(self, values: Floats, least: float, most: float) -> None:
        if least < 0:
            negative = count_of(np.count_nonzero(values < 0), "negative value")
            raise InputError(f"A log axis has no place below 0, but found {negative}. Use a linear axis.")
        if 0 < most - least < 1e-9 * least:
            raise InputError("The values are too alike for their logarithms to differ. Use a linear axis.")

    def to_analysis(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log10(np.maximum(values, 0)))

    def from_analysis(self, positions: Floats) -> Floats:
        if (np.abs(positions) > _MOST_DECADES).any():
            raise InputError("On a log axis the bandwidth is in decades, and this one is too wide to draw. Try 0.1.")
        return 10**positions

    def step_at(self, value: float, step: float) -> float:
        return math.log10(1 + step / value)


def axis_title(name: str, unit: str, origin: str = "") -> str:
    """A name with its unit, and the date or hour from which that counts."""
    since = "" if origin in ("", "start") else f" since {origin}"
    return f"{name} ({unit}{since})" if unit else name


def kind_of_time(values: Any) -> str:
    """NumPy's letter for dates, "M", or for durations, "m"; empty for anything else."""
    if (kind := getattr(getattr(values, "dtype", None), "kind", "O")) != "O":
        return kind if kind in "mM" else ""
    listed = isinstance(values, list | tuple) or getattr(values, "ndim", 0) == 1
    first = next((value for value in values if value is not None), None) if listed else values
    if isinstance(first, date | np.datetime64):
        return "M"
    return "m" if isinstance(first, timedelta | np.timedelta64) else ""
