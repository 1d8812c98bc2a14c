"""The answer in words: the headline, the facts and the slider."""

import numpy as np

from kde_core.axis import HOUR, MINUTE, DataAxis
from kde_core.estimators.methods import METHODS
from kde_core.report.model import Fact, Slider
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.figures.cost import bin_evidence, cost_at, evidence
from kde_core.views.curves.tables import share_in
from kde_core.wording import count_of, listing, number

SLIDER_REACH = 30


def headline(chart: Chart) -> str:
    """What was estimated from how much, and with which width."""
    quantity = chart.quantity
    data = count_of(sum(series.n for series in chart.series), quantity.item)
    if chart.trial_count:
        data += f" in {count_of(chart.trial_count, 'trial')}{',' if chart.grouped else ''}"
    if chart.grouped:
        data += f" in {count_of(len(chart.series), quantity.group)}"
    if not chart.results:
        width = "bin width" if chart.settings.bin_width else "optimal bin width"
        return f"{quantity.binned} of {data}: {width} {_span(chart, _bin_widths(chart))}."
    if chart.shares:
        return f"Shares of {data}, on a scale of {count_of(chart.levels.size, 'level')}."
    widths = _span(chart, [series.bandwidth for series, _ in chart.curves])
    return f"{quantity.heading} of {data}: {chart.settings.method_in_force.adjective} bandwidth {widths}."


def facts(chart: Chart) -> tuple[Fact, ...]:
    """The figures that a user would write down."""
    major, minor = [Fact(chart.quantity.total, f"{sum(series.n for series in chart.series):,.0f}")], {}
    if chart.shares:
        major.insert(0, Fact("Levels", str(chart.levels.size)))
        minor = {"Intervals": f"{chart.settings.percent}, Wilson's"}
    elif chart.curves:
        method, kernel = chart.settings.method_in_force, chart.curves[0][1].fit.kernel
        widths = [series.bandwidth for series, _ in chart.curves]
        used = dict.fromkeys(METHODS[curve.selection.method].label for _, curve in chart.curves if curve.selection)
        major.insert(0, Fact("Median bandwidth" if method.vary else "Bandwidth", _span(chart, widths), "bandwidth"))
        minor = {"Method": listing(list(used)) or method.label, "Kernel": kernel.name.capitalize()}
        if not method.vary and len(set(widths)) == 1:
            label, native = kernel.native(widths[0])
            minor["Kernel"] += f", {label} {chart.axis.width_text(native)}"
    minor |= {"Cofactor": chart.axis.with_unit(f"{chart.axis.asinh:g}")} if chart.axis.asinh else {}
    if chart.trial_count:
        ends = chart.ends(*chart.series[0].extent)
        major.append(Fact("Trials", f"{chart.trial_count:,}"))
        minor["Window"] = chart.axis.with_unit(f"{ends[0]} to {ends[1]}")
    if chart.grouped:
        minor[f"{chart.quantity.group.capitalize()}s"] = str(len(chart.series))
    if widths := _bin_widths(chart):
        minor["Bin width"] = _span(chart, widths)
    if labels := {label for series in chart.series if series.subjects for label in series.subjects.labels}:
        major.append(Fact("Subjects", f"{len(labels):,}"))
    if not chart.grouped and not chart.trial_count and (quartiles := chart.series[0].quartiles) is not None:
        lower, median, upper = (chart.own_position(chart.series[0], each) for each in quartiles.tolist())
        whose = "Kaplan-Meier median" if chart.series[0].dataset.rows.limits.size else "Median"
        minor = {whose: f"{chart.axis.with_unit(median)} (quartiles {lower} and {upper})", **minor}
    if not chart.grouped:
        minor |= _of_one(chart, chart.series[0])
    return (*major, *(Fact(label, text, "minor") for label, text in minor.items()))


def slider(chart: Chart) -> Slider | None:
    """A range around the chosen bandwidth that stays put while the bandwidth moves within it."""
    series = min((each for each, _ in chart.curves), key=lambda each: each.color, default=None)
    if series is None:
        return None
    selection = series.chosen and series.chosen.selection
    optimal = float(selection.value) if selection else None
    anchor = series.fixed.selection if series.fixed and METHODS[chart.settings.method].vary else selection
    middle = anchor.value if anchor else 10.0 ** round(np.log10(series.bandwidth))
    rivals = anchor.rivals if anchor else ()
    low = min(middle / SLIDER_REACH, series.bandwidth, *rivals)
    high = max(middle * SLIDER_REACH, series.bandwidth, *rivals)
    # The unit follows the chosen width alone, so that it cannot change while a number is being typed.
    unit, unit_size = _typing_unit(chart.axis, anchor.value if anchor else 0)
    return Slider(series.bandwidth, optimal, float(low), float(high), unit, unit_size)


def _typing_unit(axis: DataAxis, width: float) -> tuple[str, float]:
    """The unit that suits widths near this one, with its length in the data's unit."""
    if not axis.counts_seconds or width < MINUTE:
        return axis.width_unit, 1.0
    return ("min", MINUTE) if width < HOUR else ("h", HOUR)


def _of_one(chart: Chart, series: Series) -> dict[str, str]:
    found: dict[str, str] = {}
    if series.histogram is not None:
        found["Bins"] = f"{len(series.histogram.counts):,}"
    if (curve := series.result) is None:
        return found
    if curve.period:
        mean = chart.axis.with_unit(chart.position(series, curve.circular_mean))
        found["Circular mean"] = f"{mean} (resultant length {curve.resultant_length:.2f})"
    found |= {each.text.capitalize(): f"{number(100 * each.share, 3)}%" for each in curve.censored}
    if series.stiffness:
        found["Stiffness"] = number(series.stiffness, 3)
    if series.fixed is not None and series.varying:
        found["Fixed bandwidth"] = chart.axis.width_text(float(series.fixed.bandwidth[0]))
    if (kernel := evidence(series)) and (bins := bin_evidence(series)):
        smooth, stepped = (float(cost_at(tried, [tried.value])[0]) for tried in (kernel, bins))
        winner = "Kernel" if smooth <= stepped else "Histogram"
        found["Lower cost"] = f"{winner} ({number(min(smooth, stepped))} against {number(max(smooth, stepped))})"
    if (share := share_in(chart, curve)) is not None:
        low, high = (
            end if end is None or isinstance(end, str) else number(end, 12) for end in chart.settings.interval or ()
        )
        label = f"Share below {high}" if low is None else f"Share above {low}" if high is None else ""
        found[label or f"Share from {low} to {high}"] = f"{number(100 * share, 3)}%" + " of the curve" * bool(
            series.curve
        )
    return found


def _bin_widths(chart: Chart) -> list[float]:
    return [float(series.histogram.width) for series in chart.series if series.histogram is not None]


def _span(chart: Chart, widths: list[float]) -> str:
    low, high = min(widths), max(widths)
    return (
        chart.axis.width_text(high)
        if number(low) == number(high)
        else f"{chart.axis.length_text(low)} to {chart.axis.width_text(high)}"
    )
