"""Whether values go round a circle: where the data say so it is taken for granted, and where they hint, asked."""

import math
from collections.abc import Collection

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import DAY, DataAxis
from kde_core.axis.circles import Circle, Compass, DayDial, Seasons, YearDial
from kde_core.axis.times import Durations
from kde_core.errors import InputError
from kde_core.notes import Note, Question
from kde_core.vocabulary import Meaning, mentions
from kde_core.wording import number

_HINTS: dict[float, tuple[Meaning, ...]] = {
    360.0: (),
    180.0: ("orientation",),
    math.tau: ("angle", "radians"),
    24.0: ("hour", "time"),
    365.25: ("day of year",),
    12.0: ("month",),
    1.0: ("time", "angle"),
}
"""For each usual turn, what a name must say for values that fill it to be asked about. Degrees need no name."""
_REACH = 0.1  # Of a turn: how near both ends the values must come for an offer.
_SLACK = 0.0025  # Of a turn: day 366, or pi to three digits.


def turn_of(
    line: DataAxis, groups: Collection[Floats], period: float | None, *, guess: bool
) -> tuple[DataAxis, list[Note]]:
    """The circle of the given period or, with ``guess``, of one that the data state; and else the line as it is.

    The notes say what was guessed, or ask. Without ``guess``, nothing is doubted.
    """
    if isinstance(line, Durations) and period:
        raise InputError("Durations do not go round a circle. Leave out the period.")
    if isinstance(line, Durations) or not (period or guess):
        return line, []
    if line.origin and period:
        return _turn_of_times(line, period)
    if line.dated:
        return line, _offers_for_dates(line, np.concatenate(list(groups)))
    low, high = _extremes(groups)
    if not period:
        return _guessed(line, low, high)
    circle = dial_for(line, period, _start(period, low, high) or 0.0)
    shorter = next((turn for turn in (1.0, math.tau) if 3 * turn < period and _fill(turn, low, high)), None)
    if not (shorter and guess):
        return circle, []
    text = f"The values run only from {number(low)} to {number(high)}. Is one turn really {period:g}?"
    answers = {"Yes": {"bounds": list(circle.turn.pair)}, f"No, {shorter:.5g}": {"period": shorter}}
    return circle, [Question("axis", text, answers)]


def turn_between(
    line: DataAxis, groups: Collection[Floats], bounds: tuple[float | None, float | None]
) -> tuple[DataAxis, list[Note]]:
    """The circle that the data state, if the bounds lie one turn apart. Other bounds make it a line, with a note."""
    if isinstance(line, Durations) or line.dated:
        return line, []
    circle, notes = _guessed(line, *_extremes(groups))
    if not isinstance(circle, Circle):
        return line, []
    low, high = bounds
    if low is not None and high is not None and math.isclose(high - low, circle.period, rel_tol=1e-4):
        return circle, notes
    turn = circle.width_text(circle.period)
    text = f"The bounds do not lie one turn ({turn}) apart, so the values were taken as a line, and not as a circle."
    return line, [Note("circle", text, weight="caution", action="Back to the circle", remedy={"bounds": None})]


def _extremes(groups: Collection[Floats]) -> tuple[float, float]:
    low = min(values.min(initial=math.inf) for values in groups)
    high = max(values.max(initial=-math.inf) for values in groups)
    return low, high


def _guessed(line: DataAxis, low: float, high: float) -> tuple[DataAxis, list[Note]]:
    """The circle that the name states, if the values fit it; or the line, with a question if they hint at one."""
    stated = _stated(line, low, high)
    if stated and (start := _start(stated, low, high)) is not None:
        text = f"{'Clock times' if line.origin else 'Angles'} go round a circle, so the curve joins up at its ends."
        note = Note("axis", text, action="Treat as a line", remedy={"periodic": False})
        return dial_for(line, stated, start), [note]
    hinted = (
        turn for turn, words in _HINTS.items() if _fill(turn, low, high) and (not words or mentions(line.name, *words))
    )
    turn = stated or next(hinted, None)
    if line.origin or not turn:
        return line, []
    text = f"The values run from {number(low)} to {number(high)}. Do they go round a circle of {turn:.5g}?"
    text += " If some are a code for no value, leave those out." if stated else ""
    answers = {"No, a line": {"periodic": False}, "Yes, a circle": {"period": turn}}
    return line, [Question("circle", text, answers, "findings" if stated else "perhaps")]


def _fill(turn: float, low: float, high: float) -> bool:
    """Whether values from low to high lie within a turn, and come near both its ends."""
    return _start(turn, low, high) is not None and high - low > (1 - _REACH) * turn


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
    return [Note("circle", "Dates can also go round a circle.", answers=answers)] if answers else []


def _turn_of_times(line: DataAxis, period: float) -> tuple[Circle, list[Note]]:
    """Dates and clock times count days or seconds, which nobody typed: 24 is a day, and a year begins in January."""
    hours = period == 24 or (line.unit == "s" and period < 24)
    circle = dial_for(line, period / 24 * _day_on(line) if hours else period)
    if isinstance(circle, Seasons):
        origin = np.datetime64(line.origin, "D")
        circle = Seasons.like(line, period, float((origin.astype("datetime64[Y]") - origin).astype(np.int64)))
    return circle, [Note("axis", f"The period was taken as {period:g} hours.")] if hours and period != 24 else []


def _day_on(line: DataAxis) -> float:
    return DAY if line.unit == "s" else 1.0


def _stated(line: DataAxis, low: float, high: float) -> float | None:
    """The turn that the name states: that of clock times, of directions, or of radians that go all the way round."""
    name = line.name
    lasts = mentions(name, "duration") and not mentions(name, "time of day")
    if line.origin == "midnight":
        return None if lasts else float(DAY)
    is_direction = mentions(name, "direction") and not lasts
    if mentions(name, "radians") and (is_direction or _fill(math.tau, low, high)):
        return math.tau
    # Without a unit, small numbers may as well be codes for left and right, or for the points of the compass.
    return 360.0 if is_direction and (mentions(name, "degrees") or high - low > 90) else None


def turn_of_conditions(name: str, levels: Floats) -> float | None:
    """The period of conditions that are named as angles are, and lie at even steps around a usual turn.

    >>> turn_of_conditions("ori", np.arange(0, 180, 30)), turn_of_conditions("contrast", np.arange(0, 180, 30))
    (180.0, None)
    """
    steps = np.diff(np.sort(levels))
    if steps.size < 2 or not mentions(name, "direction", "angle", "orientation") or np.ptp(steps) > steps[0] / 10:
        return None
    ends = np.ptp(levels) + steps.mean(), np.ptp(levels)  # The turn's end may be there too, as 360 beside 0.
    turns = (
        turn for end in ends for turn in (360.0, 180.0, math.tau, math.pi) if math.isclose(end, turn, rel_tol=0.01)
    )
    return next(turns, None)


def dial_for(line: DataAxis, period: float, start: float = 0.0) -> Circle:
    """The circle for these values, with the dial that their name and their period suggest."""
    return _kind_of_dial(line, period).like(line, period, start)


def _kind_of_dial(line: DataAxis, period: float) -> type[Circle]:
    name, year = line.name, 365 <= period <= 366
    if line.origin and period == _day_on(line):
        return DayDial
    if line.origin:
        return Seasons if year and line.unit == "days" else Circle
    if mentions(name, "direction"):
        return Compass
    if period == 24 or (period == 1 and mentions(name, "time")):
        return DayDial
    return YearDial if year or (period == 12 and mentions(name, "month")) else Circle
