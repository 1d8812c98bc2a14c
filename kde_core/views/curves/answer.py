"""The answer in words: the headline, the facts and the slider."""

import numpy as np

from kde_core.estimators.methods import LOCAL
from kde_core.numerics.kernels import KERNELS
from kde_core.report.model import Fact, Slider
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.figures.cost import bin_evidence, cost_at, evidence
from kde_core.views.curves.options import METHODS
from kde_core.views.curves.tables import share_in
from kde_core.wording import count_of, number

SLIDER_REACH = 30


def method_of(chart: Chart) -> str:
    """The selector behind the curves, or ``"typed"``."""
    selection = chart.curves[0][1].selection
    if chart.options.get("bandwidth"):
        return "typed"
    return str(chart.options.get("method") or (selection.method if selection else "typed"))


def headline(chart: Chart) -> str:
    """What was estimated from how much, and with which width."""
    data = count_of(sum(series.n for series in chart.series), "event" if chart.rate else "value")
    if chart.rate:
        data += f" in {count_of(_trial_count(chart), 'trial')}"
    if chart.grouped:
        data += f"{',' if chart.rate else ''} in {count_of(len(chart.series), 'condition' if chart.rate else 'group')}"
    if not chart.curves:
        width = "bin width" if chart.options.get("bin_width") else "optimal bin width"
        return f"{'PSTH' if chart.rate else 'Histogram'} of {data}: {width} {_span(chart, _bin_widths(chart))}."
    method = method_of(chart)
    kinds = {"shimazaki": "optimal", "adaptive": "median adaptive", "blend": "median blended", "typed": "typed"}
    widths = _span(chart, [series.bandwidth for series, _ in chart.curves])
    return f"{'Rate' if chart.rate else 'Density'} of {data}: {kinds.get(method, 'chosen')} bandwidth {widths}."


def facts(chart: Chart) -> tuple[Fact, ...]:
    """The figures that a user would write down."""
    found = _smoothing(chart) if chart.curves else {}
    total = sum(series.n for series in chart.series)
    found["Events" if chart.rate else "N"] = f"{total:,.0f}"
    if chart.rate:
        start, stop = chart.series[0].extent
        ends = [number(end, within=stop - start) for end in (start, stop)]
        found |= {"Trials": f"{_trial_count(chart):,}", "Window": f"{ends[0]} to {ends[1]} {chart.unit}".strip()}
    if chart.grouped:
        found["Conditions" if chart.rate else "Groups"] = str(len(chart.series))
    if widths := _bin_widths(chart):
        found["Bin width"] = _span(chart, widths)
    if not chart.grouped:
        found |= _of_one(chart, chart.series[0])
    first = [label for label in ("Bandwidth", "Median bandwidth", "N", "Events", "Trials") if label in found]
    return tuple(Fact(label, found[label]) for label in dict.fromkeys([*first, *found]))


def slider(chart: Chart) -> Slider:
    """A range around the chosen bandwidth that stays put while the bandwidth moves within it."""
    series = chart.series[0]
    selection = series.chosen and series.chosen.selection
    optimal = float(selection.value) if selection else None
    anchor = series.fixed.selection if series.fixed and chart.options["method"] in LOCAL else selection
    middle = anchor.value if anchor else 10.0 ** round(np.log10(series.bandwidth))
    rivals = anchor.rivals if anchor else ()
    low = min(middle / SLIDER_REACH, series.bandwidth, *rivals)
    high = max(middle * SLIDER_REACH, series.bandwidth, *rivals)
    return Slider(series.bandwidth, optimal, float(low), float(high), chart.width_unit)


def _smoothing(chart: Chart) -> dict[str, str]:
    series, curve = chart.curves[0]
    method, widths = method_of(chart), [series.bandwidth for series, _ in chart.curves]
    kernel = curve.kernel.capitalize()
    if method not in LOCAL and len(set(widths)) == 1:
        label, native = KERNELS[curve.kernel].native(series.bandwidth)
        kernel += f", {label} {chart.width(native)}"
    return {
        "Median bandwidth" if method in LOCAL else "Bandwidth": _span(chart, widths),
        "Method": METHODS.get(method, method.capitalize()),
        "Kernel": kernel,
    }


def _of_one(chart: Chart, series: Series) -> dict[str, str]:
    found: dict[str, str] = {}
    if series.histogram is not None:
        found["Bins"] = f"{len(series.histogram.counts):,}"
    if (curve := series.curve) is None:
        return found
    if curve.selection and curve.selection.stiffness is not None:
        found["Stiffness"] = number(curve.selection.stiffness, 3)
    if series.fixed is not None and series.varying:
        found["Fixed bandwidth"] = chart.width(float(series.fixed.bandwidth[0]))
    if (kernel := evidence(series)) and (bins := bin_evidence(series)):
        smooth, stepped = (float(cost_at(tried, [tried.value])[0]) for tried in (kernel, bins))
        winner = "Kernel" if smooth <= stepped else "Histogram"
        found["Lower cost"] = f"{winner} ({number(min(smooth, stepped))} against {number(max(smooth, stepped))})"
    if (share := share_in(chart, curve)) is not None:
        low, high = (None if end is None else number(end, 12) for end in chart.options["interval"])
        label = f"Share below {high}" if low is None else f"Share above {low}" if high is None else ""
        found[label or f"Share from {low} to {high}"] = f"{number(100 * share, 3)}%"
    return found


def _trial_count(chart: Chart) -> int:
    return sum(series.trial_count for series in chart.series)


def _bin_widths(chart: Chart) -> list[float]:
    return [float(series.histogram.width) for series in chart.series if series.histogram is not None]


def _span(chart: Chart, widths: list[float]) -> str:
    low, high = min(widths), max(widths)
    return chart.width(high) if low == high else f"{number(low)} to {chart.width(high)}"
