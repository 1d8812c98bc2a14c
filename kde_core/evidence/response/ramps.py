"""Ramps: a rate that is level, then moves along a straight line, and is level again. A step is a ramp of no length."""

from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats

_LEAST_EVENTS = 0.2  # That either level gives over all cells. With a rate of 0, one stray event would decide.
_INSTANT = 1e-9  # The length of a step.


@dataclass(frozen=True, eq=False)
class Ramps:
    """Ramps with given starts and ends, each with the two levels that fit some counts best.

    Attributes:
        first: The rate up to each start; ``last`` is the rate from each end on.
        likelihood: The Poisson log likelihood of each, up to a term that depends on the counts alone.
    """

    starts: Floats
    ends: Floats
    first: Floats
    last: Floats
    likelihood: Floats

    def rates(self, place: int, times: Floats) -> Floats:
        """The rate of one ramp at some times."""
        corners = self.starts[place], self.ends[place] + _INSTANT
        return np.asarray(np.interp(times, corners, (self.first[place], self.last[place])))


def fit_ramps(edges: Floats, counts: Floats, exposure: Floats, starts: Floats, ends: Floats) -> Ramps:
    """Fit a ramp for each start and end to the counts in the cells between the edges.

    The levels come from least squares and one step of Fisher's scoring, which is near the likelihood's maximum.
    Any leading axes of the arrays hold separate sets of counts.

    >>> counts = np.array([10.0, 10, 20, 40, 50])
    >>> ramps = fit_ramps(np.arange(6.0), counts, np.ones(5), np.array([1.0, 2]), np.array([4.0, 4]))
    >>> best = ramps.likelihood.argmax()
    >>> int(ramps.starts[best]), round(ramps.first[best]), round(ramps.last[best])
    (2, 10, 50)
    """
    middles = (edges[..., 1:] + edges[..., :-1]) / 2
    progress = (middles[..., None] - starts[..., None, :]) / (ends - starts + _INSTANT)[..., None, :]
    progress = np.minimum(np.maximum(progress, 0, out=progress), 1, out=progress)
    squares = progress * progress
    least = _LEAST_EVENTS / np.maximum(exposure.sum(axis=-1)[..., None, None], 1)
    counts, exposure = counts[..., None, :], exposure[..., None, :]
    both = np.concatenate((exposure, counts), axis=-2)
    first, last = _levels(both.sum(axis=-1, keepdims=True), both @ progress, exposure @ squares, least)
    # A count's variance is its mean, so each cell now weighs as the inverse of its fitted rate.
    weights = 1 / (first + (last - first) * progress)
    first, last = _levels(both @ weights, both @ (weights * progress), exposure @ (weights * squares), least)
    rates = first + (last - first) * progress
    likelihood = counts @ np.log(rates) - exposure @ rates
    return Ramps(starts, ends, first[..., 0, :], last[..., 0, :], likelihood[..., 0, :])


def _levels(sums: Floats, moments: Floats, squares: Floats, least: Floats) -> tuple[Floats, Floats]:
    """The two ends of the line of least squares, from the weighted sums of exposure and counts and their moments."""
    exposure, count = sums[..., :1, :] + 1e-300, sums[..., 1:, :]
    centre = moments[..., :1, :] / exposure
    rise = (moments[..., 1:, :] - centre * count) / (squares - centre * moments[..., :1, :] + 1e-9 * exposure)
    first = count / exposure - rise * centre
    return np.maximum(first, least), np.maximum(first + rise, least)
