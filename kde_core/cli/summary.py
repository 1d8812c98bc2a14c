"""A report as text for a terminal."""

import shlex
import textwrap
from itertools import zip_longest
from typing import Any

from kde_core.cli.arguments import flag
from kde_core.notes import Note, Weight
from kde_core.report.model import Report
from kde_core.report.option import FOR_FILE
from kde_core.report.sheet import Sheet
from kde_core.wording import printable

WIDTH = 100
MOST_ROWS = 40


def summary(report: Report, reading: str) -> str:
    """The headline, findings, cautions, facts, small tables and remarks, each note with its arguments."""
    read_as = zip_longest(["Read as"], reading.split("\n"), fillvalue="")
    facts = [*((fact.label, fact.text) for fact in report.facts), *read_as]
    indent = max(len(label) for label, _ in facts) + 2
    blocks = [
        "\n".join(map(_wrapped, (report.headline, *report.findings))),
        _notes(report, "caution", "Check before use", "  ! "),
        "\n".join(_wrapped(text, f"  {label:{indent}}") for label, text in facts),
        *map(_table, (*report.tables, *([report.roster.sheet] if report.roster else []))),
        _notes(report, "remark", "Notes", "  - "),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _notes(report: Report, weight: Weight, heading: str, lead: str) -> str:
    lines = [_wrapped(with_advice(note), lead) for note in report.notes if note.weight == weight]
    return "\n".join([heading, *lines]) if lines else ""


def with_advice(note: Note) -> str:
    """A note, followed by its remedy or its answers as arguments."""
    offers = {note.action: note.remedy, **note.answers}
    words = {
        action: [word for pair in options.items() for word in _arguments(*pair)] for action, options in offers.items()
    }
    advice = "; ".join(f"{action}: {shlex.join(own)}" for action, own in words.items() if own)
    return f"{note} ({advice})" if advice else note


def _arguments(key: str, value: Any) -> list[str]:
    name, _, file = key.partition(FOR_FILE)
    values = value if isinstance(value, list) else [value]
    words = ["none" if item is None else f"{item:.10g}" if isinstance(item, float) else str(item) for item in values]
    if value is None:
        return []
    if file:
        text = ("yes" if value else "no") if isinstance(value, bool) else " ".join(words)
        return ["--for", file, f"{flag(name)[2:]}={text}"]
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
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
