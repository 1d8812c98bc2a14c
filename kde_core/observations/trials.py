"""Trials of event times: checking them, and cutting one recording into them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Indices, ascending
from kde_core.checks import as_column, as_floats, as_positive, as_window
from kde_core.errors import InputError
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import run_starts
from kde_core.objects import VectorTable, ordinary
from kde_core.observations.replicates import Replicates
from kde_core.units import in_seconds, timed

_MOST_TRIALS = 10**6


@dataclass(frozen=True, eq=False)
class TrialIndex:
    """The trials that events belong to.

    Attributes:
        given: The number of trials, empty ones included.
        count: The number of independent ones, in which copies of a trial count once.
        of_event: Which of those each event belongs to.
        of_trial: Which of those each given trial is.
        recorded: The (start, end) of each given trial within the window; None if all cover it.
        blocks: For each given trial, a number from 0 up that it shares with those that hold the same events.
    """

    given: int
    count: int
    of_event: Indices
    of_trial: Indices
    recorded: Floats | None
    blocks: Indices | None = None

    @cached_property
    def replicates(self) -> Replicates:
        """The blocks if there are any, and else the trials with their copies."""
        if self.blocks is None:
            return Replicates("trial", self.of_event, sum_by(self.of_trial, None, self.count))
        block_of = np.empty(self.count, np.intp)
        block_of[self.of_trial] = self.blocks
        return Replicates("block", block_of[self.of_event], sum_by(self.blocks, None, int(self.blocks.max()) + 1))

    def tie_effect(self, times: Floats) -> float:
        """The design effect if all equal times within a trial are repeats."""
        order = np.lexsort((times, self.of_event))
        starts = run_starts((np.diff(times[order]) > 0) | (np.diff(self.of_event[order]) > 0))
        sizes = np.diff(starts, append=times.size).astype(np.float64)
        return float(sizes @ sizes / times.size)


def record_numbers(rows: list[Floats]) -> Indices:
    """A number for each trial that its copies share. Few events, or most trials, may be alike through locking alone.

    >>> record_numbers([np.array(row) for row in ([1.0, 2, 4], [5.0], [1.0, 2, 4], [5.0])]).tolist()
    [0, 1, 0, 2]
    """
    numbers: dict[object, int] = {}
    keys = [(row.size, row[:32].tobytes()) if row.size > 2 else place for place, row in enumerate(rows)]
    if len(set(keys)) == len(rows):
        return np.arange(len(rows))
    records = np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)
    locked = len(numbers) < len(rows) and sum_by(records, None, len(numbers)).max() > max(len(rows) / 2, 2)
    return np.arange(len(rows)) if locked else records


def block_numbers(blocks: Any, count: int) -> Indices | None:
    """The labels of so many trials as numbers from 0 up."""
    if blocks is None:
        return None
    labels = as_column(blocks, "the blocks")
    if labels.size != count or not np.isfinite(labels).all():
        raise InputError(f"Give the blocks as a number for each of the {count:,} trials.")
    return np.unique(labels, return_inverse=True)[1]


def as_trials(trials: Any) -> list[Floats]:
    """One array of times for each trial. They may be the caller's own, so they must not be changed."""
    is_group = isinstance(trials, Mapping) and hasattr(trials, "time_support")  # As pynapple's trials are.
    trials = list(trials.values()) if is_group else ordinary(trials)
    trials = as_floats(trials, "the event times") if isinstance(trials, VectorTable) else trials
    if hasattr(trials, "t"):
        trials = [trials]
    if isinstance(trials, str | bytes | Mapping) or not isinstance(trials, Iterable) or getattr(trials, "ndim", 1) == 0:
        raise InputError("Give the trials as a list with one list of event times for each. For conditions, use rates.")
    given = in_seconds(trials if hasattr(trials, "shape") else list(trials), "the event times")
    rows = given if isinstance(given, list) else np.asarray(given)
    if not len(rows):
        raise InputError("There are no trials. Give at least one; a trial without events is an empty list.")
    if isinstance(rows[0], Real):
        return [as_column(rows, "the event times")]
    if {type(row) is np.ndarray and (row.ndim, row.dtype) for row in rows} == {(1, np.dtype(np.float64))}:
        return list(rows)
    return [as_column(row, f"the times of trial {number}") for number, row in enumerate(rows, 1)]


def period_onsets(times: Floats, period: float) -> Floats:
    """The multiples of a period at which the trials of these sorted times start."""
    period = as_positive(period, "period")
    first, last = (math.floor(time / period + 1e-9) for time in times[[0, -1]]) if times.size else (0, 0)
    first = 0 if 0 <= first <= 1000 else first
    if last - first >= _MOST_TRIALS:
        raise InputError(f"A period of {period:g} makes over {_MOST_TRIALS:,} trials. Check its unit.")
    return period * (first + np.arange(last - first + 1.0))


def trial_ranges(times: Floats, onsets: Floats, start: float | Floats, end: float | Floats) -> tuple[Indices, Indices]:
    """Where each trial's events begin and end among ascending times. One within rounding of an edge lies after it."""
    slack = 4 * np.spacing(np.abs(onsets) + np.maximum(np.abs(start), np.abs(end)))
    return times.searchsorted(onsets + start - slack), times.searchsorted(onsets + end - slack)


def cut_trials(
    events: Any, *, window: tuple[float, float] | None = None, onsets: Any = None, period: float | None = None
) -> list[Floats]:
    """Cut one recording into trials, with times relative to each trial's onset.

    Give ``onsets`` and a ``window`` around them, or a ``period``. A period's trials start at its multiples, from time 0
    or from the period of the first event if that is negative or over 1,000 periods away, to that of the last event.
    Their window is (0, period) unless given. An event at the window's end belongs to the next trial.

    >>> [trial.round(1).tolist() for trial in cut_trials([10.1, 10.3, 20.2], onsets=[10, 20, 30], window=(-0.5, 1))]
    [[0.1, 0.3], [0.2], []]
    """
    times = ascending(timed(events, "the event times")[0])
    times = times[~np.isnan(times)]
    if (onsets is None) == (period is None):
        raise InputError("Give either onsets or a period to cut the recording by.")
    if np.isinf(times).any():
        raise InputError("Some event times are infinite. Remove them.")
    window, period = in_seconds((window, period), "the window or period")
    if period is not None:
        onsets, window = period_onsets(times, period), (0, period) if window is None else window
    starts = timed(onsets, "the onsets")[0]
    if not starts.size or not np.isfinite(starts).all():
        raise InputError("The onsets must be one or more finite times. Remove missing ones.")
    start, end = as_window(window)
    firsts, ends = trial_ranges(times, starts, start, end)
    return [
        (times[first:stop] - onset).clip(start, end) for first, stop, onset in zip(firsts, ends, starts, strict=True)
    ]
