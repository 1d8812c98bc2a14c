"""The distribution that a curve and its point masses describe."""

from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Cumulative:
    """The integral of a density that is straight between ascending nodes; a repeated node may carry a jump."""

    x: Floats
    y: Floats
    below: Floats

    @staticmethod
    def of(x: Floats, y: Floats, masses: Floats, shares: Floats) -> "Cumulative":
        """From a curve of any scale, and ascending point masses with their shares of the whole."""
        if masses.size:
            places = np.repeat(x.searchsorted(masses), 2)
            doubled = np.repeat(masses, 2)
            x, y = np.insert(x, places, doubled), np.insert(y, places, np.interp(doubled, x, y))
        areas = np.diff(x) * (y[1:] + y[:-1]) / 2
        scale = (1 - shares.sum()) / areas.sum()
        areas *= scale
        areas[x.searchsorted(masses)] += shares
        below = np.concatenate(([0.0], areas.cumsum()))
        return Cumulative(x, y * scale, below / below[-1])

    @staticmethod
    def of_levels(levels: Floats, weights: Floats) -> "Cumulative":
        """From ascending point masses alone."""
        below = np.concatenate(([0.0], weights.cumsum())).repeat(2)[1:-1]
        return Cumulative(levels.repeat(2), np.zeros(below.size), below / below[-1])

    def at(self, positions: Floats, *, inclusive: bool = True) -> Floats:
        """The share at or below each position; strictly below unless ``inclusive``."""
        cell = self.x.searchsorted(positions, "right" if inclusive else "left") - 1
        inside = cell.clip(0, self.x.size - 2)
        length = self.x[inside + 1] - self.x[inside]
        run = np.clip(positions - self.x[inside], 0, length)
        rise = (self.y[inside + 1] - self.y[inside]) * run / np.where(length > 0, length, 1)
        shares = np.minimum(self.below[inside] + run * (self.y[inside] + rise / 2), 1)
        return np.where(np.isnan(positions), np.nan, np.where(cell > inside, 1.0, shares))

    def inverse(self, shares: Floats) -> Floats:
        """The least position at or below which each share lies."""
        cell = (self.below.searchsorted(np.maximum(shares, 1e-300)) - 1).clip(0, self.x.size - 2)
        length, area = self.x[cell + 1] - self.x[cell], shares - self.below[cell]
        start, rise = self.y[cell] * length, (self.y[cell + 1] - self.y[cell]) * length
        root = start + np.sqrt(np.maximum(start**2 + 2 * rise * area, 0))
        positions: Floats = self.x[cell] + length * np.clip(2 * area / np.where(root > 0, root, 1), 0, 1)
        return positions
