"""Events sorted into trials and conditions, from each layout that can hold them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.checks import as_positive
from kde_core.groups import rows_by_level, split_rows
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, line_list, quoted, told
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.names import split_unit
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import MOST_DEFAULT_GROUPS, is_spike_counts
from kde_core.reading.limits import check_cells, check_trials
from kde_core.reading.select.columns import (
    Name,
    choice,
    could_group,
    default_columns,
    find,
    groups_of,
    named_columns,
    option_for,
    optional,
    unpadded,
)
from kde_core.wording import count_of

Conditions = dict[str, list[Floats]]
NUMBERED_TRIAL = re.compile(r"(?i)(?:trial|sweep|rep|t)[ _#-]*(\d{1,9}):?")


class TrialQuery(NamedTuple):
    """The keywords of `Table.trials`."""

    column: Name | Sequence[Name] = None
    trial: Name = None
    group: Name = None
    onsets: Any = None
    period: float | None = None
    window: tuple[float, float] | None = None
    trial_count: int | Mapping[str, int] | None = None
    times: str | float | None = None
    unit: str | None = None


@dataclass
class Events:
    """Trials by condition. `source` is the column that gave the times; `span` is the window, if the data state it."""

    conditions: dict[str, list[Floats]]
    source: Column | None
    span: tuple[float, float] | None = None
    notes: list[Note] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    options: dict[str, object] = field(default_factory=dict)

    def name(self, part: Arrangement) -> str:
        """What the times are called."""
        return split_unit(self.source.name)[0] if self.source and part.raw.header else "time"


def line_events(part: Arrangement, query: TrialQuery, onset: Column | None) -> Events:
    """A trial on each line, blank lines too."""
    source = part.columns[0]
    check_trials(len(part.trial_sizes))
    trials = [trial[np.isfinite(trial)] for trial in np.split(source.values, np.cumsum(part.trial_sizes)[:-1])]
    events = Events({source.name: trials}, source, notes=told(source.omissions(part.lines)))
    _by_condition(events, part.beside, query.group, part.trial_lines)
    blank = part.trial_lines[part.trial_sizes == 0]
    if len(blank) and len(events.conditions) == 1:
        note = Note("trials", f"{count_of(len(blank), 'trial')} without events: {line_list(blank)}.")
        if part.trial_sizes[-1] == 0:
            count = int(np.flatnonzero(part.trial_sizes)[-1]) + 1
            text = f"{note} Blank lines at the end count as trials; without them there are {count:,}."
            note = Note(
                "trial-count",
                text,
                weight="caution",
                action=f"Count {count_of(count, 'trial')}",
                remedy={"trial_count": count},
            )
        events.notes.append(note)
    return events


def matrix_events(part: Arrangement, query: TrialQuery, onset: Column | None) -> Events:
    """Each count stands for that many events at its bin's time."""
    matrix, times = part.matrix, query.times
    check_trials(len(matrix))
    check_cells(matrix.sum())
    beside, bins = part.beside, matrix.shape[1]
    clocks = [column for column in beside if len(column.values) == bins and roles.is_clock(column.values)]
    source = find(clocks, times) if isinstance(times, str) else None
    if times is None and clocks:
        source = roles.named_like(roles.EVENT_TIME, clocks) or clocks[0]
    width = 1.0 if source or times is None else as_positive(times, "times, the width of a bin,")
    clock = source.values if source else width * np.arange(bins)
    step = (clock[-1] - clock[0]) / (bins - 1) if source else width
    trials = [np.repeat(clock, row.astype(np.intp)) for row in matrix]
    events = Events({part.raw.title or "spikes": trials}, source, (float(clock[0]), float(f"{clock[-1] + step:.12g}")))
    if not source and times is None:
        events.notes.append(
            Note("unit", "The matrix has no time vector, so its bins are 1 unit wide and start at 0.", weight="caution")
        )
    events.choices += choice("times", "Time vector", source, clocks if source else [])
    events.options["times"] = source.name if source else width
    describing = [column for column in beside if len(column.values) == len(matrix) and column not in clocks]
    _by_condition(events, describing, query.group, np.arange(len(matrix)) + 1)
    return events


