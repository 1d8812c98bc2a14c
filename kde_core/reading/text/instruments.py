"""What instruments print in place of a table, rewritten as named ones: the grids of plates, and wrapped lists."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from string import ascii_uppercase

from kde_core.reading.cells.accounts import distinct_names
from kde_core.reading.cells.words import READABLE, kind_of
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.console import Printed

PLATES = {6: 4, 8: 6, 12: 8, 24: 16}
"""The number of rows of each standard plate, by the number of its columns."""
COLUMN_NUMBERS = re.compile(r'(?m)^[^\n]{0,60}?(?<![\d.])"?0?1"?([\t,;])"?0?2"?\1"?0?3"?\1"?0?4"?\1"?0?5"?\1"?0?6\b')
WRAPPED_LIST = re.compile(r"(?m)^(\w[^\n:]{0,40}):[ \t]*\n((?: +\d+:(?: +[-\d.]+)+[ \t]*(?:\n|\Z))+)")
SEARCHED = 30_000  # Characters in which the first grid or list must begin. Instruments' settings take a few thousand.
_PADDING = 10  # So many zeros at the end of a list are room that was never filled. Set by judgement.

Well = tuple[str, int, str, int]
"""A row's letter, a column's number, the cell's text, and its line."""


def plate_grids(text: str) -> dict[str, Printed]:
    """Each grid of numbers whose rows are A, B, C and whose columns are 1, 2, 3, with a row for each well."""
    start = text[:SEARCHED]
    if not ("\nA" in start or "\tA\t" in start or '"A"' in start or ",A," in start or ";A;" in start):
        return {}
    if not (found := COLUMN_NUMBERS.search(start)):
        return {}
    rows = [[cell.strip() for cell in next(csv.reader([line], delimiter=found[1]))] for line in text.split("\n")]
    grids = [grid for place in range(len(rows)) for grid in _grids_below(rows, place)]
    grids = [(name, wells) for name, wells in grids if any(_is_number(cell) for _, _, cell, _ in wells)]
    names = distinct_names(name or "plate" for name, _ in grids)
    return {name: _as_table(wells) for name, (_, wells) in zip(names, grids, strict=True)}


def _is_number(cell: str) -> bool:
    return not READABLE.isdisjoint({kind_of(cell, "point"), kind_of(cell, "comma")})


def _grids_below(rows: Sequence[list[str]], top: int) -> Iterator[tuple[str, list[Well]]]:
    """The grid under a row of column numbers. Several readings may be interleaved, each with its name at its right."""
    numbers = [cell.lstrip("0") for cell in rows[top]]
    left = numbers.index("1") if "1" in numbers else 0
    width = len(list(takewhile(lambda pair: pair[1] == str(pair[0]), enumerate(numbers[left:], 1))))
    if not left or width not in PLATES:
        return
    readings: dict[str, list[Well]] = {}
    letters = ""
    for line, row in enumerate(rows[top + 1 : top + 200], top + 2):
        cells = [*row, *[""] * (left + width + 1)]
        letter, name = cells[left - 1], cells[left + width]
        if len(letters) < PLATES[width] and letter == ascii_uppercase[len(letters)]:
            letters += letter
        elif letter or not name or not letters:
            break
        wells = [(letters[-1], column, cells[left + column - 1], line) for column in range(1, width + 1)]
        readings.setdefault(name, []).extend(well for well in wells if well[2])
    if len(letters) < PLATES[width]:
        return
    title = _title(rows, top, left)
    if len(readings) >= len(letters) and all(len(wells) <= width for wells in readings.values()):
        readings = {"": [well for wells in readings.values() for well in wells]}  # Those were remarks on each row.
    yield from ((name if len(readings) > 1 else title or name, wells) for name, wells in readings.items())


def _title(rows: Sequence[list[str]], top: int, left: int) -> str:
    """What stands in a grid's corner, or else alone on one of the two lines above it."""
    candidates = [rows[top][:left], *rows[max(top - 2, 0) : top][::-1]]
    filled = ([cell for cell in row if any(map(str.isalnum, cell))] for row in candidates)
    return next((" ".join(cells) for cells in filled if 0 < len(cells) < 3), "")


def _as_table(wells: Sequence[Well]) -> Printed:
    rows = [f"{letter}{column}\t{cell}\t{letter}\t{column}\n" for letter, column, cell, _ in wells]
    lines = [wells[0][3] - 1, *(line for *_, line in wells)]
    return Printed("".join(["well\tvalue\trow letter\tcolumn number\n", *rows]), "a plate", "columns", lines=lines)


def wrapped_lists(text: str, options: ReadOptions) -> dict[str, Printed]:
    """Each named list whose lines begin with the place of their first value, as Med-PC writes them."""
    if " 0: " not in text[:SEARCHED]:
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
