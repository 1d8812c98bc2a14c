"""The percentile bootstrap: curves of resampled data at the same widths."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.shimazaki import FLAT
from kde_core.curves.bands import LEAST_TRIALS
from kde_core.estimators.estimate import Estimate, LocalEstimate
from kde_core.numerics.grids import sum_by
from kde_core.numerics.kernel_sums import RoughGrid
from kde_core.numerics.kernels import GAUSSIAN, Kernel
from kde_core.numerics.sample import Sample
from kde_core.observations.prepare import Observations
from kde_core.observations.trials import TrialIndex

Rows = Callable[[int], Floats]
"""Makes that many rows, one for each resample."""

_BATCH_CELLS = 1 << 18


def bootstrap_limits(
    data: Observations,
    trials: TrialIndex | None,
    estimate: Estimate,
    kernel: Kernel,
    level: float,
    resamples: int,
    generator: "np.random.Generator",
) -> tuple[Floats, Floats]:
    """The central ``level`` of the resampled estimates at each of the estimate's x."""
    window = data.bounds[1] - data.bounds[0]
    width = float(estimate.bandwidth.min())
    if width >= FLAT * window and not kernel.causal:
        width, kernel = FLAT * window, GAUSSIAN
    cell = min(width, window) / (4 if kernel is GAUSSIAN else 12)
    sample = data.for_width(width).at(cell).merged(cell)
    weights = _resampled_weights(sample, data.values, trials, generator)
    if isinstance(estimate, LocalEstimate):

        def redrawn(row: Floats) -> Floats:
            drawn = replace(sample, weights=row, squares=row).select(row > 0)
            return estimate.redraw(drawn) * row.sum() if row.any() else np.zeros(estimate.x.size)

        nodes, curves = estimate.x, lambda count: np.array([redrawn(row) for row in weights(count)])
    else:
        grid = RoughGrid(sample, kernel.shape, width, reflect=not kernel.causal)
        nodes, curves = grid.nodes, lambda count: grid.sums(weights(count))
    batch = 1 + _BATCH_CELLS // max(nodes.size, sample.values.size, data.values.size if trials else 0)
    low, high = _percentiles(curves, resamples, batch, level).clip(0) / sample.total
    return np.interp(estimate.x, nodes, low), np.interp(estimate.x, nodes, high)


def _resampled_weights(
    sample: Sample, times: Floats, trials: TrialIndex | None, generator: "np.random.Generator"
) -> Rows:
    """The points' weights after drawing observations, a Poisson number of events, or whole trials."""
    size = sample.values.size
    if trials is None:
        counts = sample.weights**2 / sample.squares
        total, shares = round(float(counts.sum())), counts / counts.sum()
        return lambda count: generator.multinomial(total, shares, count) * (sample.weights / counts)
    if trials.count < LEAST_TRIALS:
        return lambda count: generator.poisson(sample.weights, (count, size)).astype(np.float64)
    point_of = ((sample.values[1:] + sample.values[:-1]) / 2).searchsorted(times)
    each = sample.weights / np.maximum(sum_by(point_of, None, size), 1)
    even = np.full(trials.count, 1 / trials.count)
    return lambda count: (
        each
        * np.array(
            [
                sum_by(point_of, copies[trials.of_event], size)
                for copies in generator.multinomial(trials.count, even, count) * 1.0
            ]
        )
    )


def _percentiles(curves: Rows, resamples: int, batch: int, level: float) -> Floats:
    """The lower and upper percentile of each column. Only the extremes are kept, so memory stays small."""
    rank = (1 - level) / 2 * (resamples - 1)
    needed = math.floor(rank) + 2
    kept: list[Floats] = []
    for first in range(0, resamples, batch):
        kept.append(curves(min(batch, resamples - first)).T)
        if first + batch >= resamples or len(kept) * batch >= 4 * needed:
            ordered = np.ascontiguousarray(np.hstack(kept))
            ordered.sort()
            kept = [np.delete(ordered, slice(needed, ordered.shape[1] - needed), axis=1)]
    extremes, share = kept[0].T, rank % 1
    limits: Floats = extremes[[needed - 2, 1 - needed]] * (1 - share) + extremes[[needed - 1, -needed]] * share
    return limits
