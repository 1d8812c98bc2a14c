"""The delimiter and the decimal mark: the guess, and notes on rivals that fit the lines as well."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress

from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.times import is_time
from kde_core.reading.cells.words import READABLE, Kind, kind_of, plain_text, spelled_number
from kde_core.reading.text.head import FEWEST_ROWS, OF_TRIALS
from kde_core.reading.text.parser import SEPARATORS, split_line

LEADING_ZERO = re.compile(r"\d[, ]0\d")
LIMIT_SIGN = re.compile(r"[<>≤≥]=? ?(?=[.,]?\d)")  # A detection limit is spelled as the numbers beside it are.
DELIMITERS = {
    "comma": "Commas",
    "tab": "Tabs",
    "semicolon": "Semicolons",
    "space": "Spaces",
    "bar": "Vertical bars",
    "any": "Spaces, commas or semicolons",
    "none": "One value a line",
}
DECIMALS = {"point": "Point (1,234.5)", "comma": "Comma (1.234,5)"}
LABELLED_NUMBERS = re.compile(r"[ \t]*[^\W\d_][^:,;\t|\"]{0,40}: +[-+−]?\.?\d[-+−\d.,;eE ]*$")
QUOTED_NUMBER = re.compile(r'"[^\w",\n]*\d+[.,]\d')
WORD = re.compile(r"[^\W\d]{3}")
NEARLY = 0.9  # The share of the best dialect's lines that a rival must read; set by judgement, to allow a stray line.


@dataclass(frozen=True)
class Dialect:
    """A delimiter and a decimal mark, with the sample lines as they read under them and the line above the data."""

    delimiter: str
    decimal: str
    rows: list[list[str]]
    good: list[bool]
    heading: list[str]

    @classmethod
    def tried(cls, lines: Sequence[str], delimiter: str, decimal: str) -> "Dialect":
        rows = [split_line(line, delimiter) for line in lines]
        kinds = [[kind_of(cell, decimal) for cell in row] for row in rows]
        if SEPARATORS[delimiter] and _is_named_table(rows, kinds):
            kinds = [[_kind_in_table(cell, decimal) for cell in row] for row in rows]
        good = [not READABLE.isdisjoint(found) and "broken" not in found for found in kinds]
        first = good.index(True) if any(good) else 0
        below = kinds[first + 1 :]
        if len(below) > 1 and kinds[first][:1] == ["text"] and all(row[:1] == ["number"] for row in below):
            good[first], first = False, first + 1  # A header with a number in it.
        heading = split_line(lines[first - 1], delimiter, len(rows[first])) if first else []
        return cls(delimiter, decimal, rows, good, heading)

    @cached_property
    def data(self) -> list[list[str]]:
        """The rows that read as data."""
        return list(compress(self.rows, self.good))

    @cached_property
    def cells(self) -> list[str]:
        return list(chain.from_iterable(self.data))

    @property
    def header_fits(self) -> bool:
        return bool(self.heading) and len(self.heading) == max(map(len, self.data), default=0)


def _is_named_table(rows: Sequence[list[str]], kinds: Sequence[list[Kind]]) -> bool:
    """Whether several rows are about as wide as a first one of three or more names. Their last cells may be empty."""
    is_even = len(rows) > FEWEST_ROWS and 4 * min(map(len, rows)) >= 3 * max(map(len, rows))
    return is_even and len(rows[0]) > 2 and "number" not in kinds[0]


def _kind_in_table(cell: str, decimal: str) -> Kind:
    """There a cell such as “51-65”, which is no number with either decimal mark, is a label and no miscut number."""
    return "text" if all(kind_of(cell, mark) == "broken" for mark in DECIMALS) else kind_of(cell, decimal)


def rival_notes(lines: Sequence[str], chosen: Dialect, rivals: Sequence[Dialect], text: str) -> list[Note]:
    """Notes on at most two rivals that nothing in `text`, the lines with digits, speaks against."""
    notes = (_both_readings(lines, chosen, rival) for rival in rivals if _is_plausible(rival, chosen, text))
    return list(dict.fromkeys(filter(None, notes)))[:2]


def _is_plausible(rival: Dialect, chosen: Dialect, text: str) -> bool:
    """Whether nothing speaks against the rival: no line that it cannot read, no leading zero, no header."""
    if rival is chosen or len(rival.data) < len(chosen.data) - bool(chosen.heading):
        return False
    if rival.delimiter == chosen.delimiter:
        has_quoted_number = bool(QUOTED_NUMBER.search(text))
        return len(rival.data) >= len(chosen.data) and (chosen.delimiter != "comma" or has_quoted_number)
    if chosen.delimiter not in ("comma", "space", "none", "any") or LEADING_ZERO.search(text):
        return False
    # One name with a comma, such as "mass, g", looks like two.
    unit_after_comma = len(chosen.heading) == 2 and len(chosen.heading[1]) < 3 < len(chosen.heading[0])
    return not chosen.header_fits or (rival.header_fits and (unit_after_comma or len(chosen.heading) == 1))


def _both_readings(lines: Sequence[str], chosen: Dialect, rival: Dialect) -> Note | None:
    """A note on the first line or cell that the two dialects read differently."""
    for line, ours, theirs in zip(lines, chosen.rows, rival.rows, strict=True):
        same_cells = ours == theirs
        for text, cells, others in [(cell, [cell], [cell]) for cell in ours] if same_cells else [(line, ours, theirs)]:
            used, other = _as_numbers(cells, chosen.decimal), _as_numbers(others, rival.decimal)
            if used and other and used != other:
                remedy = {"delimiter": rival.delimiter, "decimal": rival.decimal}
                sentence = f"{quoted(text)} was read as {used}; it could also mean {other}."
                taken = {"delimiter": chosen.delimiter, "decimal": chosen.decimal}
                question = Question("dialect", sentence, {f"It is {used}": taken, f"It is {other}": remedy})
                return question.as_remark() if same_cells and _only_scales(chosen) else question
    return None


def _only_scales(dialect: Dialect) -> bool:
    """Whether every number has a point and three digits after it. As thousands, all would grow by one factor."""
    numbers = [cell for cell in dialect.cells if kind_of(cell, dialect.decimal) == "number"]
    return dialect.decimal == "point" and all(cell[-4:-3] == "." for cell in numbers)


def _as_numbers(cells: list[str], decimal: str) -> str:
    """The first few cells' values in words, or nothing unless all are numbers."""
    numbers = [spelled_number(cell, decimal) for cell in cells if cell]
    values = [f"{number[0]:.12g}" for number in numbers if number]
    return " and ".join(values[:4]) + (" …" if len(values) > 4 else "") if len(values) == len(numbers) else ""


