"""Heat maps of a population: for each condition its units by time, over their mean."""

from kde_core.axis import axis_title
from kde_core.errors import InputError
from kde_core.figure import INK, MUTED, Axis, Figure, Layer, Panel, Rule
from kde_core.figure.layers import COLUMNS, curve_band, curve_line, fitted_axis
from kde_core.reading.cells.words import titled
from kde_core.recordings.population import Population
from kde_core.recordings.population.overview import Ordering
from kde_core.views.population.heat_maps import coarsened, color_scale, heat_panel, row_axis, tiling
from kde_core.views.ranges import RangeSettings
from kde_core.wording import count_of, number

MOST_ACROSS = 6
FEWEST_FOR_BAND = 3  # With two units it reaches 13 standard errors, which would leave the mean a flat line.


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


def population_figure(
    population: Population,
    ordering: Ordering,
    *,
    z_scores: bool,
    unit: str = "s",
    rate_unit: str = "spikes/s",
    ranges: RangeSettings | None = None,
    condition_label: str = "Condition",
) -> Figure:
    """The conditions side by side, in several tiers if they are many. All share one scale, and one order of rows."""
    conditions, whole = population.conditions, time_axis(population, unit)
    x = ranges.ranged(whole, "x") if ranges else whole
    tiers, across = tiling(len(conditions), MOST_ACROSS)
    names = [str(population.units[index]) for index in ordering.order]
    magnified = max((whole.high - whole.low) / (x.high - x.low), 1)
    values = coarsened(ordering.z_scores if z_scores else ordering.rates, int(magnified * COLUMNS) // across)
    scale = color_scale("Z-score" if z_scores else axis_title("Rate", rate_unit), values, diverging=z_scores)
    mean, columns = population.mean(z_scores=z_scores, level=0.95), 200 // tiers
    banded = len(names) >= FEWEST_FOR_BAND
    curves: list[list[Layer]] = [[curve_line(mean.x, y, x, columns, color=INK, width=1.5)] for y in mean.y]
    for layers, low, high in zip(curves, mean.low, mean.high, strict=True) if banded else ():
        layers.insert(0, curve_band(mean.x, low, high, x, columns, color=INK))
    mean_axis = fitted_axis("Mean z" if z_scores else "Mean rate", [layer for own in curves for layer in own])
    rows = row_axis("Unit", names, ranges)
    # In several tiers the panels are too small for the label.
    titles = [titled(condition_label, each) if tiers == 1 else each for each in conditions]
    panels = []
    for index in range(len(conditions)):
        tier, column = divmod(index, across)
        (image,) = heat_panel(values[:, index], names, whole, "", scale).layers
        title = titles[index] if len(conditions) > 1 else ""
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
