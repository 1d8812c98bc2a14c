"""The reports of a density, a rate and a histogram."""

from dataclasses import replace
from functools import partial
from typing import Any

from kde_core.errors import InputError
from kde_core.examples import truth_of
from kde_core.groups import failure_notes
from kde_core.notes import Note
from kde_core.numerics.kernels import KERNELS
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.views.curves import answer, tables
from kde_core.views.curves.chart import Chart, Findings, Series
from kde_core.views.curves.data.groups import GroupData
from kde_core.views.curves.data.samples import sample_data
from kde_core.views.curves.data.trials import trial_data
from kde_core.views.curves.figures.circle import polar_figure
from kde_core.views.curves.figures.cost import cost_figure
from kde_core.views.curves.figures.main import main_figure
from kde_core.views.curves.figures.side import cumulative_figure, stiffness_figure, width_figure
from kde_core.views.curves.findings.sentences import sentences
from kde_core.views.curves.findings.tests import findings_of
from kde_core.views.curves.fits import Fitter, histograms
from kde_core.views.curves.methods import methods_paragraph
from kde_core.views.curves.notes import axis_advice, chart_notes, circle_notes, shares_advice, with_one_offer
from kde_core.views.curves.settings import (
    CurveSettings,
    DensitySettings,
    HistogramSettings,
    RateSettings,
)
from kde_core.views.looks import looks_of

FIGURES = (main_figure, polar_figure, cost_figure, width_figure, stiffness_figure, cumulative_figure)
VALUE_OPTIONS = ("bounds", "log", "asinh", "weights", "counts", "censored", "subject", "serial")
TRIAL_OPTIONS = (
    "window",
    "trial",
    "trial_count",
    "unit",
    "onsets",
    "onset_column",
    "period",
    "times",
    "start",
    "recording",
)


def density_report(table: Table, settings: DensitySettings, cache: Cache) -> Report:
    """The report of the Density view."""
    keywords = settings.axis_keywords | ({"period": settings.period} if settings.period else {})
    data = sample_data(
        table, settings, keywords, cache, circles=settings.periodic and not KERNELS[settings.kernel].causal
    )
    chart, notes = _fitted(data, settings, cache, rug=settings.rug or settings.arrange == "raincloud")
    series = [replace(one, truth=truth_of(data.groups[one.name]) if data.axis.linear else None) for one in chart.series]
    if settings.area == "n" and len(series) > 1:
        total = sum(one.n for one in series)
        series = [replace(one, scale=one.n / total) for one in series]
        chart = replace(chart, by_size=True)
    chart = replace(chart, series=series)
    circular = data.axis.period or any(note.kind == "circle" for note in data.notes)
    advice = circle_notes(chart) if circular else axis_advice(chart, settings.bounds)
    # An angle or a date that is never below 0 hints at no bound.
    notes += [note for note in chart_notes(chart) if note.kind != "bound" or not (circular or data.axis.dated)]
    return _report(data, chart, with_one_offer(chart, [*advice, *shares_advice(chart)], notes))


def rate_report(table: Table, settings: RateSettings, cache: Cache) -> Report:
    """The report of the Rate view."""
    data = trial_data(table, settings, cache)
    chart, notes = _fitted(data, settings, cache, rug=False, stimulus=settings.stimulus)
    series = [replace(one, trials=data.groups[one.name] if settings.raster else None) for one in chart.series]
    chart = replace(chart, series=series, stimulus=(settings.stimulus or ()) if settings.mark_stimulus else None)
    return _report(data, chart, with_one_offer(chart, [], [*notes, *chart_notes(chart)]))


def histogram_report(table: Table, settings: HistogramSettings, cache: Cache) -> Report:
    """Histograms alone: a PSTH if the table holds trials or the options speak of them."""
    of_values, of_trials = (
        [name for name in names if settings.values[name]] for names in (VALUE_OPTIONS, TRIAL_OPTIONS)
    )
    if of_values and of_trials:
        raise InputError(f"{of_values[0]} belongs to a histogram of values and {of_trials[0]} to a PSTH; give one.")
    timed = bool(of_trials) or (table.view == "rate" and not of_values)
    values = partial(sample_data, keywords=settings.axis_keywords, circles=settings.periodic)
    data = trial_data(table, settings, cache=cache) if timed else values(table, settings, cache=cache)
    made, failures = histograms(data, data.groups, settings.bin_width or "auto", cache)
    series = [
        Series(name, data.colors[name], data.scale, histogram=bins, trials=data.groups[name] if timed else None)
        for name, bins in made.items()
    ]
    chart = Chart(series, data.quantity, data.axis, CurveSettings(settings.values), data.y_unit, failures=failures)
    return _report(data, chart, [*failure_notes(failures), *chart_notes(chart)])


def _fitted(
    data: GroupData, settings: CurveSettings, cache: Cache, *, rug: bool, stimulus: list[float] | None = None
) -> tuple[Chart, list[Note]]:
    """The chart of the curves, and notes on the groups as a whole."""
    waits = cache.withholds(data.notes)
    settings = settings.changed({"peaks": False, "all_peaks": True}) if waits else settings  # Peaks are findings too.
    fitter = Fitter(data, settings, cache)
    groups = fitter.shown()
    notes = list(groups.notes)
    series = fitter.series(notes, rug=rug)
    chart = Chart(series, data.quantity, data.axis, settings, data.y_unit, failures=groups.failures)
    chart = replace(chart, difference=fitter.difference(notes), shared_width=fitter.shares_width())
    if settings.findings:
        chart = replace(chart, findings=Findings(waiting=True) if waits else findings_of(fitter, stimulus))
    if settings.method_in_force.name == "blend":
        notes.append(Note("bandwidth", settings.method_in_force.hint))
    return chart, notes


def _report(data: GroupData, chart: Chart, notes: list[Note]) -> Report:
    chart = replace(chart, shared_trials=data.shared_trials, view_start=data.view_start)
    shown: dict[str, object] = {
        "x_label": chart.axis.title,
        "y_label": chart.y_label,
        "series": len(data.groups),
        "shares": bool(chart.shares),
        "shared": chart.shared_width,
    }
    if "bounds" in data.keywords:
        limits = {series.dataset.boundary.pair for series in chart.series}
        shown["bounds"] = list(limits.pop()) if len(limits) == 1 else None
    looks = looks_of({series.name: series.color for series in chart.series}, chart.settings, chart.failures)
    drawn = chart.with_looks(looks)
    return Report(
        headline=answer.headline(drawn),
        facts=answer.facts(drawn),
        findings=sentences(drawn),
        groups=looks.groups,
        conclusion=chart.findings.conclusion(chart.settings.level),
        slider=answer.slider(chart),
        notes=(*data.notes, *notes, *looks.notes),
        figures=tuple(looks.painted(figure) for make in FIGURES if (figure := make(drawn))),
        tables=tables.shown_tables(drawn),
        sheets=tables.downloads(drawn),
        automatic={**data.automatic, **shown, "arrange": chart.arrangement},
        choices=data.choices,
        methods=looks.explained(methods_paragraph(chart, data.notes, weighted="weights" in data.companions)),
        code=partial(_script, data, chart),
        results=partial(_records, data, chart),
        provisional=chart.findings.pending,
    )


# Only an export needs these two, so the first answer does not wait for their modules.
def _script(data: GroupData, chart: Chart) -> str:
    from kde_core.views.curves.script import script

    return script(data, chart)


def _records(data: GroupData, chart: Chart) -> dict[str, Any]:
    from kde_core.views.curves.records import records

    return records(chart, data.notes)
