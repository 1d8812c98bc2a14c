"""Trials as rows of counts, in which a cell that ignores the stimulus looks the same at every time."""

import math
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.numerics.grids import ranges, sum_by
from kde_core.observations.replicates import LEAST_TRIALS

LEAST_EVENTS = 10
_BINS = 512
_LEAST_BINS_AFTER = 32
_MOST_ROWS = 48
"""More trials are summed in blocks of neighbours. That bounds the work, and costs about a point of power."""
_LEAST_SHARE = 0.1  # Of the window, that a trial must cover to stand for all of it.
_LEAST_STEPS = 4
_LONGEST_GAP = 12  # Within a burst, in bins.
_BURSTY = 0.2  # The share of short intervals, beyond a Poisson cell's, from which counting bursts pays.


@dataclass(frozen=True, eq=False)
class BinnedTrials:
    """Events on a grid that has an edge at the onset.

    Attributes:
        counts: A row for each trial or block of trials. What was not recorded is filled in from the same trial.
        bursts: For a cell that bursts, the same with each burst counted once, from bin ``settled`` on.
        times: The events themselves, in bins from the grid's start.
        totals: Their number in each bin.
        exposure: The number of trials that were recorded in each bin.
        start: The time at which the grid starts; ``cell`` is the length of a bin.
        before: The number of bins before the onset.
    """

    counts: Floats
    bursts: Floats | None
    settled: int
    times: Floats
    totals: Floats
    exposure: Floats
    start: float
    cell: float
    before: int


def bin_trials(
    times: Floats,
    trial: Indices,
    rows: Indices,
    recorded: Floats | None,
    window: tuple[float, float],
    onset: float,
    step: float,
    rng: "np.random.Generator",
) -> BinnedTrials:
    """Bin events that are in the order of their trials, and within each of time.

    Args:
        rows: For each trial, a number from 0 up that it shares with the trials on which it depends.
        recorded: (start, end) of each trial, unless all cover the window.
        step: The step to which the times were rounded, or 0.
    """
    independent = int(rows.max(initial=-1)) + 1
    if independent < LEAST_TRIALS:
        raise InputError(f"Testing a response needs at least {LEAST_TRIALS} independent trials, not {independent}.")
    low, high = window
    intervals = np.where(np.diff(trial, prepend=-1), high - low, np.diff(times, prepend=low))
    if step and times.size:
        low, high = _whole_steps(times, window, step)
        times = times + step * (rng.random(times.size) - 0.5)
    onset = max(onset, low)
    if high - low < (_LEAST_STEPS - 0.5) * step or high - onset <= step / 2:
        raise InputError(f"Times rounded to {step:.4g} are too coarse to test a response here. Widen the window.")
    after = max(round(_BINS * (high - onset) / (high - low)), _LEAST_BINS_AFTER)
    cell = (high - onset) / after
    before = int(min((onset - low) / cell + 1e-6, 4 * _BINS))
    start, size = onset - before * cell, before + after
    times = (times - start) / cell
    inside = (times >= 0) & (times < size)
    times, trial, intervals = times[inside], trial[inside], intervals[inside] / cell
    if times.size < LEAST_EVENTS:
        raise InputError(f"Testing a response needs at least {LEAST_EVENTS} events in the window, not {times.size}.")
    bins = times.astype(np.intp)
    totals, exposure, gap = (
        sum_by(bins, None, size),
        np.full(size, float(rows.size)),
        _burst_gap(intervals, rows.size * size),
    )
    if recorded is not None:
        stretches = ((recorded - start) / cell).clip(0, size)
        exposure = np.diff(_time_before(np.arange(size + 1.0), stretches))
        filled, source = _filled(times, trial, stretches, size, rng)
        bins, trial, intervals = filled.astype(np.intp), trial[source], intervals[source]
    count = min(independent, _MOST_ROWS)
    bins += (size * (rows * (count / independent)).astype(np.intp))[trial]
    counts = sum_by(bins, None, count * size).reshape(count, size)
    bursts = sum_by(bins[intervals > gap], None, count * size).reshape(count, size) if gap else None
    # At the window's start, the rest of an earlier burst would pass for a new one.
    return BinnedTrials(counts, bursts, math.ceil(gap + step / cell), times, totals, exposure, start, cell, before)


def _burst_gap(intervals: Floats, time: float) -> float:
    """The interval, in bins, up to which there are most in excess of a Poisson cell's; 0 if there are few."""
    gaps = np.arange(_LONGEST_GAP) + 1.001  # Rounded intervals must not lie on the line.
    shorter = sum_by((np.minimum(intervals, 2 * _LONGEST_GAP) - 0.001).astype(np.intp), None, gaps.size)[
        : gaps.size
    ].cumsum()
    excess = shorter / intervals.size + np.expm1(-gaps * intervals.size / time)
    return float(gaps[excess.argmax()]) if excess.max() > _BURSTY else 0.0


def _whole_steps(times: Floats, window: tuple[float, float], step: float) -> tuple[float, float]:
    """The window less the rounding cells that its edges cut, which may hold a whole cell's events or only a part."""
    first, last = float(times.min()) - step / 2, float(times.max()) + step / 2
    return (
        first - step * math.floor((first - window[0]) / step + 0.01),
        last + step * math.floor((window[1] - last) / step + 0.01),
    )


def _time_before(edges: Floats, stretches: Floats) -> Floats:
    """The summed length of the stretches up to each edge."""
    ordered = np.sort(stretches, axis=0).T
    passed = [own.searchsorted(edges) for own in ordered]
    begun, ended = (n * edges - np.append(0, own.cumsum())[n] for own, n in zip(ordered, passed, strict=True))
    time: Floats = begun - ended
    return time


def _filled(
    times: Floats, trial: Indices, stretches: Floats, size: int, rng: "np.random.Generator"
) -> tuple[Floats, Indices]:
    """The events of whole trials, and which each copies: a recorded stretch, from a random phase, fills the rest."""
    lengths = stretches[:, 1] - stretches[:, 0]
    kept = np.flatnonzero((lengths >= _LEAST_SHARE * size)[trial])
    partial = kept[(lengths < size)[trial[kept]]]
    period = lengths[trial[partial]]
    repeats = np.ceil(size / period).astype(np.intp)
    phases = (times[partial] + period * rng.random(lengths.size)[trial[partial]]) % period
    copies = phases.repeat(repeats) + period.repeat(repeats) * ranges(np.zeros_like(repeats), repeats)
    source = partial.repeat(repeats)
    starts, ends = stretches[trial[source]].T
    wanted = (copies < starts) | ((copies >= ends) & (copies < size))
    return np.append(times[kept], copies[wanted]), np.append(kept, source[wanted])
