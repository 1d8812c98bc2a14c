"""The figures of tuning: one unit's curve or map, and those of all units at a glance."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.axis import axis_title
from kde_core.figure import Axis, ColorScale, Figure, Image, Layer, Panel, Points, Segments
from kde_core.figure.layers import COLUMNS, curve_band, curve_line, fitted_axis
from kde_core.recordings.tuning.curve import TuningCurve
from kde_core.recordings.tuning.survey import Tunings
from kde_core.views.population.heat_maps import coarsened, color_scale, heat_panel, tiling
from kde_core.wording import count_of, listing, number

MOST_MAPS = 24  # More would each be too small to read.


def tuning_figure(
    result: TuningCurve, labels: Sequence[str] = (), *, band: bool = True, rate_unit: str = "spikes/s"
) -> Figure:
    """The rate over the covariate with its 95% band, or over two as a map. ``labels`` name the covariate's columns."""
    names, rate = axis_names(result, labels), f"Rate ({rate_unit})"
    axes = [_axis(result, index, name) for index, name in enumerate(names)]
    at = ", ".join(map(number, np.atleast_1d(result.peak.position)))
    summary = f"Firing rate against {listing(names)}, from {count_of(result.n, 'spike')}."
    if not result.flat:
        summary += f" The peak is {number(result.peak.rate, 3)} {rate_unit} at {at}."
    elif result.n:
        summary += f" The rate stays within noise of its mean, {number(result.mean_rate, 3)} {rate_unit}."
    summary += " Places visited too briefly are blank." if np.isnan(result.rate).any() else ""
    if len(axes) == 2:
        x, y = axes
        image = Image(result.rate.T, (x.low, x.high), (y.low, y.high), ColorScale(rate, 0, result.peak.rate or 1))
        panel = Panel(x, y, (image,), equal=math.isclose(*np.atleast_1d(result.bandwidth)))
        return Figure("tuning", "Rate map", summary, (panel,), aspect=0.72)
    limits, (x,) = result.band() if band else None, axes
    layers: list[Layer] = []
    if result.bandwidth:
        layers += [curve_band(result.x, limits.low, limits.high, x, name="95% band")] if limits else []
        layers.append(curve_line(result.x, result.y, x))
    else:
        layers += [Segments(result.x, limits.low, limits.high, 2, name="95% interval")] if limits else []
        layers.append(Points(result.x, result.y))
    return Figure("tuning", "Tuning curve", summary, (Panel(x, fitted_axis(rate, layers), tuple(layers)),))


def tunings_figure(result: Tunings, labels: Sequence[str] = (), *, rate_unit: str = "spikes/s") -> Figure:
    """A lone unit's own figure; else a row for each unit's curve, or a small map for each."""
    names, clearest = list(map(str, result)), result[result.clearest]
    own = tuning_figure(clearest, labels, band=len(names) == 1, rate_unit=rate_unit)
    if len(names) == 1:
        return own
    if len(result.axes) == 2:
        return _maps(result, own.panels[0], rate_unit)
    x, values = own.panels[0].x, coarsened(result.rates, COLUMNS)
    if not clearest.bandwidth:
        levels = tuple((at + 0.5, number(level)) for at, level in enumerate(clearest.x))
        x = Axis(x.label, 0, len(levels), ticks=levels)
    panel = heat_panel(values, names, x, "Unit", color_scale(axis_title("Rate", rate_unit), values))
    summary = f"The rate of each unit against {x.label}, each at its own bandwidth. Rows are in the order of the file."
    return Figure("main", "Tuning by unit", summary, (panel,))


def _maps(result: Tunings, model: Panel, rate_unit: str) -> Figure:
    names, peaks = list(map(str, result)), np.nan_to_num(result.table["peak_rate"])
    shown = np.sort(np.lexsort((-peaks, result.table["p_value"]))[:MOST_MAPS]).tolist()
    tiers, across = tiling(len(shown), math.ceil(math.sqrt(1.5 * len(shown))))
    x, y, scale = replace(model.x, ticks=()), replace(model.y, ticks=()), ColorScale("Share of the peak", 0, 1)
    panels = []
    for place, row in enumerate(shown):
        image = Image(result.rates[row].T / (peaks[row] or 1), (x.low, x.high), (y.low, y.high), scale)
        title = f"{names[row]} ({number(peaks[row], 2)})"
        panels.append(Panel(x, y, (image,), place // across, place % across, title, "above", model.equal))
    which = "each unit" if len(shown) == len(names) else f"the {len(shown)} units with the clearest tuning"
    summary = f"The rate map of {which}, under its name and its peak in {rate_unit}."
    shape = np.clip((y.high - y.low) / (x.high - x.low), 0.3, 1.5) if model.equal else 1
    aspect = round(0.1 + tiers * (0.03 + 0.85 * float(shape) / across), 3)
    return Figure(
        "main", "Rate maps", summary, tuple(panels), rows=(1.0,) * tiers, columns=(1.0,) * across, aspect=aspect
    )


def axis_names(result: TuningCurve, labels: Sequence[str]) -> Sequence[str]:
    """The ``labels``, or else the names that the covariate came with."""
    return labels or result.occupancy.names or (("Covariate",), ("x", "y"))[len(result.axes) - 1]


def _axis(result: TuningCurve, index: int, name: str) -> Axis:
    axis = result.occupancy.axes[index]
    low, high = float(axis.shown[0]), float(axis.shown[-1])
    if not axis.step:
        room = 0.08 * (high - low) or 0.5
        return Axis(name, low - room, high + room)
    quarters = np.linspace(low, high, 5).tolist()
    room = axis.step / 2 * (len(result.axes) == 2)
    return Axis(
        name, low - room, high + room, ticks=tuple((at, number(at, 3)) for at in quarters) if axis.period else None
    )
