"""Layers made from arrays of any size, thinned to the points that draw the same picture, and axes that hold them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.axis import DataAxis
from kde_core.figure.model import Area, Axis, Layer, Line, Points, Segments

COLUMNS = 900
_EVEN = DataAxis()
_SWINGS = 50  # Times its own height.
_CROWDED = 100  # Points in a column, from which a call for each column is quicker than passes over all.


def position(values: Floats, axis: Axis) -> Floats:
    """Where values lie along an axis: 0 at its low end, 1 at its high end."""
    scale, low, high = _straightened(axis)
    return (scale.to_analysis(values) - low) / (high - low)


def at_positions(positions: Floats, axis: Axis) -> Floats:
    """The values at these shares of an axis, which undoes ``position``."""
    scale, low, high = _straightened(axis)
    return scale.from_analysis(low + (high - low) * positions)


def _straightened(axis: Axis) -> tuple[DataAxis, float, float]:
    """The map after which an axis is evenly spaced, and its two ends there."""
    if (scale := axis.scale) is None:
        return _EVEN, axis.low, axis.high
    low, high = scale.to_analysis(np.array([axis.low, axis.high])).tolist()
    return scale, low, high


def spaced(axis: Axis, count: int) -> Floats:
    """Values that lie evenly along an axis."""
    # As np.linspace and np.geomspace, whose overhead would be most of the time of a figure with many panels.
    inner = at_positions(np.arange(1, count - 1) / (count - 1), axis)
    return np.concatenate(([axis.low], inner, [axis.high]))


def visible(x: Floats, axis: Axis, margin: int = 0) -> slice:
    """The part of ascending ``x`` on the axis, with ``margin`` more points on either side."""
    start, stop = int(x.searchsorted(axis.low)), int(x.searchsorted(axis.high, "right"))
    return slice(max(start - margin, 0), min(stop + margin, len(x)))


def outline(x: Floats, y: Floats, axis: Axis, columns: int = COLUMNS) -> Indices:
    """Indices of the points that draw a curve: in each pixel column its ends, its lowest and its highest.

    >>> x = np.linspace(0, 1, 100_001)
    >>> kept = outline(x, 1.0 * (x == 0.5), Axis("", 0, 1))
    >>> len(kept) < 2000, 50_000 in kept
    (True, True)
    """
    part = visible(x, axis, margin=1)
    if part.stop - part.start <= 2 * columns:
        return np.arange(part.start, part.stop)
    heights = y[part]
    edges = distinct_values(np.append(x[part].searchsorted(spaced(axis, columns + 1)), (0, len(heights))))
    starts, sizes = edges[:-1], edges[1:] - edges[:-1]
    kept = [starts, edges[1:] - 1]
    if len(heights) > _CROWDED * len(starts) and not np.isnan(heights.sum()):
        pieces = [heights[start:stop] for start, stop in pairwise(edges.tolist())]
        kept += [starts + [piece.argmin() for piece in pieces], starts + [piece.argmax() for piece in pieces]]
    else:
        for extreme in (np.fmin, np.fmax):
            (hits,) = (heights == extreme.reduceat(heights, starts).repeat(sizes)).nonzero()
            kept.append(hits.take(hits.searchsorted(starts), mode="clip") if len(hits) else starts)
    return np.asarray(part.start + distinct_values(np.concatenate(kept)))


def marks(x: Floats, axis: Axis, columns: int = COLUMNS) -> Floats:
    """The visible values of ascending ``x``; of a crowd, one in each pixel column, so that no loner is lost."""
    shown = x[visible(x, axis)]
    if len(shown) <= columns:
        return shown
    firsts = np.minimum(shown.searchsorted(spaced(axis, columns + 1)), len(shown) - 1)
    return np.asarray(shown[distinct_values(firsts)])


def curve_line(x: Floats, y: Floats, axis: Axis, columns: int = COLUMNS, **style: Any) -> Line:
    """The visible part of a curve over ascending ``x``, thinned."""
    kept = outline(x, y, axis, columns)
    line = Line(x[kept], y[kept], **style)
    return replace(line, width=1.0) if is_comb(line) else line


def is_comb(line: Line) -> bool:
    """Whether it swings so often that a thick stroke would blot it, and take a browser longer than the estimate."""
    return len(line.y) > COLUMNS and bool(np.abs(np.diff(line.y)).sum() > _SWINGS * np.ptp(line.y))


def curve_band(x: Floats, low: Floats, high: Floats, axis: Axis, columns: int = COLUMNS, **style: Any) -> Area:
    """The visible part of a band over ascending ``x``, thinned."""
    kept = distinct_values(np.append(outline(x, low, axis, columns // 2), outline(x, high, axis, columns // 2)))
    return Area(x[kept], low[kept], high[kept], **{"opacity": 0.22, **style})


def bars(edges: Floats, heights: Floats, axis: Axis, columns: int = COLUMNS, **style: Any) -> Area:
    """The visible part of a histogram, thinned."""
    part = visible(edges, axis, margin=1)
    x = np.repeat(edges[part], 2)[1:-1]
    high = np.repeat(heights[part.start : max(part.stop - 1, 0)], 2)
    kept = outline(x, high, axis, columns) if len(x) > 2 * columns else np.arange(len(x))
    return Area(x[kept], np.zeros(len(kept)), high[kept], **{"opacity": 0.3, **style})


def rug(x: Floats, axis: Axis, lane: float = 0, height: float = 1, columns: int = COLUMNS, **style: Any) -> Segments:
    """Strokes at the visible values of ascending ``x``, within the strip from ``lane`` to ``lane + height``."""
    shown = marks(x, axis, columns)
    low = np.full(len(shown), lane + 0.12 * height)
    return Segments(shown, low, low + 0.76 * height, **{"opacity": 0.55, **style})


def fitted_axis(label: str, layers: Iterable[Layer], zero: bool = True, headroom: float = 0.08) -> Axis:
    """A linear vertical axis that holds the layers, and 0 if ``zero``.

    >>> fitted_axis("Density", [Line(np.array([0.0, 1.0]), np.array([2.0, 5.0]))])
    Axis(label='Density', low=0.0, high=5.4, log=False, ticks=None, limits=None, data=None)
    """
    parts = [np.zeros(int(zero))]
    for layer in layers:
        if isinstance(layer, Line | Points):
            parts.append(layer.y)
        elif isinstance(layer, Area | Segments):
            parts += [layer.low, layer.high]
    values = np.concatenate(parts)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    span = high - low or abs(high) or 1 / headroom
    return Axis(label, low if low == 0 else low - 0.06 * span, high + headroom * span)
