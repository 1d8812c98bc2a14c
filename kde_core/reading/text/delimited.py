"""Delimited text as a `RawTable`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from kde_core.arrays import Indices, distinct_values
from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import Choice, omitted, quoted
from kde_core.reading.cells.patterns import PROBED, is_whole, repeats
from kde_core.reading.cells.raw_table import Cells, RawTable
from kde_core.reading.cells.words import PLAIN
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.console import Printed, cell_text, from_console
from kde_core.reading.text.dialect import DECIMALS, DELIMITERS, guess_dialect
from kde_core.reading.text.handwritten import from_typed
from kde_core.reading.text.head import Head, Top
from kde_core.reading.text.instruments import plate_grids, wrapped_lists
from kde_core.reading.text.parser import COMMENT, SEPARATORS, Parser
from kde_core.reading.text.valid import valid_table

# How much of the top the guesses see, set by judgement: more is slower, and less may end before the data begin.
TOP_LINES = 30  # Of data.
MOST_TITLES = 2000  # Lines in all.
LONGEST_LINE = 100_000  # Characters.
MOST_LABELS = 100  # Different numbers in a column that may name groups, and columns in which such are sought.
STARTS_WITH_NUMBER = re.compile(r'(?:^|[,;\t|])[ "]*[-+−]?[.,]?\d[^a-df-zA-DF-Z]*?(?:$|[,;\t|])')
SURELY_DECIMAL = re.compile(r"[.,](?:(?<=\D0.)\d|\d\d?\s|\d\d?[;|]|\d{4})")
CLEAN_COLUMN = re.compile(r"(?:-?\d+\.(?!\d{3}\n)\d+(?:[eE][-+]?\d+)?\n){8}")  # 1.234 could be a thousand.
# A line, or several if a cell that is quoted from its start to its end holds line breaks.
ROW = re.compile(r'(?:[^"\n]++|(?<![^,;\t\n])"(?:[^"]++|"")*+"(?![^,;\t\n])|")*+')
ENDS_IN_ZERO = re.compile(r"\.(\d++)(?<=0)")
NUMBERED_PART = re.compile(r"[1-9]\d*\.[1-4]")  # Such as 1.1. Doses such as 0.1 and 2.5 are often padded with a zero.
SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|])"?\n')


def read_text(text: str, options: ReadOptions) -> RawTable:
    """Find the dialect and the header from the first lines, then parse the rest."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.removeprefix("\ufeff")
    skipped = options.skip or 0
    text = "".join(text.split("\n", skipped)[skipped:]) if skipped else text
    has_separator = any(text.find(mark, 0, LONGEST_LINE) >= 0 for mark in ",;\t")
    if named := ((has_separator and plate_grids(text)) or wrapped_lists(text, options)):
        return _one_of(named, options)
    valid = valid_table(_top_lines(text)[0]) if has_separator else None
    if valid and options.delimiter in (None, valid.delimiter):
        printed = Printed(text, valid_from=valid.first)
        options = replace(options, delimiter=valid.delimiter)
    else:
        printed = (None if options.delimiter else from_typed(text)) or from_console(text)
    raw = _read_lines(printed, options)
    delimiter = next(str(choice.value) for choice in raw.choices if choice.option == "delimiter")
    how = "one value a line" if delimiter == "none" else f"separated by {DELIMITERS[delimiter].lower()}"
    return replace(raw, account=(f"copied from {printed.console}" if printed.console else how, *raw.account))


def _one_of(named: Mapping[str, Printed], options: ReadOptions) -> RawTable:
    """The first of the grids or lists that were found in a text, with the way to read each."""

    def read(printed: Printed) -> RawTable:
        raw = _read_lines(printed, replace(options, delimiter="tab", header=True))
        choices = tuple(choice for choice in raw.choices if choice.option in ("decimal", "skip"))
        return replace(raw, account=(printed.console,), choices=choices)

    inner = {name: partial(read, printed) for name, printed in named.items()}
    return replace(next(iter(inner.values()))(), inner=inner)


def read_rows(rows: list[Sequence[object]], options: ReadOptions) -> RawTable:
    """Rows of numbers, dates and text, as a workbook holds them. Only the header is guessed, as in text."""
    while rows and not rows[-1]:
        rows.pop()
    pointed = any(isinstance(value, float) for row in rows for value in row)
    top = "\n".join("\t".join(map(cell_text, row)) for row in rows[:MOST_TITLES])
    if grids := plate_grids(top):
        return _one_of(grids, replace(options, decimal="point" if pointed else options.decimal))
    raw = _read_lines(
        Printed(top), replace(options, delimiter="tab", decimal="point" if pointed else options.decimal), rows
    )
    settled = ("delimiter", "decimal") if pointed else ("delimiter",)
    return replace(raw, choices=tuple(choice for choice in raw.choices if choice.option not in settled))


