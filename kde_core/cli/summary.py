"""A report as text for a terminal."""

import shlex
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from kde_core.cli.arguments import flag
from kde_core.notes import Note, Question
from kde_core.report.model import Report
from kde_core.report.option import FOR_FILE
from kde_core.report.sheet import Sheet
from kde_core.views.registry import VIEWS
from kde_core.wording import printable

WIDTH = 100
MOST_ROWS = 40
REPEATED = {
    each.name for view in VIEWS.values() for each in view.settings.declared if each.joins or each.kind == "filter"
}
"""The arguments that are given again for each value."""


def summary(report: Report, reading: str) -> str:
    """The headline, findings, questions, cautions, facts, small tables and remarks, each note with its arguments."""
    read_as = zip_longest(["Read as"], reading.split("\n"), fillvalue="")
    facts = [*((fact.label, fact.text) for fact in report.facts), *read_as]
    indent = max(len(label) for label, _ in facts) + 2
    others = [note for note in report.notes if note not in report.questions]
    blocks = [
        "\n".join(map(_wrapped, (report.headline, *report.findings))),
        _notes(report.questions, "Questions", "  ? "),
        _notes([note for note in others if note.weight == "caution"], "Check before use", "  ! "),
        "\n".join(_wrapped(text, f"  {label:{indent}}") for label, text in facts),
        *map(_table, (*report.tables, *([report.unit_table.sheet] if report.unit_table else []))),
        _notes([note for note in others if note.weight == "remark"], "Notes", "  - "),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _notes(notes: Sequence[Note], heading: str, lead: str) -> str:
    """Each answer to a question stands on a line of its own, so that its arguments can be copied."""
    lines = []
    for note in notes:
        if isinstance(note, Question):
            lines += [_wrapped(note, lead), *(f"      {printable(offer)}" for offer in _offers(note))]
        else:
            lines.append(_wrapped(with_advice(note), lead))
    return "\n".join([heading, *lines]) if lines else ""


def with_advice(note: Note) -> str:
    """A note, followed by its remedy or its answers as arguments."""
    return f"{note} ({'; '.join(offers)})" if (offers := _offers(note)) else note


def _offers(note: Note) -> list[str]:
    offers = note.answers or {note.action: note.remedy}
    words = {
        action: [word for pair in options.items() for word in _arguments(*pair)] for action, options in offers.items()
    }
    return [f"{action}: {shlex.join(own)}" for action, own in words.items() if own]


def _arguments(key: str, value: Any) -> list[str]:
    name, _, file = key.partition(FOR_FILE)
    values = value if isinstance(value, list) else [value]
    words = ["none" if item is None else f"{item:.10g}" if isinstance(item, float) else str(item) for item in values]
    if value is None:
        return []
    if file and name in (*REPEATED, "column") and not isinstance(value, bool):
        return ["--for", file, *(f"{name}={word}" for word in words)]
    if file:
        text = ("yes" if value else "no") if isinstance(value, bool) else " ".join(words)
        return ["--for", file, f"{flag(name)[2:]}={text}"]
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    if name in REPEATED:
        return [part for word in words for part in (flag(name), word)]
    return [flag("columns" if name == "column" and len(words) > 1 else name), *words]


def _wrapped(text: str, lead: str = "") -> str:
    settings: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(printable(text), WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), **settings)


def _table(sheet: Sheet) -> str:
    page = sheet.to_json(count=MOST_ROWS)
    rows = [[printable(cell) for cell in row] for row in (page["header"], *page["rows"])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    styles = [f"{'>' if numeric else '<'}{width}" for numeric, width in zip(page["numeric"], widths, strict=True)]
    lines = ["  " + "  ".join(map(format, row, styles)).rstrip() for row in rows]
    if len(sheet) > MOST_ROWS:
        lines.append(f"  ... and {len(sheet) - MOST_ROWS:,} more rows: --table {sheet.key}")
    return "\n".join([sheet.title, *lines])
