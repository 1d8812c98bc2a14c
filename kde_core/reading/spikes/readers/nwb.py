"""A Neurodata Without Borders file, version 2: its units, its tables of intervals, and its small time series."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from statistics import mode

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.groups import name_of
from kde_core.notes import Note
from kde_core.reading.cells.accounts import distinct_names, listed, quoted
from kde_core.reading.cells.columns import Column, typed_column, vector_column
from kde_core.reading.cells.lookup import lookup
from kde_core.reading.cells.where import Clause
from kde_core.reading.content import Content
from kde_core.reading.hdf5 import open_hdf5
from kde_core.reading.hdf5.node import Hdf5Node
from kde_core.reading.limits import MAX_TRIALS, MAX_VALUES, check_cells, check_units
from kde_core.reading.roles.events import event_columns
from kde_core.reading.spikes.model import Sampled, Spikes
from kde_core.reading.spikes.trains import ascending
from kde_core.recordings.coverage import disjoint, pause_notes, running_time
from kde_core.recordings.recording import Covariate
from kde_core.wording import count_of

SEARCHED = ("processing", "acquisition", "stimulus")
DEEPEST = 4  # As in processing/behavior/Position/SpatialSeries.
MOST_SEARCHED = 200  # Members of one group. Patch-clamp files have thousands of sweeps.
ELECTRODES = "general/extracellular_ephys/electrodes"
INVALID = "intervals/invalid_times"
_SERIES_OF_EVENTS = ("IntervalSeries", "AnnotationSeries")
PROBE_PLACES = ("depth", "probe_vertical_position", "rel_y")
NOT_BEHAVIOUR = ("Electrical", "SpikeEvent", "Image", "Optical", "Photon", "Clamp", "Index", "Interval", "Annotation")


def read_nwb(content: Content) -> Spikes:
    """All times in NWB are seconds on one clock. Voltages, images and waveforms are never read."""
    with open_hdf5(content, "NWB or HDF5") as root:
        if not (root.attribute("nwb_version") or root.get("units")):
            raise InputError(
                "This is an HDF5 file, but neither NWB 2 nor MATLAB's, so it cannot be read. "
                "Save the data as CSV, .npy or .mat."
            )
        found = {path: node for top in SEARCHED for path, node in _groups(root.get(top), top)}
        tables = {path: node for top in ("intervals", "events") for path, node in _groups(root.get(top), top)}
        marks = {path for path in found if _type(found.get(path.rpartition("/")[0])) == "BehavioralEvents"}
        tables |= {path: node for path, node in found.items() if path in marks or node.get("start_time")}
        tables |= {path: node for path, node in found.items() if _type(node) in _SERIES_OF_EVENTS}
        invalid = tables.pop(INVALID, None)
        events = {name: columns for name, path in _named(list(tables)).items() if (columns := _events(tables[path]))}
        series = _named([path for path, node in found.items() if path not in marks and _is_covariate(node)])
        covariates = {name: Sampled(partial(_covariate, content, path), "s") for name, path in series.items()}
        held = Spikes("NWB", time_unit="s", events=events, covariates=covariates)
        homes = {"units": root.get("units"), **found}
        sortings = {path: node for path, node in homes.items() if node and node.get("spike_times")}
        electrodes = dict(_groups(root.get("general"), "general")).get(ELECTRODES)
        each = {name: _units(sortings[path], electrodes) for name, path in _named(list(sortings)).items()}
        return _without(_with_units(held, each), invalid) if each else held


def _units(table: Hdf5Node, electrodes: Hdf5Node | None) -> Spikes:
    """One table of units. A unit whose intervals are empty or NaN does not say when it was observed."""
    names = _unit_names(table)
    units, notes = ascending(dict(zip(names, _ragged(table, "spike_times", ()), strict=True)))
    stretches = _ragged(table, "obs_intervals", (2,)) if table.get("obs_intervals") else []
    known = (own[~np.isnan(own).any(axis=1)] if own.size else own for own in stretches)
    observed = {name: disjoint(own) for name, own in zip(names, known, strict=False) if len(own)}
    about = [column for column in _columns(table) if column.name != "unit_name"]
    about += _places(table, electrodes) if electrodes else ()
    return Spikes("NWB", units, about, observed=observed, notes=tuple(notes))


def _with_units(held: Spikes, tables: Mapping[str, Spikes]) -> Spikes:
    """The units of all tables. Where there are several, each unit is named after its own."""
    if len(tables) == 1:
        (only,) = tables.values()
        return replace(held, units=only.units, observed=only.observed, about=only.about, notes=only.notes)
    units = {name_of((home, name)): times for home, own in tables.items() for name, times in own.units.items()}
    observed = {name_of((home, name)): times for home, own in tables.items() for name, times in own.observed.items()}
    about = [typed_column("table", np.repeat(list(tables), [len(own.units) for own in tables.values()]))]
    for title in dict.fromkeys(column.name for own in tables.values() for column in own.about):
        columns = [(lookup(own.about, title), len(own.units)) for own in tables.values()]
        texts = np.concatenate([column.texts if column else [""] * count for column, count in columns])
        about.append(vector_column(title, texts.astype(str)))
    text = f"The file has several tables of units, {listed(list(tables))}. They may be sortings of the same spikes."
    answers = {f"Only {home}": {"where": [str(Clause("table", "=", (home,)))]} for home in tables}
    notes = [note for own in tables.values() for note in own.notes]
    return replace(held, units=units, observed=observed, about=about).noting(
        Note("sheets", text, weight="caution", answers=answers), *notes
    )


def _places(table: Hdf5Node, electrodes: Hdf5Node) -> list[Column]:
    """Where each unit lay: the brain area of most of its electrodes, and their mean place on the probe."""
    sites, columns = _sites(table, electrodes), {column.name: column for column in _columns(electrodes)}
    if (len(sites),) != _member(table, "id").shape:
        return []
    found = []
    if along := next((columns[name] for name in PROBE_PLACES if name in columns and columns[name].is_numeric), None):
        depths = [along.values[own].mean() if own else np.nan for own in sites]
        found.append(typed_column("depth", np.array(depths)))
    if "location" in columns and not table.get("location"):
        areas = [mode(columns["location"].texts[own].tolist()) if own else "" for own in sites]
        found.append(typed_column("location", np.array(areas, dtype=str)))
    return found


def _sites(table: Hdf5Node, electrodes: Hdf5Node) -> list[list[int]]:
    """For each unit, the row of its peak channel in the table of electrodes, or else the rows of all of its own."""
    numbers = _member(electrodes, "id").read().tolist()
    rows = {row: row for row in range(len(numbers))}
    if peaks := table.get("peak_channel_id"):
        rows, keys = dict(zip(numbers, rows, strict=True)), peaks.read().reshape(-1, 1).tolist()
    elif table.get("electrodes_index"):
        keys = [own.tolist() for own in _ragged(table, "electrodes", ())]
    else:
        keys = single.read().reshape(-1, 1).tolist() if (single := table.get("electrodes")) else []
    return [[rows[key] for key in own if key in rows] for own in keys]


def _without(held: Spikes, table: Hdf5Node | None) -> Spikes:
    """The stretches that the file marks as invalid do not count as observed."""
    if not table or not any(map(len, held.units.values())):
        return held
    invalid = np.column_stack([_member(table, name).read() for name in ("start_time", "stop_time")])
    if not invalid.size:
        return held
    starts, stops = np.r_[-np.inf, disjoint(invalid).ravel(), np.inf].reshape(-1, 2).T
    earliest = min(0.0, *(times[0] for times in held.units.values() if times.size))
    running = running_time(held.units.values()).clip(earliest)

    def valid(own: Floats) -> Floats:
        check_cells(len(own) * len(starts))
        cut = np.stack([np.maximum.outer(own[:, 0], starts), np.minimum.outer(own[:, 1], stops)], axis=-1)
        return np.asarray(cut[cut[..., 0] < cut[..., 1]])

    text = f"The file marks {count_of(len(invalid), 'interval')} as invalid, which did not count as recorded."
    observed = {name: valid(held.observed.get(name, running)) for name in held.units}
    pauses = pause_notes(running) if len(held.observed) < len(held.units) else []
    return replace(held, observed=observed, notes=(*held.notes, Note("exposure", text, paper=text), *pauses))


def _type(node: Hdf5Node | None) -> str:
    return str(node.attribute("neurodata_type")) if node else ""


def _groups(group: Hdf5Node | None, path: str) -> Iterator[tuple[str, Hdf5Node]]:
    """The groups below one, by their paths."""
    for name in group.names()[:MOST_SEARCHED] if group and path.count("/") < DEEPEST else ():
        if group and (node := group.get(name)) and node.shape is None:
            yield f"{path}/{name}", node
            if not node.get("data") and not node.get("id"):
                yield from _groups(node, f"{path}/{name}")


def _named(paths: list[str]) -> dict[str, str]:
    """Paths by their last part, or in full where that is not enough."""
    ends = [path.rpartition("/")[2] for path in paths]
    return {end if ends.count(end) == 1 else path: path for end, path in zip(ends, paths, strict=True)}


def _member(group: Hdf5Node, name: str) -> Hdf5Node:
    if not (node := group.get(name)):
        raise InputError(f"The NWB file is damaged: {quoted(group.name)} lacks {quoted(name)}. Copy or save it again.")
    return node


def _unit_names(table: Hdf5Node) -> list[str]:
    numbers = _member(table, "id")
    check_units(numbers.shape[0] if numbers.shape else 0)
    given = table.get("unit_name")
    names = given.read().tolist() if given and given.shape == numbers.shape else []
    return distinct_names(str(name or number) for number, name in zip_longest(numbers.read().tolist(), names))


def _ragged(table: Hdf5Node, name: str, shape: tuple[int, ...]) -> list[Floats]:
    """A column with several values in each row: all values in a row, and an index of where each row ends."""
    values = _member(table, name).read().astype(np.float64, copy=False)
    ends = np.r_[0, _member(table, f"{name}_index").read().astype(np.int64)]
    fits = (values.shape[1:] == shape or not values.size) and (len(ends) - 1,) == _member(table, "id").shape
    if not fits or (np.diff(ends) < 0).any() or ends[-1] != len(values):
        raise InputError(f"The NWB file is damaged: {quoted(name)} does not fit its index. Copy or save it again.")
    return np.split(values, ends[1:].tolist())[:-1]


def _columns(table: Hdf5Node) -> list[Column]:
    """The columns with one number or text in each row, in the table's order."""
    members = table.members()
    rows = next((members[name].shape for name in ("id", "timestamps") if name in members), None)
    order = [name for name in np.atleast_1d(table.attribute("colnames") or []).tolist() if name in members]
    return [
        typed_column(name, members[name].read())
        for name in dict.fromkeys([*order, *members])
        if members[name].shape == rows and rows and rows[0] <= MAX_TRIALS and members[name].kind in ("number", "text")
        if name != "id"
        and f"{name}_index" not in members
        and name.removesuffix("_index") not in members.keys() - {name}
    ]


