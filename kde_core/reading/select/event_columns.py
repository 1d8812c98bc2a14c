"""Events in columns: a long table of trial and time, a trial in each column, or one recording."""

import re
from collections.abc import Sequence

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.groups import rows_by_level, split_rows
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import quoted, told
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.cells.raw_table import Mask
from kde_core.reading.cells.sites import with_sites
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import MOST_DEFAULT_GROUPS, is_spike_counts
from kde_core.reading.limits import check_trials
from kde_core.reading.select.columns import (
    choice,
    could_group,
    default_columns,
    groups_of,
    named_columns,
    option_for,
    optional,
    unpadded,
)
from kde_core.reading.select.events import Conditions, Events, Trial, TrialQuery, by_condition, condition_name
from kde_core.reading.select.trial_counts import fill_gaps

NUMBERED_TRIAL = re.compile(r"(?i)(?:trial|sweep|rep|t)[ _#-]*(\d{1,9}):?")


def column_events(part: Arrangement, query: TrialQuery, onset: Column | None) -> Events:
    """The events of the chosen columns. `onset` is a column that gives each row the onset of its trial."""
    columns = part.columns
    chosen = time_columns(part, query, onset)
    if len(chosen) > 1:
        return _column_each(part, chosen, query)
    (source,) = chosen
    others = [column for column in columns if column not in (source, onset)]
    units = roles.unit_column(others)
    joined, is_needed = with_sites(units, others)
    condition = optional([*columns, *filter(None, [joined])], query.group)
    free = [column for column in others if column is not condition]
    trials = optional(columns, query.trial, _trial_column(free, source, named=bool(part.raw.header)))
    if query.group is None:
        cells = roles.named_like(roles.NEURON, [c for c in others if c.kind == "category" and c is not trials])
        condition = roles.grouping(others, MOST_DEFAULT_GROUPS, besides=(trials,)) or cells
        if is_needed and condition and (condition is units or roles.NEURON.fullmatch(condition.stem)):
            condition = joined
    events = Events({}, source)
    if len(columns) == 1 and not trials and not condition:
        events.notes += told(source.omissions(part.lines, unpadded(source)))
        _one_column(events, source, part.lines)
    else:
        _long_form(events, part, source, trials or (onset and _runs(onset, source)), condition, onset)
    events.options = {"column": source.name, "trial": option_for(trials), "group": option_for(condition)}
    events.choices += choice("column", "Event times", source, [c for c in columns if c.is_numeric and c is not onset])
    events.choices += choice("trial", "Trials", trials, others, none="One recording")
    events.choices += choice(
        "group", "Conditions", condition, [*could_group(others), *filter(None, [joined])], none="None"
    )
    return events


def time_columns(part: Arrangement, query: TrialQuery, onset: Column | None) -> list[Column]:
    """The named columns of event times, or else the likeliest. A trial's own property, such as its length, is none."""
    columns = part.columns
    if chosen := named_columns(columns, query.column):
        return chosen
    if clock := _binned(columns)[0]:
        return [clock]
    trials = optional(columns, query.trial, roles.named_like(roles.TRIAL, columns) if len(columns) > 1 else None)
    found = default_columns(columns, (trials, onset, *(c for c in columns if c.name == query.group)))
    neurons = all(roles.ONE_NEURON.fullmatch(column.stem) for column in found)
    if not trials and (neurons or (part.layout == "groups" and not onset)):  # An empty column is a silent trial.
        return [c for c in columns if c in found or (c.is_numeric and roles.ONE_TRIAL.fullmatch(c.stem))]
    if trials:
        within = ~_changes(trials)
        found = [column for column in found if (_changes(column) & within).any()] or found
    dated = (column for column in columns if column.kind == "time" and not trials and column is not onset)
    timed = [column for column in found if roles.EVENT_TIME.fullmatch(column.stem)]
    spikes = (column for column in timed if "spike" in column.stem)
    return [*spikes, *timed, *dated, *roles.without_keys(found)][:1]


