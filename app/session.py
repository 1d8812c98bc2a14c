"""Requests from the page, and their answers."""

from binascii import b2a_base64
from collections.abc import Callable, Mapping, Set
from typing import Any

from app.source import Attachments, Input
from kde_core.errors import InputError
from kde_core.examples import EXAMPLES
from kde_core.reading.roles.files import is_beside_spikes
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.filters import filter_field
from kde_core.report.form import form
from kde_core.report.model import OpenChoiceError, Report
from kde_core.report.settings import FilterSettings
from kde_core.views.links import from_link, left_out, to_link
from kde_core.views.registry import view_named
from kde_core.views.reporter import Reporter

Json = dict[str, Any]
Request = Mapping[str, Any]
Progress = Callable[[str, float | None], None]
SHEET_ROWS = 100
NO_COLUMN = "No column is ticked, so nothing is drawn. Tick one above."
NO_DATA = "A link brings settings and no data. They apply to the data that you give, with columns by position."


def _silent(message: str, fraction: float | None) -> None:
    """Progress that nobody watches."""


class Session:
    """Answers one page. Each request states all its settings, so what is kept here only saves time.

    >>> request = {"action": "analyse", "view": "density", "options": {"bandwidth": "0,5"}}
    >>> Session().handle(request, {"text": "1 2 4 8"})["report"]["slider"]["value"]
    0.5
    """

    def __init__(self) -> None:
        self._source = Input()
        self._reporter = Reporter()
        self._scenes = Cache()
        self._sheets = Cache()
        self._progress: Progress = _silent

    def handle(self, request: Request, attachments: Attachments | None = None, progress: Progress = _silent) -> Json:
        """The answer to a request; bad input gives ``{"error": message}``. Attachments replace the input."""
        if attachments:
            example = EXAMPLES.get(request.get("example", ""))
            self._source = (
                Input("", example.files) if example and example.files else Input.from_attachments(attachments)
            )
            self._reporter, self._sheets = Reporter(), Cache()
        self._progress = progress
        actions = {
            "analyse": self._analyse,
            "detail": self._detail,
            "sheet": self._sheet,
            "export": self._export,
            "link": self._link,
            "beside": self._beside,
        }
        try:
            return actions[request["action"]](request)
        except InputError as error:
            return {"error": str(error)}

    def _analyse(self, request: Request) -> Json:
        """The report or the error, with the form either way, so that the user can mend what is wrong."""
        view, options = request["view"], request["options"]
        if view == "learn":
            from app import learn

            return learn.answer(request.get("lesson"), options, self._scenes)
        table: Table | None = None
        report: Report | OpenChoiceError | None = None
        answer: Json = {}
        try:
            self._progress("Reading the data", None)
            options = self._source.named(view, options)
            table = self._source.table(options)
            answer["reading"] = self._source.reading(view, options)
            if options.get("column") == []:
                raise InputError(NO_COLUMN)
            report = self._report(request)
            answer |= {"report": report.to_json(), **self._to_link(request, report)}
        except InputError as error:
            answer["error"] = str(error)
            report = error if isinstance(error, OpenChoiceError) else report
        fields = form(view_named(view).settings, table, options, report)
        for field in fields:
            if field["name"] == "column" and options.get("column") == []:
                field["value"] = []
            if field["kind"] == "filter" and table:
                field["value"] = FilterSettings(options, lenient=True).where
                field["columns"] = filter_field(table.filter_columns(view), field["value"])
        return {**answer, "fields": fields}

    def _report(self, request: Request) -> Report:
        view, options = request["view"], request["options"]
        if view == "learn":
            from app import learn

            return learn.report(request.get("lesson"), options, self._scenes)
        options = self._source.named(view, options)
        table = self._source.table(options)
        stages = ["Working"]

        def begin(stage: str) -> None:
            stages.append(stage)
            self._progress(stage, None)

        def advance(share: float) -> None:
            self._progress(stages[-1], share)

        def without(names: Set[str]) -> Report:
            kept = {name: value for name, value in options.items() if name not in names}
            return self._reporter.report(table, view, kept, begin, advance, hasty=bool(request.get("hasty")))

        # A wrong value counts only while its field is in the form, and only a report tells whether it is.
        kind = view_named(view).settings
        doubtful = kind(options, lenient=True).faults.keys() & {each.name for each in kind.declared if each.shown}
        if doubtful:
            doubtful -= {field["name"] for field in form(kind, table, options, without(doubtful))}
        return without(doubtful)

    def _to_link(self, request: Request, report: Report) -> Json:
        names = self._source.positions(report.view, report.options)
        link = to_link(report.view, report.options, request.get("example"), names)
        return {"link": link, "unlinked": left_out(link)}

    def _detail(self, request: Request) -> Json:
        """All that changes when another row of the table of units is chosen."""
        report = self._report(request)
        return {"detail": (detail := report.detail) and detail.to_json(), **self._to_link(request, report)}

    def _beside(self, request: Request) -> Json:
        """Whether dropped files are, by their names, events or tracking that belong beside the open spikes."""
        return {"beside": all(map(is_beside_spikes, request["names"]))}

    def _sheet(self, request: Request) -> Json:
        """A page of a sheet's rows or, given a delimiter, the whole of it as text."""
        key = [request.get(name) for name in ("view", "lesson", "options", "key")]
        sheet = self._sheets.get("sheet", key, lambda: self._report(request).sheet(request["key"]), keep=1)
        if "delimiter" in request:
            return {"text": sheet.to_csv(request["delimiter"])}
        return {"sheet": sheet.to_json(request.get("page", 0) * SHEET_ROWS, SHEET_ROWS)}

    def _export(self, request: Request) -> Json:
        from kde_core.report.export import python_code, to_json, to_npz

        report = self._report(request)
        if request["format"] == "npz":
            return {"base64": b2a_base64(to_npz(report), newline=False).decode()}
        if request["format"] == "json":
            return {"text": to_json(report)}
        return {"text": python_code(report, self._source.names, example=request.get("example"))}

    def _link(self, request: Request) -> Json:
        """The view, example or lesson, and options that a link holds, with a notice of what it does not."""
        if "view=learn" in request["fragment"].split("&"):
            from app import learn

            return learn.from_link(request["fragment"])
        link = from_link(request["fragment"])
        waiting = NO_DATA if link["options"] and not link["example"] else ""
        return {**link, "notice": f"{waiting} {left_out(request['fragment'])}".strip()}
