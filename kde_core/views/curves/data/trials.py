"""The trials that the settings pick from a table."""

from kde_core.axis import axis_title
from kde_core.axis.times import axis_of_column
from kde_core.notes import Note
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.option import option
from kde_core.report.settings import ColumnName, amount_option
from kde_core.views.colors import group_colors
from kde_core.views.curves.data.groups import RATE, GroupData, sentence_case
from kde_core.views.spikes import SpikeSettings, named_option

UNIT_SYMBOLS = {"us": "\N{MICRO SIGN}s"}


def _two_kinds_of_onsets(settings: "TrialSettings") -> str | None:
    return "Give either the onset times or the column that holds them." if settings.onset_column else None


class TrialSettings(SpikeSettings):
    """Which numbers of a table are the trials."""

    onset_column: ColumnName = named_option(
        "Onsets",
        "The column, the variable or the one of the files that holds the onsets.",
        optional=True,
        per_file=True,
        clears=("onsets", "period"),
        keyword="onsets",
    )
    group: ColumnName = named_option(
        "Conditions",
        "The column that names each trial's condition. Two make one for each combination.",
        guessed=True,
        joins=True,
        per_file=True,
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
        conflict=_two_kinds_of_onsets,
    )
    period: float | None = amount_option(
        "Cut by period",
        "Cut one recording into trials of this length.",
        blank="none",
        clears=("onsets", "onset_column"),
    )


def trial_data(table: Table, settings: TrialSettings, cache: Cache) -> GroupData:
    """The trials that the settings pick from a table."""
    wanted = settings.spike_keywords()
    trials = cache.get("trials", wanted, lambda: table.trials(**wanted), keep=1)
    unit, notes = UNIT_SYMBOLS.get(trials.unit, trials.unit), trials.notes
    y_unit = "events/s" if trials.second else f"events/{unit.removesuffix('s')}" if unit else "events per unit of time"
    if trials.unit == "samples" and not trials.second:
        text = "Rates are per sample. For events per second, give the sampling rate."
        notes += (Note("unit", text, weight="caution"),)
    if any(note.kind == "uncounted-trials" for note in notes):
        y_unit += ", listed trials only"
    return GroupData(
        RATE,
        key=wanted,
        groups=trials.conditions,
        reading=trials.options,
        keywords={"window": trials.window},
        companions={name: given for name in ("recorded", "blocks") if (given := getattr(trials, name))},
        axis=axis_of_column(sentence_case(axis_title(trials.name, unit)), unit, trials.origin),
        y_unit=y_unit,
        notes=notes,
        choices=trials.choices,
        automatic={
            **{name: value for name, value in trials.options.items() if name not in ("onsets", "per_file")},
            **dict.fromkeys(("trial", "group", "onset_column"), False),
            **{settings.name_for(choice.option): choice.value for choice in trials.choices},
            "unit": trials.unit or None,
            "window": list(trials.window),
            "trial_count": [len(condition) for condition in trials.conditions.values()],
        },
        colors=group_colors(table, trials.conditions, trials.options["group"], cache),
        scale=trials.second or 1.0,
        shared_trials=trials.count if trials.count < sum(map(len, trials.conditions.values())) else 0,
    )
