"""Repeated rows: how many of the tied pairs are not chance, and so are no evidence.

The paper's cost leaves out each value's pair with itself. Rows that repeat one record are such pairs too. If they make
D pairs per row, the design effect, then N rows are worth N / D independent ones.
"""

import math

import numpy as np

from kde_core.arrays import Floats
from kde_core.numerics.grids import sum_by

_DIFFERENCE = np.array([1.0, -4, 6, -4, 1])
"""Takes out of a row of counts all that is a cubic, and leaves its noise."""
_NOISE = float(np.sum(np.correlate(_DIFFERENCE, _DIFFERENCE, "full") ** 2) / (_DIFFERENCE @ _DIFFERENCE) ** 2)
_SHOULDER = 3.0  # How many times the next count the neighbours of a true peak hold, at least.


def design_effect(steps: Floats, counts: Floats, most_errors: float = math.inf) -> float:
    """D for the counts of occupied cells that lie ``steps`` cells apart, up to that many standard errors above 1.

    Independent rows give counts whose variance is their mean, and repeats make it D times that. Measuring it by
    differences is the same as extrapolating the number of pairs 1 to 4 cells apart to 0, and counting the excess there.

    >>> counts = np.random.default_rng(0).poisson(20, 500).astype(float)
    >>> [round(design_effect(np.ones(499), times * counts)) for times in (1, 3)]
    [1, 3]
    """
    size = _DIFFERENCE.size
    places = np.concatenate(([0], np.clip(np.rint(steps), 0, size).cumsum())).astype(np.intp)
    cells = sum_by(places, counts, int(places[-1]) + 1)
    if cells.size < size:
        return 1.0
    # No window passes an end of the data, which may be a jump, or holds a narrow peak that lifts its shoulders.
    used = np.convolve(_peaks(cells), np.ones(size), "valid") == 0
    noise, means = np.convolve(cells, _DIFFERENCE, "valid")[used], np.convolve(cells, _DIFFERENCE**2, "valid")[used]
    if not means.any():
        return 1.0
    excess = float(noise @ noise / means.sum()) - 1
    error = math.sqrt(2 * _NOISE * float((cells[1:] * cells[:-1])[size // 2 :][: used.size] @ used))
    error /= float(means.sum() / (_DIFFERENCE @ _DIFFERENCE))
    # An excess fades out as it nears its standard error, so that most independent samples get exactly 1.
    return 1 + min(excess - error**2 / excess, most_errors * max(error, 1e-9)) if excess > error else 1.0


def _peaks(cells: Floats) -> Floats:
    """1 in the three cells of each peak whose shoulders stand well above what lies beyond them."""
    padded = np.pad(cells, 3)
    near = np.minimum(padded[2:-4], padded[4:-2])
    far = np.maximum.reduce([padded[:-6], padded[1:-5], padded[5:-1], padded[6:]])
    tops = (near > _SHOULDER * far) & (cells > _SHOULDER * near)
    return np.convolve(tops, np.ones(3), "same")


def record_sizes(counts: Floats, effect: float) -> Floats:
    """For each cell, the rows that one independent record has there: its whole count up to a cap that gives this D.

    >>> record_sizes(np.array([1.0, 2, 9]), 2.25).round(2).tolist()
    [1.0, 2.0, 2.44]
    """
    ordered = np.sort(counts)
    whole = np.cumsum(ordered**2) - ordered**2
    caps = (effect * counts.sum() - whole) / np.cumsum(ordered[::-1])[::-1]
    return np.minimum(counts, float(caps.max()))
