"""Heat maps of a population: for each condition its units by time, over their mean."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import axis_title
from kde_core.errors import InputError
from kde_core.figure import INK, MUTED, Axis, ColorScale, Figure, Image, Layer, Panel, Rule
from kde_core.figure.layers import COLUMNS, curve_band, curve_line, fitted_axis
from kde_core.recordings.population import Population
from kde_core.recordings.population.overview import Ordering
from kde_core.recordings.tuning.curve import TuningCurve
from kde_core.views.population.tuning import tuning_figure
from kde_core.wording import count_of, number

MOST_ACROSS = 6
MOST_NAMED_ROWS = 12
MOST_CELLS = 1_000_000  # In all panels: about the dots of a screen.
FEWEST_COLUMNS = 60
FEWEST_FOR_BAND = 3  # With two units it reaches 13 standard errors, which would leave the mean a flat line.
Z_RANGE = (4.0, 10.0)  # The scale ends within it: noise then stays pale, and a clear response never does.
SATURATED = 0.005  # The share of cells beyond the ends of the scale, lest one unit take all its range.


def result_figure(result: object) -> Figure | None:
    """The figure of a population or of a tuning curve."""
    if isinstance(result, Population):
        return population_figure(result, rows_in_order(result, "latency"), z_scores=True)
    return tuning_figure(result) if isinstance(result, TuningCurve) else None


def rows_in_order(population: Population, by: str) -> Ordering:
    """The rows as asked, or as given if there are no trials to spare for sorting. The caption says which."""
    try:
        return population.ordered(by)
    except InputError:
        if by == "depth":
            raise
        return population.ordered("unit")


def time_axis(population: Population, unit: str = "s") -> Axis:
    """The window."""
    return Axis(axis_title("Time from onset", unit), *population.window)


def onset_rule(axis: Axis) -> list[Layer]:
    """A line at time 0, if it is in view."""
    return [Rule("x", 0, color=MUTED)] if axis.low < 0 < axis.high else []


def row_axis(label: str, names: Sequence[str], most: int = MOST_NAMED_ROWS) -> Axis:
    """Rows from the top down: a few by name, and more by count."""
    count = len(names)
    ticks = enumerate(name[:16] for name in names) if count <= most else {0: "1", count - 1: f"{count:,}"}.items()
    return Axis(label, 0, count, ticks=tuple((count - 0.5 - row, text) for row, text in ticks))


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


def population_figure(
    population: Population, ordering: Ordering, *, z_scores: bool, unit: str = "s", rate_unit: str = "spikes/s"
) -> Figure:
    """The conditions side by side, in several tiers if they are many. All share one scale, and one order of rows."""
    conditions, x = population.conditions, time_axis(population, unit)
    tiers, across = tiling(len(conditions), MOST_ACROSS)
    names = [str(population.units[index]) for index in ordering.order]
    values = coarsened(ordering.z_scores if z_scores else ordering.rates, COLUMNS // across)
    scale = color_scale("Z-score" if z_scores else axis_title("Rate", rate_unit), values, diverging=z_scores)
    mean, columns = population.mean(z_scores=z_scores, level=0.95), 200 // tiers
    banded = len(names) >= FEWEST_FOR_BAND
    curves: list[list[Layer]] = [[curve_line(mean.x, y, x, columns, color=INK, width=1.5)] for y in mean.y]
    for layers, low, high in zip(curves, mean.low, mean.high, strict=True) if banded else ():
        layers.insert(0, curve_band(mean.x, low, high, x, columns, color=INK))
    mean_axis = fitted_axis("Mean z" if z_scores else "Mean rate", [layer for own in curves for layer in own])
    rows = row_axis("Unit", names, MOST_NAMED_ROWS // tiers)
    if tiers > 1 and len(names) > MOST_NAMED_ROWS // tiers:
        rows = replace(rows, ticks=())
    panels = []
    for index, condition in enumerate(conditions):
        tier, column = divmod(index, across)
        (image,) = heat_panel(values[:, index], names, x, "", scale).layers
        title = condition if len(conditions) > 1 else ""
        panels.append(Panel(x, rows, (image, *onset_rule(x)), 2 * tier, column, title, "above"))
        panels.append(Panel(x, mean_axis, (*onset_rule(x), *curves[index]), 2 * tier + 1, column))
    what = "Z-scores" if z_scores else "Rates"
    summary = (
        f"{what} of {count_of(len(names), 'unit')}, one in each row; colours end at {number(scale.high)}. "
        f"{ordering.caption} Below: the mean over all trials and units, "
        + ("with its pointwise 95% band across units." if banded else "which are too few for a band across units.")
    )
    heading, aspect = f"{what} by unit", 0.3 + 0.25 * tiers
    shares = (1.0, 0.35 if tiers == 1 else 0.5) * tiers
    return Figure("main", heading, summary, tuple(panels), rows=shares, columns=(1.0,) * across, aspect=aspect)
