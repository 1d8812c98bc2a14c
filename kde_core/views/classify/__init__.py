"""The Classify view."""

from kde_core.figure import Figure
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.view import View
from kde_core.views.classify.settings import ClassifySettings


def _build(table: Table, settings: ClassifySettings, cache: Cache) -> Report:
    from kde_core.views.classify.report import build

    return build(table, settings, cache)


def _figure(result: object) -> Figure | None:
    from kde_core.views.classify.figures import result_figure

    return result_figure(result)


CLASSIFY_VIEW = View(
    "classify",
    "Classify rows by the density of each class, and score the result.",
    ClassifySettings,
    _build,
    ("iris.csv --label species", "iris.csv --table predictions"),
    tab="Classify",
    example="iris",
    aliases={"label": "--group"},
    figure=_figure,
)
