"""The options for a figure's axes: their scale, and their ranges as typed in numbers, dates or clock times."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from kde_core.axis import DataAxis
from kde_core.errors import InputError
from kde_core.figure import Axis
from kde_core.notes import Note
from kde_core.report.option import option
from kde_core.report.settings import ViewSettings

Ends = list[float | str | None] | None
_NARROWEST = 1e-13  # Of the size of its ends, which floats then still tell apart.
_range_option = partial(option, kind="range", section="figure", dated=True, low=-1e300, high=1e300)


def asinh_option(label: str, **details: Any) -> Any:
    """The switch for an asinh axis, which also takes the cofactor."""
    purpose = (
        "Estimate on asinh(x / cofactor), for values with negatives over several decades, as in cytometry. "
        "Without a number, the cofactor is chosen from the data."
    )
    return option(label, purpose, "flag or number", False, positive=True, amount="Cofactor", **details)


def asinh_offer(scaled: Iterable[str]) -> Note:
    """The note that offers an asinh axis. Its remedy clears the ``scaled`` options."""
    text = "The values differ by orders of magnitude and some are negative; an asinh axis would show them better."
    return Note("offer", text, action="Use an asinh axis", remedy={"asinh": True, **dict.fromkeys(scaled)})


class RangeSettings(ViewSettings):
    """What part of each axis the main figure shows."""

    zoom: Ends = _range_option(
        "Horizontal range", "The range to draw and to tabulate: numbers, dates or clock times, as on the axis."
    )
    y_zoom: Ends = _range_option("Vertical range", "The range of the vertical axis.")

    def ranged(self, axis: Axis, side: Literal["x", "y"]) -> Axis:
        """The axis with whichever of its ends were typed, and with the ticks of its data."""
        typed, label = (self.zoom, "Horizontal range") if side == "x" else (self.y_zoom, "Vertical range")
        if typed:
            ends = zip(typed, (axis.low, axis.high), strict=True)
            low, high = (own if end is None else place_on(axis, end, label) for end, own in ends)
            if high <= low and None not in typed and axis.data and axis.data.period:
                low -= axis.data.period  # As from 22:00 to 02:00.
            if axis.log and low <= 0:
                raise InputError(f"{label} must begin above 0 on a log axis.")
            if high - low <= _NARROWEST * max(abs(low), abs(high)):
                raise InputError(f"{label} must end after it begins{'; give both ends' * (None in typed)}.")
            axis = replace(axis, low=low, high=high)
        return replace(axis, ticks=axis.data.ticks(axis.low, axis.high)) if axis.data else axis


def place_on(axis: Axis, written: float | str, label: str) -> float:
    """Where a number, date or clock time that was typed for the option ``label`` lies."""
    data = axis.data or DataAxis()
    position = data.parse(written, axis.low)
    if position is None:
        sample = data.text(axis.low, 3, 10 * (axis.high - axis.low)) if data.written_as else "numbers"
        raise InputError(f"{label} must be written like the axis ({sample}), not {written!r}.")
    return position
