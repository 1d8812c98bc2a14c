"""The findings in plain sentences. That nothing was found is never put as proof that there is nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kde_core.curves.peaks import Peaks
from kde_core.views.curves.chart import Chart, Series
from kde_core.wording import count_of, listing, number, p_text

if TYPE_CHECKING:
    from kde_core.evidence.comparison import Comparison, Pair
    from kde_core.evidence.response import Response

MOST_SENTENCES = 3
"""Of one kind. More results are summed up, and stand in a table."""
_COUNTS = ("Two", "Three", "Four", "Five", "Six")
_EVERYWHERE = "throughout"
_OPEN = "which does not rule one out"


def sentences(chart: Chart) -> tuple[str, ...]:
    """What was found, and what could not be tested."""
    found = chart.findings
    if found.pending:
        return (f"Comparing the {chart.quantity.group}s…",)
    compared = _compared(chart, found.comparison) if found.comparison else []
    return (*compared, *_responses(chart), *_all_peaks(chart), *found.refusals)


def stretch_text(chart: Chart, start: float, end: float) -> str:
    """A stretch of the data axis, without its unit."""
    first, last = chart.ends(start, end, 3)
    if math.isinf(start):
        return _EVERYWHERE if math.isinf(end) else f"below {last}"
    if math.isinf(end):
        return f"above {first}"
    return f"at {first}" if first == last else f"between {first} and {last}"


def _where(chart: Chart, stretches: Sequence[tuple[float, float]]) -> str:
    texts = [stretch_text(chart, *each) for each in stretches[:MOST_SENTENCES]]
    parts = [text if text == _EVERYWHERE else chart.axis.with_unit(text) for text in texts]
    return ", and ".join(parts + ["elsewhere"] * (len(stretches) > len(parts))) or "overall"


def _named(chart: Chart, series: Series, sentence: str) -> str:
    return f"{series.name}: {sentence}" if chart.grouped else sentence


def _all_peaks(chart: Chart) -> list[str]:
    tested = [(series, chart.findings.peaks[series.name]) for series in chart.series if chart.findings.peaks]
    if len(tested) <= MOST_SENTENCES:
        return [_named(chart, series, _peaks(chart, series, peaks)) for series, peaks in tested]
    several = [series.name for series, peaks in tested if len(peaks) > 1]
    groups = count_of(len(tested), chart.quantity.group)
    if not several:
        return [f"A second peak is established in none of the {groups}, {_OPEN}."]
    return [f"Several peaks in {len(several)} of {groups}, each tested on its own: {listing(several)}."]


def _peaks(chart: Chart, series: Series, peaks: Peaks) -> str:
    if peaks.p_value is None:
        return peaks.notes[0] if peaks.notes else "There are no events, and so no peaks."
    chosen = replace(series, result=series.chosen or series.result)

    def places(positions: list[float]) -> str:
        return chart.axis.with_unit(listing([chart.position(chosen, position) for position in positions]))

    highest = [peak.position for peak in sorted(peaks, key=lambda peak: peak.height)[-1:]]
    if len(peaks) < 2:
        # The test may see a valley that even the chosen curve smooths over.
        evidence = f" ({p_text(peaks.p_value)})" if peaks.p_value >= 1 - chart.settings.level else " at this bandwidth"
        top = f"Highest at {places(highest)}. No second" if peaks else "The curve is flat. No"
        return f"{top} peak is established{evidence if peaks else ''}, {_OPEN}."
    evidence = p_text(max(peak.p_value or 0 for peak in peaks))
    if len(peaks) - 2 < len(_COUNTS):
        return f"{_COUNTS[len(peaks) - 2]} peaks, at {places([peak.position for peak in peaks])} ({evidence})."
    return f"{'At least ' if peaks.notes else ''}{len(peaks)} peaks ({evidence}), the highest at {places(highest)}."


def _compared(chart: Chart, comparison: "Comparison") -> list[str]:
    pairs, limit, evidence = comparison.pairs, 1 - comparison.level, p_text(comparison.p_value)
    groups = count_of(len(comparison.names), chart.quantity.group)
    if len(pairs) > 1 and comparison.p_value >= limit:
        return [f"No difference is established among the {groups} ({evidence}), {_OPEN}."]
    differing = [pair for pair in pairs if pair.p_value < limit]
    if len(pairs) == 1 or (differing and len(pairs) <= MOST_SENTENCES):
        return [_pair(chart, pair, limit) for pair in sorted(pairs, key=lambda pair: pair.p_value >= limit)]
    shown = f"{len(differing):,} of their {len(pairs):,} pairs" if differing else "no single pair"
    return [f"The {groups} differ ({evidence}); that is established for {shown}."]


def _pair(chart: Chart, pair: "Pair", limit: float) -> str:
    (first, second), evidence = pair.names, p_text(pair.p_value)
    overlap = "" if pair.overlap is None or chart.trial_count else f"; overlap {pair.overlap:.0%}"
    if pair.p_value >= limit:
        return f"No difference is established between {first} and {second} ({evidence}), {_OPEN}{overlap}."
    return f"{second} differs from {first} {_where(chart, pair.intervals)} ({evidence}){overlap}."


def _responses(chart: Chart) -> list[str]:
    found = chart.findings.responses
    tested = [(series, found[series.name]) for series in chart.series if series.name in found]
    if len(tested) <= MOST_SENTENCES:
        return [_named(chart, series, _response(chart, series, response)) for series, response in tested]
    count, chance = sum(response.latency is not None for _, response in tested), 1 - chart.settings.level
    if not count:
        return [f"A response is established in none of the {len(tested)} conditions, {_OPEN}."]
    return [
        f"A response in {count} of {len(tested)} conditions, each tested on its own; chance alone would give "
        f"{number(chance * len(tested), 2)} on average."
    ]


def _response(chart: Chart, series: Series, response: "Response") -> str:
    evidence = p_text(response.p_value)
    if response.latency is None:
        return f"No response is established ({evidence}), {_OPEN}."
    baseline, peak = (number(rate * series.scale, 3) for rate in (response.baseline, response.peak_rate))
    latency = chart.axis.width_text(response.latency, 3)
    time = chart.axis.with_unit(
        chart.position(replace(series, result=series.chosen or series.result), response.peak_time)
    )
    moves = "rises" if response.above else "falls"
    return (
        f"Responds after {latency} ({evidence}); the rate {moves} from {baseline} to {peak} {chart.y_unit} at {time}."
    )
