"""Conditions made ready for a test on whole trials."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.evidence.comparison.contrast import Side, contrast
from kde_core.evidence.comparison.shift import Shift
from kde_core.evidence.comparison.tally import Tally, tally_events
from kde_core.notes import Note
from kde_core.numerics.grids import sum_by
from kde_core.observations.dataset import Dataset

_DRIFTS = 3.0  # Standard errors of the correlation between neighbouring trials.


@dataclass(frozen=True, eq=False)
class Raster:
    """One condition's events and the row of each. A row is so many ``trials``: one, its copies, or a block."""

    times: Floats
    row_of: Indices
    trials: Floats

    @staticmethod
    def of(dataset: Dataset) -> "Raster":
        """The events of a condition. A trial that was never recorded does not count."""
        data = dataset.observations
        if data is None or (index := data.trials) is None:
            return Raster(np.empty(0), np.empty(0, np.intp), np.ones(dataset.trials or 0))
        recorded = None if index.recorded is None else np.sign(index.recorded[:, 1] - index.recorded[:, 0])
        trials = sum_by(index.of_trial if index.blocks is None else index.blocks, recorded, index.replicates.count)
        return Raster(data.values, ((trials > 0).cumsum() - 1)[index.replicates.of_value], trials[trials > 0])

    @cached_property
    def counts(self) -> Floats:
        """The events in each row, per trial."""
        return sum_by(self.row_of, None, self.trials.size) / self.trials

    def within(self, start: float, end: float) -> "Raster":
        """Only the events of a stretch."""
        inside = (self.times >= start) & (self.times <= end)
        return Raster(self.times[inside], self.row_of[inside], self.trials)


@dataclass(frozen=True, eq=False)
class IndependentTrials:
    """Conditions whose trials can be shuffled among them. All were recorded for this ``length`` of time."""

    groups: Sequence[Raster]
    length: float

    def tally(self, cells: int) -> Tally | None:
        """The events counted in at most so many cells; None if there are none."""
        times, sizes = np.concatenate([own.times for own in self.groups]), [own.trials.size for own in self.groups]
        if not times.size:
            return None
        firsts = np.cumsum([0, *sizes])
        row_of = np.concatenate([own.row_of + first for own, first in zip(self.groups, firsts, strict=False)])
        weights = 1 / np.concatenate([own.trials for own in self.groups])[row_of]
        return tally_events(times, row_of, np.arange(len(sizes)).repeat(sizes), cells, weights)

    def shift(self, level: float) -> Shift:
        """The mean rate of the first of two conditions less that of the second."""
        first, second = (
            Side(own.counts[:, None] / self.length, own.trials, np.ones(own.trials.size)) for own in self.groups
        )
        return Shift.of_means(contrast(first, second), level)


def common_stretch(datasets: Sequence[Dataset]) -> tuple[float, float, list[Note]]:
    """The stretch that every trial covers. Elsewhere a short trial would pass for a silent one."""
    starts, ends = zip(*map(_covered, datasets), strict=True)
    start, end = max(starts), min(ends)
    if start >= end:
        raise InputError("The trials cannot be compared, as no stretch was recorded in all. Leave out the short ones.")
    text = f"The test uses only the stretch that was recorded in every trial, from {start:.6g} to {end:.6g}."
    is_whole = all(dataset.boundary.pair == (start, end) for dataset in datasets)
    return start, end, [] if is_whole else [Note("exposure", text, paper=text)]


def _covered(dataset: Dataset) -> tuple[float, float]:
    """The stretch in which all trials of a condition were being recorded."""
    data = dataset.observations
    if data is None or data.trials is None or (recorded := data.trials.recorded) is None:
        return dataset.boundary.low, dataset.boundary.high
    starts, ends = recorded[recorded[:, 1] > recorded[:, 0]].T
    return float(starts.max()), float(ends.min())


def drift_notes(rasters: Mapping[str, Raster]) -> list[Note]:
    """A caution if the number of events in a trial follows that in the trial before."""
    residuals: list[Floats] = [raster.counts - raster.counts.mean() for raster in rasters.values()]
    correlations = [own[1:] @ own[:-1] / (own @ own or 1) * own.size + 1 for own in residuals]
    if sum(correlations) < _DRIFTS * math.sqrt(sum(own.size for own in residuals)):
        return []
    text = (
        "The number of events drifts from trial to trial. That does no harm if the conditions were interleaved; if "
        "they were recorded in blocks, the drift alone can make them differ."
    )
    return [Note("drift", text, weight="caution")]
