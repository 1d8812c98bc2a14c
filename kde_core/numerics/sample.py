"""The form in which selectors and estimates see one-dimensional data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices
from kde_core.numerics.boundary import OPEN, Boundary

Inflation = Callable[[Floats], Floats] | None

_ARC_POWER = 0.25  # The arc holds N^(3/4) / 2 values: enough that chance does not move it far from the true low.
_MOST_ARCS = 4096
_NEAR_MIDDLE = 0.499  # The very middle may be a rounded value.


@dataclass(frozen=True, eq=False)
class Sample:
    """Weighted points on the axis of the analysis, ascending, finite and inside the bounds.

    A point may stand for several observations. Leaving each observation out of a sum over pairs
    means subtracting ``squares``: other observations at the same point remain as pairs at distance 0.

    Attributes:
        values: Positions, ascending.
        weights: The summed weight of the observations at each point; 1 for a plain observation.
        squares: The summed squared weights of those observations; equal to ``weights`` for counts.
        boundary: Where estimates reflect.
        floor: The narrowest bandwidth that the rounding of the data supports, or 0.
        cell: The width of the cells in which points were merged, or 0.
    """

    values: Floats
    weights: Floats
    squares: Floats
    boundary: Boundary = OPEN
    floor: float = 0.0
    cell: float = 0.0

    @cached_property
    def total(self) -> float:
        """The summed weight."""
        return float(self.weights.sum())

    @cached_property
    def size(self) -> float:
        """The effective number of observations."""
        return self.total**2 / float(self.squares.sum())

    @cached_property
    def spread(self) -> float:
        """The standard deviation."""
        deviations = self.values - self.weights @ self.values / self.total
        return float(np.sqrt(self.weights @ deviations**2 / self.total))

    def quantiles(self, shares: Floats) -> Floats:
        """The values below which the given shares of the weight lie."""
        places = self._cumulative.searchsorted(shares * self._cumulative[-1])
        values: Floats = self.values.take(places, mode="clip")
        return values

    @cached_property
    def _cumulative(self) -> Floats:
        return self.weights.cumsum()

    def select(self, which: slice | Indices | NDArray[np.bool_]) -> "Sample":
        """Some of the points."""
        weights = self.weights[which]
        squares = weights if self.squares is self.weights else self.squares[which]
        return Sample(self.values[which], weights, squares, self.boundary, self.floor)

    def inflated(self, inflation: Inflation) -> "Sample":
        """The points with each weight times a factor that depends on its position."""
        if inflation is None:
            return self
        factors = inflation(self.values)
        return replace(self, weights=self.weights * factors, squares=self.squares * factors**2)

    def merged(self, cell: float, origin: float | None = None) -> "Sample":
        """The points in each cell of a regular grid, joined at their centre of mass.

        That keeps the first moment, so a sum under a smooth kernel of width w errs by about (cell / w)^2 / 24.
        """
        cells = self.values - (self.values[self.values.size // 2] if origin is None else origin)
        cells /= cell
        np.floor(cells, out=cells)
        firsts = run_starts(cells[1:] != cells[:-1])
        weights = np.add.reduceat(self.weights, firsts)
        squares = weights if self.squares is self.weights else np.add.reduceat(self.squares, firsts)
        anchors = self.values[firsts]
        offsets = anchors.repeat(run_lengths(firsts, cells.size))
        np.subtract(self.values, offsets, out=offsets)
        offsets *= self.weights
        centres = anchors + np.add.reduceat(offsets, firsts) / weights
        return Sample(centres, weights, squares, self.boundary, self.floor, cell)

    def reflected(self, reach: float) -> "Sample":
        """The points and their mirror images up to ``reach`` past the bounds, as an unbounded sample."""
        if not self.boundary.ends:
            return self
        index, values = self.boundary.with_images(self.values, reach)
        return Sample(values, self.weights[index], self.squares[index], floor=self.floor)

    def sparsest(self) -> float:
        """Where to cut a circle so that the choice turns with the data: in the longest arc that holds few of them."""
        turn, below = self.boundary.length, self.weights.cumsum() - self.weights / 2
        values, few = np.append(self.values, self.values + turn), self.total * max(self.size, 1) ** -_ARC_POWER / 2
        below = np.append(below, below + self.total)
        starts = slice(0, self.values.size, 1 + self.values.size // _MOST_ARCS)
        ends = np.interp(below[starts] + few, below, values)
        arcs = ends - values[starts]
        longest = int((arcs >= arcs.max() * (1 - 1e-9)).argmax())
        after = values.searchsorted(ends[longest] - arcs[longest] * _NEAR_MIDDLE).clip(1, values.size - 1)
        return float(self.boundary.fold(values[after - 1 : after + 1].mean(keepdims=True))[0])

    def opened(self, cut: float | None = None) -> "Sample":
        """A circle's points laid on a line from ``cut``, by default the sparsest place. Others stay as they are."""
        if not self.boundary.periodic:
            return self
        first = int(self.values.searchsorted(self.sparsest() if cut is None else cut))
        rolled = self.select(np.roll(np.arange(self.values.size), -first))
        values = np.append(self.values[first:], self.values[:first] + self.boundary.length)
        return Sample(values, rolled.weights, rolled.squares, OPEN, self.floor, self.cell)


def run_lengths(starts: Indices, size: int) -> Indices:
    """The length of each run among ``size`` items, given where each starts."""
    return np.concatenate((starts[1:], [size])) - starts


def run_starts(changes: NDArray[np.bool_]) -> Indices:
    """The first index of each run, given whether each item differs from the next."""
    return np.concatenate(([True], changes)).nonzero()[0]
