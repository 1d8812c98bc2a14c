"""A weighted sample as equally weighted points."""

from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.sample import Sample

_MOST_POINTS = 1 << 16  # Set by judgement: more take longer, and place a jump more finely.
_CELLS_PER_PILOT = 32  # As many as in `Method.fit`, which merged the points.


@dataclass(frozen=True, eq=False)
class Ranks:
    """Evenly spaced quantiles of a sample. For plain observations these are the values themselves.

    Attributes:
        size: The effective number of observations that the points stand for.
    """

    values: Floats
    size: float
    boundary: Boundary
    floor: float

    @classmethod
    def of(cls, sample: Sample, pilot: float) -> "Ranks":
        """A point that stands for several observations is spread over the small cell that they came from."""
        values, size = sample.values, sample.size
        gaps = np.diff(values, prepend=-np.inf, append=np.inf)
        half = np.minimum(np.minimum(gaps[1:], gaps[:-1]), max(pilot / _CELLS_PER_PILOT, sample.floor)) / 2
        cumulative = np.cumsum(sample.weights)
        count = min(max(round(size), 2), _MOST_POINTS)
        shares = (np.arange(count) + 0.5) * (cumulative[-1] / count)
        index = np.searchsorted(cumulative[:-1], shares)
        spread = values[index] + half[index] * (1 - 2 * (cumulative[index] - shares) / sample.weights[index])
        return cls(np.maximum.accumulate(sample.boundary.clip(spread)), size, sample.boundary, sample.floor)
