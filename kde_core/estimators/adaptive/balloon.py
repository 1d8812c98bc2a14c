"""The estimate that uses, at each point, that point's own width (Eq. 12)."""

from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.estimators.estimate import band_width
from kde_core.estimators.multiscale.cells import CellMoments
from kde_core.estimators.multiscale.ladder import drawing_points
from kde_core.numerics.kernels import CUT
from kde_core.numerics.sample import Sample

_BAND_WIDTH = 0.75  # Of the local width. Chosen by trial for coverage (`bench coverage`); less gives a wider band.


@dataclass(frozen=True, eq=False)
class Balloon(Frozen):
    """A Gauss kernel sum whose width is linear between the points of ``x``, divided by its area.

    Attributes:
        area: The integral of the kernel sum, which varying widths move away from 1.
    """

    x: Floats
    y: Floats
    bandwidth: Floats
    cells: CellMoments
    sample: Sample
    area: float

    @classmethod
    def of(cls, cells: CellMoments, nodes: Floats, widths: Floats, sample: Sample) -> "Balloon":
        """The estimate with these widths at these nodes, both in the cells' frame."""
        frame = cells.frame
        first, last = (np.searchsorted(cells.mean, nodes + side * CUT * widths) for side in (-1, 1))
        x = frame.drawn(drawing_points(nodes, widths, last > first), sample.boundary)
        at = frame.positions(x)
        bandwidth = np.interp(at, nodes, widths) * frame.unit(at)
        y = cells.sums(x, bandwidth)[0]
        area = float(np.trapezoid(y, x))
        return cls(x, y / area, bandwidth, cells, sample, area)

    def evaluate(self, at: Floats) -> Floats:
        """The density at finite positions, in any order; 0 outside the bounds."""
        inside = self.sample.boundary.contains(at)
        density = np.zeros(at.shape)
        density[inside] = self.cells.sums(at[inside], np.interp(at[inside], self.x, self.bandwidth))[0]
        return density / self.area

    def debiased(self) -> tuple[Floats, Floats]:
        """The centre g of a band, and v such that its variance is about v g."""
        return self.cells.debiased(self.x, band_width(_BAND_WIDTH * self.bandwidth, self.sample))

    def redraw(self, sample: Sample) -> Floats:
        """The density of other data at ``x``, with the same widths."""
        y = CellMoments.of(sample, self.cells.frame).sums(self.x, self.bandwidth)[0]
        return np.asarray(y / np.trapezoid(y, self.x))
