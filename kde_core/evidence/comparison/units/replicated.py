"""Two groups whose unit of evidence is the subject, the block of a series, or the weighted value.

Such units are too few or too unlike to be shuffled. Each is summed up by its mean and its shares of some cells, and
those are compared by Student's t.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.evidence.comparison.shift import Shift
from kde_core.evidence.comparison.tally import Tally, UnitMeans
from kde_core.evidence.comparison.units.values import IndependentValues, ValueGroup, finest_step
from kde_core.numerics.grids import sum_by
from kde_core.observations.replicates import Replicates, joint_numbers
from kde_core.observations.replicates.series import equal_parts

_MOST_CELLS = 32  # So few units could not tell more apart.
_MOST_ROWS = 4096  # More units are dealt at random into so many bundles, which adds 1% of noise to a standard error.
_ALIKE = 2.0  # Subjects vary alike unless those of one group have this many times as many values as the other's.


class _Dealt(NamedTuple):
    """A group's values in rows: each value's row and its share of that, and each row's weight, owner and size."""

    row_of: Indices
    shares: Floats
    weights: Floats
    owners: Indices
    sizes: Floats


def replicates_of(group: ValueGroup) -> Replicates:
    """The group's subjects or blocks; else each row as a block of its own."""
    rows = sum(side.values.size for side in (group.rows.measured, group.rows.below, group.rows.above))
    return group.dataset.replicates or Replicates("block", np.arange(rows), np.ones(rows))


@dataclass(frozen=True, eq=False)
class ReplicatedValues:
    """Two groups. The cells, and the lattice of unlike rounding, are those that their ``values`` would have."""

    values: IndependentValues

    @property
    def groups(self) -> list[ValueGroup]:
        """The two groups."""
        return list(self.values.groups)

    @cached_property
    def _rows(self) -> list[_Dealt]:
        replicates = [replicates_of(group) for group in self.groups]
        owners = _bundled(joint_numbers(replicates), self._blocks)
        return [_dealt(*each) for each in zip(self.groups, replicates, owners, strict=True)]

    @property
    def _blocks(self) -> int:
        """For series whose steps are paired, the number of blocks that suits both; else 0."""
        labelled = all(group.dataset.replicates and group.dataset.replicates.labels for group in self.groups)
        return min((group.in_blocks for group in self.groups if group.in_blocks and labelled), default=0)

    @property
    def pairs(self) -> int:
        """How many units are in both groups."""
        first, second = (group.dataset.replicates for group in self.groups)
        return len(set(first.labels).intersection(second.labels)) if first and second else 0

    def tally(self, cells: int) -> Tally:
        """A row for each unit in each group, with its shares of the cells."""
        return self._tally

    @cached_property
    def _tally(self) -> Tally:
        cells = self.values.tally(_MOST_CELLS)
        counts = [self._shares(group, rows, cells) for group, rows in zip(self.groups, self._rows, strict=True)]
        group_of = np.arange(2).repeat([rows.owners.size for rows in self._rows])
        weights = np.concatenate([rows.weights / rows.weights.mean() for rows in self._rows])
        sizes = [1 / float(np.mean(1 / rows.sizes)) for rows in self._rows]
        of_subjects = all(replicates_of(group).labels and not group.weighted for group in self.groups)
        units = UnitMeans(
            owners=np.concatenate([rows.owners for rows in self._rows]),
            means=None if self.groups[0].whole else np.concatenate([*map(_means, self.groups, self._rows)]),
            step=max(group.ranked.step for group in self.groups),
            size=min(sizes),
            alike=of_subjects and not self._blocks and max(sizes) < _ALIKE * min(sizes),
        )
        members = (group_of == np.arange(2)[:, None]) * weights
        return Tally(np.vstack(counts), members, cells.starts, cells.ends, events=False, replicates=units)

    def _shares(self, group: ValueGroup, rows: _Dealt, cells: Tally) -> Floats:
        """Each row's share of each cell. A limit is shared among the cells past it as the pooled values are."""
        size, sides = cells.starts.size, (group.rows.measured, group.rows.below, group.rows.above)
        measured, below, above = np.split(
            np.arange(rows.row_of.size), np.cumsum([len(own.values) for own in sides[:2]])
        )

        def counted(which: Indices, cell_of: Indices, parts: Floats | float = 1.0) -> Floats:
            places = rows.row_of[which] * size + cell_of.clip(0, size - 1)
            return sum_by(places, rows.shares[which] * parts, rows.owners.size * size).reshape(-1, size)

        whose, values, parts = np.arange(measured.size), sides[0].values, np.ones(measured.size)
        if self.values.lattice:
            whose, values, parts = self.values.lattice.rounded(values, finest_step(group.ranked.values))
        shares = counted(whose, cells.starts.searchsorted(values, "right") - 1, parts)
        lower, upper = np.tri(size) * (cells.shares + 1e-12), np.tri(size).T * (cells.shares + 1e-12)
        shares += counted(below, cells.starts.searchsorted(sides[1].values) - 1) @ (lower / lower.sum(axis=1)[:, None])
        last_cells = cells.ends.searchsorted(sides[2].values, "right")
        return np.asarray(shares + counted(above, last_cells) @ (upper / upper.sum(axis=1)[:, None]))

    def shift(self, level: float) -> Shift | None:
        """The difference of the means of the units' means; None if some values are limits."""
        units = self._tally.replicates
        if units is None or units.means is None or not all(group.has_position for group in self.groups):
            return None
        return Shift.of_means(self._tally.contrast(units.means[:, None], units.step, pooled=False), level)


def _bundled(numbers: list[Indices], blocks: int) -> list[Indices]:
    """The owner of each group's units: themselves, or their bundle among those in the same groups."""
    owners = np.arange(max(int(own.max()) for own in numbers) + 1)
    membership = sum_by(numbers[0], None, owners.size) + 2 * sum_by(numbers[1], None, owners.size)
    for kind in distinct_values(membership).tolist():
        alike = np.flatnonzero(membership == kind)
        if blocks:
            owners[alike] = alike[equal_parts(alike.size, min(blocks, alike.size))]
        elif alike.size > _MOST_ROWS:
            owners[alike] = alike[np.random.default_rng(0).permutation(alike.size) % _MOST_ROWS]
    return [owners[own] for own in numbers]


def _dealt(group: ValueGroup, replicates: Replicates, owners: Indices) -> _Dealt:
    """Each subject counts once, or by the mean of its weights. A block counts by all that it holds."""
    weights = np.concatenate([side.sizes for side in (group.rows.measured, group.rows.below, group.rows.above)])
    counts = np.ones(weights.size) if group.weighted else weights
    if replicates.kind == "subject":
        weights = weights / sum_by(replicates.of_value, counts, replicates.count)[replicates.of_value]
    present = distinct_values(owners)
    row_of = present.searchsorted(owners)[replicates.of_value]
    totals = sum_by(row_of, weights, present.size)
    return _Dealt(row_of, weights / totals[row_of], totals, present, sum_by(row_of, counts, present.size))


def _means(group: ValueGroup, rows: _Dealt) -> Floats:
    return sum_by(rows.row_of, rows.shares * group.rows.measured.values, rows.owners.size)
