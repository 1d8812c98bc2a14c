"""What heat maps are made of: named rows, a colour scale, and no more cells than a screen can show."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.figure import Axis, ColorScale, Image, Panel
from kde_core.views.ranges import RangeSettings

LONGEST_NAME = 16  # Letters beside an axis.
MOST_NAMED_ROWS = 300  # More than any figure has room for. Those that would overlap are left out when it is drawn.
MOST_CELLS = 1_000_000  # In all panels: about the dots of a screen.
FEWEST_COLUMNS = 60
Z_RANGE = (4.0, 10.0)  # The scale ends within it: noise then stays pale, and a clear response never does.
SATURATED = 0.005  # The share of cells beyond the ends of the scale, lest one unit take all its range.


def row_axis(label: str, names: Sequence[str], ranges: RangeSettings | None = None) -> Axis:
    """Named rows from the top down. A typed vertical range counts them from 1 at the top."""
    count = len(names)
    first, last = 1, count
    if ranges and ranges.y_zoom:
        typed = ranges.ranged(Axis(label, 0, count + 1), "y")
        first, last = max(math.ceil(typed.low), 1), min(math.floor(typed.high), count)
    if first > last:
        raise InputError(f"Vertical range counts the rows from the top. Give two numbers from 1 to {count:,}.")
    rows = range(first - 1, last, math.ceil((last - first + 1) / MOST_NAMED_ROWS))
    ticks = tuple((count - 0.5 - row, names[row][:LONGEST_NAME]) for row in rows)
    return Axis(label, count - last, count - first + 1, ticks=ticks)


def within_ranges(panel: Panel, ranges: RangeSettings) -> Panel:
    """A panel with the ranges that were typed for its axes."""
    rows = next((layer.rows for layer in panel.layers if isinstance(layer, Image)), ())
    y = row_axis(panel.y.label, rows, ranges) if rows else ranges.ranged(panel.y, "y")
    return replace(panel, x=ranges.ranged(panel.x, "x"), y=y)


def heat_panel(values: Floats, names: Sequence[str], x: Axis, label: str, scale: ColorScale) -> Panel:
    """Named rows over the whole of an axis."""
    image = Image(values, (x.low, x.high), (len(names), 0), scale, tuple(names))
    return Panel(x, row_axis(label, names), (image,))


def tiling(count: int, most: int) -> tuple[int, int]:
    """The fewest tiers that hold this many panels with at ``most`` so many across, and how many then stand across.

    >>> tiling(24, 6), tiling(8, 6)
    ((4, 6), (2, 4))
    """
    tiers = math.ceil(count / most)
    return tiers, math.ceil(count / tiers)


def coarsened(values: Floats, columns: int) -> Floats:
    """At most that many columns along the last axis, each the mean of its neighbours.

    >>> coarsened(np.arange(6.0), 3)
    array([0.5, 2.5, 4.5])
    """
    rows = values.size // values.shape[-1]
    columns = min(columns, values.shape[-1], max(MOST_CELLS // rows, FEWEST_COLUMNS))
    edges = np.rint(np.linspace(0, values.shape[-1], columns + 1)).astype(np.intp)
    return np.asarray(np.add.reduceat(values, edges[:-1], axis=-1) / np.diff(edges))


def color_scale(label: str, values: Floats, *, diverging: bool = False) -> ColorScale:
    """A scale from 0, or around it, to a round number that holds nearly all values."""
    sizes = np.abs(values.ravel()[:: 2 * (values.size // 40_000) + 1])
    sizes = np.sort(sizes[np.isfinite(sizes)])
    top = float(sizes[int(len(sizes) * (1 - SATURATED))] or sizes[-1]) if len(sizes) else 0.0
    high = float(f"{np.clip(top, *Z_RANGE) if diverging else top:.2g}") or 1.0
    return ColorScale(label, -high if diverging else 0.0, high, diverging)