def _by_condition(events: Events, offered: Sequence[Column], group: Name, lines: Indices) -> None:
    """Part the one list of trials by a column that has an entry for each."""
    (trials,) = events.conditions.values()
    repeating = (c for c in offered if 2 <= len(c.levels()[0]) <= min(MOST_DEFAULT_GROUPS, 0.67 * len(trials)))
    column = optional(offered, group, next(repeating, None))
    if column:
        groups, notes = groups_of(column, lines, np.ones(len(trials), np.bool_))
        events.conditions = {
            condition_name(column, name): [trials[row] for row in rows] for name, rows in groups.items()
        }
        events.notes += notes
    events.choices += choice("group", "Conditions", column, offered, none="None")
    events.options["group"] = option_for(column)


def _binned(columns: Sequence[Column]) -> tuple[Column | None, Column | None]:
    """The time and the count of spikes, in a table that has a row for each bin and not for each event."""
    numeric = [column for column in columns if column.is_numeric]
    counts = roles.named_like(roles.SPIKE_COUNT, numeric)
    if not counts or not is_spike_counts(counts.values) or counts.values.all():
        return None, None
    clock = roles.named_like(roles.EVENT_TIME, [column for column in numeric if column is not counts])
    return (clock, counts) if clock and roles.is_clock(distinct_values(clock.values)) else (None, None)


def column_events(part: Arrangement, query: TrialQuery, onset: Column | None) -> Events:
    """A long table of trial and time, a trial in each column, or one recording."""
    names, trial, group, counted = query.column, query.trial, query.group, query.trial_count is not None
    columns, lines = part.columns, part.lines
    chosen = named_columns(columns, names)
    condition = optional(columns, group)
    free = [column for column in columns if column not in (*chosen, condition, onset)]
    numbered = next((column for column in free if column.kind == "category" and not part.raw.header), None)
    guess = None if onset or len(columns) == 1 else roles.named_like(roles.TRIAL, free) or numbered
    trials = optional(columns, trial, guess if part.layout != "groups" else None)
    clock, counts = _binned(columns)
    chosen = chosen or ([clock] if clock else [])
    if not chosen:
        measured = default_columns(columns, (trials, condition, onset))
        dated = next(
            (column for column in columns if column.kind == "time" and not trials and column is not onset), None
        )
        every = part.layout == "groups" and not trials and not onset
        if every:  # An empty column is a trial without events.
            measured = [c for c in columns if c in measured or (c.is_numeric and roles.ONE_TRIAL.fullmatch(c.stem))]
        chosen = measured if every else [roles.named_like(roles.EVENT_TIME, measured) or dated or measured[0]]
    source = chosen[0]
    if group is None and len(chosen) == 1 and not onset:
        cells = roles.named_like(
            roles.NEURON, [c for c in columns if c.kind == "category" and c not in (source, trials)]
        )
        condition = roles.grouping(columns, MOST_DEFAULT_GROUPS, besides=(source, trials)) or cells
    events = Events({}, source)
    if len(chosen) > 1:
        events.conditions["trials"] = [column.values[np.isfinite(column.values)] for column in chosen]
        events.notes += [note for column in chosen for note in told(column.omissions(lines, unpadded(column)))]
        events.notes.append(Note("trials", f"Each of the {len(chosen)} columns was read as a trial."))
    else:
        events.notes += told(source.omissions(lines, unpadded(source) if onset else None))
        repeats = counts if source is clock else None
        events.conditions, notes = long_trials(part, source, trials, condition, repeats, counted=counted)
        events.notes += notes
        if repeats:
            bins = distinct_values(source.values)
            events.span = (float(bins[0]), float(f"{2 * bins[-1] - bins[-2]:.12g}"))
    names = source.name if len(chosen) == 1 else [column.name for column in chosen]
    events.options = {"column": names, "trial": option_for(trials), "group": option_for(condition)}
    if len(chosen) == 1:
        others = [column for column in columns if column is not source]
        events.choices += choice("column", "Event times", source, [c for c in columns if c.is_numeric])
        events.choices += choice("trial", "Trials", trials, others, none="One recording")
        events.choices += choice("group", "Conditions", condition, could_group(others), none="None")
    return events


