"""The mean rate of the units, or of each group of them, with the two windows in which spikes are counted."""

from collections.abc import Mapping

import numpy as np

from kde_core.arrays import Indices
from kde_core.axis import axis_title
from kde_core.figure import INK, MUTED, Area, Figure, Grip, Layer, Panel
from kde_core.figure.layers import curve_band, curve_line, fitted_axis
from kde_core.recordings.population import Population
from kde_core.recordings.population.overview import mean_across_units
from kde_core.views.population.responses.heat_map import FEWEST_FOR_BAND, onset_rule, time_axis

_SHADE = 0.13


def windows_figure(population: Population, groups: Mapping[str, Indices], unit: str, rate_unit: str) -> Figure:
    """In the page, the ends of the windows can be dragged."""
    x, curves = time_axis(population, unit), list[Layer]()
    for color, (name, rows) in enumerate(groups.items() or [("", np.arange(len(population)))]):
        mean = mean_across_units(population.x, population.pooled_rates[rows], 0.95)
        pen = color if groups else INK
        curves += [curve_band(mean.x, mean.low, mean.high, x, color=pen)] if rows.size >= FEWEST_FOR_BAND else []
        curves.append(curve_line(mean.x, mean.y, x, color=pen, name=name))
    y = fitted_axis(axis_title("Mean rate", rate_unit), curves, headroom=0.35)
    windows = (("baseline", "Baseline", population.baseline), ("evoked", "Response", population.evoked))
    grips = tuple(Grip(option, label, *span) for option, label, span in windows if span)
    shades = [
        Area(np.array([grip.low, grip.high]), np.full(2, y.low), np.full(2, y.high), color=color, opacity=_SHADE)
        for grip in grips
        for color in [MUTED if grip.option == "baseline" else 0]
    ]
    whose = "each group of units" if groups else "all units"
    summary = f"The mean rate of {whose} over all trials. Evoked rates are counted in the shaded response window"
    summary += ", less the grey baseline." if population.baseline else "."
    panel = Panel(x, y, (*shades, *onset_rule(x), *curves))
    return Figure("windows", "Baseline and response windows", summary, (panel,), aspect=0.7, grips=grips)
