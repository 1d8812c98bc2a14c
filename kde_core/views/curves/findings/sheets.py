"""The findings as tables, and as they stand in exported JSON."""

from dataclasses import asdict
from typing import Any

from kde_core.axis import axis_title
from kde_core.report.sheet import Sheet
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.findings.phrases import stretches_text
from kde_core.views.curves.findings.responses import response_record, response_tables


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
                    stretches_text(
                        chart, [each for each, own in zip(pair.intervals, pair.higher, strict=True) if own == name]
                    )
                    for name in pair.names
                ),
            )
            for pair in sorted(comparison.pairs, key=lambda pair: pair.p_value)
        ]
        sides = f"first is higher{unit}", f"second is higher{unit}"
        tables.append(Sheet.from_rows("comparison", "Comparison", (*header, *sides), rows))
    return (*tables, *response_tables(chart))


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
    fields = {name: value for name, value in vars(comparison).items() if name != "methods"}
    return {"comparison": {**fields, "pairs": [asdict(pair) for pair in comparison.pairs]}}
