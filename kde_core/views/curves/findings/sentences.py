"""The findings in plain sentences. That nothing was found is never put as proof that there is nothing."""

from dataclasses import replace

from kde_core.curves.peaks import Peaks
from kde_core.notes import Finding, findings_on
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.findings.comparisons import comparison_sentences
from kde_core.views.curves.findings.phrases import MOST_SENTENCES, NOT_RULED_OUT, named
from kde_core.views.curves.findings.responses import response_sentences
from kde_core.wording import count_of, listing, p_text

_COUNTS = ("Two", "Three", "Four", "Five", "Six")


def sentences(chart: Chart) -> tuple[Finding, ...]:
    """What was found, and what could not be tested."""
    found = chart.findings
    if found.pending:
        return (Finding("comparison", f"Comparing the {chart.quantity.group}s…"),)
    compared = comparison_sentences(chart, found.comparison) if found.comparison else []
    return (
        *findings_on("comparison", compared),
        *findings_on("response", response_sentences(chart)),
        *findings_on("peaks", _all_peaks(chart)),
        *found.refusals,
    )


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
