"""The paper's cost (Eq. 10) as sums over histograms of pair distances, for any kernel and for histograms."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.pair_distances import NARROWEST, Level
from kde_core.numerics.grids import convolve, spread
from kde_core.numerics.kernels import Kernel
from kde_core.numerics.sample import Sample
from kde_core.numerics.tabulated import Tabulated

PER_OCTAVE = 16  # Steps of 4.4%, set by judgement: finer ones take longer, and minima are refined between them anyway.
OVERLAP = 4  # Refining a minimum looks two widths to either side, and fits through two more.
RATIOS = NARROWEST * 2 ** (np.arange(-OVERLAP, 2 * PER_OCTAVE + OVERLAP) / PER_OCTAVE)
"""The widths tried at each level, in its cells. ``OVERLAP`` at either end belong to the neighbouring levels."""


@dataclass(frozen=True, eq=False)
class PairTerms:
    """What a pair of points adds to the cost at unit width: ``psi`` to the first sum, ``kernel`` to the second."""

    psi: Tabulated
    kernel: Tabulated
    psi_at_zero: float

    @cached_property
    def lags(self) -> int:
        """The lags within reach of the widest width of a level."""
        return math.ceil(max(self.psi.reach, self.kernel.reach) * float(RATIOS[-1])) + 2

    @cached_property
    def tables(self) -> tuple[Floats, Floats]:
        """The two terms at each of ``RATIOS`` and each lag."""
        return self._weights(self.psi, RATIOS), self._weights(self.kernel, RATIOS)

    @cached_property
    def _cusp(self) -> Floats:
        """What the table lacks for an observation's pair with itself, at exactly 0, where psi may have a cusp."""
        return np.asarray(self.psi_at_zero / RATIOS - self.tables[0][:, 0])

    def _weights(self, shape: Tabulated, ratios: Floats) -> Floats:
        """The mass of the shape in the cells at plus and minus each lag.

        Masses, unlike heights, sum to exactly 1; that matters because the cost is a tiny ripple on a large constant.
        """
        edges = (np.arange(self.lags + 2) - 0.5) / ratios[:, None]
        within = shape.integral(edges) - shape.integral(-edges)
        masses = within[:, 1:] - within[:, :-1]
        masses = np.concatenate((masses[:, 1:2], masses), axis=1)
        weights: Floats = (26 * masses[:, 1:-1] - masses[:, 2:] - masses[:, :-2]) / 24  # Undo the blur of a cell.
        weights[:, 0] /= 2
        return weights

    def cost(self, level: Level, squares: float, factor: float) -> Floats:
        """The cost at each of ``RATIOS``; the second sum is multiplied by ``factor``."""
        psi, kernel = self.tables
        own, others = level.own, level.others
        first = psi[:, : own.size] @ own + psi[:, : others.size] @ others + squares * self._cusp
        total: Floats = (first - 2 * factor * (kernel[:, : others.size] @ others)) / level.step
        return total

    def products(self, level: Level, *widths: float) -> Floats:
        """For each two of these widths, the sum over pairs of different observations of their terms' product."""
        ratios = np.array(widths) / level.step
        terms = (self._weights(self.psi, ratios) - 2 * self._weights(self.kernel, ratios))[:, : level.others.size]
        halved = level.others / (2 * level.step**2)  # Each weight but the first holds two lags.
        halved[0] *= 2
        sums: Floats = (terms * halved) @ terms.T
        return sums

    def spill(self, sample: Sample, step: float) -> Floats:
        """The integral of a causal estimate's square past the upper bound, at each of ``RATIOS``."""
        depths = (sample.boundary.high - sample.values) / step
        near = depths < self.lags - 2
        grid = spread(depths[near] + 1, sample.weights[near], self.lags + 2)
        masses = np.diff(self.kernel.integral(np.arange(self.lags + 1) / RATIOS[:, None]))
        tails = convolve(masses, grid[::-1])[:, grid.size - 2 :]
        spill: Floats = (tails * tails).sum(axis=1) / step
        return spill


@cache
def kernel_terms(kernel: Kernel) -> PairTerms:
    """The terms of a kernel estimate."""
    return PairTerms(kernel.shape.autocorrelation, kernel.shape, kernel.shape.roughness)


@cache
def histogram_terms() -> PairTerms:
    """The terms of a histogram, averaged over bin origins: two points share a bin with chance 1 - distance / width."""
    triangle = Tabulated.of(lambda u: 1 - np.abs(u), -1, 1)
    return PairTerms(triangle, triangle, 1.0)
