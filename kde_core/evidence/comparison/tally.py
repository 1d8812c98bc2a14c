"""Values or trials counted in cells that the pooled data choose, so that the cells do not depend on the labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import run_starts

_MOST_CUTS = 4096
_TICKS = 2048
_NUDGE = 1e-9  # A rank on the border of two cells falls to one side, however its sum was rounded.
_SAME = 0.01  # In rounding steps. Values this close differ by floating-point noise.


@dataclass(frozen=True, eq=False)
class Tally:
    """The units that are shuffled, as rows. A row is one trial, or all the values in one cell.

    Attributes:
        counts: What one unit of each row has in each cell.
        members: How many units of each row each group has.
        starts: Where each cell begins, in the data's unit; ``ends`` is where it stops.
        events: Whether the units are trials.
    """

    counts: Floats
    members: Floats
    starts: Floats
    ends: Floats
    events: bool

    @cached_property
    def units(self) -> Floats:
        """How many units each row stands for."""
        return np.asarray(self.members.sum(axis=0))

    @cached_property
    def sizes(self) -> Floats:
        """How many units each group has."""
        return np.asarray(self.members.sum(axis=1))

    @cached_property
    def shares(self) -> Floats:
        """Each cell's share of the pooled data."""
        pooled = self.units @ self.counts
        return np.asarray(pooled / pooled.sum())

    @property
    def ranks(self) -> Floats:
        """The share of the pooled data below the middle of each cell."""
        return np.asarray(self.shares.cumsum() - self.shares / 2)

    def centred(self, features: Floats) -> Floats:
        """Columns with a value for each row, less their means over all units."""
        return np.asarray(features - self.units @ features / self.sizes.sum())


@dataclass(frozen=True, eq=False)
class Ranked:
    """One group's values.

    Attributes:
        values: Ascending, in the data's unit.
        before: How many independent values lie before each, and at last how many there are in all.
        step: Their rounding step, or 0.
    """

    values: Floats
    before: Floats
    step: float

    @property
    def size(self) -> float:
        """The number of independent values."""
        return float(self.before[-1])

    @cached_property
    def cuts(self) -> Floats:
        """The values at which a cell may begin: all, or of very many a selection that is finest in the tails."""
        if self.values.size <= _MOST_CUTS:
            return self.values
        shares = np.sin(np.linspace(0, np.pi / 2, _MOST_CUTS)) ** 2
        return np.asarray(self.values.take(self.before[1:].searchsorted(shares * self.size), mode="clip"))


@dataclass(frozen=True, eq=False)
class Raster:
    """One condition's events, the trial of each, and the number of trials."""

    times: Floats
    trial_of: Indices
    size: int


def distinct_cuts(groups: Sequence[Ranked]) -> Floats:
    """The first value of each of the finest cells."""
    cuts = np.sort(np.concatenate([group.cuts for group in groups]))
    return cuts[run_starts(np.diff(cuts) > _SAME * min((group.step for group in groups if group.step), default=0))]


def counts_below(groups: Sequence[Ranked], cuts: Floats) -> Floats:
    """A row for each group: its independent values below each cut, and at last in all."""
    return np.array([group.before[group.values.searchsorted(np.append(cuts, np.inf))] for group in groups])


def tally_values(groups: Sequence[Ranked], cells: int) -> Tally:
    """Cells of the pooled ranks, narrowest in the tails. Equal values share a cell, and few levels get one each."""
    cuts = distinct_cuts(groups)
    if cuts.size > cells:
        below = counts_below(groups, cuts).sum(axis=0)
        cell_of = np.floor(np.arccos(1 - (below[1:] + below[:-1]) / below[-1]) * (cells / np.pi) - _NUDGE)
        cuts = cuts[run_starts(np.diff(cell_of) > 0)]
    nexts = np.append(cuts[1:], np.inf)
    lasts = [np.where(at := own.values.searchsorted(nexts), own.values[at - 1], -np.inf) for own in groups]
    return Tally(np.eye(cuts.size), np.diff(counts_below(groups, cuts)), cuts, np.max(lasts, axis=0), events=False)


def tally_events(times: Floats, trial_of: Indices, condition_of: Indices, cells: int) -> Tally:
    """Cells midway between equal in length and equal in events, none of them empty. There must be an event."""
    first, last, trials = float(times.min()), float(times.max()), condition_of.size
    ticks = ((times - first) * ((_TICKS - 0.5) / (last - first or 1))).astype(np.intp)
    pooled = sum_by(ticks, None, _TICKS)
    filled = np.flatnonzero(pooled)
    place = (pooled[filled].cumsum() - pooled[filled] / 2) / times.size + filled / _TICKS
    changes = np.diff(np.floor(place * (cells / 2))) > 0
    firsts, cell_of = run_starts(changes), np.zeros(_TICKS, np.intp)
    cell_of[filled[1:]] = changes.cumsum()
    counts = sum_by(trial_of * firsts.size + cell_of[ticks], None, trials * firsts.size).reshape(trials, -1)
    members = (condition_of == np.arange(condition_of.max() + 1)[:, None]).astype(np.float64)
    edges = np.array([filled[firsts], filled[np.append(firsts[1:], 0) - 1] + 1])
    starts, ends = np.minimum(first + edges * ((last - first) / (_TICKS - 0.5)), last)
    return Tally(counts, members[members.any(axis=1)], starts, ends, events=True)
