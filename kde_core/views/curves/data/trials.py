"""The trials that the settings pick from a table."""

import math
from dataclasses import replace
from typing import Any

from kde_core.axis import axis_title
from kde_core.axis.times import axis_of_column
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.times import SECONDS
from kde_core.reading.select.time_unit import TIME_UNITS
from kde_core.reading.select.trial_counts import UNCOUNTED
from kde_core.reading.select.trials import OF_EACH_FILE, Trials
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.option import Options, Settings, option
from kde_core.report.settings import NUMBERS, ColumnName, ViewSettings, amount_option, never
from kde_core.views.colors import group_colors
from kde_core.views.curves.data.groups import (
    GROUP_HELP,
    RATE,
    GroupData,
    Range,
    labels_option,
    only,
    sentence_case,
    values_option,
)

UNIT_SYMBOLS = {"us": "\N{MICRO SIGN}s"}
TRIAL_OPTIONS = (
    "window",
    "trial",
    "trial_count",
    "unit",
    "onsets",
    "onset_column",
    "period",
    "times",
    "start",
    "recording",
)


def _is_matrix(table: Table, settings: Settings) -> bool:
    return bool(table.parts[0].matrix.size)


class TrialSettings(ViewSettings):
    """Which numbers of a table are the trials."""

    column: list[str] | str | None = values_option("Event times", "The column of event times, by name or number.")
    trial: ColumnName = labels_option("Trials", "The column that names each event's trial.")
    group: ColumnName = labels_option("Conditions", GROUP_HELP)
    unit: str | None = option(
        "Time unit",
        "The unit of the times. Once it is known, rates are in events per second, or for years per year.",
        "choice",
        section="data",
        choices=tuple(TIME_UNITS.items()),
        blank="not stated",
    )
    sampling_rate: float | None = amount_option(
        "Sampling rate (Hz)",
        "Samples per second, for times that are sample numbers.",
        section="data",
        blank="",
        shown=lambda table, settings: settings.unit == "samples",
    )
    window: Range = option(
        "Window",
        "When the observation of each trial began and ended, in the unit of the times.",
        "range",
        section="data",
    )
    trial_count: list[float] | None = option(
        "Trial count",
        "The number of trials, those without events included: one number, or one for each condition.",
        "numbers",
        section="data",
        low=1,
        per_file=True,
    )
    times: ColumnName = option(
        "Time vector",
        "For a 0/1 matrix: the variable that holds the time of each bin, or the width of a bin.",
        "text",
        section="data",
        private=True,
        harmless=NUMBERS,
        per_file=True,
        shown=_is_matrix,
    )
    start: float | None = option(
        "First bin at",
        "For a 0/1 matrix: the time of its first bin.",
        "number",
        section="data",
        per_file=True,
        shown=_is_matrix,
    )
    onset_column: ColumnName = values_option(
        "Onsets",
        "The column, the variable or the one of the files that holds the onsets.",
        optional=True,
        shown=never,
        clears=("onsets", "period"),
    )
    onsets: list[float] | None = option(
        "Onset times",
        "Typed or pasted times. Trials are aligned to them, and a recording is cut around them.",
        "numbers",
        section="data",
        blank="none",
        private=True,
        per_file=True,
        clears=("onset_column", "period"),
    )
    recording: Range = option(
        "Recorded",
        "When the recording began and ended, on the clock of the file. Trials count only within it.",
        "range",
        per_file=True,
    )
    period: float | None = amount_option(
        "Cut by period",
        "Cut one recording into trials of this length.",
        blank="none",
        clears=("onsets", "onset_column"),
    )


def trial_data(table: Table, settings: TrialSettings, cache: Cache) -> GroupData:
    """The trials that the settings pick from a table."""
    per_file = {file: _keywords(own) for file, own in settings.by_file([*OF_EACH_FILE, "onset_column"]).items()}
    wanted = {
        **_keywords(settings.values),
        "period": settings.period,
        "unit": settings.unit or ("samples" if settings.sampling_rate else None),
        "per_file": per_file,
    }
    key = wanted, settings.window
    trials = cache.get("trials", key, lambda: _trials(table, wanted, settings.window), keep=1)
    unit = UNIT_SYMBOLS.get(trials.unit, trials.unit)
    seconds = SECONDS.get(trials.unit) or (trials.unit == "samples" and 1 / (settings.sampling_rate or math.inf))
    y_unit = "events/s" if seconds else f"events/{unit.removesuffix('s')}" if unit else "events per unit of time"
    notes = [note.translated(_for_the_form) for note in trials.notes]
    if trials.unit == "samples" and not seconds:
        notes.append(
            Note("unit", "Rates are per sample. For events per second, give the sampling rate.", weight="caution")
        )
    if any(note.kind == UNCOUNTED for note in notes):
        y_unit += ", listed trials only"
    window = tuple(map(float, trials.window))
    return GroupData(
        RATE,
        key=key,
        groups=trials.conditions,
        reading=trials.options,
        keywords={"window": window},
        companions={"recorded": trials.recorded} if trials.recorded else {},
        axis=axis_of_column(sentence_case(axis_title(trials.name, unit)), unit, trials.origin),
        y_unit=y_unit,
        notes=tuple(notes),
        choices=tuple(
            replace(each, option="onset_column") if each.option == "onsets" else each for each in trials.choices
        ),
        automatic={
            **{name: value for name, value in trials.options.items() if name not in ("onsets", "per_file")},
            "onset_column": onsets if isinstance(onsets := trials.options.get("onsets"), str) else False,
            "window": list(window),
            "trial_count": [len(condition) for condition in trials.conditions.values()],
        },
        colors=group_colors(table, trials.conditions, trials.options.get("group"), cache),
        scale=1 / (seconds or 1),
    )


def _keywords(values: Options) -> dict[str, Any]:
    """Those of the form's values that can differ between files, as keywords of ``Table.trials``."""
    if values.get("onsets") and values.get("onset_column"):
        raise InputError("Give either the onset times or the column that holds them.")
    counts = values.get("trial_count")
    if counts and not all(float(count).is_integer() for count in counts):
        raise InputError("The trial count must be a whole number.")
    keywords = {name: values.get(name) for name in OF_EACH_FILE} | {
        "column": only(values.get("column")),
        "onsets": values.get("onsets") or values.get("onset_column"),
        "times": _number_or_name(values.get("times")),
        "trial_count": counts and only(list(map(int, counts))),
    }
    return {name: value for name, value in keywords.items() if value is not None}


def _for_the_form(remedy: Options) -> Options:
    """The form takes trial counts as a list, and has a field of its own for named onsets."""
    if "per_file" in remedy:
        return {"per_file": {file: _for_the_form(own) for file, own in remedy["per_file"].items()}}
    if "onsets" in remedy:
        return {"onset_column": remedy["onsets"]}
    counts = remedy.get("trial_count")
    return {"trial_count": list(counts.values())} if isinstance(counts, dict) else remedy


def _trials(table: Table, wanted: dict[str, Any], window: Range) -> Trials:
    """The trials, after a first reading has filled in an open end of the window."""
    if window and None in window:
        suggested = table.trials(**wanted).window
        window = [guess if end is None else end for end, guess in zip(window, suggested, strict=True)]
    keywords: dict[str, Any] = {**wanted, "window": window and tuple(window)}
    return table.trials(**keywords)


def _number_or_name(text: Any) -> Any:
    try:
        return float(text.replace(",", ".")) if text else text
    except ValueError:
        return text
