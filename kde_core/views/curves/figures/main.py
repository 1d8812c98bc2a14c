"""The main figure of a density, a rate or a histogram."""

from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.curves.bands import coverage
from kde_core.curves.curve import Curve
from kde_core.curves.groups import Difference
from kde_core.figure import INK, MUTED, Area, Axis, Figure, Layer, Line, Panel, Points, Rule, Segments
from kde_core.figure.layers import (
    COLUMNS,
    at_positions,
    bars,
    curve_band,
    curve_line,
    fitted_axis,
    is_comb,
    marks,
    position,
    rug,
    spaced,
    visible,
)
from kde_core.views.curves.chart import MOST_OVERLAID, Chart, Series
from kde_core.views.curves.figures.events import raster_panel, rug_panel, stimulus_marks
from kde_core.views.curves.figures.lanes import lane_panel
from kde_core.views.curves.figures.levels import difference_layers, level_axis, level_layers
from kde_core.views.curves.figures.stretches import MOST_CONDITIONS, stretch_panel
from kde_core.views.curves.figures.turning import turned
from kde_core.views.curves.settings import LANES
from kde_core.wording import listing, number

MOST_MARKED_PEAKS = 8
MOST_LABELLED = 6
MOST_FILLED = 8
LABEL_WIDTH = 0.055
_MOST_LIMITS = 100
_HALF_A_LETTER = 0.007  # Of the axis, in a figure 160 mm wide.


def main_figure(chart: Chart, one_panel: bool = False) -> Figure:
    """From the top: the raster, the curves on one panel or one each, the rug, the findings, and the difference.

    With ``one_panel`` the rug goes under the curves' zero line, so that a script has a single set of axes to label.
    """
    rows: list[tuple[Panel, float]] = []
    summary = _summary(chart)
    if raster := raster_panel(chart):
        rows.append((raster, 0.6 if len(raster.y.ticks or ()) > 1 else 0.12))
    if chart.arrangement in LANES:
        main = len(rows)
        drawn = [_layers(chart, series, "") for series in chart.series]
        panel = lane_panel(chart, drawn, _tops(chart, drawn, 0.01), stimulus_marks(chart))
        rows.append((panel, max((0.13 if chart.arrangement == "ridgeline" else 0.2) * len(drawn), 1)))
    elif chart.apart:
        main = len(rows) + (len(chart.series) - 1) // 2
        rows += [(panel, max(1.2 / len(chart.series), 0.2)) for panel in _stack(chart)]
    else:
        main = len(rows)
        rows.append((_overlay(chart), 1))
        strip = rug_panel(chart)
        if strip and one_panel:
            rows[-1] = _with_rug_inside(rows[-1][0], strip), 1
        elif strip:
            rows.append((strip, min(0.02 + 0.045 * len(chart.series), 0.4)))
    if strip := stretch_panel(chart):
        rows.append((strip, 0.1 * len(strip.y.ticks or ())))
    if (comparison := chart.findings.comparison) and comparison.intervals and len(chart.series) <= MOST_CONDITIONS:
        other = "the other" if len(comparison.names) == 2 else "some other"
        summary += f" A bar marks where a {chart.quantity.group} exceeds {other} over that stretch as a whole."
    if chart.difference is not None:
        rows.append((_difference(chart, chart.difference), 0.5))
        summary += f" The limits of the difference are {coverage(chart.difference)}, and judge each point by itself."
    heights = tuple(height for _, height in rows)
    axis = level_axis(chart)
    panels = tuple(replace(panel, x=axis, row=row) for row, (panel, _) in enumerate(rows))
    aspect = round(0.2 + 0.33 * sum(heights), 3)
    heading = "Shares" if chart.shares else chart.quantity.heading
    return turned(chart, Figure("main", heading, summary, panels, rows=heights, aspect=aspect, main=main))


def difference_figure(chart: Chart, difference: Difference) -> Figure:
    """The difference of the chart's two curves, on its own."""
    panel = replace(_difference(chart, difference), x=level_axis(chart))
    return Figure("main", "Difference", f"The limits of the difference are {coverage(difference)}.", (panel,))


def _overlay(chart: Chart) -> Panel:
    layers = [layer for series in chart.series for layer in _layers(chart, series, chart.legend(series))]
    layers.sort(key=lambda layer: layer.opacity == 1)  # every curve lies over every band
    y = fitted_axis(chart.y_label, layers, headroom=0.14 if any(isinstance(x, Points) for x in layers) else 0.08)
    return Panel(chart.x, chart.settings.ranged(y, "y"), (*stimulus_marks(chart, labelled=True), *layers))


def _with_rug_inside(panel: Panel, strip: Panel) -> Panel:
    depth = 0.06 * panel.y.high
    lane = depth / strip.y.high
    rugs = [layer for layer in strip.layers if isinstance(layer, Segments)]
    moved = [replace(layer, low=layer.low * lane - depth, high=layer.high * lane - depth) for layer in rugs]
    return replace(panel, y=replace(panel.y, low=-depth), layers=(*panel.layers, *moved))


