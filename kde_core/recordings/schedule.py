"""The trials of a recording: their onsets and conditions, their blocks and halves, and a train cut into them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Frozen, Indices, split_at
from kde_core.checks import as_window
from kde_core.errors import InputError
from kde_core.groups import label_of, name_of
from kde_core.notes import Note, left_out
from kde_core.numerics.grids import ranges, sum_by
from kde_core.numerics.sample import run_starts
from kde_core.objects import aligned, ordinary
from kde_core.observations.replicates.overlap import OVERLAPPING, block_size
from kde_core.observations.trials import trial_ranges
from kde_core.recordings.recording import TrialOnsets, ordered_levels
from kde_core.units import in_seconds, timed
from kde_core.wording import count_of

_SLIGHT = 0.05  # Of a window. Trials that share less may fall in different halves.
_BLOCKED = 3.4  # A normal deviate. Shuffled conditions pass it at some time scale in under 1% of recordings.
_MOST_SPIKES = 10**8  # Of one unit, in all windows.


class UnitTrain(NamedTuple):
    """Ascending spike times, and the disjoint, ascending (start, end) of the stretches in which they were recorded."""

    spikes: Floats
    observed: Floats


class AlignedUnit(NamedTuple):
    """The spikes of one unit, relative to their onsets.

    Attributes:
        trial: Each spike's place in ``kept``, which lists the trials in which the unit was recorded.
        recorded: The (start, end) of each of those within the window; ``partial`` is whether any falls short of it.
    """

    times: Floats
    trial: Indices
    kept: Indices
    recorded: Floats
    partial: bool

    def by_trial(self) -> list[Floats]:
        """The spikes of each trial in ``kept``."""
        return split_at(self.times, self.trial.searchsorted(np.arange(1, self.kept.size)))


@dataclass(frozen=True, eq=False)
class Schedule(Frozen):
    """The trials, in the order of time.

    Attributes:
        condition: Each trial's place among ``conditions``.
        block: A number that neighbours share if their windows overlap, so that they hold the same spikes.
        factors: If several columns make the conditions, the label that each has in each condition.
        half: 0 or 1, for choices that are made on one half and judged on the other.
    """

    onsets: Floats
    window: tuple[float, float]
    conditions: tuple[str, ...]
    condition: Indices
    block: Indices
    half: Indices
    factors: Mapping[str, tuple[str, ...]]

    @property
    def overlaps(self) -> bool:
        """Whether windows overlap so far that the blocks, and not the trials, are independent."""
        return bool(self.block[-1] < self.block.size - 1)

    @property
    def interleaved(self) -> bool:
        """Whether the conditions are spread through time as evenly as by chance: by chi-square, in 2 to 64 parts."""
        count, levels = self.onsets.size, len(self.conditions)
        for parts in (2**power for power in range(1, 7) if levels > 1 and 4 * 2**power <= count):
            cells = np.arange(count) // (count / parts) * levels + self.condition
            table = sum_by(cells.astype(np.intp), None, parts * levels).reshape(parts, levels)
            expected = np.outer(table.sum(axis=1), table.sum(axis=0) / count)
            excess = float(((table - expected) ** 2 / expected).sum())
            if math.sqrt(2 * excess) - math.sqrt(2 * (parts - 1) * (levels - 1) - 1) > _BLOCKED:
                return False
        return True

    def align(self, train: UnitTrain) -> AlignedUnit:
        """Cut a train into trials. Each counts for the longest stretch of its window that was recorded."""
        recorded, whole = np.zeros((self.onsets.size, 2)), self.window[1] - self.window[0]
        first = train.observed[:, 1].searchsorted(self.onsets + self.window[0], "right")
        last = train.observed[:, 0].searchsorted(self.onsets + self.window[1]) - 1
        for place in range(int((last - first).max()) + 1):
            own = (train.observed.take(first + place, axis=0, mode="clip") - self.onsets[:, None]).clip(*self.window)
            recorded = np.where(np.diff(own) > np.diff(recorded), own, recorded)
        # A stretch that misses the window's edge only by the noise of subtracting an onset reaches it.
        recorded = np.where(np.abs(recorded - self.window) < 1e-6 * whole, self.window, recorded)
        kept = np.flatnonzero(recorded[:, 1] > recorded[:, 0])
        onsets, recorded = self.onsets[kept], recorded[kept]
        firsts, ends = trial_ranges(train.spikes, onsets, recorded[:, 0], recorded[:, 1])
        # A spike at the very end of a recorded stretch can belong to no later trial.
        stops = train.observed[:, 1].take(
            train.observed[:, 1].searchsorted(onsets + recorded.mean(axis=1)), mode="clip"
        )
        is_last = np.abs(stops - onsets - recorded[:, 1]) < 1e-6 * whole
        ends[is_last] = train.spikes.searchsorted(stops[is_last] + 1e-6 * whole)
        if (ends - firsts).sum(dtype=np.float64) > _MOST_SPIKES:
            raise InputError(f"The windows hold over {_MOST_SPIKES:,} spikes of one unit. Check the window's unit.")
        trial = np.arange(kept.size).repeat(ends - firsts)
        times = (train.spikes[ranges(firsts, ends - firsts)] - onsets[trial]).clip(*self.window)
        return AlignedUnit(times, trial, kept, recorded, bool((recorded != self.window).any()))


def schedule(onsets: Any, window: Any, conditions: Any) -> tuple[Schedule, list[Note]]:
    """Check the trials and put them in order, with notes on those that were left out."""
    if isinstance(onsets, TrialOnsets):
        onsets, conditions = onsets.times, (onsets.factors or onsets.conditions) if conditions is None else conditions
    window, times = as_window(in_seconds(window, "the window")), timed(onsets, "the onsets")[0]
    columns = _label_columns(aligned(conditions, onsets), times.size)
    every_label = [name_of(parts) if all(parts) else "" for parts in zip(*columns.values(), strict=True)]
    labels = np.array(every_label, dtype=str)
    has_onset = np.isfinite(times)
    notes = _left_out(np.count_nonzero(~has_onset), "trial", "no onset")
    notes += _left_out(np.count_nonzero(has_onset & (labels == "")), "trial", "no condition")
    times, labels = times[has_onset & (labels != "")], labels[has_onset & (labels != "")]
    if not times.size:
        raise InputError(f"No trial has an onset{'' if conditions is None else ' and a condition'}. Give some.")
    if window[1] - window[0] < 1e5 * np.spacing(np.abs(times).max()):
        raise InputError("The window is lost in the rounding of onsets this large. Subtract the recording's start.")
    names, factors = _combinations(columns, every_label, set(labels.tolist()))
    places = {name: place for place, name in enumerate(names)}
    condition = np.array([places[label] for label in labels.tolist()], dtype=np.intp)
    order = np.lexsort((condition, times))
    order = order[run_starts((np.diff(times[order]) > 0) | (np.diff(condition[order]) > 0))]
    notes += _left_out(times.size - order.size, "trial", "a repeat of another's onset and condition")
    times, condition = times[order], condition[order]
    size = block_size(times, window[1] - window[0])
    block, half = np.arange(times.size) // size, _halves(times, condition, window[1] - window[0], size)
    plan = Schedule(times, window, names, condition, block, half, factors)
    return plan, [*notes, OVERLAPPING] if plan.overlaps else notes


def _label_columns(conditions: Any, count: int) -> dict[str, list[str]]:
    """The labels of the trials: one list, or one for each column of a dictionary or a data frame."""
    if conditions is None:
        return {"": ["all"] * count}
    is_table = isinstance(conditions, Mapping) or hasattr(conditions, "columns")
    given = {str(name): column for name, column in conditions.items()} if is_table else {"": conditions}
    if not given or any(isinstance(own, str) or not isinstance(ordinary(own), Iterable) for own in given.values()):
        raise InputError("Give the conditions as a list with a label for each onset, or as a dictionary of such.")
    columns = {name: [*map(label_of, ordinary(column))] for name, column in given.items()}
    if wrong := [len(labels) for labels in columns.values() if len(labels) != count]:
        raise InputError(f"There are {count:,} onsets but {wrong[0]:,} conditions. Give one for each onset.")
    return columns


def _combinations(
    columns: Mapping[str, list[str]], labels: list[str], used: set[str]
) -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
    """The names of the conditions in the order of their columns' levels, and of several columns each one's labels."""
    rows = zip(*columns.values(), strict=True)
    parts = {label: row for label, row in zip(labels, rows, strict=True) if label in used}
    levels = [ordered_levels(np.array(own, dtype=str)) for own in zip(*parts.values(), strict=True)]
    ranks = [{level: rank for rank, level in enumerate(own)} for own in levels]
    names = tuple(sorted(parts, key=lambda name: [rank[part] for rank, part in zip(ranks, parts[name], strict=True)]))
    factors = dict(zip(columns, zip(*(parts[name] for name in names), strict=True), strict=True))
    return names, factors if len(columns) > 1 else {}


def _left_out(count: int | np.integer, noun: str, why: str) -> list[Note]:
    what = f"{count_of(count, noun)} ({why})"
    return [left_out("missing", what)] if count else []


def _halves(onsets: Floats, condition: Indices, length: float, block: int) -> Indices:
    """Deal each run of overlapping trials to the half that has had less of its conditions, or else fewer trials.

    A run of more than a few blocks is dealt in pieces, or there would be nothing left for the other half.
    """
    runs = run_starts(np.diff(onsets) > (1 - _SLIGHT) * length).tolist()
    piece = min(3 * block, math.ceil(onsets.size / 2))
    starts = [start for first, end in pairwise([*runs, onsets.size]) for start in range(first, end, piece)]
    half, lead = np.empty(onsets.size, np.intp), np.zeros(condition.max() + 1, np.intp)
    for start, end in pairwise([*starts, onsets.size]):
        half[start:end] = side = (lead[condition[start:end]].sum() or lead.sum()) > 0
        np.add.at(lead, condition[start:end], -1 if side else 1)
    return half
