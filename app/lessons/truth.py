"""Known densities to draw from, and the exact errors of Gauss kernel estimates of them."""

import math
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats


def normal_density(x: Floats | float, mean: float, variance: Floats | float) -> Floats:
    """The normal density."""
    return np.asarray(np.exp(-0.5 * (x - mean) ** 2 / variance) / np.sqrt(2 * math.pi * variance))


@dataclass(frozen=True)
class NormalMixture:
    """A mixture of normals; each part is a share, a mean and a standard deviation."""

    parts: tuple[tuple[float, float, float], ...]

    def density(self, x: Floats) -> Floats:
        """The true density."""
        return np.asarray(sum(share * normal_density(x, mean, spread**2) for share, mean, spread in self.parts))

    def sample(self, size: int, seed: int, repeat: int = 0) -> Floats:
        """Independent draws. A larger sample of the same seed and repeat begins with the smaller one."""
        shares, means, spreads = np.array(self.parts).T
        picks = np.searchsorted(shares.cumsum()[:-1], np.random.default_rng([seed, repeat, 0]).random(size))
        return np.asarray(means[picks] + spreads[picks] * np.random.default_rng([seed, repeat, 1]).normal(size=size))

    def expected_errors(self, size: int, bandwidth: Floats | float) -> tuple[Floats, Floats]:
        """The integrated squared bias and the integrated variance, over all samples of this size.

        >>> [round(float(part), 5) for part in NormalMixture(((1, 0, 1),)).expected_errors(100, 0.5)]
        [0.00249, 0.00312]
        """
        plain, once, twice = (self._overlap(times * bandwidth**2) for times in (0, 1, 2))
        return twice - 2 * once + plain, (1 / (2 * math.sqrt(math.pi) * bandwidth) - twice) / size

    def _overlap(self, blur: Floats | float) -> Floats:
        """The integral of the density times itself blurred by a normal of this variance."""
        return np.asarray(
            sum(
                share * other_share * normal_density(mean, other_mean, spread**2 + other_spread**2 + blur)
                for share, mean, spread in self.parts
                for other_share, other_mean, other_spread in self.parts
            )
        )


_WIDTHS = np.geomspace(0.02, 3, 1500)


def _centre_errors(dimensions: int) -> tuple[Floats, Floats]:
    """At the centre of a standard normal and relative to its height: squared bias, and variance with one value."""
    mean = (1 + _WIDTHS**2) ** (-dimensions / 2)
    return (1 - mean) ** 2, (_WIDTHS**2 * (2 + _WIDTHS**2)) ** (-dimensions / 2) - mean**2


def best_at_centre(dimensions: int, size: int) -> tuple[float, float]:
    """The bandwidth that best estimates a standard normal at its centre, and its relative root-mean-square error."""
    bias, variance = _centre_errors(dimensions)
    errors = bias + variance / size
    return float(_WIDTHS[errors.argmin()]), math.sqrt(errors.min())


def size_needed(dimensions: int, error: float) -> int:
    """The least sample size at which ``best_at_centre`` reaches a relative error.

    >>> [size_needed(dimensions, 0.1**0.5) for dimensions in (1, 2, 3)]
    [4, 19, 67]
    """
    bias, variance = _centre_errors(dimensions)
    possible = bias < error**2
    return math.ceil(float(np.min(variance[possible] / (error**2 - bias[possible]))))
