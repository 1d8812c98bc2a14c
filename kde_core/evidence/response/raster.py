"""Trials as rows of counts, in which a cell that ignores the stimulus looks the same at every time."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.evidence.response.frames import on_frames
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
        times: The events, in bins from the grid's start; ``trial`` is the trial of each.
        opens_burst: For a cell that bursts, whether each event is the first of one. That is known from bin ``settled``.
        rows: For each trial, the row of ``counts`` that it adds to.
        recorded: The (start, end) of each trial in bins, unless all cover the grid.
        start: The time at which the grid starts; ``cell`` is the length of a bin.
        before: The number of bins before the onset, of ``size`` in all.
        step: The step to which the times were rounded, in bins.
        rng: It fills in what was not recorded.
    """

    times: Floats
    trial: Indices
    opens_burst: NDArray[np.bool_] | None
    settled: int
    rows: Indices
    recorded: Floats | None
    start: float
    cell: float
    before: int
    size: int
    step: float
    rng: "np.random.Generator"

    @cached_property
    def exposure(self) -> Floats:
        """The number of trials that were recorded in each bin."""
        return self.exposure_of(np.arange(self.rows.size))

    def exposure_of(self, trials: Indices) -> Floats:
        """The number of these trials that were recorded in each bin."""
        if self.recorded is None:
            return np.full(self.size, float(trials.size))
        return np.diff(_time_before(np.arange(self.size + 1.0), self.recorded[trials]))

    def counts(self) -> tuple[Floats, Floats | None]:
        """A row of counts for each trial or block of trials; and for a cell that bursts, the same of its bursts.

        What was not recorded is filled in from the same trial.
        """
        times, trial, opens_burst = self.times, self.trial, self.opens_burst
        if self.recorded is not None:
            times, source = _filled(times, trial, self.recorded, self.size, self.rng)
            trial, opens_burst = trial[source], None if opens_burst is None else opens_burst[source]
        places = times.astype(np.intp) + (self.size * self.rows)[trial]
        cells = (int(self.rows.max()) + 1) * self.size
        counts = sum_by(places, None, cells).reshape(-1, self.size)
        return counts, None if opens_burst is None else sum_by(places[opens_burst], None, cells).reshape(counts.shape)

    def rescaled(self, rates: Floats, first: int) -> "BinnedTrials":
        """The events from bin ``first`` on, on a clock that runs at these rates. Those that follow them become even."""
        edges = np.arange(first, self.size + 1.0)
        clock = np.append(0, rates[first:].cumsum())
        onset = clock[self.before - first]
        after = max(round(_BINS * (1 - onset / clock[-1])), _LEAST_BINS_AFTER)
        clock = (clock - onset) * (after / (clock[-1] - onset))
        before = int(min(-clock[0], 4 * _BINS))
        clock += before
        times, size = np.interp(self.times, edges, clock, left=-1), before + after
        recorded = None if self.recorded is None else np.interp(self.recorded, edges, clock).clip(0, size)
        settled = max(math.ceil(np.interp(self.settled, edges, clock)), 0)
        moved = replace(self, times=times, recorded=recorded, before=before, size=size, settled=settled)
        return moved._with((times >= 0) & (times < size))

    def until_last_events(self) -> "BinnedTrials":
        """Each trial up to shortly before its last event or burst, which proves that it lasted so long.

        Stopping half of a usual interval sooner leaves the count unbiased for regular cells as well as random ones.
        """
        recorded = np.tile([0.0, self.size], (self.rows.size, 1)) if self.recorded is None else self.recorded.copy()
        marks = slice(None) if self.opens_burst is None else self.opens_burst
        last = recorded[:, 0].copy()
        np.maximum.at(last, self.trial[marks], self.times[marks])
        interval = (last - recorded[:, 0]).sum() / max(self.times[marks].size, 1)
        recorded[:, 1] = np.maximum(last - interval / 2, recorded[:, 0])
        return replace(self, recorded=recorded)._with(self.times < recorded[self.trial, 1])

    def _with(self, kept: NDArray[np.bool_]) -> "BinnedTrials":
        opens_burst = None if self.opens_burst is None else self.opens_burst[kept]
        return replace(self, times=self.times[kept], trial=self.trial[kept], opens_burst=opens_burst)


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
        why = " Copies count as one, and so do neighbours whose windows overlap." if independent < rows.size else ""
        raise InputError(
            f"Testing a response needs at least {LEAST_TRIALS} independent trials, not {independent}.{why}"
        )
    low, high = window
    intervals = np.where(np.diff(trial, prepend=-1), high - low, np.diff(times, prepend=low))
    if step and times.size:
        framed, frame = on_frames(times, step, rng)
        low, high = _whole_steps(framed, window if frame >= step else _whole_steps(times, window, step), frame)
        times, step = framed + frame * (rng.random(times.size) - 0.5), max(step, frame)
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
    gap = _burst_gap(intervals, rows.size * size)
    return BinnedTrials(
        times=times,
        trial=trial,
        opens_burst=intervals > gap if gap else None,
        # At the window's start, the rest of an earlier burst would pass for a new one.
        settled=math.ceil(gap + step / cell),
        rows=(rows * (min(independent, _MOST_ROWS) / independent)).astype(np.intp),
        recorded=None if recorded is None else ((recorded - start) / cell).clip(0, size),
        start=start,
        cell=cell,
        before=before,
        size=size,
        step=step / cell,
        rng=rng,
    )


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
