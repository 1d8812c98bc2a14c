"""A table without spikes: sampled behaviour if it has an even clock beside smooth values, and else events."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kde_core.arrays import Floats
from kde_core.reading.cells.accounts import Choice
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import lookup
from kde_core.reading.cells.patterns import is_sampled
from kde_core.reading.cells.time_units import stated_unit
from kde_core.reading.roles.events import behaviour_columns, clock_question, event_columns, marker_columns, names_times
from kde_core.reading.spikes.model import Sampled, SpikeQuery, Spikes
from kde_core.recordings.recording import Covariate


def sampled_table(columns: Sequence[Column], query: SpikeQuery, captions: Sequence[str] = ()) -> Spikes | None:
    """The covariates of a table that was sampled at a steady rate, and the events that it marks; None if it is none."""
    steady = [column for column in columns if column.is_numeric and is_sampled(column.values)]
    found = behaviour_columns([column for column in columns if column not in steady]) if steady else {}
    if not found:
        return None
    given = lookup(steady, query.times) if isinstance(query.times, str) else None
    uncounted = [column for column in steady if not (np.diff(column.values) == 1).all()]
    clocks = [given] if given else [column for column in steady if names_times(column.name)] or uncounted or steady
    clock, unit = clocks[0], stated_unit(clocks[0], captions)
    return Spikes(
        covariates={name: Sampled(partial(_covariate, clock.values, own), unit) for name, own in found.items()},
        events={each.name: table for each in marker_columns(columns) if (table := _marked(clock, each, unit))},
        notes=tuple(clock_question("times", "times of the tracking", clocks)),
        choices=(Choice.among("times", clock.name, [column.name for column in steady]),) if steady[1:] else (),
    )


def _covariate(times: Floats, columns: Sequence[Column]) -> Covariate:
    values = np.column_stack([column.values for column in columns]) if columns[1:] else columns[0].values
    return Covariate(times, values, columns[0].unit)


def _marked(clock: Column, marker: Column, unit: str) -> list[Column]:
    """An event wherever a marker changes to anything but nothing or 0."""
    texts = marker.texts
    rows = np.flatnonzero((texts != np.r_["0", texts[:1], texts[:-1]]) & ~np.isin(texts, ("", "0")))
    return event_columns([replace(clock.take(rows), name="time"), marker.take(rows)], unit, onsets="time")
