"""The files of a table as `Spikes`: which hold spikes, which hold events or behaviour, and which share a clock."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, distinct_names, listed, quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import lookup
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layouts import rearrange
from kde_core.reading.roles.files import Candidate, spike_files
from kde_core.reading.roles.kinds import called
from kde_core.reading.roles.spikes import count_units
from kde_core.reading.select.files import by_file, from_each, notes_by_file, own_options
from kde_core.reading.spikes.model import OF_EACH_FILE, SpikeQuery, Spikes
from kde_core.reading.spikes.pairing import SessionFiles, session_files
from kde_core.reading.spikes.readers.objects import given_events, typed_onsets
from kde_core.reading.spikes.readers.tables import table_beside, table_spikes
from kde_core.reading.spikes.readers.variables import has_trains, variable_units, variables_beside
from kde_core.vocabulary import mentions

Held = Mapping[str, Spikes]
"""The files that are recordings by their format, by name."""
Source = tuple[Arrangement, Spikes, SpikeQuery]
"""A file of spikes with the events beside it, and the options that hold for it."""


def gathered(
    parts: Sequence[Arrangement], held: Held, sheets: Sequence[Arrangement], query: SpikeQuery, *, of_units: bool
) -> tuple[list[Source], list[Note]]:
    """The files of spikes, joined where they share their trials, and the notes on all the other files.

    `sheets` are further sheets of events. Trains side by side are units if `of_units`, unless something says not.
    """
    named, query = _file_of_events(parts, query)
    spiking, notes = spiking_files([part for part in parts if part is not named or len(parts) == 1], held, query)
    if not of_units and len(sortings := [part.name for part in spiking if part.name in held]) > 1:
        raise InputError(
            f"{listed(sortings)} are separate recordings. Open them in the Population view, or one at a time."
        )
    own = own_options([part.name for part in parts], query.per_file, OF_EACH_FILE)
    spiking = [part for part in parts if part in spiking or (own[part.name] and part is not named)]
    queries = [replace(query, **own[part.name]) for part in spiking]
    files = from_each(spiking, lambda part: _spikes(part, held, queries[spiking.index(part)], of_units=of_units))
    others = [part for part in (*parts, *sheets) if part not in spiking]
    beside = from_each(others, lambda part: beside_spikes(part, held, query, is_events=part is named), named=True)
    notes += notes_by_file(others, (each.notes for each in beside))
    if named in others and not beside[others.index(named)].events:
        raise InputError(f"{quoted(named.name)} holds no times of events. Choose another file.")
    unread = [{"sheet": sheet.name} for sheet in sheets]
    files = [replace(each, notes=tuple(note for note in each.notes if note.remedy not in unread)) for each in files]
    files = _in_one_unit(files)
    offered = [part.name for part in parts if not (part.name in held and held[part.name].units)]
    of_events = named or next((part for part, each in zip(others, beside, strict=True) if each.events), None)
    choices = [Choice.among("events", of_events and of_events.name, offered)] if parts[1:] else []
    chosen = beside[others.index(named)].events if named in others else None
    everything = list(range(len(others)))
    if of_units:
        names = [part.name for part in spiking], [part.name for part in others]
        sessions, doubts = session_files(names[0], files, names[1], False if named else query.sessions)
        notes += doubts
    elif beside and not query.per_file and not any(each.sweeps or each.events for each in files):
        sessions = [SessionFiles(list(range(len(files))), everything)]
    else:
        sessions = [SessionFiles([place], everything) for place in range(len(files))]

    def source(own: SessionFiles) -> Source:
        first = own.spiking[0]
        spikes = _joined([spiking[at] for at in own.spiking], [files[at] for at in own.spiking])
        complete = _with_beside(spikes, [beside[at] for at in own.beside], chosen, queries[first], choices)
        return spiking[first], complete, queries[first]

    return list(map(source, sessions)), notes


def _file_of_events(parts: Sequence[Arrangement], query: SpikeQuery) -> tuple[Arrangement | None, SpikeQuery]:
    """The file that `events` or `onsets` names, or in which alone `onsets` names a column."""
    for keyword in ("events", "onsets"):
        name = getattr(query, keyword)
        if not isinstance(name, str):
            continue
        found = [part for part in parts if name in (part.name, PurePath(part.name).stem)]
        if keyword == "events" and not found:
            raise InputError(f"There is no file {quoted(name)}. Choose one of {listed([part.name for part in parts])}.")
        holders = [part for part in parts if lookup(part.columns, name)]
        if found and (keyword == "events" or (len(parts) > 1 and not holders)):
            return found[0], replace(query, **{keyword: None})
        if len(holders) == 1 < len(parts) and not Candidate("", holders[0].columns, "").has_spikes:
            return holders[0], query
    return None, query


def spiking_files(parts: Sequence[Arrangement], held: Held, query: SpikeQuery) -> tuple[list[Arrangement], list[Note]]:
    """A sorter's output; else the tables that are neither events nor behaviour."""
    sortings = [part for part in parts if part.name in held and held[part.name].units]
    tables = [part for part in parts if part.name not in held]
    if not sortings and not tables:
        raise InputError("The file has no sorted units. Open one with spike times, or add it to this one.")
    if sortings or len(tables) == 1 or query.events is False:
        return sortings or tables, []
    places, notes = spike_files([Candidate(p.name, p.columns, p.layout, _is_tracking(p, query)) for p in tables])
    return [tables[place] for place in places], notes


