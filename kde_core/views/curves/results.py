"""The library's own results as figures, for ``kc.plot`` and for notebooks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

import kde_core as kc
from kde_core.errors import InputError
from kde_core.figure import Figure
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.figures.cost import selection_figure
from kde_core.views.curves.figures.main import main_figure
from kde_core.wording import density_label

OTHER_MODULES = {"JointDensity": "joint", "Classifier": "classify"}


def figure_of(results: Sequence[Any], *, band: bool = False, stack: bool | None = None) -> Figure:
    """One figure of curves, histograms, groups and mappings of them; or of one result of another kind."""
    if len(results) == 1 and isinstance(results[0], kc.Selection):
        return selection_figure(results[0])
    if len(results) == 1 and (module := OTHER_MODULES.get(type(results[0]).__name__)):
        figure: Figure = import_module(f"kde_core.views.{module}.figures").result_figure(results[0])
        return figure
    return main_figure(chart_of(results, band=band, stack=stack), one_panel=True)


def chart_of(results: Sequence[Any], *, band: bool = False, stack: bool | None = None) -> Chart:
    """The results on one axis. One curve and one histogram are taken to show the same data."""
    named = list(_named(results))
    if not named:
        raise InputError("There is nothing to plot; pass a result such as kc.density(x).")
    series = [_series(name, color, result, band) for color, (name, result) in enumerate(named)]
    if len(series) == 2 and len(results) == 2 and sum(one.curve is None for one in series) == 1:
        smooth, stepped = sorted(series, key=lambda one: one.curve is None)
        series = [replace(smooth, color=0, histogram=stepped.histogram)]
    kinds = {(bool(result.trials), bool(result.log)) for _, result in named}
    if len(kinds) > 1:
        raise InputError("Densities, densities on a log axis and rates have different units; plot them apart.")
    rate, log = kinds.pop()
    labels = ("Time", "Rate (events per unit of time)") if rate else ("Value", density_label(log))
    return Chart(series, *labels, rate, log, options={"arrange": {True: "stack", False: "overlay", None: None}[stack]})


def _named(results: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for index, result in enumerate(results, 1):
        group = result.curves if isinstance(result, kc.Groups) else result
        members = group if isinstance(group, Mapping) else {f"{type(result).__name__} {index}": result}
        for name, member in members.items():
            if not isinstance(member, kc.Curve | kc.Histogram):
                raise InputError(
                    f"A {type(member).__name__} cannot be plotted here; pass results such as kc.density(x)."
                )
            yield str(name), member


def _series(name: str, color: int, result: kc.Curve | kc.Histogram, band: bool) -> Series:
    if isinstance(result, kc.Histogram):
        return Series(name, color, histogram=result)
    values = np.sort(result.values)
    return Series(name, color, curve=result, chosen=result, band=result.band() if band else None, values=values)
