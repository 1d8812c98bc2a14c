"""The one way from a table and options to a report."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from kde_core.errors import InputError
from kde_core.figure import Figure
from kde_core.notes import Note
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.option import FOR_FILE, Options, Settings
from kde_core.report.settings import ViewSettings
from kde_core.views.registry import view_named

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Reporter:
    """Makes reports, and keeps what it fitted for as long as the table stays the same.

    >>> import kde_core as kc
    >>> Reporter().report(kc.read_table(text="1 2 4 8"), "density", {"bandwidth": 2}).headline
    'Density of 4 values: typed bandwidth 2.'
    """

    def __init__(self, executor: "Executor | None" = None) -> None:
        self._executor = executor
        self._table: Table | None = None
        self._cache = Cache()

    def report(
        self,
        table: Table,
        view: str,
        options: Options,
        progress: Callable[[str], None] = lambda stage: None,
        advance: Callable[[float], None] = lambda share: None,
        *,
        hasty: bool = False,
    ) -> Report:
        """The report of one view. ``progress`` is told each slow stage, and ``advance`` its share done.

        If ``hasty``, the report may be ``provisional``.
        """
        chosen = view_named(view)
        settings = chosen.settings(options)
        if table is not self._table:
            self._table, self._cache = table, Cache()
        self._cache.progress, self._cache.advance, self._cache.executor = progress, advance, self._executor
        self._cache.hasty = hasty
        report = chosen.build(table, settings, self._cache)
        figures = tuple(_titled(figure, settings) if figure.key == "main" else figure for figure in report.figures)
        notes = tuple(_with_checked_remedy(note, settings) for note in dict.fromkeys(report.notes))
        return replace(report, view=view, options=settings.values, figures=figures, notes=notes)


def _with_checked_remedy(note: Note, settings: Settings) -> Note:
    """A remedy that the view's options cannot express is dropped."""

    def checked(remedy: Options) -> Options:
        flat = {name: value for name, value in remedy.items() if name != "per_file"}
        for file, own in remedy.get("per_file", {}).items():
            flat |= {f"{name}{FOR_FILE}{file}": value for name, value in own.items()}
        declared = {name: each for name in flat if (each := settings.declaration(name))}
        try:
            return {name: declared[name].parse(value) for name, value in flat.items()}
        except (KeyError, InputError):
            return {}

    return note.translated(checked)


def _titled(figure: Figure, settings: ViewSettings) -> Figure:
    """The figure with the user's own title and axis labels."""
    main = figure.panels[figure.main]
    panels = tuple(
        replace(
            panel,
            x=replace(panel.x, label=settings.x_label or panel.x.label)
            if panel.column == main.column or panel.x == main.x
            else panel.x,
            y=replace(panel.y, label=settings.y_label or panel.y.label) if panel is main else panel.y,
        )
        for panel in figure.panels
    )
    return replace(figure, title=settings.title or figure.title, panels=panels)