def _read_lines(printed: Printed, options: ReadOptions, rows: Sequence[Sequence[object]] | None = None) -> RawTable:
    """Read the lines that follow the skipped ones. If there are ``rows``, the text is only that of the first few."""
    text, skipped = printed.text, options.skip or 0
    lines, starts, numbers = _top_lines(text)
    delimiter, decimal, notes, head = _guessed(printed, options, lines, starts[-1])
    first = numbers[head.start]

    def parsed(textual: set[int]) -> tuple[Cells, list[int]]:
        parser = Parser(delimiter, decimal, textual, is_valid=printed.valid_from is not None)
        found = parser.parse(text, starts[head.start], first) if rows is None else parser.take(rows[first - 1 :], first)
        return found, parser.comments

    cells, comments = parsed(head.textual)
    if len(head.names) > 1 and (doubtful := _may_be_labels(cells, text)):
        spelled = parsed(head.textual | doubtful)[0]
        if labels := {place for place in doubtful if _has_twins(spelled, place)}:
            cells = parsed(head.textual | labels)[0]

    def original(positions: object) -> Indices:
        found = np.asarray(positions, dtype=np.intp)
        return (np.array(printed.lines)[found - 1] if printed.lines else found) + skipped

    if printed.lines or skipped:
        cells = replace(cells, lines=original(cells.lines))
    if printed.scale != 1:
        with np.errstate(over="ignore"):
            cells = replace(cells, numbers=cells.numbers * printed.scale)
    if head.doubt is not None and options.header is None:
        used, other = ("the header", "data") if head.names else ("data", "a header")
        line = f"Line {original(numbers[head.doubt])}, {quoted(lines[head.doubt])},"
        sentence = f"{line} was read as {used}; it could be {other}."
        answers = {f"It is {used}": {"header": bool(head.names)}, f"It is {other}": {"header": not head.names}}
        notes.append(Question("dialect", sentence, answers))
    left_out = (
        *omitted("skipped", np.arange(1, skipped + 1)),
        *omitted(printed.chatter_is, np.array(printed.chatter, dtype=np.intp) + skipped),
        *omitted("describes the columns", original([numbers[index] for index in head.describing])),
        *omitted("title or comment", original([numbers[index] for index in head.titles] + comments)),
    )
    skips = sorted({*range(min(len(lines), 11)), skipped})
    choices = (
        Choice("delimiter", "Separator", delimiter, tuple(DELIMITERS.items())),
        Choice("decimal", "Decimal mark", decimal, tuple(DECIMALS.items())),
        Choice("header", "Header", bool(head.names), ((True, "Names above the data"), (False, "No header"))),
        Choice("skip", "Lines to skip", skipped, tuple((count, str(count)) for count in skips)),
    )
    account = (
        *(["decimal commas"] if decimal == "comma" else []),
        *(["with a header"] if head.names else []),
        *([f"times the printed factor {printed.scale:g}"] if printed.scale != 1 else []),
    )
    return RawTable(
        cells,
        head.names,
        title=printed.title,
        captions=[lines[index] for index in head.titles],
        decimal=decimal,
        spaced=SEPARATORS[delimiter] is None,
        is_valid=printed.valid_from is not None,
        layout=printed.layout,
        account=account,
        choices=choices,
        notes=tuple(notes),
        left_out=left_out,
    )


def _may_be_labels(cells: Cells, text: str) -> set[int]:
    """The places of columns with a few fractions such as 1.1, if the text also has one such as 1.10."""
    starts, lengths = cells.starts[:PROBED], cells.lengths[:PROBED]
    fractions = {}
    for place in range(min(lengths.max(initial=0), MOST_LABELS)):
        values = cells.numbers[starts[lengths > place] + place]
        if not is_whole(values) and repeats(values) and len(distinct := distinct_values(values)) <= MOST_LABELS:
            fractions[place] = {f"{value}0".partition(".")[2] for value in distinct.tolist()}
    written = set(ENDS_IN_ZERO.findall(text)) if fractions else set()
    return {place for place, own in fractions.items() if own & written and _has_numbered_part(cells, place)}


