"""Functions of one variable held as fine tables, so that every kernel gets its convolutions the same way."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats
from kde_core.numerics.grids import convolve

_CELLS = 4096
_TAIL = 2.9e-7  # The mass of a Gauss density past five standard deviations, on one side.


@dataclass(frozen=True, eq=False)
class Tabulated:
    """A function of unit area that is constant on each of many equal cells."""

    start: float
    cell: float
    masses: Floats

    @staticmethod
    def of(function: Callable[[Floats], Floats], low: float, high: float) -> "Tabulated":
        """Tabulate a function on its support."""
        cell = (high - low) / _CELLS
        heights = function(low + cell * (np.arange(_CELLS) + 0.5))
        return Tabulated(low, cell, heights / heights.sum())

    @cached_property
    def edges(self) -> Floats:
        """The cells' borders."""
        return self.start + self.cell * np.arange(self.masses.size + 1.0)

    @property
    def reach(self) -> float:
        """The distance from 0 past which the function vanishes."""
        return max(-self.start, float(self.edges[-1]))

    @cached_property
    def roughness(self) -> float:
        """The integral of the square."""
        return float(self.masses @ self.masses) / self.cell

    @cached_property
    def autocorrelation(self) -> "Tabulated":
        """The function convolved with its mirror image (the paper's psi), cut at five of its own sigmas."""
        masses = convolve(self.masses, self.masses[::-1])
        cut = int(np.argmax(np.abs(masses).cumsum() > _TAIL))
        masses = masses[cut : masses.size - cut]
        return Tabulated(-self.cell * masses.size / 2, self.cell, masses / masses.sum())

    def __call__(self, u: Floats) -> Floats:
        """The function's values."""
        return np.interp(u - self.cell / 2, self.edges[:-1], self.masses, left=0, right=0) / self.cell

    def integral(self, u: Floats) -> Floats:
        """The area to the left of ``u``."""
        return np.interp(u, self.edges, self._areas)

    @cached_property
    def _areas(self) -> Floats:
        return np.concatenate(([0.0], self.masses.cumsum()))
