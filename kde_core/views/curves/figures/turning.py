"""Figures of periodic data whose range runs through the end of the turn. Layers are made on the turn, and repeated."""

from dataclasses import replace
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.figure import Area, Axis, Figure, Layer, Line, Points, Segments
from kde_core.views.curves.chart import Chart

_HEIGHTS = ("y", "low", "high")


def turned(chart: Chart, figure: Figure) -> Figure:
    """A figure whose panels all lie along the chart's data axis, on the range that is to be shown."""
    if not chart.passes_turn:
        return figure
    panels = tuple(
        replace(
            panel, x=chart.shown_x, layers=tuple(_repeated(layer, chart.x, chart.shown_x) for layer in panel.layers)
        )
        for panel in figure.panels
    )
    return replace(figure, panels=panels)


def _repeated(layer: Layer, turn: Axis, shown: Axis) -> Layer:
    """The layer in the turn before, its own and the next, as far as these are shown."""
    if not isinstance(layer, Line | Area | Points | Segments) or not layer.x.size:
        return layer
    is_path = isinstance(layer, Line | Area)
    goes_round = layer.x[0] <= turn.low and layer.x[-1] >= turn.high
    gap = np.full(int(is_path and not goes_round), np.nan)  # It lifts the pen between two turns.
    period = turn.high - turn.low
    x = np.concatenate((layer.x - period, gap, layer.x, gap, layer.x + period))
    kept = _on_path(x, shown) if is_path else np.flatnonzero((x >= shown.low) & (x <= shown.high))
    changes: dict[str, Any] = {"x": x[kept]}
    for name, own in vars(layer).items():
        if name in _HEIGHTS:
            changes[name] = np.concatenate((own, gap, own, gap, own))[kept]
    moved = replace(layer, **changes)
    if isinstance(moved, Points) and moved.labels:
        return replace(moved, labels=tuple(moved.labels[place % layer.x.size] for place in kept))
    return moved


def _on_path(x: Floats, shown: Axis) -> Indices:
    """The places from the first step of a path that touches the range shown to the last."""
    touching = np.flatnonzero((np.maximum(x[:-1], x[1:]) > shown.low) & (np.minimum(x[:-1], x[1:]) < shown.high))
    return np.arange(touching[0], touching[-1] + 2) if touching.size else touching
