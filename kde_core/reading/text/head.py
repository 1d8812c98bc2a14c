"""Telling titles, the header and a row of units from the first rows of data."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from kde_core.reading.cells.names import NEARLY_ALL, are_units, names_from, split_names, under_spans, with_unit
from kde_core.reading.cells.words import READABLE, Kind, kind_of, spelled_number
from kde_core.reading.text.parser import COMMENT, LINE_LABEL, SEPARATORS, split_line

YEAR = re.compile(r"(?:1[89]|20)\d\d")
OF_TRIALS = re.compile(r"(?i)(?:(?:spike|event)[ _]?times|spikes)(?: in \w+| ?[(\[]\w+[)\]])?:?$")
LONGEST_PREAMBLE = 20  # Lines in which a header of years is sought; set by judgement.
FEWEST_COLUMNS = 3  # For a header of several rows. Lines of two cells are as often details such as “Name, Smith”.
FEWEST_ROWS = 3  # Under a line of names, for it to count as a table and not as details above one; set by judgement.


@dataclass
class Head:
    """Where the data start, as indices of lines. `doubt` is a line that may be a header or data.

    `describing` are the further rows of a header, which say more of the columns that its first row names.
    """

    start: int = 0
    names: list[str] = field(default_factory=list)
    titles: list[int] = field(default_factory=list)
    textual: set[int] = field(default_factory=set)
    doubt: int | None = None
    describing: list[int] = field(default_factory=list)


class Top:
    """The first lines of a text, cut into cells, and the kind of cell that is usual in each column."""

    def __init__(self, lines: list[str], delimiter: str, decimal: str, valid_from: int | None = None) -> None:
        """If the lines are a valid table, its names are on the line `valid_from`."""
        self.lines, self.delimiter, self.decimal, self.valid_from = lines, delimiter, decimal, valid_from
        self.comments = [index for index, line in enumerate(lines[:valid_from]) if COMMENT.match(line)]
        self.rows = [split_line(line, delimiter, is_valid=valid_from is not None) for line in lines]
        for index in self.comments:
            self.rows[index] = []
        self.kinds = [[kind_of(cell, decimal) for cell in row] for row in self.rows]
        end = self._end_of_first_table()
        del self.rows[end:], self.kinds[end:]
        self.filled = [index for index, row in enumerate(self.rows) if row]
        data = [kinds for kinds in self.kinds if READABLE.intersection(kinds)]
        typical = data[len(data) // 2 :]
        self.width = max(map(len, typical), default=0)
        self.margins = [index for index in self.filled if self._has_margin(index)]
        for index in self.margins:
            del self.rows[index][self.width :], self.kinds[index][self.width :]
        self.regular = len(typical) > 1 and all(len(kinds) == self.width for kinds in typical)
        self.usual = [_commonest(column) for column in zip_longest(*typical, fillvalue="empty")]
        self.years = next(filter(self._names_years, self.filled[:LONGEST_PREAMBLE]), None)
        if self.years is not None:
            self.kinds[self.years] = ["text" if kind == "number" else kind for kind in self.kinds[self.years]]

    def _end_of_first_table(self) -> int:
        """Where a second table starts, below a first of some length, which is then not mistaken for its titles."""
        tops = [index for index in range(len(self.rows) - 1) if self._heads(index, 1)]
        first = next((index for index in tops if self._heads(index, FEWEST_ROWS)), len(self.rows))
        apart = (
            index
            for index in tops
            if index > first
            and self.rows[index] != self.rows[first]
            and len(self.rows[index - 1]) != len(self.rows[index])
        )
        return next(apart, len(self.rows))

    def _heads(self, index: int, count: int) -> bool:
        """Whether a line of names stands above so many rows of its own width."""
        names, below = self.rows[index], range(len(self.rows))[index + 1 :][:count]
        if not len(set(names)) == len(names) > 1 or set(self.kinds[index]) != {"text"}:
            return False
        numeric = [later for later in below if "number" in self.kinds[later]]
        return sum(len(self._padded(later, len(names))) == len(names) for later in numeric) == count

    def _below(self, index: int) -> list[int]:
        """The filled lines after this one."""
        return [later for later in self.filled if later > index]

    def _values(self, index: int) -> dict[int, float]:
        """The numbers of a line, by their place."""
        numbers = (spelled_number(cell, self.decimal) for cell in self.rows[index])
        return {place: number[0] for place, number in enumerate(numbers) if number}

    def _names_years(self, index: int) -> bool:
        """Whether the line's numbers are years in order, with no header above them and no years below."""
        row, kinds = self.rows[index], self.kinds[index]
        places = [place for place, kind in enumerate(kinds) if kind == "number"]
        if not places or len(row) < self.width or not all(YEAR.fullmatch(row[place]) for place in places):
            return False
        if index and len(self.rows[index - 1]) >= len(row) and set(self.kinds[index - 1]) <= {"text", "empty"}:
            return False
        lines = map(self._values, self._below(index))
        below = [values[place] for values in lines for place in places if place in values]
        return _are_names_of_years([int(row[place]) for place in places], below, labelled="text" in kinds)

    def _has_margin(self, index: int) -> bool:
        """Whether a remark such as “Mean, 71.5” stands to the right of the table, past an empty column."""
        kinds = self.kinds[index]
        beyond = [kind for kind in kinds[self.width :] if kind != "empty"]
        return beyond == ["text", "number"] and kinds[self.width] == "empty" and any(self.rows[index][: self.width])

    def head(self, header: bool | None) -> Head:
        """Find the header (or take it as given) and the first line of data."""
        start = next((index for index in self.filled if self._fits(index)), None)
        if start is None:
            return Head() if self.valid_from is None else self._head_of_valid_table(self.valid_from)
        above = [index for index in self.filled if index < start]
        if not any(map(self._is_full_header, above)):
            start = self._past_details(start)
            above = [index for index in self.filled if index < start]
        while above and self._is_odd_data(above):
            start = above.pop()
        head = Head(start, textual={column for column, kind in enumerate(self.usual) if kind == "text"})
        if header is False:
            if above and self._names(above[-1], start):
                head.start = above.pop()
        else:
            self._name_columns(head, above, forced=bool(header))
        if not above and not head.names:  # Blank lines at the top may be trials without events.
            head.start = max((index + 1 for index in self.comments if index < head.start), default=0)
        head.titles = sorted(
            above + [index for index in self.comments if index < head.start and index not in head.titles]
        )
        return head

    def _head_of_valid_table(self, first: int) -> Head:
        """For a table whose first rows hold no numbers."""
        return Head(first + 1, split_line(self.lines[first], self.delimiter, is_valid=True), self.comments)

    def _header_rows(self, above: list[int], start: int) -> list[int]:
        """The last lines above the data, if they are several with a word for most columns, or with their units."""
        separator = SEPARATORS[self.delimiter]
        if not separator or self.width < FEWEST_COLUMNS:
            return []
        widest = max(self.width, self.lines[start].count(separator)) + 1  # The last columns may be empty.
        full = [index for index in above if 4 * sum(map(bool, self.rows[index])) >= 3 * self.width]
        rows: list[int] = []
        for index in reversed(above):
            is_with_units = any(map(are_units, self.rows[max(index - 1, 0) : index + 1]))
            is_next = not rows or index + 1 == rows[0]
            if not is_next or len(self.rows[index]) > widest or not (index in full or is_with_units):
                break
            rows.insert(0, index)
        while rows and (rows[0] not in full or "number" in self.kinds[rows[0]]):  # Details, such as settings.
            del rows[0]
        return rows if len(rows) > 1 else []

    def _name_columns(self, head: Head, above: list[int], *, forced: bool) -> None:
        """Take the header, and any row of units, off the end of `above`."""
        start = head.start
        if rows := self._header_rows(above, start):
            head.names, used = names_from([self.rows[index] for index in rows])
            head.describing = [index for place, index in enumerate(rows) if place not in used]
            del above[-len(rows) :]
            return
        units = self.rows[above.pop()] if len(above) > 1 and self._is_units(above[-1], above[-2]) else []
        if above and (names := self._names(above[-1], start) or (self.rows[above[-1]] if forced else [])):
            position = above.pop()
            if not forced and self._may_be_data(position, names):
                head.doubt = position
            if self.width == 1 and not units:  # In a single column, a blank line is an empty cell.
                head.start = position + 1
            head.names = self._completed(names, units, position, above)
        elif forced or self._is_numeric_header(start):
            head.names, head.start, head.doubt = self.rows[start], start + 1, None if forced else start
        elif names := self._commented_names(start - 1):
            head.names, head.titles = names, [start - 1]
        elif self._may_be_header(start):
            head.doubt = start

    def _completed(self, names: list[str], units: list[str], position: int, above: list[int]) -> list[str]:
        """The names with their units, and with any headings that span them, whose line is taken off `above`."""
        if len(units) == len(names) or SEPARATORS[self.delimiter]:
            names = [with_unit(name, unit) for name, unit in zip_longest(names, units, fillvalue="")]
        spans = above[-1:] == [position - 1] and "number" not in self.kinds[position - 1]
        if spans and (spanned := under_spans(self.rows[above[-1]], names)):
            above.pop()
            return spanned
        return names

    def _commented_names(self, index: int) -> list[str]:
        """The names in a comment such as NumPy writes above its columns; nothing for any other line."""
        if index not in self.comments or "`" in self.lines[index]:
            return []
        names = split_line(self.lines[index].lstrip("#%/ \t"), self.delimiter)
        plain = all(kind_of(name, self.decimal) == "text" and re.match(r"\w[^:=]{0,24}$", name) for name in names)
        return names if plain and len(names) == self.width and (self.regular or self.width == 1) else []

    def _may_be_data(self, header: int, names: list[str]) -> bool:
        kinds = self.kinds[header]
        one_year = header == self.years and sum(map(bool, map(YEAR.fullmatch, names))) == 1
        is_like_rest = len(kinds) == 1 and kinds[0] in READABLE and (kinds[0] == "time") == (self.usual[0] == "time")
        cells = zip(self.rows[header], kinds, strict=True)
        has_number = any(kind == "number" and not cell.isalpha() for cell, kind in cells)  # “inf” may be inflation.
        return (has_number and self._clashes(header) < FEWEST_COLUMNS) or one_year or is_like_rest

    def _may_be_header(self, start: int) -> bool:
        """Whether the first line of data is pandas' name 0 of a lone column, has words above values, or counts up."""
        if self.width == 1 and self.rows[start] == ["0"]:
            return self._is_fractional_below(start)
        levels = self.rows[start][1:]
        are_levels = len(levels) > 2 and levels == [str(level + 1) for level in range(len(levels))]
        return self.kinds[start][0] == "text" and (self._clashes(start) > 0 or are_levels)

    def _clashes(self, index: int) -> int:
        """The number of cells that are words where the column holds values."""
        pairs = zip_longest(self.kinds[index], self.usual[: len(self.kinds[index])], fillvalue="number")
        return sum(
            kind in ("text", "quantity", "time") and usual not in (kind, "text", "empty") for kind, usual in pairs
        )

    def _fits(self, index: int) -> bool:
        kinds = self.kinds[index]
        if "text" in kinds and self.regular and len(kinds) < self.width - 1:
            return False
        in_place = any(kind in READABLE and usual != "text" for kind, usual in zip_longest(kinds, self.usual))
        return in_place and not self._clashes(index)

    def _is_full_header(self, index: int) -> bool:
        words = {cell for cell, kind in zip(self.rows[index], self.kinds[index], strict=True) if kind == "text"}
        filled = sum(usual != "empty" for usual in self.usual)
        enough = len(words) >= max(2, min(filled - 1, NEARLY_ALL * filled))
        return enough and "number" not in self.kinds[index] and self._clashes(index) > 0

    def _past_details(self, start: int) -> int:
        """Lines such as `Samples,12`, and short ones, look like data until a header follows them."""
        for index in self.filled:
            if index > start and self._is_full_header(index):
                return next(filter(self._fits, self._below(index)), start)
            if index >= start and self.kinds[index][0] != "text" and 2 * len(self.rows[index]) >= self.width:
                break
        return start

    def _is_odd_data(self, above: list[int]) -> bool:
        """Whether the last line above the data is itself data, with missing or unreadable cells."""
        kinds, clashes = self.kinds[above[-1]], self._clashes(above[-1])
        if len(above) > 1 and self._is_units(above[-1], above[-2]):
            return False
        heads_block = len(kinds) == 1 < self.width and any(map(self._is_full_header, above[-2:-1]))
        is_silent_trial = not clashes and all(LINE_LABEL.match(line) for line in self.lines[above[-1] :][:2])
        if heads_block or is_silent_trial:
            return True
        if not clashes:
            is_row = len(kinds) > 1 or self._ends_unnamed(above[-1])
            return "text" not in kinds or (is_row and any(map(self._is_full_header, above[:-1])))
        if "number" in kinds and len(kinds) == self.width and any(map(self._is_full_header, above[:-1])):
            return True
        if kinds.count("number") > clashes and (kinds[0] == "number" or self._is_written_alike(above[-1])):
            return True
        digits = "number" in kinds or bool(re.search(r"\d[.,]\d", self.lines[above[-1]]))
        return digits and any(self._is_full_header(index) or self.width == 1 for index in above[-2:-1])

    def _is_written_alike(self, index: int) -> bool:
        """Whether a line's numbers have as many decimals as those below them, as names such as 0.1, 0.5, 2 do not."""
        below = self.rows[self._below(index)[0]]
        pairs = zip(self.rows[index], below, self.kinds[index], strict=False)
        decimals = [
            [len(re.split("[.,]", cell + ".")[1]) for cell in pair] for *pair, kind in pairs if kind == "number"
        ]
        return bool(re.search(r"\d", self.rows[index][0])) or all(own == other > 0 for own, other in decimals)

    def _is_units(self, index: int, header: int) -> bool:
        cells = [cell for cell in self.rows[index] if cell]
        wide = len(self.rows[header]) >= len(self.rows[index])
        bracketed = self.width > 1 or cells[0][0] in "([<" or len(cells[0]) > 1
        return wide and bracketed and are_units(cells) and header == index - 1

    def _names(self, index: int, start: int) -> list[str]:
        """The line's cells as names of columns, or nothing if it is a title."""
        row = self.rows[index]
        widths = [len(self.rows[later]) for later in self.filled if later >= start]
        width = Counter(widths).most_common(1)[0][0]
        if index in self.margins:
            return row
        if (len(row) == 1 or not SEPARATORS[self.delimiter]) and self._are_trials(index, start):
            return []
        if SEPARATORS[self.delimiter]:
            named = sum(map(bool, row))
            fitting = len(row) >= width - 1 and (
                named > 1 or len(row) >= width or ((width, index + 1) == (2, start) and self._ends_unnamed(index))
            )
            return self._padded(index, width) if fitting else []
        line = self.lines[index].strip()
        if max(widths) == 1:
            return [line]
        for names in (row if '"' in line or "," in line else split_names(line), re.split(r"\t| {2,}", line)):
            fitting = len(names) in (width, max(widths)) or (len(names) == width - 1 and self._has_row_names(start))
            if fitting and (index == self.years or all(kind_of(name, self.decimal) != "number" for name in names)):
                return names
        return []

    def _padded(self, index: int, width: int) -> list[str]:
        """A line's cells, with the empty ones at its end up to `width`."""
        return split_line(self.lines[index], self.delimiter, width, is_valid=self.valid_from is not None)

    def _are_trials(self, title: int, start: int) -> bool:
        """Whether the lines each rise, and either grow and shrink as no columns do or are called spike times."""
        rows = [index for index in self.filled if index >= start]
        widths = [len(self.rows[index]) for index in rows]
        even = widths == sorted(widths, reverse=True) or 4 * Counter(widths).most_common(1)[0][1] > 3 * len(widths)
        if even and not (max(widths) > 1 and OF_TRIALS.match(self.lines[title].strip())):
            return False
        lines = [list(self._values(index).values()) for index in rows]
        return list(map(len, lines)) == widths and all(line == sorted(line) for line in lines)

    def _ends_unnamed(self, index: int) -> bool:
        return len(self._padded(index, self.width)) == self.width

    def _has_row_names(self, start: int) -> bool:
        firsts = [self.rows[index][0] for index in self.filled if index >= start]
        return len(set(firsts)) == len(firsts) and (self.usual[0] != "number" or all(map(str.isdigit, firsts)))

    def _is_numeric_header(self, index: int) -> bool:
        """pandas' column numbers 0, 1, 2, or evenly spaced whole numbers above fractions or above a spike matrix."""
        row, below = self.rows[index], [self.rows[later] for later in self._below(index)]
        cells = row[1:] if self.kinds[index][0] != "number" else row
        if not below or not cells or not all(re.fullmatch(r"-?\d{1,9}", cell) for cell in cells):
            return False
        numbers = list(map(int, cells))
        counting = numbers == list(range(len(numbers)))
        if counting and _are_indexed(below, len(cells)):
            return not row[0] or (len(row) == len(cells) and self._has_row_names(index + 1))
        if not (_rise_evenly(numbers) and (len(numbers) > 2 or counting) and self.regular and len(row) == self.width):
            return False
        binary = len(numbers) > 9 and all(set(later[1:]) <= {"0", "1"} for later in below)
        return binary or self._is_fractional_below(index)

    def _is_fractional_below(self, index: int) -> bool:
        cells = [cell for later in self._below(index) for cell in self.rows[later][-2:]]
        numbers = [number[0] for cell in cells if (number := spelled_number(cell, self.decimal))]
        return len(numbers) > 5 and sum(number % 1 != 0 for number in numbers) > 0.8 * len(numbers)


