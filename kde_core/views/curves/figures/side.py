"""Figures that go with a curve on request: its local width, its stiffness cost and its cumulative curve."""

import numpy as np

from kde_core.curves.distribution import BeyondLimit
from kde_core.figure import MUTED, Axis, Figure, Layer, Line, Panel, Points, Rule
from kde_core.figure.layers import curve_line, fitted_axis, spaced
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.figures.turning import turned
from kde_core.wording import listing, number


def _name(chart: Chart, series: Series) -> str:
    return series.name if 1 < len(chart.series) <= 8 else ""


def width_figure(chart: Chart) -> Figure | None:
    """The bandwidth along the axis, beside the fixed one."""
    lines = [
        curve_line(curve.x, curve.bandwidth, chart.x, 300, name=_name(chart, s), width=1.5, **chart.pen(s))
        for s, curve in chart.curves
        if s.varying
    ]
    if not lines:
        return None
    widths = np.concatenate([line.y for line in lines])
    low, high = float(widths.min()), float(widths.max())
    narrowest, widest = chart.axis.width_text(low), chart.axis.width_text(high)
    summary = f"The local bandwidth runs from {narrowest} to {widest} in the range shown."
    layers: list[Layer] = [*lines]
    fixed = chart.series[0].fixed
    if fixed is not None and not chart.grouped:
        width = float(fixed.bandwidth[0])
        layers.insert(0, Rule("y", width, "Fixed", color=MUTED))
        low, high = min(low, width), max(high, width)
    y = chart.width_axis("Bandwidth", low / 1.3, high * 1.3)
    return turned(chart, Figure("width", "Local bandwidth", summary, (Panel(chart.x, y, tuple(layers)),), aspect=0.5))


def stiffness_figure(chart: Chart) -> Figure | None:
    """The adaptive estimate's cost at each stiffness tried."""
    layers: list[Layer] = []
    chosen, least = [], 1.0
    for series, curve in chart.curves:
        selection = curve.selection
        if selection is None or selection.stiffness is None or len(selection.stiffnesses) < 2:
            continue
        order = np.argsort(selection.stiffnesses)
        x, cost = selection.stiffnesses[order], selection.stiffness_cost[order]
        cost = cost - cost.min() if chart.grouped else cost
        best, least = np.array([selection.stiffness]), min(least, float(x[0]))
        chosen.append(number(selection.stiffness, 3))
        layers.append(Line(x, cost, name=_name(chart, series), width=1.5, **chart.pen(series)))
        labels = () if chart.grouped else (chosen[0],)
        layers.append(Points(best, np.interp(best, x, cost), size=8, labels=labels, color=series.color))
    if not layers:
        return None
    y = fitted_axis("Cost above the lowest" if chart.grouped else "Cost", layers, zero=False)
    summary = f"Cost against stiffness; lower is better. The choice is {listing(chosen, 4)}."
    panel = Panel(Axis("Stiffness", least / 1.1, 1.1, log=True), y, tuple(layers))
    return Figure("stiffness", "Stiffness cost", summary, (panel,), aspect=0.5)


def cumulative_figure(chart: Chart) -> Figure | None:
    """The share of each curve's area below a value, point masses included."""
    if not chart.settings.cumulative:
        return None
    layers = []
    for series, curve in chart.results:
        if curve.n:
            masses = [mass.value for mass in curve.point_masses]
            x = np.sort(np.concatenate([spaced(chart.x, 600), masses, np.nextafter(masses, -np.inf)]))
            layers.append(Line(x, np.asarray(curve.cdf(x)), name=_name(chart, series), **chart.pen(series)))
    middles = [(series, curve.quantile(0.5)) for series, curve in chart.results if curve.has_quantiles]
    medians = [str(at) if isinstance(at, BeyondLimit) else chart.position(series, float(at)) for series, at in middles]
    summary = f"The cumulative share against {chart.x.label}."
    summary += f" The median is {listing(medians, 4)}." if medians else ""
    panel = Panel(chart.x, Axis("Cumulative share", 0, 1.03), tuple(layers))
    return Figure("cumulative", "Cumulative curve", summary, (panel,), aspect=0.5)
