"""The findings as tables, and as they stand in exported JSON."""

from dataclasses import asdict
from typing import Any

from kde_core.axis import axis_title
from kde_core.report.sheet import Sheet
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.findings.sentences import stretch_text


def finding_tables(chart: Chart) -> tuple[Sheet, ...]:
    """A row for each pair of groups, the strongest evidence first; and one for each response."""
    tables, unit, percent = [], axis_title("", chart.axis.unit), chart.settings.percent
    if comparison := chart.findings.comparison:
        adjusted = "adjusted p" if len(comparison.pairs) > 1 else "p"
        header = ("first", "second", adjusted, "overlap", f"{percent} low", f"{percent} high")
        rows = [
            (
                *pair.names,
                pair.p_value,
                pair.overlap,
                *(pair.overlap_interval or (None, None)),
                *(
                    _stretches(
                        chart, [each for each, own in zip(pair.intervals, pair.higher, strict=True) if own == name]
                    )
                    for name in pair.names
                ),
            )
            for pair in sorted(comparison.pairs, key=lambda pair: pair.p_value)
        ]
        sides = f"first is higher{unit}", f"second is higher{unit}"
        tables.append(Sheet.from_rows("comparison", "Comparison", (*header, *sides), rows))
    blocks = [
        (
            series.name,
            {
                "p": [record["p_value"]],
                f"latency{unit}": [record["latency"]],
                f"baseline ({chart.y_unit})": [record["baseline"]],
                "peak rate": [record["peak_rate"]],
                f"peak time{unit}": [record["peak_time"]],
                "above baseline": [_stretches(chart, record["above"])],
                "below baseline": [_stretches(chart, record["below"])],
            },
        )
        for series in chart.series
        if (record := _response(chart, series))
    ]
    if blocks:
        tables.append(Sheet.stacked("response", "Response", blocks, "group" if chart.grouped else ""))
    return tuple(tables)


def _stretches(chart: Chart, stretches: list[tuple[float, float]]) -> str:
    return "; ".join(stretch_text(chart, *each) for each in stretches)


def _response(chart: Chart, series: Series) -> dict[str, Any]:
    if (response := chart.findings.responses.get(series.name)) is None:
        return {}
    rates = {name: getattr(response, name) * series.scale for name in ("baseline", "peak_rate")}
    return {**vars(response), **rates, "intervals": response.intervals}


def series_findings(chart: Chart, series: Series) -> dict[str, Any]:
    """The fields that the tests add to one series' record."""
    if chart.findings.waiting:
        return dict.fromkeys(["peak_test", "response"] if series.trial_count else ["peak_test"])
    record = {"response": response} if (response := _response(chart, series)) else {}
    if (peaks := chart.findings.peaks.get(series.name)) is not None:
        found = [
            {**vars(peak), "height": peak.height * series.scale, "prominence": peak.prominence * series.scale}
            for peak in peaks
        ]
        record["peak_test"] = {"p_value": peaks.p_value, "level": chart.settings.level, "peaks": found}
    return record


def comparison_record(chart: Chart) -> dict[str, Any]:
    """The field that a comparison adds to the document."""
    if (comparison := chart.findings.comparison) is None:
        return {"comparison": None} if chart.findings.waiting else {}
    fields = {name: value for name, value in vars(comparison).items() if name != "methods"}
    return {"comparison": {**fields, "pairs": [asdict(pair) for pair in comparison.pairs]}}
