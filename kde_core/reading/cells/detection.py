"""Detection limits: cells such as <0.5, and columns that mark the values beside them."""

import re
from collections.abc import Sequence

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.words import UNSTATED_LIMIT

_SIGNS = {"<": -1.0, "<=": -1.0, "≤": -1.0, ">": 1.0, ">=": 1.0, "≥": 1.0, "=": 0.0}
_FLAGS = {"true": -1.0, "false": 0.0, "yes": -1.0, "no": 0.0}
_NUMBERS = {"-1": -1.0, "0": 0.0, "1": 1.0}
_NAMED = re.compile(r"(?:.* )?(?:cen|cens|censored|non ?detects?|below (?:lod|loq|dl|limit))")


def mark_column(columns: Sequence[Column], chosen: Sequence[Column]) -> Column | None:
    """A column next to the values that holds only < and >; or TRUE and FALSE, under a name such as PyreneCen."""
    place = columns.index(chosen[0]) if len(chosen) == 1 else -2
    for column in columns[max(place - 1, 0) : place + 2]:
        words = set() if column.is_numeric else {word.casefold() for word in column.words[:10] if word}
        # A bare "censored" may be that of survival times, which are known to lie above.
        flagged = words <= _FLAGS.keys() and _NAMED.fullmatch(column.stem) and column.stem.startswith(chosen[0].stem)
        signed = words <= _SIGNS.keys() and (place - 1 == columns.index(column) or len(columns) == place + 2)
        if words and (signed or flagged):
            return column
    return None


def with_limits(
    chosen: Sequence[Column], marks: Column | None, notes: list[Note]
) -> tuple[list[Column], dict[str, Floats]]:
    """The columns with limits as values, and by name their sides if there are any. Adds to `notes` what was done."""
    if not marks and not any(column.limits for column in chosen):
        return list(chosen), {}
    marked, columns, sides = _sides(marks) if marks else 0.0, [], {}
    for column in chosen:
        whole, own = column.with_limits()
        columns.append(whole)
        sides[column.name] = np.where(own, own, marked)
    if unstated := [word for c in chosen for code in c.limits if UNSTATED_LIMIT.fullmatch(word := c.words[code])]:
        text = f"{quoted(unstated[0])} states no limit, so it was taken as below the least measured value."
        notes.append(Note("censored", text, action="Leave these out", remedy={"censored": False}, paper=text))
    if marks:
        text = f"Values that {quoted(marks.name)} marks are detection limits."
        notes.append(Note("censored", text, action="Ignore the marks", remedy={"censored": False}))
    return columns, sides


def _sides(marks: Column) -> Floats:
    names, positions = marks.levels()
    meanings = _SIGNS | _FLAGS | _NUMBERS
    if odd := [name for name in names if name.casefold() not in meanings]:
        raise InputError(
            f"The column {quoted(marks.name)} holds {quoted(odd[0])}. Marks of detection limits are <, TRUE or -1 for "
            "below the value, > or 1 for above it, and FALSE, 0 or nothing for a measured one."
        )
    return np.array([*(meanings[name.casefold()] for name in names), 0.0])[positions]
