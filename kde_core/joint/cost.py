"""The Shimazaki-Shinomoto cost in two dimensions, from the weight of pairs of points by their offset.

Data that fit one grid take one autocorrelation. Wider data (outliers, heavy tails, distant clusters) are cut
into tiles, and only occupied tiles are visited: crowded ones by FFT, sparse ones by listing their pairs. When
there are more tiles than the budget allows, they are sampled in proportion to their pairs and weighted up.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Frozen, Indices
from kde_core.joint.grids import Binned, bin_linearly
from kde_core.numerics.grids import fast_length, ranges

CELLS = 4.0  # To a standard deviation of the given kernel. The tests hold the widths within 1.5% of the exact cost's.
REACH = 62  # The longest offset kept, in cells: 5 sqrt(2) standard deviations of a kernel 2.2 times as wide.
SIDE = 2 * REACH + 1
TILE = 128  # Cells along a tile: the least power of 2 over twice REACH.
WRAP = 30_000  # Tile numbers wrap around at this, so that a tile's key fits 32 bits.
CROWDED = 60_000  # Pairs from which an FFT is quicker than a list.
# Budgets of work, set by judgement. Larger ones take longer, and leave less noise from sampling the tiles.
ONE_GRID = 500_000  # Most cells of a single grid.
MOST_TRANSFORMS = 24
MOST_PAIRS = 600_000
OFFSETS = np.arange(-REACH, REACH + 1.0)
TERMS = ((2.0, 1.0), (1.0, -2.0))  # Eq. 10's pair term: the Gauss of twice the variance, less twice the kernel.


def pair_lags(cells: Floats, weights: Floats) -> Binned:
    """Summed weight products of the pairs i != j at offsets -REACH..REACH, for (2, n) positions in cells."""
    low = np.floor(cells.min(axis=1))
    extent = cells.max(axis=1) - low + 2
    if np.prod(extent + REACH) > min(ONE_GRID, CROWDED + float(len(weights)) ** 2):
        return _tiled(cells, weights)
    x, y = cells - low[:, None]
    mass, variance = bin_linearly(x, y, weights, (int(extent[0]), int(extent[1])))
    shape = [fast_length(max(length + REACH, SIDE)) for length in mass.shape]
    spectrum = np.fft.rfft2(mass, shape)
    return Binned(_near_origin(spectrum.real**2 + spectrum.imag**2, shape[1]) - _own_pairs(x, y, weights), 2 * variance)


def _near_origin(spectrum: np.ndarray, length: int) -> Floats:
    offsets = np.arange(-REACH, REACH + 1)
    return np.fft.irfft(np.fft.ifft(spectrum, axis=0)[offsets], length, axis=1)[:, offsets]


def _own_pairs(x: Floats, y: Floats, weights: Floats) -> Floats:
    """What binning makes of each point paired with itself."""
    across, up = (fraction * (1 - fraction) for fraction in (x - np.floor(x), y - np.floor(y)))
    squares = weights**2
    moments = np.array([[squares.sum(), squares @ up], [squares @ across, (squares * across) @ up]])
    stencil = np.array([[0.0, 1.0], [1.0, -2.0], [0.0, 1.0]])
    table = np.zeros((SIDE, SIDE))
    table[REACH - 1 : REACH + 2, REACH - 1 : REACH + 2] = stencil @ moments @ stencil.T
    return table


def _tiled(cells: Floats, weights: Floats) -> Binned:
    period = float(TILE * WRAP)
    cells = cells + (period + TILE) / 2
    beyond = (cells < 0) | (cells >= period)
    cells[beyond] = cells[beyond] % period % period
    tiles = (cells / TILE).astype(np.int32)
    keys = tiles[0] * WRAP + tiles[1]
    order = np.argsort(keys)
    keys, cells, weights = keys[order], cells[:, order], weights[order]
    first = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    counts = np.diff(np.r_[first, len(keys)])
    # A tile's neighbours lie in three runs of the sorted points, one for each adjacent strip of tiles.
    strips = keys[first, None] + np.array([-WRAP, 0, WRAP], dtype=np.int32)
    starts, stops = np.searchsorted(keys, strips - 1), np.searchsorted(keys, strips + 2)
    pairs = counts * ((stops - starts).sum(axis=1) - 1.0)
    importance = np.add.reduceat(weights, first) ** 2 * pairs / counts.astype(float) ** 2
    crowded = pairs > CROWDED

    chosen, factors = _sampled(importance * ~crowded, pairs, MOST_PAIRS)
    tile_of = np.repeat(np.arange(len(chosen)), counts[chosen])
    anchors = ranges(first[chosen], counts[chosen])
    lengths = (stops - starts)[chosen][tile_of]
    one = np.repeat(np.arange(len(anchors)), lengths.sum(axis=1))
    other = ranges(starts[chosen][tile_of].ravel(), lengths.ravel())
    x, y = (axis[anchors][one] - axis[other] + REACH for axis in cells)
    near = (x >= 0) & (x < SIDE - 1) & (y >= 0) & (y < SIDE - 1) & (anchors[one] != other)
    products = (weights[anchors] * factors[tile_of])[one[near]] * weights[other[near]]
    table, variance = bin_linearly(x[near], y[near], products, (SIDE, SIDE))
    variance = variance * table.sum()

    for tile, factor in zip(*_sampled(importance * crowded, np.ones(len(first)), MOST_TRANSFORMS), strict=True):
        own = slice(first[tile], first[tile] + counts[tile])
        around = ranges(starts[tile], stops[tile] - starts[tile])
        part = _tile_lags(cells[:, own], weights[own], cells[:, around], weights[around])
        table = table + factor * part.mass
        variance = variance + factor * part.mass.sum() * part.variance
    return Binned(table, variance / max(float(table.sum()), 1e-300))


def _tile_lags(own: Floats, weights: Floats, around: Floats, around_weights: Floats) -> Binned:
    """The pairs of a tile's points with all points within reach of the tile."""
    corner = np.floor(own[:, :1] / TILE) * TILE - TILE / 2
    shape = (2 * TILE, 2 * TILE)
    x, y = around - corner
    near = (x >= 0) & (x < shape[0] - 1) & (y >= 0) & (y < shape[1] - 1)
    others = bin_linearly(x[near], y[near], around_weights[near], shape).mass
    x, y = own - corner
    mass, variance = bin_linearly(x, y, weights, shape)
    table = _near_origin(np.fft.rfft2(mass) * np.fft.rfft2(others).conj(), shape[1])
    return Binned(table - _own_pairs(x, y, weights), 2 * variance)


def _sampled(importance: Floats, work: Floats, budget: float) -> tuple[Indices, Floats]:
    """Tiles whose work fits the budget, and the reciprocal of each one's chance of being taken."""
    tiles = np.flatnonzero(importance > 0)
    importance, work = importance[tiles], work[tiles]
    if work.sum() <= budget:
        return tiles, np.ones(len(tiles))
    chance = np.zeros(len(tiles))
    for _ in range(8):
        open_ = chance < 1
        share = (budget - work[~open_].sum()) / (importance[open_] @ work[open_])
        chance[open_] = np.minimum(1.0, share * importance[open_])
    taken = np.diff(np.floor(np.r_[0.0, np.cumsum(chance)] + 0.5)) > 0
    return tiles[taken], 1 / chance[taken]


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


class SearchRows(NamedTuple):
    """The rows that choose a kernel: centred (d, n) columns, weights with sum 1, and each axis's rounding step."""

    columns: Floats
    weights: Floats
    steps: Floats


class PlaneCost:
    """The cost from pair offsets, binned in the frame in which a given kernel covariance is round.

    Pairs are spread over the offsets that rounding hides.
    """

    def __init__(self, rows: SearchRows, kernel: Floats) -> None:
        columns, weights, steps = rows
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
