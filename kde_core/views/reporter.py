"""The one way from a table and options to a report."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

from kde_core.errors import InputError
from kde_core.figure import Figure
from kde_core.notes import Note, Question
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.option import FOR_FILE, Options, Settings
from kde_core.report.settings import ViewSettings
from kde_core.report.view import View
from kde_core.views.registry import view_named

if TYPE_CHECKING:
    from concurrent.futures import Executor

SLIDER = ("bandwidth", "proportional")
SHOWN = ("band", "histogram", "difference", "cumulative", "selectors", "zoom", "y_zoom")
LOOKS = ("arrange", "order", "colors", "rename", "group_order", "title", "x_label", "y_label")
"""No conclusion depends on the options of these three kinds, so a change of one tries no other reading again."""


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
        self._withheld: dict[str, list[Question]] = {}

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

        If ``hasty``, the report may be ``provisional``. While a question is open, it has no findings that rest on it.
        """
        chosen = view_named(view)
        settings = chosen.settings(options)
        if table is not self._table:
            self._table, self._cache, self._withheld = table, Cache(), {}
        cache = self._cache
        cache.progress, cache.advance, cache.executor, cache.hasty = progress, advance, self._executor, hasty
        report, idle = self._with_known_findings(chosen, table, settings)
        notes = tuple(
            note.as_remark() if isinstance(note, Question) and note in idle else note for note in report.notes
        )
        figures = tuple(_titled(figure, settings) if figure.key == "main" else figure for figure in report.figures)
        return replace(report, figures=figures, notes=notes)

    def _with_known_findings(self, view: View[Any], table: Table, settings: Settings) -> tuple[Report, list[Question]]:
        """The report, without findings if a question decides them, and the questions that decide nothing.

        That findings were withheld is remembered, so that a step of a slider does not make the report twice.
        """
        cache, key = self._cache, repr((view.name, _without_drawing(settings)))
        cache.withholding = key in self._withheld
        report = _built(view, table, settings, cache)
        if cache.withholding:
            return report, self._withheld[key]
        idle = _idle_questions(report, table, settings, cache)
        waiting = [question for question in report.questions if question not in idle and question.stakes != "labels"]
        if waiting and report.conclusion is not None:
            self._withheld, cache.withholding = {key: idle}, True
            report = _built(view, table, settings, cache)
        return report, idle


def _without_drawing(settings: Settings) -> Options:
    return {name: value for name, value in settings.values.items() if name not in (*SLIDER, *SHOWN, *LOOKS)}


def _built(view: View[Any], table: Table, settings: Settings, cache: Cache) -> Report:
    report = view.build(table, settings, cache)
    notes = tuple(_in_own_options(note, settings) for note in dict.fromkeys(report.notes))
    return replace(report, view=view.name, options=settings.values, notes=notes)


def _idle_questions(report: Report, table: Table, settings: Settings, cache: Cache) -> list[Question]:
    """The doubts whose answer leaves the conclusion as it is, however the others are answered."""
    doubtful = [question for question in report.questions if question.stakes == "perhaps"]
    if not doubtful or report.conclusion is None:
        return doubtful
    view = view_named(report.view)

    def idle() -> list[Question]:
        # A reading is the place of each question's answer. The first answers are in force already.
        readings = list(product(*(range(len(question.answers)) for question in doubtful)))
        conclusions = {readings[0]: report.conclusion}
        for reading in readings[1:]:
            options = {name: value for name, value in settings.values.items() if name not in SHOWN}
            for question, place in zip(doubtful, reading, strict=True):
                options |= list(question.answers.values())[place] if place else {}
            with suppress(InputError):
                conclusions[reading] = view.build(table, view.settings(options), Cache()).conclusion
        return [question for place, question in enumerate(doubtful) if not _decides(place, conclusions)]

    return cache.get("idle questions", (doubtful, _without_drawing(settings)), idle, stage="Trying another reading")


def _decides(place: int, conclusions: dict[tuple[int, ...], object]) -> bool:
    """Whether two readings that differ only in the answer at this place lead to different conclusions."""
    first_met: dict[tuple[int, ...], object] = {}
    for reading, conclusion in conclusions.items():
        if first_met.setdefault(reading[:place] + reading[place + 1 :], conclusion) != conclusion:
            return True
    return False


def _in_own_options(note: Note, settings: Settings) -> Note:
    """The note with its remedies as the view's options. One that those cannot express is dropped."""

    def checked(remedy: Options) -> Options:
        flat = {settings.name_for(name): value for name, value in remedy.items() if name != "per_file"}
        for file, own in remedy.get("per_file", {}).items():
            flat |= {f"{settings.name_for(name)}{FOR_FILE}{file}": value for name, value in own.items()}
        if "where" in flat:
            flat["where"] = [*(settings.values.get("where") or ()), *flat["where"]]
        declared = {name: each for name in flat if (each := settings.declaration(name))}
        try:
            return {name: None if value is None else declared[name].parse(value) for name, value in flat.items()}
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
