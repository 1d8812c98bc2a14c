"""Values or trials counted in cells that the pooled data choose, so that the cells do not depend on the labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.evidence.comparison.contrast import Contrast, Side, contrast
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import run_lengths, run_starts
from kde_core.observations.censoring import Weighted

FINE_CELLS = 128  # The most cells that any test uses. The others use a half or a quarter as many.
_MOST_CUTS = 4096
_TICKS = 2048
_NUDGE = 1e-9  # A rank on the border of two cells falls to one side, however its sum was rounded.
_SAME = 0.01  # In rounding steps. Values this close differ by floating-point noise.


class UnitMeans(NamedTuple):
    """What is known of subjects or blocks beside their shares of the cells.

    Attributes:
        owners: A number for each row, which two rows share if they are of one subject.
        means: The mean of each row's values; None if some are limits.
        step: The step to which the values were rounded, or 0.
        size: How many values a row typically has.
        alike: Whether the rows of both groups vary alike if the groups do not differ.
    """

    owners: Indices
    means: Floats | None
    step: float
    size: float
    alike: bool


@dataclass(frozen=True, eq=False)
class Tally:
    """The units of evidence, as rows. A row is one trial, one subject in one group, or all the values in one cell.

    Attributes:
        counts: What one unit of each row has in each cell.
        members: How many units of each row each group has; for ``replicates``, the row's weight in it.
        starts: Where each cell begins, in the data's unit; ``ends`` is where it stops.
        events: Whether the units are trials.
        effect: The factor by which copied rows inflate every variance.
        replicates: Present if the units cannot be shuffled, and are compared by Student's t.
    """

    counts: Floats
    members: Floats
    starts: Floats
    ends: Floats
    events: bool
    effect: float = 1.0
    replicates: UnitMeans | None = None

    @cached_property
    def units(self) -> Floats:
        """How many units each row stands for."""
        return np.asarray(self.members.sum(axis=0))

    @cached_property
    def sizes(self) -> Floats:
        """How many units each group has."""
        return np.asarray(self.members.sum(axis=1))

    @cached_property
    def sums(self) -> Floats:
        """A row for each group: what its units have in each cell."""
        return np.asarray(self.members @ self.counts)

    @cached_property
    def shares(self) -> Floats:
        """Each cell's share of the pooled data."""
        pooled = self.sums.sum(axis=0)
        return np.asarray(pooled / pooled.sum())

    @cached_property
    def ranks(self) -> Floats:
        """The share of the pooled data below the middle of each cell."""
        return np.asarray(self.shares.cumsum() - self.shares / 2)

    def centred(self, features: Floats) -> Floats:
        """Columns with a value for each row, less their means over all units."""
        return np.asarray(features - self.units @ features / self.sizes.sum())

    def contrast(self, features: Floats, steps: Any = 0.0, *, pooled: bool = True) -> Contrast:
        """Of columns with a value for each row, the first of two groups' means less the second's.

        ``steps`` is how coarse each column is in a single value. Unless ``pooled``, each group has its own variance.
        """
        sides, units = [], self.replicates
        for members in self.members:
            rows = np.flatnonzero(members)
            count = np.ones(rows.size) if units else members[rows]
            sides.append(Side(features[rows], members[rows], count, units.owners[rows] if units else None))
        # Rounding to a step adds a twelfth of its square to the variance.
        grain = np.square(steps) / 12 / units.size if units else 0.0
        found = contrast(sides[0], sides[1], grain, alike=bool(pooled and units and units.alike))
        return found._replace(variance=found.variance * self.effect)


@dataclass(frozen=True, eq=False)
class Ranked:
    """One group's values.

    Attributes:
        values: Distinct and ascending, in the data's unit.
        before: How many values lie before each, and at last how many there are in all.
        step: Their rounding step, or 0.
    """

    values: Floats
    before: Floats
    step: float

    @staticmethod
    def of(rows: Weighted, step: float = 0.0) -> "Ranked":
        """From values in any order."""
        values, weights = rows.ascending()
        firsts = run_starts(values[1:] != values[:-1])[: values.size]
        counts = (
            run_lengths(firsts, values.size) if weights is None or not values.size else np.add.reduceat(weights, firsts)
        )
        return Ranked(values[firsts], np.append(0.0, counts.cumsum()), step)

    @property
    def size(self) -> float:
        """The number of values."""
        return float(self.before[-1])

    @cached_property
    def counts(self) -> Floats:
        """How many there are of each."""
        return np.diff(self.before)

    @cached_property
    def after(self) -> Floats:
        """How many values lie at each or after it, and at last 0."""
        return self.size - self.before

    def quantiles(self, shares: Floats | float) -> Floats:
        """For each share, the least value at or below which it lies."""
        return np.asarray(self.values.take(self.before[1:].searchsorted(shares * self.size), mode="clip"))

    def divided(self, divisor: int) -> "Ranked":
        """The same with each count divided."""
        return self if divisor == 1 else Ranked(self.values, self.before / divisor, self.step)

    @cached_property
    def in_whole_numbers(self) -> "Ranked":
        """The same with fractions moved to a neighbour. Only whole units can be shuffled."""
        before = np.rint(self.before)
        if (before == self.before).all():
            return self
        kept = np.flatnonzero(np.diff(before))
        return Ranked(self.values[kept], np.append(before[kept], before[-1]), self.step)

    @cached_property
    def cuts(self) -> Floats:
        """The values at which a cell may begin: all, or of very many a selection that is finest in the tails."""
        if self.values.size <= _MOST_CUTS:
            return self.values
        return self.quantiles(np.sin(np.linspace(0, np.pi / 2, _MOST_CUTS)) ** 2)


