"""Events trial by trial, from which the pairs within trials are counted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import Sample


@dataclass(frozen=True, eq=False)
class EventsByTrial:
    """Event times in any order, with the trial and any weight of each; ``pooled`` is their sample."""

    times: Floats
    labels: Indices
    weights: Floats | None
    count: int
    pooled: Sample

    @property
    def factor(self) -> float:
        """What makes up, in the cost's second sum, for the pairs within trials."""
        return self.count / (self.count - 1)

    def at(self, cell: float) -> tuple[Sample, Indices]:
        """Points in the order of trials and then of time, none moved by more than ``cell``; and their trials."""
        boundary = self.pooled.boundary
        cells = int(boundary.length / cell) + 1
        if cells * self.count > self.times.size / 2:
            return self._exact
        places = ((self.times - boundary.low) / cell).astype(np.intp)
        places += cells * self.labels
        weights = sum_by(places, self.weights, cells * self.count)
        moments = sum_by(places, self.times if self.weights is None else self.times * self.weights, weights.size)
        filled = np.flatnonzero(weights)
        return self._sample(moments[filled] / weights[filled], weights[filled]), filled // cells

    @cached_property
    def _exact(self) -> tuple[Sample, Indices]:
        keys = self.times + (2 * self.pooled.boundary.length * self.labels - self.pooled.boundary.low)
        order = slice(None) if (keys[1:] >= keys[:-1]).all() else keys.argsort()
        weights = np.ones(keys.size) if self.weights is None else self.weights[order]
        return self._sample(self.times[order], weights), self.labels[order]

    def _sample(self, times: Floats, weights: Floats) -> Sample:
        """Points with the total weight and the self-pairs of the pooled sample."""
        shares = weights / weights.sum()
        return Sample(times, shares * self.pooled.total, shares * self.pooled.squares.sum())
