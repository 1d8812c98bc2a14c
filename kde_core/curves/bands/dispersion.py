"""How much noisier a curve is than independent values would make it, as the differences among replicates show."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.numerics.grids import sum_by
from kde_core.numerics.student import student_limit
from kde_core.observations.prepare import Observations
from kde_core.observations.replicates import joint_numbers, scatter

_WINDOW = 3  # Kernel widths. Counts in such windows vary about as the kernel sum does.
# These were set by judgement, and the benchmark of coverage checks them.
_POOL = np.array([1.0, 2, 3, 2, 1]) / 3  # The weights of neighbouring windows.
_PRIOR_EVENTS, _PRIOR_REPLICATES = 30.0, 10  # What the ratio over all windows is worth in each.
_LEAST_RATIO = 0.6
_STUDENT = 2.5  # At 95%, Student's limit squared exceeds the normal one's by about this over the degrees of freedom.
_USUAL_LEVEL = 0.95


def dispersion(groups: Sequence[Observations], x: Floats, widths: Floats) -> Floats:
    """At each x, the variance across replicates over the Poisson variance, at the kernel's scale.

    It is that of one group's curve, or of the difference of two groups that share subjects.
    """
    # The clock counts windows, and skips the stretches that x skips.
    clock = np.concatenate(([0.0], np.minimum(np.diff(x) / (_WINDOW * widths[1:]), 3).cumsum()))
    poisson, variances, count = _variances(groups, x, clock)
    # One window's ratio is noisy: pool it with its neighbours', and lean on the overall ratio where values are few.
    overall = variances.sum() / poisson.sum()
    pooled, chance = (np.convolve(each, _POOL)[2:-2] for each in (variances, poisson))
    ratios = (pooled + _PRIOR_EVENTS * overall) / (chance + _PRIOR_EVENTS)
    ratios = (ratios * count + _PRIOR_REPLICATES * overall) / (count + _PRIOR_REPLICATES)
    # The variance is itself estimated, so the limits widen as Student's t does.
    widened = ratios * (1 + _STUDENT / ((count - 1) * min(poisson.size, _POOL.size)))
    if groups[0].by_replicate.replicates.kind != "trial":
        # Bursts show anew in each window. But a subject that lies high does so everywhere, and is seen only once.
        widened = np.maximum(widened, _seen_in(count, ratios))
    return np.asarray(np.interp(clock, np.arange(poisson.size) + 0.5, np.maximum(widened, _LEAST_RATIO)))


def level_dispersion(data: Observations) -> float:
    """The same for the shares of a scale, as one factor on the variance of all."""
    return float(_seen_in(data.replicates.count, data.crowding)) if data.replicates and data.replicated else 1.0


def _seen_in(count: int, ratios: Any) -> Any:
    """Ratios of variances, widened because their excess over 1 was measured in only so many replicates."""
    student = student_limit(_USUAL_LEVEL, count - 1) / NormalDist().inv_cdf((1 + _USUAL_LEVEL) / 2)
    return 1 + (ratios - 1) * student**2


def _variances(groups: Sequence[Observations], x: Floats, clock: Floats) -> tuple[Floats, Floats, int]:
    """In each window the variance of the count by Poisson's law and across replicates; and how many those are."""
    points, size = [data.by_replicate for data in groups], int(clock[-1]) + 1
    numbers = joint_numbers([own.replicates for own in points])
    shares, totals = np.zeros((len(groups), max(map(np.max, numbers)) + 1)), np.zeros((len(groups), size))
    poisson, boost, rows = np.zeros(size), np.ones(size), []
    for place, (data, own) in enumerate(zip(groups, points, strict=True)):
        cells, replicates = np.interp(own.positions, x, clock).astype(np.intp), numbers[place][own.replicates.of_value]
        counts = own.weights if data.counted else np.ones(cells.size)
        # The second group is subtracted, at the size of the first.
        factor = -totals[0].sum() / counts.sum() if place else 1.0
        totals[place] = factor * sum_by(cells, counts, size)
        poisson += factor * totals[place]
        rows.append((replicates, cells, factor * counts))
        if data.trials:
            shares[place, numbers[place]] = own.replicates.sizes / own.replicates.sizes.sum()
            # An event's weight tells how many trials were being recorded.
            boost = (sum_by(cells, own.weights, size) + 1e-9) / (totals[place] + 1e-9)
        else:
            shares[place] = sum_by(replicates, counts, shares.shape[1]) / counts.sum()
    replicate_of, cell_of, weights = map(np.concatenate, zip(*rows, strict=True))
    variances = scatter(replicate_of, cell_of, weights, shares, totals, boost)
    count = min(own.replicates.count for own in points)
    return poisson, np.where(2 * boost > count, poisson, variances), count
