"""Confidence bands: around a debiased estimate, or from the percentiles of resampled ones."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen, median
from kde_core.checks import as_choice, as_fraction, as_generator, as_whole
from kde_core.curves.dispersion import dispersion
from kde_core.estimators.estimate import Estimate, Fit, LocalEstimate, band_width
from kde_core.estimators.fixed import GaussEstimate, fixed_estimate
from kde_core.notes import Note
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
_ROUGHNESS = 27 / 32 / math.sqrt(math.pi)  # The integral of the debiased Gauss kernel's square.
_AS_LIVELY = 0.7  # The width of the plain Gauss kernel whose noise changes as quickly as the debiased one's.
_UNDERSMOOTHED = 0.55
"""A simultaneous band's width over a pointwise one's. It fails wherever bias is worst, so it must leave less."""
_LEAST_SHARE = 1 / 8  # Of the usual width, at a jump.
_BURST_SCALE = 0.6  # Counts in three such widths vary as the debiased sum does; in more, bursts weigh too much.
_SPARSE = 1.0  # The observations under a kernel at which its noise strays half as often as normal noise would.


@dataclass(frozen=True, eq=False, repr=False)
class Band(Frozen):
    """Limits that hold the true curve with probability ``level`` at each x; at all x at once if ``simultaneous``.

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


@dataclass(frozen=True, eq=False)
class Debiased:
    """An estimate without its leading bias, and its noise, at the ``x`` of a fit and in the curve's unit.

    Attributes:
        factor: The variance over ``centre``.
        pace: One over the width of its kernel: how quickly the noise changes along the axis.
        excess: The part of ``factor`` that uneven weights, ties and the scatter across replicates make; else 1.
    """

    centre: Floats
    factor: Floats
    pace: Floats
    excess: Floats

    @property
    def lively(self) -> Floats:
        """``pace``, fading where data are too sparse to stray outside a band."""
        return self.pace * self.centre / (self.centre + _SPARSE * self.factor + 1e-300)

    def far_limits(self, quantile: float) -> Floats:
        """The lower and upper limit, on the cube-root scale where Poisson noise is normal far into its tails."""
        # The lower limit is padded less, or a stray value or two in a long tail would lift it above the truth.
        middle = self.centre + np.outer([0.25, 0.5], self.factor)
        noise = np.sqrt(self.factor / (9 * middle + 1e-300))
        return np.asarray(middle * np.maximum(1 - noise**2 + np.array([[-quantile], [quantile]]) * noise, 0) ** 3)


def confidence_band(fit: Fit, level: float, simultaneous: bool, method: str, resamples: int, rng: Any) -> Band:
    """See ``Curve.band``."""
    level, data, x = as_fraction(level, "level"), fit.dataset.observations, fit.estimate.x
    sentences = [aim_of_band(level, simultaneous)]
    if bootstrap := as_choice(method, ("debiased", "bootstrap"), "band method") == "bootstrap":
        count, generator = as_whole(resamples, "number of resamples", 20, 10**5), as_generator(rng)
    if simultaneous:
        estimate = debiased(fit, simultaneous_widths(fit))
        quantile = normal_quantile(level, float(np.trapezoid(estimate.lively, x)))
        if bootstrap and data:
            # Resamples show noise that the formula may not know, but none where the data happen to be missing.
            quantile = max(quantile, _resampled_quantile(data, x, estimate, level, count, generator))
            sentences.append("It lies around a debiased estimate, and is at least as wide as the bootstrap asks.")
        low, high = estimate.far_limits(quantile)
    elif bootstrap:
        low = high = np.zeros(x.size)
        if data:
            limits = bootstrap_limits(data, fit.estimate, fit.kernel, level, count, generator)
            low, high = (limit * fit.scale for limit in limits)
        sentences.append("The bootstrap shows the estimate's noise but not its bias, so it misses sharp peaks.")
    else:
        estimate = debiased(fit)
        low, high = poisson_limits(estimate.centre, estimate.factor, level)
    if simultaneous or not bootstrap:
        curve = fit.estimate.y * fit.scale
        low, high = np.minimum(low, curve), np.maximum(high, curve)
    if data and (replicates := data.replicates):
        few = f"With fewer than {replicates.least} {replicates.kind}s"
        assumed = (
            "Poisson events, not bursts"
            if data.trials
            else f"independent values, and holds only for these {replicates.kind}s"
        )
        across = f"Its variance is taken across {replicates.kind}s."
        sentences.append(across if replicates.enough else f"{few} it assumes {assumed}.")
    return Band(low, high, level, method, bool(simultaneous), (Note("band", " ".join(sentences)),))


def coverage(band: Any) -> str:
    """The word for what the limits of a band, or of a difference, hold."""
    return "simultaneous" if band.simultaneous else "pointwise"


def aim_of_band(level: float, simultaneous: bool) -> str:
    """What a band claims, as a sentence."""
    if simultaneous:
        return f"The band is simultaneous: it aims to hold the whole true curve {100 * level:g}% of the time."
    return f"The band is pointwise: at each position it aims at {100 * level:g}%, not at all positions at once."


