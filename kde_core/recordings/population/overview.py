"""A population at a glance: the order of a heat map's rows, and the mean across units."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats, Frozen, Indices, distinct_values
from kde_core.numerics.student import student_limit
from kde_core.wording import listing


@dataclass(frozen=True, eq=False, repr=False)
class Ordering(Frozen):
    """The rows of a heat map.

    Attributes:
        order: The place among the population's units of each row, from the top.
        rates: The rates to show, of shape (units, conditions, x), in that order; ``z_scores`` likewise.
        held_out: Whether those come from other trials than the order does; ``caption`` says so in words.
    """

    order: Indices
    rates: Floats
    z_scores: Floats
    held_out: bool
    caption: str

    def grouped(self, rows: Mapping[str, Indices]) -> "Ordering":
        """The same with each group's units together. ``rows`` is that of ``Population.compare_units``.

        >>> rates = np.zeros((3, 1, 2))
        >>> Ordering(np.array([2, 1, 0]), rates, rates, False, "").grouped({"V1": [0, 2], "V2": [1]}).order.tolist()
        [2, 0, 1]
        """
        group_of = np.full(self.order.size, len(rows))
        for place, own in enumerate(rows.values()):
            group_of[own] = place
        moved = group_of[self.order].argsort(kind="stable")
        sizes = listing([f"{name} ({len(own):,})" for name, own in rows.items()])
        caption = f"From the top, the groups are {sizes}. {self.caption}"
        return Ordering(self.order[moved], self.rates[moved], self.z_scores[moved], self.held_out, caption)

    def __repr__(self) -> str:
        return f"Ordering({self.caption})"


@dataclass(frozen=True, eq=False, repr=False)
class PopulationMean(Frozen):
    """The mean over units at ``x`` and its pointwise limits, of shape (conditions, x). One unit has NaN for limits."""

    x: Floats
    y: Floats
    low: Floats
    high: Floats
    level: float

    def __repr__(self) -> str:
        return f"PopulationMean(conditions={len(self.y)}, level={self.level:g})"


def sorting_times(x: Floats, rates: Floats, after: slice, by: str) -> Floats:
    """When each row peaks, or for "latency" first departs from its baseline by half as much as it ever does.

    Rows with nothing to go by get NaN, which sorts last.
    """
    seen = ~np.isnan(rates)
    filled, before = np.where(seen, rates, 0), slice(after.start or 1)
    if by == "peak":
        heights = filled[:, after]
        places = heights.argmax(axis=1)
    else:
        baselines = filled[:, before].sum(axis=1) / np.maximum(seen[:, before].sum(axis=1), 1)
        heights = (np.abs(filled - baselines[:, None]) * seen)[:, after]
        places = (heights >= heights.max(axis=1, keepdims=True) / 2).argmax(axis=1)
    return np.where(heights.any(axis=1), x[after][places], np.nan)


def mean_across_units(x: Floats, values: Floats, level: float) -> PopulationMean:
    """The mean over the first axis of the values that are not NaN, with Student's interval."""
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    mean = np.nansum(values, axis=0) / np.where(counts, counts, np.nan)
    errors = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / np.where(counts > 1, counts * (counts - 1.0), np.nan))
    sizes = distinct_values(counts)
    limits = np.array([student_limit(level, max(size - 1, 1)) for size in sizes.tolist()])
    half = errors * limits[sizes.searchsorted(counts)]
    return PopulationMean(x, mean, mean - half, mean + half, level)
