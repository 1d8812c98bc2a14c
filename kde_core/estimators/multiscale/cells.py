"""Data summarised in cells, and Gauss sums over them with a different width at every point."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats
from kde_core.estimators.multiscale.frame import FINEST, Frame
from kde_core.numerics.kernel_sums import neighbour_lists
from kde_core.numerics.kernels import CUT
from kde_core.numerics.sample import Sample, run_starts

GAUSS_PEAK = 1 / math.sqrt(2 * math.pi)

_CELL = FINEST / 4
_CELLS_PER_WIDTH = 3  # At least. Fewer are quicker; the error at three is given below.


def fourth_order(plain: Floats, second: Floats) -> Floats:
    """The sum under the kernel phi(u) (3 - u^2) / 2, from those under phi(u) and under phi(u) u^2."""
    return 1.5 * plain - 0.5 * second


@dataclass(frozen=True, eq=False)
class CellMoments:
    """The occupied cells of a lattice, each with the share, mean and variance of its data.

    A Gauss kernel at the mean, widened by the variance, is within 8e-4 of the peak of the sum over
    the cell's data while the cell is at most a third of the kernel's width.

    Attributes:
        mass: Each cell's share of the total weight.
        squares: Each cell's sum of squared shares.
    """

    frame: Frame
    size: float
    mean: Floats
    variance: Floats
    mass: Floats
    squares: Floats

    @classmethod
    def of(cls, sample: Sample, frame: Frame) -> "CellMoments":
        """The finest cells of a sample."""
        positions = frame.boundary.clip(frame.positions(sample.values))
        mean, variance, mass, squares = _merged(positions, None, sample.weights, sample.squares, _CELL)
        total = mass.sum()
        return cls(frame, _CELL, mean, variance, mass / total, squares / total**2)

    def median(self, x: Floats, values: Floats) -> float:
        """The median over the data of a quantity that is given at ``x``, in data units."""
        at_data = np.interp(self.frame.values(self.mean), x, values)
        order = np.argsort(at_data)
        return float(at_data[order[np.searchsorted(np.cumsum(self.mass[order]), 0.5)]])

    @cached_property
    def coarser(self) -> "CellMoments":
        """CellMoments of twice the size."""
        size = 2 * self.size
        return CellMoments(self.frame, size, *_merged(self.mean, self.variance, self.mass, self.squares, size))

    def sums(self, x: Floats, bandwidth: Floats) -> tuple[Floats, Floats]:
        """The reflected sums of the Gauss kernel, and of it times the squared distance in widths; in data units."""
        at, widths, unit = self._placed(x, bandwidth)
        plain, second = np.zeros(len(at)), np.zeros(len(at))
        levels = np.log2(np.maximum(widths / (_CELLS_PER_WIDTH * _CELL), 1)).astype(np.intp)
        cells = self
        for level in range(int(levels.max(initial=-1)) + 1):
            chosen = np.flatnonzero(levels == level)
            if len(chosen):
                own = at[chosen]
                images = [own, *self.frame.boundary.images(own, CUT * widths[chosen].max())]
                parts = cells._open_sums(np.concatenate(images), np.tile(widths[chosen], len(images)))
                plain[chosen], second[chosen] = parts.reshape(2, len(images), -1).sum(axis=1)
            cells = cells.coarser
        return plain / unit, second / unit

    def debiased(self, x: Floats, bandwidth: Floats) -> tuple[Floats, Floats]:
        """The sum under the kernel phi(u) (3 - u^2) / 2, clipped at 0, and its variance over the density."""
        plain, second = self.sums(x, bandwidth)
        at, widths, unit = self._placed(x, bandwidth)
        roughness = _autocorrelation(np.zeros(1)) + self.frame.echoes(at, widths, _autocorrelation)
        return np.maximum(fourth_order(plain, second), 0), roughness * self.squares.sum() / (widths * unit)

    def _placed(self, x: Floats, bandwidth: Floats) -> tuple[Floats, Floats, Floats]:
        at = self.frame.positions(x)
        unit = self.frame.unit(at)
        return at, np.clip(bandwidth / unit, FINEST / 2, FINEST * 2.0**self.frame.levels), unit

    def _open_sums(self, at: Floats, widths: Floats) -> Floats:
        first = np.searchsorted(self.mean, at - CUT * widths)
        last = np.searchsorted(self.mean, at + CUT * widths)
        sums = np.zeros((2, len(at)))
        for points, count, cell in neighbour_lists(first, last):
            precision = 1 / (np.repeat(widths[points] ** 2, count) + self.variance[cell])
            squared = (np.repeat(at[points], count) - self.mean[cell]) ** 2 * precision
            terms = self.mass[cell] * np.sqrt(precision) * np.exp(-0.5 * squared)
            starts = np.cumsum(count) - count
            sums[0, points] = np.add.reduceat(terms, starts)
            sums[1, points] = np.add.reduceat(terms * squared, starts)
        return GAUSS_PEAK * sums


def _autocorrelation(squared: Floats) -> Floats:
    """The debiasing kernel convolved with itself, at a squared distance."""
    return np.exp(-squared / 4) * (108 - 28 * squared + squared**2) / (128 * math.sqrt(math.pi))


def _merged(
    mean: Floats, variance: Floats | None, mass: Floats, squares: Floats, size: float
) -> tuple[Floats, Floats, Floats, Floats]:
    corner = np.floor(mean / size)
    corner *= size
    starts = run_starts(corner[1:] != corner[:-1])
    offset = mean - corner
    total = np.add.reduceat(mass, starts)
    divisor = np.maximum(total, np.finfo(float).tiny)
    moment = mass * offset
    centre = np.add.reduceat(moment, starts) / divisor
    moment *= offset
    if variance is not None:
        moment += mass * variance
    spread = np.maximum(np.add.reduceat(moment, starts) / divisor - centre**2, 0)
    return corner[starts] + centre, spread, total, np.add.reduceat(squares, starts)