def _are_indexed(rows: list[list[str]], width: int) -> bool:
    """Whether there are several rows, each with a name before so many cells."""
    return len(rows) > 1 and all(len(row) == width + 1 and row[0] for row in rows)


def _rise_evenly(numbers: list[int]) -> bool:
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    return len(steps) == 1 and min(steps) > 0


def _are_names_of_years(years: list[int], below: list[float], *, labelled: bool) -> bool:
    """Whether years name the columns of the values `below` them. Their line is `labelled` if it has text too."""
    if len(years) == 1:
        return len(below) > 3 and max(below) < 1000 and (labelled or any(value % 1 for value in below))
    direction = 1 if years[1] > years[0] else -1
    steps = {direction * (later - earlier) for earlier, later in pairwise(years)}
    in_order = min(steps) > 0 and max(steps) <= 50
    even = len(steps) == 1 and max(steps) <= 10
    years_below = sum(1800 <= value <= 2100 and value % 1 == 0 for value in below)
    return in_order and (labelled or even) and 2 * years_below < len(below)


def _commonest(kinds: tuple[Kind, ...]) -> Kind:
    """Among numbers, a few with a unit show that the column may have one."""
    telling = Counter(kind for kind in kinds if kind not in ("empty", "missing", "broken"))
    if 2 * telling["quantity"] >= telling["number"] > 0:
        telling["quantity"] += telling.pop("number")
    return max(telling, key=lambda kind: (telling[kind], kind != "text")) if telling else "empty"
