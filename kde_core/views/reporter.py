"""The one way from a table and options to a report."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from kde_core.figure import Figure
from kde_core.reading import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.option import Options
from kde_core.views.curves import report as curves
from kde_core.views.curves.notes import with_option_remedies
from kde_core.views.registry import resolve

BUILDERS = {"density": curves.density, "rate": curves.rate, "histogram": curves.histogram}


class Reporter:
    """Makes reports, and keeps what it fitted for as long as the table stays the same.

    >>> import kde_core as kc
    >>> Reporter().report(kc.read_table(text="1 2 4 8"), "density", {"bandwidth": 2}).headline
    'Density of 4 values: typed bandwidth 2.'
    """

    def __init__(self) -> None:
        self._table: Table | None = None
        self._cache = Cache()

    def report(
        self, table: Table, view: str, options: Options, progress: Callable[[str], None] = lambda stage: None
    ) -> Report:
        """The report of one view. ``progress`` is told each stage that may take long."""
        options = resolve(view, options)
        if table is not self._table:
            self._table, self._cache = table, Cache()
        self._cache.progress = progress
        build = BUILDERS.get(view) or import_module(f"kde_core.views.{view}.report").build
        report = build(table, options, self._cache)
        figures = tuple(_titled(figure, options) if figure.key == "main" else figure for figure in report.figures)
        return replace(report, figures=figures, notes=with_option_remedies(report.notes, view))


def _titled(figure: Figure, options: Options) -> Figure:
    """The figure with the user's own title and axis labels. The vertical one goes on the largest labelled panel."""
    labelled = [panel for panel in figure.panels if panel.y.label and panel.y.label not in ("Trial", "Difference")]
    main = max(labelled or figure.panels, key=lambda panel: figure.rows[panel.row] * figure.columns[panel.column])
    panels = tuple(
        replace(
            panel,
            x=replace(panel.x, label=options["x_label"] or panel.x.label) if panel.column == main.column else panel.x,
            y=replace(panel.y, label=options["y_label"] or panel.y.label) if panel is main else panel.y,
        )
        for panel in figure.panels
    )
    return replace(figure, title=options["title"] or figure.title, panels=panels)
