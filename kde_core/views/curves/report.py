"""The reports of a density, a rate and a histogram."""

from functools import partial

from kde_core.errors import InputError
from kde_core.reading import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.option import Options
from kde_core.views.curves import answer, tables
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.data import Subject, density_subject, rate_subject
from kde_core.views.curves.figures.cost import cost_figure
from kde_core.views.curves.figures.main import main_figure
from kde_core.views.curves.figures.side import cumulative_figure, stiffness_figure, width_figure
from kde_core.views.curves.fits import check_size, histograms, stage
from kde_core.views.curves.methods import methods_paragraph
from kde_core.views.curves.notes import chart_notes
from kde_core.views.curves.records import records
from kde_core.views.curves.script import script

FIGURES = (main_figure, cost_figure, width_figure, stiffness_figure, cumulative_figure)
TRIAL_OPTIONS = ("window", "trial", "trial_count", "unit", "onsets", "onset_column", "period", "times")


def density(table: Table, options: Options, cache: Cache) -> Report:
    """The report of the Density view."""
    subject = density_subject(table, options, cache)
    return _report("density", subject, *stage(subject, options, cache))


def rate(table: Table, options: Options, cache: Cache) -> Report:
    """The report of the Rate view."""
    subject = rate_subject(table, options, cache)
    return _report("rate", subject, *stage(subject, options, cache))


def histogram(table: Table, options: Options, cache: Cache) -> Report:
    """Histograms alone: a PSTH if the table holds trials or the options speak of them."""
    of_values = [name for name in ("bounds", "log", "weights", "counts") if options[name]]
    of_trials = [name for name in TRIAL_OPTIONS if options[name]]
    if of_values and of_trials:
        raise InputError(f"{of_values[0]} belongs to a histogram of values and {of_trials[0]} to a PSTH; give one.")
    psth = bool(of_trials) or (table.view == "rate" and not of_values)
    subject = (rate_subject if psth else density_subject)(table, options, cache)
    check_size(subject)
    results = histograms(subject, subject.data, options, cache)
    series = [
        Series(name, color, subject.scale, histogram=result, trials=subject.data[name] if psth else None)
        for color, (name, result) in enumerate(results.items())
        if not isinstance(result, str)
    ]
    failures = {name: result for name, result in results.items() if isinstance(result, str)}
    labels = subject.x_label, subject.y_label
    chart = Chart(series, *labels, psth, options["log"], subject.unit, failures=failures, options=options)
    return _report("histogram", subject, chart, [])


def _report(view: str, subject: Subject, chart: Chart, notes: list[str]) -> Report:
    arrangement = "stack" if chart.stacked else "overlay"
    labels = {"x_label": chart.x_label, "y_label": chart.y_label}
    return Report(
        view=view,
        options=chart.options,
        headline=answer.headline(chart),
        facts=answer.facts(chart),
        slider=answer.slider(chart) if chart.curves else None,
        notes=(*subject.notes, *notes, *chart_notes(chart)),
        figures=tuple(figure for make in FIGURES if (figure := make(chart))),
        tables=tables.shown_tables(chart),
        sheets=tables.downloads(chart),
        automatic={**subject.automatic, **labels, "series": len(subject.data), "arrange": arrangement},
        choices=subject.choices,
        methods=methods_paragraph(chart),
        code=partial(script, subject, chart),
        results=partial(records, chart, subject.notes),
    )
