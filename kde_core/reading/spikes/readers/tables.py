"""The spikes, the events or the behaviour in one table, whichever way it is laid out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from kde_core.errors import InputError
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import each_of, find, lookup, numeric
from kde_core.reading.cells.patterns import without_padding
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layouts import rearrange
from kde_core.reading.roles.assignment import Roles, propose
from kde_core.reading.roles.events import event_columns
from kde_core.reading.roles.kinds import called, could_group, grouping, measured
from kde_core.reading.roles.spikes import (
    SPIKE_ROLES,
    event_trains,
    events_note,
    is_train,
    listed_events,
    names_onsets,
    names_spikes,
    unit_column,
)
from kde_core.reading.roles.times import time_notes
from kde_core.reading.spikes.model import SpikeQuery, Spikes
from kde_core.reading.spikes.readers.behaviour import sampled_table
from kde_core.reading.spikes.readers.lists import column_spikes, line_spikes, matrix_spikes, timed_by
from kde_core.reading.spikes.readers.long_form import long_form

Events = dict[str, Sequence[Column]]


def table_spikes(part: Arrangement, query: SpikeQuery, *, of_units: bool) -> Spikes:
    """The spikes in a table. Trains side by side are units if `of_units`, unless something says otherwise."""
    if part.matrix.size:
        spikes = matrix_spikes(part, query, of_units=of_units)
    elif part.layout in ("trials", "rows"):
        spikes = line_spikes(part, query, of_units=of_units)
    else:
        spikes = _of_columns(part, query, of_units=of_units)
    # The onsets may be a variable of the file that is as long as no list in it.
    onsets = query.onsets if isinstance(query.onsets, str) else ""
    is_found = any(lookup(table, onsets) for table in spikes.events.values())
    if onsets and not is_found and (variable := lookup(part.variables(), onsets)):
        table = event_columns(part.variables(len(variable.values)), onsets=onsets)
        spikes = replace(spikes, events={**spikes.events, variable.name: table})
    return replace(spikes, notes=(*part.all_notes, *spikes.notes))


def _of_columns(part: Arrangement, query: SpikeQuery, *, of_units: bool) -> Spikes:
    query = replace(
        query, **{role: _by_name(part, getattr(query, role)) for role in ("column", "neuron", "trial", "group")}
    )
    columns, events = _without_listed_events(part, query)
    trains = _trains(part, columns, query)
    marks = [column for column in trains if column.name in event_trains([each.name for each in trains])]
    marks = [] if query.column else marks
    if len(trains) < 2:
        spikes = _row_each(replace(part, columns=tuple(columns)), query)
        return replace(spikes, events={**spikes.events, **events})
    query.refuse("times", "start")
    for column in marks:
        if (count := len(without_padding(column.values))) > 1:
            events[column.name] = event_columns([column.take(slice(count))], captions=part.raw.captions)
    unused = [column.name for column in columns if column.is_numeric and column not in trains]
    trains = [column for column in trains if column not in marks]
    spikes = column_spikes(part, trains, unused, query, of_units=of_units or bool(events))
    return replace(spikes, events={**spikes.events, **events}).noting(*events_note([mark.name for mark in marks]))


def _by_name(part: Arrangement, name: Any) -> Any:
    """A position as the name of its column, which stays right when other columns are taken away."""
    if isinstance(name, list | tuple):
        return [_by_name(part, each) for each in name]
    return find(part.columns, name).name if str(name).isdecimal() else name


def _without_listed_events(part: Arrangement, query: SpikeQuery) -> tuple[list[Column], Events]:
    """The columns that describe spikes, and the table of onsets that stands beside them, if there is one."""
    spiking = each_of(query.column)
    free = [column for column in part.columns if column.is_numeric and column.name not in spiking]
    if isinstance(query.onsets, str):
        onset = lookup(free, _by_name(part, query.onsets))
    else:
        onset = next((column for column in free if names_onsets(column.name)), None)
    others = [column for column in part.columns if column.name not in spiking]
    listed = listed_events(others, onset) if onset and len(measured(part.columns)) > 1 else []
    if not onset or not listed:
        return list(part.columns), {}
    cut = [column.take(slice(onset.filled_length)) for column in listed] + part.variables(onset.filled_length)
    table = event_columns(list({column.name: column for column in cut}.values()), "", part.raw.captions, onset.name)
    return [column for column in part.columns if column not in listed], {"events": table} if table else {}


def _trains(part: Arrangement, columns: Sequence[Column], query: SpikeQuery) -> list[Column]:
    """The columns that each hold a train, if there is not a row for each spike."""
    if query.column or len(columns) < 2:
        return [numeric(find(columns, name)) for name in each_of(query.column)]
    keys = [key for key in (query.neuron, query.trial) if key and key != "column"]
    has_keys = called(columns, "trial") or grouping(columns) or (query.neuron is None and unit_column(columns))
    if keys or has_keys or any(names_onsets(column.name) for column in columns if not is_train(column)):
        return []
    trains = list(filter(is_train, columns))
    are_clocks = all(names_spikes(column.name) and column.filled_length == len(part.lines) for column in trains)
    has_codes = any(could_group(column) and not is_train(column) for column in columns)
    if part.layout == "groups" and not has_codes and not (trains and are_clocks):
        return [column for column in columns if column in trains or column in measured(columns)]
    return [] if are_clocks else trains


def _row_each(part: Arrangement, query: SpikeQuery) -> Spikes:
    query.refuse("start", *(() if isinstance(query.times, str) else ("times",)))
    given = {role: getattr(query, role) for role in ("column", "neuron", "trial", "group")}
    conditions = [column for name in each_of(query.group) if (column := lookup(part.columns, name))]
    given["conditions"] = [column.name for column in conditions]
    if isinstance(query.onsets, str) or query.onsets is False:
        given["onsets"] = query.onsets if query.onsets and lookup(part.columns, query.onsets) else False
    roles = propose(SPIKE_ROLES, Roles(part.columns, part.layout, bool(part.raw.header), given))
    source = roles.every("column")[0]
    if source in roles.every("onsets"):
        raise InputError("The onsets and the event times are the same column. Choose another for one of them.")
    if not roles.every("trial") and not roles.every("onsets") and conditions:
        # Without trials, a column of conditions parts the spikes into trains.
        roles.assigned["neuron"] = list(dict.fromkeys([*conditions, *(roles.every("neuron") if query.neuron else ())]))
    options = {role: value for role, value in roles.options.items() if role in ("column", "neuron", "trial")}
    spikes = replace(timed_by(source, part), options=options, choices=tuple(roles.choices))
    return long_form(spikes.noting(*roles.notes, *time_notes(source)), part, roles, query)


def table_beside(part: Arrangement, query: SpikeQuery, *, is_events: bool = False) -> Spikes:
    """The behaviour or the events in a table without spikes."""
    part = rearrange(part, "joint")
    found = None if is_events else sampled_table(part.columns, query, part.raw.captions)
    if not found:
        columns = event_columns(part.columns, captions=part.raw.captions, onsets=query.onsets)
        if not columns:
            raise InputError("No column holds the times of events. Name one “onset” or “time”.")
        found = Spikes(events={PurePath(part.name).stem or "events": columns})
    return found.noting(*part.all_notes)
