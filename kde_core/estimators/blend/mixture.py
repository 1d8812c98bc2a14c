"""Mixtures of bell curves fitted to binned counts, grown one component at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats

_MOST_ITERATIONS = 15
_CONVERGED = 0.1
_PATIENCE = 2
_GROWTH_PRICE = 5.0
_BACKGROUND = 1e-4
_RIDGE = 0.05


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

    def precisions(self) -> Floats:
        """Each component's inverse variance; 0 if it is not a bell."""
        return np.maximum(-2 * self.coefficients[:, 2] / self.scales**2, 0)

    def narrowness(self) -> float:
        """The sum of log(data's scale / component's scale) over components narrower than the data."""
        return float(np.log(np.maximum(self.precisions() * self.scales[0] ** 2, 1)).sum() / 2)


def grow(edges: Floats, counts: Floats, most: int, *, closed: bool) -> Iterator[Mixture]:
    """Fits with ever more components, until they stop paying; between two bounds, a flat and an exponential too."""
    fitter = _Fitter(edges, counts)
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


class _Fitter:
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
                trial = coefficients + np.linalg.solve(information + damping * identity, gradient).reshape(
                    -1, basis.shape[1]
                )
                outcome = self._expect(basis, trial)
                if outcome[2] > likelihood:
                    break
                damping = 8 * damping + 0.5
            else:
                break
            gain = outcome[2] - likelihood
            coefficients, (parts, expected, likelihood), damping = trial, outcome, max(damping / 5, _RIDGE)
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
