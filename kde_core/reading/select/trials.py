"""Conditions of trials from a table, with the window and time unit that the data suggest."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.observations.trials import cut_trials
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, listed, quoted, told
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.names import axis_title
from kde_core.reading.cells.times import SECONDS
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.limits import MAX_TRIALS
from kde_core.reading.select.columns import numeric, option_for, optional, unpadded
from kde_core.reading.select.events import Events, TrialQuery
from kde_core.reading.select.files import by_file, from_each, notes_by_file, shared_options

Span = tuple[float, float]
Take = Callable[[Arrangement, TrialQuery, Column | None], Events]
UNIT_SPELLINGS = {
    **{unit: unit for unit in (*SECONDS, "samples")},
    **dict.fromkeys(("sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("msec", "milliseconds"), "ms"),
    **dict.fromkeys(("μs", "µs", "usec", "microseconds"), "us"),
    "minutes": "min",
    "hours": "h",
}


@dataclass(frozen=True, eq=False)
class Trials:
    """For each condition a list of trials, each an array of event times. Times and `window` are in `unit`.

    `name` is what the times are called, and `origin` the date from which they count, if any.
    `options` are the keywords of `Table.trials` that give this result again.
    """

    conditions: dict[str, list[Floats]]
    window: Span
    unit: str
    name: str
    origin: str
    notes: tuple[Note, ...]
    choices: tuple[Choice, ...]
    options: Mapping[str, object]

    @property
    def label(self) -> str:
        """A title for the axis."""
        return axis_title(self.name, self.unit, self.origin)


def take_trials(parts: Sequence[Arrangement], query: TrialQuery, take: Take) -> Trials:
    """The trials of the events that `take` gives for each file."""
    if len(parts) == 1:
        events = _aligned(parts[0], query, take)
    else:
        events = _of_files(parts, from_each(parts, lambda part: _aligned(part, query, take)), query._asdict())
    period, window, trial_count, unit = query.period, query.window, query.trial_count, query.unit
    if not any(events.conditions.values()):
        raise InputError("No row has both a trial and a condition. Choose other columns.")
    if trial_count is not None:
        _set_counts(events.conditions, trial_count)
    everything = np.concatenate([trial for trials in events.conditions.values() for trial in trials])
    span = window or events.span or _suggested_window(everything, events.notes)
    stated = UNIT_SPELLINGS.get(events.source.unit.lower()) if events.source else None
    if unit is None:
        unit = stated or _suggested_unit(events, everything, span)
    name = events.name(parts[0])
    origin = events.source.origin if events.source and events.source.origin and not events.span else ""
    options = events.options | {"period": period, "window": span, "trial_count": trial_count, "unit": unit}
    return Trials(events.conditions, span, unit, name, origin, tuple(events.notes), tuple(events.choices), options)


def _aligned(part: Arrangement, query: TrialQuery, take: Take) -> Events:
    """One file's events, cut at the onsets or by the period if there are any."""
    named, period = query.onsets is None or isinstance(query.onsets, str | bool), query.period
    guess = (
        roles.named_like(roles.ONSET, part.columns)
        if period is None and len(roles.measured(part.columns)) > 1
        else None
    )
    onset = optional(part.columns, query.onsets, guess) if named else None
    events = take(part, query, onset)
    events.notes[:0] = part.all_notes
    events.options["onsets"] = option_for(onset) if named else np.ravel(query.onsets).tolist()
    starts = None if named else query.onsets
    if onset:
        starts = numeric(onset).values[np.isfinite(onset.values)]
        events.notes += told(onset.omissions(part.lines, unpadded(onset)))
        starts = starts[np.r_[True, np.diff(starts) != 0][: len(starts)]]  # Repeated on each row of its trial.
    if starts is not None or period is not None:
        _cut(events, starts, period, query.window)
    return events