def _tops(chart: Chart, drawn: list[list[Layer]], headroom: float) -> list[float]:
    """The top of each series' scale. They are there to be compared, so by default all have the same."""
    tops = [fitted_axis("", layers, headroom=headroom).high for layers in drawn]
    tallest = max((top for top, series in zip(tops, chart.series, strict=True) if series.n), default=1.0)
    tops = tops if chart.settings.own_scales else [tallest] * len(tops)
    return [chart.settings.ranged(Axis("", 0, top), "y").high for top in tops]


def _stack(chart: Chart) -> list[Panel]:
    """Panels with the rug under the zero line."""
    drawn = [_layers(chart, series, "") for series in chart.series]
    tops = _tops(chart, drawn, 0.45 if chart.settings.peaks or chart.shares else 0.2)
    panels = []
    for index, (series, layers, top) in enumerate(zip(chart.series, drawn, tops, strict=True)):
        strip = 0.0 if series.values is None else 0.16 * top
        if series.values is not None:
            layers.append(rug(series.values, chart.x, -strip, strip, _columns(chart), color=series.color))
        tick = float(f"{0.6 * top:.1g}")
        ticks = ((0.0, "0"), (tick, number(tick))) if len(tops) <= MOST_OVERLAID else ((tick, number(tick)),)
        label = chart.y_label if index == (len(tops) - 1) // 2 else ""
        y = Axis(label, -strip, top, ticks=ticks if strip or len(tops) > 3 else None)
        y = chart.settings.ranged(y, "y")
        y = replace(y, low=y.low or -strip)
        panels.append(Panel(chart.x, y, (*stimulus_marks(chart), *layers), title=chart.legend(series)))
    return panels


