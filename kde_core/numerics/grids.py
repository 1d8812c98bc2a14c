"""Put points on regular grids, and convolve grids."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import CHUNK, Floats, Indices

_LONG_TAPS = 256  # On each side. From here on the FFT is quicker, though it leaves noise of 1e-16 where sums are 0.

SPLINE_VARIANCE = 0.25
"""The variance, in cells squared, that ``spread`` adds to every point."""


def sum_by(index: Indices, weights: Floats | None, size: int) -> Floats:
    """The summed weight, or the count, at each index; as floats, since integers have 32 bits in wasm."""
    return np.bincount(index, weights, size).astype(np.float64, copy=False)


def spread(positions: Floats, weights: Floats, size: int) -> Floats:
    """Share each weight among its three nearest nodes by a quadratic spline.

    Positions are in cells, from 0.5 to ``size - 1.5``. Unlike linear binning this blurs every point by
    the same variance wherever it falls, so the blur can be taken out again.
    """
    grid = np.zeros(size)
    for first in range(0, positions.size, CHUNK):
        part, mass = positions[first : first + CHUNK], weights[first : first + CHUNK]
        nearest = np.rint(part)
        index = nearest.astype(np.intp) - 1
        offset = part - nearest - 0.5
        left = 0.5 * mass * offset * offset
        right = left + mass * (offset + 0.5)
        np.add.at(grid, index, left)
        np.add.at(grid[1:], index, mass - left - right)
        np.add.at(grid[2:], index, right)
    return grid


def sharpening(variance: float) -> Floats:
    """Three taps that take a small variance, in cells squared, out of a blurred grid."""
    return np.array([-variance / 2, 1 + variance, -variance / 2])


def fast_length(least: int) -> int:
    """An even length of at least ``least`` on which the FFT is quick."""
    unit = 1 << max((least - 1).bit_length() - 3, 1)
    return unit * next(factor for factor in (4, 5, 6, 8) if unit * factor >= least)


def convolve(first: Floats, second: Floats) -> Floats:
    """The full convolution along the last axis, by FFT."""
    size = first.shape[-1] + second.shape[-1] - 1
    length = fast_length(size)
    spectrum = np.fft.rfft(first, length)
    return np.fft.irfft(spectrum * (spectrum if second is first else np.fft.rfft(second, length)), length)[..., :size]


def smooth(grid: Floats, taps: Floats) -> Floats:
    """A grid convolved with an odd number of taps, centred."""
    half = taps.size // 2
    if half > _LONG_TAPS:
        return convolve(grid, taps)[half : half + grid.size]
    if grid.size < 1 << 13:
        return np.convolve(grid, taps, "same")
    # NumPy's convolve pays for a call at every node. Rows of the grid times bands of taps do not.
    result, rows = np.empty(grid.size + half), -(-grid.size // half)
    padded = np.concatenate((np.zeros(half), grid, np.zeros(2 * half)))[: (rows + 2) * half].reshape(-1, half)
    bands = np.pad(taps, half)[np.arange(half) - np.arange(3 * half)[:, None] + 3 * half]
    for first in range(0, rows, 512):
        block = padded[first : first + 514]
        out = result[first * half : (first + len(block) - 2) * half].reshape(-1, half)
        np.matmul(np.hstack((block[:-2], block[1:-1], block[2:])), bands, out=out)
    return result[: grid.size]


def autocorrelate(grid: Floats, lags: int) -> Floats:
    """The sums of grid[i] grid[i + lag] for lags from 0. A long grid is cut into blocks, whose FFTs stay short."""
    lags = min(lags, grid.size)
    if grid.size <= 16 * lags:
        length = fast_length(grid.size + lags)
        spectrum = np.fft.rfft(grid, length)
        return np.fft.irfft(spectrum.real**2 + spectrum.imag**2, length)[:lags]
    # Each block runs on into the next; the pairs inside such an overlap are counted twice, and taken out.
    length = fast_length(10 * lags)
    stride = length - 2 * lags
    padded = np.concatenate((grid, np.zeros(length)))
    # Not sliding_window_view, whose view of every offset passes the size that 32 bits allow.
    shape = (-(-grid.size // stride), stride + lags)
    blocks = np.lib.stride_tricks.as_strided(padded, shape, (stride * padded.itemsize, padded.itemsize))
    return _summed_autocorrelation(blocks, length)[:lags] - _summed_autocorrelation(blocks[:, stride:], 2 * lags)[:lags]


def _summed_autocorrelation(rows: Floats, least: int) -> Floats:
    length = fast_length(least)
    power = np.zeros(length + 2)
    batch = 1 + (1 << 16) // length
    for first in range(0, len(rows), batch):
        parts = np.fft.rfft(rows[first : first + batch], length).view(np.float64)
        power += np.einsum("ij,ij->j", parts, parts)
    return np.fft.irfft(power[::2] + power[1::2], length)


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """The integers start, start + 1, ... of each run, joined."""
    ends = lengths.cumsum()
    joined: Indices = np.arange(ends[-1] if ends.size else 0) + np.repeat(starts - ends + lengths, lengths)
    return joined


@dataclass(frozen=True, eq=False)
class SparseGrid:
    """A regular grid that covers only the neighbourhood of the data: long gaps are closed.

    Attributes:
        positions: Where each value lies, in cells.
        origins: The first value of each run of close values. It lies ``margin`` nodes into its run.
        lengths: The nodes in each run.
    """

    step: float
    margin: int
    positions: Floats
    origins: Floats
    lengths: Indices

    @staticmethod
    def around(values: Floats, step: float, margin: int) -> "SparseGrid":
        """Lay out ascending values with at least ``margin`` nodes on both sides of each."""
        breaks = (values[1:] - values[:-1] > (2 * margin + 3) * step).nonzero()[0] + 1
        if not breaks.size:
            positions = (values - values[0]) / step + margin
            return SparseGrid(step, margin, positions, values[:1], np.array([int(positions[-1]) + margin + 2]))
        firsts, ends = np.concatenate(([0], breaks)), np.concatenate((breaks, [values.size]))
        origins, members = values[firsts], ends - firsts
        positions = (values - np.repeat(origins, members)) / step
        lengths = positions[ends - 1].astype(np.intp) + 2 * margin + 2
        positions += np.repeat(lengths.cumsum() - lengths + margin, members)
        return SparseGrid(step, margin, positions, origins, lengths)

    @property
    def size(self) -> int:
        """The number of nodes."""
        return int(self.lengths.sum())

    def cells(self, at: Floats) -> tuple[Indices, Floats, NDArray[np.bool_]]:
        """For any positions, the node before each, how far past it they lie, and which have two nodes on each side."""
        run = (self.origins[1:] - self.margin * self.step).searchsorted(at, "right") if self.lengths.size > 1 else 0
        places = (at - self.origins[run]) / self.step + self.margin
        inside = (places >= 1) & (places < self.lengths[run] - 2)
        places = np.where(inside, places, 1.0)
        index = places.astype(np.intp)
        return index + self._firsts[run], places - index, inside

    @cached_property
    def _firsts(self) -> Indices:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def nodes(self) -> Floats:
        """Where the nodes lie on the data's axis."""
        nodes = np.arange(-self.margin, self.size - self.margin, dtype=np.float64)
        nodes *= self.step
        nodes += (self.origins - self._firsts * self.step).repeat(self.lengths)
        return nodes
