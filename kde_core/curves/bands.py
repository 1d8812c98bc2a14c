"""Pointwise confidence bands."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.numerics.grids import sum_by
from kde_core.observations.trials import TrialIndex

LEAST_TRIALS = 5
"""From this many trials on, the variance is taken across trials."""


@dataclass(frozen=True, eq=False, repr=False)
class Band(Frozen):
    """Limits that hold the true curve with probability ``level`` at each x, though not at all x at once.

    Attributes:
        low: The lower limit at each of the curve's ``x``, in the curve's unit.
        high: The upper limit.
        method: "debiased" or "bootstrap".
    """

    low: Floats
    high: Floats
    level: float
    method: str
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"Band(level={self.level:g}, method={self.method!r}, points={self.low.size})"


def poisson_limits(centre: Floats, factor: Floats, level: float) -> tuple[Floats, Floats]:
    """Limits for an estimate of variance ``factor * centre``, on the square-root scale where that is constant."""
    half = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(factor) / 2
    return np.maximum(np.sqrt(centre) - half, 0) ** 2, (np.sqrt(centre + 3 * factor / 8) + half) ** 2


def dispersion(times: Floats, trials: TrialIndex, x: Floats, widths: Floats) -> Floats:
    """At each x, the variance of counts across trials over their mean (1 for Poisson events), at the kernel's scale."""
    # The clock counts windows of three widths, and skips the stretches that x skips.
    clock = np.concatenate(([0.0], np.minimum(np.diff(x) / (3 * widths[1:]), 3).cumsum()))
    cells = np.interp(times, x, clock).astype(np.intp)
    size = int(clock[-1]) + 1
    pairs, counts = np.unique(cells.astype(np.int64) * trials.count + trials.of_event, return_counts=True)
    events = sum_by(cells, None, size)
    squares = sum_by((pairs // trials.count).astype(np.intp), counts.astype(np.float64) ** 2, size)
    scatter = (squares - events**2 / trials.count) * trials.count / (trials.count - 1)
    # One window's ratio is noisy: pool it with its neighbours', and lean on the overall ratio where events are few.
    pool, prior = np.array([1.0, 2, 3, 2, 1]) / 3, 30.0
    overall = scatter.sum() / events.sum()
    ratios = (np.convolve(scatter, pool)[2:-2] + prior * overall) / (np.convolve(events, pool)[2:-2] + prior)
    ratios = (ratios * trials.count + 10 * overall) / (trials.count + 10)
    # The variance is itself estimated, so the limits widen as Student's t does.
    student = 1 + 2.5 / ((trials.count - 1) * min(size, 5))
    ratio: Floats = np.interp(clock, np.arange(size) + 0.5, np.maximum(ratios * student, 0.6))
    return ratio
