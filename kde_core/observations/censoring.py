"""Values that are known only to lie beyond a limit, and zeros, which lie beyond the end of a log axis.

Each such value hands its weight to the measured ones that it may equal, in proportion to theirs. With limits on one
side that is the Kaplan-Meier estimate, and with both, Turnbull's. What no measured value can take is a share apart.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.checks import as_column
from kde_core.errors import InputError
from kde_core.numerics.grids import sum_by
from kde_core.wording import number

_MOST_INFLATION = 4.0
"""Where a measured value would stand for more than so many, they are too few to draw a curve from."""
_MOST_ROUNDS = 200


@dataclass(frozen=True)
class CensoredShare:
    """A share of the data that lies "below" or "above" a limit; or, on a log axis, "at" 0.

    >>> CensoredShare("below", 0.5, 0.4).text
    'below 0.5'
    """

    side: str
    limit: float
    share: float

    @property
    def text(self) -> str:
        """Where it lies, in words."""
        return f"{self.side} {number(self.limit, 6)}"


def as_sides(censored: Any, size: int) -> Floats:
    """For each of so many values, -1 if the true one lies below it, 1 if above, and else 0."""
    if np.ndim(censored) == 0:
        raise InputError("Give censored as one mark for each value: True or -1 for below it, 1 for above it, else 0.")
    sides = as_column(censored, "censored")
    if sides.size != size:
        raise InputError(f"There are {size:,} values but {sides.size:,} marks in censored. Give one for each value.")
    if not ((sides == 0) | (np.abs(sides) == 1)).all():
        raise InputError("Each mark in censored must be True or -1 (below the value), 1 (above it), or False or 0.")
    # True is not 1 here, so a list may mix the two.
    marks = np.ravel(np.array(censored, dtype=object) if isinstance(censored, list | tuple) else censored)
    flags = [isinstance(mark, bool | np.bool_) for mark in marks] if marks.dtype == object else marks.dtype == bool
    return np.where(flags, -sides, sides)


@dataclass(frozen=True, eq=False)
class Censoring:
    """Values, of which those with a side are limits. Its cells are: below all measured values, each of those, above."""

    values: Floats
    sides: Floats
    weights: Floats

    @cached_property
    def measured(self) -> Floats:
        """The distinct values that were measured, ascending."""
        return distinct_values(self.values[self.sides == 0])

    def tally(self, of: "Censoring") -> tuple[Floats, Floats, Floats]:
        """In each cell, the weight of the values measured there, known to lie no higher, and known to lie no lower."""
        parts = ((0, "right", 0), (-1, "left", 0), (1, "right", 1))
        measured, below, above = (
            sum_by(
                self.measured.searchsorted(of.values[of.sides == side], way) + shift,  # type: ignore[call-overload]
                of.weights[of.sides == side],
                self.measured.size + 2,
            )
            for side, way, shift in parts
        )
        return measured, below, above

    @cached_property
    def _tally(self) -> tuple[Floats, Floats, Floats]:
        return self.tally(self)

    @cached_property
    def masses(self) -> Floats:
        """The weight of each cell, with what it was handed."""
        (measured, below, above), from_above = self._tally, np.zeros(self.measured.size + 2)
        for _ in range(_MOST_ROUNDS):
            from_below = _handed(measured + from_above, below)
            before, from_above = from_above, _handed((measured + from_below)[::-1], above[::-1])[::-1]
            if np.abs(from_above - before).sum() <= 1e-9 * self.weights.sum():
                break
        return np.asarray(measured + from_below + from_above)

    def spread(self, part: "Censoring") -> Floats:
        """The weight that a part of these data has in each cell, if its limits hand theirs out as the whole does."""
        (measured, below, above), masses = self.tally(part), self.masses
        lower = (below / np.maximum(masses.cumsum(), 1e-300))[::-1].cumsum()[::-1]
        upper = (above / np.maximum(masses[::-1].cumsum()[::-1], 1e-300)).cumsum()
        return np.asarray(measured + masses * (lower + upper))

    def inflation(self, values: Floats) -> Floats:
        """How many values each of these measured ones stands for."""
        cells = (self.measured.searchsorted(values) + 1).clip(1, self.measured.size)
        return np.asarray(self.masses[cells] / self._tally[0][cells])

    def quantiles(self, shares: Floats) -> Floats:
        """The Kaplan-Meier quantiles, which are measured values; infinite outside all of those."""
        cells = self.masses.cumsum().searchsorted((shares - 1e-9) * self.masses.sum())
        return np.asarray(np.concatenate(([-np.inf], self.measured, [np.inf]))[cells])

    def shares(self, *, log: bool) -> tuple[CensoredShare, ...]:
        """What lies outside the range that the measured values can describe."""
        inflated = np.concatenate(([True], self.inflation(self.measured) > _MOST_INFLATION, [True]))
        below, shares = self.masses.cumsum() / self.masses.sum(), []
        lows, highs = self.values[self.sides < 0], self.values[self.sides > 0]
        # Weights grow from the middle outwards, and each side's limits answer only for their own half.
        middle = int((self.masses / np.maximum(self._tally[0], 1e-300))[1:-1].argmin()) + 1
        cells = self.measured.searchsorted(lows)
        if (lows := lows[inflated[cells] & (cells < middle)]).size:
            shares.append(
                CensoredShare("below", float(lows.max()), float(below[self.measured.searchsorted(lows.max())]))
            )
        elif log and self.measured[0] == 0:
            shares.append(CensoredShare("at", 0.0, float(below[1])))
        cells = self.measured.searchsorted(highs, "right") + 1
        if (highs := highs[inflated[cells] & (cells > middle)]).size:
            share = 1 - float(below[self.measured.searchsorted(highs.min(), "right")])
            shares.append(CensoredShare("above", float(highs.min()), share))
        return tuple(shares)


def _handed(measured: Floats, below: Floats) -> Floats:
    """What each cell gets of the weights known to lie in it or lower: the product-limit estimate, from the top down."""
    if not below.any():
        return np.zeros(below.size)
    known = measured.cumsum() + below.cumsum() - below
    hazards = np.divide(measured, known, out=np.zeros(known.size), where=known > 0)
    hazards[0] = 1
    left = np.append(1, np.cumprod(1 - hazards[:0:-1]))[::-1]
    return np.asarray(np.maximum((measured.sum() + below.sum()) * left * hazards - measured, 0))


def drawn_range(shares: tuple[CensoredShare, ...]) -> tuple[float, float]:
    """The limits between which there is a curve."""
    limits = {share.side: share.limit for share in shares}
    return limits.get("below", -math.inf), limits.get("above", math.inf)
