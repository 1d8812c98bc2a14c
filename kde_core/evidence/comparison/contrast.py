"""The difference of two groups' means, with Student's t: for units that are paired, apart, or some of each."""

from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.numerics.student import student_limit, student_tails
from kde_core.observations.replicates import LEAST_SUBJECTS

FEWEST = 2
"""So many units of a group, or so many pairs, show a variance."""
_TINY = 1e-300


class Side(NamedTuple):
    """One group's units, as rows.

    Attributes:
        features: A column for each number that is compared.
        weights: How much each row counts in the mean.
        units: How many independent units each row stands for.
        owners: A number for each row, which pairs it with the other group's row of that number; None if none do.
    """

    features: Floats
    weights: Floats
    units: Floats
    owners: Indices | None = None

    def take(self, rows: Any) -> "Side":
        """Some of the rows, without their owners."""
        return Side(self.features[rows], self.weights[rows], self.units[rows])


class Contrast(NamedTuple):
    """For each feature an estimate, its variance, and the degrees of freedom of that."""

    estimate: Floats
    variance: Floats
    freedom: Floats

    @property
    def scores(self) -> Floats:
        """Student's t."""
        return np.asarray(self.estimate / np.sqrt(self.variance + _TINY)).clip(-1e100, 1e100)

    @property
    def p_values(self) -> Floats:
        """Two-sided, against there being no difference."""
        return student_tails(self.scores, self.freedom)

    def interval(self, level: float) -> tuple[float, float]:
        """The confidence interval of the first feature."""
        half = student_limit(level, float(self.freedom[0])) * float(self.variance[0]) ** 0.5
        return float(self.estimate[0]) - half, float(self.estimate[0]) + half


def contrast(first: Side, second: Side, grain: Any = 0.0, *, alike: bool = False) -> Contrast:
    """The first group's means less the second's: by the paired t-test, by Welch's, or by both together.

    Args:
        grain: The variance that coarse values add to a unit. A few such units may agree exactly by chance.
        alike: Whether the units vary alike if the groups do not differ. Their variances are then pooled.

    >>> before, after = (Side(np.c_[x], np.ones(3), np.ones(3), np.arange(3)) for x in ([5.0, 9, 7], [4.0, 6, 5]))
    >>> contrast(before, after).p_values.round(3).tolist()
    [0.074]
    """
    if first.owners is None or second.owners is None:
        return _apart(first, second, grain, alike)
    ours, theirs = np.isin(first.owners, second.owners), np.isin(second.owners, first.owners)
    pairs, singles = np.count_nonzero(ours), min(np.count_nonzero(~ours), np.count_nonzero(~theirs))
    if pairs < LEAST_SUBJECTS and (pairs < FEWEST or singles):
        return _apart(first, second, grain, alike)
    paired = _paired(first.take(ours), second.take(theirs), grain)
    if not singles:
        return paired
    # The others may be too few to show their own variance, so that is taken from all units.
    whole, rest = _apart(first, second, grain, alike), (first.take(~ours), second.take(~theirs))
    fewer = sum(1 / side.units.sum() for side in rest) / sum(1 / side.units.sum() for side in (first, second))
    estimate = _influences(rest[0])[0] - _influences(rest[1])[0]
    return _joined(paired, Contrast(estimate, whole.variance * fewer, whole.freedom))


def _influences(side: Side) -> tuple[Floats, Floats, float]:
    """The means; each row's part in their errors; and the degrees of freedom, which uneven weights lessen."""
    shares = side.weights / side.weights.sum()
    each = shares / side.units
    means = shares @ side.features
    # A unit draws the mean towards itself, which shrinks its residual by its share.
    influences = (side.features - means) * np.sqrt(shares * each / np.maximum(1 - each, 1e-9))[:, None]
    return means, influences, max(float((shares @ each) ** 2 / ((shares * each) @ each**2)) - 1, 1.0)


def _least_variance(grain: Any, side: Side) -> Any:
    """The grain bounds the variance of the mean of the fewest units, and fades as more show their own."""
    return grain * LEAST_SUBJECTS / side.units.sum() ** 2


def _paired(first: Side, second: Side, grain: Any) -> Contrast:
    """The rows of both groups are in the order of their owners."""
    (ours, our_parts, our_freedom), (theirs, their_parts, their_freedom) = _influences(first), _influences(second)
    variance = np.maximum(((our_parts - their_parts) ** 2).sum(axis=0), 2 * _least_variance(grain, first))
    return Contrast(ours - theirs, variance, np.full(ours.size, min(our_freedom, their_freedom)))


def _apart(first: Side, second: Side, grain: Any, alike: bool) -> Contrast:
    means, variances, freedoms = [], [], []
    for side in (first, second):
        mean, influences, freedom = _influences(side)
        means.append(mean)
        variances.append(np.maximum((influences**2).sum(axis=0), _least_variance(grain, side)) + _TINY)
        freedoms.append(freedom)
    estimate, degrees = means[0] - means[1], np.array(freedoms)
    if not alike:
        return Contrast(estimate, variances[0] + variances[1], _satterthwaite(np.array(variances), degrees[:, None]))
    sizes = degrees + 1
    pooled = (degrees * sizes) @ np.array(variances) / degrees.sum()
    return Contrast(estimate, pooled * (1 / sizes).sum(), np.full(estimate.size, degrees.sum()))


def _joined(*parts: Contrast) -> Contrast:
    """Independent estimates, each weighted by its precision. Meier's term allows for the noise in those weights."""
    estimates, variances, freedoms = (np.array(each) for each in zip(*parts, strict=True))
    precisions = 1 / (variances + _TINY)
    shares = precisions / precisions.sum(axis=0)
    inflation = 1 + 4 * (shares * (1 - shares) / freedoms).sum(axis=0)
    return Contrast(
        (shares * estimates).sum(axis=0), inflation / precisions.sum(axis=0), _satterthwaite(shares, freedoms)
    )


def _satterthwaite(variances: Floats, freedoms: Floats) -> Floats:
    """The degrees of freedom of a sum of estimated variances."""
    shares = variances / variances.sum(axis=0)
    return np.asarray(1 / (shares**2 / freedoms).sum(axis=0))
