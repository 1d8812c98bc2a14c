"""Periodic data: their curves around a dial."""

import math

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis.circles import Circle
from kde_core.figure import MUTED, Axis, Figure, Layer, Line, Panel, Points, Regions
from kde_core.figure.layers import outline
from kde_core.views.curves.chart import Chart

_MOST_DRAWN = 12
_AROUND = 181  # Points that make a circle look round.
_RIM = 1.04  # The radius of the dial, where the highest curve has 1.


def polar_figure(chart: Chart) -> Figure | None:
    """The curves around their circle. The radius is the root of the density, so that areas are shares."""
    circle, curves = chart.axis, chart.curves
    if not isinstance(circle, Circle) or not 0 < len(curves) <= _MOST_DRAWN:
        return None
    turn, top = circle.turn, max(float(curve.y.max()) * series.scale for series, curve in curves)

    def placed(at: Floats, radius: Floats) -> tuple[Floats, Floats]:
        across, up = circle.directions(at)
        return radius * across, radius * up

    layers, whole = dial_layers(circle), np.linspace(turn.low, turn.high, _AROUND)
    for series, curve in curves:
        kept = np.union1d(curve.x[outline(curve.x, curve.y, Axis("", turn.low, turn.high), 300)], whole)
        x, y = placed(kept, np.sqrt(np.interp(kept, curve.x, curve.y) * series.scale / top))
        layers.append(Regions((np.column_stack((x, y)),), color=series.color, opacity=0.15))
        layers.append(Line(x, y, width=1.75, name=series.name if chart.grouped else "", **chart.pen(series)))
    summary = "The same around the circle. The area of a sector is in proportion to its share of the data."
    return Figure("polar", "Around the circle", summary, (dial_panel(layers),), aspect=0.8)


def dial_layers(circle: Circle) -> list[Layer]:
    """The rim and the spokes of a dial, with their labels. What is drawn on it has a radius of at most 1."""
    turn = circle.turn
    marks = [mark for mark in circle.marks() if not math.isclose(mark[0], turn.high, abs_tol=1e-9 * turn.length)]
    rim_x, rim_y = _RIM * np.array(circle.directions(np.linspace(turn.low, turn.high, _AROUND)))
    ends = _RIM * np.array(circle.directions(np.array([place for place, _ in marks])))
    spoke_x, spoke_y = (ends[..., None] * [0, 1, np.nan]).reshape(2, -1)
    return [
        Line(rim_x, rim_y, color=MUTED, width=1),
        Line(spoke_x, spoke_y, color=MUTED, width=0.75, opacity=0.4),
        Points(1.2 * ends[0], 1.13 * ends[1] - 0.11, size=0, labels=tuple(text for _, text in marks)),
    ]


def dial_panel(layers: list[Layer]) -> Panel:
    """A panel without axes, with room around a dial for its labels."""
    return Panel(Axis("", -1.6, 1.6, ticks=()), Axis("", -1.36, 1.36, ticks=()), tuple(layers), equal=True)


def polar_lines(chart: Chart) -> Panel:
    """The curves against the angle in radians, for axes that are polar themselves."""
    turn = math.tau / chart.series[0].dataset.boundary.length
    lines = [Line(turn * curve.x, curve.y, color=one.color, name=chart.legend(one)) for one, curve in chart.curves]
    return Panel(Axis("", 0, math.tau), Axis("", 0, 1), tuple(lines))