def _has_numbered_part(cells: Cells, place: int) -> bool:
    """Whether a column holds a number such as 1.1 in any row. Without one, it is not worth parsing again as text."""
    values = cells.numbers[cells.starts[cells.lengths > place] + place]
    return any(NUMBERED_PART.fullmatch(str(value)) for value in distinct_values(values[np.isfinite(values)]).tolist())


def _has_twins(cells: Cells, place: int) -> bool:
    """Whether a column of text holds two words such as 1.1 and 1.10, which as numbers would be one."""
    codes = distinct_values(cells.codes[cells.starts[cells.lengths > place] + place])
    words = {cells.words[code] for code in codes.tolist()}
    return any(f"{word}0" in words for word in words if NUMBERED_PART.fullmatch(word))


def _guessed(printed: Printed, options: ReadOptions, lines: list[str], rest: int) -> tuple[str, str, list[Note], Head]:
    """The delimiter, the decimal mark, notes on other readings, and the head. The top `lines` end at `rest`."""
    text = printed.text
    free = not (options.delimiter or options.decimal or options.header or printed.delimiter)
    if free and CLEAN_COLUMN.match(text) and not any(mark in text for mark in ",;\t |"):
        return "none", "point", [], Head()
    told = SEPARATOR_LINE.match(text)
    told_delimiter = next((name for name, mark in SEPARATORS.items() if told and mark == told[1]), None)
    delimiter, decimal, notes = guess_dialect(
        _sample(text, lines, rest),
        options.delimiter or printed.delimiter or told_delimiter,
        options.decimal or ("point" if printed.delimiter else None),
    )
    if printed.layout and not options.header:
        return delimiter, decimal, notes, Head()
    top = Top(["#" if told else lines[0], *lines[1:]], delimiter, decimal, printed.valid_from)
    return delimiter, decimal, notes, top.head(options.header)


def _top_lines(text: str) -> tuple[list[str], list[int], list[int]]:
    """The first lines, reaching well into the data; with the position and number of each, and of the next."""
    lines: list[str] = []
    starts, numbers = [0], [1]
    data = others = size = 0
    while not lines or (starts[-1] < len(text) and len(lines) < MOST_TITLES and data < TOP_LINES + others):
        start = starts[-1]
        row = ROW.match(text, start)
        stop = row.end() if row else start
        line = _shortened(text[start : min(stop, start + LONGEST_LINE + 1)], LONGEST_LINE)
        lines.append(line.replace("\n", " "))
        starts.append(stop + 1)
        numbers.append(numbers[-1] + 1 + line.count("\n"))
        if line.strip() and not COMMENT.match(line):
            numeric = bool(STARTS_WITH_NUMBER.search(line[:300]) or re.search(r"\d\S* +[-\d]", line[:300]))
            weight = 4 if PLAIN["point"].fullmatch(line) else numeric  # A few bare numbers tell all there is to know.
            data, others, size = data + weight, min(others + (not numeric), 100), size + numeric * len(line)
        if size > LONGEST_LINE // 5 and data > 3:
            break
    return lines, starts, numbers


def _shortened(line: str, size: int) -> str:
    """The start of a long line, cut between cells."""
    if len(line) <= size:
        return line
    start = line.rfind('"', 0, size) + 1
    if line.count('"', 0, size) % 2:
        return line[: max(start - 2, 0)] or line[:size]
    return line[: next((cut for mark in "\t; ," if (cut := line.rfind(mark, start, size)) > 0), size)]


def _sample(text: str, lines: list[str], rest: int) -> list[str]:
    """Lines to guess the dialect from: the top, and the first later lines with evidence that the top lacks."""
    sample = [_shortened(line, 400) for line in lines if line.strip() and not COMMENT.match(line)]
    shown = "\n".join(sample[len(sample) // 2 :])
    positions = [-1 if mark in shown else text.find(mark, rest) for mark in ",.;\t "]
    if re.search(r"\d[.,]\d", shown) and not SURELY_DECIMAL.search(shown):
        positions += [match.start() for match in islice(SURELY_DECIMAL.finditer(text, rest, rest + LONGEST_LINE), 1)]
    for found in positions:
        if found >= 0:
            start = text.rfind("\n", 0, found) + 1
            later = text[start : start + 4000].split("\n")
            sample += [
                _shortened(line, 400) for line in later[: max(len(later) - 1, 1)][:10] if not COMMENT.match(line)
            ]
    return sample
