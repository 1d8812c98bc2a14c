"""Limits from resampling the values, the events or whole replicates."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from kde_core.estimators.estimate import Estimate, LocalEstimate
from kde_core.numerics.boundary import FLAT, OPEN
from kde_core.numerics.grids import sum_by
from kde_core.numerics.kernel_sums import RoughGrid, kernel_blocks
from kde_core.numerics.kernels import GAUSSIAN, Kernel
from kde_core.numerics.sample import Sample
from kde_core.observations.prepare import Observations

Resamples = Callable[[int], Floats]
"""Makes that many rows, one for each resample."""
Singles = NDArray[np.float32]

_BATCH_CELLS = 1 << 18
_RARE = 12  # About so many single draws take the time of one binomial count.
_AS_LIVELY = 0.7  # The width of the plain Gauss kernel whose noise changes as quickly as the debiased one's.


def bootstrap_limits(
    data: Observations,
    estimate: Estimate,
    kernel: Kernel,
    level: float,
    resamples: int,
    generator: "np.random.Generator",
) -> tuple[Floats, Floats]:
    """The central ``level`` of the resampled estimates at each of the estimate's x."""
    window = data.boundary.length
    width = float(estimate.bandwidth.min())
    if width >= FLAT * window and not kernel.causal:
        width, kernel = FLAT * window, GAUSSIAN
    cell = min(width, window) / (4 if kernel is GAUSSIAN else 12)
    sample = data.for_width(width).at(cell).merged(cell)
    weights = _resampled_weights(sample, data, lambda positions: positions, generator)
    if isinstance(estimate, LocalEstimate):

        def redrawn(row: Floats) -> Floats:
            drawn = replace(sample, weights=row, squares=row).select(row > 0)
            return estimate.redraw(drawn) * row.sum() if row.any() else np.zeros(estimate.x.size)

        batch = _batch(estimate.x, sample, data)
        limits = _percentiles(lambda count: np.array([redrawn(row) for row in weights(count)]), resamples, batch, level)
    else:
        pieces = _resampled_sums(sample, kernel, width, estimate.x, weights, resamples, data)
        limits = np.hstack([_central(rows, resamples, level) * unit for unit, _, rows in pieces])
    low, high = limits.clip(0) / sample.total
    return low, high


def resampled_quantile(
    data: Observations,
    x: Floats,
    pace: Floats,
    excess: Floats,
    level: float,
    resamples: int,
    generator: "np.random.Generator",
) -> float:
    """The height at which the limits of that share of the resamples hold the whole estimate of the data.

    ``pace`` and ``excess`` are those of the debiased estimate at ``x``.
    """
    # On a clock that counts kernel widths, and skips the gaps, one fixed kernel serves for any estimate.
    clock = np.append(0, np.minimum(np.diff(x) * pace[1:], 1).cumsum())
    points = data.drawn.at(0.25 / pace.max())
    sample = replace(points, values=np.interp(points.values, x, clock), boundary=OPEN).merged(0.2)
    weights = _resampled_weights(sample, data, lambda positions: np.interp(positions, x, clock), generator)
    nodes = RoughGrid(sample, GAUSSIAN.shape, _AS_LIVELY, reflect=False).nodes
    variance = GAUSSIAN.shape.roughness / _AS_LIVELY * sample.squares.sum() / sample.total
    factors, heights = variance * np.interp(nodes, clock, excess), np.zeros(resamples)
    for unit, sums, rows in _resampled_sums(sample, GAUSSIAN, _AS_LIVELY, nodes, weights, resamples, data):
        scales, factors = (unit / factors[: sums.size, None]).astype(np.float32), factors[sums.size :]
        truth = sums[:, None] * scales
        used = truth[:, 0] > 0.5  # Further from any observation, the estimate is no stand-in for the truth.
        middle = rows[used] * scales[used] + 0.5
        scores = 3 * np.sqrt(middle) * (np.cbrt(truth[used] / middle) - 1 + 1 / (9 * middle))
        heights = np.maximum(heights, np.abs(scores).max(axis=0, initial=0))
    return float(np.sort(heights)[int(level * resamples)])


