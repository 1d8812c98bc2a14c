"""Densities whose truth is known, for tests and benchmarks. Needs only NumPy.

``MARRON_WAND`` holds the 15 normal mixtures of Marron and Wand (1992, table 1). ``TUNING`` holds the
non-Gaussian shapes on which the constants of the blend's pieces were set. ``HELD_OUT`` is for reporting only:
set nothing by its results.
"""

from functools import cached_property

import numpy as np

CELLS = 16_000


class Shape:
    """A density on ``support``, given by a function that is proportional to it."""

    def __init__(self, function, low, high):
        self.function = function
        self.support = (low, high)

    @cached_property
    def _edges(self):
        return np.linspace(*self.support, CELLS + 1)

    @cached_property
    def _cumulative(self):
        centres = (self._edges[1:] + self._edges[:-1]) / 2
        return np.r_[0, np.cumsum(self.function(centres) * np.diff(self._edges))]

    def pdf(self, at):
        low, high = self.support
        at = np.asarray(at, dtype=float)
        return np.where((at >= low) & (at <= high), self.function(np.clip(at, low, high)), 0) / self._cumulative[-1]

    def sample(self, size, rng):
        shares = np.random.default_rng(rng).uniform(size=size)
        return np.interp(shares * self._cumulative[-1], self._cumulative, self._edges)

    def error(self, x, y):
        """The integrated squared error of straight lines through (x, y), which are 0 beyond their ends."""
        low, high = self.support
        step = (high - low) / CELLS
        at = low + step * (np.arange(-CELLS // 2, CELLS + CELLS // 2) + 0.5)
        return float(np.sum((np.interp(at, x, y, left=0, right=0) - self.pdf(at)) ** 2) * step)


def bell(t, mean, sd):
    return np.exp(-0.5 * ((t - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


def normal_mixture(*parts):
    """The mixture of (weight, mean, sd) parts."""
    low = min(mean - 5.5 * sd for _, mean, sd in parts)
    high = max(mean + 5.5 * sd for _, mean, sd in parts)
    return Shape(lambda t: sum(weight * bell(t, mean, sd) for weight, mean, sd in parts), low, high)


def decay(t, onset, time):
    return (t >= onset) * np.exp(-np.abs(t - onset) / time) / time


MARRON_WAND = {
    "normal": normal_mixture((1, 0, 1)),
    "skewed": normal_mixture((1 / 5, 0, 1), (1 / 5, 1 / 2, 2 / 3), (3 / 5, 13 / 12, 5 / 9)),
    "strongly skewed": normal_mixture(*[(1 / 8, 3 * ((2 / 3) ** k - 1), (2 / 3) ** k) for k in range(8)]),
    "kurtotic": normal_mixture((2 / 3, 0, 1), (1 / 3, 0, 0.1)),
    "outlier": normal_mixture((0.1, 0, 1), (0.9, 0, 0.1)),
    "bimodal": normal_mixture((0.5, -1, 2 / 3), (0.5, 1, 2 / 3)),
    "separated bimodal": normal_mixture((0.5, -1.5, 0.5), (0.5, 1.5, 0.5)),
    "skewed bimodal": normal_mixture((0.75, 0, 1), (0.25, 1.5, 1 / 3)),
    "trimodal": normal_mixture((0.45, -1.2, 0.6), (0.45, 1.2, 0.6), (0.1, 0, 0.25)),
    "claw": normal_mixture((0.5, 0, 1), *[(0.1, k / 2 - 1, 0.1) for k in range(5)]),
    "double claw": normal_mixture(
        (0.49, -1, 2 / 3), (0.49, 1, 2 / 3), *[(1 / 350, (k - 3) / 2, 0.01) for k in range(7)]
    ),
    "asymmetric claw": normal_mixture((0.5, 0, 1), *[(2 ** (1 - k) / 31, k + 0.5, 2**-k / 10) for k in range(-2, 3)]),
    "asymmetric double claw": normal_mixture(
        (0.46, -1, 2 / 3),
        (0.46, 1, 2 / 3),
        *[(1 / 300, -k / 2, 0.01) for k in (1, 2, 3)],
        *[(7 / 300, k / 2, 0.07) for k in (1, 2, 3)],
    ),
    "smooth comb": normal_mixture(*[(2 ** (5 - k) / 63, (65 - 96 / 2**k) / 21, 32 / 63 / 2**k) for k in range(6)]),
    "discrete comb": normal_mixture(
        *[(2 / 7, (12 * k - 15) / 7, 2 / 7) for k in range(3)], *[(1 / 21, 2 * k / 7, 1 / 21) for k in (8, 9, 10)]
    ),
}

TUNING = {
    "uniform": Shape(np.ones_like, 0, 1),
    "exponential": Shape(lambda t: np.exp(-t), 0, 14),
    "gamma 2": Shape(lambda t: t * np.exp(-t), 0, 18),
    "lognormal": Shape(lambda t: bell(np.log(t), 0, 0.8) / t, 1e-9, 40),
    "student 3": Shape(lambda t: (1 + t**2 / 3) ** -2, -40, 40),
    "laplace": Shape(lambda t: np.exp(-np.abs(t)), -12, 12),
    "triangle": Shape(lambda t: 1 - np.abs(t), -1, 1),
    "beta 2, 2": Shape(lambda t: t * (1 - t), 0, 1),
    "sawtooth rate": Shape(lambda t: 0.25 + t % 1, 0, 3),
    "square rate": Shape(lambda t: 1 + 2.0 * (t % 1 > 0.5), 0, 3),
    "sine rate": Shape(lambda t: 1 + 0.7 * np.sin(2 * np.pi * t), 0, 4),
    "fast response": Shape(lambda t: 1 + 0.6 * decay(t, 0.3, 0.05), 0, 1),
    "alpha response": Shape(lambda t: 1 + 25 * np.abs(t - 0.5) * decay(t, 0.5, 0.06), 0, 2),
    "normals and exponential": Shape(lambda t: bell(t, -3, 1) + bell(t, 5, 0.4) + 1.5 * decay(t, 0, 1), -9, 12),
    "two skewed modes": Shape(lambda t: t**2 * np.exp(-t) / 2 + np.abs(t - 8) * decay(t, 8, 0.7), 0, 22),
    "flat top": Shape(lambda t: np.exp(-(t**4)), -2.2, 2.2),
}

HELD_OUT = {
    "half normal": Shape(lambda t: bell(t, 0, 1), 0, 5.5),
    "pareto": Shape(lambda t: t**-5.0, 1, 25),
    "ramp": Shape(lambda t: t, 0, 1),
    "semicircle": Shape(lambda t: np.sqrt(1 - t**2), -1, 1),
    "weibull 1.5": Shape(lambda t: np.sqrt(t) * np.exp(-(t**1.5)), 0, 6),
    "inverse gauss": Shape(lambda t: t**-1.5 * np.exp(-((t - 1) ** 2) / t), 1e-9, 14),
    "two student modes": Shape(lambda t: (1 + (t + 2) ** 2 / 4) ** -2.5 + (1 + (t - 2) ** 2) ** -2.5, -30, 30),
    "sharp cusp": Shape(lambda t: np.exp(-(np.abs(t) ** 0.7)), -35, 35),
    "staircase": Shape(lambda t: np.array([2.0, 5, 1, 3])[np.searchsorted([0.2, 0.35, 0.7], t)], 0, 1),
    "falling sawtooth rate": Shape(lambda t: 1.1 - t % 1, 0, 5),
    "chirp rate": Shape(lambda t: 1 + 0.8 * np.sin(30 * t**2), 0, 1),
    "rectified sine rate": Shape(lambda t: 0.15 + np.maximum(np.sin(2 * np.pi * t), 0), 0, 3),
    "on and off response": Shape(
        lambda t: 1 + 0.5 * decay(t, 0.5, 0.04) + 1.0 * ((t > 0.5) & (t < 1.2)) + 0.3 * decay(t, 1.2, 0.1), 0, 2
    ),
    "pause and rebound": Shape(lambda t: 1 - 0.9 * np.exp(-(((t - 0.4) / 0.1) ** 4)) + 0.1 * bell(t, 0.58, 0.03), 0, 1),
}