def long_trials(
    part: Arrangement,
    source: Column,
    trial: Column | None,
    condition: Column | None,
    repeats: Column | None,
    *,
    counted: bool,
) -> tuple[Conditions, list[Note]]:
    """The times in `source` by condition and trial, each as often as `repeats` says.

    `counted` says that the number of trials is given, so that gaps need no note.
    """
    lines, times = part.lines, source.values
    if len(part.columns) == 1:
        return _blocks(source, lines)
    names, positions = trial.levels() if trial else ([""], np.zeros(len(times), np.intp))
    check_trials(len(names))
    notes = told(trial.omissions(lines, positions < 0)) if trial else []
    groups = {source.name: np.flatnonzero(positions >= 0)}
    if condition:
        found, lost = groups_of(condition, lines, positions >= 0)
        groups = {condition_name(condition, name): rows for name, rows in found.items() if len(rows)}
        notes += lost
    if repeats:
        notes.append(Note("trials", f"Each row was read as a bin, with as many events as {quoted(repeats.name)} says."))
        copies, times = np.maximum(repeats.values, 1).astype(np.intp), np.where(repeats.values > 0, times, np.nan)
        groups = {name: np.repeat(rows, copies[rows]) for name, rows in groups.items()}
    others = [column for column in part.columns if column not in (source, trial, condition)]
    notes += _pooled_neurons(others)
    sessions, session_notes = _sessions(others, positions) if trial else (np.zeros_like(positions), [])
    numbers = _trial_numbers(trial, names, positions)
    conditions: Conditions = {name: [] for name in groups}
    gap_notes: list[Note] = []
    rows = np.concatenate([np.empty(0, np.intp), *groups.values()])
    by_session = [str(session) for session in range(sessions.max() + 1)], sessions[rows]
    parts = split_rows(by_session, (list(groups), np.repeat(np.arange(len(groups)), list(map(len, groups.values())))))
    for session in by_session[0]:
        inside = {name: rows[parts[session, name]] for name in groups if len(parts[session, name])}
        trials = {name: _by_position(times[rows], positions[rows]) for name, rows in inside.items()}
        if trial and numbers is not None:
            gap_notes += _fill_gaps(
                trials, trial.name, {name: distinct_values(numbers[rows]) for name, rows in inside.items()}
            )
        for name, found_trials in trials.items():
            conditions[name] += found_trials
    check_trials(sum(map(len, conditions.values())))
    if session_notes and gap_notes:
        gap_notes = [gap_notes[0].offering().about("In one of them")]
    return conditions, [*notes, *session_notes, *([] if counted else gap_notes)]


def condition_name(column: Column, level: str) -> str:
    """A bare number says little in a legend."""
    return f"{column.name} {level}" if column.is_numeric else level


def _by_position(times: Floats, positions: Indices) -> list[Floats]:
    """A row without a time still shows that its trial took place."""
    present, places = np.unique(positions, return_inverse=True)
    trials = (times[rows] for rows in rows_by_level(places, len(present)))
    return [trial[np.isfinite(trial)] for trial in trials]


def _blocks(source: Column, lines: Indices) -> tuple[Conditions, list[Note]]:
    """One column is one recording, of times or intervals, unless the times start again after blank lines alone."""
    times = source.values
    falls, gaps = times[1:] < times[:-1], np.diff(lines) > 1
    if roles.INTERVAL.fullmatch(source.stem) and falls.any() and not (times < 0).any():
        note = Note(
            "trials", f"{quoted(source.name)} holds intervals, which were added up to give the times of the events."
        )
        return {source.name: [np.cumsum(times[np.isfinite(times)])]}, [note]
    if falls.any() and not (falls & ~gaps).any() and 2 * falls.sum() >= gaps.sum():
        check_trials(int(gaps.sum()) + 1)
        note = Note(
            "trials", f"The times start again after blank lines, so each of the {gaps.sum() + 1:,} blocks is a trial."
        )
        return {source.name: _by_position(times, np.r_[0, np.cumsum(gaps)])}, [note]
    notes = []
    if 0 < falls.sum() < len(times) / 4 and not source.times:
        text = f"The times go back on line {lines[falls.argmax() + 1]} and were read as one recording."
        notes.append(
            Note(
                "trials",
                f"{text} If a trial starts there, add a column of trials or put each on its own line.",
                weight="caution",
            )
        )
    return {source.name: [times[np.isfinite(times)]]}, notes


