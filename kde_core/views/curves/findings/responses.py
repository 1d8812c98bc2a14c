"""The responses of rates: in sentences, in a table, and in exported JSON."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kde_core.axis import axis_title
from kde_core.report.sheet import Sheet
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.findings.phrases import MOST_SENTENCES, NOT_RULED_OUT, named, stretches_text
from kde_core.wording import number, p_text

if TYPE_CHECKING:
    from kde_core.evidence.response import Response


def response_sentences(chart: Chart) -> list[str]:
    """A sentence for each condition, or one for all if they are many."""
    found = chart.findings.responses
    tested = [(series, found[series.name]) for series in chart.series if series.name in found]
    if len(tested) <= MOST_SENTENCES:
        return [named(chart, series, _response(chart, series, response)) for series, response in tested]
    count, chance = sum(response.latency is not None for _, response in tested), 1 - chart.settings.level
    if not count:
        return [f"A response is established in none of the {len(tested)} conditions, {NOT_RULED_OUT}."]
    return [
        f"A response in {count} of {len(tested)} conditions, each tested on its own; chance alone would give "
        f"{number(chance * len(tested), 2)} on average."
    ]


def _response(chart: Chart, series: Series, response: "Response") -> str:
    evidence = p_text(response.p_value)
    if response.latency is None:
        return f"No response is established ({evidence}), {NOT_RULED_OUT}."
    baseline, peak = (number(rate * series.scale, 3) for rate in (response.baseline, response.peak_rate))
    latency = chart.axis.width_text(response.latency, 3)
    time = chart.axis.with_unit(
        chart.position(replace(series, result=series.chosen or series.result), response.peak_time)
    )
    moves = "rises" if response.above else "falls"
    return (
        f"Responds after {latency} ({evidence}); the rate {moves} from {baseline} to {peak} {chart.y_unit} at {time}."
    )


def response_tables(chart: Chart) -> list[Sheet]:
    """The table with a row for each response, if any was tested."""
    unit = axis_title("", chart.axis.unit)
    blocks = [
        (
            series.name,
            {
                "p": [record["p_value"]],
                f"latency{unit}": [record["latency"]],
                f"baseline ({chart.y_unit})": [record["baseline"]],
                "peak rate": [record["peak_rate"]],
                f"peak time{unit}": [record["peak_time"]],
                "above baseline": [stretches_text(chart, record["above"])],
                "below baseline": [stretches_text(chart, record["below"])],
            },
        )
        for series in chart.series
        if (record := response_record(chart, series))
    ]
    return [Sheet.stacked("response", "Response", blocks, "group" if chart.grouped else "")] if blocks else []


def response_record(chart: Chart, series: Series) -> dict[str, Any]:
    """The fields of one series' response, with its rates per second; none if it was not tested."""
    if (response := chart.findings.responses.get(series.name)) is None:
        return {}
    rates = {name: getattr(response, name) * series.scale for name in ("baseline", "peak_rate")}
    return {**vars(response), **rates, "intervals": response.intervals}
