"""Text copied from code or from an R, Python or MATLAB console, rewritten as plain rows of numbers."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from kde_core.errors import InputError

SCALAR = re.compile(r"np\.(?:float|u?int)\d+\(([^()]*)\)")
ARGUMENTS = re.compile(r"(?:dtype|shape|device|grad_fn)=(?:\([^()]*\)|[\w.:'<>]+)")
CALL = re.compile(r"(?:\b(?:np|numpy|torch)\.)?\b(?:array|tensor|list)\(")
INNERMOST = re.compile(r"\[([^\[\]]*)\]")
LINE = re.MULTILINE
SIGNS = re.compile(
    r"^[ \t]*(?:[\[{]|\w+ = \d+×|>+ |In \[|Out\[|Columns? \d"
    r"|[\w.]+[ \t]*(?:=[ \t]*(?:$|\[)|<-)|[\d.]+e[-+]\d+ \*|\(\s*-?\d.*,)"
    r"|(?:\bc|array|tensor|float\d\d|int\d\d)\(|dtype: |rows x \d|# A tibble|\.\.\.|…|max\.print",
    LINE,
)
SHORTENED = re.compile(
    r"(?:^[ \t]*|[\d.],?[ \t]+)(?:\.\.\.|…)(?:,|[ \t]+[-\d.]|[ \t]*$)|max\.print|^# .{1,3} [\d,]+ more rows", LINE
)
CHATTER = re.compile(
    r"^[ \t]*(?:(?:>{1,3}|In \[\d+\]:) (?![^\n]*(?:\bc\(|\[[-\d. ]+[, ]|\[\[))[A-Za-z(].*|>{1,3}"
    r"|[\w.]+ *=(?: \d+×\d+.*)?|```.*"
    r"|Time Series:|(?:Start|End|Frequency) = [\d.c(), ]+"
    r"|(?:(?:Name|Length|Freq): .*)?dtype: \w+|\[\d+ rows x \d+ columns\]"
    r"|\d+[×x]\d+ \w+ (?:row |column )?(?:vector|matrix|table)|_+(?: +_+)*|Levels: .*)[ \t]*$",
    LINE,
)
PREFIX = re.compile(r"^[ \t]*(?:>{1,3} |(?:In |Out)\[\d+\]: ?)?(?:[\w.]+[ \t]*(?:=|<-)[ \t]*(?=\[|[\w.]+\())?", LINE)
R_POSITION = re.compile(r"^[ \t]*\[\d+\](?= +\S)", LINE)
R_ITEM = re.compile(r"[ \t]*(?:\[\[\d+\]\]|\$`?([^`]+)`?)[ \t]*")
R_MATRIX = re.compile(r"\[(?:,(\d+)|(\d+),)\]")
MATLAB_COLUMNS = re.compile(r"[ \t]*Columns? \d+(?: (?:through|and|to) \d+)?:?[ \t]*")
MATLAB_SCALE = re.compile(r"^[ \t]*(1(?:\.0*)?e[-+]\d+) +\*[ \t]*$", LINE)
SERIES_END = re.compile(r"^(?:Freq: \S+, )?(?:Name: (.*?), )?(?:Length: \d+, )?dtype: \w+[ \t]*$", LINE)
CONTINUED = re.compile(r"\.\.\.[ \t]*\n(?=[^\[\]]*\])")


@dataclass(frozen=True)
class Printed:
    """Rewritten text. `lines` has the original number of each line, if lines were joined or parted.

    `chatter` are the lines that were left out. If the text is a valid table, its names are on the line `valid_from`.
    """

    text: str
    console: str = ""
    layout: str | None = None
    delimiter: str | None = None
    scale: float = 1.0
    lines: list[int] = field(default_factory=list)
    chatter: list[int] = field(default_factory=list)
    title: str = ""
    chatter_is: str = "printed by the console"
    valid_from: int | None = None


def from_literal(text: str, chatter: list[int]) -> Printed | None:
    """Lists, tuples, sets, arrays and c(...), flat or with one level of nesting; None for other text."""
    text = SCALAR.sub(r"\1", text)
    if "(" in text:
        text = CALL.sub("(", ARGUMENTS.sub("", text))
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


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\deELc]", re.sub(r"(?i)nan?|none|null|inf", "", text)))


def value_text(value: object) -> str:
    """A value of any type as the words of a cell."""
    if isinstance(value, timedelta):
        return repr(value.total_seconds())
    return "" if value is None else value.isoformat() if isinstance(value, datetime) else str(value)


def cell_text(value: object) -> str:
    """A value as one cell of tab-separated text."""
    text = value_text(value)
    text = " ".join(text.split()) if "\n" in text or "\t" in text or "\r" in text else text
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def from_console(text: str) -> Printed:
    """Remove what a console prints around numbers; other text comes back as it is.

    >>> from_console("[1] 1.5 2.5\\n[3] 4.0").text.split()
    ['1.5', '2.5', '4.0']
    """
    ends = text if len(text) < 2000 else f"{text[:1500]}\n{text[-300:].partition(chr(10))[2]}"
    if "1st Qu." in ends:
        raise InputError("This is R's summary of the data. Paste the values themselves.")
    if len(text) < 2000 and (named := _r_named_vector(text.split("\n"))):
        return named
    if ends.startswith(" ") and (frame := _named_index(text)):
        return frame
    if not re.search(r"[\[({=>*:…C#]|\.\.\.", ends) or not SIGNS.search(ends):
        return Printed(text)
    if re.search(r"= *\[", ends) and "..." in text:
        text = CONTINUED.sub("\n", text)
    _check_is_whole(text)
    return _from_printed(text)


def _check_is_whole(text: str) -> None:
    if any(mark in text for mark in ("...", "…", "max.print", "more rows")) and (shortened := SHORTENED.search(text)):
        raise InputError(
            f"Line {text.count(chr(10), 0, shortened.end()) + 1} shows that the console printed only part of the data. "
            "Print all values, or save them to a file."
        )


def _from_printed(text: str) -> Printed:
    """Blank the console's own lines and prompts, and read the rest as the program that printed it lays it out."""
    series = SERIES_END.search(text[-300:])
    lines = text.split("\n")
    chatter = [number for number, line in enumerate(lines, 1) if CHATTER.match(line)]
    for number in chatter:
        lines[number - 1] = ""
    text = PREFIX.sub(lambda match: match[0] if match[0].isspace() else "", "\n".join(lines))
    if R_MATRIX.search(text):
        return _r_matrix(text, chatter)
    if R_POSITION.search(text):
        return _r_vectors(text, chatter)
    if MATLAB_SCALE.search(text) or any(map(MATLAB_COLUMNS.fullmatch, lines)):
        return _matlab(text, chatter)
    if literal := from_literal(text, chatter):
        return literal
    return _series(text.split("\n"), series[1], chatter) if series else _without_blank_lines(text, chatter)


