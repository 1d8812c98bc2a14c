"""A strip under the curves that marks where groups differ, and where a rate is above or below its baseline."""

from collections.abc import Sequence

import numpy as np

from kde_core.figure import INK, Area, Axis, Layer, Panel
from kde_core.figure.layers import at_positions, position
from kde_core.views.curves.chart import Chart

MOST_CONDITIONS = 6
_THINNEST = 0.006  # Of the axis.

Stretches = Sequence[tuple[float, float]]


def stretch_panel(chart: Chart) -> Panel | None:
    """A lane for each kind of stretch that was found, shared among the conditions."""
    found, lanes = chart.findings, dict[str, list[tuple[Stretches, int]]]()
    if found.comparison and found.comparison.intervals:
        lanes["Differ"] = [(found.comparison.intervals, INK)]
    tested = [(found.responses[each.name], each.color) for each in chart.series if each.name in found.responses]
    for side in ("above", "below") if len(tested) <= MOST_CONDITIONS else ():
        if any(getattr(response, side) for response, _ in tested):
            lanes[side.capitalize()] = [(getattr(response, side), color) for response, color in tested]
    layers: list[Layer] = []
    for lane, both in enumerate(lanes.values()):
        members = [(_unwrapped(chart, own), color) for own, color in both]
        edges = -lane - np.linspace(*((0.3, 0.7) if len(members) == 1 else (0.12, 0.88)), len(members) + 1)
        layers += [
            _bars(chart.x, own, edges[place], edges[place + 1], color) for place, (own, color) in enumerate(members)
        ]
    ticks = tuple((-lane - 0.5, name) for lane, name in enumerate(lanes))
    return Panel(chart.x, Axis("", -len(lanes), 0, ticks=ticks), tuple(layers)) if lanes else None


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
    return Area(x, bottom * drawn, top * drawn, color=color, opacity=0.8)
