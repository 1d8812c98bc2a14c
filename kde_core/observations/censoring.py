"""Values that are known only to lie beyond a limit, and zeros, which lie beyond the end of a log axis.

Each such value hands its weight to the measured ones that it may equal, in proportion to theirs. With limits on one
side that is the Kaplan-Meier estimate, and with both, Turnbull's. What no measured value can take is a share apart.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, ascending, distinct_values, once_each, picked
from kde_core.checks import as_column
from kde_core.errors import InputError
from kde_core.numerics.grids import sum_by
from kde_core.observations.ties import tallied
from kde_core.wording import number

_MOST_INFLATION = 4.0
"""Where a measured value would stand for more than so many, they are too few to draw a curve from."""
_NUDGE = 1e-9  # A factor of exactly that much passes, however it was rounded.
_MOST_ROUNDS = 200
_FEW_LIMITS = 12  # Up to here, comparing with each is quicker than a search.

Mask = NDArray[np.bool_]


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


def as_sides(censored: Any, size: int) -> tuple[Mask, Mask]:
    """Which of so many values are limits that the true one lies below, and which are limits that it lies above."""
    is_listed = isinstance(censored, list | tuple | range)
    if not is_listed and not getattr(censored, "shape", ()):
        raise InputError("Give censored as one mark for each value: True or -1 for below it, 1 for above it, else 0.")
    marks = np.fromiter(censored, object) if is_listed else np.asarray(censored)
    if (marks := marks.ravel()).size != size:
        raise InputError(f"There are {size:,} values but {marks.size:,} marks in censored. Give one for each value.")
    if marks.dtype == bool:
        return marks, np.zeros(size, np.bool_)
    if marks.dtype == object:  # True is not 1 here, so a list may mix the two.
        marks = as_column([-int(mark) if isinstance(mark, bool | np.bool_) else mark for mark in marks], "censored")
    below, above = marks == -1, marks == 1
    if not (below | above | (marks == 0)).all():
        raise InputError("Each mark in censored must be True or -1 (below the value), 1 (above it), or False or 0.")
    return below, above


class Weighted(NamedTuple):
    """Values, and their weights unless those are all 1."""

    values: Floats
    weights: Floats | None

    def where(self, which: Mask) -> "Weighted":
        """Some of them."""
        return Weighted(picked(self.values, which), None if self.weights is None else picked(self.weights, which))

    def ascending(self, kind: Literal["stable"] | None = None) -> "Weighted":
        """The same in order. Weighted values are sorted by NumPy's method of this ``kind``."""
        if self.weights is None:
            return Weighted(ascending(self.values), None)
        return Weighted(self.values[order := self.values.argsort(kind=kind)], self.weights[order])

    @property
    def sizes(self) -> Floats:
        """The weight of each."""
        return np.ones(self.values.size) if self.weights is None else self.weights


