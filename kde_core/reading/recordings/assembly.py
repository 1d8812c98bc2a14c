"""The files of a table as one `Recording`: which holds the spikes and which the events, and all on one clock."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from kde_core.checks import as_positive
from kde_core.errors import InputError
from kde_core.notes import Note, left_out
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, distinct_names, listed, quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layouts import rearrange
from kde_core.reading.limits import MAX_GROUPS
from kde_core.reading.recordings.columns import table_beside, table_units
from kde_core.reading.recordings.holdings import Holdings, Sampled
from kde_core.reading.recordings.identity import event_names, events_note
from kde_core.reading.recordings.objects import given_events
from kde_core.reading.recordings.variables import has_trains, variable_units, variables_beside
from kde_core.reading.select.columns import Name, spelling_notes
from kde_core.reading.select.files import by_file, from_each, notes_by_file
from kde_core.reading.select.time_unit import TIME_UNITS, UNIT_QUESTION, checked_unit
from kde_core.recordings.recording import Covariate, Covariates, Recording
from kde_core.wording import count_of

PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "min": 1 / 60, "h": 1 / 3600, "days": 1 / 86400}
ASKED_UNITS = ("s", "ms", "us", "samples")
NOISE = "noise"


@dataclass(frozen=True)
class RecordingQuery:
    """The keywords of `Table.recording`."""

    events: Any = None
    sampling_rate: float | None = None
    unit: str | None = None
    event_unit: str | None = None
    quality: str | Sequence[str] | None = None
    column: Name | Sequence[Name] = None
    neuron: Name = None


def take_recording(
    parts: Sequence[Arrangement], held: Mapping[str, Holdings], query: RecordingQuery, sheets: Sequence[Arrangement]
) -> Recording:
    """The recording of all files. `held` has those that are recordings by their format, and `sheets` further events."""
    named = _named_file(parts, query.events) if isinstance(query.events, str) else None
    spiking = _spike_files([part for part in parts if part is not named or len(parts) == 1], held)

    def read(part: Arrangement) -> Holdings:
        if part.name in held or part not in spiking:
            return beside_spikes(part, held, is_events=part is named)
        if not part.options.layout and part.raw.variables and has_trains(part.raw.variables, part.options.sheet):
            return variable_units(part.raw.variables, part.options.sheet)
        part = _in_columns(part)
        own = table_units(part, query.column, query.neuron)
        return replace(own, notes=(*part.all_notes, *own.notes))

    files = dict(zip(parts, from_each(parts, read), strict=True))
    notes = notes_by_file(parts, (own.notes for own in files.values())) if parts[1:] else list(files[parts[0]].notes)
    spikes = _joined(spiking, [files[part] for part in spiking])
    others = [files[part] for part in parts if part not in spiking]
    bare = [part.name for part in parts if part not in (*spiking, named) and len(part.columns) == 1]
    notes += events_note([name for name in bare if not roles.BESIDE_SPIKES.match(name)])
    for sheet in sheets:
        others.append(beside_spikes(sheet, {}, is_events=False))
        notes = [note for note in notes if note.remedy != {"sheet": sheet.name}]  # That it was not read.
        notes += [note.about(sheet.name) for note in others[-1].notes]
    tables = [table for own in ([files[named]] if named else [*others, spikes]) for table in own.events.items()]
    if query.events is not None and not named:
        tables = list(given_events(query.events).items())
    if query.events is not None or any(own.events or own.covariates for own in others):
        spikes.check_has_clock()
    if named and not tables:
        raise InputError(f"{quoted(named.name)} holds no times of events. Choose another file.")
    covariates = {name: each for own in (spikes, *others) for name, each in own.covariates.items()}
    events = dict(zip(distinct_names(name for name, _ in tables), (columns for _, columns in tables), strict=True))
    recording = assemble(replace(spikes, events=events, covariates=covariates, notes=tuple(notes)), query)
    offered = tuple((part.name, part.name) for part in parts if part.name not in held or not held[part.name].units)
    choices = [Choice("events", "File of events", named and named.name, offered)] if parts[1:] else []
    return replace(recording, choices=(*choices, *spikes.choices, *_quality_choice(spikes, recording)))


def beside_spikes(part: Arrangement, held: Mapping[str, Holdings], *, is_events: bool) -> Holdings:
    """The events or the behaviour in a file."""
    if part.name in held:
        return held[part.name]
    if len(part.raw.variables) > 1:
        return variables_beside(part.raw.variables)
    part = rearrange(part, "joint")
    return replace(table_beside(part, is_events=is_events), notes=tuple(part.all_notes))


def _in_columns(part: Arrangement) -> Arrangement:
    """Bare lines of numbers that looked like one sample are columns, unless they rise as one wrapped train does."""
    values = part.columns[0].values if part.layout == "sample" else np.empty(0)
    return rearrange(part, "joint") if (values[1:] < values[:-1]).any() else part


def _named_file(parts: Sequence[Arrangement], name: str) -> Arrangement:
    for part in parts:
        if name in (part.name, PurePath(part.name).stem):
            return part
    raise InputError(f"There is no file {quoted(name)}. Choose one of {listed([part.name for part in parts])}.")


def _spike_files(parts: Sequence[Arrangement], held: Mapping[str, Holdings]) -> list[Arrangement]:
    """A sorter's output; else the tables with a column of units; else all that are not named as events are."""
    if sortings := [part for part in parts if part.name in held and held[part.name].units]:
        if sortings[1:]:
            names = listed([part.name for part in sortings])
            raise InputError(f"{names} are separate recordings, each with its own clock. Open one at a time.")
        return sortings
    tables = [part for part in parts if part.name not in held]
    if not tables:
        raise InputError("The file has no sorted units. Open one with spike times, or add it to this one.")
    tables = [part for part in tables if not roles.BESIDE_SPIKES.match(part.name)] or tables
    marks = event_names([PurePath(part.name).stem for part in tables])
    tables = [part for part in tables if PurePath(part.name).stem not in marks or roles.count_units(part.columns)]
    neurons = [part for part in tables if any(roles.ONE_NEURON.fullmatch(each.stem) for each in part.columns)]
    found = [part for part in tables if roles.unit_column(part.columns)] or neurons
    return found or [part for part in tables if not roles.named_like(roles.ONSET, part.columns)] or tables[:1]


