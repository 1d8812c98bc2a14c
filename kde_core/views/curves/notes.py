"""The notes of a report, gathered from its parts, with remedies put as changes to the options."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.options import BLEND, SCALED
from kde_core.views.registry import declared
from kde_core.wording import listing

QUARTILE_RATIO = 8


def notes_of(series: Series) -> list[str]:
    """What the library says about one series, each sentence once."""
    notes = [note for part in (series.curve, series.histogram) if part is not None for note in part.notes]
    return list(dict.fromkeys([*notes, " ".join(series.band.notes)] if series.band and series.band.notes else notes))


def chart_notes(chart: Chart) -> list[str]:
    """The notes of every series. Groups with the same note share it."""
    owners: dict[str, list[str]] = {}
    for series in chart.series:
        for note in notes_of(series):
            owners.setdefault(note, []).append(series.name)
    notes = [f"{name} is not drawn. {reason}" for name, reason in chart.failures.items()]
    for note, names in owners.items():
        if not chart.grouped or len(names) == len(chart.series) > 1:
            notes.append(note)
            continue
        # A width or a bound that suits some groups would be forced on all of them.
        remedy = getattr(note, "remedy", {})
        general = "bounds" not in remedy and isinstance(remedy.get("bandwidth", ""), str)
        action = getattr(note, "action", "") if general else ""
        notes.append(Note(f"{listing(names)}: {note}", action=action, remedy=remedy if general else None))
    if chart.curves and not chart.log and not chart.rate and _spans_decades(chart):
        text = "The values are positive and differ by orders of magnitude; a log axis would show them better."
        bounds = [end if end and end > 0 else None for end in chart.options["bounds"] or (None, None)]
        remedy = {"log": True, "bounds": bounds, **dict.fromkeys(SCALED)}
        notes.append(Note(text, action="Use a log axis", remedy=remedy))
    if chart.options.get("method") == "blend" and not chart.options["bandwidth"]:
        notes.insert(0, BLEND)
    return notes


def _spans_decades(chart: Chart) -> bool:
    """Whether every value is positive, and some group's upper quartile is many times its lower one."""
    samples = [curve.values for _, curve in chart.curves]
    glimpses = [np.sort(values[:: len(values) // 1000 + 1]) for values in samples if len(values) >= 20]
    wide = any(part[3 * len(part) // 4] > QUARTILE_RATIO * part[len(part) // 4] > 0 for part in glimpses)
    return wide and all(values.min() > 0 for values in samples)


def with_option_remedies(notes: Iterable[str], view: str) -> tuple[str, ...]:
    """Each note once. A remedy in the library's keywords becomes one in the view's options, or is dropped."""
    known = {option.name: option for option in declared(view)}
    mended: list[str] = []
    for note in dict.fromkeys(notes):
        changes = _renamed(dict(getattr(note, "remedy", {}))) if "kernel" in known else getattr(note, "remedy", {})
        try:
            remedy = {name: known[name].parse(value) for name, value in changes.items()}
        except (KeyError, InputError):
            remedy = {}
        mended.append(Note(note, action=getattr(note, "action", "") if remedy else "", remedy=remedy))
    return tuple(mended)


def _renamed(remedy: dict[str, Any]) -> dict[str, Any]:
    if isinstance(remedy.get("bandwidth"), str):
        remedy |= {"method": remedy["bandwidth"], "bandwidth": None}
    if "width" in remedy:
        remedy["bin_width"] = remedy.pop("width")
    if isinstance(remedy.get("onsets"), str):
        remedy["onset_column"] = remedy.pop("onsets")
    if isinstance(remedy.get("trial_count"), dict):
        remedy["trial_count"] = list(remedy["trial_count"].values())
    return remedy
