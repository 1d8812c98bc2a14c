"""The report of the Population view."""

from dataclasses import replace

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import OpenChoiceError, Report
from kde_core.views.population.activity import activity_report
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.responses.report import response_report
from kde_core.views.population.settings import PopulationSettings


def build(table: Table, settings: PopulationSettings, cache: Cache) -> Report:
    """The responses to the events, or without any the activity. Choosing another unit makes none of it again."""
    experiment = Experiment.of(table, settings, cache)

    def make() -> Report:
        report = response_report(experiment) if experiment.trials else activity_report(experiment)
        return replace(report, choices=experiment.choices, automatic={**report.automatic, **experiment.automatic})

    try:
        report = cache.get(
            "report", (settings.values | {"show": None}, experiment.provisional, cache.withholding), make, keep=1
        )
    except InputError as error:
        raise OpenChoiceError(str(error), experiment.choices) from None
    assert report.unit_table is not None
    if settings.show and settings.show in experiment.recording.units:
        return replace(report, unit_table=replace(report.unit_table, chosen=settings.show))
    if settings.show:
        text = f"There is no unit {quoted(settings.show)}, so {quoted(report.unit_table.chosen)} is shown."
        return replace(report, notes=(*report.notes, Note("idle-option", text, weight="caution")))
    return report
