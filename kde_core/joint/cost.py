"""The Shimazaki-Shinomoto cost in two dimensions, for kernels near a given one."""

from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.joint.lags import REACH, pair_lags

# Cells per standard deviation of the given kernel. REACH then covers 5 sqrt(2) sd of one 2.2 times as wide.
CELLS = 4.0
OFFSETS = np.arange(-REACH, REACH + 1.0)
TERMS = ((2.0, 1.0), (1.0, -2.0))  # Eq. 10's pair term: the Gauss of twice the variance, less twice the kernel.


@dataclass(frozen=True, eq=False, repr=False)
class CostSurface(Frozen):
    """The cost ``cost[i, j]`` at kernel widths ``x[i]`` and ``y[j]``, around the minimum.

    It estimates the integrated squared error less the integral of the truth squared. For a tilted kernel, ``y`` is
    the width at a fixed first coordinate, and the tilt is held at its best value.
    """

    x: Floats
    y: Floats
    cost: Floats

    def __repr__(self) -> str:
        return f"CostSurface(x={self.x[0]:.3g}..{self.x[-1]:.3g}, y={self.y[0]:.3g}..{self.y[-1]:.3g})"


class PlaneCost:
    """The cost from pair offsets, binned in the frame in which a given kernel is round.

    Args:
        columns: Positions, (2, n), centred.
        weights: Their weights, with sum 1.
        steps: The rounding step of each axis. Pairs are spread over the offsets that rounding hides.
        kernel: The covariance that sets the frame and the resolution.
    """

    def __init__(self, columns: Floats, weights: Floats, steps: Floats, kernel: Floats) -> None:
        root = np.linalg.cholesky(kernel) / CELLS
        for axis in np.flatnonzero(steps):
            # Cells and rounding steps must be whole multiples of each other, or their beat would pass for structure.
            ratio = steps[axis] / root[axis, axis]
            root[:, axis] *= ratio / (round(ratio) if ratio > 1 else 1 / round(1 / ratio))
        self.cell = np.diag(root)
        self._frame = np.linalg.inv(root)
        cells = columns / self.cell[:, None]
        if root[1, 0]:
            cells[1] += self._frame[1, 0] * columns[0]
        self._table, binning = pair_lags(cells, weights)
        if steps.any():
            self._table = _unrounded(self._table, self._frame * steps)
        self._blur = -np.diag(binning)  # Binning has already spread the pairs by this variance.
        self._squares = float(weights @ weights)
        self._unit = 1 / (2 * np.pi * self.cell.prod())

    def __call__(self, kernel: Floats) -> tuple[float, Floats]:
        """The cost of a kernel covariance, and its gradient."""
        kernel = self._frame @ kernel @ self._frame.T
        value = self._squares / (2 * np.sqrt(np.linalg.det(kernel)))
        gradient = -value / 2 * np.linalg.inv(kernel)
        for spread, sign in TERMS:
            precision = np.linalg.inv(spread * kernel + self._blur)
            terms = _gauss(precision) * self._table
            rows, columns = terms.sum(axis=1), terms.sum(axis=0)
            total, mixed = rows.sum(), OFFSETS @ terms @ OFFSETS
            moments = np.array([[rows @ OFFSETS**2, mixed], [mixed, columns @ OFFSETS**2]])
            value += sign * total
            gradient += sign * spread / 2 * (precision @ moments @ precision - total * precision)
        return float(value * self._unit), self._frame.T @ gradient @ self._frame * self._unit

    def scan(self, x: Floats, y: Floats) -> Floats:
        """The cost at every pair of widths along the frame's axes."""
        x, y = x / self.cell[0], y / self.cell[1]
        cost = self._squares / (2 * np.outer(x, y))
        for spread, sign in TERMS:
            across, up = (
                np.exp(-(OFFSETS**2) / (2 * variance)) / np.sqrt(variance)
                for variance in (
                    spread * x[:, None] ** 2 + self._blur[0, 0],
                    spread * y[:, None] ** 2 + self._blur[1, 1],
                )
            )
            cost += sign * across @ self._table @ up.T
        return np.asarray(cost * self._unit)

    def standard_error(self, one: Floats, other: Floats) -> float:
        """The standard error of the difference between two kernels' costs."""
        difference = np.zeros_like(self._table)
        for side, kernel in ((1, one), (-1, other)):
            for spread, sign in TERMS:
                covariance = spread * self._frame @ kernel @ self._frame.T + self._blur
                difference += side * sign * _gauss(np.linalg.inv(covariance))
        return float(self._unit * self._squares * np.sqrt(max(2 * (self._table * difference**2).sum(), 0)))


def _unrounded(table: Floats, steps: np.ndarray) -> Floats:
    """The table convolved with a triangle along each of the columns of ``steps``, which are in cells."""
    across, up = np.fft.fftfreq(len(table))[:, None], np.fft.rfftfreq(len(table))
    response = np.prod([np.sinc(across * step[0] + up * step[1]) ** 2 for step in steps.T], axis=0)
    return np.fft.irfft2(np.fft.rfft2(table) * response, table.shape)


def _gauss(precision: np.ndarray) -> Floats:
    """2 pi times the normal density at every offset."""
    (across, mixed), (_, up) = precision
    height = np.sqrt(across * up - mixed**2)
    if mixed == 0:
        return np.outer(height * np.exp(-across / 2 * OFFSETS**2), np.exp(-up / 2 * OFFSETS**2))
    exponent = -(across * OFFSETS[:, None] ** 2 + up * OFFSETS**2) / 2 - mixed * np.outer(OFFSETS, OFFSETS)
    return np.asarray(height * np.exp(exponent, out=np.zeros_like(exponent), where=exponent > -25))
