"""The findings as tables, and as they stand in exported JSON."""

from dataclasses import asdict
from typing import Any

from kde_core.report.sheet import Sheet
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.findings.comparisons import comparison_table, shift_scale
from kde_core.views.curves.findings.responses import response_record, response_tables


def finding_tables(chart: Chart) -> tuple[Sheet, ...]:
    """A row for each pair of groups, the strongest evidence first; and one for each response."""
    comparison = chart.findings.comparison
    return (*([comparison_table(chart, comparison)] if comparison else []), *response_tables(chart))


def series_findings(chart: Chart, series: Series) -> dict[str, Any]:
    """The fields that the tests add to one series' record."""
    if chart.findings.waiting:
        return dict.fromkeys(["peak_test", "response"] if series.trial_count else ["peak_test"])
    record = {"response": response} if (response := response_record(chart, series)) else {}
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
    fields = {name: value for name, value in vars(comparison).items() if name not in ("methods", "_limits")}
    return {"comparison": {**fields, "pairs": [_pair_record(chart, pair) for pair in comparison.pairs]}}


def _pair_record(chart: Chart, pair: Any) -> dict[str, Any]:
    if pair.shift is None:
        return asdict(pair)
    scale = shift_scale(chart)
    return asdict(pair) | {"shift": pair.shift * scale, "shift_interval": [end * scale for end in pair.shift_interval]}
