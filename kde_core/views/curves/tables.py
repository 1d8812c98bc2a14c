"""The tables of a density, a rate or a histogram."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, distinct_values
from kde_core.axis import axis_title
from kde_core.curves.curve import Curve, Scale
from kde_core.curves.distribution import BeyondLimit
from kde_core.curves.groups import Difference
from kde_core.curves.peaks import Maxima
from kde_core.estimators.methods import METHODS
from kde_core.figure.layers import spaced
from kde_core.report.model import Download
from kde_core.report.sheet import Sheet, chances
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.figures.cost import bin_evidence, cost_at, evidence
from kde_core.views.curves.findings.sheets import finding_tables
from kde_core.views.curves.findings.times import with_times

_GRID_POINTS = (512, 100_000)
_POINTS_PER_WIDTH = 4
_WIDTHS = ("bandwidth", "median bandwidth", "bin width")  # The headings of widths in the table of groups.
Columns = dict[str, Any]
Result = TypeVar("Result")
Maker = Callable[[Chart, Series, Result], Columns]


def curve_columns(chart: Chart, series: Series, curve: Curve) -> Columns:
    """A curve point by point, with its band and its bandwidth."""
    columns = {"x": curve.x, "y": curve.y * series.scale}
    if series.band is not None:
        columns |= {"low": series.band.low * series.scale, "high": series.band.high * series.scale}
    columns["bandwidth"] = curve.bandwidth
    if chart.settings.cumulative and curve.n:
        columns["cumulative"] = np.asarray(curve.cdf(curve.x))
    return columns


def _columns_in_range(chart: Chart, series: Series, curve: Curve) -> Columns:
    """The points of a curve that lie in the horizontal range, if one was typed."""
    kept = _in_range(chart, curve.x)
    return {heading: column[kept] for heading, column in curve_columns(chart, series, curve).items()}


def _in_range(chart: Chart, x: Floats) -> NDArray[np.bool_]:
    if not chart.settings.zoom:
        return np.full(x.shape, True)
    low, high = chart.shown_x.low, chart.shown_x.high
    places = chart.series[0].dataset.boundary.turned(x, low) if chart.passes_turn else x
    return (places >= low) & (places <= high)


def level_columns(chart: Chart, series: Series, scale: Scale) -> Columns:
    """The levels of a scale, with their shares and the limits of those."""
    levels, percent = scale.levels(chart.settings.level), chart.settings.percent
    headings = {"value": "x", "share": "share", "low": f"{percent} low", "high": f"{percent} high"}
    columns = {heading: [getattr(level, name) for level in levels] for name, heading in headings.items()}
    return _written(chart, series, columns["x"]) | columns


def peak_columns(chart: Chart, series: Series, curve: Curve | Scale) -> Columns:
    """Peaks from left to right, with the share of the area under each, and the evidence if they were tested."""
    peaks = series.peaks or curve.peaks(chart.settings.peak_level)
    rows = [(peak.position, peak.height, peak.prominence, peak.share) for peak in peaks]
    columns = maxima_columns(chart, series, np.reshape(rows, (-1, 4)))
    if intervals := [peak.interval for peak in peaks if peak.interval]:
        percent = chart.settings.percent
        columns["p"] = chances(peak.p_value for peak in peaks)
        columns[f"position, {percent} low"], columns[f"position, {percent} high"] = zip(*intervals, strict=True)
    return columns


def maxima_columns(chart: Chart, series: Series, maxima: Maxima) -> Columns:
    """Untested peaks, of which there may be very many."""
    values = (maxima * [1, series.scale, series.scale, 1]).T
    columns: Columns = dict(zip(("position", "height", "prominence", "share"), values, strict=True))
    return _written(chart, series, values[0].tolist()) | columns


def quantile_columns(chart: Chart, series: Series, curve: Curve | Scale) -> Columns:
    """The quantiles that the options ask for, as they are read from the curve."""
    probabilities = _probabilities(chart, curve)
    quantiles = [curve.quantile(probability) for probability in probabilities]
    beyond = [str(each) if isinstance(each, BeyondLimit) else "" for each in quantiles]
    values = np.where([*map(bool, beyond)], np.nan, np.array(quantiles, dtype=np.float64))
    columns = {"probability": probabilities, **_written(chart, series, values), "quantile": values}
    return columns | ({"censored": beyond} if curve.censored else {})


def own_quantiles(chart: Chart, curve: Curve | Scale) -> Floats:
    """The same quantiles of the data themselves."""
    return curve.own_quantiles(shares) if (shares := _probabilities(chart, curve)).size else shares


def _probabilities(chart: Chart, curve: Curve | Scale) -> Floats:
    return np.array(chart.settings.quantiles if chart.settings.quantiles and curve.has_quantiles else [], np.float64)


def _both_quantiles(chart: Chart, series: Series, curve: Curve | Scale) -> Columns:
    """The data's own come first. Smoothing moves those of a curve outwards."""
    smooth = quantile_columns(chart, series, curve)
    own = [_own_cell(chart, series, each) for each in own_quantiles(chart, curve).tolist()]
    read = smooth.get(chart.axis.written_as, smooth["quantile"].tolist())
    beyond = smooth.get("censored", [""] * len(own))
    columns = {"probability": smooth["probability"], "of the data": own}
    return columns | (
        {"of the curve": [text or at for text, at in zip(beyond, read, strict=True)]} if series.curve else {}
    )


