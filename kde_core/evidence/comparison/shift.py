"""How far one group of independent values lies above another: the estimate of Hodges and Lehmann, with its interval.

It is the median of all differences between a value of the first group and one of the second. With detection limits
each difference is known to lie within bounds, and the median of all those bounds solves Gehan's equation.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.evidence.comparison.contrast import Contrast, Side, contrast
from kde_core.evidence.comparison.tally import Ranked
from kde_core.numerics.grids import ranges
from kde_core.observations.censoring import Censoring, Weighted

_MOST_EXACT = 2048  # Distinct values. More are thinned to quantiles, which moves the shift by little of its error.
_KNOTS_PER_ROOT = 8  # The error falls with the root of the size, so the quantiles grow with that.
_TOO_TIED = 0.25  # The share of the interval that one tied difference may fill before the interval is too coarse.
_NUDGE = 1e-10  # Less than the share of any one difference.
_NOISE = 1e-13  # Of the values' size. Differences this close are equal but for floating-point noise.


class Shift(NamedTuple):
    """The first group less the second, and a confidence interval. ``kind`` says which of two estimates it is."""

    value: float
    interval: tuple[float, float]
    kind: Literal["median", "mean"]

    @staticmethod
    def of_means(found: Contrast, level: float) -> "Shift":
        """From a contrast whose first feature is the quantity itself."""
        return Shift(float(found.estimate[0]), found.interval(level), "mean")


@dataclass(frozen=True, eq=False)
class Bounded:
    """A group's values, each between a lower and an upper bound. The two are equal for a measured value."""

    measured: Ranked
    below: Ranked
    above: Ranked

    @staticmethod
    def of(rows: Censoring, measured: Ranked | None) -> "Bounded":
        """From a group's rows. The ``measured`` ones may be at hand in order already."""
        sides = measured or Ranked.of(rows.measured), Ranked.of(rows.below), Ranked.of(rows.above)
        return Bounded(*map(_thinned, sides))

    @cached_property
    def size(self) -> float:
        """The number of values."""
        return self.measured.size + self.below.size + self.above.size

    @property
    def censored(self) -> bool:
        """Whether some value is only a limit."""
        return self.measured.size < self.size

    @cached_property
    def lows(self) -> Ranked:
        """The finite lower bounds."""
        return _merged(self.measured, self.above)

    @cached_property
    def highs(self) -> Ranked:
        """The finite upper bounds."""
        return _merged(self.measured, self.below)

    def placed_among(self, other: "Bounded", shift: float) -> Side:
        """For each value less the shift, the share of the others that is surely lower, less that surely higher."""
        slack = _NOISE * abs(shift)

        def lower(values: Floats) -> Floats:
            return other.highs.before[other.highs.values.searchsorted(values - shift - slack)] / other.size

        def higher(values: Floats) -> Floats:
            passed = other.lows.before[other.lows.values.searchsorted(values - shift + slack, "right")]
            return np.asarray(other.lows.size - passed) / other.size

        measured = lower(self.measured.values) - higher(self.measured.values)
        places = np.concatenate((measured, -higher(self.below.values), lower(self.above.values)))
        counts = np.concatenate([side.counts for side in (self.measured, self.below, self.above)])
        return Side(places[:, None], counts, counts)


def _thinned(group: Ranked) -> Ranked:
    knots = max(_MOST_EXACT, round(_KNOTS_PER_ROOT * math.sqrt(group.size)))
    if group.values.size <= knots:
        return group
    quantiles = group.values[group.before[1:].searchsorted((np.arange(knots) + 0.5) * (group.size / knots))]
    return Ranked.of(Weighted(quantiles, np.full(knots, group.size / knots)))


def _merged(one: Ranked, other: Ranked) -> Ranked:
    if not other.size:
        return one
    return Ranked.of(Weighted(np.append(one.values, other.values), np.append(one.counts, other.counts)))


