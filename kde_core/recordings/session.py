"""Spike trains and onsets, checked to be on one clock, and cut into trials."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Frozen, Indices
from kde_core.checks import as_floats, as_window
from kde_core.errors import InputError
from kde_core.groups import rows_by_level
from kde_core.notes import Note, left_out
from kde_core.numerics.grids import ranges
from kde_core.numerics.sample import run_starts
from kde_core.observations.trials import LEAST_TRIALS, trial_ranges
from kde_core.recordings.recording import Recording, TrialOnsets, ordered_levels
from kde_core.units import recorded_stretches, timed
from kde_core.wording import count_of, number

_SILENCE = 10  # In mean intervals between any two spikes. A longer one at either end is not part of the recording.
_OTHER_SCALE = 200  # Under the 1,000 between seconds and milliseconds.
_QUIET = 0.5  # Spikes a second. If no unit reaches it, the times may well be in milliseconds.
_BLOCK = 10  # Trials in a block for each whole window that a trial shares with later ones: a tenth is then cut through.
_MOST_SPIKES = 10**8  # Of one unit, in all windows.
_NO_LABEL = ("", "nan", "None", "<NA>", "NaT", "--")  # As text: also NumPy's masked value and those of pandas.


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


@dataclass(frozen=True, eq=False)
class Schedule(Frozen):
    """The trials, in the order of time.

    Attributes:
        condition: Each trial's place among ``conditions``.
        block: A number that neighbours share if their windows overlap, so that they hold the same spikes.
        half: 0 and 1 in turn within each condition, for choices that are made on one half and judged on the other.
    """

    onsets: Floats
    window: tuple[float, float]
    conditions: tuple[str, ...]
    condition: Indices
    block: Indices
    half: Indices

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
        if (ends - firsts).sum(dtype=np.float64) > _MOST_SPIKES:
            raise InputError(f"The windows hold over {_MOST_SPIKES:,} spikes of one unit. Check the window's unit.")
        trial = np.arange(kept.size).repeat(ends - firsts)
        times = (train.spikes[ranges(firsts, ends - firsts)] - onsets[trial]).clip(*self.window)
        return AlignedUnit(times, trial, kept, recorded, bool((recorded != self.window).any()))


@dataclass(frozen=True, eq=False)
class SpikeSession:
    """The trains by name, the trials, the depths that are known, and notes on what was left out."""

    trains: dict[Any, UnitTrain]
    schedule: Schedule
    depths: Floats | None
    notes: tuple[Note, ...]


def session(units: Any, onsets: Any, window: Any, conditions: Any, observed: Any) -> SpikeSession:
    """Check what ``population`` was given."""
    depths, known, read = None, {}, units.notes if isinstance(units, Recording) else ()
    if isinstance(units, Recording):
        if depth := units.properties.get("depth"):
            depths = as_floats([depth.get(name, math.nan) for name in units.units], "the depths")
        units, known = units.units, dict(units.observed)
    given, spikes, lost = _by_name(units), {}, 0
    for name, train in given.items():
        times = timed(train, f"the spike times of unit {name}")[0]
        if not np.isfinite(times).all():
            lost, times = lost + int(np.count_nonzero(~np.isfinite(times))), times[np.isfinite(times)]
        spikes[name] = np.sort(times) if (times[1:] < times[:-1]).any() else times
        spikes[name].flags.writeable = False
        if (support := recorded_stretches(train)) is not None:
            known[name] = support
    if observed is not None:
        known |= dict(observed.items()) if isinstance(observed, Mapping) else dict.fromkeys(spikes, observed)
    if strangers := [name for name in known if name not in spikes]:
        raise InputError(f"There are observed stretches for {strangers[0]!r}, which is no unit. Use the units' names.")
    plan, notes = _schedule(onsets, window, conditions)
    span, outside = _span(list(spikes.values()), plan, stated=observed is not None)
    trains = {name: UnitTrain(own, disjoint(known[name]) if name in known else span) for name, own in spikes.items()}
    notes = [*read, *_left_out(lost, "spike time", "missing or infinite"), *notes, *outside]
    return SpikeSession(trains, plan, depths, tuple(notes))


def _by_name(units: Any) -> dict[Hashable, Any]:
    trains = getattr(units, "spiketrains", units)
    if isinstance(trains, Iterable) and not isinstance(trains, str | bytes):
        named = dict(trains.items() if hasattr(trains, "items") else ((str(n), own) for n, own in enumerate(trains)))
        if not all(isinstance(own, Real) for own in named.values()):
            return named
    raise InputError("Give the units as a dictionary or list with one array of spike times for each, or a Recording.")


def _left_out(count: int | np.integer, noun: str, why: str) -> list[Note]:
    what = f"{count_of(count, noun)} ({why})"
    return [left_out("missing", what)] if count else []


def _label(value: Any) -> str:
    """A condition's name; "" if it is missing."""
    if isinstance(value, str | bytes):
        return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    text = str(value).removesuffix(".0") if isinstance(value, Real) else str(value)
    return "" if text in _NO_LABEL else text