def _own_cell(chart: Chart, series: Series, value: float) -> float | str:
    return chart.own_position(series, value) if math.isinf(value) or chart.axis.written_as else value


def _written(chart: Chart, series: Series, positions: Iterable[float]) -> Columns:
    """A column that gives positions as dates or clock times, if they are such."""
    heading = chart.axis.written_as
    return {heading: [chart.position(series, position) for position in positions]} if heading else {}


def selector_columns(chart: Chart, series: Series, curve: Curve | Scale) -> Columns:
    """Each selector's bandwidth, or why it has none."""
    choices = series.selections.values()
    columns: Columns = {
        "selector": [METHODS[method].label for method in series.selections],
        "bandwidth": [None if isinstance(choice, str) else float(choice.value) for choice in choices],
    }
    if selection := evidence(series):
        columns["cost"] = cost_at(selection, [width or np.nan for width in columns["bandwidth"]])
    return columns | {"remark": [choice if isinstance(choice, str) else "" for choice in choices]}


def share_in(chart: Chart, curve: Curve | Scale) -> float | None:
    """The share of a curve's area in the interval that the options give."""
    if not chart.settings.interval or not curve.n:
        return None
    share = curve.share(*chart.interval)
    return None if math.isnan(share) else share


def draws(chart: Chart) -> dict[str, Any]:
    """The seeded draws from each curve."""
    rng = np.random.default_rng(chart.settings.seed)
    return {series.name: curve.sample(chart.settings.sample or 0, rng) for series, curve in chart.results if curve.n}


def shown_tables(chart: Chart) -> tuple[Sheet, ...]:
    """The small tables that stand under the figures."""
    settings, tables = chart.settings, [_groups(chart)] if chart.grouped else []
    tables += finding_tables(chart)
    if chart.shares:
        tables.append(_per_series(chart, chart.shares, level_columns, "levels", "Levels"))
    offered = (
        ("peaks", settings.peaks, peak_columns),
        ("quantiles", settings.quantiles and any(curve.has_quantiles for _, curve in chart.results), _both_quantiles),
        ("selectors", settings.selectors, selector_columns),
    )
    tables += [_per_series(chart, chart.results, make, key, key.title()) for key, wanted, make in offered if wanted]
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
        makers["curve"] = chart.quantity.heading, partial(_per_series, chart, chart.curves, _columns_in_range)
    if chart.shares:
        makers["curve"] = "Shares", partial(_per_series, chart, chart.shares, level_columns)
    if len(chart.results) > 1:
        on_one_grid = _shares_on_one_grid if chart.shares else _curves_on_one_grid
        makers["grid"] = f"{chart.quantity.group.capitalize()}s on one grid", partial(on_one_grid, chart)
    if any(series.histogram for series in chart.series):
        makers["histogram"] = "Histogram", partial(_histograms, chart)
    if any(evidence(series) or bin_evidence(series) for series in chart.series):
        makers["cost"] = "Cost", partial(_costs, chart)
    if chart.results:
        makers["peaks"] = "Peaks", partial(_per_series, chart, chart.results, peak_columns)
    if chart.difference is not None:
        makers["difference"] = "Difference", partial(_difference, chart, chart.difference)
    if chart.settings.sample:
        makers["sample"] = "Random draws", partial(_sample, chart)
    return {key: Download(title, partial(make, key, title)) for key, (title, make) in makers.items()}


def _long(chart: Chart, key: str, title: str, blocks: Iterable[tuple[str, Columns]]) -> Sheet:
    sheet = Sheet.stacked(key, title, blocks, "group" if chart.grouped else "")
    sheet = replace(sheet, header=tuple({"x": chart.axis.title, "y": chart.y_label}.get(h, h) for h in sheet.header))
    return _timed(chart, sheet) if chart.axis.counts_seconds else sheet


