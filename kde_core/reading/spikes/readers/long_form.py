"""A table with a row for each spike, beside which stand its unit and its trial."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values, median
from kde_core.errors import InputError
from kde_core.groups import rows_by_level
from kde_core.notes import Note
from kde_core.reading.cells.accounts import quoted, told
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.cells.lookup import joined, lookup
from kde_core.reading.cells.raw_table import Mask
from kde_core.reading.cells.where import chosen_rows, clauses_of
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.limits import check_units
from kde_core.reading.roles.assignment import Roles
from kde_core.reading.roles.events import FEWEST_ONSETS, as_times, event_columns, names_times
from kde_core.reading.roles.spikes import is_session, trial_number
from kde_core.reading.spikes.model import TRIALS, SpikeQuery, Spikes, Sweeps
from kde_core.reading.spikes.trains import ascending, by_unit, pieces
from kde_core.reading.spikes.windows import window_of_events
from kde_core.vocabulary import is_called

MOST_OVERLAPPING = 0.1  # The share of trials on one clock that may reach into the next, as cut windows do.


def long_form(spikes: Spikes, part: Arrangement, roles: Roles, query: SpikeQuery) -> Spikes:
    """`spikes` with the units of the table, and with its trials."""
    source, names = roles.every("column")[0], roles.one("neuron")
    times, notes = _times(part, roles)
    unit_names, units = names.levels() if names else ([source.name], np.zeros(len(times), np.intp))
    check_units(len(unit_names))
    if names and not unit_names:
        raise InputError(f"No row has a unit in {quoted(names.name)}. Choose another column of units.")
    key = _trial_key(part, roles, times, notes)
    trial_names, trials = key.levels() if key else ([""], np.zeros(len(times), np.intp))
    described = [*roles.every("trial"), *roles.every("blocks"), *roles.every("onsets"), *roles.free]
    parts = roles.every("neuron") if len(roles.every("neuron")) > 1 else []
    about = _per_level(list(dict.fromkeys([*described, *parts])), units) if names else []
    labels = _per_level(described, trials) if key else []
    if any(lookup(part.columns, clause.name) is source for clause in clauses_of(query.where)):
        raise InputError("A filter on the spike times would make silence of the rest. Set the window or the recording.")
    kept, filtered = _filtered(part, [*about, *labels, *roles.every("neuron")], query, notes)
    notes += _omissions(part, roles, key, kept)
    rows = np.flatnonzero(kept & (units >= 0) & (trials >= 0) & np.isfinite(times))
    if bins := roles.one("counts"):
        notes.append(Note("trials", f"Each row was read as a bin, with as many events as {quoted(bins.name)} says."))
        rows = np.repeat(rows, bins.values[rows].astype(np.intp))
    title = names.name if names else spikes.unit_title
    spikes = replace(spikes, about=about, unit_title=title, filtered=filtered).noting(*notes)
    if key and not _on_one_clock(times[rows], trials[rows], labels, roles, query):
        sweeps = _sweeps(roles, trials, len(trial_names))
        if bins:
            sweeps, spikes = _with_bins(spikes, sweeps, times, trials)
        own = dict(zip(unit_names, (rows[each] for each in rows_by_level(units[rows], len(unit_names))), strict=True))
        spikes = replace(spikes, units={name: times[each] for name, each in own.items()})
        spikes = replace(spikes, conditions=[c.name for c in roles.every("blocks") if not _is_part_of_a_study(c)])
        sweeps = replace(sweeps, of_spikes={name: trials[each] for name, each in own.items()})
        sweeps, spikes = _with_sessions(spikes, sweeps)
        return spikes.in_sweeps(sweeps, [_within_sweep(column, roles, times[rows]) for column in labels])
    whole = len(rows) == len(times) and not bins
    trains = by_unit(units if whole else units[rows], len(unit_names), pieces(times if whole else times[rows]))
    spikes = replace(spikes, units=ascending(dict(zip(unit_names, trains, strict=True)))[0])
    if bins:
        whole_time, spikes = _with_bins(spikes, Sweeps.counted(1, {}), times, trials)
        return replace(spikes, observed=dict.fromkeys(spikes.units, whole_time.recorded))
    if onset := roles.one("onsets"):
        return _with_trials_on_its_clock(spikes, labels, onset, times[rows] - _of_trial(labels, onset)[trials[rows]])
    if key:
        text = f"The times run on through each {quoted(key.name)}, so they were read as one recording."
        spikes = spikes.noting(Note("trials", f"{text} Its trials start at the onsets that you give."))
    return spikes.noting(*_disorder(part, roles, times, units))


def _times(part: Arrangement, roles: Roles) -> tuple[Floats, list[Note]]:
    """The time of each row. A lone column that is named as intervals are is added up."""
    source = roles.every("column")[0]
    values = source.values
    is_intervals = len(part.columns) == 1 and is_called(source.name, "interval")
    if not is_intervals or not (values[1:] < values[:-1]).any() or (values < 0).any():
        return values, []
    text = f"{quoted(source.name)} holds intervals, which were added up to give the times of the events."
    note = Note("trials", text, paper="Intervals were added up to give the times of the events.")
    return np.where(np.isfinite(values), np.cumsum(np.nan_to_num(values, posinf=0)), np.nan), [note]


def _trial_key(part: Arrangement, roles: Roles, times: Floats, notes: list[Note]) -> Column | None:
    """A column with a level for each trial: from their numbers, their onsets, or the blank lines between them."""
    if roles.every("trial"):
        return joined([*roles.every("blocks"), *roles.every("trial")])
    falls = times[1:] < times[:-1]
    if onset := roles.one("onsets"):
        starts = falls | (onset.values[1:] != onset.values[:-1])
        return onset if roles.every("neuron") else vector_column("trial", np.cumsum(np.r_[1, starts]))
    gaps = np.diff(part.lines) > 1
    if len(part.columns) > 1 or not falls.any() or (falls & ~gaps).any() or 2 * falls.sum() < gaps.sum():
        return None
    text = f"The times start again after blank lines, so each of the {gaps.sum() + 1:,} blocks is a trial."
    notes.append(Note("trials", text))
    return vector_column("trial", np.cumsum(np.r_[1, gaps]))


def _per_level(columns: Sequence[Column], places: Indices) -> list[Column]:
    """Those columns that have at most one value within each level, with a row for each level."""
    found: list[Column] = []
    if not columns:
        return found
    firsts = _first_rows(places)
    for column in columns:
        has_value = ~np.isnan(column.values) if column.is_numeric else column.values != ""
        filled = np.flatnonzero((places >= 0) & has_value)
        rows = firsts.copy()
        rows[places[filled]] = filled
        if (column.values[filled] == column.values[rows][places[filled]]).all():
            found.append(column.take(rows))
    return found


def _first_rows(places: Indices) -> Indices:
    """The first row of each level."""
    placed = np.flatnonzero(places >= 0)[::-1]
    rows = np.zeros(places.max(initial=-1) + 1, np.intp)
    rows[places[placed]] = placed
    return rows


def _filtered(
    part: Arrangement, others: Sequence[Column], query: SpikeQuery, notes: list[Note]
) -> tuple[Mask, list[str]]:
    """The rows that meet the clauses on single spikes. Those on the `others` choose whole units or trials later."""
    own = [column for column in part.columns if column.name not in [other.name for other in others]]
    clauses = [clause for clause in clauses_of(query.where) if lookup(part.columns, clause.name) in own]
    kept, filter_notes = chosen_rows(part.columns, clauses)
    notes += filter_notes
    return kept, [clause.name for clause in clauses]


def _omissions(part: Arrangement, roles: Roles, key: Column | None, kept: Mask) -> list[Note]:
    """A trial's only row may lack a time, and still shows that the trial took place."""
    source = roles.every("column")[0]
    if key:
        changes = np.r_[True, key.values[1:] != key.values[:-1], True]
        expected = ~(changes[1:] & changes[:-1] & source.blanks)
    else:
        expected = np.arange(len(kept)) < source.filled_length
    lost = source.omissions(part.lines, kept & expected)
    for column in (*roles.every("neuron"), *roles.every("trial"), *roles.every("blocks")):
        lost += column.omissions(part.lines, kept & np.isfinite(source.values) & (column.levels()[1] < 0))
    return told(lost)


