"""The weight of pairs of points by their offset in the plane: all that the cost needs from the data.

Data that fit one grid take one autocorrelation. Wider data (outliers, heavy tails, distant clusters) are cut
into tiles, and only occupied tiles are visited: crowded ones by FFT, sparse ones by listing their pairs. When
there are more tiles than the budget allows, they are sampled in proportion to their pairs and weighted up.
"""

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.joint.grids import Binned, bin_linearly
from kde_core.numerics.grids import fast_length, ranges

REACH = 62  # The longest offset kept, in cells.
SIDE = 2 * REACH + 1
ONE_GRID = 500_000  # Most cells of a single grid.
TILE = 128
WRAP = 30_000  # Tile numbers wrap around at this, so that a tile's key fits 32 bits.
CROWDED = 60_000  # Pairs from which an FFT is quicker than a list.
MOST_TRANSFORMS = 24
MOST_PAIRS = 600_000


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
