"""The library's own results as a chart, for ``kc.plot`` and for notebooks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kde_core.axis import DataAxis
from kde_core.axis.circles import Circle
from kde_core.curves.curve import Curve, Scale
from kde_core.curves.histogram import Histogram
from kde_core.errors import InputError
from kde_core.groups import name_of
from kde_core.reading.roles.circles import dial_for
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.data.groups import DENSITY, RATE
from kde_core.views.curves.fits import ordered, quartiles_of
from kde_core.views.curves.settings import LANES, CurveSettings


def chart_of(
    results: Sequence[Any], *, band: bool = False, arrange: str | None = None, order: str | Sequence[str] | None = None
) -> Chart:
    """The results on one axis. One curve and one histogram are taken to show the same data."""
    named = list(_named(results))
    if not named:
        raise InputError("There is nothing to plot; pass a result such as kc.density(x).")
    series = [_series(name, color, result, band) for color, (name, result) in enumerate(named)]
    if len(series) == len(results) == 2 and any(one.shares for one in series) and any(one.histogram for one in series):
        series = [replace(one, color=0) for one in series if one.shares]  # Shares are a histogram already.
    kinds = {(bool(one.trial_count), one.dataset.axis.spacing, bool(one.shares)) for one in series}
    if len(kinds) > 1:
        raise InputError(
            "Densities, densities on a log axis or with another cofactor, shares and rates have different units; "
            "plot them apart. kc.densities gives groups one cofactor."
        )
    if len(series) == 2 and len(results) == 2 and sum(one.curve is None for one in series) == 1:
        smooth, stepped = sorted(series, key=lambda one: one.curve is None)
        series = [replace(smooth, color=0, histogram=stepped.histogram)]
    by_rule = order is None or isinstance(order, str)
    settings = CurveSettings({"arrange": arrange, "order" if by_rule else "group_order": order})
    if settings.arrange in LANES or settings.order == "median" or any(one.subjects for one in series):
        series = [replace(one, quartiles=quartiles_of(one.result) if one.result else None) for one in series]
    series = _led_by(settings.group_order or [], ordered(series, settings.order))
    if series[0].trial_count:
        return Chart(series, RATE, DataAxis("Time"), settings, "events per unit of time")
    axis = _common_axis([one.dataset.axis for one in series])
    return Chart(series, DENSITY, axis, settings, "" if axis.linear else axis.density_unit)


def _led_by(first: list[str], series: list[Series]) -> list[Series]:
    """The series with those of these names in front."""
    if absent := [name for name in first if name not in [one.name for one in series]]:
        raise InputError(f"The order names {absent[0]!r}, but no group is called so.")
    return sorted(series, key=lambda one: first.index(one.name) if one.name in first else len(first))


def _common_axis(axes: Sequence[DataAxis]) -> DataAxis:
    """The first axis, without a name or a turn that the others lack."""
    axis = axes[0]
    if not axis.name or any(other.name != axis.name for other in axes):
        axis = replace(axis, name="Date" if axis.dated else "Value")
    if not isinstance(axis, Circle):
        return axis
    if all(isinstance(other, Circle) and other.turn == axis.turn for other in axes):
        return dial_for(axis, axis.period, axis.start)
    return DataAxis.like(axis)


def _named(results: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for index, result in enumerate(results, 1):
        members = result if isinstance(result, Mapping) else {f"{type(result).__name__} {index}": result}
        for name, member in members.items():
            if not isinstance(member, Curve | Scale | Histogram):
                raise InputError(
                    f"A {type(member).__name__} cannot be plotted here; pass results such as kc.density(x)."
                )
            yield name_of(name), member


def _series(name: str, color: int, result: Curve | Scale | Histogram, band: bool) -> Series:
    if isinstance(result, Histogram):
        return Series(name, color, histogram=result)
    if isinstance(result, Scale):
        return Series(name, color, result=result)
    values = np.sort(result.values)
    return Series(name, color, result=result, chosen=result, band=result.band() if band else None, values=values)
