"""A density on a grid, and its contours."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats, Frozen, Indices, ascending
from kde_core.checks import as_floats
from kde_core.errors import InputError
from kde_core.numerics.kernels import CUT

_ONE = np.float32(1).view(np.int32)


@dataclass(frozen=True, eq=False, repr=False)
class Grid(Frozen):
    """The density ``density[i, j]`` at ``(x[i], y[j])``. Matplotlib takes ``contour(x, y, density.T)``."""

    x: Floats
    y: Floats
    density: Floats

    def at(self, x: Floats, y: Floats) -> Floats:
        """The density at these positions, linearly between the nodes; 0 off the grid.

        >>> Grid(np.arange(2.0), np.arange(2.0), np.eye(2)).at(np.array([0.5, 3]), np.array([0.5, 0]))
        array([0.5, 0. ])
        """
        (row, down), (column, up) = (_cells(*axis) for axis in ((self.x, x), (self.y, y)))
        low, high = (self.density[at, column] * (1 - up) + self.density[at, column + 1] * up for at in (row, row + 1))
        return np.where((np.abs(down - 0.5) <= 0.5) & (np.abs(up - 0.5) <= 0.5), low + (high - low) * down, 0.0)

    def __repr__(self) -> str:
        x, y = self.x, self.y
        return f"Grid({len(x)} x {len(y)}, x={x[0]:.4g}..{x[-1]:.4g}, y={y[0]:.4g}..{y[-1]:.4g})"


@dataclass(frozen=True, eq=False, repr=False)
class Contour:
    """The smallest region that holds a probability: where the density is at least ``level``.

    Attributes:
        rings: Closed (k, 2) outlines in the data's units; those of holes wind the other way.
        area: Without the holes, in the product of the kernel's units: km² for degrees. NaN if the rings are those
            of a wider kernel, which would overstate it.
        inside: The share of the points, by weight if they have any, that lie in the region.
        hectares: The area on the ground, such as a home range; None unless the ``coordinates`` were given.
    """

    probability: float
    level: float
    rings: tuple[Floats, ...]
    area: float
    inside: float
    hectares: float | None = None

    def __repr__(self) -> str:
        area = f"area={self.area:.4g}" if self.hectares is None else f"hectares={self.hectares:.4g}"
        sizes = f"{area}, inside={self.inside:.3g}, rings={len(self.rings)}"
        return f"Contour(probability={self.probability:g}, level={self.level:.4g}, {sizes})"


@dataclass(frozen=True, eq=False)
class Packing:
    """A map of the plane that keeps areas, and brings the density within reach of one grid.

    Taking ``slope`` x from y sets a tilted kernel upright, for a grid would cut a thin diagonal into specks. Then
    empty strips are cut out: on each axis the values from ``starts[k]`` on move down by ``shifts[k]``.
    """

    slope: float = 0.0
    starts: tuple[Floats, ...] = ()
    shifts: tuple[Floats, ...] = ()

    def closing(self, points: Floats, widths: Floats) -> "Packing":
        """The packing that also cuts out each strip that no kernel on these upright points reaches."""
        starts, shifts = [], []
        for column, reach in zip(map(ascending, points.T), CUT * widths, strict=True):
            gaps = np.flatnonzero(np.diff(column) > 2 * reach)
            starts.append(column[gaps + 1] - reach)
            shifts.append(np.append(0, (np.diff(column)[gaps] - 2 * reach).cumsum()))
        return Packing(self.slope, tuple(starts), tuple(shifts))

    def packed(self, points: Floats) -> Floats:
        """Where (n, 2) points of the data go."""
        moved = points @ [[1, -self.slope], [0, 1]] if self.slope or self.starts else points
        for column, starts, shifts in zip(moved.T, self.starts, self.shifts, strict=False):
            column -= shifts[starts.searchsorted(column, "right")]
        return moved

    def unpacked(self, ring: Floats) -> Floats:
        """Where a ring came from. It lies between two cuts, and so moves as a whole."""
        moves = zip(ring.mean(axis=0), self.starts, self.shifts, strict=False)
        ring = ring + ([shifts[(starts - shifts[1:]).searchsorted(at)] for at, starts, shifts in moves] or 0.0)
        ring[:, 1] += self.slope * ring[:, 0]
        ring.flags.writeable = False
        return ring


def _cells(nodes: Floats, values: Floats) -> tuple[Indices, Floats]:
    places = ((values - nodes[0]) / (nodes[1] - nodes[0])).clip(-1, len(nodes))
    cells = places.astype(np.intp).clip(0, len(nodes) - 2)
    return cells, places - cells


def enclosed_area(rings: Iterable[Floats]) -> float:
    """The area within closed rings, by the shoelace formula; holes count against it."""
    offsets = ((ring - ring[0]).T for ring in rings)
    return float(sum(x[:-1] @ y[1:] - x[1:] @ y[:-1] for x, y in offsets) / 2)


def enclosing_levels(grid: Grid, probabilities: ArrayLike) -> Floats:
    """The densities above which the grid holds each probability; NaN where it holds less in all."""
    wanted = np.atleast_1d(as_floats(probabilities, "the probabilities"))
    if not ((wanted > 0) & (wanted < 1)).all():
        raise InputError("A contour's probability must lie between 0 and 1, such as 0.5 or 0.95.")
    cell, heights = (grid.x[1] - grid.x[0]) * (grid.y[1] - grid.y[0]), grid.density.ravel("K")
    # Only the heights near a level are sorted. A float's leading bits put them in classes 2% wide, the highest first.
    classes = (_ONE - np.abs(heights / (heights.max() or 1)).astype(np.float32).view(np.int32)) >> 18
    masses = np.bincount(classes, heights) * cell
    near, filled = np.zeros(masses.size, np.bool_), np.append(masses[:-1].nonzero()[0], masses.size - 1)
    near[filled.take(masses[filled].cumsum().searchsorted(wanted) + np.array([[-1], [0], [1]]), mode="clip")] = True
    (used,) = near[classes].nonzero()
    used = used[(-heights[used]).argsort()]
    mass = heights[used] * cell
    above = mass.cumsum() - mass / 2 + (masses * ~near).cumsum()[classes[used]]
    return np.where(wanted < masses.sum(), np.interp(wanted, above, heights[used]), np.nan)


def rings_above(x: Floats, y: Floats, values: Floats, levels: Iterable[float]) -> list[tuple[Floats, ...]]:
    """For each level, the outlines of the region where ``values[i, j]`` at ``(x[i], y[j])`` exceed it."""
    try:
        import contourpy
    except ImportError:
        raise InputError("Contours need the package contourpy; install it with: pip install contourpy") from None
    generator = contourpy.contour_generator(x, y, values.T, fill_type="ChunkCombinedOffset")
    return [_rings(*generator.filled(level, np.inf)) for level in levels]


def _rings(*chunks: Any) -> tuple[Floats, ...]:
    (points,), (offsets,) = chunks
    if points is None:
        return ()
    points.flags.writeable = False
    return tuple(np.split(points, offsets[1:-1]))
