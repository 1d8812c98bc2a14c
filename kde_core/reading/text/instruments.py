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
COLUMN_NUMBERS = re.compile(r'1(?:\.0)?[" ]*([\t,;])(?:[" ]*0?[2-5](?:\.0)?[" ]*\1){4}[" ]*0?6\b')
WRAPPED_LIST = re.compile(r"(?m)^(\w[^\n:]{0,40}):[ \t]*\n((?: +\d+:(?: +[-\d.]+)+[ \t]*(?:\n|\Z))+)")
SEARCHED = 30_000  # Characters in which the first grid or list must begin. Instruments' settings take a few thousand.
_PADDING = 10  # So many zeros at the end of a list are room that was never filled. Set by judgement.

Well = tuple[str, int, str, int]
"""A row's letter, a column's number, the cell's text, and its line."""


def plate_grids(text: str) -> dict[str, Printed]:
    """Each grid of numbers under the columns 1, 2, 3 of a plate, with a row for each well. Layouts come last."""
    if not (found := COLUMN_NUMBERS.search(text, 0, SEARCHED)):
        return {}
    if len(text) > 2 * SEARCHED and not plate_grids(text[: 2 * SEARCHED]):  # Spares cutting up a long table.
        return {}
    rows = [[cell.strip() for cell in next(csv.reader([line], delimiter=found[1]))] for line in text.split("\n")]
    measured, layouts, title = list[tuple[str, list[Well]]](), list[tuple[str, list[Well]]](), "plate"
    for top, left, width in _column_numbers(rows):
        readings = _lettered(rows, top, left, width) or _unlettered(rows, top, left, width)
        own_title = _title(rows, top, left)
        title = own_title or title
        numeric = [name for name, wells in readings.items() if any(_is_number(well[2]) for well in wells)]
        is_layout = not set(list(readings)[:1]) <= set(numeric)  # It names the wells.
        for name in numeric:
            shown = name if len(readings) > 1 else own_title or name
            (layouts if is_layout else measured).append((shown or title, readings[name]))
    grids = [*measured, *layouts] if measured else []
    names = distinct_names(name for name, _ in grids)
    others = _lines_beside(rows, [wells for _, wells in grids]) if grids else []
    return {name: _as_table(wells, others) for name, (_, wells) in zip(names, grids, strict=True)}


def _lines_beside(rows: Sequence[list[str]], grids: Sequence[list[Well]]) -> list[int]:
    """The lines with several numbers that are in no grid, as those of a table of standards are."""
    used = {line for wells in grids for *_, line in wells} | {top + 1 for top, _, _ in _column_numbers(rows)}
    return [line for line, row in enumerate(rows, 1) if line not in used and sum(map(_is_number, row)) > 1]


def _is_number(cell: str) -> bool:
    return not READABLE.isdisjoint({kind_of(cell, "point"), kind_of(cell, "comma")})


def _column_numbers(rows: Sequence[list[str]]) -> Iterator[tuple[int, int, int]]:
    """The row, the first place and the length of each run 1, 2, 3 that is as long as a plate is wide."""
    for top, row in enumerate(rows):
        numbers = [cell.removesuffix(".0").lstrip("0") for cell in row]
        for left in (place for place, number in enumerate(numbers) if place and number == "1"):
            width = len(list(takewhile(lambda pair: pair[1] == str(pair[0]), enumerate(numbers[left:], 1))))
            if width in PLATES:
                yield top, left, width


def _wells(letter: str, cells: Sequence[str], line: int) -> list[Well]:
    return [(letter, column, cell, line) for column, cell in enumerate(cells, 1) if cell]


def _lettered(rows: Sequence[list[str]], top: int, left: int, width: int) -> dict[str, list[Well]]:
    """The rows A, B, C under the column numbers. Further readings may follow each, and be named at their right."""
    readings: dict[str, list[Well]] = {}
    letters, last, spacing = "", 0, 0  # The line of the last letter, and its distance from the one before.
    for line, row in enumerate(rows[top + 1 : top + 200], top + 2):
        cells = [*row, *[""] * (left + width + 1)]
        letter, name = cells[left - 1], cells[left + width]
        is_last = len(letters) == PLATES[width]
        if not is_last and letter == ascii_uppercase[len(letters)]:
            letters, last, spacing = letters + letter, line, line - last
        elif letter or (not letters and any(row)) or (is_last and not name and line >= last + spacing):
            break
        if wells := _wells(letters[-1:], cells[left : left + width], line):
            readings.setdefault(name or (f"reading {line - last + 1}" if line > last else ""), []).extend(wells)
    if len(letters) < PLATES[width]:
        return {}
    if len(readings) >= len(letters) and all(len(wells) <= width for wells in readings.values()):
        return {"": [well for wells in readings.values() for well in wells]}  # Those were remarks on each row.
    return readings


def _unlettered(rows: Sequence[list[str]], top: int, left: int, width: int) -> dict[str, list[Well]]:
    """Just as many rows as the plate has, with nothing before them. Scans follow each other after a blank line."""
    readings: dict[str, list[Well]] = {}
    height = PLATES[width]
    for start in range(top + 1, len(rows) - height + 1, height + 1):
        grid, below = rows[start : start + height], rows[start + height : start + height + 1]
        name = "".join(grid[0][:1])
        has_labels = name.isalpha() or any(any(row[left - 1 : left]) for row in grid[1:])
        goes_on = any(any(row[left:]) for row in below)
        if has_labels or goes_on or (readings and not _is_number(name)):
            break
        lines = enumerate(zip(ascii_uppercase, grid, strict=False), start + 1)
        readings[name] = [well for line, (letter, row) in lines for well in _wells(letter, row[left:][:width], line)]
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
