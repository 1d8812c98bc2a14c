"""The trials that the settings pick from a table."""

from typing import Any

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.names import axis_title
from kde_core.reading.cells.times import SECONDS
from kde_core.reading.select.trials import Trials
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.option import option
from kde_core.report.settings import ColumnName, ViewSettings, amount_option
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

_UNITS = {
    "s": "Seconds",
    "ms": "Milliseconds",
    "us": "Microseconds",
    "samples": "Samples",
    "min": "Minutes",
    "h": "Hours",
    "days": "Days",
}
UNIT_SYMBOLS = {"us": "\N{MICRO SIGN}s"}
TRIAL_OPTIONS = ("window", "trial", "trial_count", "unit", "onsets", "onset_column", "period", "times")


class TrialSettings(ViewSettings):
    """Which numbers of a table are the trials."""

    column: list[str] | str | None = values_option("Event times", "The column of event times, by name or number.")
    trial: ColumnName = labels_option("Trials", "The column that names each event's trial.")
    group: ColumnName = labels_option("Conditions", GROUP_HELP)
    unit: str | None = option(
        "Time unit",
        "The unit of the times. Rates are always in events per second.",
        "choice",
        section="data",
        choices=tuple(_UNITS.items()),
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
        private=True,
    )
    times: ColumnName = option(
        "Time vector",
        "For a 0/1 matrix: the variable that holds the time of each bin, or the width of a bin.",
        "text",
        section="data",
        private=True,
        shown=lambda table, settings: table.parts[0].matrix.size,
    )
    onsets: list[float] | None = option(
        "Cut at onsets", "Cut one recording into trials around these times.", "numbers", blank="none", private=True
    )
    onset_column: ColumnName = values_option(
        "Onset column", "The column that holds the onset times.", section="more", blank="none"
    )
    period: float | None = amount_option("Cut by period", "Cut one recording into trials of this length.", blank="none")


def trial_data(table: Table, settings: TrialSettings, cache: Cache) -> GroupData:
    """The trials that the settings pick from a table."""
    wanted = {
        "column": only(settings.column),
        "trial": settings.trial,
        "group": settings.group,
        "onsets": settings.onset_column or settings.onsets,
        "period": settings.period,
        "times": _number_or_name(settings.times),
        "unit": settings.unit or ("samples" if settings.sampling_rate else None),
    }
    key = wanted, settings.window, settings.trial_count
    trials = cache.get("trials", key, lambda: _trials(table, wanted, settings), keep=1)
    unit, notes = UNIT_SYMBOLS.get(trials.unit, trials.unit), list(trials.notes)
    seconds = SECONDS.get(trials.unit) or (settings.sampling_rate and 1 / settings.sampling_rate)
    if not seconds:
        text = f"Rates are per unit of the times ({unit}). For events per second, give a sampling rate."
        notes.append(Note("unit", text, weight="caution"))
    window = tuple(map(float, trials.window))
    onsets = trials.options.get("onsets")
    return GroupData(
        RATE,
        key=key,
        groups=trials.conditions,
        reading=trials.options,
        keywords={"window": window},
        unit=unit,
        x_label=sentence_case(axis_title(trials.name, unit, trials.origin)),
        y_unit="events/s" if seconds else f"events/{unit.removesuffix('s')}",
        notes=tuple(map(_with_listed_counts, notes)),
        choices=trials.choices,
        automatic={
            **{name: value for name, value in trials.options.items() if name != "onsets"},
            "onset_column": onsets if isinstance(onsets, str) else None,
            "window": list(window),
            "unit": trials.unit,
            "trial_count": [len(condition) for condition in trials.conditions.values()],
        },
        scale=1 / (seconds or 1),
    )


def _with_listed_counts(note: Note) -> Note:
    """The library takes trial counts by condition, and the form as a list."""
    counts = note.remedy.get("trial_count")
    return note.offering(note.action, {"trial_count": list(counts.values())}) if isinstance(counts, dict) else note


def _trials(table: Table, wanted: dict[str, Any], settings: TrialSettings) -> Trials:
    """The trials, after filling in what needs a first reading: an open end of the window, a count per condition."""
    window, counts = settings.window, settings.trial_count
    if counts and not all(float(count).is_integer() for count in counts):
        raise InputError("The trial count must be a whole number.")
    if window and None in window:
        suggested = table.trials(**wanted).window
        window = [guess if end is None else end for end, guess in zip(window, suggested, strict=True)]
    wanted = wanted | {"window": window and tuple(window)}
    if not counts or len(counts) == 1:
        return table.trials(**wanted, trial_count=int(counts[0]) if counts else None)
    names = list(table.trials(**wanted).conditions)
    if len(names) != len(counts):
        raise InputError(f"Give one trial count, or one for each of the {len(names)} conditions, not {len(counts)}.")
    return table.trials(**wanted, trial_count=dict(zip(names, map(int, counts), strict=True)))


def _number_or_name(text: Any) -> Any:
    try:
        return float(text.replace(",", ".")) if text else text
    except ValueError:
        return text
