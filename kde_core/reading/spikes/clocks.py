"""Spikes, events and behaviour put into one unit of time. A unit is stated, shown by the times, or asked for."""

from dataclasses import replace
from functools import partial

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_positive
from kde_core.errors import InputError
from kde_core.notes import Note, Question
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.time_units import checked_unit
from kde_core.reading.spikes.model import ZERO, Sampled, SpikeQuery, Spikes
from kde_core.recordings.recording import Covariate
from kde_core.units import PER_SECOND, TIME_UNITS

OF_SPIKES = ("s", "ms", "us", "samples")
LEAST_SPAN = 0.05  # Of the recording. Onsets in a unit a thousand times too large would span far less.


def in_one_unit(spikes: Spikes, query: SpikeQuery, *, in_seconds: bool) -> tuple[Spikes, float | None]:
    """All times in seconds or else in the unit of the spikes, and the length of a second in it if that is known."""
    rate = spikes.sampling_rate if query.sampling_rate is None else as_positive(query.sampling_rate, "sampling rate")
    columns = [each for table in spikes.events.values() for each in table if each.kind == "time" and each.name != ZERO]
    stated = [each.unit for each in columns] + [each.time_unit for each in spikes.covariates.values()]
    unit, notes = _spike_unit(spikes, stated, query)
    other = checked_unit(query.event_unit) if query.event_unit else unit
    # Beside samples, the times of events are often seconds. Those that lie among the spikes show which they are.
    if not query.event_unit and unit and not all(stated):
        in_samples = unit == "samples" and (not rate or (not spikes.sampling_rate and _lie_among(spikes, columns, 1)))
        other = "s" if unit == "samples" and not in_samples else unit
        to_spikes = rate if other != unit and rate and not spikes.sampling_rate else 1
        is_shown = spikes.sweeps or _lie_among(spikes, columns, to_spikes) or (query.unit and other == unit)
        notes += [] if is_shown else [_event_unit_question(other)]
    if query.sampling_rate is not None and "samples" not in (unit, other, *stated):
        notes.append(Note("idle-option", "The sampling rate has no effect, since no times count samples."))
    target = "s" if unit and (in_seconds or spikes.sampling_rate) else unit

    def convert(times: Floats, own: str) -> Floats:
        return times if own == target else times * _per_second(target, rate) / _per_second(own, rate)

    def of_spikes(times: Floats) -> Floats:
        if spikes.sampling_rate and rate:  # They were divided by the file's rate, and the user may give another.
            return times if rate == spikes.sampling_rate else times / (rate / spikes.sampling_rate)
        return times if unit == target else times / _per_second(unit, rate)

    def of_events(column: Column) -> Column:
        if column.kind != "time":
            return column
        values = np.where(np.isfinite(column.values), column.values, np.nan)
        follows_spikes = column.name == ZERO or (column.unit and column.unit == spikes.time_unit and query.unit)
        return replace(column, values=convert(values, unit if follows_spikes else column.unit or other))

    def of_behaviour(sampled: Sampled) -> Sampled:
        factor = float(convert(np.ones(1), sampled.time_unit or other)[0])
        return Sampled(partial(_scaled, sampled, factor), target)

    converted = replace(
        spikes,
        units={name: of_spikes(times) for name, times in spikes.units.items()},
        observed={name: of_spikes(stretches) for name, stretches in spikes.observed.items()},
        sweeps=spikes.sweeps and replace(spikes.sweeps, recorded=of_spikes(spikes.sweeps.recorded)),
        window=spikes.window and tuple(of_spikes(np.array(spikes.window)).tolist()),
        events={name: list(map(of_events, table)) for name, table in spikes.events.items()},
        covariates={name: of_behaviour(sampled) for name, sampled in spikes.covariates.items()},
        time_unit=target,
        notes=(*notes, *spikes.notes),
    )
    return converted, rate if target == "samples" else PER_SECOND.get(target)


def _spike_unit(spikes: Spikes, stated: list[str], query: SpikeQuery) -> tuple[str, list[Note]]:
    """The unit of the spikes, and a question if nothing states it."""
    unit = checked_unit(query.unit) if query.unit else spikes.time_unit
    if spikes.time_unit not in ("", unit) and (spikes.kind != "Table" or spikes.origin):
        words = TIME_UNITS[spikes.time_unit].lower()
        raise InputError(
            f"The times are stated to be in {words}. Leave out their unit; the events have a unit of their own."
        )
    if unit or query.sampling_rate is not None:
        return unit or "samples", []
    unit = checked_unit(query.event_unit) if query.event_unit else next(filter(None, stated), "")
    answers = {TIME_UNITS[each]: {"unit": each} for each in (unit or "s", *OF_SPIKES, *["years"] * (not stated))}
    taken = f"They were taken as {TIME_UNITS[unit].lower()}, like the events." if unit else ""
    meanwhile = taken or "The data do not say, so rates are per unit of their time."
    return unit, [Question("unit", f"Which unit are the times in? {meanwhile}", answers, "labels")]


def _lie_among(spikes: Spikes, columns: list[Column], factor: float) -> bool:
    """Whether all times without a unit, once multiplied by `factor`, fill a fair part of the spikes' own."""
    trains = [times for times in spikes.units.values() if len(times)]
    first, last = min((times[0] for times in trains), default=0), max((times[-1] for times in trains), default=0)
    unstated = [column.values for column in columns if not column.unit]
    unstated += [sampled.read().times for sampled in spikes.covariates.values() if not sampled.time_unit]
    margin = (last - first) / 2
    for values in unstated:
        times = values[np.isfinite(values)] * factor
        if len(times) and not (first + LEAST_SPAN * (last - first) <= times.max() <= last + margin):
            return False
    return True


def _event_unit_question(taken: str) -> Question:
    text = f"Which unit are the times beside the spikes in? They were taken as {TIME_UNITS[taken].lower()}."
    return Question("unit", text, {TIME_UNITS[each]: {"event_unit": each} for each in (taken, *OF_SPIKES)})


def _per_second(unit: str, rate: float | None) -> float:
    if unit == "samples" and not rate:
        raise InputError("The times count samples, and nothing gives the sampling rate. Give it, in Hz.")
    if unit != "samples" and unit not in PER_SECOND:
        raise InputError(
            f"Times in {unit} cannot be converted. Give all times in one unit, or seconds for a recording."
        )
    return rate if unit == "samples" and rate else PER_SECOND[unit]


def _scaled(sampled: Sampled, factor: float) -> Covariate:
    covariate = sampled.read()
    return covariate if factor == 1 else replace(covariate, times=covariate.times * factor)
