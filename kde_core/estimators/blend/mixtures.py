"""The blend's global estimate: mixtures of bell curves, grown one at a time on two axes, and their average."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.estimators.blend.ranks import Ranks
from kde_core.numerics.boundary import Boundary

# In nats. They gave the least error on the Marron-Wand and tuning shapes of tests/shapes.py. The network is trained
# on these mixtures, so a change of anything here needs training again.
_PARAMETER_PRICE = 1.8
_WARP_PRICE = 3.5
_TEMPERATURE = 2.0
FEWEST_FOR_MIXTURES = 10  # Values; set by judgement, since each component has three parameters.
# Set by judgement and trial, not fitted. They trade time against how fully the mixtures are fitted.
_MOST_ITERATIONS = 15
_CONVERGED = 0.1  # The gain in log likelihood under which a fit ends.
_LEAST_DAMPING = 0.05  # Of a step of Fisher scoring.
_GROWTH_PRICE = 5.0  # The log likelihood that a further component must gain,
_PATIENCE = 2  # within so many further components.
_MOST_COMPONENTS = 12
_MOST_WARPED = 4  # Components on the warped axis,
_WARP_EVIDENCE = 4.0  # which is tried if it gains this log likelihood for one normal curve.
_NEGLIGIBLE = 0.01  # The weight, beside the best mixture's, under which another is dropped.
_BACKGROUND = 1e-4  # A count added to what each bin expects, so that a stray value cannot rule a fit out.
_FENCE = 6.0  # Values further from the middle 90% than so many times its width are left to the local estimate.
_BINS = (24, 160)  # The fewest and the most.
_BY_COUNT = 0.3  # How far bins follow the density itself, beside its root.
_MOST_CUT_BINS = 6  # Long bins beside short ones that are cut up, on each side.


@dataclass(frozen=True, eq=False)
class Mixture:
    """A sum of terms ``exp(a + b z + c z ** 2)``, ``z = (t - centre) / scale``; it counts data per unit of t.

    On a bounded range a term may also be flat, exponential or convex.

    Attributes:
        coefficients: Shape (components, 3): a, b and c.
        likelihood: The Poisson log-likelihood of the counts.
        parameters: The number of free coefficients.
    """

    centres: Floats
    scales: Floats
    coefficients: Floats
    likelihood: float
    parameters: int

    def evaluate(self, at: Floats) -> Floats:
        """The expected count per unit."""
        total = np.zeros(len(at))
        for centre, scale, (a, b, c) in zip(self.centres, self.scales, self.coefficients, strict=True):
            z = (at - centre) / scale
            total += np.exp(np.clip(a + z * (b + z * c), -200, 50))
        return total

    def narrowness(self) -> float:
        """The sum of log(data's scale / component's scale) over components narrower than the data."""
        precisions = -2 * self.coefficients[:, 2] / self.scales**2
        return float(np.log(np.maximum(precisions * self.scales[0] ** 2, 1)).sum() / 2)


def grow(edges: Floats, counts: Floats, most: int, *, closed: bool) -> Iterator[Mixture]:
    """Fits with ever more components, until they stop paying; between two bounds, a flat and an exponential too."""
    fitter = _PoissonRegression(edges, counts)
    total = counts.sum()
    mean = counts @ fitter.middles / total
    scale = math.sqrt(counts @ ((fitter.middles - mean) ** 2 + fitter.lengths**2 / 12) / total)
    centres, scales = np.array([mean]), np.array([scale])
    if closed:
        for start in ([math.log(total / np.ptp(edges))], [math.log(total / np.ptp(edges)), 0]):
            yield fitter.fit(centres, scales, np.array([start]))
    mixture = fitter.fit(centres, scales, np.array([[math.log(total / scale / 2.5), 0, -0.5]]))
    scores: list[float] = []
    while True:
        yield mixture
        scores.append(mixture.likelihood - _GROWTH_PRICE * len(scores))
        if len(scores) - int(np.argmax(scores)) > _PATIENCE or len(scores) == most:
            return
        mixture = fitter.fit(*fitter.with_best_bump(mixture))


class _PoissonRegression:
    """Poisson regression on one histogram."""

    def __init__(self, edges: Floats, counts: Floats) -> None:
        self.counts = counts
        self.middles, self.lengths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        self.log_lengths = np.log(self.lengths)
        size = len(counts)
        halves = [2**power for power in range(1, size.bit_length())]
        index = np.concatenate([np.arange(half // 2, size, half) for half in halves])
        half = np.concatenate([np.full(len(range(half // 2, size, half)), half) for half in halves])
        spans = self.middles[np.minimum(index + half, size - 1)] - self.middles[np.maximum(index - half, 0)]
        self.bump_centres = self.middles[index]
        self.bump_scales = np.minimum(spans / 2, 2 * half * self.lengths[index])
        squared = ((self.middles - self.bump_centres[:, None]) / self.bump_scales[:, None]) ** 2
        self.bumps = np.exp(-0.5 * np.minimum(squared, 80)) * self.lengths

    def fit(self, centres: Floats, scales: Floats, coefficients: Floats) -> Mixture:
        """Maximise the likelihood by damped Fisher scoring; columns missing from ``coefficients`` stay 0."""
        basis = self._basis(centres, scales)[:, : coefficients.shape[1]]
        parts, expected, likelihood = self._expect(basis, coefficients)
        damping, identity = 0.1, np.eye(coefficients.size)
        for _ in range(_MOST_ITERATIONS):
            slopes = (parts[:, None] * basis).reshape(coefficients.size, -1)
            relative = slopes / expected
            gradient = relative @ (self.counts - expected)
            information = (relative * np.sqrt(np.maximum(self.counts / expected, 1))) @ slopes.T
            information += 1e-9 * identity * information
            for _ in range(6):
                step = np.linalg.solve(information + damping * identity, gradient)
                trial = coefficients + step.reshape(coefficients.shape)
                outcome = self._expect(basis, trial)
                if outcome[2] > likelihood:
                    break
                damping = 8 * damping + 0.5
            else:
                break
            gain = outcome[2] - likelihood
            coefficients, (parts, expected, likelihood), damping = trial, outcome, max(damping / 5, _LEAST_DAMPING)
            if gain < _CONVERGED:
                break
        full = np.zeros((len(centres), 3))
        full[:, : coefficients.shape[1]] = coefficients
        return Mixture(centres, scales, full, likelihood, coefficients.size)

    def with_best_bump(self, mixture: Mixture) -> tuple[Floats, Floats, Floats]:
        """A start for one more component: the bump with the best score test, given that the others may move."""
        basis = self._basis(mixture.centres, mixture.scales)
        parts, expected, _ = self._expect(basis, mixture.coefficients)
        slopes = (parts[:, None] * basis).reshape(mixture.coefficients.size, -1)
        relative = slopes / expected
        areas = self.bumps.sum(axis=1)
        score = np.maximum(self.bumps @ (self.counts / expected) - areas, 1e-9)
        alone = self.bumps**2 @ (1 / expected)
        overlap = relative @ self.bumps.T
        information = relative @ slopes.T
        information += np.diag(0.5 + 1e-9 * np.diag(information))
        joint = np.maximum(alone - (overlap * np.linalg.solve(information, overlap)).sum(axis=0), 0.02 * alone)
        excess = score / areas
        gain = areas**2 / joint * ((1 + excess) * np.log1p(excess) - excess)
        best = int((gain + np.log(self.bump_scales)).argmax())
        covered = self.counts @ self.bumps[best] / self.bumps[best].max()
        height = max(
            min(score[best] / joint[best], 0.15 * self.counts.sum() / areas[best]),
            score[best] / alone[best],
            np.clip(covered, 1e-3, 2) / areas[best],
        )
        return (
            np.append(mixture.centres, self.bump_centres[best]),
            np.append(mixture.scales, self.bump_scales[best]),
            np.concatenate([mixture.coefficients, [[math.log(height), 0, -0.5]]]),
        )

    def _basis(self, centres: Floats, scales: Floats) -> Floats:
        z = (self.middles - centres[:, None]) / scales[:, None]
        return np.stack([np.ones_like(z), z, z * z], axis=1)

    def _expect(self, basis: Floats, coefficients: Floats) -> tuple[Floats, Floats, float]:
        logarithms = (coefficients[:, :, None] * basis).sum(axis=1) + self.log_lengths
        parts = np.exp(np.maximum(np.minimum(logarithms, 50), -200))
        expected = parts.sum(axis=0) + _BACKGROUND
        return parts, expected, float(self.counts @ np.log(expected) - expected.sum())


@dataclass(frozen=True)
class Warp:
    """The axis ``asinh((t - centre) / scale)``: linear near the centre and logarithmic far from it."""

    centre: float
    scale: float

    def apply(self, at: Floats) -> Floats:
        """Positions on the warped axis."""
        return np.arcsinh((at - self.centre) / self.scale)

    def slope(self, at: Floats) -> Floats:
        """The derivative of ``apply``."""
        return np.asarray(1 / np.hypot(at - self.centre, self.scale))


@dataclass(frozen=True, eq=False)
class Average:
    """Weighted mixtures of the data between ``low`` and ``high``, fitted on that range scaled to length 1.

    Attributes:
        price: The mean penalty on their log-likelihoods.
        parameters: Their mean number of parameters.
    """

    low: float
    high: float
    members: list[tuple[float, Mixture, Warp | None]]
    price: float
    parameters: float

    def evaluate(self, at: Floats) -> Floats:
        """A multiple of the density, at points between ``low`` and ``high``."""
        at = (at - self.low) / (self.high - self.low)
        total = np.zeros(len(at))
        for weight, mixture, warp in self.members:
            total += weight * (mixture.evaluate(warp.apply(at)) * warp.slope(at) if warp else mixture.evaluate(at))
        return total


def average_mixtures(ranks: Ranks) -> Average:
    """Fit mixtures of every size, and weight them by penalised likelihood."""
    edges, counts = _histogram(ranks)
    low, high = float(edges[0]), float(edges[-1])
    edges = (edges - low) / (high - low)
    fits: list[tuple[Mixture, Warp | None]] = [
        (mixture, None)
        for mixture in grow(edges, counts, _MOST_COMPONENTS, closed=Boundary(low, high) == ranks.boundary)
    ]
    if warp := _normalising_warp(edges, counts):
        fits += [(mixture, warp) for mixture in grow(warp.apply(edges), counts, _MOST_WARPED, closed=False)]
    parameters = np.array([mixture.parameters for mixture, _ in fits])
    prices = _PARAMETER_PRICE * parameters + [mixture.narrowness() + _WARP_PRICE * bool(warp) for mixture, warp in fits]
    scores = (np.array([mixture.likelihood for mixture, _ in fits]) - prices) / _TEMPERATURE
    weights = np.exp(scores - scores.max())
    weights[weights < _NEGLIGIBLE] = 0
    weights /= weights.sum()
    members = [(float(weight), *fit) for weight, fit in zip(weights, fits, strict=True) if weight]
    return Average(low, high, members, float(weights @ prices), float(weights @ parameters))


def _histogram(ranks: Ranks) -> tuple[Floats, Floats]:
    """Edges and counts of the data but far outliers, with empty bins beyond the data."""
    values = ranks.values
    trimmed = max(len(values) // 20, 1)
    low, high = values[trimmed], values[-1 - trimmed]
    fences = np.array([low, high]) + _FENCE * (high - low) * np.array([-1, 1])
    values = values[np.searchsorted(values, fences[0]) : np.searchsorted(values, fences[1], "right")]
    inner = _root_density_edges(values)
    span = inner[-1] - inner[0]
    nearest = np.clip(np.diff(inner)[[0, -1]] / 4, 1e-9 * span, 0.25 * span / len(inner))
    before, after = (np.geomspace(start, 0.6 * span, 12) for start in nearest)
    edges = np.concatenate([inner[0] - before[::-1], inner[1:-1], inner[-1] + after])
    first, last = max(edges[0], ranks.boundary.low), min(edges[-1], ranks.boundary.high)
    # No bin is much narrower than the rounding step, unless that leaves too few, or too narrow to compute with.
    narrowest = max(min(2 * ranks.floor, (last - first) / 4), 1e-9 * (last - first))
    edges = edges[np.diff(np.floor((edges - first) / narrowest), prepend=-1) > 0]
    edges = np.concatenate([[first], edges[(edges > first + nearest[0] / 2) & (edges < last - nearest[1] / 2)], [last]])
    counts = np.diff(np.searchsorted(values, edges[1:-1]), prepend=0, append=len(values))
    return edges, counts * (ranks.size / len(ranks.values))


def _root_density_edges(values: Floats) -> Floats:
    """Edges whose number per unit follows the root of the density, which serves both peaks and tails."""
    last = len(values) - 1
    tail = (2 ** np.arange(max(last // 96, 8).bit_length())).clip(0, last)
    even = np.linspace(0, last, min(max(last // 12, 2), 96) + 1).astype(np.intp)
    ranks = np.array(sorted({*even.tolist(), *tail.tolist(), *(last - tail).tolist()}))
    roots = np.sqrt(np.diff(ranks) * np.diff(values[ranks]))
    progress = np.concatenate([[0], np.cumsum(roots / roots.sum() + _BY_COUNT * np.diff(ranks) / last)])
    size = int(np.clip(4 * math.sqrt(last), *_BINS))
    edges = np.interp(np.linspace(0, progress[-1], size + 1), progress, values[ranks])
    # A long bin beside a short one is cut into ever longer parts, which keep a cluster's tail near the cluster.
    lengths = np.maximum(np.diff(edges), 1e-12 * np.ptp(edges))
    parts, growing = [edges], 2.0 ** np.arange(7)
    for side, own, beside in ((1, lengths[1:], lengths[:-1]), (-1, lengths[:-1], lengths[1:])):
        for index in np.argsort(beside / own)[:_MOST_CUT_BINS]:
            if own[index] > 8 * beside[index]:
                cuts = growing[growing < own[index] / beside[index] / 2]
                parts.append(edges[index + 1] + side * beside[index] * cuts)
    return np.sort(np.concatenate(parts))


def _normalising_warp(edges: Floats, counts: Floats) -> Warp | None:
    """The warp, from a grid of them, under which one normal curve fits best; None if it gains little."""
    cumulative = np.concatenate([[0], np.cumsum(counts)]) / counts.sum()
    quantiles = np.interp([1e-6, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1 - 1e-6], cumulative, edges)
    spread = quantiles[5] - quantiles[3]
    beyond = spread * np.array([0.1, 0.25, 0.5, 1, 2])
    centres, scales = np.meshgrid(
        np.concatenate([quantiles[0] - beyond, quantiles, quantiles[-1] + beyond]),
        spread * np.array([0.003, 0.03, 0.15, 0.4, 0.8, 1.6, 1000]),
    )
    middles, shares = ((edges[1:] + edges[:-1]) / 2)[counts > 0], counts[counts > 0] / counts.sum()
    scaled = (middles - centres.reshape(-1, 1)) / scales.reshape(-1, 1)
    warped = np.arcsinh(scaled)
    variance = (warped - (warped @ shares)[:, None]) ** 2 @ shares
    likelihood = -0.5 * (np.log(variance * scales.ravel() ** 2 + 1e-300) + np.log1p(scaled**2) @ shares)
    best = int(likelihood.argmax())
    if counts.sum() * (likelihood[best] - likelihood[-1]) < _WARP_EVIDENCE:
        return None
    return Warp(float(centres.flat[best]), float(scales.flat[best]))
