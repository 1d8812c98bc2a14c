"""The distribution that a curve and its point masses describe."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kde_core.arrays import Floats
from kde_core.observations.censoring import CensoredShare
from kde_core.observations.dataset import Dataset
from kde_core.observations.treatment import PointMass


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
        below = np.zeros(x.size)
        areas = np.add(y[1:], y[:-1], out=below[1:])
        areas *= x[1:] - x[:-1]
        scale = 2 * (1 - shares.sum()) / areas.sum()
        areas *= scale / 2
        areas[x.searchsorted(masses)] += shares
        areas.cumsum(out=areas)
        below /= below[-1]
        return Cumulative(x, y * scale, below)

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


class BeyondLimit(float):
    """A quantile that lies in a censored share. It is infinite, so that no sum takes it for the limit itself.

    >>> quantile = BeyondLimit(CensoredShare("below", 0.5, 0.4))
    >>> quantile, quantile < 0.5, quantile.censored.limit
    (below 0.5, True, 0.5)
    """

    censored: CensoredShare

    def __new__(cls, censored: CensoredShare) -> Self:
        made = super().__new__(cls, "-inf" if censored.side == "below" else "inf")
        made.censored = censored
        return made

    def __getnewargs__(self) -> tuple[CensoredShare]:  # type: ignore[override]
        return (self.censored,)

    def __repr__(self) -> str:
        return self.censored.text

    def __format__(self, spec: str) -> str:
        return self.censored.text


@dataclass(frozen=True, eq=False)
class Distribution:
    """The measured data's ``inner`` distribution on the axis of the analysis, between the shares beyond the limits."""

    inner: Cumulative
    dataset: Dataset
    masses: tuple[PointMass, ...]

    def below(self, values: Floats, *, inclusive: bool = True) -> Floats:
        """The share at or below values in the data's unit; NaN past a limit, where it is not known."""
        shares = self.inner.at(self.dataset.axis.to_analysis(values), inclusive=inclusive)
        shares = np.where(np.isinf(values), values > 0, shares) * self.dataset.measured_share
        for each in self.dataset.censored:
            if each.side == "at":
                shares = shares + each.share * (values >= 0 if inclusive else values > 0)
            else:
                shares = shares + each.share * (each.side == "below")
                past = values < each.limit if each.side == "below" else values > each.limit
                shares = np.where(past, np.nan, shares)
        low, high = self.dataset.possible
        low = max(low, self.dataset.axis.lowest)
        # Past the limits, the share is known again where the variable itself ends.
        return np.where(np.isnan(shares) & (values <= low), 0, np.where(np.isnan(shares) & (values >= high), 1, shares))

    def inverse(self, shares: Floats) -> Floats:
        """The least value at or below which each share lies; infinite if it is past a limit."""
        axis = self.dataset.axis
        lowest = sum(each.share for each in self.dataset.censored if each.side != "above")
        positions = self.inner.inverse(((shares - lowest) / self.dataset.measured_share).clip(0, 1))
        values = self.dataset.in_unit(positions)
        for mass in () if axis.linear else self.masses:
            values = np.where(positions == axis.to_analysis(np.array(mass.value)), mass.value, values)
        for each in self.dataset.censored:
            inside = shares > 1 - each.share if each.side == "above" else shares <= each.share
            values = np.where(inside, 0.0 if each.side == "at" else BeyondLimit(each), values)
        return values
