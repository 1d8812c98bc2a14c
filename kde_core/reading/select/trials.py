"""Conditions of trials from one file or several, with their window and time unit."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_window
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.observations.trials import period_onsets
from kde_core.reading.cells.accounts import Choice, listed
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.names import axis_title
from kde_core.reading.cells.times import SECONDS
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.select import alignment
from kde_core.reading.select.columns import by_name, check_honoured, choice, could_group
from kde_core.reading.select.events import Events, Span, TrialQuery
from kde_core.reading.select.files import PerFile, by_file, from_each, notes_by_file, own_options, shared_options
from kde_core.reading.select.onsets import Onsets, file_onsets, onset_hint, own_onsets, possible_onsets
from kde_core.reading.select.time_unit import SPELLINGS, UNIT_QUESTION, checked_unit, stated_unit
from kde_core.reading.select.trial_counts import set_counts

Take = Callable[[Arrangement, TrialQuery, Column | None], Events]
OF_EACH_FILE = ("column", "trial", "group", "onsets", "trial_count", "times", "start", "recording")


@dataclass(frozen=True, eq=False)
class Trials:
    """For each condition a list of trials, each an array of event times. Times and `window` are in `unit`.

    `unit` is empty if neither the data nor the caller state it. `name` is what the times are called, and `origin` the
    date from which they count, if any. `recorded` has each trial's stretch of the window if some do not cover it.
    `options` are the keywords of `Table.trials` that give this result again.
    """

    conditions: dict[str, list[Floats]]
    window: Span
    unit: str
    name: str
    origin: str
    recorded: dict[str, list[Span]] | None
    notes: tuple[Note, ...]
    choices: tuple[Choice, ...]
    options: Mapping[str, object]

    @property
    def label(self) -> str:
        """A title for the axis."""
        return axis_title(self.name, self.unit, self.origin)


def take_trials(
    parts: Sequence[Arrangement],
    onset_part: Arrangement | None,
    query: TrialQuery,
    per_file: PerFile | None,
    take: Take,
) -> Trials:
    """The trials of the events that `take` gives for each file, at the onsets in `onset_part` if there is one."""
    query = query._replace(window=query.window and as_window(query.window))
    onsets = file_onsets(onset_part, query.onsets) if onset_part else None
    own = own_options([part.name for part in parts], per_file, OF_EACH_FILE)
    for_all = query.trial_count if isinstance(query.trial_count, Mapping | Sequence) else None
    shared = query if for_all is None else query._replace(trial_count=None)
    results = from_each(parts, lambda part: _of_file(part, shared._replace(**own[part.name]), onsets, take))
    events = _of_files(parts, results, query._asdict()) if len(parts) > 1 else results[0]
    if for_all is not None:
        set_counts(events, for_all)
    wanted = query.window or events.span or _suggested_window(events.pooled, events.notes)
    window = alignment.recorded_window(events, wanted)
    recorded = alignment.partly_recorded(events, window)
    unit = checked_unit(query.unit) if query.unit else events.unit
    if events.source and events.source.times and unit != events.unit:
        raise InputError(f"Dates and clock times have their own unit, here {events.unit}. Leave the unit out.")
    given = {name: getattr(query, name) for name in ("period", "trial_count", "recording")}
    return Trials(
        {name: [trial.times for trial in trials] for name, trials in events.conditions.items()},
        window,
        unit,
        events.name(parts[0]),
        events.origin,
        recorded,
        (*([] if unit else [UNIT_QUESTION]), *events.notes),
        (*events.choices, *_onset_choice(parts, onset_part, events)),
        {**events.options, **given, "window": window, "unit": unit or None, "per_file": per_file or None},
    )


def _of_file(part: Arrangement, query: TrialQuery, onsets: Onsets | None, take: Take) -> Events:
    """One file's events, on the clock of their onsets if there are any."""
    columns = part.columns
    if not onsets:
        onsets, part = own_onsets(part, query)
    if onsets and query.period is not None:
        raise InputError("Give either onsets or a period to cut the recording by.")
    if part.columns != columns:
        query = query._replace(
            **{name: by_name(columns, getattr(query, name)) for name in ("column", "trial", "group")}
        )
    label = onsets.label(query.group) if onsets else None
    own = query._replace(group=None) if label else query
    events = take(part, own, onsets.column if onsets and onsets.by_row else None)
    check_honoured(own, events.options, ("column", "trial", "times", "start"))
    if not events.trials:
        raise InputError("No row has both a trial and a condition. Choose other columns.")
    events.notes[:0] = part.all_notes
    events.unit, events.origin = stated_unit(events.source, part.raw), events.source.origin if events.source else ""
    events.options["onsets"] = onsets.option if onsets else False
    if not onsets and query.onsets is None and query.period is None:
        events.notes += onset_hint(part)
    if query.recording is not None:
        alignment.limit(events, query.recording)
    window = query.window
    if onsets:
        _attach(events, onsets, label)
    elif query.period is not None:
        starts, window = period_onsets(np.sort(events.pooled), query.period), window or (0.0, float(query.period))
        events.conditions = {name: [t._replace(onsets=starts) for t in own] for name, own in events.conditions.items()}
    if onsets or query.period is not None:
        alignment.align(events, window, infer=query.recording is None)
    if query.trial_count is not None:
        set_counts(events, query.trial_count)
    return events


