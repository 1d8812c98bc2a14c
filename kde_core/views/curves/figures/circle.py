"""Periodic data: the marks of a compass, a clock or a calendar, along an axis and around a polar figure."""

import math
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.curves.curve import Scale
from kde_core.figure import MUTED, Axis, Figure, Layer, Line, Panel, Points, Regions
from kde_core.figure.calendar import MONTHS
from kde_core.figure.layers import outline
from kde_core.views.curves.chart import Chart
from kde_core.wording import number, typeset

_MONTH_STARTS = (1, 32, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335)
_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_RADIANS = {-4: "-π", -2: "-π/2", 0: "0", 2: "π/2", 4: "π", 6: "3π/2", 8: "2π"}
_LEAST_MARKS = 3
_MOST_DRAWN = 12
_RIM = 1.04


def _marks(chart: Chart) -> list[tuple[float, str]]:
    """The dial's marks over one turn, with both its ends."""
    circle = chart.series[0].dataset.boundary
    period = circle.length
    if chart.dial == "calendar":
        shift = circle.low - 1 if chart.origin else 0.0  # A turn of dates begins on 1 January, which is day 1.
        starts = range(1, 13) if period == 12 else _MONTH_STARTS
        return [(start + shift, month) for start, month in zip(starts, MONTHS, strict=True)]
    eighths = range(math.ceil(8 * circle.low / period - 1e-6), math.floor(8 * circle.high / period + 1e-6) + 1)
    if chart.dial == "compass":
        texts = {eighth: _COMPASS[eighth % 8] for eighth in eighths}
    elif chart.dial == "clock":
        texts = {eighth: f"{24 if eighth == 8 else 3 * eighth % 24:02}:00" for eighth in eighths}
    elif math.isclose(period, math.tau, rel_tol=1e-3):
        texts = {eighth: _RADIANS[eighth] for eighth in eighths if eighth in _RADIANS}
    else:
        step, sign = (1, "°") if period == 360 else (2, "")
        texts = {eighth: number(eighth * period / 8) + sign for eighth in eighths if not eighth % step}
    return [(eighth * period / 8, typeset(text)) for eighth, text in texts.items()]


def dial_axis(chart: Chart, axis: Axis) -> Axis:
    """The data axis with the dial's marks, unless it is zoomed in so far that few of them show."""
    marks = [mark for mark in _marks(chart) if axis.low <= mark[0] <= axis.high] if chart.dial else []
    return replace(axis, ticks=tuple(marks)) if len(marks) >= _LEAST_MARKS else axis


def polar_figure(chart: Chart) -> Figure | None:
    """The curves around their circle. The radius is the root of the density, so that areas are shares."""
    curves = [(series, curve) for series, curve in chart.curves if not isinstance(curve, Scale)]
    if not chart.dial or not 0 < len(curves) <= _MOST_DRAWN:
        return None
    circle, top = curves[0][0].dataset.boundary, max(float(curve.y.max()) * s.scale for s, curve in curves)

    def placed(at: Floats, radius: Floats | float) -> tuple[Floats, Floats]:
        """Dials run clockwise from the top, and plain angles as in geometry."""
        angles = (at - circle.low * bool(chart.origin)) * (math.tau / circle.length)
        across, up = (np.cos, np.sin) if chart.dial == "plain" else (np.sin, np.cos)
        return radius * across(angles), radius * up(angles)

    marks = [mark for mark in _marks(chart) if chart.dial == "calendar" or mark[0] < circle.high - 1e-9 * circle.length]
    at, whole = np.array([place for place, _ in marks]), np.linspace(circle.low, circle.high, 181)
    spokes = placed(at.repeat(3), np.tile([0, _RIM, np.nan], len(at)))
    x, y = placed(at, _RIM)
    layers: list[Layer] = [
        Line(*placed(whole, _RIM), color=MUTED, width=1),
        Line(*spokes, color=MUTED, width=0.75, opacity=0.4),
        Points(1.2 * x, 1.13 * y - 0.11, size=0, labels=tuple(text for _, text in marks)),
    ]
    for series, curve in curves:
        kept = np.union1d(curve.x[outline(curve.x, curve.y, Axis("", circle.low, circle.high), 300)], whole)
        x, y = placed(kept, np.sqrt(np.interp(kept, curve.x, curve.y) * series.scale / top))
        layers.append(Regions((np.column_stack((x, y)),), color=series.color, opacity=0.15))
        layers.append(Line(x, y, width=1.75, name=series.name if chart.grouped else "", **chart.pen(series)))
    panel = Panel(Axis("", -1.6, 1.6, ticks=()), Axis("", -1.36, 1.36, ticks=()), tuple(layers), equal=True)
    summary = "The same around the circle. The area of a sector is in proportion to its share of the data."
    return Figure("polar", "Around the circle", summary, (panel,), aspect=0.8)


def polar_lines(chart: Chart) -> Panel:
    """The curves against the angle in radians, for axes that are polar themselves."""
    turn = math.tau / chart.series[0].dataset.boundary.length
    lines = [Line(turn * curve.x, curve.y, color=one.color, name=chart.legend(one)) for one, curve in chart.curves]
    return Panel(Axis("", 0, math.tau), Axis("", 0, 1), tuple(lines))
