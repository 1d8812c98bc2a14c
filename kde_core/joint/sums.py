"""Sums of Gauss kernels at any positions, on a log scale, in memory that is linear in the data."""

import numpy as np

from kde_core.arrays import Floats
from kde_core.joint.grids import kernel_grid

BLOCK = 49_152  # Pairs held at a time, chosen by trial: more save calls, but take memory and leave the cache.
LONGEST_ROW = 4096  # Points in one block.
LOWEST = -1000.0  # Powers of 2 below this are slow, subnormal numbers.
CANCELLING = 1e7  # The squared length beyond which expanding |a - b|^2 would leave an error over 1e-9.
# These are set by judgement, and trade time against the error of interpolation, about 0.3%.
MOST_EXACT = 5e7  # Pairs beyond which a sum in the plane is interpolated where the points are dense.
FINE = 6  # Nodes of that interpolation per standard deviation,
MOST_NODES = 1000  # and along an axis.
DENSE = 10.0  # The sum, in points, from which it is used.


def whitening(covariance: Floats) -> tuple[Floats, Floats]:
    """The matrix that makes a kernel round with unit width, and the log of the kernel's height; also for a stack."""
    deviation = np.sqrt(covariance.diagonal(0, -2, -1))
    root = np.linalg.cholesky(covariance / deviation[..., None, :] / deviation[..., None])
    log_height = -np.log(deviation * root.diagonal(0, -2, -1) * np.sqrt(2 * np.pi)).sum(axis=-1)
    return np.linalg.inv(root) / deviation[..., None, :], log_height


def log_kernel_sums(columns: Floats, weights: Floats | None, covariance: Floats, at: Floats) -> Floats:
    """log sum_j w_j exp(-r_j^2 / 2) at each of the finite (d, m) positions, r being the distance in kernel widths."""
    matrix = whitening(covariance)[0]
    few = np.sort(columns[:, :: 1 + columns.shape[1] // 100])
    centre = few[:, few.shape[1] // 2, None]
    columns, at = (np.clip(matrix @ (part - centre), -1e150, 1e150) for part in (columns, at))
    if len(columns) <= 2 and float(columns.shape[1]) * at.shape[1] > MOST_EXACT:
        result = _interpolated(columns, weights, at)
        sparse = np.flatnonzero(np.isnan(result))
        result[sparse] = _exact(columns, weights, at[:, sparse])
        return result
    return _exact(columns, weights, at)


def _exact(columns: Floats, weights: Floats | None, at: Floats) -> Floats:
    count = columns.shape[1]
    log_weights = np.zeros(count) if weights is None else np.log(weights)
    lengths, own_lengths = (np.einsum("ij,ij->j", part, part) for part in (at, columns))
    # -|a - b|^2 / 2 + log w is one product of rows (a, 1, -|a|^2 / 2) with columns (b, log w - |b|^2 / 2, 1).
    left = np.column_stack([at.T, np.ones(len(lengths)), -lengths / 2])
    right = np.vstack([columns, log_weights - own_lengths / 2, np.ones(count)])
    # Clipping takes time, and positions that lie near enough to every point can do without.
    remote = log_weights.min() - (np.sqrt(lengths) + np.sqrt(own_lengths.max())) ** 2 / 2 < LOWEST * np.log(2)
    sums = np.zeros(len(lengths))
    scratch = np.empty(min(BLOCK, count * len(sums)))
    for first in range(0, count, LONGEST_ROW):
        part = right[:, first : first + LONGEST_ROW] / np.log(2)
        rows = BLOCK // part.shape[1]
        for start in range(0, len(sums), rows):
            some = left[start : start + rows]
            block = np.matmul(some, part, out=scratch[: len(some) * part.shape[1]].reshape(len(some), -1))
            if remote[start : start + rows].any():
                block.clip(LOWEST, 100.0, out=block)
            sums[start : start + rows] += np.einsum("ij->i", np.exp2(block, out=block))
    result: Floats = np.log(sums)
    # Where the sum underflowed or the expansion cancelled, take true differences and factor out the largest term.
    again = np.flatnonzero((sums < 1e-250) | (lengths > CANCELLING))
    rows = max(1, BLOCK // count)
    for start in range(0, len(again), rows):
        chosen = again[start : start + rows]
        block = left[chosen] @ right
        for row in np.flatnonzero(lengths[chosen] > CANCELLING):
            block[row] = log_weights - ((columns - at[:, chosen[row], None]) ** 2).sum(axis=0) / 2
        largest = block.max(axis=1)
        result[chosen] = largest + np.log(np.exp(np.maximum(block - largest[:, None], -700.0)).sum(axis=1))
    return result


def _interpolated(columns: Floats, weights: Floats | None, at: Floats) -> Floats:
    """The log sums from a fine grid around the bulk of the points, and NaN where they are sparse."""
    if len(columns) == 1:
        columns, at = (np.vstack([part, np.zeros_like(part)]) for part in (columns, at))
    low = np.maximum(columns.min(axis=1), -MOST_NODES / FINE / 2) - 1
    nodes = np.ceil((np.minimum(columns.max(axis=1), MOST_NODES / FINE / 2) + 1 - low) * FINE).astype(np.intp) + 1
    x, y = (start + np.arange(count) / FINE for start, count in zip(low, nodes, strict=True))
    grid = np.log(np.maximum(kernel_grid(columns, weights, np.eye(2), x, y, fineness=FINE - 0.01), 1e-300))
    cells = (at - low[:, None]) * FINE
    inside = np.flatnonzero(((cells >= 1) & (cells < nodes[:, None] - 2)).all(axis=0))
    nearest = np.rint(cells[:, inside]).astype(np.intp)
    across, up = ([t * (t - 1) / 2, 1 - t * t, t * (t + 1) / 2] for t in cells[:, inside] - nearest)
    values = sum(across[i] * up[j] * grid[nearest[0] + i - 1, nearest[1] + j - 1] for i in range(3) for j in range(3))
    result = np.full(at.shape[1], np.nan)
    result[inside] = np.where(grid[nearest[0], nearest[1]] > np.log(DENSE), values, np.nan)
    return result
