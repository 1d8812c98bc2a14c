"""The events that start the trials, and the labels that give their conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kde_core.arrays import Floats, distinct_values, median
from kde_core.errors import InputError
from kde_core.groups import JOINER
from kde_core.notes import Note, Question
from kde_core.observations.replicates import LEAST_TRIALS
from kde_core.observations.trials import period_onsets
from kde_core.reading.cells.accounts import MOST_ANSWERS, Choice, listed, quoted
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.cells.lookup import each_of, find, joined, lookup, spelling_notes
from kde_core.reading.cells.where import Clause, chosen_rows, clauses_of
from kde_core.reading.limits import check_trials
from kde_core.reading.roles.assignment import names_of
from kde_core.reading.roles.events import (
    best_of,
    condition_column,
    event_kinds,
    is_splitting,
    onset_rank,
    stimulus_series,
    switching,
    table_rank,
)
from kde_core.reading.spikes.model import TRIALS, ZERO, Span, SpikeQuery, Spikes, Sweeps
from kde_core.vocabulary import mentions
from kde_core.wording import count_of


@dataclass(frozen=True, eq=False)
class Aligned:
    """Spikes with their trials: a `table` of events, its column to `align` on, and its columns of conditions.

    The table is "" if there are no trials. `session` names them if they are one of several in a file.
    """

    spikes: Spikes
    table: str = ""
    align: str = ""
    group: Sequence[str] = ()
    session: str = ""

    @property
    def columns(self) -> Sequence[Column]:
        """Those of the table, which has a row for each trial."""
        return self.spikes.events.get(self.table, ())

    @property
    def onsets(self) -> Floats:
        """The onset of each trial, on the clock of its sweep if there are sweeps."""
        return find(self.columns, self.align).values

    @property
    def condition(self) -> Column | None:
        """Each trial's condition."""
        return joined([find(self.columns, name) for name in self.group]) if self.group else None

    @property
    def is_cut(self) -> bool:
        """Whether one clock runs through several trials, which the window then has to cut apart."""
        sweeps = self.spikes.sweeps
        return len(self.onsets) > (len(distinct_values(sweeps.sweep)) if sweeps else 1)

    @property
    def lags(self) -> Floats:
        """The time from its onset of each spike, if the trials need no cutting."""
        sweeps, trains = self.spikes.sweeps, self.spikes.units
        if not sweeps:
            return np.asarray(np.concatenate(list(trains.values())) - self.onsets[0])
        of_spikes = np.concatenate([sweeps.of_spikes[name] for name in trains])
        onsets = np.full(max(sweeps.sweep.max(), of_spikes.max(initial=0)) + 1, np.nan)
        onsets[sweeps.sweep] = self.onsets
        lags: Floats = np.concatenate(list(trains.values())) - onsets[of_spikes]
        return lags[np.isfinite(lags)]

    @property
    def stated_window(self) -> Span | None:
        """The window around the onsets, if the data state it."""
        window, sweeps = self.spikes.window, self.spikes.sweeps
        if not window or not sweeps or self.align in (ZERO, "period"):
            return window
        starts, ends = np.subtract.outer(window, self.onsets[np.isfinite(self.onsets)])
        return None if self.is_cut else (float(starts.min()), float(ends.max()))


def aligned(spikes: Spikes, query: SpikeQuery, *, needs_trials: bool) -> Aligned:
    """The trials that the options choose, or else the likeliest. If it `needs_trials`, a whole recording is one."""
    if query.period is not None:
        spikes, query = _with_period(spikes, query), replace(query, onsets="period", event_table=None)
    spikes, table = _table(spikes, query, needs_trials=needs_trials)
    if not table and not needs_trials:
        query.refuse("trial_count")
        if names := _condition_names(spikes, query) or ():
            raise InputError(f"The recording has no events, so no conditions {listed(names)}. Add a file of onsets.")
        return Aligned(spikes)
    if not table:
        spikes, table = _as_one_sweep(spikes), TRIALS
    spikes, align = _align(spikes, table, query)
    if spikes.sweeps and table != TRIALS:
        spikes, table = _placed_in_sweeps(spikes, spikes.sweeps, table, align, each=query.period is None), TRIALS
    spikes, group = _conditions(spikes, table, align, query, may_be_many=not needs_trials)
    trials = Aligned(spikes, table, align, group)
    if not np.isfinite(trials.onsets).any():
        raise InputError("No trial has an onset. Choose another column of onsets.")
    done = f"The times of each trial were counted from {quoted(align)}."
    if trials.is_cut:
        source = f", those in {quoted(align)}" if sum(each.kind == "time" for each in trials.columns) > 1 else ""
        done = f"The events were cut into trials at {count_of(len(trials.onsets), 'onset')}{source}."
    notes = [Note("roles", done, paper=done)] if needs_trials and align != ZERO else []
    return replace(trials, spikes=spikes.noting(*notes))


