"""Text that is a valid, rectangular table under a row of names. It is read as that, and nothing in it is guessed at."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from kde_core.reading.cells.words import kind_of
from kde_core.reading.text.console import SIGNS
from kde_core.reading.text.parser import COMMENT, SEPARATORS

_TRIED = ("tab", "semicolon", "comma")  # Commas also stand in numbers and in names, so they prove least.
_WORD = re.compile(r'"|[^\W\d_eE]')  # A quotation mark, or a letter that is no exponent's.


class Valid(NamedTuple):
    """The delimiter of a valid table, and the place of its row of names among the lines."""

    delimiter: str
    first: int


def valid_table(lines: Sequence[str]) -> Valid | None:
    """How the first lines are a table, if they are one. Comments may stand above it.

    >>> valid_table(["# by hand", "name,dose", "Rat 2,0.5"]), valid_table(["mass, g", "1,5"])
    (Valid(delimiter='comma', first=1), None)
    """
    below = next((place for place, line in enumerate(lines) if line.strip() and not COMMENT.match(line)), 0)
    # Names may begin as comments do, as in “% change”. But NumPy writes a comment's mark before its own.
    may_be_names = below > 0 and (not lines[below - 1].startswith("# ") or _has_words(lines[below:]))
    for first in (below, below - 1) if may_be_names else (below,):
        for delimiter in _TRIED:
            if _is_table(lines[first:], str(SEPARATORS[delimiter])):
                return Valid(delimiter, first)
    return None


def _is_table(lines: Sequence[str], separator: str) -> bool:
    if len(lines) < 2 or separator not in lines[0]:
        return False
    try:
        names, *rows = filter(None, csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    if len(names) < 2 or {len(row) for row in rows} != {len(names)} or not _are_names(names):
        return False
    cells = [cell.strip() for row in rows for cell in row]
    if separator == "," and not _has_words(lines[1:]):
        return False  # The commas may lie inside the numbers.
    return not SIGNS.search(lines[0]) or any(kind_of(cell, "point") == "number" for cell in cells)


def _has_words(lines: Sequence[str]) -> bool:
    return any(_WORD.search(line) for line in lines)


def _are_names(cells: Sequence[str]) -> bool:
    """Whether cells are words. A title that a spreadsheet filled up with empty cells is no row of names."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    is_title = len(filled) < 2 and (len(cells) > 2 or bool(cells[0]))
    return not is_title and all(kind_of(cell, "point") in ("text", "missing") for cell in filled)
