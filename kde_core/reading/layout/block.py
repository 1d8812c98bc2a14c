"""Finding the table in a file: the largest block of rows that agree with each other."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise, zip_longest

import numpy as np

from kde_core.arrays import median
from kde_core.notes import Note
from kde_core.reading.cells.accounts import omitted, quoted
from kde_core.reading.cells.raw_table import EMPTY, NUMBER, RawTable
from kde_core.reading.cells.words import READABLE, Kind, kind_of
from kde_core.reading.layout.guess import columns_differ
from kde_core.reading.options import ReadOptions
from kde_core.reading.roles.kinds import NAMING_GROUPS
from kde_core.reading.text.head import FEWEST_ROWS
from kde_core.vocabulary import is_called

MOST_CELLS = 60
MOST_HEADINGS = 200
SAMPLED = 25
LONGEST_PREAMBLE = 5


def largest_table(read: Callable[[ReadOptions], RawTable], options: ReadOptions, raw: RawTable) -> RawTable:
    """The largest table in what `read` gave, or the first after the skipped lines, without what lies around it."""
    if "surroundings" in options.keep or not _may_have_surroundings(raw):
        return raw
    page = Page(raw)
    tables = page.tables()
    chosen = max(tables, key=page.size) if options.skip is None else tables[0]
    notes = [page.offer(table) for table in tables if table != chosen and len(table) >= FEWEST_ROWS][:3]
    if chosen.start:  # Read from its own header, since its dialect may differ too.
        from_there = replace(options, skip=page.skip_to(chosen))
        later = largest_table(read, from_there, read(from_there))
        above = [
            replace(each, reason="above the table") if each.reason == "skipped" else each for each in later.left_out
        ]
        return replace(later, left_out=tuple(above), notes=tuple(dict.fromkeys([*notes, *later.notes])))
    body = page.body(chosen)
    if len(body) == len(page.cells.lines):
        return raw
    lines, inside = raw.cells.lines, page.cells.lines[[body[0], body[-1]]]
    outside = (lines > inside[1]) | ((lines < inside[0]) & bool(body.start))
    doubtful = not notes and any(
        not page.has("text", row) or (page.has("number", row) and page.cells.widths[row] == page.cells.widths[body[-1]])
        for row in (*range(body.start), *range(body.stop, chosen.stop))
    )
    lost = omitted(
        "outside the table",
        lines[outside & (raw.cells.widths > 0)],
        remedy=options.keeping("surroundings"),
        caution=doubtful,
    )
    return replace(
        raw, cells=raw.cells.take_rows(~outside), left_out=(*raw.left_out, *lost), notes=(*raw.notes, *notes)
    )


def _may_have_surroundings(raw: RawTable) -> bool:
    """A single column has no shape to break, and a file's variable has nothing around it."""
    cells = raw.cells
    if raw.layout or len(cells.numbers) == len(cells.lengths) or not raw.offers("skip"):
        return False
    return bool(np.count_nonzero(cells.widths > 1) > 1)


