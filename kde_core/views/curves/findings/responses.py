"""The responses of rates: in sentences, in a table, and in exported JSON."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kde_core.axis import axis_title
from kde_core.report.sheet import Sheet, chances
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.findings.phrases import MOST_SENTENCES, NOT_RULED_OUT, named, stretches_text
from kde_core.views.curves.findings.times import with_times
from kde_core.wording import number, p_text

if TYPE_CHECKING:
    from kde_core.evidence.response import Response

_NO_LIMITS = None, None


def response_sentences(chart: Chart) -> list[str]:
    """A sentence for each condition, or one for all if they are many."""
    found = chart.findings.responses
    tested = [(series, found[series.name]) for series in chart.series if series.name in found]
    if len(tested) <= MOST_SENTENCES:
        return [named(chart, series, _response(chart, series, response)) for series, response in tested]
    count, chance = sum(response.responds for _, response in tested), 1 - chart.settings.level
    if not count:
        return [f"A response is established in none of the {len(tested)} conditions, {NOT_RULED_OUT}."]
    return [
        f"A response in {count} of {len(tested)} conditions, each tested on its own; chance alone would give "
        f"{number(chance * len(tested), 2)} on average."
    ]


def _response(chart: Chart, series: Series, response: "Response") -> str:
    evidence = p_text(response.p_value)
    if response.latency_interval is None:
        return f"No response is established, {NOT_RULED_OUT} ({evidence})."
    from kde_core.evidence.response.sentence import change_text, latency_text

    signs = [1 if interval in response.above else -1 for interval in response.intervals]
    changes = [(sign, rate * series.scale) for sign, rate in zip(signs, response.interval_rates, strict=True)]
    when = latency_text(response.latency, response.latency_interval, response.level, chart.axis.width_unit)
    change = change_text(response.baseline * series.scale, changes, chart.y_unit, when)
    time = chart.axis.with_unit(
        chart.position(replace(series, result=series.chosen or series.result), response.peak_time)
    )
    peak = f"{'peak' if response.above else 'trough'} is {number(response.peak_rate * series.scale, 3)} at {time}"
    return f"Responds: the {change}; the curve's {peak} ({evidence})."


def response_tables(chart: Chart) -> list[Sheet]:
    """The table with a row for each response, if any was tested."""
    if not chart.findings.responses:
        return []
    from kde_core.evidence.response.sentence import FIRST_CHANGES

    unit = axis_title("", chart.axis.unit)
    blocks = [
        (
            series.name,
            {
                "first change": [FIRST_CHANGES.get(record["sign"], "")],
                f"latency{unit}": [record["latency"]],
                f"{chart.settings.percent} from": [(record["latency_interval"] or _NO_LIMITS)[0]],
                f"{chart.settings.percent} to": [(record["latency_interval"] or _NO_LIMITS)[1]],
                f"baseline ({chart.y_unit})": [record["baseline"]],
                "peak rate": [record["peak_rate"]],
                f"peak time{unit}": [record["peak_time"]],
                "p": chances([record["p_value"]]),
                "above baseline": [stretches_text(chart, record["above"])],
                "below baseline": [stretches_text(chart, record["below"])],
            },
        )
        for series in chart.series
        if (record := response_record(chart, series))
    ]
    sheet = Sheet.stacked("response", "Response", blocks, "group" if chart.grouped else "")
    latencies = f"latency{unit}", f"{chart.settings.percent} from", f"{chart.settings.percent} to"
    return [with_times(chart, sheet, positions=[f"peak time{unit}"], lengths=latencies)]


def response_record(chart: Chart, series: Series) -> dict[str, Any]:
    """The fields of one series' response, with its rates per second; none if it was not tested."""
    if (response := chart.findings.responses.get(series.name)) is None:
        return {}
    rates = {name: getattr(response, name) * series.scale for name in ("baseline", "peak_rate")}
    rates["interval_rates"] = [rate * series.scale for rate in response.interval_rates]
    return {**vars(response), **rates, "intervals": response.intervals, "responds": response.responds}