def _with_period(spikes: Spikes, query: SpikeQuery) -> Spikes:
    if query.onsets is not None and query.onsets is not False:
        raise InputError("Give either onsets or a period to cut the recording by.")
    assert query.period is not None
    onsets = period_onsets(np.sort(np.concatenate(list(spikes.units.values()))), query.period)
    column = replace(vector_column("period", onsets), kind="time")
    return replace(spikes, events={**spikes.events, "period": [column]}, window=(0.0, float(query.period)))


def _as_one_sweep(spikes: Spikes) -> Spikes:
    if any(len(stretches) > 1 for stretches in spikes.observed.values()):
        text = "The recording has breaks, which count as silence here. Choose a window without one."
        spikes = spikes.noting(Note("clock", text, weight="caution"))
    of_spikes = {name: np.zeros(len(times), np.intp) for name, times in spikes.units.items()}
    stretches = np.concatenate([np.empty((0, 2)), *spikes.observed.values()])
    known = {"recorded": np.array([[stretches.min(), stretches.max()]])} if stretches.size else {}
    return spikes.in_sweeps(Sweeps.counted(1, of_spikes, **known), [])


def _condition_names(spikes: Spikes, query: SpikeQuery) -> list[str] | None:
    """The columns that `group` names, but for those that have been taken as the units; None if it is left open."""
    if query.group is None:
        return None
    titles = [spikes.unit_title, *spikes.unit_title.split(JOINER)]
    titles += [noun, "label"] if (noun := str(spikes.options.get("neuron"))) in ("line", "column") else []
    units = [replace(spikes.unit_columns[0], name=title) for title in dict.fromkeys(titles)]
    return [str(name) for name in each_of(query.group) if not lookup(units, str(name))]


def _table(spikes: Spikes, query: SpikeQuery, *, needs_trials: bool) -> tuple[Spikes, str]:
    """The table of events that holds the trials, or "" for none."""
    names, wanted = list(spikes.events), query.event_table
    if wanted and wanted not in names:
        advice = f"Choose from {listed(names)}." if names else "Leave it out."
        raise InputError(f"{quoted(str(wanted))} is no table of events. {advice}")
    asked = [name for name in (query.onsets, *(_condition_names(spikes, query) or ())) if isinstance(name, str)]
    if isinstance(query.onsets, str) and not names:
        raise InputError(f"There are no events, so no onsets {quoted(query.onsets)}. Add a file with their times.")
    listed_apart = [name for name in names if name != TRIALS or not spikes.sweeps]
    fitting = [name for name in names if asked and lookup(spikes.events[name], asked[0])]
    fitting = [name for name in fitting if name in listed_apart or isinstance(query.onsets, str)] or listed_apart
    is_unasked = not wanted and not asked and query.events is None and query.onsets is None
    if is_unasked and not needs_trials:
        fitting = [name for name in fitting if not _holds_epochs(spikes, name)]
    likeliest = [str(wanted)] if wanted else best_of({name: _table_rank(spikes, name) for name in fitting})
    if wanted is False or query.onsets is False or not likeliest:
        likeliest = [TRIALS if spikes.sweeps else ""]
    table = likeliest[0]
    answers: dict[str, dict[str, object]] = {name: {"event_table": name} for name in likeliest[:MOST_ANSWERS]}
    if table and spikes.covariates and is_unasked and _table_rank(spikes, table) > 1:
        answers["None, show the tuning"] = {"event_table": False}
    notes = [Question("roles", "Which events start the trials?", answers)] if len(answers) > 1 else []
    choices = [Choice.among("event_table", table or False, names)] if listed_apart else []
    options = {**spikes.options, "event_table": table or False} if listed_apart else spikes.options
    return replace(spikes, choices=(*spikes.choices, *choices), options=options).noting(*notes), table


def _holds_epochs(spikes: Spikes, name: str) -> bool:
    """Whether a table only divides the recording into a few long parts, such as sleep and waking."""
    return mentions(name, "pause") and len(spikes.events[name][0].values) < LEAST_TRIALS


def _table_rank(spikes: Spikes, name: str) -> int:
    """A table whose name says nothing may have a column of onsets."""
    has_onsets = any(column.kind == "time" and onset_rank(column.name) <= 1 for column in spikes.events[name])
    return min(table_rank(name), 2) if has_onsets and table_rank(name) == 3 else table_rank(name)


def likeliest_onsets(columns: Sequence[Column]) -> list[str]:
    """The columns of times that are equally likely to hold the onsets. A sweep's own zero beats any but those."""
    best = best_of({column.name: onset_rank(column.name) for column in columns if column.kind == "time"})
    return [ZERO] if any(column.name == ZERO for column in columns) and onset_rank(best[0]) > 1 else best


