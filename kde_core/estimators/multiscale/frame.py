"""The axis on which local estimators work: its unit is the step of their finest lattice."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.kernels import CUT
from kde_core.numerics.sample import Sample, run_starts

FINEST = 2.0
"""The narrowest width, in lattice steps. Rung ``r`` of the ladder has the width ``FINEST * 2 ** (r / 2)``."""

_LINEAR_RANGE = 2.0**43  # In steps. A float's 53 bits then leave 10 for a position within a step.
_NODES_PER_ISLAND = 40  # What a lone value adds to a lattice: the reach of its kernels on both sides.
# The rest are set by judgement, not fitted. They trade time and memory against the range of widths.
_TRIMMED_SHARE = 0.01  # Of the data at each end, which does not count towards their span.
_MOST_LEVELS = 36
_DEPTH = 3  # The pilot over the narrowest width.
_EASY_NODES = 30_000  # With one for each value, the most that widths under half the pilot may take.
_HARD_NODES = 400_000  # The most that any widths may take,
_HARD_NODES_PER_POINT = 20  # with so many more for each value,
_MOST_NODES = 1_500_000  # and never more than this.


@dataclass(frozen=True)
class Frame:
    """A change of unit, ``position = (value - origin) / step``, after which nothing depends on the data's unit.

    Beyond 2 ** 43 steps the axis turns logarithmic, so that lattice points stay exact around any outlier.

    Attributes:
        levels: The number of lattices, each with twice the step of the one before.
        boundary: The limits, as positions. A finite one is a node of every lattice.
    """

    origin: float
    step: float
    levels: int
    boundary: Boundary

    @classmethod
    def around(cls, sample: Sample, pilot: float) -> "Frame":
        """A frame whose widths run from about a third of the pilot to the span of the bulk of the data."""
        values = sample.values
        trimmed = max(_TRIMMED_SHARE, min(1 / 8, 3.5 / sample.size))
        first, middle, last = sample.quantiles(np.array([trimmed, 0.5, 1 - trimmed])).tolist()
        span = last - first or pilot
        widest = max(span, pilot)
        finest = _affordable(values, min(pilot, span / 8) / _DEPTH, pilot, widest)
        step = max(finest, sample.floor) / FINEST
        widest = min(max(widest, 4 * step), step * 2.0**_MOST_LEVELS)

        # A bound that no kernel reaches changes nothing, and would cost the lattice its precision.
        low, high = sample.boundary.low, sample.boundary.high
        near, far = 4 * CUT * widest, step * _LINEAR_RANGE / 2
        low = low if low > max(values[0] - near, middle - far) else -math.inf
        high = high if high < min(values[-1] + near, middle + far) else math.inf
        levels = math.ceil(math.log2(widest / step / FINEST))
        if math.isfinite(high - low):
            steps, most_levels = _divided((high - low) / step, (high - low) / max(sample.floor / FINEST, step / 2))
            return cls(low, (high - low) / steps, min(levels, most_levels), Boundary(0.0, steps))
        origin = low if math.isfinite(low) else high if math.isfinite(high) else middle
        return cls(origin, step, levels, Boundary(low - origin, high - origin))

    def notes(self, pilot: float) -> tuple[Note, ...]:
        """What to tell the user if the ladder had to start well above the pilot."""
        if self.step * FINEST < 2 * pilot:
            return ()
        text = f"The data vary on too many scales to resolve detail narrower than {self.step * FINEST:.3g}."
        return (Note("bandwidth", f"{text} If they span orders of magnitude, use a log axis."),)

    def positions(self, values: Floats) -> Floats:
        """Values in the data's unit, as positions."""
        positions = values - self.origin
        limit = self.step * _LINEAR_RANGE
        far = np.flatnonzero((positions > limit) | (positions < -limit))
        logarithms = 1 + np.log(np.abs(positions[far])) - math.log(limit)
        positions[far] = np.copysign(limit * logarithms, positions[far])
        positions /= self.step
        return positions

    def values(self, positions: Floats) -> Floats:
        """Positions, in the data's unit."""
        values: Floats = self.origin + np.clip(positions, -_LINEAR_RANGE, _LINEAR_RANGE) * self.unit(positions)
        return values

    def drawn(self, positions: Floats, boundary: Boundary) -> Floats:
        """Ascending positions as distinct values inside the bounds, with the frame's own bounds exact."""
        values = boundary.clip(self.values(positions))
        values[positions == self.boundary.high] = boundary.high
        return np.asarray(values[run_starts(values[1:] > values[:-1])])

    def unit(self, positions: Floats) -> Floats:
        """The length of one step at each position, in the data's unit."""
        unit = np.full(len(positions), self.step)
        far = np.flatnonzero(np.abs(positions) > _LINEAR_RANGE)
        unit[far] = np.exp(math.log(self.step) + np.abs(positions[far]) / _LINEAR_RANGE - 1)
        return unit

    def echoes(self, positions: Floats, widths: Floats | float, profile: Callable[[Floats], Floats]) -> Floats:
        """The sum, over each position's own images, of ``profile`` at the squared distance in widths."""
        total = np.zeros_like(positions)
        for image in self.boundary.images(positions, CUT * float(np.max(widths))):
            distance = np.abs(image - positions) / widths
            near = distance < 2 * CUT
            total[near] += profile(distance[near] ** 2)
        return total


def _divided(wanted: float, most: float) -> tuple[float, int]:
    """A number of steps near ``wanted`` that halves down to 3 or 4, and the number of lattices on the way."""
    halvings = max(math.floor(math.log2(wanted / 3)), 0)
    choices = [(3.0, halvings), (4.0, halvings), (3.0, halvings + 1)]
    allowed = [choice for choice in choices if choice[0] * 2 ** choice[1] <= most] or choices[:1]
    last, halvings = min(allowed, key=lambda choice: abs(math.log(choice[0] * 2 ** choice[1] / wanted)))
    return last * 2**halvings, halvings + 1


def _affordable(values: Floats, finest: float, pilot: float, widest: float) -> float:
    """The narrowest width whose lattices stay linear in the data. Only extreme data push it past half the pilot."""
    if values[-1] - values[0] < _EASY_NODES * finest / FINEST:
        return finest
    gaps = np.minimum(np.diff(values), _NODES_PER_ISLAND * widest / FINEST)
    hard = _HARD_NODES + _HARD_NODES_PER_POINT * len(values)
    while True:
        islands = gaps / (_NODES_PER_ISLAND * finest / FINEST)
        # Each level at which a gap is still open adds half an island of nodes to all finer levels.
        nodes = _NODES_PER_ISLAND * (np.minimum(islands, 1).sum() + np.log2(islands[islands > 1]).sum() / 2)
        if nodes <= (_EASY_NODES + len(values) if finest < pilot / 2 else hard) and nodes <= _MOST_NODES:
            return finest
        if finest >= pilot / 2 and hard >= _MOST_NODES:
            raise InputError(
                f"These data have too much fine detail for a local bandwidth: it would need over {_MOST_NODES:,} "
                'grid points. Use a shorter stretch, the fixed bandwidth ("shimazaki") or, for skewed data, a log axis.'
            )
        finest *= math.sqrt(2)
