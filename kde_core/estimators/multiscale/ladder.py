"""A geometric ladder of widths on nested lattices that exist only near the data."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.estimators.multiscale.cells import GAUSS_PEAK, CellMoments
from kde_core.estimators.multiscale.frame import FINEST, Frame
from kde_core.numerics.grids import sum_by

WIDTHS = FINEST * np.array([1, math.sqrt(2), 2])
"""A level's two rungs, and the first rung of the next level, in that level's steps."""

_PAD = 18  # Nodes that a kernel reaches: 4.5 standard deviations of the widest of WIDTHS.
_BINNING_VARIANCE = 1 / 6  # That of the triangle by which linear binning spreads a point, in steps squared.
# The points of a curve, chosen by trial: more are drawn more smoothly, and take longer.
_POINTS_PER_WIDTH = (4, 24)
_AMPLE_POINTS = 700
_FEWEST_POINTS = 128


@dataclass(frozen=True, eq=False)
class LadderLevel:
    """The data, binned linearly on one lattice.

    The nodes are the lattice points within a kernel's reach of the data, and all nodes of the coarser
    levels. Every occupied node thus has evenly spaced neighbours as far as its kernel reaches, so
    ``mass`` can be convolved as if the whole array were evenly spaced, however long the gaps are.

    Attributes:
        mass: Each node's share of the total weight.
        squares: Each node's sum of squared shares.
    """

    frame: Frame
    step: float
    nodes: Floats
    mass: Floats
    squares: Floats

    @cached_property
    def lengths(self) -> Floats:
        """Each node's weight in the trapezoid rule."""
        ends = np.concatenate([self.nodes[:1], self.nodes, self.nodes[-1:]])
        return np.asarray((ends[2:] - ends[:-2]) / 2)

    def moments(self, order: int) -> Floats:
        """Shape (3, nodes): for each of ``WIDTHS``, the kernel sum times ``(distance / width) ** order``."""
        return np.array([np.convolve(self._reflected, taps / self.step, "valid") for taps in _taps(order)])

    def own_terms(self) -> Floats:
        """Shape (3, nodes): what a point of share 1 adds to the kernel sum at its own position."""
        widths = self.step * np.sqrt(WIDTHS**2 + _BINNING_VARIANCE)
        if not self.frame.boundary.ends:
            return np.broadcast_to(GAUSS_PEAK / widths[:, None], (3, len(self.nodes)))
        echoes = [self.frame.echoes(self.nodes, width, lambda squared: np.exp(-squared / 2)) for width in widths]
        return np.asarray((1 + np.array(echoes)) * (GAUSS_PEAK / widths[:, None]))

    @cached_property
    def _reflected(self) -> Floats:
        return self.frame.boundary.padded(self.nodes, self.mass, _PAD)


def build_levels(cells: CellMoments) -> list[LadderLevel]:
    """The levels of the cells' frame, finest first."""
    frame = cells.frame
    binned = []
    points, mass, squares = cells.mean, cells.mass, cells.squares
    for level in range(frame.levels):
        points, mass, squares = _bin(points, mass, squares, 2.0**level)
        binned.append((points, mass, squares))

    levels: list[LadderLevel] = []
    nodes = np.array(frame.boundary.ends)
    for level, (points, *shares) in reversed(list(enumerate(binned))):
        step = 2.0**level
        nodes = distinct_values(np.append(nodes, _surroundings(points, step)))
        nodes = nodes[np.searchsorted(nodes, frame.boundary.low) : np.searchsorted(nodes, frame.boundary.high, "right")]
        spread = np.zeros((2, len(nodes)))
        spread[:, np.searchsorted(nodes, points)] = shares
        levels.append(LadderLevel(frame, step, nodes, *spread))
    return levels[::-1]


def locate(nodes: Floats, at: Floats) -> tuple[Indices, Floats]:
    """For each point, the interval of ``nodes`` that holds it and how far along it lies, clipped to the ends."""
    index = np.searchsorted(nodes[1:-1], at, "right")
    left = nodes[index]
    return index, np.minimum(np.maximum((at - left) / (nodes[index + 1] - left), 0), 1)


def interpolate(rows: Floats, index: Indices, fraction: Floats) -> Floats:
    """Each row, linearly interpolated at located points."""
    left, values = rows.take(index, axis=-1), rows.take(index + 1, axis=-1)
    values -= left
    values *= fraction
    values += left
    return values


def _bin(points: Floats, mass: Floats, squares: Floats, step: float) -> tuple[Floats, Floats, Floats]:
    scaled = points / step
    below = np.floor(scaled)
    upper = scaled - below
    index = np.concatenate([[0], np.cumsum(np.minimum(below[1:] - below[:-1], 2))]).astype(np.intp)
    size = index[-1] + 2
    nodes = np.empty(size)
    nodes[index], nodes[index + 1] = below, below + 1
    mass, squares = (
        sum_by(index, shares * (1 - upper), size) + sum_by(index + 1, shares * upper, size)
        for shares in (mass, squares)
    )
    occupied = mass > 0
    return nodes[occupied] * step, mass[occupied], squares[occupied]


def _surroundings(points: Floats, step: float) -> Floats:
    reach = _PAD + 1
    breaks = np.flatnonzero(points[1:] - points[:-1] > 2 * reach * step)
    first = np.concatenate([points[:1], points[breaks + 1]]) / step - reach
    last = np.concatenate([points[breaks], points[-1:]]) / step + reach
    counts = (last - first + 1).astype(np.intp)
    return np.asarray((np.repeat(first - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())) * step)


@cache
def _taps(order: int) -> Floats:
    """Kernels narrowed by the variance that binning adds, so that the sums have the nominal widths."""
    widths = np.sqrt(WIDTHS**2 - _BINNING_VARIANCE)[:, None]
    distance = np.arange(_PAD, -_PAD - 1, -1) / widths
    kernel = np.exp(-0.5 * distance**2) * (np.abs(distance) <= _PAD / widths[-1])
    return np.asarray(kernel * distance**order / kernel.sum(axis=1, keepdims=True))


def drawing_points(nodes: Floats, widths: Floats, positive: NDArray[np.bool_]) -> Floats:
    """Ascending points at a fraction of the local width around the ``positive`` nodes, and at the ends of each run."""
    live = positive[1:] | positive[:-1]
    narrower = np.minimum(widths[1:], widths[:-1])
    progress = np.concatenate([[0], np.cumsum(live * (np.diff(nodes) + np.abs(np.diff(widths))) / narrower)])
    count = max(progress[-1] * np.clip(_AMPLE_POINTS / progress[-1], *_POINTS_PER_WIDTH), _FEWEST_POINTS)
    ends = nodes[np.flatnonzero(np.diff(live, prepend=False, append=False))]
    inner = np.interp(np.linspace(0, progress[-1], int(count) + 2)[1:-1], progress, nodes)
    return np.sort(np.concatenate([ends, inner]), kind="stable")
