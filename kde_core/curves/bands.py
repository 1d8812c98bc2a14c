"""Pointwise confidence bands: around a debiased estimate, or from the percentiles of resampled ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Frozen, median
from kde_core.checks import as_choice, as_fraction, as_generator, as_whole
from kde_core.estimators.estimate import Estimate, Fit, LocalEstimate, band_width
from kde_core.estimators.fixed import GaussEstimate, fixed_estimate
from kde_core.notes import Note
from kde_core.numerics.boundary import FLAT
from kde_core.numerics.grids import sum_by
from kde_core.numerics.kernel_sums import RoughGrid
from kde_core.numerics.kernels import GAUSSIAN, Kernel
from kde_core.numerics.sample import Sample
from kde_core.observations.prepare import Observations
from kde_core.observations.trials import LEAST_TRIALS, TrialIndex

Resamples = Callable[[int], Floats]
"""Makes that many rows, one for each resample."""

_BATCH_CELLS = 1 << 18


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
    simultaneous: bool
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        return f"Band(level={self.level:g}, method={self.method!r}, points={self.low.size})"


def confidence_band(fit: Fit, level: float, simultaneous: bool, method: str, resamples: int, rng: Any) -> Band:
    """See ``Curve.band``."""
    level, trials = as_fraction(level, "level"), fit.dataset.trials
    sentences = [f"The band is pointwise: at each position it aims at {100 * level:g}%, not at all positions at once."]
    if simultaneous:
        sentences = [
            f"The band is simultaneous: it aims to hold the whole curve at once, {100 * level:g}% of the time."
        ]
    if as_choice(method, ("debiased", "bootstrap"), "band method") == "debiased" or simultaneous:
        # Sidak's rule, with one independent look for each bandwidth.
        looks = 1 + float(np.trapezoid(1 / fit.estimate.bandwidth, fit.estimate.x)) if simultaneous and fit.scale else 1
        low, high = poisson_limits(*debiased(fit), level ** (1 / looks))
        curve = fit.estimate.y * fit.scale
        low, high = np.minimum(low, curve), np.maximum(high, curve)
    else:
        count, generator = as_whole(resamples, "number of resamples", 20, 10**5), as_generator(rng)
        low = high = np.zeros(fit.estimate.x.size)
        if data := fit.dataset.observations:
            limits = bootstrap_limits(data, fit.estimate, fit.kernel, level, count, generator)
            low, high = (limit * fit.scale for limit in limits)
        sentences.append("The bootstrap shows the estimate's noise but not its bias, so it misses sharp peaks.")
    if trials and trials >= LEAST_TRIALS:
        sentences.append("Its variance is taken across trials.")
    elif trials:
        sentences.append(f"With fewer than {LEAST_TRIALS} trials it assumes Poisson events, not bursts.")
    return Band(low, high, level, method, bool(simultaneous), (Note("band", " ".join(sentences)),))


def debiased(fit: Fit) -> tuple[Floats, Floats]:
    """The centre of the band, and its variance over the centre, in the curve's unit."""
    data, estimate = fit.dataset.observations, fit.estimate
    if data is None:
        return 0 * estimate.y, estimate.debiased()[1] / (fit.dataset.trials or 1)
    if not fit.scale:
        return estimate.debiased()
    width = median(estimate.bandwidth[:: 1 + estimate.x.size // 1000])
    if data.ties.step > width and not isinstance(estimate, GaussEstimate):
        # Coarse rounding blurs the data, and only the Gauss band takes that out.
        gauss = fixed_estimate(data.drawn, GAUSSIAN, width)
        centre, factor = gauss.debiased()
        centre, factor = np.interp(estimate.x, gauss.x, centre, 0, 0), np.interp(estimate.x, gauss.x, factor)
    else:
        centre, factor = estimate.debiased()
    if data.weights is not None:
        factor = factor * _heaviness(data, estimate.x, width)
    if data.trials and data.trials.count >= LEAST_TRIALS:
        # The scatter across trials holds that of repeated rows already.
        widths = band_width(estimate.bandwidth, data.drawn.coarse)
        factor = factor * dispersion(data, data.trials, estimate.x, widths) / data.ties.effect
    return centre * fit.scale, factor * fit.scale


def _heaviness(data: Observations, x: Floats, width: float) -> Floats:
    """At each x, the size of the weights nearby over their size in all: heavy values make a noisy estimate."""
    width = float(band_width(width, data.drawn.coarse))
    sample = data.drawn.at(width / 4)
    grid = RoughGrid(sample, GAUSSIAN.shape, width, reflect=True)
    weights, squares = grid.sums(np.array([sample.weights, sample.squares]))
    ratios = np.interp(sample.values, grid.nodes, squares) / np.interp(sample.values, grid.nodes, weights)
    return np.asarray(np.interp(x, sample.values, ratios) * sample.total / sample.squares.sum())


def poisson_limits(centre: Floats, factor: Floats, level: float) -> tuple[Floats, Floats]:
    """Limits for an estimate of variance ``factor * centre``, on the square-root scale where that is constant."""
    half = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(factor) / 2
    return np.maximum(np.sqrt(centre) - half, 0) ** 2, (np.sqrt(centre + 3 * factor / 8) + half) ** 2


def dispersion(data: Observations, trials: TrialIndex, x: Floats, widths: Floats) -> Floats:
    """At each x, the variance of counts across trials over their mean (1 for Poisson events), at the kernel's scale."""
    # The clock counts windows of three widths, and skips the stretches that x skips.
    clock = np.concatenate(([0.0], np.minimum(np.diff(x) / (3 * widths[1:]), 3).cumsum()))
    cells = np.interp(data.values, x, clock).astype(np.intp)
    size = int(clock[-1]) + 1
    pairs, counts = np.unique(cells.astype(np.int64) * trials.count + trials.of_event, return_counts=True)
    events = sum_by(cells, None, size)
    squares = sum_by((pairs // trials.count).astype(np.intp), counts.astype(np.float64) ** 2, size)
    # An event's weight tells how many trials were being recorded.
    weights = events if data.weights is None else sum_by(cells, data.weights, size)
    recorded = np.maximum(trials.count * (events + 1e-9) / (weights + 1e-9), 1)
    scatter = np.where(recorded < 2, events, (squares - events**2 / recorded) * recorded / np.maximum(recorded - 1, 1))
    # One window's ratio is noisy: pool it with its neighbours', and lean on the overall ratio where events are few.
    pool, prior = np.array([1.0, 2, 3, 2, 1]) / 3, 30.0
    overall = scatter.sum() / events.sum()
    ratios = (np.convolve(scatter, pool)[2:-2] + prior * overall) / (np.convolve(events, pool)[2:-2] + prior)
    ratios = (ratios * trials.count + 10 * overall) / (trials.count + 10)
    # The variance is itself estimated, so the limits widen as Student's t does.
    student = 1 + 2.5 / ((trials.count - 1) * min(size, 5))
    ratio: Floats = np.interp(clock, np.arange(size) + 0.5, np.maximum(ratios * student, 0.6))
    return ratio


def bootstrap_limits(
    data: Observations,
    estimate: Estimate,
    kernel: Kernel,
    level: float,
    resamples: int,
    generator: "np.random.Generator",
) -> tuple[Floats, Floats]:
    """The central ``level`` of the resampled estimates at each of the estimate's x."""
    window, trials = data.boundary.on_axis.length, data.trials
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
) -> Resamples:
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


def _percentiles(curves: Resamples, resamples: int, batch: int, level: float) -> Floats:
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
