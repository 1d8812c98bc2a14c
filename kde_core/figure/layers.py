"""Layers made from arrays of any size, and axes that hold them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.figure.model import Area, Axis, Layer, Line, Points, Segments
from kde_core.figure.thinning import COLUMNS, marks, merged, outline, visible


def curve_line(x: Floats, y: Floats, axis: Axis, columns: int = COLUMNS, **style: Any) -> Line:
    """The visible part of a curve over ascending ``x``, thinned."""
    kept = outline(x, y, axis, columns)
    return Line(x[kept], y[kept], **style)


def curve_band(x: Floats, low: Floats, high: Floats, axis: Axis, columns: int = COLUMNS, **style: Any) -> Area:
    """The visible part of a band over ascending ``x``, thinned."""
    kept = merged(outline(x, low, axis, columns // 2), outline(x, high, axis, columns // 2))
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
    Axis(label='Density', low=0.0, high=5.4, log=False, ticks=None, limits=None)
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
