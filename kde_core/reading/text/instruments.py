"""What instruments print in place of a table, rewritten as named ones: the grids of plates, and wrapped lists."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, takewhile
from string import ascii_uppercase
from typing import NamedTuple

from kde_core.reading.cells.accounts import distinct_names
from kde_core.reading.cells.words import READABLE, SUMMARY, kind_of, spelled_number
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.console import Printed

PLATES = {6: 4, 8: 6, 12: 8, 24: 16}
"""The number of rows of each standard plate, by the number of its columns."""
_ZEROS = r'(?:[.,]0+)?(?:[eE]\+?0+)?[" ]*'  # What may follow the digits of a whole number, as in 1.00E+00.
FIRST_SIX_COLUMNS = re.compile(rf'1{_ZEROS}([\t,;])(?:[" ]*0?[2-5]{_ZEROS}\1){{4}}[" ]*0?6')
COLUMNS_ABOVE_A_LETTER = re.compile(rf'(?m)^[^\w\n]*([\t,;])[" ]*\d\d?{_ZEROS}\1.*\n[\s,;"]*[A-P][" ]*\1')
WRAPPED_LIST = re.compile(r"(?m)^(\w[^\n:]{0,40}):[ \t]*\n((?: +\d+:(?: +[-\d.]+)+[ \t]*(?:\n|\Z))+)")
SEARCHED = 30_000  # Characters in which the first grid or list must begin. Instruments' settings take a few thousand.
_TALLEST = 200  # Lines of one grid: 16 rows with a dozen readings each.
_PADDING = 10  # So many zeros at the end of a list are room that was never filled. Set by judgement.

Well = tuple[str, int, str, int]
"""A row's letter, a column's number, the cell's text, and its line."""


class Plate(NamedTuple):
    """The row and the first place of a plate's column numbers, and the wells of each reading below them."""

    top: int
    left: int
    readings: dict[str, list[Well]]
    is_whole: bool

    @property
    def lines(self) -> set[int]:
        """The lines of its column numbers and its wells."""
        return {self.top + 1, *(line for wells in self.readings.values() for *_, line in wells)}


def plate_grids(text: str) -> dict[str, Printed]:
    """Each grid of numbers under the column numbers of a plate, with a row for each well. Layouts come last.

    Part of a plate looks like any small table, so it counts only amid more text than titles and a footnote.
    """
    start = unicodedata.normalize("NFKC", text[:SEARCHED])
    if not (found := FIRST_SIX_COLUMNS.search(start) or COLUMNS_ABOVE_A_LETTER.search(start)):
        return {}
    if len(text) > 2 * SEARCHED and not plate_grids(text[: 2 * SEARCHED]):  # Spares cutting up a long table.
        return {}
    rows = [[cell.strip() for cell in next(csv.reader([line], delimiter=found[1]))] for line in text.split("\n")]
    measured, layouts, title = list[tuple[str, list[Well]]](), list[tuple[str, list[Well]]](), "plate"
    grids = list(_grids(rows))
    for grid in grids:
        own_title = _title(rows, grid.top, grid.left)
        title = own_title or title
        numeric = [name for name, wells in grid.readings.items() if any(_is_number(well[2]) for well in wells)]
        is_layout = next(iter(grid.readings)) not in numeric  # It names the wells.
        for name in numeric:
            shown = name if len(grid.readings) > 1 else own_title or name
            (layouts if is_layout else measured).append((shown or title, grid.readings[name]))
    used = {line for grid in grids for line in grid.lines}
    beside = [line for line, row in enumerate(rows, 1) if line not in used and any(row)]
    if not measured or not (any(grid.is_whole for grid in grids) or len(beside) > len(grids) + 1):
        return {}
    others = [line for line in beside if sum(map(_is_number, rows[line - 1])) > 1]  # As in a table of standards.
    names = distinct_names(name for name, _ in [*measured, *layouts])
    return {name: _as_table(wells, others) for name, (_, wells) in zip(names, [*measured, *layouts], strict=True)}


def _grids(rows: Sequence[list[str]]) -> Iterator[Plate]:
    """The grids from top to bottom. Wells that happen to hold 1, 2, 3 begin no other."""
    end = 0
    for top, row in enumerate(rows):
        for left, columns in _column_numbers(row) if top >= end else ():
            height = PLATES.get(len(columns)) if columns[0] == 1 else None
            letters = _row_letters(rows, top, left)
            is_whole = len(letters) == height and "A" in letters.values()
            if is_whole or (letters and _stands_alone(rows, top, max(letters), left, len(columns))):
                grid = Plate(top, left, _lettered(rows, letters, left, columns), is_whole)
            else:
                grid = Plate(top, left, _unlettered(rows, top, left, columns) if height else {}, is_whole=True)
            if any(grid.readings.values()):
                end = max(grid.lines)
                yield grid


def _is_number(cell: str) -> bool:
    return not READABLE.isdisjoint({kind_of(cell, "point"), kind_of(cell, "comma")})


def _column_numbers(row: Sequence[str]) -> Iterator[tuple[int, range]]:
    """The first place and the numbers of each run such as 1, 2, 3, however they are spelled."""
    spelled = (spelled_number(cell.replace(",", "."), "point") for cell in row[1:])
    numbers = {place: number[0] for place, number in enumerate(spelled, 1) if number and not number[1]}
    whole = {place: int(number) for place, number in numbers.items() if number >= 1 and number.is_integer()}
    for left, first in whole.items():
        if whole.get(left - 1) != first - 1 and whole.get(left + 1) == first + 1:
            width = next(step for step in count(2) if whole.get(left + step) != first + step)
            yield left, range(first, first + width)


