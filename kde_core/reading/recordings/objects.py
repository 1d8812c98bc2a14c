"""Spikes and events that are Python objects. Those of Neo, pynapple and pandas are known by their attributes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import distinct_names
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.cells.raw_table import RawTable, encoded
from kde_core.reading.cells.roles import with_roles
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.recordings.holdings import Holdings, ascending, event_columns, typed_column, unit_properties
from kde_core.recordings.recording import has_unit_column
from kde_core.units import recorded_stretches, timed


def given_table(source: Any) -> Arrangement | None:
    """A data frame, or a dictionary with a column of units, as if it had been read from a file."""
    if hasattr(source, "reset_index") and hasattr(source, "columns"):
        source = source.reset_index(allow_duplicates=True) if any(source.index.names) else source
    elif not (isinstance(source, dict) and has_unit_column(source)):
        return None
    columns = with_roles(_columns(source), named=True, row_names=False)
    lines = np.arange(len(columns[0].values) if columns else 0) + 1
    return Arrangement(RawTable(encoded()), "columns", tuple(columns), lines)


def given_units(source: Any) -> Holdings:
    """A Neo segment or block, a pynapple `TsGroup`, or a dictionary or list of spike trains."""
    if hasattr(source, "neurodata_type"):
        raise InputError("Objects of PyNWB are read from their file. Save it, and give its path.")
    if hasattr(source, "segments"):
        if len(source.segments) != 1:
            raise InputError(f"The block has {len(source.segments)} segments, each with its own clock. Pass one.")
        source = source.segments[0]
    marks = [*getattr(source, "events", ()), *getattr(source, "epochs", ())]
    trains = getattr(source, "spiketrains", source)
    if (hasattr(trains, "ndim") and hasattr(trains, "t_stop")) or hasattr(trains, "t"):  # One train alone.
        trains = [trains]
    if not isinstance(trains, Iterable):
        raise InputError(f"read_recording takes files, a folder or spike trains, not {type(source).__name__}.")
    pairs = list(trains.items()) if hasattr(trains, "items") else [(_name(t, str(n)), t) for n, t in enumerate(trains)]
    named = dict(zip(distinct_names(str(name) for name, _ in pairs), (train for _, train in pairs), strict=True))
    times = {name: timed(train, "the spike times") for name, train in named.items()}
    if len(stated := {unit for _, unit in times.values()}) > 1:
        raise InputError("Some spike trains have a unit of time and some have none. Give all in one form.")
    units, notes = ascending({name: own for name, (own, _) in times.items()})
    return Holdings(
        "Spike trains",
        units,
        max(stated, default=""),
        events=given_events(marks) if marks else {},
        observed={name: own for name, train in named.items() if (own := recorded_stretches(train)) is not None},
        properties=unit_properties(list(units), _metadata(source, named.values())),
        notes=tuple(notes),
    )


def _name(item: Any, otherwise: str) -> str:
    return str(getattr(item, "name", None) or otherwise)


def _metadata(source: Any, trains: Iterable[Any] = ()) -> list[Column]:
    """pynapple's metadata, or the annotations that all of Neo's spike trains have."""
    table = {name: source.get_info(name) for name in getattr(source, "metadata_columns", ())}
    notes = [getattr(train, "annotations", {}) for train in trains]
    shared = [name for name in (notes[0] if notes else ()) if all(np.isscalar(own.get(name)) for own in notes)]
    return _columns(table | {name: [own[name] for own in notes] for name in shared})


def _columns(table: Any) -> list[Column]:
    columns = []
    for name, values in table.items():
        if hasattr(values, "rescale") or getattr(getattr(values, "dtype", None), "kind", "") == "m":
            columns.append(replace(vector_column(str(name), timed(values, str(name))[0]), unit="s"))
        elif isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind in "biuf":
            columns.append(typed_column(str(name), np.ravel(values)))
        else:
            cells = values.ravel().tolist() if hasattr(values, "ravel") else values
            cells = list(cells) if isinstance(cells, Iterable) and not isinstance(cells, str) else [cells]
            if not all(isinstance(cell, Real | None) for cell in cells):
                cells = ["" if cell is None else str(cell) for cell in cells]
            is_text = any(isinstance(cell, str) for cell in cells)
            columns.append(typed_column(str(name), np.array(cells, dtype=str if is_text else float)))
    if len({len(column.values) for column in columns}) > 1:
        raise InputError("The columns differ in length. Give one value in each for every row.")
    return columns


def given_events(events: Any) -> dict[str, list[Column]]:
    """Numbers, a table of columns, pynapple's `Ts` or `IntervalSet`, or one or more of Neo's events and epochs."""
    if isinstance(events, list | tuple) and events and all(hasattr(each, "labels") for each in events):
        names = distinct_names(_name(each, "events") for each in events)
        return {name: _event_table(each) for name, each in zip(names, events, strict=True) if len(each)}
    return {"events": _event_table(events)}


def _event_table(events: Any) -> list[Column]:
    if hasattr(events, "start") and hasattr(events, "end"):
        columns = event_columns([*_columns({"start": events.start, "end": events.end}), *_metadata(events)], "s")
    elif isinstance(events, Mapping) or (hasattr(events, "columns") and hasattr(events, "items")):
        columns = event_columns(_columns(events))
    else:
        times, unit = timed(events, "the events")
        labels = {"label": events.labels} if len(getattr(events, "labels", ())) else {}
        labels |= (
            {"value": events.d} if hasattr(events, "time_support") and np.ndim(getattr(events, "d", 0)) == 1 else {}
        )
        beside = _columns(labels | dict(getattr(events, "array_annotations", {})))
        columns = event_columns([vector_column("onset", times), *beside], unit)
    if not columns:
        raise InputError("The events have no times. Give their onsets, or a table with a column “onset”.")
    return columns
