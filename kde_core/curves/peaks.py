"""The peaks of a curve."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.numerics.sample import run_starts


@dataclass(frozen=True)
class Peak:
    """A local maximum.

    Attributes:
        position: Where it is, in the data's unit.
        height: The curve's value there.
        prominence: How far it rises above the highest valley that leads to a taller peak.
        share: The share of all data between the valleys on either side.
    """

    position: float
    height: float
    prominence: float
    share: float


def find_peaks(
    x: Floats, y: Floats, evaluate: Callable[[Floats], Floats], least: float
) -> tuple[Floats, Floats, Floats, Indices]:
    """Positions, heights and prominences of peaks that rise by ``least`` of their height, and the valleys between."""
    # Numerical ripple on a level stretch is no peak.
    levels = np.rint(y / y.max() * 1e9)
    starts = run_starts(levels[1:] != levels[:-1])
    padded = np.concatenate(([-1.0], levels[starts], [-1.0]))
    tops = np.flatnonzero((padded[1:-1] > padded[:-2]) & (padded[1:-1] > padded[2:]))
    firsts, lasts = starts[tops], np.append(starts[1:], y.size)[tops] - 1
    valleys = np.minimum.reduceat(y, np.concatenate(([0], firsts)))
    left = _bases(y[firsts].tolist(), valleys[:-1].tolist(), strict=False)
    right = _bases(y[firsts][::-1].tolist(), valleys[:0:-1].tolist(), strict=True)[::-1]
    # A peak at a bound has a valley on one side only.
    left, right = np.where(firsts == 0, right, left), np.where(lasts == y.size - 1, left, right)
    bases = np.maximum(left, right)
    real = (y[firsts] - bases > max(least, 1e-4) * y[firsts]) & (y[firsts] > 1e-5 * y.max())
    firsts, lasts, bases = firsts[real], lasts[real], bases[real]
    positions = (x[firsts] + x[lasts]) / 2
    span = np.maximum(x[np.minimum(lasts + 1, x.size - 1)] - positions, positions - x[np.maximum(firsts - 1, 0)])
    span = np.where(lasts - firsts > 1, 0.0, span)
    for _ in range(5):
        tried = (positions[:, None] + span[:, None] * np.array([0, -1, 1, -2, 2, -3, 3]) / 3).clip(x[0], x[-1])
        positions = tried[np.arange(positions.size), evaluate(tried.ravel()).reshape(tried.shape).argmax(axis=1)]
        span /= 3
    heights = evaluate(positions)
    between = [first + int(y[first:second].argmin()) for first, second in pairwise(firsts)]
    return positions, heights, heights - bases, np.array([0, *between, x.size - 1])


def _bases(heights: list[float], valleys: list[float], *, strict: bool) -> Floats:
    """For each peak, the lowest point between it and the last taller one; ``valleys`` precede their peaks."""
    bases: list[float] = []
    taller: list[tuple[float, float]] = []
    for height, valley in zip(heights, valleys, strict=True):
        while taller and (taller[-1][0] <= height if strict else taller[-1][0] < height):
            valley = min(valley, taller.pop()[1])
        taller.append((height, valley))
        bases.append(valley)
    return np.array(bases)
