"""The data themselves beside a curve: a rug of values, or a raster of trials."""

import numpy as np

from kde_core.arrays import subset
from kde_core.figure import INK, MUTED, Axis, Layer, Panel, Rule, Segments
from kde_core.figure.layers import COLUMNS, rug
from kde_core.views.curves.chart import Chart

MOST_EVENTS = 6000


def rug_panel(chart: Chart) -> Panel | None:
    """A strip of strokes for each series, the first on top."""
    lanes = [(series.values, series.color) for series in reversed(chart.series) if series.values is not None]
    columns = max(COLUMNS // max(len(lanes) // 2, 1), 100)
    layers = [rug(x, chart.axis, lane, columns=columns, color=color) for lane, (x, color) in enumerate(lanes)]
    return Panel(chart.axis, Axis("", 0, len(lanes), ticks=()), tuple(layers)) if lanes else None


def stimulus_marks(chart: Chart, labelled: bool = False) -> list[Layer]:
    """A line at each stimulus time; at 0 if none is given and the window spans it."""
    if chart.stimulus is None:
        return []
    start, stop = chart.axis.limits or (0, 0)
    times = chart.stimulus or ([0.0] if start < 0 < stop else [])
    shown = [time for time in times if chart.axis.low <= time <= chart.axis.high][:100]
    return [Rule("x", time, "Stimulus" if labelled and time == shown[0] else "", color=MUTED) for time in shown]


def raster_panel(chart: Chart) -> tuple[Panel, str] | None:
    """A row for each trial, the first on top, with a sentence if not every event could be drawn."""
    blocks = [(series.trials, series.color) for series in chart.series if series.trials is not None]
    if not blocks:
        return None
    axis, total = chart.axis, sum(len(trials) for trials, _ in blocks)
    times = [np.concatenate([np.empty(0), *trials]) for trials, _ in blocks]
    inside = [np.flatnonzero((block >= axis.low) & (block <= axis.high)) for block in times]
    count = sum(map(len, inside))
    share = min(MOST_EVENTS / max(count, 1), 1)
    height = 0.8 if total <= 60 else 1 + 2 * (total // 300)
    layers: list[Layer] = []
    top = total
    for (trials, color), block, indices in zip(blocks, times, inside, strict=True):
        kept = indices[subset(len(indices), round(share * len(indices)))]
        middle = top - 0.5 - np.searchsorted(np.cumsum([len(trial) for trial in trials]), kept, side="right")
        color = color if chart.grouped else INK
        layers.append(Segments(block[kept], middle - height / 2, middle + height / 2, color=color, opacity=0.85))
        top -= len(trials)
    ticks = tuple({total - 0.5: "1", 0.5: f"{total:,}"}.items())
    panel = Panel(axis, Axis("Trial", 0, total, ticks=ticks), (*layers, *stimulus_marks(chart)))
    thinned = f"The raster shows a random {MOST_EVENTS:,} of the {count:,} events in view; the curve uses them all."
    return panel, thinned if share < 1 else ""