def _schedule(onsets: Any, window: Any, conditions: Any) -> tuple[Schedule, list[Note]]:
    if isinstance(onsets, TrialOnsets):
        onsets, conditions = onsets.times, onsets.conditions if conditions is None else conditions
    if isinstance(window, list | tuple) and any(hasattr(end, "rescale") for end in window):
        window = [timed(end, "the window")[0][0] for end in window]
    window = as_window(timed(window, "the window")[0] if hasattr(window, "rescale") else window)
    times = timed(onsets, "the onsets")[0]
    if conditions is not None and (isinstance(conditions, str | Mapping) or not isinstance(conditions, Iterable)):
        raise InputError("Give the conditions as a list with a label for each onset.")
    labels = np.array(["all"] * times.size if conditions is None else [*map(_label, conditions)], dtype=str)
    if labels.size != times.size:
        raise InputError(f"There are {times.size:,} onsets but {labels.size:,} conditions. Give one for each onset.")
    has_onset = np.isfinite(times)
    notes = _left_out(np.count_nonzero(~has_onset), "trial", "no onset")
    notes += _left_out(np.count_nonzero(has_onset & (labels == "")), "trial", "no condition")
    times, labels = times[has_onset & (labels != "")], labels[has_onset & (labels != "")]
    if not times.size:
        raise InputError(f"No trial has an onset{'' if conditions is None else ' and a condition'}. Give some.")
    if window[1] - window[0] < 1e5 * np.spacing(np.abs(times).max()):
        raise InputError("The window is lost in the rounding of onsets this large. Subtract the recording's start.")
    names = ordered_levels(labels)
    places = {name: place for place, name in enumerate(names)}
    condition = np.array([places[label] for label in labels.tolist()], dtype=np.intp)
    order = np.lexsort((condition, times))
    order = order[run_starts((np.diff(times[order]) > 0) | (np.diff(condition[order]) > 0))]
    notes += _left_out(times.size - order.size, "trial", "a repeat of another's onset and condition")
    times, condition = times[order], condition[order]
    block, half = np.arange(times.size) // _block_size(times, window[1] - window[0]), np.empty(times.size, np.intp)
    for place, rows in enumerate(rows_by_level(condition, len(names))):
        half[rows] = (place + (np.diff(block[rows], prepend=block[rows[0]]) > 0).cumsum()) % 2
    if block[-1] < times.size - 1:
        text = (
            "Windows overlap, so neighbouring trials hold the same spikes. Responses were tested in blocks of trials."
        )
        notes.append(Note("overlap", text, paper=text))
    return Schedule(times, window, names, condition, block, half), notes


def _block_size(onsets: Floats, length: float) -> int:
    """How many neighbouring trials to treat as one, from the mean share of a window that later ones cover again."""
    ends, running = onsets.searchsorted(onsets + length), np.append(0, (onsets - onsets[0]).cumsum())
    later = np.arange(onsets.size) + 1
    shared = (ends - later) * (onsets - onsets[0] + length) - (running[ends] - running[later])
    return max(round(_BLOCK * float(shared.mean()) / length), 1)


def _span(trains: list[Floats], plan: Schedule, *, stated: bool) -> tuple[Floats, list[Note]]:
    """The recording's extent, going by its spikes, and a caution if onsets lie outside it. Too many are refused."""
    if not (filled := [train for train in trains if train.size]):
        raise InputError("No unit has a spike. Give the spike times of at least one.")
    first, last = min(train[0] for train in filled), max(train[-1] for train in filled)
    onsets, (start, end), count = plan.onsets, plan.window, sum(train.size for train in filled)
    margin = _SILENCE * (last - first) / (count - 1) if last > first else math.inf
    within = onsets[(onsets + end > first - margin) & (onsets + start < last + margin)]
    # Events may run on after the recording, but then those within it fill most of it.
    cut_short = within.size >= max(LEAST_TRIALS, onsets.size / 100) and np.ptp(within) > (last - first) / 2
    astray = not within.size or (2 * within.size < onsets.size and not cut_short and not stated)
    quiet = max(train.size for train in filled) < _QUIET * (last - first)
    if astray or (quiet and last - first > _OTHER_SCALE * (np.ptp(onsets) + end - start)):
        raise InputError(
            f"The spikes run from {number(first)} to {number(last)} but the onsets from {number(onsets[0])} to "
            f"{number(onsets[-1])}, so they seem to be on another clock. Give both in seconds from the same moment."
        )
    text = (
        f"The spikes run from {number(first)} to {number(last)}, which leaves out "
        f"{count_of(onsets.size - within.size, 'onset')} of {onsets.size:,}. Check that both are on one clock."
    )
    notes = [Note("clock", text, weight="caution")] if within.size < onsets.size and not stated else []
    return np.array([[first - margin, last + margin]]), notes


def disjoint(observed: Any) -> Floats:
    """Stretches in order, with those that touch or overlap joined."""
    if hasattr(observed, "rescale"):
        observed = timed(observed.ravel(), "the observed stretches")[0].reshape(observed.shape)
    pairs = as_floats(observed, "the observed stretches")
    if not pairs.size:
        return np.empty((0, 2))
    if pairs.shape[-1:] != (2,) or not (pairs[..., 0] <= pairs[..., 1]).all():
        raise InputError(
            "Give the observed stretches as ascending pairs (start, end), or a dictionary of them by unit."
        )
    pairs = pairs.reshape(-1, 2)
    starts, ends = pairs[pairs[:, 0].argsort()].T
    firsts = run_starts(starts[1:] > np.maximum.accumulate(ends)[:-1])
    return np.column_stack((starts[firsts], np.maximum.reduceat(ends, firsts)))
