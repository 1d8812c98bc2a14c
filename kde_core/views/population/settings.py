"""The options of the Population view."""

from typing import Literal

from kde_core.reading.table import Table
from kde_core.report.option import option
from kde_core.report.settings import ColumnName, amount_option, never, seed_option
from kde_core.views.ranges import RangeSettings
from kde_core.views.spikes import Range, SpikeSettings, has_sweeps, named_option

_METHODS = (("auto", "Optimal"), ("blend", "Blend"))
SORTINGS = {"latency": "Latency", "peak": "Time of the peak", "depth": "Depth", "unit": "As in the file"}


def _aligned(table: Table, settings: "PopulationSettings") -> bool:
    return settings.aligned


def _tuned(table: Table, settings: "PopulationSettings") -> bool:
    return bool(settings.covariate)


def _has_conditions(table: Table, settings: "PopulationSettings") -> bool:
    return settings.aligned and bool(settings.conditions)


class PopulationSettings(SpikeSettings, RangeSettings):
    """The Population view. The form learns from the report whether the spikes were ``aligned`` to events."""

    aligned = True
    column: ColumnName = SpikeSettings.borrowed("column", label="Spike times", section="other roles")
    trial: ColumnName = SpikeSettings.borrowed("trial", section="other roles")
    trial_count: list[float] | None = SpikeSettings.borrowed(
        "trial_count", shown=lambda table, settings: settings.aligned and has_sweeps(table, settings)
    )
    align: ColumnName = named_option("Align on", "The column of the times that become 0.", keyword="onsets")
    conditions: ColumnName = named_option(
        "Conditions",
        "The column that names each trial's condition. Two make one for each combination.",
        optional=True,
        joins=True,
        keyword="group",
        clears=("condition_period",),
    )
    unit_group: str | Literal[False] | None = named_option(
        "Compare units by", "A property of the units, such as their brain area, whose groups to compare.", optional=True
    )
    sessions: bool | None = option(
        "Separate sessions",
        "Whether several files of spikes were recorded apart, each with the file of events that is named like it.",
        "flag",
        section="other roles",
        shown=never,
    )
    covariate: str | Literal[False] | None = named_option(
        "Tuning to",
        "The position, direction or other sampled behaviour to draw each unit's rate against.",
        optional=True,
        clears=("period", "tuning_bandwidth", "min_speed"),
    )
    window: Range = SpikeSettings.borrowed(
        "window",
        label="Window (s)",
        help="The time around each onset that is drawn and tested, in seconds.",
        shown=_aligned,
    )
    baseline: Range = option(
        "Baseline (s)",
        "The time whose rate is subtracted from evoked rates. By default, all of the window before the onset.",
        "range",
        section="data",
        shown=_aligned,
    )
    evoked: Range = option(
        "Response (s)",
        "The time in which evoked rates are counted. By default, all of the window after the onset.",
        "range",
        section="data",
        shown=_aligned,
    )
    method: str = option(
        "Method",
        "One optimal bandwidth, or the blend of each unit and condition, which is more accurate and takes longer.",
        "choice",
        "auto",
        choices=_METHODS,
        buttons=_METHODS,
        shown=_aligned,
        clears=("bandwidth", "separate"),
    )
    bandwidth: float | None = amount_option(
        "Bandwidth",
        "The kernel's standard deviation in seconds, in place of the one chosen for all units.",
        shown=_aligned,
    )
    heights: str = option(
        "Heat map of",
        "Z-scores count standard errors from each unit's baseline, so that slow and fast units can be compared.",
        "choice",
        "z",
        "common",
        choices=(("z", "Z-scores"), ("rate", "Rates")),
        shown=_aligned,
    )
    sort: str = option(
        "Sort rows by",
        "Latency and peak are taken from half of the trials, and the heat map then shows the other half.",
        "choice",
        "latency",
        "common",
        choices=tuple(SORTINGS.items()),
        shown=_aligned,
    )
    separate: bool = option(
        "A bandwidth for each unit",
        "Choose each unit's own bandwidth. The rows of the heat map are then less comparable.",
        "flag",
        False,
        shown=_aligned,
        clears=("bandwidth", "method"),
    )
    band: bool = option(
        "Band on a unit's rates",
        "Draw a pointwise 95% band on the chosen unit's rates.",
        "flag",
        False,
        "common",
        shown=_aligned,
    )
    fdr: float = option(
        "False discovery rate",
        "The expected share of false findings among the units that are said to respond, differ or be tuned.",
        "number",
        0.05,
        low=0.0001,
        high=0.5,
        shown=lambda table, settings: settings.aligned or settings.covariate,
    )
    condition_period: float | None = option(
        "Period of the conditions",
        "One turn, if the conditions are angles: 360 for directions, or 180 for orientations; 0 if they are none.",
        "number",
        low=0,
        shown=_has_conditions,
    )
    min_speed: float | None = amount_option(
        "Least speed",
        "Leave out the time in which the covariate changes more slowly, in its unit per second.",
        section="common",
        blank="none",
        shown=_tuned,
    )
    period: float | None = option(
        "Period of the covariate",
        "One turn of an angle, such as 360; 0 if it is no angle. By default, that of degrees or radians that go round.",
        "number",
        low=0,
        shown=_tuned,
    )
    tuning_bandwidth: float | None = amount_option(
        "Tuning bandwidth", "The kernel's standard deviation in the covariate's unit.", shown=_tuned
    )
    seed: int = seed_option(shown=_aligned)
    show: str | None = option(
        "Unit shown", "The unit to draw in detail; by default, the clearest.", "text", section="hidden", private=True
    )
