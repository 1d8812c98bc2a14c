"""Scales: ratings, doses, yes or no. A few levels that each recur are not a sample of a continuum."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats, median
from kde_core.numerics.sample import Sample
from kde_core.observations.ties import MOST_POINT_MASSES, without_point_masses
from kde_core.observations.treatment import PointMass, Ties

MOST_LEVELS = 12  # Ratings from 0 to 10 have no more, nor have the months.
MOST_SHARES = 100  # More bars than these cannot be told apart.
_PER_LEVEL = 3
_CROWDED = 6  # Two values tie at least as often as among this many even levels.


def is_scale(counts: Floats, point_masses: Sequence[PointMass] = ()) -> bool:
    """Whether distinct values that were seen so often are the levels of a scale.

    They are if they recur, and are few; or crowd on a few, as small counts do; or are mostly point masses.

    >>> is_scale(np.array([900.0, 100])), is_scale(np.array([90.0, 1, 1, 1]))
    (True, False)
    """
    if not 1 < counts.size <= MOST_SHARES or counts.sum() < _PER_LEVEL * counts.size or median(counts) < 2:
        return False
    kept = without_point_masses(counts)
    lumpy = len(point_masses) > MOST_POINT_MASSES and sum(mass.observed for mass in point_masses) > 0.5
    return bool(counts.size <= MOST_LEVELS or kept.sum() ** 2 <= _CROWDED * (kept @ kept) or lumpy)


def smoothable(levels: Sample) -> tuple[Sample, Ties]:
    """A scale as rounded data, should it be smoothed. Every count is evidence, and the step is a typical gap."""
    gaps, step = np.diff(levels.values), 0.0
    if gaps.size:
        pairs = np.minimum(levels.weights[1:], levels.weights[:-1])
        step = float(gaps[pairs.argmax()])
        if pairs @ np.isclose(gaps, step, rtol=0.01, atol=0) < 0.6 * pairs.sum():
            step = float(np.exp(np.average(np.log(gaps), weights=pairs)))
    return replace(levels, floor=step / 2), Ties(step, step)
