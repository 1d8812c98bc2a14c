"""What can be said about the levels of a scale."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.curves.peaks import Maxima, find_peaks
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import Sample
from kde_core.observations.prepare import Observations, level_count
from kde_core.observations.scales import MOST_SHARES

SCALE = Note(
    "shares",
    "The values take only a few levels, as ratings or doses do, so each level's share is shown in place of a density.",
    action="Smooth them",
    remedy={"method": "shimazaki"},
)


@dataclass(frozen=True)
class Share:
    """A level of a scale, its share of the data, and the limits of Wilson's score interval for that."""

    value: float
    share: float
    low: float
    high: float


def check_level_count(groups: Sequence[Observations]) -> None:
    """Refuse shares for values that are too varied."""
    if level_count(groups) > MOST_SHARES:
        raise InputError(
            f"Shares can be shown for at most {MOST_SHARES} distinct values, and these data have more. "
            "Estimate their density, or round them."
        )


def shares_of(
    levels: Sample, confidence: float, at: Floats | None = None, *, simultaneous: bool = False
) -> tuple[Share, ...]:
    """The share of each level; or of each value in ``at``, which holds them all.

    >>> yes_or_no = Sample(np.array([0.0, 1]), np.array([90.0, 10]), np.array([90.0, 10]))
    >>> [round(limit, 3) for limit in astuple(shares_of(yes_or_no, 0.95)[1])]
    [1.0, 0.1, 0.055, 0.174]
    """
    values = levels.values if at is None else at
    if simultaneous and values.size > 2:
        # Sidak's rule. Two levels need none, since one's share fixes the other's.
        confidence **= 1 / values.size
    places = values.searchsorted(levels.values)
    shares = sum_by(places, levels.weights, values.size) / levels.total
    squares = sum_by(places, levels.squares, values.size) / levels.total**2
    # The variance over that of one observation: 1 / N, unless weights make some levels noisier than others.
    variance = (1 - shares) ** 2 * squares + shares**2 * (squares.sum() - squares)
    binomial = shares * (1 - shares)
    inverse_size = np.divide(variance, binomial, out=np.full(values.size, 1 / levels.size), where=binomial > 1e-12)
    low, high = wilson_limits(shares, inverse_size, confidence)
    return tuple(Share(*row) for row in np.column_stack((values + 0.0, shares, low, high)).tolist())


def wilson_limits(shares: Any, inverse_size: Any, confidence: float) -> tuple[Any, Any]:
    """The score interval of shares that were each found among 1 / ``inverse_size`` observations."""
    pull = NormalDist().inv_cdf((1 + confidence) / 2) ** 2 * inverse_size
    middle, half = (shares + pull / 2) / (1 + pull), np.sqrt(pull * (shares * (1 - shares) + pull / 4)) / (1 + pull)
    return np.clip(middle - half, 0, shares), np.clip(middle + half, shares, 1)


def share_differences(first: Sample, second: Sample, confidence: float, simultaneous: bool) -> Floats:
    """Rows of the levels, the first scale's shares less the second's, and the limits of Newcombe's interval."""
    x = np.union1d(first.values, second.values)
    shares = (shares_of(one, confidence, x, simultaneous=simultaneous) for one in (first, second))
    ours, theirs = (np.array([astuple(share) for share in each]).T for each in shares)
    below, above = (np.hypot(ours[side] - ours[1], theirs[5 - side] - theirs[1]) for side in (2, 3))
    return np.array([x, ours[1] - theirs[1], ours[1] - theirs[1] - below, ours[1] - theirs[1] + above])


def modes(levels: Sample, least: float) -> Maxima:
    """The levels whose share rises above the valleys beside them by ``least`` of itself."""
    # A circle is cut at its rarest level, where no peak is cut in two.
    order = np.roll(np.arange(levels.values.size), -int(levels.weights.argmin()) * levels.boundary.periodic)
    places, shares = np.arange(order.size + 2.0), np.pad(levels.weights[order] / levels.total, 1)
    found, heights, rises, _ = find_peaks(places, shares, lambda at: np.interp(at, places, shares), least)
    values = levels.values[order[np.rint(found).astype(np.intp) - 1]]
    return np.column_stack((values, heights, rises, heights))[values.argsort()]
