"""A strip under the curves that marks where a group exceeds another, and where a rate leaves its baseline."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kde_core.figure import Area, Axis, Layer, Panel
from kde_core.figure.layers import at_positions, position
from kde_core.views.curves.chart import Chart, Series
from kde_core.wording import shortened

MOST_CONDITIONS = 6
_LONGEST_NAME = 20  # Letters that fit beside the axis, in two lines.
_KEPT_LETTERS = 4  # At either end of a longer name.
_THINNEST = 0.006  # Of the axis.
_LONE_BAR, _SHARED_BARS = (0.3, 0.7), (0.12, 0.88)  # Where bars lie in their lane.

Stretches = Sequence[tuple[float, float]]


def stretch_panel(chart: Chart) -> Panel | None:
    """A lane for each group that exceeds another somewhere, and one for each side of the baseline."""
    if len(chart.series) > MOST_CONDITIONS:
        return None
    lanes, layers = list[str](), list[Layer]()
    for series in chart.series:
        if own := _unwrapped(chart, _where_higher(chart, series)):
            layers.append(_bars(chart.x, own, -len(lanes) - _LONE_BAR[0], -len(lanes) - _LONE_BAR[1], series.color))
            name = series.name if len(series.name) <= _LONGEST_NAME else shortened(series.name, _KEPT_LETTERS)
            lanes.append(f"{name} higher" if chart.trial_count else f"More {name}")
    responses = chart.findings.responses
    tested = [(responses[each.name], each.color) for each in chart.series if each.name in responses]
    for side in ("above", "below"):
        if any(getattr(response, side) for response, _ in tested):
            edges = -len(lanes) - np.linspace(*(_LONE_BAR if len(tested) == 1 else _SHARED_BARS), len(tested) + 1)
            for (response, color), (top, bottom) in zip(tested, pairwise(edges), strict=True):
                layers.append(_bars(chart.x, getattr(response, side), top, bottom, color))
            lanes.append(f"{side.capitalize()} baseline")
    ticks = tuple((-lane - 0.5, name) for lane, name in enumerate(lanes))
    return Panel(chart.x, Axis("", -len(lanes), 0, ticks=ticks), tuple(layers)) if lanes else None


def _where_higher(chart: Chart, series: Series) -> Stretches:
    """The stretches in which a series exceeds any other."""
    pairs = chart.findings.comparison.pairs if chart.findings.comparison else ()
    found = (each for pair in pairs for each in zip(pair.intervals, pair.higher, strict=True))
    return [ends for ends, name in found if name == series.name]


def _unwrapped(chart: Chart, stretches: Stretches) -> Stretches:
    """A stretch that runs through the end of a turn, as two."""
    turn = chart.series[0].dataset.boundary
    return [
        part
        for start, end in stretches
        for part in ([(start, turn.high), (turn.low, end)] if start > end else [(start, end)])
    ]


def _bars(axis: Axis, stretches: Stretches, top: float, bottom: float, color: int) -> Area:
    """One layer, in which NaN parts the bars."""
    ends = position(
        np.array(stretches, dtype=np.float64).reshape(-1, 2).clip(*axis.limits or (axis.low, axis.high)), axis
    )
    ends += np.maximum(_THINNEST - np.diff(ends), 0) * [-0.5, 0.5]
    x = at_positions(np.column_stack((ends, ends[:, 1])).ravel(), axis)
    drawn = np.tile([1, 1, np.nan], len(ends))
    return Area(x, bottom * drawn, top * drawn, color=color)