@dataclass(frozen=True, eq=False)
class PooledCells:
    """Cells of the groups' pooled values. Equal values share a cell.

    Attributes:
        starts: The first value of each cell.
        below: A row for each group: its values below each cell, and at last in all.
        ranks: The pooled rank, from 0 to 1, at the middle of the finest cell with which each begins.
        levels: How many of those finest cells there were.
    """

    groups: Sequence[Ranked]
    starts: Floats
    below: Floats
    ranks: Floats
    levels: int

    @staticmethod
    def of(groups: Sequence[Ranked]) -> "PooledCells":
        """The finest cells: one from each cut of any group to the next."""
        # A stable sort only has to merge the groups, which are in order.
        cuts = np.sort(np.concatenate([group.cuts for group in groups]), kind="stable")
        step = min((group.step for group in groups if group.step), default=0)
        starts = cuts[run_starts(np.diff(cuts) > _SAME * step)]
        borders = np.append(starts, np.inf)
        below = np.array([group.before[group.values.searchsorted(borders)] for group in groups])
        pooled = below.sum(axis=0)
        ranks = (pooled[1:] + pooled[:-1]) / (2 * pooled[-1])
        return PooledCells(groups, starts, below, ranks, starts.size)

    def joined(self, count: int) -> "PooledCells":
        """At most so many cells, narrowest in the tails; few levels keep one each.

        Cells that were joined before can be joined again, if this count divides the earlier one.
        """
        if self.levels <= count:
            return self
        borders = (1 - np.cos((np.arange(1, count) + _NUDGE) * (np.pi / count))) / 2
        edges = distinct_values(np.concatenate(([0], self.ranks.searchsorted(borders), [self.ranks.size])))
        firsts = edges[:-1]
        return PooledCells(self.groups, self.starts[firsts], self.below[:, edges], self.ranks[firsts], self.levels)

    def tally(self, effect: float) -> Tally:
        """A row for each cell, whose units are the values in it."""
        nexts = np.append(self.starts[1:], np.inf)
        lasts = [np.where(at := own.values.searchsorted(nexts), own.values[at - 1], -np.inf) for own in self.groups]
        counts, members = np.eye(self.starts.size), np.diff(self.below)
        return Tally(counts, members, self.starts, np.max(lasts, axis=0), events=False, effect=effect)


def tally_events(
    times: Floats, trial_of: Indices, condition_of: Indices, cells: int, weights: Floats | None = None
) -> Tally:
    """Cells midway between equal in length and equal in events, none of them empty. There must be an event."""
    first, last, trials = float(times.min()), float(times.max()), condition_of.size
    ticks = ((times - first) * ((_TICKS - 0.5) / (last - first or 1))).astype(np.intp)
    pooled = sum_by(ticks, weights, _TICKS)
    filled = np.flatnonzero(pooled)
    place = (pooled[filled].cumsum() - pooled[filled] / 2) / pooled.sum() + filled / _TICKS
    changes = np.diff(np.floor(place * (cells / 2))) > 0
    firsts, cell_of = run_starts(changes), np.zeros(_TICKS, np.intp)
    cell_of[filled[1:]] = changes.cumsum()
    counts = sum_by(trial_of * firsts.size + cell_of[ticks], weights, trials * firsts.size).reshape(trials, -1)
    members = (condition_of == np.arange(condition_of.max() + 1)[:, None]).astype(np.float64)
    edges = np.array([filled[firsts], filled[np.append(firsts[1:], 0) - 1] + 1])
    starts, ends = np.minimum(first + edges * ((last - first) / (_TICKS - 0.5)), last)
    return Tally(counts, members[members.any(axis=1)], starts, ends, events=True)