def _align(spikes: Spikes, table: str, query: SpikeQuery) -> tuple[Spikes, str]:
    """The column of the times that become 0."""
    timed = [column for column in spikes.events[table] if column.kind == "time"]
    if isinstance(query.onsets, str):
        if not (given := lookup(timed, query.onsets)):
            names = listed([column.name for column in timed], 20)
            raise InputError(f"{quoted(query.onsets)} is no column of times in {quoted(table)}. Choose from {names}.")
        likeliest = [given.name]
    else:
        likeliest = [ZERO] if query.onsets is False else likeliest_onsets(timed)
    if len(likeliest) > 1:
        answers = {name: {"onsets": name} for name in likeliest[:MOST_ANSWERS]}
        spikes = spikes.noting(Question("roles", f"Which times in {quoted(table)} are the onsets?", answers))
    value = likeliest[0] != ZERO and likeliest[0]
    choice = Choice.among("onsets", value, [column.name for column in timed if column.name != ZERO])
    is_typed = query.period is not None or not isinstance(query.onsets, str | bool | None)
    others = [each for each in spikes.choices if each.option != "onsets" or table == TRIALS]
    return replace(spikes, choices=(*others, *([] if is_typed or not choice.alternatives else [choice]))), likeliest[0]


def _placed_in_sweeps(spikes: Spikes, sweeps: Sweeps, table: str, align: str, *, each: bool) -> Spikes:
    """A list of events in the sweeps: with `each`, one for each if there are as many; else all of them in every one."""
    events, count = spikes.events[table], len(sweeps.sweep)
    onsets, times = find(events, align).values, np.concatenate([np.empty(0), *spikes.units.values()])
    if each and len(times) and np.nanmax(np.abs(onsets - median(times))) / 2 > max(np.ptp(times), np.abs(times).max()):
        raise InputError(
            "The spike times start again in each trial, and the onsets lie far outside them. Leave the onsets out, "
            "and put each trial's condition in a column beside its spikes."
        )
    if each and len(onsets) == count > 1:
        own, rows = np.arange(count), np.argsort(np.argsort(sweeps.line, kind="stable"))
        notes = [Note("trials", "There are as many onsets as trials, so each trial was given its own.")]
    else:
        check_trials(count * len(onsets))
        own, rows = np.divmod(np.arange(count * len(onsets)), len(onsets))
        text = f"Each of the {count:,} trials was cut at all {len(onsets):,} onsets. For one each, give as many."
        notes = [Note("trials", text, weight="caution")] if each and min(count, len(onsets)) > 1 else []
    placed = spikes.with_events(TRIALS, own).noting(*notes)
    names = [column.name for column in events]
    columns = [column for column in placed.events[TRIALS] if column.name not in names]
    numbers = sweeps.number[own] if len(own) == count else np.full(len(own), np.nan)
    table_of_trials = {TRIALS: [*columns, *(column.take(rows) for column in events)]}
    return replace(placed, events=table_of_trials, sweeps=replace(sweeps.take(own), number=numbers))


def _conditions(
    spikes: Spikes, table: str, align: str, query: SpikeQuery, *, may_be_many: bool
) -> tuple[Spikes, list[str]]:
    """The columns of conditions. Where labels only tell kinds of events apart, the other kinds are left out."""
    columns, names = spikes.events[table], _condition_names(spikes, query)
    labels = [column for column in columns if column.kind != "time"]
    if names is None:
        filtered = [lookup(labels, clause.name) for clause in clauses_of(query.where)]
        for column in filter(is_splitting, labels) if not spikes.sweeps else ():
            if column not in filtered:
                spikes = _of_one_kind(spikes, table, align, column.name)
        columns = spikes.events[table]
        onsets = find(columns, align).values
        proposed = condition_column(columns, onsets, of_sweeps=bool(spikes.sweeps))
        proposed = proposed or (stimulus_series(columns) if may_be_many else None)
        names = list(spikes.conditions) or ([proposed.name] if proposed else [])
    chosen = [find([column for column in columns if column.kind != "time"], name) for name in names]
    offered = [column.name for column in (*filter(is_splitting, columns), *chosen)]
    offered += [column.name for column in labels[-1:] if column.name in ("line", "column")]
    choices = [Choice.among("group", names_of(chosen), dict.fromkeys(offered))] if offered else []
    spikes = replace(spikes, choices=(*spikes.choices, *choices))
    return spikes.noting(*(note for column in chosen for note in spelling_notes(column))), [c.name for c in chosen]


def _of_one_kind(spikes: Spikes, table: str, align: str, name: str) -> Spikes:
    column = find(spikes.events[table], name)
    starts, question = ([], None) if column.is_numeric else event_kinds(column)
    if not starts and not question:
        starts, question = switching(column, find(spikes.events[table], align).values)
    if starts:
        kept, notes = chosen_rows(spikes.events[table], [Clause(name, "=", tuple(starts))], "event")
        spikes = spikes.with_events(table, np.flatnonzero(kept)).noting(*notes)
    return spikes.noting(question) if question else spikes
