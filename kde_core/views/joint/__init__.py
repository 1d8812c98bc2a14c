"""The 2-D view."""

from kde_core.figure import Figure
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.view import View
from kde_core.views.joint.settings import JointSettings


def _build(table: Table, settings: JointSettings, cache: Cache) -> Report:
    from kde_core.views.joint.report import build

    return build(table, settings, cache)


def _figure(result: object) -> Figure | None:
    from kde_core.views.joint.figures import result_figure

    return result_figure(result)


JOINT_VIEW = View(
    "joint",
    "Estimate the joint density of two or more columns.",
    JointSettings,
    _build,
    ("geyser.csv --plot geyser.png", "penguins.csv --columns length depth --group species"),
    tab="2-D",
    example="faithful-2d",
    figure=_figure,
)