def stray_comma(parted: Dialect) -> Note | None:
    """A note if this is one column of decimal points in which a few values were typed with a comma."""
    pairs = [",".join(row) for row in parted.data if len(row) > 1]
    pointed = sum(len(row) == 1 and "." in row[0] for row in parted.data)
    if not 0 < len(pairs) < pointed or len(parted.heading) > 1 or not all(re.fullmatch(r"-?\d+,\d+", p) for p in pairs):
        return None
    text = f"{quoted(pairs[0])} among decimal points could be one value or two. If one, write it with a point."
    return Note(
        "dialect",
        text,
        weight="caution",
        action="Read it as two values",
        remedy={"delimiter": "comma", "layout": "sample"},
    )


def guess_dialect(lines: Sequence[str], delimiter: str | None, decimal: str | None) -> tuple[str, str, list[Note]]:
    """The delimiter and decimal mark under which most sample lines are data, and notes on rival readings.

    >>> guess_dialect(["a;b", "1,5;2"], None, None)
    ('semicolon', 'comma', [])
    """
    lines = _of_the_table([LIMIT_SIGN.sub("", plain_text(line)) for line in lines])
    numeric = "\n".join(line for line in lines if re.search(r"\d", line))
    tried = [Dialect.tried(lines, name, mark) for name, mark in _candidates(numeric, delimiter, decimal)]
    used = [dialect for dialect in tried if delimiter or _is_used(dialect)]
    most = max(len(dialect.data) for dialect in used)
    best = [dialect for dialect in used if len(dialect.data) + _titles(dialect) >= NEARLY * most] if most else tried[:1]
    chosen = _likeliest(best, numeric)
    if chosen.delimiter == "comma" and not delimiter and (stray := stray_comma(chosen)):
        return "none", "point", [stray]
    return chosen.delimiter, chosen.decimal, rival_notes(lines, chosen, best, numeric)


