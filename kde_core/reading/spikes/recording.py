"""A session as a `Recording`: everything on one clock, with sweeps laid end to end."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import distinct_names
from kde_core.reading.cells.columns import Column, typed_column
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.roles.events import condition_column, unit_roles
from kde_core.reading.roles.spikes import is_session
from kde_core.reading.select.files import file_names
from kde_core.reading.spikes.alignment import Aligned, likeliest_onsets
from kde_core.reading.spikes.model import TRIALS, Span, SpikeQuery, Spikes, Sweeps
from kde_core.reading.spikes.session import sessions
from kde_core.reading.spikes.sources import Held, gathered
from kde_core.recordings.coverage import disjoint
from kde_core.recordings.joining import SESSION, joined_sessions
from kde_core.recordings.recording import Covariates, Recording
from kde_core.wording import count_of


def read_units(
    parts: Sequence[Arrangement], held: Held, sheets: Sequence[Arrangement], options: Mapping[str, Any]
) -> Recording:
    """See `Table.recording`."""
    query = SpikeQuery(**options)
    sources, notes = gathered(parts, held, sheets, query, of_units=True)
    found = sessions([(spikes, own) for _, spikes, own in sources], query, of_units=True)
    recordings = [_recording(own, found.window) for own in found.each]
    if recordings[1:]:
        stems = file_names([part for part, _, _ in sources])
        names = stems if len(stems) == len(recordings) else [""] * len(recordings)
        names = distinct_names(own.session or name or "session" for own, name in zip(found.each, names, strict=True))
        recordings = [joined_sessions(dict(zip(names, recordings, strict=True)), found.window)]
    return replace(recordings[0], notes=(*recordings[0].notes, *notes, *found.notes))


def _recording(own: Aligned, window: Span | None) -> Recording:
    """One session."""
    spikes, condition = own.spikes, own.condition
    if not any(map(len, spikes.units.values())):
        raise InputError("The recording has no spikes. Check the file, and the column of spike times.")
    if spikes.sweeps and window:
        spikes = _end_to_end(own, spikes.sweeps, window)
    events = {name: {each.name: _cells(each) for each in table} for name, table in spikes.events.items()}
    proposed = {name: _proposed(table) for name, table in spikes.events.items()}
    if own.table:
        events[own.table] |= {condition.name: _cells(condition)} if condition else {}
        chosen = {own.table: (own.align, condition.name if condition else None)}
        proposed = chosen | proposed | chosen
    return Recording(
        units={name: times.view() for name, times in spikes.units.items()},
        events=events,
        observed={name: spikes.observed[name] for name in spikes.units if name in spikes.observed},
        properties={name: _by_unit(spikes, column) for name, column in unit_roles(spikes.about).items()},
        covariates=Covariates({name: sampled.read for name, sampled in spikes.covariates.items()}),
        notes=spikes.notes,
        time_unit=spikes.time_unit,
        window=window,
        proposed=proposed,
        choices=spikes.choices,
        combined={condition.name: tuple(own.group)} if condition and own.group[1:] else {},
    )


def _cells(column: Column) -> NDArray[Any]:
    return column.values.copy() if column.kind == "time" else column.texts.astype(str)


def _proposed(table: Sequence[Column]) -> tuple[str, str | None]:
    """The likeliest onsets and conditions of a table that was not chosen."""
    align = likeliest_onsets(table)[0]
    condition = condition_column(table, next(each.values for each in table if each.name == align), of_sweeps=False)
    return align, condition.name if condition else None


def _by_unit(spikes: Spikes, column: Column) -> dict[str, object]:
    known = column.levels()[1] >= 0
    return {name: value for name, value, has in zip(spikes.units, column.values.tolist(), known, strict=True) if has}


def _end_to_end(own: Aligned, sweeps: Sweeps, window: Span) -> Spikes:
    """The sweeps one after the other, with unobserved gaps between them.

    Where the file does not say when a sweep was recorded, that was throughout the window and whenever any had spikes.
    """
    spikes = own.spikes
    times = np.concatenate(list(spikes.units.values()))
    low = min(times.min(), np.nanmin(own.onsets) + window[0])
    high = max(times.max(), np.nanmax(own.onsets) + window[1])
    stretches = np.where(np.isfinite(sweeps.recorded), sweeps.recorded, (low, high))
    if (sweeps.recorded == sweeps.recorded[0]).all():
        stretches = stretches.clip(low, high)
    if not (reach := max(np.abs(stretches).max(), abs(low), abs(high))) < 1e100:
        raise InputError("The times of the trials are too large to work with. Check the column of times.")
    gap = 2.0 ** math.ceil(math.log2(4 * reach))  # So wide that no window reaches the next sweep.
    zeros = gap * (sweeps.sweep + 1)
    units, observed = {}, {}
    for name, own_times in spikes.units.items():
        kept = np.isin(sweeps.of_spikes[name], sweeps.sweep)
        units[name] = np.sort(own_times[kept] + gap * (sweeps.of_spikes[name][kept] + 1))
        observed[name] = disjoint((zeros[:, None] + stretches)[sweeps.trials_of(name)])
    table = [
        replace(each, values=each.values + zeros) if each.kind == "time" else each for each in spikes.events[TRIALS]
    ]
    note = Note("trials", f"The times start again in each of {count_of(len(zeros), 'trial')}.")
    about = list(spikes.about)
    if sweeps.sessions_of_units and not any(map(is_session, about)):
        firsts = [sweeps.sessions_of_units[name].min(initial=sweeps.session.max()) + 1 for name in units]
        about.append(typed_column(SESSION, np.array(firsts)))
    return replace(spikes, units=units, about=about, observed=observed, events={TRIALS: table}).noting(note)
