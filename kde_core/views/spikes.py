"""The options that choose units, trials and observed time. A rate and a population have the same."""

from dataclasses import fields
from functools import partial
from typing import Any

from kde_core.errors import InputError
from kde_core.reading.table import Table
from kde_core.report.option import Settings, option
from kde_core.report.settings import NUMBERS, ColumnName, FilterSettings, amount_option, never
from kde_core.units import TIME_UNITS

Range = list[float | None] | None
named_option = partial(option, kind="text", section="roles", private=True, shown=never)
"""Declares a role whose choices are known only once the spikes are read, so that the report offers them."""
_other_role = partial(named_option, section="other roles")
_SIDE_BY_SIDE = "line|column|1"


def _is_matrix(table: Table, settings: Settings) -> bool:
    return bool(table.parts[0].matrix.size)


def _lacks_unit(table: Table, settings: Settings) -> bool:
    return not any(held.units and held.time_unit for held in table.held.values())


def _may_lack_event_unit(table: Table, settings: Settings) -> bool:
    is_nwb = [held.kind for held in table.held.values()] == ["NWB"]
    has_others = settings.values.get("event_table") or settings.values.get("covariate")
    return not (is_nwb and len(table.parts) == 1) and bool(has_others)


def _may_count_samples(table: Table, settings: "SpikeSettings") -> bool:
    """The reader itself says if a given rate is of no use."""
    is_open = any(held.time_unit == "samples" and not held.sampling_rate for held in table.held.values())
    return is_open or bool(settings.sampling_rate) or "samples" in (settings.unit, settings.event_unit)


def has_sweeps(table: Table, settings: "SpikeSettings") -> bool:
    """Whether the trials may be those of a table, in which silent ones have no row."""
    return not table.held and not settings.event_table


class SpikeSettings(FilterSettings):
    """Which spikes and events of the files are used."""

    column: ColumnName = named_option(
        "Event times", "In a table, the column of spike times.", per_file=True, joins=True
    )
    trial: ColumnName = named_option(
        "Trials",
        "The column that names each spike's trial; or line or column, if each of those is a trial.",
        guessed=True,
        per_file=True,
        harmless=_SIDE_BY_SIDE,
    )
    neuron: ColumnName = _other_role(
        "Units",
        "The column that names each spike's unit; or line or column, if each of those is a unit.",
        optional=True,
        joins=True,
        harmless=_SIDE_BY_SIDE,
    )
    events: ColumnName = _other_role(
        "File of events",
        "The file that holds the events.",
        optional=True,
        clears=("event_table", "align", "onset_column", "conditions", "group"),
    )
    event_table: ColumnName = _other_role(
        "Events",
        "Which of several tables of events holds the trials.",
        optional=True,
        clears=("align", "onset_column", "conditions", "group"),
    )
    quality: str | None = _other_role(
        "Quality",
        "The labels of the units to keep, as in good,mua; or all. By default, all but noise.",
        harmless="((good|mua|noise|unsorted|all),? ?)+",
        clears=("show",),
    )
    unit: str | None = option(
        "Time unit",
        "The unit of the spike times. Once it is known, rates are in events per second, or for years per year.",
        "choice",
        section="data",
        choices=tuple(TIME_UNITS.items()),
        blank="not stated",
        shown=_lacks_unit,
    )
    event_unit: str | None = option(
        "Event times in",
        "The unit of the times of events and of behaviour, if their file does not state it.",
        "choice",
        section="data",
        choices=tuple(TIME_UNITS.items()),
        blank="as stated",
        shown=_may_lack_event_unit,
    )
    sampling_rate: float | None = amount_option(
        "Sampling rate (Hz)",
        "Samples per second, for times that are sample numbers. Kilosort's is read from params.py.",
        section="data",
        blank="",
        shown=_may_count_samples,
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
        shown=has_sweeps,
    )
    times: ColumnName = named_option(
        "Time vector",
        "The variable or column that holds the times of a 0/1 matrix's bins or of tracking; or the width of a bin.",
        section="data",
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
    recording: Range = option(
        "Recorded",
        "When the recording began and ended, on the clock of the file. Trials count only within it.",
        "range",
        per_file=True,
    )

    def spike_keywords(self, *without: str) -> dict[str, Any]:
        """The options as keywords of `Table.trials` and `Table.recording`, `without` some that mean something else."""
        from kde_core.reading.spikes.model import SpikeQuery

        keywords = self.keywords({field.name for field in fields(SpikeQuery)} - set(without))
        for own in (keywords, *keywords.get("per_file", {}).values()):
            if own.get("times"):
                own["times"] = _number_or_name(own["times"])
            if not all(float(count).is_integer() for count in own.get("trial_count", ())):
                raise InputError("The trial count must be a whole number.")
        return keywords


def _number_or_name(text: str) -> float | str:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text