def _joined(parts: Sequence[Arrangement], files: Sequence[Holdings]) -> Holdings:
    """The units of several files, named after them."""
    if len(files) == 1:
        return files[0]
    if len(stated := {own.time_unit for own in files} - {""}) > 1:
        raise InputError("The files of spike times are in different units of time. Give all in one.")
    return replace(files[0], units=by_file(parts, [own.units for own in files]), time_unit=max(stated, default=""))


def assemble(held: Holdings, query: RecordingQuery) -> Recording:
    """Holdings in seconds, less the units of a quality that is not wanted."""
    if held.kind != "Table" and (query.column or query.neuron):
        raise InputError("The spikes are not in the columns of a table. Leave out the options column and neuron.")
    rate = held.sampling_rate if query.sampling_rate is None else as_positive(query.sampling_rate, "sampling rate")
    units, notes = _of_quality(held, query.quality)
    if not any(len(times) for times in units.values()):
        raise InputError("The recording has no spikes. Check the file, and the column of spike times.")
    stated = [each.unit for columns in held.events.values() for each in columns if each.kind == "time"]
    stated += [each.time_unit for each in held.covariates.values()]
    unit, event_unit, questions = _time_units(held, stated, query)
    if query.sampling_rate is not None and "samples" not in (unit, event_unit, *stated):
        notes.append(Note("idle", "The sampling rate has no effect, since no times count samples."))

    labels = [each for columns in held.events.values() for each in columns if not each.is_numeric]
    notes += [
        note for each in labels if roles.parts_rows(each, MAX_GROUPS) for note in spelling_notes(each, each.words)
    ]

    def per_second(own: str) -> float:
        if own == "samples" and not rate:
            raise InputError("The times count samples, and nothing gives the sampling rate. Give it, in Hz.")
        if own not in ("", "samples", *PER_SECOND):
            raise InputError(f"The times of a recording cannot be in {own}. Give another unit.")
        return rate if own == "samples" and rate else PER_SECOND.get(own, 1.0)

    divisor = per_second("samples") / held.sampling_rate if held.sampling_rate else per_second(unit)
    return Recording(
        {name: _divided(times, divisor) for name, times in units.items()},
        {
            name: {each.name: _values(each, lambda own: per_second(own or event_unit)) for each in columns}
            for name, columns in held.events.items()
        },
        {name: _divided(stretches, divisor) for name, stretches in held.observed.items() if name in units},
        {name: {key: own[key] for key in units if key in own} for name, own in held.properties.items()},
        Covariates(
            {
                name: partial(_covariate, each, per_second(each.time_unit or event_unit))
                for name, each in held.covariates.items()
            }
        ),
        (*questions, *held.notes, *notes),
        "s" if unit else "",
    )