def _pooled_neurons(others: list[Column]) -> list[Note]:
    neurons = roles.named_like(roles.NEURON, [column for column in others if column.kind in ("label", "category")])
    if not neurons or len(neurons.levels()[0]) < 2:
        return []
    text = f"The events of every {quoted(neurons.name)} are pooled, so the rate is their sum."
    return [Note("groups", text, action=f"Group by {neurons.name}", remedy={"group": neurons.name})]


def _sessions(others: list[Column], trials: Indices) -> tuple[Indices, list[Note]]:
    """Each row's session, if trial numbers start again in each session, block or animal; else 0 for all."""
    sessions = np.zeros(len(trials), np.int64)
    names: list[str] = []
    for column in others:
        if roles.SESSION.fullmatch(column.stem) and column.kind != "index":
            levels, positions = column.levels()
            finer = np.unique(sessions * (len(levels) + 1) + positions, return_inverse=True)[1].astype(np.int64)
            count, finer_count = (len(distinct_values(each * (len(trials) + 1) + trials)) for each in (sessions, finer))
            if finer_count > count and finer.max() < 1000:
                sessions, names = finer, [*names, quoted(column.name)]
    text = f"The trials start again in each {' and '.join(names)}, and those of each were counted separately."
    return sessions.astype(np.intp), [Note("trials", text)] if names else []


def _trial_numbers(trial: Column | None, names: list[str], positions: Indices) -> Floats | None:
    """Each row's trial as a number, also from labels such as T3; None if the trials are not numbered."""
    if trial is None or trial.is_numeric:
        return trial.values if trial and np.isfinite(trial.values[positions >= 0]).all() else None
    numbers = np.array([float(match[1]) for name in names if (match := NUMBERED_TRIAL.fullmatch(name))])
    return numbers[positions] if names and len(numbers) == len(names) and (np.diff(numbers) > 0).all() else None


def _fill_gaps(conditions: Conditions, column: str, numbers: dict[str, Floats]) -> list[Note]:
    """Add an empty trial for each number that a condition skips, unless the numbers run across conditions."""
    every = distinct_values(np.concatenate([np.empty(0), *numbers.values()]))
    if not len(every) or not roles.is_whole(every):
        return []
    first = min(every[0], 1) if every[0] <= 3 else every[0]
    absent = every[-1] - first + 1 - len(every)
    counts = {name: len(found) for name, found in numbers.items()}
    listed = sum(counts.values())
    restarts = 2 * (listed - len(every)) >= listed - max(counts.values())
    if not restarts or absent > 2 * len(every):
        text = f"The numbers of {quoted(column)} skip {count_of(absent, 'trial')}, which were not counted."
        return (
            [
                Note(
                    "trial-count",
                    f"{text} If these are trials without events, give the number of trials.",
                    weight="caution",
                )
            ]
            if absent
            else []
        )
    check_trials(int(sum(found[-1] - first + 1 for found in numbers.values())))
    for name, found in numbers.items():
        by_number = dict(zip(found.tolist(), conditions[name], strict=True))
        conditions[name] = [by_number.get(n, np.empty(0)) for n in range(int(first), int(found[-1]) + 1)]
    notes = []
    if added := sum(map(len, conditions.values())) - listed:
        text = f"Gaps in the numbers of {quoted(column)} were counted as {count_of(added, 'trial')} without events."
        remedy = {"trial_count": counts if len(counts) > 1 else listed}
        notes.append(Note("trial-count", text, action="Count only the listed trials", remedy=remedy))
    most = max(map(len, conditions.values()))
    if short := [name for name, trials in conditions.items() if len(trials) < most]:
        text = (
            f"{quoted(short[0])} has fewer than {most:,} trials; if its last ones had no events, they are not counted."
        )
        notes.append(
            Note(
                "trial-count",
                text,
                weight="caution",
                action=f"Count {most:,} trials for each",
                remedy={"trial_count": most},
            )
        )
    return notes
