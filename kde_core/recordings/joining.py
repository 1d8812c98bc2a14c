"""Sessions that each have their own clock, laid end to end as one recording.

Every unit is then observed in its own session alone, and so keeps its own trials.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.checks import as_window
from kde_core.errors import InputError
from kde_core.groups import label_of, name_of
from kde_core.notes import Note, Question
from kde_core.recordings.coverage import disjoint, running_time
from kde_core.recordings.recording import Covariate, Covariates, Recording, in_order
from kde_core.recordings.session import session, trains_by_name
from kde_core.units import in_seconds, recorded_stretches, timed

SESSION = "session"
_GAP = 60.0  # Seconds between sessions, besides the window: enough to count as a gap in any tracking.


def as_one_recording(units: Any, onsets: Any, window: Any, conditions: Any, observed: Any) -> tuple[Any, ...]:
    """These arguments of ``population`` with any sessions joined, and with what a recording knows filled in."""
    if isinstance(onsets, Mapping):
        units, onsets, conditions, observed = _by_onsets(units, onsets, conditions, observed), None, None, None
    numbered = {str(place): own for place, own in enumerate(units, 1)} if isinstance(units, list | tuple) else units
    if isinstance(numbered, dict) and numbered and all(isinstance(own, Recording) for own in numbered.values()):
        if onsets is not None or observed is not None:
            raise InputError("Several recordings each have their own events and times. Leave out onsets and observed.")
        window = next(iter(numbered.values())).window if window is None else window
        units = joined_sessions(numbered, _needed(window)) if len(numbered) > 1 else next(iter(numbered.values()))
    if isinstance(units, Recording):
        window = units.window if window is None else window
        if onsets is None:
            is_named = isinstance(conditions, str) or conditions is False
            onsets, conditions = (
                (units.onsets(conditions=conditions), None) if is_named else (units.onsets(), conditions)
            )
    if onsets is None:
        raise InputError("Give the onsets of the trials, in seconds on the clock of the spikes.")
    return units, onsets, _needed(window), conditions, observed


def _needed(window: Any) -> tuple[float, float]:
    if window is None:
        raise InputError("Give the window around the onsets, as (start, end) in seconds.")
    return as_window(in_seconds(window, "the window"))


def _by_onsets(units: Any, onsets: Mapping[Any, Any], conditions: Any, observed: Any) -> dict[str, Recording]:
    """A recording for each set of units that have the same trials."""
    trains = trains_by_name(units.units if isinstance(units, Recording) else units)
    by_unit = [onsets, *([] if conditions is None else [conditions])]
    if not all(isinstance(own, Mapping) and all(unit in own for unit in trains) for own in by_unit):
        raise InputError("With onsets by unit, give those and any conditions in dictionaries that have every unit.")
    sessions: dict[object, dict[str, Any]] = {}
    for unit, train in trains.items():
        table = {"onset": timed(onsets[unit], f"the onsets of unit {unit}")[0].copy()}
        if conditions is not None:
            table["condition"] = np.array([*map(label_of, conditions[unit])], dtype=str)
            if table["condition"].size != table["onset"].size:
                raise InputError(f"Unit {unit} has not as many conditions as onsets. Give one for each onset.")
        key = tuple(column.tobytes() for column in table.values())
        own = sessions.setdefault(key, {"units": {}, "observed": {}, "events": {"trials": table}})
        own["units"][unit] = in_order({unit: timed(train, f"the spike times of unit {unit}")[0].copy()})[0][unit]
        stretches = observed.get(unit) if isinstance(observed, Mapping) else observed
        if (stretches := recorded_stretches(train) if stretches is None else stretches) is not None:
            own["observed"][unit] = disjoint(stretches)
    proposed = {"trials": ("onset", None if conditions is None else "condition")}
    return {str(place): Recording(**own, proposed=proposed) for place, own in enumerate(sessions.values(), 1)}


def joined_sessions(recordings: Mapping[str, Recording], window: tuple[float, float] | None) -> Recording:
    """One recording of several. With a ``window``, it has one table of the trials that each proposes.

    If any unit's name occurs in two sessions, all are named after their session.

    >>> days = {day: Recording({"a": np.arange(1.0, 10)}) for day in ("Monday", "Friday")}
    >>> {name: times[[0, -1]].tolist() for name, times in joined_sessions(days, None).units.items()}
    {'Monday': [1.0, 9.0], 'Friday': [89.0, 97.0]}
    """
    if len({own.time_unit for own in recordings.values()}) > 1:
        raise InputError("Only some of the sessions state their unit of time. Give the unit of the others.")
    checked = {name: _checked(name, own, window) for name, own in recordings.items()}
    moved, end = {}, None
    for name, own in checked.items():
        first, last = _extent(own, window)
        offset = 0 if end is None else math.ceil(end - first)
        moved[name], end = _moved(own, offset), last + offset + _GAP
    names = [unit for own in moved.values() for unit in own.units]
    are_distinct = len(set(names)) == len(names)

    def by_unit(part: Callable[[str, Recording], Mapping[str, Any]]) -> dict[str, Any]:
        return {
            unit if are_distinct else name if len(own.units) == 1 else name_of((name, unit)): value
            for name, own in moved.items()
            for unit, value in part(name, own).items()
        }

    def unit_property(title: str) -> dict[str, Any]:
        return by_unit(lambda _, own: own.properties.get(title, {}))

    titles = dict.fromkeys(title for own in moved.values() for title in own.properties)
    properties = {title: unit_property(title) for title in titles}
    properties.setdefault(SESSION, by_unit(lambda name, own: dict.fromkeys(own.units, name)))
    first_session = next(iter(moved.values()))
    shared = [name for name in first_session.covariates if all(name in own.covariates for own in moved.values())]
    together = replace(
        first_session,
        units=by_unit(lambda _, own: own.units),
        observed=by_unit(lambda _, own: own.observed),
        properties=properties,
        covariates=Covariates({name: partial(_covariate, list(moved.values()), name) for name in shared}),
        notes=_notes(moved),
        window=window,
    )
    return _with_trials(together, moved) if window else replace(together, events={}, proposed={})


def _checked(name: str, recording: Recording, window: tuple[float, float] | None) -> Recording:
    """A session with the time in which each of its units was observed, once its events are known to fit its spikes."""
    try:
        if window is None:
            running = running_time(recording.units.values())
            observed = {unit: recording.observed.get(unit, running) for unit in recording.units}
        else:
            found = session(recording, recording.onsets().times, window, None, None)
            observed = {unit: train.observed for unit, train in found.trains.items()}
            clock_notes = [note for note in found.notes if note.kind == "clock"]
            recording = replace(recording, notes=(*recording.notes, *clock_notes))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    first, last = _extent(recording, window)
    return replace(recording, observed={unit: own.clip(first, last) for unit, own in observed.items()})


def _extent(recording: Recording, window: tuple[float, float] | None) -> tuple[float, float]:
    """From a little before anything happens in a session to a little after."""
    times = [train[[0, -1]] for train in recording.units.values() if train.size]
    times += [recording.onsets().times + end for end in window or ()]
    times += [own.times for own in recording.covariates.values()] if window is None else []
    every = np.concatenate(times)
    return float(np.nanmin(every)) - _GAP / 6, float(np.nanmax(every)) + _GAP / 6


def _moved(recording: Recording, offset: float) -> Recording:
    def covariate(name: str) -> Covariate:
        return replace(recording.covariates[name], times=recording.covariates[name].times + offset)

    def table(columns: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        return {name: column + offset if column.dtype.kind == "f" else column for name, column in columns.items()}

    return replace(
        recording,
        units={name: times + offset for name, times in recording.units.items()},
        observed={name: stretches + offset for name, stretches in recording.observed.items()},
        events={name: table(columns) for name, columns in recording.events.items()},
        covariates=Covariates({name: partial(covariate, name) for name in recording.covariates}),
    )


def _covariate(sessions: Sequence[Recording], name: str) -> Covariate:
    """Each session's samples, without any that reach into another's time."""
    times, values = [], []
    for recording in sessions:
        own, observed = recording.covariates[name], np.concatenate(list(recording.observed.values()))
        kept = (own.times >= observed.min(initial=np.inf)) & (own.times <= observed.max(initial=-np.inf))
        times.append(own.times[kept])
        values.append(own.values[kept])
    if len({own.shape[1:] for own in values}) > 1:
        raise InputError(f"The sessions have different numbers of columns in “{name}”. Choose another covariate.")
    return Covariate(np.concatenate(times), np.concatenate(values), sessions[0].covariates[name].unit)


def _with_trials(together: Recording, sessions: Mapping[str, Recording]) -> Recording:
    """The trials of all as one table, with the columns that all have. Those in use are named as in the first."""
    trials = [own.onsets() for own in sessions.values()]
    if len({own.condition is None for own in trials}) > 1:
        raise InputError("Only some of the sessions have conditions. Choose a column that all have, or none.")
    first = trials[0]
    tables = [
        {**own.events[each.table], first.align: each.times}
        | ({first.condition: each.conditions} if first.condition else {})
        for own, each in zip(sessions.values(), trials, strict=True)
    ]
    kinds = [{(name, np.asarray(column).dtype.kind) for name, column in table.items()} for table in tables]
    common = {name for name, _ in set.intersection(*kinds)}
    columns = {name: np.concatenate([table[name] for table in tables]) for name in tables[0] if name in common}
    columns.setdefault(SESSION, np.repeat(list(sessions), [own.times.size for own in trials]))
    return replace(together, events={first.table: columns}, proposed={first.table: (first.align, first.condition)})


def _notes(sessions: Mapping[str, Recording]) -> tuple[Note, ...]:
    """A note that all sessions have is said once, and so is a question, whose answer holds for all."""
    owners: dict[Note, list[str]] = {}
    for name, own in sessions.items():
        for note in dict.fromkeys(own.notes):
            owners.setdefault(note, []).append(name)
    notes = [
        note if len(names) == len(sessions) or isinstance(note, Question) else note.about(", ".join(names))
        for note, names in owners.items()
    ]
    text = (
        f"The units come from {len(sessions):,} sessions, and each counts only in the trials and the time of its own."
    )
    return (Note("trials", text, paper=text), *notes)