def _events(table: Hdf5Node) -> list[Column]:
    """A table of intervals with its tags, or the moments of a series."""
    columns = _columns(table)
    if _type(table) == "IntervalSeries":  # A positive code starts an interval of its kind, and its negative ends it.
        times, codes = (_member(table, name).read() for name in ("timestamps", "data"))
        columns = [typed_column("start_time", times[codes > 0]), typed_column("kind", codes[codes > 0])]
    elif _type(table) == "AnnotationSeries":
        columns = [replace(column, name="annotation") if column.name == "data" else column for column in columns]
    elif (tags := table.get("tags")) and (ends := table.get("tags_index")):
        rows = np.split(tags.read(), ends.read().tolist())[:-1]
        columns.append(typed_column("tags", np.array([", ".join(row) for row in rows], dtype=str)))
    return event_columns([column for column in columns if len(column.values) == len(columns[0].values)], "s")


def _is_covariate(series: Hdf5Node) -> bool:
    data = series.get("data")
    if not data or not data.shape or data.kind != "number" or data.shape[1:] not in ((), (1,), (2,), (3,)):
        return False
    timed = series.get("timestamps") or series.get("starting_time")
    return bool(timed) and 1 < data.shape[0] <= MAX_VALUES and not any(word in _type(series) for word in NOT_BEHAVIOUR)


def _covariate(content: Content, path: str) -> Covariate:
    """A time series in its stated unit. Of a position in three dimensions, the first two are taken."""
    with open_hdf5(content, "NWB") as series:
        for name in path.split("/"):
            series = _member(series, name)
        data = _member(series, "data")
        values = data.read().astype(np.float64).reshape(data.shape[0] if data.shape else 0, -1)[:, :2]
        values = values * float(data.attribute("conversion") or 1) + float(data.attribute("offset") or 0)
        if stamps := series.get("timestamps"):
            times = stamps.read().astype(np.float64)
        else:
            start = _member(series, "starting_time")
            times = float(start.read()) + np.arange(len(values)) / float(start.attribute("rate"))
        if times.shape != values.shape[:1]:
            raise InputError(f"{quoted(series.name)} has {len(values):,} values but {times.size:,} timestamps.")
        return Covariate(times, values[:, 0] if values.shape[1] == 1 else values, str(data.attribute("unit") or ""))
