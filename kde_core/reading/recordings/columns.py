"""Recordings in tables: a row for each spike, a column for each unit, a table of events, or sampled behaviour."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import numpy as np

from kde_core.arrays import Floats, median
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import distinct_names, quoted, told
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.names import split_unit
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.recordings.holdings import (
    CHUNK,
    TIME_NAME,
    Holdings,
    Sampled,
    ascending,
    by_unit,
    check_units,
    event_columns,
    unit_of,
)
from kde_core.reading.select.columns import Name, choice, find, named_columns, numeric, optional, unpadded
from kde_core.recordings.recording import Covariate

FEWEST_SAMPLES = 200  # With fewer rows, or
LONGEST_STEP = 0.1  # with more than this share of the steps away from the usual one, a table lists events.
X_NAME = re.compile(r"(?i)(.*?)(?<![a-z])x((?![a-z]).*|pos.*)|(pos.*?)x()")


def unit_column(columns: Sequence[Column]) -> Column | None:
    """The column that names the unit of each row."""
    named = [column for column in columns if roles.NEURON.fullmatch(column.stem)]
    named.sort(key=lambda column: column.stem.startswith("channel"))
    labelled = (column for column in columns if column.kind == "label" and roles.names_neurons(column))
    return next(iter(named), None) or next(labelled, None) if len(columns) > 1 else None


def table_units(part: Arrangement, column: Name | Sequence[Name], neuron: Name) -> Holdings:
    """The units of a table that has a row for each spike, or a column or a line for each unit."""
    if part.matrix.size:
        raise InputError("This is a matrix of spike counts. A recording needs the times of each unit's spikes.")
    if part.layout in ("trials", "rows"):
        return _line_each(part)
    chosen = named_columns(part.columns, column)
    names = optional(part.columns, neuron, None if chosen[1:] else unit_column(part.columns) or _bare_units(part))
    held = _row_each(part, names, chosen) if names else _column_each(part, chosen)
    others = [each for each in part.columns if not each.is_numeric or roles.is_whole(each.values)]
    offer = choice("neuron", "Units", names, others, none="A column for each unit") if part.columns[1:] else []
    return replace(held, choices=(*offer, *held.choices))


def _bare_units(part: Arrangement) -> Column | None:
    """Of two columns, the one with few labels or whole numbers, whatever its name."""
    if len(part.columns) != 2 or roles.named_like(roles.TRIAL, part.columns):
        return None
    labels = [each for each in part.columns if not each.is_numeric or roles.is_whole(each.values)]
    return next((each for each in labels if 2 * len(each.levels()[0]) <= np.count_nonzero(unpadded(each))), None)


def _row_each(part: Arrangement, names: Column, chosen: Sequence[Column]) -> Holdings:
    others = [each for each in part.columns if each is not names and each.is_numeric]
    free = [each for each in others if not roles.ONSET.fullmatch(each.stem) and not roles.TRIAL.fullmatch(each.stem)]
    timed = [each for each in free if TIME_NAME.fullmatch(each.stem) or roles.EVENT_TIME.fullmatch(each.stem)]
    timed.sort(key=lambda each: "spike" not in each.stem)
    if chosen[1:] or not (found := [*chosen, *timed, *roles.measured(free)]):
        raise InputError(f"Beside {quoted(names.name)}, one column must hold the spike times. Name it.")
    source = found[0]
    labels, places = names.levels()
    check_units(len(labels))
    times = source.values
    notes = told([*source.omissions(part.lines, places >= 0), *names.omissions(part.lines, np.isfinite(times))])
    usable = (places >= 0) & np.isfinite(times)
    places, times = (places, times) if usable.all() else (places[usable], times[usable])
    trains = by_unit(places, len(labels), (times[start : start + CHUNK] for start in range(0, len(times), CHUNK)))
    units = ascending(dict(zip(labels, trains, strict=True)))[0]
    offer = choice("column", "Spike times", source, others)
    return Holdings("Table", units, unit_of(source, part.raw), notes=tuple(notes), choices=tuple(offer))


def _column_each(part: Arrangement, chosen: Sequence[Column]) -> Holdings:
    columns = part.columns
    onsets = [each for each in columns if each not in chosen and each.is_numeric and roles.ONSET.fullmatch(each.stem)]
    length = int(np.count_nonzero(unpadded(onsets[0]))) if onsets and columns[1:] else 0
    beside = [
        each
        for each in columns
        if length and each not in chosen and not roles.ONE_NEURON.fullmatch(each.stem)
        if each in onsets or np.count_nonzero(unpadded(each)) == length
    ]
    rest = [each for each in columns if each not in beside and each.is_numeric]
    chosen = chosen or (rest if len(rest) == 1 else [each for each in rest if is_train(each)])
    if not chosen or roles.named_like(roles.TRIAL, rest):
        raise InputError(
            "No units were found. Give a column of units beside one of spike times, or a column of times for each unit."
        )
    stated = {unit_of(each, part.raw) for each in chosen}
    if len(stated - {""}) > 1:
        raise InputError("The columns of spike times are in different units of time. Give all in one.")
    units = ascending({each.name: each.values for each in chosen})[0]
    notes = told(lost for each in chosen for lost in each.omissions(part.lines, unpadded(each)))
    events = event_columns([each.head(length) for each in beside], raw=part.raw)
    return Holdings("Table", units, max(stated), events={"events": events} if events else {}, notes=tuple(notes))


def is_train(column: Column) -> bool:
    """Whether a column's numbers never fall, and do not just count the rows. An empty one is a silent unit."""
    steps = np.diff(column.values[np.isfinite(column.values)]) if column.is_numeric else np.array([-1])
    named = roles.ONE_NEURON.fullmatch(column.stem) and column.is_numeric
    return bool(named or ((steps >= 0).all() and (len(steps) < 3 or (steps != steps[0]).any())))


