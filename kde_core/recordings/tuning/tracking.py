"""A sampled covariate made ready: in order of time, without gaps and outliers, and fine enough to follow."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, ascending, distinct_values, median, subset
from kde_core.checks import LARGEST, as_positive
from kde_core.errors import InputError
from kde_core.joint.points import as_columns, range_without_outliers
from kde_core.notes import Note, NoteKind, left_out
from kde_core.observations.scales import MOST_LEVELS
from kde_core.recordings.tuning.stillness import frozen, lost_at_origin, speeds
from kde_core.units import timed
from kde_core.wording import count_of, number

Periods = tuple[float | None, ...]

# Set by judgement, not fitted. Stricter limits leave out more good tracking, and looser ones keep more glitches.
GAP = 5  # An interval this many times as long as those around it is a gap in the tracking,
SHORTEST_GAP = 0.5  # if it also lasts this many seconds: time stamps that come in packets leave shorter ones.
_DRAWN = 4000  # Values from which a quantile is taken.
_JUMP = 4  # A step this many times the ninth decile of steps is not movement: a glitch, or the start of a new lap.
_FINEST = 64  # Steps are divided until most are under this part of the range, which blurs by under 0.5% of it,
_MOST_SAMPLES = 500_000  # unless that makes more samples than this.


class Track(NamedTuple):
    """Ascending times, and the (d, n) values, each of which holds until halfway to the next; NaN is not tracked.

    A turn of each angle is shown from its entry in ``starts``: minus half a period if it is given so, and else 0.
    ``levels`` are the values of a covariate that takes only a few, and otherwise empty.
    """

    times: Floats
    values: Floats
    periods: Periods
    starts: Floats
    levels: Floats
    notes: tuple[Note, ...]


def track(times: Any, covariate: Any, period: Any, min_speed: float | None = None) -> Track:
    """Check the samples and make them ready."""
    # The signals of Neo and pynapple hold their numbers in these.
    given = covariate.magnitude if hasattr(covariate, "rescale") else covariate
    given = covariate.values if hasattr(covariate, "time_support") else given
    clock, values = _samples(timed(times, "the times")[0], as_columns(given, "covariate's values"))
    periods = _periods(period, len(values))
    least_speed = as_positive(min_speed, "least speed") if min_speed else 0.0
    lost = ~(np.abs(values) < LARGEST).all(axis=0)
    if lost.all():
        raise InputError("Every sample of the covariate is missing (NaN). Choose one that was tracked.")
    values[:, lost] = np.nan
    notes = _left_out("missing", int(lost.sum()), "with no value")
    halves = np.array([turn or 0.0 for turn in periods]) / 2
    starts = np.where((np.nanmin(values, axis=1) < 0) & (np.nanmax(values, axis=1) < 1.01 * halves), -halves, 0.0)
    clock, values, gaps = _with_gaps(clock, values)
    if gaps:
        text = f"{count_of(gaps, 'gap')} in the tracking"
        rule = f"intervals over {SHORTEST_GAP} s and {GAP} times as long as those around them"
        notes.append(Note("exposure", f"Left out {text}.", paper=f"The analysis left out {text} ({rule})."))
    if len(values) == 1 and (levels := _levels(values[0], periods[0])).size:
        return Track(clock, values, periods, starts, levels, tuple(notes))
    if (at_origin := lost_at_origin(values)).any():
        values[:, at_origin] = np.nan
        notes += _left_out("missing", int(at_origin.sum()), "at exactly (0, 0), as a tracker writes when it is lost")
    steps, smooth, far, coarseness = _movement(clock, values, periods)
    is_frozen = frozen(clock, values, smooth) & ~far
    values[:, far | is_frozen] = np.nan
    notes += _left_out("outliers", int(far.sum()), "far from the rest of the path")
    notes += _time_left_out(clock, is_frozen, "in which the tracking did not move at all")
    if least_speed:
        is_slow = (speeds(clock, values, np.where(smooth, steps, np.nan)) < least_speed) & ~np.isnan(values[0])
        values[:, is_slow] = np.nan
        if np.isnan(values).all():
            raise InputError(f"The covariate never moves as fast as {number(least_speed)} a second. Check the unit.")
        notes += _time_left_out(clock, is_slow, f"at a speed under {number(least_speed)} a second")
    parts = min(math.ceil(coarseness * _FINEST), _MOST_SAMPLES // clock.size)
    if parts > 1:
        is_followed = smooth & ~np.isnan(np.diff(values))
        clock, values = _divided(clock, values, np.where(is_followed, steps, np.nan), parts - 1 + parts % 2)
    return Track(clock, values, periods, starts, np.empty(0), tuple(notes))


class _Movement(NamedTuple):
    """The ``steps`` between samples, and which are ``smooth``; the samples ``far`` from the path; and a usual step's
    share of the range."""

    steps: Floats
    smooth: NDArray[np.bool_]
    far: NDArray[np.bool_]
    coarseness: float


def _movement(clock: Floats, values: Floats, periods: Periods) -> _Movement:
    steps = np.diff(values)
    far, smooth, coarseness = np.zeros(clock.size, bool), np.ones(clock.size - 1, bool), 0.0
    for column, step, turn in zip(values, steps, periods, strict=True):
        if turn:
            step -= turn * np.rint(step / turn)
        size = np.abs(step)
        if not (elapsed := (np.diff(clock) * (size > 0)).cumsum())[-1]:
            continue
        # Steps are drawn evenly over time, so that a session that was sampled more slowly has its say.
        drawn = size[elapsed.searchsorted(np.linspace(0, elapsed[-1], _DRAWN)[1:])]
        usual = _quantile(drawn, 0.9)
        moving = (size > 0) & (size <= _JUMP * usual)
        smooth &= size <= _JUMP * usual
        low, high = 0.0, turn or 0.0
        if not turn:
            path = np.append(column[:-1][moving], column[1:][moving])
            low, high = range_without_outliers(path, _quantile(path, 0.005), _quantile(path, 0.995))
            far |= (column < low - _JUMP * usual) | (column > high + _JUMP * usual)
        # A value that mostly stands still is switched, and does not pass through those between.
        coarseness = max(coarseness, usual / (high - low) if moving.mean() > 0.25 else 0)
    return _Movement(steps, smooth, far, coarseness)


def _time_left_out(clock: Floats, which: NDArray[np.bool_], why: str) -> list[Note]:
    seconds = float(np.diff(clock) @ which[:-1])
    return [left_out("exposure", f"{number(seconds, 3)} s {why}")] if seconds else []


def _samples(clock: Floats, values: Floats) -> tuple[Floats, Floats]:
    if values.shape[1] != clock.size and len(values) == clock.size:
        values = values.T.copy()
    if values.shape[1] != clock.size:
        raise InputError(
            f"There are {clock.size:,} times but {values.shape[1]:,} values of the covariate. Give one for each time."
        )
    if len(values) not in (1, 2):
        raise InputError(f"The covariate has {len(values):,} columns. Give one, or two for a map.")
    if not (clock[1:] >= clock[:-1]).all() or not (np.abs(clock) < LARGEST).all():
        timed = np.flatnonzero(np.abs(clock) < LARGEST)
        order = timed[clock[timed].argsort(kind="stable")]
        clock, values = clock[order], values[:, order]
    if clock.size < 2 or clock[0] == clock[-1]:
        raise InputError("The covariate needs samples at two times or more. Give the time of each, in seconds.")
    return clock, values


def _periods(period: Any, count: int) -> Periods:
    given = list(period) if isinstance(period, tuple | list) else [period] * count
    if len(given) != count:
        raise InputError(
            f"There are {len(given)} periods for {count_of(count, 'column')}. Give one, or None, for each."
        )
    return tuple(None if each is None else as_positive(each, "period") for each in given)


def _left_out(kind: NoteKind, count: int, why: str) -> list[Note]:
    what = f"{count_of(count, 'sample')} of the covariate {why}"
    return [left_out(kind, what)] if count else []


def _quantile(values: Floats, share: float) -> float:
    ordered = ascending(values[subset(values.size, _DRAWN)])
    return float(ordered[round(share * (ordered.size - 1))])


def _with_gaps(clock: Floats, values: Floats) -> tuple[Floats, Floats, int]:
    """The samples with a missing one at both ends of each gap, and the number of gaps."""
    intervals = np.diff(clock)
    long = np.flatnonzero(intervals > SHORTEST_GAP)
    if not long.size:
        return clock, values, 0
    positive = intervals[intervals > 0]
    around = np.pad(positive, 4, constant_values=median(positive))
    places = (intervals > 0).cumsum()[long, None] - 1 + np.arange(9)
    gaps = long[intervals[long] > GAP * np.sort(around[places])[:, 4]]
    at = np.repeat(gaps + 1, 2)
    ends = np.column_stack((clock[gaps], clock[gaps + 1])).ravel()
    return np.insert(clock, at, ends), np.insert(values, at, np.nan, axis=1), gaps.size


def _levels(column: Floats, period: float | None) -> Floats:
    seen = column[~np.isnan(column)]
    for part in (seen[:: 1 + seen.size // 500], seen):
        levels = distinct_values(part)
        if levels.size > min(MOST_LEVELS + bool(period), max(seen.size // 3, 1)):
            return np.empty(0)
    if period:  # 0 and 360 degrees are one level.
        turns = np.rint((levels - levels[0]) / period * 1e9) % 1e9
        levels = levels[~np.tril(turns == turns[:, None], -1).any(axis=1)]
    return np.asarray(levels)


def _divided(clock: Floats, values: Floats, steps: Floats, parts: int) -> tuple[Floats, Floats]:
    """Each interval in an odd number of parts: along its step, or where that is NaN at the nearer end's value."""
    shares = np.arange(parts) / parts
    start, end = values[:, :-1, None], values[:, 1:, None]
    between = np.where(
        np.isnan(steps)[..., None], np.where(shares < 0.5, start, end), start + steps[..., None] * shares
    )
    times = clock[:-1, None] + np.diff(clock)[:, None] * shares
    return np.append(times, clock[-1]), np.hstack((between.reshape(len(values), -1), values[:, -1:]))
