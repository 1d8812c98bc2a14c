"""The findings in plain sentences. That nothing was found is never put as proof that there is nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kde_core.curves.peaks import Peaks
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.findings.phrases import EVERYWHERE, MOST_SENTENCES, NOT_RULED_OUT, named, stretch_text
from kde_core.views.curves.findings.responses import response_sentences
from kde_core.wording import count_of, listing, p_text

if TYPE_CHECKING:
    from kde_core.evidence.comparison import Comparison, Pair

_COUNTS = ("Two", "Three", "Four", "Five", "Six")


def sentences(chart: Chart) -> tuple[str, ...]:
    """What was found, and what could not be tested."""
    found = chart.findings
    if found.pending:
        return (f"Comparing the {chart.quantity.group}s…",)
    compared = _compared(chart, found.comparison) if found.comparison else []
    return (*compared, *response_sentences(chart), *_all_peaks(chart), *found.refusals)


def _where(chart: Chart, stretches: Sequence[tuple[float, float]]) -> str:
    texts = [stretch_text(chart, *each) for each in stretches[:MOST_SENTENCES]]
    parts = [text if text == EVERYWHERE else chart.axis.with_unit(text) for text in texts]
    return ", and ".join(parts + ["elsewhere"] * (len(stretches) > len(parts))) or "overall"


def _all_peaks(chart: Chart) -> list[str]:
    tested = [(series, chart.findings.peaks[series.name]) for series in chart.series if chart.findings.peaks]
    if len(tested) <= MOST_SENTENCES:
        return [named(chart, series, _peaks(chart, series, peaks)) for series, peaks in tested]
    several = [series.name for series, peaks in tested if len(peaks) > 1]
    groups = count_of(len(tested), chart.quantity.group)
    if not several:
        return [f"A second peak is established in none of the {groups}, {NOT_RULED_OUT}."]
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
        return f"{top} peak is established{evidence if peaks else ''}, {NOT_RULED_OUT}."
    evidence = p_text(max(peak.p_value or 0 for peak in peaks))
    if len(peaks) - 2 < len(_COUNTS):
        return f"{_COUNTS[len(peaks) - 2]} peaks, at {places([peak.position for peak in peaks])} ({evidence})."
    return f"{'At least ' if peaks.notes else ''}{len(peaks)} peaks ({evidence}), the highest at {places(highest)}."


def _compared(chart: Chart, comparison: "Comparison") -> list[str]:
    pairs, limit, evidence = comparison.pairs, 1 - comparison.level, p_text(comparison.p_value)
    groups = count_of(len(comparison.names), chart.quantity.group)
    if len(pairs) > 1 and comparison.p_value >= limit:
        return [f"No difference is established among the {groups} ({evidence}), {NOT_RULED_OUT}."]
    differing = [pair for pair in pairs if pair.p_value < limit]
    if len(pairs) == 1 or (differing and len(pairs) <= MOST_SENTENCES):
        return [_pair(chart, pair, limit) for pair in sorted(pairs, key=lambda pair: pair.p_value >= limit)]
    shown = f"{len(differing):,} of their {len(pairs):,} pairs" if differing else "no single pair"
    return [f"The {groups} differ ({evidence}); that is established for {shown}."]


def _pair(chart: Chart, pair: "Pair", limit: float) -> str:
    (first, second), evidence = pair.names, p_text(pair.p_value)
    overlap = "" if pair.overlap is None or chart.trial_count else f"; overlap {pair.overlap:.0%}"
    if pair.p_value >= limit:
        return f"No difference is established between {first} and {second} ({evidence}), {NOT_RULED_OUT}{overlap}."
    return f"{second} differs from {first} {_where(chart, pair.intervals)} ({evidence}){overlap}."
