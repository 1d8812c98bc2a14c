"""Regular grids in the plane: linear binning, and sums of Gauss kernels cut at five standard deviations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kde_core.arrays import CHUNK, Floats
from kde_core.numerics.grids import fast_length
from kde_core.numerics.kernels import CUT

# Set by judgement, not fitted. They trade time and memory against the error of binning, about 0.1% of the peak.
MOST_CELLS = 4e6  # Of a binned grid; beyond it, kernels are added one by one.
BAND = 32  # Rows of the result in one matrix product.
FINENESS = 5.5  # Cells to a kernel width where a kernel covers one point; fewer where more points average the error.


class Binned(NamedTuple):
    """Weight on the nodes of a grid, and the variance per axis that binning added, in squared cells."""

    mass: Floats
    variance: Floats


def bin_linearly(
    x: Floats,
    y: Floats,
    weights: Floats | None,
    shape: tuple[int, int],
    corner: Sequence[float] = (0, 0),
    scale: Sequence[float] = (1, 1),
) -> Binned:
    """Share each point among its four nodes. Along each axis, 0 <= (position - corner) scale < shape - 1.

    >>> bin_linearly(np.array([0.25]), np.array([0.0]), None, (2, 2)).mass
    array([[0.75, 0.  ],
           [0.25, 0.  ]])
    """
    mass, blur = np.zeros(shape[0] * shape[1]), np.zeros(2)
    for start in range(0, len(x), CHUNK):
        part = slice(start, start + CHUNK)
        across, up = x[part] - corner[0], y[part] - corner[1]
        across *= scale[0]
        up *= scale[1]
        row, column = np.floor(across), np.floor(up)
        across -= row
        up -= column
        row *= shape[1]
        row += column
        cell = row.astype(np.intp)
        weight = 1.0 if weights is None else weights[part]
        right, above = (across, up) if weights is None else (across * weight, up * weight)
        blur += right.sum() - right @ across, above.sum() - above @ up
        both = np.multiply(right, up, out=row)
        right -= both
        np.add.at(mass, cell, weight - right - above)
        np.add.at(mass[1:], cell, above - both)
        np.add.at(mass[shape[1] :], cell, right)
        np.add.at(mass[shape[1] + 1 :], cell, both)
    return Binned(mass.reshape(shape), blur / max(len(x) if weights is None else float(weights.sum()), 1e-300))


def kernel_grid(
    columns: Floats, weights: Floats | None, covariance: Floats, x: Floats, y: Floats, *, fineness: float | None = None
) -> Floats:
    """sum_j w_j exp(-r_j^2 / 2) at the evenly spaced ``x[i]``, ``y[j]``, r being the distance in kernel widths.

    The points are binned on cells ``fineness`` times narrower than the kernel, unless adding the kernels one by one
    is less work. Binning errors average out over the points, so by default sparser points get finer cells.
    """
    count = columns.shape[1]
    shape = np.array([len(x), len(y)])
    origin = np.array([x[0], y[0]])
    step = (np.array([x[-1], y[-1]]) - origin) / (shape - 1)
    kernel = covariance / step / step[:, None]
    widths = np.sqrt(np.diag(kernel))
    thinness = np.sqrt(1 - (kernel[0, 1] / widths[0] / widths[1]) ** 2)
    least = columns.min(axis=1)
    low, high = (least - origin) / step, (columns.max(axis=1) - origin) / step
    if (low < -CUT * widths).any() or (high > shape - 1 + CUT * widths).any():
        low, high = np.maximum(low, -CUT * widths), np.minimum(high, shape - 1 + CUT * widths)
        cells = (columns - origin[:, None]) / step[:, None]
        near = np.flatnonzero(((cells >= low[:, None]) & (cells <= high[:, None])).all(axis=0))
        columns, weights, count = columns[:, near], None if weights is None else weights[near], len(near)
        if not count:
            return np.zeros((len(x), len(y)))
        least = columns.min(axis=1)
    if fineness is None:
        effective = count if weights is None else weights.sum() ** 2 / (weights @ weights)
        neighbours = effective * widths.prod() * thinness / (high - low + widths).prod()
        fineness = np.clip(FINENESS / neighbours**0.25, 2.0, 12.0)
    # Upright kernels are applied as two matrices, which suit any cell; the FFT for tilted ones needs the grid's nodes.
    upright = kernel[0, 1] == 0
    refine = fineness / widths if upright else np.ceil(fineness / (widths * thinness))
    if upright:
        corner = least
    else:
        corner = origin + step * np.floor(np.minimum(low - 0.5, 0))
        high = np.maximum(high, shape - 1)
    low = (corner - origin) / step
    nodes = np.floor((high - low) * refine) + 3
    binned = nodes.prod() if upright else (nodes + CUT * widths * refine).prod()
    stencil = np.minimum(np.floor(2 * CUT * widths * [1, thinness]) + 1, shape)
    if binned > MOST_CELLS or count * stencil.prod() < 3 * binned:
        cells = (columns - origin[:, None]) / step[:, None]
        return _one_by_one(cells, weights, kernel, stencil.astype(np.intp), (len(x), len(y)))
    size = int(nodes[0]), int(nodes[1])
    mass, variance = bin_linearly(columns[0], columns[1], weights, size, corner.tolist(), (refine / step).tolist())
    # Binning has already spread each point a little, so the kernel is narrowed by as much.
    narrowed = kernel * np.outer(refine, refine) - np.diag(variance)
    height = widths.prod() * thinness * refine.prod() / np.sqrt(np.linalg.det(narrowed))
    across, up = ((np.arange(shape[axis]) - low[axis]) * refine[axis] for axis in range(2))
    if upright:
        sums = _smoothed(_smoothed(mass, across, narrowed[0, 0]).T, up, narrowed[1, 1]).T
    else:
        sums = _convolved(mass, narrowed)[np.ix_(np.rint(across).astype(np.intp), np.rint(up).astype(np.intp))]
    return np.asarray(np.maximum(sums, 0) * height)


def _gauss(exponent: Floats) -> Floats:
    return np.asarray(np.exp(exponent, out=np.zeros_like(exponent), where=exponent > -(CUT**2) / 2))


def _smoothed(mass: Floats, at: Floats, variance: float) -> Floats:
    """Gauss sums down the rows at ascending positions: a banded matrix product, taken in blocks."""
    sums = np.zeros((len(at), mass.shape[1]))
    reach = CUT * variance**0.5
    for start in range(0, len(at), BAND):
        part = at[start : start + BAND, None]
        first, last = max(int(part[0, 0] - reach), 0), min(max(int(part[-1, 0] + reach + 1), 0), len(mass))
        block, taps = mass[first:last], _gauss((part - np.arange(first, last)) ** 2 * (-0.5 / variance))
        # Heavy tails leave most of a wide grid empty.
        used = block.any(axis=0) if mass.shape[1] > 8 * BAND else slice(None)
        sums[start : start + BAND, used] = taps @ block[:, used]
    return sums


def _convolved(mass: Floats, kernel: Floats) -> Floats:
    shape = [fast_length(int(length) + 1) for length in mass.shape + CUT * np.sqrt(np.diag(kernel))]
    across, up = 2 * np.pi * np.fft.fftfreq(shape[0])[:, None], 2 * np.pi * np.fft.rfftfreq(shape[1])
    response = _gauss(-(kernel[0, 0] * across**2 + kernel[1, 1] * up**2) / 2 - kernel[0, 1] * across * up)
    response *= 2 * np.pi * np.sqrt(np.linalg.det(kernel))
    return np.fft.irfft2(np.fft.rfft2(mass, shape) * response, shape)


def _one_by_one(
    cells: Floats, weights: Floats | None, kernel: Floats, stencil: np.ndarray, shape: tuple[int, int]
) -> Floats:
    """Add each kernel to the nodes within its reach; along y that reach follows the tilt."""
    (width, _), (shear, height) = np.linalg.cholesky(kernel)
    sums = np.zeros(shape[0] * shape[1])
    chunk = max(1, max(100_000, len(sums)) // int(stencil.prod()))
    for start in range(0, cells.shape[1], chunk):
        x, y = cells[:, start : start + chunk, None, None]
        row = np.clip(np.ceil(x - CUT * width), 0, shape[0] - stencil[0]) + np.arange(stencil[0])[:, None]
        across = (row - x) / width
        centre = y + shear * across if shear else y  # Upright, all rows of a stencil share one factor.
        column = np.clip(np.ceil(centre - CUT * height), 0, shape[1] - stencil[1]) + np.arange(stencil[1])
        factor = _gauss(-(across**2) / 2) * (1 if weights is None else weights[start : start + chunk, None, None])
        terms = factor * _gauss(-(((column - centre) / height) ** 2) / 2)
        nodes = row.astype(np.intp) * shape[1] + column.astype(np.intp)
        sums += np.bincount(nodes.ravel(), terms.ravel(), len(sums))
    return sums.reshape(shape)