def _changes(column: Column) -> Mask:
    """For each row but the first, whether it differs from the row above."""
    return np.asarray(column.values[1:] != column.values[:-1])


def _trial_column(free: Sequence[Column], source: Column, *, named: bool) -> Column | None:
    """A column called trial; else one that counts upwards just where the times start again."""
    falls = source.values[1:] < source.values[:-1]

    def counts(column: Column) -> bool:
        if not column.is_numeric or any(name.fullmatch(column.stem) for name in (roles.GROUP, roles.GROUPING)):
            return False
        if not named:
            return column.kind == "category"
        return roles.counts_trials(column.values) and bool(falls.any()) and not (falls & ~_changes(column)).any()

    return roles.named_like(roles.TRIAL, free) or next(filter(counts, free), None)


def _runs(onset: Column, source: Column) -> Column:
    """Without a column of trials, one starts wherever the onset changes or the times go back."""
    return vector_column("trial", np.cumsum(np.r_[1, _changes(onset) | (source.values[1:] < source.values[:-1])]))


def _column_each(part: Arrangement, chosen: Sequence[Column], query: TrialQuery) -> Events:
    """Each column is a trial or, if its name says so, a neuron."""
    trials = [Trial(column.values[np.isfinite(column.values)], place) for place, column in enumerate(chosen)]
    events = Events({"trials": trials}, chosen[0], options={"column": [column.name for column in chosen]})
    events.notes += told(lost for column in chosen for lost in column.omissions(part.lines, unpadded(column)))
    names = vector_column("column", np.array([column.name for column in chosen]))
    by_condition(events, [names], names if roles.names_neurons(names) else None, query.group, np.arange(len(chosen)))
    if not events.options["group"]:
        text = f"Each of the {len(chosen)} columns was read as a trial."
        events.notes.append(Note("trials", text, action="Compare the columns", remedy={"group": "column"}))
    return events


def _binned(columns: Sequence[Column]) -> tuple[Column | None, Column | None]:
    """The time and the count of spikes, in a table that has a row for each bin and not for each event."""
    numeric = [column for column in columns if column.is_numeric]
    counts = roles.named_like(roles.SPIKE_COUNT, numeric)
    if not counts or not is_spike_counts(counts.values) or counts.values.all():
        return None, None
    clock = roles.named_like(roles.EVENT_TIME, [column for column in numeric if column is not counts])
    return (clock, counts) if clock and roles.is_clock(distinct_values(clock.values)) else (None, None)


def _long_form(
    events: Events,
    part: Arrangement,
    source: Column,
    trial: Column | None,
    condition: Column | None,
    onset: Column | None,
) -> None:
    """Fill in the trials by condition. A trial's only row may lack a time, and still shows that it took place."""
    lines, times, notes = part.lines, source.values, events.notes
    names, positions = trial.levels() if trial else ([""], np.zeros(len(times), np.intp))
    check_trials(len(names))
    alone = np.r_[True, _changes(trial)] & np.r_[_changes(trial), True] if trial else ~unpadded(source)
    notes += told(source.omissions(lines, ~(alone & source.blanks)))
    notes += told(trial.omissions(lines, positions < 0)) if trial else []
    groups = {source.name: np.flatnonzero(positions >= 0)}
    if condition:
        found, lost = groups_of(condition, lines, positions >= 0)
        groups = {condition_name(condition, name): rows for name, rows in found.items() if len(rows)}
        notes += lost
    clock, counts = _binned(part.columns)
    copies, step = np.isfinite(times).astype(np.intp), 0.0
    if counts and source is clock:
        notes.append(Note("trials", f"Each row was read as a bin, with as many events as {quoted(counts.name)} says."))
        bins = distinct_values(times)
        copies, step = counts.values.astype(np.intp), float(bins[-1] - bins[-2])
        events.span = float(bins[0]), float(f"{bins[-1] + step:.12g}")
    elif not trial and not source.times:
        notes += [note for rows in groups.values() for note in _disorder(times[rows], lines[rows])][:1]

    def trial_of(rows: Indices) -> Trial:
        own = distinct_values(onset.values[rows][np.isfinite(onset.values[rows])]) if onset else None
        made = Trial(np.repeat(times[rows], copies[rows]), int(rows[0]), own)
        return made._replace(recorded=(times[rows].min(), float(f"{times[rows].max() + step:.12g}"))) if step else made

    others = [column for column in part.columns if column not in (source, trial, condition)]
    sessions, session_notes = _sessions(others, positions) if trial else (np.zeros_like(positions), [])
    numbers = _trial_numbers(trial, names, positions)
    events.conditions = {name: [] for name in groups}
    gap_notes: list[Note] = []
    for inside in _by_session(groups, sessions):
        trials: Conditions = {
            name: [trial_of(rows[own]) for own in _same(positions[rows])] for name, rows in inside.items()
        }
        if trial and numbers is not None:
            listed = {name: distinct_values(numbers[rows]) for name, rows in inside.items()}
            gap_notes += fill_gaps(trials, trial.name, listed)
        for name, found_trials in trials.items():
            events.conditions[name] += found_trials
    check_trials(len(events.trials))
    if session_notes and gap_notes:
        gap_notes = [gap_notes[0].translated(lambda remedy: {}).about("In one of them")]
    parts = condition.name.split(": ") if condition else []
    notes += [*_pooled_neurons([column for column in others if column.name not in parts]), *session_notes, *gap_notes]


