"""The options of the Population view."""

from functools import partial

from kde_core.reading.select.time_unit import TIME_UNITS
from kde_core.reading.table import Table
from kde_core.report.option import option
from kde_core.report.settings import ColumnName, ViewSettings, amount_option, never, seed_option
from kde_core.views.curves.data.groups import Range

SORTINGS = {"latency": "Latency", "peak": "Time of the peak", "depth": "Depth", "unit": "As in the file"}
_CLOCKS = tuple((unit, TIME_UNITS[unit]) for unit in ("s", "ms", "us", "samples"))
# What these can name is known only once the recording is read, so the report offers it.
_name = partial(option, kind="text", section="data", private=True, shown=never)


def _aligned(table: Table, settings: "PopulationSettings") -> bool:
    return settings.aligned


def _tuned(table: Table, settings: "PopulationSettings") -> bool:
    return bool(settings.covariate)


def _lacks_unit(table: Table, settings: "PopulationSettings") -> bool:
    return not any(held.units and held.time_unit for held in table.held.values())


def _may_lack_event_unit(table: Table, settings: "PopulationSettings") -> bool:
    is_nwb = [held.kind for held in table.held.values()] == ["NWB"]
    return len(table.parts) > 1 or (not is_nwb and (settings.aligned or _tuned(table, settings)))


def _may_count_samples(table: Table, settings: "PopulationSettings") -> bool:
    """The reader itself says if a given rate is of no use."""
    return not settings.read or bool(settings.sampling_rate) or "samples" in (settings.unit, settings.event_unit)


class PopulationSettings(ViewSettings):
    """The Population view. The form learns from the report whether it was ``read``, and ``aligned`` to events."""

    read = False
    aligned = True
    event_table: str | None = _name(
        "Events", "Which of several tables of events holds the trials.", clears=("align", "conditions")
    )
    align: str | None = _name("Align on", "The column of the times that become 0.")
    conditions: ColumnName = _name("Conditions", "The column that names each trial's condition.", optional=True)
    window: Range = option(
        "Window (s)",
        "The time around each onset, in seconds. What lies before 0 is the baseline.",
        "range",
        section="data",
        shown=_aligned,
    )
    covariate: ColumnName = _name(
        "Tuning to",
        "The position, direction or other sampled behaviour to draw each unit's rate against.",
        optional=True,
        clears=("period", "tuning_bandwidth"),
    )
    quality: str | None = _name(
        "Quality",
        "The labels of the units to keep, as in good,mua; or all. By default, all but noise.",
        harmless="((good|mua|noise|unsorted|all),? ?)+",
        clears=("show",),
    )
    unit: str | None = option(
        "Spike times in",
        "The unit of the spike times, if the file does not state it.",
        "choice",
        section="data",
        choices=_CLOCKS,
        blank="as stated",
        shown=_lacks_unit,
    )
    event_unit: str | None = option(
        "Event times in",
        "The unit of the times of events and of behaviour, if their file does not state it.",
        "choice",
        section="data",
        choices=_CLOCKS,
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
    events: str | None = _name(
        "File of events", "The file that holds the events.", clears=("event_table", "align", "conditions")
    )
    column: str | None = _name("Spike times", "In a table, the column of spike times.", section="reading")
    neuron: ColumnName = _name(
        "Units", "In a table, the column that names each spike's unit.", optional=True, section="reading"
    )
    bandwidth: float | None = amount_option(
        "Bandwidth",
        "The kernel's standard deviation in seconds, in place of the one chosen for all units.",
        section="common",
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
        "common",
        shown=_aligned,
        clears=("bandwidth",),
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
        "The expected share of false findings among the units that are said to respond, or to differ by condition.",
        "number",
        0.05,
        low=0.0001,
        high=0.5,
        shown=_aligned,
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