class Page:
    """The filled rows of a file. A table is a range of them."""

    def __init__(self, raw: RawTable) -> None:
        self.raw, self.cells = raw, raw.cells.filled
        # A row of a valid table may run over several lines.
        steps = np.diff(np.flatnonzero(raw.cells.widths) if raw.is_valid else self.cells.lines)
        self.apart = np.r_[False, steps > steps.min()]
        middle = {kind_of(word, raw.decimal) for word in self.words(len(steps) // 2)}
        self.values = READABLE if "quantity" in middle else READABLE - {"quantity"}  # “2 copies” is mostly text.

    @classmethod
    def titled_blocks(cls, raw: RawTable) -> tuple[dict[str, Callable[[], RawTable]], bool]:
        """The way to read each of several blocks that stand one under another, and whether they are plainly groups.

        They are groups if they have the same columns, and no key such as “DataType:” says what else sets them apart.
        """
        if len(raw.header) < 2 or not _may_have_surroundings(raw) or raw.cells.filled.widths.min() > 2:
            return {}, False
        page = cls(raw)
        short = np.flatnonzero((page.cells.widths <= 2) & (page.cells.codes[page.cells.starts] > EMPTY))
        rows = {row: page.words(row) for row in short[:MOST_HEADINGS].tolist()}
        keys = {words[0] for row, words in rows.items() if words[1:] and page._is_headed(row)}
        key = next((key for key in sorted(keys) if key.endswith(":")), "")
        if key:
            titles = {row: page._keyed_title(row) for row, words in rows.items() if words[0] == key}
        else:
            titles = {row: words[0] for row, words in rows.items() if len(words) == 1 and page._is_title(row)}
        above = [line.strip(' \t,;|"#').removeprefix(key).strip(' \t,;|":') for line in raw.captions]
        if any(map(page._is_headed, titles)) and 0 not in titles:
            titles = {-1: above[-1] if above else "first table", **titles}
        names = [name.rstrip(":") for name in titles.values()]
        is_paged = any(re.search(r"(?i)\bpage \d", name) for name in names)
        if len(set(names)) < max(len(names), 2) or min(titles) > 0 or is_paged:
            return {}, False
        spans = {name: range(*ends) for name, ends in zip(names, pairwise([*titles, len(page.apart)]), strict=True)}
        blocks: dict[str, Callable[[], RawTable]] = {
            name: partial(page._block, span[1:], has_header=bool(key) and span.start >= 0)
            for name, span in spans.items()
            if not key or any(page.has("number", row) for row in span[1:SAMPLED])
        }
        return blocks, not key or (is_called(key, *NAMING_GROUPS) and all(map(page._is_headed, list(titles)[1:])))

    def _keyed_title(self, row: int) -> str:
        """The value in a title such as “DataType:, Median” or “Day:, 2”."""
        number = self.cells.numbers[self.cells.starts[row] + self.cells.widths[row] - 1]
        return self.words(row)[-1] if np.isnan(number) else f"{number:.15g}"

    def _is_title(self, row: int) -> bool:
        """Whether a lone word heads the rows below it. In a column of labels it could also be a row without values."""
        if row + 2 >= len(self.apart) or self.kinds(row) == ["missing"] or not self.has("number", row + 2):
            return False
        if self._is_headed(row):
            return True
        is_set_apart = row == 0 or bool(self.apart[row])
        return self.has("number", row + 1) and (self.kinds(row + 1)[0] == "number" or is_set_apart)

    def _is_headed(self, title: int) -> bool:
        """Whether the header stands again just below a row."""
        return title + 1 < len(self.apart) and self.words(title + 1) == list(self.raw.header)[:MOST_CELLS]

    def _block(self, rows: range, *, has_header: bool) -> RawTable:
        """Some rows as a table. The first may repeat the header, or with `has_header` be one of their own."""
        header = self.raw.header
        if self._is_headed(rows.start - 1):
            rows = rows[1:]
        elif has_header:
            header, rows = self.words(rows.start), rows[1:]
        inside = np.zeros(len(self.apart), np.bool_)
        inside[rows.start : rows.stop] = True
        return replace(self.raw, cells=self.cells.take_rows(inside), header=header, notes=())

    def words(self, row: int) -> list[str]:
        """A row's first cells, with "0" for each plain number."""
        codes = self.cells.codes[self.cells.starts[row] :][: min(self.cells.widths[row], MOST_CELLS)]
        return ["0" if code == NUMBER else self.cells.words[code] for code in codes.tolist()]

    def kinds(self, row: int) -> list[Kind]:
        kinds = (kind_of(word, self.raw.decimal) for word in self.words(row))
        return ["number" if kind in self.values else "text" if kind == "quantity" else kind for kind in kinds]

    def has(self, kind: Kind, row: int) -> bool:
        return kind in self.kinds(row)

    def size(self, table: range) -> int:
        return int(self.cells.widths[table.start : table.stop].sum())

    def skip_to(self, table: range) -> int:
        """The number of lines above a table."""
        return int(self.cells.lines[table.start]) - 1 if table.start else 0

    def offer(self, table: range) -> Note:
        first, last = self.cells.lines[[table[0], table[-1]]]
        names = ", ".join(self.words(table.start) if table.start else self.raw.header)
        text = f"Lines {first}–{last} hold another table{f', {quoted(names)}' if names else ''}, which was left out."
        return Note("layout", text, weight="caution", action="Read that table", remedy={"skip": self.skip_to(table)})

    def tables(self) -> list[range]:
        """A table starts at each new header that is set apart, has another width, or stands below a number."""
        cells, widths = self.cells, self.cells.widths
        if len(cells.words) == 2:
            return [range(len(widths))]
        breaks = self.apart | (widths != (len(self.raw.header) or widths[0])) | (np.roll(widths, 1) == 1)
        breaks |= np.roll(cells.codes[cells.starts] == NUMBER, 1) & (cells.codes[cells.starts] > EMPTY)
        rows = (
            np.flatnonzero(breaks[1:-1] & (widths[1:-1] > 1) & (cells.codes[cells.starts + widths - 1] > 0)[1:-1]) + 1
        )
        if len(rows):
            rows = rows[cells.count(cells.codes == NUMBER)[rows] == 0]
        starts = [0, *(row for row in rows[:MOST_HEADINGS].tolist() if self._is_header(row)), len(widths)]
        return [range(start, stop) for start, stop in pairwise(starts)]

    def _is_header(self, row: int) -> bool:
        names = self.words(row)
        if set(self.kinds(row)) - {"text", "empty"} or len(set(names)) < len(names) or names == list(self.raw.header):
            return False
        if names[0].endswith(":"):  # A key and its value.
            return False
        below = [self.kinds(later) for later in range(row + 1, min(row + 3, len(self.apart)))]
        lengths = self.cells.lengths[row + 1 : row + 3]  # With their empty cells.
        fits = all(len(kinds) - 1 <= len(names) <= length + 1 for kinds, length in zip(below, lengths, strict=True))
        return fits and "number" in below[-1][: len(names)]

    def body(self, table: range) -> range:
        """The table's rows without a preamble of another shape and without a footer."""
        sample = [self.kinds(row) for row in table[:: len(table) // SAMPLED + 1]]
        shapes = Counter(tuple(kind == "text" for kind in kinds) for kinds in sample if "number" in kinds)
        if not shapes:
            return table
        shape, count = shapes.most_common(1)[0]
        if not self.raw.header and (count < FEWEST_ROWS or 2 * count < len(sample) or len(shape) < 2):
            return table  # Lines of any length: trials, or groups.
        stop = self._footer(table, shape)
        return range(0 if self.raw.header else self._preamble(stop, shape), stop)

    def _footer(self, table: range, shape: tuple[bool, ...]) -> int:
        """The first stray row that no good row follows or, past a gap, more stray rows than good ones."""
        stop, good, stray = table.stop, 0, 0
        for row in reversed(table[1:]):
            kinds = self.kinds(row)
            in_place = [kind for kind, is_text in zip_longest(kinds, shape) if not is_text]
            if self._is_stray(row, in_place, shape):
                stray += 1
                stop = row if not good or (self.apart[row] and stray >= good) else stop
            elif "text" not in in_place and "number" in in_place:
                good += 1
            if good > stray + SAMPLED:
                break
        return stop

    def _is_stray(self, row: int, in_place: list[Kind], shape: tuple[bool, ...]) -> bool:
        """Whether a row is text of its own. A row of the table may lack values, or have a word in place of one."""
        words, full = self.words(row), len(self.raw.header) or len(shape)
        if not self.has("text", row):
            return bool(self.raw.header) and len(words) > max(full, len(shape)) + 1
        if "text" not in in_place:
            sentence = len(words) == 1 and (words[0].count(" ") > 2 or ": " in words[0])
            return "number" not in in_place and (sentence or (bool(self.apart[row]) and len(words) == 1))
        leads = not shape[0] and self.kinds(row)[0] == "text"
        misshapen = len(words) != full and (leads or len(words) > full or "number" not in in_place)
        # A word below nothing but numbers, unlike “85+” or a mistyped number.
        above = (self.kinds(earlier)[0] for earlier in range(min(row // 2 + 1, SAMPLED)))
        wordy = leads and not any(map(str.isdigit, words[0])) and "text" not in above
        return bool(misshapen or wordy or (self.apart[row] and (leads or "number" not in in_place)))

    def _preamble(self, stop: int, shape: tuple[bool, ...]) -> int:
        """The number of first rows that are much shorter or longer than the unlike columns below them."""
        width = int(median(self.cells.lengths[:stop]))
        odd = np.flatnonzero(self.cells.lengths[:stop] != width)
        start = len(odd)
        if not 0 < start <= min(LONGEST_PREAMBLE, stop / 4) or odd[-1] >= start:
            return 0
        if any(width / 2 < self.cells.lengths[row] < width and not self.has("text", row) for row in range(start)):
            return 0
        grid = self.cells.numbers[self.cells.starts[start] :][: (stop - start) * width].reshape(-1, width)
        rising = len(shape) > 2 and not (grid[:, 1:] < grid[:, :-1]).any()
        return start if columns_differ(grid) and not rising else 0
