"""The first change of a unit's rate in each of its conditions: which way, and when."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices, ascending
from kde_core.evidence.response.course import Baseline, Course
from kde_core.evidence.response.latency import STARTS, RampSearch, first_changes
from kde_core.evidence.response.locking import stretches
from kde_core.evidence.response.poisson import deviance
from kde_core.evidence.response.segments import BURST, search_cost
from kde_core.groups import rows_by_level
from kde_core.numerics.grids import sum_by
from kde_core.observations.replicates import LEAST_TRIALS

_EARLIER_LOOKS = 2  # How often to look for a change before the one that was found: a dip and a burst before a rebound.


class FirstChanges(NamedTuple):
    """For each condition the sign of its first change, its latency and the limits of that; NaN where none is known."""

    sign: Floats
    latency: Floats
    latency_low: Floats
    latency_high: Floats

    @staticmethod
    def none(count: int) -> "FirstChanges":
        """Those of so many conditions without a change.

        >>> FirstChanges.none(2).sign
        array([nan, nan])
        """
        return FirstChanges(*np.full((4, count), np.nan))


def pooled_change(found: Course | None) -> FirstChanges:
    """That of all trials together, as of one condition."""
    if not found or not found.stretches:
        return FirstChanges.none(1)
    latency, limits = found.latencies(0.0)
    numbers = found.stretches[0].sign, math.nan if latency is None else latency, *(limits or ())
    return FirstChanges(*np.array(numbers)[:, None])


def condition_changes(found: Course, baseline: Baseline, condition: Indices, count: int, level: float) -> FirstChanges:
    """Those of ``count`` conditions, given the course of all trials and the ``condition`` of each.

    Every condition has its own baseline. Any trend before the onset, and the scatter that bursts add, are those of all.
    """
    binned, changes = baseline.segmenter.binned, FirstChanges.none(count)
    trials = _ConditionTrials.of(baseline, condition, count)
    horizons, signs = _first_stretches(trials, found, baseline, level)
    rows = np.flatnonzero((signs != 0) & (np.bincount(condition, minlength=count) >= LEAST_TRIALS))
    if not rows.size:
        return changes
    search = RampSearch(
        lambda edges: trials.cells(rows, edges),
        first=baseline.calm[0],
        onset=binned.before,
        horizons=horizons[rows],
        signs=signs[rows],
        dispersion=baseline.segmenter.dispersion(BURST),
    )
    starts = first_changes(search, level, STARTS // 2)  # With fewer trials, fewer candidates find the same.
    is_timed = starts.are_narrow(binned.before, binned.size) & (found.steady | (starts.low > binned.before))
    time, low, high = (binned.start + np.array(starts.widened(binned.before, binned.step)) * binned.cell).clip(0)
    changes.sign[rows], changes.latency[rows] = signs[rows], np.where(is_timed, time, np.nan)
    changes.latency_low[rows], changes.latency_high[rows] = low, high
    return changes


@dataclass(frozen=True, eq=False)
class _ConditionTrials:
    """The conditions laid end to end on one clock of bins.

    Attributes:
        times: The events on that clock, ascending.
        counts, exposure: By condition, the events and the bins times trials before each edge of a bin.
    """

    times: Floats
    counts: Floats
    exposure: Floats

    @staticmethod
    def of(baseline: Baseline, condition: Indices, count: int) -> "_ConditionTrials":
        binned = baseline.segmenter.binned
        times = ascending(binned.times + 1 + (binned.size + 1) * condition[binned.trial])
        counts = sum_by(times.astype(np.intp), None, count * (binned.size + 1)).reshape(count, -1)
        exposure = np.zeros_like(counts)
        exposure[:, 1:] = [binned.exposure_of(own) for own in rows_by_level(condition, count)]
        exposure[:, 1:] *= baseline.segmenter.trend
        return _ConditionTrials(times, counts.cumsum(axis=1), exposure.cumsum(axis=1))

    def cells(self, rows: Indices, edges: Floats) -> tuple[Floats, Floats]:
        """The events and the exposure between a row of edges for each of some conditions."""
        places = edges + self.counts.shape[1] * rows[:, None]
        exposure = np.interp(places, np.arange(self.exposure.size), self.exposure.ravel())
        return np.diff(self.times.searchsorted(places + 1)).astype(np.float64), np.diff(exposure).clip(0)


def _first_stretches(
    trials: _ConditionTrials, found: Course, baseline: Baseline, level: float
) -> tuple[Floats, Floats]:
    """For each condition the end of the first stretch that differs from its baseline, and its sign; 0 for none."""
    binned, (calm_start, calm_end) = baseline.segmenter.binned, baseline.calm
    after = binned.size - binned.before
    layout = stretches(after, after + after // 10 + 1)
    fits = layout.ends <= after
    starts, ends = layout.starts[fits] + binned.before, layout.ends[fits] + binned.before
    counts, exposure = (running[:, ends] - running[:, starts] for running in (trials.counts, trials.exposure))
    rest_counts, rest_exposure = (
        running[:, [calm_end]] - running[:, [calm_start]] for running in (trials.counts, trials.exposure)
    )
    if not found.has_before:
        rest_counts = rest_exposure * found.baseline * binned.cell
    dispersion = baseline.segmenter.dispersion(np.minimum(ends - starts, calm_end - calm_start))
    scores = deviance(counts, exposure, rest_counts, rest_exposure) / (2 * dispersion)
    scores -= search_cost(after, ends - starts)

    rows, first = np.arange(len(scores)), scores.argmax(axis=1)
    needed = -math.log(1 - level)
    for _ in range(_EARLIER_LOOKS):
        earlier = np.where(ends <= starts[first, None], scores, -np.inf)
        first = np.where(earlier.max(axis=1) > needed, earlier.argmax(axis=1), first)
    excess = counts[rows, first] * rest_exposure[:, 0] - rest_counts[:, 0] * exposure[rows, first]
    return ends[first].astype(np.float64), np.sign(excess) * (scores[rows, first] > needed)
