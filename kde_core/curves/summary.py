"""The data's own quantiles. Those of a curve lie further out, since smoothing spreads the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.observations.censoring import CensoredShare, Censoring, Weighted
from kde_core.observations.dataset import Dataset

QUARTERS = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True)
class Summary:
    """The data in a few numbers, without any smoothing. With detection limits they are Kaplan-Meier estimates.

    Attributes:
        n: The number of values, limits included.
        median: Infinite if it lies beyond a limit, as for ``quantile``; NaN for data that go all round a circle.
        quartiles: The lower and the upper one.
    """

    n: int
    median: Any
    quartiles: tuple[Any, Any]


def data_quantiles(dataset: Dataset, shares: Floats, cut: float | None = None) -> Floats:
    """Between neighbouring values as NumPy's are, with counts as so many rows. A circle is opened at the ``cut``.

    With detection limits each is a measured value, or infinite if it lies beyond them all.
    """
    rows = dataset.rows
    if rows.limits.size:
        return rows.quantiles(shares)
    values, weights = rows.measured
    turned = values if cut is None else dataset.boundary.turned(values, cut)
    return dataset.axis.wrap(_interpolated(Weighted(turned, weights), shares * (dataset.n - 1), dataset.n))


def _interpolated(rows: Weighted, ranks: Floats, size: int) -> Floats:
    places = np.array([np.floor(ranks), np.minimum(np.floor(ranks) + 1, size - 1)])
    if rows.weights is None:
        wanted = places.astype(np.intp)
        lower, upper = np.partition(rows.values, wanted.ravel())[wanted]
    else:
        ordered = rows.ascending()
        below = ordered.sizes.cumsum() * (size / ordered.sizes.sum())
        lower, upper = ordered.values.take(below.searchsorted(places + 0.5), mode="clip")
    return np.asarray(lower + (upper - lower) * (ranks % 1))


def unseen_share(rows: Censoring, end: float) -> CensoredShare:
    """What lies past all measured values towards an infinite end, and the nearest limit that it is known to pass."""
    sign, side, limits = (-1, "below", rows.below.values) if end < 0 else (1, "above", rows.above.values)
    outermost = float((sign * rows.measured.values).max())
    passed = (sign * limits)[sign * limits >= outermost]
    limit = sign * float(passed.min() if passed.size else outermost)
    return CensoredShare(side, limit, float(rows.masses[0 if end < 0 else -1] / rows.masses.sum()))
