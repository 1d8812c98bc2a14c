"""Groups of values made ready for a test: in order, on one line, and each value on its own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats
from kde_core.evidence.comparison.shift import Bounded, Shift, shift_of_values
from kde_core.evidence.comparison.tally import FINE_CELLS, PooledCells, Ranked, Tally
from kde_core.evidence.comparison.units.copies import copy_effect
from kde_core.evidence.comparison.units.rounding import Rounding, common_lattice, lattice_of
from kde_core.numerics.sample import Sample
from kde_core.observations.censoring import Censoring, Weighted
from kde_core.observations.dataset import Dataset
from kde_core.observations.repeats import common_divisor

_FEW_TIES = 1.05  # Ties that could not inflate the variance by more are not looked into.
_GATHERED = 0.5  # The resultant length from which a group on a circle has a position, as within a half turn.


@dataclass(frozen=True, eq=False)
class ValueGroup:
    """One group's values.

    Attributes:
        rows: In the order of ``Dataset.rows``. A circle is cut open.
        weighted: Whether their weights are those of importance, and not counts.
        whole: The rows of all groups together, if some are limits.
    """

    dataset: Dataset
    rows: Censoring
    weighted: bool
    whole: Censoring | None

    @cached_property
    def _all_rows(self) -> Ranked:
        # Limits hand out their weight by the pooled data, so groups with different limits do not differ for that.
        rows = self.whole.completed(self.rows) if self.whole else self.rows.measured
        return Ranked.of(rows, data.ties.rounding if (data := self.dataset.observations) else 0.0)

    @cached_property
    def copies(self) -> int:
        """How many times every row was given. The counts of a table are taken at their word."""
        return common_divisor(self._all_rows.counts) if self.rows.measured.weights is None else 1

    @cached_property
    def ranked(self) -> Ranked:
        """The values in order, each set of such copies once."""
        return self._all_rows.divided(self.copies)

    @cached_property
    def lattice(self) -> Rounding | None:
        """The lattice of its rounding. Limits lie off it."""
        return None if self.whole else lattice_of(self.dataset, self.ranked.values, self.ranked.counts)

    @cached_property
    def tie_effect(self) -> float:
        """The design effect if all its equal measured values were copies."""
        counts = Ranked.of(self.rows.measured).counts if self.whole else self.ranked.counts
        return float(counts @ counts / counts.sum()) if counts.size else 1.0

    @cached_property
    def bounded(self) -> Bounded:
        """The values and limits, for a shift."""
        return Bounded.of(self.rows, None if self.whole else self.ranked)

    @property
    def in_blocks(self) -> int:
        """The number of its blocks if it is a series, and else 0."""
        replicates = (data.replicates if (data := self.dataset.observations) else None) or self.dataset.replicates
        return replicates.count if replicates and replicates.kind == "block" else 0

    @cached_property
    def has_position(self) -> bool:
        """Whether it lies somewhere, which values all round a circle do not."""
        if not (period := self.dataset.axis.period):
            return True
        turned = np.exp(1j * math.tau / period * self.ranked.values)
        return bool(abs(turned @ self.ranked.counts) >= _GATHERED * self.ranked.size)


def value_groups(datasets: Mapping[str, Dataset]) -> dict[str, ValueGroup]:
    """The groups, on one line. A circle is cut open where all together are sparsest."""
    parts = {name: _weighed(dataset) for name, dataset in datasets.items()}
    rows = {name: own for name, (own, _) in parts.items()}
    censored = any(dataset.censoring and dataset.censoring.limits.size for dataset in datasets.values())
    whole = Censoring.joined(list(rows.values())) if censored else None
    if (circle := next(iter(datasets.values())).boundary).periodic:
        values, sizes = Censoring.joined(list(rows.values())).measured.ascending()
        assert sizes is not None
        cut = Sample(values, sizes, sizes, circle).merged(circle.length * 1e-9).sparsest()
        for name, own in rows.items():
            turned = Weighted(circle.turned(own.measured.values, cut), own.measured.weights)
            rows[name] = Censoring(turned, own.below, own.above)
    return {name: ValueGroup(datasets[name], rows[name], weighted, whole) for name, (_, weighted) in parts.items()}


def _weighed(dataset: Dataset) -> tuple[Censoring, bool]:
    """A group's rows, and whether they have weights of importance. Those get the mean 1, and equal ones are none."""
    rows = dataset.rows
    sides = rows.measured, rows.below, rows.above
    if rows.measured.weights is None:
        return rows, False
    weights = np.concatenate([side.sizes for side in sides])
    if weights.sum() == dataset.n and not (weights % 1).any():
        return rows, False
    if weights.min() == weights.max():
        return Censoring(*(Weighted(side.values, None) for side in sides)), False
    return Censoring(*(Weighted(side.values, side.sizes / weights.mean()) for side in sides)), True


@dataclass(frozen=True, eq=False)
class IndependentValues:
    """Groups whose values can be shuffled among them one by one."""

    groups: Sequence[ValueGroup]

    @cached_property
    def lattice(self) -> Rounding | None:
        """The lattice to which all are rounded for the test, if they were rounded unlike."""
        lattice = common_lattice([group.lattice for group in self.groups])
        return lattice if lattice and lattice.tells_apart([group.ranked for group in self.groups]) else None

    @cached_property
    def ranked(self) -> list[Ranked]:
        """Each group's values in order, on that lattice."""
        return [_rounded(group.ranked, self.lattice) if self.lattice else group.ranked for group in self.groups]

    @cached_property
    def effect(self) -> float:
        """The design effect of copied rows."""
        most = np.array([group.tie_effect for group in self.groups])
        if most.max() < _FEW_TIES:
            return 1.0
        return copy_effect(np.diff(PooledCells.of(self.ranked).below), most)

    @cached_property
    def _cells(self) -> PooledCells:
        return PooledCells.of([group.in_whole_numbers for group in self.ranked]).joined(FINE_CELLS)

    def tally(self, cells: int) -> Tally:
        """The values counted in at most so many cells."""
        return self._cells.joined(cells).tally(self.effect)

    def shift(self, level: float) -> Shift | None:
        """The first of two groups less the second."""
        first, second = self.groups
        if not (first.has_position and second.has_position):
            return None
        return shift_of_values(first.bounded, second.bounded, self.effect, level)


def finest_step(values: Floats) -> float:
    """The least gap between distinct ascending values, which is their rounding step if they have one."""
    return float(np.diff(values).min(initial=np.ptp(values)))


def _rounded(group: Ranked, lattice: Rounding) -> Ranked:
    whose, values, shares = lattice.rounded(group.values, finest_step(group.values))
    return Ranked.of(Weighted(values, group.counts[whose] * shares), lattice.step)
