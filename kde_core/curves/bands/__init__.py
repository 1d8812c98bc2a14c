"""Confidence bands: around a debiased estimate, or from the percentiles of resampled ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Frozen, median
from kde_core.checks import as_choice, as_fraction, as_generator, as_whole
from kde_core.curves.bands.bootstrap import bootstrap_limits, resampled_quantile
from kde_core.curves.bands.dispersion import dispersion
from kde_core.estimators.estimate import Estimate, Fit, band_width, own_margins
from kde_core.estimators.fixed import GaussEstimate, fixed_estimate
from kde_core.notes import Note
from kde_core.numerics.kernel_sums import RoughGrid
from kde_core.numerics.kernels import GAUSSIAN
from kde_core.observations.prepare import Observations

_ROUGHNESS = 27 / 32 / math.sqrt(math.pi)  # The integral of the debiased Gauss kernel's square.
_UNDERSMOOTHED = 0.55
"""A simultaneous band's width over a pointwise one's. It fails wherever bias is worst, so it must leave less."""
_LEAST_SHARE = 1 / 8  # Of the usual width, at a jump.
_BURST_SCALE = 0.6  # Counts in three such widths vary as the debiased sum does; in more, bursts weigh too much.
# Chosen by trial on peaks of several widths and windows. Less of either covers more peaks, with a more ragged band.
_BRIEF = 0.5  # The width at which a rate is searched for brief peaks, over that of its band.
_HINT = (1.0, 2.5)  # The standard errors above the curve at which such a peak begins to count, and counts in full.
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
            quantile = max(
                quantile, resampled_quantile(data, x, estimate.pace, estimate.excess, level, count, generator)
            )
            sentences.append("It lies around a debiased estimate, and is at least as wide as the bootstrap asks.")
        low, high = estimate.far_limits(quantile)
    elif bootstrap:
        low = high = np.zeros(x.size)
        if data:
            limits = bootstrap_limits(data, fit.estimate, fit.kernel, level, count, generator)
            low, high = (limit * fit.scale for limit in limits)
        sentences.append("The bootstrap shows the estimate's noise but not its bias, so it misses sharp peaks.")
    elif data and (margins := own_margins(fit.estimate)) is not None:
        low, high = _own_limits(fit, data, margins, level)
    else:
        estimate = debiased(fit)
        low, high = poisson_limits(estimate.centre, estimate.factor, level)
        if data and data.trials and not fit.kernel.causal:
            high = _over_brief_peaks(fit, data, estimate, high, level)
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


def _own_limits(fit: Fit, data: Observations, margins: Floats, level: float) -> Floats:
    """The band of an estimate that has its own 95% margins, widened for any noise that it was not told of."""
    told = data.crowding if data.replicated else 1.0
    excess = _excess(data, fit.estimate, None, (), 1.0) / told
    if data.replicated:
        excess = np.maximum(excess, 1)
    reaches = margins * np.sqrt(excess) * (normal_quantile(level, 0) / normal_quantile(0.95, 0))
    roots = np.sqrt(fit.estimate.y) + np.array([[-1], [1]]) * reaches
    return np.asarray(roots.clip(0) ** 2 * fit.scale)


def _over_brief_peaks(fit: Fit, data: Observations, usual: Debiased, high: Floats, level: float) -> Floats:
    """A rate's upper limit, raised to that of a narrower kernel where the events hint at a peak that the curve lacks.

    A width that suits a long and mostly quiet window flattens a brief response, and so does the usual band's.
    """
    estimate = fit.estimate
    width = float(band_width(_typical_width(estimate), data.drawn.coarse)) * _BRIEF
    if width < data.drawn.coarse.floor:
        return high
    centre, factor = _under_gauss(data, estimate.x, np.full(estimate.x.size, width))
    deviates = 2 * (np.sqrt(centre) - np.sqrt(estimate.y)) / np.sqrt(factor * usual.excess)
    raised = poisson_limits(centre * fit.scale, factor * usual.excess * fit.scale, level)[1]
    return np.asarray(high + np.interp(deviates, _HINT, (0, 1)) * np.maximum(raised - high, 0))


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
    typical = _typical_width(estimate)
    if widths is not None:
        centre, factor = _under_gauss(data, estimate.x, widths)
    elif data.ties.step > typical and not isinstance(estimate, GaussEstimate):
        # Coarse rounding blurs the data, and only the Gauss band takes that out.
        centre, factor = _under_gauss(data, estimate.x, typical * ones)
    else:
        centre, factor = estimate.debiased()
    excess = _excess(data, estimate, widths, pair, copies)
    pace = factor * data.drawn.coarse.size / _ROUGHNESS
    return Debiased(centre * fit.scale, factor * excess * fit.scale, pace, excess)


def _typical_width(estimate: Estimate) -> float:
    return median(estimate.bandwidth[:: 1 + estimate.x.size // 1000])


def _excess(
    data: Observations, estimate: Estimate, widths: Floats | None, pair: Sequence[Observations], copies: float
) -> Floats:
    """At each x, the factor on the variance that uneven weights, ties and the scatter across replicates make."""
    excess = np.ones(estimate.x.size)
    if data.weights is not None:
        excess = _heaviness(data, estimate.x, _typical_width(estimate))
    # The estimate's own variance allows for all spikes among the ties. Only copies, or replicates, truly add to it.
    if pair or data.replicated:
        scales = band_width(estimate.bandwidth if widths is None else _BURST_SCALE * widths, data.drawn.coarse)
        excess = excess * dispersion(pair or [data], estimate.x, scales) / data.ties.effect
    elif not data.trials:
        excess = excess * max(data.ties.copies, copies) / data.ties.effect
    return excess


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