def normal_quantile(level: float, widths: float) -> float:
    """The height that smooth standard normal noise stays within over so many kernel widths; 0 for a single point.

    By Rice's formula, the noise of the debiased Gauss kernel leaves (-z, z) about exp(-z^2 / 2) / pi times a width.

    >>> round(normal_quantile(0.95, 0), 2), round(normal_quantile(0.95, 20), 2)
    (1.96, 3.12)
    """
    normal = NormalDist()
    quantile = -normal.inv_cdf((1 - level) / 2)
    for _ in range(8 if widths else 0):
        crossings = widths / math.pi * math.exp(-(quantile**2) / 2) - math.log1p(-math.erfc(quantile / math.sqrt(2)))
        quantile = math.sqrt(quantile**2 + 2 * math.log(crossings / -math.log(level)))
    return quantile


def simultaneous_widths(fit: Fit) -> Floats | None:
    """The Gauss kernel's width at each x for a simultaneous band; None if there is nothing to smooth.

    It follows the pointwise band's variance, so it is narrower too at a bound or a jump, where bias is worst.
    """
    if (data := fit.dataset.observations) is None:
        return None
    widths = _ROUGHNESS / (fit.estimate.debiased()[1] * data.drawn.coarse.size)
    usual = band_width(fit.estimate.bandwidth, data.drawn.coarse)
    shares = (widths / usual).clip(_LEAST_SHARE, 1)
    if data.trials:
        # The end of a window is an arbitrary cut, where a rate is no steeper than elsewhere.
        near = data.boundary.depths(fit.estimate.x) < 3 * usual
        shares = np.maximum(shares, near * median(shares))
    return np.asarray(_UNDERSMOOTHED * shares * usual)


def debiased(
    fit: Fit, widths: Floats | None = None, pair: Sequence[Observations] = (), copies: float = 1.0
) -> Debiased:
    """The centre of a band and its noise; under Gauss kernels of these ``widths``, if they are given.

    With a ``pair`` of groups that share subjects, the noise is this one's part in that of their difference.
    ``copies`` is a design effect of repeated rows that only a comparison with another group has shown.
    """
    data, estimate, ones = fit.dataset.observations, fit.estimate, np.ones(fit.estimate.x.size)
    if data is None:
        return Debiased(0 * ones, estimate.debiased()[1] / (fit.dataset.trials or 1), 0 * ones, ones)
    typical, excess = median(estimate.bandwidth[:: 1 + estimate.x.size // 1000]), ones
    if widths is not None:
        centre, factor = _under_gauss(data, estimate.x, widths)
    elif data.ties.step > typical and not isinstance(estimate, GaussEstimate):
        # Coarse rounding blurs the data, and only the Gauss band takes that out.
        centre, factor = _under_gauss(data, estimate.x, typical * ones)
    else:
        centre, factor = estimate.debiased()
    if data.weights is not None:
        excess = _heaviness(data, estimate.x, typical)
    # The estimate's own variance allows for all spikes among the ties. Only copies, or replicates, truly add to it.
    if pair or data.replicated:
        scales = band_width(estimate.bandwidth if widths is None else _BURST_SCALE * widths, data.drawn.coarse)
        excess = excess * dispersion(pair or [data], estimate.x, scales) / data.ties.effect
    elif not data.trials:
        excess = excess * max(data.ties.copies, copies) / data.ties.effect
    pace = factor * data.drawn.coarse.size / _ROUGHNESS
    return Debiased(centre * fit.scale, factor * excess * fit.scale, pace, excess)


def _under_gauss(data: Observations, x: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """The debiased sum and its variance factor, interpolated among fixed widths half an octave apart."""
    widest, centre, factor = float(widths.max()), np.zeros(x.size), np.zeros(x.size)
    rungs = (2 * np.log2(widest / widths)).round(2)
    for rung in range(math.ceil(rungs.max()) + 1):
        if (shares := np.maximum(1 - np.abs(rungs - rung), 0)).any():
            width = widest / 2 ** (rung / 2)
            gauss = fixed_estimate(data.for_width(width), GAUSSIAN, width)
            heights, factors = gauss.debiased()
            centre += shares * np.interp(x, gauss.x, heights, 0, 0)
            factor += shares * np.interp(x, gauss.x, factors)
    return centre, factor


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
    half = normal_quantile(level, 0) * np.sqrt(factor) / 2
    return np.maximum(np.sqrt(centre) - half, 0) ** 2, (np.sqrt(centre + 3 * factor / 8) + half) ** 2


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


def _resampled_quantile(
    data: Observations, x: Floats, estimate: Debiased, level: float, resamples: int, generator: "np.random.Generator"
) -> float:
    """The height at which the limits of that share of the resamples hold the whole estimate of the data."""
    # On a clock that counts kernel widths, and skips the gaps, one fixed kernel serves for any estimate.
    clock = np.append(0, np.minimum(np.diff(x) * estimate.pace[1:], 1).cumsum())
    points = data.drawn.at(0.25 / estimate.pace.max())
    sample = replace(points, values=np.interp(points.values, x, clock), boundary=OPEN).merged(0.2)
    weights = _resampled_weights(sample, data, lambda positions: np.interp(positions, x, clock), generator)
    nodes = RoughGrid(sample, GAUSSIAN.shape, _AS_LIVELY, reflect=False).nodes
    variance = GAUSSIAN.shape.roughness / _AS_LIVELY * sample.squares.sum() / sample.total
    factors, heights = variance * np.interp(nodes, clock, estimate.excess), np.zeros(resamples)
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
