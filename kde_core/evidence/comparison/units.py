"""The independent units of each group, values or whole trials, and whether a test can be made of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.evidence.comparison.tally import (
    Ranked,
    Raster,
    Tally,
    counts_below,
    distinct_cuts,
    tally_events,
    tally_values,
)
from kde_core.notes import Note
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import Sample
from kde_core.observations.censoring import Censoring, Weighted
from kde_core.observations.dataset import Dataset
from kde_core.observations.scales import MOST_LEVELS
from kde_core.observations.treatment import Ties
from kde_core.observations.trials import LEAST_TRIALS
from kde_core.wording import listing

MOST_GROUPS = 50
_WORTH_A_NOTE = 1.5
_ZIGZAG = np.array([-1.0, -1, 4, -1, -1])
_ZIGZAG_NOISE = 2.9  # The variance of the mean of n squared standard zigzags of white noise, times n.
_FULL_CELL = 8.0  # Values, from which a cell shows its noise in full.
_LARGE = 14.0  # Times the square of their mean size: three standard deviations.
_MOST_HIDDEN = 4.0  # A larger design effect shows in each group by itself.
_DRIFTS = 3.0  # Standard errors of the correlation between neighbouring trials.


@dataclass(frozen=True, eq=False)
class Units:
    """The groups that can be compared: either all of values or all of trials."""

    ranked: dict[str, Ranked]
    rasters: dict[str, Raster]
    notes: tuple[Note, ...]

    @property
    def events(self) -> bool:
        """Whether the units are trials."""
        return bool(self.rasters)

    @property
    def names(self) -> tuple[str, ...]:
        """The groups, in the order given."""
        return *self.ranked, *self.rasters

    def tally(self, names: Sequence[str], cells: int) -> Tally | None:
        """Some of the groups, counted in cells of their own; None if they have no events."""
        if not self.events:
            return tally_values([self.ranked[name] for name in names], cells)
        rasters = [self.rasters[name] for name in names]
        times, sizes = np.concatenate([raster.times for raster in rasters]), [raster.size for raster in rasters]
        firsts = np.cumsum([0, *sizes])
        trial_of = np.concatenate([raster.trial_of + first for raster, first in zip(rasters, firsts, strict=False)])
        return tally_events(times, trial_of, np.arange(len(sizes)).repeat(sizes), cells) if times.size else None


def units_of(datasets: Mapping[str, Dataset]) -> Units:
    """Prepare the groups for a test. One that is too small is left out, as long as two remain."""
    if not 2 <= len(datasets) <= MOST_GROUPS:
        raise InputError(f"A comparison needs from 2 to {MOST_GROUPS} groups with a curve, not {len(datasets):,}.")
    ranked, rasters, notes = {}, {}, []
    if events := any(dataset.trials for dataset in datasets.values()):
        rasters = {name: _raster(dataset) for name, dataset in datasets.items()}
    else:
        ranked = _ranked(datasets, _rows(datasets))
    sizes = {name: group.size for groups in (ranked, rasters) for name, group in groups.items()}
    if small := [name for name, size in sizes.items() if size < LEAST_TRIALS - 1e-9]:
        few = f"fewer than {LEAST_TRIALS} independent {'trials' if events else 'values'}"
        cause = f"{listing([*map(str, small)])} {'has' if len(small) == 1 else 'have'} {few}"
        if len(sizes) - len(small) < 2:
            raise InputError(f"There are too few data for a comparison: {cause}.")
        text = f"The comparison leaves out what is too small to test: {cause}."
        notes.append(Note("few", text, weight="caution", paper=f"Groups of {few} were not compared."))
    ranked = {name: group for name, group in ranked.items() if name not in small}
    rasters = {name: group for name, group in rasters.items() if name not in small}
    if events:
        rasters, cut = _while_recorded(rasters, datasets)
        notes += [*cut, *_drift_notes(rasters)]
    elif repeated := [str(name) for name, group in ranked.items() if datasets[name].n > _WORTH_A_NOTE * group.size]:
        text = (
            f"Values of {listing(repeated)} repeat more than chance explains, so the comparison counts them as fewer."
        )
        paper = "Counts were divided by the design effect of repeated rows."
        notes.append(Note("duplicates", text, paper=paper))
    if any(dataset.censoring and dataset.censoring.limits.size for dataset in datasets.values()):
        text = "Censored values were ranked by the Kaplan-Meier estimate of the pooled groups."
        notes.append(Note("censored", f"{text} The overlap takes shares past a limit as alike in shape.", paper=text))
    return Units(ranked, rasters, tuple(notes))


def _rows(datasets: Mapping[str, Dataset]) -> dict[str, Weighted]:
    """Each group's values, ascending, with their counts. A circle is cut open where all together are sparsest."""
    parts = {name: _counted(name, dataset) for name, dataset in datasets.items()}
    if any(datasets[name].censoring for name in parts):
        # Limits hand out their weight by the pooled data, so groups with different limits do not differ for that.
        whole = Censoring.joined(list(parts.values()))
        return {name: whole.completed(part) for name, part in parts.items()}
    rows = {name: part.measured for name, part in parts.items()}
    if (circle := next(iter(datasets.values())).boundary).periodic:
        values, sizes = Censoring.joined(list(parts.values())).measured.ascending()
        assert sizes is not None
        cut = Sample(values, sizes, sizes, circle).merged(circle.length * 1e-9).sparsest()
        rows = {name: Weighted(circle.turned(own.values, cut), own.weights) for name, own in rows.items()}
    return {name: own.ascending() for name, own in rows.items()}