def _line_each(part: Arrangement) -> Holdings:
    source = numeric(find(part.columns, 1))
    labels = part.beside[0].values.tolist() if part.beside else [""] * len(part.trial_sizes)
    check_units(len(labels))
    names = distinct_names(str(label or place) for place, label in enumerate(labels, 1))
    units, notes = ascending(dict(zip(names, np.split(source.values, np.cumsum(part.trial_sizes)[:-1]), strict=True)))
    return Holdings("Table", units, unit_of(source, part.raw), notes=(Note("units", "Each line is a unit."), *notes))


def table_beside(part: Arrangement, *, is_events: bool = False) -> Holdings:
    """A table without spikes: sampled behaviour if its times go in even steps and its values do not repeat."""
    columns = event_columns(part.columns, raw=part.raw)
    clock = next((each for each in columns if each.kind == "time"), None)
    if not clock:
        raise InputError("No column holds the times of events. Name one “onset” or “time”.")
    measured = [each for each in part.columns if each.kind == "number" and each.name != clock.name]
    if not is_events and is_sampled(clock.values) and (varied := [c for c in measured if _varies(c.values)]):
        return Holdings("Table", covariates=sampled_columns(clock, varied))
    return Holdings("Table", events={PurePath(part.name).stem or "events": columns})


def is_sampled(times: Floats) -> bool:
    """Whether there are many times, in even steps but for jitter and lost frames."""
    steps = np.diff(times[: 10 * roles.PROBED])
    if len(times) < FEWEST_SAMPLES or not (steps >= 0).all():
        return False
    return bool(np.mean(np.abs(steps - median(steps)) >= median(steps) / 2) <= LONGEST_STEP)


def _varies(values: Floats) -> bool:
    """Whether each value tends to lie near the last, as behaviour does and the conditions of trials do not."""
    values = values[np.isfinite(values)]
    steps = np.abs(np.diff(values))
    return bool(
        len(steps) and np.mean(steps > 0) > 0.05 and median(steps) < values.std() / 3 and not roles.is_clock(values)
    )


def sampled_columns(clock: Column, columns: Sequence[Column], raw: RawTable | None = None) -> dict[str, Sampled]:
    """A covariate for each column, and one in two dimensions for each x that has its y."""
    by_name = {each.name.casefold(): each for each in columns}
    parts = {}
    for x in columns:
        match = X_NAME.fullmatch(x.name)
        if match and (y := by_name.get(f"{match[1] or match[3] or ''}y{match[2] or ''}".casefold())):
            parts[f"{split_unit(x.name)[0]}, {split_unit(y.name)[0]}"] = [x, y]
    parts |= {each.name: [each] for each in columns}
    unit = unit_of(clock, raw)
    return {name: Sampled(partial(_covariate, clock.values, own), unit) for name, own in parts.items()}


def _covariate(times: Floats, columns: Sequence[Column]) -> Covariate:
    values = np.column_stack([each.values for each in columns]) if columns[1:] else columns[0].values
    return Covariate(times, values, columns[0].unit)