def _resampled_sums(
    sample: Sample, kernel: Kernel, width: float, at: Floats, weights: Resamples, resamples: int, data: Observations
) -> Iterator[tuple[float, Singles, Singles]]:
    """For one stretch of positions after another: a unit, and in it each one's kernel sum and a row of resampled ones.

    A curve may have far more nodes than points, so the draws are kept, and not the curves.
    """
    changes, batch = np.empty((sample.values.size, resamples), np.float16), _batch(sample.values, sample, data)
    for first in range(0, resamples, batch):
        changes[:, first : first + batch] = (weights(min(batch, resamples - first)) / sample.weights - 1).T
    for points, terms in kernel_blocks(sample, kernel, width, at, 16 + _BATCH_CELLS // max(resamples, 1000)):
        unit = float(terms.max(initial=0)) or 1.0
        scaled = (terms / unit).astype(np.float32)
        yield unit, scaled.sum(axis=1), scaled @ (changes[points].astype(np.float32) + 1)


def _batch(nodes: Floats, sample: Sample, data: Observations) -> int:
    return 1 + _BATCH_CELLS // max(nodes.size, sample.values.size, data.values.size if data.replicates else 0)


def _resampled_weights(
    sample: Sample, data: Observations, placed: Callable[[Floats], Floats], generator: "np.random.Generator"
) -> Resamples:
    """The points' weights after drawing observations, a Poisson number of events, or whole replicates.

    ``placed`` leads from the axis of the analysis to that of the sample.
    """
    size = sample.values.size
    if data.trials and not data.replicated:
        return lambda count: generator.poisson(sample.weights, (count, size)).astype(np.float64)
    if not data.replicated:
        counts = sample.weights**2 / sample.squares * (data.ties.effect / data.ties.copies)
        draw = _multinomial(counts, generator)
        return lambda count: draw(count) * (sample.weights / counts)
    positions, weights, replicates = data.by_replicate
    point_of = ((sample.values[1:] + sample.values[:-1]) / 2).searchsorted(placed(positions))
    totals, even = sum_by(point_of, weights, size), np.full(replicates.count, 1 / replicates.count)

    def redrawn(copies: Floats) -> Floats:
        # Where heaps were levelled, a point may stand for no value of its own.
        drawn = sum_by(point_of, weights * copies[replicates.of_value], size)
        drawn = sample.weights * np.divide(drawn, totals, out=np.ones(size), where=totals > 0)
        return drawn if data.trials else drawn * (sample.total / (drawn.sum() or 1))

    return lambda count: np.array([*map(redrawn, generator.multinomial(replicates.count, even, count) * 1.0)])


def _multinomial(counts: Floats, generator: "np.random.Generator") -> Resamples:
    """How often each point is drawn. Where a point stands for few observations, it is quicker to draw each of those."""
    total, rare = round(float(counts.sum())), (counts <= _RARE) & (counts % 1 == 0)
    pool, common = np.flatnonzero(rare).repeat(counts[rare].astype(np.intp)), np.flatnonzero(~rare)
    shares = np.append(pool.size, counts[common]) / counts.sum()

    def draw(count: int) -> Floats:
        parts = generator.multinomial(total, shares, count)
        picks, ends = pool[generator.integers(pool.size, size=parts[:, 0].sum())], parts[:, 0].cumsum().tolist()
        drawn = np.array([sum_by(picks[start:end], None, counts.size) for start, end in pairwise([0, *ends])])
        drawn[:, common] = parts[:, 1:]
        return drawn

    return draw


def _percentiles(curves: Resamples, resamples: int, batch: int, level: float) -> Floats:
    """The lower and upper percentile of each column. Only the extremes are kept, so memory stays small."""
    needed = math.floor((1 - level) / 2 * (resamples - 1)) + 2
    kept: list[Floats] = []
    for first in range(0, resamples, batch):
        kept.append(curves(min(batch, resamples - first)).T)
        if len(kept) * batch >= 4 * needed:
            ordered = np.ascontiguousarray(np.hstack(kept))
            ordered.sort()
            kept = [np.delete(ordered, slice(needed, ordered.shape[1] - needed), axis=1)]
    return _central(np.hstack(kept), resamples, level)


def _central(rows: NDArray[np.floating], resamples: int, level: float) -> Floats:
    """The lower and upper percentile of each row, which holds at least the extremes of so many resamples."""
    rank, share = divmod((1 - level) / 2 * (resamples - 1), 1)
    inner, limits = int(rank) + 1, []
    for _ in range(2):
        rows.partition(inner)
        limits.append(rows[:, :inner].max(axis=1) * (1 - share) + rows[:, inner] * share)
        np.negative(rows, out=rows)
    return np.array([limits[0], -limits[1]], np.float64)
