"""The cost curve, from which the bandwidth was chosen."""

from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import DataAxis
from kde_core.bandwidth.selection import Selection
from kde_core.errors import InputError
from kde_core.estimators.methods import METHODS
from kde_core.figure import INK, MUTED, Axis, Figure, Layer, Line, Panel, Points, Rule
from kde_core.figure.layers import curve_line, fitted_axis
from kde_core.figure.model import Marker
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.data.groups import DENSITY
from kde_core.views.curves.settings import CurveSettings
from kde_core.wording import listing

MARKERS: tuple[Marker, ...] = ("diamond", "square", "triangle")


def evidence(series: Series) -> Selection | None:
    """The selection whose cost curve stands for a series' kernel estimate."""
    curve = series.fixed or series.chosen
    selection = curve.selection if curve else series.selection
    return selection if selection and len(selection.candidates) > 1 else None


def bin_evidence(series: Series) -> Selection | None:
    """The selection whose cost curve stands for a series' histogram."""
    selection = series.histogram and series.histogram.selection
    return selection if selection and len(selection.candidates) > 1 else None


def cost_at(selection: Selection, widths: Floats | list[float]) -> Floats:
    """The cost between the candidates; NaN beyond them."""
    return np.asarray(np.interp(np.log(widths), np.log(selection.candidates), selection.cost, np.nan, np.nan))


def cost_figure(chart: Chart) -> Figure | None:
    """Each series' costs near their minima. With groups, each is measured from its own lowest cost."""
    pairs = [(series, evidence(series), bin_evidence(series)) for series in chart.series]
    selections = [selection for _, *both in pairs for selection in both if selection]
    if not selections:
        return None
    marked = [width for selection in selections for width in (selection.value, *selection.rivals)]
    marked += [other.value for s in chart.series for other in s.selections.values() if not isinstance(other, str)]
    used = [series.bandwidth for series, _ in chart.curves if not series.varying]
    low = max(min(marked) / 6, min(selection.candidates[0] for selection in selections))
    high = min(max(marked) * 6, max(selection.candidates[-1] for selection in selections))
    kinds = [kind for place, kind in ((1, "bandwidth"), (2, "bin width")) if any(pair[place] for pair in pairs)]
    low, high = float(min([low, *marked, *used])), float(max([high, *marked, *used]))
    axis = chart.width_axis(" or ".join(kinds).capitalize(), low / 1.05, high * 1.05)

    layers: list[Layer] = []
    near: list[Layer] = []
    for series, kernel, bins in pairs:
        first = kernel or bins
        zero = float(np.nanmin(first.cost)) if first and chart.grouped else 0.0
        for selection in filter(None, (bins, kernel)):
            drawn = _curve(chart, series, selection, axis, zero, both=bool(bins and kernel))
            around = np.clip(selection.value * np.geomspace(1 / 3, 3, 9), *selection.candidates[[0, -1]])
            layers += drawn
            near += [Line(around, cost_at(selection, around) - zero), *drawn[1:]]
        if kernel and not chart.grouped:
            others = _other_selectors(series, kernel)
            layers, near = layers + others, near + others
    if len(set(used)) == 1 and used[0] not in [selection.value for selection in selections]:
        layers.append(Rule("x", used[0], "In use", color=MUTED))
    likelihood = any(METHODS[selection.method].cost == "likelihood" for selection in selections)
    name = "Negative log-likelihood" if likelihood else "Cost"
    y = fitted_axis(f"{name} above the lowest" if chart.grouped else name, near, zero=False, headroom=0.25)
    whose = [(s, each) for s, *both in pairs for each in both if each]
    chosen = listing(
        [chart.axis.width_text(each.value) + (f" for {s.name}" if chart.grouped else "") for s, each in whose], 4
    )
    rivals = [chart.axis.width_text(rival) for selection in selections for rival in selection.rivals]
    summary = f"{name} against {' or '.join(kinds)}; lower is better. The choice is {chosen}."
    summary += f" Other minima lie at {listing(rivals, 4)}." if rivals else ""
    layers.sort(key=lambda layer: layer.color == INK)  # rivals come last in the legend
    return Figure("cost", "Cost", summary, (Panel(axis, y, tuple(layers)),), aspect=0.5)


def _curve(chart: Chart, series: Series, selection: Selection, axis: Axis, zero: float, both: bool) -> list[Layer]:
    """A cost curve, then its chosen minimum and its rivals."""
    behind = both and selection is bin_evidence(series)
    color = MUTED if behind and not chart.grouped else series.color
    pen = chart.pen(series) | {"color": color}
    name = series.name if chart.grouped else "Kernel" if both else ""
    line = curve_line(selection.candidates, selection.cost - zero, axis, 300, name=name, width=1.5, **pen)
    if len(chart.series) > 8:
        line = replace(line, name="")
    layers: list[Layer] = [replace(line, name="Histogram", dash="dashed") if behind else line]
    best, rivals = np.array([selection.value]), np.array(selection.rivals)
    labels = () if chart.grouped or series.selections else (chart.axis.width_text(selection.value),)
    layers.append(Points(best, cost_at(selection, best) - zero, size=8, labels=labels, color=color))
    if len(rivals):
        layers.append(Points(rivals, cost_at(selection, rivals) - zero, marker="diamond", name="Rival", color=INK))
    return layers


def _other_selectors(series: Series, selection: Selection) -> list[Layer]:
    widths = {method: other.value for method, other in series.selections.items() if not isinstance(other, str)}
    return [
        Points(
            np.array([width]),
            cost_at(selection, [float(np.clip(width, *selection.candidates[[0, -1]]))]),
            size=8,
            marker=MARKERS[index % len(MARKERS)] if index else "circle",
            name=METHODS[method].label,
            color=index,
        )
        for index, (method, width) in enumerate(widths.items())
    ]


def selection_figure(selection: object) -> Figure | None:
    """The cost curve of a selection by itself."""
    if not isinstance(selection, Selection):
        return None
    figure = cost_figure(Chart([Series("", selection=selection)], DENSITY, DataAxis(), CurveSettings({})))
    if figure is None:
        raise InputError(f"The {selection.method!r} selector has no cost curve; plot the density instead.")
    return figure