def _time_units(held: Holdings, stated: Sequence[str], query: RecordingQuery) -> tuple[str, str, list[Note]]:
    """The unit of the spikes, that of other times which state none, and a question for what is not known."""
    known = checked_unit(query.unit) if query.unit else held.time_unit
    if held.time_unit not in ("", known):
        raise InputError(
            f"The spike times are stated to be in {TIME_UNITS[held.time_unit].lower()}. Leave out their unit; "
            "that of the events is event_unit."
        )
    if not known and query.sampling_rate is not None:
        known = "samples"
    given = checked_unit(query.event_unit) if query.event_unit else ""
    if not known:
        unit = given or next(filter(None, stated), "")
        taken = TIME_UNITS.get(unit, "").lower()
        text = f"Which unit are the spike times in? They were taken as {taken}, like the events."
        answers = {TIME_UNITS[each]: {"unit": each} for each in ASKED_UNITS}
        return unit, unit, [Note("unit", text if unit else UNIT_QUESTION, weight="caution", answers=answers)]
    event_unit = given or ("s" if known == "samples" else known)
    if given or all(stated) or (query.unit and not held.time_unit and known != "samples"):
        return known, event_unit, []
    text = f"Which unit are the times beside the spikes in? They were taken as {TIME_UNITS[event_unit].lower()}."
    answers = {TIME_UNITS[each]: {"event_unit": each} for each in ASKED_UNITS}
    return known, event_unit, [Note("unit", text, weight="caution", answers=answers)]


def _divided(times: Floats, divisor: float) -> Floats:
    return times.view() if divisor == 1 else times / divisor


def _values(column: Column, per_second: Callable[[str], float]) -> NDArray[Any]:
    if column.kind == "time":
        return np.where(np.isfinite(column.values), column.values / per_second(column.unit), np.nan)
    labels, places = column.levels()
    return np.array([*labels, ""])[places]


def _covariate(sampled: Sampled, divisor: float) -> Covariate:
    covariate = sampled.read()
    return replace(covariate, times=_divided(covariate.times, divisor))


def _labels(held: Holdings) -> dict[str, str]:
    labels = held.properties.get("label", {})
    return {name: str(labels.get(name, "unsorted")).casefold() for name in held.units} if labels else {}


def _of_quality(held: Holdings, quality: str | Sequence[str] | None) -> tuple[Mapping[str, Floats], list[Note]]:
    """The units with the wanted labels: by default all but noise."""
    labels = _labels(held)
    present = list(dict.fromkeys(labels.values()))
    words = re.split(r"\s*,\s*", quality) if isinstance(quality, str) else np.ravel(quality or ()).tolist()
    wanted = [str(word).casefold() for word in words] or [label for label in present if label != NOISE]
    if "all" in wanted or not (labels or quality):
        return held.units, []
    units = {name: times for name, times in held.units.items() if labels.get(name) in wanted}
    if not units:
        advice = f"Choose from {listed(present)}, or “all”." if present else "The units have no labels; leave it out."
        raise InputError(f"No unit has the quality {listed(wanted) or 'good or mua'}. {advice}")
    if len(units) == len(held.units):
        return units, []
    what = f"{count_of(len(labels) - len(units), 'unit')} labelled {' or '.join(x for x in present if x not in wanted)}"
    note = left_out("quality", what)
    return units, [note.offering("Keep them", {"quality": "all"})]


def _quality_choice(held: Holdings, recording: Recording) -> list[Choice]:
    labels = _labels(held)
    present = list(dict.fromkeys(labels.values()))
    kept = [label for label in present if label in {labels[name] for name in recording.units}]
    sets = [",".join(label for label in present if label != NOISE), ",".join(kept), *present]
    offered = {each: each.replace(",", ", ") for each in sets if each != ",".join(present)} | {"all": "All units"}
    value = "all" if kept == present else ",".join(kept)
    return [Choice("quality", "Quality", value, tuple(offered.items()))] if present[1:] else []