def _cut(events: Events, onsets: Any, period: float | None, window: Span | None) -> None:
    if window is None and period is None:
        gaps = np.diff(distinct_values(onsets))
        if not len(gaps):
            raise InputError("With fewer than two onsets the window cannot be guessed. Give its start and end.")
        gap = float(f"{gaps.min():.2g}")
        window = (-0.25 * gap, 0.75 * gap)
        events.notes.append(
            Note("window", f"The window, {window[0]:g} to {window[1]:g}, spans the shortest gap between onsets.")
        )
    for name, trials in events.conditions.items():
        events.conditions[name] = cut_trials(np.concatenate(trials), window=window, onsets=onsets, period=period)
    events.span = window or (0.0, float(period or 0))


def _of_files(parts: Sequence[Arrangement], results: Sequence[Events], given: Mapping[str, object]) -> Events:
    spans = [result.span for result in results if result.span]
    if len(units := {result.source.unit for result in results if result.source and result.source.unit}) > 1:
        raise InputError(f"The files have different time units ({listed(sorted(units))}). Convert them to one.")
    return Events(
        by_file(parts, [result.conditions for result in results]),
        results[0].source,
        (max(span[0] for span in spans), min(span[1] for span in spans)) if spans else None,
        notes_by_file(parts, (result.notes for result in results)),
        results[0].choices,
        shared_options([result.options for result in results], given),
    )


def _set_counts(conditions: dict[str, list[Floats]], wanted: int | Mapping[str, int]) -> None:
    """Add empty trials at the end, or drop the last empty ones."""
    for name, count in (wanted if isinstance(wanted, Mapping) else dict.fromkeys(conditions, wanted)).items():
        if name not in conditions:
            raise InputError(f"There is no condition {quoted(name)}. Choose one of {listed(list(conditions))}.")
        trials = conditions[name]
        empty = [index for index, trial in enumerate(trials) if not len(trial)]
        fewest = max(len(trials) - len(empty), 1)
        if not isinstance(count, int | float | np.integer) or not fewest <= count <= MAX_TRIALS or count % 1:
            raise InputError(
                f"The number of trials of {quoted(name)} must be a whole number from {fewest:,} (those with events) "
                f"to {MAX_TRIALS:,}, not {count}."
            )
        surplus = set(empty[::-1][: max(len(trials) - int(count), 0)])
        kept = [trial for index, trial in enumerate(trials) if index not in surplus]
        conditions[name] = kept + [np.empty(0)] * (int(count) - len(kept))


def _suggested_window(times: Floats, notes: list[Note]) -> Span:
    """Round numbers just outside the events, from 0 if the first event is near it."""
    low, high = (float(times.min()), float(times.max())) if len(times) else (0.0, 1.0)
    if 0 <= low <= high * min(0.5, 5 / max(len(times), 1)) or low == high:
        low, high = min(low, 0.0), max(high, 0.0) if low or high else 1.0
    if not math.isfinite(high - low):
        raise InputError("The event times are too large to work with. Check the column and its unit.")
    digits = 1 - math.floor(math.log10((high - low) / (2 if len(times) > 200 else 0.7)))
    step = 10.0**-digits
    start, end = (
        round(math.floor(low / step + 1e-9) * step, digits),
        round(math.ceil(high / step - 1e-9) * step, digits),
    )
    window = (min(start, low), max(end, high))
    text = f"The window, {window[0]:.12g} to {window[1]:.12g}, was taken from the first and last events."
    notes.append(Note("window", f"{text} Set it to the time that was recorded.", weight="caution"))
    return window


def _suggested_unit(events: Events, times: Floats, window: Span) -> str:
    """Trials seldom last a minute, and a recorded cell seldom rests for five seconds between most of its spikes."""
    if any(len(trials) > 1 for trials in events.conditions.values()) or events.span:
        unit = "ms" if window[1] - window[0] > 60 else "s"
    else:
        unit = "ms" if len(times) > 1 and np.median(np.diff(np.sort(times[:1000]))) >= 5 else "s"
    used, other, words = ("seconds", "ms", "milliseconds") if unit == "s" else ("milliseconds", "s", "seconds")
    text = f"The data state no time unit; their size suggests {used}."
    events.notes.append(Note("unit", text, weight="caution", action=f"Use {words}", remedy={"unit": other}))
    return unit
