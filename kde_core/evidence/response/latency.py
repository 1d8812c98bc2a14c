"""When the first change after the onset begins, whether it is abrupt or gradual."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from kde_core.evidence.response.ramps import fit_ramps
from kde_core.evidence.response.segments import FINE

Cells = Callable[[Floats], tuple[Floats, Floats]]
"""Gives the events and the exposure between edges, for a row of edges for each set of trials."""

STARTS = 32  # The candidates for the start in one pass.
_NARROW = 0.15  # Of the time after the onset. An interval wider than both this and the latency gives no latency.
_PASSES = 3  # Each looks more closely at the starts that the last left in question.
_IN_QUESTION = 7.0  # A start is, if its log likelihood is within this of the best: a chance of about 0.001.
_LATER_CELLS = np.geomspace(0.02, 1, 10)  # Their ends, as shares of the time that follows the last candidate.
_LENGTHS = np.append(0, np.geomspace(1 / 64, 1, 11))  # Of ramps, as shares of the time from their start to the horizon.
_ABRUPT = 0.5  # The prior chance of a step. All other lengths share the rest.


class Starts(NamedTuple):
    """For each set of trials, the time in bins at which a change begins, and the limits of its interval."""

    time: Floats
    low: Floats
    high: Floats

    def are_narrow(self, onset: int, size: int) -> NDArray[np.bool_]:
        """Whether each interval is narrow enough for its time to be given as a latency."""
        return np.asarray(self.high - self.low <= np.maximum(self.time - onset, _NARROW * (size - onset)))

    def widened(self, onset: int, step: float) -> "Starts":
        """Rounding may have moved every event by half a ``step``, and counting by a fine cell."""
        slack = step / 2 + 1 / FINE
        return Starts(self.time, np.maximum(self.low - slack, onset), self.high + slack)


class RampSearch(NamedTuple):
    """Where to look for the starts of changes, in one or more sets of trials.

    Attributes:
        first: The bin from which the rate is at its baseline, up to the ``onset``.
        horizons: For each set, the end of the first stretch that differs from the baseline; ``signs``, which way.
        dispersion: The variance of a count over that of a Poisson count.
    """

    cells: Cells
    first: int
    onset: int
    horizons: Floats
    signs: Floats
    dispersion: float


def first_changes(search: RampSearch, level: float, candidates: int = STARTS) -> Starts:
    """The start of the ramp that best explains the events up to each horizon.

    The estimate is the median of the likelihood, averaged over the lengths of ramps. The interval holds every start
    that is likely enough with some length, so a rise that may be gradual widens it towards the onset.
    """
    low, high = np.full(search.horizons.size, float(search.onset)), search.horizons
    for _ in range(_PASSES):
        step = (high - low) / candidates
        starts = low[:, None] + step[:, None] * np.arange(candidates)
        likelihood = _likelihood(search, starts, step)
        earliest, latest = _ends_of(likelihood.max(axis=-1) >= -_IN_QUESTION, starts)
        earliest, latest = np.maximum(earliest - step, search.onset), np.minimum(latest + step, search.horizons)
        closer = (latest - earliest <= (high - low) / 2) & (step * FINE >= 1)
        if not closer.any():
            break
        low, high = np.where(closer, earliest, low), np.where(closer, latest, high)
    prior = np.where(_LENGTHS > 0, (1 - _ABRUPT) / (_LENGTHS.size - 1), _ABRUPT)
    chances = np.exp(likelihood) @ prior
    below = chances.cumsum(axis=1) - chances / 2
    time = np.array(
        [np.interp(total / 2, *own) for total, *own in zip(chances.sum(axis=1), below, starts, strict=True)]
    )
    # A drop of d has the chance exp(-d) on one side. A step's likelihood is jagged and has that chance on both sides.
    drops = np.where(_LENGTHS > 0, math.log(1 - level), math.log(1 - math.sqrt(level)))
    earliest, latest = _ends_of((likelihood - drops).max(axis=-1) >= 0, starts)
    return Starts(time, np.maximum(np.minimum(earliest - step, time), search.onset), np.maximum(latest + step, time))


def _ends_of(kept: NDArray[np.bool_], starts: Floats) -> tuple[Floats, Floats]:
    """In each row, the first and the last start that is kept."""
    return starts.min(axis=1, where=kept, initial=np.inf), starts.max(axis=1, where=kept, initial=-np.inf)


def _likelihood(search: RampSearch, starts: Floats, step: Floats) -> Floats:
    """The log likelihood of each set, start and length, less the greatest of the set."""
    last, horizons = starts[:, -1:] + step[:, None], search.horizons[:, None]
    edges = np.hstack((np.full_like(last, search.first), starts, last, last + _LATER_CELLS * (horizons - last)))
    ends = starts[..., None] + _LENGTHS * (horizons - starts)[..., None]
    ramps = fit_ramps(edges, *search.cells(edges), starts.repeat(_LENGTHS.size, axis=1), ends.reshape(len(ends), -1))
    is_right_way = search.signs[:, None] * (ramps.last - ramps.first) > 0
    likelihood = np.where(is_right_way, ramps.likelihood, ramps.likelihood.min(axis=1, keepdims=True))
    return np.asarray((likelihood - likelihood.max(axis=1, keepdims=True)).reshape(ends.shape) / search.dispersion)
