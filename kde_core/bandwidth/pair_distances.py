"""Histograms of the distances between pairs of points: all that the paper's cost needs of the data.

A histogram here is the half, from lag 0 up, of an even function that counts ordered pairs.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices
from kde_core.bandwidth.by_replicate import PointsByReplicate
from kde_core.numerics.boundary import OPEN
from kde_core.numerics.grids import (
    SPLINE_VARIANCE,
    SparseGrid,
    autocorrelate,
    convolve,
    fast_length,
    ranges,
    sharpening,
    spread,
    sum_by,
)
from kde_core.numerics.sample import Sample, run_lengths, run_starts
from kde_core.observations.resolutions import Resolutions

COARSENING = 4  # Each level's cells are so many times as wide as the last one's.
_SELF_PAIR = np.array([66, 26, 1]) / 120  # How ``spread`` pairs a point with itself, on average: the quintic B-spline.
# The weights of cubic interpolation at quarter cells, in columns of four, since only every fourth sum is wanted.
_CUBIC = np.array([-5, -8, -7, 0, 35, 72, 105, 128, 105, 72, 35, 0, -7, -8, -5, 0]).reshape(4, 4).T / 128
# These are set by judgement, and trade time and memory against the error of binning.
NARROWEST = 6.0  # A level serves widths from this many of its cells up to four times as many.
_SUBCELLS = 32  # The parts of a cell to which a listed distance is rounded.
_PAIRS_AT_ONCE = 1 << 16
_CELLS_AT_ONCE = 1 << 18
_COMPACT = 1 << 12  # Cells across the data up to which every pair is counted at once, for all coarser levels.


def add(first: Floats, second: Floats) -> Floats:
    """The sum of two histograms of any lengths."""
    total, other = (first.copy(), second) if first.size >= second.size else (second.copy(), first)
    total[: other.size] += other
    return total


def filtered(histogram: Floats, taps: Floats) -> Floats:
    """A histogram convolved with symmetric taps."""
    half = taps.size // 2
    mirrored = histogram[half:0:-1]
    return np.convolve(np.concatenate((mirrored, histogram)), taps)[half + mirrored.size :]


def coarsened(histogram: Floats) -> Floats:
    """A histogram on cells four times as wide, which keeps sums under cubic polynomials exact."""
    if histogram.size == 1:
        return histogram
    size = (histogram.size + 10) // COARSENING
    padded, mirrored = np.zeros(COARSENING * (size + 3)), histogram[7:0:-1]
    padded[7 - mirrored.size : 7] = mirrored
    padded[7 : 7 + histogram.size] = histogram
    parts = padded.reshape(-1, COARSENING) @ _CUBIC
    coarse: Floats = parts[:-3, 0] + parts[1:-2, 1] + parts[2:-1, 2] + parts[3:, 3]
    return coarse


def pair_distances(sample: Sample, step: float, lags: int) -> Floats:
    """The pairs of different observations, up to ``lags`` cells of ``step`` apart.

    Crowded stretches go on a grid with its gaps closed and through an FFT; elsewhere pairs are listed. So the work
    grows with the number of points, whatever their range.
    """
    values = sample.values
    if (values[-1] - values[0]) / step <= max(1 << 14, 4 * values.size):
        return _gridded(sample, (values - values[0]) / step + 1, lags)
    crowd = math.isqrt(lags)
    marks = np.zeros(values.size + 1, dtype=np.intp)
    starts = values[crowd:] - values[:-crowd] < lags * step
    marks[: starts.size] = starts
    marks[crowd + 1 :] -= starts
    crowded = marks[:-1].cumsum() > 0
    histogram = _listed(sample, crowded, crowd, step, lags)
    if crowded.any():
        part = sample.select(crowded)
        histogram = add(histogram, _gridded(part, SparseGrid.around(part.values, step, lags // 2 + 2).positions, lags))
    return histogram


def _gridded(sample: Sample, positions: Floats, lags: int) -> Floats:
    histogram = np.zeros(1)
    for part in _unpaired_parts(positions, lags):
        own = positions[part] - (int(positions[part.start]) - 1)
        histogram = add(histogram, autocorrelate(spread(own, sample.weights[part], int(own[-1]) + 3), lags))
    histogram[:3] -= sample.squares.sum() * _SELF_PAIR
    return filtered(histogram, sharpening(2 * SPLINE_VARIANCE))


def _unpaired_parts(positions: Floats, lags: int) -> list[slice]:
    """Ascending positions, cut at gaps that no pair spans, so that no grid is much longer than it need be."""
    if positions[-1] <= _CELLS_AT_ONCE:
        return [slice(0, positions.size)]
    starts = run_starts(np.diff(positions) > lags + 3)
    starts = starts[run_starts(np.diff(positions[starts] // _CELLS_AT_ONCE) > 0)]
    return [slice(*ends) for ends in pairwise([*starts.tolist(), positions.size])]


def _listed(sample: Sample, crowded: NDArray[np.bool_], crowd: int, step: float, lags: int) -> Floats:
    """The pairs that are not both in a crowd; fewer than ``crowd`` points lie between two such."""
    values, weights, size = sample.values, sample.weights, sample.values.size
    sparse_before = np.concatenate(([0], (~crowded).cumsum(), np.full(crowd, size - np.count_nonzero(crowded))))
    firsts = np.flatnonzero(sparse_before[crowd : crowd + size - 1] > sparse_before[: size - 1])
    subcell, limit = step / _SUBCELLS, lags * _SUBCELLS
    places: list[Indices] = [np.empty(0, np.intp)]
    masses: list[Floats] = [np.empty(0)]
    fine, pending = None, 0
    # Few points take all their neighbours at once; many take one at a time, and drop out as they run out of them.
    shifts = np.arange(1, crowd if firsts.size * crowd < _PAIRS_AT_ONCE // 4 else 2)[:, None]
    while firsts.size and shifts[0, 0] < crowd:
        seconds = firsts + shifts
        distances = (values.take(seconds, mode="clip") - values[firsts]) / subcell
        near = (distances < limit) & (seconds < size)
        mass = weights.take(seconds, mode="clip") * weights[firsts]
        counted = near & ~(crowded.take(seconds, mode="clip") & crowded[firsts])
        places.append(distances[counted].astype(np.intp))
        masses.append(mass[counted])
        pending += places[-1].size
        if pending > limit:
            part = sum_by(np.concatenate(places), np.concatenate(masses), limit)
            fine, places, masses, pending = part if fine is None else fine + part, places[:1], masses[:1], 0
        firsts, shifts = firsts[near[-1]], shifts + shifts.size
    if fine is not None:
        places, masses = [*places, np.arange(limit)], [*masses, fine]
    histogram = from_distances((np.concatenate(places) + 0.5) / _SUBCELLS, 2 * np.concatenate(masses))
    histogram[0] += (weights * weights - sample.squares)[~crowded].sum()
    return histogram


def from_distances(distances: Floats, masses: Floats) -> Floats:
    """The histogram of ordered pairs at these distances, in cells."""
    grid = spread(distances + 1, masses, int(distances.max(initial=0)) + 5)
    return _even(grid, 1, SPLINE_VARIANCE)


def _even(grid: Floats, zero: int, variance: float) -> Floats:
    """The even part of a blurred grid whose node ``zero`` is lag 0, sharpened."""
    return filtered(add(grid[zero:], grid[zero::-1]) / 2, sharpening(variance))


def image_distances(depths: Floats, weights: Floats, labels: Indices | None = None) -> Floats:
    """The pairs of a point and the mirror image of any point, itself included; ``depths`` are cells from the mirror.

    With ascending ``labels``, only pairs of the same label count.
    """
    size = int(depths.max(initial=0)) + 4
    if labels is None:
        grid = spread(depths + 1, weights, size)
        return _even(convolve(grid, grid), 2, 2 * SPLINE_VARIANCE)
    firsts = run_starts(labels[1:] != labels[:-1])
    members = run_lengths(firsts, labels.size)
    if np.square(members, dtype=np.float64).sum() <= min(2 * firsts.size * size, 16 * _PAIRS_AT_ONCE):
        each = np.arange(labels.size)
        partners = (firsts + members).repeat(members) - each
        others = ranges(each, partners)
        masses = (2 * weights).repeat(partners) * weights[others]
        masses[partners.cumsum() - partners] /= 2
        return from_distances(depths.repeat(partners) + depths[others], masses)
    rows = np.arange(firsts.size).repeat(members)
    length, batch = fast_length(2 * size), 1 + _PAIRS_AT_ONCE // size
    total = np.zeros(length // 2 + 1, dtype=np.complex128)
    for first in range(0, firsts.size, batch):
        part = slice(*rows.searchsorted([first, first + batch]))
        count = int(rows[part][-1]) - first + 1
        grids = spread(depths[part] + 1 + size * (rows[part] - first), weights[part], size * count).reshape(count, -1)
        total += (np.fft.rfft(grids, length) ** 2).sum(axis=0)
    return _even(np.fft.irfft(total, length)[: 2 * size - 1], 2, 2 * SPLINE_VARIANCE)


def periodic(histogram: Floats, period: int, lags: int) -> Floats:
    """A histogram with the images that recur every ``period`` cells: a circle's turn, or twice between two bounds."""
    turns = np.concatenate((histogram, np.zeros(-histogram.size % period))).reshape(-1, period).sum(axis=0)
    circle = turns + np.concatenate((turns[:1] - histogram[0], turns[:0:-1]))
    return np.asarray(circle[None].repeat(-(-lags // period), axis=0).ravel()[:lags])


def jittered(histogram: Floats, step: float) -> Floats:
    """The expected histogram if each point were moved uniformly within a rounding cell ``step`` cells wide."""
    half = math.ceil(step / 2) + 1
    box = spread(half + step * (np.arange(64) - 31.5) / 64, np.full(64, 1 / 64), 2 * half + 1)
    return filtered(histogram, np.convolve(np.convolve(box, box), sharpening(2 * SPLINE_VARIANCE)))


@dataclass(frozen=True, eq=False)
class Level:
    """Histograms of pair distances, mirror images included, on cells of ``step``.

    Attributes:
        own: The pairs that cross-validation leaves out: an observation with itself, or with one of its replicate.
        others: All other pairs.
        lags: How far the histograms are complete; infinite if they hold every pair.
    """

    step: float
    own: Floats
    others: Floats
    lags: float


class PairSums:
    """The levels of one sample. Level 0 suits the densest part of the data, and each next one is 4 times coarser."""

    def __init__(
        self,
        points: Resolutions,
        rounding: float,
        lags: int,
        *,
        reflect: bool = True,
        replicates: PointsByReplicate | None = None,
    ) -> None:
        """Prepare to give ``lags`` lags at each level. With ``replicates``, pairs within those count as own."""
        self.points, self.rounding, self.lags, self._replicates = points, rounding, lags, replicates
        sample = points.coarse
        self.boundary = sample.boundary if reflect else OPEN
        self.window = self.boundary.length
        ends = [float(sample.values[0]), float(sample.values[-1]), *sample.boundary.ends]
        self.span = max(ends) - min(ends)
        self.total, self.squares = sample.total, float(sample.squares.sum())
        self._base = max(points.cell or self.span / 256, sample.floor / (NARROWEST + 1))
        if math.isfinite(self.window):  # Images of images fall on nodes if the window is a whole number of cells.
            self._base = self.window / 2.0 ** max(math.floor(math.log2(self.window / self._base)), 4)
        self._counted: dict[int, Level] = {}
        self._levels: dict[int, Level] = {}

    def step(self, level: int) -> float:
        """The cell of a level."""
        return self._base * float(COARSENING) ** level

    def serving(self, width: float) -> Level:
        """The level for one width."""
        return self.level(math.floor(math.log(width / (NARROWEST * self._base), COARSENING)))

    def level(self, level: int) -> Level:
        """The histograms of a level, with at most ``lags`` lags."""
        if level not in self._levels:
            counted = self._count(level)
            own, others = counted.own, counted.others
            if counted.lags == math.inf and math.isfinite(self.window):
                cells = round(self.window / counted.step) * (1 if self.boundary.periodic else 2)
                own, others = periodic(own, cells, self.lags), periodic(others, cells, self.lags)
            if self.rounding > counted.step / 4:
                others = jittered(others[: 2 * self.lags], min(self.rounding / counted.step, self.lags))
            self._levels[level] = Level(counted.step, own[: self.lags], others[: self.lags], self.lags)
        return self._levels[level]

    def _count(self, level: int) -> Level:
        step, finer = self.step(level), self._counted.get(level - 1)
        if finer and finer.lags >= COARSENING * self.lags:
            counted = Level(step, coarsened(finer.own), coarsened(finer.others), finer.lags / COARSENING)
        else:
            # Levels are wanted upward from 0, so one count serves all if the data are compact, and else two.
            lags = self.lags * (COARSENING if level >= 0 else 1)
            whole = self.span / step <= (max(_COMPACT, lags) if level >= 0 else lags) + 4
            counted = self._from_points(step, int(self.span / step) + 4 if whole else lags, whole)
        self._counted[level] = counted
        return counted

    def _from_points(self, step: float, lags: int, whole: bool) -> Level:
        sample = self.points.at(step)
        own, others = np.array([self.squares]), pair_distances(sample, step, lags)
        if self.boundary.periodic and not whole:
            others = add(others, _across_seam(sample, step, lags))
        if sample.cell > max(self.rounding, step / 8):
            others = self._unmerged(others, sample, step)
        if self._replicates is not None:
            grouped, labels = self._replicates.at(step)
            within = pair_distances(_end_to_end(grouped, labels, (lags + 4) * step), step, lags)[:lags]
            own, others = add(own, within), add(others, -within)
        # With every pair in hand, the images in the upper bound are among the periodic images of the lower.
        for bound in self.boundary.ends[: 0 if self.boundary.periodic else 1 if whole else 2]:
            depths = np.abs(sample.values - bound) / step
            near = depths <= lags
            depths, part = depths[near], sample.select(near)
            if self._replicates is None:
                mirrored = from_distances(2 * depths, part.squares)
            else:
                own_depths = np.abs(grouped.values - bound) / step
                near = own_depths <= lags
                mirrored = image_distances(own_depths[near], grouped.weights[near], labels[near])
            own, others = add(own, mirrored), add(others, add(image_distances(depths, part.weights), -mirrored))
        return Level(step, own, others, math.inf if whole else lags)

    def _unmerged(self, others: Floats, sample: Sample, step: float) -> Floats:
        """Give back the variance that merging took from the pairs in crowded cells."""
        crowded = 1 - self.squares / float(sample.weights @ sample.weights)
        variance = crowded * (sample.cell**2 - self.rounding**2) / (6 * step**2)
        return add(filtered(others, sharpening(-variance)), self.squares * variance * np.array([-1, 0.5]))


def _across_seam(sample: Sample, step: float, lags: int) -> Floats:
    """The pairs of a circle that have its seam between them."""
    low, high = sample.boundary.low, sample.boundary.high
    sides = ((sample.values - low) / step, (high - sample.values) / step)
    grids = [spread(depths[depths <= lags] + 1, sample.weights[depths <= lags], lags + 4) for depths in sides]
    return _even(2 * convolve(*grids), 2, 2 * SPLINE_VARIANCE)


def _end_to_end(sample: Sample, labels: Indices, gap: float) -> Sample:
    """Replicates laid one after another, too far apart to pair."""
    steps = np.where(labels[1:] == labels[:-1], np.diff(sample.values).clip(0, gap), gap)
    return replace(sample, values=np.concatenate(([0.0], steps.cumsum())))
