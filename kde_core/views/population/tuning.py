"""A tuning curve or a rate map, as a figure and as a sheet."""

import math
from collections.abc import Sequence

import numpy as np

from kde_core.figure import Axis, ColorScale, Figure, Image, Layer, Panel, Points, Segments
from kde_core.figure.layers import curve_band, curve_line, fitted_axis
from kde_core.recordings.tuning.curve import TuningCurve
from kde_core.report.sheet import Sheet
from kde_core.wording import count_of, listing, number


def tuning_figure(
    result: TuningCurve, labels: Sequence[str] = (), *, band: bool = True, rate_unit: str = "spikes/s"
) -> Figure:
    """The rate over the covariate with its 95% band, or over two as a map. ``labels`` name the covariate's columns."""
    names, rate = _names(result, labels), f"Rate ({rate_unit})"
    axes = [_axis(result, index, name) for index, name in enumerate(names)]
    at = ", ".join(map(number, np.atleast_1d(result.peak.position)))
    summary = f"Firing rate against {listing(names)}, from {count_of(result.n, 'spike')}."
    if not result.flat:
        summary += f" The peak is {number(result.peak.rate, 3)} {rate_unit} at {at}."
    elif result.n:
        summary += f" The rate stays within noise of its mean, {number(result.mean_rate, 3)} {rate_unit}."
    summary += " Places visited too briefly are blank." if np.isnan(result.rate).any() else ""
    if len(axes) == 2:
        x, y = axes
        image = Image(result.rate.T, (x.low, x.high), (y.low, y.high), ColorScale(rate, 0, result.peak.rate or 1))
        panel = Panel(x, y, (image,), equal=math.isclose(*np.atleast_1d(result.bandwidth)))
        return Figure("tuning", "Rate map", summary, (panel,), aspect=0.72)
    limits, (x,) = result.band() if band else None, axes
    layers: list[Layer] = []
    if result.bandwidth:
        layers += [curve_band(result.x, limits.low, limits.high, x, name="95% band")] if limits else []
        layers.append(curve_line(result.x, result.y, x))
    else:
        layers += [Segments(result.x, limits.low, limits.high, 2, name="95% interval")] if limits else []
        layers.append(Points(result.x, result.y))
    return Figure("tuning", "Tuning curve", summary, (Panel(x, fitted_axis(rate, layers), tuple(layers)),))


def tuning_sheet(result: TuningCurve, labels: Sequence[str] = (), *, rate_unit: str = "spikes/s") -> Sheet:
    """The rate at each position, the time spent near it, and for a curve the 95% band."""
    columns = [*np.meshgrid(*result.axes, indexing="ij"), result.rate, result.seconds]
    header = (*_names(result, labels), f"Rate ({rate_unit})", "Time under the kernel (s)")
    if len(result.axes) == 2:
        return Sheet("tuning", "Rate map", header, tuple(column.ravel() for column in columns))
    band = result.band()
    return Sheet("tuning", "Tuning curve", (*header, "95% low", "95% high"), (*columns, band.low, band.high))


def _names(result: TuningCurve, labels: Sequence[str]) -> Sequence[str]:
    return labels or result.occupancy.names or (("Covariate",), ("x", "y"))[len(result.axes) - 1]


def _axis(result: TuningCurve, index: int, name: str) -> Axis:
    axis = result.occupancy.axes[index]
    low, high = float(axis.shown[0]), float(axis.shown[-1])
    if not axis.step:
        room = 0.08 * (high - low) or 0.5
        return Axis(name, low - room, high + room)
    quarters = np.linspace(low, high, 5).tolist()
    room = axis.step / 2 * (len(result.axes) == 2)
    return Axis(
        name, low - room, high + room, ticks=tuple((at, number(at, 3)) for at in quarters) if axis.period else None
    )
