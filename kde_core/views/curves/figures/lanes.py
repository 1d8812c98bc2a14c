"""Ridgelines, violins and rainclouds: each group in a lane of one panel, with its median and quartiles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.figure import INK, Area, Axis, Layer, Line, Panel, Points, Segments
from kde_core.figure.layers import marks, visible
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.figures.subjects import subject_layers
from kde_core.wording import shortened

# For each arrangement, in lanes: the height of the tallest curve, where its box lies, and the room under the lowest.
_SHAPES = {"ridgeline": (1.35, 0.0, 0.15), "violin": (0.46, 0.0, 0.52), "raincloud": (0.52, -0.09, 0.46)}
_SUBJECTS = {"ridgeline": 0.17, "violin": -0.17, "raincloud": -0.3}  # Where their means lie, clear of the box.
_RAIN = (-0.4, -0.19)
_MOST_DROPS = 6000
_KEPT_LETTERS = 22  # At either end of a long name.
_GOLDEN = (5**0.5 - 1) / 2


def lane_panel(chart: Chart, drawn: Sequence[Sequence[Layer]], tops: Sequence[float], rules: Sequence[Layer]) -> Panel:
    """The first series on top. Each one's ``drawn`` layers are scaled so that its top fills its lane."""
    (height, box, room), layers, ticks = _SHAPES[chart.arrangement], list(rules), []
    for place, (series, own, top) in enumerate(zip(chart.series, drawn, tops, strict=True)):
        base = float(len(tops) - 1 - place)
        layers += [_moved(layer, base, height / top) for layer in own]
        if chart.arrangement == "violin":
            layers += [_moved(layer, base, -height / top) for layer in own if isinstance(layer, Line | Area)]
        if chart.arrangement == "raincloud" and series.values is not None:
            layers.append(_rain(chart, series, series.values, base))
        if series.quartiles is not None and not chart.trial_count:
            # Past a detection limit, the bar ends in the middle of that share's box, and a median has no dot.
            middles = [(start + end) / 2 for _, start, end, _ in series.boxes] or [0.0]
            quartiles = np.where(series.quartiles == np.inf, middles[-1], series.quartiles)
            quartiles = np.where(quartiles <= chart.axis.lowest, middles[0], quartiles)
            level = np.full(1, base + box)
            bar = _bar(chart, series, *quartiles[::2])
            layers.append(Line(bar, np.full(bar.size, base + box), width=3, color=INK, opacity=0.75))
            if quartiles[1] == series.quartiles[1]:
                layers.append(Points(quartiles[1:2], level, size=8, color=INK))
        name = shortened(series.name, _KEPT_LETTERS)
        ticks.append((base, f"{name} ({series.size})" if chart.grouped else series.size))
    if any(series.subjects for series in chart.series):
        layers += subject_layers(chart, [base + _SUBJECTS[chart.arrangement] for base, _ in ticks])
    labelled = any(isinstance(layer, Points) and layer.labels for layer in drawn[0])
    y = Axis(chart.y_label, -room, len(tops) - 1 + height + (0.3 if labelled else 0.08), ticks=tuple(ticks))
    return Panel(chart.x, y, tuple(layers))


def _bar(chart: Chart, series: Series, lower: float, upper: float) -> Floats:
    """The way from one quartile to the other. On a circle, it may lead through the end of the turn."""
    if not chart.axis.period or lower <= upper:
        return np.array([lower, upper])
    turn = series.dataset.boundary
    return np.array([lower, turn.high, np.nan, turn.low, upper])


def _moved(layer: Layer, base: float, factor: float) -> Layer:
    heights = {name: base + factor * value for name, value in vars(layer).items() if name in ("y", "low", "high")}
    return replace(layer, **heights) if isinstance(layer, Line | Area | Points | Segments) else layer


def _rain(chart: Chart, series: Series, values: Floats, base: float) -> Points:
    """A drop for each value. Of a crowd, evenly spaced ranks show its density and ``marks`` keeps its loners."""
    shown, most = values[visible(values, chart.x)], _MOST_DROPS // max(len(chart.series), 3)
    if len(shown) > most:
        shown = np.sort(np.append(shown[:: len(shown) // most + 1], marks(shown, chart.x, 100)))
    heights = base + _RAIN[0] + (_RAIN[1] - _RAIN[0]) * (np.arange(len(shown)) * _GOLDEN % 1)
    return Points(shown, heights, size=3.5 if len(shown) < 300 else 2.5, color=series.color, opacity=0.55)
