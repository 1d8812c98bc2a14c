"""Spikes and events that are Python objects. Those of Neo and pynapple are known by their attributes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kde_core.checks import as_column
from kde_core.errors import InputError
from kde_core.objects import ordinary
from kde_core.reading.cells.accounts import distinct_names
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.formats.frames import frame_columns, is_frame
from kde_core.reading.roles.events import event_columns
from kde_core.reading.spikes.model import Spikes
from kde_core.reading.spikes.trains import ascending
from kde_core.units import recorded_stretches, timed


def given_units(source: Any) -> Spikes:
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
    if not isinstance(ordinary(trains), Iterable):
        raise InputError(f"read_recording takes files, a folder or spike trains, not {type(source).__name__}.")
    pairs = list(trains.items()) if hasattr(trains, "items") else [(_name(t, str(n)), t) for n, t in enumerate(trains)]
    named = dict(zip(distinct_names(str(name) for name, _ in pairs), (train for _, train in pairs), strict=True))
    times = {name: timed(train, "the spike times") for name, train in named.items()}
    if len(stated := {unit for _, unit in times.values()}) > 1:
        raise InputError("Some spike trains have a unit of time and some have none. Give all in one form.")
    units, notes = ascending({name: own for name, (own, _) in times.items()})
    return Spikes(
        "Spike trains",
        units,
        time_unit=max(stated, default=""),
        events=given_events(marks) if marks else {},
        observed={name: own for name, train in named.items() if (own := recorded_stretches(train)) is not None},
        about=_metadata(source, named.values()),
        notes=tuple(notes),
    )


def _name(item: Any, otherwise: str) -> str:
    return str(getattr(item, "name", None) or otherwise)


def _metadata(source: Any, trains: Iterable[Any] = ()) -> list[Column]:
    """pynapple's metadata, or the annotations that all of Neo's spike trains have."""
    table = {name: source.get_info(name) for name in getattr(source, "metadata_columns", ())}
    notes = [getattr(train, "annotations", {}) for train in trains]
    shared = [name for name in (notes[0] if notes else ()) if all(np.isscalar(own.get(name)) for own in notes)]
    return frame_columns(table | {name: [own[name] for own in notes] for name in shared})


def typed_onsets(onsets: Any, unit: str) -> dict[str, list[Column]]:
    """Onsets that are given as numbers, in the `unit` of the spikes."""
    times = as_column(np.ravel(onsets), "the onsets")
    if not len(times) or not np.isfinite(times).all():
        raise InputError("The onsets must be one or more finite times. Remove missing ones.")
    return {"onsets": [replace(vector_column("onsets", times), kind="time", unit=unit)]}


def given_events(events: Any) -> dict[str, list[Column]]:
    """Numbers, a table of columns, pynapple's `Ts` or `IntervalSet`, or one or more of Neo's events and epochs."""
    if isinstance(events, list | tuple) and events and all(hasattr(each, "labels") for each in events):
        names = distinct_names(_name(each, "events") for each in events)
        return {name: _event_table(each) for name, each in zip(names, events, strict=True) if len(each)}
    return {"events": _event_table(events)}


def _event_table(events: Any) -> list[Column]:
    if hasattr(events, "start") and hasattr(events, "end"):
        columns = event_columns([*frame_columns({"start": events.start, "end": events.end}), *_metadata(events)], "s")
    elif isinstance(events, Mapping) or is_frame(events):
        columns = event_columns(frame_columns(events))
    else:
        times, unit = timed(events, "the events")
        labels = {"label": events.labels} if len(getattr(events, "labels", ())) else {}
        labels |= (
            {"value": events.d} if hasattr(events, "time_support") and np.ndim(getattr(events, "d", 0)) == 1 else {}
        )
        beside = frame_columns(labels | dict(getattr(events, "array_annotations", {})))
        columns = event_columns([vector_column("onset", times), *beside], unit)
    if not columns:
        raise InputError("The events have no times. Give their onsets, or a table with a column “onset”.")
    return columns
