"""When the first change after the onset begins, whether it is abrupt or gradual."""

import math
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats
from kde_core.evidence.response.ramps import fit_ramps
from kde_core.evidence.response.segments import BURST, FINE, Segmenter, Span

_STARTS = 32  # The candidates for the start in one pass.
_PASSES = 3  # Each looks more closely at the starts that the last left in question.
_IN_QUESTION = 7.0  # A start is, if its log likelihood is within this of the best: a chance of about 0.001.
_LATER_CELLS = np.geomspace(0.02, 1, 10)  # Their ends, as shares of the time that follows the last candidate.
_LENGTHS = np.append(0, np.geomspace(1 / 64, 1, 11))  # Of ramps, as shares of the time from their start to the horizon.
_ABRUPT = 0.5  # The prior chance of a step. All other lengths share the rest.


class Start(NamedTuple):
    """The time at which a change begins, and the limits of its interval."""

    time: float
    low: float
    high: float


def first_change(segmenter: Segmenter, first: int, span: Span, sign: int, level: float) -> Start:
    """The start, in bins, of the ramp that best explains the events from bin ``first`` to the end of a span.

    The estimate is the median of the likelihood, averaged over the lengths of ramps. The interval holds every start
    that is likely enough with some length, so a rise that may be gradual widens it towards the onset.

    Args:
        span: From the onset to the end of the first segment that differs from the baseline.
        sign: The direction in which that differs.
    """
    low, high = map(float, span)
    for _ in range(_PASSES):
        starts, step = np.linspace(low, high, _STARTS, endpoint=False, retstep=True)
        likelihood = _likelihood(segmenter, first, starts, step, span[1], sign)
        profile = likelihood.max(axis=1)
        earliest, latest = starts[profile >= -_IN_QUESTION][[0, -1]]
        low, high = max(earliest - step, span[0]), min(latest + step, span[1])
        if high - low > _STARTS * step / 2 or step * FINE < 1:
            break
    prior = np.where(_LENGTHS > 0, (1 - _ABRUPT) / (_LENGTHS.size - 1), _ABRUPT)
    chances = np.exp(likelihood) @ prior
    time = float(np.interp(chances.sum() / 2, chances.cumsum() - chances / 2, starts))
    # A drop of d has the chance exp(-d) on one side. A step's likelihood is jagged and has that chance on both sides.
    drops = np.where(_LENGTHS > 0, math.log(1 - level), math.log(1 - math.sqrt(level)))
    earliest, latest = starts[(likelihood >= drops).any(axis=1)][[0, -1]]
    return Start(time, max(min(earliest - step, time), span[0]), max(latest + step, time))


def _likelihood(segmenter: Segmenter, first: int, starts: Floats, step: float, horizon: int, sign: int) -> Floats:
    """The log likelihood of each start and length, less the greatest."""
    last = starts[-1] + step
    edges = np.concatenate(([first], starts, [last], last + _LATER_CELLS * (horizon - last)))
    ends = starts[:, None] + _LENGTHS * (horizon - starts[:, None])
    ramps = fit_ramps(edges, *segmenter.cells(edges), starts.repeat(_LENGTHS.size), ends.ravel())
    likelihood = np.where(sign * (ramps.last - ramps.first) > 0, ramps.likelihood, ramps.likelihood.min())
    return np.asarray((likelihood - likelihood.max()).reshape(ends.shape) / segmenter.dispersion(BURST))