def _row_letters(rows: Sequence[list[str]], top: int, left: int) -> dict[int, str]:
    """The letters below the corner of a grid, by their lines. They are in order, and from A on may have gaps."""
    letters: dict[int, str] = {}
    for line, row in enumerate(rows[top + 1 : top + _TALLEST], top + 2):
        label = "".join(row[left - 1 : left])
        run = "".join([*letters.values(), label])
        if len(label) == 1 and (run in ascii_uppercase or (run[0] == "A" and label > run[-2])):
            letters[line] = label
        elif label or (not letters and any(row)):
            break
    return letters


def _stands_alone(rows: Sequence[list[str]], top: int, last_line: int, left: int, width: int) -> bool:
    """Whether lettered rows are no part of a larger table, which has names beside the numbers, or further rows."""
    beside = "".join([*rows[top][:left], *rows[top][left + width :][:1]])
    below = rows[last_line] if last_line < len(rows) else []
    label = "".join(below[:left])
    goes_on = bool(label) and not SUMMARY.fullmatch(label) and any(map(_is_number, below[left:]))
    return not goes_on and not any(map(str.isalnum, beside))


def _wells(letter: str, columns: range, cells: Sequence[str], line: int) -> list[Well]:
    return [(letter, column, cell, line) for column, cell in zip(columns, cells, strict=False) if cell]


def _lettered(rows: Sequence[list[str]], letters: dict[int, str], left: int, columns: range) -> dict[str, list[Well]]:
    """The wells in the rows A, B, C. Further readings may follow each row, and be named at their right."""
    readings: dict[str, list[Well]] = {}
    lines = list(letters)
    end = 2 * lines[-1] - lines[-2] if lines[1:] else lines[0] + 1  # The last row is as tall as the one before.
    last = lines[0]
    for line, row in enumerate(rows[last - 1 : last + _TALLEST], last):
        label, name = "".join(row[left - 1 : left]), "".join(row[left + len(columns) :][:1])
        if line in letters:
            last = line
        elif label or (line >= end and not name):
            break
        if wells := _wells(letters[last], columns, row[left:], line):
            readings.setdefault(name or (f"reading {line - last + 1}" if line > last else ""), []).extend(wells)
    wells = [well for own in readings.values() for well in own]
    are_remarks = len(readings) >= len(letters) and all(well[3] in letters for well in wells)  # One on each row.
    return {"": wells} if are_remarks and len(readings) > 1 else readings


def _unlettered(rows: Sequence[list[str]], top: int, left: int, columns: range) -> dict[str, list[Well]]:
    """Just as many rows as the plate has, with nothing before them. Scans follow each other after a blank line."""
    readings: dict[str, list[Well]] = {}
    height = PLATES[len(columns)]
    for start in range(top + 1, len(rows) - height + 1, height + 1):
        grid, below = rows[start : start + height], rows[start + height : start + height + 1]
        name = "".join(grid[0][:1])
        has_labels = name.isalpha() or any(any(row[left - 1 : left]) for row in grid[1:])
        goes_on = any(any(row[left:]) for row in below)
        if has_labels or goes_on or (readings and not _is_number(name)):
            break
        lines = enumerate(zip(ascii_uppercase, grid, strict=False), start + 1)
        readings[name] = [well for line, (letter, row) in lines for well in _wells(letter, columns, row[left:], line)]
    return readings


def _title(rows: Sequence[list[str]], top: int, left: int) -> str:
    """The value of a key such as “Plate:” just above a grid, its corner, or what stands alone on a line above it."""
    above = rows[max(top - 2, 0) : top][::-1]
    keyed = [row[1:2] for row in above[:1] if len(row) > 2 and row[0].endswith(":")]
    filled = ([cell for cell in row if any(map(str.isalnum, cell))] for row in [*keyed, rows[top][:left], *above])
    return next((" ".join(cells).strip("=") for cells in filled if 0 < len(cells) < 3), "")


def _as_table(wells: Sequence[Well], others: list[int]) -> Printed:
    rows = [f"{letter}{column}\t{cell}\t{letter}\t{column}\n" for letter, column, cell, _ in wells]
    lines = [wells[0][3] - 1, *(line for *_, line in wells)]
    text = "".join(["well\tvalue\trow letter\tcolumn number\n", *rows])
    return Printed(text, "a plate", "columns", lines=lines, chatter=others, chatter_is="numbers outside the plate")


def wrapped_lists(text: str, options: ReadOptions) -> dict[str, Printed]:
    """Each named list whose lines begin with the place of their first value, as Med-PC writes them."""
    if ":" not in text[:SEARCHED] or " 0: " not in text[:SEARCHED]:  # One character is found far sooner.
        return {}
    lists, line, position = [], 1, 0
    for found in WRAPPED_LIST.finditer(text):
        line += text.count("\n", position, found.start())
        position, values, lines = found.start(), list[str](), list[int]()
        for number, (place, *cells) in enumerate(map(str.split, found[2].splitlines()), line + 1):
            if place != f"{len(values)}:":
                return {}
            values += cells
            lines += [number] * len(cells)
        zeros = len(list(takewhile(lambda cell: not cell.strip("0."), reversed(values))))
        size = len(values) - zeros if zeros >= _PADDING and "zero-padding" not in options.keep else len(values)
        table = "\n".join([f"list {found[1]}", *values[:size]])
        printed = Printed(table, "a list", "sample", lines=[line, *lines[:size]], chatter=sorted(set(lines[size:])))
        lists += [(found[1], replace(printed, chatter_is="zeros that fill up the list"))] if size else []
    return dict(zip(distinct_names(name for name, _ in lists), (printed for _, printed in lists), strict=True))
