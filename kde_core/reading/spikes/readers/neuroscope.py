"""The text files of Neuroscope and Klusters: sample numbers and clusters for each group of channels, and events."""

import io
import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from kde_core.checks import as_positive
from kde_core.errors import InputError
from kde_core.groups import name_of
from kde_core.notes import Note, left_out
from kde_core.reading.cells.columns import Column, typed_column
from kde_core.reading.content import Content, damage_named, loaded
from kde_core.reading.folders import OF_NEUROSCOPE
from kde_core.reading.spikes.model import Sampled, Spikes
from kde_core.reading.spikes.trains import ascending, by_unit, numbered, pieces
from kde_core.recordings.recording import Covariate

Files = Mapping[str, Content]
FIRST_UNIT = 2  # Cluster 0 holds artefacts, and cluster 1 noise.
LOST = -1  # What a file of positions holds where the light was not seen.


def read_neuroscope(files: Files) -> Spikes:
    """The files of one session, by their names. The rate at which its times are counted is in the .xml file."""
    named: dict[tuple[str, str], str] = {}
    for name in files:
        if match := OF_NEUROSCOPE.fullmatch(name):
            named[match["kind"], match["before"] or match["after"] or ""] = name
    parameters = _parameters(files, named.get(("xml", "")))
    rate = _rate(parameters, "acquisitionSystem")
    trains, rows = {}, []
    for group in sorted({group for kind, group in named if kind in ("res", "clu")}, key=lambda group: group.zfill(9)):
        for cluster, samples in _clusters(files, named.get(("res", group)), named.get(("clu", group))).items():
            trains[name_of((group, cluster))] = samples / (rate or 1)
            rows.append((group, "noise" if cluster < FIRST_UNIT else ""))
    units, notes = ascending(trains)
    groups, labels = np.array(rows, dtype=str).reshape(-1, 2).T
    events = {name: table for (kind, _), name in named.items() if kind == "evt" and (table := _events(files, name))}
    covariates, unread = _tracking(files, named.get(("whl", "")), _rate(parameters, "video"))
    return Spikes(
        "Neuroscope",
        units,
        [typed_column("shank", groups), typed_column("label", labels)],
        events=events,
        covariates=covariates,
        time_unit="samples",
        sampling_rate=rate,
        notes=(*notes, *unread),
    )


def _text(files: Files, name: str) -> str:
    content = loaded(files[name])
    return content if isinstance(content, str) else content.decode("utf-8-sig", "replace")


def _numbers(files: Files, name: str, **options: Any) -> NDArray[Any]:
    with damage_named(name, "Save it again in Klusters."), warnings.catch_warnings(action="ignore"):  # If it is empty.
        return np.loadtxt(io.StringIO(_text(files, name), None), **options)


def _parameters(files: Files, name: str | None) -> ElementTree.Element:
    with damage_named(name or "", "Save it again, or leave it out and give the sampling rate."):
        return ElementTree.fromstring(loaded(files[name]) if name else "<parameters/>")


def _rate(parameters: ElementTree.Element, system: str) -> float | None:
    text = (parameters.findtext(f".//{system}/samplingRate") or "").strip()
    return as_positive(text, f"sampling rate of {system} in the .xml file") if text not in ("", "0") else None


def _clusters(files: Files, times: str | None, clusters: str | None) -> dict[int, NDArray[np.float64]]:
    """The sample numbers of each cluster in one group of channels."""
    if not times or not clusters:
        raise InputError(f"{times or clusters} needs its .{'clu' if times else 'res'} file beside it. Open both.")
    samples = _numbers(files, times, ndmin=1)
    labels = _numbers(files, clusters, ndmin=1)[1:]  # The first line is the number of clusters.
    if samples.shape != labels.shape or samples.ndim > 1:
        raise InputError(
            f"{times} has {samples.size:,} spikes, but {clusters} has clusters for {labels.size:,}. "
            "Take both from one sorting."
        )
    numbers, places = numbered(labels)
    return dict(zip(numbers.tolist(), by_unit(places, len(numbers), pieces(samples)), strict=True))


def _events(files: Files, name: str) -> list[Column]:
    """Each line has a time in milliseconds, and then a description."""
    rows = [[*line.split(None, 1), ""][:2] for line in _text(files, name).splitlines() if line.strip()]
    if not rows:
        return []
    times, kinds = zip(*rows, strict=True)
    with damage_named(name, "Each line must begin with a time in milliseconds."):
        moments = replace(typed_column("time", np.array(times, np.float64)), kind="time", unit="ms")
    return [moments, replace(typed_column("event", np.char.strip(np.array(kinds, dtype=str))), kind="label")]


def _tracking(files: Files, name: str | None, rate: float | None) -> tuple[dict[str, Sampled], list[Note]]:
    """The position, if there is a file of it and its frames have a stated rate."""
    if not name:
        return {}, []
    if not rate:
        return {}, [left_out("left-out", f"{name}, since the .xml file gives no sampling rate of the video")]
    return {"position": Sampled(partial(_position, files, name, rate), "s")}, []


def _position(files: Files, name: str, rate: float) -> Covariate:
    """That of the first light, whose x and y are the first two columns."""
    with damage_named(name, "Each line must begin with an x and a y."):
        values = _numbers(files, name, ndmin=2, usecols=(0, 1))
    return Covariate(np.arange(len(values)) / rate, np.where(values == LOST, np.nan, values))
