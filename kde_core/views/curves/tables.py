"""The tables of a density, a rate or a histogram."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kde_core.arrays import distinct_values
from kde_core.axis import axis_title
from kde_core.curves.cumulative import BeyondLimit
from kde_core.curves.curve import Curve, Scale
from kde_core.curves.groups import Difference
from kde_core.curves.peaks import Maxima, Peak
from kde_core.estimators.methods import METHODS
from kde_core.figure.layers import spaced
from kde_core.report.model import Download
from kde_core.report.sheet import Sheet
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.figures.cost import bin_evidence, cost_at, evidence
from kde_core.views.curves.findings.sheets import finding_tables

_GRID_POINTS = (512, 100_000)
_POINTS_PER_WIDTH = 4
Columns = dict[str, Any]
Maker = Callable[[Chart, Series, Curve], Columns]


def curve_columns(chart: Chart, series: Series, curve: Curve) -> Columns:
    """A curve point by point, with its band and its bandwidth."""
    columns = {"x": curve.x, "y": curve.y * series.scale}
    if series.band is not None:
        columns |= {"low": series.band.low * series.scale, "high": series.band.high * series.scale}
    columns["bandwidth"] = curve.bandwidth
    if chart.settings.cumulative and curve.n:
        columns["cumulative"] = np.asarray(curve.cdf(curve.x))
    return columns


def level_columns(chart: Chart, series: Series, curve: Curve) -> Columns:
    """The levels of a scale, with their shares and the limits of those."""
    levels = curve.levels(chart.settings.level) if isinstance(curve, Scale) else ()
    percent = f"{100 * chart.settings.level:g}%"
    headings = {"value": "x", "share": "share", "low": f"{percent} low", "high": f"{percent} high"}
    columns = {heading: [getattr(level, name) for level in levels] for name, heading in headings.items()}
    return _written(chart, series, columns["x"]) | columns


def peak_columns(chart: Chart, series: Series, peaks: Sequence[Peak]) -> Columns:
    """Peaks from left to right, with the share of the area under each, and the evidence if they were tested."""
    rows = [(peak.position, peak.height, peak.prominence, peak.share) for peak in peaks]
    columns = maxima_columns(chart, series, np.reshape(rows, (-1, 4)))
    if intervals := [peak.interval for peak in peaks if peak.interval]:
        percent = f"{100 * chart.settings.level:g}%"
        columns["p"] = [peak.p_value for peak in peaks]
        columns[f"position, {percent} low"], columns[f"position, {percent} high"] = zip(*intervals, strict=True)
    return columns


def maxima_columns(chart: Chart, series: Series, maxima: Maxima) -> Columns:
    """Untested peaks, of which there may be very many."""
    values = (maxima * [1, series.scale, series.scale, 1]).T
    columns: Columns = dict(zip(("position", "height", "prominence", "share"), values, strict=True))
    return _written(chart, series, values[0].tolist()) | columns


def _listed_peaks(chart: Chart, series: Series, curve: Curve) -> Columns:
    return peak_columns(chart, series, series.peaks or curve.peaks(chart.settings.peak_level))


def quantile_columns(chart: Chart, series: Series, curve: Curve) -> Columns:
    """The quantiles that the options ask for."""
    probabilities = chart.settings.quantiles if chart.settings.quantiles and curve.has_quantiles else []
    quantiles = [curve.quantile(probability) for probability in probabilities]
    beyond = [str(each) if isinstance(each, BeyondLimit) else "" for each in quantiles]
    values = np.where([*map(bool, beyond)], np.nan, np.array(quantiles, dtype=np.float64))
    columns = {"probability": np.array(probabilities), **_written(chart, series, values), "quantile": values}
    return columns | ({"censored": beyond} if curve.censored else {})


def _written(chart: Chart, series: Series, positions: Iterable[float]) -> Columns:
    """A column that gives positions as dates or clock times, if they are such."""
    heading = chart.axis.written_as
    return {heading: [chart.position(series, position) for position in positions]} if heading else {}


def selector_columns(chart: Chart, series: Series, curve: Curve) -> Columns:
    """Each selector's bandwidth, or why it has none."""
    choices = series.selections.values()
    columns: Columns = {
        "selector": [METHODS[method].label for method in series.selections],
        "bandwidth": [None if isinstance(choice, str) else float(choice.value) for choice in choices],
    }
    if selection := evidence(series):
        columns["cost"] = cost_at(selection, [width or np.nan for width in columns["bandwidth"]])
    return columns | {"remark": [choice if isinstance(choice, str) else "" for choice in choices]}


