"""What both forms of the blend share: a curve through nodes that is no kernel sum, but stands beside one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.estimators.multiscale.cells import CellMoments, fourth_order
from kde_core.numerics.sample import Sample


@dataclass(frozen=True, eq=False)
class Blended(Frozen):
    """Straight lines through ``x`` and ``y``.

    Attributes:
        bandwidth: The width of the kernel that the estimate amounts to.
    """

    x: Floats
    y: Floats
    bandwidth: Floats
    cells: CellMoments
    sample: Sample

    def evaluate(self, at: Floats) -> Floats:
        """The density at finite positions, in any order; 0 outside the bounds."""
        return np.asarray(np.interp(at, self.x, self.y, left=0, right=0))

    def redraw(self, sample: Sample) -> Floats:
        """The estimate, times the relative change that other data make in the kernel sum of its widths."""
        plain, second = CellMoments.of(sample, self.cells.frame).sums(self.x, self.bandwidth)
        own_plain, own_second = self._sums
        change = fourth_order(plain - own_plain, second - own_second)
        return np.maximum(self.y + change * (self.y / np.maximum(own_plain, self.y / 2 + 1e-300)), 0)

    @cached_property
    def _sums(self) -> tuple[Floats, Floats]:
        return self.cells.sums(self.x, self.bandwidth)