def _attach(events: Events, onsets: Onsets, label: Column | None) -> None:
    """Give the trials their onsets, in the unit of the events, and the conditions that the onsets carry."""
    unit, factor = SPELLINGS.get(onsets.column.unit.lower(), ""), 1.0
    if unit and events.unit and unit != events.unit:
        if not {unit, events.unit} <= SECONDS.keys():
            raise InputError(f"The onsets are in {unit} and the events in {events.unit}. Convert them to one unit.")
        factor = SECONDS[unit] / SECONDS[events.unit]
        events.notes.append(Note("onsets", f"The onsets were converted from {unit} to {events.unit}."))
    if onsets.by_row:
        for trials in events.conditions.values():
            trials[:] = [t if t.onsets is None else t._replace(onsets=t.onsets * factor) for t in trials]
        return
    groups, notes = onsets.groups(label)
    events.notes += notes
    alignment.at_onsets(events, onsets.times * factor, groups)
    if offered := [column for column in onsets.labels if column is label or could_group([column])]:
        (ours,) = choice("group", "Conditions", label, offered, none="None")
        theirs = [each for each in events.choices if each.option == "group"]
        pairs = dict.fromkeys(pair for each in (ours, *theirs) for pair in each.alternatives)
        events.options["group"] = value = label.name if label else events.options["group"]
        others = [each for each in events.choices if each not in theirs]
        events.choices = [*others, replace(ours, value=value, alternatives=tuple(pairs))]


def _onset_choice(parts: Sequence[Arrangement], onset_part: Arrangement | None, events: Events) -> list[Choice]:
    """The columns, variables and files that could give the onsets."""
    used, column = events.options["onsets"], events.options.get("column")
    taken = column if isinstance(column, list) else [column]
    files = [part.name for part in (*parts, onset_part) if part] if onset_part or len(parts) > 1 else []
    names = [column.name for column in possible_onsets(parts[0]) if column.name not in taken]
    names = list(dict.fromkeys([*names, *files, *([used] if isinstance(used, str) else [])]))
    value = used if isinstance(used, str) else False
    return [Choice("onsets", "Onsets", value, ((False, "None"), *((name, name) for name in names)))] if names else []


def _of_files(parts: Sequence[Arrangement], results: Sequence[Events], given: Mapping[str, object]) -> Events:
    spans = [result.span for result in results if result.span]
    telling = [result for result in results if len(result.pooled)] or results
    if len(units := {result.unit for result in telling} - {""}) > 1:
        raise InputError(f"The files have different time units ({listed(sorted(units))}). Convert them to one.")
    return Events(
        by_file(parts, [result.conditions for result in results]),
        telling[0].source,
        (max(span[0] for span in spans), min(span[1] for span in spans)) if spans else None,
        notes_by_file(parts, (result.notes for result in results)),
        results[0].choices,
        shared_options([result.options for result in results], given),
        telling[0].unit if all(result.unit for result in telling) else "",
        telling[0].origin,
    )


def _suggested_window(times: Floats, notes: list[Note]) -> Span:
    """Round numbers just outside the events, from 0 if the first event is near it."""
    low, high = (float(times.min()), float(times.max())) if len(times) else (0.0, 1.0)
    if 0 <= low <= high * min(0.5, 5 / max(len(times), 1)) or low == high:
        low, high = min(low, 0.0), max(high, 0.0) if low or high else 1.0
    if not 1e-300 < high - low < 1e300:
        raise InputError("The event times are too large or too small to work with. Check the column and its unit.")
    digits = 1 - math.floor(math.log10((high - low) / (2 if len(times) > 200 else 0.7)))
    step = 10.0**-digits
    start, end = (
        round(math.floor(low / step + 1e-9) * step, digits),
        round(math.ceil(high / step - 1e-9) * step, digits),
    )
    window = (min(start, low), max(end, high))
    text = f"The window, {window[0]:.12g} to {window[1]:.12g}, was taken from the first and last events."
    text += " Set it to the time that was recorded."
    notes.append(Note("window", text, weight="caution", action="Accept this window", remedy={"window": window}))
    return window
