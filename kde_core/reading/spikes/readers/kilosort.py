"""The output of Kilosort and Phy: a time and a cluster for each spike, and tables that describe the clusters."""

import csv
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.checks import as_positive
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.objects import ordinary
from kde_core.reading.cells.columns import Column, typed_column
from kde_core.reading.cells.patterns import is_whole
from kde_core.reading.content import Content, damage_named, opened
from kde_core.reading.folders import ALF_TIMES, ALF_TRIALS, OF_ALF
from kde_core.reading.formats.arrays import npy_header
from kde_core.reading.limits import MAX_SPIKES
from kde_core.reading.spikes.model import SpikeQuery, Spikes
from kde_core.reading.spikes.readers.variables import variables_beside
from kde_core.reading.spikes.trains import CHUNK, ascending, by_unit, numbered

Files = Mapping[str, Content]
SAMPLE_RATE = re.compile(
    r"(?m)^[ \t]*sample_rate[ \t]*=[ \t]*(?:(?:np\.)?float\d*\()?([\d_.eE+]+)\)?[ \t;]*(?:#.*)?\r?$"
)
# Where a cluster's label may stand; a later one takes the place of an earlier. Phy's are a person's verdict.
LABELS = (
    ("cluster_KSLabel.tsv", "KSLabel"),
    ("cluster_info.tsv", "KSLabel"),
    ("cluster_info.tsv", "group"),
    ("cluster_groups.csv", "group"),
    ("cluster_group.tsv", "group"),
)
MOST_TEXT = 1 << 24


def read_kilosort(files: Files) -> Spikes:
    """`files` are by their names in Kilosort's folder. params.py is searched for the sampling rate, and never run."""
    source = "spike_clusters.npy" if "spike_clusters.npy" in files else "spike_templates.npy"
    if source not in files:
        raise InputError("Kilosort's spike_times.npy needs spike_clusters.npy beside it. Open the whole folder.")
    numbers, places = numbered(_vector(files, source))
    if math.prod(_shape(files, "spike_times.npy")) != len(places):
        raise InputError(f"spike_times.npy and {source} differ in length. Take both from one run of the sorter.")
    trains = by_unit(places, len(numbers), _pieces(files, "spike_times.npy", CHUNK))
    counted = all(map(is_whole, trains))
    rate = _sampling_rate(files) if counted else None
    if rate:
        for train in trains:
            train /= rate
    names = list(map(str, numbers.tolist()))
    units, notes = ascending(dict(zip(names, trains, strict=True)))
    labels = {name: label for file, column in LABELS for name, label in _column(files, file, column).items()}
    with damage_named("cluster_info.tsv", "Save it again in Phy."):
        depths = {name: float(depth) for name, depth in _column(files, "cluster_info.tsv", "depth").items()}
    about = [_depths(names, depths or _template_depths(files, names, places))]
    about.append(typed_column("label", np.array([labels.get(name, "") for name in names], dtype=str)))
    about = [column for column in about if column.levels()[0]]
    unit = "samples" if counted else ""
    return Spikes("Kilosort", units, about, time_unit=unit, sampling_rate=rate, notes=tuple(notes))


def _depths(names: list[str], depths: Mapping[str, float]) -> Column:
    return typed_column("depth", np.array([depths.get(name, np.nan) for name in names]))


def read_alf(files: Files) -> Spikes:
    """The same as the International Brain Laboratory names it, with its trials. All its times are seconds."""
    if "spikes.clusters.npy" not in files:
        raise InputError(f"{ALF_TIMES} needs spikes.clusters.npy beside it. Open the whole folder.")
    held = read_kilosort({"spike_times.npy": files[ALF_TIMES], "spike_clusters.npy": files["spikes.clusters.npy"]})
    attributes = {match[1]: name for name in files if (match := OF_ALF.fullmatch(name))}
    of_trials = {key: _matrix(files, name) for key, name in attributes.items() if key.startswith("trials.")}
    notes = list(held.notes)
    for name in filter(ALF_TRIALS.fullmatch, files):
        try:
            of_trials |= _parquet_trials(files, name)
        except ImportError:
            advice = "Save it as CSV and open that with the folder; or, in Python, run: pip install pyarrow"
            notes.append(Note("sheets", f"The trials in {name} were not read. {advice}", weight="caution"))
    trials = variables_beside(of_trials, SpikeQuery())
    events = {name: [replace(each, unit="s") for each in columns] for name, columns in trials.events.items()}
    known = _vector(files, attributes["clusters.depths"]) if "clusters.depths" in attributes else ()
    depths = {unit: float(known[int(unit)]) for unit in held.units if 0 <= int(unit) < len(known)}
    about = [_depths(list(held.units), depths)]
    return replace(held, kind="ALF", time_unit="s", events=events, about=about, notes=tuple(notes))