def view_of_files(parts: Sequence[Arrangement]) -> str:
    """The view for spikes beside events or behaviour, in other files or variables; "" if these are none."""
    if len(parts) == 1:
        if not any(mentions(name, "spike") for name in parts[0].raw.sheets):
            return ""
        with suppress(InputError):
            spikes = _spikes(parts[0], {}, SpikeQuery(), of_units=True)
            return "population" if spikes.covariates and not spikes.events else "rate"
        return "rate"
    spiking = spiking_files(parts, {}, SpikeQuery())[0]
    others = [part for part in parts if part not in spiking]
    if others and (
        max(count_units(part.columns) for part in spiking) > 1 or any(_is_tracking(p, SpikeQuery()) for p in others)
    ):
        return "population"
    files = [Candidate(part.name, part.columns, part.layout) for part in parts]
    return "rate" if others and any(file.has_onsets or file.has_spikes for file in files) else ""


def _is_tracking(part: Arrangement, query: SpikeQuery) -> bool:
    if len(part.columns) < 2 or (part.raw.variables and has_trains(part.raw.variables, None)):
        return False
    with suppress(InputError):
        return bool(beside_spikes(part, {}, query).covariates)
    return False


def _spikes(part: Arrangement, held: Held, query: SpikeQuery, *, of_units: bool) -> Spikes:
    """The spikes in one file."""
    variables, sheet = part.raw.variables, part.options.sheet
    if part.name in held:
        query.refuse("column", "neuron", "trial", "start")
        return held[part.name]
    is_table = part.options.layout or part.matrix.size or called(part.columns, "trial") or query.column or query.neuron
    if len(variables) > (not of_units) and not is_table and has_trains(variables, sheet):
        spikes = variable_units(variables, sheet, query)
        if of_units or (len(spikes.units) == 1 and part.layout != "trials"):
            return spikes
    has_columns = str(query.column).isdecimal() and int(str(query.column)) > 1  # Bare lines are then no trials.
    return table_spikes(rearrange(part, "joint" if has_columns else "rate"), query, of_units=of_units)


def beside_spikes(part: Arrangement, held: Held, query: SpikeQuery, *, is_events: bool = False) -> Spikes:
    """The events or the behaviour in a file."""
    if part.name in held:
        return held[part.name]
    if len(part.raw.variables) > 1:
        return variables_beside(part.raw.variables, query)
    return table_beside(part, query, is_events=is_events)


def _in_one_unit(files: Sequence[Spikes]) -> list[Spikes]:
    """The unit of time is known if every file with spikes states the same."""
    stated = {each.time_unit for each in files if any(map(len, each.units.values()))}
    if len(stated - {""}) > 1:
        raise InputError(f"The files have different time units ({listed(sorted(stated - {''}))}). Convert them to one.")
    return [replace(each, time_unit=min(stated, default="")) for each in files] if files[1:] else list(files)


def _joined(parts: Sequence[Arrangement], files: Sequence[Spikes]) -> Spikes:
    """The units of several files, named after them. They were recorded together, so they have the same trials."""
    first, own = files[0], [each.sweeps for each in files if each.sweeps]
    if len(files) == 1:
        return first
    if own and (len(own) < len(files) or not all(np.array_equal(each.number, own[0].number, True) for each in own)):
        raise InputError("The files hold different trials, so they are no one recording. Open them in the Rate view.")
    return replace(
        first,
        units=by_file(parts, [each.units for each in files]),
        sweeps=first.sweeps and replace(first.sweeps, of_spikes=by_file(parts, [each.of_spikes for each in own])),
        about=(),
        unit_title="unit",
        notes=tuple(notes_by_file(parts, (each.notes for each in files))),
        options={},
    )


def _with_beside(
    spikes: Spikes,
    beside: Sequence[Spikes],
    chosen: Mapping[str, Sequence[Column]] | None,
    query: SpikeQuery,
    choices: Sequence[Choice],
) -> Spikes:
    """The spikes with the events and behaviour of the other files. Events that were `chosen` or given stand alone."""
    if query.onsets is not None and not isinstance(query.onsets, str | bool):
        chosen = typed_onsets(query.onsets, spikes.time_unit or query.unit or "")
    elif query.events is not None and not isinstance(query.events, str | bool):
        chosen = given_events(query.events)
    own = spikes.events if spikes.sweeps or chosen is None else {}
    tables = [*own.items(), *(chosen.items() if chosen else (item for each in beside for item in each.events.items()))]
    covariates = {name: sampled for each in (spikes, *beside) for name, sampled in each.covariates.items()}
    if spikes.sweeps and covariates:
        raise InputError("The spike times start again in each trial, so behaviour cannot be placed among them.")
    return replace(
        spikes,
        events=dict(zip(distinct_names(name for name, _ in tables), (table for _, table in tables), strict=True)),
        covariates=covariates,
        choices=(*choices, *spikes.choices, *(choice for each in beside for choice in each.choices)),
    )