class Differences:
    """The distribution of the differences between two groups, without listing them all."""

    def __init__(self, first: Bounded, second: Bounded) -> None:
        terms = [(first.lows, second.highs), (first.highs, second.lows)][: 1 + (first.censored or second.censored)]
        self._total = len(terms) * first.size * second.size
        self._endless = first.size * second.size - first.lows.size * second.highs.size
        self._terms = [(ours, theirs) for ours, theirs in terms if ours.size and theirs.size]

    def _places(self, difference: float) -> list[Indices]:
        """For each of our values, the first of theirs that leaves at most this difference."""
        return [theirs.values.searchsorted(ours.values - difference) for ours, theirs in self._terms]

    def _share(self, places: list[Indices]) -> float:
        terms = zip(self._terms, places, strict=True)
        pairs = sum(float(ours.counts @ (theirs.size - theirs.before[at])) for (ours, theirs), at in terms)
        return (self._endless + pairs) / self._total

    def share_at(self, difference: float) -> float:
        """The share of the differences that equal this one, but for floating-point noise."""
        inner = (own.values[[own.values.size // 4, -own.values.size // 4]] for term in self._terms for own in term)
        slack = _NOISE * max(abs(difference), *(float(np.abs(values).max()) for values in inner))
        return self._share(self._places(difference + slack)) - self._share(self._places(difference - slack))

    def quantile(self, share: float) -> float:
        """The least difference at or below which this share lies; infinite if limits hide it."""
        starts = [np.zeros(ours.values.size, np.intp) for ours, _ in self._terms]
        ends = [np.full(ours.values.size, theirs.values.size) for ours, theirs in self._terms]
        if not self._share(ends) < share <= self._share(starts):
            return -math.inf if share <= self._share(ends) else math.inf
        low = min(float(ours.values[0] - theirs.values[-1]) for ours, theirs in self._terms)
        high = max(float(ours.values[-1] - theirs.values[0]) for ours, theirs in self._terms)
        # Halve the range until so few pairs are left in it that they can be listed. Equal ones are never more.
        few = _MOST_EXACT + sum(start.size for start in starts)
        while sum((end - start).sum(dtype=np.float64) for start, end in zip(starts, ends, strict=True)) > few:
            if not low < (middle := low / 2 + high / 2) < high:
                return high
            if self._share(places := self._places(middle)) < share:
                low, ends = middle, places
            else:
                high, starts = middle, places
        differences, counts = [], []
        for (ours, theirs), start, end in zip(self._terms, starts, ends, strict=True):
            partners = ranges(start, end - start)
            differences.append(ours.values.repeat(end - start) - theirs.values[partners])
            counts.append(ours.counts.repeat(end - start) * theirs.counts[partners])
        listed = Weighted(np.concatenate(differences), np.concatenate(counts)).ascending()
        below = self._share(ends) + listed.sizes.cumsum() / self._total
        return float(listed.values.take(below.searchsorted(share), mode="clip"))


def shift_of_values(first: Bounded, second: Bounded, effect: float, level: float) -> Shift | None:
    """The shift, with its variance times the ``effect`` of copies; None if detection limits hide it.

    The interval holds the shifts that Brunner and Munzel's rank test accepts, so the spreads may differ. Where
    differences are so tied that their median says little, as with ratings, the means are compared.
    """
    differences, censored = Differences(first, second), first.censored or second.censored
    lower, upper = differences.quantile(0.5 - _NUDGE), differences.quantile(0.5 + _NUDGE)
    if math.isinf(lower) or math.isinf(upper):
        return None
    value = lower / 2 + upper / 2
    placed = contrast(first.placed_among(second, value), second.placed_among(first, -value))
    half = NormalDist().inv_cdf((1 + level) / 2) * math.sqrt(effect * placed.variance[0]) / 2
    if not censored and differences.share_at(lower) > _TOO_TIED * 2 * half:
        groups = first.measured, second.measured
        means = contrast(*(Side(own.values[:, None], own.counts, own.counts) for own in groups))
        return Shift.of_means(means._replace(variance=means.variance * effect), level)
    low, high = (differences.quantile(min(max(0.5 + side * half, _NUDGE), 1 - _NUDGE)) for side in (-1, 1))
    return Shift(value, (min(low, value), max(high, value)), "median")
