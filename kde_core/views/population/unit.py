"""One unit in detail: its raster and rates, its interspike intervals, and its tuning."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, median
from kde_core.axis import DataAxis, axis_title
from kde_core.errors import InputError
from kde_core.figure import MUTED, Axis, Figure, Panel, Rule
from kde_core.figure.layers import COLUMNS, bars, fitted_axis
from kde_core.recordings.population import Population
from kde_core.report.model import Detail
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.data.groups import RATE
from kde_core.views.curves.figures.events import raster_panel
from kde_core.views.curves.figures.main import main_figure
from kde_core.views.curves.settings import CurveSettings
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.figures import coarsened, color_scale, heat_panel, onset_rule, time_axis
from kde_core.views.population.tuning import tuning_figure
from kde_core.wording import count_of, number

MOST_CURVES = 6  # As many as there are colours that all readers can tell apart.
MOST_TICKS = 8
REFRACTORY = 0.002  # Seconds. One neuron hardly fires twice within it, so such intervals suggest a mix of several.
BINS_PER_DECADE = 10


def unit_detail(experiment: Experiment, name: str, findings: list[str], figures: list[Figure]) -> Detail:
    """The unit's own findings and figures, followed by those that every unit has."""
    figures = [*figures, intervals_figure(experiment.intervals_of(name), experiment.unit)]
    if experiment.covariate:
        try:
            tuned, labels = experiment.tuning_of(name), experiment.covariate_labels
            figures.append(tuning_figure(tuned, labels, rate_unit=experiment.rate_unit))
        except InputError as error:
            findings = [*findings, f"It has no tuning to {experiment.covariate}. {error}"]
    label = experiment.recording.properties.get("label", {}).get(name)
    heading = (f"Unit {name}" if name[:1].isdigit() else name) + (f" ({label})" if label else "")
    return Detail(name, heading, tuple(findings), tuple(figures))


def rates_figure(experiment: Experiment, population: Population, name: str) -> list[Figure]:
    """The raster over the rates, as in the Rate view; the rates of many conditions are a heat map."""
    trials, x = population.trials_of(name), time_axis(population, experiment.unit)
    label = axis_title("Rate", experiment.rate_unit)
    if not any(map(len, trials.values())):
        return []
    if len(trials) > MOST_CURVES:
        figure = _many_conditions(trials, population.rates[population.units.index(name)], x, label)
    else:
        curves, band = population[name].curves, experiment.settings.band
        series = [
            Series(condition, color, result=curve, band=curve.band() if band else None, trials=trials[condition])
            for color, condition in enumerate(population.conditions)
            if (curve := curves.get(condition))
        ]
        settings = CurveSettings({"arrange": "overlay"})
        figure = main_figure(
            Chart(series, RATE, DataAxis(x.label, experiment.unit), settings, experiment.rate_unit, stimulus=())
        )
    panels = tuple(replace(panel, x=x) for panel in figure.panels)
    return [replace(figure, key="unit", heading="Raster and rates", panels=panels)]


def _many_conditions(trials: dict[str, list[Floats]], rates: Floats, x: Axis, label: str) -> Figure:
    names, values = list(trials), coarsened(rates, COLUMNS)
    series = [Series(name, index % 2, trials=own) for index, (name, own) in enumerate(trials.items())]
    chart = Chart(series, RATE, DataAxis(x.label), CurveSettings({}), stimulus=())
    vars(chart)["x"] = x
    raster = raster_panel(chart)
    assert raster is not None
    rates_panel = heat_panel(values, names, x, "Condition", color_scale(label, values))
    sizes, stride = np.array([len(own) for own in trials.values()]), math.ceil(len(names) / MOST_TICKS)

    def named(axis: Axis, middles: NDArray[Any]) -> Axis:
        return replace(axis, ticks=tuple(zip(middles.tolist(), (name[:16] for name in names), strict=True))[::stride])

    raster = replace(raster, y=named(replace(raster.y, label="Trials"), sizes.sum() - sizes.cumsum() + sizes / 2))
    y, layers = named(rates_panel.y, np.arange(len(names), 0, -1) - 0.5), (*rates_panel.layers, *onset_rule(x))
    summary = f"The trials in order of their {len(names)} conditions, and below them the rate in each."
    return Figure("", "", summary, (raster, Panel(x, y, layers, row=1)), rows=(1.0, 0.8), aspect=0.7, main=1)


def intervals_figure(intervals: Floats, unit: str) -> Figure:
    """A histogram of the times from each spike to the next in the whole recording, on a log axis."""
    factor, shown = (1000, "ms") if unit else (1, "")
    decades = np.log10(factor * intervals[intervals > 0])
    ends = (decades.min(), decades.max()) if decades.size else (0, 3)
    low = math.floor(min(ends[0], 0) if unit else ends[0])
    bins = max(math.floor(BINS_PER_DECADE * (ends[1] - low)) + 2, BINS_PER_DECADE)
    high = low + bins / BINS_PER_DECADE
    counts = np.bincount(((decades - low) * BINS_PER_DECADE).astype(np.intp).clip(0, bins - 1), minlength=bins)
    x = Axis(axis_title("Interspike interval", shown), 10.0**low, 10.0**high, log=True)
    drawn = bars(np.logspace(low, high, bins + 1), counts.astype(float), x, opacity=0.6)
    summary = f"{count_of(intervals.size, 'interval')} in the whole recording"
    if intervals.size:
        summary += f"; median {number(factor * median(intervals), 3)} {shown}".rstrip()
    if intervals.size and unit:
        summary += f"; {number(100 * short_share(intervals), 2)}% under {factor * REFRACTORY:g} ms"
    rules = [Rule("x", factor * REFRACTORY, color=MUTED)] if unit else []
    panel = Panel(x, fitted_axis("Intervals", [drawn]), (drawn, *rules))
    return Figure("intervals", "Interspike intervals", f"{summary}.", (panel,), aspect=0.36)


def short_share(intervals: Floats) -> float:
    """The share of intervals under the refractory period; not those that equal it but for rounding."""
    return float(np.mean(intervals < REFRACTORY - 1e-9)) if intervals.size else math.nan
