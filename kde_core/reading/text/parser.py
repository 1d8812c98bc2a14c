"""Text cut into lines and cells, a block at a time, so that one odd cell slows only its own block."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain, compress
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.numerics.grids import ranges
from kde_core.reading import limits
from kde_core.reading.cells.raw_table import Cells, Codes, Mask, Vocabulary
from kde_core.reading.cells.words import plain_text, tidy
from kde_core.reading.text.console import value_text

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "none": "\n", "space": None, "any": None}
COMMENT = re.compile(r"[ \t]*+(?:\#(?![\d,;\t]|N/A|[A-Z/0]+[!?])|%|//|\\\t|```|~~~|(?=[-=+|: \t]*+$).*?(?:---|===))")
COMMENT_MARKS = ("#", "%", "//", "\\\t", "``", "~~", "---", "===")
TRAILING_COMMENT = re.compile(r"(?<=\d)[ \t]+# .*")
LINE_LABEL = re.compile(r"^[ \t]*([^\W\d_][^:\n\"]{0,40}):(?=\s|$)", re.MULTILINE)
DATE_THEN_CLOCK = re.compile(r"(?<=[-/.]\d\d) (?=\d\d?:\d\d)|(?<=[-/.]\d{4}) (?=\d\d?:\d\d)")
LOOSE_SEMICOLON = re.compile(r";(?:(?<![^\W\d];)|(?![^\W\d]))")
BLOCK = 1 << 16  # Characters; set by judgement. Longer blocks save calls, but one odd cell then slows more lines.
WIDEST_RECORD = 500  # Columns for which NumPy is given a field each; set by judgement, and changes only the time.


def blocks(text: str, start: int = 0) -> Iterator[str]:
    """Runs of whole lines, without their last line end, that never stop inside a quoted cell."""
    size = len(text) - text.endswith("\n")
    while start <= size and start < len(text):
        stop = _line_end(text, start + BLOCK, size)
        is_open = text.find('"', start, stop) >= 0 and text.count('"', start, stop) % 2 == 1
        while is_open and (mark := text.find('"', stop, size)) >= 0:
            stop = _line_end(text, mark, size)
            is_open = text.count('"', mark, stop) % 2 == 0
        yield text[start:stop]
        start = stop + 1


def _line_end(text: str, position: int, size: int) -> int:
    found = text.find("\n", position)
    return size if found < 0 else found


def loosened(block: str, delimiter: str) -> str:
    """For the delimiters that stand for runs of white space: the block with all separators made spaces."""
    if SEPARATORS[delimiter]:
        return block
    if "," in block:
        marks = (",",) if delimiter == "any" else (", ", ",\t")
        for mark in marks:
            block = block.replace(mark, " ")
        block = block.replace(",\n", "\n").removesuffix(",")
    if ":" in block:
        block = LINE_LABEL.sub(r'"\1" ', DATE_THEN_CLOCK.sub("T", block))
    return (LOOSE_SEMICOLON.sub(" ", block) if ";" in block else block).replace("\t", " ")


def cells_per_line(block: str, separator: str | None) -> Indices:
    """The number of cells on each line of a block without quotes."""
    characters = np.frombuffer(f"{block}\n".encode(errors="replace"), np.uint8)
    if separator:
        marks = characters[np.flatnonzero((characters == ord(separator)) | (characters == ord("\n")))]
        return np.diff(np.flatnonzero(marks == ord("\n")), prepend=-1)
    gaps = characters <= ord(" ")
    cell_ends = np.flatnonzero(~gaps[:-1] & gaps[1:])
    return np.diff(np.searchsorted(cell_ends, np.flatnonzero(characters == ord("\n"))), prepend=0)


def quoted_rows(block: str, separator: str | None, first_line: int) -> tuple[list[list[str]], Indices]:
    """The rows of a block in which cells may be quoted, and the line on which each starts."""
    lines = block.split("\n")
    if separator == "\n":
        return [[line.strip().strip('"')] for line in lines], np.arange(len(lines)) + first_line
    ended = (f"{line if separator else line.strip()}\n" for line in [*lines, ""])
    reader = csv.reader(ended, delimiter=separator or " ", skipinitialspace=True)
    rows, ends = [], [0]
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:  # A cell longer than the module's limit: its quote was never closed.
        rows.append([""])
        ends.append(len(lines))
    if rows[-1]:
        raise InputError(f"A quotation mark on line {first_line + ends[-2]} is never closed. Close or remove it.")
    return rows[:-1], np.array(ends[:-2], dtype=np.intp) + first_line


def split_line(line: str, delimiter: str, width: int = 0, *, is_valid: bool = False) -> list[str]:
    """The tidied cells of one line, without empty ones at its end past `width`. A valid table has no comments.

    >>> split_line('"a, b", 2 ,,', "comma"), split_line("1, 2;3", "space")
    (['a, b', '2'], ['1', '2', '3'])
    """
    separator = SEPARATORS[delimiter]
    line = loosened(plain_text(line if is_valid else TRAILING_COMMENT.sub("", line)), delimiter)
    cells = line.split(separator)
    if _is_quoted(line):
        with suppress(InputError):  # Under a wrong delimiter, a closing quotation mark can seem to open a cell.
            cells = quoted_rows(line, separator, 1)[0][0]
    cells = [tidy(cell) for cell in cells]
    while len(cells) > width and not cells[-1]:
        cells.pop()
    return cells


def _is_quoted(line: str) -> bool:
    return '"' in line and line.count('"') % 2 == 0


class Block(NamedTuple):
    """Parsed lines. None stands for the simplest case: all cells are numbers, one a row, on successive lines."""

    numbers: Floats
    line_count: int
    lengths: Indices | None = None
    codes: Codes | None = None
    lines: Indices | None = None


class Parser:
    """Parses lines of one dialect. Cells in the `textual` columns stay text, so that 007 is not 7 there.

    In a table that `is_valid`, text may hold anything, so comments are sought only where there is none.
    """

    def __init__(self, delimiter: str, decimal: str, textual: Collection[int], *, is_valid: bool = False) -> None:
        self.delimiter, self.decimal, self.textual, self.is_valid = delimiter, decimal, textual, is_valid
        self.separator = SEPARATORS[delimiter]
        self.vocabulary = Vocabulary()
        self.comments: list[int] = []

    def parse(self, text: str, start: int, line: int) -> Cells:
        """The cells from position `start`, which is on line number `line`."""
        self._check_size(text, start)
        first = line
        parsed: list[Block] = []
        for block in blocks(text, start):
            clean = None if self.textual else self._clean_block(block)
            parsed.append(clean or self._any_block(block, line))
            line += parsed[-1].line_count
        numbers = np.concatenate([np.empty(0), *(block.numbers for block in parsed)])
        codes, lengths, lines = np.zeros(len(numbers), np.int32), np.ones(line - first, np.intp), np.arange(first, line)
        cell = row = 0
        for each in parsed:
            rows = each.line_count if each.lines is None else len(each.lines)
            if each.codes is not None:
                codes[cell : cell + len(each.numbers)] = each.codes
            if each.lengths is not None:
                lengths[row : row + rows] = each.lengths
            if each.lines is not None or lines[row] != first:
                lines[row : row + rows] = np.arange(first, first + rows) if each.lines is None else each.lines
            cell, row, first = cell + len(each.numbers), row + rows, first + each.line_count
        return Cells(numbers, *self.vocabulary.finish(codes), lengths[:row], lines[:row])

    def take(self, rows: Sequence[Sequence[object]], line: int) -> Cells:
        """The cells of rows of values, the first of which is on line number `line`."""
        kept = np.array(
            [not (row and isinstance(row[0], str) and COMMENT.match(f"{row[0]}\t")) for row in rows], np.bool_
        )
        lines = np.arange(line, line + len(rows))
        self.comments += lines[~kept].tolist()
        filled = [row or [None] for row in compress(rows, kept.tolist())]
        values, lengths = list(chain.from_iterable(filled)), np.fromiter(map(len, filled), np.intp)
        numbers = np.array([value if type(value) in (int, float) else np.nan for value in values], np.float64)
        textual = np.isin(ranges(np.zeros_like(lengths), lengths), list(self.textual))
        numbers[textual], codes = np.nan, np.zeros(len(values), np.int32)
        other = np.isnan(numbers) & ~textual
        labels, texts = (
            [plain_text(value_text(value)) for value in compress(values, mask.tolist())] for mask in (textual, other)
        )
        numbers[other], codes[other] = self._converted(texts)
        codes[textual] = self.vocabulary.encode(labels)
        return Cells(numbers, *self.vocabulary.finish(codes), lengths, lines[kept])

    def _check_size(self, text: str, start: int) -> None:
        if len(text) - start <= limits.MAX_VALUES:
            return
        cells = 0
        for position in range(start, len(text), 1 << 20):
            piece = text[position : position + (1 << 20)]
            characters = np.frombuffer(piece.encode(errors="replace"), np.uint8)
            gaps = characters == ord(self.separator or " ")
            if not self.separator:
                for mark in "\t;," if self.delimiter == "any" else "\t;":
                    gaps |= characters == ord(mark)
                gaps[1:] &= ~gaps[:-1] & (characters[:-1] != ord("\n"))
            cells += int(np.count_nonzero(gaps | (characters == ord("\n"))))
            limits.check_cells(cells)

    def _pointed(self, text: str) -> str:
        """Decimal commas made points. Numbers with thousands points are spoiled, and so read as words."""
        return text.replace(".", "'").replace(",", ".") if self.decimal == "comma" else text

    def _clean_block(self, block: str) -> Block | None:
        """A block of plain numbers, in one call of NumPy's parser; None if it holds anything else."""
        if (self.decimal, self.separator) == ("comma", ","):
            return None
        block = self._pointed(loosened(block, self.delimiter))
        single = self.separator == "\n" or (self.separator or " ") not in block
        joint = "|" if single else self.separator
        if not block or block.isspace() or (single and "|" in block):
            return None
        try:
            numbers = np.loadtxt([block.replace("\n", joint or " ")], delimiter=joint, comments=None, ndmin=1)
        except ValueError:
            return None
        if single:
            return Block(numbers, len(numbers))
        lengths = cells_per_line(block, self.separator)
        return Block(numbers, len(lengths), lengths) if lengths.sum() == len(numbers) else None

    def _any_block(self, block: str, line: int) -> Block:
        line_count = block.count("\n") + 1
        block, comments = self._without_comments(plain_text(block), line)
        block = loosened(block, self.delimiter)
        if self.textual and not comments and (regular := self._regular_block(block, line_count)):
            return regular
        if '"' in block:
            rows, lines = quoted_rows(block, self.separator, line)
            texts, lengths = list(chain.from_iterable(rows)), np.fromiter(map(len, rows), np.intp)
        else:
            texts = block.replace("\n", self.separator or " ").split(self.separator)
            lengths = cells_per_line(block, self.separator)
            lines = np.arange(line, line + len(lengths))
        numbers, codes = np.full(len(texts), np.nan), np.zeros(len(texts), np.int32)
        width = int(lengths[0]) if self.textual and (lengths == lengths[0]).all() else 0
        for column in range(width or 1):
            cells = slice(column, None, width or 1)
            if width and column in self.textual:
                codes[cells] = self.vocabulary.encode(texts[cells])
            else:
                numbers[cells], codes[cells] = self._converted(texts[cells])
        if not comments:
            return Block(numbers, line_count, lengths, codes, lines)
        kept = ~np.isin(lines, comments)
        inside = np.repeat(kept, lengths)
        return Block(numbers[inside], line_count, lengths[kept], codes[inside], lines[kept])

    def _regular_block(self, block: str, line_count: int) -> Block | None:
        """Lines of equal length with text and plain numbers, by NumPy's parser; None for any others."""
        lines = block.split("\n")
        width = len(lines[0].split(self.separator))
        if self.decimal == "comma" or ' "' in block or not lines[0].strip() or width > WIDEST_RECORD:
            return None
        fields = [(str(column), object if column in self.textual else np.float64) for column in range(width)]
        try:
            records = np.loadtxt(lines, dtype=fields, delimiter=self.separator, comments=None, quotechar='"', ndmin=1)
        except (ValueError, TypeError):
            return None
        if len(records) != line_count or block.count('"') % 2:
            return None
        numbers, codes = np.full((line_count, width), np.nan), np.zeros((line_count, width), np.int32)
        for column in range(width):
            if column in self.textual:
                codes[:, column] = self.vocabulary.encode(records[str(column)].tolist())
            else:
                numbers[:, column] = records[str(column)]
        return Block(numbers.ravel(), line_count, np.full(line_count, width), codes.ravel())

    def _without_comments(self, block: str, line: int) -> tuple[str, list[int]]:
        if not any(mark[0] in block and mark in block for mark in COMMENT_MARKS):
            return block, []
        if self.is_valid and 0 in self.textual:
            return block, []
        lines = (block if self.is_valid and self.textual else TRAILING_COMMENT.sub("", block)).split("\n")
        # A line within a quoted cell is no comment. A stray quotation mark opens no cell.
        are_paired = block.count('"') % 2 == 0
        quotes = accumulate((text.count('"') * are_paired for text in lines), initial=0)
        starts = zip(lines, quotes, strict=False)
        comments = [
            line + index for index, (text, above) in enumerate(starts) if above % 2 == 0 and COMMENT.match(text)
        ]
        for number in comments:
            lines[number - line] = ""
        self.comments += comments
        return "\n".join(lines), comments

    def _surely_words(self, texts: list[str], joined: str) -> Mask | None:
        """The texts that are empty or hold a telling mark, if many: a failing float() costs as much as ten numbers."""
        many = len(texts) // 10
        if texts.count("") > many:
            return ~np.fromiter(map(bool, texts), np.bool_, len(texts))
        for mark in ":/$€%<>" + ("," if self.decimal == "point" else "."):
            if mark in joined and joined.count(mark) > many:
                return np.array([mark in text for text in texts])
        return None

    def _converted(self, texts: list[str]) -> tuple[Floats, Codes]:
        """The numbers, and the codes of the texts that are not plain numbers."""
        joined, codes = "\0".join(texts), np.zeros(len(texts), np.int32)
        if (worded := self._surely_words(texts, joined)) is not None:
            numbers = np.full(len(texts), np.nan)
            numbers[~worded], codes[~worded] = self._converted(list(compress(texts, (~worded).tolist())))
            codes[worded] = self.vocabulary.encode(list(compress(texts, worded.tolist())))
            return numbers, codes
        # float() would take 1_2 for 12.
        respelled = texts and (self.decimal == "comma" or "_" in joined)
        remaining = iter(self._pointed(joined).replace("_", "'").split("\0") if respelled else texts)
        values: list[float] = []
        failed = []
        while len(values) < len(texts):
            try:
                values.extend(map(float, remaining))
            except ValueError:
                failed.append(len(values))
                values.append(np.nan)
        codes[failed] = self.vocabulary.encode([texts[index] for index in failed])
        return np.fromiter(values, np.float64, len(values)), codes