def _on_one_clock(times: Floats, trials: Indices, labels: Sequence[Column], roles: Roles, query: SpikeQuery) -> bool:
    """Whether many trials follow one another. Silent ones that have no row would have no onset, so they count too."""
    count = trials.max(initial=-1) + 1
    firsts, lasts = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(firsts, trials, times)
    np.maximum.at(lasts, trials, times)
    order = np.argsort(firsts)[: np.count_nonzero(np.isfinite(firsts))]
    is_told = query.trial or query.group or query.period or not isinstance(query.onsets, str | None)
    if len(order) < FEWEST_ONSETS or query.trial_count is not None or (is_told and not roles.every("onsets")):
        return False
    overlapping = firsts[order[1:]] < np.maximum.accumulate(lasts[order[:-1]])
    numbers = distinct_values(trial.values) if (trial := roles.one("trial")) and trial.is_numeric else np.empty(0)
    skips = bool(roles.every("onsets")) and (np.diff(numbers) > 1).any()
    return bool(overlapping.mean() <= MOST_OVERLAPPING and not skips)


def _sweeps(roles: Roles, trials: Indices, count: int) -> Sweeps:
    """A sweep for each trial, with its number, its block and its session."""
    rows = _first_rows(trials)
    sweeps = Sweeps.counted(count, {}, line=rows * 1.0)
    if blocks := roles.every("blocks"):
        sweeps = replace(sweeps, block=joined(blocks).levels()[1][rows])
    sessions = [column for column in roles.columns if is_session(column)]
    if sessions and roles.every("neuron"):
        sweeps = replace(sweeps, session=joined(sessions).levels()[1][rows])
    if trial := roles.one("trial"):
        numbers = trial.values[rows] if trial.is_numeric else np.array(list(map(trial_number, trial.values[rows])))
        sweeps = replace(sweeps, number=numbers)
    return sweeps


