"""Groups that were rounded unlike, put on the coarsest of their lattices, so that the rounding is no difference."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.evidence.comparison.tally import Ranked
from kde_core.observations.dataset import Dataset

_UNLIKE = 1.2  # Steps that differ by less than this factor are estimates of the same one.
_OFF = 0.1  # Of a step. Values further than this from a point of the lattice are not on it.
_EVIDENT = 2.5  # Standard errors. A lesser difference in rounding is lost among all that the test looks at.
_MOST_STRAYS = 0.1  # The share of a rounded group's values that may be off its lattice.
_LEAST_LEVELS = 4  # Fewer levels may lie far apart by choice, as the ends and the middle of a scale do.


class Rounding(NamedTuple):
    """The multiples of a step, counted from an origin."""

    step: float
    origin: float

    def strays(self, values: Floats) -> Floats:
        """1 for each value that is not on the lattice, and else 0."""
        places = (values - self.origin) / self.step
        return (np.abs(places - np.rint(places)) > _OFF).astype(np.float64)

    def tells_apart(self, groups: Sequence[Ranked]) -> bool:
        """Whether some groups have evidently more of their values on the lattice than others."""
        sizes = np.array([group.size for group in groups])
        strays = np.array([self.strays(group.values) @ group.counts for group in groups])
        share = strays.sum() / sizes.sum()
        chi_square = ((strays - share * sizes) ** 2 / sizes).sum() / (share * (1 - share) or np.inf)
        return bool(chi_square > _EVIDENT**2 * (len(groups) - 1))

    def rounded(self, values: Floats, own_step: float) -> tuple[Indices, Floats, Floats]:
        """The parts of values that are rounded to it: whose each is, where it goes, and its share of the whole.

        A value stands for its own rounding cell, which may lie across the border of two cells of the lattice.

        >>> [each.tolist() for each in Rounding(1.0, 0.0).rounded(np.array([0.25, 0.5]), 0.25)]
        [[0, 1, 1], [0.0, 0.0, 1.0], [1.0, 0.5, 0.5]]
        """
        places = (values - self.origin) / self.step
        lower, width = np.floor(places), own_step / self.step if self.strays(values).any() else 0.0
        upwards = ((places - lower - 0.5) / np.clip(width, 1e-6, 1) + 0.5).clip(0, 1).round(6)
        shares = np.column_stack((1 - upwards, upwards)).ravel()
        parts = np.flatnonzero(shares)
        return parts // 2, self.origin + self.step * (lower[parts // 2] + parts % 2), shares[parts]


def lattice_of(dataset: Dataset, values: Floats, counts: Floats) -> Rounding | None:
    """The coarsest lattice to which a group's distinct values were rounded or heaped, if there is one."""
    if (data := dataset.observations) is None or values.size < _LEAST_LEVELS:
        return None
    lattice = Rounding(data.ties.heaped[1] if data.ties.heaped else data.ties.rounding, float(values[counts.argmax()]))
    if not lattice.step:
        return None
    return lattice if data.ties.heaped or lattice.strays(values) @ counts <= _MOST_STRAYS * counts.sum() else None


def common_lattice(lattices: Sequence[Rounding | None]) -> Rounding | None:
    """The coarsest of the groups' lattices; None if they are rounded alike."""
    steps = [lattice.step if lattice else 0.0 for lattice in lattices]
    return lattices[int(np.argmax(steps))] if max(steps) > _UNLIKE * min(steps) else None
