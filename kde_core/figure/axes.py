"""Figures among a script's own Matplotlib work: in its colours, and beside what its axes already hold."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like

from kde_core.errors import InputError
from kde_core.figure import matplotlib as drawing
from kde_core.figure.model import Area, Axis, Figure, Line, Panel
from kde_core.figure.palette import Palette


def on_new_figure(figure: Figure, color: Any, label: Any) -> Axes:
    """Draw every panel on a new pyplot figure, and return the main one's axes."""
    from matplotlib import pyplot

    main, count = _labelled(figure.panels[figure.main], label), _color_count(figure)
    figure = replace(figure, panels=(*figure.panels[: figure.main], main, *figure.panels[figure.main + 1 :]))
    usual = list(islice(cycle(mpl.rcParams["axes.prop_cycle"].by_key().get("color", ["black"])), count))
    palette = _palette(usual if color is None else color)
    axes = drawing.fill(pyplot.figure(figsize=(7, 7 * figure.aspect)), figure, palette)[figure.main]
    if color is None:
        _next_colors(axes, count)
    return axes


def on_axes(axes: Axes, figure: Figure, color: Any, label: Any) -> Axes:
    """Add the main panel to some axes. Their ranges only grow, and their labels and legend entries stay."""
    panel = _labelled(figure.panels[figure.main], label)
    if axes.has_data():
        panel = replace(panel, x=_grown(panel.x, axes.get_xlim()), y=_grown(panel.y, axes.get_ylim()))
    x, y = (
        replace(panel.x, label=axes.get_xlabel() or panel.x.label),
        replace(panel.y, label=axes.get_ylabel() or panel.y.label),
    )
    palette = _palette(_next_colors(axes, _color_count(figure)) if color is None else color)
    entries = drawing.draw_panel(axes, replace(panel, x=x, y=y), palette)
    if entries:
        handles, names = axes.get_legend_handles_labels()
        drawing.legend(axes, dict(zip(names, handles, strict=True)) | entries)
    drawing.color_bar([axes], [panel])
    axes.set_autoscale_on(True)  # Whatever the script adds next is not cropped either.
    return axes


def on_polar_axes(axes: Axes, panel: Panel, color: Any, label: Any) -> Axes:
    """Add a panel's lines to polar axes, whose direction and marks stay the script's own."""
    lines = [layer for layer in _labelled(panel, label).layers if isinstance(layer, Line)]
    colors = _palette(_next_colors(axes, len(lines)) if color is None else color).series
    for line, own in zip(lines, cycle(colors)):
        axes.plot(line.x, line.y, color=own, label=line.name or None)
    axes.set_ylim(bottom=0, auto=None)
    return axes


def _grown(axis: Axis, limits: tuple[float, float]) -> Axis:
    ends = [axis.low, axis.high, *(end for end in limits if end > 0 or not axis.log)]
    low, high = min(ends), max(ends)
    ticks = axis.data and axis.data.ticks(low, high)
    return replace(axis, low=low, high=high, ticks=ticks or axis.ticks)


def _color_count(figure: Figure) -> int:
    return 1 + max([0, *(layer.color for panel in figure.panels for layer in panel.layers)])


def _next_colors(axes: Axes, count: int) -> list[Any]:
    """Colours that the axes' cycle gives, and then does not give again."""
    lines = [axes.plot([], [])[0] for _ in range(count)]
    for line in lines:
        line.remove()
    return [line.get_color() for line in lines]


def _palette(color: Any) -> Palette:
    colors = [color] if is_color_like(color) or not isinstance(color, Sequence) else list(color)
    if not colors or not all(map(is_color_like, colors)):
        raise InputError(
            f"Give color as one of Matplotlib's colours, or a list with one for each group; not {color!r}."
        )
    return drawing.PAPER._replace(series=tuple(colors))


def _labelled(panel: Panel, label: Any) -> Panel:
    """The panel with these names for its series, each on its curve or else on its bars."""
    layers = list(panel.layers)
    for color, name in enumerate([] if label is None else label if isinstance(label, list | tuple) else [label]):
        own = [place for place, layer in enumerate(layers) if layer.color == color]
        lines = [place for place in own if isinstance(line := layers[place], Line) and line.dash != "dashed"]
        named = (lines or [place for place in own if isinstance(layers[place], Area)] or own)[:1]
        for place in own:
            layers[place] = replace(layers[place], name=str(name) if place in named else "")
    return replace(panel, layers=tuple(layers))
