"""Evoked rates against the conditions: a curve with error bars, the same around a circle, or a grid."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import axis_title
from kde_core.axis.circles import Circle
from kde_core.figure import MUTED, Axis, ColorScale, Figure, Image, Layer, Line, Panel, Points, Regions, Rule, Segments
from kde_core.figure.layers import fitted_axis
from kde_core.recordings.population import Population
from kde_core.recordings.population.conditions import ConditionTuning
from kde_core.recordings.recording import ordered_levels
from kde_core.views.curves.figures.circle import dial_layers, dial_panel
from kde_core.views.population.heat_maps import LONGEST_NAME, color_scale, heat_panel, row_axis
from kde_core.wording import number

MOST_CURVES = 6  # As many as there are colours that all readers can tell apart.
_ROOM = 0.06  # Of an axis, beside the outer conditions.
_MOST_TICKS = 6  # Up to so many conditions each have their own.
_DECADE = 10  # Conditions that span this factor, in steps that grow, stand on a log axis.
_BARS = "Bars are one standard error across trials."


def condition_figures(tuning: ConditionTuning, label: str = "Condition", rate_unit: str = "spikes/s") -> list[Figure]:
    """One unit's evoked rates. Two columns of conditions make a grid, and angles are drawn around a circle too."""
    if len(tuning.factors) == 2:
        return [_grid(tuning, rate_unit)]
    curve = _curves("conditions", {"": tuning}, label, rate_unit)
    return [curve, _polar(tuning, rate_unit)] if tuning.period and np.nan_to_num(tuning.response).any() else [curve]


def conditions_overview(population: Population, order: Sequence[int], label: str, rate_unit: str) -> Figure:
    """The evoked rates of all units: as curves if they are few, and else as rows in this ``order``."""
    tunings = {str(population.units[row]): population.evoked_of(population.units[row]) for row in order}
    if len(tunings) <= MOST_CURVES:
        return _curves("evoked", tunings, label, rate_unit)
    rates, errors = np.array([(own.evoked, own.error) for own in tunings.values()]).swapaxes(0, 1)
    # One error for all of a unit's conditions, since that of a few trials is itself uncertain.
    typical = np.sqrt(np.nansum(errors**2, axis=1) / np.count_nonzero(~np.isnan(errors), axis=1).clip(1))
    scores = rates / np.where(typical > 0, typical, np.inf)[:, None]
    x, scale = _named_axis(label, population.conditions), color_scale("Standard errors", scores, diverging=True)
    panel = heat_panel(scores, list(tunings), x, "Unit", scale)
    summary = "Each unit's evoked rate in each condition, over its typical standard error, in the heat map's order."
    return Figure("evoked", "Evoked rate by condition", summary, (panel,), aspect=0.7)


def _curves(key: str, tunings: Mapping[str, ConditionTuning], label: str, rate_unit: str) -> Figure:
    first = next(iter(tunings.values()))
    at = np.linspace(0.5, len(first.conditions) - 0.5, len(first.conditions)) if first.x is None else first.x
    x = _named_axis(label, first.conditions) if first.x is None else _number_axis(label, at, first.period)
    layers: list[Layer] = []
    for color, (name, own) in enumerate(tunings.items()):
        known = ~np.isnan(own.error)
        low, high = own.evoked - own.error, own.evoked + own.error
        layers.append(Segments(at[known], low[known], high[known], 1.5, color=color))
        layers += [] if first.x is None else [Line(at, own.evoked, width=1.5, color=color)]
        layers.append(Points(at[~np.isnan(own.evoked)], own.evoked[~np.isnan(own.evoked)], 6, color=color, name=name))
    y = fitted_axis(axis_title("Evoked rate", rate_unit), layers)
    summary = f"The rate in the response window less the baseline, against {label}. {_BARS}"
    panel = Panel(x, y, (Rule("y", 0, color=MUTED), *layers))
    return Figure(key, "Evoked rate by condition", summary, (panel,), aspect=0.7)


def _named_axis(label: str, names: Sequence[str]) -> Axis:
    """A place of length 1 for each name."""
    ticks = tuple((place + 0.5, name[:LONGEST_NAME]) for place, name in enumerate(names))
    return Axis(label, 0, len(names), ticks=ticks)


def _number_axis(label: str, at: Floats, period: float | None) -> Axis:
    low, high = float(at.min()), float(at.max())
    ticks = Circle(period=period, start=0 if low >= 0 else -period / 2).ticks(low, high) if period else None
    if not period and at.size > 2 and high >= _DECADE * low > 0 and _unevenness(np.log(at)) < _unevenness(at):
        room = (high / low) ** _ROOM
        return Axis(label, low / room, high * room, log=True)
    if not period and at.size <= _MOST_TICKS:
        ticks = tuple((level, number(level)) for level in at.tolist())
    room = _ROOM * (high - low) or 0.5
    return Axis(label, low - room, high + room, ticks=ticks)


def _unevenness(at: Floats) -> float:
    steps = np.diff(np.sort(at))
    return float(steps.std() / steps.mean())


def _polar(tuning: ConditionTuning, rate_unit: str) -> Figure:
    """A radius cannot be negative, so it is the whole rate in the response window, with the baseline as a ring."""
    assert tuning.period and tuning.x is not None
    known, circle = ~np.isnan(tuning.response), Circle(period=tuning.period)
    rates, errors = tuning.response[known], np.nan_to_num(tuning.error[known])
    top = float(np.fmax((rates + errors).max(), tuning.baseline))
    directions = np.array(circle.directions(tuning.x[known]))
    x, y = directions * rates / top
    ends = np.column_stack([np.maximum(rates - errors, 0), rates + errors, np.full(rates.size, np.nan)]) / top
    bar_x, bar_y = (directions[..., None] * ends).reshape(2, -1)
    layers: list[Layer] = [
        *dial_layers(circle),
        Regions((np.column_stack((x, y)),), opacity=0.15),
        Line(np.append(x, x[0]), np.append(y, y[0]), width=1.75),
        Line(bar_x, bar_y, width=1),
    ]
    summary = f"The rate in the response window, from 0 at the centre to {number(top, 3)} {rate_unit} at the rim."
    if not math.isnan(tuning.baseline):
        ring_x, ring_y = np.array(circle.directions(np.linspace(0, tuning.period, 91))) * tuning.baseline / top
        layers.append(Line(ring_x, ring_y, "dashed", width=1, color=MUTED))
        summary += " The dashed ring is the baseline."
    return Figure("polar", "Around the circle", f"{summary} {_BARS}", (dial_panel(layers),), aspect=0.8)


def _grid(tuning: ConditionTuning, rate_unit: str) -> Figure:
    (down, rows), (across, columns) = tuning.factors.items()
    row_names, column_names = (ordered_levels(np.array(labels)) for labels in (rows, columns))
    rates = np.full((len(row_names), len(column_names)), np.nan)
    rates[list(map(row_names.index, rows)), list(map(column_names.index, columns))] = tuning.evoked
    top = float(f"{np.nan_to_num(np.abs(rates)).max():.2g}") or 1.0
    scale = ColorScale(axis_title("Evoked rate", rate_unit), -top, top, diverging=True)
    image = Image(rates, (0, len(column_names)), (len(row_names), 0), scale)
    panel = Panel(_named_axis(across, column_names), row_axis(down, row_names), (image,))
    summary = f"The rate in the response window less the baseline, for each {down} and {across}."
    return Figure("conditions", "Evoked rate by condition", summary, (panel,), aspect=0.7)