def _timed(chart: Chart, sheet: Sheet) -> Sheet:
    """A table with a block for each group, whose seconds read as times. Its separate column of times is hidden."""
    axis, percent = chart.axis, chart.settings.percent
    positions = ["position", f"position, {percent} low", f"position, {percent} high"]
    grid = ["from", "to"]
    (positions if chart.shares else grid).append(axis.title)
    widths = ["width", "bandwidth", *(axis_title(name, axis.unit) for name in _WIDTHS)]
    widths += [curve.fit.kernel.native(series.bandwidth)[0] for series, curve in chart.curves]
    sheet = replace(sheet, writings={axis.written_as: None})
    return with_times(chart, sheet, positions=positions, lengths=widths, grid=grid)


def _per_series(chart: Chart, pairs: list[tuple[Series, Result]], make: Maker[Result], key: str, title: str) -> Sheet:
    return _long(chart, key, title, [(series.name, make(chart, series, result)) for series, result in pairs])


def _shares_on_one_grid(chart: Chart, key: str, title: str) -> Sheet:
    """A row for each level, and a column for each group."""
    columns = [np.diff(scale.cdf(chart.levels), prepend=0) * series.scale for series, scale in chart.shares]
    sheet = Sheet(key, title, (chart.axis.title, *(series.name for series in chart.series)), (chart.levels, *columns))
    return with_times(chart, sheet, positions=[chart.axis.title])


def _curves_on_one_grid(chart: Chart, key: str, title: str) -> Sheet:
    """A column for each group. The grid is even, unless that would take too many points to resolve the curves.

    It spans the horizontal range if one was typed, and else all of every curve.
    """
    x = distinct_values(np.concatenate([curve.x for _, curve in chart.curves]))
    if chart.settings.zoom and not chart.passes_turn:
        ends = np.array([chart.x.low, chart.x.high])
        if chart.trial_count:
            ends = ends.clip(x[0], x[-1])  # Outside its window a rate is not 0, but unknown.
        x = distinct_values(np.append(x[_in_range(chart, x)], ends))
    length = np.ptp(chart.axis.to_analysis(x[[0, -1]]))
    count = _POINTS_PER_WIDTH * length / min(curve.bandwidth.min() for _, curve in chart.curves)
    if count <= _GRID_POINTS[1]:
        x = spaced(replace(chart.x, low=x[0], high=x[-1]), max(round(count), _GRID_POINTS[0]))
    x = x[_in_range(chart, x)]
    header, columns = [chart.axis.title], [x]
    for series, curve in chart.curves:
        header.append(series.name)
        columns.append(curve.evaluate(x) * series.scale)
        for side in ("low", "high") if series.band else ():
            header.append(f"{series.name} {side}")
            columns.append(np.interp(x, curve.x, getattr(series.band, side), 0, 0) * series.scale)
    return with_times(chart, Sheet(key, title, tuple(header), tuple(columns)), grid=[chart.axis.title])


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
    return with_times(chart, Sheet(key, title, header, (difference.x, *heights)), grid=[chart.axis.title])


def _sample(chart: Chart, key: str, title: str) -> Sheet:
    return _long(chart, key, title, [(name, {"x": values}) for name, values in draws(chart).items()])


def _groups(chart: Chart) -> Sheet:
    """A row for each group, failed ones too."""
    rows = [(series.name, _row(chart, series)) for series in chart.series]
    rows += [(name, {"not drawn": reason}) for name, reason in chart.failures.items()]
    blocks = [(name, {heading: [cell] for heading, cell in row.items()}) for name, row in rows]
    return _long(chart, "groups", f"{chart.quantity.group.capitalize()}s", blocks)


def _row(chart: Chart, series: Series) -> dict[str, Any]:
    result, unit = series.result, chart.axis.width_unit
    row: dict[str, Any] = {"trials": series.trial_count} if series.trial_count else {}
    row[chart.quantity.total.lower()] = series.n
    if series.subjects:
        row["subjects"] = series.subjects.count
    if series.quartiles is not None:
        for heading, at in zip(("lower quartile", "median", "upper quartile"), series.quartiles.tolist(), strict=True):
            row[heading] = _own_cell(chart, series, at)
    if result and result.period:
        mean = result.circular_mean
        row["circular mean"] = chart.position(series, mean) if chart.axis.written_as else mean
        row["resultant length"] = result.resultant_length
    if curve := series.curve:
        row |= {f"share {each.text}": each.share for each in curve.censored}
        row[axis_title("median bandwidth" if series.varying else "bandwidth", unit)] = series.bandwidth
        if not series.varying:
            label, native = curve.fit.kernel.native(series.bandwidth)
            row[label] = float(native)
    if series.stiffness:
        row["stiffness"] = series.stiffness
    if result and (share := share_in(chart, result)) is not None:
        row["share in the interval"] = share
    if series.histogram is not None:
        row[axis_title("bin width", unit)] = float(series.histogram.width)
    return row
