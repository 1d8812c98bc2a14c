"""How far one group of independent values lies above another: the estimate of Hodges and Lehmann, with its interval.

It is the median of all differences between a value of the first group and one of the second. With detection limits
each difference is known to lie within bounds, and the median of all those bounds solves Gehan's equation.
"""

import math
from bisect import bisect_left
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
# These were set by timing. They steer the search for a quantile, and cannot change what it finds.
_FEW_PAIRS = 512
_FIRST_RANKS = (0.48, 0.52)  # Our value of such a rank less theirs of the opposite one lies near the median difference.
_PAST = 0.1  # Of the pairs that are few enough to list.
_MOST_GUESSES = 8  # After these, the range is halved.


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
            return other.lows.after[other.lows.values.searchsorted(values - shift + slack, "right")] / other.size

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


class _Divide(NamedTuple):
    """A difference, and the ``share`` and the number of the ``pairs`` of distinct values that leave at most so much.

    For each of our values, ``places`` has the first of theirs that does.
    """

    difference: float
    share: float
    pairs: float
    places: list[Indices]


class Differences:
    """The distribution of the differences between two groups, without listing them all."""

    def __init__(self, first: Bounded, second: Bounded) -> None:
        terms = [(first.lows, second.highs), (first.highs, second.lows)][: 1 + (first.censored or second.censored)]
        self._total = len(terms) * first.size * second.size
        self._endless = first.size * second.size - first.lows.size * second.highs.size
        self._terms = [(ours, theirs) for ours, theirs in terms if ours.size and theirs.size]
        # So few pairs are quicker to list than to divide again. Equal ones are never more.
        self._few = _FEW_PAIRS + sum(min(ours.values.size, theirs.values.size) for ours, theirs in self._terms)
        least = min((float(ours.values[0] - theirs.values[-1]) for ours, theirs in self._terms), default=0.0)
        most = max((float(ours.values[-1] - theirs.values[0]) for ours, theirs in self._terms), default=0.0)
        nowhere = [np.full(ours.values.size, theirs.values.size) for ours, theirs in self._terms]
        # The divides are kept in ascending order, since each search can begin where the others ended.
        self._divides = [self._counted(least, nowhere), self._counted(most, [0 * places for places in nowhere])]

    def _divide(self, difference: float) -> _Divide:
        places = [theirs.values.searchsorted(ours.values - difference) for ours, theirs in self._terms]
        return self._counted(difference, places)

    def _counted(self, difference: float, places: list[Indices]) -> _Divide:
        weight, pairs = self._endless, 0.0
        for (ours, theirs), at in zip(self._terms, places, strict=True):
            weight += float(ours.counts @ theirs.after[at])
            pairs += float(at.size) * theirs.values.size - float(at.sum(dtype=np.int64))
        return _Divide(difference, weight / self._total, pairs, places)

    def share_at(self, difference: float) -> float:
        """The share of the differences that equal this one, but for floating-point noise."""
        inner = (own.values[[own.values.size // 4, -own.values.size // 4]] for term in self._terms for own in term)
        slack = _NOISE * max(abs(difference), *(float(np.abs(values).max()) for values in inner))
        return self._divide(difference + slack).share - self._divide(difference - slack).share

    def quantiles(self, *shares: float) -> list[float]:
        """For each share, the least difference at or below which it lies; infinite if limits hide it."""
        found, listed = [], {}
        for share in shares:
            if not self._divides[0].share < share <= self._divides[-1].share:
                found.append(-math.inf if share <= self._divides[0].share else math.inf)
                continue
            low, high = self._enclosed(share)
            if high.pairs - low.pairs > self._few:
                found.append(high.difference)
                continue
            if (between := (low.pairs, high.pairs)) not in listed:
                listed[between] = self._listed(low, high)
            differences, below = listed[between]
            found.append(float(differences.take(below.searchsorted(share), mode="clip")))
        return found

    def _enclosed(self, share: float) -> tuple[_Divide, _Divide]:
        """Divides on both sides of a share, with few pairs between them unless no number parts those."""
        guesses = _MOST_GUESSES
        while True:
            place = bisect_left(self._divides, share, key=lambda divide: divide.share)
            low, high = self._divides[place - 1 : place + 1]
            if high.pairs - low.pairs <= self._few:
                return low, high
            middle = self._guess(share, low, high) if guesses > 0 else math.nan
            if not low.difference < middle < high.difference:
                middle = low.difference / 2 + high.difference / 2
            if not low.difference < middle < high.difference:
                return low, high
            self._divides.insert(place, self._divide(middle))
            guesses -= 1

    def _guess(self, share: float, low: _Divide, high: _Divide) -> float:
        """Where to divide next, by the secant method. It aims a little past the share, to close in from both sides."""
        inner = sorted(self._divides[1:-1], key=lambda divide: abs(divide.share - share))
        if len(inner) < len(_FIRST_RANKS):
            ours, theirs = self._terms[0]
            rank = _FIRST_RANKS[bool(inner) and inner[0] is low]
            return float(ours.quantiles(rank) - theirs.quantiles(1 - rank))
        nearest, other = inner[:2]
        if nearest.share == other.share:
            return math.nan
        margin = _PAST * self._few * (high.share - low.share) / (high.pairs - low.pairs)
        aim = share + (margin if nearest.share < share else -margin)
        slope = (other.difference - nearest.difference) / (other.share - nearest.share)
        return nearest.difference + (aim - nearest.share) * slope

    def _listed(self, low: _Divide, high: _Divide) -> tuple[Floats, Floats]:
        """The differences between two divides, ascending, and the share of all that lies at or below each."""
        differences, counts = [], []
        for (ours, theirs), starts, ends in zip(self._terms, high.places, low.places, strict=True):
            lengths = ends - starts
            partners = ranges(starts, lengths)
            differences.append(ours.values.repeat(lengths) - theirs.values[partners])
            counts.append(ours.counts.repeat(lengths) * theirs.counts[partners])
        listed = Weighted(np.concatenate(differences), np.concatenate(counts)).ascending()
        return listed.values, low.share + listed.sizes.cumsum() / self._total


def shift_of_values(first: Bounded, second: Bounded, effect: float, level: float) -> Shift | None:
    """The shift, with its variance times the ``effect`` of copies; None if detection limits hide it.

    The interval holds the shifts that Brunner and Munzel's rank test accepts, so the spreads may differ. Where
    differences are so tied that their median says little, as with ratings, the means are compared.
    """
    differences, censored = Differences(first, second), first.censored or second.censored
    lower, upper = differences.quantiles(0.5 - _NUDGE, 0.5 + _NUDGE)
    if math.isinf(lower) or math.isinf(upper):
        return None
    value = lower / 2 + upper / 2
    placed = contrast(first.placed_among(second, value), second.placed_among(first, -value))
    half = NormalDist().inv_cdf((1 + level) / 2) * math.sqrt(effect * placed.variance[0]) / 2
    if not censored and differences.share_at(lower) > _TOO_TIED * 2 * half:
        groups = first.measured, second.measured
        means = contrast(*(Side(own.values[:, None], own.counts, own.counts) for own in groups))
        return Shift.of_means(means._replace(variance=means.variance * effect), level)
    low, high = differences.quantiles(max(0.5 - half, _NUDGE), min(0.5 + half, 1 - _NUDGE))
    return Shift(value, (min(low, value), max(high, value)), "median")