def share_in(chart: Chart, curve: Curve) -> float | None:
    """The share of a curve's area in the interval that the options give."""
    if not chart.settings.interval or not curve.n:
        return None
    share = curve.share(*chart.interval)
    return None if math.isnan(share) else share


def draws(chart: Chart) -> dict[str, Any]:
    """The seeded draws from each curve."""
    rng = np.random.default_rng(chart.settings.seed)
    return {series.name: curve.sample(chart.settings.sample or 0, rng) for series, curve in chart.curves if curve.n}


def shown_tables(chart: Chart) -> tuple[Sheet, ...]:
    """The small tables that stand under the figures."""
    settings, tables = chart.settings, [_groups(chart)] if chart.grouped else []
    tables += finding_tables(chart)
    offered = (
        ("levels", chart.scales, level_columns),
        ("peaks", settings.peaks, _listed_peaks),
        ("quantiles", settings.quantiles and any(curve.has_quantiles for _, curve in chart.curves), quantile_columns),
        ("selectors", settings.selectors, selector_columns),
    )
    tables += [_per_curve(chart, key, key.capitalize(), make) for key, wanted, make in offered if wanted]
    if settings.method == "holdout" and settings.holdout_widths:
        chosen = [(s.name, s.chosen.selection) for s in chart.series if s.chosen and s.chosen.selection]
        blocks = [
            (name, {"bandwidth": tried.candidates, "negative log-likelihood": tried.cost}) for name, tried in chosen
        ]
        tables.append(_long(chart, "holdout", "Holdout scores", blocks))
    return tuple(tables)


def downloads(chart: Chart) -> dict[str, Download]:
    """The large tables, the data sheet first."""
    makers: dict[str, tuple[str, Callable[[str, str], Sheet]]] = {}
    if chart.curves:
        title, make = ("Shares", level_columns) if chart.shares else (chart.quantity.heading, curve_columns)
        makers["curve"] = title, partial(_per_curve, chart, make=make)
    if len(chart.curves) > 1:
        makers["grid"] = f"{chart.quantity.group.capitalize()}s on one grid", partial(_on_one_grid, chart)
    if any(series.histogram for series in chart.series):
        makers["histogram"] = "Histogram", partial(_histograms, chart)
    if any(evidence(series) or bin_evidence(series) for series in chart.series):
        makers["cost"] = "Cost", partial(_costs, chart)
    if chart.curves:
        makers["peaks"] = "Peaks", partial(_per_curve, chart, make=_listed_peaks)
    if chart.difference is not None:
        makers["difference"] = "Difference", partial(_difference, chart, chart.difference)
    if chart.settings.sample:
        makers["sample"] = "Random draws", partial(_sample, chart)
    return {key: Download(title, partial(make, key, title)) for key, (title, make) in makers.items()}


def _long(chart: Chart, key: str, title: str, blocks: Iterable[tuple[str, Columns]]) -> Sheet:
    sheet = Sheet.stacked(key, title, blocks, "group" if chart.grouped else "")
    return replace(sheet, header=tuple({"x": chart.axis.title, "y": chart.y_label}.get(h, h) for h in sheet.header))


def _per_curve(chart: Chart, key: str, title: str, make: Maker) -> Sheet:
    return _long(chart, key, title, [(series.name, make(chart, series, curve)) for series, curve in chart.curves])


