"""The numbers of a density, a rate or a histogram, as they stand in exported JSON."""

from collections.abc import Sequence
from typing import Any

from kde_core.bandwidth.selection import Selection
from kde_core.curves.curve import Curve, Scale
from kde_core.notes import Note
from kde_core.report.code import PlainList, plain_values
from kde_core.report.export import TRANSFORMED_VERSION
from kde_core.views.curves import tables
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.figures.cost import bin_evidence, evidence
from kde_core.views.curves.findings.sheets import comparison_record, series_findings
from kde_core.views.curves.notes import notes_of

OWN_TIME_VERSION = 2
"""In version 1 a rate is per second. A program that relies on that must be able to tell one that is not."""
SHARES_VERSION = 3
"""In versions 1 and 2, ``y`` and ``bandwidth`` are those of a curve. Shares have neither."""


def records(chart: Chart, reading_notes: Sequence[Note]) -> dict[str, Any]:
    """Every series at full precision. A series' notes begin with the reader's, so that none can be overlooked."""
    draws = tables.draws(chart) if chart.settings.sample else {}
    document: dict[str, Any] = {
        "x_label": chart.axis.title,
        "y_label": chart.y_label,
        "series": [
            _series(chart, series)
            | series_findings(chart, series)
            | ({"sample": draws[series.name]} if series.name in draws else {})
            | {"notes": [*reading_notes, *notes_of(chart, series)]}
            for series in chart.series
        ],
        "failures": [{"name": name, "reason": reason} for name, reason in chart.failures.items()],
        **comparison_record(chart),
    }
    if chart.trial_count and chart.axis.unit in ("", "years"):
        document["version"] = OWN_TIME_VERSION
    if chart.axis.asinh:
        document |= {"version": TRANSFORMED_VERSION, "asinh": chart.axis.asinh}
    if chart.shares:
        document["version"] = SHARES_VERSION
    if (difference := chart.difference) is not None:
        heights = {name: getattr(difference, name) * chart.series[0].scale for name in ("y", "low", "high")}
        fields = {name: getattr(difference, name) for name in ("names", "level", "simultaneous", "x")}
        document["difference"] = {**fields, **heights}
    return document


def _series(chart: Chart, series: Series) -> dict[str, Any]:
    record: dict[str, Any] = {"name": series.name, "n": series.n}
    if series.trial_count:
        record |= {"trials": series.trial_count, "window": series.extent}
    if series.curve:
        record |= _curve(series, series.curve)
    if series.shares:
        levels = [vars(share) for share in series.shares.levels(chart.settings.level)]
        record |= {"bandwidth": None, "method": "shares", "y": None, "levels": levels}
    if series.result:
        record |= _distribution(chart, series, series.result)
    if (bins := series.histogram) is not None:
        fields = {"width": bins.width, "edges": bins.edges, "counts": bins.counts}
        fields |= {"heights": bins.heights * series.scale, "cost": _cost(bin_evidence(series))}
        record |= {"histogram": fields} if series.curve else fields
    return record


def _curve(series: Series, curve: Curve) -> dict[str, Any]:
    """The fields that only a curve has."""
    selection = curve.selection
    method = selection.method if selection else "typed"
    record: dict[str, Any] = {"bandwidth": series.bandwidth, "method": method, "y": curve.y * series.scale}
    if series.varying:
        record["local_bandwidth"] = curve.bandwidth
    if selection and series.stiffness:
        record["stiffness"] = series.stiffness
        record["stiffness_cost"] = {"stiffnesses": selection.stiffnesses, "cost": selection.stiffness_cost}
    if (band := series.band) is not None:
        fields = {name: getattr(band, name) for name in ("level", "method", "simultaneous")}
        record["band"] = {**fields, "low": band.low * series.scale, "high": band.high * series.scale}
    return record


def _distribution(chart: Chart, series: Series, result: Curve | Scale) -> dict[str, Any]:
    """The fields that curves and shares both have."""
    record: dict[str, Any] = {
        "kernel": result.kernel,
        "x": result.x,
        "cost": _cost(evidence(series)),
        "peaks": _rows(tables.maxima_columns(chart, series, result.maxima())),
        "point_masses": [vars(mass) for mass in result.point_masses],
    }
    if result.period:
        record |= {name: getattr(result, name) for name in ("period", "circular_mean", "resultant_length")}
    if result.censored:
        record["censored"] = [vars(each) for each in result.censored]
    if chart.settings.cumulative and result.n:
        record["cumulative"] = result.cdf(result.x)
    if chart.settings.quantiles:
        own = {"of_data": tables.own_quantiles(chart, result)}
        record["quantiles"] = _rows(tables.quantile_columns(chart, series, result) | own)
    if series.quartiles is not None and not series.trial_count:
        record["summary"] = {"n": series.n, "median": series.quartiles[1], "quartiles": series.quartiles[::2]}
    if series.subjects:
        record["subjects"] = series.subjects.count
    if chart.settings.interval:
        record["share"] = tables.share_in(chart, result)
    if series.selections:
        record["selectors"] = {name: getattr(choice, "value", None) for name, choice in series.selections.items()}
    return record


def _cost(selection: Selection | None) -> dict[str, Any] | None:
    if selection is None:
        return None
    return {name: getattr(selection, name) for name in ("method", "value", "candidates", "cost", "rivals")}


def _rows(columns: dict[str, Any]) -> list[dict[str, Any]]:
    cells = zip(*map(plain_values, columns.values()), strict=True)
    return PlainList(dict(zip(columns, row, strict=True)) for row in cells)
