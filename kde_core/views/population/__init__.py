"""The Population view."""

from kde_core.figure import Figure
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.view import View
from kde_core.views.population.settings import PopulationSettings


def _build(table: Table, settings: PopulationSettings, cache: Cache) -> Report:
    from kde_core.views.population.report import build

    return build(table, settings, cache)


def _figure(result: object) -> Figure | None:
    from kde_core.views.population.results import result_figure

    return result_figure(result)


POPULATION_VIEW = View(
    "population",
    "Estimate and test the response of every unit of a sorted recording.",
    PopulationSettings,
    _build,
    (
        "session.nwb --align stimulus_time --conditions orientation --window -0.2 1 --plot map.pdf",
        "session.nwb --baseline -0.2 0 --evoked 0.05 0.3 --where correct=1 --table by_condition",
        "kilosort/ --events trials.csv --quality good --pages units.pdf --npz rates.npz --jobs 4",
        "spikes.csv position.csv --show 17 --figure tuning --plot field.svg",
    ),
    tab="Population",
    example="population",
    figure=_figure,
    each="unit",
    aliases={"conditions": "--group"},
)