def _on_one_grid(chart: Chart, key: str, title: str) -> Sheet:
    """A column for each group. The grid is even, unless that would take too many points to resolve the curves."""
    x = distinct_values(np.concatenate([curve.x for _, curve in chart.curves]))
    if not chart.scales:
        length = np.ptp(chart.axis.to_analysis(x[[0, -1]]))
        count = _POINTS_PER_WIDTH * length / min(curve.bandwidth.min() for _, curve in chart.curves)
        if count <= _GRID_POINTS[1]:
            x = spaced(replace(chart.x, low=x[0], high=x[-1]), max(round(count), _GRID_POINTS[0]))
    header, columns = [chart.axis.title], [x]
    for series, curve in chart.curves:
        heights = np.diff(curve.cdf(x), prepend=0) if isinstance(curve, Scale) else curve.evaluate(x)
        header.append(series.name)
        columns.append(heights * series.scale)
        for side in ("low", "high") if series.band else ():
            header.append(f"{series.name} {side}")
            columns.append(np.interp(x, curve.x, getattr(series.band, side), 0, 0) * series.scale)
    return Sheet(key, title, tuple(header), tuple(columns))


def _histograms(chart: Chart, key: str, title: str) -> Sheet:
    blocks = [
        (s.name, {"from": bins.edges[:-1], "to": bins.edges[1:], "count": bins.counts, "y": bins.heights * s.scale})
        for s in chart.series
        if (bins := s.histogram)
    ]
    return _long(chart, key, title, blocks)


def _costs(chart: Chart, key: str, title: str) -> Sheet:
    blocks = [
        (series.name, {"estimate": [kind] * len(tried.cost), "width": tried.candidates, "cost": tried.cost})
        for series in chart.series
        for kind, tried in (("kernel", evidence(series)), ("histogram", bin_evidence(series)))
        if tried
    ]
    return _long(chart, key, title, blocks)


def _difference(chart: Chart, difference: Difference, key: str, title: str) -> Sheet:
    scale = chart.series[0].scale
    header = (chart.axis.title, " minus ".join(difference.names), "low", "high")
    heights = (difference.y * scale, difference.low * scale, difference.high * scale)
    return Sheet(key, title, header, (difference.x, *heights))


def _sample(chart: Chart, key: str, title: str) -> Sheet:
    return _long(chart, key, title, [(name, {"x": values}) for name, values in draws(chart).items()])


def _groups(chart: Chart) -> Sheet:
    """A row for each group, failed ones too."""
    unit = axis_title("", chart.axis.width_unit)
    blocks: list[tuple[str, Columns]] = []
    for series in chart.series:
        row: Columns = {"trials": series.trial_count} if series.trial_count else {}
        row[chart.quantity.total.lower()] = series.n
        if series.quartiles is not None:
            texts = {each.side: each.text for each in series.dataset.censored}
            cells = [
                texts.get("above" if at > 0 else "below") if math.isinf(at) else at for at in series.quartiles.tolist()
            ]
            row |= dict(zip(("lower quartile", "median", "upper quartile"), cells, strict=True))
        if (curve := series.curve) is not None:
            if curve.period:
                mean = curve.circular_mean
                row["circular mean"] = chart.position(series, mean) if chart.axis.written_as else mean
                row["resultant length"] = curve.resultant_length
            row |= {f"share {each.text}": each.share for each in curve.censored}
            if series.bandwidth:
                row[f"median bandwidth{unit}" if series.varying else f"bandwidth{unit}"] = series.bandwidth
            if series.bandwidth and not series.varying:
                label, native = curve.fit.kernel.native(series.bandwidth)
                row[label] = float(native)
            if curve.selection and curve.selection.stiffness is not None:
                row["stiffness"] = float(curve.selection.stiffness)
            if (share := share_in(chart, curve)) is not None:
                row["share in the interval"] = share
        if series.histogram is not None:
            row[f"bin width{unit}"] = float(series.histogram.width)
        blocks.append((series.name, {heading: [cell] for heading, cell in row.items()}))
    blocks += [(name, {"not drawn": [reason]}) for name, reason in chart.failures.items()]
    return _long(chart, "groups", f"{chart.quantity.group.capitalize()}s", blocks)
