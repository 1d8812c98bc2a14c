"""The notes of a chart, gathered from its series."""

import numpy as np

from kde_core.axis.asinh import needs_asinh
from kde_core.notes import Note
from kde_core.observations.prepare import level_count
from kde_core.observations.scales import MOST_LEVELS, MOST_SHARES
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.data.groups import SCALED
from kde_core.views.curves.tables import share_in
from kde_core.views.ranges import asinh_offer
from kde_core.views.spikes import Range
from kde_core.wording import count_of, listing

QUARTILE_RATIO = 8


def notes_of(chart: Chart, series: Series) -> list[Note]:
    """What the library says about one series, each sentence once."""
    parts = (series.result, series.histogram, series.band, chart.findings.responses.get(series.name))
    return list(dict.fromkeys(note for part in parts if part is not None for note in part.notes))


def chart_notes(chart: Chart) -> list[Note]:
    """The notes of every series. Groups with the same note share it."""
    owners: dict[Note, list[str]] = {}
    for series in chart.series:
        for note in notes_of(chart, series):
            owners.setdefault(note, []).append(series.name)
    # A width or a bound that suits some groups would be forced on all of them, so such a remedy is dropped.
    notes = [
        note
        if not chart.grouped or len(names) == len(chart.series) > 1
        else (note.offering() if _suits_only_some(note, owners, len(chart.series)) else note).about(listing(names))
        for note, names in owners.items()
    ]
    return [*notes, *unanswered_notes(chart), *(chart.findings.comparison.notes if chart.findings.comparison else ())]


def _suits_only_some(note: Note, owners: dict[Note, list[str]], groups: int) -> bool:
    """Whether a note offers a width, or a bound that is not offered to every one of the groups."""
    offered_to = {name for other, names in owners.items() if other.remedy == note.remedy for name in names}
    return note.kind == "rival" or (note.kind == "bound" and len(offered_to) < groups)


def unanswered_notes(chart: Chart) -> list[Note]:
    """Say why a share that was asked for is missing, and why a table has fewer peaks than were found."""
    notes, found = [], chart.findings.peaks
    if chart.settings.interval and any(curve.n and share_in(chart, curve) is None for _, curve in chart.results):
        text = "The share in the interval is not known, as it ends past a detection limit. Leave that end open."
        notes.append(Note("idle-option", text))
    if chart.settings.peaks and any(len(one.peaks) < len(found.get(one.name, ())) for one in chart.series):
        text = "The typed bandwidth smooths over peaks that the data support, so the figure and the table lack them."
        notes.append(Note("untested", text, action="Back to optimal", remedy={"bandwidth": None}))
    return notes


def axis_advice(chart: Chart, given: Range) -> list[Note]:
    """Offer a log or asinh axis to densities that need one. Of the ``given`` bounds, a log axis keeps positive ones."""
    if not chart.axis.linear:
        return []
    if not chart.axis.origin and any(needs_asinh(curve.values) for _, curve in chart.curves):
        return [asinh_offer(SCALED)]
    if not _spans_decades(chart):
        return []
    text = "The values are positive and differ by orders of magnitude; a log axis would show them better."
    bounds = given and [end if end and end > 0 else None for end in given]
    return [
        Note("offer", text, action="Use a log axis", remedy={"log": True, "bounds": bounds, **dict.fromkeys(SCALED)})
    ]


def _spans_decades(chart: Chart) -> bool:
    """Whether every value is positive, and some group's upper quartile is many times its lower one."""
    samples = [curve.values for _, curve in chart.results]
    glimpses = [np.sort(values[:: len(values) // 1000 + 1]) for values in samples if len(values) >= 20]
    wide = any(part[3 * len(part) // 4] > QUARTILE_RATIO * part[len(part) // 4] > 0 for part in glimpses)
    return wide and all(values.min() > 0 for values in samples)


def with_one_offer(chart: Chart, advice: list[Note], notes: list[Note]) -> list[Note]:
    """The notes, led by the one offer that helps most: the ``advice`` on the axis, another method, or the blend."""
    offers = [note for note in (*advice, *notes) if note.kind == "offer"]
    if chart.findings.bumpy:
        text = "Some bumps are not supported by the data, and may be noise. The blend seldom shows such bumps."
        offers.append(Note("offer", text, action="Use the blend", remedy={"method": "blend", "shared": None}))
    return [*offers[:1], *(note for note in (*notes, *advice) if note.kind != "offer")]


def shares_advice(chart: Chart) -> list[Note]:
    """Offer shares where curves are drawn for a few values that recur, or for a group that is a scale."""
    groups = [curve.dataset.observations for _, curve in chart.curves if curve.dataset.observations]
    if not groups or any(series.dataset.censoring for series in chart.series):
        return []
    count, most = level_count(groups), MOST_SHARES if any(data.levels for data in groups) else MOST_LEVELS
    if count > most or count == sum(data.n for data in groups):
        return []
    text = f"The values take only {count_of(count, 'level')}, and a smooth curve also fills the gaps between them."
    return [Note("offer", text, action="Show shares", remedy={"method": "shares", "bandwidth": None})]


def circle_notes(chart: Chart) -> list[Note]:
    """Say why periodic data lack what was asked for."""
    if not chart.axis.period or not chart.settings.quantiles or all(curve.has_quantiles for _, curve in chart.results):
        return []
    text = "Data that go round a circle have no first value, and so no quantiles. The circular mean is their middle."
    return [Note("idle-option", text, action="Treat as a line", remedy={"periodic": False, "period": None})]
