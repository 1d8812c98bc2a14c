"""Lists, arrays and JSON as they are written in code, rewritten as plain rows."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import zip_longest

from kde_core.reading.limits import check_cells

SCALAR = re.compile(r"np\.(?:float|u?int)\d+\(([^()]*)\)")
ARGUMENTS = re.compile(r"(?:dtype|shape|device|grad_fn)=(?:\([^()]*\)|[\w.:'<>]+)")
ELEMENT_NAME = re.compile(r"(?<=[(,]) *[A-Za-z][\w.]* *= *(?=[-\d.])")
RANGE = re.compile(r"(?<![\w.:])(\d{1,4}):(\d{1,4})(?![\w.:])")
CALL = re.compile(r"(?:\b(?:np|numpy|torch)\.)?\b(?:array|tensor|list)\(")
INNERMOST = re.compile(r"\[([^\[\]]*)\]")


@dataclass(frozen=True)
class Printed:
    """Rewritten text. `lines` has the original number of each line, if lines were joined or parted."""

    text: str
    console: str = ""
    layout: str | None = None
    delimiter: str | None = None
    scale: float = 1.0
    lines: list[int] = field(default_factory=list)
    chatter: list[int] = field(default_factory=list)
    title: str = ""


def from_literal(text: str, chatter: list[int]) -> Printed | None:
    """Lists, tuples, sets, arrays and c(...), flat or with one level of nesting; None for other text."""
    text = SCALAR.sub(r"\1", text)
    if "(" in text:
        text = CALL.sub("(", ARGUMENTS.sub("", text))
    if re.match(r"\s*c\(", text) and len(text) < 2000:
        text = RANGE.sub(_counted, ELEMENT_NAME.sub(" ", text))
    enclosed = re.match(r"\s*(?:[\[({]|c\()", text) and re.search(r"[\])}][;']*\s*$", text[-200:])
    if not enclosed or _has_words(text[:2000]):
        return None
    if text.lstrip().startswith("{"):
        text = re.sub(r"(?<=[{,]) *-?\d+: ", " ", text)  # The keys of a dict.
    text = text.replace("c(", "[").translate(str.maketrans("(){},", "[][] ", "L'"))
    rows, lines = [], []
    line, position = 1, 0
    for match in INNERMOST.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        parts = match[1].split(";")
        rows += [part.replace("\n", " ") for part in parts]
        lines += [line] * len(parts)
    if len(rows) < 2 or re.search(r"\d", INNERMOST.sub("", text)):
        return Printed(text.replace("[", " ").replace("]", " "), "code", "sample", "space", chatter=chatter)
    return Printed("\n".join(rows) + "\n", "code", None, "space", lines=lines, chatter=chatter)


def _counted(span: re.Match[str]) -> str:
    """R's 1:5, written out."""
    first, last = int(span[1]), int(span[2])
    return " ".join(map(str, range(first, last + 1) if first <= last else range(first, last - 1, -1)))


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\deELc]", re.sub(r"(?i)nan?|none|null|inf", "", text)))


def from_json(text: str) -> Printed | None:
    """An object of lists, or a list of objects, as a table. Its lines count the records, after one for the names."""
    if not re.match(r"""\s*(?:\[\s*)?\{\s*["']""", text):
        return None
    try:
        parsed = json.loads(text if '"' in text else text.replace("'", '"'))
    except (ValueError, RecursionError):
        return None
    if isinstance(parsed, list) and all(isinstance(record, dict) for record in parsed):
        names = list(dict.fromkeys(name for record in parsed for name in record))
        check_cells(len(names) * len(parsed))
        table = [names, *([record.get(name) for name in names] for record in parsed)]
    elif isinstance(parsed, dict) and all(isinstance(column, list) for column in parsed.values()):
        check_cells(len(parsed) * max(map(len, parsed.values())))
        table = [list(parsed), *map(list, zip_longest(*parsed.values()))]
    elif isinstance(parsed, dict):
        table = [["name", "value"], *map(list, parsed.items())]
    else:
        return None
    return Printed("".join("\t".join(map(cell_text, row)) + "\n" for row in table), "JSON", delimiter="tab")


def cell_text(value: object) -> str:
    """A value as one cell of tab-separated text."""
    if isinstance(value, str):
        text = " ".join(value.split()) if "\n" in value or "\t" in value or "\r" in value else value
        return '"' + text.replace('"', '""') + '"' if '"' in text else text
    if isinstance(value, timedelta):
        return repr(value.total_seconds())
    return "" if value is None else value.isoformat() if isinstance(value, datetime) else str(value)