@dataclass(frozen=True, eq=False)
class Censoring:
    """Measured values, and limits that true values lie below or above.

    The measured values between two neighbouring limits all get the same factor. So the work is done on cells, which
    the limits part. A value that equals a limit is in the cell on the side where the censored value does not lie.
    """

    measured: Weighted
    below: Weighted
    above: Weighted

    @staticmethod
    def joined(parts: Sequence["Censoring"]) -> "Censoring":
        """Several as one."""
        sides = zip(*((part.measured, part.below, part.above) for part in parts), strict=True)
        pooled = (
            (np.concatenate([own.values for own in side]), np.concatenate([own.sizes for own in side]))
            for side in sides
        )
        return Censoring(*(Weighted(*each) for each in pooled))

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest of the values and limits."""
        parts = [part.values for part in (self.measured, self.below, self.above) if part.values.size]
        return min(float(part.min()) for part in parts), max(float(part.max()) for part in parts)

    @cached_property
    def limits(self) -> Floats:
        """The distinct limits, ascending."""
        return _united(*self._limits_by_side)

    @cached_property
    def _limits_by_side(self) -> tuple[Floats, Floats]:
        return _distinct(self.below.values), _distinct(self.above.values)

    @cached_property
    def _edges(self) -> Floats:
        """The least value of each cell but the first."""
        below, above = self._limits_by_side
        return _united(below, np.nextafter(above, np.inf))

    def _cells(self, values: Floats) -> NDArray[np.integer]:
        if self._edges.size <= _FEW_LIMITS:
            return sum(((values >= edge).view(np.int8) for edge in self._edges), np.zeros(values.size, np.int8))
        # A long search is several times as quick for values that are in order.
        order, cells = values.argsort(), np.empty(values.size, np.intp)
        cells[order] = self._edges.searchsorted(values[order], "right")
        return cells

    def _counts(self, part: Weighted) -> Floats:
        values, edges = part.values, self._edges
        if part.weights is not None or not values.size:
            return sum_by(self._cells(values).astype(np.intp), part.weights, edges.size + 1)
        before = np.zeros(edges.size + 2)
        before[-1] = values.size
        if edges.size <= _FEW_LIMITS:
            before[1:-1] = [np.count_nonzero(values < edge) for edge in edges]
        else:
            before[1:-1] = ascending(values).searchsorted(edges)
        return np.diff(before)

    def _tally(self, of: "Censoring") -> tuple[Floats, Floats, Floats]:
        """In each cell, the weight of the values measured there, known to lie no higher, and known to lie no lower."""
        below, above = self._counts(of.below), self._counts(of.above)
        return self._counts(of.measured), np.append(below[1:], 0), np.append(0, above[:-1])

    @cached_property
    def _own(self) -> tuple[Floats, Floats, Floats]:
        return self._tally(self)

    @cached_property
    def masses(self) -> Floats:
        """The weight of each cell, with what it was handed."""
        measured, below, above = self._own
        from_above, is_two_sided = np.zeros(measured.size), below.any() and above.any()
        for _ in range(_MOST_ROUNDS):
            from_below = _handed(measured + from_above, below)
            before, from_above = from_above, _handed((measured + from_below)[::-1], above[::-1])[::-1]
            if not is_two_sided or np.abs(from_above - before).sum() <= 1e-9 * measured.sum():
                break
        return np.asarray(measured + from_below + from_above)

    @cached_property
    def factors(self) -> Floats:
        """How many values a measured one stands for in each cell; NaN where there is none."""
        return self.masses / np.where(self._own[0] > 0, self._own[0], np.nan)

    def inflation(self, values: Floats) -> Floats:
        """The factor at each of these values.

        Where points were merged, one may lie in a cell without measured values. It gets the factor of the next ones.
        """
        return self._next_factors.take(self._cells(values), mode="wrap")

    @cached_property
    def _next_factors(self) -> Floats:
        is_filled = self._own[0] > 0
        filled_before = is_filled.cumsum() - is_filled
        return np.asarray(self.factors.compress(is_filled).take(filled_before, mode="clip"))

    @cached_property
    def _placed(self) -> tuple[Weighted, NDArray[np.integer]]:
        """The measured values in order, and the cell of each."""
        ordered = self.measured.ascending()
        return ordered, self._cells(ordered.values)

    def completed(self, part: "Censoring") -> Weighted:
        """A part of these data, ascending, with its limits' weights handed out as in the whole.

        What lies beyond all measured values stands just past the outermost limit.
        """
        (_, below, above), masses = self._tally(part), self.masses
        lower = (below / np.maximum(masses.cumsum(), 1e-300))[::-1].cumsum()[::-1]
        upper = (above / np.maximum(masses[::-1].cumsum()[::-1], 1e-300)).cumsum()
        handed = lower + upper
        outside = np.nextafter(self.limits[[0, -1]], [-np.inf, np.inf]) if self.limits.size else np.zeros(2)
        ours, (pooled, cells) = part.measured.ascending(), self._placed
        beyond = (handed * masses * np.isnan(self.factors))[[0, -1]]
        values = np.concatenate((ours.values, pooled.values, outside))
        weights = np.concatenate((ours.sizes, (handed * self.factors)[cells] * pooled.sizes, beyond))
        # A stable sort only has to merge the parts, which are in order.
        return Weighted(values, weights).where(weights > 0).ascending(kind="stable")

    def quantiles(self, shares: Floats) -> Floats:
        """The Kaplan-Meier quantiles, which are measured values; infinite beyond all of those."""
        whole = self.completed(self)
        below, (values, _) = whole.sizes.cumsum(), self.measured
        found = whole.values[below.searchsorted((shares - 1e-9) * below[-1])]
        return np.where(found < values.min(), -np.inf, np.where(found > values.max(), np.inf, found))

    def beyond(self) -> tuple[CensoredShare, ...]:
        """The shares outside the range that the measured values can describe."""
        (_, below, above), factors, masses = self._own, self.factors, self.masses / self.masses.sum()
        usable = np.flatnonzero(factors <= max(_MOST_INFLATION + _NUDGE, np.fmin.reduce(factors)))
        shares = []
        if (lows := np.flatnonzero(below[: usable[0]])).size:
            last = lows[-1]
            shares.append(CensoredShare("below", float(self._edges[last]), float(masses[: last + 1].sum())))
        if (highs := usable[-1] + 1 + np.flatnonzero(above[usable[-1] + 1 :])).size:
            first = highs[0]
            limit = math.nextafter(self._edges[first - 1], -math.inf) + 0.0  # Adding 0 turns -0 into 0.
            shares.append(CensoredShare("above", limit, float(masses[first:].sum())))
        return tuple(shares)


def _distinct(limits: Floats) -> Floats:
    """Each limit once, ascending. Most often all are the same."""
    if not limits.size or limits.min() == limits.max():
        return limits[:1]
    return once_each(tallied(limits)[0])


def _united(one: Floats, other: Floats) -> Floats:
    """The distinct values of two ascending sets."""
    if one.size and other.size:
        return distinct_values(np.append(one, other))
    return one if one.size else other


def _handed(measured: Floats, below: Floats) -> Floats:
    """What each cell gets of the weights known to lie in it or lower: the product-limit estimate, from the top down."""
    if not below.any():
        return np.zeros(below.size)
    known = measured.copy()
    known[1:] += below[:-1]
    known = known.cumsum()
    hazards = np.divide(measured, known, out=np.zeros(known.size), where=known > 0)
    hazards[0] = 1
    left = np.append(1, np.cumprod(1 - hazards[:0:-1]))[::-1]
    return np.asarray(np.maximum((measured.sum() + below.sum()) * left * hazards - measured, 0))


def drawn_range(shares: Sequence[CensoredShare]) -> tuple[float, float]:
    """The innermost limits, between which there is a curve."""
    low = max((each.limit for each in shares if each.side == "below"), default=-math.inf)
    return low, min((each.limit for each in shares if each.side == "above"), default=math.inf)
