"""Spike trains and onsets, checked to be on one clock."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from kde_core.arrays import Floats, median
from kde_core.checks import as_floats
from kde_core.errors import InputError
from kde_core.notes import Note, Question
from kde_core.objects import named_parts, ordinary
from kde_core.observations.replicates import LEAST_TRIALS
from kde_core.recordings.coverage import SHORTEST_PAUSE, disjoint, is_proven, pause_notes, running_through
from kde_core.recordings.recording import Recording, in_order
from kde_core.recordings.schedule import Schedule, UnitTrain, schedule
from kde_core.units import recorded_stretches, timed
from kde_core.wording import count_of, number

_OTHER_SCALE = 200  # Under the 1,000 between seconds and milliseconds.
_QUIET = 0.5  # Spikes a second. If no unit reaches it, the times may well be in milliseconds.
_HURRIED = 0.2  # Seconds between onsets: 200 s, if they were taken for milliseconds.


@dataclass(frozen=True, eq=False)
class SpikeSession:
    """The trains by name, the trials, the units' depths and other properties, and notes on what was left out."""

    trains: dict[Any, UnitTrain]
    schedule: Schedule
    depths: Floats | None
    properties: Mapping[str, Mapping[str, object]]
    notes: tuple[Note, ...]


def session(units: Any, onsets: Any, window: Any, conditions: Any, observed: Any, second: float = 1.0) -> SpikeSession:
    """Check what ``population`` was given, or what a rate is cut from. `second` is the length of one in their times."""
    depths, known, read = None, {}, units.notes if isinstance(units, Recording) else ()
    properties = units.properties if isinstance(units, Recording) else {}
    if isinstance(units, Recording):
        if depth := units.properties.get("depth"):
            depths = as_floats([depth.get(name, math.nan) for name in units.units], "the depths")
        units, known = units.units, dict(units.observed)
    given = trains_by_name(units)
    in_seconds = {name: timed(train, f"the spike times of unit {name}")[0] for name, train in given.items()}
    spikes, missing = in_order(in_seconds)
    for times in spikes.values():
        times.flags.writeable = False
    known |= {name: own for name, train in given.items() if (own := recorded_stretches(train)) is not None}
    if observed is not None:
        known |= dict(observed.items()) if isinstance(observed, Mapping) else dict.fromkeys(spikes, observed)
    if strangers := [name for name in known if name not in spikes]:
        raise InputError(f"There are observed stretches for {strangers[0]!r}, which is no unit. Use the units' names.")
    plan, notes = schedule(onsets, window, conditions)
    # No response outlasts the window, and units that only fire in response are silent from one onset to the next.
    shortest = np.nanmax([SHORTEST_PAUSE * second, plan.window[1] - plan.window[0], 2 * _spacing(plan.onsets)])
    reach = plan.onsets[0] + plan.window[0], plan.onsets[-1] + plan.window[1]
    running, is_stated = running_through(list(spikes.values()), shortest, reach), len(known) == len(spikes)
    notes += _check_clock(list(spikes.values()), running, plan, second, stated=is_stated or observed is not None)
    notes += [] if is_stated else pause_notes(running)
    trains = {name: UnitTrain(own, disjoint(known[name]) if name in known else running) for name, own in spikes.items()}
    return SpikeSession(trains, plan, depths, properties, (*read, *missing, *notes))


def trains_by_name(units: Any) -> dict[Hashable, Any]:
    """The trains of a dictionary, a list, or an object of Neo or pynapple."""
    trains = getattr(units, "spiketrains", units)
    if hasattr(trains, "t") or (hasattr(trains, "t_stop") and hasattr(trains, "ndim")):  # One train alone.
        trains = [trains]
    if isinstance(trains, Iterable) and not isinstance(trains, str | bytes) and getattr(trains, "ndim", 1) != 0:
        named = named_parts(trains) or {str(place): own for place, own in enumerate(ordinary(trains))}
        if not all(isinstance(own, Real) for own in named.values()):
            return named
    raise InputError("Give the units as a dictionary or list with one array of spike times for each, or a Recording.")


def _check_clock(trains: list[Floats], running: Floats, plan: Schedule, second: float, *, stated: bool) -> list[Note]:
    """A note if trials lie before or after the recording. Too many are refused, as are those on another scale."""
    filled, onsets, (start, end) = [train for train in trains if train.size], plan.onsets, plan.window
    first, last = min(train[0] for train in filled), max(train[-1] for train in filled)
    within = onsets[(onsets + end > running[0, 0]) & (onsets + start < running[-1, 1])]
    # Events may run on after the recording, but then those within it fill most of it.
    cut_short = within.size >= max(LEAST_TRIALS, onsets.size / 100) and np.ptp(within) > (last - first) / 2
    astray = not within.size or (2 * within.size < onsets.size and not cut_short and not stated)
    quiet = max(train.size for train in filled) < _QUIET * (last - first) / second
    stretched = quiet and last - first > _OTHER_SCALE * (np.ptp(onsets) + end - start)
    # A few trials may well open a long recording, but not in such haste.
    squeezed = last - first > _OTHER_SCALE * np.abs(onsets).max() and _spacing(onsets) < _HURRIED * second
    if astray or stretched or squeezed:
        raise InputError(
            f"The spikes run from {number(first)} to {number(last)} but the onsets from {number(onsets[0])} to "
            f"{number(onsets[-1])}, so they seem to be on another clock. Give both from the same moment, and in "
            "one unit unless the unit of each is stated."
        )
    if stated or (running[0, 0] <= max(onsets[0] + start, min(first, 0)) and onsets[-1] + end <= running[-1, 1]):
        return []
    span = f"The spikes run from {number(first)} to {number(last)}"
    if within.size == onsets.size:
        text = f"The recording was taken to start at {number(running[0, 0])} and end at {number(running[-1, 1])}."
        text += " Trials count only within that time."
        return [Note("clock", text, paper=text).offering("Count whole windows", {"recording": [None, None]})]
    outside = f"{count_of(onsets.size - within.size, 'onset')} of {onsets.size:,}"
    if is_proven(trains, max(first - onsets[0], onsets[-1] - last)):
        return [
            Note("clock", f"{span}, which leaves out {outside}. Check that both are on one clock.", weight="caution")
        ]
    ends = [float(f"{time:.10g}") for time in running[[0, -1], [0, 1]]]
    answers = {"No, leave those out": {"recording": ends}, "Yes, the cell was silent": {"recording": [None, None]}}
    return [Question("clock", f"{span}, far from {outside}. Was the recording running then?", answers)]


def _spacing(onsets: Floats) -> float:
    """The usual time from one onset to the next; NaN if there is no next."""
    gaps = np.diff(onsets)
    return median(gaps[gaps > 0]) if gaps.any() else math.nan
