"""The area that two densities share, and a confidence interval for it."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.estimators.estimate import Fit
from kde_core.evidence.comparison.tally import Tally
from kde_core.numerics.student import student_limit
from kde_core.observations.censoring import drawn_range
from kde_core.observations.dataset import Dataset

DRAWS = 200
_WIDTH = 0.4  # Of the smoothing that tells which group is higher: a share of the data, times N^(1/3).
_CLEAR = 2.5  # Standard errors from which a smoothed difference is taken at face value.


def shared_area(first: Fit, second: Fit) -> float:
    """The integral of the lower of two curves of unit area, and the lesser share of each point mass.

    Past the inner of their detection limits, it is the lesser of their whole shares there.
    """
    fits, masses = (first, second), (_masses(first), _masses(second))
    low, high = drawn_range(first.dataset.censored + second.dataset.censored)
    x, values = distinct_values(np.append(first.estimate.x, second.estimate.x)), sorted({*masses[0], *masses[1]})
    middles, parts = (x[1:] + x[:-1]) / 2, []
    places = np.append(first.dataset.axis.from_analysis(middles), values)
    for fit, own in zip(fits, masses, strict=True):
        strips = np.interp(middles, fit.estimate.x, fit.estimate.y, 0, 0) * np.diff(x) * (1 - sum(own.values()))
        # A value may be frequent in both groups, and yet have been kept apart in only one.
        piles = [own.get(value) or (_share_at(fit, value) if low <= value <= high else 0) for value in values]
        shares = np.append(strips, piles)
        parts.append(
            np.append(
                shares * ((places >= low) & (places <= high)), [shares @ (places < low), shares @ (places > high)]
            )
        )
    return min(float(np.minimum(*parts).sum()), 1.0)


def shared_levels(first: Dataset, second: Dataset) -> float:
    """The sum, over the levels of two scales, of the lesser share."""
    ours, theirs = first.levels, second.levels
    assert ours is not None and theirs is not None
    _, here, there = np.intersect1d(ours.values, theirs.values, assume_unique=True, return_indices=True)
    lesser = np.minimum(ours.weights[here] / ours.total, theirs.weights[there] / theirs.total)
    return min(float(lesser.sum()), 1.0)


def _masses(fit: Fit) -> dict[float, float]:
    """The shares that lie outside the curve, by value; a censored one lies at infinity."""
    data = fit.dataset.observations
    assert data is not None
    beyond = {{"below": -np.inf, "at": 0.0, "above": np.inf}[each.side]: each.share for each in fit.dataset.censored}
    return {mass.value: mass.share for mass in data.ties.point_masses} | beyond


def _share_at(fit: Fit, value: float) -> float:
    data = fit.dataset.observations
    assert data is not None
    share = np.average(np.abs(data.values - value) <= 1e-9 * abs(value), weights=data.weights)
    return float(share) * fit.dataset.measured_share


class OverlapLimits(NamedTuple):
    """What the counts say of the true overlap, whatever the curves: an estimate, its lower margin, an upper limit."""

    counted: float
    margin: float
    high: float

    def around(self, overlap: float) -> tuple[float, float]:
        """The interval, which also holds the overlap of the curves."""
        return max(min(self.counted, overlap) - self.margin, 0.0), min(max(self.high, overlap), 1.0)


def overlap_limits(tally: Tally, level: float, normals: Floats) -> OverlapLimits:
    """Limits for the true overlap of two groups. ``normals`` has a row of standard normal values for each draw.

    One less the overlap is the excess share of the first group where it is the higher. Choosing that region from the
    data overstates the excess, most of all for equal groups. So the upper limit allows for as much as the choice gains
    in draws of the noise, and the lower limit allows for none.
    """
    cells, ranks = tally.starts.size, tally.ranks
    difference, covariance = _noise(tally)
    totals = tally.sums.sum(axis=1)
    width = _WIDTH * float((1 / totals).sum()) ** (1 / 3)
    kernel = np.exp(-0.5 * ((ranks - ranks[:, None]) / width) ** 2)
    smoothed = kernel @ difference
    region = smoothed > 0
    excess, error = float(difference @ region), float(max(region @ covariance @ region, 0)) ** 0.5
    root = np.linalg.cholesky(covariance + np.eye(cells) * (1e-9 * covariance.trace() + 1e-300))
    noise = normals[:, :cells] @ root.T
    clear = smoothed * (smoothed**2 > _CLEAR**2 * ((kernel @ root) ** 2).sum(axis=1))
    blurred = noise @ kernel
    gains = [(noise * (blurred + sign * clear > 0)).sum(axis=1) for sign in (1, -1)]
    few = tally.replicates is not None
    quantile = student_limit(level, round(tally.sizes.min()) - 1) if few else NormalDist().inv_cdf((1 + level) / 2)
    # Groups that lie apart show no noise, though a few more values might have fallen together.
    unseen = quantile**2 / 2 / float(totals.min())
    high = 1 - excess + float(np.mean(gains) + quantile * np.std(gains)) + unseen * excess
    return OverlapLimits(1 - excess, quantile * error, high)


def _noise(tally: Tally) -> tuple[Floats, Floats]:
    """The first group's shares of the cells less the second's, and their covariance."""
    totals = tally.sums.sum(axis=1)
    shares = tally.sums / totals[:, None]
    difference = shares[0] - shares[1]
    if not (tally.events or tally.replicates):
        # Each value lies in one cell, so a group's counts are multinomial.
        scaled = shares / (totals[:, None] - 1)
        return difference, (np.diag(scaled.sum(axis=0)) - scaled.T @ shares) * tally.effect
    parts = []
    for sign, members, size, own, total in zip((1, -1), tally.members, tally.sizes, shares, totals, strict=True):
        residuals = tally.counts - np.outer(tally.counts.sum(axis=1), own)
        parts.append(sign * residuals * (members / total * (size / (size - 1)) ** 0.5)[:, None])
    # A row is in one group, but the two rows of a subject vary together.
    influences = parts[0] + parts[1]
    if tally.replicates:
        rows, owners = influences, np.unique(tally.replicates.owners, return_inverse=True)[1]
        influences = np.zeros((owners.max() + 1, difference.size))
        np.add.at(influences, owners, rows)
    return difference, influences.T @ influences * tally.effect
