"""Points replicate by replicate, from which the pairs within trials, subjects or blocks are counted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import Sample, run_starts

_NO_COPIES = 1 + 1e-9  # Self-pairs over the values' own squares, which rounding alone may leave.


@dataclass(frozen=True, eq=False)
class PointsByReplicate:
    """Positions in any order, with the replicate and the weight of each; ``pooled`` is their sample.

    ``shares`` has the part of the data that each replicate is expected to hold.
    """

    positions: Floats
    labels: Indices
    weights: Floats
    shares: Floats
    pooled: Sample

    @property
    def factor(self) -> float:
        """What makes up, in the cost's second sum, for the pairs within replicates."""
        return 1 / (1 - float(self.shares @ self.shares))

    def at(self, cell: float) -> tuple[Sample, Indices]:
        """Points by replicate and then ascending, none moved by more than ``cell``; and their replicates."""
        low, high = self._extent
        cells = int((high - low) / cell) + 1
        if cells * self.shares.size > self.positions.size / 2:
            return self._exact
        places = ((self.positions - low) / cell).astype(np.intp)
        places += cells * self.labels
        weights = sum_by(places, self.weights, cells * self.shares.size)
        moments = sum_by(places, self.positions * self.weights, weights.size)
        filled = np.flatnonzero(weights)
        return self._sample(moments[filled] / weights[filled], weights[filled]), filled // cells

    @cached_property
    def _extent(self) -> tuple[float, float]:
        return float(self.positions.min()), float(self.positions.max())

    @cached_property
    def _exact(self) -> tuple[Sample, Indices]:
        positions, labels, weights = self._in_order
        return self._sample(positions, weights), labels

    @cached_property
    def _in_order(self) -> tuple[Floats, Indices, Floats]:
        """The positions, labels and weights, by replicate and then ascending."""
        steps = np.diff(self.labels)
        in_order = ((steps > 0) | ((steps == 0) & (np.diff(self.positions) >= 0))).all()
        order = slice(None) if in_order else self._order()
        return self.positions[order], self.labels[order], self.weights[order]

    def _order(self) -> Indices:
        """As ``np.lexsort`` gives it, but sooner: NumPy sorts short integers without comparing them."""
        by_position = self.positions.argsort()
        labels = self.labels.astype(np.min_scalar_type(self.shares.size))[by_position]
        return by_position[labels.argsort(kind="stable")]

    def _sample(self, positions: Floats, weights: Floats) -> Sample:
        """Points with the total weight of the pooled sample, and those of its self-pairs that lie within replicates."""
        shares = weights / weights.sum()
        return Sample(positions, shares * self.pooled.total, shares * self._self_pairs)

    @cached_property
    def _self_pairs(self) -> float:
        """Copies of a value are self-pairs of the pooled sample. Those in different replicates must stay so."""
        pooled, scale = float(self.pooled.squares.sum()), (self.pooled.total / float(self.weights.sum())) ** 2
        if pooled <= _NO_COPIES * scale * float(self.weights @ self.weights):
            return pooled
        positions, labels, weights = self._in_order
        tied = np.add.reduceat(weights, run_starts((np.diff(positions) != 0) | (np.diff(labels) != 0)))
        return min(pooled, scale * float(tied @ tied))
