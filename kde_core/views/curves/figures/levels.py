"""The levels of a scale: a bar for each share, with its interval."""

from dataclasses import astuple, replace

import numpy as np

from kde_core.curves.curve import Scale
from kde_core.curves.groups import Difference
from kde_core.figure import INK, MUTED, Axis, Layer, Points, Segments
from kde_core.figure.layers import at_positions, position, visible
from kde_core.figure.model import Area
from kde_core.views.curves.chart import Chart, Series
from kde_core.wording import typeset

_MOST_LABELS = 14


def level_axis(chart: Chart) -> Axis:
    """The data axis, with a tick at each level if they stand far enough apart and no dial marks it."""
    if not chart.shares or (chart.axis.period and chart.x.ticks):
        return chart.x
    levels = chart.levels[visible(chart.levels, chart.x)]
    roomy = np.diff(position(levels, chart.x)).min(initial=1) > (0.13 if chart.axis.written_as else 0.05)
    ticks = tuple((level, typeset(chart.position(chart.series[0], level))) for level in levels.tolist())
    return replace(chart.x, ticks=ticks) if roomy else chart.x


def level_layers(chart: Chart, series: Series, scale: Scale, name: str) -> list[Layer]:
    """One group's bars, beside those of the others on its panel."""
    axis, beside = chart.x, [] if chart.apart else list(chart.series)
    count, place = len(beside) or 1, beside.index(series) if beside else 0
    shown = [level for level in scale.levels(chart.settings.level) if axis.low <= level.value <= axis.high]
    x, share, low, high = np.array([astuple(level) for level in shown]).reshape(-1, 4).T
    width = float(np.clip(0.72 * np.diff(position(chart.levels, axis)).min(initial=1), 0.005 * count, 0.24)) / count
    middles = position(x, axis) + width * (place - (count - 1) / 2)
    corners = middles[:, None] + width * np.array([-0.47, -0.47, 0.47, 0.47])
    edges, x = at_positions(corners.ravel(), axis), at_positions(middles, axis)
    percent = 100 * series.scale
    tops = (percent * share[:, None] * np.array([0, 1, 1, 0])).ravel()
    labelled = count * chart.levels[visible(chart.levels, axis)].size <= _MOST_LABELS and width > 0.03
    labels = tuple(f"{percent * each:.{1 if each < 0.1 else 0}f}%" for each in share) if labelled else ()
    return [
        Area(edges, 0 * tops, tops, name=name, color=series.color, opacity=0.6),
        Segments(x, percent * low, percent * high, width=1.25, color=INK),
        Points(x, percent * high, size=0, labels=labels, color=INK),
    ]


def difference_layers(difference: Difference) -> list[Layer]:
    """The difference of two scales, in percentage points."""
    x, y, low, high = difference.x, 100 * difference.y, 100 * difference.low, 100 * difference.high
    return [Segments(x, low, high, width=1.25, color=MUTED), Points(x, y, size=4, color=INK)]
