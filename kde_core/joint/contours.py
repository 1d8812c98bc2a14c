"""A density on a grid, and its contours."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats, Frozen
from kde_core.checks import as_floats
from kde_core.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Grid(Frozen):
    """The density ``density[i, j]`` at ``(x[i], y[j])``. Matplotlib takes ``contour(x, y, density.T)``."""

    x: Floats
    y: Floats
    density: Floats

    def __repr__(self) -> str:
        x, y = self.x, self.y
        return f"Grid({len(x)} x {len(y)}, x={x[0]:.4g}..{x[-1]:.4g}, y={y[0]:.4g}..{y[-1]:.4g})"


@dataclass(frozen=True, eq=False, repr=False)
class Contour:
    """The smallest region that holds a probability: where the density is at least ``level``.

    ``rings`` are closed (k, 2) outlines; those of holes wind the other way.
    """

    probability: float
    level: float
    rings: tuple[Floats, ...]

    def __repr__(self) -> str:
        return f"Contour(probability={self.probability:g}, level={self.level:.4g}, rings={len(self.rings)})"


def enclosing_levels(grid: Grid, probabilities: ArrayLike) -> Floats:
    """The densities above which the grid holds each probability; NaN where it holds less in all."""
    wanted = np.atleast_1d(as_floats(probabilities, "the probabilities"))
    if not ((wanted > 0) & (wanted < 1)).all():
        raise InputError("A contour's probability must lie between 0 and 1, such as 0.5 or 0.95.")
    heights = np.sort(grid.density, axis=None)[::-1]
    mass = heights * (grid.x[1] - grid.x[0]) * (grid.y[1] - grid.y[0])
    return np.asarray(np.interp(wanted, np.cumsum(mass) - mass / 2, heights, right=np.nan))


def rings_above(
    x: Floats, y: Floats, values: Floats, levels: Iterable[float], slope: float = 0.0
) -> list[tuple[Floats, ...]]:
    """For each level, the outlines of the region where ``values[i, j]`` at ``(x[i], y[j] + slope x[i])`` exceed it."""
    try:
        import contourpy
    except ImportError:
        raise InputError("Contours need the package contourpy; install it with: pip install contourpy") from None
    generator = contourpy.contour_generator(x, y, values.T, fill_type="ChunkCombinedOffset")
    return [_rings(slope, *generator.filled(level, np.inf)) for level in levels]


def _rings(slope: float, *chunks: Any) -> tuple[Floats, ...]:
    (points,), (offsets,) = chunks
    if points is None:
        return ()
    points[:, 1] += slope * points[:, 0]
    points.flags.writeable = False
    return tuple(np.split(points, offsets[1:-1]))