def _columns(chart: Chart) -> int:
    return max(COLUMNS // max(len(chart.series) // 4, 1), 100)


def _layers(chart: Chart, series: Series, name: str) -> list[Layer]:
    """One series, from back to front. Alone, its parts are named in the legend; among others, its group is."""
    axis, columns, scale, curve, alone = chart.x, _columns(chart), series.scale, series.curve, not chart.grouped
    if series.shares:
        return level_layers(chart, series, series.shares, name)
    layers: list[Layer] = []
    if series.histogram is not None:
        title = name if curve is None else chart.quantity.binned if alone else ""
        color = MUTED if alone and curve else series.color
        style = {"name": title, "color": color, "opacity": (0.3 if alone else 0.15) if curve else 0.55}
        layers.append(bars(series.histogram.edges, series.histogram.heights * scale, axis, columns, **style))
    if curve is None:
        return layers
    y, in_lane = curve.y * scale, chart.arrangement in LANES
    if series.band is not None:
        title = f"{100 * series.band.level:g}% {coverage(series.band)} band" if alone else name
        low, high = series.band.low * scale, series.band.high * scale
        layers.append(curve_band(curve.x, low, high, axis, columns, name=title, color=series.color))
    line = curve_line(curve.x, y, axis, columns, name=name, color=series.color, width=1.5 if chart.apart else 2)
    line = line if chart.apart else replace(line, **chart.pen(series))
    if not layers and not is_comb(line) and (alone or in_lane or (chart.apart and len(chart.series) <= MOST_FILLED)):
        style = {"color": series.color, "opacity": 0.35 if in_lane else 0.12}
        layers.append(curve_band(line.x, 0 * line.y, line.y, axis, 2 * COLUMNS, **style))
    if series.truth is not None:
        x = spaced(axis, COLUMNS)
        layers.append(curve_line(x, series.truth(x), axis, name="Truth", color=INK, dash="dotted", width=1.25))
    if series.fixed is not None and series.varying and chart.settings.fixed:
        layers += _fixed(chart, series, series.fixed)
    if alone and any(layer.name for layer in layers):
        method = curve.selection.method.capitalize() if curve.selection and series.varying else "Kernel estimate"
        line = replace(line, name=method)
    return [
        *layers,
        line,
        *_point_masses(chart, series, curve, float(line.y.max(initial=0))),
        *_censored(chart, series),
        *_inner_limits(chart, series, curve),
        *_peaks(chart, series),
    ]


def _fixed(chart: Chart, series: Series, fixed: Curve) -> list[Layer]:
    """A dashed curve. Among groups it has its group's colour, and a grey key in the legend stands for all."""
    line = curve_line(fixed.x, fixed.y * series.scale, chart.x, _columns(chart), dash="dashed", width=1.25)
    if not chart.grouped:
        return [replace(line, name="Fixed bandwidth", color=series.color + 1)]
    key = replace(line, x=line.x[:0], y=line.y[:0], name="Fixed bandwidth", color=MUTED)
    return [key, replace(line, color=series.color, opacity=0.8)]


def _point_masses(chart: Chart, series: Series, curve: Curve, height: float) -> list[Layer]:
    """A stem for each point mass. It has no height on a density's scale, so its label gives its share."""
    masses = [mass for mass in curve.point_masses if chart.x.low <= mass.value <= chart.x.high]
    if not masses:
        return []
    x, top = np.array([mass.value for mass in masses]), np.full(len(masses), height or 1.0)
    labels = tuple(f"{number(100 * mass.observed, 2)}% at {chart.position(series, mass.value, 6)}" for mass in masses)
    return [
        Segments(x, 0 * top, top, width=1.5, color=series.color),
        Points(x, top, marker="diamond", labels=labels, name="Point mass", color=series.color),
    ]


def _censored(chart: Chart, series: Series) -> list[Layer]:
    """A dashed box for each share beyond a limit, since nothing is known of its shape."""
    layers: list[Layer] = []
    for each, start, end, height in series.boxes:
        x, y = np.repeat([start, end], 2), np.array([0, height, height, 0]) * series.scale
        text, axis = f"{number(100 * each.share, 2)}% {each.text}", chart.x
        # The label is centred, so it moves inwards where the box stands at the end of the axis.
        middle, room = position(np.array([start, end]), axis).mean(keepdims=True), _HALF_A_LETTER * len(text)
        middle = middle.clip(room, 1 - room) if 0 <= middle <= 1 else middle
        layers += [
            Area(x, 0 * y, y, color=series.color, opacity=0.12),
            Line(x, y, color=series.color, dash="dashed", width=1.25),
            Points(at_positions(middle, axis), y[1:2], size=0, labels=(text,), color=series.color),
        ]
    return layers


def _inner_limits(chart: Chart, series: Series, curve: Curve) -> list[Layer]:
    """A mark on the zero line for each detection limit that has no box, since the curve goes on past it."""
    if not (limits := series.dataset.rows.limits).size:
        return []
    inner = limits[~np.isin(limits, [each.limit for each in curve.censored])]
    shown = marks(inner, chart.x, _MOST_LIMITS)
    return (
        [Points(shown, 0 * shown, marker="triangle", name="Detection limit", color=series.color)] if shown.size else []
    )


def _peaks(chart: Chart, series: Series) -> list[Layer]:
    """The most prominent peaks in view, each with its position where there is room for it."""
    shown = [peak for peak in series.peaks if chart.x.low <= peak.position <= chart.x.high]
    shown = sorted(shown, key=lambda peak: -peak.prominence)[:MOST_MARKED_PEAKS]
    shown = [peak for peak in shown if peak.prominence >= 0.05 * shown[0].prominence]
    x, y = np.array([[peak.position, peak.height * series.scale] for peak in shown]).reshape(-1, 2).T
    labels, taken = [], [-1.0]
    crowded = chart.arrangement in LANES and len(chart.series) > MOST_LABELLED
    for peak, place in zip(shown, position(x, chart.x), strict=True):
        room = not crowded and np.abs(place - taken).min() > LABEL_WIDTH * (2.5 if chart.axis.written_as else 1)
        labels.append(chart.position(series, peak.position) if room else "")
        taken += [place] if room else []
    return [Points(x, y, size=5, labels=tuple(labels), color=series.color)] if shown else []


def _difference(chart: Chart, difference: Difference) -> Panel:
    scale = chart.series[0].scale
    layers = (
        difference_layers(difference)
        if chart.shares
        else [
            curve_band(difference.x, difference.low * scale, difference.high * scale, chart.x, color=MUTED),
            curve_line(difference.x, difference.y * scale, chart.x, color=INK, width=1.5),
        ]
    )
    title = " \N{MINUS SIGN} ".join(difference.names) + f" ({100 * difference.level:g}% limits)"
    rules = (Rule("y", 0, color=MUTED, dash="dotted"), *stimulus_marks(chart))
    return Panel(chart.x, fitted_axis("Difference", layers), (*rules, *layers), title=title, title_at="above")


def _summary(chart: Chart) -> str:
    axis, tops = chart.x, []

    def add(series: Series, height: str, place: float) -> None:
        whose = f" for {series.name}" if chart.grouped else ""
        tops.append(f"{height} at {chart.position(series, place)}{whose}")

    for series, scale in chart.shares:
        add(series, f"{scale.shares.max() * series.scale:.0%}", float(scale.x[scale.shares.argmax()]))
    for series, curve in chart.curves:
        part = visible(curve.x, axis)
        if (heights := curve.y[part]).any():
            add(series, number(float(heights.max()) * series.scale, 3), _summit(curve.x[part], heights, axis))
    ends = chart.ends(axis.low, axis.high, 3)
    spacing = chart.axis.spacing and f" on {chart.axis.spacing}"
    extent = "around the circle" if chart.passes_turn else f"from {ends[0]} to {ends[1]}"
    what = f"{chart.y_label} against {axis.label}, {extent}{spacing}."
    if chart.by_size and not chart.shares:
        what += f" Each curve's area is its {chart.quantity.group}'s share of the values."
    return f"{what} The highest point is {listing(tops, 4)}." if tops else what


def _summit(x: Floats, y: Floats, axis: Axis) -> float:
    """Where the slope around the highest node passes through 0, so that the caption agrees with the peaks."""
    if (top := int(y.argmax())) in (0, y.size - 1):
        return float(x[top])
    x, y = position(x[top - 1 : top + 2], axis), y[top - 1 : top + 2]
    return float(at_positions(np.array(np.interp(0, -np.diff(y) * np.diff(x)[::-1], (x[1:] + x[:-1]) / 2)), axis))