def _with_sessions(spikes: Spikes, sweeps: Sweeps) -> tuple[Sweeps, Spikes]:
    """A unit was recorded in the sessions in which it fired."""
    if not sweeps.session.any():
        sweeps, spikes = _with_runs_as_sessions(spikes, sweeps)
    if sweeps.session.any():
        sessions = {name: distinct_values(sweeps.session[each]) for name, each in sweeps.of_spikes.items()}
        sweeps = replace(sweeps, sessions_of_units=sessions)
    return sweeps, spikes


def _with_runs_as_sessions(spikes: Spikes, sweeps: Sweeps) -> tuple[Sweeps, Spikes]:
    """Units that each fire in many trials, but in separate runs of them, were recorded one after the other."""
    numbers = sweeps.sweep * 1.0 if np.isnan(sweeps.number).any() else sweeps.number
    filled = [numbers[np.bincount(own, minlength=len(numbers)) > 0] for own in sweeps.of_spikes.values()]
    if len(filled) < 2 or min(map(len, filled)) < FEWEST_ONSETS:
        return sweeps, spikes
    firsts, lasts = np.array(sorted((own.min(), own.max()) for own in filled)).T
    starts = firsts[1:][firsts[1:] > np.maximum.accumulate(lasts)[:-1]]
    if not len(starts):
        return sweeps, spikes
    text = f"The units fire in {len(starts) + 1} separate runs of trials, so each counts only in its own."
    sessions = starts.searchsorted(numbers, "right")
    return replace(sweeps, session=sessions), spikes.noting(Note("trials", text, weight="caution", paper=text))


def _is_part_of_a_study(column: Column) -> bool:
    return is_called(column.name, "session", "subject")


def _with_bins(spikes: Spikes, sweeps: Sweeps, times: Floats, trials: Indices) -> tuple[Sweeps, Spikes]:
    """Each trial was recorded from its first bin to the end of its last."""
    bins = distinct_values(times)
    step = bins[-1] - bins[-2]
    own = [times[rows] for rows in rows_by_level(trials, len(sweeps.sweep))]
    recorded = np.array([(each.min(), float(f"{each.max() + step:.12g}")) for each in own])
    return replace(sweeps, recorded=recorded), replace(spikes, window=(float(bins[0]), float(recorded.max())))


def _within_sweep(column: Column, roles: Roles, times: Floats) -> Column:
    """A trial's column is a time if it holds the onsets, or is named as one and lies among the spikes."""
    is_onset = column.name in [onset.name for onset in roles.every("onsets")]
    if not is_onset and column.is_numeric and len(times) and names_times(column.name):
        is_onset = not ((column.values < times.min()) | (column.values > times.max())).any()
    return as_times(column) if is_onset else replace(column, kind="label")


def _of_trial(labels: Sequence[Column], onset: Column) -> Floats:
    return next(column.values for column in labels if column.name == onset.name)


def _with_trials_on_its_clock(spikes: Spikes, labels: Sequence[Column], onset: Column, lags: Floats) -> Spikes:
    """The trials as a table of events. Unless their spikes fill the time between the onsets, those show the window."""
    gaps, lags = np.diff(np.sort(_of_trial(labels, onset))), lags[np.isfinite(lags)]
    is_cut = len(lags) and np.ptp(lags) < 0.9 * median(gaps[np.isfinite(gaps)])
    table = event_columns(labels, spikes.time_unit, onsets=onset.name)
    return replace(spikes, events={**spikes.events, TRIALS: table}, window=window_of_events(lags) if is_cut else None)


def _disorder(part: Arrangement, roles: Roles, times: Floats, units: Indices) -> list[Note]:
    """A caution if the times of one unit go back, as they do where a trial starts."""
    within = units[1:] == units[:-1]
    falls = (times[1:] < times[:-1]) & within
    is_reversed = not ((times[1:] > times[:-1]) & within).any()
    if not falls.any() or is_reversed or roles.every("column")[0].times:
        return []
    text = f"The times go back on line {part.lines[falls.argmax() + 1]} and were read as one recording."
    note = Note("trials", f"{text} If there are several trials, name a column that numbers them.", weight="caution")
    return [note.offering("A trial per line", {"layout": "trials"} if len(part.columns) == 1 else None)]