def _parquet_trials(files: Files, name: str) -> dict[str, NDArray[Any]]:
    from pyarrow.parquet import read_table

    with opened(files[name]) as stream, damage_named(name, "Copy it again."):
        return {f"trials.{title}": np.asarray(column) for title, column in ordinary(read_table(stream)).items()}


def _shape(files: Files, name: str) -> tuple[int, ...]:
    with opened(files[name]) as stream, damage_named(name, "Copy it again."):
        return npy_header(stream)[0]


def _pieces(files: Files, name: str, size: int) -> Iterator[NDArray[Any]]:
    """An array's values as they are stored, `size` at a time."""
    with opened(files[name]) as stream, damage_named(name, "Copy it again."):
        shape, _, dtype = npy_header(stream)
        if dtype.kind not in "iuf" or (count := math.prod(shape)) > MAX_SPIKES:
            raise InputError(f"{name} must hold plain numbers, and at most {MAX_SPIKES:,} of them.")
        for start in range(0, count, size):
            wanted = min(size, count - start)
            yield np.frombuffer(stream.read(wanted * dtype.itemsize), dtype, wanted)


def _vector(files: Files, name: str) -> NDArray[Any]:
    return next(_pieces(files, name, MAX_SPIKES), np.empty(0, np.intp))


def _text(files: Files, name: str) -> str:
    with opened(files.get(name, b"")) as stream, damage_named(name, "Copy it again."):
        return stream.read(MOST_TEXT).decode("utf-8-sig", "replace")


def _sampling_rate(files: Files) -> float | None:
    found = SAMPLE_RATE.findall(_text(files, "params.py"))
    return as_positive(found[-1], "sample_rate in params.py") if found else None


def _column(files: Files, name: str, column: str) -> dict[str, str]:
    """A column of one of Phy's tables, by cluster."""
    lines = _text(files, name).splitlines()
    with damage_named(name, "Save it again in Phy."):
        header, *rows = list(csv.reader(lines, delimiter="\t" if "\t" in "".join(lines[:1]) else ",")) or [[]]
        # Kilosort writes cluster_group.tsv under the heading KSLabel.
        place = header.index(column) if column in header else 1 if len(header) == 2 and column == "group" else 0
        cells = {row[0].strip(): row[place].strip() for row in rows if 0 < place < len(row)}
    return {cluster: cell for cluster, cell in cells.items() if cell not in ("", "unsorted", "nan")}


def _template_depths(files: Files, names: list[str], places: NDArray[Any]) -> dict[str, float]:
    """The height on the probe of the channel on which each cluster's template is largest."""
    if not {"templates.npy", "channel_positions.npy", "spike_templates.npy"} <= files.keys():
        return {}
    shape, size = _shape(files, "templates.npy"), math.prod(_shape(files, "spike_templates.npy"))
    heights = _matrix(files, "channel_positions.npy")[:, -1]
    if len(shape) != 3 or size != len(places) or not 0 < math.prod(shape) <= MAX_SPIKES:
        return {}
    peaks = np.ptp(_matrix(files, "templates.npy"), axis=1).argmax(axis=1)
    # Sparse templates hold only some channels each, which another file lists.
    listing = next((name for name in ("template_ind.npy", "templates_ind.npy") if name in files), None)
    if listing and _shape(files, listing) == shape[::2]:
        peaks = _matrix(files, listing)[np.arange(shape[0]), peaks].astype(np.intp)
    elif shape[2] != len(heights):
        return {}
    heights = np.append(heights, np.nan)[np.where((peaks >= 0) & (peaks < len(heights)), peaks, -1)]
    templates = np.zeros(len(names), np.intp)
    for start, piece in zip(range(0, size, CHUNK), _pieces(files, "spike_templates.npy", CHUNK), strict=True):
        templates[places[start : start + CHUNK]] = piece
    known = (templates >= 0) & (templates < len(peaks))
    return {names[place]: float(heights[templates[place]]) for place in np.flatnonzero(known)}


def _matrix(files: Files, name: str) -> NDArray[Any]:
    with opened(files[name]) as stream, damage_named(name, "Copy it again."):
        shape, by_column, _ = npy_header(stream)
        return np.atleast_2d(_vector(files, name).reshape(shape, order="F" if by_column else "C"))