def _candidates(text: str, delimiter: str | None, decimal: str | None) -> list[tuple[str, str]]:
    """The delimiters and decimal marks worth trying. A comma serves as both only where cells are quoted."""
    decimals = [decimal] if decimal else list(DECIMALS) if re.search(r"\d,\d|\d\.\d{3}(?!\d)", text) else ["point"]
    if delimiter:
        return [(delimiter, mark) for mark in decimals]
    clashing = ("any",) if '"' in text else ("any", "comma")
    return [(name, mark) for name in _delimiters(text) for mark in decimals if mark != "comma" or name not in clashing]


def _likeliest(dialects: list[Dialect], text: str) -> Dialect:
    """The dialect with the most telling delimiter, unless its commas or spaces turn out to lie inside the values."""
    readings = {
        name: _best_decimal([dialect for dialect in dialects if dialect.delimiter == name])
        for name in dict.fromkeys(dialect.delimiter for dialect in dialects)
    }
    chosen = next(iter(readings.values()))
    for name in ("space", "none"):
        joined = readings.get(name, chosen)
        if joined is chosen or chosen.delimiter not in ("comma", "space"):
            continue
        as_good = len(joined.data) >= len(chosen.data) - bool(chosen.heading or joined.heading)
        if as_good and _is_one_number(chosen, joined):
            chosen = joined
    if chosen.delimiter == "space" and "any" in readings and _has_list_commas(chosen, text):
        return readings["any"]
    return chosen


def _of_the_table(lines: Sequence[str]) -> Sequence[str]:
    """Without the text around the longest run of rows that have as many cells as a header just above them."""
    most, kept = FEWEST_ROWS - 1, lines
    for mark in "\t;|,":
        counts = [line.count(mark) for line in lines]
        for top, line in enumerate(lines):
            if not counts[top] or not all(re.match(r'[ "]*[^\W\d]', name) for name in line.split(mark)):
                continue
            below = zip(lines[top + 1 :], counts[top + 1 :], strict=True)
            same = [count == counts[top] and bool(re.search(r"\d", later)) for later, count in below]
            if (run := [*same, False].index(False)) > most:
                pairs = zip(lines[top + 1 :], same, strict=True)
                most, kept = run, [line, *(later for later, fits in pairs if fits or not WORD.search(later))]
    return kept


def _delimiters(text: str) -> list[str]:
    """The delimiters worth trying, the most telling first."""
    names = [name for name in ("tab", "semicolon", "bar", "comma") if str(SEPARATORS[name]) in text]
    mixed = ["any"] if "comma" in names else []
    if all(map(LABELLED_NUMBERS.match, text.split("\n"))):  # The first comma does not end the label.
        return ["space", "none", *mixed]
    return [*names, *(["space"] if names or " " in text else []), "none", *mixed]


def _is_used(dialect: Dialect) -> bool:
    """Whether the delimiter parts some line of data, and does not merely cut a date, a phrase or a title in two."""
    parted = [row for row in dialect.data if len(row) > 1]
    worded = [row for row in parted if kind_of(row[0], dialect.decimal) == "text"]
    dates = dialect.delimiter in ("comma", "space", "any") and any(is_time(" ".join(row)) for row in worded)
    if dialect.delimiter == "none":
        return True
    is_cut = dates or (not SEPARATORS[dialect.delimiter] and _are_phrases(dialect))
    return not is_cut and (len(parted) > len(worded) or 2 * len(worded) > len(dialect.data))


def _are_phrases(spaced: Dialect) -> bool:
    """Whether the lines under a single name end in words, some more than others. Spaces then part no columns."""
    worded = [row for row in spaced.data if kind_of(row[-1], spaced.decimal) == "text"]
    is_ragged = len(set(map(len, worded))) > 1 and len(spaced.heading) == 1
    return is_ragged and 2 * len(worded) > len(spaced.data)


def _titles(dialect: Dialect) -> int:
    """The lines of text above the data. Cut at spaces they may seem to hold numbers, which proves nothing."""
    first = dialect.good.index(True) if any(dialect.good) else 0
    worded = sum(any(kind_of(cell, dialect.decimal) == "text" for cell in row) for row in dialect.rows[:first])
    if len(dialect.heading) > 1 and dialect.header_fits:
        return worded
    return min(worded, len(dialect.data)) if dialect.delimiter in ("tab", "semicolon", "bar") else 0


