"""Whether a rate falls towards the window's end only because some trials were over by then."""

import numpy as np

from kde_core.arrays import Floats
from kde_core.evidence.response.raster import BinnedTrials
from kde_core.evidence.response.segments import BURST, Segmenter, Span
from kde_core.numerics.grids import sum_by

# These are set by judgement. They trade suppression that is missed against endings that pass for it.
_LEAST_EVENTS = 4  # In a usual trial. With fewer, the last one says little about its end.
_LEAST_IN_FALL = 3  # Events in its second half. Without them the cell has fallen silent, in all trials at once.
_TAIL = 0.1  # The last share of the window. Trials of many lengths leave it under
_DIES_OUT = 0.3  # this share of the usual rate, and trials of a few lengths under
_THINS_OUT = 0.7  # this one.
_NEEDED = -1.0, 3.0  # The log likelihood ratio that shows endings in these two cases: few real rates just die out.


def ends_early(segmenter: Segmenter, parts: list[Span]) -> bool:
    """Whether the trials that still have an event to come keep their rate while the pooled one falls.

    If the cell slows down, the events before each trial's last one thin out too. If trials end, they do not. So those
    events are put to both shapes: the pooled segments, and the same with the last fall below the first one filled in.

    Args:
        parts: Segments that cover the window, of which the first has the usual rate.
    """
    pooled = np.array([segmenter.rate([part]) for part in parts])
    fall = int(np.flatnonzero(pooled >= pooled[0])[-1]) + 1
    size = segmenter.binned.size
    tail = segmenter.rate([(int((1 - _TAIL) * size), size)])
    if fall == len(parts) or tail > _THINS_OUT * pooled[0]:
        return False
    if segmenter.held([((parts[fall][0] + size) // 2, size)])[0] < _LEAST_IN_FALL:
        return False
    if segmenter.binned.times.size < _LEAST_EVENTS * segmenter.binned.rows.size:
        return False
    cut, filled = segmenter.binned.until_last_events(), np.where(np.arange(len(parts)) < fall, pooled, pooled[0])
    ratio = (_likelihood(cut, parts, filled) - _likelihood(cut, parts, pooled)) / segmenter.dispersion(BURST)
    return bool(ratio > _NEEDED[int(tail > _DIES_OUT * pooled[0])])


def _likelihood(binned: BinnedTrials, parts: list[Span], rates: Floats) -> float:
    """The log likelihood of the event times given each trial's count, so that its gain does not matter."""
    assert binned.recorded is not None
    edges = np.array([0, *(end for _, end in parts)])
    running = np.append(0, (rates * np.diff(edges)).cumsum())
    expected = np.diff(np.interp(binned.recorded, edges, running))[:, 0]
    counts = sum_by(binned.trial, None, expected.size)
    heights = rates[edges.searchsorted(binned.times, "right") - 1]
    return float(np.log(heights + 1e-300).sum() - counts @ np.log(expected + 1e-300))
