"""The work on each unit, which an executor may share out; and the false discovery rate across units."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices, median
from kde_core.errors import InputError
from kde_core.evidence.comparison.omnibus import trial_p_value
from kde_core.evidence.response.course import Course, course
from kde_core.evidence.response.raster import bin_trials
from kde_core.observations.ties import distinct_starts, rounding_step, without_point_masses
from kde_core.recordings.activity import CELLS, UnitActivity, tally
from kde_core.recordings.session import AlignedUnit, Schedule, UnitTrain

_SHOWS_ROUNDING = 1024  # Spikes. A step that leaves no ties among so many is far finer than any bin.
_FINEST_STEPS = 40 * CELLS  # In a window. With more, the bins hold equally many to within 2.5%.


class Screened(NamedTuple):
    """What was found of one unit.

    Attributes:
        trials: The number in which it was recorded, by condition.
        width: Its own best bandwidth, in windows; NaN if its rates may be flat.
        response: None if it was not tested, as NaN is for ``conditions_p_value``.
    """

    activity: UnitActivity
    spikes: int
    trials: Indices
    width: float
    response: Course | None
    conditions_p_value: float


def screen(plan: Schedule, level: float | None, seed: int, trains: list[UnitTrain]) -> list[Screened]:
    """Count each train, and test it unless there is no ``level``. No result depends on the other trains."""
    results, length = [], plan.window[1] - plan.window[0]
    for train in trains:
        aligned = plan.align(train)
        step = _rounding(aligned.times, length)
        activity = tally(aligned, plan, CELLS, step / length)
        trials = np.bincount(plan.condition[aligned.kept], minlength=len(plan.conditions))
        response, p_value = None, math.nan
        if level and aligned.kept.size:
            with suppress(InputError):
                response = _response(aligned, plan, step, level, seed)
            p_value = _conditions_p_value(aligned, plan)
        results.append(Screened(activity, aligned.times.size, trials, activity.own_width(), response, p_value))
    return results


def _rounding(times: Floats, length: float) -> float:
    """The step to which times in a window of this length were rounded; 0 if it is too fine to matter."""
    values = np.sort(times[:_SHOWS_ROUNDING])
    if values.size < 2 or (starts := distinct_starts(values)) is None:
        return 0.0
    if starts.size < 2 or np.diff(values[starts]).min() < length / _FINEST_STEPS:
        return 0.0
    return rounding_step(values[starts], without_point_masses(np.diff(starts, append=values.size).astype(np.float64)))


def _response(aligned: AlignedUnit, plan: Schedule, step: float, level: float, seed: int) -> Course:
    window = float(aligned.recorded.min()), float(aligned.recorded.max())
    if window[1] <= 0:
        raise InputError("The unit was not recorded after any onset.")
    blocks = plan.block[aligned.kept]
    rows = (np.diff(blocks, prepend=blocks[0]) > 0).cumsum()
    recorded = aligned.recorded if aligned.partial else None
    rng = np.random.default_rng(seed)
    return course(bin_trials(aligned.times, aligned.trial, rows, recorded, window, 0.0, step, rng), level)


def _conditions_p_value(aligned: AlignedUnit, plan: Schedule) -> float:
    """Trials can only be exchanged over a stretch that all cover: the one from the median start to the median end."""
    times, trial, condition = aligned.times, aligned.trial, plan.condition[aligned.kept]
    if aligned.partial and len(plan.conditions) > 1:
        start, end = map(median, aligned.recorded.T)
        whole = (aligned.recorded[:, 0] <= start) & (aligned.recorded[:, 1] >= end)
        used = whole[trial] & (times >= start) & (times <= end)
        times, trial, condition = times[used], (whole.cumsum() - 1)[trial[used]], condition[whole]
    return trial_p_value(times, trial, condition) if times.size else math.nan


def q_values(p_values: Floats) -> Floats:
    """The least false discovery rate at which each test is a finding (Benjamini and Hochberg 1995). NaN is no test.

    >>> q_values(np.array([0.04, np.nan, 0.01, 0.9])).round(3).tolist()
    [0.06, nan, 0.03, 0.9]
    """
    order = p_values.argsort()[: np.count_nonzero(~np.isnan(p_values))][::-1]
    adjusted = np.full(p_values.size, np.nan)
    adjusted[order] = np.minimum.accumulate(p_values[order] * order.size / np.arange(order.size, 0, -1))
    return adjusted