def _without_blank_lines(text: str, chatter: list[int]) -> Printed:
    """The lines that the console's own have left. If it had none, blank lines are the user's and stay."""
    if not chatter:
        return Printed(text)
    kept = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    return Printed("\n".join(kept.values()), "a console", lines=list(kept), chatter=chatter)


def _r_vectors(text: str, chatter: list[int]) -> Printed:
    """One vector, or a list of them with one row each. Any attributes below them are chatter."""
    values = text.partition("\nattr(,")[0]
    chatter = [*chatter, *range(values.count("\n") + 2, text.count("\n") + 2)]
    text = R_POSITION.sub("", values).replace('"', "")
    lines = text.split("\n")
    if not any(map(R_ITEM.fullmatch, lines)):
        return Printed(text, "R", "sample", "space", chatter=chatter)
    rows: dict[int, list[str]] = {}
    row: list[str] = []
    for number, line in enumerate(lines, 1):
        if item := R_ITEM.fullmatch(line):
            row = rows[number] = [f'"{item[1]}"'] if item[1] else []
        elif line.strip() not in ("numeric(0)", "integer(0)", "NULL"):
            row.append(line)
    named = all(row[:1] and row[0].startswith('"') for row in rows.values()) and len(rows) > 1
    return _joined(rows, "R", "rows" if named else "trials", chatter)


