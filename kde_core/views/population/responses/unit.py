"""One unit's response in detail: in sentences, as a raster over its rates, and against the conditions."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from kde_core.axis import DataAxis, axis_title
from kde_core.evidence.response.sentence import change_text, latency_text
from kde_core.figure import INK, Axis, Figure, Layer, Panel, Points
from kde_core.figure.layers import COLUMNS, curve_line, fitted_axis
from kde_core.recordings.population import Population
from kde_core.report.model import Detail
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.data.groups import RATE
from kde_core.views.curves.figures.events import raster_panel
from kde_core.views.curves.figures.main import main_figure
from kde_core.views.curves.settings import CurveSettings
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.heat_maps import LONGEST_NAME, coarsened, color_scale, heat_panel
from kde_core.views.population.responses.conditions import MOST_CURVES, condition_figures
from kde_core.views.population.responses.heat_map import onset_rule, time_axis
from kde_core.views.population.unit import unit_detail
from kde_core.wording import count_of, number, p_text

MOST_TICKS = 8  # Names of conditions beside a raster.


def response_detail(experiment: Experiment, result: Population, name: str) -> Detail:
    """What is shown of the unit that is chosen in the table."""
    index = result.units.index(name)
    row = {column: values[index] for column, values in result.table.items()}
    figures = _rates_figures(experiment, result, name)
    if figures and result.conditions[1:]:
        figures += condition_figures(result.evoked_of(name), experiment.condition_label, experiment.rate_unit)
    findings = [
        f"{count_of(row['spikes'], 'spike')} in {count_of(row['trials'], 'trial')}.",
        *_sizes(experiment, result, row),
        *_verdicts(experiment, result, row),
    ]
    return unit_detail(experiment, name, findings, figures)


def _sizes(experiment: Experiment, result: Population, row: dict[str, Any]) -> list[str]:
    """The sentences on the peak and on the evoked rate."""
    if not row["spikes"] or np.isnan(row["peak_rate"]):
        return []
    whose = "Over all conditions the" if result.conditions[1:] else "The"
    baseline = "" if np.isnan(row["baseline"]) else f", from a baseline of {number(row['baseline'], 3)}"
    at = f"{number(row['peak_time'], 3)} {experiment.unit}".rstrip()
    verb = "falls to" if row["peak_rate"] < row["baseline"] else "peaks at"
    sentences = [f"{whose} curve {verb} {number(row['peak_rate'], 3)} {experiment.rate_unit} at {at}{baseline}."]
    if not np.isnan(row["evoked_error"]):
        evoked, error = number(row["evoked_rate"], 3), number(row["evoked_error"], 2)
        sentences.append(f"Its evoked rate is {evoked} {experiment.rate_unit} (standard error {error}).")
    return sentences


def _verdicts(experiment: Experiment, result: Population, row: dict[str, Any]) -> list[str]:
    """The sentences on the tests that were made."""
    response, preference = "", "Its conditions differ"
    if stretches := result.stretches_of(row["unit"]):
        latency = None if np.isnan(row["latency"]) else row["latency"]
        when = latency_text(latency, (row["latency_low"], row["latency_high"]), result.level, experiment.unit)
        changes = [(own.sign, own.rate) for own in stretches]
        response = f"It responds: the {change_text(row['baseline'], changes, experiment.rate_unit, when)}"
    if row["preferred"] and not np.isnan(row["selectivity"]):
        selectivity = number(round(row["selectivity"], 2))
        preference += f": the evoked rate is highest in {row['preferred']}, and the selectivity is {selectivity}"
    tests = (
        (row["q_value"], response, "No response was detected"),
        (row.get("conditions_q_value", np.nan), preference, "No difference between conditions was detected"),
    )
    return [f"{yes if q <= 1 - result.level else no} (q{p_text(q)[1:]})." for q, yes, no in tests if not np.isnan(q)]


def _rates_figures(experiment: Experiment, population: Population, name: str) -> list[Figure]:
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
    figure = replace(figure, key="unit", heading="Raster and rates", panels=panels)
    return [figure, _pooled_figure(population, name, x, label)] if len(trials) > 1 else [figure]


def _pooled_figure(population: Population, name: str, x: Axis, label: str) -> Figure:
    """The curve whose peak stands in the table of units."""
    row = population.units.index(name)
    peak = Points(population.table["peak_time"][[row]], population.table["peak_rate"][[row]], 7, color=INK)
    layers: list[Layer] = [curve_line(population.x, population.pooled_rates[row], x, color=INK), peak]
    panel = Panel(x, fitted_axis(label, layers), (*onset_rule(x), *layers))
    summary = "The rate over the trials of all conditions. The dot is the peak that the table of units gives."
    return Figure("pooled", "All trials", summary, (panel,), aspect=0.7)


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
        return replace(
            axis, ticks=tuple(zip(middles.tolist(), (name[:LONGEST_NAME] for name in names), strict=True))[::stride]
        )

    raster = replace(raster, y=named(replace(raster.y, label="Trials"), sizes.sum() - sizes.cumsum() + sizes / 2))
    y, layers = named(rates_panel.y, np.arange(len(names), 0, -1) - 0.5), (*rates_panel.layers, *onset_rule(x))
    summary = f"The trials in order of their {len(names)} conditions, and below them the rate in each."
    return Figure("", "", summary, (raster, Panel(x, y, layers, row=1)), rows=(1.0, 0.8), aspect=0.7, main=1)