def _counted(name: str, dataset: Dataset) -> Censoring:
    """The values and limits of a group, with counts for weights."""
    none = Weighted(np.empty(0), None)
    data = dataset.observations
    whole = dataset.censoring or Censoring(Weighted(data.values, data.weights) if data else none, none, none)
    sides = whole.measured, whole.below, whole.above
    if whole.measured.weights is None:
        return whole
    counts = np.concatenate([side.sizes for side in sides])
    if counts.sum() == dataset.n and not (counts % 1).any():
        return whole
    if counts.min() == counts.max():
        return Censoring(*(Weighted(side.values, None) for side in sides))
    raise InputError(
        f"The values of {name} have unequal weights, which a permutation test cannot honour. Compare the "
        "groups without weights, pass frequencies as counts, or use the band of their difference."
    )


def _ranked(datasets: Mapping[str, Dataset], rows: Mapping[str, Weighted]) -> dict[str, Ranked]:
    """Each group's values, with their counts divided by the design effect of repeated rows."""
    samples = {name: dataset.observations for name, dataset in datasets.items()}
    ties = {name: data.ties if data else Ties() for name, data in samples.items()}
    ranked = {
        name: Ranked(own.values, np.append(0, own.sizes.cumsum()), ties[name].rounding) for name, own in rows.items()
    }
    rounded = all(data and data.ties.rounding and not data.levels for data in samples.values())
    hidden = _hidden_effect(list(ranked.values())) if rounded else 1.0
    return {name: replace(own, before=own.before / max(ties[name].effect, hidden)) for name, own in ranked.items()}