def _same(positions: Indices) -> list[Indices]:
    """The rows of each position that occurs."""
    present, places = np.unique(positions, return_inverse=True)
    return rows_by_level(places, len(present))


def _by_session(groups: dict[str, Indices], sessions: Indices) -> list[dict[str, Indices]]:
    """For each session, the rows of the groups that have some in it."""
    rows = np.concatenate([np.empty(0, np.intp), *groups.values()])
    names = [str(session) for session in range(sessions.max() + 1)]
    group_of_row = np.repeat(np.arange(len(groups)), list(map(len, groups.values())))
    parts = split_rows((names, sessions[rows]), (list(groups), group_of_row))
    return [{name: rows[parts[session, name]] for name in groups if len(parts[session, name])} for session in names]


def _one_column(events: Events, source: Column, lines: Indices) -> None:
    """One column is one recording, of times or intervals, unless the times start again after blank lines alone."""
    times, blocks = source.values, np.zeros(len(lines), np.intp)
    falls, gaps = times[1:] < times[:-1], np.diff(lines) > 1
    if roles.INTERVAL.fullmatch(source.stem) and falls.any() and not (times < 0).any():
        text = f"{quoted(source.name)} holds intervals, which were added up to give the times of the events."
        events.notes.append(Note("trials", text, paper="Intervals were added up to give the times of the events."))
        times = np.where(np.isfinite(times), np.cumsum(np.nan_to_num(times, posinf=0)), np.nan)
    elif falls.any() and not (falls & ~gaps).any() and 2 * falls.sum() >= gaps.sum():
        check_trials(int(gaps.sum()) + 1)
        text = f"The times start again after blank lines, so each of the {gaps.sum() + 1:,} blocks is a trial."
        events.notes.append(Note("trials", text))
        blocks[1:] = np.cumsum(gaps)
    elif not source.times:
        events.notes += [note.offering("A trial per line", {"layout": "trials"}) for note in _disorder(times, lines)]
    events.conditions[source.name] = [Trial(times[rows][np.isfinite(times[rows])], rows[0]) for rows in _same(blocks)]


def _disorder(times: Floats, lines: Indices) -> list[Note]:
    """A caution if times that were read as one recording go back, as they do where a trial starts."""
    falls = times[1:] < times[:-1]
    if not falls.any():
        return []
    text = f"The times go back on line {lines[falls.argmax() + 1]} and were read as one recording."
    return [Note("trials", f"{text} If there are several trials, name a column that numbers them.", weight="caution")]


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
