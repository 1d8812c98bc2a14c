"""A report as text for a terminal."""

import shlex
import textwrap
from typing import Any

from kde_core.cli.arguments import flag
from kde_core.notes import Note
from kde_core.report.model import Report
from kde_core.report.sheet import Sheet
from kde_core.wording import printable

WIDTH = 100
MOST_ROWS = 40


def summary(report: Report, reading: str) -> str:
    """The headline, the facts, the small tables and the notes, with the argument that follows each note's advice."""
    facts = [*((fact.label, fact.text) for fact in report.facts), ("Read as", reading)]
    indent = max(len(label) for label, _ in facts) + 2
    blocks = [_wrapped(report.headline), "\n".join(_wrapped(text, f"  {label:{indent}}") for label, text in facts)]
    blocks += [_table(table) for table in report.tables]
    if report.notes:
        blocks.append("\n".join(["Notes", *(_wrapped(with_advice(note), "  - ") for note in report.notes)]))
    return "\n\n".join(blocks) + "\n"


def with_advice(note: Note) -> str:
    """A note, followed by its remedy as arguments."""
    words = [word for name, value in note.remedy.items() for word in _arguments(name, value)]
    return f"{note} ({note.action}: {shlex.join(words)})" if words else note


def _arguments(name: str, value: Any) -> list[str]:
    if value is None or isinstance(value, bool):
        return [] if value is None else [flag(name if value else f"no_{name}")]
    values = value if isinstance(value, list) else [value]
    words = ["none" if item is None else f"{item:.10g}" if isinstance(item, float) else str(item) for item in values]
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