def _hidden_effect(groups: Sequence[Ranked]) -> float:
    """The design effect of repeated rows, which coarse rounding may hide in each group by itself.

    Groups that differ do so smoothly. If their shares of the pooled count zigzag from one value to the next by more
    than chance allows, it is because rows come in copies.
    """
    counts = np.diff(counts_below(groups, distinct_cuts(groups)))
    pooled, freedom = counts.sum(axis=0), len(groups) - 1
    if pooled.size <= MOST_LEVELS:
        return 1.0
    zigzags = np.array([np.convolve(own / pooled, _ZIGZAG, "valid") for own in counts])
    ratios = (pooled.sum() / counts.sum(axis=1)) @ zigzags**2 / np.convolve(freedom / pooled, _ZIGZAG**2, "valid")
    weights = np.minimum(pooled[2:-2], _FULL_CELL)
    weights /= weights.sum()
    # A point mass that differs makes one huge zigzag, which must count for no more than a large one.
    excess = float(weights @ np.minimum(ratios, _LARGE * (weights @ np.sqrt(ratios)) ** 2)) - 1
    error = math.sqrt(_ZIGZAG_NOISE * (weights @ weights) / freedom)
    # As for a single group, an excess fades out as it nears the noise, and a clear one is raised by its error.
    return min(1 + (excess - error**2 / excess) * (1 + error), _MOST_HIDDEN) if excess > error else 1.0


def _raster(dataset: Dataset) -> Raster:
    """The events of a condition. Copies of a trial count once, and a trial that was never recorded not at all."""
    data = dataset.observations
    if data is None or (index := data.trials) is None:
        return Raster(np.empty(0), np.empty(0, np.intp), dataset.trials or 0)
    times, trial_of, used = data.values, index.of_event, np.ones(index.count, np.bool_)
    if index.count < index.given:
        order = np.lexsort((times, trial_of))
        copies = np.bincount(index.of_trial)[trial_of[order]]
        kept = order[(np.arange(order.size) - trial_of[order].searchsorted(trial_of[order])) % copies == 0]
        times, trial_of = times[kept], trial_of[kept]
    if index.recorded is not None:
        used = sum_by(index.of_trial, index.recorded[:, 1] - index.recorded[:, 0], index.count) > 0
    return Raster(times, (used.cumsum() - 1)[trial_of], int(used.sum()))


def _covered(dataset: Dataset) -> tuple[float, float]:
    """The stretch in which all trials of a condition were being recorded."""
    data = dataset.observations
    if data is None or data.trials is None or (recorded := data.trials.recorded) is None:
        return dataset.boundary.low, dataset.boundary.high
    starts, ends = recorded[recorded[:, 1] > recorded[:, 0]].T
    return float(starts.max()), float(ends.min())


def _while_recorded(
    rasters: dict[str, Raster], datasets: Mapping[str, Dataset]
) -> tuple[dict[str, Raster], list[Note]]:
    """The events of the stretch that every trial covers. Elsewhere a short trial would pass for a silent one."""
    starts, ends = zip(*(_covered(datasets[name]) for name in rasters), strict=True)
    start, end = max(starts), min(ends)
    if all(datasets[name].boundary.pair == (start, end) for name in rasters):
        return rasters, []
    if start >= end:
        raise InputError("The trials cannot be compared, as no stretch was recorded in all. Leave out the short ones.")
    inside = {name: (raster.times >= start) & (raster.times <= end) for name, raster in rasters.items()}
    cut = {name: Raster(own.times[inside[name]], own.trial_of[inside[name]], own.size) for name, own in rasters.items()}
    text = f"The test uses only the stretch that was recorded in every trial, from {start:.6g} to {end:.6g}."
    return cut, [Note("exposure", text, paper=text)]


def _drift_notes(rasters: Mapping[str, Raster]) -> list[Note]:
    """A caution if the number of events in a trial follows that in the trial before."""
    residuals: list[Floats] = [
        (counts := sum_by(raster.trial_of, None, raster.size)) - counts.mean() for raster in rasters.values()
    ]
    correlations = [own[1:] @ own[:-1] / (own @ own or 1) * own.size + 1 for own in residuals]
    if sum(correlations) < _DRIFTS * math.sqrt(sum(own.size for own in residuals)):
        return []
    text = (
        "The number of events drifts from trial to trial. That does no harm if the conditions were interleaved; if "
        "they were recorded in blocks, the drift alone can make them differ."
    )
    return [Note("drift", text, weight="caution")]
