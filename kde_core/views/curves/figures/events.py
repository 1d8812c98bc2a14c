"""The data themselves beside a curve: a rug of values, or a raster of trials."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices
from kde_core.figure import INK, MUTED, Axis, Layer, Panel, Rule, Segments, Stencil
from kde_core.figure.layers import COLUMNS, position, rug
from kde_core.views.curves.chart import Chart

MOST_STROKES = 10_000
FEW_STROKES = 1000  # So few seldom touch, even if they reach into the next row.
LEAST_STROKE = 0.025  # Their least share of the raster's height: some three dots of a screen.
GRID = (768, 2048)  # The most rows, and the columns, of a larger raster: 85 mm at 600 dots an inch.
INKED = 0.3  # Marks are three cells wide, unless they would then cover more of the raster than this.


def rug_panel(chart: Chart) -> Panel | None:
    """A strip of strokes for each series, the first on top."""
    lanes = [(series.values, series.color) for series in reversed(chart.series) if series.values is not None]
    columns = max(COLUMNS // max(len(lanes) // 2, 1), 100)
    layers = [rug(x, chart.x, lane, columns=columns, color=color) for lane, (x, color) in enumerate(lanes)]
    return Panel(chart.x, Axis("", 0, len(lanes), ticks=()), tuple(layers)) if lanes else None


def stimulus_marks(chart: Chart, labelled: bool = False) -> list[Layer]:
    """A line at each stimulus time; at 0 if none is given and the window spans it."""
    if chart.stimulus is None:
        return []
    start, stop = chart.x.limits or (0, 0)
    times = chart.stimulus or ([0.0] if start < 0 < stop else [])
    shown = [time for time in times if chart.x.low <= time <= chart.x.high][:100]
    return [Rule("x", time, "Stimulus" if labelled and time == shown[0] else "", color=MUTED) for time in shown]


def raster_panel(chart: Chart) -> Panel | None:
    """A row for each trial, the first on top, with every event."""
    blocks = [(series.trials, series.color) for series in chart.series if series.trials is not None]
    if not blocks:
        return None
    axis, total = chart.x, sum(len(trials) for trials, _ in blocks)
    events = [_in_view(trials, axis) for trials, _ in blocks]
    count = sum(len(times) for times, _ in events)
    height = 0.8 if total <= 60 else 1 + 2 * (total // 300)
    if count <= FEW_STROKES and height >= 1:
        height = max(height, LEAST_STROKE * total)
    layers: list[Layer] = []
    top = total
    for (trials, color), (times, rows) in zip(blocks, events, strict=True):
        style: dict[str, Any] = {"color": color if chart.grouped else INK, "opacity": 0.85}
        if count <= MOST_STROKES:
            middle = top - 0.5 - rows
            layers.append(Segments(times, middle - height / 2, middle + height / 2, **style))
        elif len(times):
            marked = _marked(position(times, axis), rows, len(trials), total, count)
            layers.append(Stencil(marked, (axis.low, axis.high), (top, top - len(trials)), **style))
        top -= len(trials)
    ticks = tuple({total - 0.5: "1", 0.5: f"{total:,}"}.items())
    return Panel(axis, Axis("Trial", 0, total, ticks=ticks), (*layers, *stimulus_marks(chart)))


def _in_view(trials: Sequence[Floats], axis: Axis) -> tuple[Floats, Indices]:
    """The times of the events on the axis, and the trial of each."""
    times, rows = np.concatenate([np.empty(0), *trials]), np.arange(len(trials)).repeat([len(each) for each in trials])
    inside = (times >= axis.low) & (times <= axis.high)
    return times[inside], rows[inside]


def _marked(places: Floats, rows: Indices, trials: int, total: int, count: int) -> NDArray[np.bool_]:
    """The cells that events cover, for some of the ``total`` trials that hold ``count`` events."""
    share, columns = min(GRID[0] / total, 1), GRID[1]
    marked = np.zeros((math.ceil(trials * share), columns), np.bool_)
    rows = rows if share == 1 else (rows * (len(marked) / trials)).astype(np.intp)
    marked[rows, np.minimum(places * columns, columns - 1).astype(np.intp)] = True
    if 3 * count < INKED * total * share * columns:
        marked[:, 1:] |= marked[:, :-1]
        marked[:, :-1] |= marked[:, 1:]
    return marked
