"""Sums of kernels over a sample: on a grid for the Gauss kernel, and term by term for any kernel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kde_core.arrays import CHUNK, Floats, Indices
from kde_core.numerics.boundary import OPEN
from kde_core.numerics.grids import SPLINE_VARIANCE, SparseGrid, ranges, sharpening, smooth, spread
from kde_core.numerics.kernels import CUT, GAUSSIAN, Kernel
from kde_core.numerics.sample import Sample
from kde_core.numerics.tabulated import Tabulated

_ENOUGH_NODES = 400
_MANY_NODES = 100_000


def nodes_per_width(values: Floats, width: float, reach: float, usual: int, least: int) -> int:
    """Grid nodes to a bandwidth: more than ``usual`` for a short curve, down to ``least`` for a very long one."""
    widths = float(np.minimum(values[1:] - values[:-1], reach * width).sum()) / width + reach
    return min(max(usual, math.ceil(_ENOUGH_NODES / widths)), max(least, int(_MANY_NODES / widths)))


@lru_cache(maxsize=64)
def _gauss_taps(per_width: int, debiased: float, lost: float) -> Floats:
    """The kernel on a grid, narrowed by the blur that binning adds, and widened by the variance ``lost``."""
    variance = per_width**2 - SPLINE_VARIANCE + lost
    u = np.arange(-CUT * per_width, CUT * per_width + 1) / math.sqrt(variance)
    taps = GAUSSIAN.formula(u) * (per_width / math.sqrt(variance))
    return np.asarray(taps * (1 + debiased * (1 - u * u) * per_width**2 / (2 * variance)))


@dataclass(frozen=True, eq=False)
class GaussGrid:
    """A grid around ascending points on which to sum Gauss kernels."""

    width: float
    per_width: int
    layout: SparseGrid
    nodes: Floats

    @staticmethod
    def around(values: Floats, width: float, per_width: int | None = None) -> "GaussGrid":
        """The grid that reaches five bandwidths past every point."""
        per_width = per_width or nodes_per_width(values, width, 2 * CUT, 8, 4)
        layout = SparseGrid.around(values, width / per_width, int(CUT) * per_width + 3)
        return GaussGrid(width, per_width, layout, layout.nodes())

    def heights(self, weights: Floats, *, debiased: float = 0.0, merged: float = 0.0) -> Floats:
        """The weighted sum at the nodes, less the leading bias of ``debiased`` times the kernel's own variance.

        Merging points in cells of ``merged`` took out up to a cell's variance; half of that is given back.
        """
        lost = (merged / self.layout.step) ** 2 / 24
        grid = spread(self.layout.positions, weights, self.nodes.size)
        return smooth(grid, _gauss_taps(self.per_width, debiased, lost) / self.width)

    def interpolate(self, heights: Floats, at: Floats) -> Floats:
        """Heights between the nodes, by cubics; 0 in the closed gaps and beyond the ends."""
        index, u, on_grid = self.layout.cells(at)
        inner = heights[index] * (1 - u) + heights[index + 1] * u
        outer = heights[index - 1] * (2 - u) + heights[index + 2] * (1 + u)
        bend = u * (1 - u) / 2
        values: Floats = (inner * (1 + bend) - outer * bend / 3) * on_grid
        return values


class RoughGrid:
    """Sums of any shape at a grid's nodes, good to about 1% of the peak: enough for bands, and quick for many rows."""

    def __init__(self, sample: Sample, shape: Tabulated, width: float, *, reflect: bool) -> None:
        per_width = 6
        half = math.ceil(shape.reach * per_width) + 1
        boundary = sample.boundary if reflect else OPEN
        self._source, values = boundary.with_images(sample.values, shape.reach * width)
        self._layout = SparseGrid.around(values, width / per_width, half + 3)
        masses = np.diff(shape.integral((np.arange(-half, half + 2) - 0.5) / per_width))
        self._taps = np.convolve(masses, sharpening(SPLINE_VARIANCE + 1 / 12)) / self._layout.step
        self.nodes = self._layout.nodes()

    def sums(self, weights: Floats) -> Floats:
        """A row of sums for each row of the points' weights."""
        size, rows = self.nodes.size, len(weights)
        positions = self._layout.positions + size * np.arange(rows, dtype=np.float64)[:, None]
        grid = spread(positions.ravel(), weights[:, self._source].ravel(), rows * size)
        return smooth(grid, self._taps).reshape(rows, size)


def kernel_blocks(
    sample: Sample, kernel: Kernel, width: float, at: Floats, size: int
) -> Iterator[tuple[Indices, Floats]]:
    """For each ``size`` ascending positions, the points within reach, and a row of their terms for each position.

    A merged point's term is the mean over its cell.
    """
    (left, right), half = kernel.support, sample.cell / width / 2
    source, values = (OPEN if kernel.causal else sample.boundary).with_images(sample.values, right * width)
    for first in range(0, at.size, size):
        block = at[first : first + size]
        near = slice(*values.searchsorted([block[0] - (right + half) * width, block[-1] - (left - half) * width]))
        u = (block[:, None] - values[near]) / width
        masses = kernel.shape.integral(u + half) - kernel.shape.integral(u - half)
        yield source[near], masses * (sample.weights[source[near]] / sample.cell)


def neighbour_lists(firsts: Indices, ends: Indices) -> Iterator[tuple[Indices, Indices, Indices]]:
    """Index ranges in batches of bounded size: which ranges, their lengths, and their members joined."""
    filled = np.flatnonzero(ends > firsts)
    lengths = (ends - firsts)[filled]
    work = lengths.cumsum(dtype=np.float64)
    cuts = np.unique(work.searchsorted(np.arange(0, work[-1] if work.size else 0, CHUNK), "right")).tolist()
    for start, stop in zip(cuts, [*cuts[1:], filled.size], strict=False):
        which = filled[start:stop]
        yield which, lengths[start:stop], ranges(firsts[which], lengths[start:stop])


def direct_sum(sample: Sample, kernel: Kernel, width: float, at: Floats) -> Floats:
    """The weighted sum of kernels at each position, term by term over the points within the kernel's support."""
    values, (left, right) = sample.values, kernel.support
    total = np.zeros(at.size)
    firsts, ends = values.searchsorted(at - right * width), values.searchsorted(at - left * width, "right")
    for which, lengths, members in neighbour_lists(firsts, ends):
        offsets = np.repeat(at[which], lengths) - values[members]
        terms = kernel.formula(np.clip(offsets / width, left, right, out=offsets)) * sample.weights[members]
        total[which] = np.add.reduceat(terms, lengths.cumsum() - lengths)
    return total / width