def _r_named_vector(lines: list[str]) -> Printed | None:
    """Lines of names above lines of values, each ending in a space as R prints them."""
    rows = [(number, line) for number, line in enumerate(lines, 1) if line.strip() and not line.startswith(">")]
    if len(rows) < 2 or len(rows) % 2 or not all(line.endswith(" ") and "\t" not in line for _, line in rows[:-1]):
        return None
    for (_, names), (_, values) in zip(rows[::2], rows[1::2], strict=True):
        if len(names.rstrip()) != len(values.rstrip()) or not re.match(r" *[A-Za-z]", names):
            return None
        if not re.fullmatch(r"(?:[-+\d.e ]|NA)+", values):
            return None
    return _joined({number: [line] for number, line in rows[1::2]}, "R", "sample", [number for number, _ in rows[::2]])


def _series(lines: list[str], name: str | None, chatter: list[int]) -> Printed:
    """A pandas Series has its values last on each line, after an index that may look like data."""
    rows = {number: line.split() for number, line in enumerate(lines, 1) if line.strip()}
    values = {number: cells[-1:] for number, cells in rows.items() if len(cells) > 1}
    printed = _joined(values, "pandas", "sample", sorted({*chatter, *rows} - set(values)))
    return replace(printed, title=name or "")


def _named_index(text: str) -> Printed | None:
    """pandas prints the name of an index on a line of its own, below the names of the columns."""
    top = [line.split() for line in text[:2000].split("\n")[:4]]
    if len(top) < 4 or len(top[1]) != 1 or not 1 < len(top[0]) + 1 == len(top[2]) == len(top[3]):
        return None
    names, index, rest = text.split("\n", 2)
    if re.search(r"[,;=\t]", names + index) or index[0] == " " or not (top[0][0][0] + top[1][0][0]).isalpha():
        return None
    return from_console(f"\n{index.strip()} {names}\n{rest}")


def _r_matrix(text: str, chatter: list[int]) -> Printed:
    """A matrix, which R prints in several blocks of columns when it is wide."""
    rows: dict[int, list[str]] = {}
    first_lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        mark = R_MATRIX.match(line.strip())
        if line.strip() and not (mark and mark[1]):
            key = mark[2] if mark else "names" if line[0] == " " else line.split()[0]
            cells = R_MATRIX.sub("", line) if mark or key == "names" or key not in first_lines else line[len(key) :]
            rows.setdefault(first_lines.setdefault(key, number), []).append(cells)
    return _joined(rows, "R", None, chatter)


def _matlab(text: str, chatter: list[int]) -> Printed:
    """Blocks headed `Columns 1 through 7`, under a common factor such as `1.0e+03 *`."""
    scales = MATLAB_SCALE.findall(text)
    if len(scales) > 1:
        raise InputError("The text holds several MATLAB arrays with their own scale factors. Paste one at a time.")
    rows: dict[int, list[str]] = {}
    first_lines: dict[int, int] = {}
    position = 0
    for number, line in enumerate(MATLAB_SCALE.sub("", text).split("\n"), 1):
        if MATLAB_COLUMNS.fullmatch(line):
            position = 0
        elif line.strip():
            rows.setdefault(first_lines.setdefault(position, number), []).append(line)
            position += 1
    return _joined(rows, "MATLAB", None, chatter, float(scales[0]) if scales else 1.0)


def _joined(
    rows: dict[int, list[str]], console: str, layout: str | None, chatter: list[int], scale: float = 1
) -> Printed:
    text = "".join(f"{' '.join(row)}\n" for row in rows.values())
    return Printed(text, console, layout, "space", scale, list(rows), chatter)