def _best_decimal(dialects: list[Dialect]) -> Dialect:
    """On a tie, semicolons suggest decimal commas, unless only points were seen. So do 1.200 € and 1,200E+03."""

    def rank(dialect: Dialect) -> tuple[int, bool]:
        commas = dialect.delimiter == "semicolon" and any(
            "," in cell and spelled_number(cell, "comma") for cell in dialect.cells
        )
        commas = commas or any(re.search(r"\.\d{3} ?€|^-?\d,\d+[eE]", cell) for cell in dialect.cells)
        return len(dialect.data), (dialect.decimal == "comma") == commas

    return max(dialects, key=rank)


def _is_one_number(parted: Dialect, joined: Dialect) -> bool:
    """Whether the commas or spaces lie inside values (1,5 or 1 234 or 12 kg) rather than between them."""
    for evidence in (_by_kinds, _by_spelling, _by_header):
        if (verdict := evidence(parted, joined)) is not None:
            return verdict
    return _by_rows(parted.data, parted.delimiter, joined)


def _by_kinds(parted: Dialect, joined: Dialect) -> bool | None:
    """What words, times and units among the joined cells say; None if there are only plain numbers."""
    rows, kinds = parted.data, {kind_of(cell, joined.decimal) for cell in joined.cells}
    if not rows:
        return True
    if "text" in kinds:
        return joined.header_fits and not parted.header_fits
    if "time" in kinds and parted.delimiter == "comma":  # Fractions of a second all have the same length.
        lengths = {len(row[-1]) for row in rows}
        return not parted.header_fits and len(lengths) == 1 and (min(lengths) > 2 or len(rows[0][0]) < 9)
    if joined.delimiter == "none" and kinds & {"quantity", "time"}:  # Units hardly vary, and labels do.
        units = {number[1] for cell in joined.cells if (number := spelled_number(cell, joined.decimal))}
        return len(units - {""}) <= (1 if parted.header_fits else 2)
    return None


def _by_spelling(parted: Dialect, joined: Dialect) -> bool | None:
    """What leading zeros, commas between spaces, and rising whole numbers say; None if there are none of these."""
    rows, text = parted.data, "\n".join(joined.cells)
    if LEADING_ZERO.search(text):
        return True
    if parted.delimiter == "comma" and joined.delimiter == "space":
        return "," in text
    if joined.heading and OF_TRIALS.match(joined.heading[0]) and all(map(str.isdecimal, parted.cells)):
        return not all(row == sorted(row, key=float) for row in rows)
    if max(map(len, rows)) > 2 and len(rows) > 2 and _are_whole_numbers(rows):
        return False
    return None


def _by_header(parted: Dialect, joined: Dialect) -> bool | None:
    """What the number of names above the data says; None if it fits neither reading."""
    spaced_name = joined.decimal == "point" and joined.header_fits and ", " in joined.heading[0]
    if spaced_name and not any(", " in cell for cell in joined.cells):
        return True  # The comma in “Salary, net” is not written as those below it are.
    return not parted.header_fits if parted.header_fits or joined.header_fits else None


def _by_rows(rows: list[list[str]], delimiter: str, joined: Dialect) -> bool:
    """The last resort: whether the parted rows look less like a table than like the halves of numbers."""
    firsts = [row[0] for row in rows]
    numbered = firsts[:6] in (list("012345"), list("123456"))
    if numbered or _are_whole_numbers(rows):
        return False
    if delimiter == "space":
        return joined.decimal == "comma" or (len(rows) > 5 and len(set(map(len, rows))) > 1)
    if joined.decimal == "comma":
        return not all("." in cell for cell in joined.cells)
    return len(rows) > 1 and any(len(first) < 3 for first in firsts)


def _are_whole_numbers(rows: list[list[str]]) -> bool:
    """Rising rows such as 12 150 320 are event times. Decimals of varying length do not end in 0."""
    if not all(cell.isascii() and cell.isdigit() for row in rows for cell in row):
        return False
    if any(len(row) > 2 for row in rows):
        return all(row == sorted(row, key=int) for row in rows)
    parts = [row[1] for row in rows if len(row) == 2]
    return (
        len(parts) == len(rows) > 9 and len(set(map(len, parts))) > 1 and any(part[1:].endswith("0") for part in parts)
    )


def _has_list_commas(spaced: Dialect, text: str) -> bool:
    """In 1, 2, 3,4, 5 a space is missing; there is no decimal comma."""
    joined = sum("," in cell and not re.match(r"[$£¥]\d{1,3},\d{3}", cell) for cell in spaced.cells)
    return ", " in text and 0 < 2 * joined < len(spaced.cells) and not LEADING_ZERO.search(text)
